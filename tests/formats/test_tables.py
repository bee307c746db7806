import csv
import gzip
import io
import json

import pandas as pd
import pytest
import xlsxwriter

from annotator import AnnotatorError

CLEAN = """id,question,answer,contexts,cost
q1,多久？,三十五天。,"[""甲 一"", ""乙 二""]",0.5
q2,Why?,Because.,[],1.25
"""


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def as_workbook(merge=None, **sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            if merge:
                sheet.merge_range(merge, "")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return data.getvalue()


FRAME = pd.read_csv(io.StringIO(CLEAN)).assign(contexts=[["甲 一", "乙 二"], []])
ROWS = FRAME.to_dict("records")
SAME = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "gbk.csv": CLEAN.replace("\n", "\r\n\r\n").encode("gbk"),
    "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    "semicolons.csv": "sep=;\n ID ;Question;ANSWER;Contexts;cost\n"
    "q1;多久？;三十五天。;['甲 一' '乙 二'];0,5\nq2;Why?;Because.;;1,25\n",
    "title.csv": "Results, March\n,,,,\n" + CLEAN + ",,,,\n,Average,,,0.875\n,,,,0.9\n",
    "index.tsv": FRAME.to_csv(sep="\t"),
    "chinese.csv": as_csv(
        ["编号", "问题（必填）", "回答", "检索内容", "成本"],
        ["q1", "多久？", "三十五天。", "甲 一\n乙 二", "0.5"],
        ["q2", "Why?", "Because.", "", "1.25"],
    ),
    "numbered.csv": "id,question,answer,context_1,context_2,cost\n"
    "q1,多久？,三十五天。,甲 一,乙 二,0.5\nq2,Why?,Because.,,,1.25\n",
    "book.xlsx": as_workbook(说明=[["Read me first"]], Data=[["Title"], [], *csv.reader(io.StringIO(CLEAN))]),
    "frame.parquet": FRAME.to_parquet(),
    "lines.json": "\n".join(json.dumps({**row, "gap": float("nan")}) for row in ROWS),
    "columns.json": json.dumps(FRAME.to_dict("list")),
    "pandas.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "wrapped.json": json.dumps({"meta": {"tags": [{"a": 1}]}, "data": {"items": ROWS}}),
    "keyed.json": json.dumps({row["id"]: row for row in ROWS}),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, name):
    """Field faults 11 and 14."""
    clean, saved = read("clean.csv", CLEAN), read(name, SAME[name])
    assert [row["text"] for row in clean["run"][0]["retrieved"]] == ["甲 一", "乙 二"]
    assert (saved["run"], saved["gold"]) == (clean["run"], clean["gold"])


def test_what_is_left_out_is_named(read):
    assert read("title.csv", SAME["title.csv"])["notes"] == [
        "Left out title.csv, line 1: it stands above the header.",
        "Left out title.csv, line 7 and 1 more: it holds averages or totals.",
    ]


IDS = ["007", "NA", "1e5", "107505301260286111", "nan", "-5"]


@pytest.mark.parametrize("name", ["ids.csv", "ids.xlsx"])
def test_ids_stay_exact(read, name):
    """Field fault 13."""
    rows = [["id", "question", "relevant_doc_ids"], *([id_, f"Q {id_}", f"[{id_}, 007x]"] for id_ in IDS)]
    gold = read(name, as_csv(*rows) if name == "ids.csv" else as_workbook(Sheet=rows))["gold"]
    assert [(line["id"], line["relevant_doc_ids"]) for line in gold] == [(id_, [id_, "007x"]) for id_ in IDS]


def test_sheets_and_merged_cells_give_categories(read):
    header = ["问题", "标准答案", "答案要点", "类型"]
    sheets = {"财务": [header, ["甲？", "A", "1. 一 2. 二", "查找"], ["乙？", "B", "三；四", ""]]}
    gold = read("集.xlsx", as_workbook("D2:D3", **sheets, 不可回答类=[header, ["丙？", "无", "无", ""]]))[
        "gold"
    ]
    assert [(line["category"], line.get("type")) for line in gold] == [("财务", "查找")] * 2 + [
        ("不可回答类", None)
    ]
    assert [[point["text"] for point in line["answer_points"]] for line in gold] == [
        ["一", "二"],
        ["三", "四"],
        [],
    ]
    assert gold[2]["answerable"] is False


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "holds no records"),
        ("a.csv", "question,answer\n\n", "holds no records"),
        ("a.json", '{"rows": []}', "no column was recognised"),
        ("a.csv", "question,answer\nQ,A\n", '"answer" may be the reference.*--as questions or --as run'),
        ("a.csv", "foo,bar\nQ,A\n", "--map question=COLUMN. The columns are: foo, bar"),
        ("a.csv", "question,question\nQ,A\n", "two columns are named"),
        ("a.csv", "question,response\nQ,A\nQ, really,A\n", "line 3: the row has 3 cells"),
        ("a.csv", 'question,response\nQ,A\n"Q,A\nR,B\n', "line 3: a quotation mark is not closed"),
        ("a.csv", "question,response\nQ,A\n,B\n", "line 3: field question"),
        (
            "a.csv",
            as_csv(["question", "retrieved"], ["Q", "['a b', 'c"]),
            'line 2: column "retrieved": the list is damaged',
        ),
        ("a.csv", as_csv(["question", "retrieved"], ["Q", "['a b', 'c..."]), "pandas cuts them off"),
        ("a.csv", as_csv(["question", "response"], ["Q", "x" * 47 + "..."]), "pandas cuts them off.*--map"),
        ("a.json", '{"question": ["Q", "R"], "response": ["A"]}', "differ in length"),
        (
            "a.xlsx",
            as_workbook(S=[["id", "question"], [107505301260286111, "Q"]]),
            "row 2: .*lost its last digits",
        ),
        ("a.xlsx", "not a workbook", "cannot be read"),
        ("a.parquet", "not parquet", "cannot be read"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "cannot be read"),
    ],
)
def test_an_unclear_file_gets_a_message_that_names_the_cause(read, name, content, message):
    with pytest.raises(AnnotatorError, match=message):
        read(name, content)


def test_options_settle_what_is_unclear(read):
    lone = "question,answer\nQ,A\n"
    assert read("a.csv", lone, kind="questions")["gold"][0]["ground_truth_answer"] == "A"
    assert read("a.csv", lone, columns={"ground_truth_answer": "answer"})["runs"] == {}
    assert read("a.csv", lone, kind="run")["run"][0]["answer"] == "A"
    assert read("a.csv", as_csv(["question", "r"], ["Q", "x" * 47 + "..."]), columns={"answer": "R"})["run"]
    both = read("a.csv", "question,answer,response\nQ,A,B\n")
    assert (both["gold"][0]["ground_truth_answer"], both["run"][0]["answer"]) == ("A", "B")


def test_dotted_paths_reach_into_records(read):
    hits = [{"body": "One text.", "meta": {"file": "a"}}, {"body": "Two.", "meta": {"file": "b"}}]
    line = json.dumps({"req": {"turns": [{"say": "Q"}]}, "res": {"out": "A", "hits": hits}})
    columns = {"question": "req.turns.0.say", "answer": "res.out"}
    columns |= {"retrieved.text": "res.hits.body", "retrieved.doc_id": "res.hits[].meta.file"}
    [found] = read("log.jsonl", line, columns=columns)["run"]
    assert (found["question"], found["answer"]) == ("Q", "A")
    assert [(row["doc_id"], row["text"]) for row in found["retrieved"]] == [("a", "One text."), ("b", "Two.")]
    with pytest.raises(AnnotatorError, match=r'no file has a column "res.typo"'):
        read("log.jsonl", line, columns=columns | {"answer": "res.typo"})


def test_a_folder_of_documents_is_a_corpus(project, tmp_path, load):
    (tmp_path / "docs" / "ops").mkdir(parents=True)
    (tmp_path / "docs" / "ops" / "backup.md").write_bytes("# 备份\r\n保留三十五天。".encode("gbk"))
    (tmp_path / "docs" / "README.txt").write_text("About us.")
    (tmp_path / "docs" / "logo.png").write_bytes(bytes(range(256)))
    summary = project.import_files(tmp_path / "docs")
    assert (summary["passages"], len(summary["files"]), "logo.png" in summary["notes"][0]) == (2, 1, True)
    load([{"id": "q", "question": "Q", "retrieved": [{"doc_id": "ops/backup.md"}]}])
    [chunk] = project.cards("base", ["q"], "r")[0]["chunks"]
    assert (chunk["title"], chunk["text"]) == ("备份", "# 备份\n保留三十五天。")


def test_a_glob_is_one_run_and_its_sample_is_seeded(project, tmp_path, exported):
    for day in (1, 2):
        lines = (json.dumps({"question": f"Q {day} {n}", "response": "A"}) for n in range(300))
        (tmp_path / f"day-{day}.jsonl").write_text("\n".join(lines))
    first = project.import_files(tmp_path / "day-*.jsonl", sample=40)
    assert (first["new_runs"], first["new_questions"], "560 records" in first["notes"][0]) == (
        ["day"],
        40,
        True,
    )
    assert project.import_files(tmp_path / "day-*.jsonl", sample=40)["unchanged_runs"] == ["day"]
    assert {line["question"][2] for line in exported("run")} == {"1", "2"}


@pytest.mark.parametrize(
    ("latency", "score"), [("1,840", "0.5"), ("1.840", "0,5"), ("１８４０ ms", "50%"), ("1 840,0", "0,50")]
)
def test_numbers_as_people_type_them(read, latency, score):
    [line] = read("n.csv", as_csv(["question", "latency_ms", "Faithfulness"], ["Q", latency, score]))["run"]
    assert (line["latency_ms"], line["tool_scores"]) == (1840, {"imported:faithfulness": 0.5})


def test_qualified_headers_placeholders_and_plain_tsv(read):
    header = "Question\tAnswer (expected)\tAnswer (bot)\trelevant_doc_ids\tfaithfulness\n"
    found = read(
        "a.tsv", header + '"Zero trust" means?\tR\tA\tN/A\t1\nQ\tR\tA\tTerms, 2.pdf\t0\nStd Dev\t\t\t\t0.5\n'
    )
    assert [(g["question"], g["ground_truth_answer"], g["relevant_doc_ids"]) for g in found["gold"]] == [
        ('"Zero trust" means?', "R", []),
        ("Q", "R", ["Terms, 2.pdf"]),
    ]
    assert found["run"][0]["answer"] == "A"


def test_rows_under_a_merged_question_are_one_record_and_instructions_are_none(read):
    rows = [["问题", "回答", "检索内容"], ["几天？", "五天[2]", "第一段。"], ["", "", "第二段。"]]
    found = read("a.xlsx", as_workbook("A2:A3", 数据=rows))
    assert [[row["text"] for row in line["retrieved"]] for line in found["run"]] == [["第一段。", "第二段。"]]
    guide = [["字段", "说明"], ["问题", "用户的提问"], ["标准答案", "专家写的"]]
    assert len(read("a.xlsx", as_workbook(说明=guide, 数据=rows[:2]))["gold"]) == 1


def test_an_id_in_a_parquet_index_is_kept(read):
    frame = pd.DataFrame({"question": ["Q", "R"]}, pd.RangeIndex(1, 3, name="id"))
    assert [line["id"] for line in read("a.parquet", frame.to_parquet())["gold"]] == ["1", "2"]


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("Latency (s)", "1.12"),
        ("耗时（秒）", "1,120"),
        ("耗时（毫秒）", "1,120"),
        ("latency_ms", "1.12 s"),
        ("latency_s", "1120ms"),
    ],
)
def test_a_latency_is_read_in_the_unit_that_it_names(read, column, cell):
    [line] = read("n.csv", as_csv(["question", "answer", column], ["Q", "A", cell]))["run"]
    assert line["latency_ms"] == 1120

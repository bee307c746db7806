import itertools
import zipfile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from annotator.text.forms import fold
from tests.driver import Driver
from tests.formats.test_dialects import TABLE
from tests.support import full_labels, response

AWKWARD = [
    "=1+1",
    "'=x",
    "-5",
    "@a",
    "007",
    "NA",
    "1e5",
    '"q"',
    "a,b;c",
    "a\nb",
    "[1]",
    "['x']",
    "无",
    TABLE,
    "_x000D_",
]
TEXT = st.lists(
    st.sampled_from([*AWKWARD, "备份", "😀𠮷", "\\", "\t", "\x1b", " ", "word"]), min_size=1, max_size=4
)
TEXT = TEXT.map("".join).map(str.strip).filter(bool)
NAME = st.sampled_from(["007", "NA", "1e5", "107505301260286111", "a#1", "文档", "-1", "x,y"])
CHUNK = st.fixed_dictionaries({"doc_id": NAME, "text": TEXT})
LINE = st.fixed_dictionaries(
    {
        "question": TEXT.map("Q {}".format),
        "answer": TEXT,
        "ground_truth_answer": TEXT,
        "answer_points": st.lists(TEXT, max_size=2),
        "answerable": st.just(True),
        "grades": st.dictionaries(NAME, st.integers(1, 3), min_size=1, max_size=3),
        "evidence": st.lists(st.fixed_dictionaries({"quote": TEXT}), max_size=2),
        "retrieved": st.lists(CHUNK, max_size=3),
    }
)
LINES = st.dictionaries(NAME, LINE, min_size=1, max_size=3).map(
    lambda lines: [{"id": i, **x} for i, x in lines.items()]
)
LONG = [
    {
        **response(),
        "answerable": True,
        "grades": {"a": 1},
        "retrieved": [{"doc_id": "a", "text": "长 😀" * 20_000}],
    }
]


def texts_of(gold, run):
    return [
        (
            g["id"],
            g["question"],
            g.get("ground_truth_answer"),
            [e["quote"] for e in g["evidence"]],
            r["answer"],
            [c["text"] for c in r["retrieved"]],
        )
        for g, r in zip(gold, run, strict=True)
    ]


def rankings_of(gold, run):
    return [
        (g["id"], g["grades"], [c["doc_id"] for c in r["retrieved"]]) for g, r in zip(gold, run, strict=True)
    ]


# For each format: its files, and what it can hold.
CASES = {
    **{
        name: ({"gold": f"gold.{name}", "run": f"base.{name}"}, lambda *both: both)
        for name in ("jsonl", "csv", "xlsx", "parquet")
    },
    "ragas": ({"run": "base.jsonl"}, texts_of),
    "deepeval": ({"run": "base.json"}, texts_of),
    "trec": ({"gold": "qrels.txt", "run": "base.txt"}, rankings_of),
    "beir": ({"gold": "set"}, lambda gold, _: [(g["id"], fold(g["question"]), g["grades"]) for g in gold]),
}
NUMBERS = itertools.count()


@pytest.mark.parametrize("format_", CASES)
@settings(max_examples=12)
@given(lines=LINES)
@example(lines=LONG)
def test_what_we_write_we_read_back(tmp_path, load, exported, format_, lines):
    """Field fault 12 too: a Markdown table stays one chunk."""
    folder = tmp_path / str(next(NUMBERS))
    files, held = CASES[format_]
    with Driver(folder / "first") as first, Driver(folder / "second") as second:
        load(lines, into=first)
        for what, name in files.items():
            first.export(what, folder / name, format=format_)
        second.import_files([folder / name for name in files.values()])
        before, after = (
            held(exported("gold", p), exported("run", p) if p.runs() else None) for p in (first, second)
        )
    assert after == before


@pytest.mark.parametrize("format_", ["csv", "xlsx", "parquet"])
def test_labels_round_trip_and_reviews_export(project, load, exported, tmp_path, format_):
    load([response()])
    load([*full_labels(), {**full_labels()[4], "reviewer": "007", "links": ["a#1"], "bulk": True}], "labels")
    project.export("labels", tmp_path / f"labels.{format_}")
    assert project.export("reviews", tmp_path / f"reviews.{format_}") == 1
    copy = Driver(tmp_path / "copy")
    copy.import_files([tmp_path / "base.jsonl", tmp_path / f"labels.{format_}"])
    assert exported("labels", copy) == exported("labels")


def test_no_formula_runs_in_a_spreadsheet(project, load, tmp_path):
    load([response(question="=HYPERLINK(1)", answer=" @SUM(1)", **{"+field": "中文"})])
    project.export("run", tmp_path / "run.csv")
    project.export("run", tmp_path / "run.xlsx")
    data = (tmp_path / "run.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    assert all(cell in data.decode() for cell in ('"\'=HYPERLINK(1)"', '"\'@SUM(1)"', '"\'+field"', "中文"))
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "run.xlsx").read("xl/worksheets/sheet1.xml")
    sheet = CalamineWorkbook.from_path(tmp_path / "run.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1][1] == "=HYPERLINK(1)"

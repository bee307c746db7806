import json
from collections import Counter

import pytest

from annotator.text.masking import mask
from tests.support import write_lines

PLANTED = {
    "li.lei+x@example.com": "EMAIL",
    "13812345678": "PHONE",
    "+86 139-1234-5678": "PHONE",
    "１３７１２３４５６７８": "PHONE",
    "010-62345678": "PHONE",
    "(415) 555-0132": "PHONE",
    "+44 20 7946 0958": "PHONE",
    "11010519491231002X": "RESIDENT ID",
    "4111 1111 1111 1111": "CARD",
    "5555555555554444": "CARD",
    "6222021234567890123": "CARD",
    "sk-proj-" + "a1B2" * 6: "API KEY",
    "AKIA" + "Q7" * 8: "API KEY",
    "ghp_" + "x9" * 18: "API KEY",
}


@pytest.mark.parametrize(("detail", "kind"), PLANTED.items())
@pytest.mark.parametrize("around", ["Mine is {}.", "我的是{}，谢谢"])
def test_a_detail_is_masked_and_nothing_else(detail, kind, around):
    assert mask(around.format(detail), Counter()) == around.format(f"<{kind}>")


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-02 10:30:00",
        "$1,234,567.89",
        "order 1767225600000",
        "v10.2.3 on 10.0.0.1",
        "0.4111111111111111",
        "task-management-for-everyone",
    ],
)
def test_ordinary_numbers_and_words_stay(text):
    assert mask(text, Counter()) == text


def log(query, feedback=None, **fields):
    return {
        "query": query,
        "answer": "A.",
        "retrieved_contexts": ["Some text."],
        "feedback": feedback,
        "timestamp": "2026-01-01",
        **fields,
    }


def leaky(number, detail):
    fields = {
        "answer": f"Noted: {detail}",
        "retrieved_contexts": [f"Ticket of {detail}."],
        "user": {"contact": [detail]},
    }
    return log(f"{number}: mine is {detail}", "thumbs_down", **fields)


def as_trace(number, detail):
    attributes = {"input.value": f"{number}: {detail}", "retrieval.documents.0.document.content": detail}
    return {"context": {"trace_id": number}, "span_kind": "RETRIEVER", "attributes": attributes}


LEAKS = [leaky(*pair) for pair in enumerate(PLANTED)]
QUIET = [{"question": f"Q{n}", "response": "A"} for n in range(300)]


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (LEAKS, {}),
        (LEAKS, {"kind": "run"}),
        (LEAKS, {"kind": "questions"}),
        ([as_trace(*pair) for pair in enumerate(PLANTED)], {}),
        (
            [
                *({"question": detail, "response": "A"} for detail in PLANTED),
                *QUIET,
                {"question": "Z", "feedback": 1},
            ],
            {},
        ),
    ],
)
def test_no_planted_detail_reaches_the_project_folder(project, tmp_path, lines, options):
    with project:
        summary = project.import_files(write_lines(tmp_path / "traffic.jsonl", lines), **options)
        project.search("mine")
        project.status()
        stored = b"".join(file.read_bytes() for file in project.path.rglob("*") if file.is_file())
        # DuckDB may compress what it stores, so the tables are read as well.
        tables = project.db.rows("SELECT database_name || '.' || table_name FROM duckdb_tables()")
        stored += json.dumps(
            [project.db.rows(f"FROM {name}") for (name,) in tables], default=str, ensure_ascii=False
        ).encode()
    assert [detail for detail in PLANTED if detail.encode() in stored] == []
    assert b"<EMAIL>" in stored
    assert summary["masked"].keys() == set(PLANTED.values())
    assert "names" in summary["notes"][-1]


def test_logs_wait_with_thumbs_down_first_and_twins_together(project, load, exported):
    asked = [
        ("How do I reset my password?", None),
        ("error 501", None),
        ("error 502", "thumbs_down"),
        ("how do i reset my pasword", None),
    ]
    assert load([log(*pair) for pair in asked], "logs")["new_candidates"] == 4
    assert (project.status()["questions"], exported("gold")) == (0, [])
    first = project.next_candidate("logs.jsonl")
    assert (first["card"]["question"], first["card"]["answer"], first["twins"]) == ("error 502", "A.", {})
    project.decide({first["card"]["id"]: "accepted"})
    assert list(project.next_candidate("logs.jsonl")["twins"].values()) == ["how do i reset my pasword"]
    assert [line["question"] for line in exported("run")] == ["error 502"]


def test_a_generated_batch_is_spot_checked_then_accepted(project, load, exported):
    load([{"question": f"Question {n}?"} for n in range(50)], "made", candidates=True, generated=True)
    ids = project.spot_check("made.jsonl")["ids"]
    project.edit_question(ids[1], {"question": "Corrected?"})
    project.decide(dict.fromkeys(ids, "accepted") | {ids[0]: "rejected"})
    check = project.spot_check("made.jsonl")
    assert (check["ids"], check["checked"], check["error_rate"]["value"]) == (ids, 10, 0.2)
    assert check["error_rate"]["low"] < 0.2 < check["error_rate"]["high"]
    assert project.decide_batch("made.jsonl", "accepted") == 40
    assert [line["generated"] for line in exported("gold")] == [True] * 49

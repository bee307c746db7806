"""Small cases in which ids, chunkings or the order of import once led to a wrong number or verdict."""

import math
import random

import pytest

from tests.support import label, write_lines

PRODUCTS = range(40)
RECALL = "chunk_recall@5"


def fact(i):
    return f"Product {i} is covered by a warranty of {i + 3} months from the day of delivery."


def other(i):
    return f"Shipping for article {i} leaves the warehouse every second Tuesday by lorry."


def row(i, chunk, text=None):
    return {"doc_id": f"d{i}", "chunk_id": f"d{i}#{chunk}"} | ({"text": text} if text else {})


def question(i):
    return {"id": f"q{i}", "question": f"How long is the warranty of product {i}?"}


def gold_chunks(chunk):
    return [question(i) | {"relevant_chunk_ids": [f"d{i}#{chunk}"]} for i in PRODUCTS]


def gold_documents():
    return [question(i) | {"relevant_doc_ids": [f"d{i}"]} for i in PRODUCTS]


def gold_quotes():
    return [question(i) | {"evidence": [{"doc_id": f"d{i}", "quote": fact(i)}]} for i in PRODUCTS]


def run(rows, **fields):
    return [question(i) | {"answer": "Some months.", "retrieved": rows(i), **fields} for i in PRODUCTS]


def estimate(project, name, metric=RECALL):
    return project.metrics(name, only=[metric])["metrics"][metric]


def exact(project, name, metric=RECALL):
    found = estimate(project, name, metric)
    assert "bounds" not in found
    return found["value"]


def change(project, base, new, metric=RECALL):
    return project.compare(base, new, only=[metric])["metrics"][metric]


def gate(project, base, new):
    """Whether it passed, and its checks by metric."""
    result = project.check(new, baseline=base)
    return result["passed"], {check["metric"]: check for check in result["checks"]}


def test_a_rechunked_run_may_hold_gold_whose_text_nobody_has_seen(project, load):
    def larger(i):
        return row(i, "L1", "Warranty terms. " + fact(i)) if i >= 10 else row(i, "L2", other(i))

    load(gold_chunks("s1"), "questions")
    load(run(lambda i: [row(i, "s1", fact(i)) if i < 20 else row(i, "s2", other(i))]), "old")
    load(run(lambda i: [larger(i)]), "new")
    assert exact(project, "old") == 0.5
    # Ten are found, ten are missed, and of twenty gold chunks only the id is known. The truth is 0.75.
    assert estimate(project, "new")["bounds"] == pytest.approx([0.25, 0.75])
    assert project.metrics("new")["notes"]
    assert change(project, "old", "new")["verdict"] == "undecided"
    passed, checks = gate(project, "old", "new")
    assert (passed, checks[RECALL]["status"]) == (False, "undecided")
    blocking = {id_ for blocker in checks[RECALL]["blocked_by"] for id_ in blocker["ids"]}
    assert blocking == {f"q{i}" for i in range(20, 40)}


@pytest.mark.parametrize("order", ["gold, old, new", "gold old new", "gold, new, old", "new, old, gold"])
def test_a_reused_gold_id_is_ambiguous_in_any_order_until_the_owner_settles_it(project, tmp_path, order):
    files = {
        "gold": gold_chunks(1),
        "old": run(lambda i: [row(i, 1, fact(i))]),
        "new": run(lambda i: [row(i, 1, other(i))]),
    }
    for command in order.split(", "):
        project.import_files(
            [write_lines(tmp_path / f"{name}.jsonl", files[name]) for name in command.split()]
        )
    for name in ("old", "new"):
        assert estimate(project, name)["value"] is None
        assert project.metrics(name)["notes"]
    assert change(project, "old", "new")["verdict"] not in ("better", "worse", "not significant")
    assert not gate(project, "old", "new")[0]

    project.set_chunking(run="old")
    assert (exact(project, "old"), exact(project, "new")) == (1, 0)
    assert change(project, "old", "new")["verdict"] == "worse"
    assert gate(project, "old", "new")[1][RECALL]["status"] == "failed"


def test_the_gate_is_undecided_on_quotes_until_a_corpus_gives_the_text_of_the_rows(project, load):
    load(gold_quotes(), "questions")
    load(run(lambda i: [row(i, 1)]), "old")
    load(run(lambda i: [row(i, 2)]), "new")
    passed, checks = gate(project, "old", "new")
    assert (passed, checks["recall@5"]["status"], checks[RECALL]["status"]) == (False, "passed", "undecided")
    [blocker] = checks[RECALL]["blocked_by"]
    assert blocker["step"]
    assert set(blocker["ids"]) == {f"q{i}" for i in PRODUCTS}

    load([each for i in PRODUCTS for each in (row(i, 1, fact(i)), row(i, 2, other(i)))], "corpus")
    assert (exact(project, "old"), exact(project, "new")) == (1, 0)
    assert gate(project, "old", "new")[1][RECALL]["status"] == "failed"


def test_a_baseline_whose_names_never_meet_the_gold_hides_no_regression(project, load):
    def halved(i):
        return {"doc_id": f"d{i}", "text": fact(i)} if i % 2 else {"doc_id": "x", "text": other(0)}

    load(gold_documents(), "questions")
    load(run(lambda i: [{"doc_id": f"kb/d{i}", "text": fact(i)}]), "old")
    load(run(lambda i: [halved(i)]), "new")
    # Shared text joins kb/d1 to d1. Whether kb/d0 is d0 stays open. The truth is a fall from 1 to 0.5.
    assert estimate(project, "old", "recall@5")["bounds"] == pytest.approx([0.5, 1])
    assert exact(project, "new", "recall@5") == 0.5
    assert change(project, "old", "new", "recall@5")["verdict"] == "undecided"
    passed, checks = gate(project, "old", "new")
    assert (passed, checks["recall@5"]["status"]) == (False, "undecided")
    assert project.compare("old", "new")["notes"]
    assert project.check("new", baseline="old")["notes"]


@pytest.mark.parametrize("error", [False, 0, "None", "nan"])
def test_an_error_field_that_says_there_was_none_is_no_failure(project, load, error):
    load(gold_documents(), "questions")
    load(run(lambda i: [row(i, 1, fact(i))], error=error), "old")
    load(run(lambda i: [row(i, 1, fact(i)) if i % 2 else row(99, 1, fact(99))]), "new")
    assert project.compare("old", "new")["failed"] == {"base": [], "new": []}
    found = change(project, "old", "new", "recall@5")
    assert (found["base"], found["new"], found["verdict"]) == (1, 0.5, "worse")
    assert gate(project, "old", "new")[1]["recall@5"]["status"] == "failed"


@pytest.mark.parametrize(
    "alter",
    [lambda text: text.replace("a warranty", "a full warranty"), lambda text: text[:60] + "..."],
    ids=["edited", "cut"],
)
def test_a_gold_id_is_found_in_a_row_whose_text_was_edited_or_cut(project, load, alter):
    load(gold_chunks(1), "questions")
    load(run(lambda i: [row(i, 1, fact(i))]), "old")
    load(run(lambda i: [row(i, 1, alter(fact(i)))]), "new")
    assert (exact(project, "old"), exact(project, "new")) == (1, 1)
    assert change(project, "old", "new")["verdict"] == "not significant"
    assert gate(project, "old", "new")[0]


def test_a_gold_chunk_number_counts_only_in_the_gold_document(project, load):
    retrieved = [{"doc_id": "b", "chunk_id": 1, "text": "The cafeteria opens at eight."}]
    gold = {"relevant_doc_ids": ["a"], "relevant_chunk_ids": [1]}
    load([question(1) | gold | {"answer": "x", "retrieved": retrieved}])
    assert project.metrics()["metrics"]["chunk_recall@5"]["value"] is None
    load([question(2) | {"relevant_doc_ids": ["b"]}], "more")  # Now the gold is known to use the run's names.
    assert (exact(project, "base", "recall@5"), exact(project, "base")) == (0, 0)


def test_the_corpus_fills_in_a_row_by_its_document_and_chunk_number(load, exported):
    load(
        [{"doc_id": d, "chunk_id": n, "text": f"Text of {d} number {n}."} for d in "ab" for n in (0, 1)], "kb"
    )
    load([question(1) | {"answer": "x", "retrieved": [{"doc_id": "b", "chunk_id": 1}]}])
    assert exported("run")[0]["retrieved"][0]["text"] == "Text of b number 1."


def test_a_row_of_only_a_document_id_is_an_unknown_part_of_that_document(project, load):
    load([{"doc_id": f"d{i}", "text": f"{fact(i)} {other(i)}"} for i in PRODUCTS], "corpus")
    load(gold_quotes(), "questions")
    load(run(lambda i: [row(i, 2, other(i))]), "full")
    load(run(lambda i: [f"d{i}"]), "ids")
    assert (exact(project, "full", "recall@5"), exact(project, "ids", "recall@5")) == (1, 1)
    assert (exact(project, "full"), estimate(project, "ids")["value"]) == (0, None)
    assert project.metrics("ids")["notes"]
    assert change(project, "full", "ids")["verdict"] in ("undecided", "none")


@pytest.mark.parametrize("versions", [("9", "10"), ("2026-09-30", "2026-10-01")])
@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
def test_index_versions_are_ordered_by_their_numbers_or_dates(project, tmp_path, versions, order):
    files = {
        name: run(lambda i: [row(i, 2, other(i))], run_config={"index_version": version})
        for name, version in zip(("old", "new"), versions, strict=True)
    }
    files["labels"] = [
        label(kind, value, id_=f"q{i}", run="old")
        for i in PRODUCTS
        for kind, value in (("answerable", "no"), ("refusal", "answered"))
    ]
    project.import_files(
        [write_lines(tmp_path / f"{name}.jsonl", files[name]) for name in (*order, "labels")]
    )
    # "Not answerable" holds for the index that it was said of, and lapses in the later one.
    before, after = (estimate(project, name, "false_answer_rate") for name in ("old", "new"))
    assert (before["value"], before["n"], after["value"], after["n"]) == (1, 40, None, 0)


@pytest.mark.parametrize(
    "order", ["corpus ids marked recut full", "ids marked full recut", "gold ids full recut"]
)
def test_a_later_import_settles_a_score_that_was_already_asked_for(project, load, order):
    text = "Backups are kept for thirty-five days in the cold store."
    asked = {"id": "q1", "question": "How long are backups kept?"}
    longer = {"doc_id": "ops", "chunk_id": "n7", "text": text + " Restores take a day."}
    files = {
        "corpus": [{"doc_id": "food", "chunk_id": "f1", "text": "The cafeteria opens at eight."}],
        "gold": [asked | {"relevant_chunk_ids": ["c1"]}],
        "ids": [asked | {"retrieved": [{"chunk_id": "c1"}]}],
        "marked": [label("evidence", "relevant", "c1", run="ids")],
        "full": [asked | {"retrieved": [{"doc_id": "ops", "chunk_id": "c1", "text": text}]}],
        "recut": [asked | {"retrieved": [longer]}],
    }
    for name in order.split():
        load(files[name], name)
        if name == "recut":
            project.metrics("recut")
    assert exact(project, "recut") == 1


@pytest.mark.parametrize("size", [30, 100])
def test_the_interval_of_latency_p95_covers_the_truth(project, load, size):
    draws, slices = random.Random(0), range(200)
    lines = [
        question(n)
        | {"id": f"{s}-{n}", "type": f"s{s}", "answer": "x", "latency_ms": draws.lognormvariate(7, 0.6)}
        for s in slices
        for n in range(size)
    ]
    load(lines)
    truth = math.exp(7 + 0.6 * 1.644854)
    found = [
        each["latency_p95"] for each in project.metrics(only=["latency_p95"], by="type")["slices"].values()
    ]
    covered = [each["low"] <= truth <= (each["high"] or math.inf) for each in found]
    # Of 200 intervals at 95%, fewer than 182 cover the truth once in 170 seeds.
    assert len(covered) == 200
    assert sum(covered) >= 182

"""Retrieval metrics when the run, the gold or both do not say which document a text is from."""

import pytest

from tests.support import copied, label, numbers

IDS = {"both": ("doc_id", "chunk_id"), "chunk": ("chunk_id",), "none": ()}
# The first two questions retrieve their evidence, and the other two miss it.
RETRIEVED = {"q0": "xa", "q1": "bx", "q2": "xy", "q3": "yx"}
EVIDENCE = dict(zip(RETRIEVED, "abcd", strict=True))


def fact(name):
    return f"{name * 12} is kept for {ord(name)} days {name * 12}"


def text(name):
    return f"{name * 20} {fact(name)} {name * 20}"


def whole(name):
    return f"# Heading {name}\n{text(name)}"


def run_with(ids, gold=lambda _: {}):
    def row(name):
        named = {"doc_id": name, "chunk_id": f"c-{name}"}
        return {"text": text(name)} | {field: named[field] for field in IDS[ids]}

    return [
        {
            "id": id_,
            "question": f"{id_}?",
            "type": "t",
            "retrieved": list(map(row, names)),
            **gold(EVIDENCE[id_]),
        }
        for id_, names in RETRIEVED.items()
    ]


def judge(project, load, run="base"):
    labels = [label("answerable", "yes", id_=id_, run=run) for id_ in RETRIEVED]
    for card in project.cards(run, list(RETRIEVED), "r1"):
        for row in card["chunks"]:
            value = "relevant" if row["text"] == text(EVIDENCE[card["id"]]) else "irrelevant"
            labels.append(label("evidence", value, row["id"], card["id"], run=run))
    load(labels, f"{run}-labels")


def recalls(project, run="base"):
    return project.scores(run, k=[5]).sort_index()["recall@5"].tolist()


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("gold", ["none", "searched", "selected", "quote", "chunk text"])
def test_each_hit_and_each_miss_counts_and_survives_a_round_trip(project, load, tmp_path, ids, gold):
    given = {"quote": fact, "chunk text": text}.get(gold)
    with project:
        load([{"doc_id": name, "text": whole(name)} for name in "abcdxy"], "corpus")
        load(run_with(ids, lambda name: {"evidence": [{"quote": given(name)}]} if given else {}))
        for id_, name in EVIDENCE.items():
            if gold == "searched":
                project.add_gold(id_, {"doc_id": name, "quote": whole(name), "whole_chunk": True})
            elif gold == "selected":
                project.add_gold(id_, {"doc_id": name, "quote": fact(name)})
        judge(project, load)
        assert recalls(project) == [1, 1, 0, 0]
        assert "gold_not_in_corpus" not in [finding["check"] for finding in project.audit()["findings"]]
        with copied(project, ["base"], tmp_path / "copy") as copy:
            assert numbers(copy, "base") == numbers(project, "base")


def test_gold_documents_wait_for_labels_where_chunks_have_no_ids(project, load):
    load(run_with("none", lambda name: {"relevant_doc_ids": [name]}))
    assert project.metrics()["metrics"]["recall@5"]["n"] == 0
    judge(project, load)
    assert recalls(project) == [1, 1, 0, 0]
    # A chunk that is irrelevant may still be from the gold document.
    assert project.metrics()["metrics"]["recall@5"]["bounds"] == [0.5, 1]


@pytest.mark.parametrize(("first", "second"), [("none", "both"), ("both", "none"), ("none", "chunk")])
def test_gold_is_found_by_its_text_in_a_run_with_other_ids(project, load, first, second):
    load(run_with(first))
    load(run_with(second), "new")
    judge(project, load)
    assert recalls(project, "new")[:2] == [1, 1]
    judge(project, load, "new")
    assert recalls(project) == recalls(project, "new") == [1, 1, 0, 0]
    assert project.metrics("new")["metrics"]["recall_pooled@5"]["value"] == 0.5


def test_marks_do_not_hide_that_the_chunks_name_no_documents(project, load):
    load(run_with("chunk", lambda name: {"relevant_doc_ids": [name]}))
    judge(project, load)
    report = project.metrics()
    assert (report["metrics"]["recall@5"]["bounds"], report["metrics"]["chunk_recall@5"]["value"]) == (
        [0.5, 1],
        0.5,
    )
    assert "is not known" in report["notes"][0]


def test_an_empty_retrieval_is_one_miss_among_quotes_with_no_document(project, load):
    lines = run_with("both", lambda name: {"evidence": [{"quote": fact(name)}]})
    load([*lines[:3], lines[3] | {"retrieved": []}])
    assert recalls(project) == [1, 1, 0, 0]


def test_a_gold_id_is_unresolved_among_chunks_with_no_ids(project, load):
    load([{"doc_id": name, "text": whole(name)} for name in "abcdxy"], "corpus")
    load(run_with("none", lambda name: {"relevant_chunk_ids": [f"c-{name}"]}))
    estimates = project.metrics()["metrics"]
    assert (estimates["chunk_recall@5"]["bounds"], estimates["recall@5"]["n"]) == ([0, 1], 0)
    judge(project, load)
    assert recalls(project) == [1, 1, 0, 0]
    assert "gold_not_in_corpus" not in [finding["check"] for finding in project.audit()["findings"]]


def test_a_refusal_has_no_outcome_while_nameless_chunks_may_hold_the_gold(project, load):
    load([line | {"answer": "No."} for line in run_with("none", lambda name: {"relevant_doc_ids": [name]})])
    load([label("refusal", "refused", id_=id_) for id_ in RETRIEVED], "refusals")
    assert project.metrics()["outcomes"] == {}
    judge(project, load)
    assert project.metrics()["outcomes"] == {"over_refusal": 2, "refusal_after_miss": 2}

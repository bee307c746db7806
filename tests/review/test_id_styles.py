"""Whatever the run and the gold name, a score is the true one or is left out."""

import hashlib

import pytest

from tests.project.mixes import ROW_STYLES
from tests.support import label

# Each question's evidence is chunk 0 of one document. The second finds only that document, and the third nothing.
RETRIEVED = {"a": ["x0", "a0"], "b": ["b1", "x1"], "c": ["x0", "y0"], "d": ["d0", "x1"]}
TRUE = {"recall@5": [{1}, {0, 1}, {0}, {1}], "chunk_recall@5": [{1}, {0}, {0}, {1}]}
GOLD = {
    "chunk id": lambda row: {"relevant_chunk_ids": [row["chunk_id"]]},
    "both ids": lambda row: {"relevant_doc_ids": [row["doc_id"]], "relevant_chunk_ids": [row["chunk_id"]]},
    "quote": lambda row: {"evidence": [{"doc_id": row["doc_id"], "quote": row["text"][:30]}]},
    "text": lambda row: {"evidence": [row["text"]]},
}


def row_of(name):
    return {
        "doc_id": f"kb-{name[0]}",
        "chunk_id": f"c-{name}",
        "text": hashlib.sha256(name.encode()).hexdigest(),
    }


def run_of(style):
    return [
        {"id": id_, "retrieved": [{field: row_of(name)[field] for field in style} for name in names]}
        for id_, names in RETRIEVED.items()
    ]


def questions(gold):
    return [
        {"id": id_, "question": f"{id_}?", "answerable": True, **gold(row_of(f"{id_}0"))} for id_ in RETRIEVED
    ]


def judgements(project, run):
    return [
        label(
            "evidence",
            "relevant" if name == f"{card['id']}0" else "irrelevant",
            row["id"],
            card["id"],
            run=run,
        )
        for card in project.cards(run, list(RETRIEVED), "r1")
        for row, name in zip(card["chunks"], RETRIEVED[card["id"]], strict=True)
    ]


def untrue(project, run):
    estimates, scores = project.metrics(run, k=[5])["metrics"], project.scores(run, k=[5]).sort_index()
    return [
        (metric, id_, score)
        for metric, truths in TRUE.items()
        for (id_, score), truth in zip(scores[metric].items(), truths, strict=True)
        if score >= 0 and score not in truth and "bounds" not in estimates[metric]
    ]


@pytest.mark.parametrize("gold", GOLD)
@pytest.mark.parametrize("styles", [ROW_STYLES, ROW_STYLES[::-1]], ids=["named first", "unnamed first"])
def test_before_and_after_review(project, load, gold, styles):
    with project:
        load(questions(GOLD[gold]), "questions")
        for style in styles:
            load(run_of(style), run := "-".join(style))
            assert not untrue(project, run), run
            load(judgements(project, run), "labels")
            assert not untrue(project, run), run
        assert project.metrics("doc_id-chunk_id-text")["metrics"]["chunk_recall@5"]["value"] == 0.5


def test_a_whole_document_shown_for_a_chunk_is_not_that_chunks_text(project, load):
    documents = [
        {"doc_id": f"kb-{d}", "text": row_of(f"{d}0")["text"] + row_of(f"{d}1")["text"]} for d in "abcdxy"
    ]
    load(documents, "corpus")
    load(questions(GOLD["quote"]), "questions")
    load(run_of(("doc_id", "chunk_id")))
    assert project.metrics()["metrics"]["chunk_recall@5"]["bounds"] == [0, 0.75]
    assert project.cards("base", ["a"], "r1")[0]["chunks"][0]["showsDocument"]
    load(judgements(project, "base"), "labels")
    assert project.scores().sort_index()["chunk_recall@5"].tolist() == [1, 0, 0, 1]


def test_gold_chunk_ids_against_a_run_of_documents_say_so(project, load):
    load(questions(GOLD["both ids"]), "questions")
    load(run_of(("doc_id", "text")))
    report = project.metrics()
    assert report["metrics"]["recall@5"]["value"] == 0.75
    assert report["metrics"]["chunk_recall@5"]["bounds"] == [0, 0.75]
    assert "neither text nor chunk ids" in " ".join(report["notes"])


def test_chunk_ids_that_are_listed_as_gold_documents_are_read_as_chunks(project, load):
    first, *others = questions(lambda row: {"relevant_doc_ids": [row["chunk_id"]]})
    load([first, others[0] | {"relevant_doc_ids": ["kb-b"]}, *others[1:]], "questions")
    load(run_of(ROW_STYLES[0]))
    metrics = project.metrics()["metrics"]
    assert metrics["recall@5"]["bounds"] == [0.75, 1]  # Nobody has seen the third question's chunk.
    assert (metrics["chunk_recall@5"]["value"], metrics["chunk_recall@5"]["n"]) == (pytest.approx(2 / 3), 3)


def test_marking_chunks_does_not_hide_that_the_ids_never_meet(project, load):
    load(questions(lambda row: {"relevant_doc_ids": [row["chunk_id"]]}), "questions")
    load(run_of(("doc_id", "text")))
    load(judgements(project, "base"), "labels")
    assert "never meet" in project.metrics()["notes"][0]


def test_a_run_of_chunk_ids_takes_its_documents_from_another_run(project, load):
    load(questions(GOLD["chunk id"]), "questions")
    load(run_of(ROW_STYLES[0]), "named")
    load(run_of(("chunk_id",)), "bare")
    changes = project.compare("named", "bare")["metrics"]
    assert [(changes[name]["delta"], changes[name].get("bounds")) for name in TRUE] == [(0, None), (0, None)]


@pytest.mark.parametrize("is_gold_masked", [False, True])
def test_masking_makes_no_miss(project, load, is_gold_masked):
    text = "To reset a password, write to help@example.com and wait a day."
    line = {"id": "q1", "question": "Reset?", "answer": text, "retrieved": [{"doc_id": "it", "text": text}]}
    load([line | {"feedback": "thumbs_up", "expected_keywords": ["reset"]}], "masked")
    load([line], "plain")
    if is_gold_masked:
        load([label("evidence", "relevant", "it", run="masked")], "labels")
    else:
        gold = {
            "evidence": [{"doc_id": "it", "quote": text[10:]}],
            "expected_keywords": ["reset", "help@example.com"],
        }
        load([{"id": "q1", "question": "Reset?", **gold}], "questions")
    load([{"doc_id": "it", "text": text}], "corpus")
    for run in ("masked", "plain"):
        assert project.scores(run).loc["q1", ["chunk_recall@5", "keyword_coverage"]].tolist() == [1, 1]


@pytest.mark.parametrize(("textless", "expected"), [(1, 39 / 40), (10, 30 / 40)])
def test_rows_without_text_are_misses_if_their_document_is_another(project, load, textless, expected):
    hit, empty = {"doc_id": "a", "text": "The evidence stands here."}, {"doc_id": "picture"}
    rows = [empty] * textless + [hit] * (40 - textless)
    load([{"question": f"{n}?", "evidence": [hit["text"]], "retrieved": [row]} for n, row in enumerate(rows)])
    report = project.metrics()
    estimate = report["metrics"]["recall@5"]
    assert (estimate["n"], estimate["value"], estimate.get("bounds")) == (40, expected, None)

import pytest

from annotator.formats.records import question_of, response_of
from annotator.model.items import Item
from annotator.model.keys import question_key
from annotator.model.runs import review_position

KINDS = {
    "answerable",
    "evidence",
    "coverage",
    "support",
    "citation",
    "refusal",
    "relevancy",
    "correctness",
    "note",
}
A, B = {"doc_id": "a", "text": "Alpha é."}, {"doc_id": "b", "text": "Beta."}
ON_ANSWER = KINDS - {"answerable", "evidence"}


def keys(question=None, response=None):
    asked = question_of({"question": "How long?", "answer_points": ["35 days"], **(question or {})})
    answered = response_of(
        {"answer": "First. It is 35 days [1]. Last.", "retrieved": [A, B], **(response or {})}
    )
    item = Item(asked, question_key(asked), response=answered)
    row = [chunk.doc_id for chunk in answered.retrieved].index("b")
    subjects = {"evidence": row, "support": 1, "citation": 1}
    return {kind: item.key(kind, subjects.get(kind, 0)) for kind in KINDS}


@pytest.mark.parametrize(
    ("question", "response", "reopened"),
    [
        (
            {"question": " How\nlong? "},
            {"retrieved": [{**A, "text": "Alpha  e\u0301.", "chunk_id": "x"}, B]},
            set(),
        ),
        ({"question": "How short?"}, {}, KINDS),
        ({"history": [{"role": "user", "content": "Hi"}]}, {}, KINDS),
        ({"answer_points": ["36 days"]}, {}, {"coverage", "correctness"}),
        ({"ground_truth_answer": "35 days"}, {}, {"correctness"}),
        ({}, {"answer": "Other. It is 35 days [1]. Last."}, ON_ANSWER),
        ({}, {"answer": "First. It is 35 days [1]. Other."}, ON_ANSWER - {"support", "citation"}),
        ({}, {"retrieved": [B, A]}, {"citation", "note"}),
        ({}, {"retrieved": [A, {**B, "text": "Gamma."}]}, {"evidence", "support", "citation", "note"}),
    ],
)
def test_a_key_depends_on_exactly_the_text_judged(question, response, reopened):
    before, after = keys(), keys(question, response)
    assert {kind for kind in KINDS if before[kind] != after[kind]} == reopened


def test_stored_labels_keep_their_keys():
    assert keys() == {
        "answerable": "559374da0c78342c8591ccb37e2dbbfc",
        "citation": "fecba7ce0a33a9fddace4f66c731e122",
        "correctness": "5714a75454933fce93aa8142060d3643",
        "coverage": "53f1862d19da6b54b6ff89ea315b5e3b",
        "evidence": "bdbd4a618dea776f809c2b4d2362b268",
        "note": "677e514b6b7f345a8c91ee825e91c74c",
        "refusal": "9c6d171e12f7e747a4b68836cbd750d0",
        "relevancy": "47be6217e007c03e47b0460c66533c39",
        "support": "e7c49357be5f9463286bf4c0bc4322b3",
    }
    assert review_position("q1") == 3660319455765031506

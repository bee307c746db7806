import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.assist.lexical import guesses
from annotator.model.labels import VALUES
from annotator.model.suggestions import OFFERED, Case, Subject
from benchmarks import public_sets

CHUNKS = [
    "🙂 Delivery is free. The pump carries a warranty of 24 months. The valve does not tolerate salt water.",
    "𠮷田公司负责送货。水泵的保修期为 24 个月。阀门不能接触海水。",
]


def guess(kind, question="", **texts):
    return guesses(Case(question, **texts), [Subject(kind)])[Subject(kind)]


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("The pump has a 24-month warranty [1].", "supported"),
        ("The pump warranty is twenty-four months.", "supported"),
        ("水泵保修期为24个月【2】。", "supported"),
        ("The valve cannot tolerate salt water.", "supported"),
        ("The pump carries a warranty against frost and theft.", "partial"),
        ("Engineers visit every spring.", "unsupported"),
        ("工程师每年春天上门。", "unsupported"),
        ("The pump carries a warranty of 36 months.", "contradicted"),
        ("水泵的保修期为 36 个月。", "contradicted"),
        ("The valve tolerates salt water.", "contradicted"),
        ("Delivery is not free.", "contradicted"),
        ("阀门可以接触海水。", "contradicted"),
        ("I hope this helps!", "no_claim"),
        ("Here is what I found:", "no_claim"),
        ("I could not find that in the documents.", "no_claim"),
        ("抱歉，没有找到相关信息。", "no_claim"),
    ],
)
def test_support(claim, value):
    found = guess("support", claims=[claim], chunks=CHUNKS)
    assert found.value == value
    assert (found.score > 0.5) == (value == "supported")


def test_evidence_names_rows_of_the_case():
    chunks = [CHUNKS[1], "", CHUNKS[0], CHUNKS[0]]
    [(row, start, end)] = guess("support", claims=["Delivery is free."], chunks=chunks).evidence
    assert chunks[row][start:end] == "🙂 Delivery is free."


@pytest.mark.parametrize(
    ("point", "value"),
    [
        ("A 24-month warranty", "covered"),
        ("保修期 24 个月", "covered"),
        ("A 12-month warranty", "contradicted"),
        ("Returns are accepted", "missing"),
    ],
)
def test_coverage(point, value):
    assert guess("coverage", answer="\n".join(CHUNKS), points=[point]).value == value


@pytest.mark.parametrize(
    ("question", "row", "value"),
    [
        ("How long is the pump's warranty?", 0, "relevant"),
        ("水泵的保修期是多久？", 1, "relevant"),
        ("Who founded the company?", 0, "irrelevant"),
        ("年假有几天？", 1, "irrelevant"),
    ],
)
def test_chunk_relevance(question, row, value):
    assert guess("evidence", question, chunks=[CHUNKS[row]]).value == value


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("It lasts two years.", "answered"),
        ("It lasts two years. The documents do not say who pays.", "answered"),
        ("Hello! I don't know.", "refused"),
        ("抱歉，无法回答。", "refused"),
        (" ", "refused"),
    ],
)
def test_refusal(answer, value):
    found = guess("refusal", answer=answer)
    assert (found.value, found.score > 0.5) == (value, value == "answered")


def test_no_guess_for_a_chunk_without_text_or_a_kind_not_offered():
    assert guesses(Case("Why?", "So.", chunks=[" "]), [Subject("evidence"), Subject("correctness")]) == {}


TEXTS = st.lists(
    st.sampled_from(["pump ", "valve ", "not ", "24 ", "36 ", "水泵", "不", "。", "\n", "🙂"])
).map("".join)


@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=4), TEXTS)
def test_a_guess_rests_only_on_what_its_key_covers(claim, chunks, other):
    def same(kind, one, two):
        first, second = (guesses(case, [Subject(kind)]).get(Subject(kind)) for case in (one, two))
        assert first == second or (first.value, first.score) == (second.value, second.score)
        assert first is None or (first.value in VALUES[kind] and 0 <= first.score <= 1)

    case = Case("Which pump?", claim, [claim], chunks, ["24 pumps"])
    changed = {
        "support": Case(case.question, claim + other, [claim, other], chunks[::-1] + chunks[:1]),
        "evidence": Case(case.question, other, [other], [chunks[0], other]),
        "coverage": Case(case.question, claim, [other], [other], ["24 pumps", other], other),
        "refusal": Case(case.question, claim),
    }
    for kind in OFFERED["lexical"]:
        same(kind, case, changed[kind])


@pytest.mark.parametrize(
    ("name", "auroc", "squared_correlation"),
    [("CiteCheck", 0.95, 0.65), ("WiCE", 0.72, 0), ("ExpertQA", 0.61, 0)],
)
def test_public_sets(public_data, name, auroc, squared_correlation):
    examples = public_sets.SETS[name](public_data)
    scores = [guesses(example.case, [Subject("support")])[Subject("support")].score for example in examples]
    labels = [example.supported for example in examples]
    assert public_sets.auroc(scores, labels) > auroc
    assert statistics.correlation(scores, labels) ** 2 > squared_correlation

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.model.runs import Chunk
from annotator.text.citations import citations_in, find_citations
from annotator.text.claims import locate, split_claims, split_points
from annotator.text.refusals import reads_like_refusal


@pytest.mark.parametrize(
    ("answer", "claims"),
    [
        ("", []),
        ("It costs $3.50 a day. Ask Dr. Who.", ["It costs $3.50 a day.", "Ask Dr. Who."]),
        ("备份保留35天。之后删除！", ["备份保留35天。", "之后删除！"]),
        ("保留35天。【1】每晚运行。[2][3]", ["保留35天。【1】", "每晚运行。[2][3]"]),
        ("Yes. [ops-03] It is. [A b. C.pdf#page=4]", ["Yes. [ops-03]", "It is. [A b. C.pdf#page=4]"]),
        ("# Steps\n1. Stop it. Then wait.\n- Start it", ["1. Stop it.", "Then wait.", "- Start it"]),
        ("| Plan | Days |\n|---|---|\n| Pro | 35 |", ["| Pro | 35 |"]),
        ("Run:\n```\na. B.\n\nc\n```\nDone.", ["Run:", "```\na. B.\n\nc\n```", "Done."]),
        (
            "Call by 5 p.m. CET [4]. Or at 9 a.m. We open then.",
            ["Call by 5 p.m. CET [4].", "Or at 9 a.m.", "We open then."],
        ),
        ("One.\r\nTwo.", ["One.", "Two."]),
    ],
)
def test_answers_split_into_claims(answer, claims):
    assert split_claims(answer) == claims


@given(st.text("ab 1.。!\n\r[]【】-中😀“”", max_size=60))
def test_claims_are_ordered_pieces_that_lose_no_word(answer):
    claims = split_claims(answer)
    assert locate(claims, answer) is not None
    assert [c for c in "".join(claims) if c.isalnum()] == [c for c in answer if c.isalnum()]


def test_points_drop_their_list_markers():
    assert split_points("1. Stop it.\n- 35 days") == ["Stop it.", "35 days"]


CHUNKS = [
    Chunk(doc_id="ops-03", chunk_id="ops-03#1"),
    Chunk(doc_id="file.pdf#page=4", chunk_id="c2", title="Terms, part 2"),
    Chunk(doc_id="ops-03", chunk_id="ops-03#2"),
]


@pytest.mark.parametrize(
    ("claim", "rows"),
    [
        ("A [1] b 【2】", [(0,), (1,)]),
        ("[1, 3] and [1-2] and [doc2] [^1]", [(0,), (2,), (0,), (1,), (1,), (0,)]),
        ("[ops-03] [ops-03#2] [file.pdf#page=4] [Terms, part 2]", [(0, 2), (2,), (1,), (1,)]),
        ("[4] [0] [ops-99] [other file.pdf#page=1]", [(), (), (), ()]),
        ("[sic] `rows[1]` [a link](x) [2024] [2024-01-02] 【注意】", []),
        ("［2］ [your-project] [ops-03#page=2]", [(1,), (0, 2)]),
    ],
)
def test_citations_name_their_rows(claim, rows):
    assert [citation.rows for citation in find_citations(claim, CHUNKS)] == rows


def test_a_cited_page_must_be_the_retrieved_one():
    chunks = [Chunk(doc_id="file.pdf", chunk_id=f"c{page}", page=page) for page in (3, 4)]
    assert [c.rows for c in find_citations("[file.pdf#page=4] [file.pdf#page=9]", chunks)] == [(1,), ()]


def test_an_answer_that_cites_by_name_can_cite_a_name_that_was_not_retrieved():
    claims = ["Click [Save] and wait [Employee Handbook].", "点击【设置】。 Sign it [Your Name] [...]."]
    assert citations_in([*claims, "Yes [1]."], CHUNKS)[:2] == [[], []]
    [invented], none, _ = citations_in([*claims, "Yes [Terms, part 2]."], CHUNKS)
    assert (claims[0][invented.start : invented.end], invented.rows, none) == ("[Employee Handbook]", (), [])


@pytest.mark.parametrize(
    "answer",
    ["I don't know.", "The provided context does not mention it.", "抱歉，没有找到相关信息。", "Sorry, no."],
)
def test_refusals_are_noticed(answer):
    assert reads_like_refusal(answer)


@pytest.mark.parametrize("answer", ["You cannot get a refund.", "备份保留35天。"])
def test_answers_are_not_taken_for_refusals(answer):
    assert not reads_like_refusal(answer)

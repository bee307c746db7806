import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.assist.pointers import likeliest
from annotator.assist.sentences import LONGEST, sentence_spans
from annotator.text.memo import TextMemo
from benchmarks import public_sets

PIECES = [
    "pump",
    "valves",
    "水泵",
    "阀门",
    "𠮷",
    "🙂",
    "ǁ",
    "İ",
    "e\u0301",
    "35",
    "1. ",
    ". ",
    "。",
    "|",
    '"',
    "（",
]
TEXTS = st.lists(
    st.sampled_from([*PIECES, " ", "\u3000", "\n", "\r\n", "\u2028", "\ud83d"]), max_size=30
).map("".join)


def pointed(statement, texts, **options):
    return [texts[row][start:end] for row, start, end in likeliest(statement, texts, **options)]


@pytest.mark.parametrize(
    ("statement", "text", "first"),
    [
        (
            "Pumps are inspected weekly.",
            "🙂 We sell pumps.  Dr. Ito inspects each pump weekly. Bye.",
            "Dr. Ito inspects each pump weekly.",
        ),
        (
            "水泵每周检查一次。",
            "𠮷田🙂出售水泵。2024年起，每周检查水泵。阀门另计。",
            "2024年起，每周检查水泵。",
        ),
        (
            "The large plan costs $1000.",
            "| Small | $40. Net. |\n| Large | $1,000. Net. |",
            "| Large | $1,000. Net. |",
        ),
        (
            "Close the valve.",
            "Steps:\r\n  1. Stop the pump\r\n  2. Close the valve  \r\n",
            "2. Close the valve",
        ),
        (
            "ＸＬ pumps hold ３５ litres",
            "Pumps hold water. The XL holds 35 litres.",
            "The XL holds 35 litres.",
        ),
        (
            "Refunds take days.",
            "## Refund days\nA refund is paid in nine days.",
            "A refund is paid in nine days.",
        ),
    ],
)
def test_the_supporting_sentence_comes_first(statement, text, first):
    assert pointed(statement, ["", "Nothing else.", text])[0] == first


@pytest.mark.parametrize(
    "statement",
    ["", "It is in the garden.", "这是我们的花园。", "Roses [1]", "玫瑰【1】", "Roses [manual.pdf#page=4]"],
)
def test_function_words_and_citations_point_at_nothing(statement):
    assert likeliest(statement, ["It is in the manual, on page 4 of pdf 1.", "这是我们的手册。"]) == []


def test_context_settles_a_tie_and_adds_no_sentence():
    texts = ["The small pump ships in May.", "The large pump ships in May.", "Large is popular."]
    assert pointed("It ships in May.", texts, context="When is the large one ready?") == [texts[1], texts[0]]


def test_most_limits_the_sentences():
    assert [len(likeliest("pump", ["A pump runs. " * 30], most=most)) for most in (0, 2, 20)] == [0, 2, 20]


@pytest.mark.parametrize("filler", ["word ", "字", "é. "])
def test_a_long_run_is_cut(filler):
    [first] = pointed("gasket", [f"{filler * 3000} gasket {filler * 3000}"])
    assert "gasket" in first
    assert len(first) <= LONGEST


@given(TEXTS)
def test_sentences_hold_all_of_the_text_once(text):
    pieces = [text[start:end] for start, end in sentence_spans(text.replace("\ud83d", "?"))]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all([piece] == piece.strip().splitlines() for piece in pieces)


@given(TEXTS, st.lists(TEXTS, max_size=4))
def test_the_order_of_chunks_changes_no_finding(statement, texts):
    assert sorted(pointed(statement, texts, most=200)) == sorted(pointed(statement, texts[::-1], most=200))


def test_the_memo_forgets_the_oldest_text_when_full():
    worked = []
    memo = TextMemo(lambda text: worked.append(text[0]) or text[0], room=25_000)
    assert [memo(letter * 10_000) for letter in "abacba"] == list("abacba")
    assert worked == list("abca")


@pytest.mark.parametrize("layout", [{"per_chunk": 1}, {}, {"joiner": " "}])
def test_wice(public_data, layout):
    first, three = public_sets.found_shares(likeliest, public_sets.wice(public_data, **layout))
    assert first >= 0.85
    assert three >= 0.96


def test_cmrc(public_data):
    first, three = public_sets.found_shares(likeliest, public_sets.cmrc(public_data))
    assert first >= 0.7
    assert three >= 0.85

"""The terms that a statement and a passage can share: English stems, numbers and pairs of Chinese characters."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import tantivy

from annotator.assist.sentences import sentence_spans
from annotator.text.figures import without_references
from annotator.text.forms import CJK, encodable
from annotator.text.memo import TextMemo

# Bounds the work for a statement as long as a page.
MOST_TERMS = 300
# Long stems match by their start, which joins forms that the stemmer leaves apart: "Australia", "Australian".
PREFIX = 6

_CJK_RUN = re.compile(f"([{CJK}]+)")
_NUMBER = re.compile(r"[0-9０-９](?:[0-9０-９]|,(?=[0-9]{3}(?![0-9])))*+(?:(?:st|nd|rd|th)\b)?")
# Marks the end of a sentence, so that one call can analyze many. The analyzer leaves this letter alone.
_END = "ǁ"
_STEMS = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.lowercase())
    .filter(tantivy.Filter.ascii_fold())
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)
_FUNCTION_WORDS = frozenset(
    _STEMS.analyze(
        """a an the and or but if then so as of at by for from in into on to with about is are was were be been
        being am do does did has have had having it its this that these those there here he she they we you i him
        her them his their our your my me us who whom whose which what when where why how can could may might
        will would shall should also not such than s t yes however therefore additionally furthermore moreover
        可以 可能 能够 如果 然后 由于 对于 关于 通过 进行 此外 另外 同时 例如 比如 以下 如下 需要 应该
        什么 怎么 么样 怎样 如何 多少 多久 哪些 哪里 哪个 是否 请问"""
    )
)
_FUNCTION_CHARACTERS = frozenset(
    "的了是在和与或及也都就这那其而但并因此所以为会有被将等一个些中我你他她它们吗呢"
)


class Passage(NamedTuple):
    spans: list[tuple[int, int]]
    # Each sentence's words between spaces. Terms are found as substrings, so this is no larger than the text.
    sentences: list[str]
    whole: str


def words(text: str) -> list[str]:
    """Stems, numbers, and runs of Chinese characters."""
    text = _NUMBER.sub(_bare_number, text)
    return _STEMS.analyze(text if text.isascii() else " ".join(_CJK_RUN.split(text)))


def _bare_number(found: re.Match[str]) -> str:
    """1,000 is 1000, 6th is 6, and 05 is 5."""
    return f" {found[0].replace(',', '').rstrip('stndrh').lstrip('0') or 0} "


# One claim is read several times in a row, and a question once for each chunk.
@lru_cache(maxsize=16)
def stated_words(statement: str) -> tuple[str, ...]:
    return tuple(words(without_references(encodable(statement))))


@lru_cache(maxsize=16)
def stated_terms(statement: str) -> tuple[str, ...]:
    return tuple(terms(stated_words(statement)))


def terms(stated: Sequence[str]) -> list[str]:
    """The words that carry meaning, once each and in order, spelled as a `Passage` holds them."""
    found: list[str] = []
    for word in stated:
        if _CJK_RUN.match(word):
            pairs = (word[i : i + 2] for i in range(max(1, len(word) - 1)))
            found += [pair for pair in pairs if _is_meaningful(pair)]
        elif word not in _FUNCTION_WORDS:
            found.append(f" {word[:PREFIX]}" if len(word) >= PREFIX and word.isalpha() else f" {word} ")
    return list(dict.fromkeys(found))[:MOST_TERMS]


def _is_meaningful(pair: str) -> bool:
    return not ("的" in pair or pair in _FUNCTION_WORDS or _FUNCTION_CHARACTERS.issuperset(pair))


@TextMemo
def passage(text: str) -> Passage:
    bare = encodable(text).replace(_END, "|")
    spans = sentence_spans(bare)
    whole = " ".join(["", *words(f" {_END} ".join([bare[start:end] for start, end in spans])), ""])
    return Passage(spans, whole.split(_END) if spans else [], whole)

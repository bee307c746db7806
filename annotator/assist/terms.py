"""Text as the terms that a statement and a passage can share: English stems, and pairs of Chinese characters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import sentencex
import tantivy

from annotator.model.figures import without_references
from annotator.model.memo import TextMemo

LONGEST_SENTENCE = 500
# Bounds the work for a statement as long as a page.
MOST_TERMS = 300

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
_CJK_RUN = re.compile(f"([{_CJK}]+)")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_LINE = re.compile(r"\S[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*")
_PAUSE = re.compile(r".*[;；,，]|.*\s")
# A letter that no stemmer changes. It carries the ends of sentences through one call of the analyzer.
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
        will would shall should also such than s t 的 了 是 在 和 与 或 及 吗 呢 也 都 就"""
    )
)


class Passage(NamedTuple):
    spans: list[tuple[int, int]]
    # For each sentence, its words between spaces, so that a term is found as a substring.
    sentences: list[str]
    whole: str


def words(text: str) -> list[str]:
    """Stems, and runs of Chinese characters."""
    text = _THOUSANDS.sub("", text)
    return _STEMS.analyze(text if text.isascii() else " ".join(_CJK_RUN.split(text)))


def terms(statement: str) -> list[str]:
    """Those that carry meaning, once each and in order, spelled as a `Passage` holds them."""
    found: list[str] = []
    for word in words(without_references(statement)):
        if word in _FUNCTION_WORDS:
            continue
        if _CJK_RUN.match(word):
            found += [word[i : i + 2] for i in range(max(1, len(word) - 1))]
        else:
            found.append(f" {word} ")
    return list(dict.fromkeys(found))[:MOST_TERMS]


@TextMemo
def passage(text: str) -> Passage:
    spans = list(_sentences(text))
    bare = text.replace(_END, " ")
    whole = " ".join(["", *words(f" {_END} ".join(bare[start:end] for start, end in spans)), ""])
    return Passage(spans, whole.split(_END) if spans else [], whole)


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(text):
        position = line.start()
        for sentence in [line[0]] if line[0][0] == "|" else sentencex.segment("en", line[0]):
            sentence = sentence.strip()
            start = max(text.find(sentence, position), position)
            position = start + len(sentence)
            if sentence:
                yield start, position

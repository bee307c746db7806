"""Splitting an answer into claims."""

import re
from collections.abc import Iterator, Sequence

import sentencex

_FENCE = re.compile(r"\s*(```|~~~)")
_RULE = re.compile(r"[\s|:\-*_=]+")
# A short heading with no figure in it states nothing.
_HEADING = re.compile(r"\s*#{1,6}\s+(?:\d+[.、)])?\D{0,32}$")
_LIST_MARKER = re.compile(r"\s*(?:[-*+•]\s+|\d{1,3}[.)]\s+|\d{1,3}、|[（(]\d{1,3}[)）])")
_BRACKETED = r"(?:\[[^\[\]\n]{1,200}\](?!\()|[【［][^【】［］\n]{1,200}[】］])"
_BRACKETS = re.compile(_BRACKETED)
_TRAILING_CITATIONS = re.compile(rf"(?:\s*{_BRACKETED})+[.。]?")
_TITLE = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|Prof)\.\s*$")
_TIME_ZONE = re.compile(r"(?<=[ap]\.m\. )(?:[A-Z]{1,3}T|UTC)\b")
_WORD = re.compile(r"\w")


def split_claims(answer: str) -> list[str]:
    """Sentences, list items, table rows and code blocks, each an exact piece of the answer."""
    return [claim for piece in _pieces(answer) if _WORD.search(claim := piece.strip())] or (
        [answer.strip()] if answer.strip() else []
    )


def split_points(reference: str) -> list[str]:
    """A reference answer's sentences, without their list markers."""
    return [
        claim[marker.end() :] if (marker := _LIST_MARKER.match(claim)) else claim
        for claim in split_claims(reference)
    ]


def locate(claims: Sequence[str], answer: str) -> list[int] | None:
    """Where each claim starts, or None where the user's own claims reword the answer."""
    starts, end = [], 0
    for claim in claims:
        start = answer.find(claim, end)
        if start < 0:
            return None
        starts.append(start)
        end = start + len(claim)
    return starts


def _pieces(answer: str) -> Iterator[str]:
    lines = answer.splitlines(keepends=True)
    code: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if code or _FENCE.match(line):
            code.append(line)
            if len(code) > 1 and _FENCE.match(line):
                yield "".join(code)
                code = []
        elif "|" in line and "|" in following and _RULE.fullmatch(following):
            continue  # A table's header.
        elif line.lstrip().startswith("|"):
            yield line
        elif not _HEADING.match(line):
            yield from _sentences(line)
    yield "".join(code)


def _sentences(line: str) -> Iterator[str]:
    marker = _LIST_MARKER.match(line)
    position = marker.end() if marker else 0
    brackets = (
        [found.span() for found in _BRACKETS.finditer(line)]
        if "[" in line or "【" in line or "［" in line
        else ()
    )
    start = 0
    for sentence in sentencex.segment("en", line[position:]):
        found = line.find(sentence, position)
        position = end = (position if found < 0 else found) + len(sentence)
        if brackets:
            if any(left < end < right for left, right in brackets):
                continue
            if citations := _TRAILING_CITATIONS.match(line, end):
                end = citations.end()
        if end > start and not (_TITLE.search(sentence, len(sentence) - 8) or _TIME_ZONE.match(line, end)):
            yield line[start:end]
            start = end
    yield line[start:]

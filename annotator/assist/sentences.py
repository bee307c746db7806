"""Where a passage's sentences lie. Unlike claims, these are only pointed at, so a long one may be cut."""

import re
from collections.abc import Iterator

import sentencex

from annotator.text.forms import HAN

LONGEST, LONGEST_IN_CHINESE = 500, 200
# sentencex takes quadratic time outside ASCII, so it is given a line in parts.
_MOST_AT_ONCE = 4000

_BREAKS = r"\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
# A table row, or a line up to a Chinese full stop, which sentencex misses before a digit.
_PIECE = re.compile(rf"(\|[^{_BREAKS}]*)|\S[^{_BREAKS}。！？]*(?:[。！？]+[”’」』）)]*)?")
_INNER_STOP = re.compile(r"[.!?]\D")
_NUMBERING = re.compile(r"\d{1,3}\.")
_HAN = re.compile(f"[{HAN}]{{2}}")
_PAUSES = [re.compile(rf".*{pause}") for pause in (r"[.!?]\s", r"(?:[;,]\s|[；，|])", r"\s")]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Trimmed and in order. None crosses a line break."""
    spans = []
    for piece in _PIECE.finditer(text):
        is_whole = piece[1] or not _INNER_STOP.search(piece[0])
        for start, end in [piece.span()] if is_whole else _segments(text, *piece.span()):
            if end - start <= LONGEST_IN_CHINESE:
                spans.append((start, start + len(text[start:end].rstrip())))
            else:
                spans += _cut(
                    text, start, end, LONGEST_IN_CHINESE if _HAN.search(text, start, end) else LONGEST
                )
    return spans


def _segments(text: str, first: int, last: int) -> Iterator[tuple[int, int]]:
    for position, limit in _cut(text, first, last, _MOST_AT_ONCE):
        opened = None
        for sentence in map(str.strip, sentencex.segment("en", text[position:limit])):
            start = text.find(sentence, position, limit)
            if sentence and start >= 0:
                position = start + len(sentence)
                opened = start if opened is None else opened
                if position == limit or not _NUMBERING.fullmatch(sentence):
                    yield opened, position
                    opened = None


def _cut(text: str, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = min(end, start + longest)
        if stop < end:
            pauses = (pause.match(text, start + longest // 2, stop) for pause in _PAUSES)
            stop = next((pause.end() for pause in pauses if pause), stop)
        piece = text[start:stop]
        if piece.strip():
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop

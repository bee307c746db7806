"""Where a chunk overlaps a quote, whatever the chunking and the whitespace."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from annotator.text.forms import squeeze

# Shorter runs of text are met by chance, so they count only within a known document or with their context.
TELLING_LENGTH = 12
# Stands for the start or the end of a document.
EDGE = "¶"

Span = tuple[int, int]

_short_squeezed = lru_cache(maxsize=4096)(squeeze)


def squeezed(text: str) -> str:
    return _short_squeezed(text) if len(text) < 5000 else squeeze(text)


class Quote:
    """A quote between the words that surround it, which tell it from a repetition elsewhere."""

    def __init__(self, text: str, before: str = "", after: str = "") -> None:
        before, self.text = squeeze(before), squeezed(text)
        self.anchor = before + self.text + squeeze(after)
        self.start, self.end = len(before), len(before) + len(self.text)

    def overlaps(self, chunk: str) -> list[Span]:
        """The parts of the anchor that a squeezed chunk holds, if they touch the quote."""
        if len(self.text) >= 2 * TELLING_LENGTH and self.text in chunk:
            return [(self.start, self.end)]
        spans = _alignments(self.anchor, chunk)
        return [(start, end) for start, end in spans if start < self.end and end > self.start]

    def inner_overlaps(self, chunk: str) -> list[Span]:
        """Either end of the quote anywhere in a squeezed chunk, and the end of the chunk anywhere in the quote."""
        text, size = self.text, len(self.text)
        spans = []
        if (place := chunk.find(text[:TELLING_LENGTH])) >= 0:
            spans.append((0, _common_start(text, chunk[place:])))
        if (place := chunk.rfind(text[-TELLING_LENGTH:])) >= 0:
            spans.append((size - _common_start(text[::-1], chunk[: place + TELLING_LENGTH][::-1]), size))
        if (place := text.rfind(chunk[-TELLING_LENGTH:])) >= 0:
            end = place + TELLING_LENGTH
            spans.append((end - _common_start(text[:end][::-1], chunk[::-1]), end))
        return [
            (self.start + start, self.start + end) for start, end in spans if is_distinctive(text[start:end])
        ]

    def is_covered_by(self, spans: Iterable[Span]) -> bool:
        reached = self.start
        for start, end in sorted(spans):
            if start <= reached:
                reached = max(reached, end)
        return reached >= self.end

    def stands_in(self, chunks: list[str]) -> bool:
        """Whether a document, as its squeezed chunks, still holds it."""
        if any(self.text in chunk for chunk in chunks):
            return True
        return self.is_covered_by(span for chunk in chunks for span in self.overlaps(chunk))


def is_telling(spans: list[Span]) -> bool:
    return any(end - start >= TELLING_LENGTH for start, end in spans)


def is_distinctive(text: str) -> bool:
    """Whether a squeezed text is long enough to be one passage's own. A Chinese character counts as three letters."""
    return len(text.encode(errors="replace")) >= 2 * TELLING_LENGTH


def _common_start(one: str, other: str) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _alignments(anchor: str, chunk: str) -> Iterator[Span]:
    if not chunk:
        return
    if anchor in chunk:
        yield 0, len(anchor)
    elif (start := anchor.find(chunk)) >= 0:
        while start >= 0:
            yield start, start + len(chunk)
            start = anchor.find(chunk, start + len(chunk))
    else:
        if length := _joint(chunk, anchor):
            yield 0, length
        if length := _joint(anchor, chunk):
            yield len(anchor) - length, len(anchor)


def _joint(left: str, right: str) -> int:
    """The length of the longest end of `left` that begins `right`."""
    position = left.find(right[0], max(0, len(left) - len(right)))
    while position >= 0:
        if right.startswith(left[position:]):
            return len(left) - position
        position = left.find(right[0], position + 1)
    return 0


def neighbours(chunk: str, document: list[str]) -> tuple[str, str] | None:
    """The characters on either side of a chunk, in its document's squeezed chunks.

    Only a document in one piece shows where it ends.
    """
    edge = EDGE if len(document) == 1 else ""
    for text in document:
        before, found, after = text.partition(squeezed(chunk))
        if found and (before or after or edge):
            return before[-TELLING_LENGTH:] or edge, after[:TELLING_LENGTH] or edge
    return None

"""Where a chunk overlaps a gold quote, whatever the chunking and the whitespace."""

from collections.abc import Iterator
from functools import lru_cache

from annotator.model.questions import Evidence
from annotator.model.text import squeeze

# Shorter overlaps happen by chance. They may complete a split quote, but prove nothing alone.
TELLING_OVERLAP = 12

Span = tuple[int, int]

squeezed = lru_cache(maxsize=4096)(squeeze)


class Quote:
    """A quote between the words that surround it, which tell it from a repetition elsewhere."""

    def __init__(self, evidence: Evidence) -> None:
        before, text = squeeze(evidence.before), squeezed(evidence.quote or "")
        self.anchor = before + text + squeeze(evidence.after)
        self.start, self.end = len(before), len(before) + len(text)

    def overlaps(self, chunk_text: str) -> list[Span]:
        """The parts of the anchor that the chunk holds, if they touch the quote."""
        spans = _alignments(self.anchor, squeezed(chunk_text))
        return [(start, end) for start, end in spans if start < self.end and end > self.start]

    def is_covered_by(self, spans: list[Span]) -> bool:
        reached = self.start
        for start, end in sorted(spans):
            if start <= reached:
                reached = max(reached, end)
        return reached >= self.end


def is_telling(spans: list[Span]) -> bool:
    return any(end - start >= TELLING_OVERLAP for start, end in spans)


def _alignments(anchor: str, chunk: str) -> Iterator[Span]:
    if not chunk:
        return
    if anchor in chunk:
        yield 0, len(anchor)
    elif (start := anchor.find(chunk)) >= 0:
        yield start, start + len(chunk)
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

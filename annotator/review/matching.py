"""Which retrieved rows hold which gold."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from annotator.model.questions import Evidence
from annotator.model.runs import Chunk, is_derived
from annotator.review.quotes import TELLING_LENGTH, Quote, Span, is_telling, squeezed
from annotator.text.masking import is_masked, mask

# Stands for the start or the end of a document.
_EDGE = "¶"


class Match(NamedTuple):
    """`rank` is where the passage is first complete; `best_rank` where it may be, once someone has judged."""

    rank: int | None = None
    best_rank: int | None = None
    rows: tuple[int, ...] = ()
    partly_in: tuple[int, ...] = ()
    # The rows that neither text nor id can hold against the passage, so that only their labels tell.
    nameless: tuple[int, ...] = ()

    @property
    def unresolved(self) -> bool:
        return self.rank != self.best_rank


def match_passage(
    passage: Evidence, chunks: Sequence[Chunk], relevance: Sequence[str | None], document: Sequence[str] = ()
) -> Match:
    """`document` is the passage's document in the corpus, as its squeezed chunks."""
    if passage.quote and (is_masked(passage.quote) or any(is_masked(chunk.text) for chunk in chunks)):
        passage, chunks = _masked(passage, "quote", "before", "after"), [_masked(c, "text") for c in chunks]
    quote = Quote(passage) if passage.quote else None
    whole: list[int] = []
    nameless: list[int] = []
    pieces: dict[int, list[Span]] = {}
    for row, chunk in enumerate(chunks):
        if passage.doc_id and chunk.doc_id and chunk.doc_id not in (passage.doc_id, passage.chunk_id):
            continue
        if not (quote and chunk.own_text):
            # Some runs give their chunk ids as document ids.
            if passage.chunk_id and passage.chunk_id in (chunk.chunk_id, chunk.doc_id):
                whole.append(row)
            elif _may_be(passage, chunk):
                nameless.append(row)
        elif spans := quote.overlaps(squeezed(chunk.text)):
            if quote.is_covered_by(spans):
                whole.append(row)
            else:
                pieces[row] = spans

    together = _covering_rows(quote, pieces) if quote else []
    partly_in = [
        row
        for row, spans in pieces.items()
        if is_telling(spans) or _just_touches(passage, chunks[row], document)
    ]
    ends = whole[:1] + together[-1:]
    possible: list[int] = []
    nameless = [] if ends else nameless
    if (passage.whole_chunk or nameless) and not ends:
        # Nobody knows which part of the chunk mattered, or what it said, until the likely rows are judged.
        likely = sorted({*nameless, *(partly_in if passage.whole_chunk else ())})
        whole = [row for row in likely if relevance[row] == "relevant"]
        ends = whole[:1]
        possible = [] if ends else [row for row in likely if relevance[row] is None]
    rank = min(ends) + 1 if ends else None
    best_rank = possible[0] + 1 if possible else rank
    return Match(rank, best_rank, tuple(sorted({*whole, *together})), tuple(partly_in), tuple(nameless))


def _masked[R: (Evidence, Chunk)](record: R, *fields: str) -> R:
    """Traffic is masked and the gold is not, or the other way round."""
    return record.model_copy(update={name: mask(getattr(record, name), Counter()) for name in fields})


def _may_be(passage: Evidence, chunk: Chunk) -> bool:
    """Of gold and a row that cannot be compared by their texts."""
    if not passage.chunk_id or is_derived(passage.chunk_id):
        return True
    return is_derived(chunk.chunk_id) and not (chunk.doc_id and is_bare_id(passage))


def is_bare_id(passage: Evidence) -> bool:
    """Given as a chunk's id and no more. A run may well call that its document's id."""
    return not (passage.doc_id or passage.quote or passage.from_run)


def neighbours(passage: Evidence, document: Sequence[str]) -> tuple[str, str] | None:
    """The characters on either side of a whole chunk. Only a document in one piece shows where it ends."""
    if not (passage.whole_chunk and passage.quote and document):
        return passage.neighbours
    edge = _EDGE if len(document) == 1 else ""
    for text in document:
        before, found, after = text.partition(squeezed(passage.quote))
        if found and (before or after or edge):
            return before[-TELLING_LENGTH:] or edge, after[:TELLING_LENGTH] or edge
    return None


def _just_touches(passage: Evidence, chunk: Chunk, document: Sequence[str]) -> bool:
    """Whether an overlap of a few characters is real. The text around the gold tells, where it is known."""
    if not (passage.whole_chunk and passage.doc_id and chunk.doc_id):
        return False
    before, after = neighbours(passage, document) or ("", "")
    row = squeezed(chunk.text)
    if after and len(row) < TELLING_LENGTH:  # A row as short as a full stop is the tail of its document.
        return (squeezed(passage.quote or "") + after).endswith(row + _EDGE)
    return bool(Quote(passage.model_copy(update={"before": before, "after": after})).overlaps(row))


def _covering_rows(quote: Quote, pieces: dict[int, list[Span]]) -> list[int]:
    """The earliest rows that cover the quote together."""
    spans: list[Span] = []
    rows: list[int] = []
    for row, found in pieces.items():
        spans += found
        rows.append(row)
        if quote.is_covered_by(spans):
            return [
                row
                for row in rows
                if is_telling(pieces[row])
                or not quote.is_covered_by([span for other in rows if other != row for span in pieces[other]])
            ] or rows
    return []

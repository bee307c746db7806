"""Whether some rows hold a gold passage: found, missed, or open for a reason.

Gold is missed only if every row can be compared with it. Text is the best witness, and ids speak where there is none.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from annotator.model.passages import AMBIGUOUS, Doubt, Passage, Relation, compare_documents, may_be_one_path
from annotator.review.gold_entries import GoldEntry
from annotator.text.masking import is_masked, mask
from annotator.text.quotes import EDGE, TELLING_LENGTH, Quote, Span, is_distinctive, is_telling, squeezed
from annotator.text.wordings import are_wordings_of_one_chunk, hold_the_words, is_cut, nearly_holds, uncut


class Location(NamedTuple):
    """Rows count from 0, and ranks from 1."""

    # Where it is first complete. None if that is nowhere for certain.
    rank: int | None = None
    rows: frozenset[int] = frozenset()
    partly_in: frozenset[int] = frozenset()
    # The rows that may hold it too.
    doubts: Mapping[int, Doubt] = frozendict()

    @property
    def best_rank(self) -> int | None:
        if not self.doubts:
            return self.rank
        first = min(self.doubts) + 1
        return min(first, self.rank or first)

    @property
    def is_open(self) -> bool:
        return self.rank is None and bool(self.doubts)


def anywhere(locations: Sequence[Location]) -> Location:
    """For alternatives, of which any one will do."""
    if len(locations) == 1:
        return locations[0]
    rows = frozenset[int]().union(*(location.rows for location in locations))
    return Location(
        min((location.rank for location in locations if location.rank), default=None),
        rows,
        frozenset[int]().union(*(location.partly_in for location in locations)),
        {row: doubt for location in locations for row, doubt in location.doubts.items() if row not in rows},
    )


def locate(entry: GoldEntry, rows: Sequence[Passage]) -> Location:
    """An ambiguous id is found or missed only where all of its readings are."""
    locations = [_Search(entry, passage, rows).location() for passage in entry.readings]
    if len(locations) == 1:
        return locations[0]
    ranks = [location.rank for location in locations if location.rank]
    certain = frozenset.intersection(*(location.rows for location in locations))
    possible = {row for location in locations for row in (*location.rows, *location.doubts)} - certain
    rank = max(ranks) if len(ranks) == len(locations) else None
    return Location(rank, certain, doubts=dict.fromkeys(possible, Doubt.AMBIGUOUS_ID))


def _compare_ids(gold: Passage, row: Passage, relation: Relation | Doubt) -> bool | None:
    """Whether they are the same chunk. None where their ids cannot tell."""
    if gold.chunk_id and not row.chunk_id and gold.chunk_id == row.doc_id:
        # The gold chunk is the whole document, unless they are two numbers that are equal by chance.
        return True if relation is Relation.SAME or not gold.chunk_id.isdecimal() else None
    if not (gold.chunk_id and row.chunk_id and gold.chunking and row.chunking):
        return None
    if gold.chunking.id != row.chunking.id or gold.chunking is AMBIGUOUS:
        return None
    if gold.chunk_id != row.chunk_id:
        # An id may begin with its document's name, which may be another path to one document.
        (path, _, number), (other_path, _, other_number) = (
            gold.chunk_id.rpartition("#"),
            row.chunk_id.rpartition("#"),
        )
        if not (path and other_path and number == other_number and may_be_one_path(path, other_path)):
            return False
        return True if relation is Relation.SAME else None
    may_repeat = gold.chunking.ids_repeat or (gold.chunk_id.isdecimal() and gold.documents and row.documents)
    return True if relation is Relation.SAME or not may_repeat else None


def _doubt_without_text(gold: Passage, row: Passage, relation: Relation | Doubt) -> Doubt:
    if not (gold.chunk_id and row.chunk_id and gold.chunking and row.chunking):
        is_ambiguous = any(
            each.chunking and each.chunking.is_ambiguous and not each.text for each in (gold, row)
        )
        return Doubt.AMBIGUOUS_ID if is_ambiguous else Doubt.NO_TEXT
    if gold.chunking.is_ambiguous or row.chunking.is_ambiguous:
        return Doubt.AMBIGUOUS_ID
    is_one_chunking = gold.chunking.id == row.chunking.id
    return relation if is_one_chunking and isinstance(relation, Doubt) else Doubt.IDS_NEVER_MEET


class _Search:
    """One reading of an entry, held against each row."""

    def __init__(self, entry: GoldEntry, gold: Passage, rows: Sequence[Passage]) -> None:
        before, after = entry.record.before, entry.record.after
        if gold.text and (is_masked(gold.text) or any(is_masked(row.text) for row in rows)):
            # Traffic is masked and the gold is not, or the other way round.
            gold, *rows = (passage._replace(text=mask(passage.text, Counter())) for passage in (gold, *rows))
            before, after = mask(before, Counter()), mask(after, Counter())
        self._entry, self._gold, self._rows = entry, gold, rows
        self._quote = Quote(uncut(gold.text), before, after)
        self._whole: list[int] = []
        self._pieces: dict[int, list[Span]] = {}
        self._doubts: dict[int, Doubt] = {}
        # Rows that may hold an edited wording, and whether they are of the gold's document for certain.
        self._unmatched: dict[int, bool] = {}

    def location(self) -> Location:
        for row, passage in enumerate(self._rows):
            relation = compare_documents(self._gold.documents, passage.documents)
            if relation is not Relation.DIFFERENT:
                self._compare(row, passage, relation)
        touching = [row for row, spans in self._pieces.items() if is_telling(spans) or self._touches(row)]
        partly_in = frozenset(
            row for row in touching if self._entry.neighbours or is_telling(self._pieces[row])
        )
        together = [] if is_cut(self._gold.text) and not self._entry.is_quote else self._covering_rows()
        rank = min([*self._whole[:1], *together[-1:]], default=None)
        if rank is None:
            self._doubts |= {row: Doubt.OTHER_WORDING for row in self._unmatched if self._may_be_edited(row)}
            self._doubts |= dict.fromkeys(self._framing_rows(), Doubt.OTHER_WORDING)
        if not self._entry.is_quote:
            # Nobody knows which part of the chunk mattered.
            self._doubts |= dict.fromkeys([*touching, *together], Doubt.PARTLY_COVERED)
            together = []
        rows = frozenset((*self._whole, *together))
        doubts = {row: doubt for row, doubt in self._doubts.items() if row not in rows}
        return Location(None if rank is None else rank + 1, rows, partly_in, doubts)

    def _compare(self, row: int, passage: Passage, relation: Relation | Doubt) -> None:
        gold = self._gold
        is_same_id = _compare_ids(gold, passage, relation)
        has_texts = bool(self._quote.text and passage.text)
        if has_texts and passage.text == passage.chunk_id:  # A single word, which may be only an id.
            has_texts = self._is_held_by(passage.text)
        if relation is Relation.PRESUMED_DIFFERENT:
            if is_same_id or (
                has_texts and is_distinctive(self._quote.text) and self._is_held_by(passage.text)
            ):
                self._doubts[row] = Doubt.OTHER_NAME
        elif has_texts:
            self._compare_texts(row, passage, relation, is_same_id)
        elif is_same_id:
            self._whole.append(row)
        elif is_same_id is None:
            self._doubts[row] = _doubt_without_text(gold, passage, relation)

    def _is_held_by(self, text: str) -> bool:
        return self._quote.is_covered_by(self._quote.overlaps(squeezed(text)))

    def _compare_texts(
        self, row: int, passage: Passage, relation: Relation | Doubt, is_same_id: bool | None
    ) -> None:
        gold, is_chunk = self._gold, not self._entry.is_quote
        spans = self._quote.overlaps(squeezed(uncut(passage.text)))
        if is_chunk and is_same_id and are_wordings_of_one_chunk(gold.text, passage.text):
            self._whole.append(row)
        elif self._quote.is_covered_by(spans):
            if doubt := self._doubt_about_same_words(passage, relation):
                self._doubts[row] = doubt
            else:
                self._whole.append(row)
        elif is_chunk and is_same_id is False and not self._entry.is_picked:
            return  # Another chunk of the gold's own chunking is not the gold, though they may overlap.
        else:
            if spans:
                self._pieces[row] = spans
            if is_chunk and is_same_id is False:
                return
            if is_cut(passage.text) or (is_chunk and is_cut(gold.text)):
                self._doubts[row] = Doubt.OTHER_WORDING
            else:
                self._unmatched[row] = relation is Relation.SAME or bool(is_same_id)

    def _doubt_about_same_words(self, passage: Passage, relation: Relation | Doubt) -> Doubt | None:
        """Words that several documents hold, or that are too few, do not show that the row is of the gold's."""
        if not self._entry.is_quote and is_cut(self._gold.text) and passage.text != self._gold.text:
            return Doubt.OTHER_WORDING
        is_common = (
            len(passage.documents) > 1 or len(self._quote.anchor.encode(errors="replace")) < TELLING_LENGTH
        )
        return relation if isinstance(relation, Doubt) and self._gold.doc_id and is_common else None

    def _may_be_edited(self, row: int) -> bool:
        passage, text = self._rows[row], self._quote.text
        if any(map(self._is_held_by, passage.other_wordings)):
            return True
        # Words that stand in the row verbatim, between other words than the quote's, are another place.
        is_telling_here = is_distinctive(text) or (
            self._unmatched[row] and text not in squeezed(passage.text)
        )
        if is_telling_here and hold_the_words([passage.text], self._gold.text):
            return True
        # A row that holds one end of the text verbatim was cut there by its chunking, not edited.
        is_cut_there = is_telling(self._pieces.get(row, []))
        return self._unmatched[row] and not is_cut_there and nearly_holds(squeezed(passage.text), text)

    def _framing_rows(self) -> list[int]:
        """The rows that hold the text, or part of a chunk, with words around it that a system adds, such as a title."""
        spans = {
            row: self._quote.inner_overlaps(text)
            for row, is_of_document in self._unmatched.items()
            if (text := squeezed(self._rows[row].text))
            and (
                self._entry.is_quote
                or is_of_document
                or text[:TELLING_LENGTH] == self._quote.text[:TELLING_LENGTH]
            )
        }
        if not self._entry.is_quote:  # A title stands at the start of both.
            return [row for row, found in spans.items() if any(start for start, _ in found)]
        is_covered = self._quote.is_covered_by(chain(*spans.values(), *self._pieces.values()))
        return [row for row, found in spans.items() if found or row in self._pieces] if is_covered else []

    def _touches(self, row: int) -> bool:
        """Whether an overlap of a few characters is real. The text around a gold chunk tells, where it is known."""
        if self._entry.is_quote or not (self._gold.doc_id and self._rows[row].doc_id):
            return False
        before, after = self._entry.neighbours or ("", "")
        text = squeezed(self._rows[row].text)
        if after and len(text) < TELLING_LENGTH:  # A row as short as a full stop is the tail of its document.
            return (self._quote.text + after).endswith(text + EDGE)
        return bool(Quote(self._gold.text, before, after).overlaps(text))

    def _covering_rows(self) -> list[int]:
        """The earliest rows that cover the text together."""
        pieces, rows = self._pieces, list[int]()
        for row in pieces:
            rows.append(row)
            if self._quote.is_covered_by(span for each in rows for span in pieces[each]):
                return [row for row in rows if is_telling(pieces[row]) or self._is_needed(row, rows)] or rows
        return []

    def _is_needed(self, row: int, rows: list[int]) -> bool:
        return not self._quote.is_covered_by(
            span for other in rows if other != row for span in self._pieces[other]
        )

"""What one response retrieved of its gold, at the level of chunks and at that of documents."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from annotator.model.items import Item
from annotator.model.passages import Document, Doubt, Relation, compare_documents
from annotator.review.gold import Gold, Unit
from annotator.review.gold_entries import GoldEntry
from annotator.review.locating import Location, anywhere, locate


class Level(NamedTuple):
    """Where each unit of gold lies, with its grade."""

    units: list[tuple[Location, int]]
    # Pairs of units, by their index, that may be one.
    twins: dict[tuple[int, int], Doubt]

    @property
    def is_open(self) -> bool:
        return any(location.is_open for location, _ in self.units)

    @property
    def doubts(self) -> set[Doubt]:
        return {doubt for location, _ in self.units for doubt in location.doubts.values()} | {
            *self.twins.values()
        }


@dataclass(slots=True, eq=False)
class _GoldDocument:
    # One of these, or an unknown one.
    candidates: tuple[Document, ...]
    grade: int
    is_listed: bool
    is_picked: bool
    # Where its gold passages lie. A row that holds one is of this document, whatever it is called.
    passages: list[Location] = field(default_factory=list)


class Retrieval:
    def __init__(
        self, gold: Gold, item: Item, keys: Sequence[str] = (), dismissed: Collection[int] = ()
    ) -> None:
        """`keys` are the rows' shared label keys, and the `dismissed` rows were judged not to be relevant."""
        self.gold, self._item, self._keys, self._dismissed = gold, item, keys, dismissed
        self._locations: dict[GoldEntry, Location] = {}

    def of_entry(self, entry: GoldEntry) -> Location:
        if entry not in self._locations:
            self._locations[entry] = self._locate(entry)
        return self._locations[entry]

    def _locate(self, entry: GoldEntry) -> Location:
        location = (
            self._of_documents(entry.documents) if entry.is_document else locate(entry, self._item.passages)
        )
        if self._dismissed and location.doubts:
            doubts = {row: doubt for row, doubt in location.doubts.items() if row not in self._dismissed}
            location = location._replace(doubts=doubts)
        marked = [row for row, key in enumerate(self._keys) if key == entry.label_key]
        return anywhere([location, Location(marked[0] + 1, frozenset(marked))]) if marked else location

    def of_unit(self, unit: Unit) -> Location:
        holding = (
            location._replace(doubts={}) for location in map(self.of_entry, unit.holders) if location.rank
        )
        return anywhere([*map(self.of_entry, unit.entries), *holding])

    @cached_property
    def chunks(self) -> Level:
        units = self.gold.units
        twins = {
            (one, other): Doubt.NO_TEXT
            for one, other in combinations(range(len(units)), 2)
            if self.gold.may_be_one(units[one], units[other])
        }
        return Level(
            [(self.of_unit(unit), max(entry.grade for entry in unit.entries)) for unit in units], twins
        )

    @cached_property
    def documents(self) -> Level:
        """Of the documents that prove one answer point, any one will do."""
        known: list[_GoldDocument] = []
        for entry in self.gold.entries:
            if entry.is_document and not entry.is_picked:
                self._document_of(entry, [], known)
        tied = dict.fromkeys(
            frozenset(self._document_of(entry, unit.holders, known) for entry in unit.entries)
            for unit in self.gold.units
        )
        for entry in self.gold.entries:
            if entry.is_document and entry.is_picked:
                self._document_of(entry, [], known)
        groups = [*tied, *([document] for document in known if not any(document in group for group in tied))]
        twins = {
            (one, other): doubt
            for one, other in combinations(range(len(groups)), 2)
            for first in groups[one]
            for second in groups[other]
            if first is not second
            and isinstance(doubt := compare_documents(first.candidates, second.candidates), Doubt)
        }
        return Level([self._of_group(group) for group in groups], twins)

    def _document_of(
        self, entry: GoldEntry, holders: list[GoldEntry], known: list[_GoldDocument]
    ) -> _GoldDocument:
        """The entry's document among the `known` ones, to which it is added if it is new."""
        locations = (
            [] if entry.is_document and not entry.is_picked else [*map(self.of_entry, (entry, *holders))]
        )
        candidates = entry.documents
        if len(candidates) != 1:
            seen_in = {self._item.row_documents[row] for location in locations for row in location.rows}
            named = {each for each in (*seen_in, *(holder.documents for holder in holders)) if len(each) == 1}
            candidates = named.pop() if len(named) == 1 else candidates
        relations = [(document, compare_documents(candidates, document.candidates)) for document in known]
        same = [document for document, relation in relations if relation is Relation.SAME]
        # What a reviewer marks, or a file lists beside its gold documents, is taken to lie in one of those.
        possible = [
            document
            for document, relation in relations
            if isinstance(relation, Doubt)
            and (not document.is_picked if entry.is_picked else document.is_listed and entry.lacks_document)
        ]
        if not (same or possible):
            known.append(_GoldDocument(candidates, 0, entry.is_document, entry.is_picked))
        document = min(same or possible or known[-1:], key=lambda each: each.grade)
        name = candidates[0].name if len(candidates) == 1 else ""
        document.grade = max(document.grade, self.gold.documents.get(name, entry.grade))
        document.passages += locations
        return document

    def _of_documents(self, candidates: tuple[Document, ...]) -> Location:
        rows, doubts = [], {}
        for row, documents in enumerate(self._item.row_documents):
            relation = compare_documents(candidates, documents)
            if relation is Relation.SAME:
                rows.append(row)
            elif isinstance(relation, Doubt):
                doubts[row] = relation
        return Location(rows[0] + 1 if rows else None, frozenset(rows), doubts=doubts)

    def _of_document(self, document: _GoldDocument) -> Location:
        by_name = self._of_documents(document.candidates)
        if not document.passages:
            return by_name
        locations = [by_name]
        for passage in document.passages:
            held = passage.rows | {row for row in passage.partly_in if not self._item.row_documents[row]}
            held |= {passage.rank - 1} if passage.rank else set()
            rows = frozenset(row for row in held if row in by_name.doubts)
            renamed = {row: doubt for row, doubt in passage.doubts.items() if doubt is Doubt.OTHER_NAME}
            locations.append(Location(min(rows) + 1 if rows else None, rows, doubts=renamed))
        return anywhere(locations)

    def _of_group(self, group: Collection[_GoldDocument]) -> tuple[Location, int]:
        """The document that comes first gives the grade."""
        located = [(self._of_document(document), document.grade) for document in group]
        if len(located) == 1:
            return located[0]
        location = anywhere([each for each, _ in located])
        return location, max(grade for each, grade in located if each.rank == location.rank)

    @cached_property
    def bare_documents(self) -> list[GoldEntry]:
        """The gold documents in which no passage is known."""
        located = {entry.doc_id for entry in self.gold.passages}
        bare = {
            entry.doc_id: entry
            for entry in self.gold.entries
            if entry.doc_id not in located and entry.is_document
        }
        return list(bare.values())

    @cached_property
    def gold_rows(self) -> set[int]:
        """Rows that hold a gold passage, or belong to a gold document in which no passage is known."""
        locations = [
            *(location for location, _ in self.chunks.units),
            *map(self.of_entry, self.bare_documents),
        ]
        return {row for location in locations for row in location.rows}

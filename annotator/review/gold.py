"""A question's gold, and the units in which it is to be found."""

from dataclasses import dataclass, field
from functools import cached_property

from annotator.review.gold_entries import GoldEntry
from annotator.review.locating import Location, locate


@dataclass(slots=True, eq=False)
class Unit:
    """One thing to find. Any one of its entries will do."""

    entries: list[GoldEntry]
    # The answer point that the entries prove.
    point: str | None = None
    # Chunks that are known to hold an entry. A row that is one of them finds the unit, whatever its ids and text.
    holders: list[GoldEntry] = field(default_factory=list)


class Gold:
    def __init__(self, entries: list[GoldEntry], grades: dict[str, int]) -> None:
        self.entries, self.grades = entries, grades
        self.passages = [entry for entry in entries if not entry.is_document]

    def __bool__(self) -> bool:
        return bool(self.entries)

    @cached_property
    def documents(self) -> dict[str, int]:
        """With their grades. A gold passage makes its document gold."""
        documents: dict[str, int] = {}
        for entry in self.entries:
            if name := entry.doc_id:
                documents[name] = max(1, self.grades.get(name, max(entry.grade, documents.get(name, 1))))
        return documents

    def without(self, gone: list[GoldEntry]) -> Gold:
        return Gold([entry for entry in self.entries if entry not in gone], self.grades) if gone else self

    @cached_property
    def units(self) -> list[Unit]:
        """The narrowest gold stands for the chunks around it, so that one piece of evidence counts once."""
        marked = [entry for entry in self.passages if entry.is_picked and not (entry.is_quote or entry.point)]
        units = _units_of([entry for entry in self.passages if entry not in marked])
        for chunk in sorted(marked, key=lambda entry: (not entry.text, len(entry.text), entry.identity)):
            if held := _units_in(chunk, units):
                for unit in held:
                    unit.holders.append(chunk)
            else:
                units.append(Unit([chunk]))
        return units

    def may_be_one(self, one: Unit, other: Unit) -> bool:
        """Chunks that were marked in two runs may be the same evidence, if nothing lets them be compared."""
        first, second = one.entries[0], other.entries[0]
        return first.is_picked and second.is_picked and bool(_within(first, second).doubts)


def _units_of(entries: list[GoldEntry]) -> list[Unit]:
    quotes = [entry for entry in entries if entry.is_quote]
    inside = {
        chunk: [quote for quote in quotes if _within(quote, chunk).rank]
        for chunk in entries
        if not chunk.is_quote
    }
    tied_through_chunk = {quote for chunk, held in inside.items() if chunk.point for quote in held}
    units: dict[object, Unit] = {}
    for entry in entries:
        if entry.point:
            units.setdefault(entry.point, Unit([], entry.point)).entries.extend(inside.get(entry) or [entry])
        elif not (inside.get(entry) or entry in tied_through_chunk):
            units[entry] = Unit([entry])
    for chunk, held in inside.items():
        for unit in units.values():
            if any(quote in unit.entries for quote in held):
                unit.holders.append(chunk)
    return list(units.values())


def _within(entry: GoldEntry, chunk: GoldEntry) -> Location:
    """Where an entry lies, if the chunk were the only row. An ambiguous chunk has no text to go by."""
    passage = chunk.readings[0] if len(chunk.readings) == 1 else chunk.readings[0]._replace(text="")
    return locate(entry, [passage])


def _units_in(chunk: GoldEntry, units: list[Unit]) -> list[Unit]:
    """The units that a chunk marked relevant holds for certain. Failing that, one unit that it may hold.

    The reviewer found evidence in the chunk, and the test set says what the evidence is. If the chunk may hold several
    units, it counts for the first, and the others stay open.
    """
    certain, possible = [], []
    for unit in units:
        for entry in unit.entries:
            location = _within(entry, chunk)
            if location.rank:
                certain.append(unit)
            elif location.partly_in or (location.doubts and not entry.is_picked):
                possible.append((not location.partly_in, entry.grade, unit))
    if certain or not possible:
        return list(dict.fromkeys(certain))
    return [min(possible, key=lambda candidate: candidate[:2])[2]]

"""A record of a file on its way in, with the place to blame."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from annotator.formats.inputs import InputFile
from annotator.model.messages import Message

Kind = Literal["corpus", "questions", "run", "labels"]
# In the order of import, since later kinds refer to earlier ones.
KINDS: tuple[Kind, ...] = ("corpus", "questions", "run", "labels")
HEAD_ROWS = 200

Fields = dict[str, Any]


@dataclass(slots=True)
class Row:
    place: Message
    fields: Fields
    # Set where a file holds several kinds of record, or several runs.
    kind: Kind | None = None
    run: str | None = None
    # For a file that names its questions only by their order: this row's index, and the number of rows.
    position: tuple[int, int] | None = None
    # The row fills a known question's empty fields, and replaces none.
    fills_gaps: bool = False


class Notes:
    """What was left out and why. A file may be read twice, so each place counts once."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[Message, dict[str, Message]]] = {}

    def left_out(self, place: Message, reason: Message) -> None:
        self._places.setdefault(reason, (reason, {}))[1][place] = place

    def __iter__(self) -> Iterator[Message]:
        for reason, places in self._places.values():
            first = next(iter(places.values()))
            if len(places) > 1:
                first = Message("{place} and {count} more", place=first, count=len(places) - 1)
            yield Message("Left out {place}: {reason}", place=first, reason=reason)


@dataclass
class Table:
    """The rows of a file or a sheet. `rows` reads them from the start each time."""

    file: InputFile
    rows: Callable[[], Iterator[Row]]
    notes: Notes
    # Cells were typed or flattened to text, so lists and numbers need parsing.
    is_grid: bool = False
    sheet: str | None = None
    header: list[str] = field(default_factory=list)

    @property
    def name(self) -> Message:
        return place_of(self.file, self.sheet)

    @cached_property
    def head(self) -> list[Row]:
        return list(islice(self.rows(), HEAD_ROWS))

    @cached_property
    def columns(self) -> list[str]:
        return self.header or list(dict.fromkeys(name for row in self.head for name in row.fields))

    def has(self, *names: str) -> bool:
        return set(names) <= {*self.columns, *map(str.lower, self.columns if self.is_grid else ())}


def place_of(file: InputFile, sheet: str | None = None) -> Message:
    if sheet:
        return Message("{file}, sheet {sheet}", file=file.name, sheet=sheet)
    return Message("{file}", file=file.name)


def at_line(file: str, line: int) -> Message:
    return Message("{file}, line {line}", file=file, line=line)


def at_record(place: Message, number: int) -> Message:
    return Message("{place}, record {number}", place=place, number=number)


def is_blank(value: object) -> bool:
    return not value and (value is None or isinstance(value, str | list | dict))


def grouped(rows: Callable[[], Iterable[Row]], key: Callable[[Row], Hashable]) -> Iterator[list[Row]]:
    """Counts first, so that a group is let go as soon as it is whole, wherever its rows lie."""
    sizes = Counter(map(key, rows()))
    groups: dict[Hashable, list[Row]] = {}
    for row in rows():
        group = groups.setdefault(name := key(row), [])
        group.append(row)
        if len(group) == sizes[name]:
            yield groups.pop(name)

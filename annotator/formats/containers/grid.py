"""A table out of a grid of cells, as people lay one out: a title on top, gaps, averages below."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import Any

from annotator.formats import cells, limits
from annotator.formats.inputs import InputFile
from annotator.formats.names import ITEM_NAMES, is_known
from annotator.formats.rows import Fields, Notes, Row, Table, place_of
from annotator.model.messages import AnnotatorError, Message, quoted
from annotator.text.forms import plain

Line = tuple[Message, Sequence[Any]]

SEARCHED_LINES = 30
# Our workbooks spread a text that is too long for one cell over more columns.
CONTINUED = re.compile(r"(.+) \(continued \d+\)", re.DOTALL)
_SUMMARY = re.compile(
    r"(overall|grand|macro|micro)?(average|avg|mean|median|total|sum|std(dev)?|min|max|count|overall)s?(scores?)?(n\d+)?"
    r"|总?(平均|均值|合计|总计|汇总|最大|最小|中位|标准差)[值分数]?"
)
_LIST_FIELDS = (
    "retrieved",
    "answer_points",
    "evidence",
    "relevant_doc_ids",
    "relevant_chunk_ids",
    "expected_keywords",
)


class Merged(str):
    """The text of a cell that is merged with the one above."""


def header_score(line: Sequence[Any], wanted: Collection[str]) -> tuple[int, int]:
    names = [cell.strip() for cell in line if isinstance(cell, str) and cell.strip() and len(cell) < 200]
    known = {name for name in names if is_known(name) or plain(name) in wanted}
    return len(known), len(names)


def find_header(lines: Sequence[Sequence[Any]], wanted: Collection[str]) -> int:
    """The first line that is about as wide as the table, unless a later one has more known names."""
    scores = [header_score(line, wanted) for line in lines]
    most_known, widest = max(known for known, _ in scores), max(width for _, width in scores)
    if most_known > 1:
        return next(index for index, (known, _) in enumerate(scores) if known == most_known)
    wide = [index for index, (_, width) in enumerate(scores) if width >= max(widest - 1, min(2, widest))]
    return next(
        (index for index, (known, width) in enumerate(scores) if known and (width > 1 or index <= wide[0])),
        wide[0],
    )


def grid_table(
    file: InputFile,
    lines: Callable[[], Iterator[Line]],
    notes: Notes,
    wanted: Collection[str],
    sheet: str | None = None,
) -> Table | None:
    def filled() -> Iterator[Line]:
        return ((place, line) for place, line in lines() if any(str(cell).strip() for cell in line))

    top = list(islice(filled(), SEARCHED_LINES))
    if not top:
        return None
    start = find_header([line for _, line in top], wanted)
    for place, _ in top[:start]:
        notes.left_out(place, Message("it stands above the header."))
    header = _unique_names(top[start][1], place_of(file, sheet))
    named = ITEM_NAMES.assign(header)

    def rows() -> Iterator[Row]:
        for place, line in _joined(islice(filled(), start + 1, None), header, named):
            fields = _fields(header, line, place)
            if reason := _not_a_record(fields, named, header):
                notes.left_out(place, reason)
            else:
                yield Row(place, fields)

    columns = [name for name in header if name and not CONTINUED.fullmatch(name)]
    return Table(file, rows, notes, is_grid=True, header=columns)


def _joined(lines: Iterator[Line], header: list[str], named: dict[str, str]) -> Iterator[Line]:
    """Rows under one merged question are one record, where all that they add is chunks, points or gold."""
    lists = {header.index(named[name]) for name in _LIST_FIELDS if name in named}
    asked = header.index(named["question"]) if "question" in named else len(header)
    held: tuple[Message, list[Any]] | None = None
    for place, line in lines:
        if held and asked < len(line) and isinstance(line[asked], Merged):
            own = [i for i, cell in enumerate(line) if cell != "" and not isinstance(cell, Merged)]
            if set(own) <= lists:
                for i in own:
                    above = held[1][i]
                    held[1][i] = [*(above if isinstance(above, list) else [above] * (above != "")), line[i]]
                continue
        if held:
            yield held
        held = place, list(line)
    if held:
        yield held


def _unique_names(line: Sequence[Any], place: Message) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(line, 1):
        name = _text(str(cell))
        if number == 1 and name in ("", "Unnamed: 0"):
            name = ""  # pandas' index, or a margin
        elif name in names and name and is_known(name):
            raise AnnotatorError("two columns are named {name}. Rename one.", name=quoted(name)).at(place)
        elif not name or name in names:
            name = f"{name} column {number}".strip()
        names.append(name)
    return names


def _text(cell: str) -> str:
    return cell.strip().replace("\r\n", "\n")


def _fields(header: list[str], line: Sequence[Any], place: Message) -> Fields:
    if any(str(cell).strip() for cell in line[len(header) :]):
        raise AnnotatorError(
            "the row has {count} cells, but the header has {expected}. A text that holds the separator needs "
            "quotation marks around it.",
            count=len(line),
            expected=len(header),
        ).at(place)
    joined: Fields = {}
    for name, cell in zip(header, line, strict=False):
        if name.endswith(")") and (first := CONTINUED.fullmatch(name)) and first[1] in joined:
            joined[first[1]] = f"{joined[first[1]]}{cell}" if cell else joined[first[1]]
        elif name or not re.fullmatch(r"\s*\d*\s*", str(cell)):
            joined[name or "column 1"] = cell
    if limits.text_size(joined) > limits.RECORD_SIZE:
        raise limits.too_large().at(place)
    texts = ((name, _text(cell) if isinstance(cell, str) else cell) for name, cell in joined.items())
    return {name: cell for name, cell in texts if cell != ""}


def _not_a_record(fields: Fields, named: dict[str, str], header: list[str]) -> Message | None:
    if not fields:
        return Message("it holds only a row number.")
    if len(fields) == sum(map(bool, header)) > 1 and all(name == cell for name, cell in fields.items()):
        return Message("it repeats the header.")
    words = [cell for cell in fields.values() if isinstance(cells.number(cell), str | list)]
    if "question" not in named or len(words) > 1:
        return None
    has_question, has_id = named["question"] in fields, named.get("id") in fields
    is_labelled = (
        bool(words)
        and isinstance(words[0], str)
        and len(words[0]) < 30
        and bool(_SUMMARY.fullmatch(plain(words[0])))
    )
    if (is_labelled and (len(fields) > 1 or not has_question) and not (has_question and has_id)) or not (
        words or has_question or has_id
    ):
        return Message("it holds averages or totals.")
    if (
        len(fields) == 1
        and not has_question
        and (not has_id or " " in str(words))
        and header[0] in (*fields, "")
    ):
        return Message("it holds a remark and no question.")
    return None

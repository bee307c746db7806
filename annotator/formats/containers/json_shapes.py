"""Finding the rows in a JSON file that is one object: columns, or a list somewhere inside."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from annotator.formats import limits
from annotator.formats.names import CORPUS_NAMES, ITEM_NAMES, is_known
from annotator.formats.rows import Fields, Row, Table, at_record, place_of
from annotator.model.messages import AnnotatorError, Message
from annotator.text.forms import plain


def unwrapped(table: Table, wanted: Collection[str]) -> Table:
    if table.is_grid or len(table.head) != 1:
        return table
    document = table.head[0].fields
    records = _from_columns(document, table, wanted)
    if records is None and not _is_record(document, wanted):
        records = _from_wrapper(document, table, wanted)
    if records is None:
        _check_limits(table.head[0])
        return table
    return Table(table.file, partial(rows_of, place_of(table.file), records), table.notes)


def _check_limits(row: Row) -> Row:
    if limits.nests_too_deep(row.fields):
        raise limits.too_deep().at(row.place)
    if limits.text_size(row.fields) > limits.RECORD_SIZE:
        raise limits.too_large().at(row.place)
    return row


def rows_of(place: Message, records: Any) -> Iterator[Row]:
    """The members of a list inside a document."""
    if not isinstance(records, list):
        raise AnnotatorError("it must hold a list of records.").at(place)
    for number, record in enumerate(records, 1):
        here = at_record(place, number)
        if not isinstance(record, dict):
            raise AnnotatorError("a record must be a JSON object, in braces.").at(here)
        yield _check_limits(Row(here, record))


def _leading(fields: Fields, wanted: Collection[str]) -> list[Any]:
    """The values of the required fields, such as the question."""
    items, corpus = ITEM_NAMES.assign(list(fields)), CORPUS_NAMES.assign(list(fields))
    names = [
        items.get("question"),
        items.get("answer"),
        corpus.get("text"),
        *(n for n in fields if plain(n) in wanted),
    ]
    return [fields[name] for name in names if name]


def _is_record(fields: Fields, wanted: Collection[str]) -> bool:
    is_named = any(
        f"{plain(name)}." in wanted for name in fields
    )  # A column that the user mapped starts here.
    has_text = any(isinstance(value, str) for value in _leading(fields, wanted))
    return (
        is_named or has_text or bool(fields.keys() & {"retrieved", "kind", "relevant_doc_ids", "user_input"})
    )


def _from_columns(document: Fields, table: Table, wanted: Collection[str]) -> list[Any] | None:
    if isinstance(document.get("columns"), list) and isinstance(
        document.get("data"), list
    ):  # pandas' "split"
        names = list(map(str, document["columns"]))
        return [
            dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in document["data"]
        ]
    first = next(iter(_leading(document, wanted)), None)
    if isinstance(first, dict) and all(
        isinstance(c, dict) and c.keys() == first.keys() for c in document.values()
    ):
        return [{name: column[key] for name, column in document.items()} for key in first]
    if not (isinstance(first, list) and first and not isinstance(first[0], dict)):
        return None
    columns = {name: column for name, column in document.items() if isinstance(column, list)}
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} {len(column)}" for name, column in columns.items())
        raise AnnotatorError("its columns differ in length: {lengths}.", lengths=lengths).at(table.name)
    return [document | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _from_wrapper(document: Fields, table: Table, wanted: Collection[str]) -> list[Any] | None:
    def fit(records: list[Any]) -> tuple[bool, int]:
        return bool(_leading(records[0], wanted)), sum(map(is_known, records[0]))

    found = dict(_record_lists(document, "", 4))
    if not found:
        return None
    best = max(map(fit, found.values()))
    # Lists that fit equally well, such as train and test, are read together.
    taken = [path for path, records in found.items() if fit(records) == best]
    taken = taken if best[0] else [max(taken, key=lambda path: len(found[path]))]
    for path in found:
        if path not in taken:
            place = Message("{place}, list {name}", place=table.name, name=path)
            table.notes.left_out(place, Message("it does not hold the file's main records."))
    if len(taken) == 1:
        return found[taken[0]]
    return [
        {"list": path, **record} if isinstance(record, dict) else record
        for path in taken
        for record in found[path]
    ]


def _record_lists(value: Any, path: str, room: int) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield path, value
    elif isinstance(value, dict) and value and room:
        if all(isinstance(member, dict) and _is_record(member, ()) for member in value.values()):
            yield path, [{"id": key, **member} for key, member in value.items()]
        else:
            for name, member in value.items():
                yield from _record_lists(member, f"{path}.{name}".lstrip("."), room - 1)

"""One row for each retrieved passage, with the question repeated or left blank below its first row."""

from collections.abc import Iterator

from annotator.formats.fields import Converter
from annotator.formats.mapping import ColumnMapping, ImportOptions, read_columns
from annotator.formats.names import CHUNK_NAMES, ITEM_NAMES
from annotator.formats.rows import Fields, Row, Table, grouped, is_blank
from annotator.model.messages import AnnotatorError, Message, quoted
from annotator.text.forms import plain

NAME = Message("one row per passage")
_RUN_COLUMNS = ("queryrun", "run", "runid", "runname")


def passage_columns(table: Table) -> dict[str, str]:
    """The columns that describe the passage, if this is such a table."""
    items = ITEM_NAMES.assign(table.columns)
    own = [
        column for column in table.columns if column not in items.values() or column == items.get("retrieved")
    ]
    columns = CHUNK_NAMES.assign(own)
    is_ranked = "rank" in columns and bool(columns.keys() & {"text", "doc_id", "chunk_id"})
    is_named = plain(columns.get("text", "")) in (
        "passage",
        "passagetext",
        "chunk",
        "chunktext",
        "片段",
        "片段内容",
    )
    asks = "question" in items or "id" in items
    has_lists = any(isinstance(row.fields.get(items.get("retrieved", "")), list) for row in table.head)
    return columns if asks and not has_lists and (is_ranked or (is_named and "question" in items)) else {}


def mapping_of(table: Table, options: ImportOptions) -> ColumnMapping:
    columns = passage_columns(table)
    rest = Table(table.file, table.rows, table.notes, table.is_grid, table.sheet)
    rest.header = [column for column in table.columns if column not in columns.values()]
    mapping = read_columns(rest, ImportOptions("run", options.columns))
    mapping.columns |= {f"retrieved.{name}": column for name, column in columns.items()}
    if runs := [column for column in table.columns if plain(column) in _RUN_COLUMNS]:
        mapping.columns.setdefault("run", runs[0])
    mapping.problem = None
    return mapping


def read(table: Table, mapping: ColumnMapping) -> Iterator[Row]:
    of_chunk = {
        n.removeprefix("retrieved."): c for n, c in mapping.columns.items() if n.startswith("retrieved.")
    }
    of_item = {name: column for name, column in mapping.columns.items() if not name.startswith("retrieved.")}
    keys = [of_item[name] for name in ("run", "id" if "id" in of_item else "question") if name in of_item]
    convert = Converter(table, ColumnMapping("run", of_item, mapping.chosen, mapping.score_columns))

    def filled_down() -> Iterator[Row]:
        above: Fields = {}
        for row in table.rows():
            above |= {key: row.fields[key] for key in keys if not is_blank(row.fields.get(key))}
            yield Row(row.place, row.fields | above)

    has_several = "run" in of_item and len({str(row.fields.get(of_item["run"])) for row in filled_down()}) > 1
    for rows in grouped(filled_down, lambda row: tuple(str(row.fields.get(key)) for key in keys)):
        shared, own = _divide(rows, set(of_item.values()), set(of_chunk.values()))
        item = convert(Row(rows[0].place, shared))
        chunks = ({name: row.fields.get(column) for name, column in of_chunk.items()} for row in rows)
        item.fields["retrieved"] = [
            extra | chunk
            for chunk, extra in zip(chunks, own, strict=True)
            if not all(map(is_blank, chunk.values()))
        ]
        item.run = f"{table.file.stem}-{item.run}" if has_several else None
        yield item


def _divide(rows: list[Row], of_item: set[str], of_chunk: set[str]) -> tuple[Fields, list[Fields]]:
    """What the rows share is the response's, and other columns that vary are each passage's."""
    shared: Fields = {}
    varying: set[str] = set()
    for row in rows:
        for name, value in row.fields.items():
            if name not in of_chunk and not is_blank(value) and shared.setdefault(name, value) != value:
                if name in of_item:
                    raise AnnotatorError(
                        "column {column} differs from that of {place}, which has the same question. "
                        "If these are separate runs, name their column with --map run=COLUMN.",
                        column=quoted(name),
                        place=rows[0].place,
                    ).at(row.place)
                varying.add(name)
    own = [{name: value for name, value in row.fields.items() if name in varying} for row in rows]
    return {name: value for name, value in shared.items() if name not in varying}, own

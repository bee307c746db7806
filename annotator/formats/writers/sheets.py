"""Lines as CSV, a workbook or Parquet. The lines are read twice: their columns are known only at the end."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

lazy import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy import xlsxwriter
lazy from xlsxwriter.exceptions import FileCreateError

from annotator.formats.containers.delimited import FORMULA
from annotator.formats.rows import Fields
from annotator.model.messages import AnnotatorError

Lines = Callable[[], Iterator[Fields]]

# Excel counts UTF-16 units, and takes 32,767 in a cell.
CELL_CHARACTERS = 16_000
SHEET_ROWS = 1_048_576


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def write_csv(lines: Lines, path: Path, separator: str = ",") -> None:
    def defused(value: Any) -> Any:
        return f"'{value.strip()}" if isinstance(value, str) and FORMULA.match(value.strip()) else value

    columns = list(dict.fromkeys(name for line in lines() for name in line))
    # Without the byte order mark, Excel reads the file in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoted throughout, so that an Excel which splits at semicolons finds no formula inside a cell.
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
        writer.writerow(map(defused, columns))
        writer.writerows([defused(_cell(line.get(name))) for name in columns] for line in lines())


def write_xlsx(lines: Lines, path: Path) -> None:
    try:
        _write_workbook(lines, path)
    except FileCreateError as error:
        raise error.args[0] from None  # The OSError inside it names the cause.


def _write_workbook(lines: Lines, path: Path) -> None:
    widths: dict[str, int] = defaultdict(lambda: 1)
    for count, line in enumerate(lines(), 2):
        if count > SHEET_ROWS:
            raise AnnotatorError(
                "A sheet holds {count} rows at most. Export as CSV or Parquet.", count=SHEET_ROWS
            )
        for name, value in line.items():
            widths[name] = max(widths[name], -(-len(str(_cell(value))) // CELL_CHARACTERS))
    columns = [(name, part) for name, width in widths.items() for part in range(width)]
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, max(0, len(columns) - 1), 28)
        for column, (name, part) in enumerate(columns):
            _write_text(sheet, 0, column, f"{name} (continued {part + 1})" if part else name, bold)
        for row, line in enumerate(lines(), 1):
            cells = {name: _cell(value) for name, value in line.items() if value is not None}
            for column, (name, part) in enumerate(columns):
                value = cells.get(name, "")
                if isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e15):
                    if not part:
                        sheet.write(row, column, value)
                elif piece := str(value)[part * CELL_CHARACTERS : (part + 1) * CELL_CHARACTERS]:
                    _write_text(sheet, row, column, piece)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    # XlsxWriter 3.2 takes such a string for its own markup and copies it into the file unescaped, formulas and all.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def write_parquet(lines: Lines, path: Path) -> None:
    """Lists keep their structure. A column of objects, or of mixed types, becomes JSON text."""

    def batches() -> Iterator[list[Fields]]:
        remaining = lines()
        return iter(lambda: list(islice(remaining, 1000)), [])

    types: dict[str, Any] = {}
    for batch in batches():
        for name in dict.fromkeys(name for line in batch for name in line):
            try:
                both = [types.get(name, pa.null()), pa.array([line.get(name) for line in batch]).type]
                if both[0] is not None:
                    schemas = [pa.schema({name: each}) for each in both]
                    found = pa.unify_schemas(schemas, promote_options="permissive").field(name).type
                    types[name] = None if pa.types.is_struct(found) or "struct<>" in str(found) else found
            except pa.ArrowException, OverflowError:
                types[name] = None
    schema = pa.schema({name: pa.string() if type_ is None else type_ for name, type_ in types.items()})
    as_text = [name for name, type_ in types.items() if type_ is None]
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batches():
            rows = [
                line | {n: str(_cell(line[n])) for n in as_text if line.get(n) is not None} for line in batch
            ]
            writer.write_table(pa.Table.from_pylist(rows, schema))

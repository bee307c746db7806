"""Excel and OpenDocument workbooks: one table a sheet."""

import datetime
import io
import re
import zipfile
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from annotator.formats import limits
from annotator.formats.containers.grid import Line, Merged, grid_table
from annotator.formats.decoding import read_whole
from annotator.formats.inputs import InputFile
from annotator.formats.rows import Notes, Table, place_of
from annotator.model.messages import AnnotatorError, Message


def workbook_tables(file: InputFile, notes: Notes, wanted: Collection[str]) -> list[Table]:
    data = io.BytesIO(read_whole(file, limits.DOCUMENT_SIZE))
    tables = []
    try:
        _check_size(data, file)
        workbook = CalamineWorkbook.from_filelike(data)
        for sheet in workbook.sheets_metadata:
            place = place_of(file, sheet.name)
            if sheet.visible != SheetVisibleEnum.Visible:
                notes.left_out(place, Message("the sheet is hidden."))
                continue
            lines = partial(
                _lines, place, _grid(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
            )
            if table := grid_table(file, lines, notes, wanted, sheet.name):
                table.sheet = sheet.name
                tables.append(table)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise AnnotatorError("{file} cannot be read: {cause}.", file=file.name, cause=error) from error
    return tables


def _check_size(data: io.BytesIO, file: InputFile) -> None:
    """A sheet is laid out whole in memory, out to its farthest cell, however small its file is."""
    if zipfile.is_zipfile(data):
        with zipfile.ZipFile(data) as archive:
            parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
            is_large = sum(part.file_size for part in parts) > 2 * limits.DOCUMENT_SIZE
            if is_large or sum(_area(archive.read(part)) for part in parts) > limits.WORKBOOK_CELLS:
                raise AnnotatorError(
                    "{file} unpacks to more than {size} MB or spans more than {cells} cells. Save it as CSV.",
                    file=file.name,
                    size=2 * limits.DOCUMENT_SIZE // limits.MEGABYTE,
                    cells=limits.WORKBOOK_CELLS,
                )
    data.seek(0)


def _area(xml: bytes) -> int:
    width = height = 0
    for cell in re.finditer(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>', xml):
        width = max(width, sum((letter - 64) * 26**place for place, letter in enumerate(cell[1][::-1])))
        height = max(height, int(cell[2]))
    return width * height


def _grid(sheet: CalamineSheet) -> list[list[Any]]:
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    # A cell merged down a column gives its value to each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and any(cell != "" for cell in row):
                row[left] = Merged(_value(grid[top][left]))
    return grid


def _lines(place: Message, grid: list[list[Any]]) -> Iterator[Line]:
    for number, row in enumerate(grid, 1):
        yield Message("{place}, row {number}", place=place, number=number), list(map(_value, row))


def _value(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return str(cell) if isinstance(cell, datetime.date | datetime.time | datetime.timedelta) else cell

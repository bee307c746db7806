"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from annotator.formats import limits
from annotator.formats.containers.grid import SEARCHED_LINES, Line, find_header, grid_table, header_score
from annotator.formats.decoding import text_lines
from annotator.formats.inputs import InputFile
from annotator.formats.rows import Notes, Table, at_line
from annotator.model.messages import AnnotatorError

# What a spreadsheet would run as a formula. Our CSV puts an apostrophe before it.
FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")

csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_SIZE))


def delimited_tables(file: InputFile, notes: Notes, wanted: Collection[str]) -> list[Table]:
    separators = "\t,;|" if file.suffix == ".tsv" else ",;\t|"
    separator = max(separators, key=lambda each: _fit(file, each, wanted))
    quoting = separator != "\t" or _is_quoted(file)
    table = grid_table(file, lambda: _lines(file, separator, quoting), notes, wanted)
    return [table] if table else []


def _is_quoted(file: InputFile) -> bool:
    """Many programs write TSV with no quoting at all."""
    try:
        deque(csv.reader(text_lines(file), delimiter="\t", strict=True), maxlen=0)
    except csv.Error:
        return False
    return True


def _fit(file: InputFile, separator: str, wanted: Collection[str]) -> tuple[int, int]:
    """How good a header this separator gives. The best one is taken to be the file's."""
    top = []
    with suppress(AnnotatorError):
        for _, line in islice(_lines(file, separator), SEARCHED_LINES):
            top.append(line)
    known, width = header_score(top[find_header(top, wanted)], wanted) if top else (0, 0)
    return known, width if len(top) < 2 or len(top[-1]) <= 2 * width + 2 else 0


def _lines(file: InputFile, separator: str, quoting: bool = True) -> Iterator[Line]:
    style: Any = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    reader = csv.reader(
        text_lines(file), delimiter=separator, skipinitialspace=True, strict=True, quoting=style
    )
    start = 1
    try:
        for line in reader:
            yield at_line(file.name, start), [c[1:] if c[:1] == "'" and FORMULA.match(c) else c for c in line]
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.too_large().at(at_line(file.name, start)) from error
        problem = AnnotatorError(
            "a quotation mark is not closed, or text follows the closing one. Inside a cell, write it twice."
        )
        raise problem.at(at_line(file.name, start)) from error

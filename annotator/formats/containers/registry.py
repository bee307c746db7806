"""Which reader takes which file."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice

from annotator.formats import limits
from annotator.formats.containers.delimited import delimited_tables
from annotator.formats.containers.json_stream import json_rows
from annotator.formats.decoding import open_text, text_lines
from annotator.formats.inputs import InputFile
from annotator.formats.rows import Notes, Row, Table, at_line, place_of
from annotator.model.messages import AnnotatorError
lazy from annotator.formats.containers.parquet import parquet_tables
lazy from annotator.formats.containers.workbook import workbook_tables

JSON = (".jsonl", ".json", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
DOCUMENTS = (".md", ".markdown", ".txt")
DATA = (*JSON, *WORKBOOKS, ".csv", ".tsv", ".parquet")

# Files without a header, known by the shape of a line.
HEADERLESS = {
    ("topic", "iteration", "document", "rank", "score", "tag"): re.compile(
        r"(\S+)\s+([Qq]?0)\s+(\S+)\s+(\d+)\s+(\S+)\s+(\S+)"
    ),
    ("topic", "iteration", "document", "grade"): re.compile(r"(\S+)\s+([Qq]?[\d.]+)\s+(\S+)\s+(-?\d+)"),
}
_TOPICS = re.compile(r"(\S*\d\S*)\t([^\t]+)")


def tables_in(file: InputFile, notes: Notes, wanted: Collection[str]) -> list[Table]:
    if file.suffix in WORKBOOKS:
        return workbook_tables(file, notes, wanted)
    if file.suffix == ".parquet":
        return parquet_tables(file, notes)
    if file.suffix in JSON:
        return [Table(file, partial(json_rows, file), notes)]
    if table := _headerless(file, notes):
        return [table]
    if file.suffix not in (*DATA, ".md") and _opening(file).startswith(('{"', "[{", '{\n"', "[\n{")):
        return [Table(file, partial(json_rows, file), notes)]
    if file.suffix in DOCUMENTS:
        return [Table(file, partial(_document, file), notes)]
    return delimited_tables(file, notes, wanted)


def _opening(file: InputFile) -> str:
    with open_text(file) as text:
        return re.sub(r"[ \t\r]", "", text.read(200).lstrip())


def _filled_lines(file: InputFile) -> Iterator[tuple[int, str]]:
    return (
        (number, text)
        for number, line in enumerate(text_lines(file), 1)
        if (text := line.strip()) and text[0] != "#"
    )


def _headerless(file: InputFile, notes: Notes) -> Table | None:
    shapes = dict(HEADERLESS)
    if re.search("topic|quer", file.stem.lower()):
        shapes["id", "question"] = _TOPICS
    top = [line for _, line in islice(_filled_lines(file), 1)]
    for names, shape in shapes.items():
        if top and file.suffix != ".md" and shape.fullmatch(top[0]):
            return Table(file, partial(_shaped_rows, file, names, shape), notes)
    return None


def _shaped_rows(file: InputFile, names: tuple[str, ...], shape: re.Pattern[str]) -> Iterator[Row]:
    for number, line in _filled_lines(file):
        found, place = shape.fullmatch(line), at_line(file.name, number)
        if not found:
            raise AnnotatorError(
                "the line does not hold these columns: {columns}.", columns=", ".join(names)
            ).at(place)
        yield Row(place, dict(zip(names, found.groups(), strict=True)))


def _document(file: InputFile) -> Iterator[Row]:
    with open_text(file) as stream:
        text = stream.read(limits.RECORD_SIZE + 1)
    if len(text) > limits.RECORD_SIZE:
        raise limits.too_large().at(file.name)
    text = re.sub(r"\r\n?", "\n", text).strip()
    heading = re.search(r"^# +(.+)", text[:2000], re.MULTILINE)
    if text:
        yield Row(
            place_of(file),
            {"doc_id": file.name, "title": heading[1].strip() if heading else file.stem, "text": text},
        )

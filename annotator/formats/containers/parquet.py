"""Parquet."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annotator.formats import limits
from annotator.formats.decoding import open_bytes
from annotator.formats.inputs import InputFile
from annotator.formats.rows import Notes, Row, Table, at_record, place_of
from annotator.model.messages import AnnotatorError

BATCH = 64


def parquet_tables(file: InputFile, notes: Notes) -> list[Table]:
    return [Table(file, partial(_rows, file), notes)]


def _rows(file: InputFile) -> Iterator[Row]:
    number, name = 0, place_of(file)
    try:
        with open_bytes(file) as stream:
            parquet = pq.ParquetFile(stream, buffer_size=limits.MEGABYTE, pre_buffer=False)
            for group in map(parquet.metadata.row_group, range(parquet.num_row_groups)):
                if group.total_byte_size > limits.RECORD_SIZE * max(1, group.num_rows):
                    raise limits.too_large().at(name)
            columns = [
                column for column in parquet.schema_arrow.names if not column.startswith("__index_level_")
            ]
            # pandas stores an index that counts up as its start and step alone.
            indexes = (parquet.schema_arrow.pandas_metadata or {}).get("index_columns", ())
            counted = [index for index in indexes if isinstance(index, dict) and index.get("name")]
            for batch in parquet.iter_batches(BATCH, columns=columns, use_threads=False):
                for fields in map(_plain, batch.to_pylist(maps_as_pydicts="lossy")):
                    fields |= {index["name"]: index["start"] + number * index["step"] for index in counted}
                    number += 1
                    if batch.nbytes > limits.RECORD_SIZE and limits.text_size(fields) > limits.RECORD_SIZE:
                        raise limits.too_large().at(at_record(name, number))
                    yield Row(at_record(name, number), fields)
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise AnnotatorError("{file} cannot be read: {cause}.", file=file.name, cause=error) from error


def _plain(value: Any) -> Any:
    """As JSON would hold it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(name): _plain(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value.decode() if isinstance(value, bytes) else str(value)

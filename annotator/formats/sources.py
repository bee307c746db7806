"""A file, recognised: what it holds, as rows under this product's field names."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from annotator.formats.json_stream import json_rows
from annotator.formats.rows import Kind, Row
from annotator.model.messages import AnnotatorError


@dataclass
class Source:
    path: Path
    kind: Kind
    rows: Iterator[Row]


def read_source(path: Path, kind: Kind | None = None) -> Source:
    rows = map(_respelled, json_rows(path))
    first = list(islice(rows, 200))
    if not first:
        raise AnnotatorError("{file} holds no records.", file=path.name)
    names = {name for row in first for name in row.fields}
    return Source(path, kind or _kind_of(names, path), chain(first, rows))


def _respelled(row: Row) -> Row:
    if "expected_answer_articles" in row.fields:
        row.fields.setdefault("relevant_doc_ids", row.fields.pop("expected_answer_articles"))
    return row


def _kind_of(names: set[str], path: Path) -> Kind:
    if {"kind", "value"} <= names and "question" not in names:
        return "labels"
    if names & {"answer", "retrieved"}:
        return "run"
    if "question" in names:
        return "questions"
    if "text" in names:
        return "corpus"
    raise AnnotatorError(
        "{file}: no field holds a question, an answer, a corpus text or a label. Its fields are: {fields}.",
        file=path.name,
        fields=", ".join(sorted(names)),
    )

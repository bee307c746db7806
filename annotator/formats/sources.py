"""Files, recognised: what each holds, as rows under this product's field names."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from annotator.formats.containers.json_shapes import unwrapped
from annotator.formats.containers.registry import DATA, DOCUMENTS, tables_in
from annotator.formats.dialects import passages, reviews
from annotator.formats.dialects.dialect import Flat
from annotator.formats.dialects.openinference import OPENINFERENCE
from annotator.formats.dialects.registry import FLAT, SHAPED
from annotator.formats.fields import Converter
from annotator.formats.inputs import InputFile
from annotator.formats.mapping import ColumnMapping, ImportOptions, field_named, read_columns
from annotator.formats.names import is_known
from annotator.formats.paths import resolve
from annotator.formats.records import RESPONSE_FIELDS
from annotator.formats.rows import KINDS, Kind, Notes, Row, Table, is_blank, place_of
from annotator.formats.traffic import has_feedback, is_log, masking
from annotator.model.messages import AnnotatorError, Message, quoted
from annotator.text.forms import plain

_ABOUT_THE_FILES = re.compile("licen[cs]e|readme|notice|copying", re.IGNORECASE)
_DOWNLOADED = re.compile(r"run(?: ?\(\d+\))?")


@dataclass
class Source:
    table: Table
    dialect: str
    kind: Kind
    rows: Callable[[], Iterator[Row]]
    # For each field, its column. A dialect with a shape of its own has none to change.
    columns: dict[str, str] = field(default_factory=dict)
    ids_suffice: bool = False
    problem: AnnotatorError | None = None
    score_columns: list[str] = field(default_factory=list)
    other_columns: list[str] = field(default_factory=list)
    is_log: bool = False
    # Real users wrote the text, so personal details in it are masked.
    is_traffic: bool = False
    # Set for a run that is not named after its file.
    run_name: str | None = None


def read_sources(files: list[InputFile], options: ImportOptions, notes: Notes) -> list[Source]:
    """The sources in the order of import. A source with a `problem` cannot be imported as it is."""
    sources = [source for file in files for source in _sources_in(file, options, notes)]
    if any(source.table.file.suffix not in DOCUMENTS for source in sources):
        for source in list(sources):
            file = source.table.file
            if source.kind == "corpus" and _ABOUT_THE_FILES.match(file.stem) and options.kind != "corpus":
                notes.left_out(place_of(file), Message("it is about the files beside it."))
                sources.remove(source)
    if not sources:
        names = ", ".join(dict.fromkeys(str(file.folder or file.name) for file in files))
        raise AnnotatorError("{file} holds no records.", file=names or "–")
    for name, column in options.columns.items():
        field_named(name)
        if column and not any(resolve(s.table, column) for s in sources if s.columns or s.problem):
            raise AnnotatorError(
                "--map: no file has a column {column} that can be mapped. The columns are: {columns}.",
                column=quoted(column),
                columns=", ".join(dict.fromkeys(c for source in sources for c in source.table.columns)),
            )
    sources += [
        Source(source.table, source.dialect, "labels", partial(reviews.read_labels, source.table))
        for source in sources
        if source.dialect == reviews.REVIEWS.name
    ]
    for source in sources:
        if source.kind == "run" and _DOWNLOADED.fullmatch(source.table.file.stem):
            source.run_name = _labelled_run(sources)
        # Reviews were masked when their run came in, if that was wanted.
        if source.kind in ("questions", "run") and source.dialect != reviews.REVIEWS.name:
            source.is_log = options.logs or (not options.kind and is_log(source.table, source.columns))
            is_trace = source.dialect == OPENINFERENCE.name
            source.is_traffic = (
                source.is_log or is_trace or "feedback" in source.columns or has_feedback(source.table)
            )
            if options.generated:
                source.rows = partial(_as_generated, source.rows)
    return sorted(sources, key=lambda source: (KINDS.index(source.kind), source.ids_suffice))


def _labelled_run(sources: list[Source]) -> str | None:
    """A downloaded run is called `run`, while its labels call it by its name."""
    names = {str(row.fields.get("run") or "") for s in sources if s.kind == "labels" for row in s.rows()}
    names -= {"", *(source.table.file.stem for source in sources)}
    return names.pop() if len(names) == 1 else None


def with_masking(sources: list[Source], counts: Counter[str]) -> list[Source]:
    return [
        replace(source, rows=masking(source.rows, counts)) if source.is_traffic else source
        for source in sources
    ]


def _as_generated(rows: Callable[[], Iterator[Row]]) -> Iterator[Row]:
    return (replace(row, fields=row.fields | {"generated": True}) for row in rows())


def _sources_in(file: InputFile, options: ImportOptions, notes: Notes) -> list[Source]:
    wanted = {plain(column) for column in options.columns.values() if column}
    wanted |= {plain(column.partition(".")[0]) + "." for column in options.columns.values() if "." in column}
    is_optional = bool(file.folder) and file.suffix not in (*DATA, *DOCUMENTS)
    try:
        tables = [table for table in tables_in(file, notes, wanted) if table.head]
        sources = [_recognised(table, options, wanted) for table in tables]
    except AnnotatorError:
        if not is_optional:
            raise
        sources = []
    if is_optional:
        sources = [source for source in sources if not source.table.is_grid]
    if not sources and not file.folder:
        raise AnnotatorError("{file} holds no records.", file=file.name)
    readable = list(filter(_is_readable, sources))
    if readable or file.folder:
        for place in (
            [source.table.name for source in sources if source not in readable]
            if sources
            else [place_of(file)]
        ):
            notes.left_out(place, Message("no questions, responses, documents or labels were found in it."))
        sources = readable
    return _with_sheet_names(sources, options) if len(sources) > 1 else sources


def _with_sheet_names(sources: list[Source], options: ImportOptions) -> list[Source]:
    """With several sheets, a sheet's name says something about its rows."""

    def named(table: Table) -> Table:
        def rows() -> Iterator[Row]:
            return (Row(row.place, {"sheet": table.sheet, **row.fields}) for row in table.rows())

        return replace(table, rows=rows, header=list(dict.fromkeys([*table.columns, "sheet"])))

    return [
        _recognised(named(s.table), options, set()) if s.kind in ("questions", "run") else s for s in sources
    ]


def _recognised(table: Table, options: ImportOptions, wanted: set[str]) -> Source:
    for unwrap in (False, True):
        table = unwrapped(table, wanted) if unwrap else table
        if not table.head:
            raise AnnotatorError("{file} holds no records.", file=table.file.name)
        if options.kind != "corpus":
            for shaped in SHAPED:
                if shaped.matches(table):
                    return Source(
                        table, shaped.name, shaped.kind, partial(shaped.read, table), {}, shaped.ids_suffice
                    )
    if options.kind in (None, "run") and passages.passage_columns(table):
        mapping = passages.mapping_of(table, options)
        return Source(table, passages.NAME, "run", partial(passages.read, table, mapping), mapping.columns)
    dialect = next(flat for flat in FLAT if flat.matches(table))
    mapping = read_columns(table, options)
    if dialect.arrange:
        dialect.arrange(table, mapping)
    if mapping.kind == "run" and not options.kind and not _has_responses(table, mapping):
        mapping.kind = "questions"
    rows = partial(_flat_rows, table, mapping, dialect)
    scores = mapping.score_columns if mapping.kind == "run" else []
    others = [c for c in table.columns if not mapping.reads(c) and c not in scores and c != "sheet"]
    return Source(
        table, dialect.name, mapping.kind, rows, mapping.columns, False, mapping.problem, scores, others
    )


def _is_readable(source: Source) -> bool:
    """A sheet of instructions lists the field names where the questions would be."""
    asked = [str(row.fields.get(source.columns.get("question", ""))) for row in source.table.head]
    explains = (
        source.table.sheet and "question" in source.columns and 2 * sum(map(is_known, asked)) > len(asked)
    )
    return not explains and bool(source.columns.keys() - {"id"} or not source.problem)


def _has_responses(table: Table, mapping: ColumnMapping) -> bool:
    """A template or a set of goldens has the columns of a run, with nothing in them."""
    columns = [
        column for name, column in mapping.columns.items() if name.partition(".")[0] in RESPONSE_FIELDS
    ]
    if not set(columns) <= set(table.columns) or mapping.columns.get("retrieved") == "retrieved":
        return True
    return any(not is_blank(row.fields.get(column)) for row in table.rows() for column in columns)


def _flat_rows(table: Table, mapping: ColumnMapping, dialect: Flat) -> Iterator[Row]:
    for row in map(Converter(table, mapping, dialect.tool), table.rows()):
        if dialect.adjust and mapping.kind in ("questions", "run"):
            try:
                dialect.adjust(row.fields, mapping)
            except AnnotatorError as error:
                raise error.at(row.place) from error
        yield row


def sampled(sources: list[Source], size: int, notes: Notes) -> list[Source]:
    """A seeded sample of the responses, or else of the questions. Only the sample is ever in memory."""
    if size < 1:
        raise AnnotatorError("--sample takes a number from 1 up.")
    kind = "run" if any(source.kind == "run" for source in sources) else "questions"
    generator, seen = random.Random(0), 0
    kept: list[tuple[int, int, Row]] = []
    others: dict[int, list[Row]] = {}
    for index, source in enumerate(sources):
        if source.kind == kind:
            for row in source.rows():
                if (row.kind or kind) != kind:
                    others.setdefault(index, []).append(row)
                    continue
                slot = seen if seen < size else generator.randrange(seen + 1)
                if slot < size:
                    kept[slot : slot + 1] = [(seen, index, row)]
                seen += 1
    if seen > size:
        notes.left_out(Message("{count} records", count=seen - size), Message("they are not in the sample."))
    for _, index, row in sorted(kept, key=lambda entry: entry[0]):
        others.setdefault(index, []).append(row)
    return [
        replace(s, rows=others.get(i, []).__iter__) if s.kind == kind else s for i, s in enumerate(sources)
    ]

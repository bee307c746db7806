"""Every export format, and writing one."""

import csv
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic_core import to_json

from annotator.formats.dialects import beir, deepeval, ragas, trec
from annotator.formats.rows import Fields
from annotator.formats.writers import sheets
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.runs import Chunk
from annotator.review.reviews import Review

Export = Literal["gold", "run", "reviews", "labels", "suggestions", "duckdb"]


class Format(NamedTuple):
    title: str
    suffix: str
    exports: tuple[str, ...] = ("gold", "run", "reviews", "labels", "suggestions")
    is_text: bool = True


FORMATS = {
    "jsonl": Format("JSON Lines", ".jsonl"),
    "csv": Format("CSV", ".csv"),
    "tsv": Format("TSV", ".tsv"),
    "xlsx": Format("Excel", ".xlsx", is_text=False),
    "parquet": Format("Parquet", ".parquet", is_text=False),
    "ragas": Format("RAGAS", ".jsonl", ("gold", "run")),
    "deepeval": Format("DeepEval", ".json", ("gold", "run")),
    "trec": Format("TREC", ".txt", ("gold", "run")),
    "qrels": Format("TREC qrels", ".txt", ("gold",)),
    "beir": Format("BEIR", ".zip", ("gold",), is_text=False),
}
_SHEETS: dict[str, Callable[[sheets.Lines, Path], None]] = {
    "csv": sheets.write_csv,
    "tsv": partial(sheets.write_csv, separator="\t"),
    "xlsx": sheets.write_xlsx,
    "parquet": sheets.write_parquet,
}
OWN_SHAPES = ("jsonl", *_SHEETS)


def file_name(what: str, format_: str) -> str:
    if what == "duckdb" or format_ not in FORMATS:
        return "snapshot.duckdb"
    return what + ("" if format_ in OWN_SHAPES else f"-{format_}") + FORMATS[format_].suffix


def format_for(what: str, name: str | None, output: Path) -> str:
    """The format that was named, else the one that the file's ending implies."""
    name = name or next((n for n in _SHEETS if FORMATS[n].suffix == output.suffix.lower()), "jsonl")
    offered = [n for n, format_ in FORMATS.items() if what in format_.exports]
    if not offered:
        raise AnnotatorError("Export one of: gold, run, reviews, labels, suggestions, duckdb.")
    if name not in offered:
        raise AnnotatorError(
            "{what} cannot be exported as {format}. Use one of {formats}.",
            what=what,
            format=quoted(name),
            formats=", ".join(offered),
        )
    return name


def write_lines(lines: Iterable[Fields], path: Path, format_: str = "jsonl") -> int:
    count, first = 0, path.with_name("lines") if format_ in _SHEETS else path
    with first.open("wb") as file:
        for count, line in enumerate(lines, 1):  # noqa: B007
            file.write(to_json(line, inf_nan_mode="null") + b"\n")

    def again() -> Iterator[Fields]:
        with first.open("rb") as file:
            yield from map(json.loads, file)

    if format_ in _SHEETS:
        _SHEETS[format_](again, path)
    return count


def write_for_tool(reviews: Iterable[Review], path: Path, format_: str, what: str) -> int:
    if format_ == "ragas":
        return write_lines(map(ragas.line, reviews), path)
    count = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("[" if format_ == "deepeval" else "")
        for count, review in enumerate(reviews, 1):
            if format_ == "deepeval":
                file.write(
                    ("\n" if count == 1 else ",\n") + json.dumps(deepeval.golden(review), ensure_ascii=False)
                )
            else:
                file.writelines(
                    f"{line}\n" for line in (trec.run_lines if what == "run" else trec.qrels_lines)(review)
                )
        file.write("\n]\n" if format_ == "deepeval" else "")
    return count


def write_beir(reviews: Iterable[Review], documents: Iterable[Chunk], path: Path, zipped: bool) -> int:
    folder = path.with_name("beir") if zipped else path
    (folder / "qrels").mkdir(parents=True)
    write_lines(
        ({"_id": d.document, "title": d.title or "", "text": d.text} for d in documents),
        folder / "corpus.jsonl",
    )
    with (folder / "qrels" / "test.tsv").open("w", encoding="utf-8", newline="") as file:
        qrels = csv.writer(file, delimiter="\t", lineterminator="\n")
        qrels.writerow(beir.QRELS_HEADER)

        def query(review: Review) -> Fields:
            question = review.item.question
            qrels.writerows((question.id, *graded) for graded in trec.grades_of(review).items())
            return {"_id": question.id, "text": question.question}

        count = write_lines(map(query, reviews), folder / "queries.jsonl")
    if zipped:
        Path(shutil.make_archive(str(folder), "zip", folder)).replace(path)
    return count

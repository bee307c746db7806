"""Commands that read and write files."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from annotator.cli.options import AsJson, Config, Folder, Split, pairs, project_at
from annotator.cli.printing import harmless, say, say_json, warn
from annotator.model.messages import AnnotatorError
lazy from annotator.formats.writers.files import FORMATS
lazy from annotator.project.summaries import ImportSummary, summary_lines


def import_files(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Files, folders or globs.")],
    run: Annotated[str | None, Option(metavar="NAME", help="The run's name. Default: the file's.")] = None,
    kind: Annotated[
        Literal["questions", "run", "corpus", "labels", "logs"] | None,
        Option("--as", help="What the files hold. Default: recognised from their fields."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option("--map", metavar="FIELD=COLUMN", help="Read a field from a column or a dotted path."),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", min=1, help="Keep a seeded sample of N records.")
    ] = None,
    config: Config = None,
    candidates: Annotated[bool, Option("--candidates", help="New questions wait in the inbox.")] = False,
    generated: Annotated[
        bool, Option("--generated", help="Mark the questions as written by a model.")
    ] = False,
    mask: Annotated[
        bool, Option(help="Mask personal details in logs, traces and files with feedback.")
    ] = True,
    random_sample: Annotated[
        bool, Option("--random-sample", help="The labels were drawn at random.")
    ] = False,
    score: Annotated[bool, Option(help="Derive a large import's scores now, not when first needed.")] = True,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the files and keep nothing.")] = False,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Import files, all or nothing."""
    summary = project_at(folder).import_files(
        files,
        run=run,
        kind=kind,
        columns=pairs("--map", columns),
        sample=sample,
        candidates=candidates,
        generated=generated,
        mask=mask,
        config=pairs("--config", config),
        random_sample=random_sample,
        score=score,
        dry_run=dry_run,
    )
    if as_json:
        say_json(summary)
    show_summary(summary, as_json)


def show_summary(summary: ImportSummary, quiet: bool = False) -> None:
    if not quiet:
        for line in summary_lines(summary):
            say(line)
    for note in summary["notes"]:
        warn(note)


def export(
    what: Annotated[
        Literal["gold", "run", "reviews", "labels", "suggestions", "duckdb"], Argument(help="What to export.")
    ],
    run: Annotated[str | None, Option(metavar="NAME", help="Only this run.")] = None,
    format_: Annotated[
        str | None,
        Option(
            "--format",
            metavar="F",
            help="jsonl, csv, xlsx, parquet, ragas, trec, … Default: by -o.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    version: Annotated[str | None, Option(metavar="NAME", help="A frozen version of the gold.")] = None,
    split: Split = None,
    folder: Folder = None,
) -> None:
    """Export the test set, a run, reviews, labels, suggestions or a DuckDB snapshot."""
    project = project_at(folder)
    if output:
        count = project.export(what, output, run=run, format=format_, split=split, version=version)
        warn(f"Wrote {count} records to {output}.")
        return
    if what == "duckdb" or (format_ in FORMATS and not FORMATS[format_].is_text):
        raise AnnotatorError("This export is not text. Name a file for it with -o FILE.")
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "export")
        project.export(what, output, run=run, format=format_, split=split, version=version)
        if sys.stdout.isatty():
            sys.stdout.write(harmless(output.read_text(encoding="utf-8")))
        else:
            with output.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()  # At exit, a full disk would no longer be reported.

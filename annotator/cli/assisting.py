"""Commands that bring in a model, or the built-in rules."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer
lazy from rich import progress
lazy from rich.console import Console

from annotator.cli.options import AsJson, Folder, LatestRun, Split, project_at
from annotator.cli.printing import say, say_json, say_table, warn
lazy from annotator.formats.decoding import open_text
lazy from annotator.formats.inputs import InputFile
lazy from annotator.metrics.wording import estimate_text
lazy from annotator.project.spending import draft_lines, plan_text, suggestion_lines
lazy from annotator.project.suggesting import Progress

judges = Typer(
    help="Name the models that may be sent text, and edit their rubric.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
DryRun = Annotated[bool, Option("--dry-run", help="Only count the work, the calls and the tokens.")]


@contextmanager
def _progress() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, tenths = bar.add_task("", total=None), {0}

        def tell(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and (tenth := 10 * done // max(1, total)) not in tenths:
                tenths.add(tenth)
                warn(f"{done} of {total}")

        yield tell


def _show(summary: object, lines: Iterable[str], as_json: bool) -> None:
    if as_json:
        say_json(summary)
    for line in lines:
        (warn if as_json else say)(line)


def suggest(
    run: LatestRun = None,
    using: Annotated[Literal["lexical", "nli", "llm"], Option("--with", help="The suggester.")] = "lexical",
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="For nli, a model's name or folder. For llm, only this judge."),
    ] = None,
    dry_run: DryRun = False,
    split: Split = None,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Suggest values for a run. Run it again to resume."""
    start = partial(project_at(folder).suggest, run, using=using, model=model, split=split)
    if using == "llm" and not dry_run:
        warn(plan_text(start(dry_run=True)["planned"]))
    with _progress() as progress:
        summary = start(dry_run=dry_run, progress=progress)
    _show(summary, suggestion_lines(summary), as_json)


def draft(
    what: Annotated[Literal["points", "questions"], Argument(help="What to draft.")],
    count: Annotated[int, Option(metavar="N", min=1, help="How many questions.")] = 20,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The judge that writes. Default: the first.")
    ] = None,
    dry_run: DryRun = False,
    split: Split = None,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Have a model draft answer points or questions, for a person to accept."""
    project = project_at(folder)
    start = (
        partial(project.draft_points, split=split)
        if what == "points"
        else partial(project.draft_questions, count)
    )
    if not dry_run:
        warn(plan_text(start(model=model, dry_run=True)["planned"]))
    with _progress() as progress:
        summary = start(model=model, dry_run=dry_run, progress=progress)
    _show(summary, draft_lines(summary), as_json)


def scorecards(
    run: LatestRun = None, split: Split = None, as_json: AsJson = False, folder: Folder = None
) -> None:
    """Score the suggesters and other tools' scores against blind labels."""
    cards = project_at(folder).scorecards(run, split=split)
    if as_json:
        return say_json(cards)
    rows = [
        (
            c["source"],
            c["subject"],
            c["agreement"]["n"],
            estimate_text(c["agreement"]),
            estimate_text(c["auroc"]),
        )
        for c in cards
    ]
    header = ("source", "judges", "n", "agreement", "AUROC")
    return say_table(header, rows) if rows else say("No label has a suggestion or another tool's score.")


@judges.command()
def add(
    model: str,
    url: Annotated[str, Option(help="An OpenAI-compatible address, such as http://localhost:11434/v1.")],
    key_variable: Annotated[
        str | None,
        Option("--key-from", metavar="VARIABLE", help="The environment variable that holds the key."),
    ] = None,
    folder: Folder = None,
) -> None:
    """Allow text to be sent to this model."""
    project_at(folder).add_judge(model, url, key_variable=key_variable)
    say(f"Added {model}. `annotator suggest --with llm` now sends it text that is not restricted.")


@judges.command()
def remove(model: str, folder: Folder = None) -> None:
    """Send nothing more to this model. Its suggestions stay."""
    project_at(folder).remove_judge(model)


@judges.command("list")
def list_judges(as_json: AsJson = False, folder: Folder = None) -> None:
    """List the models."""
    found = project_at(folder).judges()
    if as_json:
        return say_json(found)
    return say_table(
        ("model", "address", "key from"), [[v or "–" for v in judge.values()] for judge in found]
    )


@judges.command()
def rubric(
    kind: Annotated[Literal["support", "coverage", "evidence", "relevancy", "correctness"], Argument()],
    file: Annotated[
        Path | None, Argument(help="The new wording. An empty file restores the built-in one.")
    ] = None,
    folder: Folder = None,
) -> None:
    """Print what the judges are told for one kind of label, or replace it."""
    project = project_at(folder)
    if file:
        with open_text(InputFile(file)) as text:
            wording = text.read()
        project.set_rubric(kind, "\n".join(wording.splitlines()))
    say(project.rubric()[kind])

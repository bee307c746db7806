"""Commands that make and manage runs."""

import pkgutil
import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from annotator.cli.files import show_summary
from annotator.cli.options import AsJson, Config, Folder, Split, pairs, project_at
from annotator.cli.printing import say, say_json, say_table, some
from annotator.model.messages import AnnotatorError, quoted

app = Typer(help="Name the baseline, or rename or delete a run.", no_args_is_help=True, rich_markup_mode=None)


def record(
    function: Annotated[
        str, Argument(metavar="MODULE:FUNCTION", help="It takes a question and returns the response.")
    ],
    run: Annotated[
        str | None, Option(metavar="NAME", help="The run's name. Default: the function's.")
    ] = None,
    config: Config = None,
    split: Split = None,
    folder: Folder = None,
) -> None:
    """Make a run by calling your RAG function on each question."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        ask = pkgutil.resolve_name(function)
    except (ImportError, AttributeError, ValueError) as error:
        raise AnnotatorError("Cannot load {name}: {cause}.", name=quoted(function), cause=error) from error
    if not callable(ask):
        raise AnnotatorError("{name} is not a function. Give it as MODULE:FUNCTION.", name=quoted(function))
    name = run or function.rpartition(":")[2]
    show_summary(project_at(folder).record(name, ask, config=pairs("--config", config), split=split))


def chunking(
    run: Annotated[
        str | None, Argument(metavar="[RUN]", help="The run whose chunk ids the gold means.")
    ] = None,
    corpus: Annotated[int | None, Option(metavar="N", help="Or this version of the corpus, from 1.")] = None,
    clear: Annotated[bool, Option("--clear", help="Take the choice back.")] = False,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Say which chunking the gold's chunk ids belong to. With no choice, list the candidates."""
    project = project_at(folder)
    if run is not None or corpus is not None or clear:
        count = project.set_chunking() if clear else project.set_chunking(run, corpus=corpus)
        say_json({"questions": count}) if as_json else say(f"Questions affected: {count}.")
        return
    found = project.chunkings()
    if as_json:
        say_json(found)
        return
    say(f"Questions with an ambiguous gold chunk id: {some(found['ambiguous'])}\n")
    say_table(
        ("To choose it, run", "Chosen"),
        (
            (
                "annotator chunking "
                + (shlex.quote(each["run"]) if each["run"] else f"--corpus {each['corpus']}"),
                "yes" * each["is_chosen"],
            )
            for each in found["candidates"]
        ),
    )


@app.command()
def baseline(run: str, folder: Folder = None) -> None:
    """Make this the run that others are compared with."""
    project_at(folder).set_baseline(run)


@app.command()
def rename(run: str, name: str, folder: Folder = None) -> None:
    """Give a run another name."""
    project_at(folder).rename_run(run, name)


@app.command()
def delete(run: str, folder: Folder = None) -> None:
    """Delete a run's responses. Its labels stay."""
    project_at(folder).delete_run(run)

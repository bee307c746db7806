"""Commands that make and manage runs."""

import pkgutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from annotator.cli.files import show_summary
from annotator.cli.options import Config, Folder, Split, pairs, project_at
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

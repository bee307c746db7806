"""The `annotator` command. Each command wraps one method of `Project`."""

import gc
import io
import os
import sys

import typer

from annotator.cli import assisting, changes, files, measures, runs, serving, sets, team
from annotator.cli.printing import warn
from annotator.model.faults import storage_fault
from annotator.model.messages import AnnotatorError

app = typer.Typer(
    help="Human review for RAG evaluation. Start with: annotator demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(serving.demo)
app.command()(serving.serve)
app.command("import")(files.import_files)
app.command()(measures.status)
app.command()(measures.metrics)
for command in (
    files.export,
    sets.audit,
    sets.split,
    sets.freeze,
    sets.versions,
    sets.diff,
    sets.search,
    changes.triage,
    changes.compare,
    changes.check,
    changes.report,
    assisting.suggest,
    assisting.draft,
    assisting.scorecards,
    runs.record,
    runs.chunking,
    team.agreement,
    team.access,
    team.backup,
    team.restore,
    team.purge,
):
    app.command()(command)
app.add_typer(runs.app, name="run")
app.add_typer(assisting.judges, name="judge")
app.add_typer(team.users, name="user")


def run() -> None:
    os.umask(0o077)
    # An import makes millions of objects with no cycles, which the garbage collector would scan again and again.
    gc.set_threshold(700_000, 20, 20)
    if sys.argv[1:2] not in (["serve"], ["demo"]):
        # A command uses a small part of the package. A server loads all of it, so that no request waits for that.
        sys.set_lazy_imports_filter(lambda importer, *_: str(importer).startswith("annotator."))
        sys.set_lazy_imports("all")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="annotator")
    except AnnotatorError as error:
        warn(f"Error: {error}")
        sys.exit(2)
    except OSError as error:  # For example, standard output is redirected to a full disk.
        warn(f"Error: {storage_fault(error)}")
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), 1
        )  # Otherwise Python would try to write the rest again at exit.
        sys.exit(2)
    finally:
        gc.freeze()  # Python would otherwise scan every object again before it exits.

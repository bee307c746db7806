"""Commands that start the app."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, get_app_dir

from annotator.cli.files import show_summary
from annotator.cli.options import Folder, project_at
from annotator.cli.printing import say

if TYPE_CHECKING:
    from annotator.project.api import Project

Port = Annotated[
    int | None, Option(metavar="N", min=1, max=65535, help="Default: the first free one from 8501.")
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the sign-in link.")]


def demo(
    lang: Annotated[Literal["en", "zh"], Option(help="The language of the demo's data.")] = "en",
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Open the app on a demo, in a project of its own."""
    from annotator.project.demo import demo_project

    _start(demo_project(lang, Path(get_app_dir("rag-annotator"))), "127.0.0.1", port, no_browser)


def serve(
    files: Annotated[list[Path] | None, Argument(metavar="[FILE...]", help="Import these first.")] = None,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Port = None,
    no_browser: NoBrowser = False,
    folder: Folder = None,
) -> None:
    """Open the app on a project."""
    project = project_at(folder)
    with project:
        if files:
            show_summary(project.import_files(files))
        _start(project, host, port, no_browser)


def _start(project: "Project", host: str, port: int | None, no_browser: bool) -> None:
    from annotator.server.launch import launch

    def ready(link: str) -> None:
        say(
            f"Project: {project.path}\nSign in with this link, and keep it private:\n\n  {link}\n\nStop with Ctrl+C."
        )
        if not no_browser:
            import webbrowser

            webbrowser.open(link)

    launch(project, host, port, ready)

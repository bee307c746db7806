"""Commands that start the app."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any, Literal
lazy import webbrowser

from typer import Argument, Exit, Option, get_app_dir

from annotator.cli.options import Folder
from annotator.cli.printing import say, warn
lazy from annotator.project.demo import demo_project
lazy from annotator.project.handle import ProjectHandle
lazy from annotator.server.launch import launch
lazy from annotator.server.site import LOOPBACK, Site
lazy from annotator.server.tuning import load_ahead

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
    _start(demo_project(lang, Path(get_app_dir("rag-annotator"))), no_browser, port=port)


def serve(
    files: Annotated[list[Path] | None, Argument(metavar="[FILE...]", help="Import these first.")] = None,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Port = None,
    url: Annotated[
        str | None, Option(help="The address that people open, such as https://example.com/review.")
    ] = None,
    certificate: Annotated[Path | None, Option("--tls-cert", metavar="FILE")] = None,
    key: Annotated[Path | None, Option("--tls-key", metavar="FILE")] = None,
    oidc: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file with the company sign-in's [auth].")
    ] = None,
    no_browser: NoBrowser = False,
    folder: Folder = None,
) -> None:
    """Open the app on a project."""
    if files:
        _import_meanwhile(files, folder)
    where = {"host": host, "port": port, "url": url, "certificate": certificate, "key": key, "oidc": oidc}
    _start(ProjectHandle.at(folder), no_browser, **where)


def _import_meanwhile(files: list[Path], folder: Path | None) -> None:
    """Imports in a child process while this one loads the app. The import's memory is freed when the child exits."""
    options = ["--no-score", *([f"--project={folder}"] if folder else [])]
    command = [sys.executable, "-P", "-m", "annotator", "import", *options, "--", *map(str, files)]
    with subprocess.Popen(command) as importing:
        load_ahead()
    if importing.returncode:
        raise Exit(2)


def _start(project: ProjectHandle, no_browser: bool, **where: Any) -> None:
    site = Site(**where)
    if site.host not in LOOPBACK and not site.is_secure:
        warn(
            "Others can reach this over plain HTTP. Outside a trusted network, use --tls-cert or a proxy with TLS."
        )

    def ready(link: str) -> None:
        say(
            f"Project: {project.path}\nSign in with this link, and keep it private:\n\n  {link}\n\nStop with Ctrl+C."
        )
        if not no_browser:
            webbrowser.open(link)

    launch(project, site, ready)

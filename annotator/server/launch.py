"""Starting the one process that owns a project and serves it."""

import os
import secrets
import socket
import threading
import tomllib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from annotator.bundle import SETTINGS_FILE
from annotator.formats.limits import UPLOAD_MEGABYTES
from annotator.model.messages import AnnotatorError
from annotator.project.api import Project
from annotator.project.folder import ServerAddress
from annotator.server.gate import Gate
from annotator.server.routes import routes
from annotator.ui.app import show_app

DEFAULT_PORTS = range(8501, 8601)
_WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def launch(project: Project, host: str, port: int | None, ready: Callable[[str], None]) -> None:
    """Serves until stopped. `ready` gets the owner's sign-in link."""
    with project:
        if not project.is_open_here:
            running = project.folder.server()
            link = _link(running, project) if running else ""
            raise AnnotatorError("This project is already being served. Open it at {link}", link=link)
        address = ServerAddress(_WILDCARDS.get(host, host), _free_port(host, port), secrets.token_urlsafe(32))

        @asynccontextmanager
        async def lifespan(_: object) -> AsyncIterator[None]:
            project.folder.announce(address)
            threading.Thread(target=ready, args=[_link(address, project)], daemon=True).start()
            yield
            project.folder.announce(None)

        gate = Middleware(Gate, project=project, host=host, call_secret=address.secret)
        app = st.App(partial(show_app, project), routes=routes(project), middleware=[gate], lifespan=lifespan)
        settings = dict(_flattened(tomllib.loads(SETTINGS_FILE.read_text(encoding="utf-8"))))
        with suppress(KeyboardInterrupt):
            app.run(
                config={
                    **settings,
                    "server.maxUploadSize": UPLOAD_MEGABYTES,
                    "server.address": host,
                    "server.port": address.port,
                }
            )


def _link(address: ServerAddress, project: Project) -> str:
    host = f"[{address.host}]" if ":" in address.host else address.host
    return f"http://{host}:{address.port}/?token={project.owner_token}"


def _free_port(host: str, wanted: int | None) -> int:
    cause = ""
    for port in [wanted] if wanted else DEFAULT_PORTS:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            # Lets a restart take its port back at once. On Windows it would take a port that is in use.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
            try:
                probe.bind((host, port))
            except OSError as error:
                cause = error.strerror or str(error)
            else:
                return port
    raise AnnotatorError(
        "Cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host.",
        host=host,
        port=wanted or DEFAULT_PORTS[0],
        cause=cause,
    )


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value

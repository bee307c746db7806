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
from annotator.project import access
from annotator.project.folder import ServerAddress
from annotator.project.handle import ProjectHandle
from annotator.server.gate import Gate
from annotator.server.routes import routes
from annotator.server.site import WILDCARDS, Site
from annotator.server.tuning import tune
from annotator.server.warming import keep_warm
from annotator.ui.app import show_app

DEFAULT_PORTS = range(8501, 8601)


def launch(project: ProjectHandle, site: Site, ready: Callable[[str], None]) -> None:
    """Serves until stopped. `ready` gets the owner's sign-in link."""
    with project:
        if not project.is_open_here:
            raise AnnotatorError(
                "This project is already being served. Open it at {link}", link=access.new_link(project)
            )
        port = _free_port(site.host, site.port)
        address = ServerAddress(
            WILDCARDS.get(site.host, site.host),
            port,
            secrets.token_urlsafe(32),
            site.base,
            bool(site.certificate),
        )
        access.set_address(project, site.address(port))
        link = access.new_link(project)

        @asynccontextmanager
        async def lifespan(_: object) -> AsyncIterator[None]:
            project.folder.announce(address)
            threading.Thread(target=ready, args=[link], daemon=True).start()
            stopped = threading.Event()
            warming = threading.Thread(target=keep_warm, args=[project, stopped], daemon=True)
            warming.start()
            yield
            stopped.set()
            warming.join(5)
            project.folder.announce(None)

        gate = Middleware(Gate, project=project, site=site, call_secret=address.secret)
        pages = partial(show_app, project, bool(site.oidc))
        app = st.App(
            pages,
            secrets=site.secrets(),
            routes=routes(project, site.base),
            middleware=[gate],
            lifespan=lifespan,
        )
        tune()
        with suppress(KeyboardInterrupt):
            app.run(config=_settings(site, port))


def _settings(site: Site, port: int) -> dict[str, Any]:
    settings = dict(_flattened(tomllib.loads(SETTINGS_FILE.read_text(encoding="utf-8"))))
    settings |= {
        "server.address": site.host,
        "server.port": port,
        "server.baseUrlPath": site.base.lstrip("/"),
    }
    if site.certificate:
        settings |= {"server.sslCertFile": str(site.certificate), "server.sslKeyFile": str(site.key)}
    return settings | {"server.maxUploadSize": UPLOAD_MEGABYTES}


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

"""What Streamlit has no setting for. These reach into it, which is why it is held to one minor version."""

import gc
import importlib
import socket
import sys

from streamlit.components.v2 import manifest_scanner
from streamlit.web.server.starlette import starlette_server

_NEEDED_SOON = (
    "annotator.server.launch",
    "uvicorn",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.auto",
    "anyio.to_thread",
    "anyio.streams.tls",
    "starlette.applications",
    "starlette.middleware.sessions",
    "streamlit.web.bootstrap",
    "streamlit.web.server.starlette.starlette_agent_routes",
    "annotator.assist.pointers",
    "annotator.text.figures",
)
_bind_socket = starlette_server._bind_socket


def load_ahead() -> None:
    """What starting and the first item would otherwise load."""
    for module in _NEEDED_SOON:
        importlib.import_module(module)


def tune() -> None:
    # Pages leave cycles behind, which a server cannot keep as long as a command does.
    gc.set_threshold(100_000)
    # A save hands the interpreter back and forth several times, and must not wait 5 ms for it during an import.
    sys.setswitchinterval(0.0005)
    # The card is registered in code, so there is no need to read every installed package in search of components.
    manifest_scanner.scan_component_manifests = lambda *_, **__: []
    starlette_server._bind_socket = _prompt_socket


def _prompt_socket(address: str, port: int, backlog: int) -> socket.socket:
    """Otherwise a reply's body can wait 40 ms for the browser to acknowledge its headers."""
    listening = _bind_socket(address, port, backlog)
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listening

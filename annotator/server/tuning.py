"""Settings of the server's process that make it start and answer sooner."""

import gc
import importlib
import sys

from annotator.server import streamlit_internals

_NEEDED_SOON = (
    "annotator.server.launch",
    "uvicorn",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.auto",
    "anyio.to_thread",
    "anyio.streams.tls",
    "starlette.applications",
    "starlette.middleware.sessions",
    *streamlit_internals.LATE_MODULES,
    "annotator.assist.pointers",
    "annotator.text.figures",
)


def load_ahead() -> None:
    """Imports the modules that the start and the first item need, while a file is being imported."""
    for module in _NEEDED_SOON:
        importlib.import_module(module)


def tune() -> None:
    # Pages leave reference cycles behind, so a server collects garbage more often than a command does.
    gc.set_threshold(100_000)
    # A save takes the interpreter lock several times. During an import it would wait 5 ms each time.
    sys.setswitchinterval(0.0005)
    streamlit_internals.skip_component_scan()
    streamlit_internals.send_without_delay()

"""What every forked command finds done already."""

import importlib
from functools import cache

from streamlit.components.v2 import manifest_scanner

for name in (
    *("annotator.cli.main", "annotator.server.launch", "streamlit.web.server.starlette.starlette_app"),
    *("uvicorn.protocols.http.auto", "uvicorn.protocols.websockets.auto", "anyio._backends._asyncio"),
    *("scipy.stats", "pandas", "jinja2", "pytest", "tests.faults.kills"),
):
    importlib.import_module(name)

# It reads every installed package's metadata, which is half of a server's start.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)
manifest_scanner.scan_component_manifests()

"""Calling the server that owns a project, since DuckDB lets only one process open its files."""

import json
from pathlib import Path
from typing import Any
lazy import ssl
lazy from http.client import HTTPConnection, HTTPException, HTTPSConnection

from pydantic_core import to_json

from annotator.model.messages import AnnotatorError
from annotator.project.folder import ServerAddress

CALL_ROUTE = "/api/call"
_PATH_ARGUMENTS = ("files", "output")


def forward(address: ServerAddress, method: str, arguments: dict[str, Any]) -> Any:
    arguments = {
        name: _absolute(value) if name in _PATH_ARGUMENTS else value for name, value in arguments.items()
    }
    arguments.pop("progress", None)
    connection = HTTPConnection(address.host, address.port)
    if address.has_tls:
        # The call never leaves this machine, and the certificate is for the name that others use.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        connection = HTTPSConnection(address.host, address.port, context=context)
    try:
        body = to_json({"method": method, "arguments": arguments})
        connection.request(
            "POST", address.base + CALL_ROUTE, body, {"Authorization": f"Bearer {address.secret}"}
        )
        reply = json.loads(connection.getresponse().read())
    except (OSError, HTTPException, ValueError) as error:
        raise AnnotatorError(
            "The app that has this project open did not answer: {cause}", cause=error
        ) from error
    finally:
        connection.close()
    if "error" in reply:
        raise AnnotatorError("{cause}", cause=reply["error"])
    return reply["result"]


def _absolute(value: Any) -> Any:
    """Paths are made absolute, since the server has another working folder."""
    return Path(value).absolute() if isinstance(value, str | Path) else [_absolute(path) for path in value]

"""The JSON routes of the card, downloads, and calls from other processes."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call
from pydantic_core import to_json
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

import annotator.project.api  # noqa: F401 (loads every operation that another process may call)
from annotator.formats.writers.files import file_name
from annotator.model.messages import AnnotatorError
from annotator.project import exporting, finding, reviewing, saving
from annotator.project.forwarding import CALL_ROUTE
from annotator.project.handle import ProjectHandle
from annotator.project.operations import OPERATIONS
from annotator.ui.card_component import CARD_FOLDER, card_modules
from annotator.ui.language import language_of, translate

CARD_CALLS = [
    call.__name__
    for call in (
        saving.save,
        reviewing.cards,
        reviewing.upcoming,
        reviewing.hold,
        reviewing.pointers,
        reviewing.position,
        reviewing.find_responses,
        reviewing.slice_values,
        finding.search,
        finding.likely_evidence,
        finding.read_around,
    )
]


@cache
def _card_files() -> dict[str, bytes]:
    return {name: (CARD_FOLDER / name).read_bytes() for name in card_modules()}


async def _card_file(request: Request) -> Response:
    """Serves a module of the card from memory, since the first item waits for all of them."""
    if (name := request.path_params["name"]) not in _card_files():
        return Response(status_code=404)
    headers = {"Cache-Control": "no-cache", "Content-Encoding": "identity"}
    return Response(_card_files()[name], 200, headers, "text/javascript")


@cache
def _validating(name: str) -> Callable[..., Any]:
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(OPERATIONS[name].call)


def routes(project: ProjectHandle, base: str = "") -> list[BaseRoute]:
    async def answer(
        request: Request, acting: ProjectHandle, name: str, arguments: dict[str, Any]
    ) -> Response:
        try:
            result = await run_in_threadpool(lambda: _validating(name)(acting, **arguments))
        except ValidationError as error:
            problem = error.errors()[0]
            return JSONResponse({"error": f"{problem['loc']}: {problem['msg']}"}, 400)
        except AnnotatorError as error:
            return _refusal(request, error)
        body = to_json({"result": result}, inf_nan_mode="null")
        # Compressing costs more than it saves on a local network.
        return Response(body, media_type="application/json", headers={"Content-Encoding": "identity"})

    async def call(request: Request) -> Response:
        body = await _json_object(request)
        if body.get("method") not in OPERATIONS:
            return JSONResponse({"error": "The running app does not know this call. Restart it."}, 400)
        return await answer(request, project, body["method"], body.get("arguments", {}))

    async def card_call(request: Request) -> Response:
        name, reviewer, arguments = (
            request.path_params["name"],
            request.state.person.name,
            await _json_object(request),
        )
        if name not in CARD_CALLS:
            return JSONResponse({"error": "There is no such call."}, 404)
        # A tab left open may now face another project on the same port, or another person's sign-in.
        if arguments.pop("scope", None) != f"{project.id}/{reviewer}":
            return JSONResponse({"error": "This tab belongs to another project or person."}, 409)
        # The reviewer's name comes from the sign-in, whatever the browser sends.
        if "reviewer" in OPERATIONS[name].call.__annotations__:
            arguments["reviewer"] = reviewer
        return await answer(request, project.acting_as(request.state.person), name, arguments)

    def download(request: Request) -> Response:
        what, format_ = request.path_params["what"], request.query_params.get("format", "jsonl")
        folder = tempfile.TemporaryDirectory(dir=project.db.scratch)
        output = Path(folder.name, file_name(what, format_))
        try:
            exporting.export(
                project.acting_as(request.state.person),
                what,
                output,
                run=request.query_params.get("run"),
                format=format_,
                version=request.query_params.get("version"),
            )
        except AnnotatorError as error:
            folder.cleanup()
            return _refusal(request, error)
        headers = {"Cache-Control": "no-store", "Content-Encoding": "identity"}
        return FileResponse(
            output, 200, headers, "application/octet-stream", BackgroundTask(folder.cleanup), output.name
        )

    return [
        Route(base + CALL_ROUTE, call, methods=["POST"]),
        Route(base + "/api/card/{name}", card_call, methods=["POST"]),
        Route(base + "/api/export/{what}", download),
        Route(base + "/card/{name:path}", _card_file),
    ]


async def _json_object(request: Request) -> dict[str, Any]:
    try:
        body = await request.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _refusal(request: Request, error: AnnotatorError) -> Response:
    return JSONResponse(
        {"error": translate(error.message, language_of(request.headers.get("accept-language")))}, 400
    )

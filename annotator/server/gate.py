"""Middleware that checks the origin, sign-in and role of every request, Streamlit's included."""

import asyncio
import html
import secrets
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from annotator.model.messages import AnnotatorError
from annotator.project import access
from annotator.project.access import link_credential
from annotator.project.handle import ProjectHandle
from annotator.server.rules import ROLES, rule_for
from annotator.server.signing_in import cookie_name, credential_of
from annotator.server.site import Site
from annotator.server.streamlit_internals import (
    HOST_CONFIG,
    HOST_CONFIG_PATH,
    inline_script_hashes,
    login_cookie,
)
from annotator.ui.app import CREDENTIAL_HEADER, HERE
from annotator.ui.language import language_of, translate

YEAR = 365 * 24 * 3600


HEADERS = {
    # Whatever a page is tricked into showing, the browser loads nothing from elsewhere.
    "Content-Security-Policy": f"default-src 'self'; script-src 'self' blob: {inline_script_hashes()}; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "worker-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Gate:
    def __init__(self, app: ASGIApp, project: ProjectHandle, site: Site, call_secret: str) -> None:
        self._app, self._project, self._site, self._call_secret = app, project, site, call_secret
        self._seen: set[str] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        request = HTTPConnection(scope)
        try:
            answer = await self._intercept(request)
        except AnnotatorError as error:  # A sign-in could not be written to the audit log.
            answer = PlainTextResponse(translate(error.message, _language(request)), 507)
        if scope["type"] == "http":
            return await (answer or self._app)(scope, receive, send_with_headers)
        if answer:
            return await WebSocketClose(1008)(scope, receive, send)
        return await self._serve_socket(request, receive, send)

    async def _serve_socket(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        """Closes the WebSocket when its person's role or groups change, so the page must sign in again."""
        serving = asyncio.ensure_future(self._app(request.scope, receive, send))
        while not (await asyncio.wait([serving], timeout=0.5))[0]:
            person, before = access.identify(self._project, request.state.credential), request.state.person
            if (person and (person.role, person.groups)) != (before and (before.role, before.groups)):
                await send({"type": "websocket.close", "code": 1008})
                break
        await serving

    async def _intercept(self, request: HTTPConnection) -> Response | None:
        """The response that the gate gives itself, or None to let the request through."""
        base, path = self._site.base, request.scope["path"]
        if self._is_foreign(request):
            return JSONResponse({"error": "This request came from another site."}, 403)
        rule = rule_for(path.removeprefix(base) or "/") if f"{path}/".startswith(f"{base}/") else None
        if rule == "command":
            given = request.headers.get("authorization", "").removeprefix("Bearer ")
            is_allowed = secrets.compare_digest(given.encode(), self._call_secret.encode())
            return None if is_allowed else _sign_in_first(request)
        if rule == "entry" and (token := request.query_params.get("token")):
            return await self._sign_in(request, token)
        credential = request.state.credential = credential_of(request, self._project, bool(self._site.oidc))
        person = request.state.person = access.identify(self._project, credential)
        # The pages identify the visitor by this header. Any value that the browser sent is overwritten.
        MutableHeaders(scope=request.scope)[CREDENTIAL_HEADER] = credential or ""
        if not person and not (self._site.oidc and rule == "entry"):
            return _sign_in_first(request)
        if person and person.role not in ROLES.get(rule or "nobody", ()):
            return JSONResponse(
                {"error": translate("Your role does not allow this.", _language(request))}, 403
            )
        if person and credential and credential.startswith("email:"):
            await self._note_company_sign_in(request, person.name)
        if path == f"{base}/favicon.png":  # Streamlit's own way to set one loads NumPy and Pillow.
            return FileResponse(HERE / "logo.svg", media_type="image/svg+xml")
        return JSONResponse(HOST_CONFIG) if path == base + HOST_CONFIG_PATH else None

    async def _note_company_sign_in(self, request: HTTPConnection, name: str) -> None:
        # The audit log gets one entry for each sign-in, not for each request.
        if (mark := f"{name} {hash(login_cookie(request.cookies))}") not in self._seen:
            self._seen.add(mark)
            await run_in_threadpool(access.note_sign_in, self._project, name, "OpenID Connect")

    def _is_foreign(self, request: HTTPConnection) -> bool:
        """Whether another site sent it. Streamlit would look up this machine's public address for such a request."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        try:
            if not self._site.answers_to(urlsplit(f"//{host}").hostname):
                return True
            sender = host if origin is None else urlsplit(origin).netloc
        except ValueError:
            return True
        if self._site.url and sender == urlsplit(self._site.url).netloc:
            MutableHeaders(scope=request.scope)["host"] = host = sender  # A proxy may have replaced it.
        return sender != host

    async def _sign_in(self, request: HTTPConnection, token: str) -> Response:
        person = access.identify(self._project, link_credential(token))
        if not person:
            return _sign_in_first(request)
        await run_in_threadpool(access.note_sign_in, self._project, person.name, "link")
        rest = request.url.remove_query_params("token")
        response = RedirectResponse(
            "/" + rest.path.lstrip("/\\") + (f"?{rest.query}" if rest.query else ""), 303
        )
        name, path = cookie_name(self._project), self._site.base or "/"
        response.set_cookie(
            name, token, YEAR, path=path, httponly=True, samesite="lax", secure=self._site.is_secure
        )
        return response


def _language(request: HTTPConnection) -> str:
    return language_of(request.headers.get("accept-language"))


def _sign_in_first(request: HTTPConnection) -> Response:
    language = _language(request)
    text = translate("Open your sign-in link. The owner's is printed when the app starts.", language)
    if "/api/" in request.scope["path"]:
        return JSONResponse({"error": text}, 401)
    page = f"""<!doctype html><html lang="{language}"><meta charset="utf-8"><title>rag-annotator</title>
        <meta name="color-scheme" content="light dark">
        <body style="font: 17px system-ui; text-align: center; margin-top: 30vh">
        <h1>rag-annotator</h1><p>{html.escape(text)}</p>"""
    return HTMLResponse(page, 401)

"""The one door: every request, Streamlit's included, needs the sign-in."""

import html
import re
import secrets
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import streamlit
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from annotator.project.api import Project
from annotator.project.forwarding import CALL_ROUTE
from annotator.ui.language import language_of, translate

LOOPBACK = ("127.0.0.1", "localhost", "::1")
YEAR = 365 * 24 * 3600


def _own_inline_scripts() -> str:
    """The hashes that allow the scripts in Streamlit's own page, and no other."""
    page = (Path(streamlit.__file__).parent / "static" / "index.html").read_bytes()
    scripts = re.findall(rb"<script>(.*?)</script>", page, re.DOTALL)
    return " ".join(f"'sha256-{b64encode(sha256(script).digest()).decode()}'" for script in scripts)


HEADERS = {
    # Whatever a page is tricked into showing, the browser loads nothing from elsewhere.
    "Content-Security-Policy": f"default-src 'self'; script-src 'self' blob: {_own_inline_scripts()}; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "worker-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# Streamlit's dialog about a lost connection would block the card, which works on and says so itself.
HOST_CONFIG = {"allowedOrigins": [], "useExternalAuthToken": False, "blockErrorDialogs": True}


class Gate:
    def __init__(self, app: ASGIApp, project: Project, host: str, call_secret: str) -> None:
        self._app, self._project, self._call_secret = app, project, call_secret
        self._only_loopback = host in LOOPBACK

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = self._intercept(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            return await WebSocketClose(1008)(scope, receive, send)
        return await (answer or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        """None lets the request through."""
        if self._is_foreign(request):
            return JSONResponse({"error": "This request came from another site."}, 403)
        if request.scope["path"] == CALL_ROUTE:
            given = request.headers.get("authorization", "").removeprefix("Bearer ")
            is_allowed = secrets.compare_digest(given.encode(), self._call_secret.encode())
            return None if is_allowed else _sign_in_first(request)
        if token := request.query_params.get("token"):
            return self._sign_in(request, token)
        reviewer = self._project.identify(request.cookies.get(self._project.cookie_name))
        request.state.reviewer = reviewer
        if not reviewer:
            return _sign_in_first(request)
        return JSONResponse(HOST_CONFIG) if request.scope["path"] == "/_stcore/host-config" else None

    def _is_foreign(self, request: HTTPConnection) -> bool:
        """Also keeps Streamlit from looking up this machine's public address for an unknown origin."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        try:
            if self._only_loopback and urlsplit(f"//{host}").hostname not in LOOPBACK:
                return True
            return origin is not None and urlsplit(origin).netloc != host
        except ValueError:
            return True

    def _sign_in(self, request: HTTPConnection, token: str) -> Response:
        if not self._project.identify(token):
            return _sign_in_first(request)
        rest = request.url.remove_query_params("token")
        response = RedirectResponse(
            "/" + rest.path.lstrip("/\\") + (f"?{rest.query}" if rest.query else ""), 303
        )
        secure = request.url.scheme == "https"
        response.set_cookie(
            self._project.cookie_name, token, YEAR, httponly=True, samesite="lax", secure=secure
        )
        return response


def _sign_in_first(request: HTTPConnection) -> Response:
    language = language_of(request.headers.get("accept-language"))
    text = translate("Open your sign-in link. The owner's is printed when the app starts.", language)
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": text}, 401)
    page = f"""<!doctype html><html lang="{language}"><meta charset="utf-8"><title>rag-annotator</title>
        <meta name="color-scheme" content="light dark">
        <body style="font: 17px system-ui; text-align: center; margin-top: 30vh">
        <h1>rag-annotator</h1><p>{html.escape(text)}</p>"""
    return HTMLResponse(page, 401)

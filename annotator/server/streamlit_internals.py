"""Every use of what Streamlit does not document. Check this file and `ui/pages.css` before allowing a newer version."""

import json
import re
import socket
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import streamlit
from streamlit.auth_util import get_cookie_with_chunks
from streamlit.components.v2 import manifest_scanner
from streamlit.web.server.server_util import get_cookie_secret
from streamlit.web.server.starlette import starlette_server
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

# Streamlit imports these only when its server starts.
LATE_MODULES = ("streamlit.web.bootstrap", "streamlit.web.server.starlette.starlette_agent_routes")

# Streamlit's own routes, as regular expressions.
PAGE_ROUTES = (
    r"/_stcore/(health|host-config|stream)",
    r"/(auth/(login|logout)|oauth2callback)",
    r"/static/.*",
    # Opened at /results, Streamlit first looks for its server under /results, and needs a plain "not found".
    r"/[\w-]+/_stcore/(health|host-config)",
)
UPLOAD_ROUTE = r"/_stcore/upload_file/.*"
UNUSED_ROUTES = (
    r"/_stcore/(metrics|script-health-check|agent/.*|bidi-components/.*)",
    r"/(media|component)/.*",
)

HOST_CONFIG_PATH = "/_stcore/host-config"
# Streamlit's dialog about a lost connection would block the card, which works offline and has its own notice.
HOST_CONFIG = {"allowedOrigins": [], "useExternalAuthToken": False, "blockErrorDialogs": True}

_bind_socket = starlette_server._bind_socket


def inline_script_hashes() -> str:
    """Content-Security-Policy sources that allow the scripts in Streamlit's index page."""
    page = (Path(streamlit.__file__).parent / "static" / "index.html").read_bytes()
    scripts = re.findall(rb"<script>(.*?)</script>", page, re.DOTALL)
    return " ".join(f"'sha256-{b64encode(sha256(script).digest()).decode()}'" for script in scripts)


def login_cookie(cookies: Mapping[str, str]) -> str | None:
    """The cookie that `st.login` set, unread. Each sign-in gets a different one."""
    return cookies.get(USER_COOKIE_NAME)


def logged_in_user(cookies: Mapping[str, str]) -> dict[str, Any]:
    """What `st.user` would hold, for a request outside a page. Empty unless the cookie's signature is right."""

    def read(name: str) -> bytes | None:
        value = cookies.get(name)
        return decode_signed_value(get_cookie_secret(), name, value.encode("latin-1")) if value else None

    return dict(json.loads(get_cookie_with_chunks(read, USER_COOKIE_NAME) or "{}"))


def skip_component_scan() -> None:
    """The card is registered in code, so there is no need to search every installed package for components."""
    manifest_scanner.scan_component_manifests = lambda *_, **__: []


def send_without_delay() -> None:
    """Without TCP_NODELAY, a reply's body can wait 40 ms for the browser to acknowledge its headers."""

    def bind(address: str, port: int, backlog: int) -> socket.socket:
        listening = _bind_socket(address, port, backlog)
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return listening

    starlette_server._bind_socket = bind

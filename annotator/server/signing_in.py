"""What a request proves about who sent it."""

import json

from starlette.requests import HTTPConnection
from streamlit.auth_util import get_cookie_with_chunks
from streamlit.web.server.server_util import get_cookie_secret
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from annotator.project import access
from annotator.project.access import email_credential, link_credential
from annotator.project.handle import ProjectHandle


def cookie_name(project: ProjectHandle) -> str:
    # Cookies ignore the port, so each project needs a name of its own.
    return f"annotator-{project.id[:12]}"


def credential_of(request: HTTPConnection, project: ProjectHandle, has_oidc: bool) -> str | None:
    link = link_credential(request.cookies.get(cookie_name(project), ""))
    if access.identify(project, link):
        return link
    return _company_credential(request) if has_oidc else None


def _company_credential(request: HTTPConnection) -> str | None:
    """From the cookie that `st.login` signs."""

    def read(name: str) -> bytes | None:
        value = request.cookies.get(name)
        return decode_signed_value(get_cookie_secret(), name, value.encode("latin-1")) if value else None

    user = json.loads(get_cookie_with_chunks(read, USER_COOKIE_NAME) or "{}")
    is_verified = user.get("is_logged_in") and str(user.get("email_verified", True)).lower() == "true"
    return email_credential(user["email"]) if is_verified and isinstance(user.get("email"), str) else None

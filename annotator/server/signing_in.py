"""What a request proves about who sent it."""

from starlette.requests import HTTPConnection

from annotator.project import access
from annotator.project.access import email_credential, link_credential
from annotator.project.handle import ProjectHandle
from annotator.server.streamlit_internals import logged_in_user


def cookie_name(project: ProjectHandle) -> str:
    # Cookies ignore the port, so each project needs a name of its own.
    return f"annotator-{project.id[:12]}"


def credential_of(request: HTTPConnection, project: ProjectHandle, has_oidc: bool) -> str | None:
    link = link_credential(request.cookies.get(cookie_name(project), ""))
    if access.identify(project, link):
        return link
    return _company_credential(request) if has_oidc else None


def _company_credential(request: HTTPConnection) -> str | None:
    user = logged_in_user(request.cookies)
    is_verified = user.get("is_logged_in") and str(user.get("email_verified", True)).lower() == "true"
    return email_credential(user["email"]) if is_verified and isinstance(user.get("email"), str) else None

"""People, their sign-in links, and the audit log."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any, TypedDict

from annotator.model.labels import OWNER
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import Person, Role
from annotator.project.handle import ProjectHandle
from annotator.project.operations import AuditEntry, operation
from annotator.store import people
from annotator.store.settings import put_setting, setting

MOST_LINKS = 50


class User(TypedDict):
    name: str
    role: Role
    groups: list[str]
    email: str | None
    can_sign_in: bool


def link_credential(token: str) -> str:
    return "link:" + sha256(token.encode()).hexdigest()


def email_credential(email: str) -> str:
    return "email:" + email.strip().lower().encode().hex()


def identify(project: ProjectHandle, credential: str | None) -> Person | None:
    """The person whom a credential belongs to. Every request asks again, so revoking takes effect at once."""
    generation, known = project.db.caches.get("credentials", (None, {}))
    if generation != project.db.generation:
        generation, everyone = project.db.generation, people.people(project.db).values()
        known = {
            each: p
            for p in everyone
            for each in (*p.links, *([email_credential(p.email)] if p.email else ()))
        }
        project.db.caches["credentials"] = generation, known
    person: Person | None = known.get(credential)
    return person


@operation("writes")
def note_sign_in(project: ProjectHandle, name: str, how: str) -> None:
    people.record(project.db, name, "sign-in", how)


@operation("writes")
def set_address(project: ProjectHandle, url: str) -> None:
    """Where the app was last served, for the links that commands print."""
    put_setting(project.db, "url", url)


@operation("reads")
def users(project: ProjectHandle) -> list[User]:
    """The project's people, and whether each can sign in."""
    return [
        {
            "name": p.name,
            "role": p.role,
            "groups": list(p.groups),
            "email": p.email,
            "can_sign_in": bool(p.links or p.email),
        }
        for p in people.people(project.db).values()
    ]


@operation("creates", audit=AuditEntry("access", ["name"], same_commit=True))
def add_user(
    project: ProjectHandle,
    name: str,
    *,
    role: Role = "reviewer",
    groups: Sequence[str] = (),
    email: str | None = None,
) -> str:
    """Adds a person and returns their sign-in link. Only the link's hash is stored."""
    with project.db.label_lock:
        if name != name.strip() or not name:
            raise AnnotatorError("A person's name cannot be empty, or start or end with a space.")
        if name in people.people(project.db):
            raise AnnotatorError(
                "A person named {name} already exists. Choose another name.", name=quoted(name)
            )
        _put(project, Person(name, role, tuple(groups), email))
        return new_link(project, name)


@operation("writes", audit=AuditEntry("access", ["name"], same_commit=True))
def change_user(
    project: ProjectHandle,
    name: str,
    *,
    role: Role | None = None,
    groups: Sequence[str] | None = None,
    email: str | None = None,
) -> None:
    """Changes a person's role, groups or e-mail address. What is left as None stays as it is."""
    with project.db.label_lock:
        known = _person(project, name)
        changed = replace(
            known, role=role or known.role, groups=known.groups if groups is None else tuple(groups)
        )
        _put(project, changed if email is None else replace(changed, email=email or None))


@operation("writes", audit=AuditEntry("access", ["name"], same_commit=True))
def new_link(project: ProjectHandle, name: str = OWNER) -> str:
    """Returns another sign-in link. Earlier links go on working, so that open tabs can save after a restart."""
    token = secrets.token_urlsafe(32)
    with project.db.label_lock:
        known = _person(project, name)
        _put(project, replace(known, links=(*known.links[1 - MOST_LINKS :], link_credential(token))))
    return f"{setting(project.db, 'url', 'http://127.0.0.1:8501/')}?token={token}"


@operation("writes", audit=AuditEntry("revocation", ["name"], same_commit=True))
def revoke(project: ProjectHandle, name: str) -> None:
    """Ends a person's links and their company sign-in. Their labels stay."""
    with project.db.label_lock:
        _put(project, replace(_person(project, name), links=(), email=None))


@operation("reads")
def audit_log(project: ProjectHandle, count: int = 1000) -> list[dict[str, Any]]:
    """Sign-ins, imports, exports, deletions and changes of access, the newest first."""
    return people.audit_log(project.db, count)


def _person(project: ProjectHandle, name: str) -> Person:
    if person := people.people(project.db).get(name):
        return person
    raise AnnotatorError("There is nobody named {name}.", name=quoted(name))


def _put(project: ProjectHandle, person: Person) -> None:
    others = {name: other for name, other in people.people(project.db).items() if name != person.name}
    if person.role not in ("owner", "reviewer", "viewer") or (
        person.name == OWNER and person.role != "owner"
    ):
        raise AnnotatorError("A role is owner, reviewer or viewer, and the first owner stays one.")
    if person.email and any(
        email_credential(o.email or "") == email_credential(person.email) for o in others.values()
    ):
        raise AnnotatorError("Someone else already has that e-mail address.")
    people.put_people(project.db, (people.people(project.db) | {person.name: person}).values())

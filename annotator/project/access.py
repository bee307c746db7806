"""People, their sign-in links, and the audit log."""

import copy
import secrets
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any, Self, TypedDict

from annotator.model.labels import OWNER
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import Person, Role
from annotator.project.base import ProjectBase, operation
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


class Access(ProjectBase):
    @property
    def id(self) -> str:
        return self.db.project_id

    def identify(self, credential: str | None) -> Person | None:
        """Asked anew on every request, so that revoking takes effect at once."""
        generation, known = self.db.kept.get("credentials", (None, {}))
        if generation != self.db.generation:
            generation, everyone = self.db.generation, people.people(self.db).values()
            known = {
                each: p
                for p in everyone
                for each in (*p.links, *([email_credential(p.email)] if p.email else ()))
            }
            self.db.kept["credentials"] = generation, known
        person: Person | None = known.get(credential)
        return person

    def acting_as(self, person: Person) -> Self:
        """The open project as one person may use it: only their role's operations, and only their groups' text."""
        view = copy.copy(self)
        view.actor = person
        return view

    @operation
    def note_sign_in(self, name: str, how: str) -> None:
        people.record(self.db, name, "sign-in", how)

    @operation
    def set_address(self, url: str) -> None:
        """Where the app was last served, for the links that commands print."""
        put_setting(self.db, "url", url)

    @operation
    def users(self) -> list[User]:
        return [
            {
                "name": p.name,
                "role": p.role,
                "groups": list(p.groups),
                "email": p.email,
                "can_sign_in": bool(p.links or p.email),
            }
            for p in people.people(self.db).values()
        ]

    @operation
    def add_user(
        self, name: str, *, role: Role = "reviewer", groups: Sequence[str] = (), email: str | None = None
    ) -> str:
        """Returns their sign-in link. Only its hash is kept."""
        with self.db.label_lock:
            if name != name.strip() or not name or name in people.people(self.db):
                raise AnnotatorError(
                    "A person needs a name of their own, and {name} is not one.", name=quoted(name)
                )
            self._put(Person(name, role, tuple(groups), email))
            return self.new_link(name)

    @operation
    def change_user(
        self,
        name: str,
        *,
        role: Role | None = None,
        groups: Sequence[str] | None = None,
        email: str | None = None,
    ) -> None:
        with self.db.label_lock:
            known = self._person(name)
            changed = replace(
                known, role=role or known.role, groups=known.groups if groups is None else tuple(groups)
            )
            self._put(changed if email is None else replace(changed, email=email or None))

    @operation
    def new_link(self, name: str = OWNER) -> str:
        """Earlier links go on working, so that open tabs can save after a restart."""
        token = secrets.token_urlsafe(32)
        with self.db.label_lock:
            known = self._person(name)
            self._put(replace(known, links=(*known.links[1 - MOST_LINKS :], link_credential(token))))
        return f"{setting(self.db, 'url', 'http://127.0.0.1:8501/')}?token={token}"

    @operation
    def revoke(self, name: str) -> None:
        """Ends all of their links and their company sign-in. Their labels stay."""
        with self.db.label_lock:
            self._put(replace(self._person(name), links=(), email=None))

    @operation
    def audit_log(self, count: int = 1000) -> list[dict[str, Any]]:
        """Sign-ins, imports, exports, deletions and changes of access, the newest first."""
        return people.audit_log(self.db, count)

    def _person(self, name: str) -> Person:
        if person := people.people(self.db).get(name):
            return person
        raise AnnotatorError("There is nobody named {name}.", name=quoted(name))

    def _put(self, person: Person) -> None:
        others = {name: other for name, other in people.people(self.db).items() if name != person.name}
        if person.role not in ("owner", "reviewer", "viewer") or (
            person.name == OWNER and person.role != "owner"
        ):
            raise AnnotatorError("A role is owner, reviewer or viewer, and the first owner stays one.")
        if person.email and any(
            email_credential(o.email or "") == email_credential(person.email) for o in others.values()
        ):
            raise AnnotatorError("Someone else already has that e-mail address.")
        people.put_people(self.db, (people.people(self.db) | {person.name: person}).values())

"""Who a sign-in token belongs to."""

import secrets
from functools import cached_property

from annotator.model.labels import OWNER
from annotator.project.base import ProjectBase
from annotator.project.folder import write_private


class Access(ProjectBase):
    @cached_property
    def owner_token(self) -> str:
        """It outlives the server, so that open tabs can save after a restart. Deleting the file revokes it."""
        path = self.path / "owner.key"
        if not path.exists():
            write_private(path, secrets.token_urlsafe(32))
        return path.read_text(encoding="utf-8").strip()

    @property
    def id(self) -> str:
        return self.db.project_id

    @property
    def cookie_name(self) -> str:
        # Cookies ignore the port, so each project needs a name of its own.
        return f"annotator-{self.id[:12]}"

    def identify(self, token: str | None) -> str | None:
        return OWNER if token and secrets.compare_digest(token.encode(), self.owner_token.encode()) else None

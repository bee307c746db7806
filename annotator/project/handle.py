"""The first argument of every function in this package: a project, and who is using it."""

from pathlib import Path
from typing import Self

from annotator.model.labels import OWNER
from annotator.model.people import Person
from annotator.project.files import ProjectFiles, storage_faults
from annotator.project.folder import Folder
from annotator.store.database import Database
from annotator.store.restrictions import Hidden, hidden_from


class ProjectHandle:
    def __init__(self, files: ProjectFiles, actor: Person | None = None) -> None:
        self.files = files
        # None is whoever has the folder itself: a command, or a Python program.
        self.actor = actor
        self._held: list[bool] = []

    @classmethod
    def at(cls, path: str | Path | None) -> Self:
        return cls(ProjectFiles(Folder(path)))

    def acting_as(self, person: Person) -> ProjectHandle:
        """The same project as one person may use it: only their role's operations, and only their groups' text."""
        return ProjectHandle(self.files, person)

    @property
    def folder(self) -> Folder:
        return self.files.folder

    @property
    def path(self) -> Path:
        return self.folder.path

    @property
    def db(self) -> Database:
        if self.files.db is None:
            raise RuntimeError("The project's files are open only during an operation.")
        return self.files.db

    @property
    def is_open_here(self) -> bool:
        return self.files.db is not None

    @property
    def id(self) -> str:
        return self.db.project_id

    @property
    def actor_name(self) -> str:
        return self.actor.name if self.actor else OWNER

    @property
    def is_owner(self) -> bool:
        return self.actor is None or self.actor.role == "owner"

    @property
    def hidden(self) -> Hidden:
        return hidden_from(self.db, self.actor.groups) if self.actor and not self.is_owner else Hidden()

    def __enter__(self) -> Self:
        """Keeps the files open across calls, unless a server has them."""
        with storage_faults():
            self._held.append(self.files.acquire(create=True) is None)
        return self

    def __exit__(self, *_: object) -> None:
        if self._held.pop():
            self.files.release()

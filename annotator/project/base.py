"""Opening a project for a call, or passing the call to the server that has it open."""

import inspect
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Self

from filelock import Timeout

from annotator.metrics.refresh import prepare
from annotator.model.faults import storage_fault
from annotator.model.labels import OWNER
from annotator.model.messages import AnnotatorError
from annotator.model.people import Person
from annotator.project.folder import Folder, ServerAddress
from annotator.project.forwarding import forward
from annotator.project.permissions import ALLOWED, AUDITED
from annotator.project.turns import Turns
from annotator.store.database import STORAGE_FAULTS, Database
from annotator.store.imports import undo_unfinished_imports
from annotator.store.mending import given_up_files, reopen_files
from annotator.store.people import record
from annotator.store.restrictions import Hidden, hidden_from, hiding
from annotator.store.rewriting import finish_rewrite

WAIT_SECONDS = 120


# The methods that a server runs for other processes.
OPERATIONS: dict[str, Callable[..., Any]] = {}


class ProjectBase:
    def __init__(self, path: str | Path | None = None) -> None:
        self.folder = Folder(path)
        self._db: Database | None = None
        self._users = 0
        self._opening = threading.Lock()
        self._held: list[bool] = []
        self._turns = Turns()
        self._write_failed = threading.Event()
        # None is whoever has the folder itself: a command, or a Python program.
        self.actor: Person | None = None

    @property
    def actor_name(self) -> str:
        return self.actor.name if self.actor else OWNER

    @property
    def is_owner(self) -> bool:
        return self.actor is None or self.actor.role == "owner"

    @property
    def hidden(self) -> Hidden:
        return hidden_from(self.db, self.actor.groups) if self.actor and not self.is_owner else Hidden()

    def _run_here[R](self, method: Callable[..., R], args: tuple[Any, ...], kwargs: dict[str, Any]) -> R:
        name = method.__name__
        if self._turns.is_inside:
            return method(self, *args, **kwargs)
        if self.actor and not self.is_owner and name not in ALLOWED[self.actor.role]:
            raise AnnotatorError("Your role does not allow this.")
        with self._turns.shared(), self._mended(), hiding(self.db, self.hidden):
            result = method(self, *args, **kwargs)
            if name in AUDITED and not kwargs.get("dry_run"):
                action, shown = AUDITED[name]
                (call := inspect.signature(method).bind(self, *args, **kwargs)).apply_defaults()
                given = call.arguments
                record(
                    self.db,
                    self.actor_name,
                    action,
                    " ".join(_short(given[each]) for each in shown if given.get(each)),
                )
            return result

    @contextmanager
    def _mended(self) -> Iterator[None]:
        """Puts right what an earlier failed write left, so that a server goes on once there is room again."""
        try:
            if self._write_failed.is_set():
                self._write_failed.clear()
                if given_up_files(self.db):
                    with self._turns.alone():
                        reopen_files(self.db)
                undo_unfinished_imports(self.db)
            yield
        except STORAGE_FAULTS:
            self._write_failed.set()
            raise

    @property
    def path(self) -> Path:
        return self.folder.path

    @property
    def db(self) -> Database:
        if self._db is None:
            raise RuntimeError("The project's files are open only during an operation.")
        return self._db

    @property
    def is_open_here(self) -> bool:
        return self._db is not None

    def __enter__(self) -> Self:
        """Keeps the files open across calls, unless a server has them."""
        with self._storage_faults():
            self._held.append(self._acquire(create=True) is None)
        return self

    def __exit__(self, *_: object) -> None:
        if self._held.pop():
            self._release()

    def _acquire(self, create: bool) -> ServerAddress | None:
        deadline = time.monotonic() + WAIT_SECONDS
        with self._opening:
            while self._db is None:
                self.folder.prepare(create)
                with suppress(Timeout):
                    self.folder.lock.acquire(timeout=0.02)
                    self._open()
                    break
                if address := self.folder.server():
                    return address
                if time.monotonic() > deadline:
                    raise AnnotatorError(
                        "Another program is still using {folder}. Try again later.", folder=self.path
                    )
            self._users += 1
        return None

    def _open(self) -> None:
        try:
            self.folder.announce(None)
            self._db = Database(self.path)
            finish_rewrite(self._db)
            prepare(self._db)
            undo_unfinished_imports(self._db)
        except BaseException:
            self._close()
            raise

    def _release(self) -> None:
        with self._opening:
            self._users -= 1
            if not self._users:
                self._close()

    def _close(self) -> None:
        db, self._db = self._db, None
        try:
            if db:
                db.close()
        finally:
            self.folder.lock.release()

    @contextmanager
    def _storage_faults(self) -> Iterator[None]:
        try:
            yield
        except STORAGE_FAULTS as error:
            raise storage_fault(error) from error


def _short(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_short, value[:20]))
    return str(getattr(value, "name", None) or Path(value).name)


def operation[S: "ProjectBase", **P, R](
    method: Callable[Concatenate[S, P], R],
) -> Callable[Concatenate[S, P], R]:
    """Runs the method with the files open, in this process or in the server. Its result must be plain JSON."""
    OPERATIONS[method.__name__] = method

    @wraps(method)
    def run(self: S, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with self._storage_faults():
            if address := self._acquire(
                create=method.__name__ in ("import_files", "add_question", "add_user")
            ):
                arguments = dict(inspect.signature(method).bind(self, *args, **kwargs).arguments)
                del arguments["self"]
                result: R = forward(address, method.__name__, arguments)
                return result
            try:
                return self._run_here(method, args, kwargs)
            finally:
                self._release()

    return run

"""Opening a project's files in this process, unless a server has them open."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import Timeout

from annotator.metrics.refresh import prepare
from annotator.model.faults import storage_fault
from annotator.model.messages import AnnotatorError
from annotator.project.folder import Folder, ServerAddress
from annotator.project.read_write_lock import ReadWriteLock
from annotator.store.database import STORAGE_FAULTS, Database
from annotator.store.imports import undo_unfinished_imports
from annotator.store.linking import link_if_outdated
from annotator.store.mending import given_up_files, reopen_files
from annotator.store.rewriting import finish_rewrite, holds_deleted_text, rewrite
from annotator.store.splits import finish_split

WAIT_SECONDS = 120


class ProjectFiles:
    """The first user opens the files, and the last one closes them."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.db: Database | None = None
        self.lock = ReadWriteLock()
        self._users = 0
        self._opening = threading.Lock()
        self._write_failed = threading.Event()

    def acquire(self, create: bool) -> ServerAddress | None:
        """Returns the address of the server that has the files. Otherwise they are open until `release`."""
        deadline = time.monotonic() + WAIT_SECONDS
        with self._opening:
            while self.db is None:
                self.folder.prepare(create)
                with suppress(Timeout):
                    self.folder.lock.acquire(timeout=0.02)
                    self._open()
                    break
                if address := self.folder.server():
                    return address
                if time.monotonic() > deadline:
                    raise AnnotatorError(
                        "Another program is still using {folder}. Try again later.", folder=self.folder.path
                    )
            self._users += 1
        return None

    def release(self) -> None:
        with self._opening:
            self._users -= 1
            if not self._users:
                self._close()

    @contextmanager
    def in_use(self, db: Database) -> Iterator[None]:
        """Around one operation. Repairs what an earlier failed write left, so a server recovers from a full disk."""
        with self.lock.shared():
            try:
                if self._write_failed.is_set():
                    self._write_failed.clear()
                    if given_up_files(db):
                        with self.lock.exclusive():
                            reopen_files(db)
                    undo_unfinished_imports(db)
                    finish_split(db)
                yield
            except STORAGE_FAULTS:
                self._write_failed.set()
                raise

    def _open(self) -> None:
        try:
            self.folder.announce(None)
            self.folder.finish_restore()
            self.folder.remove_leftovers()
            finish_rewrite(self.folder.path)
            self.db = Database(self.folder.path)
            link_if_outdated(self.db)
            if holds_deleted_text(self.folder.path):
                rewrite(self.db, prepare)
            prepare(self.db)
            undo_unfinished_imports(self.db)
            finish_split(self.db)
        except BaseException:
            self._close()
            raise

    def _close(self) -> None:
        db, self.db = self.db, None
        try:
            if db:
                db.close()
        finally:
            self.folder.lock.release()


@contextmanager
def storage_faults() -> Iterator[None]:
    """Turns a full disk, a read-only folder or a damaged file into an error that names the cause."""
    try:
        yield
    except STORAGE_FAULTS as error:
        raise storage_fault(error) from error

"""Making one import of two files all or nothing.

A transaction can write to only one file. So imported labels carry the import's id and commit first, and
those whose import never reached the data file are taken out again.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from annotator.model.labels import now
from annotator.store.database import Database
from annotator.store.scores import forget_scores
from annotator.store.spool import Spool


@dataclass
class Import:
    id: str
    revision: int
    labels: Spool
    changed: bool = False
    affects_all: bool = False


class _NothingToKeep(Exception):
    pass


@contextmanager
def importing(db: Database, files: list[str], dry_run: bool) -> Iterator[Import]:
    with db.import_lock:
        # Labels that a failed import could not take back would pass for ones that are already there.
        undo_unfinished_imports(db)
        revision = db.value("SELECT coalesce(max(revision), 0) + 1 FROM data.imports")
        current = Import(uuid.uuid4().hex, revision, Spool(db, "labels.label_history"))
        try:
            with db.transaction():
                yield current
                if dry_run or not (current.changed or current.labels.count):
                    raise _NothingToKeep
                row = {"revision": revision, "id": current.id, "time": now(), "files": files}
                db.insert("data.imports", [{**row, "affects_all": current.affects_all}])
                if current.labels.count:
                    with db.label_lock, db.transaction():
                        current.labels.load()
                db.is_committing_import = True
        except _NothingToKeep:
            pass
        finally:
            db.generation += 1
            db.is_committing_import = False
            try:
                current.labels.discard()
            finally:
                undo_unfinished_imports(db)


def undo_unfinished_imports(db: Database) -> None:
    """Removes labels whose import never committed. Does nothing while another thread is importing."""
    unfinished = (
        "FROM labels.label_history WHERE import_id NOT IN (SELECT id FROM data.imports) AND import_id > ''"
    )
    if not db.import_lock.acquire(blocking=False):
        return
    try:
        if db.value(f"SELECT count(*) {unfinished}"):
            with db.score_lock, db.label_lock:
                forget_scores(db)
                db.execute(f"DELETE {unfinished}")
    finally:
        db.import_lock.release()

"""Copying a project's files table by table, for backups and to shed deleted text.

A purge changes both files, and a deleted row stays in its file's free blocks. So it works on copies, and copies those
again. Renaming their folder commits it: from then on, whoever next opens the project puts them in place.
"""

import shutil
import tempfile
import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from annotator.store.database import Database
from annotator.store.migrate import attach

ORIGINALS = ("data", "labels")
_FILES = (*ORIGINALS, "scores")
_COMMITTED = "purge.ready"
# Version 0.1 deleted rows in place, and left this file until it had rewritten the others.
_UNFINISHED_IN_PLACE = "purge.pending"


def copy_out(db: Database, name: str, target: Path) -> None:
    """As of one moment, while others go on writing."""
    alias = f"copy_{uuid.uuid4().hex}"
    attach(db.cursor, target, alias)
    try:
        with db.transaction():
            db.execute(f"COPY FROM DATABASE {name} TO {alias}")
        db.execute(
            f"CHECKPOINT {alias}"
        )  # On a full disk this fails, where DETACH might leave rows in the log.
    finally:
        db.execute(f"DETACH {alias}")


def rewrite(db: Database, change: Callable[[Database], None]) -> None:
    """Makes a change whole or not at all, and leaves no trace of what it deleted. Nobody else may be using the files.

    `change` gets a copy of the project with an empty scores file, which it must prepare.
    """
    with tempfile.TemporaryDirectory(dir=db.scratch) as folder:
        drafts, finished = Path(folder, "drafts"), Path(folder, "finished")
        for each in (drafts, finished):
            each.mkdir(mode=0o700)
        for name in ORIGINALS:
            copy_out(db, name, drafts / f"{name}.duckdb")
        with closing(Database(drafts)) as draft:
            change(draft)
            for name in _FILES:
                copy_out(draft, name, finished / f"{name}.duckdb")
        shutil.rmtree(drafts)
        db.close_writer()
        try:
            for name in _FILES:
                db.execute(f"DETACH {name}")
            finished.rename(db.folder / _COMMITTED)
        finally:
            attach_again(db)


def attach_again(db: Database) -> None:
    """If a committed purge cannot be put in place, the files stay detached, since a write to them would be lost."""
    db.forget()  # Also lets go of the search index, whose files Windows cannot delete while they are mapped.
    finish_rewrite(db.folder)
    attached = {name for (name,) in db.rows("SELECT database_name FROM duckdb_databases()")}
    for name in _FILES:
        if name not in attached:
            attach(db.cursor, db.folder / f"{name}.duckdb", name)


def finish_rewrite(folder: Path) -> None:
    """While no file of the project is attached. Each step can be repeated after a kill."""
    if not (committed := folder / _COMMITTED).exists():
        return
    for file in list(committed.iterdir()):
        (folder / f"{file.name}.wal").unlink(missing_ok=True)
        file.replace(folder / file.name)
    if (index := folder / "search").exists():
        shutil.rmtree(index)  # It holds text, so a failure must not pass for a finished purge.
    for pattern in ("*.backup", "recording-*", _UNFINISHED_IN_PLACE):
        for file in folder.glob(pattern):
            file.unlink()
    committed.rmdir()


def holds_deleted_text(folder: Path) -> bool:
    return (folder / _UNFINISHED_IN_PLACE).exists()

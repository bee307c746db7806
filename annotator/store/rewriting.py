"""Copying a project's files table by table, for backups and to shed deleted text."""

import shutil
import uuid
from pathlib import Path

from annotator.store.database import Database
from annotator.store.migrate import attach, attach_or_create

ORIGINALS = ("data", "labels")
_PENDING = "purge.pending"


def copy_out(db: Database, name: str, target: Path) -> None:
    """As of one moment, while others go on writing."""
    alias = f"copy_{uuid.uuid4().hex}"
    attach(db.cursor, target, alias)
    try:
        with db.transaction():
            db.execute(f"COPY FROM DATABASE {name} TO {alias}")
    finally:
        db.execute(f"DETACH {alias}")


def promise_rewrite(db: Database) -> None:
    """If the process dies after the rows are deleted, the next one to open the project finishes the job."""
    (db.folder / _PENDING).touch(mode=0o600)


def finish_rewrite(db: Database) -> None:
    """A deleted row stays in its file's free blocks, so each file is written anew. Nobody else may be using them."""
    if not (db.folder / _PENDING).exists():
        return
    db.close_writer()
    for name in (*ORIGINALS, "scores"):
        path, fresh = db.folder / f"{name}.duckdb", db.scratch / f"fresh-{name}.duckdb"
        fresh.unlink(missing_ok=True)
        if name in ORIGINALS:
            copy_out(db, name, fresh)
        db.execute(f"CHECKPOINT {name}; DETACH {name}")
        try:
            fresh.replace(path) if name in ORIGINALS else path.unlink()
        finally:
            attach_or_create(db.cursor, path, name)
    db.caches.clear()
    db.generation += 1
    if (index := db.folder / "search").exists():
        shutil.rmtree(index)  # It holds text, so a failure must not pass for a finished purge.
    for pattern in ("*.backup", "recording-*"):
        for file in db.folder.glob(pattern):
            file.unlink()
    (db.folder / _PENDING).unlink()

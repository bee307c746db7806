"""Going on without a restart after a write has failed, as on a full disk."""

import duckdb

from annotator.store.database import Database
from annotator.store.rewriting import attach_again

_PROBES = {"data": "format", "labels": "format", "scores": "state"}


def given_up_files(db: Database) -> list[str]:
    """After a failed checkpoint DuckDB refuses every use of that file, though its log still holds every commit."""
    found = []
    for name, table in _PROBES.items():
        try:
            db.rows(f"FROM {name}.{table}")
        except duckdb.Error:
            found.append(name)
    return found


def reopen_files(db: Database) -> None:
    """Nobody else may be using the files."""
    db.close_writer()
    for name in given_up_files(db):
        db.execute(f"DETACH DATABASE IF EXISTS {name}")
    attach_again(db)

"""Brings a DuckDB file up to this release's format."""

import shutil
from pathlib import Path

import duckdb

from annotator.model.messages import AnnotatorError

MIGRATIONS = Path(__file__).parent / "migrations"


def attach(connection: duckdb.DuckDBPyConnection, path: Path, name: str) -> None:
    literal = str(path).replace("'", "''")
    connection.execute(f"ATTACH '{literal}' AS {name}")
    path.chmod(0o600)


def attach_current(connection: duckdb.DuckDBPyConnection, folder: Path, name: str) -> None:
    path, steps = folder / f"{name}.duckdb", sorted((MIGRATIONS / name).glob("*.sql"))
    version = 0
    if path.exists():
        attach(connection, path, name)
        [(version,)] = connection.execute(f"SELECT version FROM {name}.format").fetchall()
        if version == len(steps):
            return
        if version > len(steps):
            raise AnnotatorError(
                "{folder} was saved by a newer rag-annotator. Upgrade to open it; nothing was changed.",
                folder=folder,
            )
        connection.execute(f"CHECKPOINT {name}; DETACH {name}")
    _migrate(connection, path, version, steps)
    attach(connection, path, name)


def _migrate(connection: duckdb.DuckDBPyConnection, path: Path, version: int, steps: list[Path]) -> None:
    """Works on a copy, because a kill after a schema change can leave a file that will not open."""
    draft = path.parent / "tmp" / path.name
    if version:
        shutil.copy(path, path.with_suffix(f".v{version}.backup"))
        shutil.copy(path, draft)
    attach(connection, draft, "draft")
    script = "\n".join(step.read_text(encoding="utf-8") for step in steps[version:])
    connection.execute(
        f"""USE draft; BEGIN; {script}
        CREATE OR REPLACE TABLE format AS SELECT {len(steps)} AS version;
        COMMIT; CHECKPOINT draft; USE memory; DETACH draft"""
    )
    draft.replace(path)

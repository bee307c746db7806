"""Brings a DuckDB file up to this release's format."""

import shutil
from pathlib import Path

import duckdb

from annotator.model.messages import AnnotatorError

MIGRATIONS = Path(__file__).parent / "migrations"


def attach(connection: duckdb.DuckDBPyConnection, path: Path, name: str) -> None:
    literal = str(path).replace("'", "''")
    # DuckDB scans each row group on one core, so small groups let a query on the scores use several.
    connection.execute(f"ATTACH '{literal}' AS {name}" + " (ROW_GROUP_SIZE 16384)" * (name == "scores"))
    path.chmod(0o600)


def attach_or_create(connection: duckdb.DuckDBPyConnection, path: Path, name: str) -> None:
    """A new file is made elsewhere first, because a kill can leave one without its header."""
    if not path.exists():
        attach(connection, draft := path.parent / "tmp" / path.name, "draft")
        connection.execute("DETACH draft")
        draft.replace(path)
    attach(connection, path, name)


def attach_current(connection: duckdb.DuckDBPyConnection, folder: Path, name: str) -> None:
    """Attaches a file, and migrates it if need be. The data file must be attached first."""
    path, steps = folder / f"{name}.duckdb", sorted((MIGRATIONS / name).glob("*.sql"))
    version = 0
    if path.exists():
        version = _attach_unless_newer(connection, path, name, len(steps))
        if version == len(steps):
            return
        connection.execute(f"CHECKPOINT {name}; DETACH {name}")
    elif _is_lost(connection, path):
        raise AnnotatorError(
            "{file} is missing. Put it back, or restore a backup into a new folder.", file=path
        )
    _migrate(connection, path, version, steps)
    attach(connection, path, name)


def _attach_unless_newer(connection: duckdb.DuckDBPyConnection, path: Path, name: str, latest: int) -> int:
    """Returns the file's version."""
    try:
        attach(connection, path, name)
        [(version,)] = connection.execute(f"SELECT version FROM {name}.format").fetchall()
        if version <= latest:
            return int(version)
    except duckdb.IOException as error:
        if "newer version of DuckDB" not in str(error):
            raise
    # Closing would fold the newer release's logs into its files.
    connection.execute("PRAGMA disable_checkpoint_on_shutdown")
    raise AnnotatorError(
        "{folder} was saved by a newer rag-annotator. Upgrade to open it; nothing was changed.",
        folder=path.parent,
    )


def _is_lost(connection: duckdb.DuckDBPyConnection, path: Path) -> bool:
    """Whether a missing file once existed. Creating it anew would hide the loss, and drop imported labels."""
    if path.stem == "data":
        return path.with_stem("labels").exists()
    return bool(connection.execute("FROM data.imports LIMIT 1").fetchall())


def _migrate(connection: duckdb.DuckDBPyConnection, path: Path, version: int, steps: list[Path]) -> None:
    """Works on a copy, because a kill after a schema change can leave a file that will not open."""
    draft = path.parent / "tmp" / path.name
    if version:
        shutil.copy(path, draft)
        draft.replace(path.with_suffix(f".v{version}.backup"))  # Renamed into place, so never partial.
        shutil.copy(path, draft)
    attach(connection, draft, "draft")
    script = "\n".join(step.read_text(encoding="utf-8") for step in steps[version:])
    connection.execute(
        f"""USE draft; BEGIN; {script}
        CREATE OR REPLACE TABLE format AS SELECT {len(steps)} AS version;
        COMMIT; CHECKPOINT draft; USE memory; DETACH draft"""
    )
    draft.replace(path)

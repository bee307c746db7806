"""Backup and restore."""

import tempfile
import zipfile
import zlib
from pathlib import Path

from annotator.model.messages import AnnotatorError
from annotator.project.files import storage_faults
from annotator.project.folder import check_writable, deliver
from annotator.project.handle import ProjectHandle
from annotator.project.operations import AuditEntry, operation
from annotator.store.database import Database
from annotator.store.rewriting import ORIGINALS, copy_out


@operation("writes", audit=AuditEntry("export", ["output"]))
def backup(project: ProjectHandle, output: str | Path) -> None:
    """One file with everything that cannot be derived. People can go on labelling; imports wait."""
    check_writable(Path(output), project.path)
    with tempfile.TemporaryDirectory(dir=project.db.scratch) as folder:
        with project.db.import_lock:
            for name in ORIGINALS:
                copy_out(project.db, name, Path(folder, f"{name}.duckdb"))
        (draft := Path(folder, "backup")).touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name in ORIGINALS:
                archive.write(Path(folder, f"{name}.duckdb"), f"{name}.duckdb")
        deliver(draft, Path(output))


def restore(project: ProjectHandle, backup: str | Path) -> None:
    """Into a folder that holds no project yet. The backup is checked before anything is put there."""
    _check_vacant(project)
    is_new = not (project.path / "lock").exists()
    with storage_faults():
        project.folder.prepare(create=True)
        try:
            with project.folder.lock, tempfile.TemporaryDirectory(dir=project.path) as folder:
                _check_vacant(project)
                _unpack(backup, Path(folder))
                for name in reversed(ORIGINALS):  # The data file comes last, since it marks a project.
                    Path(folder, f"{name}.duckdb").replace(project.path / f"{name}.duckdb")
        finally:
            if is_new and not any(project.path.glob("*.duckdb")):
                (project.path / "lock").unlink(missing_ok=True)  # It would pass for an empty project.


def _check_vacant(project: ProjectHandle) -> None:
    """What is left of a damaged project may be newer than the backup."""
    if any(any(project.path.glob(f"{name}.duckdb*")) for name in (*ORIGINALS, "scores")):
        raise AnnotatorError(
            "{folder} already holds a project. Restore into a new folder, with --project.",
            folder=project.path,
        )


def _unpack(backup: str | Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(backup) as archive:
            for name in ORIGINALS:
                archive.extract(f"{name}.duckdb", folder)
    except (zipfile.BadZipFile, KeyError, EOFError, RuntimeError, zlib.error) as error:
        raise AnnotatorError("{file} is not a whole backup.", file=backup) from error
    Database(folder).close()

"""Backup and restore."""

import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from annotator.model.messages import AnnotatorError
from annotator.project.files import storage_faults
from annotator.project.folder import Folder, check_writable, deliver
from annotator.project.handle import ProjectHandle
from annotator.project.operations import AuditEntry, operation
from annotator.store.database import Database
from annotator.store.rewriting import ORIGINALS, copy_out


@operation("writes", audit=AuditEntry("export", ["output"]))
def backup(project: ProjectHandle, output: str | Path) -> None:
    """Writes one file with everything that cannot be derived. People can go on labelling; imports wait."""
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
    """Restores a backup into this project's folder, which must hold no project yet. The backup is checked first."""
    _check_vacant(project)
    folder, is_new = project.folder, not (project.path / "lock").exists() or project.folder.unpacking.exists()
    with storage_faults():
        folder.prepare(create=True)
        # Before the lock is made, and gone after it: a lock alone would pass for an empty project.
        folder.unpacking.mkdir(mode=0o700, exist_ok=True)
        try:
            with folder.lock:
                _check_vacant(project)
                _restore_from(backup, folder)
        finally:
            if is_new and not _holds_project(project):
                (project.path / "lock").unlink(missing_ok=True)
            with suppress(OSError):
                folder.unpacking.rmdir()


def _restore_from(backup: str | Path, folder: Folder) -> None:
    try:
        _empty(folder.unpacking)
        _unpack(backup, folder.unpacking)
        folder.unpacking.rename(folder.unpacked)
    except BaseException:
        _empty(folder.unpacking)
        raise
    folder.finish_restore()


def _empty(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    for member in folder.iterdir():
        shutil.rmtree(member) if member.is_dir() else member.unlink()


def _holds_project(project: ProjectHandle) -> bool:
    """A part of a project counts too, since what is left of a damaged one may be newer than the backup."""
    has_files = any(any(project.path.glob(f"{name}.duckdb*")) for name in (*ORIGINALS, "scores"))
    return has_files or project.folder.unpacked.exists()


def _check_vacant(project: ProjectHandle) -> None:
    if _holds_project(project):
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

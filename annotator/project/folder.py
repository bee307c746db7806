"""A project's folder, and who may open its files."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from annotator.model.messages import AnnotatorError

_DATABASES = ("data.duckdb", "labels.duckdb", "scores.duckdb")
_OWN_FILES = (*_DATABASES, *(f"{name}.wal" for name in _DATABASES), "lock", "server.json")
_DRAFT_NOTE = ".draft-path"


@dataclass(frozen=True)
class ServerAddress:
    """Where the running server takes calls, and the secret that they need."""

    host: str
    port: int
    secret: str
    base: str = ""
    has_tls: bool = False


@contextmanager
def _replacing(path: Path, notes: Path) -> Iterator[Path]:
    """Gives a private file beside `path` to write, so that a full disk or a kill leaves the old one as it was.

    A note in the folder `notes` says where that draft is, for `Folder.remove_leftovers`.
    """
    draft = path.with_name(f"{path.name[:40]}.{secrets.token_hex(4)}.draft")
    try:
        (notes / _DRAFT_NOTE).write_bytes(os.fsencode(draft))
        draft.touch(mode=0o600, exist_ok=False)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
    (notes / _DRAFT_NOTE).unlink()


def deliver(finished: Path, output: Path) -> None:
    """Moves a file or a folder's files, each whole or not at all, even to another disk.

    `finished` is in a temporary folder inside the project's `tmp`.
    """
    if finished.is_dir():
        output.mkdir(mode=0o700, exist_ok=True)
        for member in sorted(finished.iterdir()):
            deliver(member, output / member.name)
    elif output.exists() and not output.is_file():  # A pipe or a device cannot be replaced.
        with finished.open("rb") as source, output.open("wb") as sink:
            shutil.copyfileobj(source, sink)
    else:
        with _replacing(output.resolve(), finished.parent) as draft:
            shutil.move(finished, draft)


def check_writable(output: Path, project: Path, may_be_folder: bool = False) -> None:
    if (output.is_dir() and not may_be_folder) or not output.parent.is_dir():
        raise AnnotatorError("Cannot write {file}: name a file in a folder that exists.", file=output)
    target = output.resolve()
    if target.name.lower() in _OWN_FILES and target.parent.samefile(
        project
    ):  # macOS and Windows ignore case.
        raise AnnotatorError("{file} is part of the project. Choose another name.", file=output)


class Folder:
    def __init__(self, path: str | Path | None) -> None:
        self.path = (
            Path(path or os.environ.get("ANNOTATOR_PROJECT") or "annotator-project").expanduser().resolve()
        )
        # A backup is unpacked and checked in the first. Renaming that to the second commits the restore.
        self.unpacking, self.unpacked = self.path / "tmp.restoring", self.path / "restore.pending"
        self._address = self.path / "server.json"
        # The system releases this lock when its process dies, so it is never stale.
        self.lock: BaseFileLock = FileLock(self.path / "lock", mode=0o600, thread_local=False)

    def prepare(self, create: bool) -> None:
        is_begun = (self.path / "lock").exists() and not self.unpacking.exists()
        if is_begun or (self.path / "data.duckdb").exists():
            self._check_access()
            return
        if not create:
            raise AnnotatorError(
                "There is no project in {folder}. Start one with `annotator import FILE`, or name it with --project.",
                folder=self.path,
            )
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(self.path.iterdir()):
            self.path.chmod(0o700)

    def _check_access(self) -> None:
        for path in (self.path, *(self.path / name for name in (*_DATABASES, "lock"))):
            if not os.access(path, os.W_OK) and path.exists():
                raise AnnotatorError(
                    "{file} is read-only, or belongs to another user. Even reading a project writes to it, "
                    "so allow that or work on a copy.",
                    file=path,
                )

    def finish_restore(self) -> None:
        """Moves a checked backup's files into place, if a restore got that far. The caller holds the lock."""
        if self.unpacked.exists():
            for name in ("labels.duckdb", "data.duckdb"):
                with suppress(FileNotFoundError):  # It was moved before a kill.
                    (self.unpacked / name).replace(self.path / name)
            shutil.rmtree(self.unpacked)

    def remove_leftovers(self) -> None:
        """Deletes the copies of the project's text that a killed process left. The caller holds the lock."""
        for note in self.path.glob(f"tmp/**/{_DRAFT_NOTE}"):
            with suppress(OSError, ValueError):  # The draft's disk may be gone by now.
                if (draft := Path(os.fsdecode(note.read_bytes()))).suffix == ".draft":
                    draft.unlink()
        # Version 0.1 unpacked a backup into a folder such as tmp8f3k_2ab. A project would have a lock beside its data.
        unpacked_earlier = (file.parent for file in self.path.glob("tmp????????/data.duckdb"))
        for folder in (self.unpacking, *unpacked_earlier):
            if folder.exists() and not (folder / "lock").exists():
                shutil.rmtree(folder)

    def server(self) -> ServerAddress | None:
        """The address in `server.json`. It can be trusted only while another process has the lock."""
        try:
            return ServerAddress(**json.loads(self._address.read_text(encoding="utf-8")))
        except FileNotFoundError, ValueError, TypeError:  # A power cut can leave anything in it.
            return None

    def announce(self, address: ServerAddress | None) -> None:
        if address:
            with _replacing(self._address, self.path / "tmp") as draft:
                draft.write_text(json.dumps(asdict(address)), encoding="utf-8")
        else:
            self._address.unlink(missing_ok=True)

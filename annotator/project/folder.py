"""A project's folder, and who may open its files."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from annotator.model.messages import AnnotatorError


@dataclass(frozen=True)
class ServerAddress:
    """Where the running server takes calls, and the secret that they need."""

    host: str
    port: int
    secret: str
    base: str = ""
    has_tls: bool = False


def write_private(path: Path, text: str) -> None:
    draft = path.with_name(f"{path.name}.draft")
    with os.fdopen(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8"
    ) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def check_writable(output: Path, project: Path, may_be_folder: bool = False) -> None:
    if (output.is_dir() and not may_be_folder) or not output.parent.is_dir():
        raise AnnotatorError("Cannot write {file}: name a file in a folder that exists.", file=output)
    if output.resolve() in (
        project / name for name in ("data.duckdb", "labels.duckdb", "scores.duckdb", "lock", "server.json")
    ):
        raise AnnotatorError("{file} is part of the project. Choose another name.", file=output)


class Folder:
    def __init__(self, path: str | Path | None) -> None:
        self.path = (
            Path(path or os.environ.get("ANNOTATOR_PROJECT") or "annotator-project").expanduser().resolve()
        )
        self._address = self.path / "server.json"
        # The system releases this lock when its process dies, so it is never stale.
        self.lock: BaseFileLock = FileLock(self.path / "lock", mode=0o600, thread_local=False)

    def prepare(self, create: bool) -> None:
        if (self.path / "lock").exists() or (self.path / "data.duckdb").exists():
            return
        if not create:
            raise AnnotatorError(
                "There is no project in {folder}. Start one with `annotator import FILE`, or name it with --project.",
                folder=self.path,
            )
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(self.path.iterdir()):
            self.path.chmod(0o700)

    def server(self) -> ServerAddress | None:
        """It holds only while another process has the lock."""
        try:
            return ServerAddress(**json.loads(self._address.read_text(encoding="utf-8")))
        except FileNotFoundError:
            return None

    def announce(self, address: ServerAddress | None) -> None:
        if address:
            write_private(self._address, json.dumps(asdict(address)))
        else:
            self._address.unlink(missing_ok=True)

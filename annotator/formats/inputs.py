"""What an import reads: files, folders, globs and uploads."""

import glob
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePath
from typing import BinaryIO

from annotator.model.messages import AnnotatorError


@dataclass(frozen=True)
class InputFile:
    path: Path
    # An upload stays in memory, so that nothing reaches the disk before it is masked.
    data: bytes | None = field(default=None, repr=False)
    # For a file that was not named itself: the folder that held it, or the name shared by its glob's files.
    folder: Path | None = None
    group: str | None = None

    @cached_property
    def name(self) -> str:
        return self.path.relative_to(self.folder).as_posix() if self.folder else self.path.name

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def _unzipped(self) -> PurePath:
        return PurePath(self.path.stem if self.is_gzipped else self.path.name)

    @property
    def suffix(self) -> str:
        return self._unzipped.suffix.lower()

    @cached_property
    def stem(self) -> str:
        return self._unzipped.stem

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.data is None else io.BytesIO(self.data)


def expand(names: Sequence[str | Path | InputFile]) -> list[InputFile]:
    files = (
        file for name in names for file in ([name] if isinstance(name, InputFile) else _matching(Path(name)))
    )
    return list({file.path.resolve(): file for file in files}.values())


def _matching(path: Path) -> Iterator[InputFile]:
    if path.is_dir():
        yield from _within(path)
    elif path.exists():
        yield InputFile(path)
    elif found := _glob(path):
        group = _shared_start([InputFile(match).stem for match in found]).rstrip("-_. ")
        yield from (InputFile(match, group=group or found[0].resolve().parent.name) for match in found)
    else:
        raise AnnotatorError("There is no file {file}.", file=path)


def _glob(pattern: Path) -> list[Path]:
    matches = map(Path, glob.glob(str(pattern), recursive=True))  # noqa: PTH207 (it may be absolute)
    return sorted(match for match in matches if match.is_file())


def _within(folder: Path) -> Iterator[InputFile]:
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        if path.is_file() and not is_hidden and not (path.parent / "labels.duckdb").exists():
            yield InputFile(path, folder=folder)


def _shared_start(names: list[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in same)

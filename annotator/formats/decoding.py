"""Opening a file as text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from charset_normalizer import from_bytes

from annotator.formats.limits import MEGABYTE
from annotator.model.messages import AnnotatorError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise AnnotatorError("{file} cannot be read: {cause}.", file=path.name, cause=cause) from error


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    unreadable = AnnotatorError(
        "{file} is not text in one encoding (UTF-8, UTF-16, GBK or Windows-1252). Save it as UTF-8.",
        file=path.name,
    )
    with open_bytes(path) as file:
        head = file.read(MEGABYTE)
        if len(head) == MEGABYTE:  # The sample must not end inside a character.
            head = head[: max(head.rfind(b"\n"), head.rfind(b'"'))]
        match = from_bytes(head, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False).best()
        if match is None:
            raise unreadable
        file.seek(0)
        try:
            yield io.TextIOWrapper(file, match.encoding.replace("utf_8", "utf_8_sig"), newline="")
        except UnicodeDecodeError as error:
            raise unreadable from error

"""Opening a file as text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TextIO, cast

from charset_normalizer import from_bytes

from annotator.formats.inputs import InputFile
from annotator.formats.limits import MEGABYTE, RECORD_SIZE, too_large
from annotator.formats.rows import at_line
from annotator.model.messages import AnnotatorError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
# Characters to read at a time. Larger pieces fall out of the processor's cache.
BLOCK = 1 << 16


@contextmanager
def open_bytes(source: InputFile) -> Iterator[BinaryIO]:
    try:
        with source.open() as file:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=file)) if source.is_gzipped else file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise AnnotatorError("{file} cannot be read: {cause}.", file=source.name, cause=cause) from error


def read_whole(source: InputFile, limit: int) -> bytes:
    with open_bytes(source) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise too_large(limit).at(source.name)
    return data


def text_lines(source: InputFile) -> Iterator[str]:
    with open_text(source) as file:
        for number, line in enumerate(iter(lambda: file.readline(RECORD_SIZE + 1), ""), 1):
            if len(line) > RECORD_SIZE:
                raise too_large().at(at_line(source.name, number))
            yield line


def _encoding_of(head: bytes) -> str | None:
    # Other text is hardly ever valid UTF-8, but short UTF-8 is often guessed to be GBK. NULs mark UTF-16.
    if b"\0" not in head:
        with suppress(UnicodeDecodeError):
            head.decode("utf_8")
            return "utf_8"
    match = from_bytes(head, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    return match.encoding if match else None


@contextmanager
def open_text(source: InputFile) -> Iterator[TextIO]:
    unreadable = AnnotatorError(
        "{file} is not text in one encoding (UTF-8, UTF-16, GBK or Windows-1252). Save it as UTF-8.",
        file=source.name,
    )
    with open_bytes(source) as file:
        head = file.read(MEGABYTE)
        if len(head) == MEGABYTE:  # The sample must not end inside a character.
            head = head[: max(head.rfind(b"\n"), head.rfind(b'"'))]
        if (encoding := _encoding_of(head)) is None:
            raise unreadable
        file.seek(0)
        try:
            yield io.TextIOWrapper(file, encoding.replace("utf_8", "utf_8_sig"), newline="")
        except UnicodeDecodeError as error:
            raise unreadable from error

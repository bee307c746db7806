"""JSON values from a file, one at a time, each with its line: JSON Lines, an array, or one document."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from annotator.formats import limits
from annotator.formats.decoding import BLOCK, open_text
from annotator.formats.inputs import InputFile
from annotator.formats.rows import Row, at_line
from annotator.model.messages import AnnotatorError

DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)  # A bare NaN is a missing value.
# Sets that a chat model wrote are often saved with their code fence.
_BLANK = re.compile(r"(?:[\s\ufeff]+|```\w*)*")


def json_rows(source: InputFile) -> Iterator[Row]:
    with open_text(source) as file:
        for line, value in _Reader(file, source.name).values():
            place = at_line(source.name, line)
            if not isinstance(value, dict):
                raise AnnotatorError("a record must be a JSON object, in braces.").at(place)
            yield Row(place, value)


class _Reader:
    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._position, self._line = "", 0, 1

    def values(self) -> Iterator[tuple[int, Any]]:
        # Only the first value can be a whole document.
        limit = limits.RECORD_SIZE if ".jsonl" in self._name.lower() else limits.DOCUMENT_SIZE
        while mark := self._peek():
            if mark == "[":
                yield from self._array()
            else:
                yield self._line, self._value(limit)
            limit = limits.RECORD_SIZE

    @property
    def _place(self) -> str:
        return at_line(self._name, self._line)

    def _array(self) -> Iterator[tuple[int, Any]]:
        self._position += 1
        while (mark := self._peek()) != "]":
            if not mark:
                raise AnnotatorError("the file ends before its list does.").at(self._place)
            yield self._line, self._value(limits.RECORD_SIZE)
            if self._peek() == ",":
                self._position += 1
        self._position += 1

    def _peek(self) -> str:
        """The next character that is not whitespace, or "" at the end of the file."""
        while True:
            blank = _BLANK.match(self._text, self._position)
            self._advance(blank.end() if blank else self._position)
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def _advance(self, end: int) -> None:
        self._line += self._text.count("\n", self._position, end)
        self._position = end

    def _read_more(self, limit: int = limits.RECORD_SIZE) -> bool:
        held = len(self._text) - self._position
        room = limit + 1 - held
        more = self._file.read(min(max(BLOCK, 3 * held), room))
        more += self._file.readline(
            min(BLOCK, room - len(more))
        )  # A record cut in two would be parsed twice.
        if more:
            self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)

    def _value(self, limit: int) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if cut_short and len(self._text) - self._position > limit:
                    raise limits.too_large(limit).at(self._place) from error
                if not (cut_short and self._read_more(limit)):
                    raise self._invalid(error).at(self._place) from error
            except RecursionError as error:
                raise limits.too_deep().at(self._place) from error
            except ValueError as error:
                raise AnnotatorError("a number has too many digits.").at(self._place) from error
            else:
                self._advance(end)
                return value

    def _invalid(self, error: json.JSONDecodeError) -> AnnotatorError:
        line = self._line + self._text.count("\n", self._position, error.pos)
        return AnnotatorError(
            "this is not valid JSON: {cause} (noticed at line {line}, near {text}).",
            cause=error.msg.removesuffix(" at"),
            line=line,
            text=json.dumps(
                self._text[max(self._position, error.pos - 20) : error.pos + 20], ensure_ascii=False
            ),
        )

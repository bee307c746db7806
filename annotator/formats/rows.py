"""A record of a file on its way in, with the place to blame."""

from dataclasses import dataclass
from typing import Any, Literal

from annotator.model.messages import Message

Kind = Literal["corpus", "questions", "run", "labels"]
# Later kinds refer to earlier ones.
KINDS: tuple[Kind, ...] = ("corpus", "questions", "run", "labels")

Fields = dict[str, Any]


@dataclass(slots=True)
class Row:
    place: Message
    fields: Fields


def at_line(file: str, line: int) -> Message:
    return Message("{file}, line {line}", file=file, line=line)


def is_blank(value: object) -> bool:
    return not value and (value is None or isinstance(value, str | list | dict))

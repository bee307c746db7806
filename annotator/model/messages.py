"""Sentences for people. They read as English, and keep their template so that a page can translate them."""

from typing import Self


class Message(str):
    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values) if values else template)
        message.template, message.values = template, values
        return message


class AnnotatorError(Exception):
    """Something that the user can put right. The message names the cause."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.message = Message(template, **values)
        super().__init__(self.message)

    def at(self, place: object) -> AnnotatorError:
        return AnnotatorError("{place}: {problem}", place=place, problem=self.message)


def shortened(text: object, limit: int) -> str:
    whole = str(text).replace("\n", " ")
    return whole if len(whole) <= limit else f"{whole[:limit]}…"


def quoted(text: object, limit: int = 60) -> str:
    """A user's value, short enough for a message."""
    return f'"{shortened(text, limit)}"'

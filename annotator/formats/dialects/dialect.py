"""What a dialect is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from annotator.formats.mapping import ColumnMapping
from annotator.formats.rows import Fields, Kind, Row, Table
from annotator.model.messages import AnnotatorError


@dataclass(frozen=True)
class Flat:
    """One row a record, so its columns are mapped like any table's, and `adjust` adds what is particular."""

    name: str
    matches: Callable[[Table], bool]
    tool: str = "imported"
    adjust: Callable[[Fields, ColumnMapping], None] | None = None
    arrange: Callable[[Table, ColumnMapping], None] | None = None


@dataclass(frozen=True)
class Shaped:
    """Records are put together from several rows, or taken out of one document."""

    name: str
    matches: Callable[[Table], bool]
    kind: Kind
    read: Callable[[Table], Iterator[Row]]
    # The dialect's rows may give a question's id without its text.
    ids_suffice: bool = False


def member(row: Row, name: str, expected: type, holder: Fields | None = None) -> Any:
    """A list or an object that the dialect requires. Absent means empty."""
    value = (row.fields if holder is None else holder).get(name)
    if value is None:
        return expected()
    if not isinstance(value, expected):
        problem = AnnotatorError(
            "field {field}: it is not in the shape that this kind of file has.", field=name
        )
        raise problem.at(row.place)
    return value


def objects(row: Row, name: str, holder: Fields | None = None) -> list[Fields]:
    return [member(row, name, dict, {name: each}) for each in member(row, name, list, holder)]


def whole_passages(texts: Any) -> Any:
    """Gold that a generator gave as entire chunks, not as the words that matter."""
    listed = [texts] if isinstance(texts, str) else texts
    if not isinstance(listed, list):
        return texts
    return [
        {"quote": text, "whole_chunk": True} if isinstance(text, str) and text.strip() else text
        for text in listed
    ]


def split_turns(messages: list[Fields]) -> Fields:
    """A conversation as its earlier turns, its last question and the answer to that."""
    roles = {"human": "user", "ai": "assistant", "agent": "assistant"}
    turns = [
        {
            "role": roles.get(role := str(m.get("role") or m.get("speaker") or m.get("type")), role),
            "content": text,
        }
        for m in messages
        if (text := m.get("content") or m.get("text"))
    ]
    last = max((index for index, turn in enumerate(turns) if turn["role"] == "user"), default=None)
    if last is None:
        return {}
    answers = [turn["content"] for turn in turns[last:] if turn["role"] == "assistant"]
    return {
        "history": turns[:last],
        "question": turns[last]["content"],
        **({"answer": answers[-1]} if answers else {}),
    }

"""Columns by name, by a dotted path into nested records, or numbered as in context_*."""

import re
from collections.abc import Iterator
from typing import Any

from annotator.formats.cells import literal
from annotator.formats.rows import Fields, Table, is_blank
from annotator.text.forms import plain

NUMBERED = re.compile(r"(.+?)(\d{1,3})")


def pick(fields: Fields, path: str) -> Any:
    """A path that passes through a list gives a list."""
    if path in fields:
        return fields[path]
    if path.endswith("*"):
        found = (
            (int(m[2]), v) for n, v in fields.items() if (m := NUMBERED.fullmatch(n)) and m[1] == path[:-1]
        )
        return [value for _, value in sorted(found, key=lambda pair: pair[0]) if not is_blank(value)]
    return _descend(fields, path.replace("[]", "").replace("[", ".").replace("]", "").split("."))


def _descend(value: Any, steps: list[str]) -> Any:
    if not steps:
        return value
    if isinstance(value, str):
        value = literal(value, lenient=True)
    if isinstance(value, list):
        if re.fullmatch(r"-?\d+", steps[0]):
            return (
                _descend(value[int(steps[0])], steps[1:])
                if -len(value) <= int(steps[0]) < len(value)
                else None
            )
        found = [_descend(member, steps[steps[0] == "*" :]) for member in value]
        return found if any(member is not None for member in found) else None
    if isinstance(value, dict):
        # A name may itself hold dots.
        for length in range(len(steps), 0, -1):
            if (name := ".".join(steps[:length])) in value:
                return _descend(value[name], steps[length:])
    return None


def resolve(table: Table, wanted: str) -> str | None:
    """The column or path that the user means, if this table has it."""
    if wanted in table.columns or any(not is_blank(pick(row.fields, wanted)) for row in table.head):
        return wanted
    return next((column for column in table.columns if plain(column) == plain(wanted)), None)


def nested_paths(table: Table, through_lists: bool = True) -> list[str]:
    def walk(value: Any, path: str, room: int) -> Iterator[str]:
        for member in value[:3] if isinstance(value, list) and through_lists else [value]:
            if isinstance(member, dict) and room:
                for name, inner in list(member.items())[:50]:
                    yield f"{path}.{name}"
                    yield from walk(inner, f"{path}.{name}", room - 1)

    rows = table.head[:20]
    return list(
        dict.fromkeys(
            path for row in rows for name, value in row.fields.items() for path in walk(value, name, 3)
        )
    )

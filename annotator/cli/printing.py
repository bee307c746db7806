"""Output. Users' text can carry terminal escapes, so control characters are shown and never sent."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

lazy from rich.cells import cell_len

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: object) -> str:
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", str(text))


def say(text: object = "") -> None:
    print(harmless(text), flush=True)


def warn(text: object) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def say_json(document: object) -> None:
    say(json.dumps(document, ensure_ascii=False, indent=2, allow_nan=False))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[harmless(cell).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say(
            "  ".join(
                cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
            ).rstrip()
        )


def some(ids: Sequence[str], most: int = 20) -> str:
    return (", ".join(ids[:most]) or "none") + (f" and {len(ids) - most} more" if len(ids) > most else "")

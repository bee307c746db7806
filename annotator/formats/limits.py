"""Limits on input, far above real use. Past them a file is refused before it can exhaust memory."""

from typing import Any

from annotator.model.messages import AnnotatorError

MEGABYTE = 1 << 20

RECORD_SIZE = 16 * MEGABYTE
# A JSON file that is one object, and a workbook, must be read whole.
DOCUMENT_SIZE = 128 * MEGABYTE
NESTING = 40
CHUNKS_PER_RESPONSE = 5000
UPLOAD_MEGABYTES = 500
WORKBOOK_CELLS = 10_000_000


def too_deep() -> AnnotatorError:
    return AnnotatorError("the record is nested more than {limit} levels deep.", limit=NESTING)


def too_large(limit: int = RECORD_SIZE) -> AnnotatorError:
    return AnnotatorError(
        "the record is larger than the limit of {limit} MB. Save one record a line, as JSON Lines.",
        limit=limit // MEGABYTE,
    )


def nests_too_deep(value: Any, room: int = NESTING) -> bool:
    if not isinstance(value, dict | list):
        return False
    members = value.values() if isinstance(value, dict) else value
    return room == 0 or any(nests_too_deep(m, room - 1) for m in members if isinstance(m, dict | list))


def text_size(value: Any) -> int:
    if isinstance(value, dict | list):
        return sum(map(text_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 1

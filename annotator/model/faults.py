"""What to tell a person when a file could not be written or read."""

import re

from annotator.model.messages import AnnotatorError

# DuckDB passes on the system's words, but not its number.
_NO_ROOM = re.compile("No space left on device|not enough space on the disk|quota exceeded")


def storage_fault(error: Exception) -> AnnotatorError:
    if _NO_ROOM.search(str(error)):
        return AnnotatorError(
            "The disk is full. Free some space and try again; what was saved before is safe. ({cause})",
            cause=error,
        )
    return AnnotatorError("A file could not be written or read: {cause}", cause=error)

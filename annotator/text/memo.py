"""Remembering what was worked out from a text."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock

# Room for one very large card. Counting entries would not bound memory, since texts differ so much in size.
MOST_CHARACTERS = 3_000_000
_ENTRY = 200


class TextMemo[T]:
    """Wraps a function of one text, and forgets the oldest results first."""

    def __init__(self, work: Callable[[str], T], room: int = MOST_CHARACTERS) -> None:
        self._work, self._room = work, room
        self._kept: OrderedDict[str, T] = OrderedDict()
        self._lock = Lock()

    def __call__(self, text: str) -> T:
        if (result := self._kept.get(text)) is not None:
            return result
        result = self._work(text)
        with self._lock:
            if text not in self._kept:
                self._kept[text] = result
                self._room -= len(text) + _ENTRY
            while self._room < 0:
                self._room += len(self._kept.popitem(last=False)[0]) + _ENTRY
        return result

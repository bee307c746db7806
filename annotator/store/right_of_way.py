"""Letting a save go ahead of bulk work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class RightOfWay:
    """Bulk work pauses during a save, which would otherwise wait for the interpreter lock after each query."""

    LONGEST_PAUSE, SHORTEST_TURN = 0.04, 0.005

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._takers = 0
        self._next_pause = 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        with self._changed:
            self._takers += 1
        try:
            yield
        finally:
            with self._changed:
                self._takers -= 1
                if not self._takers:
                    self._changed.notify_all()

    def give(self) -> None:
        """Called by bulk work. Pauses while a save runs, but never so long that the bulk work starves."""
        if self._takers and time.monotonic() > self._next_pause:
            with self._changed:
                if not self._changed.wait_for(lambda: not self._takers, self.LONGEST_PAUSE):
                    self._next_pause = time.monotonic() + self.SHORTEST_TURN

"""Serving the requests that arrive together in one batch, such as several people's saves in one commit."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast


@dataclass(eq=False)
class _Place:
    request: Any
    turn: threading.Event = field(default_factory=threading.Event)
    is_served: bool = False
    result: Any = None


class GroupCommit:
    """The first thread to wait does the work of all that wait behind it, so a slow batch makes the next one larger."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._places: list[_Place] = []

    def join[T, R](self, request: T, work: Callable[[list[T]], R]) -> R:
        """Returns the result of the batch that held this request."""
        own = _Place(request)
        with self._lock:
            self._places.append(own)
            if self._places[0] is own:
                own.turn.set()
        own.turn.wait()
        if not own.is_served:
            served = [own]
            try:
                served = self._serve(self._places[:], work)
            finally:
                with self._lock:
                    del self._places[: len(served)]
                    for place in (*served, *self._places[:1]):
                        place.turn.set()
        return cast("R", own.result)

    def _serve[T, R](self, places: list[_Place], work: Callable[[list[T]], R]) -> list[_Place]:
        try:
            result = work([place.request for place in places])
        except Exception:
            if len(places) == 1:
                raise
            return self._serve(places[:1], work)  # One person's fault must not fail another's request.
        for place in places:
            place.is_served, place.result = True, result
        return places

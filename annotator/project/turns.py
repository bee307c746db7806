"""Operations run side by side, except one that replaces the files, and those that are cheaper together."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running = 0
        self._is_closed = False
        self._thread = threading.local()

    @property
    def is_inside(self) -> bool:
        """Whether this thread is already running an operation, which is now calling another."""
        return bool(getattr(self._thread, "is_inside", False))

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_closed)
            self._running += 1
        self._thread.is_inside = True
        try:
            yield
        finally:
            self._thread.is_inside = False
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def if_alone(self, work: Callable[[], None]) -> None:
        """From inside `shared`: does brief work if no other operation is running, and lets none begin meanwhile."""
        with self._changed:
            if self._running == 1:
                work()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """From inside `shared`: waits for the others to finish, and holds back new ones."""
        with self._changed:
            self._running -= 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._is_closed)
            self._is_closed = True
            self._changed.wait_for(lambda: not self._running)
        try:
            yield
        finally:
            with self._changed:
                self._running += 1
                self._is_closed = False
                self._changed.notify_all()


@dataclass(eq=False)
class _Place:
    request: Any
    turn: threading.Event = field(default_factory=threading.Event)
    is_served: bool = False
    result: Any = None


class Line:
    """The first in line does the work of everyone behind it, so a slow batch makes the next one larger."""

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

"""Operations share a project's files. One that replaces the files needs them to itself."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class ReadWriteLock:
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
    def exclusive(self) -> Iterator[None]:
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

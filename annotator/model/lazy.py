"""A value that is worked out when first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """Python 3.11's `cached_property` takes one lock for all instances, so a save would wait for bulk work."""

    def __init__(self, work_out: Callable[[Any], T]) -> None:
        self._work_out = work_out

    def __get__(self, instance: Any, owner: object = None) -> T:
        value = instance.__dict__[self._work_out.__name__] = self._work_out(instance)
        return value

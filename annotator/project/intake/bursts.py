"""Running each step of a pipeline on several records in a row, which keeps its code in the processor's cache."""

from collections.abc import Iterable, Iterator
from itertools import islice

# Few, since one record may hold 16 MB.
BURST = 12


def in_bursts[T](items: Iterable[T]) -> Iterator[T]:
    """The same items. A fault still comes after all those before it, so the first in a file is the one told."""
    remaining = iter(items)
    while True:
        burst: list[T] = []
        try:
            burst.extend(islice(remaining, BURST))
        except Exception:
            yield from burst
            raise
        if not burst:
            return
        yield from burst

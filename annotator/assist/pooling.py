"""Running slow calls side by side without losing any that finished."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor


def run_all[T](
    calls: Sequence[Callable[[], T]],
    workers: int,
    take: Callable[[int, T], None],
    tick: Callable[[int], None],
) -> None:
    """`take` gets each call's place and result, even if another call fails or `tick` stops the work.

    `tick` gets the place of each call once all up to it are taken.
    """
    if workers == 1:
        for place, call in enumerate(calls):
            take(place, call())
            tick(place)
        return
    pool, taken = ThreadPoolExecutor(workers), 0
    futures = [pool.submit(call) for call in calls]
    try:
        for place, future in enumerate(futures):
            take(place, future.result())
            taken = place + 1
            tick(place)
    finally:
        # Calls under way already cost money, so their results are awaited and kept.
        pool.shutdown(cancel_futures=True)
        for place, future in list(enumerate(futures))[taken:]:
            if not future.cancelled() and not future.exception():
                take(place, future.result())

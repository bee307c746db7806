"""Seeded kills that land inside an operation, however busy the machine is.

A kill after a random time would mostly miss. So a rehearsal notes each line of the watched code and how long it
takes, and each kill waits for one of these steps and then for a part of its time, which is spent inside DuckDB.
"""

import os
import random
import signal
import sys
import threading
import time
from dataclasses import dataclass, replace
from itertools import count, pairwise
from pathlib import Path


@dataclass(frozen=True)
class Fuse:
    """Called in the server before it starts. Without a `step` it only keeps the log."""

    log: Path
    # The function that must still be running, and the start of the dotted names of those whose lines are steps.
    operation: str
    watched: tuple[str, ...]
    step: int | None = None
    delay: float = 0

    def __call__(self):
        log, steps = self.log.open("w", buffering=1), count()
        lit_by = set()

        def die():
            os.kill(os.getpid(), signal.SIGKILL)

        def in_step(frame, event, _):
            if event == "line":
                log.write(f"{time.monotonic()}\n")
                if next(steps) == self.step:
                    lit_by.add(threading.get_ident())
                    threading.Timer(self.delay, die).start() if self.delay else die()
            return in_step

        def in_operation(frame, event, _):
            if event == "return" and threading.get_ident() in lit_by:
                die()  # It was faster than in the rehearsal.
            return in_operation

        def on_call(frame, *_):
            name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
            return (
                in_operation if name == self.operation else in_step if name.startswith(self.watched) else None
            )

        threading.settrace(on_call)
        sys.settrace(on_call)

    @property
    def times(self):
        return [float(line) for line in self.log.read_text().split()]

    def planned(self, kills, seed):
        """After the rehearsal: the first step, the last, and others by chance, half of them weighted by time."""
        chance, lengths = random.Random(seed), [abs(b - a) for a, b in pairwise(self.times)]
        between = chance.sample(range(len(lengths)), kills // 2 - 1)
        within = chance.choices(range(len(lengths)), [length**0.5 for length in lengths], k=kills // 2 - 1)
        return [replace(self, step=step) for step in (0, len(lengths), *between)] + [
            replace(self, step=step, delay=chance.random() * lengths[step]) for step in within
        ]

    def went_off_in(self, server):
        return server.wait().code == -signal.SIGKILL and len(self.times) > self.step

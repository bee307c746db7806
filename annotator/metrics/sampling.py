"""Which reviewed questions may stand for a run."""

import numpy as np
from numpy.typing import NDArray

from annotator.metrics.reports import Sample

Mask = NDArray[np.bool_]

FEWEST_RANDOM = 20


def choose_sample(pending: Mask, drawn_at_random: Mask) -> tuple[Sample, Mask]:
    """Both are in the seeded order.

    People look at failures first, and carried labels favour unchanged answers. Only an unbroken start of
    the order, or a declared random draw, is free of that.
    """
    if not pending.any():
        return "all", ~pending
    random = (drawn_at_random & ~pending) | (np.cumsum(pending) == 0)
    return ("random", random) if random.sum() >= FEWEST_RANDOM else ("chosen", ~pending)

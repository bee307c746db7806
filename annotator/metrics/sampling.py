"""Which reviewed questions may stand for a run."""

import numpy as np
from numpy.typing import NDArray

from annotator.metrics.reports import Sample

Mask = NDArray[np.bool_]

FEWEST_RANDOM = 20


def usable_rows(
    on_labels: Mask, pending: Mask, drawn_at_random: Mask, scored: Mask, always: bool
) -> tuple[Sample | None, Mask]:
    """All are in the seeded order. Questions that do not rest `on_labels` need no sample, and always count.

    A metric that is `always` from labels names its sample even before it has a score.
    """
    usable = ~on_labels
    if not (always or (on_labels & scored).any()):
        return None, np.ones_like(usable)
    kind, reviewed = choose_sample(pending[on_labels], drawn_at_random[on_labels])
    # A few chosen questions must not cast doubt on the many that came with their gold.
    if kind == "chosen" and (usable & scored).sum() >= FEWEST_RANDOM:
        return None, usable
    usable[on_labels] = reviewed
    return kind, usable


def choose_sample(pending: Mask, drawn_at_random: Mask) -> tuple[Sample, Mask]:
    """People look at failures first, and carried labels favour unchanged answers.

    Only an unbroken start of the order, or a declared random draw, is free of that.
    """
    if not pending.any():
        return "all", ~pending
    random = (drawn_at_random & ~pending) | (np.cumsum(pending) == 0)
    return ("random", random) if random.sum() >= FEWEST_RANDOM else ("chosen", ~pending)

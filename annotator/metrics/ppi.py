"""Prediction-powered inference with power tuning (PPI++, arXiv 2311.01453).

Predictions on the unlabelled questions move the sample's mean only as far as they track the labels on the
sample. So a useless or hostile predictor gets a weight near zero, and a biased one is corrected.
"""

import math
from typing import NamedTuple

import numpy as np

from annotator.metrics.intervals import Floats

# Predictions that vary far more in the sample than outside it would add noise, and are then ignored.
_MOST_VARIANCE = 1.02


class Correction(NamedTuple):
    # What to add to the sample's mean.
    shift: float = 0.0
    # The variance that is left, as a share of the sample's own.
    variance_left: float = 1.0


def correction(labels: Floats, predictions: Floats, unlabelled: Floats) -> Correction:
    """The first two cover the random sample. NaN is a metric that does not apply, or no prediction."""
    sampled, rest = len(labels), len(unlabelled)
    together = np.concatenate([predictions, unlabelled])
    if not rest or sampled < 3 or np.isnan(labels).all() or np.isnan(together).all():
        return Correction()
    errors, guesses = _deviations(labels), _deviations(together)
    inside, outside = guesses[:sampled], guesses[sampled:]
    if min(errors.var(), guesses.var()) < 1e-12:
        return Correction()
    best = float((errors * inside).mean() / ((1 + sampled / rest) * guesses.var(ddof=1)))
    weight = min(1.0, max(0.0, best))
    # The weight was fitted on the same sample, which costs it one degree of freedom.
    variance = (errors - weight * inside).var() / (sampled - 1) + (weight * outside).var() / rest
    left = float(variance / (errors.var() / sampled))
    shift = weight * float(outside.mean() - inside.mean())
    return Correction(shift, left) if weight and left < _MOST_VARIANCE else Correction()


def _deviations(values: Floats) -> Floats:
    """Each question's pull on a mean that only some of them count for."""
    counts = ~np.isnan(values)
    return np.where(counts, values - values[counts].mean(), 0) / float(counts.mean())


def items_to_add(half_width: float, wanted: float, sampled: int, total: int, left: float = 1.0) -> int | None:
    """How many more of `total` questions narrow an interval to ± `wanted`. None if all of them would not.

    `left` is that of the correction behind `half_width`.
    """
    if half_width <= wanted:
        return 0
    explained = min(1.0, (1 - left) / (1 - sampled / total)) if sampled < total else 0.0
    room = wanted**2 * left / (half_width**2 * sampled) - explained / total
    needed = math.ceil((1 - explained) / room) if room > 0 else math.inf
    return max(1, int(needed) - sampled) if needed <= total else None

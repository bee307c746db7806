"""The difference between two runs on the same questions. Every test is seeded."""

import math
from collections.abc import Sequence

import numpy as np

from annotator.metrics.intervals import Floats, Z

DRAWS = 10_000
RESAMPLES, LARGEST_RESAMPLE = 500, 1000


def difference_interval(
    differences: Floats, shift: float = 0, variance_left: float = 1
) -> tuple[float, float]:
    """Agresti and Min's interval: half an imagined win, half a loss and one tie keep it from collapsing."""
    changed = differences[differences != 0]
    size = float((changed**2).mean()) if len(changed) else 1.0
    count = len(differences) + 2
    centre = float(differences.sum()) / count
    spread = max(0.0, float((differences**2).sum()) - count * centre**2) * variance_left
    half, mean = Z * math.sqrt(spread + size) / count, float(differences.mean())
    return min(mean, centre - half) + shift, max(mean, centre + half) + shift


def sign_flip_p(differences: Floats) -> float:
    """How often the two runs' scores, swapped at random, differ by as much."""
    sizes, counts = np.unique(np.abs(differences[differences != 0]).round(9), return_counts=True)
    observed = abs(float(differences.sum()))
    # With so many different sizes, or so many changes of which none stands out, their sum is normal.
    if len(sizes) > 60 or (len(sizes) and (differences**2).sum() > 2000 * sizes[-1] ** 2):
        return math.erfc(observed / math.sqrt(2 * float((differences**2).sum())))
    flipped = (2 * np.random.default_rng(0).binomial(counts, 0.5, (DRAWS, len(sizes))) - counts) @ sizes
    return (1 + int((np.abs(flipped) >= observed - 1e-6).sum())) / (1 + DRAWS)


def quantile_difference(base: Floats, new: Floats, quantile: float) -> tuple[float, float, float | None]:
    """The interval and the p-value, by resampling the questions."""
    # Smaller resamples spread more widely, by a known factor.
    size = min(len(base), LARGEST_RESAMPLE)
    rows = np.random.default_rng(0).integers(len(base), size=(RESAMPLES, size))
    whole = np.quantile(new, quantile) - np.quantile(base, quantile)
    resampled = np.quantile(new[rows], quantile, axis=1) - np.quantile(base[rows], quantile, axis=1)
    changes = whole + (resampled - whole) * math.sqrt(size / len(base))
    low, high = np.quantile(changes, [0.025, 0.975])
    p = 2 * (1 + min(int((changes <= 0).sum()), int((changes >= 0).sum()))) / (1 + RESAMPLES)
    # A few questions resample into too narrow a range to tell anything.
    return float(low), float(high), min(1.0, p) if len(base) * (1 - quantile) >= 5 else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false alarm among them stays at the nominal level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = corrected[index] = min(1.0, max(highest, p_values[index] * (len(p_values) - place)))
    return corrected

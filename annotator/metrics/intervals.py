"""95% intervals. They describe further questions like the ones counted."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float, float]

Z = 1.959963984540054
# Weight of the prior belief that scores are all-or-nothing, which keeps a run of equal scores honest.
_PRIOR_SPREAD = 0.5


def share_interval(
    values: Floats, weights: Floats | None = None, shift: float = 0, variance_left: float = 1
) -> Interval:
    """Wilson's interval, with the sample size scaled by how much less the scores vary than coin flips do.

    For scores of 0 and 1 it is exactly Wilson's. The last two arguments are a `ppi.Correction`.
    """
    count = len(values)
    relative = 1.0 if weights is None else weights / weights.mean()
    mean = min(1.0, float((values * relative).mean()))
    spread = float((((values - mean) * relative) ** 2).sum()) * variance_left
    mean = min(1.0, max(0.0, mean + shift))
    size = count * (count * mean * (1 - mean) + _PRIOR_SPREAD) / (spread + _PRIOR_SPREAD)
    centre = (mean + Z * Z / (2 * size)) / (1 + Z * Z / size)
    half = Z * math.sqrt(mean * (1 - mean) / size + Z * Z / (4 * size * size)) / (1 + Z * Z / size)
    return mean, max(0.0, min(mean, centre - half)), min(1.0, max(mean, centre + half))


def mean_interval(values: Floats) -> Interval:
    """Student's interval. It stops at zero where no value is below."""
    count, mean = len(values), float(values.mean())
    half = _student(count - 1) * float(values.std(ddof=1)) / math.sqrt(count) if count > 1 else math.nan
    return mean, max(mean - half, 0.0) if values.min() >= 0 and count > 1 else mean - half, mean + half


def _student(freedom: int) -> float:
    """The 97.5th percentile. SciPy's takes longer to load than all the metrics to compute."""
    # With t = √freedom · tan(angle), the density is cos(angle) to the power of freedom - 1.
    angles = np.linspace(0, min(math.pi / 2, 8 / math.sqrt(freedom)), 4001)
    density = np.cos(angles) ** (freedom - 1)
    mass = np.cumsum(density) - (density + 1) / 2
    return math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, angles))


def quantile_interval(values: Floats, quantile: float) -> Interval:
    """From order statistics, for amounts. With too few values it starts at zero, or has no upper end."""
    count, ordered = len(values), np.sort(values)
    # How many values lie under the true quantile follows the binomial distribution.
    under = np.arange(1, count + 1)
    steps = np.log((count - under + 1) / under * quantile / (1 - quantile))
    at_most = np.exp(count * math.log(1 - quantile) + np.append(0, np.cumsum(steps))).cumsum()
    first, last = np.searchsorted(at_most, [0.025, 0.975])
    low, high = ordered[first - 1] if first else 0, ordered[last] if last < count else math.inf
    return float(np.quantile(ordered, quantile)), float(low), float(high)

"""The change in one metric between two runs, and the verdict on it.

Bounds come before significance. While gold is open the change is tested at its least and at its most, and a verdict
must hold for both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from annotator.metrics.comparison import Pairing, Scores
from annotator.metrics.definitions import Metric
from annotator.metrics.intervals import Floats
from annotator.metrics.paired import difference_interval, holm, quantile_difference, sign_flip_p
from annotator.metrics.reports import Change
from annotator.metrics.scoreboard import SLACK, is_all_open

ALPHA = 0.05


class Extreme(NamedTuple):
    # Above zero where the new run is better.
    gain: float
    p: float | None


_UNTESTED = Extreme(0, None)


@dataclass(eq=False)
class MeasuredChange:
    change: Change
    metric: Metric
    at_worst: Extreme = _UNTESTED
    at_best: Extreme = _UNTESTED
    # The largest and the smallest that p can be, corrected for the other tests of its family.
    largest_p: float = 1
    smallest_p: float = 1

    @property
    def may_be_worse(self) -> bool:
        return self.at_worst.gain < 0 and max(self.at_worst.p or 1, self.smallest_p) < ALPHA

    @property
    def p_range(self) -> tuple[float, float]:
        worst, best = self.at_worst.p or 1, self.at_best.p or 1
        if self.at_worst.gain * self.at_best.gain > 0:
            return min(worst, best), max(worst, best)
        return min(worst, best), 1


def measure_change(pairing: Pairing, metric: Metric, rows: Any = slice(None)) -> MeasuredChange:
    pairs = pairing.pairs(metric)
    chosen = np.arange(len(pairs.counted))[rows]
    chosen = chosen[pairs.counted[chosen]]
    gains = pairing.gains(metric)[chosen]
    change: Change = {
        "base": None,
        "new": None,
        "delta": None,
        "relative": None,
        "low": None,
        "high": None,
        "p": None,
        "n": len(chosen),
        "wins": int((gains > 0).sum()),
        "ties": int((gains == 0).sum()),
        "losses": int((gains < 0).sum()),
        "verdict": "none",
    }
    measured = MeasuredChange(change, metric)
    if not len(chosen):
        return measured
    base, new = pairs.base.weighted(chosen), pairs.new.weighted(chosen)
    if metric.quantile:
        _test_quantiles(measured, base.values, new.values, metric.quantile)
    else:
        _test_means(measured, base, new, *pairs.differences(chosen))
    if not (metric.is_share or gains.any()):  # With no change, an amount has no scale to imagine one in.
        change["low"] = change["high"] = 0.0
    if change["base"] is not None and change["new"] is not None:
        delta = change["delta"] = change["new"] - change["base"]
        change["relative"] = delta / change["base"] if change["base"] and "bounds" not in change else None
    if pairs.sample:
        change["sample"] = pairs.sample
    gain = measured.at_worst.gain + measured.at_best.gain
    if unjudged := int((pairing.unjudged(metric, of_new=gain < 0)[chosen] & (gains * gain > 0)).sum()):
        change["unjudged"] = unjudged
    _judge(measured, *measured.p_range)
    return measured


def extremes(metric: Metric, least: Floats, most: Floats) -> tuple[Extreme, Extreme]:
    """The worst and the best case, from the least and the most by which each question can have changed."""
    sign = 1 if metric.higher_is_better else -1
    lower = Extreme(round(sign * float(least.mean()), 12), sign_flip_p(least))
    upper = (
        lower
        if np.array_equal(least, most)
        else Extreme(round(sign * float(most.mean()), 12), sign_flip_p(most))
    )
    return (lower, upper) if metric.higher_is_better else (upper, lower)


def _test_quantiles(measured: MeasuredChange, base: Floats, new: Floats, quantile: float) -> None:
    before, after = (float(np.quantile(values, quantile)) for values in (base, new))
    low, high, p = quantile_difference(base, new, quantile)
    measured.change.update({"base": before, "new": after, "low": low, "high": high})
    measured.at_worst = measured.at_best = Extreme(
        (after - before) * (1 if measured.metric.higher_is_better else -1), p
    )


def _test_means(measured: MeasuredChange, base: Scores, new: Scores, least: Floats, most: Floats) -> None:
    change = measured.change
    measured.at_worst, measured.at_best = extremes(measured.metric, least, most)
    low, high = difference_interval(least)
    if (most - least > SLACK).any():
        change["bounds"], high = [float(least.mean()), float(most.mean())], difference_interval(most)[1]
    change["low"], change["high"] = (
        (max(-1.0, low), min(1.0, high)) if measured.metric.is_share else (low, high)
    )
    change["base"], change["new"] = (
        None if is_all_open(scores.least, scores.most) else float(scores.values.mean())
        for scores in (base, new)
    )
    if (base.most - base.least > SLACK).any():
        change["base_bounds"] = [float(base.least.mean()), float(base.most.mean())]
    if (new.most - new.least > SLACK).any():
        change["new_bounds"] = [float(new.least.mean()), float(new.most.mean())]


def correct(family: Sequence[MeasuredChange]) -> None:
    """By Holm's method, so that the chance of any false alarm among them stays at the nominal level."""
    family = [measured for measured in family if measured.change["p"] is not None]
    smallest, largest = (holm([measured.p_range[end] for measured in family]) for end in (0, 1))
    for measured, least, most in zip(family, smallest, largest, strict=True):
        measured.change["p_uncorrected"] = measured.p_range[1]
        _judge(measured, least, most)


def _judge(measured: MeasuredChange, smallest_p: float, largest_p: float) -> None:
    change, gain = measured.change, measured.at_worst.gain
    measured.smallest_p, measured.largest_p = smallest_p, largest_p
    change["p"] = None if measured.at_worst.p is None else largest_p
    if measured.metric.is_progress:
        change["verdict"] = "none"
    elif change["p"] is None and gain:
        change["verdict"] = "undecided"
    elif smallest_p >= ALPHA or not (gain or measured.at_best.gain):
        change["verdict"] = "not significant"
    elif largest_p >= ALPHA or change.get("unjudged") or change.get("sample") == "chosen":
        change["verdict"] = "undecided"
    else:
        change["verdict"] = "better" if gain > 0 else "worse"


def changes_by_slice(pairing: Pairing, field: str, names: Sequence[str]) -> dict[str, dict[str, Change]]:
    """Each metric's p-values are corrected for the number of slices."""
    slices = pairing.base.slices(field)
    found: dict[str, dict[str, Change]] = {value: {} for value in slices}
    for name in names:
        family = {
            value: measure_change(pairing, pairing.base.metrics[name], rows) for value, rows in slices.items()
        }
        correct(list(family.values()))
        for value, measured in family.items():
            found[value][name] = measured.change
    return found

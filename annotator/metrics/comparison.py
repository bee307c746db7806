"""Two runs, paired question by question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotator.metrics.definitions import Metric
from annotator.metrics.intervals import Floats
from annotator.metrics.paired import difference_interval, holm, quantile_difference, sign_flip_p
from annotator.metrics.ranking import LEVELS
from annotator.metrics.reports import Change, Sample
from annotator.metrics.sampling import Mask, usable_rows
from annotator.metrics.scoreboard import Scoreboard

ALPHA = 0.05
_OF_THE_ANSWER = ("answers", "refusals", "citations")


@dataclass
class Pairs:
    """One metric's scores in both runs, in the base run's order. `best` counts unresolved gold as found."""

    base: Floats
    new: Floats
    base_best: Floats
    new_best: Floats
    weights: Floats | None
    # The questions that may stand for the runs, and those of them that have a score in both.
    usable: Mask
    counted: Mask
    sample: Sample | None


class Pairing:
    def __init__(self, base: Scoreboard, new: Scoreboard) -> None:
        self.base, self.new = base, new
        places = np.searchsorted(new.positions, base.positions)
        self.skipped: Mask = np.append(new.positions, -1)[places] != base.positions
        self._rows = np.where(self.skipped, -1, places)
        self._pairs: dict[str, Pairs] = {}

    @property
    def differ_in_naming(self) -> bool:
        """Only one run says which documents its chunks are from, so only that one earns for their other chunks."""
        base, new = self.base.counts, self.new.counts
        are_scored = all(counts["with_chunks"] and counts["with_gold"] for counts in (base, new))
        return are_scored and bool(base["names_documents"]) != bool(new["names_documents"])

    def of_new(self, name: str, absent: Any) -> Any:
        """A column of the new run in the base run's order."""
        return np.append(self.new.column(name, absent), absent)[self._rows]

    def ids(self, mask: Mask) -> list[str]:
        return [self.base.ids[row] for row in np.flatnonzero(mask)]

    def only_new(self) -> list[str]:
        is_paired = np.zeros(len(self.new.ids), dtype=bool)
        is_paired[self._rows[~self.skipped]] = True
        return sorted(self.new.ids[row] for row in np.flatnonzero(~is_paired))

    def pairs(self, metric: Metric) -> Pairs:
        if metric.name not in self._pairs:
            self._pairs[metric.name] = self._pair(metric)
        return self._pairs[metric.name]

    def _pair(self, metric: Metric) -> Pairs:
        name, subject = metric.name, metric.subject
        base, new = self.base.values(name).copy(), self.of_new(name, np.nan)
        if metric.group == "documents" and self.differ_in_naming:
            base[:] = new[:] = np.nan
        gave_up = "silent" if metric.group in _OF_THE_ANSWER else "failed"
        base_failed, new_failed = self.base.column(gave_up, False), self.of_new(gave_up, True)
        # Skipping a question or failing on it takes the worst score, or a run could gain by it.
        if not np.isnan(base).all() or not np.isnan(new).all():
            worst = (not metric.higher_is_better) * (
                1.0 if metric.is_share else np.nanmax(np.append(base, new))
            )
            base_counts, new_counts = ~np.isnan(base) & ~base_failed, ~np.isnan(new) & ~new_failed
            base[base_failed & new_counts], new[new_failed & base_counts] = worst, worst
        base_best = np.fmax(base, self.base.column(f"best:{name}", np.nan))
        new_best = np.fmax(new, self.of_new(f"best:{name}", np.nan))
        counted = ~np.isnan(base) & ~np.isnan(new)
        on_labels = self.base.column(f"rests:{subject}", False) | self.of_new(f"rests:{subject}", False)
        pending = self.base.column(f"pending:{subject}", False) | self.of_new(f"pending:{subject}", False)
        drawn = self.base.column("random_sample", False) & self.of_new("random_sample", True)
        sample, usable = usable_rows(on_labels, pending, drawn, counted, metric.from_labels)
        weights = self.base.values(f"weight:{name}") if metric.weight else None
        return Pairs(base, new, base_best, new_best, weights, usable, counted & usable, sample)

    def gains(self, metric: Metric) -> Floats:
        """Above zero where the new run did better, and zero where the question does not count."""
        pairs = self.pairs(metric)
        return np.where(
            pairs.counted, (pairs.new - pairs.base) * (1 if metric.higher_is_better else -1), 0
        ).round(9)

    def unjudged(self, metric: Metric, of_new: bool) -> Mask:
        """Where reviewers picked gold among retrieved chunks, and that run has chunks that nobody has judged."""
        name = f"unjudged:{metric.group}"
        found: Mask = self.of_new(name, False) if of_new else self.base.column(name, False)
        return (
            found & self.pairs(metric).counted if metric.group in LEVELS else np.zeros(len(found), dtype=bool)
        )

    def change(self, metric: Metric, rows: Any = slice(None)) -> Change:
        pairs = self.pairs(metric)
        chosen = np.arange(len(pairs.counted))[rows]
        chosen = chosen[pairs.counted[chosen]]
        gains = self.gains(metric)[chosen]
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
        if not len(chosen):
            return change
        weights = 1.0 if pairs.weights is None else pairs.weights[chosen] / pairs.weights[chosen].mean()
        base, new = pairs.base[chosen] * weights, pairs.new[chosen] * weights
        if metric.quantile:
            before, after = (float(np.quantile(values, metric.quantile)) for values in (base, new))
            low, high, p = quantile_difference(base, new, metric.quantile)
        else:
            before, after = float(base.mean()), float(new.mean())
            (low, high), p = difference_interval(new - base), sign_flip_p(new - base)
        delta = after - before
        low, high = (max(-1.0, low), min(1.0, high)) if metric.is_share else (low, high)
        if not (metric.is_share or gains.any()):  # With no change, an amount has no scale to imagine one in.
            low = high = 0.0
        change.update({"base": before, "new": after, "delta": delta, "low": low, "high": high, "p": p})
        change["relative"] = delta / before if before else None
        least, most = (
            float((a[chosen] * weights - b[chosen] * weights).mean())
            for a, b in ((pairs.new, pairs.base_best), (pairs.new_best, pairs.base))
        )
        if least != most and not metric.quantile:
            change["bounds"] = [least, most]
        if pairs.sample:
            change["sample"] = pairs.sample
        if unjudged := int((self.unjudged(metric, of_new=delta < 0)[chosen] & (gains * delta > 0)).sum()):
            change["unjudged"] = unjudged
        return judged(change, metric)

    def changes_by_slice(self, field: str, names: Sequence[str]) -> dict[str, dict[str, Change]]:
        """Each metric's p-values are corrected for the number of slices."""
        found: dict[str, dict[str, Change]] = {value: {} for value in self.base.slices(field)}
        for metric in map(self.base.metrics.__getitem__, names):
            changes = {value: self.change(metric, rows) for value, rows in self.base.slices(field).items()}
            correct([(change, metric) for change in changes.values()])
            for value, change in changes.items():
                found[value][metric.name] = change
        return found


def correct(changes: list[tuple[Change, Metric]]) -> None:
    tested = [(change, metric) for change, metric in changes if change["p"] is not None]
    for (change, metric), p in zip(tested, holm([change["p"] or 0 for change, _ in tested]), strict=True):
        change["p_uncorrected"], change["p"] = change["p"] or 0, p
        judged(change, metric)


def judged(change: Change, metric: Metric) -> Change:
    least, most = change.get("bounds", (change["delta"] or 0,) * 2)
    if metric.is_progress:
        change["verdict"] = "none"
    elif change["p"] is None and change["delta"]:
        change["verdict"] = "undecided"
    elif (change["p"] or 1) >= ALPHA or not change["delta"]:
        change["verdict"] = "not significant"
    elif change.get("unjudged") or change.get("sample") == "chosen" or least <= 0 <= most:
        change["verdict"] = "undecided"
    else:
        change["verdict"] = "better" if (least > 0) == metric.higher_is_better else "worse"
    return change

"""Two runs, paired question by question."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from annotator.metrics.definitions import Metric
from annotator.metrics.intervals import Floats
from annotator.metrics.reports import Sample
from annotator.metrics.sampling import Mask, usable_rows
from annotator.metrics.scoreboard import Scoreboard
from annotator.review.gold_codec import LEVELS

_OF_THE_ANSWER = ("answers", "refusals", "citations")


class Scores(NamedTuple):
    """One run's scores on one metric, with the least and the most that each can be."""

    values: Floats
    least: Floats
    most: Floats
    weights: Floats

    def weighted(self, rows: Any) -> Scores:
        """Of some rows, scaled so that plain means give the metric."""
        scale = self.weights[rows] / self.weights[rows].mean()
        return Scores(
            self.values[rows] * scale, self.least[rows] * scale, self.most[rows] * scale, np.ones_like(scale)
        )

    def open_at(self, rows: Mask) -> Scores:
        """For a share: with any score possible in these rows."""
        least, most = np.where(rows, 0, self.least), np.where(rows, 1, self.most)
        return Scores(np.where(rows, 0, self.values), least, most, np.where(rows, 1, self.weights))


def scores_of(board: Scoreboard, metric: Metric) -> Scores:
    weights = np.nan_to_num(board.column(f"weight:{metric.name}", 1.0), nan=1.0)
    return Scores(board.values(metric.name), *board.bounds(metric.name), weights)


@dataclass
class Pairs:
    """One metric's scores in both runs, in the base run's order."""

    base: Scores
    new: Scores
    # The runs retrieved the same rows, so they tie whatever becomes of the open gold.
    tied: Mask
    # Labels are missing in either run.
    pending: Mask
    # Reviewers disagree in either run.
    disputed: Mask
    # The questions that may stand for the runs, and those of them that have a score in both.
    usable: Mask
    counted: Mask
    sample: Sample | None

    @property
    def unknown(self) -> Mask:
        """The questions that are left out though they may have changed. Carried labels alone can only tie."""
        return ((self.disputed & self.usable) | (self.pending & (self.sample == "chosen"))) & ~self.counted

    def differences(self, rows: Any, with_unknown: bool = False) -> tuple[Floats, Floats]:
        """The least and the most by which each of these questions can have changed."""
        base, new = self.base, self.new
        if with_unknown:
            base, new = (scores.open_at(self.unknown & np.isnan(scores.values)) for scores in (base, new))
        base, new = base.weighted(rows), new.weighted(rows)
        tied = self.tied[rows]
        return np.where(tied, 0, new.least - base.most), np.where(tied, 0, new.most - base.least)


class Pairing:
    def __init__(self, base: Scoreboard, new: Scoreboard) -> None:
        self.base, self.new = base, new
        places = np.searchsorted(new.positions, base.positions)
        self.skipped: Mask = np.append(new.positions, -1)[places] != base.positions
        self._rows = np.where(self.skipped, -1, places)
        self._pairs: dict[str, Pairs] = {}

    def of_new(self, name: str, absent: Any) -> Any:
        """A column of the new run in the base run's order."""
        return self._aligned(self.new.column(name, absent), absent)

    def _aligned(self, column: Any, absent: Any) -> Any:
        return np.append(column, absent)[self._rows]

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
        subject, own = metric.subject, scores_of(self.new, metric)
        base = Scores(*(column.copy() for column in scores_of(self.base, metric)))
        new = Scores(*(self._aligned(column, np.nan) for column in own))
        new.weights[self.skipped] = base.weights[self.skipped]
        gave_up = "silent" if metric.group in _OF_THE_ANSWER else "failed"
        base_failed, new_failed = self.base.column(gave_up, False), self.of_new(gave_up, True)
        # Skipping a question or failing on it takes the worst score, or a run could gain by it.
        if not np.isnan(both := np.append(base.values, new.values)).all():
            worst = (not metric.higher_is_better) * (1.0 if metric.is_share else np.nanmax(both))
            base_counts, new_counts = (
                ~np.isnan(base.values) & ~base_failed,
                ~np.isnan(new.values) & ~new_failed,
            )
            for scores, rows in ((base, base_failed & new_counts), (new, new_failed & base_counts)):
                scores.values[rows] = scores.least[rows] = scores.most[rows] = worst
        counted = ~np.isnan(base.values) & ~np.isnan(new.values)
        retrieved = self.base.column(f"rows:{subject}", -1)
        tied = (
            (retrieved >= 0) & (retrieved == self.of_new(f"rows:{subject}", -1)) & ~base_failed & ~new_failed
        )
        on_labels = self.base.column(f"rests:{subject}", False) | self.of_new(f"rests:{subject}", False)
        pending = self.base.column(f"pending:{subject}", False) | self.of_new(f"pending:{subject}", False)
        disputed = self.base.column(f"disputed:{subject}", False) | self.of_new(f"disputed:{subject}", False)
        drawn = self.base.column("random_sample", False) & self.of_new("random_sample", True)
        sample, usable = usable_rows(on_labels, pending, drawn, counted, metric.from_labels)
        return Pairs(base, new, tied, pending, disputed, usable, counted & usable, sample)

    def gains(self, metric: Metric) -> Floats:
        """Above zero where the new run did better for certain, and below where it did worse for certain."""
        pairs = self.pairs(metric)
        least, most = pairs.new.least - pairs.base.most, pairs.new.most - pairs.base.least
        certain = np.where(pairs.counted, np.maximum(least, 0) + np.minimum(most, 0), 0)
        rounded: Floats = (certain if metric.higher_is_better else -certain).round(9)
        return rounded

    def unjudged(self, metric: Metric, of_new: bool) -> Mask:
        """Where reviewers picked gold among retrieved chunks, and that run has chunks that nobody has judged."""
        name = f"unjudged:{metric.group}"
        found: Mask = self.of_new(name, False) if of_new else self.base.column(name, False)
        return (
            found & self.pairs(metric).counted if metric.group in LEVELS else np.zeros(len(found), dtype=bool)
        )

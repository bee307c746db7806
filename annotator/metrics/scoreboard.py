"""A run's per-question scores as arrays, and the estimates made from them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.metrics.definitions import Metric
from annotator.metrics.intervals import Floats, mean_interval, quantile_interval, share_interval
from annotator.metrics.reports import Estimate, Sample
from annotator.metrics.sampling import Mask, usable_rows
from annotator.model.passages import Doubt
from annotator.model.runs import Run
from annotator.review.gold_codec import LEVELS
from annotator.store.database import Database
from annotator.store.scores import read_scores, total

# Sums of floats differ in their last digits, which must decide nothing.
SLACK = 1e-9

COUNTS = {
    "responses": "true",
    "finished": "done = needed",
    "errors": "failed",
    "without_answer": "NOT has_answer",
    "with_chunks": "row_count > 0",
    "unanswerable": "answerable = 'no'",
    "no_gold": "answerable IS DISTINCT FROM 'no' AND documents IS NULL AND chunks IS NULL AND NOT stale",
    "with_gold": "documents IS NOT NULL",
    "with_chunk_gold": "chunks IS NOT NULL",
    "gold_from_runs": "list_contains(gold_from_runs, 'documents')",
    "chunk_gold_from_runs": "list_contains(gold_from_runs, 'chunks')",
    "names_documents": "names_documents",
    **{
        doubt.value: f"list_contains(list_concat(documents_doubts, chunks_doubts), '{doubt}')"
        for doubt in Doubt
    },
    **{f"open_{level}": f"{level}_doubts IS NOT NULL" for level in LEVELS},
    "without_points": "done = needed AND list_contains(pending, 'accuracy')",
    "with_points": "accuracy IS NOT NULL AND NOT can_only_fail",
    "unresolved": "unresolved",
    "refusals": "outcome LIKE '%refusal%'",
    "stale": "stale",
    "outside_access": "outside_access",
    "disputed": "len(disputed) > 0",
    "model_labels": "by_model",
    "not_blind": "not_blind",
}
_FLAGS = {
    "random_sample": "random_sample",
    "failed": "failed",
    "silent": "failed OR NOT has_answer",
    **{f"unjudged:{level}": f"list_contains(unjudged, '{level}')" for level in LEVELS},
}


class Scoreboard:
    def __init__(
        self,
        db: Database,
        run: Run,
        metrics: Mapping[str, Metric],
        by: Sequence[str] = (),
        split: str | None = None,
    ) -> None:
        self.metrics = metrics
        self.counts = total(db, run.id, COUNTS, split)
        self._fields, self._slices = list(by), dict[str, dict[str, Any]]()
        expressions = {"question_id": "question_id"} | {
            name: f"coalesce({sql}, false)" for name, sql in _FLAGS.items()
        }
        for metric in metrics.values():
            expressions |= self._expressions(metric)
        self._arrays = read_scores(db, run.id, expressions, by, split)
        self._samples: dict[str, tuple[Sample | None, Mask]] = {}
        self.ids: list[str] = self._arrays["question_id"].tolist()
        self.positions: NDArray[np.int64] = self._arrays["position"]

    def _is_left_out(self, metric: Metric) -> bool:
        """Where a number would mislead. `notes_on` says why."""
        counts = self.counts
        if metric.group in LEVELS:
            return not counts["with_chunks"] or (metric.group == "chunks" and not counts["with_chunk_gold"])
        return metric.name == "accuracy" and counts["without_points"] > counts["with_points"]

    def _expressions(self, metric: Metric) -> dict[str, str]:
        subject, sql = metric.subject, "NULL" if self._is_left_out(metric) else metric.expression
        if metric.name == "accuracy" and self.counts["without_points"]:
            # Wrong answers without points are left out too, or accuracy would count only failures.
            sql = f"if(can_only_fail, NULL, {sql})"
        found = {metric.name: _number(sql)}
        if metric.weight:
            found[f"weight:{metric.name}"] = _number(metric.weight)
        if metric.bounds and self.counts[f"open_{subject}"] and not self._is_left_out(metric):
            found[f"least:{metric.name}"], found[f"most:{metric.name}"] = map(_number, metric.bounds)
            found[f"rows:{subject}"] = f"coalesce({subject}_rows, -1)"
            found[f"doubts:{subject}"] = f"coalesce(array_to_string({subject}_doubts, ' '), '')"
        if metric.from_labels or metric.group in LEVELS:
            untouched = "untouched OR" if metric.from_labels else ""
            rests = "true" if metric.from_labels else f"list_contains(gold_from_labels, '{subject}')"
            found[f"pending:{subject}"] = f"{untouched} list_contains(pending, '{subject}')"
            found[f"disputed:{subject}"] = f"list_contains(disputed, '{subject}')"
            found[f"rests:{subject}"] = f"coalesce({rests}, false)"
        return found

    def values(self, name: str) -> Floats:
        """NaN where a question does not count."""
        values: Floats = self._arrays[name]
        return values

    def bounds(self, name: str) -> tuple[Floats, Floats]:
        """The least and the most that each question can score, once its open gold is settled."""
        values = self.values(name)
        return self._arrays.get(f"least:{name}", values), self._arrays.get(f"most:{name}", values)

    def table(self) -> tuple[list[str], Floats]:
        """The metrics that some question counts for, and each question's row of them."""
        names = [name for name in self.metrics if not np.isnan(self.values(name)).all()]
        return names, np.array([self.values(name) for name in names]).reshape(len(names), len(self.ids)).T

    def column(self, name: str, absent: Any) -> Any:
        """One that only some metrics have."""
        return self._arrays[name] if name in self._arrays else np.full(len(self.ids), absent)

    def slices(self, field: str) -> dict[str, Any]:
        """The rows of each value of a field that was asked for."""
        if field not in self._slices:
            names, groups = np.unique(self._arrays[f"slice:{self._fields.index(field)}"], return_inverse=True)
            rows = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
            self._slices[field] = dict(zip(names.tolist(), rows, strict=False))
        return self._slices[field]

    def cases(self, metric: Metric, rows: Any) -> list[tuple[str, float]]:
        """The questions that count, the worst first."""
        values, usable = self.values(metric.name), self.sample(metric)[1]
        counted = [
            (self.ids[row], float(values[row]))
            for row in np.arange(len(self.ids))[rows]
            if usable[row] and not math.isnan(values[row])
        ]
        return sorted(counted, key=lambda case: case[1], reverse=not metric.higher_is_better)

    def sample(self, metric: Metric) -> tuple[Sample | None, Mask]:
        """The questions that may stand for the run. Those that need no label always do."""
        subject = metric.subject
        if subject not in self._samples:
            on_labels, pending = (self.column(f"{name}:{subject}", False) for name in ("rests", "pending"))
            drawn = self.column("random_sample", False)
            scored = ~np.isnan(self.values(metric.name))
            self._samples[subject] = usable_rows(on_labels, pending, drawn, scored, metric.from_labels)
        return self._samples[subject]

    def estimate(self, metric: Metric, rows: Any = slice(None)) -> Estimate:
        sample, usable = self.sample(metric)
        counted = usable[rows] & ~np.isnan(self.values(metric.name)[rows])
        chosen = slice(None) if counted.all() else counted

        def pick(scores: Floats) -> Floats:
            return scores[rows][chosen]  # type: ignore[no-any-return]

        weights = pick(self.values(f"weight:{metric.name}")) if metric.weight else None
        estimate = summarise(metric, pick(self.values(metric.name)), weights)
        if f"least:{metric.name}" in self._arrays:
            least, most = map(pick, self.bounds(metric.name))
            if (most - least > SLACK).any():
                estimate = _bounded(estimate, least, most, weights)
        if sample:
            estimate["sample"] = sample
        disputed = self._arrays.get(f"disputed:{metric.subject}")
        if disputed is not None and disputed[rows].any():
            estimate["disputed"] = int(disputed[rows].sum())
        return estimate

    def estimates(self, rows: Any = slice(None)) -> dict[str, Estimate]:
        return {name: self.estimate(metric, rows) for name, metric in self.metrics.items()}


def is_all_open(least: Floats, most: Floats) -> bool:
    """No question is known to have found anything, and none to have missed."""
    return bool((least < SLACK).all() and (most > SLACK).all())


def _bounded(estimate: Estimate, least: Floats, most: Floats, weights: Floats | None) -> Estimate:
    (lower, low, _), (upper, _, high) = share_interval(least, weights), share_interval(most, weights)
    if is_all_open(least, most):
        return {"value": None, "n": 0, "low": None, "high": None, "bounds": [lower, upper]}
    return {**estimate, "low": low, "high": high, "bounds": [lower, upper]}


def summarise(metric: Metric, values: Floats, weights: Floats | None = None) -> Estimate:
    if not len(values):
        return {"value": None, "n": 0, "low": None, "high": None}
    if metric.quantile:
        value, low, high = quantile_interval(values, metric.quantile)
    else:
        value, low, high = share_interval(values, weights) if metric.is_share else mean_interval(values)
    return {"value": value, "n": len(values), "low": _finite(low), "high": _finite(high)}


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _number(sql: str) -> str:
    return f"coalesce(({sql})::DOUBLE, 'NaN')"


def summarise_scores(scores: list[float]) -> Estimate:
    """Of an unknown scale, so they count as shares only if every one is."""
    values = np.array(scores)
    return summarise(
        Metric("", "operations", "", is_share=bool(((values >= 0) & (values <= 1)).all())), values
    )

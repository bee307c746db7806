"""Thresholds and regressions, for CI."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from annotator.metrics.comparison import Pairing, correct
from annotator.metrics.definitions import Metric
from annotator.metrics.registry import HEADLINES
from annotator.metrics.reports import Change, Check
from annotator.metrics.scoreboard import Scoreboard, summarise
from annotator.metrics.wording import number_text

Status = Literal["passed", "failed", "undecided"]

# Sums of floats differ in their last digits, which must not decide a limit that is met exactly.
_SLACK = 1e-9
# Carried labels alone can only tie, whatever became of the answers that changed.
_CHOSEN = "describes the chosen items only: review more in the order offered"
_NO_WORSE = "not significantly worse"


def _status(meets_at_worst: bool, meets_at_best: bool) -> Status:
    return "passed" if meets_at_worst else "undecided" if meets_at_best else "failed"


def _check(
    metric: Metric, rule: str, value: float | None, count: int, status: Status, why: str, fewest: int
) -> Check:
    if count < max(1, fewest):
        status, why = "failed", f"only {count} questions count, fewer than --min-n {max(1, fewest)}"
    return {"metric": metric.name, "rule": rule, "value": value, "n": count, "status": status, "why": why}


def _range_of(board: Scoreboard, pairing: Pairing | None, metric: Metric) -> tuple[float, float, int]:
    """The run's value with unresolved gold missed and found. A baseline question that it gave up on scores worst."""
    counted = board.sample(metric)[1] & ~np.isnan(board.values(metric.name))
    scores = {
        board.ids[row]: (value, np.fmax(value, best), weight)
        for row, value, best, weight in zip(
            np.flatnonzero(counted),
            *(
                board.column(f"{prefix}{metric.name}", absent)[counted]
                for prefix, absent in (("", np.nan), ("best:", np.nan), ("weight:", 1.0))
            ),
            strict=True,
        )
    }
    if pairing:
        pairs = pairing.pairs(metric)
        for row in np.flatnonzero(pairs.counted):
            scores[pairing.base.ids[row]] = (
                pairs.new[row],
                pairs.new_best[row],
                1 if pairs.weights is None else pairs.weights[row],
            )
    if not scores:
        return 0, 0, 0
    values, best, weights = np.array(list(scores.values()), dtype=float).T
    return (
        summarise(metric, values, weights)["value"] or 0,
        summarise(metric, best, weights)["value"] or 0,
        len(scores),
    )


def check_limit(
    board: Scoreboard, pairing: Pairing | None, metric: Metric, limit: float, is_minimum: bool, fewest: int
) -> Check:
    least, most, count = _range_of(board, pairing, metric)
    if is_minimum:
        status = _status(least >= limit - _SLACK, most >= limit - _SLACK)
    else:
        status = _status(most <= limit + _SLACK, least <= limit + _SLACK)
    why = f"between {number_text(least)} and {number_text(most)} until the unresolved gold is judged" * (
        status == "undecided"
    )
    if board.sample(metric)[0] == "chosen":
        status, why = "undecided" if status == "passed" else status, why or _CHOSEN
    return _check(
        metric,
        f"at {'least' if is_minimum else 'most'} {limit:g}",
        least if count else None,
        count,
        status,
        why,
        fewest,
    )


def check_drop(pairing: Pairing, metric: Metric, limit: float, fewest: int) -> Check:
    change = pairing.change(metric)
    sign = -1 if metric.higher_is_better else 1
    smallest, largest = sorted(sign * delta for delta in change.get("bounds", (change["delta"] or 0,) * 2))
    status = _status(largest <= limit + _SLACK, smallest <= limit + _SLACK)
    why = f"{number_text(change['base'])} → {number_text(change['new'])}"
    if status == "undecided":
        why += "; the rest depends on unresolved gold"
    elif status == "passed" and change.get("sample") == "chosen":
        status, why = "undecided", f"{why}; {_CHOSEN}"
    elif status == "failed" and change.get("unjudged"):
        status, why = (
            "undecided",
            f"{why}; the gold came from another run, and {change['unjudged']} questions have unjudged chunks",
        )
    return _check(metric, f"worsens by at most {limit:g}", change["new"], change["n"], status, why, fewest)


def check_regressions(pairing: Pairing, fewest: int) -> Iterator[Check]:
    """A main metric with too few questions, or chosen ones, holds the change up only if it clearly fell."""
    metrics = [pairing.base.metrics[name] for name in HEADLINES]
    changes = [(pairing.change(metric), metric) for metric in metrics]
    sound = [(c, metric) for c, metric in changes if c["n"] >= max(1, fewest) and c.get("sample") != "chosen"]
    for group in (sound, [pair for pair in changes if pair not in sound]):
        correct(group)
    required = sound or [max(changes, key=lambda pair: pair[0]["n"])]
    for change, metric in changes:
        status, is_chosen = _regression_status(change), change.get("sample") == "chosen"
        why = f"{number_text(change['base'])} → {number_text(change['new'])}, p = {number_text(change['p'])}"
        why += f"; {_CHOSEN}" * is_chosen
        if (change, metric) in required:
            status = "undecided" if is_chosen and status == "passed" else status
            yield _check(metric, _NO_WORSE, change["new"], change["n"], status, why, fewest)
        elif status != "passed":
            yield _check(metric, _NO_WORSE, change["new"], change["n"], status, why, 0)
        elif change["n"] or pairing.base.estimate(metric)["n"]:
            check = _check(metric, _NO_WORSE, change["new"], change["n"], status, why, fewest)
            yield {**check, "status": "not checked"}


def _regression_status(change: Change) -> Status:
    may_be_worse = change["verdict"] == "undecided" and min(change.get("bounds", [change["delta"] or 0])) < 0
    return "failed" if change["verdict"] == "worse" else "undecided" if may_be_worse else "passed"

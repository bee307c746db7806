"""Thresholds and regressions, for CI. A check passes if the worst case passes, and fails if the best case fails."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from annotator.metrics.changes import ALPHA, Extreme, MeasuredChange, correct, extremes, measure_change
from annotator.metrics.comparison import Pairing, Scores, scores_of
from annotator.metrics.definitions import Metric
from annotator.metrics.doubts import STEPS
from annotator.metrics.notes import leading_prefix
from annotator.metrics.registry import HEADLINES
from annotator.metrics.reports import Blocker, Change, Check
from annotator.metrics.sampling import Mask
from annotator.metrics.scoreboard import SLACK, Scoreboard, is_all_open, summarise
from annotator.metrics.wording import number_text, side_text
from annotator.model.passages import Doubt
from annotator.review.gold_codec import LEVELS

type Status = Literal["passed", "failed", "undecided"]
# A step, and a question that it would settle.
type Blocked = tuple[str, str]

_REVIEW = "Review these questions, or give them gold."
_ADJUDICATE = "Their reviewers disagree. Decide between them on the Agreement page."
_RERUN = "They ended in an error. Make the run again."
_ANSWER = "The run has no response to them. Make the run again, or check a split that leaves them out."
_JUDGE = "The gold came from another run's chunks. Judge this run's chunks too."
_NO_WORSE = "not significantly worse"


def _status(meets_at_worst: bool, meets_at_best: bool) -> Status:
    return "passed" if meets_at_worst else "undecided" if meets_at_best else "failed"


def _check(
    metric: Metric,
    rule: str,
    value: float | None,
    count: int,
    status: Status,
    why: str,
    blocked: Iterable[Blocked],
) -> Check:
    check: Check = {
        "metric": metric.name,
        "rule": rule,
        "value": value,
        "n": count,
        "status": status,
        "why": why,
    }
    if status == "undecided":
        steps: dict[str, dict[str, None]] = defaultdict(dict)
        for step, id_ in blocked:
            steps[step][id_] = None
        check["blocked_by"] = [Blocker(step=step, ids=list(ids)) for step, ids in steps.items()]
    return check


def _with_enough(check: Check, fewest: int) -> Check:
    if check["n"] >= max(1, fewest):
        return check
    check.pop("blocked_by", None)
    return {
        **check,
        "status": "failed",
        "why": f"only {check['n']} questions count, fewer than --min-n {max(1, fewest)}",
    }


def _blocked_in(board: Scoreboard, metric: Metric, among: set[str] | None = None) -> Iterator[Blocked]:
    """The questions of one run whose score on the metric is a range."""
    least, most = board.bounds(metric.name)
    doubts = board.column(f"doubts:{metric.subject}", "")
    for row in np.flatnonzero(most - least > SLACK):
        if among is None or board.ids[row] in among:
            yield from ((str(STEPS[Doubt(doubt)]), board.ids[row]) for doubt in doubts[row].split())


def _blocked_in_pair(pairing: Pairing, change: Change, metric: Metric) -> Iterator[Blocked]:
    pairs = pairing.pairs(metric)
    differing = set(pairing.ids(pairs.counted & ~pairs.tied))
    for board in (pairing.base, pairing.new):
        yield from _blocked_in(board, metric, differing)
    yield from ((_ADJUDICATE, id_) for id_ in pairing.ids(pairs.unknown & pairs.disputed))
    yield from ((_REVIEW, id_) for id_ in pairing.ids(pairs.unknown & ~pairs.disputed))
    if change.get("unjudged"):
        yield from (
            (_JUDGE, id_) for id_ in pairing.ids(pairing.unjudged(metric, True) & (pairing.gains(metric) < 0))
        )


def _held_to_limit(board: Scoreboard, pairing: Pairing | None, metric: Metric) -> tuple[Scores, Mask]:
    """The run's scores, and which count. A baseline's question that the run gave up on takes the worst score."""
    scores = scores_of(board, metric)
    counted = board.sample(metric)[1] & ~np.isnan(scores.values)
    if pairing is None:
        return scores, counted
    pairs = pairing.pairs(metric)
    paired = np.isin(board.ids, pairing.ids(pairs.counted))
    joined = (np.append(own, other[pairs.counted]) for own, other in zip(scores, pairs.new, strict=True))
    return Scores(*joined), np.append(counted & ~paired, np.ones(pairs.counted.sum(), dtype=bool))


def _left_out(board: Scoreboard, metric: Metric) -> dict[str, Mask]:
    """By the step that settles them: the questions that have no score, and that those with one do not stand for."""
    sample, usable = board.sample(metric)
    if not metric.from_labels and metric.group not in LEVELS:
        return {}
    return {
        _RERUN: board.column("failed", False) & (metric.group not in LEVELS),
        _ADJUDICATE: board.column(f"disputed:{metric.subject}", False) & usable,
        _REVIEW: board.column(f"pending:{metric.subject}", False) & (sample == "chosen"),
    }


def check_limit(
    board: Scoreboard,
    pairing: Pairing | None,
    metric: Metric,
    limit: float,
    is_minimum: bool,
    fewest: int,
    unanswered: list[str],
) -> Check:
    """`unanswered` are the questions of the set that neither the run nor its baseline has."""
    scores, counted = _held_to_limit(board, pairing, metric)
    rule = f"at {'least' if is_minimum else 'most'} {limit:g}"
    if not counted.any():
        return _with_enough(_check(metric, rule, None, 0, "failed", "", ()), fewest)

    def mean(of: Scores, rows: Mask) -> list[float]:
        return [summarise(metric, column[rows], of.weights[rows])["value"] or 0 for column in of[:3]]

    value, least, most = mean(scores, counted)
    blocked = list(_blocked_in(board, metric))
    paired = set(pairing.ids(pairing.pairs(metric).counted)) if pairing else set()
    unknown = np.zeros(len(counted), dtype=bool)
    for step, rows in _left_out(board, metric).items():
        for row in np.flatnonzero(rows & ~counted[: len(rows)] & ~unknown[: len(rows)]):
            if board.ids[row] not in paired:
                unknown[row] = True
                blocked.append((step, board.ids[row]))
    if unknown.any():
        _, least, most = mean(scores.open_at(unknown), counted | unknown)
    if unanswered and metric.is_share:
        # A sample of labels stands for every response.
        answered = len(board.ids) if metric.from_labels else (counted | unknown).sum()
        share = len(unanswered) / (len(unanswered) + answered)
        least, most = least * (1 - share), most * (1 - share) + share
        blocked += ((_ANSWER, id_) for id_ in unanswered)
    if is_minimum:
        status = _status(least >= limit - SLACK, most >= limit - SLACK)
    else:
        status = _status(most <= limit + SLACK, least <= limit + SLACK)
    why = f"between {number_text(least)} and {number_text(most)}" if most - least > SLACK else ""
    shown = None if is_all_open(scores.least[counted], scores.most[counted]) else value
    return _with_enough(_check(metric, rule, shown, int(counted.sum()), status, why, blocked), fewest)


def _extremes(pairing: Pairing, measured: MeasuredChange) -> tuple[Extreme, Extreme]:
    """The worst and the best case, with the questions whose labels are missing or disputed."""
    pairs = pairing.pairs(measured.metric)
    if not (pairs.unknown.any() and pairs.counted.any()):
        return measured.at_worst, measured.at_best
    return extremes(measured.metric, *pairs.differences(pairs.counted | pairs.unknown, with_unknown=True))


def _before_and_after(change: Change) -> str:
    return f"{side_text(change, 'base')} → {side_text(change, 'new')}"


def check_drop(pairing: Pairing, metric: Metric, limit: float, fewest: int) -> Check:
    measured = measure_change(pairing, metric)
    change, (at_worst, at_best) = measured.change, _extremes(pairing, measured)
    status = _status(
        -at_worst.gain <= limit + SLACK, -at_best.gain <= limit + SLACK or bool(change.get("unjudged"))
    )
    rule, blocked = f"worsens by at most {limit:g}", _blocked_in_pair(pairing, change, metric)
    return _with_enough(
        _check(metric, rule, change["new"], change["n"], status, _before_and_after(change), blocked), fewest
    )


def watched_metrics(*counts: dict[str, int]) -> list[str]:
    """Where no run says which documents it retrieved, the chunk metrics stand in for those on documents."""
    prefix = leading_prefix(*counts)
    return list(dict.fromkeys(prefix + name if name in ("recall@5", "mrr") else name for name in HEADLINES))


def check_regressions(pairing: Pairing, fewest: int) -> Iterator[Check]:
    """A main metric with too few questions, or chosen ones, holds the change up only if it may have fallen."""
    names = watched_metrics(pairing.base.counts, pairing.new.counts)
    changes = [measure_change(pairing, pairing.base.metrics[name]) for name in names]
    sound = [
        each
        for each in changes
        if each.change["n"] >= max(1, fewest) and each.change.get("sample") != "chosen"
    ]
    correct(sound)
    correct([each for each in changes if each not in sound])
    required = sound or [max(changes, key=lambda each: each.change["n"])]
    for measured in changes:
        change, metric = measured.change, measured.metric
        status = _regression_status(pairing, measured, measured in required)
        why = _before_and_after(change) + (
            f", p = {number_text(change['p'])}" if "bounds" not in change else ""
        )
        blocked = _blocked_in_pair(pairing, change, metric)
        check = _check(metric, _NO_WORSE, change["new"], change["n"], status, why, blocked)
        if measured in required:
            yield _with_enough(check, fewest)
        elif status != "passed":
            yield check
        elif change["n"] or pairing.base.estimate(metric)["n"]:
            is_chosen = change.get("sample") == "chosen"
            check["why"] += "; only chosen items are reviewed" if is_chosen else ""
            yield {**_with_enough(check, fewest), "status": "not checked"}


def _regression_status(pairing: Pairing, measured: MeasuredChange, is_required: bool) -> Status:
    if measured.change["verdict"] == "worse":
        return "failed"
    if is_required and pairing.pairs(measured.metric).unknown.any():
        at_worst, _ = _extremes(pairing, measured)
        return "undecided" if at_worst.gain < 0 and (at_worst.p or 1) < ALPHA else "passed"
    return "undecided" if measured.may_be_worse else "passed"

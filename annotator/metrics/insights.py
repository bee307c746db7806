"""What a run's numbers point to."""

from collections.abc import Iterator, Mapping
from typing import TypedDict

import numpy as np

from annotator.metrics.notes import leading_prefix
from annotator.metrics.reports import Estimate
from annotator.metrics.scoreboard import Scoreboard
from annotator.metrics.wording import value_text
from annotator.model.messages import Message

THRESHOLDS = {"recall@5": 0.7, "faithfulness": 0.8, "answer_relevancy": 0.7, "accuracy": 0.7}
FEWEST = 5
_SLICED = ("recall@5", "accuracy", "faithfulness", "point_coverage", "refusal_accuracy")
NEEDED = {"hit@5", "chunk_hit@5", "chunk_recall@5", *THRESHOLDS, *_SLICED}


class WeakSlice(TypedDict):
    field: str
    value: str
    metric: str
    estimate: Estimate
    rest: float


def diagnosis(board: Scoreboard, thresholds: Mapping[str, float]) -> list[Message]:
    # Gold picked among retrieved chunks cannot show what retrieval missed. With the hits go the judged misses.
    prefix = leading_prefix(board.counts)
    recall, hit = f"{prefix}recall@5", f"{prefix}hit@5"
    is_scored = ~np.isnan(board.values(recall))
    independent = np.flatnonzero(is_scored & ~board.column(f"rests:{board.metrics[recall].subject}", False))
    thresholds = {recall if name == "recall@5" else name: limit for name, limit in thresholds.items()}
    estimates = {
        name: board.estimate(board.metrics[name], independent if name == recall else slice(None))
        for name in thresholds
    }
    count, total = len(independent), is_scored.sum()
    if count < total and (2 * count < total or not estimates[recall]["value"]):
        # Those left may be the misses that someone searched for. Recall is never above this.
        del estimates[recall]
        estimates = {hit: board.estimate(board.metrics[hit]), **estimates}
        thresholds = {**thresholds, hit: thresholds[recall]}
    undecided = [
        name
        for name, e in estimates.items()
        if "bounds" in e and e["bounds"][0] < thresholds[name] <= e["bounds"][1]
    ]
    values = {
        name: e["value"]
        for name, e in estimates.items()
        if e["value"] is not None and e["n"] >= FEWEST and name not in undecided
    }
    low = {
        name: {"value": value_text(estimates[name]), "limit": f"{thresholds[name]:g}"}
        for name, value in values.items()
        if value < thresholds[name]
    }
    found = []
    for name in low.keys() & {recall, hit}:
        found.append(
            Message(
                "Fix retrieval first: {metric} is {value}, under {limit}. Until then the answer scores are suspect.",
                metric=name,
                **low[name],
            )
        )
    if "faithfulness" in low:
        found.append(
            Message(
                "Faithfulness is {value}, under {limit}: look at the prompt, and at the context it gets.",
                **low["faithfulness"],
            )
        )
    if "answer_relevancy" in low:
        found.append(
            Message(
                "Relevancy is {value}, under {limit}: look at the query, or send less context.",
                **low["answer_relevancy"],
            )
        )
    if low.keys() == {"accuracy"}:
        found.append(
            Message(
                "Accuracy is {value}, under {limit}, though its parts are good: look at how the context is assembled.",
                **low["accuracy"],
            )
            if {recall, "faithfulness"} <= values.keys()
            else Message(
                "Accuracy is {value}, under {limit}. Add gold and judge claims to see why.", **low["accuracy"]
            )
        )
    if values and not found:
        found.append(Message("Nothing is under its threshold, among {metrics}.", metrics=", ".join(values)))
        if few := [name for name, estimate in estimates.items() if 0 < estimate["n"] < FEWEST]:
            found.append(Message("Too few are reviewed to say, for {metrics}.", metrics=", ".join(few)))
    if undecided:
        found.append(Message("Too much gold is open to say, for {metrics}.", metrics=", ".join(undecided)))
    return found


def weak_slices(board: Scoreboard, fields: list[str], most: int = 3) -> list[WeakSlice]:
    """Slices whose whole interval lies under the other questions' value, the largest gap first."""
    found = sorted(
        _weak_slices(board, fields), key=lambda weak: (weak["estimate"]["value"] or 0) - weak["rest"]
    )
    return found[:most]


def _weak_slices(board: Scoreboard, fields: list[str]) -> Iterator[WeakSlice]:
    for field in fields:
        slices = board.slices(field)
        for value, rows in slices.items() if 1 < len(slices) <= 200 else ():
            others = np.ones(len(board.ids), dtype=bool)
            others[rows] = False
            for name in _SLICED:
                own = board.estimate(board.metrics[name], rows)
                if own["n"] >= 3 and own["high"] is not None:
                    elsewhere = board.estimate(board.metrics[name], others)
                    rest = elsewhere["bounds"][0] if "bounds" in elsewhere else elsewhere["value"]
                    if rest is not None and own["high"] < rest:
                        yield {"field": field, "value": value, "metric": name, "estimate": own, "rest": rest}

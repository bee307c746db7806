"""What a run's numbers point to."""

from collections.abc import Iterator, Mapping
from typing import TypedDict

import numpy as np

from annotator.metrics.reports import Estimate
from annotator.metrics.scoreboard import Scoreboard
from annotator.metrics.wording import number_text
from annotator.model.messages import Message

THRESHOLDS = {"recall@5": 0.7, "faithfulness": 0.8, "answer_relevancy": 0.7, "accuracy": 0.7}
FEWEST = 5
_SLICED = ("recall@5", "accuracy", "faithfulness", "point_coverage", "refusal_accuracy")
NEEDED = {"hit@5", *THRESHOLDS, *_SLICED}


class WeakSlice(TypedDict):
    field: str
    value: str
    metric: str
    estimate: Estimate
    rest: float


def diagnosis(board: Scoreboard, thresholds: Mapping[str, float]) -> list[Message]:
    # Gold picked among retrieved chunks cannot show what retrieval missed. With the hits go the judged misses.
    is_scored = ~np.isnan(board.values("recall@5"))
    independent = np.flatnonzero(is_scored & ~board.column("rests:documents", False))
    estimates = {
        name: board.estimate(board.metrics[name], independent if "@" in name else slice(None))
        for name in thresholds
    }
    count, total = len(independent), is_scored.sum()
    if count < total and (2 * count < total or not estimates["recall@5"]["value"]):
        # Those left may be the misses that someone searched for. Recall is never above this.
        del estimates["recall@5"]
        estimates = {"hit@5": board.estimate(board.metrics["hit@5"]), **estimates}
        thresholds = {**thresholds, "hit@5": thresholds["recall@5"]}
    values = {
        name: e["value"] for name, e in estimates.items() if e["value"] is not None and e["n"] >= FEWEST
    }
    low = {
        name: {"value": number_text(value), "limit": f"{thresholds[name]:g}"}
        for name, value in values.items()
        if value < thresholds[name]
    }
    found = []
    for name in low.keys() & {"recall@5", "hit@5"}:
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
            if {"recall@5", "faithfulness"} <= values.keys()
            else Message(
                "Accuracy is {value}, under {limit}. Add gold and judge claims to see why.", **low["accuracy"]
            )
        )
    if values and not found:
        found.append(Message("Nothing is under its threshold, among {metrics}.", metrics=", ".join(values)))
        if few := [name for name, estimate in estimates.items() if 0 < estimate["n"] < FEWEST]:
            found.append(Message("Too few are reviewed to say, for {metrics}.", metrics=", ".join(few)))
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
                    rest = board.estimate(board.metrics[name], others)["value"]
                    if rest is not None and own["high"] < rest:
                        yield {"field": field, "value": value, "metric": name, "estimate": own, "rest": rest}

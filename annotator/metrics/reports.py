"""The shapes of what `metrics` and `status` return."""

from typing import Any, Literal, NotRequired, TypedDict

from annotator.model.messages import Message

Sample = Literal["all", "random", "chosen"]


class Estimate(TypedDict):
    value: float | None
    n: int
    low: float | None
    high: float | None
    sample: NotRequired[Sample]
    disputed: NotRequired[int]
    # With unresolved gold: the value if all of it was missed, and if all of it was found.
    bounds: NotRequired[list[float]]


class Report(TypedDict):
    run: str
    metrics: dict[str, Estimate]
    tool_scores: dict[str, Estimate]
    slices: dict[str, dict[str, Estimate]]
    counts: dict[str, int]
    outcomes: dict[str, int]
    causes: dict[str, int]
    notes: list[str]


class RunStatus(TypedDict):
    name: str
    responses: int
    config: dict[str, Any]
    question_set: str


class Status(TypedDict):
    questions: int
    runs: list[RunStatus]
    judgements: dict[str, int]
    items: dict[str, int]


SAMPLES: dict[str, Message] = {
    "all": Message("all questions"),
    "random": Message("a random sample"),
    "chosen": Message("the chosen items only"),
}


def number_text(value: float | None) -> str:
    if value is None:
        return "–"
    return (
        f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    )


def value_text(estimate: Estimate) -> str:
    bounds = estimate.get("bounds")
    return " … ".join(map(number_text, bounds)) if bounds else number_text(estimate["value"])


def interval_text(estimate: Estimate) -> str:
    return (
        "–"
        if estimate["low"] is None
        else f"{number_text(estimate['low'])} – {number_text(estimate['high'])}"
    )

"""The shapes of what `metrics` and `status` return."""

from collections.abc import Callable, Collection
from typing import Any, Literal, NotRequired, TypedDict

from annotator.model.messages import Message

Sample = Literal["all", "random", "chosen"]


class Assisted(TypedDict):
    """The random sample's figure, corrected by one suggester's predictions on every question."""

    value: float
    low: float
    high: float
    source: str
    more_items: NotRequired[int | None]


class Suggested(TypedDict):
    value: float
    n: int


class Estimate(TypedDict):
    value: float | None
    n: int
    low: float | None
    high: float | None
    sample: NotRequired[Sample]
    disputed: NotRequired[int]
    # With unresolved gold: the value if all of it was missed, and if all of it was found.
    bounds: NotRequired[list[float]]
    assisted: NotRequired[Assisted]
    # To review, for the precision that was asked for. None: the run has too few questions.
    more_items: NotRequired[int | None]


class Report(TypedDict):
    run: str
    metrics: dict[str, Estimate]
    tool_scores: dict[str, Estimate]
    # By suggester and metric: what its suggestions alone would say.
    suggested: dict[str, dict[str, Suggested]]
    slices: dict[str, dict[str, Estimate]]
    counts: dict[str, int]
    outcomes: dict[str, int]
    causes: dict[str, int]
    notes: list[str]


class RunStatus(TypedDict):
    name: str
    responses: int
    config: dict[str, Any]
    git_commit: str | None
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


def estimate_text(estimate: Estimate) -> str:
    return value_text(estimate) + ("" if estimate["low"] is None else f" ({interval_text(estimate)})")


class Change(TypedDict):
    base: float | None
    new: float | None
    delta: float | None
    relative: float | None
    low: float | None
    high: float | None
    p: float | None
    n: int
    wins: int
    ties: int
    losses: int
    verdict: Literal["better", "worse", "not significant", "undecided", "none"]
    p_uncorrected: NotRequired[float]
    sample: NotRequired[Sample]
    # With unresolved gold: the least and the most that the change can be.
    bounds: NotRequired[list[float]]
    # Questions that the trailing run lost while it has chunks that nobody has judged.
    unjudged: NotRequired[int]
    assisted: NotRequired[Assisted]
    more_items: NotRequired[int | None]


class Comparison(TypedDict):
    base: str
    new: str
    metrics: dict[str, Change]
    slices: dict[str, dict[str, Change]]
    # The metric by which questions are fixed or broke.
    listed_by: str | None
    fixed: list[str]
    broke: list[str]
    skipped: dict[str, list[str]]
    failed: dict[str, list[str]]
    config: dict[str, list[Any]]
    notes: list[str]


class Check(TypedDict):
    metric: str
    rule: str
    value: float | None
    n: int
    status: Literal["passed", "failed", "undecided"]
    why: str


class Checked(TypedDict):
    run: str
    baseline: str | None
    passed: bool
    checks: list[Check]
    # Ids, each with its question if text was asked for.
    broke: dict[str, str]
    given_up: list[str]


class Differing(TypedDict):
    id: str
    target: str | None
    label: str
    # None where the judges disagree.
    suggested: str | None


class Scorecard(TypedDict):
    source: str
    # A kind of label or, for another tool's score, the metric that it is held against.
    subject: str
    agreement: Estimate
    auroc: Estimate
    differing: list[Differing]


VERDICTS = {
    "better": Message("better"),
    "worse": Message("worse"),
    "not significant": Message("not significant"),
    "undecided": Message("undecided"),
}


def signed_text(value: float | None) -> str:
    return ("+" if value and value > 0 else "") + number_text(value)


def change_cells(change: Change) -> list[str]:
    """Before, after, change, relative change, interval, p, and wins, ties and losses."""
    delta = (
        " … ".join(map(signed_text, change["bounds"])) if "bounds" in change else signed_text(change["delta"])
    )
    return [
        number_text(change["base"]),
        number_text(change["new"]),
        delta,
        "–" if change["relative"] is None else f"{change['relative']:+.1%}",
        f"{signed_text(change['low'])} … {signed_text(change['high'])}",
        "< 0.001" if (change["p"] or 1) < 0.001 else number_text(change["p"]),
        f"{change['wins']} / {change['ties']} / {change['losses']}",
    ]


def assistance_columns(figures: Collection[Estimate | Change]) -> dict[Message, Callable[[Any], Message]]:
    """By title: the columns that some of these figures have."""
    columns = {
        "assisted": (Message("Assisted"), _assisted_text),
        "more_items": (Message("More items needed"), _more_items_text),
    }
    return dict(column for name, column in columns.items() if any(name in figure for figure in figures))


def _assisted_text(figure: Estimate | Change) -> Message:
    if "assisted" not in figure:
        return Message("{cause}", cause="–")
    found, text = figure["assisted"], signed_text if "delta" in figure else number_text
    return Message("{cause}", cause=f"{text(found['value'])} ({text(found['low'])} … {text(found['high'])})")


def _more_items_text(figure: Estimate | Change) -> Message:
    def count(of: Estimate | Change | Assisted) -> str:
        return Message("too few questions") if of["more_items"] is None else str(of["more_items"])

    if "more_items" not in figure:
        return Message("{cause}", cause="–")
    if "assisted" not in figure or count(figure) == count(figure["assisted"]):
        return Message("{cause}", cause=count(figure))
    return Message("{alone}; assisted: {assisted}", alone=count(figure), assisted=count(figure["assisted"]))


def alpha_text(figures: dict[str, Any], name: str) -> Message:
    if figures[name] is None:
        return Message("undefined: {reason}", reason=figures["undefined"][name])
    interval = " … ".join(map(number_text, figures["intervals"].get(name, ())))
    return Message("{cause}", cause=number_text(figures[name]) + (f" ({interval})" if interval else ""))

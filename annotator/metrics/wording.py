"""Figures as text, the same on pages, in the terminal and in the report."""

from collections.abc import Callable, Collection
from typing import Any, Literal

from annotator.metrics.reports import Assisted, Change, Estimate
from annotator.model.messages import Message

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
    bounds = estimate["value"] is not None and estimate.get("bounds")
    return " … ".join(map(number_text, bounds)) if bounds else number_text(estimate["value"])


def interval_text(estimate: Estimate) -> str:
    low, high = estimate["low"], estimate["high"]
    if low is None:
        return "–"
    return f"≥ {number_text(low)}" if high is None else f"{number_text(low)} – {number_text(high)}"


def estimate_text(estimate: Estimate) -> str:
    return value_text(estimate) + ("" if estimate["low"] is None else f" ({interval_text(estimate)})")


VERDICTS = {
    "better": Message("better"),
    "worse": Message("worse"),
    "not significant": Message("not significant"),
    "undecided": Message("undecided"),
    "none": "–",
}


def signed_text(value: float | None) -> str:
    return ("+" if value and value > 0 else "") + number_text(value)


def side_text(change: Change, side: Literal["base", "new"]) -> str:
    bounds = change.get("base_bounds") if side == "base" else change.get("new_bounds")
    return (
        " … ".join(map(number_text, bounds))
        if bounds and change[side] is not None
        else number_text(change[side])
    )


def change_cells(change: Change) -> list[str]:
    """Before, after, change, relative change, interval, p, and wins, ties and losses."""
    delta = (
        " … ".join(map(signed_text, change["bounds"])) if "bounds" in change else signed_text(change["delta"])
    )
    return [
        side_text(change, "base"),
        side_text(change, "new"),
        delta,
        "–" if change["relative"] is None else f"{change['relative']:+.1%}",
        "–" if change["low"] is None else f"{signed_text(change['low'])} … {signed_text(change['high'])}",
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

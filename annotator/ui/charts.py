"""Vega-Lite specs. Labels are drawn as text, so users' words stay words."""

from typing import Any

import streamlit as st

from annotator.metrics.reports import Estimate
from annotator.metrics.wording import interval_text, value_text
from annotator.ui.visit import t

Rows = list[dict[str, Any]]

_PICK = {"name": "pick", "select": {"type": "point", "fields": ["id"]}}


def _with_data(rows: Rows, spec: dict[str, Any]) -> dict[str, Any]:
    """A spec with its data inside a layer. Streamlit would load pandas to convert data at the top level."""
    inner = {name: part for name, part in spec.items() if name != "height"}
    return {"height": spec["height"], "layer": [{"data": {"values": rows}, **inner}]}


def _show_and_pick(rows: Rows, spec: dict[str, Any], key: str) -> str | None:
    """Draws the chart, and returns the `id` of the mark that was clicked."""
    event: Any = st.vega_lite_chart(
        _with_data(rows, spec), on_select="rerun", selection_mode="pick", key=key, width="stretch"
    )
    return next((str(mark["id"]) for mark in event.selection.get("pick") or ()), None)


def point(id_: str, x: object, series: str, estimate: Estimate) -> dict[str, Any]:
    """A range has a bar and no dot, since a dot would pass for the value."""
    return {
        "id": id_,
        "x": x,
        "series": series,
        **{name: estimate.get(name) for name in ("low", "high", "n")},
        "value": None if "bounds" in estimate else estimate["value"],
        "value_text": value_text(estimate),
        "interval_text": interval_text(estimate),
    }


def show_estimates(rows: Rows, x_title: str, key: str, is_share: bool = True) -> str | None:
    """Lines through estimates, with their intervals."""
    scale = {"domain": [0, 1]} if is_share else {}
    titles = {"id": " ", "value_text": t("Value"), "interval_text": t("95% interval"), "n": "n"}
    tips = [{"field": name, "title": title} for name, title in titles.items()]
    legend = {"title": None, "orient": "top", "symbolOpacity": 1}
    spec = {
        "height": 330,
        "encoding": {
            "x": {"field": "x", "type": "ordinal", "title": x_title, "sort": None, "axis": {"labelAngle": 0}},
            "color": {"field": "series", "type": "nominal", "legend": legend, "sort": None},
        },
        "layer": [
            {
                "mark": {"type": "rule", "opacity": 0.3, "strokeWidth": 5},
                "encoding": {
                    "y": {"field": "low", "type": "quantitative"},
                    "y2": {"field": "high"},
                    "tooltip": tips,
                },
            },
            {
                "mark": "line",
                "encoding": {"y": {"field": "value", "type": "quantitative", "title": None, "scale": scale}},
            },
            {
                "params": [_PICK],
                "mark": {"type": "point", "filled": True, "size": 110, "opacity": 1, "cursor": "pointer"},
                "encoding": {
                    "y": {"field": "value", "type": "quantitative"},
                    "shape": {"field": "series", "legend": legend, "sort": None},
                    "tooltip": tips,
                },
            },
        ],
    }
    return _show_and_pick(rows, spec, key)


def show_ranking(rows: Rows, key: str) -> str | None:
    """Stacked bars of `count` for each `name`, in the order given."""
    spec = {
        "height": 34 * len({row["id"] for row in rows}) + 110,
        "params": [_PICK],
        "mark": {"type": "bar", "cursor": "pointer"},
        "encoding": {
            "y": {
                "field": "name",
                "type": "nominal",
                "sort": None,
                "title": None,
                "axis": {"labelLimit": 260},
            },
            "x": {
                "field": "count",
                "type": "quantitative",
                "title": None,
                "axis": {"tickMinStep": 1, "format": "d"},
            },
            "color": {
                "field": "series",
                "type": "nominal",
                "sort": None,
                "legend": {"title": None, "orient": "top"},
            },
            "opacity": {"condition": {"param": "pick", "value": 1}, "value": 0.4},
            "tooltip": [{"field": "series", "title": " "}, {"field": "count", "title": t("Questions")}],
        },
    }
    return _show_and_pick(rows, spec, key)


def show_by_score(rows: Rows, as_bars: bool) -> None:
    """`value` against `score`, one colour for each `series`."""
    spec = {
        "height": 300,
        "mark": {"type": "area", "interpolate": "step-after", "opacity": 0.6}
        if as_bars
        else {"type": "line"},
        "encoding": {
            "x": {"field": "score", "type": "quantitative", "title": t("Score"), "scale": {"zero": False}},
            "y": {"field": "value", "type": "quantitative", "title": None, "stack": None},
            "color": {
                "field": "series",
                "type": "nominal",
                "sort": None,
                "legend": {"title": None, "orient": "top"},
            },
            **(
                {}
                if as_bars
                else {
                    "strokeDash": {
                        "field": "series",
                        "type": "nominal",
                        "sort": None,
                        "legend": {"title": None, "orient": "top"},
                    }
                }
            ),
        },
    }
    st.vega_lite_chart(_with_data(rows, spec), width="stretch")

"""The columns that assistance adds to a table of metrics or of changes."""

from collections.abc import Collection

import streamlit as st

from annotator.metrics.reports import Change, Estimate
from annotator.metrics.wording import assistance_columns
from annotator.ui.visit import t

Figures = Collection[Estimate | Change]


def wanted_precision() -> float | None:
    precision: float | None = st.session_state.get("precision")
    return precision


def assistance_cells(figure: Estimate | Change, among: Figures) -> dict[str, object]:
    return {t(title): t(text(figure)) for title, text in assistance_columns(among).items()}


def explain_assistance(figures: Figures, has_suggestions: bool) -> None:
    if any("assisted" in figure for figure in figures):
        st.caption(
            t(
                "Assisted: the random sample's labels, combined with suggestions on every question. "
                "A poor suggester cannot bias it; it only helps less."
            )
        )
    if has_suggestions:
        st.caption(t("Suggested: what a suggester alone would say. No person has checked it."))
    if any(figure["n"] and figure.get("sample") == "random" for figure in figures):
        st.selectbox(
            t("How many more items would narrow the intervals to"),
            [0.1, 0.07, 0.05, 0.03, 0.02, 0.01],
            None,
            "± {}".format,
            key="precision",
            placeholder="± …",
            width=340,
        )

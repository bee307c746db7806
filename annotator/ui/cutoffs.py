"""Choosing a score threshold. One run at a time, since scores of different runs share no scale."""

import streamlit as st

from annotator.project import exploring
from annotator.ui import charts
from annotator.ui.markup import show_table
from annotator.ui.visit import Visit, t


def show_cutoffs(visit: Visit, run: str, split: str | None) -> None:
    found = exploring.score_cutoffs(visit.project, run, split=split)
    if kind := found["types"] and st.selectbox(
        t("Type"), ["", *found["types"]], format_func=lambda k: k or t("Every question"), width=220
    ):
        found = exploring.score_cutoffs(visit.project, run, type=kind, split=split)
    if not found["cuts"]:
        st.info(t("This needs chunks that have scores and are marked relevant."))
        return
    direction = (
        t("Higher scores are better in this run.")
        if found["higher_is_better"]
        else t("Lower scores are better in this run.")
    )
    st.caption(
        direction
        + " "
        + t(
            "Judged chunks: {relevant} relevant, {other} not.",
            relevant=found["relevant"],
            other=found["other"],
        )
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(t("Scores of the judged chunks"))
        sides = {"relevant": t("Relevant"), "other": t("Partial or irrelevant")}
        bins = [*found["bins"], {**found["bins"][-1], "start": found["bins"][-1]["end"]}]
        charts.show_by_score(
            [
                {"score": b["start"], "value": b[side], "series": name}
                for side, name in sides.items()
                for b in bins
            ],
            True,
        )
    names = {"precision": t("Precision"), "recall": t("Recall")}
    with right:
        st.subheader(t("If chunks past this score were dropped"))
        charts.show_by_score(
            [
                {"score": c["score"], "value": c[key], "series": name}
                for key, name in names.items()
                for c in found["cuts"]
            ],
            False,
        )
    rows: list[dict[str, object]] = [
        {
            t("Score"): f"{c['score']:.4g}",
            **{name: f"{c[key]:.3f}" for key, name in names.items()},
            t("Chunks kept"): c["kept"],
        }
        for c in found["cuts"]
    ]
    with st.expander(t("Every threshold")):
        show_table(rows)

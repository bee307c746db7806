"""A run's metrics: retrieval first, then answers."""

import streamlit as st

from annotator.metrics.notes import leads_with_hit
from annotator.metrics.registry import all_metrics
from annotator.metrics.reports import SAMPLES, Estimate, Report, interval_text, value_text
from annotator.ui.visit import Visit, choose_run, choose_split, literal, show_no_run, show_table, t
from annotator.ui.vocabulary import GROUPS


def show(visit: Visit) -> None:
    st.title(t("Results"))
    with st.container(horizontal=True):
        run = choose_run(visit)
        if run is None:
            return show_no_run()
        k = st.selectbox(t("Top K"), [1, 3, 5, 10, 20], index=2, width=110)
        split = choose_split(visit)
    report = visit.project.metrics(run, k=[k], split=split)
    counts = report["counts"]
    st.progress(
        counts["finished"] / max(1, counts["responses"]),
        t("{finished} of {total} reviewed", finished=counts["finished"], total=counts["responses"]),
    )
    _show_headlines(report, k)
    st.caption("  \n".join(literal(t(note)) for note in report["notes"]))
    for group, title in GROUPS.items():
        _show_group(report, k, group, t(title))
    if report["tool_scores"]:
        st.subheader(t("Other tools' scores"))
        st.caption(
            t("These came with the imported file. They are not labels, and enter none of the metrics above.")
        )
        show_table([_row(name, estimate) for name, estimate in report["tool_scores"].items()])
    return None


def _show_headlines(report: Report, k: int) -> None:
    found = f"hit@{k}" if leads_with_hit(report["counts"]) else f"recall@{k}"
    headlines = {
        found: t("Evidence found"),
        "accuracy": t("Answers correct"),
        "faithfulness": t("Claims supported"),
        "refusal_accuracy": t("Right to answer or refuse"),
    }
    for column, (name, title) in zip(st.columns(len(headlines)), headlines.items(), strict=True):
        estimate = report["metrics"][name]
        with column.container(border=True, gap=None):
            st.metric(title, value_text(estimate))
            st.caption(literal(f"{name} · {interval_text(estimate)} · n = {estimate['n']}"))


def _row(name: str, estimate: Estimate) -> dict[str, object]:
    return {
        t("Metric"): name,
        t("Value"): value_text(estimate),
        t("95% interval"): interval_text(estimate),
        "n": estimate["n"],
    }


def _show_group(report: Report, k: int, group: str, title: str) -> None:
    rows = [
        {
            **_row(name, estimate),
            t("Labels from"): t(SAMPLES[estimate["sample"]]) if "sample" in estimate else "",
            t("Meaning"): t(metric.definition),
        }
        for name, metric in all_metrics([k]).items()
        if metric.group == group and (estimate := report["metrics"][name])["n"]
    ]
    if rows:
        st.subheader(title)
        show_table(rows)

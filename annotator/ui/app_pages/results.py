"""A run's metrics: retrieval first, then answers."""

import streamlit as st

from annotator.metrics.notes import leading_prefix, leads_with_hit, notes_on
from annotator.metrics.registry import all_metrics
from annotator.metrics.reports import Estimate, Report
from annotator.metrics.wording import SAMPLES, interval_text, number_text, value_text
from annotator.model.messages import Message
from annotator.project import exploring, measuring
from annotator.project.exploring import Insights
from annotator.ui import charts
from annotator.ui.assistance import assistance_cells, explain_assistance, wanted_precision
from annotator.ui.cutoffs import show_cutoffs
from annotator.ui.links import open_cases, to_cases
from annotator.ui.markup import literal, show_table
from annotator.ui.next_steps import offer_review, show_no_fields, show_no_run
from annotator.ui.titles import field_title, metric_cell, metric_option, metric_title, suggester_title
from annotator.ui.visit import Visit, captioned, choose_run, choose_split, t
from annotator.ui.vocabulary import GROUPS, OUTCOMES

MOST_SLICES = 40


def show(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Results"), width="stretch")
        run = choose_run(visit)
        k = st.selectbox(t("Top K"), [1, 3, 5, 10, 20], index=2, width=110) if run else 5
        split = choose_split(visit)
    if run is None:
        return show_no_run()
    overview, slices, cutoffs = st.tabs(
        [t("Overview"), t("By slice"), t("Score threshold")], on_change="rerun"
    )
    if overview.open:
        with overview:
            _show_overview(visit, run, k, split)
    elif slices.open:
        with slices:
            _show_slices(visit, run, k, split)
    else:
        with cutoffs:
            show_cutoffs(visit, run, split)
    return None


def _show_overview(visit: Visit, run: str, k: int, split: str | None) -> None:
    report, insights = (
        measuring.metrics(visit.project, run, k=[k], split=split, precision=wanted_precision()),
        exploring.insights(visit.project, run, split=split),
    )
    _show_headlines(report, k, split)
    left, right = st.columns(2, gap="large")
    with left:
        _show_diagnosis(visit, report, insights, split)
    if curves := insights["recall_by_k"]:
        with right:
            st.subheader(t("Recall against K"))
            points = [
                charts.point(f"{name}@{n}", n, metric_title(name), e)
                for name, curve in curves.items()
                for n, e in enumerate(curve, 1)
            ]
            if metric := charts.show_estimates(points, "K", "recall"):
                open_cases(run, metric, split=split)
    for group, title in GROUPS.items():
        _show_group(report, k, group, t(title), split)
    explain_assistance(report["metrics"].values(), bool(report["suggested"]))
    if report["tool_scores"]:
        st.subheader(t("Other tools' scores"))
        st.caption(
            t("These came with the imported file. They are not labels, and enter none of the metrics above.")
        )
        show_table([_row(run, name, estimate, split) for name, estimate in report["tool_scores"].items()])


def _show_headlines(report: Report, k: int, split: str | None) -> None:
    found = leading_prefix(report["counts"]) + (
        f"hit@{k}" if leads_with_hit(report["counts"]) else f"recall@{k}"
    )
    headlines = (found, "accuracy", "faithfulness", "refusal_accuracy")
    for column, name in zip(st.columns(len(headlines)), headlines, strict=True):
        estimate = report["metrics"][name]
        with column.container(border=True, gap=None, height="stretch"):
            st.metric(metric_title(name), value_text(estimate))
            is_chosen = estimate.get("sample") == "chosen" and estimate["n"]
            about = f" · {interval_text(estimate)} · n = {estimate['n']}" + (
                f" · {t(SAMPLES['chosen'])}" if is_chosen else ""
            )
            st.caption(to_cases(name, report["run"], name, split=split) + literal(about))


def _show_diagnosis(visit: Visit, report: Report, insights: Insights, split: str | None) -> None:
    run, counts = report["run"], report["counts"]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(t("Diagnosis"), width="stretch")
        with st.popover(t("Thresholds"), type="tertiary"), st.form("thresholds", border=False):
            chosen = {
                name: st.number_input(metric_cell(name), 0.0, 1.0, float(value), 0.05)
                for name, value in exploring.thresholds(visit.project).items()
            }
            if st.form_submit_button(t("Save"), disabled=not visit.project.is_owner):
                exploring.set_thresholds(visit.project, chosen)
                st.rerun()
    if not insights["diagnosis"]:
        st.markdown(t("There is too little to go by yet. Review some items, or import gold."))
        offer_review(run)
    for line in insights["diagnosis"]:
        st.markdown(literal(_in_words(line)))
    for weak in insights["weak_slices"]:
        text = t(
            "{metric}: {score} where {field} is “{value}” (n = {count}), against {rest} elsewhere.",
            count=weak["estimate"]["n"],
            field=field_title(weak["field"]),
            value=weak["value"],
            metric=metric_title(weak["metric"]),
            score=value_text(weak["estimate"]),
            rest=number_text(weak["rest"]),
        )
        st.markdown(
            ":material/warning: "
            + to_cases(text, run, weak["metric"], by=weak["field"], value=weak["value"], split=split)
        )
    reviewed = t("{finished} of {total} reviewed", finished=counts["finished"], total=counts["responses"])
    notes = [
        literal(t(note))
        + ("" if name == "unanswered" else " " + to_cases(t("Show them"), run, f"count:{name}", split=split))
        for name, note in notes_on(counts).items()
    ]
    st.caption("  \n".join([reviewed, *notes]))


def _in_words(line: str) -> str:
    if not isinstance(line, Message) or "metrics" not in line.values:
        return t(line)
    titles = map(metric_title, str(line.values["metrics"]).split(", "))
    return t(line.template, **line.values | {"metrics": " · ".join(titles)})


def _row(run: str, name: str, estimate: Estimate, split: str | None) -> dict[str, object]:
    value = to_cases(value_text(estimate), run, name, split=split)
    return {
        t("Metric"): metric_cell(name),
        t("Value"): value,
        t("95% interval"): interval_text(estimate),
        "n": estimate["n"],
    }


def _show_group(report: Report, k: int, group: str, title: str, split: str | None) -> None:
    metrics, suggested = all_metrics([k]), report["suggested"]
    shown = {
        name: estimate
        for name, estimate in report["metrics"].items()
        if metrics[name].group == group
        and (estimate["n"] or any(name in means for means in suggested.values()))
    }
    rows = [
        {
            **_row(report["run"], name, estimate, split),
            t("Labels from"): t(SAMPLES[estimate["sample"]])
            if "sample" in estimate and estimate["n"]
            else "",
            **assistance_cells(estimate, shown.values()),
            **{
                t("Suggested: {source}", source=suggester_title(source)): number_text(
                    means[name]["value"] if name in means else None
                )
                for source, means in suggested.items()
                if means.keys() & shown.keys()
            },
            t("Meaning"): t(metrics[name].definition),
        }
        for name, estimate in shown.items()
    ]
    if rows:
        st.subheader(title)
        show_table(rows)
    if group == "refusals":
        outcomes = report["outcomes"].items()
        st.markdown(
            " · ".join(
                to_cases(captioned(t(OUTCOMES[o][0]), n), report["run"], f"outcome:{o}", split=split)
                for o, n in outcomes
            )
        )


def _show_slices(visit: Visit, run: str, k: int, split: str | None) -> None:
    with st.container(horizontal=True):
        field = st.selectbox(
            t("Slice"), measuring.slice_fields(visit.project, run), format_func=field_title, width=200
        )
        if field is None:
            show_no_fields()
            return
        usual = [f"recall@{k}", "accuracy", "faithfulness", "refusal_accuracy"]
        names = st.multiselect(t("Metrics"), list(all_metrics([k])), usual, metric_option, width="stretch")
    slices = measuring.metrics(visit.project, run, by=field, split=split, only=names)["slices"]
    worst_first = sorted(
        slices,
        key=lambda value: [2 if not slices[value][n]["n"] else slices[value][n]["value"] for n in names],
    )

    def cell(value: str, name: str) -> str:
        estimate = slices[value][name]
        text = f"{value_text(estimate)} ({interval_text(estimate)}, n = {estimate['n']})"
        return to_cases(text, run, name, by=field, value=value, split=split) if estimate["n"] else "–"

    show_table(
        [
            {t("Slice"): value or "–", **{metric_option(name): cell(value, name) for name in names}}
            for value in worst_first[:MOST_SLICES]
        ]
    )
    if len(slices) > MOST_SLICES:
        st.caption(t("The lowest {shown} of {count}.", shown=MOST_SLICES, count=len(slices)))

"""The runs: how each metric has moved, and each run's name and settings."""

import streamlit as st

from annotator.metrics.registry import all_metrics
from annotator.metrics.reports import RunStatus
from annotator.model.messages import quoted
from annotator.project import exploring
from annotator.project.runs import baseline, configure_run, delete_run, rename_run, runs, set_baseline
from annotator.ui import charts
from annotator.ui.buttons import once
from annotator.ui.chunkings import show_chunking_choice
from annotator.ui.links import open_cases
from annotator.ui.markup import literal, show_table
from annotator.ui.next_steps import show_no_run
from annotator.ui.titles import metric_option, metric_title
from annotator.ui.visit import Visit, choose_split, t

USUAL_SETTINGS = (
    "index_version",
    "embedding_model",
    "chunk_size",
    "chunk_overlap",
    "k",
    "reranker",
    "prompt_version",
    "model",
)


def show(visit: Visit) -> None:
    listed, metrics = runs(visit.project), all_metrics()
    if not listed:
        st.title(t("Runs"))
        return show_no_run()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Runs"), width="stretch")
        name = st.selectbox(
            t("Metric"), list(metrics), list(metrics).index("recall@5"), metric_option, width=340
        )
        split = choose_split(visit)
    if visit.project.is_owner:
        show_chunking_choice(visit)
    points = [
        charts.point(run, run, metric_title(name), e)
        for run, e in exploring.trend(visit.project, name, split=split).items()
        if e["n"]
    ]
    if not points:
        st.info(t("No run has a value for this metric yet."))
    elif picked := charts.show_estimates(points, t("Run"), "trend", metrics[name].is_share):
        open_cases(picked, name, split=split)
    base = baseline(visit.project)
    show_table(
        [
            {
                t("Run"): run["name"] + (f" ({t('baseline')})" if run["name"] == base else ""),
                t("Responses"): run["responses"],
                t("Question set"): run["question_set"],
                t("Commit"): (run["git_commit"] or "–")[:10],
                t("Settings"): ", ".join(f"{key} = {value}" for key, value in run["config"].items()) or "–",
            }
            for run in listed
        ]
    )
    if not visit.project.is_owner:
        return None
    with st.expander(t("Change a run")):
        names = [run["name"] for run in listed]
        _edit(visit, listed[names.index(st.selectbox(t("Run"), names, len(names) - 1, width=260))])
    return None


def _edit(visit: Visit, run: RunStatus) -> None:
    project, name = visit.project, run["name"]
    with st.form(f"run {name}", border=False):
        new_name = st.text_input(t("Name of the run"), name, width=260).strip()
        settings = dict.fromkeys(USUAL_SETTINGS, "") | run["config"]
        with st.container(horizontal=True):
            typed = {
                key: st.text_input(literal(key), str(value), width=160).strip()
                for key, value in settings.items()
            }
        if st.form_submit_button(t("Save"), type="primary"):
            config = {
                key: settings[key] if text == str(settings[key]) else text
                for key, text in typed.items()
                if text
            }
            if config != run["config"]:
                configure_run(project, name, config)
            if new_name != name:
                rename_run(project, name, new_name)
            st.rerun()
    with st.container(horizontal=True):
        st.button(t("Make it the baseline"), f"baseline {name}", on_click=once(set_baseline, project, name))
        # Keyed by the run, so the confirmation closes when that run is gone or another is chosen.
        with st.popover(t("Delete"), key=f"deleting {name}"):
            st.text(t("The responses of {name} will be gone. Its labels stay.", name=quoted(name)))
            st.button(
                t("Delete this run"), f"delete {name}", on_click=once(_delete, visit, name), type="primary"
            )


def _delete(visit: Visit, name: str) -> None:
    delete_run(visit.project, name)
    st.toast(literal(t("The run {name} was deleted.", name=quoted(name))))

"""Why responses fail, and what to try."""

import streamlit as st

from annotator.metrics.notes import model_labelled
from annotator.project import triaging
from annotator.project.triaging import CauseCount
from annotator.ui import charts
from annotator.ui.app_pages.cases import show_cases
from annotator.ui.buttons import once
from annotator.ui.markup import literal
from annotator.ui.next_steps import offer_review, show_no_run
from annotator.ui.visit import Visit, captioned, choose_run, choose_split, t
from annotator.ui.vocabulary import STAGES


def show(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Triage"), width="stretch")
        run, split = choose_run(visit), choose_split(visit)
    if run is None:
        return show_no_run()
    names = {cause["id"]: t(cause["name"]) for cause in triaging.causes(visit.project)}
    counts = {count["id"]: count for count in triaging.triage(visit.project, run, split=split)}
    names |= {id_: t(count["name"]) for id_, count in counts.items()}
    left, right = st.columns([2, 3], gap="large")
    with left:
        chosen = _choose_cause(counts, names, run) if counts else None
        if not counts:
            st.info(t("No failure has been labelled in this run yet."))
            offer_review(run)
        if by_model := triaging.model_labels(visit.project, run):
            st.caption(t(model_labelled(by_model)))
        if visit.project.is_owner:
            with st.expander(t("Edit the list of causes")):
                _edit_causes(visit, names)
    if chosen:
        with right:
            _show_cause(visit, run, counts[chosen], names)
    return None


def _choose_cause(counts: dict[str, CauseCount], names: dict[str, str], run: str) -> str:
    rows = [
        {"id": id_, "name": names[id_], "series": series, "count": len(ids)}
        for id_, count in counts.items()
        for series, ids in (
            (t("confirmed"), count["confirmed"]),
            (t("derived"), count["derived"]),
        )
    ]
    picked = charts.show_ranking(rows, f"causes {run}")
    start = list(counts).index(picked) if picked in counts else 0
    return st.selectbox(t("Cause"), list(counts), start, names.__getitem__, key=f"cause {run} {picked}")


def _show_cause(visit: Visit, run: str, count: CauseCount, names: dict[str, str]) -> None:
    st.subheader(literal(captioned(t(STAGES[count["stage"]]), names[count["id"]])))
    if count["remedy"]:
        st.info(t("What to try: {remedy}", remedy=t(count["remedy"])))
    badges = dict.fromkeys(count["confirmed"], t("confirmed")) | dict.fromkeys(count["derived"], t("derived"))
    ids = show_cases(visit, run, list(badges), badges, selectable=visit.project.is_owner) or list(badges)
    if not visit.project.is_owner:
        return
    # The cause is chosen anew after each use, or a second click would relabel every case that is left.
    box = f"new cause {run} {count['id']}"

    def relabel(new: str) -> None:
        st.session_state[box] = None
        triaging.relabel(visit.project, run, ids, count["id"], new, reviewer=visit.reviewer)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        new = st.selectbox(
            t("Their cause is"), list(names), None, names.__getitem__, key=box, placeholder="–"
        )
        title = (
            t("Confirm these {count}", count=len(ids))
            if new == count["id"]
            else t("Relabel these {count}", count=len(ids))
        )
        st.button(title, on_click=once(relabel, new) if new else None, type="primary", disabled=not new)


def _edit_causes(visit: Visit, names: dict[str, str]) -> None:
    project = visit.project
    with (
        st.form("add", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input(t("New cause"))
        stage = st.selectbox(t("Stage"), list(STAGES), 2, lambda stage: t(STAGES[stage]))
        if st.form_submit_button(t("Add")):
            triaging.add_cause(project, name, stage)
            st.rerun()
    cause = st.selectbox(t("Cause to change"), list(names), format_func=names.__getitem__)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(t("New name"), key=f"name {cause}")
        if st.button(t("Rename"), disabled=not name.strip()):
            triaging.rename_cause(project, cause, name)
            st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        into = st.selectbox(
            t("Merge it into"),
            [id_ for id_ in names if id_ != cause],
            None,
            names.__getitem__,
            placeholder="–",
        )
        if st.button(t("Merge"), disabled=not into) and into:
            triaging.merge_causes(project, cause, into)
            st.rerun()

"""Accepting the answer points that a model drafted, one question at a time."""

import streamlit as st

from annotator.project import drafting
from annotator.project.drafting import Drafted
from annotator.ui.markup import literal
from annotator.ui.visit import Visit, t


def show_drafted_points(visit: Visit, drafted: Drafted) -> None:
    id_ = drafted["id"]
    st.caption(t("Questions with drafted points: {count}.", count=drafted["waiting"]))
    st.subheader(literal(drafted["question"]))
    left, right = st.columns(2, gap="large")
    with left.container(border=True, height=360):
        st.caption(t("Drafted from"))
        st.text("\n\n".join(drafted["sources"]))
    # Keyed by the question, so that a click made twice cannot decide the next one unseen.
    with right.form(f"points {id_}", border=False, enter_to_submit=False):
        st.caption(t("A model wrote these. Correct them, or empty one to drop it."))
        texts = [
            st.text_input(
                t("Answer point {number}", number=number),
                text,
                key=f"draft {number} {id_}",
                label_visibility="collapsed",
            )
            for number, text in enumerate(drafted["points"], 1)
        ]
        with st.container(horizontal=True):
            accept = st.form_submit_button(t("Accept"), type="primary", shortcut="A")
            reject = st.form_submit_button(t("Reject"), shortcut="X")
            skip = st.form_submit_button(t("Skip"), shortcut="S")
    if accept or reject:
        drafting.decide_points(visit.project, id_, texts if accept else [], reviewer=visit.reviewer)
    elif skip:
        skipped = st.session_state["skipped drafts"]
        skipped[:] = [id_] if id_ in skipped else [*skipped, id_]
    if accept or reject or skip:
        st.rerun()

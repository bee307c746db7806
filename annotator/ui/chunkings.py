"""Saying which run or corpus the gold's chunk ids belong to."""

import streamlit as st

from annotator.project.chunkings import Candidate, chunkings, set_chunking
from annotator.ui.buttons import once
from annotator.ui.visit import Visit, t


def show_chunking_choice(visit: Visit) -> None:
    """Only where a choice is needed, or has been made."""
    found = chunkings(visit.project)
    chosen = next((each for each in found["candidates"] if each["is_chosen"]), None)
    if not (found["ambiguous"] or chosen):
        return
    with st.container(border=True):
        st.subheader(t("Which chunk ids does the gold use?"))
        if chosen:
            st.text(t("The gold uses the chunk ids of: {name}", name=_title(chosen)))
            st.button(t("Undo"), "clear chunking", on_click=once(set_chunking, visit.project))
        if not found["ambiguous"]:
            return
        st.markdown(
            t(
                "Questions with a gold chunk id that stands for different text in different runs or versions of the "
                "corpus: {count}. Their scores are a range until you choose.",
                count=len(found["ambiguous"]),
            )
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            picked = st.selectbox(
                t("The gold was made on"), found["candidates"], None, _title, placeholder="", width=320
            )
            st.button(
                t("Use its ids"), type="primary", disabled=not picked, on_click=once(_choose, visit, picked)
            )


def _choose(visit: Visit, candidate: Candidate | None) -> None:
    if candidate:
        set_chunking(visit.project, candidate["run"], corpus=candidate["corpus"])


def _title(candidate: Candidate) -> str:
    if candidate["run"]:
        return t("Run “{name}”", name=candidate["run"])
    return t("Corpus, version {number}", number=candidate["corpus"])

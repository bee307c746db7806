"""The list of questions, and the way into the editor."""

from typing import Any

import streamlit as st

from annotator.model.messages import shortened
from annotator.project import editing
from annotator.store.listing import Selection
from annotator.ui.buttons import once
from annotator.ui.markup import choose_page, literal
from annotator.ui.next_steps import offer_import
from annotator.ui.question_editor import show_editor, show_new
from annotator.ui.tagging import offer_tagging, show_last_tagging
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, choose_split, t

PAGE = 20


def show(visit: Visit) -> None:
    if "id" in st.query_params:
        return show_editor(visit, st.query_params["id"])
    if "new" in st.query_params:
        return show_new(visit)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Questions"), width="stretch")
        st.button(t("Write a question"), on_click=st.query_params.update, kwargs={"new": "1"}, type="primary")
    choice = _choose(visit)
    show_last_tagging(visit)
    total = editing.questions(visit.project, choice, count=0)["total"]
    if not total:
        st.info(t("No question is here. Write one, import a file, or change the filter."))
        return offer_import()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(t("Questions: {count}. Click one to edit it, or tick several to tag them.", count=total))
        tagging = st.container(width="content")
        with st.container(width=340 if total > PAGE else 1, horizontal_alignment="right"):
            shown = choose_page(total, PAGE, choice)
    lines = editing.questions(visit.project, choice, offset=shown.start, count=PAGE)["questions"]
    with st.container(key="questions", gap=None):
        ticked = [line["id"] for line in lines if _show_line(line)]
    with tagging:
        offer_tagging(visit, choice, ticked, total)
    return None


def _choose(visit: Visit) -> Selection:
    statuses = {"accepted": t("Accepted"), "candidate": t("Candidates"), "rejected": t("Rejected")}
    with st.container(horizontal=True):
        words = st.text_input(
            t("Search"), placeholder=t("A question's id, or words from it"), width="stretch"
        )
        status = st.selectbox(t("Status"), list(statuses), format_func=statuses.__getitem__, width=140)
        split = choose_split(visit)
        field = st.selectbox(
            t("Filter by"), editing.tags(visit.project), None, field_title, placeholder="–", width=150
        )
        value = None
        if field:
            value = st.selectbox(
                t("Value"),
                list(editing.tag_values(visit.project, field)),
                format_func=lambda v: v or "–",
                width=180,
            )
    title, ids = st.session_state.get("shortlist", (None, None))
    if title:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(title)
            st.button(t("Show all"), on_click=once(st.session_state.pop, "shortlist"))
    return Selection(words, status, None if ids else split, field, value, ids)


def _show_line(line: dict[str, Any]) -> bool:
    """Draws one question of the list, and returns whether it is ticked."""
    id_, gold = line["id"], max(len(line[n]) for n in ("evidence", "relevant_doc_ids", "relevant_chunk_ids"))
    facts = [
        id_,
        line.get("type"),
        line.get("category"),
        t("Unanswerable") if line["answerable"] is False else None,
        t("Points: {points} · Gold: {gold}", points=len(line["answer_points"]), gold=gold),
        t("generated") if line.get("generated") else None,
        t("Regression") if line.get("regression") else None,
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        is_ticked = st.checkbox(literal(id_), key=f"tick {id_}", label_visibility="collapsed")
        st.button(
            literal(" ".join(shortened(line["question"], 300).split())),
            f"edit {id_}",
            on_click=st.query_params.update,
            kwargs={"id": id_},
            type="tertiary",
            width="stretch",
        )
        st.text(" · ".join(shortened(fact, 40) for fact in facts if fact), width="content")
    return is_ticked

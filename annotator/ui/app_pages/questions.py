"""The list of questions, and the way into the editor."""

import math
from typing import Any

import streamlit as st

from annotator.store.listing import Selection
from annotator.ui.next_steps import offer_import
from annotator.ui.question_editor import show_editor, show_new
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, choose_split, t

PAGE = 50


def show(visit: Visit) -> None:
    if "id" in st.query_params:
        return show_editor(visit, st.query_params["id"])
    if "new" in st.query_params:
        return show_new(visit)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Questions"), width="stretch")
        st.button(t("Write a question"), on_click=st.query_params.update, kwargs={"new": "1"}, type="primary")
    choice = _choose(visit)
    table = st.container()
    total = visit.project.questions(choice, count=0)["total"]
    if not total:
        st.info(t("No question is here. Write one, import a file, or change the filter."))
        return offer_import()
    with st.container(horizontal=True, vertical_alignment="center"):
        number = st.pagination(max(1, math.ceil(total / PAGE)), key=f"page {hash(str(choice))}")
        st.caption(t("Questions: {count}. Select one to edit it, or several to tag them.", count=total))
    lines = visit.project.questions(choice, offset=(number - 1) * PAGE, count=PAGE)["questions"]
    if lines:
        with table:
            actions = st.container(horizontal=True)
            shown = st.dataframe(
                list(map(_row, lines)),
                on_select="rerun",
                key=f"list {hash(str(choice))} {number}",
                height=390,
            )
            with actions:
                _offer_actions(
                    visit,
                    choice,
                    [lines[row]["id"] for row in shown.selection.rows if row < len(lines)],
                    total,
                )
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
            t("Filter by"), visit.project.tags(), None, field_title, placeholder="–", width=150
        )
        value = None
        if field:
            value = st.selectbox(
                t("Value"), list(visit.project.tag_values(field)), format_func=lambda v: v or "–", width=180
            )
    title, ids = st.session_state.get("shortlist", (None, None))
    if title:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(title)
            st.button(t("Show all"), on_click=st.session_state.pop, args=["shortlist"])
    return Selection(words, status, None if ids else split, field, value, ids)


def _row(line: dict[str, Any]) -> dict[str, object]:
    marks = [t("generated")] * line.get("generated", False) + [t("Regression")] * line.get(
        "regression", False
    )
    return {
        t("Question id"): line["id"],
        t("Question"): line["question"],
        t("Answerable"): {True: t("Yes"), False: t("No"), None: ""}[line["answerable"]],
        t("Answer points"): len(line["answer_points"]),
        t("Gold"): max(len(line[name]) for name in ("evidence", "relevant_doc_ids", "relevant_chunk_ids")),
        t("Type"): line.get("type", ""),
        t("Category"): line.get("category", ""),
        t("Marks"): ", ".join(marks),
    }


def _offer_actions(visit: Visit, choice: Selection, ids: list[str], total: int) -> None:
    st.button(t("Edit"), disabled=len(ids) != 1, on_click=lambda: st.query_params.update(id=ids[0]))
    title = t("Tag the {count} selected", count=len(ids)) if ids else t("Tag all {count}", count=total)
    with st.popover(title), st.form("tag", border=False):
        fields = list(dict.fromkeys(["category", "type", "difficulty", "source", *visit.project.tags()]))
        field = st.selectbox(t("Field"), fields, format_func=field_title, accept_new_options=True)
        value = st.text_input(t("Value"), help=t("Leave it empty to clear the field."))
        if st.form_submit_button(t("Apply"), type="primary") and field:
            chosen = Selection(status=choice.status, ids=ids) if ids else choice
            visit.project.tag(chosen, field, value.strip() or None, reviewer=visit.reviewer)
            st.rerun()

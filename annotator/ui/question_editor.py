"""Writing and editing one question."""

import json
import re
from typing import Any

import streamlit as st

from annotator.model.edits import STATUS, WITHDRAWN
from annotator.model.questions import SLICE_FIELDS, Question
from annotator.project import editing, inbox
from annotator.ui.buttons import once
from annotator.ui.card_component import show_finder
from annotator.ui.markup import literal, show_table
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, page, t

Line = dict[str, Any]
PointChanges = list[tuple[str | None, Line | None]]

_BLANK: Line = {"question": "", "answer_points": [], "answerable": None}


def show_new(visit: Visit) -> None:
    _show_heading(t("Write a question"))
    if entered := _form(_BLANK, "new"):
        fields, points, _ = entered
        id_ = editing.add_question(visit.project, fields | {"answer_points": [new for _, new in points]})
        st.query_params.from_dict({"id": id_})
        st.rerun()


def show_editor(visit: Visit, question_id: str) -> None:
    found = editing.question(visit.project, question_id)
    _show_heading(t("Question {id}", id=question_id))
    # A form that is being filled in must survive gold being marked below it.
    key = f"{question_id} {st.session_state.get('saves', 0)}"
    line = found["line"]
    opened = st.session_state["opened"] = next(
        state for state in (st.session_state.get("opened"), (key, line)) if state and state[0] == key
    )
    if entered := _form(opened[1], key):
        fields, points, same_meaning = entered
        editing.edit_question(
            visit.project,
            question_id,
            fields,
            points=points,
            same_meaning=same_meaning,
            reviewer=visit.reviewer,
        )
        st.session_state["saves"] = st.session_state.get("saves", 0) + 1
        st.toast(t("Saved"))
        st.rerun()
    st.subheader(t("Find evidence"))
    show_finder(visit, question_id)
    with st.container(horizontal=True):
        titles: dict[inbox.Decision, str] = {"accepted": t("Accept"), "rejected": t("Reject")}
        for decision, title in titles.items():
            if found["status"] != decision:
                st.button(
                    title,
                    f"{decision} {question_id}",
                    on_click=once(
                        inbox.decide, visit.project, {question_id: decision}, reviewer=visit.reviewer
                    ),
                )
    if found["edits"]:
        with st.expander(t("History of edits")):
            show_table(list(map(_history_row, reversed(found["edits"]))))


def _show_heading(title: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(literal(title), width="stretch")
        if st.button(t("Done"), icon=":material/arrow_back:"):
            st.session_state.pop("opened", None)
            st.switch_page(page("inbox" if st.query_params.get("from") == "inbox" else "questions"))


def _form(line: Line, key: str) -> tuple[Line, PointChanges, bool] | None:
    """What the person changed, once they save."""
    with st.form(f"question {key}", enter_to_submit=False):
        left, right = st.columns(2, gap="medium")
        with left:
            fields: Line = {
                "question": st.text_area(
                    t("Question"), line["question"], height=68, key=f"question text {key}"
                ),
                "ground_truth_answer": st.text_area(
                    t("Reference answer"), line.get("ground_truth_answer"), height=68, key=f"reference {key}"
                ),
            }
            fields |= _details(line, key)
        with right:
            points = _points(line["answer_points"], key)
        with st.container(horizontal=True, vertical_alignment="center"):
            is_saved = st.form_submit_button(t("Save"), type="primary")
            same_meaning = line is not _BLANK and st.checkbox(
                t("Meaning unchanged: keep the labels"), key=f"typo {key}"
            )
    changed = {name: value for name, value in fields.items() if _given(value) != _given(line.get(name))}
    return (changed, points, same_meaning) if is_saved else None


def _given(value: Any) -> Any:
    return None if value in ("", []) else value


def _details(line: Line, key: str) -> Line:
    answers = {None: t("Not decided"), True: t("Yes"), False: t("No")}
    with st.container(horizontal=True):
        known = ", ".join(line.get("expected_keywords", ()))
        typed = st.text_input(t("Keywords"), known, placeholder=t("Parted by commas"), key=f"keywords {key}")
        place = st.selectbox(
            t("Can the knowledge base answer?"),
            range(3),
            list(answers).index(line["answerable"]),
            list(answers.values()).__getitem__,
            key=f"answerable {key}",
        )
    fields: Line = {"answerable": list(answers)[place]}
    if typed != known:
        fields["expected_keywords"] = [word.strip() for word in re.split("[,，、]", typed) if word.strip()]
    own = [
        name for name, value in line.items() if name not in Question.model_fields and isinstance(value, str)
    ]
    with st.container(horizontal=True):
        for name in (*SLICE_FIELDS, *own):
            title = literal(field_title(name))
            fields[name] = st.text_input(
                title, line.get(name, ""), width=100, key=f"slice {name} {key}"
            ).strip()
    return fields


def _points(points: list[Line], key: str) -> PointChanges:
    changes: PointChanges = []
    st.caption(t("Answer points: the facts that a good answer states. Empty one to remove it."))
    for number, old in enumerate([*points, *[None] * max(1, 4 - len(points))], 1):
        with st.container(horizontal=True, vertical_alignment="center"):
            title = t("Answer point {number}", number=number)
            text = st.text_input(
                title, old["text"] if old else "", label_visibility="collapsed", key=f"point {number} {key}"
            ).strip()
            is_vital = st.checkbox(
                t("Vital"), not old or old["importance"] == "vital", key=f"vital {number} {key}"
            )
            if old and old.get("generated"):
                st.badge(t("model-written"), color="gray")
        new = {**(old or {}), "text": text, "importance": "vital" if is_vital else "okay"} if text else None
        if new != old:
            changes.append((old["text"] if old else None, new))
    return changes


def _history_row(edit: Line) -> Line:
    value, field = edit["value"], str(edit["field"])
    if isinstance(value, dict):
        value = value.get("text") or value.get("quote") or value.get("chunk_id")
    elif value is None or (field == "evidence" and value in (False, WITHDRAWN)):
        value = t("removed")
    return {
        t("Time"): edit["time"],
        t("Who"): edit["author"],
        t("Field"): t("Status") if field == STATUS else field_title(field),
        t("Was"): str(edit["was"] or ""),
        t("Value"): value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
        t("Labels kept"): t("Yes") if edit["same_meaning"] else "",
    }

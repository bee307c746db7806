"""Tagging many questions at once, and taking that back."""

import streamlit as st

from annotator.project import editing
from annotator.project.editing import TagChange
from annotator.store.listing import Selection
from annotator.ui.buttons import once
from annotator.ui.markup import literal
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, captioned, t

USUAL_FIELDS = ("category", "type", "difficulty", "source")


def _changes() -> list[TagChange]:
    """This visit's changes that can be undone, oldest first."""
    changes: list[TagChange] = st.session_state.setdefault("tag changes", [])
    return changes


def offer_tagging(visit: Visit, choice: Selection, ids: list[str], total: int) -> None:
    """For the ticked `ids`, or without any for all of the `total` that match `choice`."""
    title = t("Tag the {count} selected", count=len(ids)) if ids else t("Tag all {count}", count=total)
    chosen = Selection(status=choice.status, ids=ids) if ids else choice
    # A new key closes and empties the form, so it never aims at other questions than it was opened for.
    key = f"tag {chosen} {st.session_state.get('taggings', 0)}"
    with st.popover(title, key=key), st.form(f"form {key}", border=False):
        warning = st.empty()  # On top, where a small window shows it.
        fields = list(dict.fromkeys([*USUAL_FIELDS, *editing.tags(visit.project)]))
        field = st.selectbox(t("Field"), fields, format_func=field_title, accept_new_options=True)
        value = st.text_input(t("Value")).strip()
        clears = st.checkbox(t("Clear this field instead"))
        if not (st.form_submit_button(t("Apply"), type="primary") and field):
            return
        if bool(value) == clears:
            warning.warning(t("Either enter a value, or choose to clear the field."))
            return
        _changes().append(editing.tag(visit.project, chosen, field, value or None, reviewer=visit.reviewer))
        st.session_state["taggings"] = st.session_state.get("taggings", 0) + 1
        st.rerun()


def show_last_tagging(visit: Visit) -> None:
    if not _changes():
        return
    change = _changes()[-1]
    value = t("cleared") if change["value"] is None else change["value"]
    count = t("Questions changed: {count}.", count=len(change["before"]))
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.text(f"{count} {captioned(field_title(change['field']), value)}", width="stretch")
        st.button(t("Undo"), f"undo tagging {len(_changes())}", on_click=once(_undo, visit))


def _undo(visit: Visit) -> None:
    count = editing.undo_tag(visit.project, _changes()[-1], reviewer=visit.reviewer)
    _changes().pop()
    st.toast(literal(t("Questions changed back: {count}.", count=count)))

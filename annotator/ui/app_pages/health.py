"""The set as a whole: its health, its split and its versions."""

from typing import Any
from urllib.parse import urlencode

import streamlit as st

from annotator.project.auditing import Share
from annotator.ui.next_steps import show_no_questions
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, literal, page, show_table, t

MOST_SHOWN = 1000
# Comparing reads every question, so a larger set is compared only on request.
QUICK_TO_COMPARE = 500


def show(visit: Visit) -> None:
    st.title(t("Health and versions"))
    sections = {t("Health"): _show_health, t("Split"): _show_split, t("Versions"): _show_versions}
    for tab, show_section in zip(st.tabs(list(sections), on_change="rerun"), sections.values(), strict=True):
        if tab.open:
            with tab:
                show_section(visit)


def _show_health(visit: Visit) -> None:
    with st.spinner():
        audit = visit.project.audit()
    if not any(audit["mix"].values()):
        show_no_questions()
        return
    if not audit["findings"]:
        st.success(t("Nothing needs attention."))
    for finding in audit["findings"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/warning: {literal(t(finding['message']))}", width="stretch")
            if finding["ids"] and st.button(t("Show them"), key=finding["check"]):
                st.session_state["shortlist"] = t(finding["message"]), finding["ids"]
                st.switch_page(page("questions"))
    st.subheader(t("The mix, and your targets"))
    for column, (field, shares) in zip(st.columns(3), audit["mix"].items(), strict=True):
        with column:
            _show_mix(visit, field, shares)


def _show_mix(visit: Visit, field: str, shares: dict[str, Share]) -> None:
    name, target = field_title(field), t("Target, %")
    rows: list[dict[str, Any]] = [
        {
            name: value or "–",
            t("Share"): f"{s['share']:.0%} ({s['count']})",
            target: float("nan") if s["target"] is None else 100 * s["target"],
        }
        for value, s in shares.items()
    ]
    if not rows:
        return
    config = {target: st.column_config.NumberColumn(min_value=0, max_value=100, format="%d")}
    with st.form(field, border=False):
        edited = st.data_editor(
            rows, column_config=config, disabled=[t("Share")], num_rows="add", placeholder=""
        )
        if st.form_submit_button(t("Save the targets")):
            chosen = {
                str(row[name]): row[target] / 100 for row in edited if row[name] and (row[target] or 0) > 0
            }
            visit.project.set_targets(field, chosen)
            st.rerun()


def _show_split(visit: Visit) -> None:
    st.caption(
        t(
            "Work on dev, and look at holdout only to confirm a result. The split is random within each type and "
            "difficulty. No question ever moves, and new ones get a side as they arrive."
        )
    )
    if splits := visit.project.splits():
        show_table([{t("Split"): name, t("Questions"): count} for name, count in splits.items()])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        share = st.number_input(t("Holdout, %"), 1, 99, 20, 5, width=150)
        title = t("Split the questions that have no side") if splits else t("Create the split")
        if st.button(title, type="primary"):
            visit.project.split(holdout=share / 100)
            st.rerun()


def _show_versions(visit: Visit) -> None:
    st.caption(
        t("A version keeps the accepted questions and their gold under a name, to compare or export later.")
    )
    with st.form("freeze", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(t("Name of the version"), width=260)
        if st.form_submit_button(t("Freeze the set as it is now"), type="primary"):
            visit.project.freeze(name.strip())
    versions = visit.project.versions()
    if not versions:
        return
    show_table(
        [
            {
                t("Version"): v["name"],
                t("Questions"): v["questions"],
                t("Hash"): v["hash"],
                t("Time"): v["time"],
            }
            for v in versions
        ]
    )
    names = [version["name"] for version in versions]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        old = st.selectbox(t("Version"), names, len(names) - 1, width=220)
        new = st.selectbox(
            t("Compared with"),
            ["", *names],
            format_func=lambda name: name or t("The set as it is now"),
            width=220,
        )
        st.link_button(
            "gold.jsonl", f"api/export/gold?{urlencode({'version': old})}", icon=":material/download:"
        )
    if versions[names.index(old)]["questions"] > QUICK_TO_COMPARE and not st.button(
        t("Show the differences")
    ):
        return
    difference = visit.project.diff(old, new or None)
    changes: list[tuple[str, ...]] = [
        (id_, t("added"), "", text) for id_, text in difference["added"].items()
    ]
    changes += [(id_, t("removed"), text, "") for id_, text in difference["removed"].items()]
    changes += [
        (id_, field_title(field), *map(_in_words, values))
        for id_, fields in difference["changed"].items()
        for field, values in fields.items()
    ]
    st.caption(t("Differences: {count}.", count=len(changes)))
    if changes:
        st.dataframe(
            [
                dict(zip((t("Question id"), t("Change"), t("Before"), t("After")), row, strict=True))
                for row in changes[:MOST_SHOWN]
            ]
        )


def _in_words(value: object) -> str:
    """A point or a piece of gold goes by its text. The export has the rest."""
    if isinstance(value, list):
        return " · ".join(map(_in_words, value))
    if isinstance(value, dict):
        text = str(value.get("text") or value.get("quote") or value)
        return f"{text} ({t('optional')})" if value.get("importance") == "okay" else text
    if isinstance(value, bool):
        return t("Yes") if value else t("No")
    return "" if value is None else str(value)

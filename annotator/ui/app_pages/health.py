"""The set as a whole: its health, its split and its versions."""

from urllib.parse import urlencode

import streamlit as st

from annotator.model.messages import shortened
from annotator.project import auditing, splitting
from annotator.project.auditing import Share
from annotator.project.versions import diff, freeze, versions
from annotator.ui.markup import choose_page, literal, show_table
from annotator.ui.next_steps import show_no_fields, show_no_questions
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, page, t

PAGE = 100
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
        audit = auditing.audit(visit.project)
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
    mix = {field: shares for field, shares in audit["mix"].items() if any(shares)}
    if not mix:
        show_no_fields()
    for column, (field, shares) in zip(st.columns(max(3, len(mix)), gap="large"), mix.items(), strict=False):
        with column:
            _show_mix(visit, field, shares)


def _show_mix(visit: Visit, field: str, shares: dict[str, Share]) -> None:
    name = field_title(field)
    targets = {value: share["target"] for value, share in shares.items() if share["target"] is not None}
    show_table(
        [
            {
                name: value or "–",
                t("Share"): f"{share['share']:.0%} ({share['count']})",
                t("Target"): f"{targets[value]:.0%}" if value in targets else "–",
            }
            for value, share in shares.items()
        ]
    )
    with st.popover(t("Set a target")), st.form(field, border=False):
        value = st.selectbox(name, [*filter(None, shares)], accept_new_options=True, placeholder="–")
        percent = st.number_input(t("Target, %"), 0, 100, 20, 5, help=t("0 removes the target."))
        if st.form_submit_button(t("Save"), type="primary") and value:
            chosen = targets | {value: percent / 100}
            auditing.set_targets(
                visit.project, field, {value: share for value, share in chosen.items() if share}
            )
            st.rerun()


def _show_split(visit: Visit) -> None:
    st.caption(
        t(
            "Work on dev, and look at holdout only to confirm a result. The split is random within each type and "
            "difficulty. No question ever moves, and new ones get a side as they arrive."
        )
    )
    if splits := splitting.splits(visit.project):
        show_table([{t("Split"): name, t("Questions"): count} for name, count in splits.items()])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        share = st.number_input(t("Holdout, %"), 1, 99, 20, 5, width=150)
        title = t("Split the questions that have no side") if splits else t("Create the split")
        if st.button(title, type="primary"):
            splitting.split(visit.project, holdout=share / 100)
            st.rerun()


def _show_versions(visit: Visit) -> None:
    st.caption(
        t("A version keeps the accepted questions and their gold under a name, to compare or export later.")
    )
    with st.form("freeze", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(t("Name of the version"), width=260)
        if st.form_submit_button(t("Freeze the set as it is now"), type="primary"):
            freeze(visit.project, name.strip())
    frozen = versions(visit.project)
    if not frozen:
        return
    show_table(
        [
            {
                t("Version"): v["name"],
                t("Questions"): v["questions"],
                t("Hash"): v["hash"],
                t("Time"): v["time"],
            }
            for v in frozen
        ]
    )
    names = [version["name"] for version in frozen]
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
    is_quick = frozen[names.index(old)]["questions"] <= QUICK_TO_COMPARE
    if not (is_quick or st.toggle(t("Show the differences"))):
        return
    difference = diff(visit.project, old, new or None)
    changes: list[tuple[str, ...]] = [
        (id_, t("added"), "", text) for id_, text in difference["added"].items()
    ]
    changes += [(id_, t("removed"), text, "") for id_, text in difference["removed"].items()]
    changes += [
        (id_, field_title(field), *map(_in_words, _removed_and_added(*values)))
        for id_, fields in difference["changed"].items()
        for field, values in fields.items()
    ]
    st.caption(t("Differences: {count}.", count=len(changes)))
    titles = t("Question id"), t("Change"), t("Before"), t("After")
    shown = changes[choose_page(len(changes), PAGE, (old, new))]
    show_table([dict(zip(titles, row, strict=True)) for row in shown])


def _removed_and_added(old: object, new: object) -> tuple[object, object]:
    """Reduces two lists to the members removed and those added. Other values are returned as they are."""
    if isinstance(old, list) and isinstance(new, list):
        gone, come = [each for each in old if each not in new], [each for each in new if each not in old]
        if gone or come:
            return gone, come
    return old, new


def _in_words(value: object) -> str:
    """A field's value for the table of differences. A point or a piece of gold is shown as its text."""
    if isinstance(value, list):
        return " · ".join(map(_in_words, value))
    if isinstance(value, dict):
        text = shortened(value.get("text") or value.get("quote") or value, 160)
        return f"{text} ({t('optional')})" if value.get("importance") == "okay" else text
    if isinstance(value, bool):
        return t("Yes") if value else t("No")
    return "" if value is None else str(value)

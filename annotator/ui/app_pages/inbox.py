"""Candidates, one at a time, by keyboard."""

import streamlit as st

from annotator.metrics.reports import Estimate
from annotator.project import drafting, inbox
from annotator.project.inbox import Batch, Candidate, Decision
from annotator.ui.buttons import once
from annotator.ui.card_component import show_preview
from annotator.ui.drafted_points import show_drafted_points
from annotator.ui.next_steps import offer_import
from annotator.ui.visit import Visit, page, t


def show(visit: Visit) -> None:
    st.title(t("Inbox"))
    batches = {batch["name"]: batch for batch in inbox.inbox(visit.project)}
    if drafted := drafting.next_drafted_points(
        visit.project, st.session_state.setdefault("skipped drafts", [])
    ):
        parts = [t("Questions"), t("Drafted answer points")]
        if (
            not batches
            or st.segmented_control(
                t("Show"),
                parts,
                default=parts[st.query_params.get("part") == "points"],
                required=True,
                label_visibility="collapsed",
            )
            == parts[1]
        ):
            return show_drafted_points(visit, drafted)
    if not batches:
        st.info(
            t(
                "No candidates are waiting. Production logs and generated questions arrive here from the Import page."
            )
        )
        offer_import()
        return _offer_undo(visit)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(t("Batch"), list(batches), width=280)
        batch = batches[name]
        share = 100 if batch["is_log"] else st.number_input(t("Spot check, %"), 1, 100, 20, 5, width=150)
        st.caption(t("{waiting} of {size} are waiting.", waiting=batch["waiting"], size=batch["size"]))
    among = None if batch["is_log"] else _show_spot_check(visit, batch, share / 100)
    skipped = st.session_state.setdefault("skipped candidates", [])
    candidate = inbox.next_candidate(visit.project, name, skipped=skipped, among=among)
    if candidate is None and skipped:
        skipped.clear()
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        if candidate:
            _offer_decisions(visit, candidate, skipped)
        _offer_undo(visit)
    if candidate:
        if twins := list(candidate["twins"].values()):
            with st.expander(
                t("Near-duplicates: {count}. Accepting keeps this one and rejects those.", count=len(twins))
            ):
                st.text("\n".join(twins[:100]))
        show_preview(visit, candidate["card"])
    return None


def _decide(visit: Visit, decisions: dict[str, Decision]) -> None:
    inbox.decide(visit.project, decisions, reviewer=visit.reviewer)
    st.session_state.setdefault("decided", []).append(list(decisions))


def _offer_decisions(visit: Visit, candidate: Candidate, skipped: list[str]) -> None:
    id_ = candidate["card"]["id"]
    twins: dict[str, Decision] = dict.fromkeys(candidate["twins"], "rejected")
    # Each button is keyed by its question, so a key pressed twice cannot decide the next one unseen.
    st.button(
        t("Accept"),
        f"accept {id_}",
        on_click=once(_decide, visit, {id_: "accepted", **twins}),
        type="primary",
        shortcut="A",
    )
    st.button(
        t("Reject"), f"reject {id_}", on_click=once(_decide, visit, {id_: "rejected", **twins}), shortcut="X"
    )
    if st.button(t("Edit"), f"edit {id_}", shortcut="E"):
        st.switch_page(page("questions"), query_params={"id": id_, "from": "inbox"})
    st.button(t("Skip"), f"skip {id_}", on_click=skipped.extend, args=[[id_, *twins]], shortcut="S")
    if twins:
        st.button(
            t("Accept, and keep the others waiting"),
            f"only {id_}",
            on_click=once(_decide, visit, {id_: "accepted"}),
            shortcut="K",
        )


def _offer_undo(visit: Visit) -> None:
    def undo() -> None:
        inbox.decide(
            visit.project,
            dict.fromkeys(st.session_state["decided"].pop(), "candidate"),
            reviewer=visit.reviewer,
        )

    if st.session_state.get("decided"):
        st.button(t("Undo"), on_click=once(undo), shortcut="U")


def _show_spot_check(visit: Visit, batch: Batch, share: float) -> list[str]:
    check = inbox.spot_check(visit.project, batch["name"], share=share)
    size, is_done = len(check["ids"]), check["checked"] == len(check["ids"])
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            t("Checked {checked} of {size}.", checked=check["checked"], size=size)
            + " "
            + _rate(check["error_rate"]),
            width="stretch",
        )
        name, waiting = batch["name"], batch["waiting"]
        st.button(
            t("Accept the other {count}", count=waiting),
            f"accept batch {name}",
            on_click=once(inbox.decide_batch, visit.project, name, "accepted", reviewer=visit.reviewer),
            disabled=not is_done,
        )
        st.button(
            t("Reject the other {count}", count=waiting),
            f"reject batch {name}",
            on_click=once(inbox.decide_batch, visit.project, name, "rejected", reviewer=visit.reviewer),
        )
    return check["ids"]


def _rate(estimate: Estimate) -> str:
    if estimate["value"] is None:
        return t("A question that you reject or correct counts as an error.")
    rate, low, high = (f"{share:.0%}" for share in (estimate["value"], estimate["low"], estimate["high"]))
    return t("Error rate: {rate} (95% interval {low} to {high}).", rate=rate, low=low, high=high)

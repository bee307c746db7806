"""Choosing between two answers without knowing which run gave which."""

from typing import Literal

import streamlit as st

from annotator.metrics.wording import interval_text, value_text
from annotator.project import preferences
from annotator.project.preferences import Pair
from annotator.ui.buttons import once
from annotator.ui.markup import literal
from annotator.ui.visit import Visit, captioned, t

type Side = Literal["left", "tie", "right"]


def show_question(pair: Pair) -> None:
    st.markdown(f"**{literal(' '.join(pair['question'].split()))}**")
    if pair["reference"]:
        st.caption(literal(captioned(t("Reference answer"), " ".join(pair["reference"].split()))))


def show_blind(visit: Visit, base: str, new: str, split: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Which answer is better?"), width="stretch")
        st.button(t("Done"), on_click=once(st.session_state.pop, "blind"), icon=":material/arrow_back:")
    pair = preferences.blind_pair(visit.project, base, new, reviewer=visit.reviewer, split=split)
    chosen: list[str] = st.session_state.setdefault(f"preferred {base} {new}", [])

    def choose(id_: str, side: Side | None) -> None:
        preferences.prefer(visit.project, base, new, id_, side, reviewer=visit.reviewer)
        chosen[:] = [*chosen, id_] if side else chosen[:-1]

    with st.container(horizontal=True):
        sides: dict[Side, str] = {
            "left": t("The left is better"),
            "tie": t("They are as good"),
            "right": t("The right is better"),
        }
        for key, (side, title) in enumerate(sides.items(), 1):
            if pair:
                st.button(
                    title, f"{side} {pair['id']}", on_click=once(choose, pair["id"], side), shortcut=str(key)
                )
        if chosen:
            st.button(t("Undo"), on_click=once(choose, chosen[-1], None), shortcut="U")
    if pair is None:
        st.success(t("You have compared every pair of answers that differ."))
        return show_preference(visit, base, new)
    show_question(pair)
    for column, each in zip(st.columns(2, border=True), pair["sides"], strict=True):
        column.text(each["answer"])
        column.expander(t("Retrieved chunks")).text(
            "\n\n".join(f"[{n}] {text}" for n, text in enumerate(each["chunks"], 1))
        )
    return None


def show_preference(visit: Visit, base: str, new: str) -> None:
    found = preferences.preference(visit.project, base, new)
    if found["share"]["n"]:
        text = t(
            "Compared blind, {run} is preferred {share} of the time (95% interval {interval}): "
            "better {better}, as good {tie}, worse {worse}.",
            run=new,
            share=value_text(found["share"]),
            interval=interval_text(found["share"]),
            **found["counts"],
        )
        st.markdown(literal(text))

"""How far each suggester, and each imported score, can be trusted."""

import streamlit as st

from annotator.metrics.notes import model_labelled
from annotator.metrics.reports import Scorecard
from annotator.metrics.wording import estimate_text
from annotator.project import scorecards, triaging
from annotator.ui.links import open_on_card
from annotator.ui.markup import literal, show_table
from annotator.ui.next_steps import offer_review
from annotator.ui.titles import metric_option, suggester_title
from annotator.ui.visit import Visit, t
from annotator.ui.vocabulary import KINDS

MOST_CASES = 50


def _subject(card: Scorecard) -> str:
    return t(KINDS[card["subject"]].name) if card["subject"] in KINDS else metric_option(card["subject"])


def show_scorecards(visit: Visit, run: str, split: str | None) -> None:
    cards = scorecards.scorecards(visit.project, run, split=split)
    if not cards:
        st.info(
            t(
                "No label has a suggestion or another tool's score yet. Review some items, and run a suggester."
            )
        )
        offer_review(run)
        return
    show_table(
        [
            {
                t("Source"): suggester_title(card["source"]),
                t("Held against"): _subject(card),
                "n": card["agreement"]["n"],
                t("Agrees"): estimate_text(card["agreement"]),
                "AUROC": estimate_text(card["auroc"]),
                t("Differs"): len(card["differing"]),
            }
            for card in cards
        ]
    )
    st.caption(
        t(
            "Only labels made with no suggestion shown count. AUROC is how often a good case outscores a bad one: "
            "0.5 is chance. In brackets: the 95% interval."
        )
    )
    if by_model := triaging.model_labels(visit.project, run):
        st.caption(t(model_labelled(by_model)))
    named = {
        f"{suggester_title(card['source'])} · {_subject(card)}": card for card in cards if card["differing"]
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(t("Show where they differ"), list(named), width=340) if named else None
        if name and st.button(t("Open them on the card")):
            open_on_card(
                run, [*dict.fromkeys(case["id"] for case in named[name]["differing"])], saw_suggestions=True
            )
    if name:
        _show_differing(named[name])


def _show_differing(card: Scorecard) -> None:
    names = {v.id: t(v.name) for v in KINDS[card["subject"]].values} if card["subject"] in KINDS else {}
    show_table(
        [
            {
                t("Question"): case["id"],
                t("Details"): (case["target"] or "–")[:200],
                t("Labelled as"): names.get(case["label"], case["label"]),
                suggester_title(card["source"]): names.get(value, value)
                if (value := case["suggested"])
                else t("the judges disagree"),
            }
            for case in card["differing"][:MOST_CASES]
        ]
    )
    if len(card["differing"]) > MOST_CASES:
        st.caption(
            literal(t("The widest {shown} of {count}.", shown=MOST_CASES, count=len(card["differing"])))
        )

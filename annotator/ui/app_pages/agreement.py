"""How far the reviewers agree, and the way to their disputes."""

from typing import Any

import streamlit as st

from annotator.metrics.wording import alpha_text, number_text
from annotator.model.people import DISPUTES
from annotator.project import agreement
from annotator.ui.links import open_on_card
from annotator.ui.markup import literal, show_table
from annotator.ui.next_steps import offer_page, show_no_run
from annotator.ui.visit import Visit, choose_run, page, t
from annotator.ui.vocabulary import KINDS


def show(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Agreement"), width="stretch")
        run = choose_run(visit)
        with_bulk = run and st.toggle(t("Count labels set in bulk"), True)
        waiting = agreement.disputes(visit.project, run) if run else 0
        if waiting and st.button(t("Adjudicate: {count}", count=waiting), type="primary"):
            st.switch_page(page("review"), query_params={"run": f"{DISPUTES}{run}"})
    if run is None:
        return show_no_run()
    kinds = _figures(visit, run, bool(with_bulk), models=False)
    if models := not kinds:
        kinds = _figures(visit, run, bool(with_bulk), models=True)
    if not kinds:
        st.info(t("No judgement has two reviewers yet. Start a queue on the Team page."))
        offer_page("team", t("New queue"), part="queues")
        return None
    if models:
        st.info(
            t("These labels are model-labelled. Once two people share a judgement, only people count here.")
        )
    show_table(
        [
            {
                t("Label"): t(KINDS[kind].name),
                t("Judgements"): figures["items"],
                t("Raw agreement"): number_text(figures["raw"]),
                t("Alpha, nominal"): t(alpha_text(figures, "alpha_nominal")),
                t("Alpha, ordinal"): t(alpha_text(figures, "alpha_ordinal")),
            }
            for kind, figures in kinds.items()
        ]
    )
    st.caption(t("Alpha is 1 for full agreement and 0 for chance. In brackets: its 95% interval."))
    shared = [kind for kind, figures in kinds.items() if figures["items"]]
    if not shared:
        return None
    kind = st.segmented_control(
        t("Label"),
        shared,
        default=min(shared, key=lambda kind: kinds[kind]["raw"]),
        required=True,
        format_func=lambda kind: t(KINDS[kind].name),
    )
    left, right = st.columns(2, gap="large")
    with left:
        if values := _choose_cell(kind, kinds[kind]["confusion"]):
            open_on_card(
                run,
                agreement.agreement_cases(
                    visit.project, run, kind, values, with_bulk=bool(with_bulk), models=models
                ),
            )
    with right:
        _show_pairs(kinds[kind])
    return None


def _figures(visit: Visit, run: str, with_bulk: bool, models: bool) -> dict[str, Any]:
    """The agreement figures of each kind of label. They are empty where no judgement was made twice."""
    found = agreement.agreement(visit.project, run, models=models)["kinds"]
    if not any(figures["items"] for figures in found.values()):
        return {}
    return {kind: figures if with_bulk else figures["without_bulk"] for kind, figures in found.items()}


def _choose_cell(kind: str, confusion: list[dict[str, Any]]) -> list[str] | None:
    """A pair of choices has no order, so only one triangle is filled."""
    st.caption(t("How often one reviewer chose the row and another the column. A number opens its cases."))
    cells, values = {tuple(cell["values"]): cell for cell in confusion}, KINDS[kind].values
    for column, value in zip(st.columns(len(values) + 1)[1:], values, strict=True):
        column.caption(literal(t(value.name)), text_alignment="center")
    for one in values:
        name, *columns = st.columns(len(values) + 1, vertical_alignment="center")
        name.caption(literal(t(one.name)))
        for column, other in zip(columns, values, strict=True):
            cell = cells.get((one.id, other.id))
            if cell and column.button(
                str(cell["pairs"]),
                f"{one.id}-{other.id}",
                type="secondary" if one is other else "primary",
                width="stretch",
            ):
                return [one.id, other.id]
    return None


def _show_pairs(figures: dict[str, Any]) -> None:
    undefined = t("undefined: {reason}", reason=figures["undefined"].get("kappa"))
    show_table(
        [
            {
                t("Reviewers"): ", ".join(pair["reviewers"]),
                t("Judgements"): pair["items"],
                t("Raw agreement"): number_text(pair["raw"]),
                t("Cohen's kappa"): undefined if pair["kappa"] is None else number_text(pair["kappa"]),
            }
            for pair in figures["pairs"]
        ]
    )

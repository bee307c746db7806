"""The questions behind a number."""

import streamlit as st

from annotator.metrics.wording import number_text
from annotator.project import exploring, triaging
from annotator.ui.links import open_on_card
from annotator.ui.markup import choose_page, literal
from annotator.ui.titles import field_title, metric_title
from annotator.ui.visit import Visit, captioned, page, t

PAGE = 25


def show(visit: Visit) -> None:
    asked = st.query_params.to_dict()
    if "run" not in asked or "metric" not in asked:
        st.switch_page(page("results"))
    run, metric = asked["run"], asked["metric"]
    scores = exploring.cases(
        visit.project, run, metric, by=asked.get("by"), value=asked.get("value", ""), split=asked.get("split")
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(literal(metric_title(metric)), width="stretch")
        st.page_link(
            page("results"), label=t("Results"), icon=":material/arrow_back:", query_params={"run": run}
        )
    where = [
        run,
        None if ":" in metric else metric,
        asked.get("split"),
        captioned(field_title(asked["by"]), asked.get("value", "")) if "by" in asked else None,
    ]
    st.caption(
        literal(
            " · ".join([*filter(None, where), t("Questions: {count}, the worst first.", count=len(scores))])
        )
    )
    show_cases(
        visit,
        run,
        list(scores),
        {id_: number_text(score) for id_, score in scores.items() if score is not None},
    )


def show_cases(
    visit: Visit, run: str, ids: list[str], badges: dict[str, str], selectable: bool = False
) -> list[str]:
    """Lists the cases with their reasons, notes and links to the card. Returns the ids that are ticked."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if visit.project.is_owner and st.button(t("Open them on the card"), disabled=not ids):
            open_on_card(run, ids)
        shown = ids[choose_page(len(ids), PAGE, ids)]
    ticked = []
    for case in triaging.failures(visit.project, run, shown):
        id_ = case["id"]
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            if selectable and st.checkbox(
                literal(id_), key=f"tick {run} {id_}", label_visibility="collapsed"
            ):
                ticked.append(id_)
            badge = f":gray-badge[{literal(badges[id_])}] " if id_ in badges else ""
            details = [
                literal(t(case["reason"])),
                *(f"“{literal(' '.join(note.split()))}”" for note in case["notes"]),
            ]
            below = f"  \n:small[{' '.join(details).strip()}]" if any(details) else ""
            st.markdown(
                badge + literal(" ".join(f"{id_} · {case['question'][:300]}".split())) + below,
                width="stretch",
            )
            if visit.project.is_owner and st.button(t("Open"), key=f"open {id_}", type="tertiary"):
                open_on_card(run, ids, id_)
    return ticked

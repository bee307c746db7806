"""The card."""

import streamlit as st

from annotator.model.messages import quoted
from annotator.ui.card_component import show_card
from annotator.ui.visit import Visit, literal, page, t


def show(visit: Visit) -> None:
    run = st.query_params.get("run") or visit.project.last_run(visit.reviewer)
    if run is None:
        st.switch_page(page("questions" if visit.project.questions(count=0)["total"] else "import"))
    elif all(each["name"] != run for each in visit.project.runs()):
        st.warning(literal(t("There is no run named {name}.", name=quoted(run))))
        st.button(t("Open another run"), on_click=st.query_params.clear)
    else:
        # Another page may ask for its cases, or for the open items whatever the last filter was.
        ids = st.session_state.pop("cases", None)
        asked = (
            {"show": "all", "ids": ids} if ids else {"show": "open"} if "show" in st.query_params else None
        )
        show_card(visit, run, st.query_params.get("id"), asked)

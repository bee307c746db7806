"""The card."""

import streamlit as st

from annotator.model.messages import quoted
from annotator.model.people import DISPUTES, QUEUE
from annotator.ui.card_component import show_card
from annotator.ui.markup import literal
from annotator.ui.next_steps import show_no_work
from annotator.ui.visit import Visit, page, t


def show(visit: Visit) -> None:
    project, work = visit.project, visit.project.work(visit.reviewer)
    queues = (task for task in work if task.startswith(QUEUE))
    usual = next(queues, None) or (
        project.last_run(visit.reviewer) if project.is_owner else next(reversed(work), None)
    )
    run = st.query_params.get("run") or usual
    if run is None and project.is_owner:
        st.switch_page(page("questions" if project.questions(count=0)["total"] else "import"))
    elif run is None:
        show_no_work()
    elif (run.removeprefix(DISPUTES) if project.is_owner else run) not in work:
        st.warning(literal(t("There is no run named {name}.", name=quoted(run))))
        st.button(t("Open another run"), on_click=st.query_params.clear)
    else:
        # Another page may ask for its cases, or for the open items whatever the last filter was.
        ids, saw_suggestions = st.session_state.pop("cases", (None, False))
        asked = (
            {"show": "all", "ids": ids} if ids else {"show": "open"} if "show" in st.query_params else None
        )
        show_card(visit, run, st.query_params.get("id"), asked, saw_suggestions)

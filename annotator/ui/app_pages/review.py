"""The card."""

import streamlit as st

from annotator.model.messages import quoted
from annotator.model.people import DISPUTES, QUEUE
from annotator.project import editing, reviewing
from annotator.project.queues import work
from annotator.ui.card_component import show_card
from annotator.ui.markup import literal
from annotator.ui.next_steps import show_no_work
from annotator.ui.visit import Visit, page, t


def show(visit: Visit) -> None:
    project, tasks = visit.project, work(visit.project, visit.reviewer)
    queues = (task for task in tasks if task.startswith(QUEUE))
    usual = next(queues, None) or (
        reviewing.last_run(project, visit.reviewer) if project.is_owner else next(reversed(tasks), None)
    )
    run = st.query_params.get("run") or usual
    if run is None and project.is_owner:
        st.switch_page(page("questions" if editing.questions(project, count=0)["total"] else "import"))
    elif run is None:
        show_no_work()
    elif (run.removeprefix(DISPUTES) if project.is_owner else run) not in tasks:
        st.warning(literal(t("There is no run named {name}.", name=quoted(run))))
        st.button(t("Open another run"), on_click=st.query_params.clear)
    else:
        # Another page may ask for its cases, or for the open items whatever the last filter was.
        ids, saw_suggestions = st.session_state.pop("cases", (None, False))
        asked = (
            {"show": "all", "ids": ids} if ids else {"show": "open"} if "show" in st.query_params else None
        )
        show_card(visit, run, st.query_params.get("id"), asked, saw_suggestions)

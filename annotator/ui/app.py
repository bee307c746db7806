"""The pages, and who is looking at them."""

from functools import partial
from pathlib import Path

import streamlit as st

from annotator.model.messages import AnnotatorError
from annotator.project.api import Project
from annotator.ui.app_pages import (
    cases,
    compare,
    export,
    health,
    importing,
    inbox,
    questions,
    results,
    review,
    runs,
    triage,
)
from annotator.ui.visit import Visit, literal, t

HERE = Path(__file__).parent


def show_app(project: Project) -> None:
    logo = (HERE / "logo.svg").read_text(encoding="utf-8")
    st.set_page_config(page_title="rag-annotator", page_icon=logo, layout="wide")
    reviewer = project.identify(st.context.cookies.get(project.cookie_name))
    if reviewer is None:
        st.error(t("Open your sign-in link. The owner's is printed when the app starts."))
        return
    visit = Visit(project, reviewer)

    pages = st.session_state["pages"] = {
        path: st.Page(
            partial(module.show, visit),
            title=title,
            url_path=path,
            default=path == "review",
            visibility="hidden" if path == "cases" else "visible",
        )
        for path, module, title in (
            ("review", review, t("Review")),
            ("results", results, t("Results")),
            ("triage", triage, t("Triage")),
            ("compare", compare, t("Compare")),
            ("runs", runs, t("Runs")),
            ("cases", cases, t("Questions")),
            ("questions", questions, t("Questions")),
            ("inbox", inbox, t("Inbox")),
            ("health", health, t("Health")),
            ("import", importing, t("Import")),
            ("export", export, t("Export")),
        )
    }
    st.logo(logo)
    st.html(HERE / "pages.css")
    try:
        st.navigation(list(pages.values()), position="top").run()
    except AnnotatorError as error:
        st.error(literal(t(error.message)))

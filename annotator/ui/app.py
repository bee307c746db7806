"""The pages, and who is looking at them."""

from functools import partial
from pathlib import Path

import streamlit as st

from annotator.model.messages import AnnotatorError
from annotator.project import access
from annotator.project.handle import ProjectHandle
from annotator.ui.app_pages import (
    agreement,
    assist,
    cases,
    compare,
    export,
    health,
    importing,
    inbox,
    progress,
    questions,
    results,
    review,
    runs,
    team,
    triage,
)
from annotator.ui.buttons import ignore_double_clicks, take_problem
from annotator.ui.markup import literal
from annotator.ui.visit import Visit, t

HERE = Path(__file__).parent
# Set by the gate on every request, from the sign-in.
CREDENTIAL_HEADER = "x-annotator-credential"
# The pages of each role, its start page first. An owner has every page.
PAGES_OF = {"reviewer": ("review", "progress"), "viewer": ("results", "triage", "compare", "runs", "cases")}


def show_app(project: ProjectHandle, has_oidc: bool) -> None:
    st.set_page_config(page_title="rag-annotator", layout="wide")
    person = access.identify(project, st.context.headers.get(CREDENTIAL_HEADER))
    if person is None:
        return _show_sign_in(has_oidc)
    visit = Visit(project.acting_as(person), person.name)
    every = {
        "review": (review, t("Review")),
        "results": (results, t("Results")),
        "triage": (triage, t("Triage")),
        "compare": (compare, t("Compare")),
        "runs": (runs, t("Runs")),
        "cases": (cases, t("Questions")),
        "questions": (questions, t("Questions")),
        "inbox": (inbox, t("Inbox")),
        "health": (health, t("Health")),
        "assist": (assist, t("Assist")),
        "team": (team, t("Team")),
        "progress": (progress, t("Progress")),
        "agreement": (agreement, t("Agreement")),
        "import": (importing, t("Import")),
        "export": (export, t("Export")),
    }
    paths = PAGES_OF.get(person.role, tuple(every))
    pages = st.session_state["pages"] = {
        path: st.Page(
            partial(every[path][0].show, visit),
            title=every[path][1],
            url_path=path,
            default=path == paths[0],
            visibility="hidden" if path == "cases" else "visible",
        )
        for path in paths
    }
    closed = [
        st.Page(
            partial(_show_closed, title, pages[paths[0]]), title=title, url_path=path, visibility="hidden"
        )
        for path, (_, title) in every.items()
        if path not in paths
    ]
    signing_out = (
        [st.Page(st.logout, title=t("Sign out"), url_path="sign-out")] if _has_company_sign_in() else []
    )
    st.html(HERE / "pages.css")
    chosen = st.navigation([*pages.values(), *closed, *signing_out], position="top")
    if chosen is not pages.get("review"):  # The card has buttons of its own, and must not wait for this.
        ignore_double_clicks()
    problem = take_problem()
    try:
        chosen.run()
    except AnnotatorError as error:
        problem = problem or error.message
    if problem:
        st.container(key="problem").error(literal(t(problem)))
    return None


def _show_closed(title: str, start: st.Page) -> None:
    st.title(title)
    st.info(t("Your role does not include this page. Ask the owner if you need it."))
    st.page_link(start, icon=":material/arrow_forward:")


def _has_company_sign_in() -> bool:
    return bool(st.user.get("is_logged_in"))


def _show_sign_in(has_oidc: bool) -> None:
    st.title("rag-annotator")
    if _has_company_sign_in():
        st.error(literal(t("{name} has not been invited. Ask the owner.", name=st.user.get("email") or "–")))
        st.button(t("Sign out"), on_click=st.logout)
    elif has_oidc:
        st.button(t("Sign in"), on_click=st.login, type="primary")
    else:
        st.error(t("Open your sign-in link. The owner's is printed when the app starts."))

"""The pages, and who is looking at them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from annotator.model.messages import AnnotatorError
from annotator.project.api import Project
from annotator.ui.app_pages import export, results, review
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

    def page(show: Callable[[Visit], None], title: str, path: str) -> st.Page:
        return st.Page(partial(show, visit), title=title, url_path=path, default=path == "review")

    pages = [
        page(review.show, t("Review"), "review"),
        page(results.show, t("Results"), "results"),
        page(export.show, t("Export"), "export"),
    ]
    st.logo(logo)
    st.html(HERE / "pages.css")
    try:
        st.navigation(pages, position="top").run()
    except AnnotatorError as error:
        st.error(literal(t(error.message)))

"""What a page with nothing to show says, and where it leads."""

import streamlit as st

from annotator.ui.visit import has_page, page, t


def offer_page(path: str, label: str, **query: str) -> None:
    """Links to the page, if the visitor's role includes it."""
    if has_page(path):
        st.page_link(page(path), label=label, icon=":material/arrow_forward:", query_params=query)


def offer_import() -> None:
    offer_page("import", t("Import a file"))


def offer_review(run: str) -> None:
    offer_page("review", t("Review this run"), run=run)


def show_no_run() -> None:
    st.info(t("This project has no run yet. A run is what your RAG system retrieved and answered."))
    offer_import()


def show_no_questions() -> None:
    st.info(t("This project has no questions yet. Import some, or write them on the Questions page."))
    offer_import()


def show_no_work() -> None:
    st.info(t("There is nothing for you to review yet. It will appear here once the owner gives you some."))


def show_too_little(run: str) -> None:
    st.info(t("There is too little to go by yet. Review some items, or import gold."))
    offer_review(run)


def show_no_fields() -> None:
    st.info(t("The questions have no fields to slice by. Tag them on the Questions page."))
    offer_page("questions", t("Open the questions"))

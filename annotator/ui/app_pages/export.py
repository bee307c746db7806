"""Downloads."""

from urllib.parse import urlencode

import streamlit as st

from annotator.formats.writers.files import FORMATS, file_name
from annotator.ui.next_steps import show_no_run
from annotator.ui.visit import Visit, choose_run, t


def show(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Export"), width="stretch")
        run = choose_run(visit)
    if run is None:
        show_no_run()
    exports = [
        ("gold", t("Test set"), t("Every question with its answer points and gold evidence."), None),
        (
            "reviews",
            t("Reviews"),
            t("One line for each response of this run, with its labels and scores."),
            run,
        ),
        ("labels", t("Labels"), t("Each reviewer's current labels on this run, carried ones included."), run),
        ("run", t("Run"), t("This run's responses, with chunk ids and claims filled in."), run),
        (
            "suggestions",
            t("Suggestions"),
            t("What the suggesters made of this run. They are not labels."),
            run,
        ),
        (
            "duckdb",
            t("Database snapshot"),
            t("Everything, as tables that any DuckDB client can query."),
            None,
        ),
    ]
    for what, title, description, of_run in exports:
        if run or what in ("gold", "duckdb"):
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{title}**  \n{description}", width="stretch")
                format_ = _choose_format(what)
                address = f"api/export/{what}?{urlencode({'format': format_} | ({'run': of_run} if of_run else {}))}"
                st.link_button(file_name(what, format_), address, icon=":material/download:", width=210)


def _choose_format(what: str) -> str:
    offered = [name for name, format_ in FORMATS.items() if what in format_.exports and name != "qrels"]
    if not offered:
        return "jsonl"
    return st.selectbox(
        t("Format"),
        offered,
        format_func=lambda name: FORMATS[name].title,
        key=what,
        label_visibility="collapsed",
        width=150,
    )

"""Ways from a number to the questions behind it."""

from urllib.parse import urlencode

import streamlit as st

from annotator.ui.markup import Markdown, literal
from annotator.ui.visit import page


def _query(run: str, metric: str, more: dict[str, str | None]) -> dict[str, str]:
    return {
        "run": run,
        "metric": metric,
        **{name: value for name, value in more.items() if value is not None},
    }


def to_cases(text: object, run: str, metric: str, **more: str | None) -> Markdown:
    return Markdown(f"[{literal(str(text))}](cases?{urlencode(_query(run, metric, more))})")


def open_cases(run: str, metric: str, **more: str | None) -> None:
    st.switch_page(page("cases"), query_params=_query(run, metric, more))


def open_on_card(run: str, ids: list[str], start: str | None = None, saw_suggestions: bool = False) -> None:
    st.session_state["cases"] = ids, saw_suggestions
    st.switch_page(page("review"), query_params={"run": run, **({"id": start} if start else {})})

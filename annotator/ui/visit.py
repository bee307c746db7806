"""One person's visit to a page."""

import re
from dataclasses import dataclass

import streamlit as st

from annotator.model.messages import Message
from annotator.model.people import DISPUTES, QUEUE
from annotator.model.splits import DEV
from annotator.project.api import Project
from annotator.ui.language import language_of, translate


@dataclass(frozen=True)
class Visit:
    project: Project
    reviewer: str


def language() -> str:
    return language_of(st.context.locale)


def t(text: str, /, **values: object) -> str:
    """The text in the visitor's language."""
    return translate(Message(text, **values) if values else text, language())


def literal(text: str) -> str:
    """For the many Streamlit elements that read Markdown, so that users' text stays text."""
    # The joiner breaks up what Streamlit replaces after reading the Markdown: links, :emoji: and arrows.
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"\\{mark[0]}" + "\u2060" * (mark[0] in ":@-<>=."), text)


def choose_run(visit: Visit) -> str | None:
    """A select box that starts at the run in the address, else at the one last reviewed."""
    names = [run["name"] for run in visit.project.runs()]
    if not names:
        return None
    wanted = st.query_params.get("run")
    start = wanted if wanted in names else visit.project.last_run(visit.reviewer)
    return st.selectbox(t("Run"), names, index=names.index(start or names[-1]), width=260)


def choose_split(visit: Visit) -> str | None:
    """Dev, where there is one. The holdout is shown only on request."""
    names = ["", *visit.project.splits()]
    if len(names) == 1:
        return None
    start = names.index(DEV) if DEV in names else 0
    return st.selectbox(t("Split"), names, start, lambda name: name or t("Every split"), width=140) or None


class Markdown(str):
    """Markup of our own, which `show_table` leaves as it is."""


def show_table(rows: list[dict[str, object]]) -> None:
    def cell(value: object) -> str:
        return value if isinstance(value, Markdown) else literal(" ".join(str(value).split()))

    if rows:
        filled = [name for name in rows[0] if any(row[name] != "" for row in rows)]
        lines = [
            map(cell, filled),
            ["---"] * len(filled),
            *([cell(row[name]) for name in filled] for row in rows),
        ]
        # One piece of Markdown. `st.table` loads pandas, and has the browser parse each cell on its own.
        st.markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def has_page(path: str) -> bool:
    return path in st.session_state["pages"]


def task_name(task: str) -> str:
    if task.startswith(DISPUTES):
        return t("Disputes in {run}", run=task.removeprefix(DISPUTES))
    return task.removeprefix(QUEUE)


def page(path: str) -> st.Page:
    found: st.Page = st.session_state["pages"][path]
    return found

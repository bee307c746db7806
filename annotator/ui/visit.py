"""One person's visit to a page."""

from dataclasses import dataclass

import streamlit as st

from annotator.model.messages import Message
from annotator.model.people import DISPUTES, QUEUE
from annotator.model.splits import DEV
from annotator.project import reviewing, runs, splitting
from annotator.project.handle import ProjectHandle
from annotator.ui.language import language_of, translate


@dataclass(frozen=True)
class Visit:
    project: ProjectHandle
    reviewer: str


def language() -> str:
    return language_of(st.context.locale)


def t(text: str, /, **values: object) -> str:
    """The text in the visitor's language."""
    return translate(Message(text, **values) if values else text, language())


def captioned(title: str, text: object) -> str:
    """Joins a title and its text with the colon of the visitor's language."""
    return t("{title}: {text}", title=title, text=text)


def choose_run(visit: Visit) -> str | None:
    """A select box that starts at the run in the address, else at the one last reviewed."""
    names = [run["name"] for run in runs.runs(visit.project)]
    if not names:
        return None
    wanted = st.query_params.get("run")
    start = wanted if wanted in names else reviewing.last_run(visit.project, visit.reviewer)
    return st.selectbox(t("Run"), names, index=names.index(start or names[-1]), width=260)


def choose_split(visit: Visit) -> str | None:
    """A select box that starts at the dev split, so that the holdout is shown only on request."""
    names = ["", *splitting.splits(visit.project)]
    if len(names) == 1:
        return None
    start = names.index(DEV) if DEV in names else 0
    return st.selectbox(t("Split"), names, start, lambda name: name or t("Every split"), width=140) or None


def has_page(path: str) -> bool:
    return path in st.session_state["pages"]


def task_name(task: str) -> str:
    if task.startswith(DISPUTES):
        return t("Disputes in {run}", run=task.removeprefix(DISPUTES))
    return task.removeprefix(QUEUE)


def page(path: str) -> st.Page:
    found: st.Page = st.session_state["pages"][path]
    return found

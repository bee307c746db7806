"""Long work that a page starts. It goes on when the tab is closed, and one job runs at a time."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import streamlit as st

from annotator.model.messages import AnnotatorError, Message
from annotator.project.suggesting import Progress
from annotator.ui.markup import literal
from annotator.ui.visit import t


class _Stopped(Exception):
    pass


@dataclass
class _Job:
    thread: threading.Thread | None = None
    done: int = 0
    total: int = 0
    is_stopping: bool = False
    lines: list[Message] = field(default_factory=list)
    problem: Message | None = None

    def report_progress(self, done: int, total: int) -> None:
        self.done, self.total = done, total
        if self.is_stopping and done < total:
            raise _Stopped

    def run(self, work: Callable[[Progress], Iterable[Message]]) -> None:
        self.problem = Message("The work ended on an unexpected error. See the terminal where the app runs.")
        try:
            self.lines, self.problem = list(work(self.report_progress)), None
        except AnnotatorError as error:
            self.problem = error.message
        except _Stopped:
            self.lines, self.problem = [Message("Stopped. What was finished is kept.")], None


_job, _starting = _Job(), threading.Lock()


def is_busy() -> bool:
    return bool(_job.thread and _job.thread.is_alive())


def start_job(work: Callable[[Progress], Iterable[Message]]) -> None:
    global _job
    with _starting:
        if not is_busy():
            _job = _Job()
            _job.thread = threading.Thread(target=_job.run, args=[work], daemon=True)
            _job.thread.start()
    st.rerun()


def show_job() -> None:
    if is_busy():
        _show_progress()
    elif _job.problem:
        st.error(literal(t(_job.problem)))
    elif _job.lines:
        st.success("  \n".join(literal(t(line)) for line in _job.lines))


@st.fragment(run_every=0.5)
def _show_progress() -> None:
    if not is_busy():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(
            _job.done / (_job.total or 1), f"{_job.done} / {_job.total}" if _job.total else t("Loading…")
        )
        if st.button(t("Stop"), disabled=_job.is_stopping):
            _job.is_stopping = True

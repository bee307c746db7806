"""How far the work has come: one's own, or for an owner everyone's."""

import math

import streamlit as st

from annotator.project import progress
from annotator.project.progress import ReviewerProgress
from annotator.ui.markup import literal, show_table
from annotator.ui.next_steps import offer_page, show_no_run, show_no_work
from annotator.ui.visit import Visit, captioned, t, task_name


def show(visit: Visit) -> None:
    st.title(t("Progress"))
    tasks = [task for task in progress.progress(visit.project) if task["total"]]
    if not tasks:
        show_no_run() if visit.project.is_owner else show_no_work()
    for task in tasks:
        st.subheader(literal(task_name(task["task"])))
        if visit.project.is_owner:
            done = t("{finished} of {total} reviewed", finished=task["finished"], total=task["total"])
            left = (
                " · " + captioned(t("Time left"), _minutes(task["minutes_left"]))
                if task["minutes_left"]
                else ""
            )
            st.progress(task["finished"] / task["total"], done + left)
        has_checks = any(row["check_agreement"] is not None for row in task["reviewers"])
        show_table([_row(row, has_checks) for row in task["reviewers"]])
        if any(row["reviewer"] == visit.reviewer and row["left"] for row in task["reviewers"]):
            offer_page("review", t("Go on reviewing"), run=task["task"])


def _row(row: ReviewerProgress, has_checks: bool) -> dict[str, object]:
    pace = row["seconds_per_item"]
    advice = f" ⚠ {t('should read the guidelines again')}" if row["needs_guidelines"] else ""
    return {
        t("Reviewer"): row["reviewer"],
        t("Finished"): row["finished"],
        t("Left"): row["left"],
        t("Seconds per item"): f"{pace:.0f}" if pace else "–",
        t("Time left"): _minutes(row["minutes_left"]),
        t("Set in bulk"): _share(row["bulk_share"]),
        **({t("Right on check items"): _share(row["check_agreement"]) + advice} if has_checks else {}),
    }


def _share(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def _minutes(minutes: float | None) -> str:
    return "–" if minutes is None else t("about {count} min", count=math.ceil(minutes))

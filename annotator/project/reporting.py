"""One HTML file for people who will never open the app."""

import tempfile
from pathlib import Path
from typing import Any

lazy from jinja2 import Environment, FileSystemLoader, StrictUndefined

from annotator.metrics.registry import all_metrics
from annotator.metrics.wording import SAMPLES, change_cells, interval_text, number_text, value_text
from annotator.model.causes import CUSTOM, CauseBook
from annotator.model.labels import now
from annotator.project import runs
from annotator.project.comparing import compare, question_texts
from annotator.project.exploring import insights
from annotator.project.folder import check_writable, deliver
from annotator.project.handle import ProjectHandle
from annotator.project.measuring import metrics
from annotator.project.operations import AuditEntry, operation
from annotator.project.triaging import failures, triage

MOST_CASES = 20


@operation("writes", audit=AuditEntry("export", ["output", "run"]))
def report(
    project: ProjectHandle,
    output: str | Path,
    *,
    run: str | None = None,
    baseline: str | None = None,
    split: str | None = None,
    with_text: bool = False,
) -> None:
    """Writes an HTML report. Without `with_text` it has only numbers and ids: no question, note, slice or setting."""
    check_writable(Path(output), project.path)
    numbers = metrics(project, run, k=[5], split=split)
    name, baseline = numbers["run"], baseline or runs.baseline(project)
    comparison = (
        compare(project, baseline, name, k=[5], split=split) if baseline and baseline != name else None
    )
    listed = [*comparison["fixed"][:MOST_CASES], *comparison["broke"][:MOST_CASES]] if comparison else []
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "value": value_text,
        "interval": interval_text,
        "number": number_text,
        "cells": change_cells,
    }
    page = environment.get_template("report.html").render(
        numbers=numbers,
        about=next(each for each in runs.runs(project) if each["name"] == name),
        definitions=all_metrics([5]),
        samples=SAMPLES,
        insights=insights(project, name, split=split),
        causes=_causes_to_show(project, name, split, with_text),
        comparison=comparison,
        texts=question_texts(project, listed) if with_text else {},
        with_text=with_text,
        most=MOST_CASES,
        split=split,
        date=f"{now():%Y-%m-%d}",
    )
    with tempfile.TemporaryDirectory(dir=project.db.scratch) as folder:
        (draft := Path(folder, "report")).touch(mode=0o600)
        draft.write_text(page, encoding="utf-8")
        deliver(draft, Path(output))


def _causes_to_show(
    project: ProjectHandle, run: str, split: str | None, with_text: bool
) -> list[dict[str, Any]]:
    shown = []
    for number, count in enumerate(triage(project, run, split=split), 1):
        ids = [*count["confirmed"], *count["derived"]][:MOST_CASES]
        plain_name = (
            f"The team's own cause {number}"
            if count["id"].startswith(CUSTOM)
            else CauseBook().cause(count["id"]).name
        )
        name = count["name"] if with_text else plain_name
        shown.append(
            {**count, "name": name, "ids": ids, "cases": failures(project, run, ids) if with_text else []}
        )
    return shown

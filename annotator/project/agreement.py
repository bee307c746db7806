"""Where reviewers agree, and where they do not."""

from collections.abc import Sequence
from typing import Any

from annotator.metrics.refresh import current_facts
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.store import queue
from annotator.store.runs import find_run, list_runs
from annotator.store.scores import vote_patterns, voted_on
lazy from annotator.metrics.agreement import by_kind, has_pair


@operation("reads")
def agreement(
    project: ProjectHandle, run: str | None = None, *, split: str | None = None, models: bool = False
) -> dict[str, Any]:
    """Agreement on each kind of label, with and without the labels set in bulk, in one run or in all.

    It is measured among people, or with `models` among model labellers. The two never mix.
    """
    runs = [find_run(project.db, run)] if run else list_runs(project.db)
    with current_facts(project.db, *runs, only_labelled=True):
        patterns = vote_patterns(project.db, [each.id for each in runs], split, _voters(models))
    return {"labelled_by": _voters(models), "kinds": by_kind(patterns)}


@operation("reads")
def agreement_cases(
    project: ProjectHandle,
    run: str,
    kind: str,
    values: Sequence[str],
    *,
    with_bulk: bool = True,
    models: bool = False,
) -> list[str]:
    """The questions behind one cell of the confusion matrix."""
    found = find_run(project.db, run)
    with current_facts(project.db, found, only_labelled=True):
        voted = voted_on(project.db, found.id, kind, _voters(models))
    return sorted(
        {id_ for pattern, ids in voted.items() if has_pair(pattern, values, with_bulk) for id_ in ids}
    )


@operation("reads")
def disputes(project: ProjectHandle, run: str) -> int:
    """How many items wait for adjudication."""
    found = find_run(project.db, run)
    with current_facts(project.db, found, only_labelled=True):
        return queue.count_disputed(project.db, found)


def _voters(models: bool) -> str:
    return "model" if models else "human"

"""How far each queue and each reviewer has got."""

import math
import statistics
from typing import TypedDict

from annotator.metrics.refresh import current_facts
from annotator.model.people import QUEUE, RUN_KEY, Queue
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.project.queues import work
from annotator.store import labels, people, queue
from annotator.store.runs import find_run, list_runs

# Under this share of agreement with the settled answers, someone should read the guidelines again.
CHECK_PASS = 0.8


class ReviewerProgress(TypedDict):
    reviewer: str
    finished: int
    left: int
    seconds_per_item: float | None
    minutes_left: float | None
    bulk_share: float | None
    check_agreement: float | None
    needs_guidelines: bool


class TaskProgress(TypedDict):
    task: str
    # These count reviews, so an item that two people see counts twice.
    finished: int
    total: int
    minutes_left: float | None
    reviewers: list[ReviewerProgress]


@operation("reads", roles=["reviewer"])
def progress(
    project: ProjectHandle, reviewer: str | None = None, *, only_queues: bool = False
) -> list[TaskProgress]:
    """How far each open queue and each run has got, by reviewer. A reviewer gets only their own figures."""
    reviewer = reviewer if project.is_owner else project.actor_name
    queues = {QUEUE + name: each for name, each in people.queues(project.db).items() if not each.is_closed}
    runs = {run.key: run.name for run in list_runs(project.db)}
    tasks = (
        work(project, reviewer)
        if reviewer
        else [*(t for t, each in queues.items() if each.run in runs), *runs.values()]
    )
    return [
        _progress(project, task, queues.get(task), reviewer)
        for task in tasks
        if task in queues or not only_queues
    ]


def _progress(project: ProjectHandle, task: str, given: Queue | None, only: str | None) -> TaskProgress:
    run = find_run(project.db, RUN_KEY + given.run if given else task)
    with current_facts(project.db, run, only_labelled=True):
        finished = queue.finished_by(project.db, run, given.since_guideline if given else 0)
        quotas = queue.quotas(project.db, run, given)
    names = (
        given.reviewers
        if given
        else sorted({name for each in finished.values() for name in each} | ({only} if only else set()))
    )
    done = {id_: finished.get(id_, {}).keys() & set(names) for id_ in quotas}
    open_ids = [id_ for id_, quota in quotas.items() if len(done[id_]) < quota]
    left = sum(quotas[id_] - len(done[id_]) for id_ in open_ids)
    spent, bulk = labels.seconds_by_reviewer(project.db, run.key), labels.bulk_shares(project.db, run.key)
    rows: list[ReviewerProgress] = []
    for name in [only] if only else names:
        own = [id_ for id_ in quotas if name in done[id_]]
        times = [seconds for id_ in own if (seconds := spent.get((name, id_)))]
        pace = statistics.median(times) if times else None
        # Each open item falls evenly on those who have not yet done it.
        shares = (
            (quotas[i] - len(done[i])) / (len(names) - len(done[i])) for i in open_ids if name not in done[i]
        )
        theirs = math.ceil(round(sum(shares), 6)) if given else len(quotas) - len(own)
        checked = (
            labels.agreement_with(project.db, name, given.answers) if given and project.is_owner else None
        )
        rows.append(
            {
                "reviewer": name,
                "finished": len(own),
                "left": theirs,
                "seconds_per_item": pace,
                "minutes_left": pace and pace * theirs / 60,
                "bulk_share": bulk.get(name),
                "check_agreement": checked,
                "needs_guidelines": checked is not None and checked < CHECK_PASS,
            }
        )
    paces = [row["seconds_per_item"] for row in rows if row["seconds_per_item"]]
    total = sum(quotas.values())
    minutes = left * statistics.fmean(paces) / 60 if paces else None
    return {
        "task": task,
        "finished": total - left,
        "total": total,
        "minutes_left": minutes,
        "reviewers": rows,
    }

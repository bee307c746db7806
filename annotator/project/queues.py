"""Sharing a run out among reviewers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from annotator.metrics.refresh import current_facts
from annotator.model.labels import Label, now
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import QUEUE, Queue
from annotator.model.runs import Run
from annotator.project.guidelines import guidelines
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.review.loading import load_reviews
from annotator.store import labels, people, queue
from annotator.store.commits import one_commit
from annotator.store.runs import find_run, usual_last
from annotator.text.hashes import number_of


@operation("writes")
def add_queue(
    project: ProjectHandle,
    name: str,
    run: str,
    reviewers: Sequence[str],
    *,
    overlap: int = 2,
    share: float = 0.2,
    choice: queue.Filter | None = None,
    hide_run: bool = False,
    checks: int = 0,
    redo_old: bool = False,
) -> int:
    """Shares a run out: `overlap` people see `share` of the items, and one sees each of the rest.

    Everyone gets `checks` items that are already settled. `redo_old` queues only what these people labelled
    under older guidelines. Returns the number of items.
    """
    choice = choice or queue.Filter()
    found, known, reviewers = (
        find_run(project.db, run),
        people.people(project.db),
        list(dict.fromkeys(reviewers)),
    )
    if not name.strip():
        raise AnnotatorError("A queue's name cannot be empty.")
    if name in people.queues(project.db):
        raise AnnotatorError("A queue named {name} already exists. Choose another name.", name=quoted(name))
    for reviewer in reviewers or [""]:
        if reviewer not in known or known[reviewer].role == "viewer":
            raise AnnotatorError("There is no reviewer named {name}.", name=quoted(reviewer))
    if not (0 <= share <= 1 and overlap >= 1 and checks >= 0):
        raise AnnotatorError("The share lies between 0 and 1, and at least one person sees each item.")
    version = guidelines(project)["version"]
    with current_facts(project.db, found, only_labelled=True):
        ids = queue.matching_ids(project.db, found, choice)
        finished = queue.finished_by(project.db, found)
    if redo_old:
        quotas = {
            id_: sum(r in reviewers and v < version for r, v in finished.get(id_, {}).items()) for id_ in ids
        }
        quotas = {id_: quota for id_, quota in quotas.items() if quota}
    else:
        shared = sorted(ids, key=lambda id_: number_of(f"overlap:{id_}"))[
            : math.ceil(round(share * len(ids), 6))
        ]
        quotas = dict.fromkeys(ids, 1) | dict.fromkeys(shared, min(overlap, len(reviewers)))
    if not quotas:
        raise AnnotatorError("No item matches.")
    settled = _settle(
        project,
        found,
        [i for i in quotas if finished.get(i) and finished[i].keys().isdisjoint(reviewers)],
        checks,
    )
    checked = {label.question_id for label in settled}
    answers = {label.key: label.value or "" for label in settled}
    with one_commit(project.db):
        labels.append(project.db, settled)
        people.assign(project.db, name, quotas | dict.fromkeys(checked, len(reviewers)), checked)
        new = Queue(
            name, found.key, reviewers, hide_run, version if redo_old else 0, answers, order=choice.order
        )
        people.put_queues(project.db, [*people.queues(project.db).values(), new])
    return len(quotas)


def _settle(project: ProjectHandle, run: Run, ids: list[str], count: int) -> list[Label]:
    """Adjudications that make some finished items final, so that checking people on them disputes nothing."""
    settled: list[Label] = []
    found, time = 0, now()
    for review in load_reviews(project.db, run, ids if count else []):
        if found < count and not any(verdict.value is None for verdict in review.needed()):
            found += 1
            own = {"reviewer": project.actor_name, "adjudication": True, "time": time, "import_id": None}
            place = {"run": run.key, "question_id": review.item.question.id}
            settled += [verdict.labels[0]._replace(**own, **place) for verdict in review.needed()]  # type: ignore[arg-type]
    if found < count:
        raise AnnotatorError(
            "Check items must already be finished by someone outside the queue, and there are only {count}.",
            count=found,
        )
    return settled


@operation("writes")
def close_queue(project: ProjectHandle, name: str) -> None:
    """Hands out no more of the queue's items. Its labels stay."""
    with project.db.label_lock:
        known = people.queues(project.db)
        if name not in known:
            raise AnnotatorError("There is no queue named {name}.", name=quoted(name))
        people.put_queues(project.db, (known | {name: replace(known[name], is_closed=True)}).values())


@operation("reads", roles=["reviewer"])
def work(project: ProjectHandle, reviewer: str) -> list[str]:
    """What a person's card may open. A reviewer who has ever been given a queue works only in queues."""
    runs = {run.key: run.name for run in usual_last(project.db)}
    theirs = [each for each in people.queues(project.db).values() if reviewer in each.reviewers]
    queued = [QUEUE + each.name for each in theirs if not each.is_closed and each.run in runs]
    return queued if theirs and not project.is_owner else [*queued, *runs.values()]

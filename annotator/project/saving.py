"""What the card saves. Many people do so at once, so a save reads nothing from disk when it can help it."""

import threading
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypedDict

from annotator.model.edits import edited
from annotator.model.items import Item
from annotator.model.labels import now
from annotator.model.messages import AnnotatorError
from annotator.project.group_commit import GroupCommit
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.project.reviewing import find_task
from annotator.review.events import Acted, CardEvent, changes_for, read_event, sequence_of
from annotator.review.tasks import Task
from annotator.store import labels
from annotator.store.items import load_items

TICK = timedelta(microseconds=1)


class Refused(TypedDict):
    sequence: int
    # An English sentence for the card to translate, and the values for its placeholders.
    cause: str
    values: dict[str, object]


class Saved(TypedDict):
    acknowledged: int
    refused: list[Refused]


class _Tab:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.receipt: labels.Receipt | None = None
        # What the tab last worked on, valid until the project's generation changes.
        self.generation = -1
        self.tasks: dict[str, Task] = {}
        self.items: dict[tuple[str, str], Item] = {}


@operation("writes", roles=["reviewer"])
def save(project: ProjectHandle, reviewer: str, client: str, events: Sequence[dict[str, Any]]) -> Saved:
    """Commits a tab's events in order, each at most once, up to the first that cannot be stored.

    That one is not acknowledged, so a tab that missed the reply hears of it again. The tab sets it aside, and sends
    the rest.
    """
    tab: _Tab = project.db.caches.setdefault(("tab", reviewer, client), _Tab())
    refused: list[Refused] = []
    rows: list[labels.Event] = []
    with tab.lock, project.db.right_of_way.taken():
        receipt = first = tab.receipt or labels.last_receipt(project.db, reviewer, client)
        if tab.generation != project.db.generation:
            tab.generation, tab.tasks, tab.items = project.db.generation, {}, {}
        arrived, items = now(), dict(list(tab.items.items())[-1:])
        for sent in events:
            if (sequence := sequence_of(sent)) <= receipt.sequence:
                continue
            try:
                event = read_event(sent)
                time = max(arrived - timedelta(seconds=event.age), receipt.time + TICK)
                task = _task_of(project, tab, event.run or "", reviewer)
                rows += _rows(project, event, task, time, items, sent is events[-1])
            except AnnotatorError as error:
                refused.append(
                    {"sequence": sequence, "cause": error.message.template, "values": error.message.values}
                )
                break
            receipt = receipt._replace(sequence=sequence, time=time)
        if receipt != first:
            _group_commit(project, "commits").join([*rows, receipt], partial(_commit, project))
        tab.receipt, tab.items = receipt, items
    return {"acknowledged": receipt.sequence, "refused": refused}


def _group_commit(project: ProjectHandle, *purpose: object) -> GroupCommit:
    batches: GroupCommit = project.db.caches.setdefault(("group commit", *purpose), GroupCommit())
    return batches


def _commit(project: ProjectHandle, saves: list[list[labels.Event]]) -> None:
    labels.append(project.db, [event for save in saves for event in save])


def _load(project: ProjectHandle, task: Task, id_: str) -> Item | None:
    def load(ids: list[str]) -> dict[str, Item]:
        return {item.question.id: item for item in load_items(project.db, task.run, ids)}

    # Only those who may see the same questions load for each other.
    groups = project.actor.groups if project.actor and not project.is_owner else None
    return _group_commit(project, "items", task.run.key, groups).join(id_, load).get(id_)


def _task_of(project: ProjectHandle, tab: _Tab, run: str, reviewer: str) -> Task:
    if run not in tab.tasks:
        try:
            tab.tasks[run] = find_task(project, run, reviewer, for_saving=True)
        except AnnotatorError as error:
            raise AnnotatorError("This run or queue is gone, or is no longer yours to review.") from error
    return tab.tasks[run]


def _rows(
    project: ProjectHandle,
    event: CardEvent,
    task: Task,
    time: datetime,
    items: dict[tuple[str, str], Item],
    is_last: bool,
) -> list[labels.Event]:
    place = task.run.key, event.id
    if isinstance(event, Acted):
        # Load the item while the reviewer reads it, so that their first label is saved without delay.
        if event.type == "open" and is_last and (opened := _load(project, task, event.id)):
            items.pop(place, None)
            items[place] = opened
        return [labels.Activity(task.reviewer, task.run.key, event.id, event.type, event.seconds, time)]
    item = items.pop(place, None) or _load(project, task, event.id)
    if item is None:
        raise AnnotatorError("This question is gone, or is no longer yours to review.")
    items[place] = item
    made, edits = changes_for(item, event, task.reviewer, time)
    if edits:
        items[place] = edited(item, edits)
    decides = task.is_adjudication and getattr(event, "kind", "note") != "note"
    return [
        *(label._replace(adjudication=decides, guideline=getattr(event, "guideline", 0)) for label in made),
        *edits,
    ]

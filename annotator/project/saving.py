"""What the card saves. Many people do so at once, so a save reads nothing from disk when it can help it."""

import threading
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any, TypedDict

from pydantic import TypeAdapter, ValidationError

from annotator.model.edits import edited
from annotator.model.items import Item
from annotator.model.labels import now
from annotator.model.messages import AnnotatorError, quoted
from annotator.project.base import operation
from annotator.project.reviewing import Reviewing
from annotator.project.turns import Line
from annotator.review.events import Acted, CardEvent, changes_for
from annotator.review.tasks import Task
from annotator.store import labels
from annotator.store.items import load_items

TICK = timedelta(microseconds=1)


class Saved(TypedDict):
    acknowledged: int
    refused: list[str]


class _Tab:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.receipt: labels.Receipt | None = None
        # What it last worked on, good for as long as the project's generation stays the same.
        self.generation = -1
        self.tasks: dict[str, Task] = {}
        self.items: dict[tuple[str, str], Item] = {}


@cache
def _events() -> TypeAdapter[list[CardEvent]]:
    return TypeAdapter(list[CardEvent])


class Saving(Reviewing):
    @operation
    def save(self, reviewer: str, client: str, events: Sequence[dict[str, Any]]) -> Saved:
        """Commits a tab's events in order, each at most once. One that cannot be stored blocks no other."""
        try:
            parsed = _events().validate_python(events)
        except ValidationError as error:
            raise AnnotatorError(
                "These events are malformed: {cause}", cause=error.errors()[0]["msg"]
            ) from error
        tab: _Tab = self.db.kept.setdefault(("tab", reviewer, client), _Tab())
        refused: list[str] = []
        rows: list[labels.Event] = []
        with tab.lock, self.db.right_of_way.taken():
            receipt = first = tab.receipt or labels.last_receipt(self.db, reviewer, client)
            if tab.generation != self.db.generation:
                tab.generation, tab.tasks, tab.items = self.db.generation, {}, {}
            arrived, items = now(), dict(list(tab.items.items())[-1:])
            for event in parsed:
                if event.sequence > receipt.sequence:
                    time = max(arrived - timedelta(seconds=event.age), receipt.time + TICK)
                    receipt = receipt._replace(sequence=event.sequence, time=time)
                    try:
                        rows += self._rows(
                            event,
                            self._task_of(tab, event.run or "", reviewer),
                            time,
                            items,
                            event is parsed[-1],
                        )
                    except AnnotatorError as error:
                        refused.append(error.message)
            if receipt != first:
                self._line("commits").join([*rows, receipt], self._commit)
            tab.receipt, tab.items = receipt, items
        return {"acknowledged": receipt.sequence, "refused": refused}

    def _line(self, *purpose: object) -> Line:
        line: Line = self.db.kept.setdefault(("line", *purpose), Line())
        return line

    def _commit(self, saves: list[list[labels.Event]]) -> None:
        labels.append(self.db, [event for save in saves for event in save])

    def _load(self, task: Task, id_: str) -> Item | None:
        def load(ids: list[str]) -> dict[str, Item]:
            return {item.question.id: item for item in load_items(self.db, task.run, ids)}

        # Only those who may see the same questions load for each other.
        groups = self.actor.groups if self.actor and not self.is_owner else None
        return self._line("items", task.run.name, groups).join(id_, load).get(id_)

    def _task_of(self, tab: _Tab, run: str, reviewer: str) -> Task:
        if run not in tab.tasks:
            tab.tasks[run] = self._task(run, reviewer, for_saving=True)
        return tab.tasks[run]

    def _rows(
        self, event: CardEvent, task: Task, time: datetime, items: dict[tuple[str, str], Item], is_last: bool
    ) -> list[labels.Event]:
        place = task.run.name, event.id
        if isinstance(event, Acted):
            # Read while the reviewer reads, so that their first label does not wait for it.
            if event.type == "open" and is_last and (opened := self._load(task, event.id)):
                items.pop(place, None)
                items[place] = opened
            return [labels.Activity(task.reviewer, task.run.name, event.id, event.type, event.seconds, time)]
        item = items.pop(place, None) or self._load(task, event.id)
        if item is None:
            raise AnnotatorError("field id: the run has no response to a question {id}.", id=quoted(event.id))
        items[place] = item
        made, edits = changes_for(item, event, task.reviewer, time)
        if edits:
            items[place] = edited(item, edits)
        decides = task.is_adjudication and getattr(event, "kind", "note") != "note"
        return [
            *(
                label._replace(adjudication=decides, guideline=getattr(event, "guideline", 0))
                for label in made
            ),
            *edits,
        ]

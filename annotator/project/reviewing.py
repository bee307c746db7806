"""What the card asks for and what it saves."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, TypedDict

from pydantic import TypeAdapter, ValidationError

from annotator.metrics.refresh import current_facts
from annotator.model.edits import Edit, apply_edits
from annotator.model.items import Item
from annotator.model.labels import now
from annotator.model.messages import AnnotatorError, quoted
from annotator.project.base import ProjectBase, operation
from annotator.review.cards import Card, card_of
from annotator.review.events import CardEvent, Marked, PointEdited
from annotator.review.loading import load_reviews
from annotator.review.marking import label_for
from annotator.store import labels, questions, queue
from annotator.store.items import load_items
from annotator.store.runs import find_run, list_runs

TICK = timedelta(microseconds=1)


class Upcoming(TypedDict):
    cards: list[Card]
    finished: int
    total: int


class Saved(TypedDict):
    acknowledged: int
    refused: list[str]


class Reviewing(ProjectBase):
    @operation
    def cards(self, run: str, ids: Sequence[str], reviewer: str) -> list[Card]:
        flagged = labels.flagged(self.db, run, ids, reviewer)
        reviews = load_reviews(self.db, find_run(self.db, run), ids, reviewer)
        return [card_of(review, reviewer, review.item.question.id in flagged) for review in reviews]

    @operation
    def upcoming(
        self, run: str, reviewer: str, choice: queue.Filter, passed: Sequence[str] = (), count: int = 10
    ) -> Upcoming:
        """The next cards in the seeded order, apart from those already `passed`."""
        found = find_run(self.db, run)
        with current_facts(self.db, found, only_labelled=True):
            ids = queue.upcoming(self.db, found, reviewer, choice, list(passed), count)
            finished, total = queue.progress(self.db, found, reviewer, choice)
        return {"cards": self.cards(run, ids, reviewer) if ids else [], "finished": finished, "total": total}

    @operation
    def position(self, run: str, reviewer: str) -> str | None:
        """The question that the reviewer had open."""
        opened = labels.last_opened(self.db, reviewer, run)
        return (opened[1] or None) if opened else None

    @operation
    def last_run(self, reviewer: str) -> str | None:
        """The run that the reviewer had open, else the latest."""
        names = [run.name for run in list_runs(self.db)]
        opened = labels.last_opened(self.db, reviewer)
        return opened[0] if opened and opened[0] in names else names[-1] if names else None

    @operation
    def find_responses(self, run: str, words: str) -> list[dict[str, str]]:
        found = queue.find_questions(self.db, find_run(self.db, run), words)
        return [{"id": id_, "question": text} for id_, text in found]

    @operation
    def slice_values(self, run: str) -> dict[str, list[str]]:
        return questions.slice_values(self.db, find_run(self.db, run).id)

    @operation
    def save(self, reviewer: str, client: str, events: Sequence[dict[str, Any]]) -> Saved:
        """Commits a tab's events in order, each at most once. One that cannot be stored blocks no other."""
        refused: list[str] = []
        rows: list[labels.Event] = []
        items: dict[tuple[str, str], Item] = {}
        with self.db.label_lock:
            receipt = first = labels.last_receipt(self.db, reviewer, client)
            arrived = now()
            for event in self._parsed(events):
                if event.sequence > receipt.sequence:
                    time = max(arrived - timedelta(seconds=event.age), receipt.time + TICK)
                    receipt = receipt._replace(sequence=event.sequence, time=time)
                    try:
                        rows.append(self._row(event, reviewer, time, items))
                    except AnnotatorError as error:
                        refused.append(error.message)
            if receipt != first:
                labels.append(self.db, [*rows, receipt])
        return {"acknowledged": receipt.sequence, "refused": refused}

    @cached_property
    def _events(self) -> TypeAdapter[list[CardEvent]]:
        return TypeAdapter(list[CardEvent])

    def _parsed(self, events: Sequence[dict[str, Any]]) -> list[CardEvent]:
        try:
            return self._events.validate_python(events)
        except ValidationError as error:
            raise AnnotatorError(
                "These events are malformed: {cause}", cause=error.errors()[0]["msg"]
            ) from error

    def _row(
        self, event: CardEvent, reviewer: str, time: datetime, items: dict[tuple[str, str], Item]
    ) -> labels.Event:
        if not isinstance(event, Marked | PointEdited):
            return labels.Activity(reviewer, event.run, event.id, event.type, event.seconds, time)
        place = event.run or "", event.id
        if place not in items:
            items[place] = self._item(*place)
        if isinstance(event, Marked):
            return label_for(items[place], event, reviewer, time)
        edit = Edit(
            event.id, "answer_points", event.target, event.value and event.value.given(), reviewer, time
        )
        apply_edits(items[place].question, [edit])
        items[place] = replace(items[place])  # without the keys that it has cached
        return edit

    def _item(self, run: str, question_id: str) -> Item:
        for item in load_items(self.db, find_run(self.db, run), [question_id]):
            return item
        raise AnnotatorError("field id: the run has no response to a question {id}.", id=quoted(question_id))

"""What the card asks for and what it saves."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, TypedDict

from pydantic import TypeAdapter, ValidationError

from annotator.metrics.refresh import current_facts
from annotator.model.edits import edited
from annotator.model.items import NO_RUN, Item
from annotator.model.labels import now
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.runs import Run
from annotator.project.base import ProjectBase, operation
from annotator.review.cards import Card, card_of
from annotator.review.events import Acted, CardEvent, changes_for
from annotator.review.loading import load_reviews
from annotator.store import labels, questions, queue
from annotator.store.corpus import source_details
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
        reviews = list(load_reviews(self.db, self._run(run), ids, reviewer))
        named = {chunk.doc_id for review in reviews for chunk in review.item.chunks}
        named |= {name for review in reviews for name in review.full_gold.documents}
        sources = source_details(self.db, named) if reviews and reviews[0].item.catalog.corpus_version else {}
        return [card_of(review, reviewer, review.item.question.id in flagged, sources) for review in reviews]

    @operation
    def upcoming(
        self, run: str, reviewer: str, choice: queue.Filter, passed: Sequence[str] = (), count: int = 10
    ) -> Upcoming:
        """The next cards in the seeded order, apart from those already `passed`."""
        found = find_run(self.db, run)
        with current_facts(self.db, found, only_labelled=choice.show != "gold"):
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
        names = [run.name for run in sorted(list_runs(self.db), key=lambda run: not run.is_log)]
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
                        rows += self._rows(event, reviewer, time, items)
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

    def _rows(
        self, event: CardEvent, reviewer: str, time: datetime, items: dict[tuple[str, str], Item]
    ) -> list[labels.Event]:
        if isinstance(event, Acted):
            return [labels.Activity(reviewer, event.run, event.id, event.type, event.seconds, time)]
        place = event.run or "", event.id
        item = items[place] = items.get(place) or self._item(*place)
        made, edits = changes_for(item, event, reviewer, time)
        if edits:
            items[place] = edited(item, edits)
        return [*made, *edits]

    def _run(self, name: str) -> Run:
        """The question editor has a card too, with no run."""
        return find_run(self.db, name) if name else NO_RUN

    def _item(self, run: str, question_id: str) -> Item:
        for item in load_items(self.db, self._run(run), [question_id]):
            return item
        raise AnnotatorError("field id: the run has no response to a question {id}.", id=quoted(question_id))

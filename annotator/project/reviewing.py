"""What the card asks for."""

from collections.abc import Sequence
from typing import TypedDict

from annotator.metrics.refresh import current_facts
from annotator.model.items import NO_RUN
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import DISPUTES, QUEUE
from annotator.model.suggestions import Span
from annotator.project.base import operation
from annotator.project.judges import Judges
from annotator.project.queues import Queues
from annotator.review.cards import Card, card_of, for_adjudication, hide_run_names, show_suggestions
from annotator.review.cases import case_of
from annotator.review.leases import Leases
from annotator.review.loading import load_reviews
from annotator.review.tasks import Task
from annotator.store import labels, people, questions, queue
from annotator.store.corpus import source_details
from annotator.store.items import load_items
from annotator.store.runs import find_run, list_runs, usual_last
from annotator.store.suggestions import current_suggestions

# Few, since nobody else can have an item while it is in someone's hand.
MOST_IN_HAND = 3


class Upcoming(TypedDict):
    cards: list[Card]
    finished: int
    total: int


class Pointers(TypedDict):
    claims: list[list[Span]]
    points: dict[str, list[Span]]


class Reviewing(Queues, Judges):
    """`run` is a run's name, or names a queue or a run's disputes."""

    def _task(self, run: str, reviewer: str, for_saving: bool = False) -> Task:
        """Labels made before a queue was opened or closed must still be saved, so saving is more lenient."""
        given = people.queues(self.db).get(run.removeprefix(QUEUE)) if run.startswith(QUEUE) else None
        is_allowed = (
            (given is None or reviewer in given.reviewers) if for_saving else run in self.work(reviewer)
        )
        if not (self.is_owner or (is_allowed and run and not run.startswith(DISPUTES))):
            raise AnnotatorError("{name} is not among your work.", name=quoted(run))
        if run.startswith(DISPUTES):
            return Task(find_run(self.db, run.removeprefix(DISPUTES)), reviewer, is_adjudication=True)
        name = given.run if given else run
        if not self.is_owner and all(known.name != name for known in list_runs(self.db)):
            raise AnnotatorError("{name} is not among your work.", name=quoted(run))
        # The question editor has a card too, with no run.
        return Task(
            find_run(self.db, name) if name else NO_RUN,
            reviewer,
            given,
            is_blind=bool(given) or not self.is_owner,
        )

    @operation
    def cards(self, run: str, ids: Sequence[str], reviewer: str) -> list[Card]:
        task = self._task(run, reviewer)
        if task.queue:
            ids = self._claim(task, list(ids))
        return self._cards(task, ids)

    def _cards(self, task: Task, ids: Sequence[str]) -> list[Card]:
        if not ids:
            return []
        flagged = labels.flagged(self.db, task.run.name, ids, task.reviewer)
        reviews = list(load_reviews(self.db, task.run, ids, task))
        named = {chunk.doc_id for review in reviews for chunk in review.item.chunks}
        named |= {name for review in reviews for name in review.full_gold.documents}
        sources = source_details(self.db, named) if reviews and reviews[0].item.catalog.corpus_version else {}
        cards = [
            card_of(review, task.reviewer, review.item.question.id in flagged, sources) for review in reviews
        ]
        if self.shows_verdicts():
            suggested = current_suggestions(self.db, (review.item.question_key for review in reviews))
            for card in cards:
                show_suggestions(card, suggested)
        if task.is_adjudication:
            return list(map(for_adjudication, cards, reviews, strict=False))
        for card in cards if task.queue and task.queue.hide_run else ():
            hide_run_names(card)
        return cards

    @operation
    def upcoming(
        self, run: str, reviewer: str, choice: queue.Filter, passed: Sequence[str] = (), count: int = 10
    ) -> Upcoming:
        """The next cards in the seeded order, apart from those already `passed`."""
        task = self._task(run, reviewer)
        if task.is_blind and choice.show == "gold":
            raise AnnotatorError("{name} is not among your work.", name=quoted(choice.show))
        with current_facts(self.db, task.run, only_labelled=choice.show != "gold"):
            worklist = queue.Worklist(
                task.run, reviewer, choice, task.queue, task.is_blind, task.is_adjudication
            )
            if task.queue:
                with self._leases(task).lock:
                    offered = queue.upcoming(
                        self.db, worklist, list(passed), count and count + len(self._leases(task))
                    )
                    ids = self._claim(task, offered, min(count, MOST_IN_HAND))
            else:
                ids = queue.upcoming(self.db, worklist, list(passed), min(count, 100))
            finished, total = queue.progress(self.db, worklist)
        return {"cards": self._cards(task, ids), "finished": finished, "total": total}

    @operation
    def pointers(self, run: str, reviewer: str, ids: Sequence[str]) -> dict[str, Pointers]:
        """Where to look: in the chunks for each claim, and in the claims for each answer point."""
        from annotator.assist.pointers import likeliest

        task, found = self._task(run, reviewer), dict[str, Pointers]()
        for item in load_items(self.db, task.run, self._claim(task, list(ids)) if task.queue else ids):
            case, claims = case_of(item), []
            for place, claim in enumerate(case.claims):
                self.db.right_of_way.give()
                claims.append(
                    likeliest(claim, case.chunks, context=" ".join([case.question, *case.claims[:place]]))
                )
            points = {text: likeliest(text, case.claims) for text in case.points}
            found[item.question.id] = {"claims": claims, "points": points}
        return found

    @operation
    def hold(self, run: str, reviewer: str, ids: Sequence[str]) -> list[str]:
        """Renews the reviewer's hold on a queue's items, and returns those that are still theirs."""
        task = self._task(run, reviewer)
        return self._claim(task, list(ids)) if task.queue else list(ids)

    def _leases(self, task: Task) -> Leases:
        leases: Leases = self.db.kept.setdefault(("leases", task.queue and task.queue.name), Leases())
        return leases

    def _claim(self, task: Task, ids: list[str], most: int | None = None) -> list[str]:
        """Those of the ids that the reviewer has finished, or can take without exceeding the overlap."""
        if not (task.queue and ids):
            return []
        claimed: list[str] = []
        with current_facts(self.db, task.run, only_labelled=True), (leases := self._leases(task)).lock:
            finished = queue.finished_by(self.db, task.run, task.queue.since_guideline, ids)
            quotas = queue.quotas(self.db, task.run, task.queue, ids)
            for id_ in ids:
                by = finished.get(id_, {}).keys() & set(task.queue.reviewers)
                if (
                    id_ in quotas
                    and len(claimed) != most
                    and (task.reviewer in by or leases.claim(id_, task.reviewer, by, quotas[id_]))
                ):
                    claimed.append(id_)
        return claimed

    @operation
    def position(self, run: str, reviewer: str) -> str | None:
        """The question that the reviewer had open."""
        task = self._task(run, reviewer)
        opened = None if task.is_adjudication else labels.last_opened(self.db, reviewer, task.run.name)
        return (opened[1] or None) if opened else None

    @operation
    def last_run(self, reviewer: str) -> str | None:
        """The run that the reviewer had open, else the latest."""
        names = [run.name for run in usual_last(self.db)]
        opened = labels.last_opened(self.db, reviewer)
        return opened[0] if opened and opened[0] in names else names[-1] if names else None

    @operation
    def find_responses(self, run: str, reviewer: str, words: str) -> list[dict[str, str]]:
        task = self._task(run, reviewer)
        return [
            {"id": id_, "question": text}
            for id_, text in queue.find_questions(self.db, task.run, words, task.queue)
        ]

    @operation
    def slice_values(self, run: str, reviewer: str) -> dict[str, list[str]]:
        """A response's own fields, such as its model, could give a hidden run away, so a queue has none."""
        task = self._task(run, reviewer)
        return {} if task.queue else questions.slice_values(self.db, task.run.id)

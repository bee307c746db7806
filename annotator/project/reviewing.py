"""What the card asks for. `run` is a run's name, or names a queue or a run's disputes."""

from collections.abc import Sequence
from typing import TypedDict

from annotator.metrics.refresh import current_facts
from annotator.model.items import NO_RUN
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import DISPUTES, QUEUE, RUN_KEY
from annotator.model.suggestions import Span
from annotator.project.handle import ProjectHandle
from annotator.project.judges import shows_verdicts
from annotator.project.operations import operation
from annotator.project.queues import work
from annotator.review.cards import Card, card_of, for_adjudication, hide_run_names, show_suggestions
from annotator.review.cases import case_of
from annotator.review.leases import Leases
from annotator.review.loading import load_reviews
from annotator.review.sharing import mark_used_by_other_runs
from annotator.review.tasks import Task
from annotator.store import labels, people, questions, queue
from annotator.store.corpus import source_details
from annotator.store.items import load_items
from annotator.store.runs import find_run, list_runs, usual_last
from annotator.store.suggestions import current_suggestions
lazy from annotator.assist.pointers import likeliest

# How many of a queue's items one card holds at once. Few, since nobody else can take a held item.
MOST_IN_HAND = 3


class Upcoming(TypedDict):
    cards: list[Card]
    finished: int
    total: int


class Pointers(TypedDict):
    claims: list[list[Span]]
    points: dict[str, list[Span]]


def find_task(project: ProjectHandle, run: str, reviewer: str, for_saving: bool = False) -> Task:
    """Labels made before a queue was opened or closed must still be saved, so saving is more lenient."""
    given = people.queues(project.db).get(run.removeprefix(QUEUE)) if run.startswith(QUEUE) else None
    is_disputes = run.startswith(DISPUTES)
    name = RUN_KEY + given.run if given else run.removeprefix(DISPUTES)
    if project.is_owner:
        # The question editor has a card too, with no run.
        found = find_run(project.db, name) if run else NO_RUN
        return Task(found, reviewer, given, is_blind=bool(given), is_adjudication=is_disputes)
    for found in list_runs(project.db):
        if name in (found.name, found.permanent_name) and not is_disputes:
            if for_saving:
                is_allowed = given is None or reviewer in given.reviewers
            else:
                is_allowed = (run if given else found.name) in work(project, reviewer)
            if is_allowed:
                return Task(found, reviewer, given, is_blind=True)
    if name == run and name.startswith(RUN_KEY):
        raise AnnotatorError("This run or queue is gone, or is no longer yours to review.")
    raise AnnotatorError("{name} is not among your work.", name=quoted(run))


@operation("reads", roles=["reviewer"])
def cards(
    project: ProjectHandle, run: str, ids: Sequence[str], reviewer: str, is_refresh: bool = False
) -> list[Card]:
    """A refresh follows every save, so it leaves out what the card reads only once: which labels other runs use."""
    task = find_task(project, run, reviewer)
    if task.queue:
        ids = _claim(project, task, list(ids))
    return _cards(project, task, ids, is_refresh)


def _cards(project: ProjectHandle, task: Task, ids: Sequence[str], is_refresh: bool = False) -> list[Card]:
    if not ids:
        return []
    flagged = labels.flagged(project.db, task.run.key, ids, task.reviewer)
    reviews = list(load_reviews(project.db, task.run, ids, task))
    named = {chunk.doc_id for review in reviews for chunk in review.item.chunks}
    named |= {name for review in reviews for name in review.full_gold.documents}
    sources = source_details(project.db, named) if reviews and reviews[0].item.catalog.corpus_version else {}
    cards = [
        card_of(review, task.reviewer, review.item.question.id in flagged, sources) for review in reviews
    ]
    if not is_refresh:
        mark_used_by_other_runs(project.db, task.run, cards)
    if shows_verdicts(project):
        suggested = current_suggestions(project.db, (review.item.question_key for review in reviews))
        for card, review in zip(cards, reviews, strict=True):
            show_suggestions(card, review.item, suggested)
    if task.is_adjudication:
        return list(map(for_adjudication, cards, reviews, strict=False))
    if task.queue and task.queue.hide_run:
        for card in cards:
            hide_run_names(card)
    return cards


@operation("reads", roles=["reviewer"])
def upcoming(
    project: ProjectHandle,
    run: str,
    reviewer: str,
    choice: queue.Filter,
    passed: Sequence[str] = (),
    count: int = 10,
) -> Upcoming:
    """The next cards in the seeded order, apart from those already `passed`."""
    task = find_task(project, run, reviewer)
    if task.is_blind and choice.show == "gold":
        raise AnnotatorError("{name} is not among your work.", name=quoted(choice.show))
    with current_facts(project.db, task.run, only_labelled=choice.show != "gold"):
        worklist = queue.Worklist(task.run, reviewer, choice, task.queue, task.is_blind, task.is_adjudication)
        if task.queue:
            with _leases(project, task).lock:
                offered = queue.upcoming(
                    project.db, worklist, list(passed), count and count + len(_leases(project, task))
                )
                ids = _claim(project, task, offered, min(count, MOST_IN_HAND))
        else:
            ids = queue.upcoming(project.db, worklist, list(passed), min(count, 100))
        finished, total = queue.progress(project.db, worklist)
    return {"cards": _cards(project, task, ids), "finished": finished, "total": total}


@operation("reads", roles=["reviewer"])
def pointers(project: ProjectHandle, run: str, reviewer: str, ids: Sequence[str]) -> dict[str, Pointers]:
    """Where to look: in the chunks for each claim, and in the claims for each answer point."""
    task, found = find_task(project, run, reviewer), dict[str, Pointers]()
    for item in load_items(project.db, task.run, _claim(project, task, list(ids)) if task.queue else ids):
        case, claims = case_of(item), []
        for place, claim in enumerate(case.claims):
            project.db.right_of_way.give()
            claims.append(
                likeliest(claim, case.chunks, context=" ".join([case.question, *case.claims[:place]]))
            )
        points = {text: likeliest(text, case.claims) for text in case.points}
        found[item.question.id] = {"claims": claims, "points": points}
    return found


@operation("reads", roles=["reviewer"])
def hold(project: ProjectHandle, run: str, reviewer: str, ids: Sequence[str]) -> list[str]:
    """Renews the reviewer's hold on a queue's items, and returns those that are still theirs."""
    task = find_task(project, run, reviewer)
    return _claim(project, task, list(ids)) if task.queue else list(ids)


def _leases(project: ProjectHandle, task: Task) -> Leases:
    leases: Leases = project.db.caches.setdefault(("leases", task.queue and task.queue.name), Leases())
    return leases


def _claim(project: ProjectHandle, task: Task, ids: list[str], most: int | None = None) -> list[str]:
    """Those of the ids that the reviewer has finished, or can take without exceeding the overlap."""
    if not (task.queue and ids):
        return []
    claimed: list[str] = []
    with current_facts(project.db, task.run, only_labelled=True), (leases := _leases(project, task)).lock:
        finished = queue.finished_by(project.db, task.run, task.queue.since_guideline, ids)
        quotas = queue.quotas(project.db, task.run, task.queue, ids)
        for id_ in ids:
            by = finished.get(id_, {}).keys() & set(task.queue.reviewers)
            if (
                id_ in quotas
                and len(claimed) != most
                and (task.reviewer in by or leases.claim(id_, task.reviewer, by, quotas[id_]))
            ):
                claimed.append(id_)
    return claimed


@operation("reads", roles=["reviewer"])
def position(project: ProjectHandle, run: str, reviewer: str) -> str | None:
    """The question that the reviewer had open."""
    task = find_task(project, run, reviewer)
    opened = None if task.is_adjudication else labels.last_opened(project.db, reviewer, task.run.key)
    return (opened[1] or None) if opened else None


@operation("reads", roles=["viewer"])
def last_run(project: ProjectHandle, reviewer: str) -> str | None:
    """The run that the reviewer had open, else the latest."""
    names = {run.key: run.name for run in usual_last(project.db)}
    opened = labels.last_opened(project.db, reviewer)
    return (opened and names.get(opened[0])) or next(reversed(names.values()), None)


@operation("reads", roles=["reviewer"])
def find_responses(project: ProjectHandle, run: str, reviewer: str, words: str) -> list[dict[str, str]]:
    task = find_task(project, run, reviewer)
    return [
        {"id": id_, "question": text}
        for id_, text in queue.find_questions(project.db, task.run, words, task.queue)
    ]


@operation("reads", roles=["reviewer"])
def slice_values(project: ProjectHandle, run: str, reviewer: str) -> dict[str, list[str]]:
    """A response's own fields, such as its model, could give a hidden run away, so a queue has none."""
    task = find_task(project, run, reviewer)
    return {} if task.queue else questions.slice_values(project.db, task.run.id)

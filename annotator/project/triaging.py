"""Failure causes: their ranking, their cases, and the team's own list."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TypedDict

from annotator.metrics.refresh import current_facts
from annotator.model.causes import CUSTOM, CauseBook
from annotator.model.labels import OWNER, Mark, now
from annotator.model.messages import AnnotatorError, quoted
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.review.loading import load_reviews
from annotator.review.marking import label_for
from annotator.review.triage import diagnose
from annotator.store import labels, scores
from annotator.store.runs import find_run
from annotator.store.settings import cause_book, put_setting


class CauseCount(TypedDict):
    id: str
    stage: str
    name: str
    remedy: str
    confirmed: list[str]
    # Derived from the labels, where a person has confirmed no cause.
    derived: list[str]


class Failure(TypedDict):
    id: str
    question: str
    derived: str | None
    reason: str
    confirmed: list[str]
    notes: list[str]


@operation("reads", roles=["viewer"])
def triage(project: ProjectHandle, run: str | None = None, *, split: str | None = None) -> list[CauseCount]:
    """The causes of a run's failures, the commonest first, each with the ids of its cases."""
    found, book = find_run(project.db, run), cause_book(project.db)
    with current_facts(project.db, found, only_labelled=True):
        confirmed = scores.ids_by(project.db, found.id, "unnest(causes)", split)
        derived = scores.ids_by(
            project.db, found.id, "CASE WHEN len(causes) = 0 THEN derived_cause END", split
        )
    counts: list[CauseCount] = [
        {
            "id": c.id,
            "stage": c.stage,
            "name": c.name,
            "remedy": c.remedy,
            "confirmed": confirmed.get(c.id, []),
            "derived": derived.get(c.id, []),
        }
        for c in map(book.cause, confirmed | derived)
    ]
    return sorted(counts, key=lambda count: (-len(count["confirmed"]) - len(count["derived"]), count["id"]))


@operation("reads", roles=["viewer"])
def model_labels(project: ProjectHandle, run: str) -> int:
    found = find_run(project.db, run)
    with current_facts(project.db, found, only_labelled=True):
        return scores.total(project.db, found.id, {"count": "by_model"})["count"]


@operation("reads", roles=["viewer"])
def failures(project: ProjectHandle, run: str, ids: Sequence[str]) -> list[Failure]:
    found: list[Failure] = []
    for review in load_reviews(project.db, find_run(project.db, run), ids):
        question, diagnosis = review.item.question, diagnose(review)
        found.append(
            {
                "id": question.id,
                "question": question.question,
                "derived": diagnosis.cause if diagnosis else None,
                "reason": diagnosis.reason if diagnosis else "",
                "confirmed": review.causes,
                "notes": [label.value or "" for label, _, _ in review.applying() if label.kind == "note"],
            }
        )
    return found


@operation("writes")
def relabel(
    project: ProjectHandle, run: str, ids: Sequence[str], old: str, new: str, *, reviewer: str = OWNER
) -> None:
    """Moves cases from one cause to another. With the same cause twice, it confirms them."""
    changes = [(id_, "no") for id_ in cause_book(project.db).with_merged(old) if old != new] + [(new, "yes")]
    made, time = [], now()
    for review in load_reviews(project.db, find_run(project.db, run), ids):
        for cause, value in changes:
            mark = Mark(id=review.item.question.id, kind="cause", target=cause, value=value, bulk=True)
            # The decision stands over whoever chose the old cause, and their labels stay.
            others = review.named("cause").get(cause)
            overrules = bool(
                others and any(label.reviewer != reviewer or label.adjudication for label in others.labels)
            )
            made.append(label_for(review.item, mark, reviewer, time)._replace(adjudication=overrules))
    labels.append(project.db, made)


@operation("reads", roles=["reviewer", "viewer"])
def causes(project: ProjectHandle) -> list[dict[str, str]]:
    return [cause._asdict() for cause in cause_book(project.db).listed()]


@operation("writes")
def add_cause(project: ProjectHandle, name: str, stage: str = "generation") -> str:
    """Adds a cause of failure to the team's list, and returns its id."""
    book, id_ = _book_for(project, name), CUSTOM + name.strip()
    if stage not in {cause.stage for cause in CauseBook().listed()}:
        raise AnnotatorError("A stage is knowledge, retrieval, generation or test set.")
    while id_ in book.stages:  # A cause that was renamed or merged keeps its id.
        id_ += "+"
    book.stages[id_], book.names[id_] = stage, name.strip()
    put_setting(project.db, "causes", asdict(book))
    return id_


@operation("writes")
def rename_cause(project: ProjectHandle, cause: str, name: str) -> None:
    """Gives the cause with this id another name. Its labels stay."""
    book = _book_for(project, name, cause)
    book.names[cause] = name.strip()
    put_setting(project.db, "causes", asdict(book))


@operation("writes")
def merge_causes(project: ProjectHandle, cause: str, into: str) -> None:
    """From now on, the labels of one cause count for the other. Both are given by id."""
    book = _book_for(project, None, cause, into)
    if cause != into:
        book.merged[cause] = into
        with project.db.score_lock:
            scores.forget_scores(project.db)  # First, or a kill would leave scores that count both causes.
            put_setting(project.db, "causes", asdict(book))


def _book_for(project: ProjectHandle, new_name: str | None, *ids: str) -> CauseBook:
    book = cause_book(project.db)
    listed = {cause.id: cause.name for cause in book.listed()}
    for id_ in ids:
        if id_ not in listed:
            raise AnnotatorError("There is no cause {id}.", id=quoted(id_))
    if new_name is not None and not new_name.strip():
        raise AnnotatorError("A cause's name cannot be empty.")
    if new_name and new_name.strip() in listed.values():
        raise AnnotatorError(
            "A cause named {name} already exists. Choose another name.", name=quoted(new_name)
        )
    return book

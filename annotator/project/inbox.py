"""Candidates: questions that count only once a person accepts them."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, Literal, TypedDict

from annotator.metrics.reports import Estimate
from annotator.model.edits import STATUS, Edit
from annotator.model.items import NO_RUN
from annotator.model.labels import OWNER, now
from annotator.model.messages import AnnotatorError, quoted
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.review.cards import Card, card_of
from annotator.review.loading import load_reviews
from annotator.store import labels, listing
from annotator.store.items import load_items, unknown_question
from annotator.store.runs import list_runs
from annotator.store.settings import setting
from annotator.store.splits import then_extending_split
from annotator.text.hashes import number_of
lazy from annotator.metrics.scoreboard import summarise_scores

Decision = Literal["accepted", "rejected", "candidate"]


class Batch(TypedDict):
    name: str
    is_log: bool
    size: int
    waiting: int


class Candidate(TypedDict):
    card: Card
    # Its near-duplicates, as id and text.
    twins: dict[str, str]


class SpotCheck(TypedDict):
    ids: list[str]
    checked: int
    error_rate: Estimate


@operation("reads")
def inbox(project: ProjectHandle) -> list[Batch]:
    """The imported files that still have candidates."""
    return [
        {"name": n, "is_log": log, "size": size, "waiting": left}
        for n, log, size, left in listing.batches(project.db)
    ]


@operation("reads")
def next_candidate(
    project: ProjectHandle, batch: str, *, skipped: Sequence[str] = (), among: list[str] | None = None
) -> Candidate | None:
    """The next candidate of a batch, with its logged answer and chunks where it has any."""
    ids = listing.next_group(project.db, batch, list(skipped), among)
    if not ids:
        return None
    runs = [*reversed(list_runs(project.db)), NO_RUN]
    review = next(review for run in runs for review in load_reviews(project.db, run, ids[:1]))
    twins = {item.question.id: item.question.question for item in load_items(project.db, NO_RUN, ids[1:])}
    return {"card": card_of(review, "", flagged=False), "twins": twins}


@operation("writes")
def decide(project: ProjectHandle, decisions: dict[str, Decision], *, reviewer: str = OWNER) -> None:
    """Accepts or rejects questions by id, or puts them back among the candidates."""
    known = {item.question.id for item in load_items(project.db, NO_RUN, list(decisions))}
    for id_, decision in decisions.items():
        if id_ not in known:
            raise unknown_question(id_)
        if decision not in ("accepted", "rejected", "candidate"):
            raise AnnotatorError("A question is accepted, rejected or a candidate.")
    time = now()
    edits = [Edit(id_, STATUS, None, decision, reviewer, time) for id_, decision in decisions.items()]
    with then_extending_split(project.db) if setting(project.db, "split") else nullcontext():
        labels.append(project.db, edits)


@operation("writes")
def decide_batch(project: ProjectHandle, batch: str, decision: Decision, *, reviewer: str = OWNER) -> int:
    """Decides the candidates that still wait, and returns how many there were."""
    waiting = [id_ for id_, status, _ in _members(project, batch) if status == "candidate"]
    decide(project, dict.fromkeys(waiting, decision), reviewer=reviewer)
    return len(waiting)


@operation("reads")
def spot_check(project: ProjectHandle, batch: str, *, share: float = 0.2) -> SpotCheck:
    """A seeded sample of a batch. A question that was rejected or had to be corrected is an error."""
    members = sorted(_members(project, batch), key=lambda member: number_of(f"spot:{member[0]}"))
    drawn = members[: max(1, math.ceil(round(share * len(members), 6)))]
    errors = [
        float(status == "rejected" or corrected) for _, status, corrected in drawn if status != "candidate"
    ]
    return {
        "ids": [id_ for id_, _, _ in drawn],
        "checked": len(errors),
        "error_rate": summarise_scores(errors),
    }


def _members(project: ProjectHandle, batch: str) -> list[Any]:
    if members := listing.batch_members(project.db, batch):
        return members
    raise AnnotatorError("There is no batch named {name}.", name=quoted(batch))

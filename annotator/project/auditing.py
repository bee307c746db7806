"""The health of the question set."""

import math
from collections.abc import Iterator
from typing import TypedDict

from annotator.metrics.facts import health_of
from annotator.metrics.refresh import Derivation, current
from annotator.model.items import NO_RUN
from annotator.model.messages import AnnotatorError, Message, quoted
from annotator.project.finding import search_index
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.review.health import CHECKS
from annotator.review.reviews import Review
from annotator.store import listing, scores
from annotator.store.corpus import corpus_version
from annotator.store.questions import count_questions
from annotator.store.settings import put_setting, setting
lazy from annotator.text.duplicates import near_duplicates

MIX_FIELDS = ("type", "category", "source", "difficulty")
TOLERANCE = 0.05
# Divided by √n, the smallest difference that a paired test detects at 80% power, if one result in five changes.
_DETECTABLE = 2.8 * math.sqrt(0.2)


class Problem(TypedDict):
    check: str
    message: str
    ids: list[str]


class Share(TypedDict):
    count: int
    share: float
    target: float | None


class Audit(TypedDict):
    questions: int
    mix: dict[str, dict[str, Share]]
    findings: list[Problem]


@operation("writes")
def set_targets(project: ProjectHandle, field: str, shares: dict[str, float]) -> None:
    """The share of the questions that each value of type, category, source or difficulty should have."""
    if field not in MIX_FIELDS or min(shares.values(), default=0) < 0 or not sum(shares.values()) < 1.001:
        raise AnnotatorError(
            "Targets are shares of type, category, source or difficulty that add up to 1 at most."
        )
    put_setting(project.db, "targets", setting(project.db, "targets", {}) | {field: shares})


@operation("reads")
def audit(project: ProjectHandle) -> Audit:
    """The mix of the accepted questions, and what needs attention."""
    with current(project.db, health_derivation(project)):
        found, unanswerable = scores.health(project.db)
    found["duplicates"] = duplicate_ids(project)
    count = count_questions(project.db)
    mix = _mix(project, count)
    findings: list[Problem] = [
        {"check": check, "message": Message(template, count=len(found[check])), "ids": found[check]}
        for check, template in CHECKS.items()
        if found.get(check)
    ]
    return {
        "questions": count,
        "mix": mix,
        "findings": [*_of_the_whole(count, unanswerable, mix), *findings],
    }


def health_derivation(project: ProjectHandle) -> Derivation:
    index = search_index(project).current() if corpus_version(project.db) else None

    def row_of(review: Review) -> dict[str, object]:
        words = review.item.question.question
        hits = search_index(project).search(words, 3, index, every_term=True) if index else []
        return health_of(review, [hit.text for hit in hits])

    return Derivation(NO_RUN, False, "health", row_of)


def duplicate_ids(project: ProjectHandle) -> list[str]:
    wording = listing.wording_hash(project.db)
    known, ids = project.db.caches.get("duplicates", (None, []))
    if known != wording:
        ids = [id_ for group in near_duplicates(listing.texts_by_id(project.db)) for id_ in group]
        project.db.caches["duplicates"] = wording, ids
    return list(ids)


def _mix(project: ProjectHandle, total: int) -> dict[str, dict[str, Share]]:
    mix: dict[str, dict[str, Share]] = {}
    for field in MIX_FIELDS:
        counts, targets = (
            listing.value_counts(project.db, field),
            setting(project.db, "targets", {}).get(field, {}),
        )
        mix[field] = {
            value: {
                "count": counts.get(value, 0),
                "share": counts.get(value, 0) / max(1, total),
                "target": targets.get(value),
            }
            for value in counts | targets
        }
    return mix


def _of_the_whole(total: int, unanswerable: int, mix: dict[str, dict[str, Share]]) -> Iterator[Problem]:
    if total and (points := min(100, round(100 * _DETECTABLE / math.sqrt(total)))) > 10:
        message = Message(
            "Too few questions to tell runs apart: with {count}, only a difference of about {points} points "
            "would show. Aim for 150 or more.",
            count=total,
            points=points,
        )
        yield {"check": "too_few", "message": message, "ids": []}
    if total and not unanswerable:
        message = Message(
            "No question is unanswerable, so nothing tests whether the system refuses when it should."
        )
        yield {"check": "no_unanswerable", "message": message, "ids": []}
    for field, shares in mix.items():
        for value, share in shares.items():
            if share["target"] is not None and abs(share["share"] - share["target"]) > TOLERANCE:
                message = Message(
                    "{field} {value} is {share} of the set, and its target is {target}.",
                    field=field,
                    value=quoted(value),
                    share=f"{share['share']:.0%}",
                    target=f"{share['target']:.0%}",
                )
                yield {"check": "mix", "message": message, "ids": []}

"""What follows from an item's labels: the refusal outcome and overall correctness."""

from collections.abc import Callable
from typing import Literal

from annotator.review.reviews import Review, Unsettled

Outcome = Literal["answered", "false_answer", "correct_refusal", "over_refusal", "refusal_after_miss"]
BAD_OUTCOMES = ("false_answer", "over_refusal")


def if_settled[T](rule: Callable[[Review], T], review: Review) -> T | None:
    try:
        return rule(review)
    except Unsettled:
        return None


def is_answerable(review: Review) -> bool:
    if review.answerable is None:
        raise Unsettled(review.verdicts("answerable")[0].disputed or review.may_have_evidence)
    return review.answerable == "yes"


def is_refused(review: Review) -> bool:
    return review.require("refusal") == ["refused"]


def evidence_retrieved(review: Review) -> bool:
    """Among the rows that the generator saw."""
    seen, retrieval = review.item.seen, review.retrieval
    relevance = review.values("evidence")[:seen]
    passages = [location for location, _ in retrieval.chunks.units]
    is_complete = any(location.rank and location.rank <= seen for location in passages)
    is_likely = any(row < seen and relevance[row] is None for row in retrieval.gold_rows)
    if is_complete or is_likely or "relevant" in relevance:
        return True
    locations = [*passages, *map(retrieval.of_entry, retrieval.bare_documents)]
    if not review.gold or any(row < seen for location in locations for row in location.doubts):
        review.require("evidence", range(len(relevance)))
    return False


def outcome(review: Review) -> Outcome:
    refused = is_refused(review)
    if not is_answerable(review):
        return "correct_refusal" if refused else "false_answer"
    if not refused:
        return "answered"
    return "over_refusal" if evidence_retrieved(review) else "refusal_after_miss"


def vital_points(review: Review) -> list[int]:
    points = review.item.question.answer_points
    return [index for index, point in enumerate(points) if point.importance == "vital"]


def derived_correctness(review: Review) -> str:
    refused = is_refused(review)
    if not is_answerable(review):
        return "correct" if refused else "wrong"
    if refused:
        return "wrong"
    support = review.require("support")
    vital = review.require("coverage", vital_points(review))
    if "contradicted" in support or "contradicted" in review.values("coverage"):
        return "wrong"
    if not vital:
        raise Unsettled
    if set(vital) == {"missing"}:
        return "wrong"
    return "correct" if set(vital) == {"covered"} and set(support) <= {"supported", "no_claim"} else "partial"


def can_only_fail(review: Review) -> bool:
    """With no point to go by and no verdict, an answer can be derived to be wrong, but never to be right."""
    return review.answerable == "yes" and not (
        vital_points(review) or review.verdicts("correctness")[0].labels
    )


def correctness(review: Review) -> str:
    is_set = review.verdicts("correctness")[0].labels
    return review.require("correctness")[0] if is_set else derived_correctness(review)

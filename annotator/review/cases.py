"""An item as suggesters see it."""

from collections.abc import Iterable
from typing import NamedTuple

from annotator.model.items import Item
from annotator.model.suggestions import Case, Subject
from annotator.review.outcomes import vital_points
from annotator.review.reviews import Review


class Work(NamedTuple):
    id: str
    question_key: str
    case: Case
    # What there is to judge, each with its label key.
    subjects: list[tuple[Subject, str]]
    vital: list[int]
    answerable: bool
    # Reviewers edit only the questions of the sample, so predictions from edited ones would bias it.
    predicts: bool


def case_of(item: Item) -> Case:
    question, response = item.question, item.response
    return Case(
        question.question,
        response.answer or " ".join(response.claims),
        response.claims,
        [chunk.text for chunk in item.chunks],
        [point.text for point in question.answer_points],
        question.ground_truth_answer or "",
        [(turn.role, turn.content) for turn in question.history],
    )


def subjects_of(item: Item, kinds: Iterable[str]) -> list[tuple[Subject, str]]:
    review = Review(item)
    return [
        (Subject(kind, place), item.key(kind, place))
        for kind in kinds
        if review.has_answer or kind == "evidence"
        for place in range(len(review.verdicts(kind)))
    ]


def work_on(item: Item, kinds: Iterable[str]) -> list[Work]:
    """The item as it is now and, where reviewers have edited it, as it was imported."""
    original = item.as_imported()
    return [
        Work(
            each.question.id,
            each.question_key,
            case_of(each),
            subjects_of(each, kinds),
            vital_points(Review(each)),
            each.question.declared_answerable is not False,
            predicts=each is original,
        )
        for each in ([item] if original is item else [item, original])
    ]

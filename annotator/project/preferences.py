"""Two runs' answers side by side, and the blind choice between them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, TypedDict

from annotator.metrics.reports import Estimate
from annotator.model.items import Item
from annotator.model.labels import OWNER, Mark, now
from annotator.model.runs import Run
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.review.loading import load_reviews
from annotator.review.marking import label_for
from annotator.review.reviews import Review
from annotator.store import labels, queue
from annotator.store.items import load_items
from annotator.store.runs import find_run
from annotator.text.forms import fold
from annotator.text.hashes import number_of
lazy from annotator.metrics.scoreboard import summarise_scores

_OPPOSITE = {"better": "worse", "worse": "better", "tie": "tie"}


class Side(TypedDict):
    answer: str
    chunks: list[str]


class Pair(TypedDict):
    id: str
    question: str
    reference: str | None
    sides: list[Side]


class Preference(TypedDict):
    # For the new run. A tie counts as half.
    share: Estimate
    counts: dict[str, int]


@operation("reads", roles=["viewer"])
def side_by_side(project: ProjectHandle, base: str, new: str, ids: Sequence[str]) -> list[Pair]:
    runs = [
        {i.question.id: i for i in load_items(project.db, find_run(project.db, n), ids)} for n in (base, new)
    ]
    return [_pair(items) for id_ in ids if any(items := [run.get(id_) for run in runs])]


@operation("reads")
def blind_pair(
    project: ProjectHandle, base: str, new: str, *, reviewer: str = OWNER, split: str | None = None
) -> Pair | None:
    """The next question, in the seeded order, whose answers differ. Nothing says which side is which run."""
    first, second = find_run(project.db, base), find_run(project.db, new)
    judged = labels.with_preference(project.db, reviewer, [first.key, second.key])
    ids = [id_ for id_ in queue.differing(project.db, first, second, split) if id_ not in judged]
    for id_ in ids:
        [pair] = side_by_side(project, base, new, [id_])
        if len({fold(side["answer"]) for side in pair["sides"]}) > 1:
            return {
                **pair,
                "sides": pair["sides"][:: -1 if _is_new_on_the_left(project, new, id_, reviewer) else 1],
            }
    return None


@operation("writes")
def prefer(
    project: ProjectHandle,
    base: str,
    new: str,
    question_id: str,
    side: Literal["left", "tie", "right"] | None,
    *,
    reviewer: str = OWNER,
) -> None:
    """Records the choice on a blind pair. None takes it back."""
    won = (side == "left") == _is_new_on_the_left(project, new, question_id, reviewer)
    mark = Mark(
        id=question_id,
        kind="preference",
        target=base,
        value=side and ("tie" if side == "tie" else "better" if won else "worse"),
    )
    items = load_items(project.db, find_run(project.db, new), [question_id])
    labels.append(project.db, [label_for(item, mark, reviewer, now()) for item in items])


@operation("reads", roles=["viewer"])
def preference(project: ProjectHandle, base: str, new: str) -> Preference:
    """How often reviewers, choosing blind, preferred the new run's answer to the base run's."""
    first, second = find_run(project.db, base), find_run(project.db, new)
    ids = sorted(labels.with_preference(project.db, None, [first.key, second.key]))
    choices = {id_: _OPPOSITE[value] for id_, value in _choices(project, first, second, ids)} | dict(
        _choices(project, second, first, ids)
    )
    counts = Counter(choices.values())
    scores = [{"better": 1.0, "tie": 0.5, "worse": 0.0}[value] for value in choices.values()]
    return {
        "share": summarise_scores(scores),
        "counts": {value: counts[value] for value in ("better", "tie", "worse")},
    }


def _choices(project: ProjectHandle, run: Run, other: Run, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    reviews: Iterator[Review] = load_reviews(project.db, run, ids)
    for review in reviews:
        if (verdict := review.named("preference").get(other.key)) and verdict.value:
            yield review.item.question.id, verdict.value


def _is_new_on_the_left(project: ProjectHandle, new: str, question_id: str, reviewer: str) -> bool:
    return number_of(f"side:{find_run(project.db, new).fingerprint}:{reviewer}:{question_id}") % 2 == 1


def _pair(items: list[Item | None]) -> Pair:
    known = next(filter(None, items))
    return {
        "id": known.question.id,
        "question": known.question.question,
        "reference": known.question.ground_truth_answer,
        "sides": list(map(_side, items)),
    }


def _side(item: Item | None) -> Side:
    if item is None:
        return {"answer": "", "chunks": []}
    return {"answer": item.response.answer, "chunks": [chunk.text or chunk.document for chunk in item.chunks]}

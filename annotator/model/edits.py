"""Reviewers' changes to a question. They lie over what was imported, so no import can wipe them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from annotator.model.questions import Point, Question
from annotator.model.text import fold


class Edit(NamedTuple):
    """Adds a point (no target), replaces the target, or removes it (no value)."""

    question_id: str
    field: str
    target: str | None
    value: Any
    author: str
    time: datetime


def apply_edits(question: Question, edits: Iterable[Edit]) -> None:
    for edit in edits:
        question.answer_points = _edit_points(question.answer_points, edit)


def _edit_points(points: list[Point], edit: Edit) -> list[Point]:
    new = [] if edit.value is None else [Point.model_validate(edit.value)]
    replaced = {fold(text) for text in (edit.target, *(point.text for point in new)) if text}
    place = next((i for i, point in enumerate(points) if fold(point.text) in replaced), len(points))
    kept = [point for point in points if fold(point.text) not in replaced]
    return [*kept[:place], *new, *kept[place:]]

"""Reviewers' changes to a question. They lie over what was imported, so no import can wipe them."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from annotator.model.items import Item
from annotator.model.questions import Evidence, Point, Question
from annotator.text.forms import fold

# These are about the question, and are no field of it.
STATUS, DRAFTS = "@status", "@drafts"
# Set on gold that was searched for on the card of a run.
IN_REVIEW = "@in_review"
Withdrawn = Literal["withdrawn"]
WITHDRAWN: Withdrawn = "withdrawn"


class Edit(NamedTuple):
    """Sets a field, or changes one member of a list.

    A point is added (no target), replaced or removed (no value). Gold is added or replaced (a value), removed
    (False) or restored (True), and its target is its identity. An author who has WITHDRAWN their last addition
    leaves what was there before, and what others have added.
    """

    question_id: str
    field: str
    target: str | None
    value: Any
    author: str
    time: datetime
    # A typo: the labels made on the old wording still hold.
    same_meaning: bool = False
    # Set when the edit makes it another question.
    question_key: str | None = None


def edited(item: Item, edits: Iterable[Edit]) -> Item:
    first = item.imported or item.question
    item = replace(item, question=item.question.model_copy(), wordings=dict(item.wordings), imported=first)
    for edit in _standing(edits):
        question = item.question
        item.question_key = edit.question_key or item.question_key
        if edit.field == STATUS:
            item.status = edit.value
        elif edit.field == DRAFTS:
            item.drafts = edit.value
        elif edit.field == "answer_points":
            _edit_point(item, edit)
        elif edit.field == "evidence":
            _edit_gold(question, edit)
        else:
            if edit.field == "ground_truth_answer":
                _reword(item, edit, question.ground_truth_answer or "", edit.value or "")
            fields = question.given() | {edit.field: edit.value}
            item.question = Question.model_validate(
                {n: value for n, value in fields.items() if value is not None}
            )
    return item


def point_of(edit: Edit) -> str | None:
    """The text of the existing point that it refers to."""
    if edit.field == "evidence" and isinstance(edit.value, dict):
        return edit.value.get("point")
    return edit.target if edit.field == "answer_points" else None


def _standing(edits: Iterable[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in edits:
        if edit.field != "evidence" or edit.value != WITHDRAWN:
            kept.append(edit)
        elif additions := [place for place, other in enumerate(kept) if _adds(other, edit)]:
            del kept[additions[-1]]
    return kept


def _adds(edit: Edit, withdrawal: Edit) -> bool:
    is_own = (edit.field, edit.author) == ("evidence", withdrawal.author) and isinstance(edit.value, dict)
    return is_own and withdrawal.target in _identities(Evidence.model_validate(edit.value))


def _identities(record: Evidence) -> set[str]:
    return {record.identity, record.text_identity}


def _reword(item: Item, edit: Edit, old: str, new: str) -> None:
    if fold(old) != fold(new):
        item.wordings[edit.field, fold(new)] = (
            item.judged_wording(edit.field, old) if edit.same_meaning else fold(new)
        )


def _edit_point(item: Item, edit: Edit) -> None:
    question, points = item.question, item.question.answer_points
    new = [] if edit.value is None else [Point.model_validate(edit.value)]
    replaced = {fold(text) for text in (edit.target, *(point.text for point in new)) if text}
    place = next((i for i, point in enumerate(points) if fold(point.text) in replaced), len(points))
    kept = [point for point in points if fold(point.text) not in replaced]
    question.answer_points = [*kept[:place], *new, *kept[place:]]
    if edit.target and new:
        _reword(item, edit, edit.target, new[0].text)
    if edit.target:
        tie = {"point": new[0].text if new else None}
        question.evidence = [
            e.model_copy(update=tie) if e.point == edit.target else e for e in question.evidence
        ]


def _edit_gold(question: Question, edit: Edit) -> None:
    names = {edit.target or ""}
    if isinstance(edit.value, dict):
        added = Evidence.model_validate(
            {name: value for name, value in edit.value.items() if name != IN_REVIEW}
        )
        given = (question.relevant_doc_ids, question.relevant_chunk_ids, question.grades)
        if IN_REVIEW in edit.value and not any(given) and all(known.from_run for known in question.evidence):
            question.gold_from_review = True
        names = _identities(added)
        question.evidence = [*(known for known in question.evidence if known.identity not in names), added]
    others = [removed for removed in question.removed_gold if removed not in names]
    question.removed_gold = [*others, *names] if edit.value is False else others

"""Writing, editing, tagging and listing questions."""

from collections.abc import Sequence
from typing import Any, TypedDict

from annotator.formats.records import question_of, validated
from annotator.formats.writers.shapes import gold_line
from annotator.model.edits import DRAFTS, STATUS, Edit, edited
from annotator.model.items import NO_RUN, Item
from annotator.model.keys import question_key
from annotator.model.labels import OWNER, Mark, now
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.questions import TAGS, Evidence, Point, Question, sliceable
from annotator.project.handle import ProjectHandle
from annotator.project.intake.questions import QuestionIntake
from annotator.project.operations import operation
from annotator.review.loading import load_reviews
from annotator.review.marking import label_for
from annotator.store import labels, listing
from annotator.store.imports import importing
from annotator.store.items import edits_of, load_items, unknown_question
from annotator.store.linking import relink
from annotator.store.listing import Selection
from annotator.store.questions import imported_fields
from annotator.store.splits import extend_split

EVERY_QUESTION = Selection()
_CONTENT = ("question", "history", "ground_truth_answer", "expected_keywords", "required_access")


class TagChange(TypedDict):
    field: str
    value: Any
    # What each question that changed had until then, by its id.
    before: dict[str, Any]


class QuestionList(TypedDict):
    questions: list[dict[str, Any]]
    total: int


@operation("reads")
def questions(
    project: ProjectHandle, choice: Selection = EVERY_QUESTION, *, offset: int = 0, count: int = 50
) -> QuestionList:
    """One page of questions, each as `export gold` writes it."""
    ids, total = listing.select_questions(project.db, choice, offset, count)
    return {
        "questions": [gold_line(review) for review in load_reviews(project.db, NO_RUN, ids)],
        "total": total,
    }


@operation("reads")
def question(project: ProjectHandle, question_id: str) -> dict[str, Any]:
    """With its `status`, and its `edits`, oldest first."""
    question_item(project, question_id)
    [review] = load_reviews(project.db, NO_RUN, [question_id])
    was, edits = imported_fields(project.db, question_id), []
    for edit in edits_of(project.db, [question_id])[question_id]:
        if edit.field == DRAFTS:
            continue
        old = (
            edit.target
            if edit.field == "answer_points"
            else None
            if edit.field == "evidence"
            else was.get(edit.field)
        )
        edits.append({**edit._asdict(), "was": old, "time": f"{edit.time:%Y-%m-%d %H:%M}Z"})
        was[edit.field] = edit.value
    return {"line": gold_line(review), "status": review.item.status, "edits": edits}


@operation("reads")
def tags(project: ProjectHandle) -> list[str]:
    """The fields that questions can be filtered by."""
    return sliceable(listing.question_fields(project.db))


@operation("reads")
def tag_values(project: ProjectHandle, field: str) -> dict[str, int]:
    return listing.value_counts(project.db, field)


@operation("creates")
def add_question(project: ProjectHandle, fields: dict[str, Any]) -> str:
    """Takes the fields of a question file's line, and returns the new question's id."""
    question = question_of(fields)
    with importing(project.db, [], dry_run=False) as current:
        intake = QuestionIntake(project.db)
        joined = intake.join(question, {}, any_id=False)
        if intake.knows(joined.id):
            raise AnnotatorError("That question is already there, as {id}.", id=quoted(joined.id))
        intake.merge(joined, "written in the app", override=True)
        current.changed = intake.store(current.revision)
        extend_split(project.db)
        if question.gold_names or question.evidence:
            current.affects_all = relink(project.db)
    return joined.id


@operation("writes")
def edit_question(
    project: ProjectHandle,
    question_id: str,
    fields: dict[str, Any] | None = None,
    *,
    points: Sequence[tuple[str | None, dict[str, Any] | None]] = (),
    same_meaning: bool = False,
    reviewer: str = OWNER,
) -> None:
    """`points` pairs a point's old text (None adds) with the new point (None removes).

    Labels on changed text reopen, unless `same_meaning` says that only a typo was fixed.
    """
    fields, time = dict(fields or {}), now()
    with project.db.label_lock:
        item, events = question_item(project, question_id), list[labels.Event]()
        answerable = [fields.pop("answerable")] if "answerable" in fields else []
        _check_editable(fields, _CONTENT)
        before, after = item.question.given(), question_of(item.question.given() | fields)
        changes = {name: value for name in fields if (value := after.given().get(name)) != before.get(name)}
        is_reworded = question_key(after) != question_key(item.question) and not same_meaning
        key = question_key(after) if is_reworded else None
        edits = [
            Edit(question_id, n, None, value, reviewer, time, same_meaning, key)
            for n, value in changes.items()
        ]
        for old, new in points:
            point = new and validated(Point, new).given()
            edits.append(Edit(question_id, "answer_points", old, point, reviewer, time, same_meaning))
        for value in answerable:
            mark = Mark(
                id=question_id,
                kind="answerable",
                value=None if value is None else "yes" if value else "no",
            )
            events.append(label_for(edited(item, edits), mark, reviewer, time))
        labels.append(project.db, [*edits, *events])


@operation("writes")
def add_gold(
    project: ProjectHandle, question_id: str, evidence: dict[str, Any], *, reviewer: str = OWNER
) -> None:
    """Takes an entry of `evidence`. One with the same document and quote is replaced."""
    question_item(project, question_id)
    record = validated(Evidence, evidence)
    labels.append(project.db, [Edit(question_id, "evidence", None, record.given(), reviewer, now())])
    if not (record.doc_id and record.quote):
        with importing(project.db, [], dry_run=False) as current:
            current.changed, current.affects_all = True, relink(project.db)


@operation("writes")
def remove_gold(
    project: ProjectHandle, question_id: str, evidence: dict[str, Any], *, reviewer: str = OWNER
) -> None:
    """Takes an entry of `evidence`, and removes it from the question's gold."""
    question_item(project, question_id)
    labels.append(
        project.db,
        [Edit(question_id, "evidence", validated(Evidence, evidence).identity, False, reviewer, now())],
    )


@operation("writes")
def tag(
    project: ProjectHandle, choice: Selection, field: str, value: str | None, *, reviewer: str = OWNER
) -> TagChange:
    """Sets one slice field on every question selected, or clears it. `undo_tag` takes the result."""
    _check_editable({field: value}, ())
    stored = validated(Question, {"question": "?", **({field: value} if value else {})}).given().get(field)
    with project.db.label_lock:
        present = listing.field_values(project.db, choice, field)
        before = {id_: old for id_, old in present.items() if old != stored}
        time = now()
        labels.append(project.db, [Edit(id_, field, None, stored, reviewer, time) for id_ in before])
    return {"field": field, "value": stored, "before": before}


@operation("writes")
def undo_tag(project: ProjectHandle, change: TagChange, *, reviewer: str = OWNER) -> int:
    """Puts the earlier values back, except where the field has changed again since. Returns how many it put back."""
    field, before = change["field"], change["before"]
    _check_editable({field: None}, ())
    with project.db.label_lock:
        present = listing.field_values(project.db, Selection(status=None, ids=list(before)), field)
        ids = [id_ for id_, value in present.items() if value == change["value"]]
        time = now()
        labels.append(project.db, [Edit(id_, field, None, before[id_], reviewer, time) for id_ in ids])
    return len(ids)


def question_item(project: ProjectHandle, question_id: str) -> Item:
    for item in load_items(project.db, NO_RUN, [question_id]):
        return item
    raise unknown_question(question_id)


def _check_editable(fields: dict[str, Any], also: Sequence[str]) -> None:
    for name in fields:
        if (
            not name.strip()
            or name in (STATUS, DRAFTS)
            or (name in Question.model_fields and name not in (*TAGS, *also))
        ):
            raise AnnotatorError("The field {field} cannot be set this way.", field=quoted(name))

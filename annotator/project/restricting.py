"""An owner's explicit change to who may read a document or a question."""

import json
from collections.abc import Sequence
from typing import Any, TypedDict

from annotator.model.access import strictest
from annotator.model.edits import Edit
from annotator.model.labels import now
from annotator.model.messages import AnnotatorError, quoted
from annotator.project.editing import question_item
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.store import access_marks, labels, people
from annotator.store.commits import one_commit
from annotator.store.imports import importing
from annotator.store.restrictions import REPLACES_ALL, question_restrictions, questions_drawing_on


class AccessChange(TypedDict):
    # Each `access` that a person had to meet.
    before: list[Any]
    # How many questions it concerns, and how many of those are restricted afterwards, for any reason.
    questions: int
    restricted: int


@operation("writes")
def set_access(
    project: ProjectHandle,
    groups: Sequence[str],
    *,
    document: str | None = None,
    question: str | None = None,
    dry_run: bool = False,
) -> AccessChange:
    """Opens a document or a question to these groups alone, or with none to everyone. No import lifts a restriction.

    A question stays restricted by the documents that it draws on.
    """
    if bool(document) == bool(question):
        raise AnnotatorError("Name one thing whose access is to change: a document or a question.")
    if isinstance(groups, str) or not all(isinstance(group, str) and group.strip() for group in groups):
        raise AnnotatorError("Give the groups as a list of names, none of them empty.")
    db, groups = project.db, list(dict.fromkeys(groups))
    detail = f"{document or question}: {', '.join(groups) or '–'}"
    if document:
        before = access_marks.restricted_documents(db).get(document, frozenset())
        if not (before or access_marks.is_known(db, document)):
            raise AnnotatorError("There is no document {name}.", name=quoted(document))
        ids = questions_drawing_on(db, document)
        if not dry_run:
            with (
                people.recorded_first(db, project.actor_name, "access", detail),
                importing(db, [], False) as current,
            ):
                access_marks.replace_access(db, document, groups)
                current.changed = current.affects_all = True
    else:
        ids = {(item := question_item(project, question or "")).question.id}
        before = question_restrictions(db).get(item.question.id, frozenset())
        edits = [Edit(item.question.id, "access", REPLACES_ALL, groups or None, project.actor_name, now())]
        if item.question.required_access:
            edits.append(edits[0]._replace(field="required_access", target=None, value=None))
        if not dry_run:
            with one_commit(db):
                labels.append(db, edits)
                people.record(db, project.actor_name, "access", detail)
    return {
        "before": [json.loads(each) for each in sorted(strictest(before))],
        "questions": len(ids),
        "restricted": len(ids & question_restrictions(db).keys()),
    }

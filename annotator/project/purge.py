"""Removing a question, a document, a run, a person or everything before a date, for good."""

import secrets
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from annotator.metrics.refresh import prepare
from annotator.model.items import NO_RUN
from annotator.model.labels import OWNER
from annotator.model.messages import AnnotatorError, quoted
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.review.loading import load_reviews
from annotator.store import people, purging
from annotator.store.database import Database
from annotator.store.purge_targets import PurgeTargets
from annotator.store.questions import labelled_question_ids
from annotator.store.rewriting import rewrite
from annotator.store.run_keys import keys_of_deleted
from annotator.store.runs import find_run, list_runs


@operation("writes")
def purge(
    project: ProjectHandle,
    *,
    question: str | None = None,
    document: str | None = None,
    run: str | None = None,
    person: str | None = None,
    before: str | None = None,
    confirm: bool = False,
) -> dict[str, Any]:
    """Counts what would go. With `confirm`, removes it from every file of the project, for good.

    Beside the counts, `matched_by_text` lists what goes because it copies a document's text, without naming it.
    `repeated_in` lists the questions whose answers, points or notes repeat that text, and stay.
    """
    if sum(map(bool, (question, document, run, person, before))) != 1:
        raise AnnotatorError("Name one thing to purge: a question, a document, a run, a person or a date.")
    if person == OWNER:
        raise AnnotatorError("The first owner has no name to remove, and cannot be removed.")
    with project.files.lock.exclusive() if confirm else nullcontext():
        plan = _plan(project, run, before) if run or before else purging.Purge(person=person)
        plan.questions += [question] if question else []
        plan.documents += [document] if document else []
        targets = PurgeTargets(project.db, plan.documents, plan.before)
        counts = purging.count_doomed(project.db, plan, targets)
        if not (any(counts.values()) or before or person in people.people(project.db)):
            raise AnnotatorError(
                "The project holds nothing of {name}.", name=quoted(question or document or person)
            )
        repeating = sorted(targets.repeating_questions() - set(plan.questions))
        if confirm:
            rewrite(project.db, lambda draft: _carry_out(draft, plan, counts, project.actor_name))
    return counts | {"matched_by_text": targets.matched_by_text, "repeated_in": repeating}


def _plan(project: ProjectHandle, run: str | None, before: str | None) -> purging.Purge:
    if before:
        try:
            moment = datetime.fromisoformat(before).astimezone(UTC).replace(tzinfo=None)
        except ValueError as error:
            raise AnnotatorError("{date} is not a date such as 2026-01-31.", date=quoted(before)) from error
        plan = purging.older_than(project.db, moment)
    else:
        # Deleting a run left its labels, which quote it.
        plan = purging.Purge(runs=dict.fromkeys(keys_of_deleted(project.db, run or ""), NO_RUN.id))
        if not plan.runs or run in [known.name for known in list_runs(project.db)]:
            found = find_run(project.db, run)
            plan.questions, plan.runs[found.key] = purging.only_logged_in(project.db, found.id), found.id
    ids = list(labelled_question_ids(project.db))
    for other in (NO_RUN, *(known for known in list_runs(project.db) if known.key not in plan.runs)):
        plan.kept_keys += [
            label.key for review in load_reviews(project.db, other, ids) for label, _, _ in review.applying()
        ]
    return plan


def _carry_out(db: Database, plan: purging.Purge, counts: dict[str, int], actor: str) -> None:
    prepare(db)
    alias = f"removed-{secrets.token_hex(3)}"
    if plan.person:
        _forget_person(db, plan.person, alias)
    else:
        purging.delete_doomed(db, plan)
    detail = ", ".join(f"{name} {count}" for name, count in counts.items() if count)
    people.record(db, alias if plan.person == actor else actor, "deletion", detail)


def _forget_person(db: Database, name: str, alias: str) -> None:
    purging.rename_person(db, name, alias)
    people.put_people(db, (person for person in people.people(db).values() if person.name != name))
    renamed = (
        replace(q, reviewers=[alias if r == name else r for r in q.reviewers])
        for q in people.queues(db).values()
    )
    people.put_queues(db, renamed)

"""Restrictions that outlive their marks, when the run or the document that carried those is deleted or purged."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from annotator.model.access import groups_of
from annotator.store.access_marks import keep_restriction, restricted_by_responses, restricted_documents
from annotator.store.database import Database
from annotator.store.settings import put_setting, setting
from annotator.store.tracing import Tracer
lazy from annotator.store.wordings import keep_wordings

# Where version 0.1 kept them, without their documents.
_SETTING = "access of purged documents"


def kept_restrictions(db: Database) -> list[tuple[str, str | None, datetime]]:
    """Each as a question's id, an `access` in JSON, and when it was kept."""
    earlier = [(id_, access, datetime.min) for access, ids in setting(db, _SETTING, []) for id_ in ids]
    return [*earlier, *db.rows("SELECT unnest(questions), access, time FROM data.kept_restrictions")]


def outlive_marks(db: Database, documents: Collection[str]) -> None:
    """Call it before the marks on these documents go. The documents and their questions then stay restricted."""
    marked = restricted_documents(db) if documents else {}
    own = {name: marked[name] for name in documents if name in marked}
    if not own:
        return
    questions: dict[str, list[str]] = defaultdict(list)
    for id_, restrictions in Tracer(db, own).questions().items():
        for restriction in restrictions:
            questions[restriction].append(id_)
    for restriction in sorted(set(questions).union(*own.values())):
        # Text that several documents hold has the groups of them all.
        names = [name for name in own if any(groups_of(each) <= groups_of(restriction) for each in own[name])]
        keep_restriction(db, restriction, names, questions[restriction])


def outlive_run(db: Database, run_id: int) -> None:
    """Call it before a run is deleted. Unlike a purge, that keeps the run's wordings of restricted documents."""
    outlive_marks(db, restricted_by_responses(db, [run_id], []))
    if documents := restricted_documents(db):
        keep_wordings(db, run_id, documents)


def forget_questions(db: Database, ids: Collection[str]) -> None:
    if earlier := setting(db, _SETTING):
        put_setting(db, _SETTING, [(access, sorted(set(own) - set(ids))) for access, own in earlier])
    for row_id, own in db.rows("SELECT rowid, questions FROM data.kept_restrictions"):
        left = sorted(set(own) - set(ids))
        db.execute("UPDATE data.kept_restrictions SET questions = ? WHERE rowid = ?", [left, row_id])

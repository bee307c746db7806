"""Finding and deleting what a purge takes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from annotator.model.items import NO_RUN
from annotator.store.access_marks import restricted_by_responses
from annotator.store.blanking import blank_passages, blank_rows
from annotator.store.corpus import renew_corpus_version
from annotator.store.database import Database, json_list, listed
from annotator.store.kept_restrictions import forget_questions, outlive_marks
from annotator.store.linking import relink
from annotator.store.purge_targets import QUOTING, PurgeTargets
from annotator.store.run_keys import forget_unmentioned
from annotator.store.runs import delete_run
from annotator.store.versions import line_text


@dataclass
class Purge:
    questions: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    # Each run's id, by its key.
    runs: dict[str, int] = field(default_factory=dict)
    # Labels of those runs that other runs still use.
    kept_keys: list[str] = field(default_factory=list)
    person: str | None = None
    before: datetime | None = None


_QUESTIONS, _DOCUMENTS, _RUNS = (listed(f"${name}") for name in ("questions", "documents", "runs"))
_OLD = "time < $before::TIMESTAMP"
_OF_PURGED_RUNS = f"run_id IN (SELECT id FROM data.runs WHERE key IN {_RUNS})"
# For each table, the rows that go.
_DOOMED = {
    "labels.label_history": f"""question_id IN {_QUESTIONS} OR {_OLD} OR key IN {listed("$quoting")}
        OR (run IN {_RUNS} AND key NOT IN {listed("$kept")})""",
    "labels.edits": f"question_id IN {_QUESTIONS} OR seq IN {listed('$edits', 'BIGINT')}",
    "labels.activity": f"question_id IN {_QUESTIONS} OR run IN {_RUNS} OR {_OLD}",
    "labels.assignments": f"question_id IN {_QUESTIONS}",
    "labels.audit": _OLD,
    "data.responses": f"question_id IN {_QUESTIONS} OR {_OF_PURGED_RUNS}",
    "data.kept_wordings": f"""question_id IN {_QUESTIONS} OR run IN {_RUNS} OR {_OLD}
        OR rowid IN {listed("$wordings", "BIGINT")}""",
    "data.suggestions": f"question_id IN {_QUESTIONS} OR {_OLD}",
    "data.predictions": f"question_id IN {_QUESTIONS}",
    "data.gold_chunkings": f"question_id IN {_QUESTIONS}",
    "data.questions": f"id IN {_QUESTIONS}",
    "data.corpus": f"doc_id IN {_DOCUMENTS}",
    "data.versions": _OLD,
    "data.version_lines": f"""(line ->> 'id') IN {_QUESTIONS}
        OR hash NOT IN (SELECT unnest(members) FROM data.versions)""",
}


def _on_doomed(db: Database, verb: str, table: str, purge: Purge, targets: PurgeTargets) -> int:
    lists: dict[str, Iterable[Any]] = {
        "questions": purge.questions,
        "documents": targets.names,
        "runs": purge.runs,
        "kept": purge.kept_keys,
        "quoting": targets.label_keys,
        "edits": targets.edits,
        "wordings": targets.kept_wordings,
    }
    given = {**{name: json_list(values) for name, values in lists.items()}, "before": purge.before}
    sql = f"{verb} FROM {table} WHERE {_DOOMED[table]}"
    return int(db.value(sql, {name: value for name, value in given.items() if f"${name}" in sql}))


def count_doomed(db: Database, purge: Purge, targets: PurgeTargets) -> dict[str, int]:
    """Gold that quotes a document counts among the labels."""

    def count(table: str) -> int:
        return _on_doomed(db, "SELECT count(*)", table, purge, targets)

    gold = len(targets.edits) + len(targets.lines["data.questions"])
    retrieved = len(targets.texts) + len(targets.dropped) + len(targets.row_fields)
    named = "SELECT count(*) FROM labels.label_history WHERE reviewer = ?"
    return {
        "questions": count("data.questions"),
        "runs": len(purge.runs),
        "responses": count("data.responses"),
        "corpus_passages": count("data.corpus") + len(targets.former_passages),
        "retrieved_texts": retrieved + count("data.kept_wordings"),
        "labels": count("labels.label_history") + (gold or len(targets.lines["data.version_lines"])),
        "versions": count("data.versions"),
        "labels_made_anonymous": db.value(named, [purge.person]),
    }


def older_than(db: Database, before: datetime) -> Purge:
    """A question stays while a newer run answers it. A logged one goes by the log's own time."""
    old_import = "revision IN (SELECT revision FROM data.imports WHERE time < $before)"
    questions = db.rows(
        f"""SELECT id FROM data.questions WHERE (is_logged AND try_cast(body ->> 'timestamp' AS TIMESTAMP) < $before)
        OR ({old_import} AND id NOT IN
            (SELECT question_id FROM data.responses JOIN data.runs ON runs.id = run_id WHERE time >= $before))""",
        {"before": before},
    )
    documents = db.rows(f"SELECT DISTINCT doc_id FROM data.corpus WHERE {old_import}", {"before": before})
    runs = dict(db.rows("SELECT key, id FROM data.runs WHERE time < ?", [before]))
    return Purge([id_ for (id_,) in questions], [id_ for (id_,) in documents], runs, before=before)


def only_logged_in(db: Database, run_id: int) -> list[str]:
    sql = """SELECT id FROM data.questions WHERE is_logged
        AND id IN (SELECT question_id FROM data.responses GROUP BY ALL HAVING list(run_id) = [?::INTEGER])"""
    return [id_ for (id_,) in db.rows(sql, [run_id])]


def delete_doomed(db: Database, purge: Purge) -> None:
    """On a copy of the project, so it need not be one commit."""
    targets = PurgeTargets(db, purge.documents, purge.before)
    outlive_marks(db, targets.names | restricted_by_responses(db, purge.runs.values(), purge.questions))
    forget_questions(db, purge.questions)
    blank_rows(db, targets)
    blank_passages(db, targets)
    # Frozen versions lose the text too, and keep their name and hash.
    for table, (key, column) in QUOTING.items():
        for found, line in targets.lines[table].items():
            db.execute(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", [line_text(line), found])
    db.execute(
        f"""UPDATE labels.audit SET detail = ''
        WHERE action = 'access' AND regexp_extract(detail, '^(.*): ', 1) IN {listed()}""",
        [json_list(purge.questions)],
    )
    for table in _DOOMED:
        _on_doomed(db, "DELETE", table, purge, targets)
    with db.transaction():
        for run_id in purge.runs.values() or [NO_RUN.id]:
            delete_run(db, run_id)  # which also drops the texts that nothing uses any more
        forget_unmentioned(db)
        if purge.documents:
            renew_corpus_version(db)
        db.execute("DELETE FROM data.text_holders")
        relink(db)
        # The name of a document can tell something too, so it stays only where a row or gold needs it.
        unused = f"doc_id IN {listed()} AND doc_id NOT IN (SELECT document FROM touches WHERE document IS NOT NULL)"
        if db.value(f"DELETE FROM data.former_corpus WHERE {unused}", [json_list(targets.names)]):
            relink(db)


def rename_person(db: Database, old: str, new: str) -> None:
    columns = {
        "label_history": "reviewer",
        "edits": "author",
        "activity": "reviewer",
        "receipts": "reviewer",
        "audit": "who",
    }
    with db.transaction():
        for table, column in columns.items():
            db.execute(f"UPDATE labels.{table} SET {column} = ? WHERE {column} = ?", [new, old])
        db.execute("UPDATE labels.audit SET detail = ? WHERE detail = ?", [new, old])

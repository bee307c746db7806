"""Finding and deleting what a purge takes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from annotator.model.items import NO_RUN
from annotator.store.corpus import renew_corpus_version
from annotator.store.database import Database, json_list, listed
from annotator.store.linking import relink
from annotator.store.run_keys import forget_unmentioned
from annotator.store.runs import delete_run
from annotator.store.traces import QUOTING, Traces, blank_texts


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
    "data.suggestions": f"question_id IN {_QUESTIONS} OR {_OLD}",
    "data.predictions": f"question_id IN {_QUESTIONS}",
    "data.questions": f"id IN {_QUESTIONS}",
    "data.corpus": f"doc_id IN {_DOCUMENTS}",
    "data.former_corpus": f"doc_id IN {_DOCUMENTS}",
    "data.versions": _OLD,
    "data.version_lines": f"""(line ->> 'id') IN {_QUESTIONS}
        OR hash NOT IN (SELECT unnest(members) FROM data.versions)""",
}


def _on_doomed(db: Database, verb: str, table: str, purge: Purge, traces: Traces) -> int:
    lists: dict[str, Iterable[Any]] = {
        "questions": purge.questions,
        "documents": purge.documents,
        "runs": purge.runs,
        "kept": purge.kept_keys,
        "quoting": traces.label_keys,
        "edits": traces.edits,
    }
    given = {**{name: json_list(values) for name, values in lists.items()}, "before": purge.before}
    sql = f"{verb} FROM {table} WHERE {_DOOMED[table]}"
    return int(db.value(sql, {name: value for name, value in given.items() if f"${name}" in sql}))


def count_doomed(db: Database, purge: Purge) -> dict[str, int]:
    """Gold that quotes a document counts among the labels."""
    traces = Traces(db, purge.documents)

    def count(table: str) -> int:
        return _on_doomed(db, "SELECT count(*)", table, purge, traces)

    gold = len(traces.edits) + len(traces.scrubbed("data.questions"))
    named = "SELECT count(*) FROM labels.label_history WHERE reviewer = ?"
    return {
        "questions": count("data.questions"),
        "runs": len(purge.runs),
        "responses": count("data.responses"),
        "corpus_passages": count("data.corpus"),
        "retrieved_texts": len(traces.texts) + sum(traces.dropped().values()),
        "labels": count("labels.label_history") + (gold or len(traces.scrubbed("data.version_lines"))),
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
    traces = Traces(db, purge.documents)

    def delete_from(file: str) -> None:
        for table in _DOOMED:
            if table.startswith(file):
                _on_doomed(db, "DELETE", table, purge, traces)

    with db.transaction():
        delete_from("labels.")
    with db.transaction():
        blank_texts(db, traces)
        # Frozen versions lose the text too, and keep their name and hash.
        for table, (key, column) in QUOTING.items():
            for found, text in traces.scrubbed(table):
                db.execute(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", [text, found])
        delete_from("data.")
        for run_id in purge.runs.values() or [NO_RUN.id]:
            delete_run(db, run_id)  # which also drops the texts that nothing uses any more
        forget_unmentioned(db)
        if purge.documents:
            renew_corpus_version(db)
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

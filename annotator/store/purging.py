"""Finding and deleting what a purge takes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from annotator.model.text import number_of, squeeze
from annotator.store.database import Database, json_list, listed
from annotator.store.runs import delete_run
from annotator.store.versions import line_text


@dataclass
class Purge:
    questions: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    runs: dict[str, int] = field(default_factory=dict)
    # Labels of those runs that other runs still use.
    kept_keys: list[str] = field(default_factory=list)
    person: str | None = None
    before: datetime | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        lists = {
            "questions": self.questions,
            "documents": self.documents,
            "runs": self.runs,
            "kept": self.kept_keys,
        }
        return {**{name: json_list(values) for name, values in lists.items()}, "before": self.before}


_QUESTIONS, _DOCUMENTS, _RUNS = (listed(f"${name}") for name in ("questions", "documents", "runs"))
_OLD = "time < $before::TIMESTAMP"
_OF_PURGED_RUNS = f"run_id IN (SELECT id FROM data.runs WHERE name IN {_RUNS})"
# For each table, the rows that go.
_DOOMED = {
    "labels.label_history": f"""question_id IN {_QUESTIONS} OR {_OLD} OR (kind = 'evidence' AND doc_id IN {_DOCUMENTS})
        OR (run IN {_RUNS} AND key NOT IN {listed("$kept")})""",
    "labels.edits": f"question_id IN {_QUESTIONS} OR (field = 'evidence' AND (value ->> 'doc_id') IN {_DOCUMENTS})",
    "labels.activity": f"question_id IN {_QUESTIONS} OR run IN {_RUNS} OR {_OLD}",
    "labels.assignments": f"question_id IN {_QUESTIONS}",
    "labels.audit": _OLD,
    "data.responses": f"question_id IN {_QUESTIONS} OR {_OF_PURGED_RUNS}",
    "data.questions": f"id IN {_QUESTIONS}",
    "data.corpus": f"doc_id IN {_DOCUMENTS}",
    "data.versions": _OLD,
}


def _given(sql: str, purge: Purge) -> tuple[str, dict[str, Any]]:
    return sql, {name: value for name, value in purge.parameters.items() if f"${name}" in sql}


def count_doomed(db: Database, purge: Purge) -> dict[str, int]:
    def count(table: str) -> int:
        return int(db.value(*_given(f"SELECT count(*) FROM {table} WHERE {_DOOMED[table]}", purge)))

    named = "SELECT count(*) FROM labels.label_history WHERE reviewer = ?"
    return {
        "questions": count("data.questions"),
        "runs": len(purge.runs),
        "responses": count("data.responses"),
        "corpus_passages": count("data.corpus"),
        "retrieved_texts": len(_texts_of_documents(db, purge)),
        "labels": count("labels.label_history"),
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
    runs = dict(db.rows("SELECT name, id FROM data.runs WHERE time < ?", [before]))
    return Purge([id_ for (id_,) in questions], [id_ for (id_,) in documents], runs, before=before)


def only_logged_in(db: Database, run_id: int) -> list[str]:
    sql = """SELECT id FROM data.questions WHERE is_logged
        AND id IN (SELECT question_id FROM data.responses GROUP BY ALL HAVING list(run_id) = [?::INTEGER])"""
    return [id_ for (id_,) in db.rows(sql, [run_id])]


def _texts_of_documents(db: Database, purge: Purge) -> list[int]:
    """Retrieved chunks of these documents: by id, or where a run gave none, by their text."""
    if not purge.documents:
        return []
    passages = db.rows(*_given(f"SELECT chunk_id, text FROM data.corpus WHERE doc_id IN {_DOCUMENTS}", purge))
    whole, names = (
        "\0".join(squeeze(text) for _, text in passages),
        {*purge.documents, *(id_ for id_, _ in passages)},
    )
    sql = f"""SELECT id, doc_id, chunk_id, text FROM data.texts
        WHERE text > '' AND (doc_id IS NULL OR doc_id IN {_DOCUMENTS})"""
    return [
        id_
        for id_, doc_id, chunk_id, text in db.stream(*_given(sql, purge))
        if doc_id or chunk_id in names or (len(text) > 10 and squeeze(text) in whole)
    ]


def delete_doomed(db: Database, purge: Purge) -> None:
    texts = _texts_of_documents(db, purge)
    words = "\0".join(
        squeeze(text)
        for (text,) in db.rows(
            f"""SELECT text FROM data.corpus WHERE doc_id IN {listed()}
            UNION ALL SELECT text FROM data.texts WHERE id IN {listed(of="BIGINT")}""",
            [json_list(purge.documents), json_list(texts)],
        )
    )
    with db.transaction():
        _delete_from(db, "labels.", purge)
        quoting = "quote IN (SELECT text FROM data.texts WHERE id IN " + listed(of="BIGINT") + ")"
        db.execute(f"DELETE FROM labels.label_history WHERE {quoting}", [json_list(texts)])
    with db.transaction():
        _delete_from(db, "data.", purge)
        for run_id in purge.runs.values() or [0]:
            delete_run(db, run_id)  # which also drops the texts that nothing uses any more
        _blank_texts(db, texts, purge, words)
        _scrub_questions(db, purge, words)
        if purge.documents:
            db.execute(
                "UPDATE data.project SET corpus_version = (SELECT hex(bit_xor(hash)) FROM data.corpus)"
            )


def _delete_from(db: Database, file: str, purge: Purge) -> None:
    for table, condition in _DOOMED.items():
        if table.startswith(file):
            db.execute(*_given(f"DELETE FROM {table} WHERE {condition}", purge))


def _is_of(passage: Any, purge: Purge, words: str, text_field: str) -> bool:
    text = squeeze(passage.get(text_field) or "")
    return passage.get("doc_id") in purge.documents or (
        not passage.get("doc_id") and len(text) > 10 and text in words
    )


def _blank_texts(db: Database, texts: list[int], purge: Purge, words: str) -> None:
    """The rows keep their place and ids, so rankings are scored as before."""
    if not purge.documents:
        return
    blank, doomed = number_of("purged"), set(texts)
    db.execute(f"DELETE FROM data.texts WHERE id IN {listed(of='BIGINT')}", [json_list([*texts, blank])])
    db.insert("data.texts", [{"id": blank, "doc_id": None, "chunk_id": "", "title": None, "text": ""}])
    for row, body, text_ids in list(
        db.rows(
            """SELECT rowid, body, text_ids FROM data.responses
            WHERE list_has_any(text_ids, ?) OR contains(body, 'dropped_by_rerank')""",
            [texts],
        )
    ):
        response = json.loads(body)
        for chunk, text_id in zip(response["retrieved"], text_ids, strict=True):
            if text_id in doomed:
                kept = {
                    name: chunk[name] for name in ("doc_id", "chunk_id", "rank", "score") if name in chunk
                }
                chunk.clear()
                chunk.update(kept)
        if "dropped_by_rerank" in response:
            response["dropped_by_rerank"] = [
                c for c in response["dropped_by_rerank"] if not _is_of(c, purge, words, "text")
            ]
        if response != json.loads(body) or doomed.intersection(text_ids):
            new_ids = [blank if text_id in doomed else text_id for text_id in text_ids]
            db.execute(
                "UPDATE data.responses SET body = ?, text_ids = ? WHERE rowid = ?",
                [json.dumps(response, ensure_ascii=False), new_ids, row],
            )


def _without_quotes(line: dict[str, Any], purge: Purge, words: str) -> dict[str, Any]:
    scrubbed = dict(line)
    if "evidence" in line:
        scrubbed["evidence"] = [e for e in line["evidence"] if not _is_of(e, purge, words, "quote")]
    if "chunk_texts" in line:
        scrubbed["chunk_texts"] = {
            n: e for n, e in line["chunk_texts"].items() if not _is_of(e, purge, words, "quote")
        }
    return scrubbed


def _changed(rows: list[Any], purge: Purge, words: str) -> Iterator[tuple[Any, str]]:
    for key, text in rows if purge.documents else ():
        if (scrubbed := _without_quotes(line := json.loads(text), purge, words)) != line:
            yield key, line_text(scrubbed)


def _scrub_questions(db: Database, purge: Purge, words: str) -> None:
    """Frozen versions lose the text too, and keep their name and hash."""
    for id_, body in _changed(
        db.rows("SELECT id, body FROM data.questions WHERE contains(body, '\"quote\"')"), purge, words
    ):
        db.execute("UPDATE data.questions SET body = ? WHERE id = ?", [body, id_])
    db.execute(
        *_given(
            f"""DELETE FROM data.version_lines
            WHERE (line ->> 'id') IN {_QUESTIONS} OR hash NOT IN (SELECT unnest(members) FROM data.versions)""",
            purge,
        )
    )
    for hash_, line in _changed(db.rows("SELECT hash, line FROM data.version_lines"), purge, words):
        db.execute("UPDATE data.version_lines SET line = ? WHERE hash = ?", [line, hash_])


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

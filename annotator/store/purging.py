"""Finding and deleting what a purge takes."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from annotator.model.items import NO_RUN
from annotator.model.text import number_of, squeeze
from annotator.store.database import Database, Row, json_list, listed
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


class _Traces:
    """Where the purged documents appear: under their id, or where none was given, by their text."""

    def __init__(self, db: Database, documents: list[str]) -> None:
        self._db, self._documents = db, set(documents)
        own = db.rows(
            f"""FROM (SELECT chunk_id, doc_id, text, details -> 'access' FROM data.corpus
            UNION ALL SELECT chunk_id, doc_id, text, NULL FROM data.texts) WHERE doc_id IN {listed()}""",
            [json_list(documents)],
        )
        # A chunk id that another document has too, such as "1", names nothing.
        shared = db.rows(
            f"""SELECT DISTINCT chunk_id FROM (SELECT chunk_id, doc_id FROM data.corpus
            UNION ALL SELECT chunk_id, doc_id FROM data.texts)
            WHERE chunk_id IN {listed()} AND doc_id NOT IN {listed()}""",
            [json_list(chunk_id for chunk_id, *_ in own), json_list(documents)],
        )
        self._names = {row[0] for row in own} - {"", *(name for (name,) in shared)} | self._documents
        self._words = "\0".join(squeeze(text) for _, _, text, _ in own)
        self.access = {name: json.loads(access) for *names, _, access in own if access for name in names}
        unnamed_or_own = f"""SELECT id, doc_id, chunk_id, text FROM data.texts
            WHERE (text > '' OR title > '') AND (doc_id IS NULL OR doc_id IN {listed()})"""
        self.texts = {
            id_
            for id_, *passage in self._rows(unnamed_or_own, json_list(documents))
            if self._is_own(*passage)
        }
        quoted = (
            "SELECT DISTINCT key, doc_id, target, quote FROM labels.label_history WHERE kind = 'evidence'"
        )
        self.label_keys = [key for key, *passage in self._rows(quoted) if self._is_own(*passage)]
        added = "SELECT seq, value FROM labels.edits WHERE field = 'evidence' AND json_type(value) = 'OBJECT'"
        self.edits = [seq for seq, value in self._rows(added) if self.includes(json.loads(value))]

    def _rows(self, sql: str, *parameters: str) -> Iterable[Any]:
        return self._db.stream(sql, parameters) if self._documents else ()

    def _is_own(self, doc_id: str | None, chunk_id: str | None, text: str | None) -> bool:
        if doc_id:
            return doc_id in self._documents
        words = squeeze(text or "")
        return chunk_id in self._names or (len(words) > 10 and words in self._words)

    def includes(self, passage: dict[str, Any]) -> bool:
        text = passage.get("quote") or passage.get("text")
        return self._is_own(passage.get("doc_id"), passage.get("chunk_id"), text)

    def dropped(self) -> dict[int, int]:
        """How many of them a reranker dropped, by the row of each response."""
        sql = """SELECT rowid, unnest(body -> '$.dropped_by_rerank[*]') FROM data.responses
            WHERE contains(body, '"dropped_by_rerank":[{')"""
        return Counter(row for row, chunk in self._rows(sql) if self.includes(json.loads(chunk)))

    def scrubbed(self, table: str) -> list[tuple[Any, str]]:
        """The key and the new text of each question, or line of a version, that quotes them."""
        key, column = _QUOTING[table]
        changed = []
        for found, text in self._rows(f"SELECT {key}, {column} FROM {table}"):
            line = json.loads(text)
            new = dict(line)
            if "evidence" in line:
                new["evidence"] = [e for e in line["evidence"] if not self.includes(e)]
            if "chunk_texts" in line:
                new["chunk_texts"] = {n: e for n, e in line["chunk_texts"].items() if not self.includes(e)}
            if new != line:
                changed.append((found, line_text(new)))
        return changed


_QUOTING = {"data.questions": ("id", "body"), "data.version_lines": ("hash", "line")}
_QUESTIONS, _DOCUMENTS, _RUNS = (listed(f"${name}") for name in ("questions", "documents", "runs"))
_OLD = "time < $before::TIMESTAMP"
_OF_PURGED_RUNS = f"run_id IN (SELECT id FROM data.runs WHERE name IN {_RUNS})"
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
    "data.versions": _OLD,
    "data.version_lines": f"""(line ->> 'id') IN {_QUESTIONS}
        OR hash NOT IN (SELECT unnest(members) FROM data.versions)""",
}


def _on_doomed(db: Database, verb: str, table: str, purge: Purge, traces: _Traces) -> int:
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
    traces = _Traces(db, purge.documents)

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


def has_labels_of_run(db: Database, name: str) -> bool:
    return bool(db.value("SELECT count(*) FROM labels.label_history WHERE run = ?", [name]))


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


def delete_doomed(db: Database, purge: Purge) -> None:
    traces = _Traces(db, purge.documents)

    def delete_from(file: str) -> None:
        for table in _DOOMED:
            if table.startswith(file):
                _on_doomed(db, "DELETE", table, purge, traces)

    with db.transaction():
        delete_from("labels.")
    with db.transaction():
        _blank_texts(db, traces)
        # Frozen versions lose the text too, and keep their name and hash.
        for table, (key, column) in _QUOTING.items():
            for found, text in traces.scrubbed(table):
                db.execute(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", [text, found])
        delete_from("data.")
        for run_id in purge.runs.values() or [NO_RUN.id]:
            delete_run(db, run_id)  # which also drops the texts that nothing uses any more
        if purge.documents:
            db.execute(
                "UPDATE data.project SET corpus_version = (SELECT hex(bit_xor(hash)) FROM data.corpus)"
            )


def _blank_texts(db: Database, traces: _Traces) -> None:
    """The rows keep their place and ids, so rankings are scored as before.

    They also keep their access group, since the answer may repeat what they said.
    """
    blanks: dict[int, Row] = {}
    sql = f"""SELECT rowid, body, text_ids FROM data.responses WHERE rowid IN {listed(of="BIGINT")}
        OR rowid IN (SELECT row FROM (SELECT rowid AS row, unnest(text_ids) AS id FROM data.responses)
            WHERE id IN {listed(of="BIGINT")})"""
    for row, body, text_ids in db.rows(sql, [json_list(traces.dropped()), json_list(traces.texts)]):
        response = json.loads(body)
        for place, chunk in enumerate(response["retrieved"]):
            if text_ids[place] in traces.texts:
                names = {"doc_id": chunk.get("doc_id"), "chunk_id": chunk.get("chunk_id", "")}
                kept = {name: chunk[name] for name in (*names, "rank", "score", "access") if name in chunk}
                access = traces.access.get(names["doc_id"] or names["chunk_id"])
                response["retrieved"][place] = ({"access": access} if access else {}) | kept
                id_ = text_ids[place] = number_of(f"purged {names}")
                blanks[id_] = {"id": id_, **names, "title": None, "text": ""}
        if "dropped_by_rerank" in response:
            response["dropped_by_rerank"] = [
                chunk for chunk in response["dropped_by_rerank"] if not traces.includes(chunk)
            ]
        db.execute(
            "UPDATE data.responses SET body = ?, text_ids = ? WHERE rowid = ?",
            [to_json(response).decode(), text_ids, row],
        )
    db.execute(f"DELETE FROM data.texts WHERE id IN {listed(of='BIGINT')}", [json_list(blanks)])
    db.insert("data.texts", list(blanks.values()))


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

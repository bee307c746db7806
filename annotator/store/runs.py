"""Runs and their responses."""

import json
from typing import Any, NamedTuple, Self

from annotator.model.labels import now
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import RUN_KEY
from annotator.model.runs import Response, Run, review_position
from annotator.store.database import Database
from annotator.store.run_keys import take_key
from annotator.store.spool import Spool
from annotator.store.versions import asked_hash
from annotator.text.hashes import checksum

_WITHOUT_TEXTS: Any = {"retrieved": {"__all__": {"text"}}}
_NEW_TEXTS = "id NOT IN (SELECT id FROM data.texts)"


def list_runs(db: Database) -> list[Run]:
    """Oldest first."""
    runs: list[Run] = []
    indexes: set[str] = set()
    for id_, key, name, stored, fingerprint, commit in db.rows(
        "SELECT id, key, name, config, fingerprint, git_commit FROM data.runs ORDER BY id"
    ):
        config = json.loads(stored)
        own = Run(id_, name, config).index_version
        outdated = frozenset(indexes - {own} if own else ())
        runs.append(Run(id_, name, config, fingerprint, commit, outdated, key))
        indexes |= {own} if own else set()
    return runs


def usual_last(db: Database) -> list[Run]:
    """Logs first, so that the last is the one to open when none is named."""
    return sorted(list_runs(db), key=lambda run: not run.is_log)


def find_run(db: Database, name: str | None) -> Run:
    """The run of that name or permanent name, or the latest that is not a log."""
    runs = usual_last(db)
    for run in reversed(runs):
        if name in (None, run.name, run.permanent_name):
            return run
    if name and name.startswith(RUN_KEY):
        raise AnnotatorError("This run has been deleted.")
    if not runs:
        raise AnnotatorError("This project has no run yet. Import one with: annotator import FILE")
    raise AnnotatorError(
        "There is no run named {name}. The runs are: {runs}.",
        name=quoted(name),
        runs=", ".join(quoted(run.name) for run in runs),
    )


def response_counts(db: Database) -> dict[int, int]:
    return dict(db.rows("SELECT run_id, count(*) FROM current_responses GROUP BY ALL"))


def lacking_text(db: Database, run_id: int) -> list[str]:
    """The questions with a row that a corpus could fill in."""
    sql = """SELECT DISTINCT question_id
        FROM (SELECT question_id, unnest(text_ids) AS id FROM data.responses WHERE run_id = ?)
        WHERE id IN (SELECT id FROM data.texts WHERE text = '' OR doc_id IS NULL)"""
    return [id_ for (id_,) in db.rows(sql, [run_id])]


def set_config(db: Database, run_id: int, config: dict[str, Any]) -> None:
    db.execute(
        "UPDATE data.runs SET config = ? WHERE id = ?", [json.dumps(config, ensure_ascii=False), run_id]
    )


def rename_run(db: Database, run_id: int, name: str) -> None:
    db.execute("UPDATE data.runs SET name = ? WHERE id = ?", [name, run_id])


def delete_run(db: Database, run_id: int) -> None:
    db.execute("DELETE FROM data.responses WHERE run_id = ?", [run_id])
    db.execute("DELETE FROM data.predictions WHERE run_id = ?", [run_id])
    db.execute(
        "INSERT INTO data.deleted_runs SELECT key, name, ? FROM data.runs WHERE id = ?", [now(), run_id]
    )
    db.execute("DELETE FROM data.runs WHERE id = ?", [run_id])
    db.execute("DELETE FROM data.texts WHERE id NOT IN (SELECT unnest(text_ids) FROM data.responses)")


class StoredResponse(NamedTuple):
    question_id: str
    response: Response
    body: str
    text_ids: list[int]
    hash: int

    @classmethod
    def of(cls, question_id: str, response: Response, given_with_it: str) -> Self:
        body = response.model_dump_json(exclude_none=True, exclude=_WITHOUT_TEXTS)
        ids = [checksum(f"{c.doc_id}\0{c.chunk_id}\0{c.title}\0{c.text}") for c in response.retrieved]
        return cls(
            question_id, response, body, ids, checksum(f"{question_id}\0{given_with_it}\0{body}\0{ids}")
        )


class RunWriter:
    """Gathers one run. Its fingerprint ignores the order of lines and how the file was saved."""

    def __init__(self, db: Database, run_id: int) -> None:
        self._db, self._id = db, run_id
        self._responses, self._texts = Spool(db, "data.responses"), Spool(db, "data.texts")
        self._text_ids: set[int] = set()
        self._sum = 0

    @property
    def count(self) -> int:
        return self._responses.count

    @property
    def fingerprint(self) -> str:
        return f"{self._sum:x}"

    def add(self, stored: StoredResponse) -> None:
        if not self._text_ids.issuperset(stored.text_ids):
            self._add_texts(stored)
        self._sum += stored.hash
        extra = stored.response.model_extra
        self._responses.add(
            {
                "run_id": self._id,
                "question_id": stored.question_id,
                "position": review_position(stored.question_id),
                "body": stored.body,
                "extra": json.dumps(extra, ensure_ascii=False) if extra else None,
                "text_ids": stored.text_ids,
            }
        )

    def _add_texts(self, stored: StoredResponse) -> None:
        for c, id_ in zip(stored.response.retrieved, stored.text_ids, strict=True):
            if id_ not in self._text_ids:
                self._text_ids.add(id_)
                row = {
                    "id": id_,
                    "doc_id": c.doc_id,
                    "chunk_id": c.chunk_id,
                    "title": c.title,
                    "text": c.text,
                    "shows_document": c.shows_document,
                }
                self._texts.add(row)

    def replace(self) -> None:
        """Puts its responses in place of those that a stored run has to the same questions."""
        self._texts.load(where=_NEW_TEXTS)
        same = "(run_id, question_id) IN (SELECT (run_id, question_id) FROM {rows})"
        self._responses.load(before=f"DELETE FROM data.responses WHERE {same}")

    def store(self, name: str, config: dict[str, Any], git_commit: str | None) -> None:
        self._texts.load(where=_NEW_TEXTS)
        self._responses.load()
        row = {
            "id": self._id,
            "key": take_key(self._db, name),
            "name": name,
            "time": now(),
            "fingerprint": self.fingerprint,
            "asked": asked_hash(self._db),
            "git_commit": git_commit,
        }
        self._db.insert("data.runs", [{**row, "config": json.dumps(config, ensure_ascii=False)}])

    def close(self) -> None:
        self._texts.discard()
        self._responses.discard()

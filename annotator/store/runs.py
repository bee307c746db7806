"""Runs and their responses."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, Self

from annotator.model.labels import now
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import RUN_KEY
from annotator.model.rows import chunk_id_of
from annotator.model.runs import Response, Run, is_older_index, review_position
from annotator.store.database import Database, json_list
from annotator.store.gold_chunkings import keep_gold_of
from annotator.store.run_keys import take_key
from annotator.store.spool import Spool
from annotator.store.versions import asked_hash
from annotator.text.hashes import checksum

_WITHOUT_TEXTS: Any = {"retrieved": {"__all__": {"text"}}}


def list_runs(db: Database) -> list[Run]:
    """Oldest first."""
    runs = [
        Run(id_, name, json.loads(config), fingerprint, commit, key=key, corpus_edition=edition)
        for id_, key, name, config, fingerprint, commit, edition in db.rows(
            "SELECT id, key, name, config, fingerprint, git_commit, corpus_edition FROM data.runs ORDER BY id"
        )
    ]
    return [replace(run, outdated_indexes=frozenset(_older_indexes(run, runs))) for run in runs]


def _older_indexes(run: Run, runs: list[Run]) -> Iterator[str]:
    """Versions that have no order of their own take that of their imports."""
    for other in runs:
        if run.index_version and other.index_version and other.index_version != run.index_version:
            is_older = is_older_index(other.index_version, run.index_version)
            if is_older or (is_older is None and other.id < run.id):
                yield other.index_version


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


def set_config(db: Database, run_id: int, config: dict[str, Any]) -> None:
    db.execute(
        "UPDATE data.runs SET config = ? WHERE id = ?", [json.dumps(config, ensure_ascii=False), run_id]
    )


def rename_run(db: Database, run_id: int, name: str) -> None:
    db.execute("UPDATE data.runs SET name = ? WHERE id = ?", [name, run_id])


def replace_bodies(db: Database, changed: list[tuple[int, str, list[int]]]) -> None:
    """Each is the rowid of a response, with its new body and the ids of its texts."""
    db.execute(
        """UPDATE data.responses SET body = new[2] ->> '$', text_ids = new[3]::BIGINT[]
        FROM (SELECT unnest(from_json(?, '[["JSON"]]')) AS new) WHERE rowid = new[1]::BIGINT""",
        [json_list(changed)],
    )


def delete_run(db: Database, run_id: int) -> None:
    """The caller links the project again."""
    keep_gold_of(db, run_id)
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
        self._db, self.id = db, run_id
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
                "run_id": self.id,
                "question_id": stored.question_id,
                "position": review_position(stored.question_id),
                "body": stored.body,
                "extra": json.dumps(extra, ensure_ascii=False) if extra else None,
                "text_ids": stored.text_ids,
            }
        )

    def _add_texts(self, stored: StoredResponse) -> None:
        new = {
            id_: {
                "id": id_,
                "doc_id": chunk.doc_id,
                "chunk_id": chunk.chunk_id,
                "given_id": chunk_id_of(chunk),
                "title": chunk.title,
                "text": chunk.text,
                "shows_document": chunk.shows_document,
            }
            for chunk, id_ in zip(stored.response.retrieved, stored.text_ids, strict=True)
            if id_ not in self._text_ids
        }
        self._text_ids.update(new)
        self._texts.add(*new.values())

    def store(self, name: str, config: dict[str, Any], git_commit: str | None) -> None:
        self._texts.load(
            where="id NOT IN (SELECT id FROM data.texts)",
            columns="*, if(text NOT IN ('', chunk_id) AND shows_document IS NULL, hash(text), NULL) AS wording",
        )
        self._responses.load()
        row = {
            "id": self.id,
            "key": take_key(self._db, name),
            "name": name,
            "time": now(),
            "fingerprint": self.fingerprint,
            "asked": asked_hash(self._db),
            "git_commit": git_commit,
            "corpus_edition": self._db.value("SELECT corpus_edition FROM data.project"),
        }
        self._db.insert("data.runs", [{**row, "config": json.dumps(config, ensure_ascii=False)}])

    def close(self) -> None:
        self._texts.discard()
        self._responses.discard()

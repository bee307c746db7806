"""The corpus, and the wordings that it had before."""

import json
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any

from annotator.model.rows import given_id
from annotator.model.runs import Chunk
from annotator.store.access_marks import carry_access, metadata_access, open_duplicates, with_earlier_access
from annotator.store.database import Database, json_list, listed
from annotator.store.spool import Spool
from annotator.text.forms import fold, squeeze
from annotator.text.hashes import number_of

_NAME = "md5_number_lower(coalesce(given_id, doc_id))"
_NEW = "data.corpus WHERE revision = $revision"
_OLD = f"data.corpus WHERE revision < $revision AND doc_id IN (SELECT doc_id FROM {_NEW})"
_FIRST = f"{_OLD} AND (details ->> 'corpus_edition') IS NULL"
# A label on a row of ids rests on the corpus's text. So an id that gets other text is marked, for the label keys.
_REPLACING = (
    f"""INSERT INTO data.reused_names SELECT {_NAME}, hash FROM {_FIRST} AND hash NOT IN (SELECT hash FROM {_NEW})
    EXCEPT FROM data.reused_names""",
    f"""UPDATE data.corpus SET details = json_merge_patch(details, json_object('corpus_edition', hex(hash)))
    WHERE revision = $revision AND {_NAME} IN (SELECT name FROM data.reused_names)
        AND hash NOT IN (SELECT hash FROM {_FIRST} UNION SELECT hash FROM data.reused_names)""",
    f"""INSERT INTO data.former_corpus SELECT *, (SELECT corpus_edition FROM data.project) FROM {_OLD} AND doc_id IN
    (SELECT doc_id FROM data.corpus GROUP BY doc_id HAVING bit_xor(hash) <> 0 AND max(revision) = $revision)""",
    f"DELETE FROM {_OLD}",
)


def corpus_version(db: Database) -> str | None:
    version: str | None = db.value("SELECT corpus_version FROM data.project")
    return version


def renew_corpus_version(db: Database) -> None:
    db.execute(
        """UPDATE data.project SET former_versions = list_distinct(list_append(former_versions, corpus_version)),
        corpus_version = (SELECT hex(bit_xor(hash)) FROM data.corpus)"""
    )


class CorpusWriter:
    """Replaces the documents that it is given, and keeps the others."""

    def __init__(self, db: Database, revision: int) -> None:
        self._db, self._spool, self._revision = db, Spool(db, "data.corpus"), revision
        # For the import's notes on access.
        self.still_restricted: list[str] = []
        self.with_earlier_access: list[str] = []
        self.open_duplicates: list[str] = []

    def add(self, passage: Chunk) -> None:
        content = number_of(f"{passage.doc_id}\0{passage.chunk_id}\0{fold(passage.text)}")
        self._spool.add(
            {
                "doc_id": passage.doc_id,
                "chunk_id": passage.chunk_id,
                "given_id": given_id(passage.chunk_id, passage.doc_id, passage.text),
                "number": self._spool.count,
                "revision": self._revision,
                "hash": content,
                "details": passage.model_dump_json(exclude_none=True, exclude={"text"}),
                "text": passage.text,
            }
        )

    def store(self) -> None:
        is_first = not corpus_version(self._db)
        self._spool.load(columns="*, if(text > '', hash(text), NULL) AS wording")
        self.still_restricted = carry_access(self._db, self._revision)
        if not is_first:
            for statement in _REPLACING:
                self._db.execute(statement, {"revision": self._revision})
        self.with_earlier_access = with_earlier_access(self._db, self._revision)
        self.open_duplicates = open_duplicates(self._db)
        self._db.execute(
            """UPDATE data.project
            SET corpus_edition = greatest(1, corpus_edition, (SELECT max(edition) + 1 FROM data.former_corpus))"""
        )
        renew_corpus_version(self._db)

    def discard(self) -> None:
        self._spool.discard()


def stored_passage(details: str, text: str) -> Chunk:
    chunk = Chunk.model_validate_json(details)
    chunk.text = text
    return chunk


def squeezed_documents(db: Database, doc_ids: Collection[str], table: str = "corpus") -> dict[str, list[str]]:
    documents: dict[str, list[str]] = {}
    sql = f"SELECT doc_id, text FROM data.{table} WHERE doc_id IN {listed()} AND wording IS NOT NULL"
    for doc_id, text in db.rows(sql, [json_list(doc_ids)]):
        documents.setdefault(doc_id, []).append(squeeze(text))
    return documents


def first_passages(db: Database, doc_ids: Collection[str]) -> dict[str, Chunk]:
    sql = f"""SELECT doc_id, details, text FROM data.corpus WHERE rowid IN
        (SELECT arg_min(rowid, number) FROM data.corpus WHERE doc_id IN {listed()} GROUP BY doc_id)"""
    return {doc_id: stored_passage(*row) for doc_id, *row in db.rows(sql, [json_list(doc_ids)])}


def chunk_access(db: Database, doc_ids: Collection[str]) -> dict[tuple[str | None, str | None], Any]:
    """By document and chunk id. With no chunk id, that of the document's first passage."""
    sql = f"""SELECT doc_id, chunk_id, coalesce(details -> 'access', {metadata_access("details")}) FROM data.corpus
        WHERE doc_id IN {listed()} ORDER BY number DESC"""
    return {
        (doc_id, name): json.loads(access or "null")
        for doc_id, chunk_id, access in db.rows(sql, [json_list(doc_ids)])
        for name in (chunk_id, None)
    }


def _passages(db: Database) -> str:
    """SQL for the corpus, or without one for what the runs retrieved. Access is decided for each `unit`."""
    if corpus_version(db):
        return "(SELECT *, details ->> 'title' AS title, doc_id AS unit FROM data.corpus)"
    return """(SELECT doc_id, chunk_id, title, text, rowid AS number, id::VARCHAR AS unit,
        json_object('doc_id', doc_id, 'chunk_id', chunk_id, 'title', title) AS details
        FROM data.texts WHERE text > '')"""


def searchable_version(db: Database) -> str:
    return corpus_version(db) or str(db.rows("SELECT count(*), bit_xor(id) FROM data.texts"))


def searchable(db: Database) -> Iterator[tuple[str | None, str, str | None, str, bool, str]]:
    """Each passage, whether it is a whole document (one that was given no chunk id), and its unit of access."""
    is_document = "given_id IS NULL" if corpus_version(db) else "false"
    return db.stream(f"SELECT doc_id, chunk_id, title, text, {is_document}, unit FROM {_passages(db)}")


def document(db: Database, doc_id: str, hidden: Collection[str]) -> list[Chunk]:
    sql = f"SELECT unit, details, text FROM {_passages(db)} WHERE doc_id = ? ORDER BY number"
    return [stored_passage(*row) for unit, *row in db.rows(sql, [doc_id]) if unit not in hidden]


def source_details(db: Database, doc_ids: Collection[str | None]) -> dict[str, Chunk]:
    """The title, date and version of each document."""
    sql = (
        f"SELECT doc_id, arg_min(details, number) FROM data.corpus WHERE doc_id IN {listed()} GROUP BY doc_id"
    )
    return {doc_id: stored_passage(details, "") for doc_id, details in db.rows(sql, [json_list(doc_ids)])}


def whole_documents(db: Database) -> Iterator[Chunk]:
    """With each document's passages joined."""
    sql = f"SELECT coalesce(doc_id, chunk_id) AS name, title, text FROM {_passages(db)} ORDER BY name, number"
    for doc_id, group in groupby(db.stream(sql), lambda row: row[0]):
        _, titles, texts = zip(*group, strict=True)
        yield Chunk(doc_id=doc_id, title=titles[0], text="\n\n".join(dict.fromkeys(texts)))

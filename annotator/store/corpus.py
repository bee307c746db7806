"""The corpus, and looking ids up in it."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby

from annotator.model.catalog import Catalog
from annotator.model.runs import DERIVED_ID, Chunk
from annotator.store.database import Database, json_list, listed
from annotator.store.spool import Spool
from annotator.text.forms import fold, squeeze
from annotator.text.hashes import number_of

_HAS_DERIVED_ID = f"regexp_matches(chunk_id, '{DERIVED_ID}')"
_NAME = f"md5_number_lower(if({_HAS_DERIVED_ID}, doc_id, chunk_id))"
_NEW = "data.corpus WHERE revision = $revision"
_OLD = f"data.corpus WHERE revision < $revision AND doc_id IN (SELECT doc_id FROM {_NEW})"
_FIRST = f"{_OLD} AND (details ->> 'corpus_edition') IS NULL"
_REPLACING = (
    f"""INSERT INTO data.reused_names SELECT {_NAME}, hash FROM {_FIRST} AND hash NOT IN (SELECT hash FROM {_NEW})
    EXCEPT FROM data.reused_names""",
    f"""UPDATE data.corpus SET details = json_merge_patch(details, json_object('corpus_edition', hex(hash)))
    WHERE revision = $revision AND {_NAME} IN (SELECT name FROM data.reused_names)
        AND hash NOT IN (SELECT hash FROM {_FIRST} UNION SELECT hash FROM data.reused_names)""",
    f"DELETE FROM {_OLD}",
)


def corpus_version(db: Database) -> str | None:
    version: str | None = db.value("SELECT corpus_version FROM data.project")
    return version


def renew_corpus_version(db: Database) -> None:
    db.execute("UPDATE data.project SET corpus_version = (SELECT hex(bit_xor(hash)) FROM data.corpus)")


class CorpusWriter:
    """Replaces the documents that it is given, and keeps the others."""

    def __init__(self, db: Database, revision: int) -> None:
        self._db, self._spool, self._revision = db, Spool(db, "data.corpus"), revision
        self._hashes: dict[str | None, int] = {}

    def add(self, passage: Chunk) -> None:
        content = number_of(f"{passage.doc_id}\0{passage.chunk_id}\0{fold(passage.text)}")
        self._hashes[passage.doc_id] = self._hashes.get(passage.doc_id, 0) ^ content
        self._spool.add(
            {
                "doc_id": passage.doc_id,
                "chunk_id": passage.chunk_id,
                "number": self._spool.count,
                "revision": self._revision,
                "hash": content,
                "details": passage.model_dump_json(exclude_none=True, exclude={"text"}),
                "text": passage.text,
            }
        )

    def changed_documents(self) -> set[str]:
        """Those that are stored with other content."""
        stored = self._db.stream("SELECT doc_id, bit_xor(hash) FROM data.corpus GROUP BY ALL")
        return {doc_id for doc_id, content in stored if self._hashes.get(doc_id, content) != content}

    def store(self) -> None:
        is_first = not corpus_version(self._db)
        self._spool.load()
        for statement in () if is_first else _REPLACING:
            self._db.execute(statement, {"revision": self._revision})
        renew_corpus_version(self._db)

    def discard(self) -> None:
        self._spool.discard()


def _stored_passage(details: str, text: str) -> Chunk:
    chunk = Chunk.model_validate_json(details)
    chunk.text = text
    return chunk


def look_up(
    db: Database, version: str | None, names: Collection[str], gold_chunks: Collection[str]
) -> Catalog:
    catalog = Catalog(version)
    if version and names:
        wanted = json_list(names)
        rows = db.rows(f"SELECT details, text FROM data.corpus WHERE chunk_id IN {listed()}", [wanted])
        catalog.chunks = _unambiguous([_stored_passage(*row) for row in rows])
        for doc_id, details, text, count in db.rows(
            f"""SELECT doc_id, arg_min(details, number), arg_min(text, number), count(*)
            FROM data.corpus WHERE doc_id IN {listed()} GROUP BY doc_id""",
            [wanted],
        ):
            catalog.documents[doc_id] = _stored_passage(details, text)
            if count == 1:
                catalog.whole_documents.add(doc_id)
    if missing := [name for name in gold_chunks if name not in catalog.chunks]:
        catalog.names_chunks = bool(version) and names_chunks(db)
        catalog.retrieved = retrieved_chunks(db, missing)
    return catalog


def retrieved_chunks(db: Database, ids: Collection[str]) -> dict[str, Chunk]:
    """What the runs say of these chunk ids, as far as they agree."""
    rows = db.rows(
        f"""SELECT max(doc_id), chunk_id, max(title), if(count(DISTINCT own) = 1, max(own), '')
        FROM (SELECT *, if(shows_document, NULL, nullif(text, '')) AS own FROM data.texts)
        WHERE chunk_id IN {listed()} GROUP BY chunk_id HAVING count(DISTINCT doc_id) < 2""",
        [json_list(ids)],
    )
    return {c: Chunk(doc_id=d, chunk_id=c, title=t, text=x) for d, c, t, x in rows}


def only_chunks(db: Database, names: Collection[str]) -> set[str]:
    """Those that the corpus knows as the id of a chunk, and of no document."""
    sql = (
        f"SELECT chunk_id FROM data.corpus WHERE chunk_id IN {listed()} EXCEPT SELECT doc_id FROM data.corpus"
    )
    return {name for (name,) in db.rows(sql, [json_list(names)])} if names else set()


def names_chunks(db: Database) -> bool:
    """Whether the corpus has chunk ids of its own."""
    return bool(db.rows(f"SELECT 1 FROM data.corpus WHERE NOT {_HAS_DERIVED_ID} LIMIT 1"))


def _unambiguous(chunks: list[Chunk]) -> dict[str, Chunk]:
    uses = Counter(chunk.chunk_id for chunk in chunks)
    return {chunk.chunk_id: chunk for chunk in chunks if uses[chunk.chunk_id] == 1}


def squeezed_documents(db: Database, doc_ids: Collection[str | None]) -> dict[str, list[str]]:
    documents: dict[str, list[str]] = {}
    for doc_id, text in db.rows(
        f"SELECT doc_id, text FROM data.corpus WHERE doc_id IN {listed()}", [json_list(doc_ids)]
    ):
        documents.setdefault(doc_id, []).append(squeeze(text))
    return documents


def _passages(db: Database) -> str:
    """SQL for the corpus, or without one for what the runs retrieved."""
    if corpus_version(db):
        return (
            "(SELECT doc_id, chunk_id, details ->> 'title' AS title, text, number, details FROM data.corpus)"
        )
    return """(SELECT doc_id, chunk_id, title, text, rowid AS number,
        json_object('doc_id', doc_id, 'chunk_id', chunk_id, 'title', title) AS details
        FROM data.texts WHERE text > '')"""


def searchable_version(db: Database) -> str:
    return corpus_version(db) or str(db.rows("SELECT count(*), bit_xor(id) FROM data.texts"))


def searchable(db: Database) -> Iterator[tuple[str | None, str, str | None, str, bool]]:
    """Each passage, and whether it is a whole document: one that was given no chunk id."""
    is_document = _HAS_DERIVED_ID if corpus_version(db) else "false"
    return db.stream(f"SELECT doc_id, chunk_id, title, text, {is_document} FROM {_passages(db)}")


def document(db: Database, doc_id: str) -> list[Chunk]:
    sql = f"SELECT details, text FROM {_passages(db)} WHERE doc_id = ? ORDER BY number"
    return [_stored_passage(*row) for row in db.rows(sql, [doc_id])]


def source_details(db: Database, doc_ids: Collection[str | None]) -> dict[str, Chunk]:
    """The title, date and version of each document."""
    sql = (
        f"SELECT doc_id, arg_min(details, number) FROM data.corpus WHERE doc_id IN {listed()} GROUP BY doc_id"
    )
    return {doc_id: _stored_passage(details, "") for doc_id, details in db.rows(sql, [json_list(doc_ids)])}


def whole_documents(db: Database) -> Iterator[Chunk]:
    """With each document's passages joined."""
    sql = f"SELECT coalesce(doc_id, chunk_id) AS name, title, text FROM {_passages(db)} ORDER BY name, number"
    for doc_id, group in groupby(db.stream(sql), lambda row: row[0]):
        _, titles, texts = zip(*group, strict=True)
        yield Chunk(doc_id=doc_id, title=titles[0], text="\n\n".join(dict.fromkeys(texts)))

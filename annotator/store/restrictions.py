"""Access groups: what a person outside one must never receive."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from annotator.model.questions import GOLD_IDS
from annotator.model.runs import is_outside
from annotator.store.corpus import corpus_version
from annotator.store.database import Database, json_list, listed
from annotator.store.ownership import Ownership
from annotator.store.settings import put_setting, setting


class Hidden(NamedTuple):
    # An answer or a piece of gold may repeat a restricted document, so its whole question is hidden.
    questions: str = "[]"
    # The ids of restricted documents and of their chunks.
    names: frozenset[str] = frozenset()


_INHERITED = "access of purged documents"
_ACCESS_OF_PASSAGES = """
    SELECT doc_id, chunk_id, details -> 'access' FROM data.corpus WHERE contains(details, '"access"')
    UNION SELECT row ->> 'doc_id', row ->> 'chunk_id', row -> 'access' FROM (
        SELECT unnest((body -> '$.retrieved[*]') || (body -> '$.dropped_by_rerank[*]')) AS row
        FROM data.responses WHERE contains(body, '"access"'))"""


# After an import, one request works it out while the others wait, in place of all at once.
_FINDING = threading.Lock()


def hidden_from(db: Database, groups: tuple[str, ...]) -> Hidden:
    with _FINDING:
        generation, found = db.caches.get(("hidden", groups), (None, Hidden()))
        if generation != db.generation:
            with db.transaction():  # on a fresh cursor, from which nothing is hidden yet
                generation, found = db.generation, _find_hidden(db, list(groups))
            db.caches["hidden", groups] = generation, found
    return found  # type: ignore[no-any-return]


def _find_hidden(db: Database, groups: list[str]) -> Hidden:
    def is_closed(access: str | None) -> bool:
        return is_outside(json.loads(access or "null"), groups)

    closed = {doc or chunk for doc, chunk, access in db.rows(_ACCESS_OF_PASSAGES) if is_closed(access)}
    names = _with_chunks(db, closed)
    own = """SELECT id, body -> 'access' FROM all_questions WHERE contains(body, '"access"')
        UNION SELECT question_id, extra -> 'access' FROM data.responses WHERE contains(extra, '"access"')"""
    ids = {id_ for id_, access in db.rows(own) if is_closed(access)}
    ids |= {id_ for access, left in _inherited(db) if is_closed(access) for id_ in left}
    if names:
        ids |= _mentioning(db, names)
    # Without a corpus, search covers what was retrieved for hidden questions too.
    only_theirs = f"""SELECT coalesce(doc_id, chunk_id) AS name FROM data.texts
        JOIN (SELECT question_id, unnest(text_ids) AS id FROM data.responses) USING (id)
        GROUP BY name HAVING bool_and(question_id IN {listed()})"""
    if ids and not corpus_version(db):
        names |= {name for (name,) in db.rows(only_theirs, [json_list(ids)])}
    # Questions with the same text share their labels.
    same = f"SELECT id FROM all_questions WHERE key IN (SELECT key FROM all_questions WHERE id IN {listed()})"
    return Hidden(json_list(id_ for (id_,) in db.rows(same, [json_list(ids)])), frozenset(names))


def _inherited(db: Database) -> list[tuple[str, list[str]]]:
    """The questions that keep the access of documents which are not here: purged, or in another project."""
    sql = """SELECT access, list(id) FROM (SELECT id, unnest(body -> '$.required_access[*]') AS access
        FROM all_questions WHERE contains(body, '"required_access"')) GROUP BY ALL"""
    return [*setting(db, _INHERITED, []), *db.rows(sql)]


def _drawing_on(
    db: Database, documents: set[str] | None = None, frozen: bool = False
) -> list[tuple[str, set[str]]]:
    """For each access of these documents, or of all, the questions that draw on them."""
    named: dict[str, set[str]] = defaultdict(set)
    for doc, chunk, access in db.rows(_ACCESS_OF_PASSAGES):
        if json.loads(access or "null") and (documents is None or (doc or chunk) in documents):
            named[access] |= {doc or chunk}
    return [(access, _mentioning(db, _with_chunks(db, names), frozen)) for access, names in named.items()]


def _with_chunks(db: Database, documents: set[str]) -> set[str]:
    sql = f"SELECT chunk_id FROM data.corpus WHERE doc_id IN {listed()}"
    return documents | {chunk for (chunk,) in db.rows(sql, [json_list(documents)])}


def needed_groups(db: Database, frozen: bool = False) -> dict[str, list[Any]]:
    """By question: each `access` that a person must meet to see it, or with `frozen` any version of it."""
    needed: dict[str, list[Any]] = defaultdict(list)
    for access, ids in sorted((*_inherited(db), *_drawing_on(db, frozen=frozen)), key=itemgetter(0)):
        groups = json.loads(access)
        for id_ in ids:
            if groups not in needed[id_]:
                needed[id_].append(groups)
    return dict(needed)


def outlive_purge(db: Database, documents: list[str], questions: list[str]) -> None:
    """Answers may repeat a restricted document, so its questions keep its groups when it is purged."""
    if kept := [*setting(db, _INHERITED, []), *_drawing_on(db, set(documents))]:
        put_setting(db, _INHERITED, [(access, sorted(set(ids) - set(questions))) for access, ids in kept])


def _mentioning(db: Database, names: set[str], frozen: bool = False) -> set[str]:
    """The questions that name these documents, or hold their text under no document's name."""
    owned = cache(lambda: Ownership(db, names))

    def is_theirs(text: str | None) -> bool:
        return bool(text) and owned().shows_through(text or "")

    unnamed = db.stream("SELECT id, text FROM data.texts WHERE doc_id IS NULL")
    rows = db.rows(
        f"""SELECT question_id FROM (SELECT question_id, unnest(text_ids) AS id FROM data.responses)
        WHERE id IN (SELECT id FROM data.texts WHERE coalesce(doc_id, chunk_id) IN {listed("$names")})
            OR id IN {listed("$copies", "BIGINT")}
        UNION SELECT question_id FROM labels.label_history WHERE doc_id IN {listed("$names")}
        UNION SELECT question_id FROM labels.edits
        WHERE coalesce(value ->> 'doc_id', value ->> 'chunk_id') IN {listed("$names")}""",
        {"names": json_list(names), "copies": json_list(id_ for id_, text in unnamed if is_theirs(text))},
    )
    ids = {id_ for (id_,) in rows}
    quotes = """SELECT question_id, quote FROM labels.label_history WHERE doc_id IS NULL AND quote IS NOT NULL
        UNION SELECT question_id, value ->> 'quote' FROM labels.edits
        WHERE field = 'evidence' AND (value ->> 'doc_id') IS NULL"""
    ids |= {id_ for id_, quote in db.rows(quotes) if is_theirs(quote)}
    versions = " UNION ALL SELECT line ->> 'id', line FROM data.version_lines" * frozen
    for id_, stored in db.stream("SELECT id, body FROM data.questions" + versions):
        body = json.loads(stored)
        passages = (*body.get("evidence", ()), *body.get("chunk_texts", {}).values())
        named = {name for field in GOLD_IDS for name in body.get(field, ())}
        named |= {passage.get("doc_id") or passage.get("chunk_id") for passage in passages}
        if named & names or any(is_theirs(p.get("quote")) for p in passages if not p.get("doc_id")):
            ids.add(id_)
    return ids


@contextmanager
def hiding(db: Database, hidden: Hidden) -> Iterator[None]:
    """Inside, this thread's queries do not find the hidden questions: see `is_visible` in views.sql."""
    is_needed = hidden.questions != "[]"
    if is_needed:
        db.execute("""SET VARIABLE hidden = from_json(?, '["VARCHAR"]')""", [hidden.questions])
    try:
        yield
    finally:
        if is_needed:
            db.execute("RESET VARIABLE hidden")

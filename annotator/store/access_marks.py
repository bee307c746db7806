"""Where files and owners have said that a document is restricted, and changing that.

A mark on one chunk restricts its whole document. A chunk of no known document stands for itself, under its id.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from pydantic_core import to_json

from annotator.model.access import Restrictions, access_in_metadata, restriction_of
from annotator.model.labels import now
from annotator.store.database import Database, json_list, listed
from annotator.store.runs import replace_bodies

_ROW_LISTS = ("retrieved", "dropped_by_rerank")


def metadata_access(passage: str) -> str:
    """SQL for `access_in_metadata`. The field is read in place, since moving it would change a run's fingerprint."""
    return f"""CASE json_type({passage}, '$.metadata.access') WHEN 'VARCHAR' THEN {passage} -> '$.metadata.access'
        WHEN 'ARRAY' THEN to_json({passage} ->> '$.metadata.access[*]') END"""


# `required_access` holds further restrictions that a new edition took over from the chunks of the one before.
_IN_PASSAGES = f"""
    SELECT DISTINCT doc_id,
        unnest((details -> '$.required_access[*]') || [details -> 'access', {metadata_access("details")}]) AS access
    FROM {{passages}} WHERE contains(details, '"access"')"""
_IS_SET = """access::VARCHAR NOT IN ('null', '""', '[]')"""
_LINKED_CHUNKS = """SELECT DISTINCT texts.chunk_id AS name, doc_ids[1] AS document
    FROM data.links JOIN data.texts ON id = mention WHERE doc_id IS NULL AND len(doc_ids) = 1"""
_IN_ROWS = f"""
    WITH marks AS MATERIALIZED (
        SELECT DISTINCT * FROM (
            SELECT row ->> 'doc_id' AS doc_id, row ->> 'chunk_id' AS chunk_id,
                unnest([row -> 'access', {metadata_access("row")}]) AS access
            FROM (SELECT unnest((body -> '$.retrieved[*]') || (body -> '$.dropped_by_rerank[*]')) AS row
                FROM data.responses WHERE contains(body, '"access"') AND ({{where}})))
        WHERE access IS NOT NULL)
    SELECT coalesce(doc_id, chunk_id), access FROM marks
    UNION SELECT document, access FROM marks JOIN ({_LINKED_CHUNKS}) ON name = chunk_id WHERE doc_id IS NULL"""
# Each name with the project's name for its document, or with the document that its chunk is linked to.
# A name such as "2" that is both a document's and a chunk's means the document.
_DOCUMENTS = f"""SELECT name, document FROM data.documents
    UNION FROM ({_LINKED_CHUNKS}) ANTI JOIN data.documents USING (name)"""


def _by_document(db: Database, marks: Iterable[tuple[str, str | None]]) -> dict[str, Restrictions]:
    by_name: dict[str, set[str]] = defaultdict(set)
    for name, stored in marks:
        if access := json.loads(stored or "null"):
            by_name[name].add(restriction_of(access))
    if by_name:
        sql = f"FROM ({_DOCUMENTS}) WHERE name IN {listed()}"
        for name, document in db.rows(sql, [json_list(by_name)]):
            by_name[document] |= by_name[name]
        sql = f"SELECT name, document FROM data.documents WHERE document IN {listed()}"
        by_name |= {name: by_name[document] for name, document in db.rows(sql, [json_list(by_name)])}
    return {name: frozenset(own) for name, own in by_name.items()}


def restricted_documents(db: Database) -> dict[str, Restrictions]:
    """Under each of their names."""
    marks = [
        *db.rows(_IN_PASSAGES.format(passages="data.corpus")),
        *db.rows(_IN_PASSAGES.format(passages="data.former_corpus")),
        *db.rows(_IN_ROWS.format(where="true")),
        *db.rows("SELECT unnest(documents), access FROM data.kept_restrictions"),
    ]
    return _by_document(db, marks)


def restricted_by_responses(db: Database, run_ids: Iterable[int], question_ids: Iterable[str]) -> set[str]:
    """The documents that the rows of these runs or questions mark."""
    where = f"run_id IN {listed(of='INTEGER')} OR question_id IN {listed()}"
    marks = db.rows(_IN_ROWS.format(where=where), [json_list(run_ids), json_list(question_ids)])
    return set(_by_document(db, marks))


def names_of(db: Database, documents: Collection[str]) -> set[str]:
    """With every other name that they go by."""
    sql = f"""SELECT name FROM data.documents
        WHERE document IN (SELECT document FROM data.documents WHERE name IN {listed()})"""
    return {*documents, *(name for (name,) in db.rows(sql, [json_list(documents)]))}


def is_known(db: Database, document: str) -> bool:
    sql = """SELECT name FROM data.documents WHERE name = $name
        UNION SELECT chunk_id FROM data.texts WHERE doc_id IS NULL AND chunk_id = $name"""
    return bool(db.rows(sql, {"name": document}))


def keep_restriction(db: Database, access: str, documents: Iterable[str], questions: Iterable[str]) -> None:
    row = {"access": access, "documents": sorted(documents), "questions": sorted(questions), "time": now()}
    db.insert("data.kept_restrictions", [row])


def kept_questions(db: Database, documents: Collection[str]) -> set[str]:
    sql = "SELECT unnest(questions) FROM data.kept_restrictions WHERE list_has_any(documents, ?)"
    return {id_ for (id_,) in db.rows(sql, [list(documents)])}


def carry_access(db: Database, revision: int) -> list[str]:
    """Before the old passages go: a document that came again without `access` keeps its own. Returns those that did."""
    old = _IN_PASSAGES.format(passages="(FROM data.corpus WHERE revision < $revision)")
    new = "(FROM data.corpus WHERE revision = $revision)"
    carried = f"""SELECT doc_id AS name, list(access ORDER BY access) AS every FROM ({old})
        WHERE {_IS_SET} AND doc_id IN (SELECT doc_id FROM {new})
            AND doc_id NOT IN (SELECT doc_id FROM ({_IN_PASSAGES.format(passages=new)}) WHERE {_IS_SET})
        GROUP BY doc_id"""
    names = [name for name, _ in db.rows(f"{carried} ORDER BY name", {"revision": revision})]
    if names:
        db.execute(
            f"""UPDATE data.corpus SET details = json_merge_patch(details,
                json_object('access', every[1], 'required_access', if(len(every) > 1, every, NULL)))
            FROM ({carried}) WHERE doc_id = name AND revision = $revision""",
            {"revision": revision},
        )
    return names


def with_earlier_access(db: Database, revision: int) -> list[str]:
    """The documents of that import whose earlier wording has a restriction that the new one lacks."""
    former = _IN_PASSAGES.format(passages="data.former_corpus")
    new = _IN_PASSAGES.format(passages="(FROM data.corpus WHERE revision = $revision)")
    sql = f"""SELECT DISTINCT doc_id FROM (({former}) EXCEPT ({new}))
        WHERE doc_id IN (SELECT doc_id FROM ({new})) ORDER BY 1"""
    return [name for (name,) in db.rows(sql, {"revision": revision})]


def open_duplicates(db: Database) -> list[str]:
    """The unrestricted documents of the corpus in which most passages are also a restricted document's."""
    marked = f"SELECT doc_id FROM ({_IN_PASSAGES.format(passages='data.corpus')}) WHERE {_IS_SET}"
    sql = f"""WITH marked AS MATERIALIZED ({marked})
        SELECT doc_id FROM data.corpus WHERE doc_id NOT IN (FROM marked) GROUP BY doc_id
        HAVING count(*) < 2 * count(*)
            FILTER (wording IN (SELECT wording FROM data.corpus WHERE doc_id IN (FROM marked)))
        ORDER BY doc_id"""
    return [name for (name,) in db.rows(sql)]


def replace_access(db: Database, document: str, groups: list[str]) -> None:
    """Puts these groups, or none, in place of every mark on the document. Call it inside a transaction."""
    names = names_of(db, [document])
    _replace_in_rows(db, names, groups)
    given = {"names": json_list(names)}
    for table in ("corpus", "former_corpus"):
        db.execute(
            f"""UPDATE data.{table} SET details = json_merge_patch(details, $patch)
            WHERE doc_id IN {listed("$names")}""",
            given | {"patch": json.dumps({"access": groups or None, "required_access": None})},
        )
        db.execute(
            f"""UPDATE data.{table} SET details = json_merge_patch(details, '{{"metadata": {{"access": null}}}}')
            WHERE doc_id IN {listed("$names")} AND ({metadata_access("details")}) IS NOT NULL""",
            given,
        )
    if not groups:
        db.execute(f"DELETE FROM data.kept_wordings WHERE doc_id IN {listed('$names')}", given)
    own = """from_json($names, '["VARCHAR"]')"""
    questions = kept_questions(db, names)
    db.execute(f"DELETE FROM data.kept_restrictions WHERE list_has_all({own}, documents)", given)
    db.execute(
        f"""UPDATE data.kept_restrictions SET documents = list_filter(documents, lambda name: name NOT IN {own})
        WHERE list_has_any(documents, {own})""",
        given,
    )
    is_in_corpus = db.rows(f"SELECT 1 FROM data.corpus WHERE doc_id IN {listed('$names')} LIMIT 1", given)
    if groups and (questions or not is_in_corpus):
        keep_restriction(db, restriction_of(groups), names, questions)


def _chunk_ids(db: Database, names: set[str]) -> set[str]:
    """The ids by which a row without `doc_id` means the document that has these names."""
    sql = f"""SELECT name, bool_or(document IN {listed("$names")}), name IN (SELECT name FROM data.documents)
        FROM ({_LINKED_CHUNKS}) GROUP BY name"""
    linked = db.rows(sql, {"names": json_list(names)})
    of_others = {name for name, is_own, is_document in linked if is_document and not is_own}
    return names - of_others | {name for name, is_own, _ in linked if is_own}


def _replace_in_rows(db: Database, names: set[str], groups: list[str]) -> None:
    chunk_ids = _chunk_ids(db, names)

    def is_own(row: dict[str, Any]) -> bool:
        return row["doc_id"] in names if row.get("doc_id") else row["chunk_id"] in chunk_ids

    changed = []
    sql = """SELECT rowid, body, text_ids FROM data.responses WHERE contains(body, '"access"')"""
    for row_id, body, text_ids in db.rows(sql):
        response = json.loads(body)
        rows: list[dict[str, Any]] = [row for field in _ROW_LISTS for row in response.get(field, ())]
        own = [row for row in rows if is_own(row) and ("access" in row or access_in_metadata(row))]
        for row in own:
            row.pop("access", None)
            if access_in_metadata(row):
                del row["metadata"]["access"]
            row.update({"access": groups} if groups else {})
        if own:
            changed.append((row_id, to_json(response).decode(), text_ids))
    replace_bodies(db, changed)

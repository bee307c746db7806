"""Taking the text out of purged rows and passages.

They keep their place, ids and document, so rankings are scored as before. A row also keeps the hash of its text, so
the labels on the answer still apply.
"""

import json
from typing import Any

from pydantic_core import to_json

from annotator.model.access import access_in_metadata
from annotator.model.rows import as_purged
from annotator.model.runs import Chunk
from annotator.store.database import Database, Row, json_list, listed
from annotator.store.purge_targets import KEPT_FIELDS, PurgeTargets
from annotator.store.runs import replace_bodies
from annotator.text.hashes import checksum

_IDS = listed("$ids", "BIGINT")
_BLANK = """text = '', wording = NULL, details = json_merge_patch('{}', json_transform(details, '{"doc_id": "JSON",
    "chunk_id": "JSON", "access": "JSON", "required_access": "JSON", "corpus_edition": "JSON",
    "metadata": {"access": "JSON"}}')::JSON)"""


def blank_passages(db: Database, targets: PurgeTargets) -> None:
    """The corpus's passages become former ones, which rows and gold that give only ids stay linked to."""
    names = {"names": json_list(targets.names)}
    db.execute(
        f"""INSERT INTO data.former_corpus SELECT *, (SELECT corpus_edition FROM data.project) FROM data.corpus
        WHERE doc_id IN {listed("$names")}""",
        names,
    )
    db.execute(
        f"UPDATE data.former_corpus SET {_BLANK} WHERE doc_id IN {listed('$names')} OR hash IN {_IDS}",
        names | {"ids": json_list(targets.former_passages)},
    )
    db.execute(
        f"""INSERT INTO data.joined_names SELECT list(name ORDER BY name) FROM data.documents
        WHERE name IN {listed("$names")} GROUP BY document HAVING count(*) > 1""",
        names,
    )


def blank_rows(db: Database, targets: PurgeTargets) -> None:
    given = {"ids": json_list(targets.texts)}
    responses = db.rows(
        f"""SELECT rowid, run_id, body, text_ids FROM data.responses WHERE rowid IN {listed("$rows", "BIGINT")}
        OR rowid IN (SELECT row FROM (SELECT rowid AS row, unnest(text_ids) AS id FROM data.responses)
            WHERE id IN {_IDS})""",
        given | {"rows": json_list({response for response, _ in (*targets.dropped, *targets.row_fields)})},
    )
    sql = f"SELECT (source, mention), doc_ids FROM data.links WHERE mention IN {_IDS}"
    documents = dict(db.rows(sql, given))
    sql = f"SELECT id, given_id, shows_document, text FROM data.texts WHERE id IN {_IDS}"
    texts = {
        id_: rest for id_, *rest in db.rows(sql, {"ids": json_list({i for row in responses for i in row[3]})})
    }
    new_texts: dict[int, Row] = {}
    changed = []
    for row_id, run_id, body, text_ids in responses:
        response = json.loads(body)
        for index, (id_, row) in enumerate(zip(text_ids.copy(), response["retrieved"], strict=True)):
            given_id, shows_document, text = texts[id_]
            if id_ in targets.texts:
                row = _kept(as_purged(Chunk(**row, text=text), documents.get((run_id, id_), [])).given())
                shows_document, text = None, ""
            elif (row_id, index) in targets.row_fields:
                row = _kept(row) | ({"shows_document": True} if shows_document else {})
            else:
                continue
            names = {"doc_id": row.get("doc_id"), "chunk_id": row["chunk_id"], "given_id": given_id}
            # Not the id of a row that came without text, which may differ in its other columns.
            text_ids[index] = new_id = checksum(f"purged {names} {text}")
            response["retrieved"][index] = row
            new_texts[new_id] = {
                "id": new_id,
                **names,
                "title": None,
                "shows_document": shows_document,
                "text": text,
            }
        if dropped := response.get("dropped_by_rerank"):
            response["dropped_by_rerank"] = [
                r for n, r in enumerate(dropped) if (row_id, n) not in targets.dropped
            ]
        changed.append((row_id, to_json(response).decode(), text_ids))
    replace_bodies(db, changed)
    db.execute(f"DELETE FROM data.texts WHERE id IN {_IDS}", {"ids": json_list({*targets.texts, *new_texts})})
    db.insert("data.texts", list(new_texts.values()))
    db.execute(
        f"UPDATE data.texts SET wording = hash(text) WHERE id IN {_IDS} AND text > '' AND shows_document IS NULL",
        {"ids": json_list(new_texts)},
    )


def _kept(row: dict[str, Any]) -> dict[str, Any]:
    kept = {name: row[name] for name in KEPT_FIELDS if name in row}
    if access := access_in_metadata(row):
        kept["metadata"] = {"access": access}
    if given := {
        name: own for name, own in row.get("before_corpus", {}).items() if name == "doc_id" or not own
    }:
        kept["before_corpus"] = given
    return kept

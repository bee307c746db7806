"""Which run or corpus the chunk ids of the gold belong to."""

import json
from collections.abc import Collection

from annotator.store.database import Database, json_list, listed

_HAS_NO_TEXT = "quote_hash = md5('') AND linked_id > ''"


def note_gold_of_run(db: Database, run_id: int, question_ids: Collection[str]) -> None:
    """The run's own lines gave these questions' gold chunk ids."""
    db.execute(
        f"INSERT INTO data.gold_chunkings SELECT *, ?, false FROM {listed()} EXCEPT FROM data.gold_chunkings",
        [run_id, json_list(question_ids)],
    )


def forget_chunkings(db: Database, question_ids: Collection[str]) -> None:
    db.execute(f"DELETE FROM data.gold_chunkings WHERE question_id IN {listed()}", [json_list(question_ids)])


def choose_chunking(db: Database, source: int | None, question_ids: Collection[str]) -> None:
    """None takes an earlier choice back."""
    db.execute("DELETE FROM data.gold_chunkings WHERE is_chosen")
    if source is not None:
        db.execute(
            f"INSERT INTO data.gold_chunkings SELECT *, ?, true FROM {listed()}",
            [source, json_list(question_ids)],
        )


def chosen_chunking(db: Database) -> dict[str, int]:
    return dict(db.rows("SELECT question_id, source FROM data.gold_chunkings WHERE is_chosen"))


def with_bare_ids(db: Database) -> dict[str, bool]:
    """The questions with a gold chunk id that came without its text, and whether several chunkings could have it."""
    return dict(
        db.rows(
            f"""SELECT question_id, bool_or(is_ambiguous OR nearest > 1)
            FROM data.gold_links JOIN data.sources ON id = source WHERE {_HAS_NO_TEXT} GROUP BY ALL ORDER BY 1"""
        )
    )


def sources_with_ids(db: Database) -> set[int]:
    """The runs, and minus the editions of the corpus, that have chunk ids."""
    rows = db.rows(
        "SELECT id FROM data.sources WHERE chunking IS NOT NULL AND id >= -(SELECT corpus_edition FROM data.project)"
    )
    return {id_ for (id_,) in rows}


def keep_gold_of(db: Database, run_id: int) -> None:
    """Before a run is deleted, the gold keeps what that run said of its ids, which other runs may reuse."""
    rows = db.rows(
        f"""WITH own AS (SELECT DISTINCT unnest(text_ids) AS id FROM data.responses WHERE run_id = $run)
        SELECT question_id, body, linked_id, doc_ids, is_certain AND nearest = 1, is_ambiguous OR nearest > 1,
            text
        FROM data.gold_links JOIN data.sources ON sources.id = source JOIN data.questions q ON q.id = question_id
            LEFT JOIN (FROM data.texts WHERE id IN (FROM own)) kept ON kept.id = passages[1]
        WHERE {_HAS_NO_TEXT} AND (text > ''
            OR (is_ambiguous AND $run IN (SELECT id FROM data.sources WHERE chunking IS NOT NULL)))""",
        {"run": run_id},
    )
    bodies = {id_: json.loads(body) for id_, body, *_ in rows}
    for id_, _, chunk_id, doc_ids, is_settled, is_ambiguous, text in rows:
        if is_settled and text:
            document = {"doc_id": doc_ids[0]} if len(doc_ids) == 1 else {}
            record = {"quote": text, **document, "chunk_id": chunk_id, "whole_chunk": True, "for_id": True}
            bodies[id_].setdefault("chunk_texts", {})[chunk_id] = record
        elif is_ambiguous and chunk_id not in bodies[id_].setdefault("ambiguous_chunk_ids", []):
            bodies[id_]["ambiguous_chunk_ids"].append(chunk_id)
    db.execute(
        """UPDATE data.questions SET body = pair[2]
        FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS pair) WHERE id = pair[1]""",
        [json_list((id_, json.dumps(body, ensure_ascii=False)) for id_, body in bodies.items())],
    )
    db.execute("DELETE FROM data.gold_chunkings WHERE source = ?", [run_id])

"""Lists of questions, for the Questions page and the inbox."""

import json
from dataclasses import dataclass
from typing import Any

from annotator.store.database import Database, json_list, listed


@dataclass(frozen=True)
class Selection:
    words: str = ""
    # None matches every status.
    status: str | None = "accepted"
    split: str | None = None
    field: str | None = None
    value: str | None = None
    ids: list[str] | None = None


def _matching(choice: Selection) -> tuple[str, list[Any]]:
    conditions: list[tuple[str, list[Any]]] = [("status = coalesce(?, status)", [choice.status])]
    if words := choice.words.strip().lower():
        conditions.append(
            ("(contains(lower(id), ?) OR contains(lower(body ->> 'question'), ?))", [words, words])
        )
    if choice.split:
        conditions.append(("in_split(body, ?)", [choice.split]))
    if choice.field and choice.value is not None:
        conditions.append(("coalesce(slice_value(body, NULL, ?), '') = ?", [choice.field, choice.value]))
    if choice.ids is not None:
        conditions.append((f"id IN {listed()}", [json_list(choice.ids)]))
    where = " AND ".join(sql for sql, _ in conditions)
    return f"FROM all_questions WHERE {where}", [value for _, values in conditions for value in values]


def select_questions(
    db: Database, choice: Selection, offset: int = 0, count: int | None = None
) -> tuple[list[str], int]:
    """One page of ids, and how many match in all."""
    sql, parameters = _matching(choice)
    rows = db.rows(f"SELECT id {sql} ORDER BY number LIMIT ? OFFSET ?", [*parameters, count, offset])
    return [id_ for (id_,) in rows], db.value(f"SELECT count(*) {sql}", parameters)


def field_values(db: Database, choice: Selection, field: str) -> dict[str, Any]:
    """Each matching question's value of the field, or None, by its id."""
    sql, parameters = _matching(choice)
    rows = db.rows(f"SELECT id, json_extract(body, pointer(?)) {sql}", [field, *parameters])
    return {id_: json.loads(value or "null") for id_, value in rows}


def question_fields(db: Database) -> list[str]:
    return [
        name for (name,) in db.rows("SELECT DISTINCT unnest(json_keys(body)) FROM all_questions ORDER BY 1")
    ]


def value_counts(db: Database, field: str, most: int = 200) -> dict[str, int]:
    sql = f"""SELECT coalesce(slice_value(body, NULL, ?), '') AS value, count(*) AS n FROM current_questions
        GROUP BY value ORDER BY n DESC, value LIMIT {most:d}"""
    return dict(db.rows(sql, [field]))


def batches(db: Database) -> list[tuple[str, bool, int, int]]:
    """Each batch that still has candidates: whether it is a log, its size, and how many wait."""
    return db.rows(
        """SELECT batch, bool_or(is_logged), count(*), count(*) FILTER (status = 'candidate') AS waiting
        FROM all_questions WHERE batch IS NOT NULL GROUP BY batch HAVING waiting > 0 ORDER BY min(number)"""
    )


def next_group(db: Database, batch: str, skipped: list[str], among: list[str] | None = None) -> list[str]:
    """The waiting candidate to look at first, with its near-duplicates: thumbs down first, then the most asked."""
    rows = db.rows(
        f"""SELECT list(id ORDER BY disliked DESC, number) FROM all_questions
        WHERE status = 'candidate' AND batch = $batch AND id NOT IN {listed("$skipped")}
            AND ($among IS NULL OR id IN {listed("$among")})
        GROUP BY CASE WHEN $among IS NULL THEN coalesce(twin_of, id) ELSE id END
        ORDER BY max(disliked) DESC, count(*) DESC, min(number) LIMIT 1""",
        {"batch": batch, "skipped": json_list(skipped), "among": None if among is None else json_list(among)},
    )
    return rows[0][0] if rows else []


def batch_members(db: Database, batch: str) -> list[tuple[str, str, bool]]:
    """Each id, with its status and whether its content had to be corrected."""
    return db.rows(
        """SELECT id, status, id IN (SELECT question_id FROM labels.edits
            WHERE field IN ('question', 'ground_truth_answer') OR (field = 'answer_points' AND target IS NOT NULL))
        FROM all_questions WHERE batch = ?""",
        [batch],
    )


def texts_by_id(db: Database, batch: str | None = None) -> dict[str, str]:
    """The text of each question in a batch, or of each accepted question."""
    where = "batch = ?" if batch else "status = ?"
    return dict(
        db.rows(
            f"SELECT id, body ->> 'question' FROM all_questions WHERE {where} ORDER BY number",
            [batch or "accepted"],
        )
    )


def set_twins(db: Database, groups: list[list[str]]) -> None:
    pairs = json_list({"id": id_, "first": group[0]} for group in groups for id_ in group)
    db.execute(
        """UPDATE data.questions SET twin_of = pair.first
        FROM (SELECT unnest(from_json(?, '[{"id": "VARCHAR", "first": "VARCHAR"}]')) AS pair) WHERE id = pair.id""",
        [pairs],
    )


def with_drafts(db: Database) -> list[str]:
    sql = """SELECT id FROM current_questions WHERE id IN (SELECT question_id FROM labels.edits WHERE field = '@drafts'
        GROUP BY ALL HAVING json_array_length(arg_max(value, seq)) > 0) ORDER BY number"""
    return [id_ for (id_,) in db.rows(sql)]


def wording_hash(db: Database) -> int:
    return int(db.value("SELECT coalesce(bit_xor(hash(id, body ->> 'question')), 0) FROM current_questions"))

"""Questions as imported, and the fields that they can be sliced by."""

import json
from dataclasses import dataclass, fields
from typing import Any

from annotator.model.messages import AnnotatorError, quoted
from annotator.model.questions import sliceable
from annotator.store.database import Database
from annotator.store.spool import Spool

MOST_SLICE_VALUES = 200
# Of a field in which no two questions share a value.
MOST_LONE_VALUES = 5


@dataclass(slots=True)
class StoredQuestion:
    id: str
    key: str
    number: int
    origin: str
    body: str
    batch: str | None = None
    is_logged: bool = False
    disliked: bool = False
    twin_of: str | None = None


_FIELDS = [field.name for field in fields(StoredQuestion)]


def reworded_questions(db: Database) -> dict[str, str]:
    """The bodies of the questions whose text a reviewer has edited."""
    edited = "SELECT question_id FROM labels.edits WHERE field IN ('question', 'history')"
    return dict(db.rows(f"SELECT id, body FROM all_questions WHERE id IN ({edited})"))


def imported_questions(db: Database) -> list[StoredQuestion]:
    rows = db.rows(f"SELECT {', '.join(_FIELDS)} FROM data.questions ORDER BY number")
    return [StoredQuestion(*row) for row in rows]


def imported_fields(db: Database, question_id: str) -> dict[str, Any]:
    return dict(json.loads(db.value("SELECT body FROM data.questions WHERE id = ?", [question_id])))


def write_questions(db: Database, questions: list[StoredQuestion], revision: int) -> None:
    spool = Spool(db, "data.questions")
    for q in questions:
        spool.add({name: getattr(q, name) for name in _FIELDS} | {"revision": revision})
    spool.load(before="DELETE FROM data.questions WHERE id IN (SELECT id FROM {rows})")


_IN_SPLIT = "FROM current_questions WHERE in_split(body, $split)"


def check_split(db: Database, split: str | None) -> None:
    if split and not db.rows(f"SELECT 1 {_IN_SPLIT} LIMIT 1", {"split": split}):
        raise AnnotatorError("No question is in the split {split}.", split=quoted(split))


def count_questions(db: Database, split: str | None = None) -> int:
    check_split(db, split)
    count: int = db.value(f"SELECT count(*) {_IN_SPLIT}", {"split": split})
    return count


def question_ids(db: Database, split: str | None = None) -> list[str]:
    check_split(db, split)
    return [id_ for (id_,) in db.rows(f"SELECT id {_IN_SPLIT} ORDER BY number", {"split": split})]


def ids_with_gold(db: Database, run_id: int, most: int) -> list[str]:
    rows = db.rows(
        """SELECT question_id FROM current_responses WHERE run_id = ? AND list_has_any(json_keys(question),
        ['relevant_doc_ids', 'relevant_chunk_ids', 'evidence', 'grades']) ORDER BY position LIMIT ?""",
        [run_id, most],
    )
    return [id_ for (id_,) in rows]


def slice_fields(db: Database, run_id: int) -> list[str]:
    rows = db.rows(
        """SELECT DISTINCT unnest(json_keys(question) || coalesce(json_keys(extra), [])) AS field
        FROM current_responses WHERE run_id = ? ORDER BY field""",
        [run_id],
    )
    return sliceable([field for (field,) in rows])


def slice_values(db: Database, run_id: int) -> dict[str, list[str]]:
    """The values of each field that has few enough of them to choose from, and does not merely number the rows."""
    choices = {}
    for field in slice_fields(db, run_id):
        rows = db.rows(
            f"""SELECT slice_value(question, extra, ?) AS value, count(*) FROM current_responses
            WHERE run_id = ? AND value IS NOT NULL GROUP BY value ORDER BY value LIMIT {MOST_SLICE_VALUES + 1}""",
            [field, run_id],
        )
        most = MOST_SLICE_VALUES if any(count > 1 for _, count in rows) else MOST_LONE_VALUES
        if len(rows) <= most and all(len(value) <= 80 for value, _ in rows):
            choices[field] = [value for value, _ in rows]
    return choices


def labelled_question_ids(db: Database) -> set[str]:
    rows = db.rows(
        "SELECT id FROM current_questions WHERE key IN (SELECT question_key FROM labels.label_history)"
    )
    return {id_ for (id_,) in rows}

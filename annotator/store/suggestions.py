"""Suggestions, and the scores that each item's suggestions predict. Neither holds any text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from annotator.model.labels import now
from annotator.model.suggestions import Prediction, Suggestion
from annotator.store.database import Database, json_list, listed
from annotator.store.spool import Spool


def current_suggestions(db: Database, question_keys: Iterable[str]) -> dict[str, dict[str, Suggestion]]:
    """Each source's last suggestion, by the judgement's key and then by source."""
    found: dict[str, dict[str, Suggestion]] = defaultdict(dict)
    sql = f"""SELECT {", ".join(Suggestion._fields)} FROM data.suggestions
        WHERE question_key IN {listed()} ORDER BY time"""
    for row in map(Suggestion._make, db.rows(sql, [json_list(question_keys)])):
        found[row.key][row.source] = row
    return found


def has_suggestions(db: Database) -> bool:
    return bool(db.rows("SELECT 1 FROM data.suggestions LIMIT 1"))


def add_suggestions(
    db: Database, run_id: int, suggestions: Sequence[Suggestion], predictions: Sequence[Prediction]
) -> None:
    made, predicted, time = Spool(db, "data.suggestions"), Spool(db, "data.predictions"), now()
    for suggestion in suggestions:
        made.add({**suggestion._asdict(), "time": time})
    for prediction in predictions:
        predicted.add({**prediction._asdict(), "run_id": run_id})
    with db.import_lock, db.transaction():
        made.load()
        predicted.load(
            before="""DELETE FROM data.predictions
            WHERE (run_id, source, question_id) IN (SELECT (run_id, source, question_id) FROM {rows})"""
        )


def forget_predictions(db: Database, run_id: int, source: str, ids: Sequence[str]) -> None:
    with db.import_lock:
        db.execute(
            f"DELETE FROM data.predictions WHERE run_id = ? AND source = ? AND question_id IN {listed()}",
            [run_id, source, json_list(ids)],
        )


def suggested_counts(db: Database, run_id: int) -> dict[str, int]:
    """How many of the run's items each suggester has been through."""
    sql = """SELECT source, count(*) FROM data.predictions JOIN current_responses USING (run_id, question_id)
        WHERE run_id = ? GROUP BY source ORDER BY source"""
    return dict(db.rows(sql, [run_id]))


def read_predictions(db: Database, run_id: int, source: str, metrics: Iterable[str]) -> dict[str, Any]:
    """An array of ids, and one for each metric, with NaN where there is no prediction."""
    columns = "".join(f""", coalesce(scores['{name}'], 'NaN') AS "{name}" """ for name in metrics)
    sql = f"SELECT question_id {columns} FROM data.predictions WHERE run_id = ? AND source = ?"
    return db.columns(sql, [run_id, source])

"""One DuckDB file with everything in plain tables, for any client."""

import uuid
from pathlib import Path

from annotator.store.database import Database
from annotator.store.labels import current_where
from annotator.store.migrate import attach


def _name_of(key: str) -> str:
    return f"coalesce((SELECT name FROM run_names WHERE run_names.key = {key}), {key})"


_WITH_NAMES = f"""REPLACE ({_name_of("run")} AS run,
    if(kind = 'preference', {_name_of("target")}, target) AS target)"""
_TABLES = {
    "runs": "SELECT name AS run, time AS imported_at, config::JSON AS config FROM data.runs ORDER BY id",
    "questions": """SELECT id AS question_id, key AS question_key, body ->> 'question' AS question,
        body::JSON AS record FROM current_questions ORDER BY number""",
    "responses": """SELECT runs.name AS run, question_id, body ->> 'answer' AS answer, body::JSON AS record
        FROM data.responses JOIN data.runs ON runs.id = run_id""",
    "retrieved": """SELECT runs.name AS run, question_id, generate_subscripts(text_ids, 1) AS rank,
        unnest(from_json(body -> 'retrieved', '[{"score": "DOUBLE"}]')).score AS score, unnest(text_ids) AS passage_id
        FROM data.responses JOIN data.runs ON runs.id = run_id""",
    "passages": "SELECT id AS passage_id, doc_id, chunk_id, title, text FROM data.texts",
    "labels": f"SELECT * EXCLUDE (seq, import_id) {_WITH_NAMES} FROM {current_where('true')} ORDER BY time, seq",
    "label_history": f"SELECT * EXCLUDE (import_id) {_WITH_NAMES} FROM labels.label_history ORDER BY seq",
    "edits": "FROM labels.edits ORDER BY seq",
    "suggestions": """SELECT * EXCLUDE (version, evidence) FROM data.suggestions
        QUALIFY row_number() OVER (PARTITION BY source, key ORDER BY time DESC) = 1""",
    "time_spent": f"SELECT * REPLACE ({_name_of('run')} AS run) FROM time_spent",
    "question_scores": "FROM scores.question_scores",
    "run_metrics": "FROM scores.run_metrics",
}


def write_snapshot(db: Database, output: Path) -> int:
    """Writes a new file, and returns the number of labels in it."""
    name = f"snapshot_{uuid.uuid4().hex}"
    attach(db.cursor, output, name)
    try:
        with db.transaction():
            for table, query in _TABLES.items():
                db.execute(f"CREATE TABLE {name}.{table} AS {query}")
        count: int = db.value(f"SELECT count(*) FROM {name}.labels")
    finally:
        db.execute(f"DETACH {name}")
    return count

"""scores.duckdb: one row of derived facts for each response.

Nothing here is original. A row is dropped when anything that it rests on changes, and the whole file is
rebuilt when the rules do.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from annotator.model.labels import now
from annotator.store.database import Database, Row, listed
from annotator.store.questions import check_split

_WHOLE = "runs with no row missing"


def prepare_scores(
    db: Database, tables: Mapping[str, Mapping[str, str]], metrics: Mapping[str, str], rules: str
) -> None:
    """`metrics` is the SQL of the documented view, and `rules` names the code that fills the rows."""
    stamp = f"{db.project_id}:{rules}"
    has_state = db.value(
        "SELECT count(*) FROM duckdb_tables() WHERE database_name = 'scores' AND table_name = 'state'"
    )
    if has_state and db.value("SELECT rules FROM scores.state") == stamp:
        return
    with db.transaction():
        for table, columns in tables.items():
            typed = ", ".join(f'"{name}" {type_}' for name, type_ in columns.items())
            db.execute(f"CREATE OR REPLACE TABLE scores.{table} ({typed})")
        db.execute(
            f"""CREATE OR REPLACE TABLE scores.run_metrics (run VARCHAR, metric VARCHAR, value DOUBLE, n BIGINT,
                low DOUBLE, high DOUBLE, sample VARCHAR, computed_at TIMESTAMP);
            CREATE OR REPLACE VIEW scores.question_scores AS
                SELECT run, question_id, answerable, outcome, correctness, causes, derived_cause,
                    {_select(metrics)} FROM facts;
            CREATE OR REPLACE TABLE scores.state (rules VARCHAR, revision INTEGER, seq BIGINT)"""
        )
        db.execute("INSERT INTO scores.state VALUES (?, 0, 0)", [stamp])
    db.execute("CHECKPOINT scores")


def forget_scores(db: Database) -> None:
    db.caches.pop(_WHOLE, None)
    db.execute(
        """DELETE FROM scores.facts; DELETE FROM scores.health; DELETE FROM scores.run_metrics;
        UPDATE scores.state SET revision = 0, seq = 0"""
    )


def drop_outdated(db: Database) -> set[tuple[int, bool]]:
    """Returns the runs that are known to lack no row, or none that is labelled, for the caller to add to.

    The caller holds the score lock until it has filled in what it needs.
    """
    [(revision, seq, new_revision, new_seq, sees_all)] = db.rows(
        """SELECT revision, seq, (SELECT coalesce(max(revision), 0) FROM data.imports),
        greatest((SELECT max(seq) FROM labels.label_history), (SELECT max(seq) FROM labels.edits), 0),
        getvariable('hidden') IS NULL FROM scores.state"""
    )
    if new_revision < revision or new_seq < seq:  # An older copy of a file was put back.
        forget_scores(db)
    if (revision, seq) != (new_revision, new_seq):
        db.caches.pop(_WHOLE, None)
        with db.transaction():
            _drop_changed(db, revision, seq, new_revision > revision)
            db.execute("DELETE FROM scores.run_metrics")
            db.execute("UPDATE scores.state SET revision = ?, seq = ?", [new_revision, new_seq])
    whole: set[tuple[int, bool]] = db.caches.setdefault(_WHOLE, set())
    return whole if sees_all else set(whole)


def _drop_changed(db: Database, revision: int, seq: int, has_imports: bool) -> None:
    changed = db.value(
        """SELECT to_json(list(DISTINCT id)) FROM (SELECT id FROM data.questions WHERE revision > $revision
            UNION ALL SELECT question_id FROM labels.edits WHERE seq > $seq
            UNION ALL SELECT id FROM all_questions
                WHERE key IN (SELECT question_key FROM labels.label_history WHERE seq > $seq))""",
        {"revision": revision, "seq": seq},
    )
    for table in ("scores.facts", "scores.health"):
        db.execute(f"DELETE FROM {table} WHERE question_id IN {listed()}", [changed])
        if has_imports:
            db.execute(
                f"""DELETE FROM {table} WHERE rests_on_links
                OR EXISTS (FROM data.imports WHERE revision > ? AND affects_all)""",
                [revision],
            )


def unscored(db: Database, table: str, run_id: int, only_labelled: bool, most: int) -> list[str]:
    """The run's responses, or with no run the questions, that have no row in the table."""
    labelled = "AND key IN (SELECT question_key FROM labels.label_history)" if only_labelled else ""
    answered = "AND id IN (SELECT question_id FROM data.responses WHERE run_id = $run)" if run_id else ""
    rows = db.rows(
        f"""SELECT id FROM current_questions
        WHERE id NOT IN (SELECT question_id FROM scores.{table} WHERE run_id = $run) {labelled} {answered}
        ORDER BY number LIMIT {most:d}""",
        {"run": run_id},
    )
    return [id_ for (id_,) in rows]


def _select(expressions: Mapping[str, str]) -> str:
    return ", ".join(f'{sql} AS "{name}"' for name, sql in expressions.items())


def _of_run(
    db: Database, run_id: int, split: str | None, with_questions: bool = False
) -> tuple[str, dict[str, Any]]:
    """The end of a query on a run's facts, and its parameters. Only accepted questions have facts."""
    if not (split or with_questions):
        return "FROM scores.facts WHERE run_id = $run AND is_visible(question_id)", {"run": run_id}
    check_split(db, split)
    sql = """FROM scores.facts JOIN (SELECT * EXCLUDE (position) FROM current_responses) USING (run_id, question_id)
        WHERE run_id = $run AND in_split(question, $split)"""
    return sql, {"run": run_id, "split": split}


def read_scores(
    db: Database,
    run_id: int,
    expressions: Mapping[str, str],
    by: Sequence[str] = (),
    split: str | None = None,
) -> dict[str, Any]:
    """Arrays in the seeded order, which `position` holds. Each field in `by` adds one, `slice:0` and so on."""
    rows, parameters = _of_run(db, run_id, split, bool(by))
    parameters |= {f"by{n}": field for n, field in enumerate(by)}
    slices = {f"slice:{n}": f"coalesce(slice_value(question, extra, $by{n}), '')" for n in range(len(by))}
    expressions = {"position": "position", **expressions, **slices}
    # Several metrics share one expression, as all those with nothing to count do.
    distinct = {sql: name for name, sql in expressions.items()}
    wanted = _select({name: sql for sql, name in distinct.items()})
    columns = db.columns(f"SELECT {wanted} {rows}", parameters)
    # Sorting one array and picking from the others is several times faster than sorting such wide rows.
    order = columns["position"].argsort()
    columns = {name: columns.pop(name)[order] for name in distinct.values()}
    return {name: columns[distinct[sql]] for name, sql in expressions.items()}


def total(
    db: Database, run_id: int, expressions: Mapping[str, str], split: str | None = None
) -> dict[str, int]:
    sums = ", ".join(f"coalesce(sum(({sql})::BIGINT), 0)" for sql in expressions.values())
    rows, parameters = _of_run(db, run_id, split)
    [row] = db.rows(f"SELECT {sums} {rows}", parameters)
    return dict(zip(expressions, row, strict=True))


def ids_by(db: Database, run_id: int, expression: str, split: str | None = None) -> dict[str, list[str]]:
    """The questions with each value of an expression, the commonest value first."""
    rows, parameters = _of_run(db, run_id, split, with_questions=True)
    sql = f"""SELECT name, list(question_id ORDER BY number)
        FROM (SELECT {expression} AS name, question_id, number {rows})
        WHERE name IS NOT NULL GROUP BY name ORDER BY count(*) DESC, name"""
    return dict(db.rows(sql, parameters))


def tally(db: Database, run_id: int, expression: str, split: str | None = None) -> dict[str, int]:
    """How many questions have each value of an expression. Questions without labels are skipped."""
    rows, parameters = _of_run(db, run_id, split)
    sql = f"""SELECT name, count(*) FROM (SELECT {expression} AS name {rows} AND NOT untouched)
        WHERE name IS NOT NULL GROUP BY name ORDER BY count(*) DESC, name"""
    return dict(db.rows(sql, parameters))


def longest_ranking(db: Database, run_id: int) -> int:
    return int(db.value("SELECT coalesce(max(row_count), 0) FROM scores.facts WHERE run_id = ?", [run_id]))


def judged_scores(db: Database, run_id: int, split: str | None) -> list[tuple[float, bool, str | None]]:
    """Each judged chunk's score, whether it is relevant, and its question's type."""
    rows, parameters = _of_run(db, run_id, split, with_questions=True)
    sql = f"""SELECT row.score, row.relevant, type
        FROM (SELECT unnest(judged_scores) AS row, question ->> 'type' AS type {rows})"""
    return db.rows(sql, parameters)


def store_totals(db: Database, run: str, metrics: Sequence[Row]) -> None:
    empty = {"low": None, "high": None, "sample": None, "run": run, "computed_at": now()}
    with db.transaction():
        db.execute("DELETE FROM scores.run_metrics WHERE run = ?", [run])
        rows = [{name: {**empty, **row}[name] for name in db.types("scores.run_metrics")} for row in metrics]
        db.insert("scores.run_metrics", rows)


def tool_scores(db: Database, run_id: int, split: str | None = None) -> dict[str, dict[str, float]]:
    rows, parameters = _of_run(db, run_id, split)
    sql = f"""SELECT entry.key, map_from_entries(list((question_id, entry.value) ORDER BY position)) FROM
        (SELECT unnest(map_entries(tool_scores)) AS entry, question_id, position {rows} AND tool_scores IS NOT NULL)
        GROUP BY ALL ORDER BY 1"""
    return dict(db.rows(sql, parameters))


def vote_patterns(db: Database, run_ids: list[int], split: str | None, voters: str) -> list[Any]:
    """For each kind and pattern of votes, a hash of the question of each judgement that has it.

    A judgement that applies in several runs counts once.
    """
    check_split(db, split)
    sql = """SELECT kind, pattern, list(asked) FROM (
            SELECT key, any_value(kind) AS kind, arg_max(pattern, run_id) AS pattern, max(asked) AS asked
            FROM (SELECT unnest(votes, recursive := true), run_id, md5_number_lower(question_key) >> 1 AS asked
                FROM scores.facts JOIN current_responses USING (run_id, question_id)
                WHERE run_id IN $runs AND votes IS NOT NULL AND in_split(question, $split))
            WHERE voters = $voters GROUP BY key)
        GROUP BY ALL ORDER BY 1, 2"""
    return db.rows(sql, {"runs": run_ids, "split": split, "voters": voters}) if run_ids else []


def voted_on(db: Database, run_id: int, kind: str, voters: str) -> dict[str, list[str]]:
    """The questions that have each pattern of votes on one kind."""
    rows, parameters = _of_run(db, run_id, None)
    sql = f"""SELECT pattern, list(question_id) FROM (SELECT unnest(votes, recursive := true), question_id {rows})
        WHERE kind = $kind AND voters = $voters GROUP BY pattern"""
    return dict(db.rows(sql, parameters | {"kind": kind, "voters": voters}))


def health(db: Database) -> tuple[dict[str, list[str]], int]:
    """The questions that have each problem, and how many are unanswerable."""
    rows = "FROM scores.health JOIN current_questions ON id = question_id"
    sql = f"""SELECT problem, list(id ORDER BY number) FROM (SELECT unnest(problems) AS problem, id, number {rows})
        GROUP BY problem"""
    return dict(db.rows(sql)), db.value(f"SELECT count(*) {rows} WHERE answerable = 'no'")

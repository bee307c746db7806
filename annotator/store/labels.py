"""Reading and appending what reviewers do. Here, `run` is always a run's key."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from annotator.model.edits import Edit
from annotator.model.labels import Label
from annotator.store.commits import one_commit
from annotator.store.database import Database, json_list, listed


class Activity(NamedTuple):
    reviewer: str
    run: str
    question_id: str
    action: str
    seconds: float | None
    time: datetime


class Receipt(NamedTuple):
    reviewer: str
    client: str
    sequence: int
    time: datetime


Event = Label | Edit | Activity | Receipt
_TABLES = {Label: "label_history", Edit: "edits", Activity: "activity", Receipt: "receipts"}


def current_labels(
    db: Database, question_keys: Iterable[str], only_blind: bool = False
) -> dict[str, list[Label]]:
    """Each reviewer's last label on each key, cleared ones included, by question key."""
    labels: dict[str, list[Label]] = defaultdict(list)
    sql = (
        f"SELECT {', '.join(Label._fields)} FROM labels_on(?, only_blind := {only_blind}) ORDER BY time, seq"
    )
    for label in map(Label._make, db.rows(sql, [json_list(question_keys)])):
        labels[label.question_key].append(label)
    return labels


def current_where(condition: str) -> str:
    """SQL for the current labels that have a value and meet a condition, whose parameters must be named."""
    keys = f"SELECT to_json(list(DISTINCT question_key)) FROM labels.label_history WHERE {condition}"
    return f"(FROM labels_on(({keys})) WHERE value IS NOT NULL AND {condition})"


def labelled_keys(db: Database, ids: Sequence[str] | None = None) -> set[str]:
    """The keys of the questions that have labels: among all questions, or among `ids`."""
    among = (
        "" if ids is None else f"WHERE question_key IN (SELECT key FROM all_questions WHERE id IN {listed()})"
    )
    sql = f"SELECT DISTINCT question_key FROM labels.label_history {among}"
    return {key for (key,) in db.rows(sql, [] if ids is None else [json_list(ids)])}


def append(db: Database, events: Sequence[Event]) -> None:
    """All of them in one commit."""
    rows = [(f"labels.{_TABLES[type(event)]}", event._asdict()) for event in events]
    with one_commit(db) as commit:
        for table, row in rows:
            commit.rows[table].append(row)


def last_receipt(db: Database, reviewer: str, client: str) -> Receipt:
    rows = db.rows(
        "SELECT * FROM labels.receipts WHERE reviewer = ? AND client = ? ORDER BY sequence DESC LIMIT 1",
        [reviewer, client],
    )
    return Receipt(*rows[0]) if rows else Receipt(reviewer, client, 0, datetime.min)


def last_opened(db: Database, reviewer: str, run: str | None = None) -> tuple[str, str] | None:
    """The run and the question where the reviewer was."""
    rows = db.rows(
        """SELECT run, question_id FROM labels.activity
        WHERE action = 'open' AND reviewer = $reviewer AND ($run IS NULL OR run = $run)
        ORDER BY time DESC, seq DESC LIMIT 1""",
        {"reviewer": reviewer, "run": run},
    )
    return (rows[0][0], rows[0][1]) if rows else None


def flagged(db: Database, run: str, ids: Iterable[str], reviewer: str | None = None) -> set[str]:
    rows = db.rows(
        f"""SELECT question_id FROM flags WHERE run = $run AND question_id IN {listed("$ids")}
        AND ($reviewer IS NULL OR reviewer = $reviewer)""",
        {"run": run, "ids": json_list(ids), "reviewer": reviewer},
    )
    return {id_ for (id_,) in rows}


def seconds_spent(db: Database, run: str) -> dict[str, float]:
    return dict(db.rows("SELECT question_id, sum(seconds) FROM time_spent WHERE run = ? GROUP BY ALL", [run]))


def with_preference(db: Database, reviewer: str | None, runs: list[str]) -> set[str]:
    """The questions on which one of two runs has been preferred, or neither."""
    rows = db.rows(
        f"""SELECT question_id FROM {current_where("kind = 'preference' AND run IN $runs AND target IN $runs")}
        WHERE $reviewer IS NULL OR reviewer = $reviewer""",
        {"runs": runs, "reviewer": reviewer},
    )
    return {id_ for (id_,) in rows}


def seconds_by_reviewer(db: Database, run: str) -> dict[tuple[str, str], float]:
    rows = db.rows("SELECT reviewer, question_id, seconds FROM time_spent WHERE run = ?", [run])
    return {(reviewer, id_): seconds for reviewer, id_, seconds in rows}


def bulk_shares(db: Database, run: str) -> dict[str, float]:
    own = current_where("run = $run AND kind NOT IN ('note', 'cause') AND NOT adjudication")
    return dict(db.rows(f"SELECT reviewer, avg(bulk::INTEGER) FROM {own} GROUP BY reviewer", {"run": run}))


def agreement_with(db: Database, reviewer: str, answers: dict[str, str]) -> float | None:
    """The share of the reviewer's labels on these keys that have the settled value."""
    own = current_where(f"reviewer = $reviewer AND NOT adjudication AND key IN {listed('$keys')}")
    rows = db.rows(f"SELECT key, value FROM {own}", {"reviewer": reviewer, "keys": json_list(answers)})
    same = [answers[key] == value for key, value in rows]
    return sum(same) / len(same) if same else None

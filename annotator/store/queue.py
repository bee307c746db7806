"""Which responses of a run come next."""

from dataclasses import dataclass
from typing import Any, Literal

from annotator.model.runs import Run
from annotator.store.database import Database, json_list, listed


@dataclass(frozen=True)
class Filter:
    show: Literal["open", "flagged", "gold", "all"] = "open"
    field: str | None = None
    value: str | None = None
    split: str | None = None
    ids: list[str] | None = None


_FINISHED = "question_id IN (SELECT question_id FROM scores.facts WHERE run_id = $run AND done = needed)"


def _matching(run: Run, reviewer: str, choice: Filter) -> tuple[str, dict[str, Any]]:
    sql = "FROM current_responses WHERE run_id = $run"
    parameters: dict[str, Any] = {"run": run.id}
    if choice.field:
        sql += " AND slice_value(question, extra, $field) = $value"
        parameters |= {"field": choice.field, "value": choice.value}
    if choice.ids is not None:
        sql += f" AND question_id IN {listed('$ids')}"
        parameters["ids"] = json_list(choice.ids)
    if choice.split:
        sql += " AND in_split(question, $split)"
        parameters["split"] = choice.split
    if choice.show == "gold":
        sql += " AND question_id IN (SELECT question_id FROM scores.facts WHERE run_id = $run"
        sql += " AND (stale OR unresolved))"
    if choice.show == "flagged":
        sql += (
            " AND question_id IN (SELECT question_id FROM flags WHERE run = $name AND reviewer = $reviewer)"
        )
        parameters |= {"name": run.name, "reviewer": reviewer}
    return sql, parameters


def upcoming(
    db: Database, run: Run, reviewer: str, choice: Filter, passed: list[str], count: int
) -> list[str]:
    """The first in the seeded order that match, apart from those already `passed`."""
    sql, parameters = _matching(run, reviewer, choice)
    if choice.show == "open":
        sql += f" AND NOT {_FINISHED}"
    rows = db.rows(
        f"SELECT question_id {sql} AND question_id NOT IN {listed('$passed')} ORDER BY position LIMIT {count:d}",
        {**parameters, "passed": json_list(passed)},
    )
    return [id_ for (id_,) in rows]


def progress(db: Database, run: Run, reviewer: str, choice: Filter) -> tuple[int, int]:
    """How many of those that match are finished, and how many there are."""
    sql, parameters = _matching(run, reviewer, choice)
    [(finished, count)] = db.rows(f"SELECT count(*) FILTER ({_FINISHED}), count(*) {sql}", parameters)
    return finished, count


def find_questions(db: Database, run: Run, words: str, count: int = 12) -> list[tuple[str, str]]:
    """By id or by a piece of the text. An exact id comes first."""
    return db.rows(
        f"""SELECT question_id, question ->> 'question' AS text FROM current_responses
        WHERE run_id = $run AND (contains(lower(question_id), $words) OR contains(lower(text), $words))
        ORDER BY lower(question_id) != $words, number LIMIT {count:d}""",
        {"run": run.id, "words": words.strip().lower()},
    )


def differing(db: Database, base: Run, new: Run, split: str | None) -> list[str]:
    """The questions that the two runs answer differently, in the seeded order."""
    rows = db.rows(
        """SELECT question_id FROM current_responses a JOIN data.responses b USING (question_id)
        WHERE a.run_id = $base AND b.run_id = $new AND in_split(a.question, $split)
            AND (a.body ->> 'answer') != (b.body ->> 'answer') ORDER BY a.position""",
        {"base": base.id, "new": new.id, "split": split},
    )
    return [id_ for (id_,) in rows]

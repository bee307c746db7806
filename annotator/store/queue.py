"""Which responses of a run come next."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from annotator.model.people import Order, Queue
from annotator.model.runs import Run
from annotator.store.database import Database, json_list, listed


@dataclass(frozen=True)
class Filter:
    show: Literal["open", "flagged", "gold", "all"] = "open"
    field: str | None = None
    value: str | None = None
    split: str | None = None
    ids: list[str] | None = None
    order: Order = "seeded"


class Worklist(NamedTuple):
    run: Run
    reviewer: str
    choice: Filter
    queue: Queue | None = None
    # Only the reviewer's own labels finish an item.
    is_blind: bool = False
    is_adjudication: bool = False


def _where(condition: str) -> str:
    return f"question_id IN (SELECT question_id FROM scores.facts WHERE run_id = $run AND ({condition}))"


def _finishers(among: str) -> str:
    return f"len(list_filter(finished_by, lambda f: list_contains({among}, f.reviewer) AND f.guideline >= $since))"


# What others in the queue have left to do.
_HAS_ROOM = f"""question_id IN (
    SELECT question_id FROM labels.assignments LEFT JOIN (FROM scores.facts WHERE run_id = $run) USING (question_id)
    WHERE queue = $queue AND coalesce({_finishers("$team::VARCHAR[]")}, 0) < quota)"""


def _finished(worklist: Worklist) -> str:
    if worklist.is_adjudication:
        return f"NOT {_where('has_dispute')}"
    return _where(f"{_finishers('[$reviewer::VARCHAR]')} > 0" if worklist.is_blind else "done = needed")


def _query(db: Database, select: str, worklist: Worklist, more: str = "", **given: Any) -> list[Any]:
    run, reviewer, choice, queue = worklist[:4]
    conditions = {
        "slice_value(question, extra, $field) = $value": choice.field,
        f"question_id IN {listed('$ids')}": choice.ids is not None,
        "in_split(question, $split)": choice.split and not queue,
        _where("stale OR unresolved"): choice.show == "gold",
        "question_id IN (SELECT question_id FROM flags WHERE run = $key AND reviewer = $reviewer)": choice.show
        == "flagged",
        _where("reviewers_differ"): worklist.is_adjudication,
        f"""question_id IN (SELECT question_id FROM labels.assignments WHERE queue = $queue)
            AND ({_finished(worklist)} OR {_HAS_ROOM})""": queue,
    }
    where = "".join(f" AND {condition}" for condition, applies in conditions.items() if applies)
    sql = f"SELECT {select} FROM current_responses WHERE run_id = $run{where} {more}"
    parameters = {
        "run": run.id,
        "key": run.key,
        "reviewer": reviewer,
        "ids": json_list(choice.ids or ()),
        "field": choice.field,
        "value": choice.value,
        "split": choice.split,
        "queue": queue and queue.name,
        "team": queue and queue.reviewers,
        "since": queue.since_guideline if queue else 0,
        **given,
    }
    return db.rows(sql, {name: value for name, value in parameters.items() if f"${name}" in sql})


_DOUBT = {
    "failures": "-avg(least(scores['accuracy'], scores['support_rate']))",
    "disagreements": "max(disagreements)",
}


def _ordering(worklist: Worklist) -> str:
    doubt = _DOUBT.get((worklist.queue or worklist.choice).order)
    of_item = (
        "FROM data.predictions p WHERE p.run_id = $run AND p.question_id = current_responses.question_id"
    )
    return f"(SELECT {doubt} {of_item}) DESC NULLS LAST, position" if doubt else "position"


def upcoming(db: Database, worklist: Worklist, passed: list[str], count: int) -> list[str]:
    """The next `count` questions of the worklist, apart from those already `passed`."""
    unfinished = f"AND NOT ({_finished(worklist)})" if worklist.choice.show == "open" else ""
    more = f"""{unfinished} AND question_id NOT IN {listed("$passed")}
        ORDER BY {_ordering(worklist)} LIMIT {max(0, count):d}"""
    return [id_ for (id_,) in _query(db, "question_id", worklist, more, passed=json_list(passed))]


def progress(db: Database, worklist: Worklist) -> tuple[int, int]:
    """How many of the worklist's questions are finished, and how many it has."""
    [(finished, count)] = _query(db, f"count(*) FILTER ({_finished(worklist)}), count(*)", worklist)
    return finished, count


def matching_ids(db: Database, run: Run, choice: Filter) -> list[str]:
    return [id_ for (id_,) in _query(db, "question_id", Worklist(run, "", choice), "ORDER BY position")]


def count_disputed(db: Database, run: Run) -> int:
    finished, count = progress(db, Worklist(run, "", Filter(), is_adjudication=True))
    return count - finished


_AMONG = f"($ids IS NULL OR question_id IN {listed('$ids')})"


def finished_by(
    db: Database, run: Run, since: int = 0, ids: list[str] | None = None
) -> dict[str, dict[str, int]]:
    """For each question, who has finished it alone, and under which version of the guidelines."""
    sql = f"SELECT question_id, finished_by FROM scores.facts WHERE run_id = $run AND len(finished_by) > 0 AND {_AMONG}"
    rows = db.rows(sql, {"run": run.id, "ids": None if ids is None else json_list(ids)})
    return {
        id_: {f["reviewer"]: f["guideline"] for f in found if f["guideline"] >= since} for id_, found in rows
    }


def quotas(db: Database, run: Run, queue: Queue | None, ids: list[str] | None = None) -> dict[str, int]:
    """How many people are to see each item."""
    sql = f"""SELECT question_id, coalesce(quota, 1) FROM current_responses
        LEFT JOIN (FROM labels.assignments WHERE queue = $queue) USING (question_id)
        WHERE run_id = $run AND ($queue IS NULL OR quota IS NOT NULL) AND {_AMONG}"""
    return dict(
        db.rows(
            sql,
            {"run": run.id, "queue": queue and queue.name, "ids": None if ids is None else json_list(ids)},
        )
    )


def find_questions(
    db: Database, run: Run, words: str, queue: Queue | None, count: int = 12
) -> list[tuple[str, str]]:
    """Finds questions by their id or by a piece of their text. An exact id comes first."""
    return db.rows(
        f"""SELECT question_id, question ->> 'question' AS text FROM current_responses
        WHERE run_id = $run AND (contains(lower(question_id), $words) OR contains(lower(text), $words))
            AND ($queue IS NULL OR question_id IN (SELECT question_id FROM labels.assignments WHERE queue = $queue))
        ORDER BY lower(question_id) != $words, number LIMIT {count:d}""",
        {"run": run.id, "words": words.strip().lower(), "queue": queue and queue.name},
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

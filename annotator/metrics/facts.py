"""The rows of derived facts that are stored for each response, and for each question."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from annotator.metrics.responses import RESPONSE_METRICS
from annotator.metrics.retrieval_facts import RETRIEVAL_COLUMNS, add_retrieval
from annotator.model.labels import VOTED
from annotator.model.runs import Chunk, review_position
from annotator.review.health import problems_of
from annotator.review.outcomes import can_only_fail, correctness, if_settled, outcome
from annotator.review.reviews import Review, Unsettled
from annotator.review.triage import diagnose

COLUMNS = {
    "run_id": "INTEGER",
    "run": "VARCHAR",
    "question_id": "VARCHAR",
    "position": "BIGINT",
    "needed": "INTEGER",
    "done": "INTEGER",
    "carried": "INTEGER",
    "by_model": "INTEGER",
    "not_blind": "INTEGER",
    "random_sample": "BOOLEAN",
    "answerable": "VARCHAR",
    "outcome": "VARCHAR",
    "correctness": "VARCHAR",
    "can_only_fail": "BOOLEAN",
    "causes": "VARCHAR[]",
    # Who has finished it on their own labels alone, and the oldest guidelines among those.
    "finished_by": "STRUCT(reviewer VARCHAR, guideline INTEGER)[]",
    # Each judgement that several people made, or several models, as a JSON list of reviewer, value and bulk.
    # An empty list stands for the rest of its kind.
    "votes": "STRUCT(voters VARCHAR, kind VARCHAR, key VARCHAR, pattern VARCHAR)[]",
    "has_dispute": "BOOLEAN",
    "reviewers_differ": "BOOLEAN",
    "derived_cause": "VARCHAR",
    "outside_access": "BOOLEAN",
    # Whether the scores fall or rise down the ranking, and the scores of the judged rows.
    "score_trend": "INTEGER",
    "judged_scores": "STRUCT(score DOUBLE, relevant BOOLEAN)[]",
    "has_answer": "BOOLEAN",
    "failed": "BOOLEAN",
    "tool_scores": "MAP(VARCHAR, DOUBLE)",
    "row_count": "INTEGER",
    **RETRIEVAL_COLUMNS,
    "stale": "BOOLEAN",
    "rests_on_links": "BOOLEAN",
    # Untouched by any label, so every metric that needs one is pending.
    "untouched": "BOOLEAN",
    "pending": "VARCHAR[]",
    "disputed": "VARCHAR[]",
    **{metric.name: "DOUBLE" for metric in RESPONSE_METRICS},
}
HEALTH_COLUMNS = {
    "run_id": "INTEGER",
    "question_id": "VARCHAR",
    "rests_on_links": "BOOLEAN",
    "answerable": "VARCHAR",
    "problems": "VARCHAR[]",
}
_AUTOMATIC = [metric for metric in RESPONSE_METRICS if not metric.from_labels]


def health_of(review: Review, similar: list[str]) -> dict[str, Any]:
    return {
        "run_id": review.item.run.id,
        "question_id": review.item.question.id,
        "rests_on_links": _rests_on_links(review),
        "answerable": review.answerable,
        "problems": list(problems_of(review, similar)),
    }


def facts_of(review: Review) -> dict[str, Any]:
    item = review.item
    facts: dict[str, Any] = {
        "run_id": item.run.id,
        "run": item.run.name,
        "question_id": item.question.id,
        "position": review_position(item.question.id),
        "answerable": review.answerable,
        "has_answer": review.has_answer,
        "failed": bool(item.response.error),
        "tool_scores": item.response.tool_scores,
        "outside_access": bool(item.outside_access),
        "score_trend": _score_trend(item.chunks),
        "stale": bool(review.stale),
        "row_count": len(item.chunks),
        "untouched": not review.labels and review.has_answer,
        "pending": [],
        "disputed": [],
        **_progress(review),
    }
    if review.labels:
        differing = review.differing()
        facts |= {
            "outcome": if_settled(outcome, review),
            "correctness": if_settled(correctness, review),
            "can_only_fail": can_only_fail(review),
            "causes": review.causes,
            "finished_by": list(_finishers(review)),
            "votes": _votes(review),
            "has_dispute": any(review.verdicts(kind)[index].disputed for kind, index in differing),
            "reviewers_differ": bool(differing),
            "derived_cause": diagnosis.cause if (diagnosis := diagnose(review)) else None,
            "judged_scores": [
                {"score": chunk.score, "relevant": value == "relevant"}
                for chunk, value in zip(item.chunks, review.values("evidence"), strict=True)
                if value and chunk.score is not None
            ],
            "random_sample": any(
                label.random_sample and label.run == item.run.key for label in review.labels
            ),
        }
    if review.answerable != "no":
        add_retrieval(review, facts)
    facts["rests_on_links"] = (
        _rests_on_links(review) or "documents_doubts" in facts or "chunks_doubts" in facts
    )
    for metric in _AUTOMATIC if facts["untouched"] else RESPONSE_METRICS:
        try:
            if metric.score and (value := metric.score(review)) is not None:
                facts[metric.name] = value
        except Unsettled as unsettled:
            facts["disputed" if unsettled.disputed else "pending"].append(metric.name)
    return facts


def _rests_on_links(review: Review) -> bool:
    """Any import may say more of the gold passages that were given, and of the rows of a deleted run."""
    item = review.item
    is_given = bool(item.question.evidence) or not all(entry.is_picked for entry in review.full_gold.passages)
    judged_runs = {label.run for label in review.history if label.kind == "evidence"}
    return is_given or not judged_runs <= item.catalog.run_ids.keys()


def _finishers(review: Review) -> Iterator[dict[str, Any]]:
    for reviewer in dict.fromkeys(label.reviewer for label in review.labels if not label.adjudication):
        own = [label for label in review.labels if label.reviewer == reviewer and not label.adjudication]
        needed = (review if len(own) == len(review.labels) else Review(review.item, own)).needed()
        if all(verdict.labels for verdict in needed):
            yield {"reviewer": reviewer, "guideline": min((v.labels[0].guideline for v in needed), default=0)}


def _votes(review: Review) -> list[dict[str, str]]:
    by_key: dict[tuple[str, str, str], list[tuple[str, str | None, bool]]] = defaultdict(list)
    for label, _, _ in review.applying():
        if label.kind in VOTED and not label.adjudication:
            by_key[label.labelled_by, label.kind, label.key].append((label.reviewer, label.value, label.bulk))
    shared = {(voters, kind, kind): votes[:0] for (voters, kind, _), votes in by_key.items()} | {
        place: votes for place, votes in by_key.items() if votes[1:]
    }
    return [
        {"voters": voters, "kind": kind, "key": key, "pattern": to_json(sorted(votes)).decode()}
        for (voters, kind, key), votes in shared.items()
    ]


def _score_trend(chunks: list[Chunk]) -> int:
    first, last = (chunks[0].score, chunks[-1].score) if chunks else (None, None)
    return 0 if first is None or last is None else (last > first) - (last < first)


def _progress(review: Review) -> dict[str, int]:
    needed = review.needed()
    done = [verdict for verdict in needed if verdict.labels] if review.labels else []
    return {
        "needed": len(needed),
        "done": len(done),
        "carried": sum(map(review.is_carried, done)),
        "by_model": sum(verdict.labels[0].labelled_by == "model" for verdict in done),
        "not_blind": sum(verdict.labels[0].suggestion_shown for verdict in done),
    }

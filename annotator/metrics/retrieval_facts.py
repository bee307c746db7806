"""The facts about one response's retrieval: its rankings, and what they rest on."""

from typing import Any

from annotator.metrics.ranking import RANKING_TYPE, certain_ranking, other_rankings, ranking
from annotator.model.passages import Passage
from annotator.model.rows import chunk_id_of
from annotator.review.gold import Gold
from annotator.review.gold_codec import LEVELS, levels_from_labels, levels_from_runs
from annotator.review.retrieval import Level
from annotator.review.reviews import Review
from annotator.text.hashes import checksum

RETRIEVAL_COLUMNS = {
    **dict.fromkeys(LEVELS, RANKING_TYPE),
    # Where something is open: why, the other extremes that the ranking can take, and a hash of the rows.
    **{f"{level}_doubts": "VARCHAR[]" for level in LEVELS},
    **{f"{level}_if_settled": f"{RANKING_TYPE}[]" for level in LEVELS},
    **{f"{level}_rows": "BIGINT" for level in LEVELS},
    # Some gold passage is neither found nor missed.
    "unresolved": "BOOLEAN",
    "names_documents": "BOOLEAN",
    # The levels at which the gold, or the lack of it, comes from labels and not from a file.
    "gold_from_labels": "VARCHAR[]",
    "gold_from_runs": "VARCHAR[]",
    # The levels at which gold was picked among retrieved chunks, while this response has unjudged ones.
    "unjudged": "VARCHAR[]",
    # The ranks that have a label or a grade.
    "judged": "INTEGER[]",
}


def add_retrieval(review: Review, facts: dict[str, Any]) -> None:
    item, gold, verdicts = review.item, review.gold, review.verdicts("evidence")
    facts["gold_from_runs"] = levels_from_runs(item.question, gold)
    facts["gold_from_labels"] = levels_from_labels(item.question, gold, facts["gold_from_runs"])
    if gold:
        _add_level(review, "documents", review.retrieval.documents, facts)
    if gold.passages:
        _add_level(review, "chunks", review.retrieval.chunks, facts)
        facts["unresolved"] = review.retrieval.chunks.is_open
    for level in facts["gold_from_labels"]:
        if level not in facts and not review.stale:
            _add_level_without_gold(review, level, facts)
    facts["names_documents"] = any(item.row_documents)
    if not all(verdict.labels for verdict in verdicts):
        facts["unjudged"] = _levels_with_picks(gold) or facts["gold_from_runs"]
    if gold or any(verdict.labels for verdict in verdicts):
        grades = gold.grades
        facts["judged"] = [
            rank
            for rank, (chunk, verdict) in enumerate(zip(item.chunks, verdicts, strict=True), 1)
            if verdict.labels or (grades and (chunk.document in grades or chunk_id_of(chunk) in grades))
        ]


def _add_level(review: Review, name: str, level: Level, facts: dict[str, Any]) -> None:
    facts[name] = certain_ranking(level)
    if doubts := level.doubts:
        facts[f"{name}_doubts"], facts[f"{name}_if_settled"] = sorted(doubts), list(other_rankings(level))
        rows = [_identity(passage, name) for passage in review.item.passages]
        # Two runs that retrieved the same rows tie, whatever the open gold turns out to be.
        facts[f"{name}_rows"] = checksum(repr(rows)) if all(rows) else None


def _identity(passage: Passage, level: str) -> object:
    if level == "documents" and passage.doc_id:
        return passage.doc_id
    if passage.text:
        return passage.doc_id, passage.text
    return passage.chunk_id and passage.chunking and (passage.doc_id, passage.chunk_id, passage.chunking.id)


def _add_level_without_gold(review: Review, level: str, facts: dict[str, Any]) -> None:
    """It is a miss once there is an answer somewhere, and every row was judged not to hold it."""
    verdicts = review.verdicts("evidence")
    if review.answerable is None or any(verdict.value is None for verdict in verdicts):
        facts["disputed" if any(verdict.disputed for verdict in verdicts) else "pending"].append(level)
        return
    # A mark on a row that is only a document makes no gold passage, so its misses alone must not count either.
    can_score = level == "documents" or all(row.chunk_id or row.text for row in review.item.passages)
    if can_score and "relevant" not in review.values("evidence") and (review.labels or not review.gold):
        facts[level] = ranking([(None, 1)], [])


def _levels_with_picks(gold: Gold) -> list[str]:
    """Those at which picking among retrieved chunks has added something to find."""
    if not any(entry.is_picked for entry in gold.entries):
        return []
    added = [
        entry for unit in gold.units if all(each.is_picked for each in unit.entries) for entry in unit.entries
    ]
    documents = {entry.doc_id for entry in (*added, *gold.entries) if entry in added or entry.is_document}
    given = {entry.doc_id for entry in gold.entries if not entry.is_picked} - {None}
    return [level for level, is_added in zip(LEVELS, (documents - given, added), strict=True) if is_added]

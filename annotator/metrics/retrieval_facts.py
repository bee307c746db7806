"""The facts about one response's retrieval: its rankings, and what they rest on."""

from typing import Any

from annotator.metrics.ranking import LEVELS, Ranking, chunk_ranking, document_ranking
from annotator.review.reviews import Review


def add_retrieval(review: Review, facts: dict[str, Any]) -> None:
    gold, chunks, verdicts = review.gold, review.item.chunks, review.verdicts("evidence")
    unresolved = [passage for unit in review.matches for passage, match in unit if match.unresolved]
    facts["unresolved"], facts["chunks"] = bool(unresolved), chunk_ranking(review)
    facts["chunks_at_best"] = chunk_ranking(review, at_best=True) if unresolved else facts["chunks"]
    from_labels = [
        level
        for level, given in zip(LEVELS, (gold.documents, gold.passages), strict=True)
        if not given or level in gold.from_runs or review.item.question.gold_from_review
    ]
    sources: tuple[list[str], ...] = from_labels, gold.from_runs, gold.partly_from_runs
    if gold.documents and not (chunks and all(chunk.is_anonymous for chunk in chunks)):
        facts["documents"] = document_ranking(review)
        facts["other_level"] = _looks_like_other_level(review, facts["documents"])
    else:
        # Each row stands for itself. One that overlaps the gold is from its document, but an id tells nothing.
        is_known = all(passage.quote for passage in unresolved)
        documents = facts["documents"] = facts["chunks_at_best"] if is_known else None
        lacks_passages = bool(gold.documents and not gold.passages)
        facts["other_level"] = False if documents and documents["found"] else lacks_passages or None
        sources = _as_chunks(from_labels) if is_known else [*LEVELS], *map(_as_chunks, sources[1:])
    facts["gold_from_labels"], facts["gold_from_runs"], partly_from_runs = sources
    for level in facts["gold_from_labels"]:
        is_open = any(verdict.value is None for verdict in verdicts) or review.answerable is None
        if facts[level] is None and is_open and not review.stale:
            facts["disputed" if any(verdict.disputed for verdict in verdicts) else "pending"].append(level)
    if partly_from_runs and any(not verdict.labels for verdict in verdicts):
        facts["unjudged"] = partly_from_runs
    if gold or any(verdict.labels for verdict in verdicts):
        grades = gold.grades
        facts["judged"] = [
            rank
            for rank, (chunk, verdict) in enumerate(zip(chunks, verdicts, strict=True), 1)
            if verdict.labels or (grades and (chunk.document in grades or chunk.chunk_id in grades))
        ]


def _as_chunks(levels: list[str]) -> list[str]:
    """What holds for the chunks then holds for both levels."""
    return [*LEVELS] if "chunks" in levels else []


def _looks_like_other_level(review: Review, documents: Ranking) -> bool | None:
    """False where the rows meet the gold that was given, and None where the response does not tell."""
    gold, chunks = review.gold, review.item.chunks
    if "documents" in gold.from_runs or review.item.question.gold_from_review:
        return None
    is_found = bool(documents["found"])
    looks_so = any(not chunk.doc_id or chunk.chunk_id in gold.documents for chunk in chunks)
    if unlocated := gold.unlocated():  # A row that was marked relevant meets only itself.
        is_found = any(chunk.document in unlocated for chunk in chunks)
    return False if is_found else looks_so or None

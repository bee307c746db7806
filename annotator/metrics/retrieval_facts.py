"""The facts about one response's retrieval: its rankings, and what they rest on."""

from collections.abc import Iterator
from typing import Any

from annotator.metrics.ranking import LEVELS, Ranking, chunk_ranking, document_ranking
from annotator.model.runs import is_derived
from annotator.review.matching import Match, is_bare_id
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
    from_runs, partly_from_runs = gold.from_runs, gold.partly_from_runs
    by_name = bool(gold.documents) and not (chunks and all(chunk.is_anonymous for chunk in chunks))
    guesses = list(_guesses_at_documents(review, by_name))
    is_unknown = any(match.unresolved for match in guesses)
    ids_meet = facts["chunk_ids_meet"] = _chunk_ids_meet(review)
    if by_name:
        facts["documents"] = document_ranking(review)
        facts["other_level"] = _looks_like_other_level(review, facts["documents"], ids_meet)
        facts["misnamed"] = facts["other_level"] and any(
            c.doc_id and c.chunk_id in gold.documents for c in chunks
        )
    else:
        # Each row stands for itself. One that overlaps the gold is from its document.
        documents = facts["documents"] = facts["chunks_at_best"]
        is_met = documents and documents["found"] and not is_unknown
        facts["other_level"] = False if is_met else bool(gold.documents and not gold.passages) or None
        from_labels, from_runs, partly_from_runs = map(_as_chunks, (from_labels, from_runs, partly_from_runs))
    if guesses:
        facts["guessed"], facts["documents"] = True, None if is_unknown else facts["documents"]
        from_labels = [*dict.fromkeys([*from_labels, "documents"])]
    facts["names_documents"] = any(chunk.doc_id for chunk in chunks)
    facts["gold_from_labels"], facts["gold_from_runs"] = from_labels, from_runs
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


def _guesses_at_documents(review: Review, by_name: bool) -> Iterator[Match]:
    """Where only a row's label can tell whether it is from the gold's document."""
    gold, chunks = review.gold, review.item.chunks
    for unit in review.matches:
        for passage, match in unit:
            counts = gold.document_of(passage) in gold.documents or not by_name
            if counts and any(not (passage.doc_id and chunks[row].doc_id) for row in match.nameless):
                yield match


def _chunk_ids_meet(review: Review) -> bool | None:
    """Whether gold chunk ids are found among rows that name only documents. None where there are no such."""
    matches = [match for unit in review.matches for passage, match in unit if is_bare_id(passage)]
    rows = review.item.chunks if matches else ()
    if not rows or not all(row.doc_id and is_derived(row.chunk_id) for row in rows):
        return None
    return any(match.rank for match in matches)


def _looks_like_other_level(review: Review, documents: Ranking, ids_meet: bool | None) -> bool | None:
    """False where the rows meet the gold that was given, and None where the response does not tell."""
    gold, chunks, question = review.gold, review.item.chunks, review.item.question
    if "documents" in gold.from_runs or question.gold_from_review:
        return None
    is_found = bool(documents["found"])
    if is_found and gold.passages:  # Gold that a reviewer added meets only itself.
        given = question.gold_names.intersection(gold.documents) or {
            name for p in gold.passages if not p.from_run and (name := gold.document_of(p))
        }
        held = {gold.document_of(passage) for unit in review.matches for passage, match in unit if match.rank}
        is_found = not held.union(chunk.document for chunk in chunks).isdisjoint(given)
    looks_so = any(not chunk.doc_id or chunk.chunk_id in gold.documents for chunk in chunks)
    is_unmet = ids_meet is False and any(p.chunk_id in gold.documents for p in gold.passages)
    return False if is_found else looks_so or is_unmet or None

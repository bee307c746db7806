"""Why a response failed, as far as its labels can tell. Retrieval is asked before generation."""

from dataclasses import replace
from typing import NamedTuple

from annotator.model.messages import Message
from annotator.model.runs import Response
from annotator.review.gold_entries import GoldEntry
from annotator.review.health import is_absent
from annotator.review.locating import Location
from annotator.review.outcomes import correctness, if_settled, outcome
from annotator.review.retrieval import Retrieval
from annotator.review.reviews import Review


class Diagnosis(NamedTuple):
    cause: str
    reason: Message


def diagnose(review: Review) -> Diagnosis | None:
    """None where the response did not fail, is not judged far enough to say, or a person has said otherwise."""
    found = _from_labels(review)
    if found is None:
        return None
    cause = review.item.catalog.causes.standing(found.cause)
    return (
        None if cause in review.denied_causes and cause not in review.causes else found._replace(cause=cause)
    )


def _from_labels(review: Review) -> Diagnosis | None:
    result = if_settled(outcome, review)
    if result is None:
        return None
    if review.answerable == "no":
        return _of_unanswerable(review, result == "false_answer")
    if not _has_failed(review):
        return None
    return _of_retrieval(review) or _of_generation(review, result == "over_refusal")


def _has_failed(review: Review) -> bool:
    if review.verdicts("correctness")[0].labels and review.value("correctness") == "correct":
        return False
    flaws = {*review.values("support"), *review.values("citation"), review.value("relevancy")}
    is_flawed = bool(flaws & {"partial", "unsupported", "contradicted", "wrong", "off_topic"})
    return is_flawed or if_settled(correctness, review) in ("partial", "wrong") or _is_from_memory(review)


def _is_from_memory(review: Review) -> bool:
    is_right = "covered" in review.values("coverage") and not {"missing", "contradicted"} & {
        *review.values("coverage")
    }
    return (
        is_right
        and not {"relevant", None} & {*review.values("evidence")}
        and "supported" not in review.values("support")
    )


def _of_unanswerable(review: Review, has_answered: bool) -> Diagnosis | None:
    if review.item.question.searched_in_vain or review.given_answerable == "yes":
        return Diagnosis("not_in_kb", Message("The knowledge base turned out not to hold the answer."))
    reason = Message("The knowledge base cannot answer, yet the system did.")
    return Diagnosis("should_have_refused", reason) if has_answered else None


def _lacking(review: Review) -> list[tuple[GoldEntry, Location]]:
    """The gold that the generator did not see, leaving out what proves a point that it made anyway."""
    item = review.item
    seen = item.seen
    points = zip(item.question.answer_points, review.values("coverage"), strict=True)
    made = set() if _is_from_memory(review) else {point.text for point, value in points if value == "covered"}
    retrieval = review.retrieval
    # Gold that proves no particular point matters only if nothing relevant was seen.
    has_evidence = "relevant" in review.values("evidence")[:seen]
    units = [
        (unit.entries, retrieval.of_unit(unit))
        for unit in review.gold.units
        if (unit.point not in made if unit.point else not has_evidence)
    ]
    if not has_evidence:
        units += [([entry], retrieval.of_entry(entry)) for entry in retrieval.bare_documents]
    return [
        (entry, retrieval.of_entry(entry))
        for entries, location in units
        if not (location.rank and location.rank <= seen)
        for entry in entries
    ]


def _was_dropped(review: Review, entry: GoldEntry) -> bool:
    item = review.item
    dropped = replace(item, response=Response(retrieved=item.response.dropped_by_rerank or []), links={})
    return bool(Retrieval(review.gold, dropped).of_entry(entry).rank)


def _of_retrieval(review: Review) -> Diagnosis | None:
    item, lacking, relevance = review.item, _lacking(review), review.values("evidence")
    if not lacking and ("relevant" in relevance or None in relevance):
        return None
    if any(is_absent(entry, item) for entry, _ in lacking):
        return Diagnosis("not_in_kb", Message("The gold is not in the corpus."))
    if _is_from_memory(review):
        return Diagnosis(
            "not_retrieved",
            Message("The answer is right, but no evidence was retrieved: it came from memory."),
        )
    if ranks := [location.rank for _, location in lacking if location.rank]:
        reason = Message(
            "The gold was retrieved at rank {rank}, below the top {k}.", rank=min(ranks), k=item.run.top_k
        )
        return Diagnosis("ranked_too_low", reason)
    if any(_was_dropped(review, entry) for entry, _ in lacking):
        return Diagnosis("ranked_too_low", Message("The gold was retrieved, and the reranker dropped it."))
    if any(location.partly_in and entry.is_quote for entry, location in lacking):
        return Diagnosis(
            "split_by_chunking", Message("The gold quote was split, and only part of it was retrieved.")
        )
    if review.stale and not lacking:
        return Diagnosis("stale_source", Message("The gold quote is no longer in its document."))
    if _rewrite_lost_the_question(review):
        return Diagnosis(
            "rewrite_changed_meaning", Message("The question was rewritten, and the gold was not retrieved.")
        )
    if "partial" in relevance and "relevant" not in relevance and review.value("refusal") == "answered":
        return Diagnosis(
            "similar_not_supporting", Message("The answer rests on chunks that are only on the same topic.")
        )
    return Diagnosis(
        "not_retrieved", Message("The knowledge base holds the answer, but it was not retrieved.")
    )


def _rewrite_lost_the_question(review: Review) -> bool:
    rewritten = review.item.response.rewritten_query
    return bool(rewritten) and rewritten != review.item.question.question


def _of_generation(review: Review, is_refused: bool) -> Diagnosis | None:
    support, coverage = review.values("support"), review.values("coverage")
    if (is_refused or "missing" in coverage) and (demotion := _demotion(review)):
        return demotion
    if is_refused:
        return Diagnosis(
            "should_have_answered", Message("The evidence was retrieved, yet the system refused.")
        )
    if review.value("relevancy") == "off_topic":
        return Diagnosis(
            "off_topic", Message("The evidence was retrieved, but the answer is about something else.")
        )
    if "contradicted" in support:
        return Diagnosis(
            "evidence_ignored",
            Message("Claim {number} contradicts the chunks.", number=support.index("contradicted") + 1),
        )
    if "contradicted" in coverage and "unsupported" not in support:
        return _of_conflict(review)
    for number, value in enumerate(support, 1):
        if value in ("unsupported", "partial"):
            return Diagnosis(
                "beyond_evidence", Message("Claim {number} goes beyond the chunks.", number=number)
            )
    if coverage and set(coverage) == {"missing"}:
        return Diagnosis(
            "evidence_ignored", Message("The evidence was retrieved, but the answer uses none of it.")
        )
    if {"missing", "partial"} & {*coverage}:
        return Diagnosis("incomplete", Message("The evidence was retrieved, but a point is missing."))
    if "wrong" in review.values("citation"):
        return Diagnosis("wrong_citation", Message("A claim cites a chunk that does not back it."))
    if review.value("relevancy") == "partial":
        return Diagnosis("off_topic", Message("The answer addresses the question only in part."))
    return None


def _demotion(review: Review) -> Diagnosis | None:
    """All the evidence was pushed into the lower half, where a context budget or a model's attention runs out."""
    chunks = review.item.chunks
    rows = [row for row, value in enumerate(review.values("evidence")) if value == "relevant"]
    if (
        rows
        and rows[0] > len(chunks) / 2
        and (before := chunks[rows[0]].rank_before_rerank)
        and before <= len(chunks) / 2
    ):
        reason = Message(
            "The reranker moved the evidence from rank {before} to {rank}.", before=before, rank=rows[0] + 1
        )
        return Diagnosis("ranked_too_low", reason)
    return None


def _of_conflict(review: Review) -> Diagnosis:
    """The chunks back the answer and the test set contradicts it, so the older of the two is at fault."""
    item = review.item
    rows = review.linked_rows(label for verdict in review.verdicts("support") for label in verdict.labels)
    rows = rows or [row for claim in item.citations for citation in claim for row in citation.rows]
    used = max((item.chunks[row].updated_at or "" for row in rows), default="")
    given = {entry.doc_id for entry in review.full_gold.entries if not entry.is_picked} - {None}
    sources = [*item.chunks, *item.catalog.first_passages.values()]
    expected = max((chunk.updated_at or "" for chunk in sources if chunk.doc_id in given), default="")
    if used and expected and used >= expected:
        return Diagnosis(
            "gold_wrong",
            Message("A source at least as new as the gold backs the answer, and contradicts a point."),
        )
    return Diagnosis("stale_source", Message("A chunk backs the answer, but it contradicts a point."))

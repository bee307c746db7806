"""A review as the card draws it."""

from typing import Any

from annotator.model.claims import split_points
from annotator.model.labels import Verdict
from annotator.model.questions import SLICE_FIELDS, Evidence
from annotator.model.refusals import reads_like_refusal
from annotator.review.outcomes import derived_correctness, if_settled, outcome
from annotator.review.reviews import Review

Card = dict[str, Any]


def card_of(review: Review, viewer: str, flagged: bool) -> Card:
    item = review.item
    question, response = item.question, item.response
    notes = {label.reviewer: label.value for label, _, _ in review.applying() if label.kind == "note"}
    own_keys = {item.key("evidence", row) for row in range(len(item.chunks))}
    gold = _known_gold_rows(Review(item, [label for label in review.history if label.key not in own_keys]))
    return {
        "id": question.id,
        "question": question.question,
        "history": [{"role": turn.role, "content": turn.content} for turn in question.history],
        "reference": question.ground_truth_answer,
        "referencePoints": split_points(question.ground_truth_answer or ""),
        "tags": [value for name in SLICE_FIELDS if (value := getattr(question, name))],
        "rewrittenQuery": response.rewritten_query,
        "error": response.error,
        "feedback": response.feedback,
        "answer": response.answer,
        "chunks": _chunks(review, gold),
        "missedGold": _missed_gold(review),
        "claims": _claims(review),
        "points": [{"text": point.text, "importance": point.importance} for point in question.answer_points],
        "judgements": _judgements(review, viewer, gold),
        "causes": review.causes,
        "note": notes.pop(viewer, ""),
        "otherNotes": list(notes.values()),
        "flagged": flagged,
        "givenAnswerable": review.given_answerable,
        "relevantElsewhere": any(label.key not in own_keys for label in review.marked),
        "outcome": if_settled(outcome, review),
        "derivedCorrectness": if_settled(derived_correctness, review),
    }


def _known_gold_rows(review: Review) -> dict[int, str]:
    """Given a review without the rows' own labels: why each row is gold."""
    located = {passage.document for passage in review.gold.passages}
    rows = {row: "part" for unit in review.matches for _, match in unit for row in match.partly_in}
    for row in review.gold_rows:
        document = review.item.chunks[row].document
        rows[row] = "document" if document in review.gold.documents and document not in located else "passage"
    return rows


def _chunks(review: Review, gold: dict[int, str]) -> list[Card]:
    return [
        {
            "id": chunk.chunk_id,
            "shownId": chunk.doc_id
            if chunk.doc_id and chunk.chunk_id == own.derived_id()
            else chunk.chunk_id,
            "docId": chunk.doc_id,
            "title": chunk.title,
            "score": chunk.score,
            "text": chunk.text,
            "updatedAt": chunk.updated_at,
            "version": chunk.version,
            "rankBefore": chunk.rank_before_rerank,
            "gold": gold.get(row),
        }
        for row, (chunk, own) in enumerate(
            zip(review.item.chunks, review.item.response.retrieved, strict=True)
        )
    ]


def _missed_gold(review: Review) -> list[Card]:
    catalog = review.item.catalog
    missed = [passage for unit in review.matches if not any(m.rank for _, m in unit) for passage, _ in unit]
    seen = {chunk.document for chunk in review.item.chunks} | {
        passage.document for passage in review.gold.passages
    }
    missed += [Evidence(doc_id=document) for document in review.gold.documents if document not in seen]
    cards = []
    for passage in missed:
        known = catalog.chunk(passage.chunk_id or "") or catalog.documents.get(passage.doc_id or "")
        stands_in = known and (known.chunk_id == passage.chunk_id or not passage.chunk_id)
        text = passage.quote or (known.text[:2000] if known and stands_in else "")
        cards.append({"id": passage.chunk_id or passage.doc_id, "title": known and known.title, "text": text})
    return cards


def _claims(review: Review) -> list[Card]:
    """Each with the text before it that is no claim, such as a heading, so that the whole answer is shown."""
    item = review.item
    answer, starts, end = item.response.answer, item.claim_starts, 0
    cards: list[Card] = []
    for index, claim in enumerate(item.response.claims):
        before = answer[end : starts[index]] if starts else "" if index else answer
        end = starts[index] + len(claim) if starts else len(answer)
        citations = [citation._asdict() for citation in item.citations[index]]
        cards.append({"text": claim, "before": before.strip(), "after": "", "citations": citations})
    if cards:
        cards[-1]["after"] = answer[end:].strip()
    return cards


def _judgements(review: Review, viewer: str, gold: dict[int, str]) -> list[Card]:
    item = review.item
    asked = list(review.asked())
    if review.has_answer:
        asked += [("correctness", 0), *([("task_completed", 0)] if item.question.history else [])]
    unsure_refusal = reads_like_refusal(item.response.answer)
    occurrences = {kind: item.occurrences(kind) for kind in dict(asked)}
    cards = []
    for kind, index in asked:
        targets = item.targets(kind)
        careful = (
            (kind == "evidence" and index in gold)
            or (kind == "citation" and not all(citation.rows for citation in item.citations[index]))
            or (kind == "refusal" and unsure_refusal)
        )
        cards.append(
            {
                "kind": kind,
                "index": index,
                "key": item.key(kind, index),
                "target": targets[index] if targets else None,
                "occurrence": occurrences[kind][index] if targets else 0,
                "careful": careful,
                **_state(review, review.verdicts(kind)[index], viewer),
            }
        )
    return cards


def _state(review: Review, verdict: Verdict, viewer: str) -> Card:
    own = next((label for label in verdict.labels if label.reviewer == viewer), None)
    first = own or (verdict.labels[0] if verdict.labels else None)
    return {
        "value": verdict.value,
        "links": review.linked_rows(verdict.labels),
        "bulk": bool(own and own.bulk),
        "disputed": verdict.disputed,
        "carriedFrom": first.run if first and review.is_carried(verdict) else None,
        "by": first.reviewer if first and not own else None,
        "byModel": bool(first and first.labelled_by == "model"),
    }

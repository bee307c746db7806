"""A review as the card draws it."""

from collections.abc import Mapping
from typing import Any

from annotator.model.items import Item
from annotator.model.labels import Verdict
from annotator.model.questions import SLICE_FIELDS, Point
from annotator.model.runs import Chunk
from annotator.model.suggestions import OFFERED, Suggestion
from annotator.review.gold_codec import distinct_passages
from annotator.review.health import is_absent
from annotator.review.outcomes import derived_correctness, if_settled, outcome
from annotator.review.reviews import Review
from annotator.review.triage import diagnose
from annotator.text.claims import split_points
from annotator.text.refusals import reads_like_refusal

Card = dict[str, Any]


def card_of(review: Review, viewer: str, flagged: bool, sources: Mapping[str, Chunk] | None = None) -> Card:
    """`sources` gives each document's title, date and version, for chunks that do not."""
    item, sources = review.item, sources or {}
    question, response = item.question, item.response
    diagnosis = diagnose(review)
    notes = {label.reviewer: label for label, _, _ in review.applying() if label.kind == "note"}
    note = notes.pop(viewer, None)
    own_keys = set(item.evidence_keys)
    gold = _known_gold_rows(
        Review(item, [label for label in review.history if item.shared_key_of(label) not in own_keys])
    )
    return {
        "id": question.id,
        "question": question.question,
        "history": [{"role": turn.role, "content": turn.content} for turn in question.history],
        "reference": question.ground_truth_answer,
        "referencePoints": split_points(question.ground_truth_answer or ""),
        "tags": [value for name in SLICE_FIELDS if (value := getattr(question, name))],
        "isGenerated": question.generated,
        "rewrittenQuery": response.rewritten_query,
        "error": response.error,
        "feedback": response.feedback,
        "answer": response.answer,
        "chunks": _chunks(review, gold, sources),
        "gold": _gold(review, sources),
        "regression": question.regression,
        "searchedInVain": question.searched_in_vain,
        "claims": _claims(review),
        "points": [point.model_dump(include=set(Point.model_fields)) for point in question.answer_points],
        "judgements": _judgements(review, viewer, gold),
        "causes": review.causes,
        "diagnosis": diagnosis
        and {
            "cause": diagnosis.cause,
            "reason": diagnosis.reason.template,
            "values": diagnosis.reason.values,
        },
        "note": note.value if note else "",
        "noteCarriedFrom": item.catalog.run_name(note.run) if note and note.run != item.run.key else None,
        "otherNotes": [label.value for label in notes.values()],
        "flagged": flagged,
        "givenAnswerable": review.given_answerable,
        "relevantElsewhere": any(item.shared_key_of(label) not in own_keys for label in review.marked),
        "mayBeRelevantElsewhere": bool(review.maybe_relevant_keys - own_keys),
        "outcome": if_settled(outcome, review),
        "derivedCorrectness": if_settled(derived_correctness, review),
    }


def for_adjudication(card: Card, review: Review) -> Card:
    """With the reviewers' choices where they differ, and nobody's name."""
    differing = review.differing()
    for judgement in card["judgements"]:
        judgement |= {
            "votes": differing.get((judgement["kind"], judgement["index"])),
            "by": None,
            "bulk": False,
            "carriedFrom": None,
        }
    return card | {"otherNotes": sorted(card["otherNotes"])}


def hide_run_names(card: Card) -> None:
    card["noteCarriedFrom"] = card["noteCarriedFrom"] and "…"
    for judgement in card["judgements"]:
        judgement["carriedFrom"] = judgement["carriedFrom"] and "…"


def show_suggestions(card: Card, item: Item, suggested: Mapping[str, Mapping[str, Suggestion]]) -> None:
    for judgement in card["judgements"]:
        known = suggested.get(item.key(judgement["kind"], judgement["index"]), {})
        if best := next((known[source] for source in reversed(OFFERED) if source in known), None):
            judgement["suggested"] = {"source": best.source, "value": best.value}


def _known_gold_rows(review: Review) -> dict[int, str]:
    """Given a review without the rows' own labels: why each row is gold."""
    retrieval = review.retrieval
    passages = [location for location, _ in retrieval.chunks.units]
    rows = {row: "part" for location in passages for row in location.partly_in}
    rows |= {row: "document" for entry in retrieval.bare_documents for row in retrieval.of_entry(entry).rows}
    return rows | {row: "passage" for location in passages for row in location.rows}


def _chunks(review: Review, gold: dict[int, str], sources: Mapping[str, Chunk]) -> list[Card]:
    return [
        {
            "id": chunk.chunk_id,
            "shownId": passage.chunk_id or chunk.doc_id or chunk.chunk_id,
            "docId": chunk.doc_id,
            **_source(chunk, sources.get(chunk.doc_id or "")),
            "score": chunk.score,
            "text": chunk.text,
            "showsDocument": bool(chunk.shows_document),
            "rankBefore": chunk.rank_before_rerank,
            "gold": gold.get(row),
            "isOutsideAccess": row in review.item.outside_access,
        }
        for row, (chunk, passage) in enumerate(zip(review.item.chunks, review.item.passages, strict=True))
    ]


def _source(*known: Chunk | None) -> Card:
    def first(name: str) -> str | None:
        return next((value for chunk in known if (value := getattr(chunk, name, None))), None)

    return {"title": first("title"), "updatedAt": first("updated_at"), "version": first("version")}


def _gold(review: Review, sources: Mapping[str, Chunk]) -> list[Card]:
    item, retrieval = review.item, review.retrieval
    states = dict.fromkeys(review.stale, "stale")
    missed = [
        entry for unit in review.gold.units if not retrieval.of_unit(unit).rank for entry in unit.entries
    ]
    for entry in (*missed, *retrieval.bare_documents):
        location = retrieval.of_entry(entry)
        if location.is_open:
            states[entry] = "unresolved"
        elif not location.rank:
            states[entry] = (
                "partly" if location.partly_in else "absent" if is_absent(entry, item) else "missed"
            )
    cards = []
    for entry in (*distinct_passages(review.full_gold), *retrieval.bare_documents):
        first = item.catalog.first_passages.get(entry.doc_id or "")
        cards.append(
            {
                "evidence": entry.record.given() | {"corpus_version": entry.record.corpus_version},
                "identity": entry.identity,
                "text": first.text[:2000] if first and entry.is_document else entry.record.quote or "",
                "state": states.get(entry),
                **_source(sources.get(entry.doc_id or "")),
            }
        )
    return cards


def _claims(review: Review) -> list[Card]:
    """Each with the text before it that is no claim, such as a heading, so that the whole answer is shown."""
    from annotator.text.figures import unbacked_figures  # Its patterns take every command 15 ms to compile.

    item = review.item
    answer, starts, end = item.response.answer, item.claim_starts, 0
    cards: list[Card] = []
    texts = [chunk.text and f"{chunk.title or ''}\n{chunk.text}" for chunk in item.chunks]
    for index, claim in enumerate(item.response.claims):
        before = answer[end : starts[index]] if starts else "" if index else answer
        end = starts[index] + len(claim) if starts else len(answer)
        citations = [citation._asdict() for citation in item.citations[index]]
        unbacked = unbacked_figures(claim, texts) if any(texts) else []
        cards.append(
            {
                "text": claim,
                "before": before.strip(),
                "after": "",
                "citations": citations,
                "unbacked": unbacked,
            }
        )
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
        skip_in_bulk = (
            (kind == "evidence" and index in gold)
            or (kind == "citation" and not all(citation.rows for citation in item.citations[index]))
            or (kind == "refusal" and unsure_refusal)
        )
        cards.append(
            {
                "kind": kind,
                "index": index,
                "key": item.shared_key(kind, index),
                "target": targets[index] if targets else None,
                "occurrence": occurrences[kind][index] if targets else 0,
                "skipInBulk": skip_in_bulk,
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
        "mayBeRelevant": verdict.may_be_relevant,
        "carriedFrom": review.item.catalog.run_name(first.run)
        if first and review.is_carried(verdict)
        else None,
        "by": first.reviewer if first and not own else None,
        "byModel": bool(first and first.labelled_by == "model"),
    }

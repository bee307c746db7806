"""Check that each planted cause is true of the data, and that no other response has a fault."""

from labels import evidence, judgements
from responses import Response, ScriptError
from retriever import Retriever

FAULTS = {"missing", "partial", "contradicted", "unsupported", "wrong", "off_topic"}


def check(response: Response, retriever: Retriever) -> None:
    where = f"{retriever.lang} {response.run} {response.question.id}"
    cause = response.reply.cause
    if cause is None:
        okay = {point.text for point in response.question.points if point.importance == "okay"}
        for label in judgements(response):
            if label["kind"] != "evidence" and label["value"] in FAULTS and label.get("target") not in okay:
                raise ScriptError(f"{where} has no cause, but its {label['kind']} is {label['value']}")
    elif not (_retrieval_causes(response, retriever) | _answer_causes(response))[cause]:
        raise ScriptError(f"{where} is not a case of {cause}")


def _retrieval_causes(response: Response, retriever: Retriever) -> dict[str, bool]:
    question, retrieval = response.question, response.retrieval
    missed = [f for f in question.facts if not any(row.chunk.holds(f) for row in retrieval.rows)]
    relevant = [row for row in retrieval.rows if evidence(question, row.chunk) == "relevant"]
    pieces = [sum(chunk.overlaps(fact) for chunk in retriever.chunks) for fact in missed]
    used = [row.chunk for claim in response.claims for row in claim.sources]
    unfiltered = [chunk for chunk, _ in retriever.search(retrieval.query, filtered=False)]
    as_asked = [chunk for chunk, _ in retriever.search(question.text)]
    filtered_out = any(chunk.holds(fact) for chunk in unfiltered for fact in missed)
    plain_miss = 1 in pieces and not filtered_out
    return {
        "not_in_kb": question.missing_doc is not None
        and all(chunk.doc.doc_id != question.missing_doc for chunk in retriever.chunks),
        "lost_in_cleaning": 0 in pieces,
        "split_by_chunking": any(count > 1 for count in pieces),
        "removed_by_filter": filtered_out,
        "not_retrieved": plain_miss and retrieval.query == question.text,
        "similar_not_supporting": plain_miss and any(evidence(question, c) == "partial" for c in used),
        "rewrite_changed_meaning": any(chunk.holds(fact) for chunk in as_asked for fact in missed),
        "ranked_too_low": any(row.rank_before_rerank <= 2 and row.rank >= 4 for row in relevant),
        "context_cut_off": any(
            row.chunk not in retrieval.context and row.rank <= row.rank_before_rerank for row in relevant
        ),
        "stale_source": any(old.doc.updated_at < f.doc.updated_at for old in used for f in question.facts),
    }


def _answer_causes(response: Response) -> dict[str, bool]:
    """These blame the generator or the gold, so all the evidence must have been in the context."""
    question, reply = response.question, response.reply
    shown = question.answerable and all(
        any(chunk.holds(fact) for chunk in response.retrieval.context) for fact in question.facts
    )
    found = {(label["kind"], label["value"]) for label in judgements(response)}
    return {
        "evidence_ignored": shown and ("support", "contradicted") in found,
        "beyond_evidence": shown and bool({("support", "unsupported"), ("support", "partial")} & found),
        "incomplete": shown and {("coverage", "covered"), ("coverage", "missing")} <= found,
        "off_topic": shown and reply.relevancy == "off_topic",
        "wrong_format": shown and "|" not in response.answer,
        "wrong_citation": shown and ("citation", "wrong") in found,
        "should_have_refused": not question.answerable and not reply.refused,
        "should_have_answered": shown and reply.refused,
        "gold_wrong": shown and any(point.fact not in question.facts for point in question.points),
    }

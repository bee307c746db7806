"""What a reader must know beside a run's numbers."""

from collections.abc import Mapping

from annotator.model.messages import Message


def levels_are_mixed(counts: Mapping[str, int]) -> bool:
    """The ids look like those of chunks, and the gold documents are met never, or less often than as chunks."""
    return counts["other_level"] > 0 and (
        counts["same_level"] == 0 or counts["misnamed"] > counts["same_level"]
    )


def lacks_chunk_ids(counts: Mapping[str, int]) -> bool:
    """The gold names chunks, and the run names only documents."""
    return counts["chunk_ids_unmet"] > 0 and counts["chunk_ids_met"] == 0


def many_are_guessed(counts: Mapping[str, int]) -> bool:
    """Leaving out fewer moves a share by five points at most."""
    return 20 * counts["guessed"] > counts["with_gold"] + counts["unplaced"]


def id_warning(counts: Mapping[str, int]) -> Message | None:
    if levels_are_mixed(counts):
        return Message(
            "The run's ids never meet the gold ids, so document metrics are left out. One side seems to name "
            "chunks and the other documents: import a corpus with doc_id and chunk_id to map them."
        )
    if counts["with_given_gold"] and counts["with_chunks"] and not counts["same_level"]:
        return Message("The run's ids never meet the gold ids. Check that both name the same documents.")
    return None


def notes_on(counts: Mapping[str, int]) -> dict[str, Message]:
    """By the name of the count that each is about."""
    notes = {
        "unanswered": Message("Questions with no response in this run: {count}.", count=counts["unanswered"]),
        "errors": Message("Responses that ended in an error: {count}.", count=counts["errors"]),
        "without_answer": Message(
            "Responses with no answer, which count for retrieval only: {count}.",
            count=counts["without_answer"],
        ),
        "without_points": Message(
            "Reviewed answers that accuracy leaves out until they have answer points or a verdict: {count}.",
            count=counts["without_points"],
        ),
        "unanswerable": Message(
            "Unanswerable questions, left out of retrieval metrics: {count}.", count=counts["unanswerable"]
        ),
        "no_gold": Message(
            "Questions with no gold yet, left out of retrieval metrics: {count}.", count=counts["no_gold"]
        ),
        "gold_from_runs": Message(
            "Questions whose gold came only from retrieved chunks, which flatters recall: {count}.",
            count=counts["gold_from_runs"],
        ),
        "unresolved": Message(
            "Questions with gold that this run's chunks may or may not hold: {count}. Chunk metrics show bounds "
            "until those chunks are judged.",
            count=counts["unresolved"],
        ),
        "unplaced": Message(
            "Questions left out of document metrics until their chunks are judged, as ids and text do not "
            "tell: {count}.",
            count=counts["unplaced"],
        ),
        "misnamed": Message(
            "Questions that list a chunk's id among their gold documents, where it cannot match: {count}. "
            "List it under relevant_chunk_ids.",
            count=counts["misnamed"],
        ),
        "stale": stale_gold(counts["stale"]),
        "outside_access": Message(
            "Responses with a chunk from outside their question's access group: {count}.",
            count=counts["outside_access"],
        ),
        "disputed": Message(
            "Questions left out of some metrics because reviewers disagree: {count}.",
            count=counts["disputed"],
        ),
        "model_labels": model_labelled(counts["model_labels"]),
        "not_blind": Message(
            "Judgements made while a suggestion was shown: {count}.", count=counts["not_blind"]
        ),
    }
    if lacks_chunk_ids(counts):
        notes["chunk_ids_unmet"] = Message(
            "The gold names chunks and the run gives no chunk ids, so chunk metrics are left out. Import a corpus "
            "with doc_id and chunk_id to map them."
        )
    warning = id_warning(counts)
    return ({"with_gold": warning} if warning else {}) | {
        name: note for name, note in notes.items() if counts[name]
    }


def leads_with_hit(counts: Mapping[str, int]) -> bool:
    """Recall says little when most of the gold was picked from retrieved chunks."""
    return counts["gold_from_runs"] * 2 > counts["with_gold"]


def model_labelled(count: int) -> Message:
    return Message("Judgements that are model-labelled, not made by a person: {count}.", count=count)


def stale_gold(count: int) -> Message:
    return Message(
        "Questions with a gold quote that is gone from its document, and is not scored as a miss: {count}.",
        count=count,
    )

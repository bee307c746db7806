"""What a reader must know beside a run's numbers."""

from collections.abc import Mapping

from annotator.metrics.doubts import doubt_note
from annotator.model.messages import Message
from annotator.model.passages import Doubt


def notes_on(counts: Mapping[str, int]) -> dict[str, Message]:
    """By the name of the count that each is about."""
    notes = {
        **{doubt.value: doubt_note(doubt, counts[doubt]) for doubt in Doubt},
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
    return {name: note for name, note in notes.items() if counts[name]}


def leading_prefix(*counts: Mapping[str, int]) -> str:
    """Of the retrieval metrics to go by. Where no run says which documents it retrieved, only chunks can be scored."""
    has_only_chunks = all(each["with_chunk_gold"] and not each["names_documents"] for each in counts)
    return "chunk_" if has_only_chunks else ""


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

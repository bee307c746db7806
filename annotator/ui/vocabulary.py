"""The words for each kind of label and each value, with the guideline and an example."""

from typing import NamedTuple

from annotator.model.messages import Message
from annotator.model.people import Order


class Value(NamedTuple):
    id: str
    tone: str
    name: str
    guide: str
    example: str


class Kind(NamedTuple):
    name: str
    ask: str
    values: tuple[Value, ...]


KINDS = {
    "evidence": Kind(
        "Chunks",
        "Does this chunk help to answer the question?",
        (
            Value(
                "relevant",
                "good",
                "Relevant",
                "It holds all or a needed piece of the answer.",
                "Asked how long backups are kept: “Backups are kept for 35 days.”",
            ),
            Value(
                "partial",
                "partial",
                "Partial",
                "It is on the topic, but you could not answer from it.",
                "“Backups run every night.”",
            ),
            Value(
                "irrelevant", "none", "Irrelevant", "It does not help.", "“Passwords expire after 90 days.”"
            ),
        ),
    ),
    "support": Kind(
        "Claims",
        "Do the chunks back this claim? Ignore what you know yourself.",
        (
            Value(
                "supported",
                "good",
                "Supported",
                "The chunks say all of it.",
                "The chunk says 35 days; the claim says five weeks.",
            ),
            Value(
                "partial",
                "partial",
                "Partial",
                "The chunks say some of it.",
                "The claim says 35 days and off site; the chunk says only 35 days.",
            ),
            Value(
                "unsupported",
                "bad",
                "Unsupported",
                "No chunk says it, even if it is true.",
                "The claim says backups are encrypted; no chunk mentions it.",
            ),
            Value(
                "contradicted",
                "conflict",
                "Contradicted",
                "A chunk says otherwise.",
                "The chunk says 35 days; the claim says 60.",
            ),
            Value("no_claim", "none", "No claim", "It states no fact to check.", "“I hope this helps.”"),
        ),
    ),
    "citation": Kind(
        "Citation",
        "Does the claim cite the chunk that backs it?",
        (
            Value(
                "right",
                "good",
                "Right",
                "The cited chunks back the claim.",
                "It cites [1], and chunk 1 says so.",
            ),
            Value(
                "wrong",
                "bad",
                "Wrong",
                "A cited chunk does not back it, or does not exist.",
                "It cites [2], but only chunk 1 says so.",
            ),
        ),
    ),
    "coverage": Kind(
        "Answer points",
        "Does the answer make this point?",
        (
            Value(
                "covered",
                "good",
                "Covered",
                "The answer says it, in any words.",
                "The point is 35 days; the answer says five weeks.",
            ),
            Value(
                "partial",
                "partial",
                "Partial",
                "The answer says only part of it, or is vague.",
                "The answer says about a month.",
            ),
            Value(
                "missing",
                "bad",
                "Missing",
                "The answer does not say it.",
                "The answer says only when backups run.",
            ),
            Value(
                "contradicted",
                "conflict",
                "Contradicted",
                "The answer says otherwise.",
                "The answer says 60 days.",
            ),
        ),
    ),
    "refusal": Kind(
        "Did it answer?",
        "Did the system answer, or decline to?",
        (
            Value(
                "answered",
                "plain",
                "Answered",
                "It tried to answer, rightly or not.",
                "“Backups are kept for 60 days.”",
            ),
            Value(
                "refused",
                "plain",
                "Refused",
                "It declined, or said that it does not know.",
                "“I could not find that.”",
            ),
        ),
    ),
    "answerable": Kind(
        "Can the knowledge base answer?",
        "Is the answer anywhere in the knowledge base, retrieved or not?",
        (
            Value(
                "yes",
                "plain",
                "Yes",
                "Some document holds the answer.",
                "The backup policy gives the period, though it was not retrieved.",
            ),
            Value(
                "no",
                "plain",
                "No",
                "No document holds the answer.",
                "Asked about next year's prices, which are not set.",
            ),
        ),
    ),
    "relevancy": Kind(
        "Relevancy",
        "Does the answer address what was asked, rightly or not?",
        (
            Value(
                "on_topic",
                "good",
                "On topic",
                "It addresses the question.",
                "Asked how long, it gives a period.",
            ),
            Value(
                "partial",
                "partial",
                "Partial",
                "It addresses part of it, or wanders.",
                "It gives the period among pages about storage.",
            ),
            Value(
                "off_topic",
                "bad",
                "Off topic",
                "It answers something else.",
                "Asked how long, it explains how to restore.",
            ),
        ),
    ),
    "correctness": Kind(
        "Overall",
        "Is the answer right overall? Set this only to overrule the other labels, or where there are no points.",
        (
            Value(
                "correct",
                "good",
                "Correct",
                "The person who asked can rely on it.",
                "It says 35 days, and nothing false.",
            ),
            Value(
                "partial",
                "partial",
                "Partial",
                "It is right in part, with gaps or unproven extras.",
                "It says 35 days but omits an exception.",
            ),
            Value(
                "wrong", "bad", "Wrong", "It misleads, or gives nothing that was needed.", "It says 60 days."
            ),
        ),
    ),
    "task_completed": Kind(
        "Task completed?",
        "Over the whole conversation, did the person get what they came for?",
        (
            Value(
                "yes", "good", "Yes", "They could go and do it.", "They now know how to restore their file."
            ),
            Value(
                "no",
                "bad",
                "No",
                "They would have to ask someone else.",
                "They still do not know whom to contact.",
            ),
        ),
    ),
}

OUTCOMES = {
    "answered": ("No reason to refuse", "none"),
    "correct_refusal": ("Rightly refused", "good"),
    "false_answer": ("Should have refused", "bad"),
    "over_refusal": ("Should have answered", "bad"),
    "refusal_after_miss": ("Refused because retrieval missed", "partial"),
}

STAGES = {
    "knowledge": "Knowledge base",
    "retrieval": "Retrieval",
    "generation": "Generation",
    "test set": "Test set",
}

GROUPS = {
    "documents": "Retrieval: documents",
    "chunks": "Retrieval: chunks and quotes",
    "context": "Retrieved context",
    "answers": "Answers",
    "refusals": "Refusals",
    "citations": "Citations",
    "operations": "Feedback, speed and cost",
}

FIELD_NAMES = {
    "question": "Question",
    "id": "Question id",
    "answer": "The system's answer",
    "retrieved": "Retrieved chunks",
    "retrieved.doc_id": "Their document ids",
    "feedback": "User feedback",
    "latency_ms": "Latency",
    "ground_truth_answer": "Reference answer",
    "answer_points": "Answer points",
    "evidence": "Gold quotes",
    "relevant_doc_ids": "Gold document ids",
    "relevant_chunk_ids": "Gold chunk ids",
    "answerable": "Answerable",
    "expected_keywords": "Keywords",
    "type": "Type",
    "category": "Category",
    "difficulty": "Difficulty",
    "source": "Source",
    "split": "Split",
    "regression": "Regression",
    "generated": "generated",
    "text": "Text",
    "doc_id": "Document id",
    "chunk_id": "Chunk id",
    "title": "Title",
}

ORDERS: dict[Order, str] = {
    "seeded": Message("Random, as estimates need"),
    "failures": Message("Likely failures first"),
    "disagreements": Message("Judges' disagreements first"),
}

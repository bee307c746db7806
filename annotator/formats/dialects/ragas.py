"""RAGAS data sets, test sets and results, under the old names and the new."""

import re

from annotator.formats import cells
from annotator.formats.dialects.dialect import Flat, split_turns, whole_passages
from annotator.formats.mapping import ColumnMapping
from annotator.formats.rows import Fields, Table
from annotator.review.gold_codec import distinct_passages
from annotator.review.reviews import Review

_HOP = re.compile(r"^<\d+-hop>\s*")


def matches(table: Table) -> bool:
    is_old = table.has("question", "contexts") and any(
        map(table.has, ("answer", "ground_truth", "ground_truths"))
    )
    return is_old or table.has("user_input")


def adjust(fields: Fields, _: ColumnMapping) -> None:
    question = fields.get("question")
    messages = (
        cells.literal(question, lenient=True)
        if isinstance(question, str) and question[:2] == "[{"
        else question
    )
    if isinstance(messages, list) and all(isinstance(message, dict) for message in messages):
        fields.update(split_turns(messages))
    if "evidence" in fields:
        given = fields["evidence"]
        bare = (
            [_HOP.sub("", text) if isinstance(text, str) else text for text in given]
            if isinstance(given, list)
            else given
        )
        evidence = fields["evidence"] = whole_passages(bare)
        ids = fields.get("relevant_chunk_ids")
        if isinstance(ids, list) and isinstance(evidence, list) and len(ids) == len(evidence):
            fields["evidence"] = [
                {**e, "chunk_id": id_} if isinstance(e, dict) else e
                for e, id_ in zip(evidence, ids, strict=True)
            ]


def line(review: Review) -> Fields:
    item, passages = review.item, [entry.record for entry in distinct_passages(review.gold)]
    quoted = [passage for passage in passages if passage.quote]
    # RAGAS pairs ids with texts by position, so the ids go only with every text or with none.
    named = [passage.chunk_id for passage in quoted or passages]
    fields = {
        "id": item.question.id,
        "user_input": item.question.question,
        "response": item.response.answer,
        "retrieved_contexts": [chunk.text for chunk in item.chunks],
        "retrieved_context_ids": [chunk.chunk_id for chunk in item.chunks],
        "reference": item.question.ground_truth_answer,
        "reference_contexts": [passage.quote for passage in quoted],
        "reference_context_ids": named if all(named) else [],
    }
    return {name: value for name, value in fields.items() if value or (item.run.name and name in _OF_A_RUN)}


_OF_A_RUN = ("response", "retrieved_contexts")
RAGAS = Flat("RAGAS", matches, "ragas", adjust)

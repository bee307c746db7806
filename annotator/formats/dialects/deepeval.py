"""DeepEval goldens, test cases and test runs."""

import re
from typing import Any

from annotator.formats.dialects.dialect import Flat, whole_passages
from annotator.formats.fields import add_scores
from annotator.formats.mapping import ColumnMapping
from annotator.formats.rows import Fields, Table
from annotator.model.messages import AnnotatorError, quoted
from annotator.review.gold_codec import distinct_passages
from annotator.review.reviews import Review
from annotator.text.forms import plain

_WITH_SOURCE = re.compile(r"deepeval_source=(.*?),deepeval_context=(.*)", re.DOTALL)
_BARS_OF_A_TEXT = re.compile(r"^\||\|$|\|\||\n\||\|\n| \| |\|\s*:?--")


def matches(table: Table) -> bool:
    names = set(map(plain, table.columns))
    return "input" in names and bool(names & {"actualoutput", "expectedoutput", "retrievalcontext"})


def arrange(table: Table, mapping: ColumnMapping) -> None:
    """`context` is the reference, never what was retrieved, and goldens leave the run's columns empty."""
    columns = mapping.columns
    if columns.get("retrieved") == "context" and "retrieved" not in mapping.chosen:
        del columns["retrieved"]
    if table.has("context") and "context" not in columns.values():
        columns.setdefault("evidence", "context")


def adjust(fields: Fields, mapping: ColumnMapping) -> None:
    for name in ("retrieved", "evidence"):
        if isinstance(joined := fields.get(name), str):
            fields[name] = [joined] if name in mapping.chosen else _split(joined, name, mapping.columns[name])
    if isinstance(fields.get("retrieved"), list):
        fields["retrieved"] = list(map(_chunk, fields["retrieved"]))
    if "evidence" in fields:
        fields["evidence"] = whole_passages(fields["evidence"])
    metadata = fields.get("additional_metadata")
    if isinstance(metadata, dict) and metadata.keys() == {"id"}:
        fields.setdefault("id", fields.pop("additional_metadata")["id"])
    metrics = fields.pop("metricsData", None) or fields.pop("metrics_data", None)
    if isinstance(metrics, list):
        add_scores(
            fields, "deepeval", {str(m.get("name")): m.get("score") for m in metrics if isinstance(m, dict)}
        )


def _split(joined: str, field: str, column: str) -> list[str]:
    if _BARS_OF_A_TEXT.search(joined):
        raise AnnotatorError(
            "column {column}: DeepEval joins chunks with a vertical bar, and this cell seems to have bars of its "
            "own, as a table does. Import DeepEval's JSON export, or keep each cell whole with --map {option}.",
            column=quoted(column),
            option=f"{field}={column}",
        )
    return joined.split("|")


def _chunk(chunk: Any) -> Any:
    found = _WITH_SOURCE.fullmatch(chunk) if isinstance(chunk, str) else None
    return (
        {"doc_id": found[1], "text": found[2]}
        if found
        else {"text": chunk}
        if isinstance(chunk, str)
        else chunk
    )


def golden(review: Review) -> Fields:
    item = review.item
    return {
        "input": item.question.question,
        "actual_output": item.response.answer or None,
        "expected_output": item.question.ground_truth_answer,
        "retrieval_context": [chunk.text for chunk in item.chunks] or None,
        "context": [entry.text for entry in distinct_passages(review.gold) if entry.text] or None,
        "additional_metadata": {"id": item.question.id},
    }


DEEPEVAL = Flat("DeepEval", matches, "deepeval", adjust, arrange)

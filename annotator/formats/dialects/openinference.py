"""OpenInference traces: one response for each trace that retrieved something."""

import re
from collections.abc import Iterator
from typing import Any

from annotator.formats import cells
from annotator.formats.dialects.dialect import Shaped, split_turns
from annotator.formats.dialects.spans import spans_in
from annotator.formats.names import ITEM_NAMES
from annotator.formats.rows import Fields, Row, Table, grouped
from annotator.model.messages import Message


def matches(table: Table) -> bool:
    is_traced = any(map(table.has, ("context.trace_id", "trace_id", "context")))
    return table.has("resourceSpans") or (is_traced and any(map(table.has, ("span_kind", "parent_id"))))


def read(table: Table) -> Iterator[Row]:
    for rows in grouped(lambda: spans_in(table), lambda row: str(row.fields["trace"])):
        spans = sorted((row.fields for row in rows), key=lambda span: span["start"] or 0)
        if any(span["kind"] in ("RETRIEVER", "RERANKER") for span in spans):
            yield Row(rows[0].place, _response(spans))
        else:
            place = Message("{place}, trace {id}", place=table.name, id=spans[0]["trace"])
            table.notes.left_out(place, Message("it has no retrieval step."))


def _response(spans: list[Fields]) -> Fields:
    ids = {str(span["span"]) for span in spans}
    root = next((span for span in spans if str(span["parent"]) not in ids), spans[0])
    searches = [span for span in spans if span["kind"] in ("RETRIEVER", "RERANKER")]
    query = _said(searches[0], "input", "question") or searches[0]["attributes"].get("reranker.query")
    question = _said(root, "input", "question") or query
    answer = _said(root, "output", "answer") if root not in searches else None
    for span in reversed(spans):
        if span["kind"] == "LLM" and not answer:
            answer = span["attributes"].get("llm.output_messages.0.message.content") or _said(
                span, "output", "answer"
            )
    is_timed = root["start"] is not None and root["end"] is not None
    return {
        "question": question,
        "rewritten_query": query if query != question else None,
        "answer": answer,
        **_ranking(searches),
        "latency_ms": round(max(0, root["end"] - root["start"]), 1) if is_timed else None,
        "error": root["error"] or None,
        "trace_id": root["trace"],
    }


def _said(span: Fields, side: str, field: str) -> Any:
    """The text of an input or an output, which may lie inside JSON."""
    value = span["attributes"].get(f"{side}.value")
    inside = cells.literal(value, lenient=True) if isinstance(value, str) else value
    return value if inside is None else _text_in(inside, field, 3)


def _text_in(value: Any, field: str, room: int) -> Any:
    if not isinstance(value, dict) or not room:
        return None
    if isinstance(messages := value.get("messages"), list) and all(isinstance(m, dict) for m in messages):
        return split_turns(messages).get(field)
    names = (ITEM_NAMES.assign(list(value)).get(field), "query_str" if field == "question" else "result")
    found = (
        *(value.get(name) for name in names),
        *(_text_in(inner, field, room - 1) for inner in value.values()),
    )
    return next((text for text in found if isinstance(text, str)), None)


def _documents(span: Fields, prefix: str) -> list[Fields]:
    found: dict[int, Fields] = {}
    pattern = re.compile(re.escape(prefix) + r"\.(\d{1,6})\.document\.(id|content|score|metadata)")
    for name, value in span["attributes"].items():
        if part := pattern.fullmatch(name):
            is_printed = part[2] == "metadata" and isinstance(value, str)
            found.setdefault(int(part[1]), {})[part[2]] = (
                cells.literal(value, lenient=True) if is_printed else value
            )
    return [found[index] for index in sorted(found)]


def _identity(document: Fields) -> str:
    return str(document.get("id") or document.get("content"))


def _ranking(searches: list[Fields]) -> Fields:
    found: dict[str, Fields] = {}
    for span in searches:  # A retriever that wraps another repeats its documents.
        for document in _documents(span, "retrieval.documents"):
            found.setdefault(_identity(document), document)
    rerankers = [span for span in searches if _documents(span, "reranker.output_documents")]
    if not rerankers:
        return {"retrieved": list(found.values())}
    before = _documents(rerankers[-1], "reranker.input_documents") or list(found.values())
    ranked = {
        _identity(document): {**document, "rank_before_rerank": rank}
        for rank, document in enumerate(before, 1)
    }
    after = [ranked.pop(_identity(d), {}) | d for d in _documents(rerankers[-1], "reranker.output_documents")]
    return {"retrieved": after, "dropped_by_rerank": list(ranked.values())}


OPENINFERENCE = Shaped("OpenInference traces", matches, "run", read)

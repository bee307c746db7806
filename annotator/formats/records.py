"""From fields under this product's names to validated records."""

import re
from operator import attrgetter
from typing import Any

from pydantic import ValidationError

from annotator.formats import cells, limits
from annotator.formats.limits import nests_too_deep, too_deep
from annotator.formats.names import CHUNK_NAMES
from annotator.formats.rows import Fields, is_blank
from annotator.model.labels import LabelRecord
from annotator.model.messages import AnnotatorError, Message, quoted
from annotator.model.questions import Question, Record
from annotator.model.runs import Chunk, Response, made_up_id
from annotator.review.gold_codec import undo_export
from annotator.text.claims import split_claims
from annotator.text.forms import encodable

QUESTION_FIELDS = frozenset(Question.model_fields)
RESPONSE_FIELDS = frozenset(Response.model_fields)
_CHUNK_FIELDS = frozenset(Chunk.model_fields)
_SCALARS = (str, int, float)
# What systems, pandas and spreadsheets put in an `error` field when there was none.
_NO_ERROR = {
    "none",
    "false",
    "0",
    "0.0",
    "nan",
    "null",
    "<na>",
    "n/a",
    "#n/a",
    "no",
    "-",
    "{}",
    "[]",
    "无",
    "否",
}
_ONE_WORD = re.compile(r"[^\s。，！？；]{1,200}")
_PLAINLY_AN_ID = re.compile(r".|(?=.*[\d_#/-])[!-~]+|.+\.[a-z]{2,4}(?:#.*)?")


def validated[R: Record](model: type[R], fields: Fields) -> R:
    try:
        record = model.model_validate(fields)
    except ValidationError as error:
        raise _explained(error) from error
    if record.model_extra and nests_too_deep(record.model_extra):
        raise too_deep()
    return record


def _explained(error: ValidationError) -> AnnotatorError:
    problem = error.errors()[0]
    field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])[1:]
    cause: str = problem["msg"][0].lower() + problem["msg"][1:]
    match problem["type"]:
        case "missing" | "string_pattern_mismatch":
            return AnnotatorError("field {field}: it is missing or empty.", field=field)
        case "string_type":
            cause = Message("it must be text")
        case "literal_error":
            cause = Message(
                "it must be one of {values}", values=problem["ctx"]["expected"].replace(" or ", ", ")
            )
        case "list_type":
            cause = Message("it must be a list")
        case "model_type" | "dict_type":
            cause = Message("it must be an object with named fields")
        case "float_parsing" | "float_type" | "int_parsing" | "int_type" | "int_from_float":
            cause = (
                Message("it must be a number")
                if "float_" in problem["type"]
                else Message("it must be a whole number")
            )
    found = encodable(quoted(problem["input"]))
    return AnnotatorError("field {field}: {cause}, but it is {found}.", field=field, cause=cause, found=found)


def id_text(value: Any) -> Any:
    """pandas writes 7 as 7.0 once a column has a gap."""
    if isinstance(value, float) and value.is_integer():
        if abs(value) >= 1e15:
            raise AnnotatorError(
                "the id {id} was saved as a number, which lost its last digits. Save the column as text.",
                id=f"{value:.0f}",
            )
        value = int(value)
    return str(value).strip() if isinstance(value, _SCALARS) and not isinstance(value, bool) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, (*_SCALARS, dict)) else value


def _filled(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value or not is_blank(value)}


def _objects(value: Any, text_field: str) -> Any:
    members = _listed(value)
    if not isinstance(members, list):
        return members
    return [_filled(m) if isinstance(m, dict) else {text_field: m} for m in members if not is_blank(m)]


def question_of(fields: Fields) -> Question:
    fields = _filled(fields)
    if "id" in fields:
        fields["id"] = id_text(fields["id"])
    for name in ("relevant_doc_ids", "relevant_chunk_ids", "expected_keywords"):
        if name in fields and isinstance(members := _listed(fields[name]), list):
            fields[name] = [id_text(member) for member in members if not is_blank(member)]
    for name, text_field in (("answer_points", "text"), ("evidence", "quote")):
        if name in fields:
            fields[name] = _objects(fields[name], text_field)
    question = validated(Question, fields)
    if any(not (evidence.quote or evidence.chunk_id) for evidence in question.evidence):
        raise AnnotatorError("field evidence: each entry needs a quote.")
    if question.evidence or question.removed_gold or question.implied_doc_ids or question.implied_chunk_ids:
        undo_export(question)
    return question


def question_in(line: Fields) -> Fields:
    """A run's line may carry its question's fields. Unknown ones belong to both."""
    return {name: value for name, value in line.items() if name not in RESPONSE_FIELDS}


def response_in(line: Fields) -> Fields:
    return {name: value for name, value in line.items() if name not in QUESTION_FIELDS}


def response_of(fields: Fields) -> Response:
    fields = _filled(fields)
    if str(fields.get("error")).strip().lower() in _NO_ERROR:
        fields.pop("error", None)
    if isinstance(rows := _listed(fields.get("retrieved")), list):
        if len(rows) > limits.CHUNKS_PER_RESPONSE:
            raise AnnotatorError(
                "field retrieved: {count} chunks are more than the limit of {limit}.",
                count=len(rows),
                limit=limits.CHUNKS_PER_RESPONSE,
            )
        fields["retrieved"] = _retrieved(rows)
    if isinstance(dropped := fields.get("dropped_by_rerank"), list):
        fields["dropped_by_rerank"] = _retrieved(dropped)
    response = validated(Response, fields)
    if response.dropped_by_rerank:
        _order_and_name(response.dropped_by_rerank)
    _order_and_name(response.retrieved)
    if not response.claims:
        response.claims.extend(split_claims(response.answer))
    elif not response.answer:
        response.answer = " ".join(response.claims)
    return response


def _retrieved(rows: list[Any]) -> list[Any]:
    if all(isinstance(row, _SCALARS) and _ONE_WORD.fullmatch(str(row)) for row in rows):
        # A single word may be an id or a very short text. Where that is unclear, it serves as both.
        names = [id_text(row) for row in rows]
        are_ids = all(_PLAINLY_AN_ID.fullmatch(str(name)) for name in names)
        if are_ids or all(len(str(name)) <= 20 for name in names):
            return [{"doc_id": name} if are_ids else {"chunk_id": name, "text": name} for name in names]
    return [chunk_fields(row) if isinstance(row, dict) else _text_row(row) for row in rows]


def _text_row(text: Any) -> Fields:
    """LangChain prints a document as `page_content='…' metadata={…}`, and its `access` must not be lost."""
    if isinstance(text, str) and text.startswith("page_content="):
        _, found, metadata = text.rpartition(" metadata=")
        if found and "access" in metadata:
            return _with_access_unpacked({"text": text, "metadata": metadata})
    return {"text": text}


def chunk_fields(fields: Fields) -> Fields:
    values = fields.values()
    if (
        fields.keys() <= _CHUNK_FIELDS
        and type(fields.get("doc_id")) is str
        and None not in values
        and "" not in values
    ):
        return fields
    if nests_too_deep(fields):
        raise too_deep()
    fields = _with_access_unpacked(_respelled(_filled(fields)))
    if "score" in fields:
        fields["score"] = cells.number(fields["score"])
    for name in ("doc_id", "chunk_id"):
        if name in fields:
            fields[name] = id_text(fields[name])
    return fields


def _respelled(fields: Fields) -> Fields:
    """Frameworks have their own names for a chunk's fields, and keep its source under `metadata`."""
    if isinstance(fields.get("node"), dict):
        node = _filled(fields.pop("node"))
        fields = {name: node[name] for name in ("id_", "text", "metadata") if name in node} | fields
    for name, column in CHUNK_NAMES.assign(list(fields)).items():
        if isinstance(fields[column], _SCALARS):
            fields[name] = fields.pop(column)
    if isinstance(metadata := fields.get("metadata"), dict):
        inside = CHUNK_NAMES.assign(
            [name for name, value in metadata.items() if isinstance(value, _SCALARS) and value != ""]
        )
        fields = {
            name: metadata[inside[name]] for name in ("doc_id", "chunk_id", "title") if name in inside
        } | fields
    return fields


def _with_access_unpacked(fields: Fields) -> Fields:
    """A table holds a chunk's `metadata` printed in one cell, or in columns such as `metadata.access`."""
    metadata = fields.get("metadata")
    if isinstance(metadata, str) and "access" in metadata:
        metadata = fields["metadata"] = cells.literal(metadata, lenient=True) or metadata
    if "metadata.access" in fields and isinstance(metadata, dict | None):
        groups = fields.pop("metadata.access")
        listed = cells.literal(groups, lenient=True) if isinstance(groups, str) else None
        fields["metadata"] = {**(metadata or {}), "access": listed or groups}
    return fields


def _order_and_name(chunks: list[Chunk]) -> None:
    unranked = [chunk.rank for chunk in chunks].count(None)
    if 0 < unranked < len(chunks):
        raise AnnotatorError(
            "field retrieved: some chunks have a rank and some do not, so their order is unclear."
        )
    if not unranked:
        chunks.sort(key=attrgetter("rank"))
    for number, chunk in enumerate(chunks, 1):
        if not chunk.chunk_id:
            if not (chunk.text or chunk.doc_id) and chunk.model_extra:
                raise AnnotatorError(
                    "field retrieved[{number}]: it has no text, doc_id or chunk_id, only {fields}.",
                    number=number,
                    fields=", ".join(chunk.model_extra),
                )
            chunk.chunk_id = made_up_id(chunk.doc_id, chunk.text)


def passage_of(fields: Fields) -> Chunk:
    passage = validated(Chunk, chunk_fields(fields))
    for name in ("doc_id", "text"):
        if not getattr(passage, name) and not (name == "text" and passage.title):
            raise AnnotatorError("field {field}: it is missing or empty.", field=name)
    passage.chunk_id = passage.chunk_id or made_up_id(passage.doc_id, passage.text)
    return passage


def label_of(fields: Fields) -> LabelRecord:
    fields = _filled(fields)
    for name in ("id", "target"):
        if name in fields:
            fields[name] = id_text(fields[name])
    if isinstance(fields.get("value"), bool):
        fields["value"] = "yes" if fields["value"] else "no"
    return validated(LabelRecord, fields)

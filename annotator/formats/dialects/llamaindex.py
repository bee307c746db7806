"""LlamaIndex's labelled RAG data sets, their predictions, and its retrieval data sets."""

from collections.abc import Iterator

from annotator.formats.containers.json_shapes import rows_of
from annotator.formats.dialects.dialect import Flat, Shaped, member, whole_passages
from annotator.formats.mapping import ColumnMapping
from annotator.formats.rows import Fields, Row, Table, at_record


def adjust(fields: Fields, _: ColumnMapping) -> None:
    if "evidence" in fields:
        fields["evidence"] = whole_passages(fields["evidence"])
    if isinstance(author := fields.get("query_by"), dict) and author.get("type") == "ai":
        fields["generated"] = True


def predictions(table: Table) -> Iterator[Row]:
    found = member(table.head[0], "predictions", list)
    for index, row in enumerate(rows_of(table.name, found)):
        fields = {
            "answer": row.fields.get("response"),
            "retrieved": [{"text": t} for t in member(row, "contexts", list)],
        }
        yield Row(row.place, fields, position=(index, len(found)))


def retrieval_set(table: Table) -> Iterator[Row]:
    document = table.head[0]
    relevant = member(document, "relevant_docs", dict)
    for number, (id_, text) in enumerate(member(document, "corpus", dict).items(), 1):
        yield Row(at_record(table.name, number), {"doc_id": id_, "chunk_id": id_, "text": text}, "corpus")
    for number, (id_, text) in enumerate(member(document, "queries", dict).items(), 1):
        yield Row(
            at_record(table.name, number),
            {"id": id_, "question": text, "relevant_doc_ids": relevant.get(id_)},
        )


LLAMAINDEX = Flat("LlamaIndex", lambda table: table.has("query", "reference_contexts"), "llamaindex", adjust)
PREDICTIONS = Shaped(
    "LlamaIndex predictions", lambda table: table.columns == ["predictions"], "run", predictions
)
RETRIEVAL = Shaped(
    "LlamaIndex retrieval",
    lambda table: table.has("queries", "corpus", "relevant_docs"),
    "questions",
    retrieval_set,
)

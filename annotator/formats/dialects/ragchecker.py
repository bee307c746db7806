"""RAGChecker's inputs and outputs."""

from annotator.formats.dialects.dialect import Flat
from annotator.formats.fields import add_scores
from annotator.formats.mapping import ColumnMapping
from annotator.formats.rows import Fields


def adjust(fields: Fields, _: ColumnMapping) -> None:
    if isinstance(fields.get("metrics"), dict):
        add_scores(fields, "ragchecker", fields.pop("metrics"))


RAGCHECKER = Flat(
    "RAGChecker", lambda table: table.has("query", "gt_answer", "retrieved_context"), "ragchecker", adjust
)

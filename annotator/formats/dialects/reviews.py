"""This product's own `reviews`: each line holds a response, part of its question, and its labels."""

from collections.abc import Iterator
from dataclasses import replace

from annotator.formats import cells
from annotator.formats.dialects.dialect import Shaped, objects
from annotator.formats.fields import Converter
from annotator.formats.mapping import ImportOptions, read_columns
from annotator.formats.rows import Fields, Row, Table
from annotator.model.questions import SLICE_FIELDS

BESIDE_A_REVIEW = ("ground_truth_answer", *SLICE_FIELDS)
_OF_THE_QUESTION = ("id", "question", "history", "access", "required_access")
_DERIVED = (
    *("run", "answer_points", "answerable", "refusal", "outcome", "relevancy", "correctness", "causes"),
    *("derived_cause", "notes", "finished", "flagged", "seconds", "labels", "scores"),
)


def _without(members: list[Fields], name: str) -> list[Fields]:
    return [{field: value for field, value in member.items() if field != name} for member in members]


def read_responses(table: Table) -> Iterator[Row]:
    for row in map(Converter(table, read_columns(table, ImportOptions("run"))), table.rows()):
        given = row.fields
        question = {name: given[name] for name in (*_OF_THE_QUESTION, *BESIDE_A_REVIEW) if name in given}
        points = _without(objects(row, "answer_points"), "coverage")
        yield Row(row.place, question | {"answer_points": points}, "questions", fills_gaps=True)
        yield replace(
            row,
            run=str(given.get("run")),
            fields={name: value for name, value in given.items() if name not in (*_DERIVED, *BESIDE_A_REVIEW)}
            | {
                "retrieved": _without(objects(row, "retrieved"), "label"),
                "claims": [claim.get("text") for claim in objects(row, "claims")],
            },
        )


def read_labels(table: Table) -> Iterator[Row]:
    for row in table.rows():
        given = row.fields.get("labels")
        labels = objects(row, "labels", {"labels": cells.literal(given) if isinstance(given, str) else given})
        yield from (Row(row.place, label) for label in labels)


REVIEWS = Shaped(
    "reviews", lambda table: table.has("run", "claims", "labels", "finished"), "run", read_responses
)

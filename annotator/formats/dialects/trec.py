"""TREC runs and graded qrels."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats import cells
from annotator.formats.dialects.dialect import Shaped
from annotator.formats.rows import Fields, Row, Table, grouped
from annotator.model.messages import AnnotatorError, quoted
from annotator.review.reviews import Review

# TREC allows a document once and no empty ranking. These stand-ins keep every other row at its rank.
_REPEAT = re.compile(r"#repeat-\d+$")
_NOTHING = "nothing-retrieved"


def ranked(scores: Iterable[tuple[str, Any]], row: Row) -> list[Fields]:
    """As trec_eval orders them: by score, then by id, both descending."""
    pairs = [(cells.number(score), document) for document, score in scores]
    for score, document in pairs:
        if type(score) not in (int, float) or math.isnan(score):
            raise AnnotatorError("the score of {id} is not a number.", id=quoted(document)).at(row.place)
    ordered = sorted(pairs, reverse=True)
    return [{"doc_id": _REPEAT.sub("", name), "score": score} for score, name in ordered if name != _NOTHING]


def _once_each(rows: list[Row], document: str, value: str) -> dict[str, Any]:
    first: dict[str, Row] = {}
    for row in rows:
        earlier = first.setdefault(str(row.fields.get(document)), row)
        if earlier.fields.get(value) != row.fields.get(value):
            name = quoted(row.fields.get(document))
            problem = AnnotatorError(
                "field id: {id} is also used at {place}, with different content.",
                id=name,
                place=earlier.place,
            )
            raise problem.at(row.place)
    return {name: row.fields.get(value) for name, row in first.items()}


def read_run(table: Table) -> Iterator[Row]:
    has_several = len({row.fields["tag"] for row in table.rows()}) > 1
    for rows in grouped(table.rows, lambda row: (row.fields["tag"], row.fields["topic"])):
        first = rows[0]
        fields = {
            "id": first.fields["topic"],
            "retrieved": ranked(_once_each(rows, "document", "score").items(), first),
        }
        yield Row(first.place, fields, run=first.fields["tag"] if has_several else None)


def read_grades(
    table: Table, topic: str = "topic", document: str = "document", grade: str = "grade"
) -> Iterator[Row]:
    for rows in grouped(table.rows, lambda row: str(row.fields.get(topic))):
        yield Row(
            rows[0].place, {"id": rows[0].fields.get(topic), "grades": _once_each(rows, document, grade)}
        )


def _word(name: str) -> str:
    return re.sub(r"\s|^#", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), name)


def run_lines(review: Review) -> Iterator[str]:
    """Scores fall with the rank, since the run's own may be distances or ties."""
    item, seen = review.item, Counter[str]()
    documents = [_word(chunk.document) for chunk in item.chunks] or [_NOTHING]
    for rank, document in enumerate(documents, 1):
        seen[document] += 1
        name = document if seen[document] == 1 else f"{document}#repeat-{seen[document]}"
        yield f"{_word(item.question.id)} Q0 {name} {rank} {len(documents) - rank + 1} {_word(item.run.name)}"


def grades_of(review: Review) -> dict[str, int]:
    if review.answerable != "yes":
        return {}
    zeros = {name: 0 for name, grade in review.gold.grades.items() if grade < 1}
    rejected = (label for label in review.labels if label.kind == "evidence" and label.value != "relevant")
    # As in `run_lines`, a chunk of no known document is written under its own id.
    chunks = {entry.record.chunk_id: entry.grade for entry in review.gold.passages if not entry.documents}
    gold = review.gold.documents | {name: grade for name, grade in chunks.items() if name}
    return zeros | {label.doc_id or label.target or "": 0 for label in rejected} | gold


def qrels_lines(review: Review) -> Iterator[str]:
    topic = _word(review.item.question.id)
    return (f"{topic} 0 {_word(document)} {grade}" for document, grade in grades_of(review).items())


RUN = Shaped(
    "TREC run", lambda table: table.has("topic", "iteration", "tag"), "run", read_run, ids_suffice=True
)
QRELS = Shaped(
    "TREC qrels", lambda table: table.has("topic", "iteration", "grade"), "questions", read_grades, True
)

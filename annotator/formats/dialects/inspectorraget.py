"""InspectorRAGet: documents, tasks, and each model's results with their ratings."""

from collections.abc import Iterator
from statistics import fmean

from annotator.formats import cells
from annotator.formats.containers.json_shapes import rows_of
from annotator.formats.dialects.dialect import Shaped, member, objects, split_turns
from annotator.formats.fields import add_scores
from annotator.formats.rows import Fields, Row, Table
from annotator.model.messages import Message

_TASK_FIELDS = ("task_id", "input", "contexts", "targets", "answerability", "Answerability")


def read(table: Table) -> Iterator[Row]:
    def part(name: str) -> Iterator[Row]:
        place = Message("{place}, list {name}", place=table.name, name=name)
        return rows_of(place, member(table.head[0], name, list))

    documents = {}
    for row in part("documents"):
        documents[str(row.fields.get("document_id"))] = passage = _passage(row.fields)
        yield Row(row.place, dict(passage), "corpus")
    contexts = {}
    for row in part("tasks"):
        id_ = str(row.fields.get("task_id"))
        contexts[id_] = [
            documents.get(str(c.get("document_id")), {}) | _passage(c) for c in objects(row, "contexts")
        ]
        yield Row(row.place, _question(row), "questions")
    for row in part("results" if table.has("results") else "evaluations"):
        id_, output = (
            str(row.fields.get("task_id")),
            row.fields.get("output", row.fields.get("model_response")),
        )
        if isinstance(output, list):
            output = "\n".join(str(m.get("content") or m.get("value") or "") for m in objects(row, "output"))
        own = [documents.get(str(c.get("document_id")), {}) | _passage(c) for c in objects(row, "contexts")]
        fields = {"id": id_, "answer": output, "retrieved": own or contexts.get(id_)}
        add_scores(fields, "inspectorraget", _mean_ratings(row))
        yield Row(row.place, fields, run=str(row.fields.get("model_id")))


def _passage(document: Fields) -> Fields:
    fields = {
        "doc_id": document.get("document_id"),
        "title": document.get("title"),
        "text": document.get("text"),
    }
    return {name: value for name, value in fields.items() if value}


def _question(row: Row) -> Fields:
    task = row.fields
    asked = (
        {"question": task["input"]}
        if isinstance(task.get("input"), str)
        else split_turns(objects(row, "input"))
    )
    asked.pop("answer", None)
    targets = [
        text for t in objects(row, "targets") if isinstance(text := t.get("value") or t.get("text"), str)
    ]
    answerability = task.get("answerability") or task.get("Answerability")
    answerable = cells.yes_or_no(answerability[0] if isinstance(answerability, list) else answerability)
    return {
        **{name: value for name, value in task.items() if name not in _TASK_FIELDS},
        **asked,
        "id": task.get("task_id"),
        "ground_truth_answer": "\n".join(targets),
        "answerability": answerability,
        "answerable": answerable if isinstance(answerable, bool) else None,
    }


def _mean_ratings(row: Row) -> Fields:
    means = {}
    for name, raters in (member(row, "scores", dict) or member(row, "annotations", dict)).items():
        ratings = raters.values() if isinstance(raters, dict) else ()
        values = [cells.number(rating.get("value")) for rating in ratings if isinstance(rating, dict)]
        if numbers := [value for value in values if type(value) in (int, float)]:
            means[name] = fmean(numbers)
    return means


INSPECTORRAGET = Shaped("InspectorRAGet", lambda table: table.has("models", "tasks"), "run", read)

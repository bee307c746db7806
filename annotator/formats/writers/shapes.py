"""Reviews as the lines of this product's own exports."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from annotator.formats.dialects.reviews import BESIDE_A_REVIEW
from annotator.formats.rows import Fields
from annotator.model.items import Item
from annotator.model.labels import Label, Verdict
from annotator.model.suggestions import SUGGESTED_KINDS, Suggestion, distinct
from annotator.review.cases import subjects_of
from annotator.review.gold_codec import answerable_fields, gold_fields, question_fields
from annotator.review.outcomes import correctness, if_settled, outcome
from annotator.review.reviews import Review
from annotator.review.triage import diagnose


def gold_line(review: Review) -> Fields:
    """Its lists of ids are complete, for tools that read nothing else. The rest says where the gold came from."""
    question, answerable = review.item.question, review.answerable
    return {
        "id": question.id,
        **question_fields(question),
        "answer_points": [point.line() for point in question.answer_points],
        "answerable": None if answerable is None else answerable == "yes",
        **gold_fields(question, review.full_gold, review.gold),
        **answerable_fields(answerable, review.given_answerable),
    }


def run_line(item: Item) -> Fields:
    question, response = item.question, item.response
    line = {"id": question.id, "question": question.question}
    history = {"history": [turn.given() for turn in question.history]} if question.history else {}
    rows = item.chunks
    if question.access_groups:  # Its rows are held against them.
        rows = [row.model_copy(update={"access": item.catalog.access_of(row)}) for row in rows]
    if rows is not response.retrieved:
        response = response.model_copy(update={"retrieved": rows})
    fields = response.model_dump(exclude_none=True)
    for rank, row in enumerate(fields["retrieved"], 1):
        row["rank"] = rank
        if not row["text"]:
            del row["text"]
    config = {"run_config": item.run.config} if item.run.config else {}
    access = {"access": question.access_groups} if question.access_groups else {}
    return {**line, **history, **access, **fields, **config}


def with_restrictions(lines: Iterable[Fields], needed: Mapping[str, list[Any]]) -> Iterator[Fields]:
    """The corpus says who may read what, and a project made from the exports has none."""
    return (
        line | {"required_access": needed[line["id"]]} if line["id"] in needed else line for line in lines
    )


def label_line(review: Review, label: Label, target: str | None, occurrence: int) -> Fields:
    chunks = review.item.chunks
    if label.kind == "cause":
        target = review.item.catalog.causes.standing(target or "")
    elif label.kind == "preference":
        target = review.item.catalog.run_name(target)
    optional = {
        "occurrence": occurrence,
        "links": [chunks[row].chunk_id for row in review.linked_rows([label])],
        "bulk": label.bulk,
        "guideline": label.guideline,
        "suggestion_shown": label.suggestion_shown,
        "adjudication": label.adjudication,
        "labelled_by": label.labelled_by if label.labelled_by != "human" else None,
        "random_sample": label.random_sample and label.run == review.item.run.key,
    }
    return {
        "reviewer": label.reviewer,
        **({"run": review.item.run.name} if review.item.run.name else {}),
        "id": review.item.question.id,
        "kind": label.kind,
        **({} if target is None else {"target": target}),
        "value": label.value,
        "time": label.time.isoformat() + "Z",
        **{name: value for name, value in optional.items() if value},
    }


def suggestion_lines(item: Item, found: Mapping[str, Mapping[str, Suggestion]]) -> Iterator[Fields]:
    """In the shape of labels, with `source` for `reviewer`."""
    texts = [chunk.text for chunk in item.chunks]
    for (kind, place), key in subjects_of(item, SUGGESTED_KINDS):
        targets = item.targets(kind)
        occurrence = item.occurrences(kind)[place] if targets and key in found else 0
        for suggestion in distinct(found.get(key, {})):
            spans = [
                {"chunk_id": item.chunks[row].chunk_id, "start": start, "end": end}
                for row, start, end in suggestion.guess(texts).evidence
            ]
            yield {
                "source": suggestion.source,
                "run": item.run.name,
                "id": item.question.id,
                "kind": kind,
                **({"target": targets[place]} if targets else {}),
                **({"occurrence": occurrence} if occurrence else {}),
                "value": suggestion.value,
                "score": suggestion.score,
                **({"evidence": spans} if kind == "support" else {}),
            }


def review_line(review: Review, scores: Fields, seconds: float | None, flagged: bool) -> Fields:
    item = review.item
    line = run_line(item)
    for row, verdict in zip(line["retrieved"], review.verdicts("evidence"), strict=True):
        row["label"] = _shown(verdict)
    line["claims"] = [
        {
            "text": claim,
            "support": _shown(support),
            "citation": _shown(citation),
            "links": [item.chunks[row].chunk_id for row in review.linked_rows(support.labels)],
        }
        for claim, support, citation in zip(
            item.response.claims, review.verdicts("support"), review.verdicts("citation"), strict=True
        )
    ]
    points = zip(item.question.answer_points, review.verdicts("coverage"), strict=True)
    labels, diagnosis = list(review.applying()), diagnose(review) if review.labels else None
    return {
        "run": item.run.name,
        **line,
        **{name: value for name in BESIDE_A_REVIEW if (value := getattr(item.question, name))},
        "answer_points": [{**point.line(), "coverage": _shown(verdict)} for point, verdict in points],
        "answerable": review.answerable,
        "refusal": _shown(review.verdicts("refusal")[0]),
        "outcome": if_settled(outcome, review),
        "relevancy": _shown(review.verdicts("relevancy")[0]),
        "correctness": if_settled(correctness, review),
        "causes": review.causes,
        "derived_cause": diagnosis and diagnosis.cause,
        "notes": _notes(label for label, _, _ in labels),
        "finished": review.is_finished,
        "flagged": flagged,
        "seconds": seconds,
        "labels": [label_line(review, *place) for place in labels],
        "scores": scores,
    }


def _shown(verdict: Verdict) -> str | None:
    return "disputed" if verdict.disputed else verdict.value


def _notes(labels: Iterable[Label]) -> list[Any]:
    return [label.value for label in labels if label.kind == "note"]

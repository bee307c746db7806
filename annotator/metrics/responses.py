"""Metrics that are scored on one response at a time."""

from collections import Counter
from collections.abc import Sequence

from annotator.metrics.definitions import Metric
from annotator.review.outcomes import (
    BAD_OUTCOMES,
    correctness,
    evidence_retrieved,
    is_answerable,
    is_refused,
    outcome,
    vital_points,
)
from annotator.review.reviews import Review, Unsettled
from annotator.text.keywords import are_present
from annotator.text.masking import is_masked, mask

_CREDIT = {"covered": 1.0, "on_topic": 1.0, "correct": 1.0, "partial": 0.5}


def _share(values: Sequence[object], *good: object) -> float | None:
    return sum(value in good for value in values) / len(values) if values else None


def _relevance(review: Review) -> list[str]:
    return [] if review.answerable == "no" else review.require("evidence")


def _context_recall(review: Review) -> float | None:
    if review.answerable == "no" or not review.gold.passages:
        return None
    vital = {point.text for point in review.item.question.answer_points if point.importance == "vital"}
    tied = [review.retrieval.of_unit(unit) for unit in review.gold.units if unit.point in vital]
    if any(location.is_open for location in tied):
        raise Unsettled
    return _share([bool(location.rank) for location in tied], True)


def _context_utilization(review: Review) -> float | None:
    _claims(review)
    supported = [verdict for verdict in review.verdicts("support") if verdict.value == "supported"]
    rows = review.linked_rows(label for verdict in supported for label in verdict.labels)
    return len(rows) / len(review.item.chunks) if rows else None


def _coverage(review: Review, points: Sequence[int] | None = None) -> list[str]:
    return review.require("coverage", points) if review.has_answer and review.answerable != "no" else []


def _point_coverage(review: Review) -> float | None:
    values = _coverage(review)
    return sum(_CREDIT.get(value, 0) for value in values) / len(values) if values else None


def _known_refusal(review: Review) -> bool:
    return bool(review.verdicts("refusal")[0].labels) and is_refused(review)


def _claims(review: Review) -> list[str]:
    return [] if _known_refusal(review) else [v for v in review.require("support") if v != "no_claim"]


def _support_rate(review: Review) -> float | None:
    claims = _claims(review)
    return float(set(claims) == {"supported"}) if claims else None


def _answer_relevancy(review: Review) -> float | None:
    if not review.has_answer or (_known_refusal(review) and not review.verdicts("relevancy")[0].labels):
        return None
    return _CREDIT.get(review.require("relevancy")[0], 0)


def _accuracy(review: Review) -> float | None:
    return _CREDIT.get(correctness(review), 0) if review.has_answer else None


def _false_answer_rate(review: Review) -> float | None:
    return float(not is_refused(review)) if review.has_answer and not is_answerable(review) else None


def _over_refusal_rate(review: Review) -> float | None:
    counts = review.has_answer and is_answerable(review) and evidence_retrieved(review)
    return float(is_refused(review)) if counts else None


def _refusal_accuracy(review: Review) -> float | None:
    return float(outcome(review) not in BAD_OUTCOMES) if review.has_answer else None


def _citation_validity(review: Review) -> float | None:
    return _share([bool(citation.rows) for claim in review.item.citations for citation in claim], True)


def _citation_accuracy(review: Review) -> float | None:
    if _known_refusal(review):
        return None
    cited = [
        i
        for i, found in enumerate(review.item.citations)
        if found and review.value("support", i) != "no_claim"
    ]
    return _share(review.require("citation", cited), "right")


def _keyword_coverage(review: Review) -> float | None:
    keywords = review.item.question.expected_keywords
    if not (keywords and review.has_answer):
        return None
    item, said = review.item, review.item.response.answer
    for claim, citations in zip(item.response.claims, item.citations, strict=True):
        for citation in citations:  # [1] is not the number 1.
            said = said.replace(claim[citation.start : citation.end], " ")
    if is_masked(said):  # Nobody can tell whether the address or number was the expected one.
        keywords = [keyword for keyword in keywords if mask(keyword, Counter()) == keyword]
    return _share(are_present(keywords, said), True)


def _satisfaction(review: Review) -> float | None:
    feedback = review.item.response.feedback
    return float(feedback == "thumbs_up") if feedback else None


def _task_completion(review: Review) -> float | None:
    return _share(review.require("task_completed"), "yes") if review.item.question.history else None


RESPONSE_METRICS = (
    Metric(
        "context_precision",
        "context",
        "Share of the rows labelled relevant.",
        lambda review: _share(_relevance(review), "relevant"),
        from_labels=True,
    ),
    Metric(
        "context_relevancy",
        "context",
        "Share of the rows labelled relevant or partial.",
        lambda review: _share(_relevance(review), "relevant", "partial"),
        from_labels=True,
    ),
    Metric(
        "context_recall",
        "context",
        "Share of the vital points whose evidence was retrieved.",
        _context_recall,
    ),
    Metric(
        "context_utilization",
        "context",
        "Share of the rows that a supported claim is linked to, where links were made.",
        _context_utilization,
        from_labels=True,
    ),
    Metric("accuracy", "answers", "Correct 1, partly correct 0.5, wrong 0.", _accuracy, from_labels=True),
    Metric(
        "faithfulness",
        "answers",
        "Supported claims over all claims. Refusals are left out.",
        lambda review: _share(_claims(review), "supported"),
        from_labels=True,
    ),
    Metric(
        "support_rate",
        "answers",
        "Share of the answers in which every claim is supported.",
        _support_rate,
        from_labels=True,
    ),
    Metric(
        "point_coverage",
        "answers",
        "Covered 1, partial 0.5, over all answer points.",
        _point_coverage,
        from_labels=True,
    ),
    Metric(
        "point_coverage_strict",
        "answers",
        "Covered vital points over vital points.",
        lambda review: _share(_coverage(review, vital_points(review)), "covered"),
        from_labels=True,
    ),
    Metric(
        "answer_relevancy",
        "answers",
        "On topic 1, partly 0.5, off topic 0.",
        _answer_relevancy,
        from_labels=True,
    ),
    Metric(
        "keyword_coverage",
        "answers",
        "Expected keywords present in the answer (automatic).",
        _keyword_coverage,
    ),
    Metric(
        "task_completion",
        "answers",
        "Share of the conversations whose task was completed.",
        _task_completion,
        from_labels=True,
    ),
    Metric(
        "refusal_accuracy",
        "refusals",
        "Share of the questions where answering or refusing was right.",
        _refusal_accuracy,
        from_labels=True,
    ),
    Metric(
        "false_answer_rate",
        "refusals",
        "Answered, among unanswerable questions.",
        _false_answer_rate,
        from_labels=True,
        higher_is_better=False,
    ),
    Metric(
        "over_refusal_rate",
        "refusals",
        "Refused, among answerable questions whose evidence was retrieved.",
        _over_refusal_rate,
        from_labels=True,
        higher_is_better=False,
    ),
    Metric(
        "citation_validity",
        "citations",
        "Citations that name a chunk of this response (automatic).",
        _citation_validity,
    ),
    Metric(
        "citation_accuracy",
        "citations",
        "Cited claims whose citation is labelled right.",
        _citation_accuracy,
        from_labels=True,
    ),
    Metric("satisfaction", "operations", "Thumbs up among user feedback.", _satisfaction),
    Metric(
        "latency_p50",
        "operations",
        "Median latency, in milliseconds.",
        lambda review: review.item.response.latency_ms,
        higher_is_better=False,
        is_share=False,
        quantile=0.5,
    ),
    Metric(
        "latency_p95",
        "operations",
        "The latency that 95% of responses stay under, in milliseconds.",
        lambda review: review.item.response.latency_ms,
        higher_is_better=False,
        is_share=False,
        quantile=0.95,
    ),
    Metric(
        "context_tokens",
        "operations",
        "Mean tokens of context.",
        lambda review: review.item.response.context_tokens,
        higher_is_better=False,
        is_share=False,
    ),
    Metric(
        "cost",
        "operations",
        "Mean cost of a response.",
        lambda review: review.item.response.cost,
        higher_is_better=False,
        is_share=False,
    ),
)

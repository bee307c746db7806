"""What can be wrong with one question of the set."""

from collections.abc import Iterable, Iterator

from annotator.model.items import Item
from annotator.model.passages import CORPUS
from annotator.model.questions import Question
from annotator.review.gold_entries import GoldEntry
from annotator.review.reviews import Review
from annotator.text.forms import plain

CHECKS = {
    "leakage": "Questions that appear in the corpus with their answers, which makes them too easy: {count}.",
    "stale_gold": "Questions with a gold quote that is no longer in its document: {count}.",
    "gold_not_in_corpus": "Questions whose gold is not in the corpus: {count}.",
    "labels_due": "Questions with labels due for another look, as the corpus changed or reviewers differ: {count}.",
    "duplicates": "Questions that are the same as another, or nearly: {count}.",
    "missing_gold": "Questions with no gold evidence: {count}.",
    "missing_points": "Questions with no answer points: {count}.",
}


def is_absent(entry: GoldEntry, item: Item) -> bool:
    """The corpus lacks this gold's document, or its chunk id. A text of no known document may be in any."""
    catalog, passage = item.catalog, entry.readings[0]
    if passage.documents:
        return all(map(catalog.lacks_in_corpus, passage.documents))
    chunking = catalog.chunking_of(CORPUS)
    return not passage.text and chunking is not None and passage.chunking == chunking


def problems_of(review: Review, similar: Iterable[str]) -> Iterator[str]:
    """`similar` are the passages of the corpus that hold every word of the question."""
    if any(_leaks(review.item.question, passage) for passage in similar):
        yield "leakage"
    if review.stale:
        yield "stale_gold"
    if any(is_absent(entry, review.item) for entry in review.full_gold.entries):
        yield "gold_not_in_corpus"
    has_lapsed = sum(label.value is not None for label in review.history) > len(review.labels)
    if (
        has_lapsed and not review.marked and not review.verdicts("answerable")[0].labels
    ) or review.has_dispute:
        yield "labels_due"
    if review.answerable != "no":
        if not review.full_gold:
            yield "missing_gold"
        if not review.item.question.answer_points:
            yield "missing_points"


def _leaks(question: Question, passage: str) -> bool:
    """The passage holds the question itself, and its answer too where one is known."""
    from rapidfuzz.fuzz import partial_ratio

    text, asked = plain(passage), plain(question.question)
    if len(asked.encode()) < 15 or len(text) < len(asked) or not partial_ratio(asked, text, score_cutoff=95):
        return False
    answers = [
        plain(a) for a in (question.ground_truth_answer, *(p.text for p in question.answer_points)) if a
    ]
    return not answers or any(partial_ratio(answer, text, score_cutoff=80) for answer in answers)

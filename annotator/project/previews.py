"""A look at files before they are imported."""

from itertools import islice

from annotator.formats import records
from annotator.formats.sources import Source
from annotator.model.items import Item
from annotator.model.keys import question_key
from annotator.model.messages import AnnotatorError
from annotator.review.cards import Card, card_of
from annotator.review.reviews import Review


def first_cards(source: Source, count: int = 3) -> list[Card]:
    """The first questions or responses, as the card will show them."""
    if source.problem:
        raise source.problem
    cards = []
    for row in islice((row for row in source.rows() if (row.kind or source.kind) == source.kind), count):
        try:
            question = records.question_of(
                {"question": row.fields.get("id") or "…", **records.question_in(row.fields)}
            )
            item = Item(
                question,
                question_key(question),
                response=records.response_of(records.response_in(row.fields)),
            )
        except AnnotatorError as error:
            raise error.at(row.place) from error
        cards.append(card_of(Review(item), "", flagged=False))
    return cards

"""Which of a reviewer's bulk values hold in other runs too. The card must not change those unasked."""

from annotator.model.runs import Run
from annotator.review.cards import Card
from annotator.review.reviews import Review
from annotator.store.database import Database
from annotator.store.items import load_items
from annotator.store.runs import list_runs


def mark_used_by_other_runs(db: Database, run: Run, cards: list[Card]) -> None:
    """A carried value needs no mark: the card knows that it comes from another run."""
    in_bulk = {
        card["id"]: own
        for card in cards
        if (own := [each for each in card["judgements"] if each["bulk"] and not each["carriedFrom"]])
    }
    if not in_bulk:
        return
    for other in list_runs(db):
        if other.id == run.id:
            continue
        for item in load_items(db, other, list(in_bulk)):
            keys = {item.shared_key(kind, index) for kind, index in Review(item).asked()}
            for judgement in in_bulk[item.question.id]:
                if judgement["key"] in keys:
                    judgement["usedByOtherRun"] = True

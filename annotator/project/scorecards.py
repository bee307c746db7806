"""Suggesters and other tools' scores, held against the team's own blind labels."""

from collections import defaultdict
from contextlib import suppress

from annotator.metrics.refresh import current_facts
from annotator.metrics.registry import all_metrics
from annotator.metrics.reports import Differing, Scorecard
from annotator.model.labels import VALUES
from annotator.model.runs import Run
from annotator.model.suggestions import SUGGESTED_KINDS, distinct
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.review.cases import subjects_of
from annotator.review.loading import load_reviews
from annotator.review.outcomes import correctness, if_settled
from annotator.review.reviews import Review, Unsettled
from annotator.store import scores
from annotator.store.questions import labelled_question_ids
from annotator.store.queue import Filter, matching_ids
from annotator.store.runs import find_run
from annotator.store.suggestions import current_suggestions, has_suggestions
lazy from annotator.metrics.scorecard import Pair, counterpart, scorecard, tool_pairs

# A scorecard uses this many items, the first in the seeded order. More would barely narrow its intervals.
MOST_ITEMS = 1000


@operation("reads")
def scorecards(
    project: ProjectHandle, run: str | None = None, *, split: str | None = None
) -> list[Scorecard]:
    """Scores suggesters and imported scores against the labels that were made with no suggestion shown."""
    found, metrics = find_run(project.db, run), all_metrics()
    with current_facts(project.db, found):
        of_tools = scores.tool_scores(project.db, found.id, split)
    if not (of_tools or has_suggestions(project.db)):
        return []
    labelled: dict[str, dict[str, float]] = {counterpart(name): {} for name in of_tools}
    pairs: dict[tuple[str, str], dict[str, Pair]] = defaultdict(dict)
    reviews = _blind_reviews(project, found, split)
    suggested = current_suggestions(project.db, (review.item.question_key for review in reviews))
    for review in reviews:
        id_ = review.item.question.id
        for name, values in labelled.items():
            with suppress(Unsettled):
                if (score := metrics[name].score) and (value := score(review)) is not None:
                    values[id_] = value
        if suggested:
            for (kind, place), key in subjects_of(review.item, SUGGESTED_KINDS):
                own = if_settled(correctness, review) if kind == "correctness" else review.value(kind, place)
                if own and own != "no_claim":
                    targets = review.item.targets(kind)
                    for each in distinct(suggested.get(key, {})):
                        case: Differing = {
                            "id": id_,
                            "target": targets[place] if targets else None,
                            "label": own,
                            "suggested": each.value,
                        }
                        is_best = own == VALUES[kind][0]
                        pairs[each.source, kind][key] = Pair(each.score, is_best, each.value == own, case)
    return [
        *(scorecard(*names, [*pairs[names].values()]) for names in sorted(pairs)),
        *(
            scorecard(name, counterpart(name), tool_pairs(name, given, labelled[counterpart(name)]))
            for name, given in of_tools.items()
        ),
    ]


def _blind_reviews(project: ProjectHandle, run: Run, split: str | None) -> list[Review]:
    labelled = labelled_question_ids(project.db)
    ids = [id_ for id_ in matching_ids(project.db, run, Filter(split=split)) if id_ in labelled][:MOST_ITEMS]
    return list(load_reviews(project.db, run, ids, only_blind=True))

"""What an item's suggestions predict for each answer metric."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from annotator.model.suggestions import Guess, Subject

PREDICTED = (
    "context_precision",
    "context_relevancy",
    "accuracy",
    "faithfulness",
    "support_rate",
    "point_coverage",
    "point_coverage_strict",
    "answer_relevancy",
    "refusal_accuracy",
    "false_answer_rate",
    "over_refusal_rate",
)


def _mean(scores: Sequence[float]) -> float | None:
    return fmean(scores) if scores else None


def predicted_scores(
    guesses: Mapping[Subject, Guess], vital: Sequence[int], answerable: bool
) -> dict[str, float]:
    """From scores, not verdicts, since a near miss says more than a plain "no"."""
    scores: dict[str, list[float]] = defaultdict(list)
    for subject, guess in guesses.items():
        if guess.value != "no_claim":
            scores[subject.kind].append(guess.score)
    answered = _mean(scores["refusal"])
    claims = [] if answered is not None and answered < 0.5 else scores["support"]
    found = {
        "faithfulness": _mean(claims),
        "support_rate": min(claims, default=None),
        "answer_relevancy": _mean(scores["relevancy"]),
    }
    declined = None if answered is None else 1 - answered
    if answerable:
        covered = _mean([guesses[s].score for place in vital if (s := Subject("coverage", place)) in guesses])
        grounded = _mean([each for each in (covered, found["support_rate"]) if each is not None])
        on_topic = [float(g.value != "irrelevant") for s, g in guesses.items() if s.kind == "evidence"]
        found |= {
            "context_precision": _mean(scores["evidence"]),
            "context_relevancy": _mean(on_topic),
            "point_coverage": _mean(scores["coverage"]),
            "point_coverage_strict": covered,
            "accuracy": answered if grounded is None else grounded * (1 if answered is None else answered),
            "refusal_accuracy": answered,
            "over_refusal_rate": declined,
        }
    else:
        found |= {"accuracy": declined, "refusal_accuracy": declined, "false_answer_rate": answered}
    if scores["correctness"]:
        found["accuracy"] = scores["correctness"][0]
    return {name: score for name, score in found.items() if score is not None}

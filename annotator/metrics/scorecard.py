"""How well a suggester, or another tool's score, matches the team's own blind labels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotator.metrics.intervals import Z, share_interval
from annotator.metrics.reports import Differing, Estimate, Scorecard
from annotator.text.forms import plain

# The metric that a tool's score stands for, by a piece of the score's name. The first that fits wins.
_COUNTERPARTS = {
    "faithful": "faithfulness",
    "grounded": "faithfulness",
    "hallucination": "faithfulness",
    "contextprecision": "context_precision",
    "contextualprecision": "context_precision",
    "contextrecall": "context_recall",
    "contextualrecall": "context_recall",
    "contextrelevan": "context_relevancy",
    "contextualrelevan": "context_relevancy",
    "relevan": "answer_relevancy",
}
_LOWER_IS_BETTER = ("hallucination", "noise", "bias", "toxic")
# A tool's score differs from the labels' when it is this far off.
GAP = 0.5


class Pair(NamedTuple):
    score: float
    # The people gave the best value there is.
    is_best: bool
    agrees: bool
    case: Differing


def counterpart(tool_score: str) -> str:
    """A score of no known kind is held against overall correctness."""
    name = plain(tool_score.partition(":")[2])
    return next((metric for piece, metric in _COUNTERPARTS.items() if piece in name), "accuracy")


def tool_pairs(name: str, given: dict[str, float], labelled: dict[str, float]) -> list[Pair]:
    """A score outside 0 to 1 is scaled by the range that the run's scores span."""
    low, high = min(given.values()), max(given.values())
    low, high = (0.0, 1.0) if low >= 0 and high <= 1 else (low, high)
    is_reversed = any(piece in plain(name) for piece in _LOWER_IS_BETTER)
    pairs = []
    for id_ in (id_ for id_ in given if id_ in labelled):
        score, own = (given[id_] - low) / (high - low or 1), labelled[id_]
        score = 1 - score if is_reversed else score
        case: Differing = {"id": id_, "target": None, "label": f"{own:.2f}", "suggested": f"{given[id_]:.2f}"}
        pairs.append(Pair(score, own == 1, abs(score - own) < GAP, case))
    return pairs


def scorecard(source: str, subject: str, pairs: Sequence[Pair]) -> Scorecard:
    agreement: Estimate = {"value": None, "n": 0, "low": None, "high": None}
    if pairs:
        value, low, high = share_interval(np.array([pair.agrees for pair in pairs], dtype=float))
        agreement = {"value": value, "n": len(pairs), "low": low, "high": high}
    surest_first = sorted(pairs, key=lambda pair: -abs(pair.score - pair.is_best))
    return {
        "source": source,
        "subject": subject,
        "agreement": agreement,
        "auroc": auroc([pair.score for pair in pairs], [pair.is_best for pair in pairs]),
        "differing": [pair.case for pair in surest_first if not pair.agrees],
    }


def auroc(scores: Sequence[float], is_good: Sequence[bool]) -> Estimate:
    """How often a good case outscores a bad one, with Hanley and McNeil's interval."""
    values, good = np.array(scores), np.array(is_good, dtype=bool)
    positives, negatives = values[good], np.sort(values[~good])
    if not (len(positives) and len(negatives)):
        return {"value": None, "n": len(values), "low": None, "high": None}
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    area = float(beaten.mean()) / (2 * len(negatives))
    # Pulled in a little, or a perfect score on a few cases would claim certainty.
    fewest = min(len(positives), len(negatives))
    a = (area * fewest + 0.5) / (fewest + 1)
    variance = (
        a * (1 - a)
        + (len(positives) - 1) * (a / (2 - a) - a * a)
        + (len(negatives) - 1) * (2 * a * a / (1 + a) - a * a)
    ) / (len(positives) * len(negatives))
    half = Z * math.sqrt(variance)
    return {"value": area, "n": len(values), "low": max(0.0, area - half), "high": min(1.0, area + half)}

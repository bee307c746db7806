"""Choosing a score threshold, from one run's judged chunks. Scores of different runs share no scale."""

from typing import TypedDict

import numpy as np

MOST_CUTS = 60
BINS = 20


class Cut(TypedDict):
    score: float
    precision: float
    recall: float
    kept: int


class Bin(TypedDict):
    start: float
    end: float
    relevant: int
    other: int


class Cutoffs(TypedDict):
    higher_is_better: bool
    relevant: int
    other: int
    bins: list[Bin]
    cuts: list[Cut]


def higher_is_better(falling: int, rising: int, chunks: list[tuple[float, bool]]) -> bool:
    """From how scores run down the rankings, or if that is mixed, from which side the relevant ones lie."""
    relevant, other = (
        [score for score, is_relevant in chunks if is_relevant == side] for side in (True, False)
    )
    if abs(falling - rising) > 0.6 * (falling + rising) or not (relevant and other):
        return falling >= rising
    return bool(np.median(relevant) >= np.median(other))


def cutoffs(chunks: list[tuple[float, bool]], is_higher_better: bool) -> Cutoffs:
    scores, relevant = (
        np.array([score for score, _ in chunks]),
        np.array([side for _, side in chunks], dtype=bool),
    )
    found: Cutoffs = {
        "higher_is_better": is_higher_better,
        "relevant": int(relevant.sum()),
        "other": int((~relevant).sum()),
        "bins": [],
        "cuts": [],
    }
    if not found["relevant"]:
        return found
    edges = np.histogram_bin_edges(scores, BINS)
    counts = zip(
        *(np.histogram(scores[side], edges)[0].tolist() for side in (relevant, ~relevant)), strict=True
    )
    found["bins"] = [
        {"start": float(edges[i]), "end": float(edges[i + 1]), "relevant": a, "other": b}
        for i, (a, b) in enumerate(counts)
    ]
    distinct = np.unique(scores)
    for score in distinct[np.unique(np.linspace(0, len(distinct) - 1, MOST_CUTS).round().astype(int))]:
        kept = scores >= score if is_higher_better else scores <= score
        hits = int((kept & relevant).sum())
        found["cuts"].append(
            {
                "score": float(score),
                "precision": hits / int(kept.sum()),
                "recall": hits / found["relevant"],
                "kept": int(kept.sum()),
            }
        )
    return found

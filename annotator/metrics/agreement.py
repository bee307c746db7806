"""How far reviewers agree."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, combinations
from typing import Any, NamedTuple, TypedDict

import numpy as np

from annotator.metrics.intervals import Floats
from annotator.model.labels import VALUES, VOTED
from annotator.model.messages import Message

RESAMPLES = 1000
# A question's judgements are resampled together. Beyond this many, questions are resampled in groups.
MOST_GROUPS = 400


class Pattern(NamedTuple):
    """All the judgements on which the same reviewers chose the same values."""

    # By reviewer, in the order of their names.
    votes: dict[str, str]
    # For each judgement, a number for its question.
    questions: list[int]


class PairAgreement(TypedDict):
    reviewers: list[str]
    items: int
    raw: float
    kappa: float | None


class Cell(TypedDict):
    values: list[str]
    pairs: int


class KindAgreement(TypedDict):
    items: int
    raw: float | None
    alpha_nominal: float | None
    alpha_ordinal: float | None
    intervals: dict[str, list[float]]
    pairs: list[PairAgreement]
    confusion: list[Cell]
    # Why each figure that is null has no value.
    undefined: dict[str, str]


def by_kind(rows: Iterable[tuple[str, str, list[int]]]) -> dict[str, Any]:
    """From `store.scores.vote_patterns`."""
    every: dict[str, list[Pattern]] = defaultdict(list)
    by_hand: dict[str, list[Pattern]] = defaultdict(list)
    for kind, text, questions in rows:
        every[kind].append(Pattern(_votes(text, with_bulk=True), questions))
        by_hand[kind].append(Pattern(_votes(text, with_bulk=False), questions))
    return {
        kind: {**agreement(every[kind], VALUES[kind]), "without_bulk": agreement(by_hand[kind], VALUES[kind])}
        for kind in VOTED
        if kind in every
    }


def _votes(pattern: str, with_bulk: bool) -> dict[str, str]:
    return {name: value for name, value, bulk in json.loads(pattern) if with_bulk or not bulk}


def has_pair(pattern: str, values: Sequence[str], with_bulk: bool) -> bool:
    """Whether two of its reviewers chose these values."""
    return Counter(values) <= Counter(_votes(pattern, with_bulk).values())


def agreement(all_patterns: Sequence[Pattern], values: Sequence[str]) -> KindAgreement:
    patterns = [pattern for pattern in all_patterns if len(pattern.votes) > 1]
    counts = [len(pattern.questions) for pattern in patterns]
    pairs = ([a == b for a, b in combinations(pattern.votes.values(), 2)] for pattern in patterns)
    shares = [sum(same) / len(same) for same in pairs]
    found: KindAgreement = {
        "items": sum(counts),
        "raw": float(np.average(shares, weights=counts)) if patterns else None,
        "alpha_nominal": None,
        "alpha_ordinal": None,
        "intervals": {},
        "pairs": _pairs(patterns),
        "confusion": _confusion(patterns, values),
        "undefined": {},
    }
    alphas = {}
    for name, scale in (
        ("alpha_nominal", list(values)),
        ("alpha_ordinal", [v for v in values if v != "no_claim"]),
    ):
        by_group = _coincidences(patterns, scale)
        value = float(_alphas(by_group.sum(axis=0, keepdims=True), name == "alpha_ordinal")[0])
        alphas[name] = None if np.isnan(value) else value
        if np.isnan(value):
            found["undefined"][name] = (
                Message("only one value was used")
                if by_group.any()
                else Message("no judgement has two reviewers")
            )
        elif interval := _interval(by_group, name == "alpha_ordinal"):
            found["intervals"][name] = interval
    found["alpha_nominal"], found["alpha_ordinal"] = alphas["alpha_nominal"], alphas["alpha_ordinal"]
    if any(pair["kappa"] is None for pair in found["pairs"]):
        found["undefined"]["kappa"] = Message("only one value was used")
    return found


def _coincidences(patterns: Sequence[Pattern], scale: list[str]) -> Floats:
    """Krippendorff's matrix for each group of questions."""
    votes = np.array([[[*p.votes.values()].count(value) for value in scale] for p in patterns], dtype=float)
    votes = votes.reshape(len(patterns), len(scale))
    pairs = votes[:, :, None] * (votes[:, None, :] - np.eye(len(scale)))
    matrices = pairs / np.maximum(1, votes.sum(axis=1) - 1)[:, None, None]
    questions, places = np.unique(
        np.fromiter(chain.from_iterable(p.questions for p in patterns), np.int64), return_inverse=True
    )
    of_judgement = np.repeat(np.arange(len(patterns)), [len(p.questions) for p in patterns] or 0)
    groups = min(len(questions), MOST_GROUPS)
    sums = [
        np.bincount(places % MOST_GROUPS, cell[of_judgement], groups)
        for cell in matrices.reshape(-1, len(scale) ** 2).T
    ]
    return np.array(sums, dtype=float).T.reshape(groups, len(scale), len(scale))


def _alphas(matrices: Floats, is_ordinal: bool) -> Floats:
    """NaN where one is undefined."""
    totals = matrices.sum(axis=1)
    middles = np.cumsum(totals, axis=1) - totals / 2
    distances = (
        (middles[:, :, None] - middles[:, None, :]) ** 2 if is_ordinal else 1 - np.eye(totals.shape[1])
    )
    expected = (totals[:, :, None] * totals[:, None, :] * distances).sum(axis=(1, 2))
    observed = (totals.sum(axis=1) - 1) * (matrices * distances).sum(axis=(1, 2))
    alphas: Floats = 1 - observed / np.where(expected > 0, expected, np.nan)
    return alphas


def _interval(by_group: Floats, is_ordinal: bool) -> list[float]:
    alphas = _alphas(np.tensordot(_draws(len(by_group)), by_group, 1), is_ordinal)
    defined = alphas[~np.isnan(alphas)]
    return (
        list(map(float, np.quantile(defined, [0.025, 0.975]))) if len(by_group) > 1 and len(defined) else []
    )


@lru_cache(maxsize=2)
def _draws(count: int) -> Floats:
    """How often each group is drawn, in each resample."""
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)


def _pairs(patterns: Sequence[Pattern]) -> list[PairAgreement]:
    choices: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for votes, questions in patterns:
        for a, b in combinations(votes, 2):
            choices[a, b][votes[a], votes[b]] += len(questions)
    found: list[PairAgreement] = []
    for reviewers, both in sorted(choices.items()):
        total = both.total()
        observed = sum(count for (a, b), count in both.items() if a == b) / total
        chance = (
            sum(both[one] * both[other] for one in both for other in both if one[0] == other[1]) / total**2
        )
        kappa = (observed - chance) / (1 - chance) if chance < 1 else None
        found.append({"reviewers": list(reviewers), "items": total, "raw": observed, "kappa": kappa})
    return found


def _confusion(patterns: Sequence[Pattern], values: Sequence[str]) -> list[Cell]:
    counts: Counter[tuple[int, int]] = Counter()
    for pattern in patterns:
        for cell, count in Counter(
            combinations(sorted(map(values.index, pattern.votes.values())), 2)
        ).items():
            counts[cell] += count * len(pattern.questions)
    return [
        {"values": [values[place] for place in cell], "pairs": count}
        for cell, count in sorted(counts.items())
    ]

"""How far reviewers agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, TypedDict

import numpy as np

from annotator.metrics.intervals import Floats
from annotator.model.labels import VALUES, Label
from annotator.model.messages import Message

RESAMPLES = 1000
# A cause is labelled only where it applies, so silence is no vote.
_KINDS = [kind for kind in VALUES if kind not in ("cause", "note", "preference")]

Unit = list[Label]


class PairAgreement(TypedDict):
    reviewers: list[str]
    items: int
    raw: float
    kappa: float | None


class Cell(TypedDict):
    values: list[str]
    pairs: int
    # Each as its run and its question's id.
    cases: list[list[str]]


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


def by_kind(labels: Iterable[Label]) -> dict[str, Any]:
    """A label is counted once under its key, in however many runs it applies."""
    units: dict[str, dict[str, dict[str, Label]]] = defaultdict(lambda: defaultdict(dict))
    for label in labels:
        if label.value and label.labelled_by == "human" and not label.adjudication:
            units[label.kind][label.key][label.reviewer] = label
    found: dict[str, Any] = {}
    for kind in (kind for kind in _KINDS if kind in units):
        every = [list(unit.values()) for unit in units[kind].values()]
        by_hand = [[label for label in unit if not label.bulk] for unit in every]
        found[kind] = {**agreement(every, VALUES[kind]), "without_bulk": agreement(by_hand, VALUES[kind])}
    return found


def agreement(all_units: Sequence[Unit], values: Sequence[str]) -> KindAgreement:
    units = [unit for unit in all_units if len(unit) > 1]
    shares = [np.mean([a.value == b.value for a, b in combinations(unit, 2)]) for unit in units]
    found: KindAgreement = {
        "items": len(units),
        "raw": float(np.mean(shares)) if units else None,
        "alpha_nominal": None,
        "alpha_ordinal": None,
        "intervals": {},
        "pairs": _pairs(units),
        "confusion": _confusion(units, values),
        "undefined": {},
    }
    alphas = {}
    for name, scale in (
        ("alpha_nominal", list(values)),
        ("alpha_ordinal", [v for v in values if v != "no_claim"]),
    ):
        by_question = _coincidences(units, scale)
        alphas[name] = value = _alpha(by_question.sum(axis=0), name == "alpha_ordinal")
        if value is None:
            has_pairs = by_question.any()
            found["undefined"][name] = (
                Message("only one value was used") if has_pairs else Message("no judgement has two reviewers")
            )
        elif interval := _interval(by_question, name == "alpha_ordinal"):
            found["intervals"][name] = interval
    found["alpha_nominal"], found["alpha_ordinal"] = alphas["alpha_nominal"], alphas["alpha_ordinal"]
    if any(pair["kappa"] is None for pair in found["pairs"]):
        found["undefined"]["kappa"] = Message("only one value was used")
    return found


def _coincidences(units: Sequence[Unit], scale: list[str]) -> Floats:
    """Krippendorff's matrix for each question, whose judgements are resampled together."""
    questions = {
        key: place for place, key in enumerate(dict.fromkeys(unit[0].question_key for unit in units))
    }
    matrices = np.zeros((len(questions), len(scale), len(scale)))
    for unit in units:
        places = [scale.index(label.value) for label in unit if label.value in scale]
        for a, b in combinations(places, 2):
            for cell in ((a, b), (b, a)):
                matrices[(questions[unit[0].question_key], *cell)] += 1 / (len(places) - 1)
    return matrices


def _alpha(matrix: Floats, is_ordinal: bool) -> float | None:
    totals = matrix.sum(axis=0)
    middles = np.cumsum(totals) - totals / 2
    distances = np.subtract.outer(middles, middles) ** 2 if is_ordinal else 1 - np.eye(len(totals))
    expected = float((np.outer(totals, totals) * distances).sum())
    return 1 - (float(totals.sum()) - 1) * float((matrix * distances).sum()) / expected if expected else None


def _interval(by_question: Floats, is_ordinal: bool) -> list[float]:
    count, generator = len(by_question), np.random.default_rng(0)
    draws = (np.bincount(generator.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    alphas = [
        alpha
        for draw in draws
        if (alpha := _alpha(np.tensordot(draw, by_question, 1), is_ordinal)) is not None
    ]
    return list(map(float, np.quantile(alphas, [0.025, 0.975]))) if count > 1 and alphas else []


def _pairs(units: Sequence[Unit]) -> list[PairAgreement]:
    choices: dict[tuple[str, str], list[tuple[str | None, str | None]]] = defaultdict(list)
    for unit in units:
        for a, b in combinations(sorted(unit, key=lambda label: label.reviewer), 2):
            choices[a.reviewer, b.reviewer].append((a.value, b.value))
    found: list[PairAgreement] = []
    for reviewers, both in sorted(choices.items()):
        first, second = Counter(a for a, _ in both), Counter(b for _, b in both)
        observed = sum(a == b for a, b in both) / len(both)
        chance = sum(first[value] * second[value] for value in first) / len(both) ** 2
        kappa = (observed - chance) / (1 - chance) if chance < 1 else None
        found.append({"reviewers": list(reviewers), "items": len(both), "raw": observed, "kappa": kappa})
    return found


def _confusion(units: Sequence[Unit], values: Sequence[str]) -> list[Cell]:
    cases: dict[tuple[int, ...], list[tuple[str, str]]] = defaultdict(list)
    for unit in units:
        for pair in combinations(unit, 2):
            cases[tuple(sorted(values.index(label.value or "") for label in pair))].append(
                (pair[0].run or "", pair[0].question_id)
            )
    return [
        {
            "values": [values[place] for place in cell],
            "pairs": len(found),
            "cases": list(map(list, dict.fromkeys(found))),
        }
        for cell, found in sorted(cases.items())
    ]

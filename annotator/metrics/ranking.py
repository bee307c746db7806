"""Retrieval metrics. Python finds where the gold lies in a ranking; SQL scores that at any K."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal, TypedDict

from annotator.metrics.definitions import Metric
from annotator.review.retrieval import Level


class Ranking(TypedDict):
    units: int
    # The rank at which each unit of gold is first found.
    found: list[int]
    # The rows that find something new, with their gains. One row earns once, however much it holds.
    credits: list[int]
    gains: list[int]
    ideal: list[int]
    gold_rows: list[int]


RANKING_TYPE = "STRUCT(units INT, found INT[], credits INT[], gains INT[], ideal INT[], gold_rows INT[])"


def ranking(units: Iterable[tuple[int | None, int]], gold_rows: Iterable[int]) -> Ranking:
    """From each unit's rank and grade."""
    found: list[int] = []
    missed: list[int] = []
    gains: dict[int, int] = {}
    for rank, grade in units:
        if rank is None:
            missed.append(grade)
        else:
            found.append(rank)
            gains[rank] = max(grade, gains.get(rank, 0))
    credits = sorted(gains)
    return {
        "units": len(found) + len(missed),
        "found": found,
        "credits": credits,
        "gains": [gains[rank] for rank in credits],
        "ideal": sorted([*gains.values(), *missed], reverse=True),
        "gold_rows": sorted(gold_rows),
    }


def certain_ranking(level: Level) -> Ranking:
    """With only what is found for certain."""
    rows = {row + 1 for location, _ in level.units for row in location.rows}
    return ranking(((location.rank, grade) for location, grade in level.units), rows)


def other_rankings(level: Level) -> Iterator[Ranking]:
    """The other extremes that the ranking can take, once every doubt is settled.

    At best, open gold lies in the first row that may hold it. Two units that turn out to be one count once, which is
    worst for the earliest of them and best for the last.
    """
    certain = {row + 1 for location, _ in level.units for row in location.rows}
    possible = certain | {row + 1 for location, _ in level.units for row in location.doubts}
    at_worst = [(location.rank, grade) for location, grade in level.units]
    at_best = [(location.best_rank, grade) for location, grade in level.units]
    repeats = _possible_repeats(at_worst, level)
    for count in range(1, len(repeats) + 1):
        yield ranking((unit for place, unit in enumerate(at_worst) if place not in repeats[:count]), certain)
    if (apart := _in_rows_of_their_own(level)) != at_best:
        yield ranking(apart, possible)
    repeats = _possible_repeats(at_best, level)
    for count in range(len(repeats) + 1):
        yield ranking((unit for place, unit in enumerate(at_best) if place not in repeats[count:]), possible)


def _in_rows_of_their_own(level: Level) -> list[tuple[int | None, int]]:
    """A row earns once in nDCG and MAP, so open units may do better in a later row than by sharing the first."""
    taken = {location.rank for location, _ in level.units if not location.is_open}
    units = []
    for location, grade in level.units:
        free = (row + 1 for row in sorted(location.doubts) if location.is_open and row + 1 not in taken)
        taken.add(rank := next(free, location.best_rank))
        units.append((rank, grade))
    return units


def _possible_repeats(units: list[tuple[int | None, int]], level: Level) -> list[int]:
    """The units that may be the same as an earlier one, in the order of their ranks."""

    def order(place: int) -> tuple[float, int]:
        return units[place][0] or math.inf, place

    return sorted({max(pair, key=order) for pair in level.twins}, key=order)


def _within(ranks: str) -> str:
    return f"len(list_filter({ranks}, lambda rank: rank <= {{k}}))"


_AT_K = (
    Metric(
        "recall@{k}",
        "documents",
        "Share of the gold found in the top K.",
        sql=_within("{r}.found") + " / {r}.units",
    ),
    Metric("hit@{k}", "documents", "Some gold is in the top K.", sql=f"({_within('{r}.found')} > 0)::DOUBLE"),
    Metric(
        "precision@{k}",
        "documents",
        "Rows of the top K that are gold, over K.",
        sql=_within("{r}.gold_rows") + " / {k}",
    ),
    Metric(
        "ndcg@{k}",
        "documents",
        "Gain by grade, discounted by rank, over the best possible.",
        sql="""coalesce(list_sum(list_transform({r}.credits,
                lambda rank, i: CASE WHEN rank <= {k} THEN {r}.gains[i] / log2(rank + 1) END)), 0)
            / list_sum(list_transform({r}.ideal[:{k}], lambda gain, i: gain / log2(i + 1)))""",
    ),
    Metric(
        "recall_pooled@{k}",
        "documents",
        "Gold found in the top K over gold in all, across questions.",
        sql=_within("{r}.found") + " / {r}.units",
        weight="{r}.units",
    ),
)
_WHOLE_LIST = (
    Metric(
        "mrr",
        "documents",
        "One over the rank of the first gold.",
        sql="CASE WHEN {r}.units > 0 THEN coalesce(1 / {r}.credits[1], 0) END",
    ),
    Metric(
        "map",
        "documents",
        "Precision at each gold, averaged over all gold.",
        sql="coalesce(list_sum(list_transform({r}.credits, lambda rank, i: i / rank)), 0) / len({r}.ideal)",
    ),
)


def ranking_metrics(ks: Iterable[int], level: Literal["documents", "chunks"]) -> Iterator[Metric]:
    for template, k in [*((m, k) for m in _AT_K for k in ks), *((m, 0) for m in _WHOLE_LIST)]:
        yield replace(
            template,
            name=("" if level == "documents" else "chunk_") + template.name.format(k=k),
            group=level,
            sql=template.sql.format(r=level, k=k),
            weight=template.weight and template.weight.format(r=level),
            bounds=_bounds(template, level, k),
        )


def _bounds(template: Metric, level: str, k: int) -> tuple[str, str]:
    least = most = template.sql
    if (
        template.weight
    ):  # The question keeps its weight, so a unit that may fall away is neither found nor missed.
        found = _within("{r}.found")
        least, most = f"{found} / {level}.units", f"1 - ({{r}}.units - {found}) / {level}.units"
    rankings = f"list_append({level}_if_settled, {level})"
    return (
        f"list_min(list_transform({rankings}, lambda each: {least.format(r='each', k=k)}))",
        f"list_max(list_transform({rankings}, lambda each: {most.format(r='each', k=k)}))",
    )


def judged_metrics(ks: Iterable[int]) -> Iterator[Metric]:
    for k in ks:
        sql = _within("judged").format(k=k) + f" / least({k}, nullif(row_count, 0))"
        yield Metric(
            f"judged@{k}",
            "context",
            "Share of the top K that has a label or a grade.",
            sql=sql,
            is_progress=True,
        )

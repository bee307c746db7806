"""Retrieval metrics. Python finds where the gold lies in a ranking; SQL scores that at any K."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypedDict

from annotator.metrics.definitions import Metric
from annotator.review.reviews import Review

LEVELS = ("documents", "chunks")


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


def document_ranking(review: Review) -> Ranking:
    grades, chunks = review.gold.documents, review.item.chunks
    held = [(rank, chunk.document) for rank, chunk in enumerate(chunks, 1) if chunk.document in grades]
    # Where the row or the gold names no document, the text tells.
    held += [
        (row + 1, document)
        for unit in review.matches
        for passage, match in unit
        if (document := review.gold.document_of(passage)) in grades
        for row in (*match.rows, *(row for row in match.partly_in if not chunks[row].doc_id))
    ]
    units = []
    for unit in review.gold.document_units():
        rank, found = min((pair for pair in held if pair[1] in unit), default=(None, ""))
        units.append((rank, grades[found] if rank else max(grades[document] for document in unit)))
    return ranking(units, {rank for rank, _ in held})


def chunk_ranking(review: Review, at_best: bool = False) -> Ranking | None:
    """Unresolved gold is a miss, or `at_best` a hit."""
    if not review.matches:
        return _judged_miss(review)
    units, rows = [], set()
    for unit in review.matches:
        ranks = [rank for _, match in unit if (rank := match.best_rank if at_best else match.rank)]
        units.append((min(ranks, default=None), max(review.gold.grade(passage) for passage, _ in unit)))
        rows |= {row + 1 for _, match in unit for row in match.rows} | set(ranks)
    return ranking(units, rows)


def _judged_miss(review: Review) -> Ranking | None:
    """There is an answer somewhere, and every row was judged not to hold it."""
    if review.gold and not review.labels:  # Its gold is of the other level.
        return None
    is_miss = (
        review.answerable == "yes"
        and not review.stale
        and {None, "relevant"}.isdisjoint(review.values("evidence"))
    )
    return ranking([(None, 1)], []) if is_miss else None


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


def ranking_metrics(ks: Iterable[int], column: str) -> Iterator[Metric]:
    """`column` is documents, chunks, or chunks_at_best."""
    for template, k in [*((m, k) for m in _AT_K for k in ks), *((m, 0) for m in _WHOLE_LIST)]:
        yield replace(
            template,
            name=("" if column == "documents" else "chunk_") + template.name.format(k=k),
            group="documents" if column == "documents" else "chunks",
            sql=template.sql.format(r=column, k=k),
            weight=template.weight and template.weight.format(r=column),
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

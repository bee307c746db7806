"""Going behind a run's numbers."""

from typing import Any, TypedDict

from annotator.metrics.refresh import current_facts
from annotator.metrics.registry import named_metrics
from annotator.metrics.reports import Estimate
from annotator.model.messages import AnnotatorError
from annotator.model.questions import TAGS
from annotator.project.handle import ProjectHandle
from annotator.project.measuring import scoreboard_of, slice_fields, slicing
from annotator.project.operations import operation
from annotator.store import scores
from annotator.store.runs import find_run, list_runs
from annotator.store.settings import put_setting, setting

MOST_K = 20


class Insights(TypedDict):
    diagnosis: list[str]
    weak_slices: list[Any]
    # For recall@k and chunk_recall@k: the estimate at each K from 1.
    recall_by_k: dict[str, list[Estimate]]


@operation("reads", roles=["viewer"])
def thresholds(project: ProjectHandle) -> dict[str, float]:
    from annotator.metrics.insights import THRESHOLDS

    return THRESHOLDS | dict(setting(project.db, "thresholds", {}))


@operation("writes")
def set_thresholds(project: ProjectHandle, changed: dict[str, float]) -> None:
    known = thresholds(project)
    if not (changed.keys() <= known.keys() and all(0 <= value <= 1 for value in changed.values())):
        raise AnnotatorError("Thresholds lie between 0 and 1, for {metrics}.", metrics=", ".join(known))
    put_setting(project.db, "thresholds", known | changed)


@operation("reads", roles=["viewer"])
def insights(project: ProjectHandle, run: str | None = None, *, split: str | None = None) -> Insights:
    """A diagnosis in plain words, the weakest slices, and recall against K."""
    from annotator.metrics.insights import NEEDED, diagnosis, weak_slices

    found = find_run(project.db, run)
    fields = [field for field in slice_fields(project, found.name) if field != "split"]
    fields = [f for f in fields if f in TAGS] + [f for f in fields if f not in TAGS][:5]
    with current_facts(project.db, found):
        ks = range(1, 1 + max(1, min(MOST_K, scores.longest_ranking(project.db, found.id))))
        curves = {name: [f"{name}@{k}" for k in ks] for name in ("recall", "chunk_recall")}
        names = {*NEEDED, *curves["recall"], *curves["chunk_recall"]}
        board = scoreboard_of(project, found, named_metrics(names), fields, split)
    by_k = {level: [board.estimate(board.metrics[name]) for name in curve] for level, curve in curves.items()}
    return {
        "diagnosis": list(diagnosis(board, thresholds(project))),
        "weak_slices": weak_slices(board, fields),
        "recall_by_k": {level: curve for level, curve in by_k.items() if curve[0]["n"]},
    }


@operation("reads", roles=["viewer"])
def cases(
    project: ProjectHandle,
    run: str,
    metric: str,
    *,
    by: str | None = None,
    value: str = "",
    split: str | None = None,
) -> dict[str, float | None]:
    """The questions behind a metric with their scores, the worst first; or those behind a count or an outcome."""
    from annotator.metrics.scoreboard import COUNTS

    found = find_run(project.db, run)
    kind, _, name = metric.partition(":")
    with current_facts(project.db, found):
        if kind == "outcome" or (kind == "count" and name in COUNTS):
            expression = (
                "outcome"
                if kind == "outcome"
                else f"CASE WHEN ({COUNTS[name]})::BIGINT > 0 THEN '{name}' END"
            )
            return dict.fromkeys(scores.ids_by(project.db, found.id, expression, split).get(name, []))
        if name:
            return dict(
                sorted(
                    scores.tool_scores(project.db, found.id, split).get(metric, {}).items(),
                    key=lambda pair: pair[1],
                )
            )
        board = scoreboard_of(project, found, named_metrics([metric]), slicing(project, found, by), split)
    return dict(board.cases(board.metrics[metric], board.slices(by).get(value, []) if by else slice(None)))


@operation("reads", roles=["viewer"])
def score_cutoffs(
    project: ProjectHandle, run: str, *, type: str | None = None, split: str | None = None
) -> dict[str, Any]:
    """Precision and recall at each cut of this run's scores, over its judged chunks, for one type or all."""
    from annotator.metrics.cutoffs import cutoffs, higher_is_better

    found = find_run(project.db, run)
    with current_facts(project.db, found):
        chunks = scores.judged_scores(project.db, found.id, split)
        trend = scores.total(
            project.db, found.id, {"falling": "score_trend < 0", "rising": "score_trend > 0"}, split
        )
    direction = higher_is_better(
        trend["falling"], trend["rising"], [(score, side) for score, side, _ in chunks]
    )
    chosen = [(score, side) for score, side, kind in chunks if type in (None, kind)]
    return {**cutoffs(chosen, direction), "types": sorted({kind for _, _, kind in chunks if kind})}


@operation("reads", roles=["viewer"])
def trend(project: ProjectHandle, metric: str, *, split: str | None = None) -> dict[str, Estimate]:
    """One metric over the runs, oldest first."""
    runs, metrics = [run for run in list_runs(project.db) if not run.is_log], named_metrics([metric])
    with current_facts(project.db, *runs):
        boards = {run.name: scoreboard_of(project, run, metrics, (), split) for run in runs}
    return {name: board.estimate(board.metrics[metric]) for name, board in boards.items()}

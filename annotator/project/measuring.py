"""Progress and metrics."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from annotator.metrics.definitions import Metric
from annotator.metrics.notes import notes_on
from annotator.metrics.refresh import current_facts
from annotator.metrics.registry import DEFAULT_KS, all_metrics, named_metrics
from annotator.metrics.reports import Report, Status
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.runs import Run
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.project.runs import runs
from annotator.store import questions
from annotator.store.runs import find_run, list_runs
from annotator.store.scores import store_totals, tally, tool_scores, total

if TYPE_CHECKING:
    import pandas as pd

    from annotator.metrics.scoreboard import Scoreboard

_PROGRESS = {
    "needed": "needed",
    "done": "done",
    "carried": "carried",
    "finished": "done = needed",
    "total": "true",
}


def check_precision(precision: float | None) -> None:
    if precision is not None and not 0 < precision < 1:
        raise AnnotatorError("The precision lies between 0 and 1, such as 0.05 for ± 5 points.")


@operation("reads", roles=["viewer"])
def status(project: ProjectHandle, run: str | None = None, *, split: str | None = None) -> Status:
    """How much of one run, or of all, is judged."""
    chosen = [find_run(project.db, run)] if run else list_runs(project.db)
    sums: Counter[str] = Counter()
    with current_facts(project.db, *chosen):
        for each in chosen:
            sums.update(total(project.db, each.id, _PROGRESS, split))
    return {
        "questions": questions.count_questions(project.db, split),
        "runs": [status for status in runs(project) if run in (None, status["name"])],
        "judgements": {name: sums[name] for name in ("needed", "done", "carried")},
        "items": {name: sums[name] for name in ("total", "finished")},
    }


@operation("reads", roles=["viewer"])
def metrics(
    project: ProjectHandle,
    run: str | None = None,
    *,
    k: Sequence[int] = DEFAULT_KS,
    by: str | None = None,
    split: str | None = None,
    precision: float | None = None,
    only: Sequence[str] | None = None,
) -> Report:
    """Every metric of a run, the latest by default, with its n and 95% interval.

    With `precision`, such as 0.05, it also says how many more items would narrow an interval to ± that.
    `only` names the metrics wanted, such as recall@7, in place of all at the cut-offs `k`.
    """
    from annotator.metrics.assisted import assist_estimates, load_predictions, suggested_means
    from annotator.metrics.scoreboard import summarise_scores

    check_precision(precision)
    found = find_run(project.db, run)
    with current_facts(project.db, found):
        of_tools = tool_scores(project.db, found.id, split)
        board = scoreboard_of(
            project,
            found,
            all_metrics(k) if only is None else named_metrics(only),
            slicing(project, found, by),
            split,
        )
        estimates = board.estimates()
        outcomes = tally(project.db, found.id, "outcome", split)
        causes = tally(project.db, found.id, "unnest(causes)", split)
        if project.is_owner and not split and only is None and tuple(k) == DEFAULT_KS:
            store_totals(project.db, found.name, [{"metric": n, **e} for n, e in estimates.items()])
    predictions, slices = load_predictions(project.db, found.id, board.ids), {}
    assist_estimates(estimates, board, predictions, precision)
    for name, rows in board.slices(by).items() if by else ():
        slices[name] = board.estimates(rows)
        assist_estimates(slices[name], board, predictions, precision, rows)
    counts = question_counts(project, board, split)
    return {
        "run": found.name,
        "metrics": estimates,
        "tool_scores": {name: summarise_scores([*values.values()]) for name, values in of_tools.items()},
        "suggested": suggested_means(predictions),
        "slices": slices,
        "counts": counts,
        "outcomes": outcomes,
        "causes": causes,
        "notes": list(notes_on(counts).values()),
    }


@operation("reads", roles=["viewer"])
def slice_fields(project: ProjectHandle, run: str | None = None) -> list[str]:
    """The fields that `by` can name."""
    return questions.slice_fields(project.db, find_run(project.db, run).id)


def scores(project: ProjectHandle, run: str | None = None, *, k: Sequence[int] = DEFAULT_KS) -> pd.DataFrame:
    """One row a question and one column a metric. NaN means that the question does not count."""
    import pandas as pd

    return pd.DataFrame(score_columns(project, run, k=k)).set_index("id").astype(float)


@operation("reads")
def score_columns(
    project: ProjectHandle, run: str | None = None, *, k: Sequence[int] = DEFAULT_KS
) -> dict[str, list[Any]]:
    found = find_run(project.db, run)
    with current_facts(project.db, found):
        board = scoreboard_of(project, found, all_metrics(k))
    columns = {
        name: [None if math.isnan(v) else v for v in board.values(name).tolist()] for name in board.metrics
    }
    return {"id": board.ids, **columns}


def scoreboard_of(
    project: ProjectHandle,
    run: Run,
    metrics: Mapping[str, Metric],
    by: Sequence[str] = (),
    split: str | None = None,
) -> Scoreboard:
    # NumPy is slow to load, and imports do not need it.
    from annotator.metrics.scoreboard import Scoreboard

    return Scoreboard(project.db, run, metrics, by, split)


def question_counts(project: ProjectHandle, board: Scoreboard, split: str | None) -> dict[str, int]:
    unanswered = questions.count_questions(project.db, split) - board.counts["responses"]
    return board.counts | {"unanswered": unanswered}


def slicing(project: ProjectHandle, run: Run, by: str | None) -> list[str]:
    if by and by not in (fields := questions.slice_fields(project.db, run.id)):
        raise AnnotatorError(
            "No question has a field {field}. The fields are: {fields}.",
            field=quoted(by),
            fields=", ".join(fields) or "–",
        )
    return [by] if by else []

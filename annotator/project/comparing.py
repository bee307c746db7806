"""Whether a change helped, and the gate for CI."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from annotator.metrics.definitions import Metric
from annotator.metrics.doubts import doubt_note
from annotator.metrics.notes import model_labelled, notes_on, stale_gold
from annotator.metrics.refresh import current_facts
from annotator.metrics.registry import DEFAULT_KS, HEADLINES, all_metrics, named_metrics
from annotator.metrics.reports import Checked, Comparison
from annotator.model.items import NO_RUN
from annotator.model.messages import AnnotatorError, Message, quoted
from annotator.model.passages import Doubt
from annotator.model.runs import Run
from annotator.project import runs
from annotator.project.handle import ProjectHandle
from annotator.project.measuring import check_precision, question_counts, scoreboard_of, slicing
from annotator.project.operations import operation
from annotator.store.items import load_items
from annotator.store.questions import question_ids
from annotator.store.runs import find_run

if TYPE_CHECKING:
    from annotator.metrics.comparison import Pairing
    from annotator.metrics.scoreboard import Scoreboard

# The first of these that enough questions count for, and that moved, says which ones were fixed or broke.
_LISTING = ("accuracy", "recall@5", "mrr", "chunk_mrr", "faithfulness", "keyword_coverage")
_OF_REFUSING = ("over_refusal_rate", "refusal_accuracy")
_FLATTERED_BY_REFUSING = ("false_answer_rate", "faithfulness", "support_rate")
# Needed whichever metrics are asked for.
_CONSULTED = (*_LISTING, *_OF_REFUSING)
# The counts of questions that a run could gain by.
_LEFT_OUT = ("unanswered", "errors", "without_answer", "without_points", "no_gold", "stale", "disputed")


@operation("reads", roles=["viewer"])
def compare(
    project: ProjectHandle,
    base: str,
    new: str,
    *,
    k: Sequence[int] = DEFAULT_KS,
    by: str | None = None,
    split: str | None = None,
    listed_by: str | None = None,
    precision: float | None = None,
    only: Sequence[str] | None = None,
) -> Comparison:
    """Both runs on the same questions and the same gold.

    `precision` and `only` are as in `metrics`.
    """
    from annotator.metrics.assisted import assist_changes, load_predictions
    from annotator.metrics.changes import changes_by_slice, measure_change

    check_precision(precision)
    first, second = find_run(project.db, base), find_run(project.db, new)
    shown = list(all_metrics(k) if only is None else named_metrics(only))
    metrics = named_metrics({*shown, *_CONSULTED, *([listed_by] if listed_by else ())})
    pairing = _pairing(project, first, second, metrics, by, split)
    changes = {name: measure_change(pairing, metric).change for name, metric in metrics.items()}
    refuses_more = pairing.new.counts["refusals"] > pairing.base.counts["refusals"] and any(
        changes[name]["verdict"] == "worse" for name in _OF_REFUSING
    )
    for name in _FLATTERED_BY_REFUSING if refuses_more else ():
        if name in changes and changes[name]["verdict"] == "better":
            changes[name]["verdict"] = "undecided"
    counts = {name: changes[name]["n"] for name in _LISTING if changes[name]["n"]}
    fit = [name for name, count in counts.items() if count >= min(20, max(counts.values()))]
    listed_by = listed_by or max(fit, key=lambda name: changes[name]["ties"] < counts[name], default=None)
    gains = pairing.gains(metrics[listed_by]) if listed_by else None
    config = {
        name: [first.config.get(name), second.config.get(name)]
        for name in first.config | second.config
        if str(first.config.get(name)) != str(second.config.get(name))
    }
    found: Comparison = {
        "base": first.name,
        "new": second.name,
        "metrics": {name: changes[name] for name in shown},
        "slices": changes_by_slice(pairing, by, shown) if by else {},
        "listed_by": listed_by,
        "fixed": [] if gains is None else pairing.ids(gains > 0),
        "broke": [] if gains is None else pairing.ids(gains < 0),
        "skipped": {"base": pairing.only_new(), "new": pairing.ids(pairing.skipped)},
        "failed": {
            "base": pairing.ids(pairing.base.column("failed", False)),
            "new": pairing.ids(pairing.of_new("failed", False)),
        },
        "config": config,
        "notes": [],
    }
    before, after = (load_predictions(project.db, run.id, pairing.base.ids) for run in (first, second))
    assist_changes(found["metrics"], pairing, before, after, precision)
    for name, rows in pairing.base.slices(by).items() if by else ():
        assist_changes(found["slices"][name], pairing, before, after, precision, rows)
    found["notes"] = [
        *_notes(found, refuses_more),
        *_gold_notes(pairing, first, second),
    ]
    return found


@operation("reads")
def check(
    project: ProjectHandle,
    run: str,
    *,
    baseline: str | None = None,
    at_least: dict[str, float] | None = None,
    at_most: dict[str, float] | None = None,
    max_drop: dict[str, float] | None = None,
    min_n: int = 20,
    split: str | None = None,
    with_text: bool = False,
) -> Checked:
    """With a baseline and no `max_drop`, a significant worsening of a main metric fails."""
    from annotator.metrics import gate

    at_least, at_most, max_drop = at_least or {}, at_most or {}, max_drop or {}
    if not all(math.isfinite(limit) for limits in (at_least, at_most, max_drop) for limit in limits.values()):
        raise AnnotatorError("A limit must be a number.")
    found, metrics = (
        find_run(project.db, run),
        named_metrics([*HEADLINES, "chunk_mrr", *at_least, *at_most, *max_drop]),
    )
    baseline = baseline or (runs.baseline(project) if max_drop or not (at_least or at_most) else None)
    if not baseline and (max_drop or not (at_least or at_most)):
        raise AnnotatorError(
            "There is no baseline to compare with. Give --baseline, or a limit with --min or --max."
        )
    base = find_run(project.db, baseline) if baseline else None
    pairing = _pairing(project, base, found, metrics, None, split) if base else None
    with current_facts(project.db, found):
        board = pairing.new if pairing else scoreboard_of(project, found, metrics, (), split)
    answered = {*board.ids, *(pairing.base.ids if pairing else ())}
    unanswered = [id_ for id_ in question_ids(project.db, split) if id_ not in answered]
    checks = [
        gate.check_limit(board, pairing, metrics[name], limit, is_minimum, min_n, unanswered)
        for limits, is_minimum in ((at_least, True), (at_most, False))
        for name, limit in limits.items()
    ]
    if pairing:
        drops = [gate.check_drop(pairing, metrics[name], limit, min_n) for name, limit in max_drop.items()]
        checks += drops or gate.check_regressions(pairing, min_n)
    failing = [metrics[c["metric"]] for c in checks if c["status"] in ("failed", "undecided")]
    broke = (
        list(dict.fromkeys(id_ for metric in failing for id_ in pairing.ids(pairing.gains(metric) < 0)))
        if pairing
        else []
    )
    texts = question_texts(project, broke) if with_text else {}
    notes = _notes_named(project, board, split, *Doubt, *_LEFT_OUT)
    if pairing:  # No drop can show on a question that the baseline skipped or failed on.
        of_baseline = _notes_named(project, pairing.base, split, *Doubt, "unanswered", "errors")
        notes += [Message("In the baseline: {problem}", problem=note) for note in of_baseline]
    return {
        "run": found.name,
        "baseline": baseline,
        "passed": not failing,
        "checks": checks,
        "broke": {id_: texts.get(id_, "") for id_ in broke},
        "given_up": pairing.ids(pairing.of_new("failed", True)) if pairing else [],
        "notes": notes,
    }


def _notes_named(project: ProjectHandle, board: Scoreboard, split: str | None, *names: str) -> list[str]:
    notes = notes_on(question_counts(project, board, split))
    return [notes[name] for name in names if name in notes]


def _pairing(
    project: ProjectHandle, base: Run, new: Run, metrics: dict[str, Metric], by: str | None, split: str | None
) -> Pairing:
    from annotator.metrics.comparison import Pairing

    with current_facts(project.db, base, new):
        return Pairing(
            scoreboard_of(project, base, metrics, slicing(project, base, by), split),
            scoreboard_of(project, new, metrics, (), split),
        )


def question_texts(project: ProjectHandle, ids: Sequence[str]) -> dict[str, str]:
    return {item.question.id: item.question.question for item in load_items(project.db, NO_RUN, ids)}


def _notes(found: Comparison, refuses_more: bool) -> Iterator[Message]:
    if len(found["config"]) > 1:
        yield Message(
            "More than one setting changed ({names}), so the result cannot be put down to any one.",
            names=", ".join(found["config"]),
        )
    if given_up := len(found["skipped"]["new"]) + len(found["failed"]["new"]):
        yield Message(
            "Questions that {run} skipped or failed on, which take the worst score: {count}.",
            run=quoted(found["new"]),
            count=given_up,
        )
    if failed := len(found["failed"]["base"]):
        yield Message(
            "Questions that {run} skipped or failed on, which take the worst score: {count}.",
            run=quoted(found["base"]),
            count=failed,
        )
    if only_new := len(found["skipped"]["base"]):
        yield Message(
            "Questions that only {run} has, which are left out: {count}.",
            run=quoted(found["new"]),
            count=only_new,
        )
    if refuses_more:
        yield Message(
            "The new run refuses more than it should, which flatters its faithfulness and its false answer rate."
        )
    if any(change.get("sample") == "chosen" and change["n"] for change in found["metrics"].values()):
        yield Message(
            "Some metrics rest on too few items reviewed in order in both runs, so they get no verdict."
        )


def _gold_notes(pairing: Pairing, *both: Run) -> Iterator[Message]:
    yield from _doubt_notes(pairing, *both)
    for run in both:
        masks = [
            pairing.unjudged(pairing.base.metrics[name], run is both[1]) for name in ("mrr", "chunk_mrr")
        ]
        if count := int((masks[0] | masks[1]).sum()):
            yield Message(
                "Some gold came from reviewing retrieved chunks, and {run} has chunks that nobody has judged on "
                "{count} questions. Until they are judged, its retrieval is not called worse.",
                run=quoted(run.name),
                count=count,
            )
    if stale := pairing.new.counts["stale"]:
        yield stale_gold(stale)
    if by_model := pairing.base.counts["model_labels"] + pairing.new.counts["model_labels"]:
        yield model_labelled(by_model)


def _doubt_notes(pairing: Pairing, base: Run, new: Run) -> Iterator[Message]:
    for run, board in ((base, pairing.base), (new, pairing.new)):
        for doubt in Doubt:
            if count := board.counts[doubt]:
                yield Message("{place}: {problem}", place=quoted(run.name), problem=doubt_note(doubt, count))

"""Holding a project's metrics against the truth."""

import math
from typing import NamedTuple

from tests.oracle.importing import question_line
from tests.oracle.truth import KS, METRICS

SLACK = 1e-6
ALL_METRICS = [*METRICS["documents"], *METRICS["chunks"]]


class Failure(NamedTuple):
    kind: str
    details: str


def holds(bounds, truth):
    return bounds[0] - SLACK <= truth <= bounds[1] + SLACK


class Reading:
    """What a project says of one run."""

    def __init__(self, project, run, truth):
        report = project.metrics(run.name, only=ALL_METRICS)
        self.project, self.run = project, run
        self.estimates, self.notes = report["metrics"], report["notes"]
        self.counted = {level: self._counted(names[0], truth) for level, names in METRICS.items()}

    def _counted(self, metric, truth):
        ids = list(truth.files.world.answers)
        if self.estimates[metric]["n"] in (0, len(ids)):
            return ids[: self.estimates[metric]["n"]]
        cases = self.project.cases(self.run.name, metric)
        return [id_ for id_ in ids if id_ in cases]


def check_estimates(reading, truth, reader=None):
    """At most one failure a level. Without a `reader`, nothing has to be exact."""
    run, all_ids = reading.run, list(truth.files.world.answers)
    for level, metrics in METRICS.items():
        counted, is_imported = reading.counted[level], truth.is_imported(level)
        ids = all_ids if is_imported else counted or [id_ for id_ in all_ids if truth.gold(id_, level)]
        if not ids:
            continue
        is_settled = bool(reader) and all(reader.is_settled(run, id_, level) for id_ in ids)
        for metric in metrics:
            estimate, value = reading.estimates[metric], truth.value(run, ids, metric)
            if fault := _fault(estimate, value, len(ids), is_settled, reading.notes):
                found = {name: estimate.get(name) for name in ("value", "bounds", "n", "sample")}
                details = f"{run.name} {metric}: truth {value:.4f} on {len(ids)}, got {found} {reading.notes}"
                yield Failure(f"{fault} ({level})", details + _differing(reading, truth, ids, metric))
                break


def _fault(estimate, truth, count, is_settled, notes):
    value = estimate["value"]
    bounds = estimate.get("bounds") or (value, value)
    if value is not None and estimate["n"] < count and not notes:
        return "questions dropped in silence"
    if bounds[0] is not None and not holds(bounds, truth):
        return "bounds miss the truth" if estimate.get("bounds") else "wrong number"
    if value is not None and not holds(bounds, value):
        return "value outside its bounds"
    is_exact = value is not None and bounds[1] - bounds[0] <= SLACK
    if is_settled and not is_exact:
        return "settled, but not exact"
    return None if is_exact or notes else "unknown, with no note"


def check_questions(reading, truth, reader):
    """Each settled question has its true score, even beside open ones, and each passage has its label."""
    run = reading.run
    scores = reading.project.scores(run.name, k=KS).to_dict()
    for level, metrics in METRICS.items():
        ids = [id_ for id_ in reading.counted[level] if reader.is_settled(run, id_, level)]
        for metric in metrics:
            if any(not abs(scores[metric][id_] - truth.score(run, id_, metric)) <= SLACK for id_ in ids):
                details = f"{run.name} {metric}" + _differing(reading, truth, ids, metric)
                yield Failure(f"settled question has another score ({level})", details)
                break
    for id_, rows in run.rows.items() if truth.files.has_labels else ():
        top, judged = rows[: KS[-1]], scores[f"judged@{KS[-1]}"][id_]
        due = [rank for rank, row in enumerate(top, 1) if reader.must_have_label(row, id_)]
        if len(due) > (0 if math.isnan(judged) else judged) * len(top) + SLACK:
            details = f"{run.name}: rows {due} should have a label, and judged@{KS[-1]} is {judged}"
            yield Failure("label not shared", details + _describe(truth, run, id_))
            break


def check_same(kind, readings, others, only_exact=False):
    """A copy made from exports has no corpus, so where gold is open its ranges may differ."""
    for reading, other in zip(readings, others, strict=True):
        for metric in ALL_METRICS:
            one, two = (_rounded(each.estimates[metric]) for each in (reading, other))
            if one != two and not (only_exact and "bounds" in reading.estimates[metric]):
                yield Failure(kind, f"{reading.run.name} {metric}: (n, value, bounds) {one}, then {two}")
                return


def _rounded(estimate):
    numbers = (estimate["value"], *(estimate.get("bounds") or ()))
    return estimate["n"], *(number and round(number, 6) for number in numbers)


def _differing(reading, truth, ids, metric):
    """The first questions whose score is not the true one. Those above it come first, as no bound excuses them."""
    run, cases = reading.run, reading.project.cases(reading.run.name, metric)
    gaps = {id_: truth.score(run, id_, metric) - cases.get(id_, -1) for id_ in ids}
    differing = sorted((id_ for id_ in ids if abs(gaps[id_]) > SLACK), key=lambda id_: gaps[id_] > 0)
    return "".join(
        f"\n  {id_}: truth {truth.score(run, id_, metric):.4f}, got {cases.get(id_)}"
        + _describe(truth, run, id_)
        for id_ in differing[:2]
    )


def _describe(truth, run, id_):
    files = truth.files
    gold = question_line(files, id_, with_gold=True)
    del gold["question"]
    lines = [f"answers {files.world.answers[id_]}, gold {gold}"]
    lines += [f"row {rank} {_row(row)}" for rank, row in enumerate(run.rows[id_], 1)]
    lines += [
        f"in {other.name} {_row(row)}"
        for other in files.runs
        for row in other.rows[id_]
        if other is not run and row.label == "relevant"
    ]
    return "".join(f"\n    {line}" for line in lines)


def _row(row):
    fields = row.fields()
    if len(row.text or "") > 50:
        fields["text"] = f"{row.text[:25]}[{len(row.text) - 45} more]{row.text[-20:]}"
    return f"is {row.passage}: {fields} {row.label or ''}"

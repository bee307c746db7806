"""Exporting labelled sets."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from annotator.formats.records import question_of
from annotator.formats.rows import Fields
from annotator.formats.writers import files, shapes
from annotator.formats.writers.files import Export
from annotator.metrics.refresh import current_facts
from annotator.metrics.registry import all_metrics
from annotator.model.items import NO_RUN, Item
from annotator.model.messages import AnnotatorError
from annotator.model.runs import Run
from annotator.model.splits import DEV
from annotator.project.folder import check_writable, deliver
from annotator.project.handle import ProjectHandle
from annotator.project.measuring import metrics, scoreboard_of
from annotator.project.operations import AuditEntry, operation
from annotator.project.versions import set_lines
from annotator.review.loading import in_batches, load_reviews
from annotator.review.reviews import Review
from annotator.store import labels
from annotator.store.corpus import whole_documents
from annotator.store.questions import labelled_question_ids, question_ids
from annotator.store.restrictions import needed_groups
from annotator.store.runs import find_run, list_runs
from annotator.store.snapshot import write_snapshot
from annotator.store.suggestions import current_suggestions


@operation("writes", audit=AuditEntry("export", ["what", "run", "format"]))
def export(
    project: ProjectHandle,
    what: Export,
    output: str | Path,
    *,
    run: str | None = None,
    format: str | None = None,
    split: str | None = None,
    version: str | None = None,
) -> int:
    """Writes the file whole or not at all, and returns the number of records."""
    output = Path(output)
    is_folder = format == "beir" and output.suffix != ".zip"
    check_writable(output, project.path, is_folder)
    if version and what != "gold":
        raise AnnotatorError("Only the gold has versions.")
    with tempfile.TemporaryDirectory(dir=project.db.scratch) as folder:
        draft = Path(folder, "export")
        format_ = what if what == "duckdb" else files.format_for(what, format, output)
        frozen = (
            (line for line in set_lines(project, version) if split in (None, line.get("split", DEV)))
            if version
            else None
        )
        if what == "duckdb":
            count = _snapshot(project, draft)
        elif format_ in files.OWN_SHAPES:
            lines = frozen or _lines(project, what, run, split)
            if what in ("gold", "run", "reviews"):
                lines = shapes.with_restrictions(lines, needed_groups(project.db, frozen=bool(version)))
            count = files.write_lines(lines, draft, format_)
        elif format_ == "beir":
            count = files.write_beir(
                _reviews(project, NO_RUN, split, frozen), whole_documents(project.db), draft, not is_folder
            )
        else:
            reviews = _reviews(project, find_run(project.db, run) if what == "run" else NO_RUN, split, frozen)
            count = files.write_for_tool(reviews, draft, format_, what)
        draft.chmod(0o700 if is_folder else 0o600)
        deliver(draft, output)
    return count


def _reviews(
    project: ProjectHandle, run: Run, split: str | None, frozen: Iterator[Fields] | None
) -> Iterator[Review]:
    if frozen:
        return (Review(Item(question_of(line), "")) for line in frozen)
    return load_reviews(project.db, run, question_ids(project.db, split))


def _snapshot(project: ProjectHandle, output: Path) -> int:
    runs = list_runs(project.db)
    with current_facts(project.db, *runs):
        for run in runs:
            metrics(project, run.name)
        return write_snapshot(project.db, output)


def _lines(project: ProjectHandle, what: Export, name: str | None, split: str | None) -> Iterator[Fields]:
    ids = question_ids(project.db, split)
    if what == "gold":
        return map(shapes.gold_line, load_reviews(project.db, NO_RUN, ids))
    if what == "labels":
        runs = [find_run(project.db, name)] if name else [*list_runs(project.db), NO_RUN]
        labelled = labelled_question_ids(project.db)
        return _label_lines(project, runs, [id_ for id_ in ids if id_ in labelled])
    if what == "run":
        return (
            shapes.run_line(item)
            for items in in_batches(project.db, find_run(project.db, name), ids)
            for item in items
        )
    runs = [find_run(project.db, name)] if name else list_runs(project.db)
    lines = partial(_suggestion_lines, project) if what == "suggestions" else partial(_review_lines, project)
    return (line for run in runs for line in lines(run, ids))


def _suggestion_lines(project: ProjectHandle, run: Run, ids: list[str]) -> Iterator[Fields]:
    for items in in_batches(project.db, run, ids):
        found = current_suggestions(project.db, (item.question_key for item in items))
        for item in items if found else ():
            yield from shapes.suggestion_lines(item, found)


def _label_lines(project: ProjectHandle, runs: list[Run], ids: list[str]) -> Iterator[Fields]:
    """Each label once: where it was made if it still applies there, else where it is carried to."""
    written: set[tuple[str, str, bool]] = set()
    carried: dict[tuple[str, str, bool], Fields] = {}
    for run in runs:
        for review in load_reviews(project.db, run, ids):
            for label, target, occurrence in review.applying():
                identity = label.key, label.reviewer, label.adjudication
                if len(runs) == 1 or (label.run or "", label.question_id) == (
                    run.key,
                    review.item.question.id,
                ):
                    written.add(identity)
                    carried.pop(identity, None)
                    yield shapes.label_line(review, label, target, occurrence)
                elif identity not in written and identity not in carried:
                    carried[identity] = shapes.label_line(review, label, target, occurrence)
    yield from carried.values()


def _review_lines(project: ProjectHandle, run: Run, ids: list[str]) -> Iterator[Fields]:
    with current_facts(project.db, run):
        board = scoreboard_of(project, run, all_metrics())
    names, table = board.table()
    rows = {id_: row for row, id_ in enumerate(board.ids)}
    seconds, flagged = labels.seconds_spent(project.db, run.key), labels.flagged(project.db, run.key, ids)
    for review in load_reviews(project.db, run, ids):
        id_ = review.item.question.id
        scores = dict(zip(names, table[rows[id_]].tolist(), strict=True))
        yield shapes.review_line(review, scores, seconds.get(id_), id_ in flagged)

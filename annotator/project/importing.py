"""Importing files."""

import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from annotator.formats.inputs import InputFile, expand
from annotator.formats.mapping import ImportOptions
from annotator.formats.rows import Kind, Notes
from annotator.formats.sources import read_sources, sampled, with_masking
from annotator.formats.traffic import masking_notes
from annotator.metrics.doubts import doubt_warnings
from annotator.metrics.refresh import current_facts, sampled_doubts
from annotator.model.messages import AnnotatorError, Message
from annotator.project.handle import ProjectHandle
from annotator.project.intake.sources import Intake
from annotator.project.operations import AuditEntry, operation
from annotator.project.summaries import ImportSummary, file_summaries
from annotator.store.imports import importing
from annotator.store.runs import find_run, list_runs
from annotator.store.splits import extend_split

# Records. The scores of fewer are derived in a second or two, when first needed.
LARGE = 25_000


@operation("creates", audit=AuditEntry("import", ["files"]))
def import_files(
    project: ProjectHandle,
    files: str | Path | Sequence[str | Path | InputFile],
    *,
    run: str | None = None,
    kind: Kind | Literal["logs"] | None = None,
    columns: dict[str, str] | None = None,
    config: dict[str, Any] | None = None,
    sample: int | None = None,
    candidates: bool = False,
    generated: bool = False,
    mask: bool = True,
    random_sample: bool = False,
    dry_run: bool = False,
    score: bool = True,
    progress: Callable[[int], None] | None = None,
) -> ImportSummary:
    """Imports files, folders and globs: all of them or none.

    `columns` maps fields to columns or dotted paths. `progress` is told the number of records read so far.
    A large import also derives its scores, so that no later page or command waits for them, unless `score` is off.
    """
    if run is not None and not run.strip():
        raise AnnotatorError("A run's name cannot be empty.")
    inputs, notes = expand([files] if isinstance(files, str | Path) else files), Notes()
    sources = read_sources(
        inputs,
        ImportOptions(None if kind == "logs" else kind, columns or {}, run, kind == "logs", generated),
        notes,
    )
    for source in sources:
        if source.problem:
            raise source.problem
    if sample is not None:
        sources = sampled(sources, sample, notes)
    config = dict(config or {})
    on_disk = [s.table.file.path for s in sources if s.kind == "run" and s.table.file.data is None]
    if on_disk and "git_commit" not in config:
        config["git_commit"] = git_commit_of(on_disk[0].parent)
    masked: Counter[str] = Counter()
    sources = with_masking(sources, masked) if mask else sources
    with (
        importing(project.db, [file.name for file in inputs], dry_run) as current,
        closing(Intake(project.db, current, run, config, random_sample, candidates)) as intake,
    ):
        counts, total = [], 0
        for source in sources:
            before = total
            for total, _ in enumerate(intake.take_all(source), before + 1):
                if progress and total % 200 == 0:
                    progress(total)
            counts.append(total - before)
        if not total:
            raise AnnotatorError("{file} holds no records.", file=", ".join(file.name for file in inputs))
        intake.store()
        extend_split(project.db)  # Inside, or a kill would leave the holdout's new questions among dev's.
        new_runs = [name for name, is_new in intake.runs.items() if is_new]
        # New gold or a new corpus bears on the runs that are there, of which the latest stands for all.
        checked = new_runs or [run.name for run in list_runs(project.db)[-1:] if current.changed]
        doubts = {
            doubt for name in checked for doubt in sampled_doubts(project.db, find_run(project.db, name))
        }
    if total > LARGE and score and not dry_run:
        with current_facts(project.db, *list_runs(project.db)):
            pass
    is_masked = mask and any(source.is_traffic for source in sources)
    return {
        "files": file_summaries(sources, counts),
        "new_runs": new_runs,
        "unchanged_runs": [name for name in intake.runs if name not in new_runs],
        "new_questions": intake.questions.counts["new"],
        "updated_questions": intake.questions.counts["updated"],
        "new_candidates": intake.questions.counts["candidates"],
        "masked": dict(masked),
        "passages": intake.counts["passages"],
        "new_labels": intake.labels.counts["new"],
        "notes": [
            *doubt_warnings(doubts),
            *notes,
            *_left_out(intake),
            *(masking_notes(masked) if is_masked else ()),
        ],
        "dry_run": dry_run,
    }


def git_commit_of(folder: Path) -> str | None:
    """None outside a repository, or without git."""
    try:
        found = subprocess.run(["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, timeout=10)
    except OSError, subprocess.TimeoutExpired:
        return None
    return None if found.returncode else found.stdout.decode().strip()


def _left_out(intake: Intake) -> list[Message]:
    labels, stranded = intake.labels.counts, intake.questions.with_stranded_edits()
    notes = (
        Message(
            "Lines that repeat an earlier one exactly, read once: {count}.", count=intake.counts["repeated"]
        ),
        Message(
            "Questions whose fields in the run differ from the project's, which were kept: {count}. "
            "To replace them, import with --as questions.",
            count=intake.questions.counts["conflicting"],
        ),
        Message(
            "Lines with an unknown id that were joined to a question by their text, and took its id: {count}.",
            count=intake.questions.counts["renamed"],
        ),
        Message(
            "Questions in which the file changed a point that reviewers had edited or tied gold to: {count} ({ids}). "
            "Their work was kept beside it, so check those points on the Questions page.",
            count=len(stranded),
            ids=", ".join(stranded[:20]),
        ),
        Message(
            "Questions that the file's required_access keeps to some access groups: {count}.",
            count=intake.questions.counts["restricted"],
        ),
        Message(
            "Restricted documents that came without access, and stay restricted: {count} ({ids}). "
            "To open one, use annotator access.",
            count=len(intake.corpus.still_restricted),
            ids=", ".join(intake.corpus.still_restricted[:20]),
        ),
        Message(
            "Documents whose earlier text has another access, so that a person must meet both: {count} ({ids}). "
            "To give one a single access, use annotator access.",
            count=len(intake.corpus.with_earlier_access),
            ids=", ".join(intake.corpus.with_earlier_access[:20]),
        ),
        Message(
            "Unrestricted documents that repeat a restricted one, so that anyone may read its text: {count} ({ids}). "
            "To restrict one, use annotator access.",
            count=len(intake.corpus.open_duplicates),
            ids=", ".join(intake.corpus.open_duplicates[:20]),
        ),
        Message(
            "Preferences left out because the other run is not in the project: {count}.",
            count=labels["unpaired"],
        ),
        Message("Labels that were already there: {count}.", count=labels["repeated"]),
        Message("Labels that say the same of the same text, stored once: {count}.", count=labels["shared"]),
        Message("Labels replaced by a later line on the same text: {count}.", count=labels["replaced"]),
        Message(
            "Labels left out because their reviewer has made a newer one: {count}.",
            count=labels["superseded"],
        ),
    )
    return [note for note in notes if note.values["count"]]

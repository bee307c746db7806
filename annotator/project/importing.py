"""Importing files."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from annotator.formats.inputs import InputFile, expand
from annotator.formats.mapping import Wishes
from annotator.formats.rows import Kind, Notes
from annotator.formats.sources import read_sources, sampled
from annotator.metrics.notes import id_warning
from annotator.metrics.refresh import id_overlap
from annotator.model.messages import AnnotatorError, Message
from annotator.project.base import ProjectBase, operation
from annotator.project.intake.sources import Intake
from annotator.project.summaries import ImportSummary, file_summaries
from annotator.store.imports import importing
from annotator.store.runs import find_run


class Importing(ProjectBase):
    @operation
    def import_files(
        self,
        files: str | Path | Sequence[str | Path | InputFile],
        *,
        run: str | None = None,
        kind: Kind | None = None,
        columns: dict[str, str] | None = None,
        config: dict[str, Any] | None = None,
        sample: int | None = None,
        random_sample: bool = False,
        dry_run: bool = False,
        progress: Callable[[int], None] | None = None,
    ) -> ImportSummary:
        """Imports files, folders and globs: all of them or none.

        `columns` maps fields to columns or dotted paths. `progress` is told the number of records read so far.
        """
        if run is not None and not run.strip():
            raise AnnotatorError("A run's name cannot be empty.")
        inputs, notes = expand([files] if isinstance(files, str | Path) else files), Notes()
        sources = read_sources(inputs, Wishes(kind, columns or {}, run), notes)
        for source in sources:
            if source.problem:
                raise source.problem
        if sample is not None:
            sources = sampled(sources, sample, notes)
        with (
            importing(self.db, [file.name for file in inputs], dry_run) as current,
            closing(Intake(self.db, current, run, config or {}, random_sample)) as intake,
        ):
            counts, total = [], 0
            for source in sources:
                before = total
                for total, row in enumerate(source.rows(), before + 1):
                    intake.take(source, row)
                    if progress and total % 200 == 0:
                        progress(total)
                counts.append(total - before)
            if not total:
                raise AnnotatorError("{file} holds no records.", file=", ".join(file.name for file in inputs))
            intake.store()
            new_runs = [name for name, is_new in intake.runs.items() if is_new]
            warnings = [id_warning(id_overlap(self.db, find_run(self.db, name))) for name in new_runs]
        return {
            "files": file_summaries(sources, counts),
            "new_runs": new_runs,
            "unchanged_runs": [name for name in intake.runs if name not in new_runs],
            "new_questions": intake.questions.counts["new"],
            "updated_questions": intake.questions.counts["updated"],
            "passages": intake.counts["passages"],
            "new_labels": intake.labels.counts["new"],
            "notes": [*dict.fromkeys(filter(None, warnings)), *notes, *_left_out(intake)],
            "dry_run": dry_run,
        }


def _left_out(intake: Intake) -> list[Message]:
    labels = intake.labels.counts
    notes = (
        Message(
            "Lines that repeat an earlier one exactly, read once: {count}.", count=intake.counts["repeated"]
        ),
        Message(
            "Questions whose fields in the run differ from the project's, which were kept: {count}. "
            "To replace them, import with --as questions.",
            count=intake.questions.counts["conflicting"],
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

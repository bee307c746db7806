"""Importing files."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from annotator.formats.rows import KINDS, Kind
from annotator.formats.sources import read_source
from annotator.metrics.notes import id_warning
from annotator.metrics.refresh import id_overlap
from annotator.model.messages import AnnotatorError, Message
from annotator.project.base import ProjectBase, operation
from annotator.project.intake.sources import Intake
from annotator.project.summaries import FileSummary, ImportSummary
from annotator.store.imports import importing
from annotator.store.runs import find_run


class Importing(ProjectBase):
    @operation
    def import_files(
        self,
        files: str | Path | Sequence[str | Path],
        *,
        run: str | None = None,
        kind: Kind | None = None,
        config: dict[str, Any] | None = None,
        random_sample: bool = False,
        dry_run: bool = False,
        progress: Callable[[int], None] | None = None,
    ) -> ImportSummary:
        """Imports all of the files or none. `progress` is told the number of records read so far."""
        paths = [Path(file) for file in ([files] if isinstance(files, str | Path) else files)]
        if run is not None and not run.strip():
            raise AnnotatorError("A run's name cannot be empty.")
        sources = sorted((read_source(path, kind) for path in paths), key=lambda s: KINDS.index(s.kind))
        summaries: list[FileSummary] = []
        with (
            importing(self.db, [path.name for path in paths], dry_run) as current,
            closing(Intake(self.db, current, run, config or {}, random_sample)) as intake,
        ):
            total = 0
            for source in sources:
                before = total
                for total, row in enumerate(source.rows, before + 1):
                    intake.take(source.kind, row, str(source.path), run or source.path.stem)
                    if progress and total % 500 == 0:
                        progress(total)
                summaries.append({"file": source.path.name, "kind": source.kind, "records": total - before})
            intake.store()
            new_runs = [name for name, is_new in intake.runs.items() if is_new]
            warnings = [id_warning(id_overlap(self.db, find_run(self.db, name))) for name in new_runs]
        return {
            "files": summaries,
            "new_runs": new_runs,
            "unchanged_runs": [name for name in intake.runs if name not in new_runs],
            "new_questions": intake.questions.counts["new"],
            "updated_questions": intake.questions.counts["updated"],
            "passages": intake.counts["passages"],
            "new_labels": intake.labels.counts["new"],
            "notes": [*dict.fromkeys(filter(None, warnings)), *_left_out(intake)],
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

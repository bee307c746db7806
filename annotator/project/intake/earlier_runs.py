"""Telling whether a file is the export of a stored run."""

from annotator.formats import records
from annotator.formats.writers.shapes import run_line, with_restrictions
from annotator.model.runs import Run
from annotator.project.intake.questions import dumped
from annotator.review.loading import in_batches
from annotator.store.database import Database
from annotator.store.questions import question_ids
from annotator.store.restrictions import needed_groups
from annotator.store.runs import StoredResponse


def exported_fingerprint(db: Database, run: Run) -> str:
    """An export fills in more than the file that a run came from, and is the same run all the same."""
    lines = (run_line(item) for items in in_batches(db, run, question_ids(db)) for item in items)
    hashes = (
        StoredResponse.of(
            line["id"],
            records.response_of(records.response_in(line)),
            dumped(records.question_of(records.question_in(line)).given()),
        ).hash
        for line in with_restrictions(lines, needed_groups(db))
    )
    return f"{sum(hashes):x}"

"""What an import has to do with the runs that are already stored."""

from collections.abc import Collection
from contextlib import closing

from annotator.formats import records
from annotator.formats.writers.shapes import run_line, with_restrictions
from annotator.model.runs import Run
from annotator.project.intake.questions import dumped
from annotator.review.loading import in_batches
from annotator.store.database import Database
from annotator.store.questions import question_ids
from annotator.store.restrictions import needed_groups
from annotator.store.runs import RunWriter, StoredResponse, lacking_text, list_runs


def keep_borrowed_text(db: Database, documents: Collection[str]) -> list[str]:
    """Before these documents are replaced, a run that gave only ids takes the text that they stood for, and its access.

    Returns the names of the runs that did.
    """
    names = []
    for run in list_runs(db) if documents else ():
        with closing(RunWriter(db, run.id)) as writer:
            for items in in_batches(db, run, lacking_text(db, run.id)):
                for item in items:
                    rows = [
                        shown if shown.doc_id in documents else own
                        for own, shown in zip(item.response.retrieved, item.chunks, strict=True)
                    ]
                    if rows != item.response.retrieved:
                        item.response.retrieved = rows
                        writer.add(StoredResponse.of(item.question.id, item.response, ""))
            if writer.count:
                writer.replace()
                names.append(run.name)
    return names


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

"""What an import reports."""

from typing import TypedDict

from annotator.model.messages import Message, quoted

KIND_NAMES = {
    "corpus": Message("a corpus"),
    "questions": Message("questions"),
    "run": Message("a run"),
    "labels": Message("labels"),
}


class FileSummary(TypedDict):
    file: str
    kind: str
    records: int


class ImportSummary(TypedDict):
    files: list[FileSummary]
    new_runs: list[str]
    unchanged_runs: list[str]
    new_questions: int
    updated_questions: int
    passages: int
    new_labels: int
    notes: list[str]
    dry_run: bool


def summary_lines(summary: ImportSummary) -> list[Message]:
    lines = [
        Message(
            "{file}: read as {kind}, {count} records.",
            file=f["file"],
            kind=KIND_NAMES[f["kind"]],
            count=f["records"],
        )
        for f in summary["files"]
    ]
    changes = [Message("New run: {name}.", name=quoted(name)) for name in summary["new_runs"]]
    counted = (
        Message("New questions: {count}.", count=summary["new_questions"]),
        Message("Updated questions: {count}.", count=summary["updated_questions"]),
        Message("Corpus passages: {count}.", count=summary["passages"]),
        Message("New labels: {count}.", count=summary["new_labels"]),
    )
    changes += [line for line in counted if line.values["count"]]
    ending = [Message("This was a dry run: nothing was kept.")] if summary["dry_run"] else []
    return lines + (changes or [Message("All of this was already in the project.")]) + ending

"""What an import reports."""

from typing import TypedDict

from annotator.formats.containers.registry import DOCUMENTS
from annotator.formats.sources import Source
from annotator.model.messages import Message, quoted

KIND_NAMES = {
    "corpus": Message("a corpus"),
    "questions": Message("questions"),
    "run": Message("a run"),
    "labels": Message("labels"),
    "logs": Message("production logs"),
}


class FileSummary(TypedDict):
    file: str
    kind: str
    dialect: str
    records: int
    columns: dict[str, str]
    score_columns: list[str]
    other_columns: list[str]


class ImportSummary(TypedDict):
    files: list[FileSummary]
    new_runs: list[str]
    unchanged_runs: list[str]
    new_questions: int
    updated_questions: int
    new_candidates: int
    masked: dict[str, int]
    passages: int
    new_labels: int
    notes: list[str]
    dry_run: bool


def file_summaries(sources: list[Source], counts: list[int]) -> list[FileSummary]:
    """One for each file or sheet, but one for all the documents of a folder."""
    summaries: dict[object, FileSummary] = {}
    for index, (source, count) in enumerate(zip(sources, counts, strict=True)):
        file = source.table.file
        folder = file.folder if source.kind == "corpus" and file.suffix in DOCUMENTS else None
        name = folder.resolve().name if folder else source.table.name
        blank: FileSummary = {
            "file": name,
            "kind": "logs" if source.is_log else source.kind,
            "dialect": source.dialect,
            "records": 0,
            "columns": source.columns,
            "score_columns": source.score_columns,
            "other_columns": source.other_columns,
        }
        summaries.setdefault(folder or index, blank)["records"] += count
    return list(summaries.values())


def summary_lines(summary: ImportSummary) -> list[Message]:
    lines = []
    for file in summary["files"]:
        kind = KIND_NAMES[file["kind"]]
        if file["dialect"]:
            kind = Message("{kind} ({dialect})", kind=kind, dialect=Message(file["dialect"]))
        lines.append(
            Message(
                "{file}: read as {kind}. Records: {count}.",
                file=file["file"],
                kind=kind,
                count=file["records"],
            )
        )
        if renamed := [f"{column} → {name}" for name, column in file["columns"].items() if column != name]:
            lines.append(Message("  Columns: {columns}.", columns=", ".join(renamed)))
        if scores := ", ".join(file["score_columns"]):
            lines.append(Message("  Kept as another tool's scores: {columns}.", columns=scores))
        if others := ", ".join(file["other_columns"][:30]):
            lines.append(Message("  Kept as extra fields: {columns}.", columns=others))
    changes = [Message("New run: {name}.", name=quoted(name)) for name in summary["new_runs"]]
    counted = (
        Message("New questions: {count}.", count=summary["new_questions"]),
        Message("New candidates, waiting in the inbox: {count}.", count=summary["new_candidates"]),
        Message("Updated questions: {count}.", count=summary["updated_questions"]),
        Message("Corpus passages: {count}.", count=summary["passages"]),
        Message("New labels: {count}.", count=summary["new_labels"]),
    )
    changes += [line for line in counted if line.values["count"]]
    ending = [Message("This was a dry run: nothing was kept.")] if summary["dry_run"] else []
    return lines + (changes or [Message("All of this was already in the project.")]) + ending

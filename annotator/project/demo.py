"""The demo, in a project of its own."""

from pathlib import Path

from annotator.bundle import DEMO_FOLDER
from annotator.model.text import digest
from annotator.project.api import Project

RUNS = ("small-chunks", "large-chunks")


def demo_project(language: str, home: Path) -> Project:
    """Made once under `home` and kept, so that labels made on it survive. New demo data gets a new folder."""
    source = DEMO_FOLDER / language
    version = digest(*(file.read_text(encoding="utf-8") for file in sorted(source.glob("*.jsonl"))))[:6]
    project = Project(home / f"demo-{language}-{version}")
    with project:
        if not project.runs():
            project.import_files(
                [source / f"{name}.jsonl" for name in ("corpus", "questions", *RUNS, "labels")]
            )
    return project

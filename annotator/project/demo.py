"""The demo, in a project of its own."""

from pathlib import Path

from annotator.bundle import DEMO_FOLDER
from annotator.project.api import Project
from annotator.text.hashes import digest

RUNS = ("small-chunks", "large-chunks")


def demo_project(language: str, home: Path) -> Project:
    """Made once under `home` and kept, so that labels made on it survive. New demo data gets a new folder."""
    source = DEMO_FOLDER / language
    version = digest(*(file.read_text(encoding="utf-8") for file in sorted(source.glob("*.jsonl"))))[:6]
    project = Project(home / f"demo-{language}-{version}")
    with project:
        if not project.baseline():  # It is set last.
            project.import_files([source / "corpus.jsonl", source / "questions.jsonl"])
            project.freeze("v1")
            for run in RUNS:
                config = {
                    "retriever": "BM25",
                    "chunk_size": run.removesuffix("-chunks"),
                    "k": 5,
                    "git_commit": None,
                }
                project.import_files(source / f"{run}.jsonl", config=config)
            project.import_files(
                [source / f"{name}.jsonl" for name in ("labels", "second-labels", "logs")],
                config={"git_commit": None},
            )
            for run in RUNS:
                project.suggest(run)
            project.set_baseline(RUNS[0])
    return project

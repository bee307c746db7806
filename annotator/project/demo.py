"""The demo, in a project of its own."""

from pathlib import Path

from annotator.bundle import DEMO_FOLDER
from annotator.project.handle import ProjectHandle
from annotator.project.importing import import_files
from annotator.project.runs import baseline, set_baseline
from annotator.project.suggesting import suggest
from annotator.project.versions import freeze
from annotator.text.hashes import digest

RUNS = ("small-chunks", "large-chunks")


def demo_project(language: str, home: Path) -> ProjectHandle:
    """Made once under `home` and kept, so that labels made on it survive. New demo data gets a new folder."""
    source = DEMO_FOLDER / language
    version = digest(*(file.read_text(encoding="utf-8") for file in sorted(source.glob("*.jsonl"))))[:6]
    with ProjectHandle.at(home / f"demo-{language}-{version}") as project:
        if not baseline(project):  # The baseline is set last, so the demo is unfinished.
            import_files(project, [source / "corpus.jsonl", source / "questions.jsonl"])
            freeze(project, "v1")
            for run in RUNS:
                config = {
                    "retriever": "BM25",
                    "chunk_size": run.removesuffix("-chunks"),
                    "k": 5,
                    "git_commit": None,
                }
                import_files(project, source / f"{run}.jsonl", config=config)
            import_files(
                project,
                [source / f"{name}.jsonl" for name in ("labels", "second-labels", "logs")],
                config={"git_commit": None},
            )
            for run in RUNS:
                suggest(project, run)
            set_baseline(project, RUNS[0])
    return project

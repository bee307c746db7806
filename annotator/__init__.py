"""Human review for RAG evaluation. Start with `Project`."""

from typing import TYPE_CHECKING

from annotator.model.messages import AnnotatorError

if TYPE_CHECKING:
    from annotator.project.api import Project

__all__ = ["AnnotatorError", "Project"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `annotator --help` does not wait for DuckDB.
    if name == "Project":
        from annotator.project.api import Project

        return Project
    raise AttributeError(name)

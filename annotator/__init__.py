"""Human review for RAG evaluation. Start with `Project`."""

from annotator.model.messages import AnnotatorError

# Lazy, so that `annotator --help` does not wait for DuckDB.
lazy from annotator.project.api import Project

__all__ = ["AnnotatorError", "Project"]

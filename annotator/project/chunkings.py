"""Settling gold chunk ids that several chunkings use."""

from typing import TypedDict

from annotator.model.messages import AnnotatorError
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.store import gold_chunkings
from annotator.store.imports import importing
from annotator.store.linking import relink
from annotator.store.runs import find_run, list_runs


class Candidate(TypedDict):
    # One of these two is set. The corpus is numbered from 1, and each import that changes its documents adds 1.
    run: str | None
    corpus: int | None
    is_chosen: bool


class Chunkings(TypedDict):
    candidates: list[Candidate]
    # The questions whose gold chunk ids could belong to several of the candidates.
    ambiguous: list[str]


@operation("reads")
def chunkings(project: ProjectHandle) -> Chunkings:
    """The runs and the versions of the corpus whose chunk ids the gold could mean."""
    sources, chosen = gold_chunkings.sources_with_ids(project.db), gold_chunkings.chosen_chunking(project.db)
    named = [(source, None, -source) for source in sorted(sources, reverse=True) if source < 0]
    runs = [(run.id, run.name, None) for run in list_runs(project.db) if run.id in sources]
    return {
        "candidates": [
            {"run": run, "corpus": corpus, "is_chosen": source in chosen.values()}
            for source, run, corpus in (*named, *runs)
        ],
        "ambiguous": [
            id_
            for id_, is_open in gold_chunkings.with_bare_ids(project.db).items()
            if is_open and id_ not in chosen
        ],
    }


@operation("writes")
def set_chunking(project: ProjectHandle, run: str | None = None, *, corpus: int | None = None) -> int:
    """Says that the gold's chunk ids are those of a run, or of a version of the corpus. With neither, undoes that.

    Returns the number of questions that it applies to: those with an ambiguous id or, if none is, all with an id.
    """
    if run is not None and corpus is not None:
        raise AnnotatorError("Name a run or a version of the corpus, but not both.")
    with importing(project.db, [], dry_run=False) as current:
        source = find_run(project.db, run).id if run is not None else None if corpus is None else -abs(corpus)
        if source is not None and source not in gold_chunkings.sources_with_ids(project.db):
            raise AnnotatorError(
                "That run or version of the corpus has no chunk ids, so the gold cannot mean them."
            )
        earlier, with_ids = (
            gold_chunkings.chosen_chunking(project.db),
            gold_chunkings.with_bare_ids(project.db),
        )
        ids = [id_ for id_, is_open in with_ids.items() if is_open or id_ in earlier] or list(with_ids)
        gold_chunkings.choose_chunking(project.db, source, ids)
        relink(project.db)
        current.changed = current.affects_all = True
    return len(earlier if source is None else ids)

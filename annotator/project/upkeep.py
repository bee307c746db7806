"""What a server does between requests."""

from annotator.metrics.refresh import Derivation, derive_some
from annotator.project.auditing import duplicate_ids, health_derivation
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.store.people import people
from annotator.store.restrictions import hidden_from
from annotator.store.runs import list_runs

# Rows derived at a time. A reviewer's request may have to wait for one portion to end.
SMALL_PORTION = 1000


@operation("reads")
def catch_up(project: ProjectHandle) -> bool:
    """Derives a little of what the pages will need, and returns whether that was the last."""
    wanted = (*map(Derivation, reversed(list_runs(project.db))), health_derivation(project))
    with project.db.score_lock:
        is_whole = derive_some(project.db, wanted, SMALL_PORTION)
    if is_whole:
        duplicate_ids(project)
        for groups in {person.groups for person in people(project.db).values() if person.role != "owner"}:
            hidden_from(project.db, groups)
    return is_whole


@operation("reads")
def shed_cache(project: ProjectHandle) -> None:
    project.files.lock.if_alone(project.db.shed_cache)

"""The dev and holdout split."""

from annotator.model.messages import AnnotatorError
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.store import listing
from annotator.store.settings import put_setting
from annotator.store.splits import then_extending_split


@operation("reads", roles=["reviewer", "viewer"])
def splits(project: ProjectHandle) -> dict[str, int]:
    """How many accepted questions each split has."""
    return {name: count for name, count in listing.value_counts(project.db, "split").items() if name}


@operation("writes")
def split(project: ProjectHandle, *, holdout: float = 0.2, seed: int = 0) -> dict[str, int]:
    """Gives a split to each question that has none, now and whenever more are added."""
    if not 0 < holdout < 1:
        raise AnnotatorError("The holdout's share must lie between 0 and 1.")
    with then_extending_split(project.db):
        put_setting(project.db, "split", {"share": holdout, "seed": seed})
    return splits(project)

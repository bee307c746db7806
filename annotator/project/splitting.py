"""The dev and holdout split."""

from annotator.model.messages import AnnotatorError
from annotator.model.splits import assign_splits
from annotator.project.base import ProjectBase, operation
from annotator.store import listing
from annotator.store.settings import put_setting, setting


class Splitting(ProjectBase):
    @operation
    def splits(self) -> dict[str, int]:
        """How many accepted questions each split has."""
        return {name: count for name, count in listing.value_counts(self.db, "split").items() if name}

    @operation
    def split(self, *, holdout: float = 0.2, seed: int = 0) -> dict[str, int]:
        """Gives a split to each question that has none, now and whenever more are added."""
        if not 0 < holdout < 1:
            raise AnnotatorError("The holdout's share must lie between 0 and 1.")
        put_setting(self.db, "split", {"share": holdout, "seed": seed})
        self._extend_split()
        return self.splits()

    def _extend_split(self) -> None:
        if policy := setting(self.db, "split"):
            with self.db.import_lock:
                listing.set_splits(self.db, assign_splits(listing.split_strata(self.db), **policy))

"""What a server does between requests."""

from annotator.metrics.refresh import Derivation, derive_some
from annotator.project.auditing import Auditing
from annotator.project.base import operation
from annotator.store.runs import list_runs

# A reviewer may have to wait for one to end.
SMALL_PORTION = 1000


class Upkeep(Auditing):
    @operation
    def catch_up(self) -> bool:
        """Derives a little of what the pages will need, and returns whether that was the last."""
        wanted = (*map(Derivation, reversed(list_runs(self.db))), self._health())
        with self.db.score_lock:
            is_whole = derive_some(self.db, wanted, SMALL_PORTION)
        if is_whole:
            self._duplicates()
        return is_whole

    @operation
    def shed_cache(self) -> None:
        self._turns.if_alone(self.db.shed_cache)

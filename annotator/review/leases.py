"""Who has which item of a queue in hand. A lease that is not renewed returns its item to the pool."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable

SECONDS = 15 * 60


class Leases:
    """Kept in memory only: after a restart, open tabs claim their items again."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._until: dict[str, dict[str, float]] = defaultdict(dict)

    def holders(self, question_id: str) -> set[str]:
        moment = time.monotonic()
        return {reviewer for reviewer, until in self._until.get(question_id, {}).items() if until > moment}

    def claim(self, question_id: str, reviewer: str, finished_by: Iterable[str], quota: int) -> bool:
        if len((self.holders(question_id) | set(finished_by)) - {reviewer}) >= quota:
            return False
        self._until[question_id][reviewer] = time.monotonic() + SECONDS
        return True

    def __len__(self) -> int:
        return sum(bool(self.holders(question_id)) for question_id in self._until)

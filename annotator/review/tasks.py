"""What a card works on, and which labels its reviewer may see there."""

from dataclasses import dataclass

from annotator.model.labels import Label
from annotator.model.people import Queue
from annotator.model.runs import Run


@dataclass(frozen=True)
class Task:
    run: Run
    reviewer: str
    queue: Queue | None = None
    is_blind: bool = False
    is_adjudication: bool = False

    def shows(self, label: Label) -> bool:
        if not self.is_blind:
            return True
        is_current = not self.queue or label.guideline >= self.queue.since_guideline
        return label.reviewer == self.reviewer and not label.adjudication and is_current

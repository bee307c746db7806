"""What a metric is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from annotator.review.reviews import Review

Group = Literal["documents", "chunks", "context", "answers", "refusals", "citations", "operations"]


@dataclass(frozen=True)
class Metric:
    """Scored for each response by `score` in Python, or by `sql` on the stored facts.

    `score` returns None where the metric does not apply, and raises `Unsettled` where labels are missing.
    """

    name: str
    group: Group
    definition: str
    score: Callable[[Review], float | None] | None = None
    sql: str = ""
    from_labels: bool = False
    higher_is_better: bool = True
    # It describes the review and not the run, so a change in it gets no verdict.
    is_progress: bool = False
    # A share lies between 0 and 1. An amount is a mean in its own unit, or a quantile.
    is_share: bool = True
    quantile: float | None = None
    weight: str | None = None
    # For a metric on gold: SQL for the least and the most that it can be while some gold is open.
    bounds: tuple[str, str] | None = None

    @property
    def subject(self) -> str:
        """The name under which the facts list it as pending: ranking metrics share their level's."""
        return self.group if self.group in ("documents", "chunks") else self.name

    @property
    def expression(self) -> str:
        return self.sql or f'facts."{self.name}"'

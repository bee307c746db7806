"""The people of a project, and the queues that share work among them."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["owner", "reviewer", "viewer"]
# Seeded is the random order that estimates need. The others put suggesters' doubts first.
Order = Literal["seeded", "failures", "disagreements"]

# A card names what it works on: a run, or one of these followed by a queue or a run.
QUEUE, DISPUTES = "queue:", "disputes:"
# Followed by a run's key, this names the run even after it is renamed.
RUN_KEY = "run-key:"


@dataclass(frozen=True)
class Person:
    name: str
    role: Role = "reviewer"
    groups: tuple[str, ...] = ()
    # For company sign-in.
    email: str | None = None
    # Hashes of their sign-in links. The links themselves are shown once and never stored.
    links: tuple[str, ...] = ()


@dataclass(frozen=True)
class Queue:
    name: str
    # The run's key.
    run: str
    reviewers: list[str]
    hide_run: bool = False
    # Labels made under an earlier version of the guidelines are asked for again.
    since_guideline: int = 0
    # The settled value of each judgement on the check items, by key.
    answers: dict[str, str] = field(default_factory=dict)
    is_closed: bool = False
    order: Order = "seeded"

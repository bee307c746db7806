"""What a suggester is shown and what it answers. A suggestion is never a label."""

from dataclasses import dataclass, field
from typing import NamedTuple

# The kinds that each suggester offers.
OFFERED = {
    "lexical": ("evidence", "refusal", "support", "coverage"),
    "nli": ("support", "coverage"),
    "llm": ("evidence", "support", "coverage", "relevancy", "correctness"),
}


class Span(NamedTuple):
    """A piece of one of several texts, in code points."""

    row: int
    start: int
    end: int


class Subject(NamedTuple):
    kind: str
    # Which chunk, claim or point. 0 for the kinds that judge the whole answer.
    place: int = 0


@dataclass(frozen=True)
class Case:
    """An item's text alone: no run, id, rank score or label that could sway a suggester."""

    question: str
    answer: str = ""
    claims: list[str] = field(default_factory=list)
    chunks: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)
    reference: str = ""
    # Earlier turns, as role and content.
    history: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Guess:
    # None where judges disagree.
    value: str | None
    # From 0, surely the kind's worst value, to 1, surely its best.
    score: float
    # For a claim: spans of the chunks, best first.
    evidence: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Judge:
    """A model behind an OpenAI-compatible address. Only the name of the key's variable is stored."""

    model: str
    url: str
    key_variable: str | None = None

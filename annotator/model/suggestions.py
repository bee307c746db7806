"""What a suggester is shown and what it answers. A suggestion is never a label."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from annotator.text.hashes import digest

# The kinds that each suggester offers. Of several suggestions on one judgement, the last here is shown.
OFFERED = {
    "lexical": ("evidence", "refusal", "support", "coverage"),
    "nli": ("support", "coverage"),
    "llm": ("evidence", "support", "coverage", "relevancy", "correctness"),
}
SUGGESTED_KINDS = tuple(dict.fromkeys(kind for kinds in OFFERED.values() for kind in kinds))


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

    @property
    def source(self) -> str:
        return f"llm:{self.model}"


class Suggestion(NamedTuple):
    """A guess as it is stored, under the key that a label on the same judgement has."""

    source: str
    # A hash of the rules, model or rubric behind it. Another version has to judge again.
    version: str
    question_id: str
    question_key: str
    key: str
    value: str | None
    score: float
    # Spans as "hash of the chunk's text:start:end", since a chunk's rank moves between runs.
    evidence: list[str]

    def guess(self, chunks: list[str]) -> Guess:
        rows = {_name(text): row for row, text in reversed([*enumerate(chunks)])} if self.evidence else {}
        parts = (span.split(":") for span in self.evidence)
        spans = [Span(rows[name], int(start), int(end)) for name, start, end in parts if name in rows]
        return Guess(self.value, self.score, spans)


def stored_spans(spans: list[Span], chunks: list[str]) -> list[str]:
    return [f"{_name(chunks[row])}:{start}:{end}" for row, start, end in spans]


# Every suggestion on an item names the same chunks.
@lru_cache(maxsize=128)
def _name(text: str) -> str:
    return digest(text)[:12]


class Prediction(NamedTuple):
    """What one suggester's guesses on an item amount to."""

    source: str
    question_id: str
    # By metric.
    scores: dict[str, float]
    # The judgements on which its judges differ.
    disagreements: int


def distinct(by_source: Mapping[str, Suggestion]) -> list[Suggestion]:
    """A lone judge's suggestion is its panel's too, and counts once."""
    judges = [source for source in by_source if source.startswith("llm:")]
    repeated = judges[0] if len(judges) == 1 and "llm" in by_source else None
    return [each for source, each in by_source.items() if source != repeated]

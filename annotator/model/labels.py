"""The kinds of label, and a label as files and the store hold it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from pydantic import Field

from annotator.model.messages import AnnotatorError, quoted
from annotator.model.questions import Record, Text

# Best first, which is also the ordinal order. A note holds free text.
VALUES: dict[str, tuple[str, ...]] = {
    "answerable": ("yes", "no"),
    "evidence": ("relevant", "partial", "irrelevant"),
    "coverage": ("covered", "partial", "missing", "contradicted"),
    "support": ("supported", "partial", "unsupported", "contradicted", "no_claim"),
    "citation": ("right", "wrong"),
    "refusal": ("answered", "refused"),
    "relevancy": ("on_topic", "partial", "off_topic"),
    "correctness": ("correct", "partial", "wrong"),
    "cause": ("yes", "no"),
    "note": (),
    "task_completed": ("yes", "no"),
    "preference": ("better", "tie", "worse"),
}
# The kinds that judge one chunk, point or claim, and those whose target is a cause or another run.
OF_A_PART, OF_A_NAME = ("evidence", "coverage", "support", "citation"), ("cause", "preference")
TARGETED = frozenset((*OF_A_PART, *OF_A_NAME))
# A cause is labelled only where it applies, so silence is no vote.
VOTED = tuple(kind for kind in VALUES if kind not in ("cause", "note", "preference"))
OWNER = "owner"


def check_value(kind: str, value: str | None) -> None:
    if kind not in VALUES:
        raise AnnotatorError(
            "field kind: {kind} is not one of {kinds}.", kind=quoted(kind), kinds=", ".join(VALUES)
        )
    if value is not None and VALUES[kind] and value not in VALUES[kind]:
        raise AnnotatorError(
            "field value: {value} is not a value of {kind}. Use one of {values}.",
            value=quoted(value),
            kind=kind,
            values=", ".join(VALUES[kind]),
        )


def now() -> datetime:
    """Times are stored as UTC without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


class Mark(Record):
    """A value for one subject of one response. None clears it."""

    run: str | None = None
    id: Text
    kind: str
    target: str | None = None
    occurrence: int = Field(default=0, ge=0)
    value: str | None
    links: list[str] = Field(default_factory=list)
    bulk: bool = False
    guideline: int = Field(default=0, ge=0, lt=2**31)
    suggestion_shown: bool = False


class LabelRecord(Mark):
    """One line of a label file."""

    reviewer: Text
    time: datetime | None = None
    adjudication: bool = False
    labelled_by: Literal["human", "model"] = "human"
    random_sample: bool = False


class Label(NamedTuple):
    """One row of the append-only history."""

    question_key: str
    key: str
    kind: str
    value: str | None
    reviewer: str
    time: datetime
    # The key of the run that it was made on. A preference's target is a run's key too.
    run: str | None
    question_id: str
    target: str | None = None
    occurrence: int = 0
    links: list[str] | None = None
    bulk: bool = False
    adjudication: bool = False
    labelled_by: str = "human"
    random_sample: bool = False
    doc_id: str | None = None
    quote: str | None = None
    corpus_version: str | None = None
    index_version: str | None = None
    import_id: str | None = None
    # The version of the team's guidelines that it was made under.
    guideline: int = 0
    # Its reviewer could see what a suggester made of the item.
    suggestion_shown: bool = False


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a judgement's labels amount to. `labels` are those behind the value, or those in dispute."""

    value: str | None = None
    labels: tuple[Label, ...] = ()

    @property
    def disputed(self) -> bool:
        return self.value is None and bool(self.labels)

    @property
    def may_be_relevant(self) -> bool:
        """Someone marked the chunk relevant, and others dispute it."""
        return self.disputed and any(label.value == "relevant" for label in self.labels)

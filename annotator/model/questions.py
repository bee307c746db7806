"""A question, as files hold it."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from annotator.text.forms import squeeze
from annotator.text.hashes import digest

Text = Annotated[str, Field(pattern=r"\S")]

SLICE_FIELDS = ("type", "category", "difficulty", "source", "split")
TAGS = (*SLICE_FIELDS, "regression", "generated")
GOLD_IDS = ("relevant_chunk_ids", "relevant_doc_ids", "grades")


class Record(BaseModel):
    """Ids are text, so numbers become text. Unknown fields are kept."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, defer_build=True)

    def given(self) -> dict[str, Any]:
        """The fields that hold something."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Turn(Record):
    role: str
    content: str


class Point(Record):
    text: Text
    importance: Literal["vital", "okay"] = "vital"
    # A model wrote it, and a person accepted it.
    generated: bool = False

    def line(self) -> dict[str, Any]:
        return self.model_dump(exclude=None if self.generated else {"generated"})


def document_identity(doc_id: str | None) -> str:
    return f"document:{doc_id}"


class Evidence(Record):
    """A gold passage. `whole_chunk` says that nobody has narrowed it to the words that matter."""

    quote: Text | None = None
    doc_id: str | None = None
    chunk_id: str | None = None
    whole_chunk: bool = False
    point: str | None = None
    # A selected quote: its span in code points, in the chunk or else the document, and the words around it.
    start: int | None = None
    end: int | None = None
    before: str = ""
    after: str = ""
    # It was picked among a run's retrieved chunks.
    from_run: bool = False
    # It only says what one of the question's gold chunk ids stood for.
    for_id: bool = False
    # The key of the label that made it gold.
    judgement: str | None = None
    corpus_version: str | None = None
    # As exported: it was gone from its document. A corpus that has the document decides anew.
    stale: bool = False
    # As exported: the characters on either side of a whole chunk in its document.
    neighbours: tuple[str, str] | None = None

    @property
    def identity(self) -> str:
        """What an edit calls it. A listed chunk id stays the same gold whatever text is found for it."""
        return f"chunk:{self.chunk_id}" if self.for_id else self.text_identity

    @property
    def text_identity(self) -> str:
        if self.quote:
            return digest(self.doc_id or "", squeeze(self.before), squeeze(self.quote))[:16]
        return f"chunk:{self.chunk_id}" if self.chunk_id else document_identity(self.doc_id)


class Question(Record):
    id: str = ""
    question: Text
    history: list[Turn] = Field(default_factory=list)
    answer_points: list[Point] = Field(default_factory=list)
    ground_truth_answer: str | None = None
    relevant_doc_ids: list[str] = Field(default_factory=list)
    relevant_chunk_ids: list[str] = Field(default_factory=list)
    evidence: list[Evidence] = Field(default_factory=list)
    # As exported: the ids in those two lists that only repeat what `evidence` says.
    implied_doc_ids: list[str] = Field(default_factory=list)
    implied_chunk_ids: list[str] = Field(default_factory=list)
    grades: dict[str, Annotated[int, Field(ge=-1000, le=1000)]] = Field(default_factory=dict)
    gold_from_runs: list[Literal["documents", "chunks"]] = Field(default_factory=list)
    # It had no gold until a reviewer searched for some, as people do where a run missed.
    gold_from_review: bool = False
    removed_gold: list[str] = Field(default_factory=list)
    # As exported: the gold chunk ids that could belong to several chunkings.
    ambiguous_chunk_ids: list[str] = Field(default_factory=list)
    # What a gold chunk id stood for in an export, or in a run that has been deleted.
    chunk_texts: dict[str, Evidence] = Field(default_factory=dict)
    # What a reviewer searched for before saying that the knowledge base lacks the answer.
    searched_in_vain: str | None = None
    # As exported: the `access` of each restricted document that it or its answers draw on.
    required_access: list[str | list[str]] = Field(default_factory=list)
    expected_keywords: list[str] = Field(default_factory=list)
    answerable: bool | None = None
    # As exported, where labels decided `answerable`: what it was without them.
    answerable_before_review: Literal["yes", "no", "unknown"] | None = None
    type: str | None = None
    category: str | None = None
    difficulty: str | None = None
    source: str | None = None
    split: str | None = None
    regression: bool = False
    generated: bool = False

    @property
    def lacks_text(self) -> bool:
        """TREC files name their questions and no more, so the id stands in until the text is imported."""
        return self.question == self.id

    @property
    def gold_names(self) -> set[str]:
        """The ids that its lists give, less the documents that were removed."""
        names = {name for field in GOLD_IDS for name in getattr(self, field)}
        return {name for name in names if document_identity(name) not in self.removed_gold}

    @property
    def access_groups(self) -> Any:
        return (self.model_extra or {}).get("access")

    @property
    def declared_answerable(self) -> bool | None:
        if self.answerable is None and self.type and self.type.casefold() == "unanswerable":
            return False
        return self.answerable


def sliceable(names: Collection[str]) -> list[str]:
    """Those of these fields that questions can be grouped by: the tags first, then the user's own."""
    return [name for name in TAGS if name in names] + [
        name for name in names if name not in Question.model_fields
    ]

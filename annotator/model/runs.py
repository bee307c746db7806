"""A run of a RAG system, its responses and their chunks."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import DISPUTES, QUEUE, RUN_KEY
from annotator.model.questions import Record, Text
from annotator.text.forms import fold
from annotator.text.hashes import digest, number_of

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def made_up_id(doc_id: str | None, text: str) -> str:
    """What labels and exports call a chunk that came without an id."""
    return f"{doc_id or 'chunk'}#{digest(doc_id or '', fold(text))[:10]}"


class Chunk(Record):
    """A retrieved row, or a passage of the corpus, as files hold it."""

    doc_id: str | None = None
    chunk_id: str = ""
    rank: int | None = None
    score: float | None = None
    rank_before_rerank: int | None = None
    title: str | None = None
    text: str = ""
    updated_at: str | None = None
    version: str | None = None
    access: str | list[str] | None = None
    # The `content_hash` from before its text was purged.
    purged: str | None = None
    # What the run itself gave for the fields that a corpus has filled in. Labels are keyed by that.
    before_corpus: dict[Literal["doc_id", "title", "text"], str] | None = None
    # Of corpus text under an id that once held other text: a hash, so that no label carries from that.
    corpus_edition: str | None = None
    # The corpus had no such chunk, so `text` is the whole document, of which the run saw some part.
    shows_document: bool | None = None
    # Of a row without a document: those that hold its text, where there are several.
    possible_doc_ids: list[str] | None = None
    # The chunk id that the run gave as a document id, and the text that it gave shortened.
    listed_chunk_id: str | None = None
    full_text: str | None = None

    @property
    def stated_page(self) -> str | None:
        """Not from `metadata`, where some frameworks count pages from 0."""
        page = (self.model_extra or {}).get("page")
        return None if page is None else str(page)

    @property
    def document(self) -> str:
        """For formats that need a document on every row: the chunk's id, where the document is unknown."""
        return self.doc_id or self.chunk_id

    @property
    def content_hash(self) -> str:
        """Of what a judgement of this chunk depends on."""
        return self.purged or digest(fold(self.text) or self.chunk_id + (self.corpus_edition or ""))


class Response(Record):
    answer: str = ""
    claims: list[Text] = Field(default_factory=list)
    retrieved: list[Chunk] = Field(default_factory=list)
    dropped_by_rerank: list[Chunk] | None = None
    rewritten_query: str | None = None
    feedback: Literal["thumbs_up", "thumbs_down"] | None = None
    latency_ms: Amount | None = None
    context_tokens: Amount | None = None
    cost: Amount | None = None
    error: str | None = None
    # What other tools scored it, as "tool:metric". These are never labels.
    tool_scores: dict[str, float] | None = None
    # The settings of its whole run, which keeps them.
    run_config: dict[str, Any] | None = Field(default=None, exclude=True)


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    config: dict[str, Any] = field(default_factory=dict)
    fingerprint: str = ""
    git_commit: str | None = None
    # The index versions that came before this run's.
    outdated_indexes: frozenset[str] = frozenset()
    # Labels refer to the run by this. A name can change, and a deleted run's `id` is used again.
    key: str = ""
    # The edition of the corpus when the run came in, or 0 if there was no corpus yet.
    corpus_edition: int = 0

    @property
    def permanent_name(self) -> str:
        return RUN_KEY + self.key

    @property
    def is_log(self) -> bool:
        return self.config.get("source") == "logs"

    @property
    def top_k(self) -> int | None:
        """How many of the retrieved rows the generator saw, where the run says so."""
        given = next((str(self.config[name]) for name in ("k", "top_k", "K") if name in self.config), "")
        return int(given) if given.isdecimal() else None

    @property
    def index_version(self) -> str | None:
        version = self.config.get("index_version")
        return None if version is None else str(version)


def is_older_index(one: str, other: str) -> bool | None:
    """None unless the versions differ only in their numbers, as v9 and v10 or two dates do."""
    ones, others = re.split(r"([0-9]+)", one), re.split(r"([0-9]+)", other)
    if ones[::2] != others[::2]:
        return None
    return list(map(int, ones[1::2])) < list(map(int, others[1::2]))


def is_outside(access: Any, groups: Any) -> bool:
    """Whether something is restricted, and to none of these groups. Either may be one name or a list."""
    own, given = ({*map(str, each)} if isinstance(each, list) else {str(each)} for each in (access, groups))
    return bool(access) and not own & given


def review_position(question_id: str) -> int:
    """The seeded order. It rests on the id alone, so every run and every copy of a project shares it."""
    return number_of(f"order:{question_id}")


def check_run_name(name: str, taken: Collection[str] = ()) -> None:
    if not name.strip():
        raise AnnotatorError("A run's name cannot be empty.")
    if name in taken:
        raise AnnotatorError("A run named {name} already exists. Choose another name.", name=quoted(name))
    for prefix in (QUEUE, DISPUTES, RUN_KEY):
        if name.startswith(prefix):
            raise AnnotatorError("A run's name cannot start with {prefix}.", prefix=quoted(prefix))

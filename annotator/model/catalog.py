"""What the project knows about the ids that a question or a response mentions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import md5
from typing import NamedTuple

from annotator.model.access import access_in_metadata
from annotator.model.causes import CauseBook
from annotator.model.passages import CORPUS, Chunking, Document, Link
from annotator.model.questions import Evidence
from annotator.model.runs import Chunk

# A question's id, then the document, the chunk id and the hash of the quote that its gold gives.
type GoldMention = tuple[str, str | None, str | None, str]


_UNKNOWN_DOCUMENT = Document("", frozenset(), frozenset())


class Source(NamedTuple):
    naming: int | None = None
    chunking: Chunking | None = None
    # Some of its rows lack their document or their text, or are linked to another name or wording.
    has_gaps: bool = False


@dataclass
class Catalog:
    corpus_version: str | None = None
    # The versions of the corpus whose text the project holds, the present one included.
    known_versions: set[str | None] = field(default_factory=set)
    sources: dict[int, Source] = field(default_factory=dict)
    # Two different names are two documents, so scoring documents needs no more than the names.
    has_plain_names: bool = False
    # By any of their names.
    documents: dict[str, Document] = field(default_factory=dict)
    # Stands for any other name, such as one from a deleted run.
    unlisted: Document = _UNKNOWN_DOCUMENT
    gold_links: dict[GoldMention, tuple[Link, Chunking | None]] = field(default_factory=dict)
    # From the corpus: each document's first passage, and the `access` of chunks by their document and id.
    first_passages: dict[str, Chunk] = field(default_factory=dict)
    access: dict[tuple[str | None, str | None], str | list[str]] = field(default_factory=dict)
    # The squeezed passages of the gold's documents, as they are and as they were.
    texts: dict[str, list[str]] = field(default_factory=dict)
    former_texts: dict[str, list[str]] = field(default_factory=dict)
    causes: CauseBook = field(default_factory=CauseBook)
    # All by the run's key. A preference rests on the other run's content. Deleted runs have only a name.
    run_fingerprints: dict[str, str] = field(default_factory=dict)
    run_ids: dict[str, int] = field(default_factory=dict)
    run_names: dict[str, str] = field(default_factory=dict)

    def run_name(self, key: str | None) -> str | None:
        return key and self.run_names.get(key, key)

    def run_key(self, name: str) -> str | None:
        return next((key for key in self.run_fingerprints if self.run_names[key] == name), None)

    def chunking_of(self, run_id: int) -> Chunking | None:
        return self.sources[run_id].chunking if run_id in self.sources else None

    def document(self, name: str) -> Document:
        return self.documents.get(name) or Document(name, self.unlisted.sources, self.unlisted.namings)

    def documents_named(self, names: Iterable[str]) -> tuple[Document, ...]:
        return tuple(map(self.document, names))

    def is_document(self, document: Document) -> bool:
        """A name in a list of gold documents may have turned out to be a chunk's."""
        return document.name in self.documents

    def lacks_in_corpus(self, document: Document) -> bool:
        """A name that never meets the corpus's names may be another name for one of its documents."""
        corpus = self.sources.get(CORPUS, Source())
        return CORPUS not in document.sources and corpus.naming in document.namings

    def gold_link(self, question_id: str, record: Evidence) -> tuple[Link | None, Chunking | None]:
        if not self.gold_links:
            return None, None
        quote = md5((record.quote or "").encode(), usedforsecurity=False).hexdigest()
        if found := self.gold_links.get((question_id, record.doc_id, record.chunk_id, quote)):
            return found
        # A listed id that a reviewer tied to a point comes back from the card filled in.
        listed = (
            self.gold_links.get((question_id, None, record.chunk_id, _NO_QUOTE)) if record.for_id else None
        )
        return (listed[0] if listed and not record.quote else None), (listed[1] if listed else None)

    def access_of(self, row: Chunk) -> str | list[str] | None:
        own = row.access or access_in_metadata(row.model_extra or {})
        return own or self.access.get((row.doc_id, row.chunk_id), self.access.get((row.doc_id, None)))


_NO_QUOTE = md5(b"", usedforsecurity=False).hexdigest()

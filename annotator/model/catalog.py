"""What the project knows about the ids that a question or a response mentions."""

from dataclasses import dataclass, field

from annotator.model.causes import CauseBook
from annotator.model.runs import Chunk, is_derived


@dataclass
class Catalog:
    corpus_version: str | None = None
    # From the corpus. An id that several documents use is left out.
    chunks: dict[str, Chunk] = field(default_factory=dict)
    # The first passage of each document, and whether it is the only one.
    documents: dict[str, Chunk] = field(default_factory=dict)
    whole_documents: set[str] = field(default_factory=set)
    # Gold chunks that the corpus lacks but some run retrieved.
    retrieved: dict[str, Chunk] = field(default_factory=dict)
    # The corpus has chunk ids of its own. Known only where a gold chunk is missing from it.
    names_chunks: bool = False
    # The squeezed passages of the documents that gold quotes name.
    texts: dict[str, list[str]] = field(default_factory=dict)
    causes: CauseBook = field(default_factory=CauseBook)
    # Both by the run's key. A preference rests on the other run's content. Deleted runs have only a name.
    run_fingerprints: dict[str, str] = field(default_factory=dict)
    run_names: dict[str, str] = field(default_factory=dict)

    def run_name(self, key: str | None) -> str | None:
        return key and self.run_names.get(key, key)

    def run_key(self, name: str) -> str | None:
        return next((key for key in self.run_fingerprints if self.run_names[key] == name), None)

    def chunk(self, chunk_id: str) -> Chunk | None:
        return self.chunks.get(chunk_id) or self.retrieved.get(chunk_id)

    def complete(self, row: Chunk) -> Chunk:
        """A retrieved row with the document and text that the corpus holds for its id."""
        if not self.corpus_version or (row.doc_id and row.text):
            return row
        known = self.chunks.get(row.chunk_id)
        if known and row.doc_id not in (None, known.doc_id):
            known = None
        if not known and row.document in self.whole_documents:
            known = self.documents[row.document]
        if not known and row.document not in self.documents:
            known = self.chunks.get(row.document)
        if not known:
            return row
        filled = {name: getattr(row, name) or getattr(known, name) for name in _FROM_CORPUS}
        filled |= {
            "doc_id": known.doc_id,
            "corpus_edition": row.corpus_edition if row.text else known.corpus_edition,
        }
        if not (row.text or is_derived(row.chunk_id) or row.chunk_id in (known.chunk_id, known.doc_id)):
            filled["shows_document"] = row.document == known.doc_id or None
        own = {name: getattr(row, name) or "" for name in _IN_KEYS if filled[name] != getattr(row, name)}
        return row.model_copy(
            update={**filled, "before_corpus": {**own, **(row.before_corpus or {})} or None}
        )

    def access_of(self, row: Chunk) -> str | list[str] | None:
        known = self.chunks.get(row.chunk_id) or self.documents.get(row.document)
        return row.access or (known.access if known else None)


_FROM_CORPUS = ("text", "title", "updated_at", "version", "access")
_IN_KEYS = ("doc_id", "title", "text")

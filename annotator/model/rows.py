"""A retrieved row as the run gave it, and as it is shown once other files have filled it in.

Labels are keyed by the row as given. So an exported row holds both, and only this module reads or writes the fields
that tell them apart.
"""

from typing import Any

from annotator.model.passages import Link, Mention
from annotator.model.runs import Chunk, made_up_id

_FROM_CORPUS = ("text", "title", "updated_at", "version", "access")
_IN_KEYS = ("doc_id", "title", "text")


def given_id(chunk_id: str | None, doc_id: str | None, text: str | None) -> str | None:
    """The id, unless it is the one that a chunk gets for labels to name it by. An export brings that one back."""
    if chunk_id and chunk_id[-11:-10] == "#":
        made_up = (made_up_id(doc, own) for doc in {doc_id, None} for own in {text or "", ""})
        return None if chunk_id in made_up else chunk_id
    return chunk_id or None


def own_text(row: Chunk) -> str:
    """Nothing, if the row shows its whole document for want of its own text."""
    return "" if row.shows_document else row.text


def chunk_id_of(row: Chunk) -> str | None:
    named = (row.before_corpus and row.before_corpus.get("doc_id")) or row.doc_id
    return row.listed_chunk_id or given_id(row.chunk_id, named, row.text)


def mention_of(row: Chunk) -> Mention:
    return Mention(row.doc_id, chunk_id_of(row), row.full_text or own_text(row))


def stated_documents(row: Chunk) -> list[str]:
    return [row.doc_id] if row.doc_id else row.possible_doc_ids or []


def as_given(row: Chunk) -> Chunk:
    if not row.before_corpus:
        return row
    kept = row.model_dump(exclude={"before_corpus", "shows_document", *row.before_corpus})
    return Chunk.model_validate(kept | {name: own for name, own in row.before_corpus.items() if own})


def as_shown(row: Chunk, link: Link, text: str) -> Chunk:
    """`text` is what the link says that the row holds."""
    filled: dict[str, Any] = {"doc_id": link.doc_ids[0] if len(link.doc_ids) == 1 else row.doc_id}
    if len(link.doc_ids) > 1:
        filled["possible_doc_ids"] = list(link.doc_ids)
    if row.doc_id and row.doc_id == link.chunk_id and row.doc_id not in link.doc_ids:
        filled |= {
            "listed_chunk_id": row.doc_id,
            "doc_id": link.doc_ids[0] if len(link.doc_ids) == 1 else None,
        }
    if row.text not in ("", text, row.chunk_id):
        filled["full_text"] = text
    known = next((wording for wording in link.wordings if wording.text == text), link.whole_document)
    if known and row.text == row.chunk_id:  # The word served as an id.
        filled["text"] = known.text
    elif known and not (row.doc_id and row.text):
        filled |= {name: getattr(row, name) or getattr(known, name) for name in _FROM_CORPUS}
        if not row.text:
            is_document = known is link.whole_document and bool(known.text)
            filled |= {"corpus_edition": known.corpus_edition, "shows_document": is_document or None}
    own = {
        name: getattr(row, name) or ""
        for name in _IN_KEYS
        if name in filled and filled[name] != getattr(row, name)
    }
    return row.model_copy(update={**filled, "before_corpus": {**own, **(row.before_corpus or {})} or None})


def as_purged(row: Chunk, doc_ids: list[str]) -> Chunk:
    """With what its text showed: the hash that labels rest on, and the documents that hold it."""
    known: dict[str, Any] = {"purged": as_given(row).content_hash if as_given(row).text else row.purged}
    if not row.doc_id and len(doc_ids) == 1:
        known |= {"doc_id": doc_ids[0], "before_corpus": {"doc_id": "", **(row.before_corpus or {})}}
    elif not row.doc_id and doc_ids:
        known["possible_doc_ids"] = doc_ids
    return row.model_copy(update=known)

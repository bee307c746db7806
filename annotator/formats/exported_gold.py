"""An exported question lists its gold in full. This takes out again what was only derived, and honours edits."""

from annotator.model.messages import AnnotatorError, quoted
from annotator.model.questions import Question, document_identity


def undo_export(question: Question) -> None:
    named = {name for passage in question.evidence for name in (passage.doc_id, passage.chunk_id)}
    _keep_texts_of_ids(question)
    _drop_implied(question, "relevant_doc_ids", question.implied_doc_ids, named)
    _drop_implied(question, "relevant_chunk_ids", question.implied_chunk_ids, named)
    # Listing a removed document again brings it back.
    listed = set(map(document_identity, question.relevant_doc_ids))
    question.removed_gold = [name for name in question.removed_gold if name not in listed]
    has_ids = question.relevant_doc_ids or question.relevant_chunk_ids
    if question.evidence and not has_ids and all(passage.from_run for passage in question.evidence):
        question.gold_from_runs = []


def _keep_texts_of_ids(question: Question) -> None:
    """A chunk's text that came with its id is gold only while that id is listed."""
    texts = [passage for passage in question.evidence if passage.for_id and not passage.point]
    question.evidence = [passage for passage in question.evidence if passage not in texts]
    question.chunk_texts |= {
        name: passage for passage in texts if (name := passage.chunk_id or "") in question.relevant_chunk_ids
    }


def _drop_implied(question: Question, field: str, implied: list[str], named: set[str | None]) -> None:
    """An id whose entry was taken out of `evidence` is all that is left of that gold, and stays."""
    ids: list[str] = getattr(question, field)
    for name in implied:
        if name not in ids and any(
            name in (passage.doc_id, passage.chunk_id) for passage in question.evidence
        ):
            raise AnnotatorError(
                "field evidence: it still has gold in {name}, which {field} no longer lists. Take that entry out too.",
                name=quoted(name),
                field=field,
            )
    ids[:] = [name for name in ids if not (name in implied and name in named)]
    implied.clear()

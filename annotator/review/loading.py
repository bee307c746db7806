"""Reviews from the store, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from annotator.model.edits import Edit
from annotator.model.items import Item
from annotator.model.labels import Label
from annotator.model.runs import Chunk, Run
from annotator.review.reviews import Review
from annotator.review.tasks import Task
from annotator.store.corpus import look_up, retrieved_chunks, squeezed_documents
from annotator.store.database import Database
from annotator.store.items import load_items
from annotator.store.labels import current_labels, labelled_keys
from annotator.store.people import people

BATCH = 1000


def in_batches(
    db: Database, run: Run, ids: Sequence[str], *filters: Callable[[Any], bool]
) -> Iterator[list[Item]]:
    """`filters` are those of `load_items`."""
    return (load_items(db, run, ids[start : start + BATCH], *filters) for start in range(0, len(ids), BATCH))


def load_reviews(
    db: Database,
    run: Run,
    ids: Sequence[str],
    task: Task | None = None,
    all_texts: bool = True,
    only_blind: bool = False,
) -> Iterator[Review]:
    """Without `all_texts`, chunk texts are read only where a label or a quote depends on them."""
    labelled = None if len(ids) <= 100 else labelled_keys(db, ids)

    viewer = task.reviewer if task and not task.is_adjudication else None
    owners = {p.name for p in people(db).values() if p.role == "owner"} if task and task.is_blind else None

    def shows_edit(edit: Edit) -> bool:
        """Blind review hides the gold that others found while reviewing, but not the owners' test set."""
        if (
            owners is None
            or edit.author == viewer
            or edit.field not in ("evidence", "searched_in_vain", "regression")
        ):
            return True
        is_from_review = isinstance(edit.value, dict) and edit.value.get("from_run")
        return edit.field == "evidence" and edit.author in owners and not is_from_review

    def is_labelled(item: Item) -> bool:
        return labelled is None or item.question_key in labelled

    def needs_text(item: Item) -> bool:
        anonymous = None in [row.doc_id for row in item.response.retrieved]
        return (
            all_texts
            or is_labelled(item)
            or bool(item.question.evidence or item.question.chunk_texts)
            or anonymous
        )

    for items in in_batches(db, run, ids, needs_text, shows_edit):
        keys = {item.question_key for item in items if is_labelled(item)}
        labels = current_labels(db, keys, only_blind) if keys else {}
        if items and items[0].catalog.corpus_version:
            _complete_marked(db, items[0].catalog.corpus_version, labels)
            marked = {
                label.doc_id for found in labels.values() for label in found if label.value == "relevant"
            }
            quoted = {
                e.doc_id for i in items for e in (*i.question.evidence, *i.question.chunk_texts.values())
            }
            items[0].catalog.texts = squeezed_documents(db, marked | quoted)  # The batch shares its catalog.
        for item in items:
            own = labels.get(item.question_key, [])
            yield Review(item, filter(task.shows, own) if task else own, viewer)


def _complete_marked(db: Database, version: str, labels: dict[str, list[Label]]) -> None:
    """A chunk that was marked before the corpus came gets its document and text from it, as its row does."""
    rows = {
        (key, place): Chunk(doc_id=label.doc_id, chunk_id=label.target or "", text=label.quote or "")
        for key, own in labels.items()
        for place, label in enumerate(own)
        if label.value == "relevant" and not (label.doc_id and label.quote)
    }
    catalog = look_up(
        db, version, {name for row in rows.values() for name in (row.chunk_id, row.document)}, ()
    )
    known = {place: catalog.complete(row) for place, row in rows.items()}
    # Where the corpus has moved on since, the run has kept the text.
    moved = {row.chunk_id for row in known.values() if row.corpus_edition or not row.text}
    kept = retrieved_chunks(db, moved) if moved else {}
    for (key, place), row in known.items():
        chunk = kept.get(row.chunk_id, rows[key, place]) if row.chunk_id in moved else row
        labels[key][place] = labels[key][place]._replace(doc_id=chunk.doc_id, quote=chunk.own_text or None)

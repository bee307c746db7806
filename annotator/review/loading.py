"""Reviews from the store, a batch at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import batched

from annotator.model.catalog import Catalog
from annotator.model.edits import Edit
from annotator.model.items import NO_RUN, Item
from annotator.model.labels import Label
from annotator.model.rows import stated_documents
from annotator.model.runs import Run
from annotator.review.reviews import Review
from annotator.review.tasks import Task
from annotator.store.corpus import first_passages, squeezed_documents
from annotator.store.database import Database
from annotator.store.items import load_items, new_catalog
from annotator.store.labels import current_labels, labelled_keys
from annotator.store.links import add_documents, add_gold_links
from annotator.store.people import people
from annotator.store.runs import list_runs

BATCH = 1000


def in_batches(db: Database, run: Run, ids: Sequence[str]) -> Iterator[list[Item]]:
    return (load_items(db, run, part) for part in batched(ids, BATCH, strict=False))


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

    of_the_project = new_catalog(db)
    for part in batched(ids, BATCH, strict=False):
        catalog = replace(of_the_project, documents={}, gold_links={}, access={})
        with_links = add_gold_links(db, catalog, part)

        def needs_text(item: Item, with_links: set[str] = with_links) -> bool:
            return (
                all_texts
                or is_labelled(item)
                or bool(item.question.evidence)
                or item.question.id in with_links
            )

        items = load_items(db, run, part, needs_text, shows_edit, catalog)
        keys = {item.question_key for item in items if is_labelled(item)}
        labels = current_labels(db, keys, only_blind) if keys else {}
        if task:
            labels = {key: list(filter(task.shows, own)) for key, own in labels.items()}
        others = _add_other_responses(db, catalog, items, labels)
        marked = {label.doc_id for own in labels.values() for label in own if label.value == "relevant"}
        _add_documents(db, catalog, items, others, marked, needs_text)
        for item in items:
            yield Review(item, labels.get(item.question_key, []), viewer)


def _add_other_responses(
    db: Database, catalog: Catalog, items: list[Item], labels: dict[str, list[Label]]
) -> list[Item]:
    """A label on a row that lacked something does not say which passage it judged. The row's links do."""
    with_gaps = {key for key, id_ in catalog.run_ids.items() if catalog.sources[id_].has_gaps}
    wanted: dict[str | None, dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in items if with_gaps else []:
        own = labels.get(item.question_key, [])
        for key, id_ in {(label.run, label.question_id) for label in own if label.kind == "evidence"}:
            if key in with_gaps and (key, id_) != (item.run.key, item.question.id):
                wanted[key][id_].append(item)
    others = []
    for run in list_runs(db) if wanted else []:
        for other in load_items(db, run, list(wanted[run.key]), catalog=catalog) if wanted[run.key] else []:
            others.append(other)
            for item in wanted[run.key][other.question.id]:
                item.other_responses[run.key, other.question.id] = other
    return others


def _add_documents(
    db: Database,
    catalog: Catalog,
    items: list[Item],
    others: list[Item],
    marked: set[str | None],
    needs_text: Callable[[Item], bool],
) -> None:
    """What is known of the documents that the rows and the gold name."""
    quoted = marked.union(*(link.doc_ids for link, _ in catalog.gold_links.values()))
    detailed = [item for item in items if needs_text(item)]
    # The health of a question says whether its gold is in the corpus.
    needs_all = not catalog.has_plain_names or (catalog.corpus_version and items and items[0].run is NO_RUN)
    names: set[str | None] = set()
    for item in (*(items if needs_all else detailed), *others):
        quoted.update(record.doc_id for record in item.question.evidence)
        names.update(item.question.relevant_doc_ids, item.question.grades)
        for row in (*item.response.retrieved, *(item.response.dropped_by_rerank or ())):
            names.update(stated_documents(row))
        names.update(name for link in item.links.values() for name in link.doc_ids)
    add_documents(db, catalog, names | quoted)
    if not catalog.corpus_version:
        return
    for item in (*detailed, *others) if marked else ():
        quoted.update(item.passages[row].doc_id for row in item.links)
    with_text = {catalog.document(name).name for name in quoted if name}
    if with_text:
        catalog.texts = squeezed_documents(db, with_text)
        catalog.former_texts = squeezed_documents(db, with_text, "former_corpus")
    listed = {catalog.document(name).name for item in detailed for name in item.question.gold_names}
    if wanted := with_text | listed:
        catalog.first_passages = first_passages(db, wanted)

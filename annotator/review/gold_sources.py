"""Where a question's gold comes from: what was imported, plus what reviewers marked, less what they removed."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from annotator.model.catalog import Catalog
from annotator.model.items import Item
from annotator.model.labels import Label, Verdict
from annotator.model.questions import Evidence, document_identity
from annotator.review.gold import Gold
from annotator.review.quotes import Quote
from annotator.text.masking import PLACEHOLDER, is_masked


def marked_passage(label: Label) -> Evidence:
    return Evidence(
        doc_id=label.doc_id,
        chunk_id=label.target,
        quote=label.quote,
        whole_chunk=True,
        from_run=True,
        judgement=label.key,
        corpus_version=label.corpus_version,
    )


def standing_picks(
    evidence: Iterable[Evidence], judged: Mapping[str, Verdict], met: Collection[str]
) -> list[Evidence]:
    """Gold that was picked in a chunk goes once the chunk is judged otherwise. `met` has cleared keys too.

    Ids recur under another chunking, so a chunk that is still gold protects the quotes under its id.
    """
    picks = [
        passage
        for passage in evidence
        if passage.from_run
        and (
            passage.judgement not in met or judged.get(passage.judgement or "", Verdict()).value == "relevant"
        )
    ]
    places = [
        ((label.doc_id, label.target), verdict.value == "relevant")
        for verdict in (judged.values() if picks else ())
        for label in verdict.labels
        if label.kind == "evidence"
    ] + [((passage.doc_id, passage.chunk_id), True) for passage in picks if passage.judgement]
    overruled = {place for place, _ in places} - {place for place, is_gold in places if is_gold}
    return [passage for passage in picks if (passage.doc_id, passage.chunk_id) not in overruled]


def gather_gold(item: Item, found_in_runs: Iterable[Evidence]) -> Gold:
    question = item.question
    gold = _imported_gold(item)
    before = {"documents": len(gold.documents), "chunks": len(gold.passages)}
    for found in found_in_runs:
        if not _is_removed(found, item):
            gold.take(found)
    after = {"documents": len(gold.documents), "chunks": len(gold.passages)}
    declared = question.gold_from_runs
    gold.from_runs = [level for level in after if after[level] and (level in declared or not before[level])]
    gold.partly_from_runs = [level for level in after if after[level] > before[level] or level in declared]
    return gold


def is_stale(passage: Evidence, catalog: Catalog) -> bool:
    """Its document has changed, and the quote is gone. One marked under today's corpus cannot be."""
    chunks = catalog.texts.get(passage.doc_id or "")
    if not (passage.quote and chunks):
        return passage.stale
    if passage.corpus_version == catalog.corpus_version:
        return False
    if is_masked(passage.quote):
        return not all(Quote(Evidence(quote=part)).stands_in(chunks) for part in _around_masks(passage.quote))
    return not Quote(passage).stands_in(chunks)


def _around_masks(text: str) -> Iterator[str]:
    return filter(str.strip, PLACEHOLDER.split(text))


def _is_removed(passage: Evidence, item: Item) -> bool:
    return bool(item.question.removed_gold) and passage.identity in item.question.removed_gold


def _imported_gold(item: Item) -> Gold:
    question, catalog = item.question, item.catalog
    gold = Gold(question.grades)
    chunk_ids = dict.fromkeys(question.relevant_chunk_ids)
    for name in (*question.relevant_doc_ids, *gold.grades):
        # Gold lists often hold chunk ids under the name of document ids.
        if (
            name in chunk_ids
            or name in question.chunk_texts
            or (name in catalog.chunks and name not in catalog.documents)
        ):
            chunk_ids[name] = None
        elif gold.grades.get(name, 1) >= 1 and document_identity(name) not in question.removed_gold:
            gold.documents[name] = gold.grades.get(name, 1)
    names_documents = bool(gold.documents)
    for passage in _imported_passages(item, [name for name in chunk_ids if gold.grades.get(name, 1) >= 1]):
        if _is_removed(passage, item):
            continue
        if passage.doc_id or not names_documents:
            gold.add(passage)
        else:
            gold.passages.append(passage)
    return gold


def _imported_passages(item: Item, chunk_ids: list[str]) -> Iterator[Evidence]:
    question = item.question
    given = [passage for passage in question.evidence if not passage.from_run]
    described = {passage.chunk_id for passage in given}
    for passage in (
        *given,
        *(Evidence(chunk_id=name, for_id=True) for name in chunk_ids if name not in described),
    ):
        if not passage.quote and (pinned := question.chunk_texts.get(passage.chunk_id or "")):
            passage = pinned.model_copy(update={"point": passage.point})
        if passage.chunk_id and not passage.doc_id:
            passage = passage.model_copy(update={"doc_id": _document_of(passage.chunk_id, item)})
        yield passage


def _document_of(chunk_id: str, item: Item) -> str | None:
    if known := item.catalog.chunk(chunk_id):
        return known.doc_id
    return next(
        (c.doc_id for c in item.chunks if c.chunk_id == chunk_id or chunk_id.startswith(f"{c.doc_id}#")), None
    )

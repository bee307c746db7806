"""Between a question's gold as files hold it, and as `GoldEntry`.

An export lists its gold in full, for other tools, and has more fields so that an import can score it as this project
does. Only this module reads and writes those fields.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from annotator.model.items import Item
from annotator.model.labels import Label, Verdict
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.passages import Mention, Passage, readings
from annotator.model.questions import GOLD_IDS, Evidence, Question, document_identity
from annotator.model.rows import given_id
from annotator.review.gold import Gold
from annotator.review.gold_entries import GoldEntry
from annotator.review.staleness import is_stale
from annotator.text.quotes import neighbours, squeezed

LEVELS = ("documents", "chunks")


def given_entries(item: Item) -> list[GoldEntry]:
    """What was imported or searched for, less what reviewers removed."""
    question = item.question
    given = [record for record in question.evidence if not record.from_run]
    described = {record.chunk_id for record in given}
    records = list(given)
    for name in dict.fromkeys((*question.relevant_doc_ids, *question.relevant_chunk_ids, *question.grades)):
        if question.grades.get(name, 1) < 1:
            continue
        is_chunk = name in question.relevant_chunk_ids or name in question.chunk_texts
        if not is_chunk or (name in question.relevant_doc_ids and name not in question.chunk_texts):
            records.append(Evidence(doc_id=name))
        if is_chunk and name not in described:
            records += [Evidence(chunk_id=name, for_id=True)] * max(
                1, question.relevant_chunk_ids.count(name)
            )
    entries: list[GoldEntry] = []
    for record in records:
        entry = _entry(item, record)
        is_repeat = entry.record.for_id and _repeats(entry, entries)
        if not (is_repeat or _is_removed(question, record) or _is_removed(question, entry.record)):
            entries.append(entry)
    return entries


def _repeats(entry: GoldEntry, earlier: list[GoldEntry]) -> bool:
    """An id that is listed twice is two chunks only if ids repeat in each of several gold documents."""
    passage = entry.readings[0]
    if len(passage.documents) > 1 and passage.chunking and passage.chunking.ids_repeat:
        return False
    return any(other.record.chunk_id == entry.record.chunk_id for other in earlier)


def _is_removed(question: Question, record: Evidence) -> bool:
    return bool(question.removed_gold) and not {record.identity, record.text_identity}.isdisjoint(
        question.removed_gold
    )


def _entry(item: Item, record: Evidence) -> GoldEntry:
    question, catalog = item.question, item.catalog
    if not record.quote and (kept := question.chunk_texts.get(record.chunk_id or "")):
        record = kept.model_copy(update={"point": record.point})
    mention = Mention(
        record.doc_id, given_id(record.chunk_id, record.doc_id, record.quote), record.quote or ""
    )
    link, chunking = catalog.gold_link(question.id, record)
    documents = catalog.documents_named(link.doc_ids if link else [record.doc_id] if record.doc_id else [])
    if mention.chunk_id and not (documents or mention.text):
        documents = tuple(filter(catalog.is_document, catalog.documents_named(question.relevant_doc_ids)))
    if link and (mention.chunk_id or not record.chunk_id):
        found = readings(mention, link, documents, chunking)
    else:
        found = (Passage(documents, mention.chunk_id, chunking, mention.text),)
    grade = max(1, question.grades.get(record.chunk_id or record.doc_id or "", 1))
    entry = GoldEntry(record, found, grade, record.from_run, lacks_document=not record.doc_id)
    entry.is_quote = bool(record.quote) and not record.whole_chunk
    if not entry.is_document:
        entry.lacks_document |= record.for_id or (not record.chunk_id and not record.quote)
        entry.record = _completed(record, entry, catalog.corpus_version)
        _hold_against_corpus(item, entry)
    return entry


def _completed(record: Evidence, entry: GoldEntry, corpus_version: str | None) -> Evidence:
    """With the document and the text that its id stands for."""
    passage = entry.readings[0]
    known: dict[str, Any] = {} if record.doc_id and record.quote else {"doc_id": entry.doc_id}
    if not record.quote:
        known |= {
            "chunk_id": record.chunk_id or passage.chunk_id,
            "for_id": record.for_id or not record.chunk_id,
        }
        if entry.text.strip():
            known |= {"quote": entry.text, "whole_chunk": True, "corpus_version": corpus_version}
    return record.model_copy(update=known) if known else record


def _hold_against_corpus(item: Item, entry: GoldEntry) -> None:
    """Without the document in the corpus, what an export said of it stands."""
    document = item.catalog.texts.get(entry.doc_id or "")
    entry.neighbours, entry.is_stale = entry.record.neighbours, entry.record.stale
    if document and entry.text:
        entry.is_stale = is_stale(entry, item.catalog, entry.record.corpus_version)
        if not entry.is_quote:
            entry.neighbours = neighbours(entry.text, document)


def marked_record(label: Label) -> Evidence:
    return Evidence(
        doc_id=label.doc_id,
        chunk_id=label.target,
        quote=label.quote,
        whole_chunk=True,
        from_run=True,
        judgement=label.key,
        corpus_version=label.corpus_version,
    )


def _marked_entry(item: Item, label: Label) -> GoldEntry:
    row = item.judged_row(label)
    record = marked_record(label._replace(doc_id=row.passage.doc_id or label.doc_id, quote=row.text or None))
    grade = max(1, item.question.grades.get(label.target or "", 1))
    entry = GoldEntry(record, (row.passage,), grade, is_picked=True, label_key=row.key)
    _hold_against_corpus(item, entry)
    return entry


def picked_entries(
    item: Item, judged: Mapping[str, Verdict], marked: Iterable[Label] = ()
) -> list[GoldEntry]:
    """What was picked among retrieved chunks. `judged` has the verdict for each stored key, cleared ones too."""
    question, entries = item.question, list[GoldEntry]()
    from_labels = {
        label.key: _marked_entry(item, label)
        for label in marked
        if not _is_removed(question, marked_record(label))
    }
    for record in _standing_picks(question.evidence, judged):
        entry = _entry(item, record)
        if record.whole_chunk and (same := from_labels.pop(record.judgement or "", None)):
            entry.readings, entry.label_key = same.readings, same.label_key
        entries.append(entry)
    return [entry for entry in (*entries, *from_labels.values()) if not _is_removed(question, entry.record)]


def _standing_picks(evidence: Iterable[Evidence], judged: Mapping[str, Verdict]) -> list[Evidence]:
    """Gold that was picked in a chunk goes once the chunk is judged otherwise.

    Ids recur under another chunking, so a chunk that is still gold protects the quotes under its id.
    """
    picks = [
        record
        for record in evidence
        if record.from_run
        and (record.judgement not in judged or judged[record.judgement or ""].value == "relevant")
    ]
    if not picks:
        return []
    places = [
        ((label.doc_id, label.target), verdict.value == "relevant")
        for verdict in judged.values()
        for label in verdict.labels
        if label.kind == "evidence"
    ] + [((record.doc_id, record.chunk_id), True) for record in picks if record.judgement]
    overruled = {place for place, _ in places} - {place for place, is_gold in places if is_gold}
    return [record for record in picks if (record.doc_id, record.chunk_id) not in overruled]


def without_repeats(given: list[GoldEntry], picked: list[GoldEntry]) -> list[GoldEntry]:
    """A selected quote is known already if the same words are gold at the same place."""

    def place(entry: GoldEntry) -> tuple[object, ...]:
        return squeezed(entry.text), entry.record.start, entry.record.chunk_id

    known = {place(entry) for entry in given if entry.is_quote}
    return [*given, *(entry for entry in picked if not (entry.is_quote and place(entry) in known))]


def levels_from_runs(question: Question, gold: Gold) -> list[str]:
    """The levels at which all of the gold was picked among retrieved chunks, which flatters recall."""
    return [
        level
        for level, entries in zip(LEVELS, (gold.entries, gold.passages), strict=True)
        if entries and (level in question.gold_from_runs or all(entry.is_picked for entry in entries))
    ]


def levels_from_labels(question: Question, gold: Gold, from_runs: list[str]) -> list[str]:
    """The levels at which the gold, or the lack of it, comes from reviewing a run and not from a file."""
    return [
        level
        for level, entries in zip(LEVELS, (gold.entries, gold.passages), strict=True)
        if not entries or level in from_runs or question.gold_from_review
    ]


def answerable_before_review(question: Question) -> str | None:
    """Of an exported question whose `answerable` was decided by labels: yes, no or unknown."""
    return question.answerable_before_review


def rests_on_labels(question: Question, keys: Iterable[str]) -> bool:
    """Whether one of these labels made the gold that makes an exported question answerable."""
    return bool(question.answerable) and not {record.judgement for record in question.evidence}.isdisjoint(
        keys
    )


def distinct_passages(gold: Gold) -> list[GoldEntry]:
    """Without the marked chunks that only repeat an earlier entry."""
    seen, distinct = set(), []
    for entry in gold.passages:
        content = entry.doc_id, squeezed(entry.text) or entry.readings[0].chunk_id
        if content not in seen or entry.point or not entry.label_key:
            distinct.append(entry)
        seen.add(content)
    return distinct


def question_fields(question: Question) -> dict[str, Any]:
    """Without what `gold_fields` writes in another form."""
    return {
        name: value
        for name, value in question.given().items()
        if name not in ("chunk_texts", "ambiguous_chunk_ids")
    }


def answerable_fields(answerable: str | None, before_review: str | None) -> dict[str, str]:
    return {} if answerable == before_review else {"answerable_before_review": before_review or "unknown"}


def gold_fields(question: Question, gold: Gold, current: Gold) -> dict[str, Any]:
    """The fields of an exported question. `current` is the gold less what is stale."""
    entries = [
        *distinct_passages(gold),
        *(entry for entry in gold.entries if entry.is_document and entry.is_picked),
    ]
    given = question.gold_names
    given_chunks = given & {entry.record.chunk_id for entry in entries if not entry.is_picked}
    records = [entry.record for entry in entries]
    chunks = [r.chunk_id for r in records if r.chunk_id and (r.start is None or r.chunk_id in given_chunks)]
    chunks = (
        chunks
        if len(set(question.relevant_chunk_ids)) < len(question.relevant_chunk_ids)
        else [*dict.fromkeys(chunks)]
    )
    given_documents = {entry.doc_id for entry in gold.entries if entry.is_document and not entry.is_picked}
    origins = {
        "implied_doc_ids": [name for name in current.documents if name not in given_documents],
        "implied_chunk_ids": [name for name in chunks if name not in given_chunks],
        "ambiguous_chunk_ids": [entry.record.chunk_id for entry in entries if _is_ambiguous(entry)],
        "grades": {
            name: grade if name in gold.documents or name in chunks else min(grade, 0)
            for name, grade in gold.grades.items()
        },
        "gold_from_runs": levels_from_runs(question, gold),
    }
    return {
        "relevant_doc_ids": list(current.documents),
        "relevant_chunk_ids": chunks,
        "evidence": [
            record.model_copy(
                update={
                    "doc_id": entry.doc_id,
                    "stale": entry not in current.entries,
                    "neighbours": entry.neighbours,
                }
            ).given()
            for entry, record in zip(entries, records, strict=True)
            if record.quote or record.point or record.whole_chunk or entry.doc_id
        ],
        **{name: value for name, value in origins.items() if value},
    }


def _is_ambiguous(entry: GoldEntry) -> bool:
    return not entry.text and any(
        passage.chunking and passage.chunking.is_ambiguous for passage in entry.readings
    )


def undo_export(question: Question) -> None:
    """Takes out of an exported question what was only derived, and honours edits to its file."""
    named = {name for record in question.evidence for name in (record.doc_id, record.chunk_id)}
    _keep_texts_of_ids(question)
    _drop_implied(question, "relevant_doc_ids", question.implied_doc_ids, named)
    _drop_implied(question, "relevant_chunk_ids", question.implied_chunk_ids, named)
    # Listing a removed document again brings it back.
    listed = set(map(document_identity, question.relevant_doc_ids))
    question.removed_gold = [name for name in question.removed_gold if name not in listed]
    has_ids = question.relevant_doc_ids or question.relevant_chunk_ids
    if question.evidence and not has_ids and all(record.from_run for record in question.evidence):
        question.gold_from_runs = []


def _keep_texts_of_ids(question: Question) -> None:
    """Such a text is gold only for as long as its id is listed."""
    texts = [record for record in question.evidence if record.for_id and not record.point]
    question.evidence = [record for record in question.evidence if record not in texts]
    question.chunk_texts |= {
        name: record for record in texts if (name := record.chunk_id or "") in question.relevant_chunk_ids
    }


def _drop_implied(question: Question, field: str, implied: list[str], named: set[str | None]) -> None:
    """An id whose entry was taken out of `evidence` is all that is left of that gold, and stays."""
    ids: list[str] = getattr(question, field)
    for name in implied:
        if name not in ids and any(name in (record.doc_id, record.chunk_id) for record in question.evidence):
            raise AnnotatorError(
                "field evidence: it still has gold in {name}, which {field} no longer lists. Take that entry out too.",
                name=quoted(name),
                field=field,
            )
    ids[:] = [name for name in ids if not (name in implied and name in named)]
    implied.clear()


def drop_outdated(stored: dict[str, Any], given: dict[str, Any]) -> None:
    """Takes out of a stored question what an export said about the fields that a file now replaces."""
    if given.get("answerable", stored.get("answerable")) != stored.get("answerable"):
        stored.pop("answerable_before_review", None)
    for field in GOLD_IDS:
        if given.get(field, stored.get(field)) != stored.get(field):
            stored.pop("ambiguous_chunk_ids", None)
            for name in stored.get(field, ()):
                stored.get("chunk_texts", {}).pop(name, None)

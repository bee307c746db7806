"""A question's gold: what was imported, plus what reviewers marked, less what they removed."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from annotator.model.catalog import Catalog
from annotator.model.items import Item
from annotator.model.labels import Label, Verdict
from annotator.model.masking import PLACEHOLDER, is_masked
from annotator.model.questions import Evidence
from annotator.review.quotes import Quote, squeezed


@dataclass(slots=True)
class Gold:
    grades: dict[str, int]
    documents: dict[str, int] = field(default_factory=dict)
    passages: list[Evidence] = field(default_factory=list)
    # The levels at which all of it was found among retrieved chunks, which flatters recall.
    from_runs: list[str] = field(default_factory=list)
    # The levels at which some of it was.
    partly_from_runs: list[str] = field(default_factory=list)
    # For a passage that names no document, by its identity: one that holds its text and does.
    placing: dict[str, Evidence] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.documents or self.passages)

    def grade(self, passage: Evidence) -> int:
        return max(1, self.grades.get(passage.chunk_id or "", 1))

    def add(self, passage: Evidence) -> None:
        """A gold passage makes its document gold."""
        if passage.quote or passage.chunk_id:
            self.passages.append(passage)
        if document := passage.document:
            best = max(self.documents.get(document, 1), self.grade(passage))
            self.documents[document] = max(1, self.grades.get(document, best))

    def take(self, found: Evidence) -> None:
        """Adds a passage from a run, unless it is known. Where one text names its document, the other shares it."""
        known = [passage for passage in self.passages if _same(found, passage)]
        inside = [passage for passage in self.passages if passage.quote and _narrows(passage, found)]
        if not (known or found.doc_id) and any(passage.doc_id for passage in inside):
            self.passages.append(found)
        elif not known:
            self.add(found)
            around = (p for p in self.passages if found.quote and p.doc_id and _narrows(found, p))
            if not found.doc_id and (named := next(around, None)):
                self._place(found, named)
        for passage in (*known[:1], *inside) if found.doc_id else ():
            if not passage.doc_id and passage.identity not in self.placing:
                self._place(passage, found)

    def _place(self, passage: Evidence, named: Evidence) -> None:
        """It stood for itself until now."""
        self.placing[passage.identity] = named
        grade = self.documents.pop(passage.chunk_id or "", self.grade(passage))
        self.documents.setdefault(named.doc_id or "", grade)

    def document_of(self, passage: Evidence) -> str | None:
        return (self.placing.get(passage.identity, passage) if self.placing else passage).document

    def without(self, gone: list[Evidence], named: Collection[str]) -> "Gold":
        """A document that the question has `named` stays gold when its passages go."""
        passages = [passage for passage in self.passages if passage not in gone]
        emptied = {*map(self.document_of, gone)} - {*named, *map(self.document_of, passages)}
        documents = {name: grade for name, grade in self.documents.items() if name not in emptied}
        return replace(self, documents=documents, passages=passages)

    def unlocated(self) -> list[str]:
        """The documents in which no passage is known."""
        located = set(map(self.document_of, self.passages))
        return [name for name in self.documents if name not in located]

    def entries(self) -> list[Evidence]:
        return [*self.passages, *(Evidence(doc_id=name) for name in self.unlocated())]

    def passage_units(self) -> list[list[Evidence]]:
        """What there is to find. Any one passage of a unit will do."""
        narrow = [passage for passage in self.passages if passage.quote and not passage.whole_chunk]
        units: dict[object, list[Evidence]] = {}
        for index, passage in enumerate(self.passages):
            # The quotes inside a chunk stand for it, and take over the point that it proves.
            inside = [quote for quote in narrow if _narrows(quote, passage)] or [passage]
            if passage.point:
                units.setdefault(passage.point, []).extend(
                    q.model_copy(update={"point": passage.point}) for q in inside
                )
            elif inside == [passage] and not self._is_tied_through_chunk(passage):
                units[index] = inside
        return list(units.values())

    def _is_tied_through_chunk(self, quote: Evidence) -> bool:
        return not quote.whole_chunk and any(
            other.point and _narrows(quote, other) for other in self.passages
        )

    def document_units(self) -> list[frozenset[str]]:
        groups = dict.fromkeys(
            frozenset(name for name in map(self.document_of, unit) if name in self.documents)
            for unit in self.passage_units()
        )
        grouped = {document for group in groups for document in group}
        alone = [frozenset([document]) for document in self.documents if document not in grouped]
        return [group for group in groups if group] + alone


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
        elif gold.grades.get(name, 1) >= 1 and not (
            question.removed_gold and _is_removed(Evidence(doc_id=name), item)
        ):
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


def _may_share_document(one: Evidence, other: Evidence) -> bool:
    return not (one.doc_id and other.doc_id) or one.doc_id == other.doc_id


def _same(found: Evidence, known: Evidence) -> bool:
    if not _may_share_document(found, known):
        return False
    if found.quote and known.quote:
        is_alike = found.whole_chunk or (found.start, found.chunk_id) == (known.start, known.chunk_id)
        return is_alike and squeezed(found.quote) == squeezed(known.quote)
    return found.chunk_id == known.chunk_id and (found.whole_chunk or not found.quote)


def _narrows(quote: Evidence, passage: Evidence) -> bool:
    if not passage.quote:
        return (
            bool(quote.chunk_id)
            and quote.chunk_id == passage.chunk_id
            and _may_share_document(quote, passage)
        )
    return (
        passage.whole_chunk
        and _may_share_document(quote, passage)
        and squeezed(quote.quote or "\0") in squeezed(passage.quote or "")
    )

"""A question's gold: what was imported plus what reviewers marked relevant."""

from collections.abc import Iterable
from dataclasses import dataclass

from annotator.model.items import Item
from annotator.model.labels import Label
from annotator.model.questions import Evidence
from annotator.review.quotes import squeezed


@dataclass(slots=True)
class Gold:
    documents: dict[str, int]
    passages: list[Evidence]
    grades: dict[str, int]
    # The levels at which all of it was found among retrieved chunks, which flatters recall.
    from_runs: list[str]

    def __bool__(self) -> bool:
        return bool(self.documents or self.passages)

    def grade(self, passage: Evidence) -> int:
        return max(1, self.grades.get(passage.chunk_id or "", 1))

    def add(self, passage: Evidence) -> None:
        """A gold passage makes its document gold."""
        self.passages.append(passage)
        if document := passage.document:
            best = max(self.documents.get(document, 1), self.grade(passage))
            self.documents[document] = max(1, self.grades.get(document, best))

    def passage_units(self) -> list[list[Evidence]]:
        """What there is to find. Any one passage of a unit will do."""
        narrow = [passage for passage in self.passages if passage.quote and not passage.whole_chunk]
        units: dict[object, list[Evidence]] = {}
        for index, passage in enumerate(self.passages):
            if passage.point or not any(_narrows(quote, passage) for quote in narrow):
                units.setdefault(passage.point or index, []).append(passage)
        return list(units.values())

    def document_units(self) -> list[frozenset[str]]:
        groups = dict.fromkeys(
            frozenset(passage.document for passage in unit if passage.document in self.documents)
            for unit in self.passage_units()
        )
        grouped = {document for group in groups for document in group}
        alone = [frozenset([document]) for document in self.documents if document not in grouped]
        return [group for group in groups if group] + alone


def gather_gold(item: Item, marked: Iterable[Label]) -> Gold:
    gold = _imported_gold(item)
    before = {"documents": bool(gold.documents), "chunks": bool(gold.passages)}
    for label in marked:
        found = Evidence(doc_id=label.doc_id, chunk_id=label.target, quote=label.quote, whole_chunk=True)
        if not any(_same(found, passage) for passage in gold.passages):
            gold.add(found)
    after = {"documents": bool(gold.documents), "chunks": bool(gold.passages)}
    declared = item.question.gold_from_runs
    gold.from_runs = [level for level in after if after[level] and (level in declared or not before[level])]
    return gold


def _imported_gold(item: Item) -> Gold:
    question, catalog = item.question, item.catalog
    grades = question.grades
    gold = Gold({}, [], grades, [])
    chunk_ids = dict.fromkeys(question.relevant_chunk_ids)
    for name in (*question.relevant_doc_ids, *grades):
        # Gold lists often hold chunk ids under the name of document ids.
        if name in chunk_ids or (name in catalog.chunks and name not in catalog.documents):
            chunk_ids[name] = None
        elif grades.get(name, 1) >= 1:
            gold.documents[name] = grades.get(name, 1)
    quoted_ids = {passage.chunk_id for passage in question.evidence}
    unquoted = (
        Evidence(chunk_id=name) for name in chunk_ids if name not in quoted_ids and grades.get(name, 1) >= 1
    )
    names_documents = bool(gold.documents)
    for passage in (*question.evidence, *unquoted):
        if passage.chunk_id and not passage.doc_id:
            passage = passage.model_copy(update={"doc_id": _document_of(passage.chunk_id, item)})
        if passage.doc_id or not names_documents:
            gold.add(passage)
        else:
            gold.passages.append(passage)
    return gold


def _document_of(chunk_id: str, item: Item) -> str | None:
    if known := item.catalog.chunk(chunk_id):
        return known.doc_id
    return next(
        (c.doc_id for c in item.chunks if c.chunk_id == chunk_id or chunk_id.startswith(f"{c.doc_id}#")), None
    )


def _same(found: Evidence, known: Evidence) -> bool:
    if found.doc_id and known.doc_id and found.doc_id != known.doc_id:
        return False
    if found.quote and known.quote:
        return squeezed(found.quote) == squeezed(known.quote)
    return found.chunk_id == known.chunk_id


def _narrows(quote: Evidence, passage: Evidence) -> bool:
    return (
        passage.whole_chunk
        and quote.doc_id in (None, passage.doc_id)
        and squeezed(quote.quote or "") in squeezed(passage.quote or "")
    )

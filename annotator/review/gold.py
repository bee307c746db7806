"""A question's gold documents and passages, and the units in which they are to be found."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from annotator.model.questions import Evidence
from annotator.review.quotes import squeezed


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

    def without(self, gone: list[Evidence], named: Collection[str]) -> Gold:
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

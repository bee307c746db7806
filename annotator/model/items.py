"""An item: a question with one run's response, and the key of every judgement on it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from annotator.model.catalog import Catalog
from annotator.model.keys import evidence_key, key, unordered
from annotator.model.labels import Label
from annotator.model.passages import Document, Link, Passage, readings
from annotator.model.questions import Question
from annotator.model.rows import as_given, as_shown, given_id, mention_of, own_text, stated_documents
from annotator.model.runs import Chunk, Response, Run, is_outside
from annotator.text.citations import Citation, citations_in, find_citations
from annotator.text.claims import locate
from annotator.text.forms import fold
from annotator.text.hashes import digest

NO_RUN = Run(0, "")


class JudgedRow(NamedTuple):
    """The row that an evidence label was made on."""

    key: str
    passage: Passage
    text: str


@dataclass
class Item:
    """Without a run, it is the question alone."""

    question: Question
    question_key: str
    catalog: Catalog = field(default_factory=Catalog)
    run: Run = NO_RUN
    response: Response = field(default_factory=Response)
    status: str = "accepted"
    # For a text whose typo was fixed, the wording that its labels were made on.
    wordings: dict[tuple[str, str], str] = field(default_factory=dict)
    # The question before any edit, where there is one.
    imported: Question | None = None
    # Answer points that a model drafted, and that wait for a person. Empty once they are decided.
    drafts: list[str] | None = None
    # By row, for those that other files say more of.
    links: dict[int, Link] = field(default_factory=dict)
    # The responses of other runs that have evidence labels on this question, by the run's key and the question's id.
    other_responses: dict[tuple[str | None, str], Item] = field(default_factory=dict)

    def as_imported(self) -> Item:
        """Itself, unless an edit touched what the answer is held against."""
        first, names = self.imported, ("answer_points", "ground_truth_answer", "declared_answerable")
        if first is None or all(getattr(first, name) == getattr(self.question, name) for name in names):
            return self
        return replace(self, question=first, wordings={}, imported=None)

    def judged_wording(self, field: str, text: str) -> str:
        return self.wordings.get((field, folded := fold(text)), folded)

    @cached_property
    def passages(self) -> list[Passage]:
        """What each row is known to be."""
        chunking, passages = self.catalog.chunking_of(self.run.id), []
        for row, (chunk, documents) in enumerate(
            zip(self.response.retrieved, self.row_documents, strict=True)
        ):
            if row in self.links:
                passages.append(self._linked[row]._replace(documents=documents))
            else:
                _, chunk_id, text = mention_of(chunk)
                passages.append(Passage(documents, chunk_id, chunking, text))
        return passages

    @cached_property
    def row_documents(self) -> list[tuple[Document, ...]]:
        """The part of `passages` that gold documents need, which is much quicker to get."""
        document, named = self.catalog.document, self.catalog.documents_named
        rows = self.response.retrieved
        found = [(document(row.doc_id),) if row.doc_id else named(stated_documents(row)) for row in rows]
        for row, link in self.links.items():
            found[row] = named(link.doc_ids)
        return found

    @cached_property
    def _linked(self) -> dict[int, Passage]:
        """Without their documents, which are loaded only for gold. A row with an ambiguous id has no text."""
        linked, chunking = {}, self.catalog.chunking_of(self.run.id)
        for row, link in self.links.items():
            first, *others = readings(mention_of(self.response.retrieved[row]), link, (), chunking)
            linked[row] = first._replace(text="", other_wordings=()) if others else first
        return linked

    @cached_property
    def chunks(self) -> list[Chunk]:
        """The rows as they are shown."""
        if not self.links:
            return self.response.retrieved
        return [
            as_shown(chunk, self.links[row], self._linked[row].text) if row in self.links else chunk
            for row, chunk in enumerate(self.response.retrieved)
        ]

    @cached_property
    def own_rows(self) -> list[Chunk]:
        """The rows as the run gave them. Labels are stored under keys of these, so a later corpus takes none away."""
        return list(map(as_given, self.chunks))

    @cached_property
    def evidence_keys(self) -> list[str]:
        """The key that each row shares with every mention of the same passage, in any style of ids."""
        return [self._evidence_key(row, chunk) for row, chunk in enumerate(self.chunks)]

    def _evidence_key(self, row: int, chunk: Chunk) -> str:
        if chunk is self.own_rows[row] and chunk.text:
            return self.key("evidence", row)
        passage = self.passages[row]
        if own_text(chunk) or chunk.purged or not passage.chunk_id:
            return evidence_key(self.question_key, chunk.doc_id, chunk.content_hash)
        chunking = passage.chunking.id if passage.chunking else self.run.key
        return evidence_key(self.question_key, passage.doc_id, digest(passage.chunk_id, str(chunking)))

    def shared_key(self, kind: str, index: int = 0) -> str:
        return self.evidence_keys[index] if kind == "evidence" else self.key(kind, index)

    @cached_property
    def _rows_by_stored_key(self) -> dict[str, int]:
        return {self.key("evidence", row): row for row in range(len(self.chunks))}

    def row_of(self, label: Label) -> tuple[Item, int] | None:
        """The response and the row that an evidence label was made on, or else an equal row of this response."""
        for item in (self.other_responses.get((label.run, label.question_id)), self):
            if item and label.key in item._rows_by_stored_key:
                return item, item._rows_by_stored_key[label.key]
        return None

    def shared_key_of(self, label: Label) -> str:
        found = self.row_of(label) if label.kind == "evidence" else None
        return found[0].evidence_keys[found[1]] if found else label.key

    def judged_row(self, label: Label) -> JudgedRow:
        """A label says all there is to know of a row that lacked nothing, or whose run is gone."""
        if found := self.row_of(label):
            item, row = found
            return JudgedRow(item.evidence_keys[row], item.passages[row], own_text(item.chunks[row]))
        documents = self.catalog.documents_named([label.doc_id] if label.doc_id else [])
        chunking = self.catalog.chunking_of(self.catalog.run_ids.get(label.run or "", NO_RUN.id))
        chunk_id, text = given_id(label.target, label.doc_id, label.quote), label.quote or ""
        return JudgedRow(label.key, Passage(documents, chunk_id, chunking, text), text)

    @cached_property
    def citations(self) -> list[list[Citation]]:
        return citations_in(self.response.claims, self.chunks)

    @cached_property
    def claim_starts(self) -> list[int] | None:
        return locate(self.response.claims, self.response.answer)

    @cached_property
    def contents(self) -> list[str]:
        """A hash of each row's text. A claim's links are stored as these, since ids and ranks move."""
        return [row.content_hash for row in self.own_rows]

    @property
    def seen(self) -> int:
        """How many of the rows the generator saw."""
        return self.run.top_k or len(self.chunks)

    @cached_property
    def outside_access(self) -> list[int]:
        """The rows that were retrieved from outside the question's access group."""
        groups = self.question.access_groups
        rows = enumerate(self.chunks if groups else ())
        return [row for row, chunk in rows if is_outside(self.catalog.access_of(chunk), groups)]

    def targets(self, kind: str) -> list[str]:
        if kind == "evidence":
            return [row.chunk_id for row in self.response.retrieved]
        if kind == "coverage":
            return [point.text for point in self.question.answer_points]
        return self.response.claims if kind in ("support", "citation") else []

    def occurrences(self, kind: str) -> list[int]:
        """For each target, how many equal ones come before it."""
        seen: Counter[str] = Counter()
        counts = []
        for target in map(fold, self.targets(kind)):
            counts.append(seen[target])
            seen[target] += 1
        return counts

    def key(self, kind: str, subject: int | str = 0) -> str:
        """`subject` is the index of a chunk, point or claim, the id of a cause, or a run's key."""
        if (kind, subject) not in self._keys:
            self._keys[kind, subject] = self._key(kind, subject)
        return self._keys[kind, subject]

    @cached_property
    def _keys(self) -> dict[tuple[str, int | str], str]:
        return {}

    def _key(self, kind: str, subject: int | str) -> str:
        question = self.question_key
        if isinstance(subject, str):
            named = self.catalog.run_fingerprints.get(subject, "") if kind == "preference" else subject
            return key(kind, question, self._answer, *self.contents, named)
        match kind:
            case "answerable":
                return key(kind, question)
            case "evidence":
                return evidence_key(question, self.own_rows[subject].doc_id, self.contents[subject])
            case "coverage":
                return key(kind, question, self._points[subject], self._answer)
            case "support":
                return key(kind, question, self._claims[subject])
            case "citation":
                citations = find_citations(self.response.claims[subject], self.own_rows)
                cited = (self.contents[row] for citation in citations for row in citation.rows)
                return key(kind, question, self._claims[subject], unordered(cited))
            case "correctness":
                reference = self.judged_wording(
                    "ground_truth_answer", self.question.ground_truth_answer or ""
                )
                return key(kind, question, self._answer, unordered(self._points), reference)
            case "note":
                return key(kind, question, self._answer, *self.contents)
        return key(kind, question, self._answer)

    @cached_property
    def _answer(self) -> str:
        return digest(fold(self.response.answer or " ".join(self.response.claims)))

    @cached_property
    def _points(self) -> list[str]:
        return [self.judged_wording("answer_points", point.text) for point in self.question.answer_points]

    @cached_property
    def _claims(self) -> list[str]:
        claims, starts, context = self.response.claims, self.claim_starts, unordered(self.contents)
        return [
            digest(
                fold(claim),
                fold(self.response.answer[: starts[index]] if starts else " ".join(claims[:index])),
                context,
            )
            for index, claim in enumerate(claims)
        ]

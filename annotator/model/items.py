"""An item: a question with one run's response, and the key of every judgement on it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from annotator.model.catalog import Catalog
from annotator.model.keys import evidence_key, key, unordered
from annotator.model.questions import Question
from annotator.model.runs import Chunk, Response, Run, is_outside
from annotator.text.citations import Citation, citations_in, find_citations
from annotator.text.claims import locate
from annotator.text.forms import fold
from annotator.text.hashes import digest

NO_RUN = Run(0, "")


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

    def as_imported(self) -> Item:
        """Itself, unless an edit touched what the answer is held against."""
        first, names = self.imported, ("answer_points", "ground_truth_answer", "declared_answerable")
        if first is None or all(getattr(first, name) == getattr(self.question, name) for name in names):
            return self
        return replace(self, question=first, wordings={}, imported=None)

    def judged_wording(self, field: str, text: str) -> str:
        return self.wordings.get((field, folded := fold(text)), folded)

    @cached_property
    def chunks(self) -> list[Chunk]:
        """The rows as shown and scored."""
        return [self.catalog.complete(row) for row in self.response.retrieved]

    @cached_property
    def own_rows(self) -> list[Chunk]:
        """The rows as the run gave them. Keys use these, so a later corpus takes no label away."""
        return [row.as_retrieved() for row in self.chunks]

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

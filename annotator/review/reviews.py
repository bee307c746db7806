"""An item with its labels: what is settled, and what is still open."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from annotator.model.items import Item
from annotator.model.labels import OF_A_NAME, OF_A_PART, Label, Verdict
from annotator.review import gold_codec
from annotator.review.expectations import ASKED, DISPUTED, decide_answerable, expect
from annotator.review.gold import Gold
from annotator.review.gold_entries import GoldEntry
from annotator.review.retrieval import Retrieval
from annotator.review.verdicts import OPEN, applies, latest_of_each, verdicts_by_key


class Unsettled(Exception):
    """A judgement that is needed has no label, or its reviewers disagree."""

    def __init__(self, disputed: bool = False) -> None:
        self.disputed = disputed


class Review:
    def __init__(self, item: Item, labels: Iterable[Label] = (), viewer: str | None = None) -> None:
        """`labels` are each reviewer's last on this question, from any run, the oldest first."""
        self.item = item
        self.history = latest_of_each(labels, item)
        self.labels = [label for label in self.history if applies(label, item)]
        self._by_key = verdicts_by_key(self.labels, item, viewer) if self.labels else {}
        self._by_kind: dict[str, list[Verdict]] = {}

    def verdicts(self, kind: str) -> list[Verdict]:
        """One for each chunk, point or claim, or a single one for a kind that has no target."""
        if kind not in self._by_kind:
            count = len(self.item.targets(kind)) if kind in OF_A_PART else 1
            self._by_kind[kind] = (
                [self._by_key.get(self.item.shared_key(kind, index), OPEN) for index in range(count)]
                if self._by_key
                else [OPEN] * count
            )
        return self._by_kind[kind]

    def value(self, kind: str, index: int = 0) -> str | None:
        return self.verdicts(kind)[index].value

    def values(self, kind: str) -> list[str | None]:
        return [verdict.value for verdict in self.verdicts(kind)]

    def require(self, kind: str, indexes: Iterable[int] | None = None) -> list[str]:
        verdicts = self.verdicts(kind)
        wanted = verdicts if indexes is None else [verdicts[index] for index in indexes]
        values = [verdict.value for verdict in wanted if verdict.value is not None]
        if len(values) < len(wanted):
            raise Unsettled(any(verdict.disputed for verdict in wanted))
        return values

    def named(self, kind: str) -> dict[str, Verdict]:
        """The verdicts on causes by their id, or on other runs by their key."""
        names = {label.target or "" for label in self.labels if label.kind == kind}
        found = {name: self._by_key.get(self.item.key(kind, name)) for name in sorted(names)}
        return {name: verdict for name, verdict in found.items() if verdict}

    @cached_property
    def causes(self) -> list[str]:
        """Those that a person confirmed."""
        return self._causes_with("yes")

    @cached_property
    def denied_causes(self) -> list[str]:
        return self._causes_with("no")

    def _causes_with(self, value: str) -> list[str]:
        standing = self.item.catalog.causes.standing
        return list(
            dict.fromkeys(
                standing(id_) for id_, verdict in self.named("cause").items() if verdict.value == value
            )
        )

    @cached_property
    def marked(self) -> list[Label]:
        """The chunks judged relevant to this question, in any run."""
        return [
            verdict.labels[0]
            for verdict in self._by_key.values()
            if verdict.value == "relevant" and verdict.labels[0].kind == "evidence"
        ]

    @cached_property
    def _given(self) -> list[GoldEntry]:
        return gold_codec.given_entries(self.item)

    def _gold_with(self, marked: list[Label]) -> Gold:
        item, entries = self.item, self._given
        if marked or item.question.evidence:
            judged = {label.key: self._by_key.get(item.shared_key_of(label), OPEN) for label in self.history}
            entries = gold_codec.without_repeats(entries, gold_codec.picked_entries(item, judged, marked))
        return Gold(
            entries, {item.catalog.document(name).name: grade for name, grade in item.question.grades.items()}
        )

    @cached_property
    def full_gold(self) -> Gold:
        return self._gold_with(self.marked)

    @cached_property
    def stale(self) -> list[GoldEntry]:
        """Quotes that are gone from their documents, found or not: keeping only the hits would raise recall.

        Gold that came from runs has no misses to lose, so a run that retrieved it keeps it.
        """
        gone = [entry for entry in self.full_gold.passages if entry.is_stale]
        if gone and "chunks" in gold_codec.levels_from_runs(self.item.question, self.full_gold):
            retrieval = self._retrieval_of(self.full_gold)
            return [entry for entry in gone if not retrieval.of_entry(entry).rank]
        return gone

    @cached_property
    def gold(self) -> Gold:
        """The gold that this response can be held to."""
        return self.full_gold.without(self.stale)

    @cached_property
    def retrieval(self) -> Retrieval:
        return self._retrieval_of(self.gold)

    def _retrieval_of(self, gold: Gold) -> Retrieval:
        if not self.labels:
            return Retrieval(gold, self.item)
        dismissed = {
            row for row, value in enumerate(self.values("evidence")) if value not in (None, "relevant")
        }
        return Retrieval(gold, self.item, self.item.evidence_keys, dismissed)

    @property
    def has_dispute(self) -> bool:
        return any(verdict.disputed for verdict in self._by_key.values())

    @cached_property
    def given_answerable(self) -> str | None:
        """What the imported question says, before any label."""
        question = self.item.question
        if (earlier := gold_codec.answerable_before_review(question)) and self._labels_decide_answerable:
            return None if earlier == "unknown" else earlier
        if (declared := question.declared_answerable) is not None:
            return "yes" if declared else "no"
        return "yes" if (self._gold_with([]) if self.marked else self.full_gold) else None

    @property
    def _labels_decide_answerable(self) -> bool:
        is_judged = gold_codec.rests_on_labels(
            self.item.question, (label.key for label in self.history)
        ) or any(label.kind == "answerable" and label.value for label in self.history)
        return is_judged or bool(self.marked) or self.may_have_evidence

    @cached_property
    def answerable(self) -> str | None:
        [verdict] = self.verdicts("answerable")
        label = DISPUTED if verdict.disputed else verdict.value
        # Working out the given value gathers the gold, which a label or a relevant chunk makes needless.
        given = None if label or self.marked else self.given_answerable
        return decide_answerable(bool(self.marked), self.may_have_evidence, label, given)

    @property
    def maybe_relevant_keys(self) -> set[str]:
        """The chunks, of any run, that someone marked relevant and others dispute."""
        return {key for key, verdict in self._by_key.items() if verdict.may_be_relevant}

    @property
    def may_have_evidence(self) -> bool:
        return bool(self.maybe_relevant_keys)

    @property
    def has_answer(self) -> bool:
        return bool(self.item.response.claims)

    @property
    def _kinds(self) -> tuple[str, ...]:
        return ASKED if self.has_answer else ("evidence", "answerable")

    def asked(self) -> Iterator[tuple[str, int]]:
        """Every judgement that this item can need, as its kind and index."""
        for kind in self._kinds:
            for index in range(len(self.verdicts(kind))):
                if kind != "citation" or self.item.citations[index]:
                    yield kind, index

    def differing(self) -> dict[tuple[str, int], list[str]]:
        """The judgements with no majority among their reviewers, decided since or not, and the values chosen."""
        votes = [label for label in self.labels if not label.adjudication]
        if len({label.reviewer for label in votes}) < 2:
            return {}
        alone, optional = Review(self.item, votes), [("correctness", 0), ("task_completed", 0)]
        verdicts = {(kind, index): alone.verdicts(kind)[index] for kind, index in (*self.asked(), *optional)}
        if self.marked:  # A relevant chunk has settled it.
            del verdicts["answerable", 0]
        return {
            place: sorted(label.value or "" for label in v.labels)
            for place, v in verdicts.items()
            if v.disputed
        }

    def needed(self) -> list[Verdict]:
        """The judgements that it needs, given those made so far."""
        return [verdict for of_kind in self._needed_by_kind() for verdict in of_kind]

    @property
    def is_finished(self) -> bool:
        return all(verdict.labels for of_kind in self._needed_by_kind() for verdict in of_kind)

    def _needed_by_kind(self) -> Iterator[list[Verdict]]:
        refusal, answerable = self.value("refusal"), self.answerable
        for kind in self._kinds:
            verdicts = self.verdicts(kind)
            if kind == "citation":
                yield [
                    verdicts[index]
                    for index, citations in enumerate(self.item.citations)
                    if citations and expect(kind, refusal, answerable, self.value("support", index)).needed
                ]
            elif kind == "answerable" and answerable and not verdicts[0].labels:
                continue  # The test set or a relevant chunk has settled it.
            elif expect(kind, refusal, answerable, None).needed:
                yield verdicts

    def applying(self) -> Iterator[tuple[Label, str | None, int]]:
        """Each reviewer's labels on this response, with the target and occurrence that it has here."""
        item = self.item
        places: dict[str, list[tuple[str | None, int]]] = defaultdict(list)
        for kind in {label.kind for label in self.labels}:
            if kind in OF_A_NAME:
                places |= {item.key(kind, name): [(name, 0)] for name in self.named(kind)}
            elif kind in OF_A_PART:
                for index, place in enumerate(zip(item.targets(kind), item.occurrences(kind), strict=True)):
                    places[item.shared_key(kind, index)].append(place)
            else:
                places[item.key(kind)] = [(None, 0)]
        for label in self.labels:
            if found := places.get(
                item.shared_key_of(label)
            ):  # Equal texts share a label, which stays where it was made.
                yield label, *(own if (own := (label.target, label.occurrence)) in found else found[0])

    def is_carried(self, verdict: Verdict) -> bool:
        here = (self.item.run.key, self.item.question.id)
        return bool(verdict.labels) and all(
            (label.run, label.question_id) != here for label in verdict.labels
        )

    def linked_rows(self, labels: Iterable[Label]) -> list[int]:
        links = {link for label in labels for link in label.links or ()}
        return [row for row, content in enumerate(self.item.contents) if content in links] if links else []

"""Imported labels: found by their targets, and never laid over a reviewer's later work."""

from collections import Counter, defaultdict
from datetime import UTC

from annotator.model.items import NO_RUN, Item
from annotator.model.labels import Label, LabelRecord, now
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.runs import Run
from annotator.review.marking import label_for
from annotator.store.database import Database
from annotator.store.imports import Import
from annotator.store.items import load_items
from annotator.store.labels import current_labels
from annotator.store.runs import find_run, list_runs

BATCH = 20_000


class LabelIntake:
    def __init__(self, db: Database, current: Import, run: str | None, random_sample: bool) -> None:
        self._db, self._import, self._run, self._random_sample = db, current, run, random_sample
        self._waiting: dict[str | None, list[tuple[str, LabelRecord]]] = defaultdict(list)
        self._size = 0
        self._time = now()
        self.counts: Counter[str] = Counter()

    @property
    def is_full(self) -> bool:
        return self._size >= BATCH

    def add(self, place: str, record: LabelRecord) -> None:
        self._waiting[record.run or self._run].append((place, record))
        self._size += 1

    def flush(self) -> None:
        latest: dict[tuple[str, str, bool], tuple[Label, bool]] = {}
        for name, records in self._waiting.items():
            for label, is_dated in self._resolve(name, records):
                earlier = latest.get(_identity(label))
                if earlier:
                    self.counts["shared" if earlier[0].value == label.value else "replaced"] += 1
                if not earlier or earlier[0].time <= label.time:
                    latest[_identity(label)] = label, is_dated
        stored = current_labels(self._db, {label.question_key for label, _ in latest.values()})
        known = {_identity(label): label for labels in stored.values() for label in labels}
        for identity, (label, is_dated) in latest.items():
            fate = _fate(label, is_dated, known.get(identity))
            self.counts[fate] += 1
            if fate == "new":
                self._import.labels.add(label._asdict())
        self._waiting.clear()
        self._size = 0

    def _resolve(self, name: str | None, records: list[tuple[str, LabelRecord]]) -> list[tuple[Label, bool]]:
        place, labels = records[0][0], []
        known = {run.name for run in list_runs(self._db)}
        try:
            run = self._find_run(name)
            found = load_items(self._db, run, list(dict.fromkeys(record.id for _, record in records)))
            items = {item.question.id: item for item in found}
            for place, record in records:  # noqa: B007 (the place is for the error below)
                if record.kind == "preference" and record.target and record.target not in known:
                    self.counts["unpaired"] += 1
                else:
                    labels.append((self._label(items.get(record.id), record), record.time is not None))
        except AnnotatorError as error:
            raise error.at(place) from error
        return labels

    def _find_run(self, name: str | None) -> Run:
        if name is None and len(list_runs(self._db)) != 1:
            return NO_RUN
        return find_run(self._db, name)

    def _label(self, item: Item | None, record: LabelRecord) -> Label:
        if item is None:
            raise AnnotatorError(
                "field id: the run has no response to a question {id}.", id=quoted(record.id)
            )
        if item.run is NO_RUN and record.kind != "answerable":
            raise AnnotatorError("field run: it is missing. Add it, or name the run with --run.")
        time = record.time or self._time
        if time.tzinfo:
            time = time.astimezone(UTC).replace(tzinfo=None)
        # A time in the future would outrank every label made from now on.
        return label_for(item, record, record.reviewer, min(time, self._time))._replace(
            adjudication=record.adjudication,
            labelled_by=record.labelled_by,
            random_sample=record.random_sample or self._random_sample,
            guideline=record.guideline,
            import_id=self._import.id,
        )


def _identity(label: Label) -> tuple[str, str, bool]:
    return label.key, label.reviewer, label.adjudication


def _fate(label: Label, is_dated: bool, known: Label | None) -> str:
    if known is None:
        return "new"
    if (known.value, known.links) == (
        label.value,
        label.links,
    ) and known.random_sample >= label.random_sample:
        return "repeated"
    is_superseded = known.time > label.time if is_dated else known.import_id is None
    return "superseded" if is_superseded else "new"

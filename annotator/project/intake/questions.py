"""Joining incoming lines to questions, and merging what they say about them."""

import json
from collections import Counter, defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from pydantic_core import to_json

from annotator.model.edits import point_of
from annotator.model.keys import question_key
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.questions import Question
from annotator.review.gold_codec import drop_outdated
from annotator.store.database import Database
from annotator.store.gold_chunkings import forget_chunkings
from annotator.store.items import edits_of
from annotator.store.labels import labelled_keys
from annotator.store.questions import StoredQuestion, imported_questions, reworded_questions, write_questions
from annotator.store.restrictions import needed_groups
from annotator.text.masking import masked


def _derived_id(key: str, occurrence: int) -> str:
    return f"q-{key[:10]}" + (f"-{occurrence + 1}" if occurrence else "")


class Joined(NamedTuple):
    """A line's question, under the id that it has in the project."""

    id: str
    key: str
    question: Question
    given: dict[str, Any]
    body: str


class QuestionIntake:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._by_id = {stored.id: stored for stored in imported_questions(db)}
        self._by_key: dict[str, list[StoredQuestion]] = defaultdict(list)
        for stored in self._by_id.values():
            self._by_key[stored.key].append(stored)
        # A file may use a question's wording as imported, or as a reviewer has edited it.
        self._edited_keys = {
            id_: question_key(Question.model_validate_json(body))
            for id_, body in reworded_questions(db).items()
        }
        for id_, key in self._edited_keys.items():
            self._by_key[key].append(self._by_id[id_])
        self._next_number = 1 + max((stored.number for stored in self._by_id.values()), default=0)
        self._labelled = labelled_keys(db)
        self._changed: dict[str, StoredQuestion] = {}
        self._with_new_chunk_ids: list[str] = []
        self._lost_points: dict[str, set[str]] = {}
        self.counts: Counter[str] = Counter()

    @cached_property
    def _needed(self) -> dict[str, list[Any]]:
        return needed_groups(self._db)

    def knows(self, question_id: str) -> bool:
        return question_id in self._by_id

    def text_of(self, question_id: str) -> dict[str, Any]:
        """The fields that identify a known question."""
        body = json.loads(self._by_id[question_id].body)
        return {name: body[name] for name in ("question", "history") if name in body}

    def join(self, question: Question, taken: dict[str, Any], any_id: bool) -> Joined:
        """Finds the question that a line is about: by id, else by text, else it is a new one.

        `taken` holds the ids of the file's earlier lines, so that a repeated text makes a new question.
        A line with an unknown id joins only a question that has none of its own, unless `any_id`.
        """
        key, given = question_key(question), question.given()
        id_ = given["id"] = self._id_for(question, key, taken, any_id)
        return Joined(id_, key, question, given, dumped(given))

    def _id_for(self, question: Question, key: str, taken: dict[str, Any], any_id: bool) -> str:
        if question.id in self._by_id or question.id in taken or question.lacks_text:
            return question.id
        same_text = self._by_key.get(key, [])
        for stored in same_text:
            if stored.id not in taken and (
                any_id or not question.id or stored.id.startswith(_derived_id(key, 0))
            ):
                self.counts["renamed"] += bool(question.id)
                return stored.id
        occurrence = len(same_text)
        while not question.id and _derived_id(key, occurrence) in self._by_id:
            occurrence += 1
        return question.id or _derived_id(key, occurrence)

    def merge(self, joined: Joined, place: str, override: bool, **arrival: Any) -> None:
        """A question file overrides the fields that it gives. A run's lines only fill gaps.

        `arrival` says how a new question enters the inbox.
        """
        stored = self._by_id.get(joined.id)
        if stored is None:
            stored = StoredQuestion(
                joined.id, joined.key, self._next_number, str(place), joined.body, **arrival
            )
            self._next_number += 1
            self._by_id[joined.id] = self._changed[joined.id] = stored
            self._by_key[stored.key].append(stored)
            self.counts["restricted"] += bool(joined.question.required_access)
            self.counts["candidates" if stored.batch else "new"] += 1
        elif joined.body != stored.body:
            self._update(stored, joined, override)

    def _update(self, stored: StoredQuestion, joined: Joined, override: bool) -> None:
        question_id, key, question, given, _ = joined
        known = json.loads(stored.body)
        # Restrictions add up. One that this project's corpus already imposes stays the corpus's to lift.
        restrictions = [
            each for each in question.required_access if each not in self._needed.get(stored.id, ())
        ]
        given = {name: value for name, value in given.items() if name != "required_access"}
        if "history" in known and "history" not in given:
            key = question_key(Question.model_validate({**known, **given}))
        if key != stored.key and (key == self._edited_keys.get(question_id) or key == _masked_key(known)):
            given, key = (
                {n: value for n, value in given.items() if n not in ("question", "history")},
                stored.key,
            )
        if override:
            if given.get("relevant_chunk_ids", ids := known.get("relevant_chunk_ids")) != ids:
                self._with_new_chunk_ids.append(question_id)
            drop_outdated(known, given)
            if lost := _point_texts(known) - _point_texts(known | given):
                self._lost_points[question_id] = lost
        gains_text = known["question"] == question_id != question.question
        if key != stored.key:
            self._check_rewording(
                stored, override and _is_alike(known["question"], question.question), gains_text
            )
        if gains_text:
            known = {name: value for name, value in known.items() if name != "question"}
        if override:
            merged = known | given
        else:
            given = {name: value for name, value in given.items() if name not in (question.model_extra or ())}
            merged = given | known
            self.counts["conflicting"] += any(
                merged[name] != given[name] for name in given.keys() - {"question"}
            )
        if added := [each for each in restrictions if each not in known.get("required_access", ())]:
            self.counts["restricted"] += 1
            merged["required_access"] = [*known.get("required_access", ()), *added]
        if merged != known:
            self.counts["updated"] += question_id not in self._changed
            if key != stored.key:
                self._by_key[stored.key].remove(stored)
                self._by_key[key].append(stored)
            stored.key, stored.body = key, dumped(merged)
            self._changed[question_id] = stored

    def _check_rewording(self, stored: StoredQuestion, override: bool, gains_text: bool) -> None:
        if stored.key in self._labelled or not (gains_text or (override and stored.id not in self._changed)):
            raise AnnotatorError(
                "field id: {id} already names another question, {text} ({origin}). Give this one an id of its own.",
                id=quoted(stored.id),
                text=quoted(json.loads(stored.body)["question"]),
                origin=stored.origin,
            )

    def with_gold_chunks(self, given: dict[str, list[str]]) -> list[str]:
        """The questions whose gold chunk ids are still these."""
        return [
            id_
            for id_, ids in given.items()
            if json.loads(self._by_id[id_].body).get("relevant_chunk_ids") == ids
        ]

    def with_stranded_edits(self) -> list[str]:
        """The questions that lost a point which a reviewer had reworded or removed, or tied gold to."""
        return [
            id_
            for id_, edits in edits_of(self._db, list(self._lost_points)).items()
            if not self._lost_points[id_].isdisjoint(map(point_of, edits))
        ]

    def store(self, revision: int) -> bool:
        changed = list(self._changed.values())
        self._changed = {}
        write_questions(self._db, changed, revision)
        if self._with_new_chunk_ids:
            forget_chunkings(self._db, self._with_new_chunk_ids)
            self._with_new_chunk_ids = []
        return bool(changed)


def _point_texts(body: dict[str, Any]) -> set[str]:
    return {point["text"] for point in body.get("answer_points", ())}


def _is_alike(old: str, new: str) -> bool:
    """A file may correct a question, but not put another in its place."""
    from rapidfuzz.fuzz import ratio

    return ratio(old, new) >= 70


def _masked_key(body: dict[str, Any]) -> str:
    """What a masked run calls this question."""
    return question_key(Question.model_validate(masked(body, Counter())))


def dumped(fields: dict[str, Any]) -> str:
    return to_json(fields, inf_nan_mode="null").decode()

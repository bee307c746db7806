"""Access groups: what a person outside one must never receive.

An answer or a piece of gold may repeat a restricted document, so each question that draws on one is hidden whole.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from annotator.model.access import Restrictions, meets, restriction_of, strictest
from annotator.store.access_marks import kept_questions, names_of, restricted_documents
from annotator.store.corpus import corpus_version
from annotator.store.database import Database, json_list, listed
from annotator.store.kept_restrictions import kept_restrictions
from annotator.store.tracing import Traced, Tracer, merged

# The target of an edit of `access` that also ends what the question took from earlier runs and purged documents.
REPLACES_ALL = "all"

_REVISION = "SELECT coalesce(max(revision), 0) FROM data.imports"
_SEQ = "SELECT greatest((SELECT max(seq) FROM labels.label_history), (SELECT max(seq) FROM labels.edits), 0)"
_TEXTS_STATE = (
    "SELECT (SELECT max(revision) FROM data.corpus), list((key, fingerprint) ORDER BY id) FROM data.runs"
)
_REPLACED = f"""SELECT question_id, max(time) FROM labels.edits
    WHERE field = 'access' AND target = '{REPLACES_ALL}' GROUP BY ALL"""
_OF_RESPONSES = """SELECT question_id, extra -> 'access', time FROM data.responses JOIN data.runs ON id = run_id
    WHERE contains(extra, '"access"')"""
_OF_QUESTIONS = """SELECT id, body -> 'access', body -> '$.required_access[*]' FROM all_questions
    WHERE contains(body, 'access"')"""


class Hidden(NamedTuple):
    questions: str = "[]"
    # What search must leave out: documents of the corpus, or without one the ids of retrieved texts.
    passages: frozenset[str] = frozenset()


class _Findings:
    """What restricts each question. Texts are searched once: after an edit, only what is new is read."""

    def __init__(self, db: Database) -> None:
        self._db, self.tracer = db, Tracer(db, {})
        self._seen: object = None
        self._texts_state: object = None
        self._revision, self._seq = -1, 0
        self._linked: Traced[str] = {}
        self._in_questions: Traced[str] = {}
        self._in_reviews: Traced[str] = {}
        # By question: the restrictions of its own `access`, and those that it takes from documents.
        self.own: Traced[str] = {}
        self.taken: Traced[str] = {}
        self.hidden: dict[tuple[str, ...], Hidden] = {}

    def renew(self) -> None:
        db = self._db
        # An import can be read a moment before it raises the generation.
        revision = db.value(_REVISION) if db.is_committing_import else None
        seen = db.generation, revision, db.note_count if self.tracer.documents else None
        if seen != self._seen:
            with db.transaction():  # on a fresh cursor, from which nothing is hidden yet
                self._trace()
                self._gather()
            self._seen, self.hidden = seen, {}

    def _trace(self) -> None:
        revision, seq = self._db.value(_REVISION), self._db.value(_SEQ)
        if revision != self._revision:
            self._trace_imports()
        if self.tracer.documents and seq != self._seq:
            self._in_reviews = merged(
                self._in_reviews.items(), self.tracer.through_reviews(self._seq).items()
            )
        self._revision, self._seq = revision, seq

    def _trace_imports(self) -> None:
        db = self._db
        documents, texts_state = restricted_documents(db), db.rows(_TEXTS_STATE)
        if (documents, texts_state) != (self.tracer.documents, self._texts_state):
            self.tracer, self._texts_state = Tracer(db, documents), texts_state
            self._revision, self._seq = -1, 0
            self._linked, self._in_questions, self._in_reviews = {}, {}, {}
        if documents:
            for (id_,) in db.rows("SELECT id FROM data.questions WHERE revision > ?", [self._revision]):
                self._in_questions.pop(id_, None)
            self._in_questions |= self.tracer.through_questions(self._revision)
            self._linked = merged(self.tracer.through_links().items(), self.tracer.through_answers.items())

    def _gather(self) -> None:
        db = self._db
        replaced, questions = dict(db.rows(_REPLACED)), db.rows(_OF_QUESTIONS)

        def standing(rows: list[tuple[str, str | None, datetime]]) -> Iterator[tuple[str, Restrictions]]:
            for id_, stored, time in rows:
                if (access := json.loads(stored or "null")) and time >= replaced.get(id_, datetime.min):
                    yield id_, frozenset([restriction_of(access)])

        kept = kept_restrictions(db)
        kept += [(id_, access, datetime.max) for id_, _, required in questions for access in required]
        self.own = merged(
            standing([*db.rows(_OF_RESPONSES), *((id_, own, datetime.max) for id_, own, _ in questions)])
        )
        self.taken = merged(
            standing(kept), self._linked.items(), self._in_questions.items(), self._in_reviews.items()
        )


# After an import, one request works it out while the others wait, in place of all at once.
_FINDING = threading.Lock()


@contextmanager
def _findings(db: Database) -> Iterator[_Findings]:
    with _FINDING:
        findings: _Findings = db.caches.get("access") or db.caches.setdefault("access", _Findings(db))
        findings.renew()
        yield findings


def hidden_from(db: Database, groups: tuple[str, ...]) -> Hidden:
    with _findings(db) as found:
        if groups not in found.hidden:
            every = merged(found.own.items(), found.taken.items())
            ids = {id_ for id_, own in every.items() if not meets(groups, own)}
            documents = {name for name, own in found.tracer.documents.items() if not meets(groups, own)}
            with db.transaction():
                found.hidden[groups] = _hidden(db, ids, documents)
        return found.hidden[groups]


def _hidden(db: Database, ids: set[str], documents: set[str]) -> Hidden:
    if not ids:
        return Hidden(passages=frozenset(documents))
    # Questions with the same text share their labels.
    same = f"SELECT id FROM all_questions WHERE key IN (SELECT key FROM all_questions WHERE id IN {listed()})"
    questions = json_list(id_ for (id_,) in db.rows(same, [json_list(ids)]))
    if corpus_version(db):
        return Hidden(questions, frozenset(documents))
    only_theirs = f"""SELECT id::VARCHAR FROM (SELECT question_id, unnest(text_ids) AS id FROM data.responses)
        GROUP BY id HAVING bool_and(question_id IN {listed()})"""
    return Hidden(questions, frozenset(id_ for (id_,) in db.rows(only_theirs, [questions])))


def needed_groups(db: Database, frozen: bool = False) -> dict[str, list[Any]]:
    """By question: the `access` of the documents that it draws on, or with `frozen` that any version of it does."""
    with _findings(db) as found:
        needed = found.taken
        if frozen and found.tracer.documents:
            needed = merged(needed.items(), found.tracer.through_versions().items())
    return {id_: [json.loads(each) for each in sorted(strictest(own))] for id_, own in needed.items()}


def question_restrictions(db: Database) -> Traced[str]:
    """By question: all that a person must meet to see it."""
    with _findings(db) as found:
        return merged(found.own.items(), found.taken.items())


def questions_drawing_on(db: Database, document: str) -> set[str]:
    names = names_of(db, [document])
    return kept_questions(db, names) | Tracer.of(db, names).questions().keys()


@contextmanager
def hiding(db: Database, hidden: Hidden) -> Iterator[None]:
    """Inside, this thread's queries do not find the hidden questions: see `is_visible` in views.sql."""
    is_needed = hidden.questions != "[]"
    if is_needed:
        db.execute("""SET VARIABLE hidden = from_json(?, '["VARCHAR"]')""", [hidden.questions])
    try:
        yield
    finally:
        if is_needed:
            db.execute("RESET VARIABLE hidden")

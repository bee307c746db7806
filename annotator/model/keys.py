"""Label keys: a hash of exactly the text that a judgement depends on.

Stored labels are found by these keys, so a change here needs a new VERSION and a migration.
"""

from collections.abc import Iterable

from annotator.model.questions import Question
from annotator.text.forms import fold
from annotator.text.hashes import digest

VERSION = "1"


def key(kind: str, *parts: str) -> str:
    return digest(VERSION, kind, *parts)


def question_key(question: Question) -> str:
    turns = (fold(part) for turn in question.history for part in (turn.role, turn.content))
    return key("question", fold(question.question), *turns)


def evidence_key(question: str, doc_id: str | None, content: str) -> str:
    return key("evidence", question, doc_id or "", content)


def unordered(parts: Iterable[str]) -> str:
    return digest(*sorted(set(parts)))

"""Read questions.toml, whose header explains the fields, in one language."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from documents import Span

LANGUAGES = ("en", "zh")
RUNS = ("small-chunks", "large-chunks")
REFUSAL = ("I could not find the answer in the knowledge base.", "抱歉，我在知识库中没有找到这个问题的答案。")


@dataclass(frozen=True)
class Point:
    text: str
    importance: str
    fact: Span | None


@dataclass(frozen=True)
class Piece:
    """One claim of an answer, before its citation is filled in."""

    text: str
    before: str
    after: str
    facts: list[Span]
    coverage: dict[int, str]
    support: str
    cite: str


@dataclass(frozen=True)
class Reply:
    pieces: list[Piece]
    refused: bool
    relevancy: str
    correctness: str | None
    cause: str | None
    feedback: str | None
    note: str | None


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    type: str
    category: str
    difficulty: str
    history: list[str]
    reference: str | None
    keywords: list[str]
    points: list[Point]
    facts: list[Span]
    near: list[Span]
    has_gold: bool
    missing_doc: str | None
    replies: dict[str, Reply]

    @property
    def answerable(self) -> bool:
        return bool(self.facts)


def read_questions(path: Path, lang: str, facts: dict[str, Span]) -> list[Question]:
    entries = tomllib.loads(path.read_text(encoding="utf-8"))
    return [_question(key, entry, LANGUAGES.index(lang), facts) for key, entry in entries.items()]


def _question(key: str, entry: dict[str, Any], side: int, facts: dict[str, Span]) -> Question:
    points = [
        Point(p["text"][side], p.get("importance", "vital"), facts[p["fact"]] if "fact" in p else None)
        for p in entry.get("points", [])
    ]
    pieces = {name: _piece(piece, side, facts) for name, piece in entry.get("say", {}).items()}
    pieces["refuse"] = _piece({"text": REFUSAL, "support": "no_claim"}, side, facts)
    kind, category, difficulty = entry["slices"]
    return Question(
        id=key,
        text=entry["question"][side],
        type=kind,
        category=category,
        difficulty=difficulty,
        history=[turn[side] for turn in entry.get("history", [])],
        reference=entry.get("reference", (None, None))[side],
        keywords=entry.get("keywords", ([], []))[side],
        points=points,
        facts=[facts[name] for name in entry.get("facts", [])] or [p.fact for p in points if p.fact],
        near=[facts[name] for name in entry.get("near", [])],
        has_gold=entry.get("gold", True),
        missing_doc=entry.get("missing_doc"),
        replies={
            run: _reply(entry.get("both") or entry[run.removesuffix("-chunks")], side, pieces) for run in RUNS
        },
    )


def _piece(entry: dict[str, Any], side: int, facts: dict[str, Span]) -> Piece:
    return Piece(
        text=entry["text"][side],
        before=entry.get("before", ("", ""))[side],
        after=entry.get("after", ""),
        facts=[facts[name] for name in entry.get("facts", [])],
        coverage={int(number): value for number, value in entry.get("coverage", {}).items()},
        support=entry.get("support", "supported"),
        cite=entry.get("cite", "rank"),
    )


def _reply(entry: dict[str, Any], side: int, pieces: dict[str, Piece]) -> Reply:
    return Reply(
        pieces=[pieces[name] for name in entry["say"].split()],
        refused=entry["say"] == "refuse",
        relevancy=entry.get("relevancy", "on_topic"),
        correctness=entry.get("correctness"),
        cause=entry.get("cause"),
        feedback=entry.get("feedback"),
        note=entry.get("note", (None, None))[side],
    )

"""The form in which a judge replies, and the checks on each grade. None of it is editable."""

import re
from collections.abc import Sequence

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from annotator.assist.llm.prompts import TEXT, Schema, list_of, object_of
from annotator.assist.llm.replies import locate
from annotator.model.labels import VALUES
from annotator.model.suggestions import Guess

# What a judge must quote from, and for which values.
_QUOTED = {
    "support": ("the chunks", ("supported", "partial", "contradicted")),
    "evidence": ("that chunk", ("relevant",)),
    "coverage": ("the answer", ("covered",)),
}
# A score this far outside its value's band is hesitation. Further out, the two disagree.
_SLACK = 0.1


class Grade(BaseModel):
    id: int | None = None
    quotes: list[str] = Field(default_factory=list, validation_alias=AliasChoices("quotes", "quote"))
    value: str
    score: float = Field(ge=0, le=1)

    @field_validator("quotes", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given or []

    @field_validator("value")
    @classmethod
    def _spelled(cls, given: str) -> str:
        return re.sub(r"[\s-]+", "_", given.strip().lower())

    @field_validator("score", mode="before")
    @classmethod
    def _numeric(cls, given: object) -> object:
        return None if isinstance(given, bool) else given


def band(kind: str, value: str) -> tuple[float, float]:
    # A sentence that claims nothing is no failure, so it must not be queued among the failures.
    if value in (VALUES[kind][0], "no_claim"):
        return 0.7, 1
    return (0.3, 0.7) if value == "partial" else (0, 0.3)


def reply_format(kind: str, listed: str | None, count: int) -> str:
    """Quotes and the reason come first, so that the value is written in their light."""
    bands = ", ".join("{} {} to {}".format(value, *band(kind, value)) for value in VALUES[kind])
    grade = f"value is one of: {', '.join(VALUES[kind])}.\nscore is a number that fits the value: {bands}."
    if not listed:
        return f'{{"reason": "<one short sentence>", "value": "<value>", "score": <score>}}\n{grade}'
    source, values = _QUOTED[kind]
    return (
        '{"results": [{"id": <id>, "quotes": ["<quote>"], "value": "<value>", "score": <score>}]}\n'
        f'Give one result for each entry of "{listed}", {count} in all, with its id.\n'
        f"quotes are the shortest passages of {source} that decide it, copied character for character, "
        f"never translated or abridged. Give at least one for: {', '.join(values)}.\n{grade}"
    )


def reply_schema(kind: str, count: int) -> Schema:
    value: Schema = {"type": "string", "enum": list(VALUES[kind])}
    score: Schema = {"type": "number", "minimum": 0, "maximum": 1}
    if kind not in _QUOTED:
        return object_of(reason=TEXT, value=value, score=score)
    grade = object_of(id={"type": "integer"}, quotes=list_of(TEXT, 0, 4), value=value, score=score)
    return object_of(results=list_of(grade, count, count))


def grades_in(reply: object, kind: str, sources: Sequence[Sequence[str]]) -> dict[int, Guess]:
    """The valid grades by index. `sources` holds, for each entry, the texts that it may quote."""
    entries = reply.get("results", reply) if isinstance(reply, dict) else reply
    grades: dict[int, list[Grade]] = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        try:
            grade = Grade.model_validate(entry)
        except ValidationError:
            continue
        number = 1 if grade.id is None and len(sources) == 1 else grade.id
        if number is not None:
            grades.setdefault(number - 1, []).append(grade)
    if -1 in grades:
        # The model numbered the entries from 0, so every grade may belong to its neighbour.
        return {}
    guesses = {
        index: _guess(given[0], kind, sources[index])
        for index, given in grades.items()
        if 0 <= index < len(sources) and len({grade.value for grade in given}) == 1
    }
    return {index: guess for index, guess in guesses.items() if guess}


def _guess(grade: Grade, kind: str, texts: Sequence[str]) -> Guess | None:
    low, high = band(kind, grade.value)
    if grade.value not in VALUES[kind] or round(max(low - grade.score, grade.score - high), 6) > _SLACK:
        return None
    # A small model copies the format without reading the data, and such a grade is no judgement.
    if "<quote>" in grade.quotes:
        return None
    if kind not in _QUOTED or grade.value not in _QUOTED[kind][1]:
        return Guess(grade.value, grade.score)
    located = [locate(quote, texts) for quote in grade.quotes if quote.strip()]
    spans = [span for span in located if span]
    # One made-up quote is enough to doubt the grade, since it may be what the grade rests on.
    if not spans or len(spans) < len(located):
        return None
    return Guess(grade.value, grade.score, list(dict.fromkeys(spans)) if kind == "support" else [])

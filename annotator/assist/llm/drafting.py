"""Answer points and questions, written by a model for a person to accept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

from annotator.assist.llm.endpoint import Endpoint
from annotator.assist.llm.prompts import TEXT, Messages, list_of, object_of, prompt
from annotator.assist.llm.replies import locate
from annotator.text.forms import HAN, fold, plain

MOST_POINTS = 12

_POINTS = """\
List the points that a good answer to the question must make, using only the sources.
Each point is one short fact that can be checked by itself. Keep numbers, dates and names exact.
Leave out what the question does not ask. Give one to six points, in the language of the sources."""
_QUESTION = """\
Write one question that a real user might ask and that the passage answers, in the language of the passage.
The user has never seen the passage, so the question must stand alone: name its subject, and never \
mention "the passage", "the text" or "the document". Use your own words, and do not give the answer away.
Then give a short answer, and the one to six facts that a good answer must state, using only the passage."""
_QUOTE = "quote is the one piece of the passage that holds the answer, copied character for character."

_POINTS_SCHEMA = object_of(points=list_of(TEXT, 1, 6))
_QUESTION_SCHEMA = object_of(quote=TEXT, question=TEXT, answer=TEXT, points=list_of(TEXT, 1, 6))

# Matches few phrases on purpose: "the document retention policy" and "文中心" are ordinary wording.
_LEANS_ON_PASSAGE = re.compile(
    r"\b(?:the|this|that|given|provided|above)\s+(?:passage|excerpt|snippet)\b(?!\s+of\b)"
    r"|\b(?:according to|based on|in|from|per|does)\s+(?:the|this)\s+(?:(?:given|provided|above)\s+)?"
    r"(?:text|document|article|paragraph|section|context)\s*(?:[,?:]|$|above\b|(?:say|state|mention|describe)\b)"
    r"|\b(?:mentioned|described|stated|listed)\s+(?:above\b(?!\s+\w)|in (?:the|this) (?:text|document|article)\b)"
    r"|(?:根据|依据|按照?)(?:上文|原文|文章|短文|上述|以上|所给|(?:这|该|本)[段篇份]?(?:文字|文章|文档|材料|段落))"
    r"|(?:根据|依据)(?:文档|文本|材料|段落)(?:内容)?[，,]"
    r"|(?:^|[，,在])(?:文中|本文(?!件)|上文|上述|该段|本段)|文中(?:提到|提及|所述)|这段(?:话|文字|文本|材料)",
    re.IGNORECASE,
)
_HAN = re.compile(f"[{HAN}]")


def _written(text: str) -> str:
    if not plain(text) or re.fullmatch(r"<[^<>]*>", text):
        raise ValueError("empty, or the format's placeholder")
    return fold(text)


_Written = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(_written)]


class _Points(BaseModel):
    points: list[_Written] = Field(min_length=1, max_length=MOST_POINTS)

    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.points))


class _Question(_Points):
    quote: str
    question: _Written
    answer: _Written


@dataclass(frozen=True)
class Draft:
    question: str
    answer: str
    points: list[str]
    # The quote that holds the answer, in code points of the passage.
    start: int
    end: int


def point_messages(question: str, sources: Sequence[str]) -> Messages:
    return prompt(_POINTS, '{"points": ["<point>"]}', {"question": question, "sources": list(sources)})


def question_messages(passage: str) -> Messages:
    form = '{"quote": "<quote>", "question": "<question>", "answer": "<answer>", "points": ["<point>"]}'
    return prompt(_QUESTION, f"{form}\n{_QUOTE}", {"passage": passage})


def draft_points(endpoint: Endpoint, question: str, sources: Sequence[str]) -> list[str] | None:
    """`sources` are a reference answer or gold quotes."""

    def read(reply: object) -> dict[int, list[str]]:
        try:
            points = _Points.model_validate(reply).distinct()
        except ValidationError:
            return {}
        return {0: points} if _same_language("".join(points), "".join(sources), question) else {}

    if not "".join(sources).strip():
        return None
    return endpoint.ask(point_messages(question, sources), _POINTS_SCHEMA, read).get(0)


def draft_question(endpoint: Endpoint, passage: str) -> Draft | None:
    def read(reply: object) -> dict[int, Draft]:
        try:
            given = _Question.model_validate(reply)
        except ValidationError:
            return {}
        span = locate(given.quote, [passage])
        if (
            not span
            or _LEANS_ON_PASSAGE.search(given.question)
            or not _same_language(given.question, passage)
        ):
            return {}
        return {0: Draft(given.question, given.answer, given.distinct(), span.start, span.end)}

    return (
        endpoint.ask(question_messages(passage), _QUESTION_SCHEMA, read).get(0) if passage.strip() else None
    )


def _same_language(written: str, source: str, question: str = "") -> bool:
    """Tells only Chinese from the rest. A bare number or code suits any language."""
    if _HAN.search(written):
        return bool(_HAN.search(source + question))
    chinese = 2 * len(_HAN.findall(source)) > len(plain(source))
    return not chinese or len(re.findall(r"\b[a-z]{2,}\b", written)) < 3

"""The sentences likeliest to support a statement."""

from collections.abc import Sequence
from math import log

from annotator.assist.terms import passage, terms
from annotator.model.suggestions import Span


def likeliest(statement: str, texts: Sequence[str], *, context: str = "", most: int = 5) -> list[Span]:
    passages = [passage(text) for text in texts]
    spans = [Span(row, *span) for row, one in enumerate(passages) for span in one.spans]
    sentences = [sentence for one in passages for sentence in one.sentences]
    scores: dict[int, float] = {}
    for term in terms(statement):
        holders = [i for i, sentence in enumerate(sentences) if term in sentence]
        for i in holders:
            scores[i] = scores.get(i, 0) + log(1 + len(sentences) / len(holders))
    return [spans[i] for i in sorted(scores, key=lambda i: (-scores[i], i))[:most]]

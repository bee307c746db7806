"""The sentences likeliest to support a statement."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise
from math import log

from annotator.assist.terms import MOST_TERMS, Passage, passage, stated_terms, stated_words
from annotator.model.suggestions import Span

# Only the sentences that share most with the statement get a closer look.
SHORTLIST = 10
# The weight of a term in the next or previous sentence, which often names the subject.
NEARBY = 0.25
# The weight of two words in the statement's order, relative to an average term.
PHRASE = 0.25
# A heading or a menu entry repeats the words and states less.
FRAGMENT = 0.75
_ENDINGS = frozenset('.!?。！？；;|"”’)）]】')
_CONTEXT_CHARACTERS = 300

Place = tuple[int, int]


def likeliest(statement: str, texts: Sequence[str], *, context: str = "", most: int = 5) -> list[Span]:
    """Best first. `context`, what was said before the statement, only settles ties."""
    stated = stated_words(statement)
    passages = [passage(text) for text in texts]
    weights, shared = _overlap(stated_terms(statement), passages)
    if not shared or most < 1:
        return []
    phrases = {f" {first} {second} " for first, second in pairwise(stated[:MOST_TERMS])}
    phrase_weight = PHRASE * sum(weights.values()) / len(weights)
    floor = nlargest(max(SHORTLIST, most), shared.values())[-1]
    scores: dict[Place, float] = {}
    for (row, place), score in shared.items():
        if score < floor:
            continue
        sentences = passages[row].sentences
        own, around = sentences[place], "".join(sentences[max(0, place - 1) : place + 2])
        score += NEARBY * (sum([weight for term, weight in weights.items() if term in around]) - score)
        score += phrase_weight * len([phrase for phrase in phrases if phrase in own])
        is_sentence = texts[row][passages[row].spans[place][1] - 1] in _ENDINGS
        scores[row, place] = round(score * (1 if is_sentence else FRAGMENT), 6)

    best = nlargest(2, scores.values())
    earlier = _context_terms(context) if context and best[0] in best[1:] else []

    def rank(found: Place) -> tuple[float, int, Place]:
        sentence = passages[found[0]].sentences[found[1]]
        return -scores[found], -len([term for term in earlier if term in sentence]), found

    return [Span(row, *passages[row].spans[place]) for row, place in sorted(scores, key=rank)[:most]]


def _overlap(
    wanted: Sequence[str], passages: Sequence[Passage]
) -> tuple[dict[str, float], dict[Place, float]]:
    """The weight of each term found, by its rarity among the sentences, and each sentence's sum of them.

    Length is not penalised, as BM25 would: a longer sentence does support more of a claim.
    """
    count = sum(len(one.sentences) for one in passages)
    weights: dict[str, float] = {}
    shared: dict[Place, float] = {}
    for term in wanted:
        holders = [
            (row, place)
            for row, one in enumerate(passages)
            if term in one.whole
            for place, sentence in enumerate(one.sentences)
            if term in sentence
        ]
        if holders:
            weight = weights[term] = log(1 + count / len(holders))
            for holder in holders:
                shared[holder] = shared.get(holder, 0) + weight
    # If only one of many terms is found, the match is probably chance.
    return (weights, shared) if len(weights) > 1 or len(wanted) <= 8 else ({}, {})


def _context_terms(context: str) -> Sequence[str]:
    """The terms at the start of the context (the question) and at its end (just before the statement)."""
    return stated_terms(f"{context[:_CONTEXT_CHARACTERS]} {context[-_CONTEXT_CHARACTERS:]}")

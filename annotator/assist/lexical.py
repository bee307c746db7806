"""Suggestions from shared words alone. They need no model, and cannot follow a paraphrase or a translation.

Each reads only what its label's key covers, since it is cached under that key.
"""

import re
from collections.abc import Sequence
from math import exp

from annotator.assist.pointers import likeliest
from annotator.assist.terms import passage, stated_terms
from annotator.model.suggestions import Case, Guess, Span, Subject
from annotator.text.figures import unbacked_figures, without_references
from annotator.text.numerals import SCALES, SMALL, TENS
from annotator.text.refusals import reads_like_refusal

# Raise this whenever a score changes, here or in an imported module, so that cached suggestions expire.
VERSION = "1"

# The overlap at which each kind's best value is as likely as not. An answer rewords a point more than it
# rewords its source, and a relevant chunk need not repeat much of the question.
EVEN = {"support": 0.55, "coverage": 0.45, "evidence": 0.35}
STEEPNESS = 10
# The overlap is multiplied by these: for each figure that no text holds, and for a negation on one side only.
WRONG_FIGURE, WRONG_SIGN = 0.7, 0.5
# A statement this close to one sentence is about the same thing, so a difference contradicts it.
SAME_MATTER = 0.6
BEST_FROM, PARTIAL_FROM = 0.5, 0.2

_NEGATED = re.compile(
    r"(?:\b(?:not(?! only| just)|never|cannot|no)|n['’]t) (?:(?:be|been|a|an|the|any|to|longer) )*([a-z]+)"
    r"|(?:不(?![仅但同断少过管论久错])[能会可得是]?|没有?|无法|未(?!来))([\u3400-\u9fff]{2})",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"""(?:sure|certainly|of\ course|okay|hello|hi|(?:great|good)\ question|thank(?:s|\ you)(?:\ for\ .{1,40})?)\W*$
    | (?:i\ )?hope\ (?:this|that|it)\ helps | (?:please\ )?(?:let\ me\ know|feel\ free\ to\ (?:ask|reach))
    | (?:if\ you|do\ you)\ (?:have|need)\ (?:any\ )?(?:more|other|further)\b | is\ there\ anything\ else
    | (?:好的|当然|您好|你好|谢谢|感谢您?的?提问)\W*$ | 希望.{0,16}(?:帮助|帮到)
    | 如果?[您你]?还?有(?:其他|任何|更多)[疑问].{0,16}$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LEAD_IN = re.compile(r"\D{0,80}[:：]\W*")
_CONTRAST = re.compile(r"\b(?:but|however)\b|但是?|不过", re.IGNORECASE)
_CLAUSE = re.compile(r"[^,;，；]+")
_NUMBER_WORDS = frozenset(stated_terms(" ".join(SMALL | TENS | SCALES)))


def guesses(case: Case, wanted: Sequence[Subject]) -> dict[Subject, Guess]:
    """Skips the kinds of label that this suggester does not offer, and subjects with no text to go by."""
    return {subject: guess for subject in wanted if (guess := _guess(case, *subject))}


def _guess(case: Case, kind: str, place: int) -> Guess | None:
    if kind == "support":
        return _support(case.claims[place], case.chunks, case.question)
    if kind == "coverage":
        return _coverage(case.points[place], case.answer)
    if kind == "evidence" and case.chunks[place].strip():
        return _relevance(case.question, case.chunks[place])
    if kind == "refusal":
        return _refusal(case.answer)
    return None


def _support(claim: str, chunks: Sequence[str], question: str) -> Guess:
    # A label's key ignores the order of the texts and any repeats, so the score must too.
    texts = sorted(set(chunks))
    found = likeliest(claim, texts, context=question)
    overlap, conflicts = _backing(claim, texts, found)
    score = _chance("support", overlap)
    if not conflicts and score < BEST_FROM and _states_nothing(claim):
        # A sentence that claims nothing is no failure, so its score keeps it from the top of the likely failures.
        return Guess("no_claim", 0.5)
    value = "contradicted" if conflicts else _graded(score, "supported", "unsupported")
    return Guess(value, score, [span._replace(row=chunks.index(texts[span.row])) for span in found])


def _coverage(point: str, answer: str) -> Guess:
    overlap, conflicts = _backing(point, [answer], likeliest(point, [answer], most=1))
    score = _chance("coverage", overlap)
    return Guess("contradicted" if conflicts else _graded(score, "covered", "missing"), score)


def _relevance(question: str, chunk: str) -> Guess:
    score = _chance("evidence", _overlap(stated_terms(question), [chunk]))
    return Guess(_graded(score, "relevant", "irrelevant"), score)


def _refusal(answer: str) -> Guess:
    if not answer.strip():
        return Guess("refused", 0.05)
    if not reads_like_refusal(answer):
        return Guess("answered", 0.95)
    # An answer that says something first and then names a gap is still an answer.
    opening = answer[: passage(answer).spans[0][1]]
    if not reads_like_refusal(opening) and not _states_nothing(opening):
        return Guess("answered", 0.6)
    return Guess("refused", 0.3 if _CONTRAST.search(answer) else 0.05)


def _states_nothing(claim: str) -> bool:
    bare = without_references(claim).strip()
    return bool(
        not any(map(str.isalnum, bare))
        or _FILLER.match(bare)
        or _LEAD_IN.fullmatch(bare)
        or (reads_like_refusal(bare) and not _CONTRAST.search(bare))
    )


def _backing(statement: str, texts: Sequence[str], found: Sequence[Span]) -> tuple[float, bool]:
    """How much of the statement the texts hold, and whether its likeliest sentence says otherwise."""
    figures = unbacked_figures(statement, texts)
    wanted: Sequence[str] = stated_terms(statement)
    if not figures:
        # The texts hold every number of the statement, though some may be spelled another way.
        wanted = [
            term for term in wanted if not _is_number(term) or any(term in passage(t).whole for t in texts)
        ]
    overlap = _overlap(wanted, texts) * WRONG_FIGURE ** min(len(figures), 2)
    if not found:
        return overlap, False
    row, start, end = found[0]
    sentence = texts[row][start:end]
    if not _is_about(_NEGATED.sub(r" \1\2", statement), passage(sentence).whole):
        return overlap, False
    if _denies(statement, sentence) or _denies(sentence, statement):
        return overlap * WRONG_SIGN, True
    if figures and unbacked_figures(sentence, [statement]):
        return overlap * WRONG_FIGURE, True
    return overlap, False


def _denies(one: str, other: str) -> bool:
    """Whether one negates a clause that the other, with no negation at all, states."""
    if _NEGATED.search(other):
        return False
    held = passage(other).whole
    for clause in _CLAUSE.findall(one):
        negated = stated_terms(" ".join(map("".join, _NEGATED.findall(clause))))
        if any(term in held for term in negated) and _is_about(_NEGATED.sub(r" \1\2", clause), held):
            return True
    return False


def _is_number(term: str) -> bool:
    return term.strip().isdecimal() or term in _NUMBER_WORDS


def _is_about(statement: str, held: str) -> bool:
    worded = [term for term in stated_terms(statement) if not _is_number(term)]
    return sum(term in held for term in worded) >= SAME_MATTER * max(1, len(worded))


def _overlap(wanted: Sequence[str], texts: Sequence[str]) -> float:
    """The mean of two shares of the terms: those found anywhere, and those in the three best sentences.

    The second keeps a long text from backing everything with words strewn across it.
    """
    held = [
        shared
        for one in map(passage, texts)
        if (present := [term for term in wanted if term in one.whole])
        for sentence in one.sentences
        if (shared := {term for term in present if term in sentence})
    ]
    anywhere: set[str] = set().union(*held)
    left = set(anywhere)
    for _ in range(min(3, len(held))):
        left -= max(held, key=lambda shared: len(shared & left))
    # A few terms match by chance more easily than many, hence the half term that is never found.
    return (len(anywhere) - len(left) / 2) / (len(wanted) + 0.5)


def _chance(kind: str, overlap: float) -> float:
    return round(1 / (1 + exp(STEEPNESS * (EVEN[kind] - overlap))), 4)


def _graded(score: float, best: str, worst: str) -> str:
    return best if score >= BEST_FROM else "partial" if score >= PARTIAL_FROM else worst

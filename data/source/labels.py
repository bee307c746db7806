"""Work out a response's labels from the scripted judgements and the rows that were retrieved."""

from collections.abc import Iterator

from documents import Span
from responses import Claim, Response
from script import Question

COVERAGE_ORDER = ("missing", "partial", "covered", "contradicted")


def evidence(question: Question, chunk: Span) -> str:
    if any(chunk.holds(fact) for fact in question.facts):
        return "relevant"
    return "partial" if any(chunk.overlaps(fact) for fact in question.facts + question.near) else "irrelevant"


def judgements(response: Response) -> Iterator[dict[str, object]]:
    """Yield every label that the card needs for this response."""
    question, reply = response.question, response.reply
    yield _label(response, "answerable", "yes" if question.answerable else "no")
    for row in response.retrieval.rows:
        yield _label(response, "evidence", evidence(question, row.chunk), row.chunk.name)
    yield _label(response, "refusal", "refused" if reply.refused else "answered")
    for number, point in enumerate(question.points if question.answerable else [], 1):
        values = [piece.coverage.get(number, "missing") for piece in reply.pieces]
        yield _label(response, "coverage", max(values, key=COVERAGE_ORDER.index), point.text)
    for claim in response.claims:
        yield from _claim_labels(response, claim)
    if not reply.refused:
        yield _label(response, "relevancy", reply.relevancy)
    if not question.points:
        by_refusal = "correct" if reply.refused != question.answerable else "wrong"
        yield _label(response, "correctness", reply.correctness or by_refusal)


def diagnosis(response: Response) -> Iterator[dict[str, object]]:
    """Yield the cause and the note, where the response has them."""
    if response.reply.cause:
        yield _label(response, "cause", "yes", response.reply.cause)
    if response.reply.note:
        yield _label(response, "note", response.reply.note)


def _claim_labels(response: Response, claim: Claim) -> Iterator[dict[str, object]]:
    piece = claim.piece
    support = _label(response, "support", piece.support, claim.text)
    if piece.support == "supported":
        support["links"] = [row.chunk.name for row in claim.sources]
    yield support
    if "@" in piece.text:
        right = piece.cite in ("rank", "doc") and piece.support in ("supported", "partial")
        yield _label(response, "citation", "right" if right else "wrong", claim.text)


def _label(response: Response, kind: str, value: str, target: str | None = None) -> dict[str, object]:
    return {
        "reviewer": "demo-model",
        "labelled_by": "model",
        "run": response.run,
        "id": response.question.id,
        "kind": kind,
        **({"target": target} if target else {}),
        "value": value,
    }

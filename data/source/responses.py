"""Join a scripted reply to what was really retrieved, and point its citations at the rows."""

import re
from dataclasses import dataclass

from documents import Span
from retriever import TOP_K, Retrieval, Retriever, Row
from script import Piece, Question, Reply

OWN_LINE = re.compile(r"\||- |\d\. ")


class ScriptError(Exception):
    """questions.toml says something that is not true of what was retrieved."""


@dataclass(frozen=True)
class Claim:
    piece: Piece
    text: str
    sources: list[Row]


@dataclass(frozen=True)
class Response:
    run: str
    question: Question
    reply: Reply
    retrieval: Retrieval
    claims: list[Claim]
    answer: str


def respond(question: Question, run: str, retriever: Retriever) -> Response:
    reply = question.replies[run]
    retrieval = retriever.retrieve(retriever.rewrite(question.text, *question.history[:1]))
    claims = []
    for piece in reply.pieces:
        rows = {_row_holding(fact, retrieval) for fact in piece.facts}
        sources = sorted(rows, key=lambda row: row.rank)
        citation = _citation(piece, sources, retrieval, retriever.lang)
        claims.append(Claim(piece, piece.text.replace("@", citation), sources))
    return Response(run, question, reply, retrieval, claims, _join(claims, retriever.lang))


def _row_holding(fact: Span, retrieval: Retrieval) -> Row:
    for row in retrieval.rows:
        if row.chunk.holds(fact) and row.chunk in retrieval.context:
            return row
    raise ScriptError(f"the answer to {retrieval.query!r} uses {fact.name}, which is not in its context")


def _citation(piece: Piece, sources: list[Row], retrieval: Retrieval, lang: str) -> str:
    space, style = (" ", "[{}]") if lang == "en" else ("", "【{}】")
    if piece.cite == "doc":
        return f"{space}[{sources[0].chunk.doc.doc_id}]"
    ranks = [row.rank for row in sources]
    if piece.cite == "dangling":
        ranks = [TOP_K + 2]
    elif piece.cite == "wrong":
        ranks = [next(row.rank for row in retrieval.rows if row not in sources)]
    return space + "".join(style.format(rank) for rank in ranks)


def _join(claims: list[Claim], lang: str) -> str:
    answer = ""
    for claim in claims:
        if answer and not answer.endswith("\n"):
            answer += "\n" if OWN_LINE.match(claim.text) else " " if lang == "en" else ""
        answer += claim.piece.before + claim.text + claim.piece.after
    return answer

"""The TREC RAG track's answers, nuggets and candidate lists."""

from collections.abc import Iterator

from annotator.formats.dialects.dialect import Shaped, member, objects
from annotator.formats.rows import Fields, Kind, Row, Table
from annotator.model.messages import AnnotatorError, quoted


def _several_runs(table: Table) -> bool:
    return len({str(_about(row).get("run_id")) for row in table.rows()}) > 1


def _about(row: Row) -> Fields:
    about: Fields = row.fields | member(row, "metadata", dict)
    return about


def answers(table: Table) -> Iterator[Row]:
    has_several = _several_runs(table)
    for row in table.rows():
        about, references = _about(row), list(map(str, member(row, "references", list)))
        claims = [
            _claim(row, sentence, references) for sentence in objects(row, "answer") if sentence.get("text")
        ]
        fields = {
            "id": about.get("topic_id", about.get("narrative_id")),
            "question": about.get("topic") or about.get("narrative"),
            "claims": claims,
            "retrieved": [{"doc_id": reference} for reference in references],
        }
        yield Row(row.place, fields, run=str(about.get("run_id")) if has_several else None)


def _claim(row: Row, sentence: Fields, references: list[str]) -> str:
    """TREC RAG counts citations from 0, and ours count from 1. A cited id that `references` lacks is added to it."""
    ranks = []
    for cited in member(row, "citations", list, sentence):
        if isinstance(cited, str) and cited not in references and not cited.isdecimal():
            references.append(cited)
        if not isinstance(cited, str | int):
            raise AnnotatorError("the citation {id} is neither a position nor an id.", id=quoted(cited)).at(
                row.place
            )
        ranks.append((references.index(cited) if cited in references else int(cited)) + 1)
    return f"{sentence['text']} {''.join(f'[{rank}]' for rank in ranks)}".strip()


def nuggets(table: Table) -> Iterator[Row]:
    has_several = _several_runs(table)
    for row in table.rows():
        given, found = row.fields, objects(row, "nuggets")
        points = [
            {"text": n.get("text"), "importance": str(n.get("importance") or "vital").lower()} for n in found
        ]
        fields = {"id": given.get("qid"), "question": given.get("query"), "answer_points": points}
        if "answer_text" in given:
            fields |= {
                "answer": given["answer_text"],
                "nuggetizer_assignments": [n.get("assignment") for n in found],
            }
        kind: Kind = "run" if "answer_text" in given else "questions"
        yield Row(row.place, fields, kind, str(given.get("run_id")) if has_several else None)


def candidates(table: Table) -> Iterator[Row]:
    for row in table.rows():
        query, retrieved = member(row, "query", dict), []
        for candidate in objects(row, "candidates"):
            document = member(row, "doc", dict, candidate)
            text = document.get("segment") or document.get("contents") or document.get("text")
            retrieved.append(
                {
                    "doc_id": candidate.get("docid"),
                    "score": candidate.get("score"),
                    "title": document.get("title"),
                    "text": text,
                }
            )
        yield Row(row.place, {"id": query.get("qid"), "question": query.get("text"), "retrieved": retrieved})


def _has_cited_sentences(table: Table) -> bool:
    is_named = any(map(table.has, ("references", "metadata", "topic_id")))
    return is_named and isinstance(table.head[0].fields.get("answer"), list)


ANSWERS = Shaped("TREC RAG answers", _has_cited_sentences, "run", answers, ids_suffice=True)
NUGGETS = Shaped("TREC RAG nuggets", lambda table: table.has("qid", "nuggets"), "questions", nuggets, True)
CANDIDATES = Shaped(
    "TREC RAG candidates", lambda table: table.has("query", "candidates"), "run", candidates, True
)

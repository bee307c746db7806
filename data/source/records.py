"""The lines of the corpus, question and run files."""

from dataclasses import asdict
from itertools import cycle

from documents import Document, Span
from responses import Response
from retriever import Row
from script import Question

Record = dict[str, object]

CHINESE_TAGS = {
    "lookup": "直接查找",
    "across_passages": "跨段落",
    "abbreviation": "缩写",
    "unanswerable": "无法回答",
    "product": "产品",
    "operations": "运维",
    "billing": "计费",
    "people": "人事",
    "support": "客服",
    "security": "安全",
    "travel": "差旅",
    "company": "公司",
    "easy": "简单",
    "medium": "中等",
    "hard": "困难",
    "model-written": "模型撰写",
}


def document_record(document: Document) -> Record:
    fields = asdict(document)
    return {name: fields[name] for name in ("doc_id", "title", "text", "updated_at", "version")}


def question_record(question: Question, lang: str) -> Record:
    tags = {name: getattr(question, name) for name in ("type", "category", "difficulty")} | {
        "source": "model-written"
    }
    quotes = _gold_quotes(question)
    doc_ids = [question.missing_doc] if question.missing_doc else [fact.doc.doc_id for fact, _ in quotes]
    turns = zip(cycle(("user", "assistant")), question.history)
    return _without_blanks(
        id=question.id,
        question=question.text,
        history=[{"role": role, "content": content} for role, content in turns],
        **{name: CHINESE_TAGS[tag] if lang == "zh" else tag for name, tag in tags.items()},
        answerable=False if question.type == "unanswerable" else None,
        answer_points=[
            point.text if point.importance == "vital" else {"text": point.text, "importance": "okay"}
            for point in question.points
        ],
        ground_truth_answer=question.reference,
        relevant_doc_ids=list(dict.fromkeys(doc_ids)),
        evidence=[_without_blanks(doc_id=fact.doc.doc_id, quote=fact.text, point=p) for fact, p in quotes],
        expected_keywords=question.keywords,
    )


def response_record(response: Response) -> Record:
    question, retrieval = response.question, response.retrieval
    return _without_blanks(
        id=question.id,
        question=question.text,
        rewritten_query=retrieval.query if retrieval.query != question.text else None,
        answer=response.answer,
        claims=[claim.text for claim in response.claims],
        retrieved=[_row_record(row) for row in retrieval.rows],
        context_tokens=retrieval.context_tokens,
        feedback=response.reply.feedback,
    )


def _gold_quotes(question: Question) -> list[tuple[Span, str | None]]:
    if not question.has_gold:
        return []
    if question.points:
        return [(point.fact, point.text) for point in question.points if point.fact]
    return [(fact, None) for fact in question.facts]


def _row_record(row: Row) -> Record:
    document = row.chunk.doc
    return {
        "doc_id": document.doc_id,
        "chunk_id": row.chunk.name,
        "rank": row.rank,
        "rank_before_rerank": row.rank_before_rerank,
        "score": row.score,
        "title": document.title,
        "text": row.chunk.text,
        "updated_at": document.updated_at,
        "version": document.version,
    }


def _without_blanks(**fields: object) -> Record:
    return {name: value for name, value in fields.items() if value not in (None, [])}

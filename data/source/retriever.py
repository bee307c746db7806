"""The demo's retrieval pipeline: rewrite, BM25, date filter, freshness rerank and context budget."""

import re
from dataclasses import dataclass
from datetime import date

import tantivy
from documents import Document, Span, chunk, count_tokens

TOP_K = 5
CHUNK_TOKENS = {
    "small-chunks": {"en": 45, "zh": 66},
    "large-chunks": {"en": 110, "zh": 165},
}
CONTEXT_BUDGET = {"en": 320, "zh": 540}
OLDEST_ALLOWED = "2022-01-01"
TODAY = date(2025, 7, 1)
WEIGHT_PER_YEAR = 0.8

# "PO" is a planted fault: in this company it means a purchase order.
GLOSSARY = {
    "MFA": {"en": "multi-factor authentication", "zh": "多因素认证"},
    "PO": {"en": "post office box", "zh": "邮政信箱"},
    "RMA": {"en": "return merchandise authorisation", "zh": "退货授权"},
    "RPO": {"en": "recovery point objective", "zh": "恢复点目标"},
    "RTO": {"en": "recovery time objective", "zh": "恢复时间目标"},
    "SEV1": {"en": "severity 1 incident", "zh": "一级故障"},
    "SLA": {"en": "service level agreement", "zh": "服务等级协议"},
}
ABBREVIATION = re.compile(rf"( ?)\b({'|'.join(GLOSSARY)})\b( ?)", re.ASCII)
HAN = re.compile(r"[\u4e00-\u9fff]+")
STEMMER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.lowercase())
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)


@dataclass(frozen=True)
class Row:
    chunk: Span
    rank: int
    rank_before_rerank: int
    score: float


@dataclass(frozen=True)
class Retrieval:
    query: str
    rows: list[Row]
    context: list[Span]
    """The leading rows that fit the budget: all that the generator is shown."""
    context_tokens: int


def terms(text: str) -> list[str]:
    """Stem English words. Chinese gives bigrams, and single characters for one-character words."""
    found: list[str] = STEMMER.analyze(HAN.sub(" ", text))
    for run in HAN.findall(text):
        found += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    return found


class Retriever:
    def __init__(self, documents: list[Document], lang: str, run: str) -> None:
        self.lang = lang
        limit = CHUNK_TOKENS[run][lang]
        self.chunks = [piece for document in documents for piece in chunk(document, limit, run[0])]
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("terms", tokenizer_name="whitespace")
        schema.add_integer_field("position", stored=True)
        self._index = tantivy.Index(schema.build())
        writer = self._index.writer(num_threads=1)
        for position, piece in enumerate(self.chunks):
            writer.add_document(tantivy.Document(terms=" ".join(terms(piece.text)), position=position))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def rewrite(self, question: str, earlier_question: str = "") -> str:
        """Spell out abbreviations, and put the earlier question in front of a follow-up."""
        template = "{before}{term}{after}" if self.lang == "en" else "{term}"
        spelled = ABBREVIATION.sub(
            lambda m: template.format(before=m[1], term=GLOSSARY[m[2]][self.lang], after=m[3]), question
        )
        return f"{earlier_question} {spelled}".strip()

    def search(self, query: str, *, filtered: bool = True) -> list[tuple[Span, float]]:
        """Return the top chunks by BM25. Ties go to the chunk that comes first in the corpus."""
        searcher = self._index.searcher()
        clauses = [
            (tantivy.Occur.Should, tantivy.Query.term_query(self._index.schema, "terms", term))
            for term in sorted(set(terms(query)))
        ]
        hits = searcher.search(tantivy.Query.boolean_query(clauses), len(self.chunks)).hits
        ranked = sorted((-round(score, 4), searcher.doc(address)["position"][0]) for score, address in hits)
        found = [(self.chunks[position], -negated) for negated, position in ranked]
        return [hit for hit in found if not filtered or hit[0].doc.updated_at >= OLDEST_ALLOWED][:TOP_K]

    def retrieve(self, query: str) -> Retrieval:
        weighted = [
            (piece, before, round(score * _freshness(piece.doc), 2))
            for before, (piece, score) in enumerate(self.search(query), 1)
        ]
        weighted.sort(key=lambda hit: -hit[2])
        rows = [Row(piece, rank, before, score) for rank, (piece, before, score) in enumerate(weighted, 1)]
        context = _fit([row.chunk for row in rows], CONTEXT_BUDGET[self.lang])
        return Retrieval(query, rows, context, sum(count_tokens(piece.text) for piece in context))


def _freshness(document: Document) -> float:
    years = (TODAY - date.fromisoformat(document.updated_at)).days / 365
    return float(WEIGHT_PER_YEAR**years)


def _fit(chunks: list[Span], budget: int) -> list[Span]:
    shown = []
    for piece in chunks:
        budget -= count_tokens(piece.text)
        if budget < 0:
            break
        shown.append(piece)
    return shown

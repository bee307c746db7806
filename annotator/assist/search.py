"""Ranked search over the corpus, or without one over what the runs retrieved."""

import json
import re
import shutil
import threading
from collections.abc import Collection, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import tantivy

from annotator.store.corpus import searchable, searchable_version
from annotator.store.database import Database
from annotator.text.forms import CJK, plain
from annotator.text.hashes import digest

VERSION = "2"
# A whole document, or a longer chunk, is cut into pieces, so that a hit is short enough to mark.
LONGEST, PIECE = 1500, 500
MOST_TERMS = 10

_CJK_RUN = re.compile(f"[{CJK}]+")
_BREAK = re.compile(r"\n\s*\n|\n|[。！？]|[.!?]\s")


class Hit(NamedTuple):
    doc_id: str | None
    chunk_id: str
    title: str | None
    start: int
    text: str


def _analyzers() -> dict[str, tantivy.TextAnalyzer]:
    builder, tokenizer, filter_ = tantivy.TextAnalyzerBuilder, tantivy.Tokenizer, tantivy.Filter
    words = builder(tokenizer.regex(r"[\p{L}\p{N}&&[^\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]]+"))
    words = words.filter(filter_.remove_long(60)).filter(filter_.lowercase()).filter(filter_.ascii_fold())
    # Pairs find Chinese words with no dictionary. Single characters serve one-character queries.
    return {
        "words": words.filter(filter_.stemmer("english")).build(),
        "cjk": builder(tokenizer.ngram(1, 2)).build(),
    }


def _schema() -> tantivy.Schema:
    schema = tantivy.SchemaBuilder()
    for name in ("words", "cjk"):
        schema.add_text_field(name, tokenizer_name=name, index_option="freq")
    for name in ("ids", "unit"):
        schema.add_text_field(name, tokenizer_name="raw", index_option="basic")
    schema.add_bytes_field("hit", stored=True)
    return schema.build()


def pieces(text: str, longest: int) -> Iterator[tuple[int, str]]:
    start = 0
    while len(text) > longest and len(text) - start > PIECE * 1.3:
        breaks = list(_BREAK.finditer(text, start + PIECE // 3, start + PIECE))
        best = max(breaks, key=lambda found: (found[0].count("\n"), found.end()), default=None)
        end = best.end() if best else start + PIECE
        yield start, text[start:end]
        start = end
    yield start, text[start:]


class SearchIndex:
    """Kept in the project's folder, and built again when what it covers has changed."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._lock = threading.Lock()
        self._analyzers = _analyzers()
        self._open: tuple[Path, tantivy.Index] | None = None

    def current(self) -> tantivy.Index:
        folder = self.db.folder / "search" / digest(VERSION, version("tantivy"), searchable_version(self.db))
        with self._lock:
            if self._open is None or self._open[0] != folder:
                if not (folder / "ready").exists():
                    self._open = None
                    self._build(folder)
                self._open = folder, self._index_in(folder)
            return self._open[1]

    def _index_in(self, folder: Path) -> tantivy.Index:
        index = tantivy.Index(_schema(), str(folder))
        index.config_reader("manual")
        for name, analyzer in self._analyzers.items():
            index.register_tokenizer(name, analyzer)
        return index

    def _build(self, folder: Path) -> None:
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(mode=0o700)
        writer = self._index_in(folder).writer(60_000_000, 2)
        for doc_id, chunk_id, title, whole, is_document, unit in searchable(self.db):
            for start, text in pieces(whole, PIECE if is_document else LONGEST):
                document, content = tantivy.Document(), f"{title or ''} {text}"
                document.add_text("words", content)
                if not content.isascii():
                    document.add_text("cjk", " ".join(_CJK_RUN.findall(content)))
                document.add_text("unit", unit)
                for name in {doc_id or "", chunk_id}:
                    document.add_text("ids", name.lower())
                document.add_bytes(
                    "hit", json.dumps([doc_id, chunk_id, title, start, text], ensure_ascii=False).encode()
                )
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        # Not a rename, which Windows refuses while one of tantivy's threads still has a file open.
        (folder / "ready").touch()

    def terms(self, text: str) -> list[tuple[str, str]]:
        pairs = (run[i : i + 2] for run in _CJK_RUN.findall(text) for i in range(max(1, len(run) - 1)))
        words = self._analyzers["words"].analyze(text)
        return list(dict.fromkeys([*(("words", word) for word in words), *(("cjk", pair) for pair in pairs)]))

    def search(
        self,
        words: str,
        count: int,
        index: tantivy.Index | None = None,
        every_term: bool = False,
        without: Collection[str] = (),
    ) -> list[Hit]:
        index = index or self.current()
        searcher, schema = index.searcher(), index.schema
        # The rarest terms decide the ranking, and the commonest would only cost time.
        counted = sorted((searcher.doc_freq(*term), term) for term in self.terms(words[:1000]))
        rarest = [term for frequency, term in counted if frequency or every_term][:MOST_TERMS]
        occur = tantivy.Occur.Must if every_term else tantivy.Occur.Should
        by_words = tantivy.Query.boolean_query(
            [(occur, tantivy.Query.term_query(schema, *t, "freq")) for t in rarest]
        )

        def top(query: tantivy.Query, limit: int) -> list[Hit]:
            if without:
                hidden = tantivy.Query.term_set_query(schema, "unit", list(without))
                query = tantivy.Query.boolean_query(
                    [(tantivy.Occur.Must, query), (tantivy.Occur.MustNot, hidden)]
                )
            found = searcher.search(query, limit, count=False).hits
            # Ties go by the passage itself, since the index is built by threads in no fixed order.
            ordered = sorted((-score, searcher.doc(address)["hit"][0]) for score, address in found)
            return [Hit(*json.loads(stored)) for _, stored in ordered]

        if every_term:
            return top(by_words, count)
        by_id = (
            top(tantivy.Query.term_query(schema, "ids", words.strip().lower(), "basic"), count)
            if words.strip()
            else []
        )
        phrase = plain(words)
        ranked = sorted(top(by_words, 2 * count), key=lambda hit: phrase not in plain(hit.text))
        return list(dict.fromkeys([*by_id, *ranked]))[:count]

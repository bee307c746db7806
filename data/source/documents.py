"""Read the authored documents, and clean and chunk them as the demo's RAG system does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HEADER = re.compile(r"^=== (.+) \| (.+) \| (.+) \| (.+)\n", re.MULTILINE)
MARK = re.compile(r"⟦([\w-]+)\||⟧")
TOKEN = re.compile(r"[\u4e00-\u9fff]|[A-Za-z0-9]+")
# A block is a paragraph, list or table, with the heading above it and any code block below it.
BLOCK = re.compile(r"(?:^#.*\n\n)?.+(?:\n.+)*(?:\n\n```(?s:.*?)```)?", re.MULTILINE)
LINE = re.compile(r".+")


@dataclass(frozen=True)
class Document:
    doc_id: str
    updated_at: str
    version: str
    title: str
    text: str


@dataclass(frozen=True)
class Span:
    """A slice of a document. `name` is a fact's name or a chunk's id."""

    name: str
    doc: Document
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.doc.text[self.start : self.end]

    def holds(self, other: Span) -> bool:
        return self.doc == other.doc and self.start <= other.start and other.end <= self.end

    def overlaps(self, other: Span) -> bool:
        return self.doc == other.doc and self.start < other.end and other.start < self.end


def count_tokens(text: str) -> int:
    """Count each Chinese character, and each run of Latin letters or digits, as one token."""
    return len(TOKEN.findall(text))


def read_documents(path: Path) -> tuple[list[Document], dict[str, Span]]:
    """Return the documents without their ⟦name|...⟧ marks, and the marked facts by name."""
    documents: list[Document] = []
    facts: dict[str, Span] = {}
    fields = HEADER.split(path.read_text(encoding="utf-8"))[1:]
    for first in range(0, len(fields), 5):
        doc_id, updated_at, version, title, marked = fields[first : first + 5]
        text, places = _strip_marks(marked.strip())
        document = Document(doc_id, updated_at, version, title, text)
        documents.append(document)
        facts |= {name: Span(name, document, start, end) for name, start, end in places}
    return documents, facts


def _strip_marks(marked: str) -> tuple[str, list[tuple[str, int, int]]]:
    opened: list[tuple[str, int]] = []
    places = []
    removed = 0
    for mark in MARK.finditer(marked):
        position = mark.start() - removed
        removed += len(mark[0])
        if mark[1]:
            opened.append((mark[1], position))
        else:
            places.append((*opened.pop(), position))
    return MARK.sub("", marked), places


def chunk(document: Document, limit: int, prefix: str) -> list[Span]:
    """Pack neighbouring blocks into chunks of at most `limit` tokens."""
    bounds: list[tuple[int, int]] = []
    may_extend = False
    for start, end in _pieces(document.text, limit):
        if document.text.startswith("<table>", start):
            # The cleaner's planted fault: it drops HTML, and the table's figures with it.
            may_extend = False
        elif may_extend and count_tokens(document.text[bounds[-1][0] : end]) <= limit:
            bounds[-1] = (bounds[-1][0], end)
        else:
            bounds.append((start, end))
            may_extend = True
    return [
        Span(f"{document.doc_id}#{prefix}{number}", document, start, end)
        for number, (start, end) in enumerate(bounds, 1)
    ]


def _pieces(text: str, limit: int) -> Iterator[tuple[int, int]]:
    """Yield each block, cutting one that is over the limit at the end of a line."""
    for block in BLOCK.finditer(text):
        start = end = block.start()
        for line in LINE.finditer(text, *block.span()):
            if end > start and count_tokens(text[start : line.end()]) > limit:
                yield start, end
                start = line.start()
            end = line.end()
        yield start, end

"""Citations in a claim, and the retrieved rows that they name."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Protocol

# Code is matched only to be passed over: `rows[1]` cites nothing.
_MARK = re.compile(
    r"```.*?```|`[^`\n]*`|\[([^\[\]\n]{1,200})\](?!\()|[【［]([^【】［］\n]{1,200})[】］]", re.DOTALL
)
_SEPARATOR = re.compile(r"\s*[,;，；、]\s*")
_PREFIX = (
    r"(?:\^|#|(?:doc(?:ument)?|source|chunk|ref|citation|passage|来源|文档|资料|引用|片段)\s*[:：]?\s*)?"
)
_NUMBERS = re.compile(_PREFIX + r"(\d{1,3})(?:\s*[-–]\s*(\d{1,3}))?(?:†.*)?", re.IGNORECASE)
_NAMED = re.compile(_PREFIX + r"(.*)", re.IGNORECASE)
# Some tools give each passage its citation mark as its id.
_OWN_NUMBER = re.compile(r"\[\d+\]")
# A date, or a placeholder such as [API_KEY].
_NOT_A_SOURCE = re.compile(r"[A-Z]+(?:_[A-Z]+)+|\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?")
_LOOKS_LIKE_ID = re.compile(r"(?=.*[^\W\d])(?=.*[\d_#])\S+|.+\.[A-Za-z]{2,4}(?:#\S+)?")
# An ellipsis, a list of options, or something to fill in.
_NOT_A_NAME = re.compile(
    r"^\W+$|[,，|]|^\w+/\w+$|^(?:your|insert|enter|sic|redacted)\b|^[你您]的", re.IGNORECASE
)
_PAGE = re.compile(r"(.+)#page=(\d+)")
_ENDS_CLAIM = re.compile(r"(?:\[[^\[\]]*\]|【[^【】]*】|\W)*+")


class Citable(Protocol):
    """A retrieved row, by the names that an answer can cite."""

    doc_id: str | None
    title: str | None

    @property
    def chunk_id(self) -> str: ...

    @property
    def stated_page(self) -> str | None: ...


class Citation(NamedTuple):
    """A span of its claim. `rows` index the retrieved chunks; with none, it names nothing retrieved."""

    start: int
    end: int
    rows: tuple[int, ...]


def citations_in(claims: Sequence[str], chunks: Sequence[Citable]) -> list[list[Citation]]:
    """An answer that cites by name means any name as a citation, where a claim ends with it."""
    found = [find_citations(claim, chunks) for claim in claims]
    by_name = {
        claim[citation.start]
        for claim, citations in zip(claims, found, strict=True)
        for citation in citations
        if citation.rows and not _NUMBERS.match(claim, citation.start + 1)
    }
    return [find_citations(claim, chunks, by_name) for claim in claims] if by_name else found


def find_citations(claim: str, chunks: Sequence[Citable], by_name: Collection[str] = ()) -> list[Citation]:
    """`by_name` are the opening brackets in which the answer names its sources."""
    if "[" not in claim and "【" not in claim and "［" not in claim:
        return []
    found = []
    for mark in _MARK.finditer(claim):
        inside = (mark[1] or mark[2] or "").strip()
        if _is_rank(inside, chunks) and "[" not in [
            chunk.chunk_id[:1] for chunk in chunks
        ]:  # The usual citation.
            found.append(Citation(mark.start(), mark.end(), (int(inside) - 1,)))
        elif inside:
            cited = list(_cited(inside, chunks))
            is_source = mark[0][0] in by_name and not (
                _NOT_A_SOURCE.fullmatch(inside) or _NOT_A_NAME.search(inside)
            )
            if not cited and is_source and _ENDS_CLAIM.fullmatch(claim, mark.end()):
                cited = [()]
            found += [Citation(mark.start(), mark.end(), rows) for rows in cited]
    return found


def _is_rank(name: str, chunks: Sequence[Citable]) -> bool:
    return name.isdecimal() and len(name) <= 3 and 1 <= int(name) <= len(chunks)


def _cited(inside: str, chunks: Sequence[Citable]) -> Iterator[tuple[int, ...]]:
    # A title may hold commas, so the whole is tried before its parts.
    parts = _SEPARATOR.split(inside)
    for name in [inside] if len(parts) > 1 and _named(inside, chunks) else parts:
        numbers = _NUMBERS.fullmatch(name)
        if numbers and [c for c in chunks if c.chunk_id[:1] == "[" and _OWN_NUMBER.fullmatch(c.chunk_id)]:
            yield _named(f"[{name}]", chunks)
        elif not _is_rank(name, chunks) and (rows := _named(name, chunks) or _on_page(name, chunks)):
            yield rows
        elif numbers:
            first = int(numbers[1])
            for rank in range(first, max(first, int(numbers[2] or 0)) + 1):
                yield (rank - 1,) if 1 <= rank <= len(chunks) else ()
        elif _LOOKS_LIKE_ID.fullmatch(name) and not _NOT_A_SOURCE.fullmatch(name):
            yield ()


def _named(name: str, chunks: Sequence[Citable]) -> tuple[int, ...]:
    bare = _NAMED.sub(r"\1", name, count=1)
    names = {name} if bare.isdecimal() else {name, bare}
    return tuple(row for row, chunk in enumerate(chunks) if chunk.chunk_id in names) or tuple(
        row for row, chunk in enumerate(chunks) if chunk.doc_id in names or chunk.title in names
    )


def _on_page(name: str, chunks: Sequence[Citable]) -> tuple[int, ...]:
    """For `file.pdf#page=4`: the rows of that file, but for those known to be from another page."""
    cited = _PAGE.fullmatch(name)
    rows = _named(cited[1], chunks) if cited else ()
    return tuple(row for row in rows if cited and _page_of(chunks[row]) in (None, cited[2]))


def _page_of(chunk: Citable) -> str | None:
    on_page = _PAGE.fullmatch(chunk.chunk_id)
    return on_page[2] if on_page else chunk.stated_page

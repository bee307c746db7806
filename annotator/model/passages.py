"""What a file says of a passage, and what the project knows the passage to be."""

import re
from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from annotator.model.runs import Chunk
from annotator.text.quotes import squeezed
from annotator.text.wordings import are_wordings_of_one_chunk, is_shortened_from

# A source is a set of files that name things one way. Each run is a source, under its id. So are these two.
GOLD, CORPUS = 0, -1


class Mention(NamedTuple):
    """What a file or a reviewer said. Any part may be missing."""

    doc_id: str | None = None
    chunk_id: str | None = None
    text: str = ""


class Link(NamedTuple):
    """What other files add to a mention. `store.linking` works it out."""

    # Several where the mention's text stands in each of them.
    doc_ids: Sequence[str]
    chunk_id: str | None
    # What the corpus and the runs hold under that id, the best witness first.
    wordings: Sequence[Chunk] = ()
    # How many of those come from the best witnesses. The others count only as wordings of the same chunks.
    nearest: int = 0
    # False where the id may belong to a chunking in which nobody has seen it.
    is_certain: bool = True
    # The corpus's text of the document, where it has none for the chunk.
    whole_document: Chunk | None = None


class Document(NamedTuple):
    # The one name that the project uses, whatever the files call it.
    name: str
    # The runs that retrieved it, and the corpus if that holds it.
    sources: frozenset[int]
    # The ways of naming documents in which it has a name. Sources that share a name share a way of naming.
    namings: frozenset[int]


class Chunking(NamedTuple):
    """One way of cutting the documents. A chunk id means something only within its chunking."""

    id: int
    # Its ids are unique only within a document, as 1, 2, 3 are.
    ids_repeat: bool = False
    # The ids could be those of several chunkings that contradict each other.
    is_ambiguous: bool = False


class Passage(NamedTuple):
    # It is from one of these. With none, its document is unknown.
    documents: tuple[Document, ...] = ()
    chunk_id: str | None = None
    chunking: Chunking | None = None
    text: str = ""
    # The same chunk as other files have it, lightly edited or less shortened.
    other_wordings: tuple[str, ...] = ()

    @property
    def doc_id(self) -> str | None:
        return self.documents[0].name if len(self.documents) == 1 else None


# For an id that has several texts. It equals no chunking, not even itself.
AMBIGUOUS = Chunking(-(2**31), is_ambiguous=True)


class Doubt(StrEnum):
    """Why nobody can tell whether a row holds some gold. `metrics.doubts` has the step that settles each."""

    AMBIGUOUS_ID = auto()
    NAMES_NEVER_MEET = auto()
    IDS_NEVER_MEET = auto()
    OTHER_NAME = auto()
    NO_DOCUMENT = auto()
    NO_TEXT = auto()
    OTHER_WORDING = auto()
    PARTLY_COVERED = auto()


class Relation(Enum):
    SAME = auto()
    DIFFERENT = auto()
    # The names differ within one way of naming, but no run or corpus has both. One may have been renamed.
    PRESUMED_DIFFERENT = auto()


def compare_documents(ones: Sequence[Document], others: Sequence[Document]) -> Relation | Doubt:
    if len(ones) == len(others) == 1:
        one, other = ones[0], others[0]
        if one.name == other.name:
            return Relation.SAME
        return _compare_names(one, other) if one.sources.isdisjoint(other.sources) else Relation.DIFFERENT
    relations = {compare_documents([one], [other]) for one in ones for other in others}
    if relations and relations <= {Relation.DIFFERENT, Relation.PRESUMED_DIFFERENT}:
        return Relation.PRESUMED_DIFFERENT if Relation.PRESUMED_DIFFERENT in relations else Relation.DIFFERENT
    return Doubt.NO_DOCUMENT


def _compare_names(one: Document, other: Document) -> Relation | Doubt:
    """Of two names that no run or corpus has together."""
    if one.namings.isdisjoint(other.namings):
        return Doubt.NAMES_NEVER_MEET
    return Doubt.OTHER_NAME if may_be_one_path(one.name, other.name) else Relation.PRESUMED_DIFFERENT


def may_be_one_path(one: str, other: str) -> bool:
    """As `a b.md` and `https://kb/A%20b.pdf` may be."""
    one, other = _as_path(one), _as_path(other)
    return one.endswith(other) or other.endswith(one)


FILE_ENDING = r"\.[a-z]{2,4}$"
_FILE_ENDING = re.compile(FILE_ENDING)


@lru_cache(maxsize=1024)
def _as_path(name: str) -> str:
    path = unquote(name).lower().replace("\\", "/").lstrip("./").rstrip("/")
    return "/" + (_FILE_ENDING.sub("", path) if "." in path else path)


def readings(
    mention: Mention, link: Link, documents: tuple[Document, ...], chunking: Chunking | None
) -> tuple[Passage, ...]:
    """The passages that a linked mention may be: one, unless its id is ambiguous."""
    texts = [wording.text for wording in link.wordings if wording.text]
    # A plain list of single words may hold ids or texts. A word that is a known chunk's id is an id.
    if mention.text and not (texts and mention.text == link.chunk_id):
        others = [text for text in texts if are_wordings_of_one_chunk(mention.text, text)]
        return (_passage([mention.text, *others], documents, link.chunk_id, chunking),)
    # Texts from different chunkings are different chunks, even if one begins as the other does.
    is_floating = bool(chunking and chunking.is_ambiguous)
    chunks: list[list[str]] = []
    for place, text in enumerate(wording.text for wording in link.wordings):
        same = (
            known
            for known in chunks
            if (
                squeezed(known[0]) == squeezed(text)
                if is_floating
                else are_wordings_of_one_chunk(known[0], text)
            )
        )
        if text and (known := next(same, None)):
            known.append(text)
        elif text and place < link.nearest:
            chunks.append([text])
    if not (chunks and link.is_certain):
        chunks.append([""])
    if len(chunks) > 1 and not is_floating:
        chunking = AMBIGUOUS
    return tuple(_passage(wordings, documents, link.chunk_id, chunking) for wordings in chunks)


def _passage(
    wordings: list[str], documents: tuple[Document, ...], chunk_id: str | None, chunking: Chunking | None
) -> Passage:
    """With the first wording, or the nearest that it was shortened from."""
    text, *others = dict.fromkeys(wordings)
    for other in others:
        if is_shortened_from(text, other):
            text = other
    return Passage(documents, chunk_id, chunking, text, tuple(others))

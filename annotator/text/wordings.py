"""Whether two texts are one passage, cut short or lightly edited."""

import re

lazy from rapidfuzz import fuzz

from annotator.text.forms import plain
from annotator.text.markup import without_markup
from annotator.text.quotes import TELLING_LENGTH, Quote, is_distinctive, squeezed

_ELLIPSIS = re.compile(r"\s*[(\[（]?(?:\.{3,}|…+)[)\]）]?\s*$")
_ENDS_SENTENCE = re.compile(r"[.!?。！？][\"'”’)）]?\s*$")
# Out of 100. One changed word in a sentence of ten scores about 90.
_SIMILAR_CHUNK, _SIMILAR_QUOTE = 80, 85


def uncut(text: str) -> str:
    """Without the ellipsis that a log puts where it shortens a text."""
    tail = text[-10:]
    mark = _ELLIPSIS.search(tail) if "..." in tail or "…" in tail else None
    return text[: len(text) - len(mark[0])] if mark else text


def is_cut(text: str) -> bool:
    return len(uncut(text)) < len(text)


def is_shortened_from(part: str, whole: str) -> bool:
    """A text that ends where a sentence does may be an earlier wording, to which more was added since."""
    return squeezed(whole).startswith(squeezed(uncut(part))) and (
        is_cut(part) or not _ENDS_SENTENCE.search(part)
    )


def are_wordings_of_one_chunk(one: str, other: str) -> bool:
    """For two texts under the same id. If they are not, the id was reused."""
    short, long = sorted((squeezed(uncut(one)), squeezed(uncut(other))), key=len)
    if long.startswith(short):
        return short == long or is_distinctive(short) or is_cut(one) or is_cut(other)
    if is_cut(one) or is_cut(other):
        long = long[: len(short)]
    elif _is_shifted(short, long) or _is_shifted(long, short):
        return False
    return fuzz.ratio(short, long) >= _SIMILAR_CHUNK


def _is_shifted(one: str, other: str) -> bool:
    """A chunk of another size begins or ends well inside its namesake. An edit leaves the borders where they were."""
    border = 2 * TELLING_LENGTH
    start, end = other.find(one[:border]), other.rfind(one[-border:])
    return start > border or 0 <= end < len(other) - 2 * border


def hold_the_words(chunks: list[str], quote: str) -> bool:
    """A quote that was copied from a rendered page lacks the markup, and a typed one has other punctuation."""
    words = plain(without_markup(uncut(quote)))
    if len(words.encode(errors="replace")) < TELLING_LENGTH:
        return False
    return Quote(words).stands_in([plain(without_markup(chunk)) for chunk in chunks])


def nearly_holds(chunk: str, quote: str) -> bool:
    """Whether one squeezed text stands in the other but for a light edit."""
    is_long_enough = is_distinctive(min(chunk, quote, key=len))
    return is_long_enough and bool(fuzz.partial_ratio(quote, chunk, score_cutoff=_SIMILAR_QUOTE))

"""Reading what a model wrote: the JSON in it, and where its quotes stand."""

import json
import re
from collections.abc import Sequence
from unicodedata import normalize

from annotator.model.suggestions import Span
from annotator.model.text import plain

_OPENING = re.compile(r'\{\s*"|\[\s*\{')
# Not strict, because models copy line breaks into a quote without escaping them.
_DECODER = json.JSONDecoder(strict=False)


def json_in(reply: str) -> object:
    """The JSON among any thinking, fences and chatter, or None."""
    rest = reply.strip()
    if not rest.startswith(("{", "[", "```")):
        # Some chat templates write the opening tag themselves, so only the closing one is sure to be here.
        _, closed, answer = rest.partition("</think>")
        if not closed and rest.startswith("<think>"):
            return None
        rest = answer if closed else rest
    opening = _OPENING.search(rest)
    try:
        return _DECODER.raw_decode(rest, opening.start())[0] if opening else None
    except (ValueError, RecursionError):
        return None


def locate(quote: str, texts: Sequence[str]) -> Span | None:
    """Where a quote first stands, whatever the whitespace and the composition of accents."""
    for wording in dict.fromkeys([quote, quote.strip().strip("\"'“”‘’「」").strip("….")]):
        wanted, _ = _letters(wording)
        for row, text in enumerate(texts):
            letters, places = _letters(text)
            start = letters.find(wanted)
            # One character is found anywhere, so it proves nothing unless it is all there is.
            if wanted and start >= 0 and (len(plain(wording)) > 1 or plain(wording) == plain(text)):
                return Span(row, places[start], places[start + len(wanted) - 1] + 1)
    return None


def _letters(text: str) -> tuple[str, list[int]]:
    """The text decomposed and without whitespace, and the place that each character came from."""
    kept = [
        (part, place)
        for place, character in enumerate(text)
        if not character.isspace()
        for part in normalize("NFD", character)
    ]
    return "".join(part for part, _ in kept), [place for _, place in kept]

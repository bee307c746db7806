"""Reading what a model wrote: the JSON in it, and where its quotes stand."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from unicodedata import normalize

from annotator.model.suggestions import Span
from annotator.text.forms import plain

_OPENING = re.compile(r'\{\s*"|\[\s*\{')
# Not strict, because models copy line breaks into a quote without escaping them.
_DECODER = json.JSONDecoder(strict=False)


def json_in(reply: str) -> object:
    """The JSON among any thinking, fences and chatter, or None."""
    found, start, end = _first_json(reply)
    # Some chat templates write <think> themselves, so only its end is sure to be here. A quote may hold one too.
    for closing in re.finditer("</think>", reply):
        if not start <= closing.start() < end:
            return _first_json(reply[closing.end() :])[0]
    return None if reply.lstrip().startswith("<think>") else found


def _first_json(text: str) -> tuple[object, int, int]:
    if opening := _OPENING.search(text):
        with suppress(ValueError, RecursionError):
            found, end = _DECODER.raw_decode(text, opening.start())
            return found, opening.start(), end
    return None, 0, 0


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

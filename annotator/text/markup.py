"""What is left of a text without its HTML, Markdown, escapes and citation marks."""

import html
import re
from unicodedata import normalize
from urllib.parse import unquote

# Markup that is spelled with letters or digits, under a mark that it cannot lack.
_MARKUP = {
    "\\": re.compile(r"\\+[nrt]"),
    "<": re.compile(r"""</?[a-zA-Z][\w:-]*(?:\s+[\w:-]+=(?:\\?"[^"<\0]*"|'[^'<\0]*'|[^\s<>\0]+))*\s*/?>"""),
    "](": re.compile(r"\]\([^\s()\0]*[/.#][^\s()\0]*\)"),
    "[": re.compile(r"\[\^?\d{1,2}(?:[,-] ?\d{1,2})*\]"),
    "【": re.compile(r"【\d{1,2}】"),
}
# JSON inside a text, as frameworks keep in a row's metadata, may spell Chinese this way. A NUL would end the text.
_ESCAPED = re.compile(r"\\+u(?!0000)([0-9a-fA-F]{4})")
_URL_ENCODED = re.compile(r"(?:%(?!00)[0-9A-F]{2})+")


def without_markup(text: str) -> str:
    text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "\\u" in text else text
    text = _URL_ENCODED.sub(lambda found: unquote(found[0]), text) if "%" in text else text
    text = html.unescape(text)  # First, since a page's HTML may itself be escaped.
    for mark, pattern in _MARKUP.items():
        if mark in text:
            text = pattern.sub("", text)
    return normalize("NFC", html.unescape(text))

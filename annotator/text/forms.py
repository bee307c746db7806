"""Characters, and when two texts count as the same."""

import re
from unicodedata import normalize

# For use inside a regular expression's brackets.
HAN = "\u3400-\u9fff"
CJK = f"\u3040-\u30ff{HAN}\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
# The code of each full-width form's ASCII twin.
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def encodable(text: str) -> str:
    """Libraries refuse half of a surrogate pair. Its stand-in keeps the offsets."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def fold(text: str) -> str:
    return " ".join(normalize("NFC", text).split())


def squeeze(text: str) -> str:
    """Without any whitespace: Chinese wraps lines inside words, so quotes are compared this way."""
    return "".join(normalize("NFC", text).split())


def plain(text: str) -> str:
    """Without case, width, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).casefold())

"""Masking personal details in production traffic. Names and addresses have no shape, so they are not caught."""

import re
from collections import Counter
from typing import Any

from annotator.text.forms import FULL_WIDTH

# Full-width forms are matched as their ASCII twins. The length stays, so the spans carry over.
_NARROW = FULL_WIDTH | {0xA0: 32, 0x3000: 32, 0x2011: 45, 0x2013: 45}
_SECRET_NAME = (
    r"api[ _-]?key|access[ _-]?(?:key|token)|auth[ _-]?token|secret(?:[ _-]?key)?|password|authorization"
)
_KEYS = re.compile(
    r"""-----BEGIN[A-Z ]*PRIVATE\ KEY-----[^-]*(?:-----END[A-Z ]*-----)?
    | (?<![A-Za-z0-9])(?:
        (?:sk|pk|rk)[-_](?=[\w-]*[\dA-Z]|[a-z]{20})[\w-]{16,} | (?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,} | AIza[\w-]{30,}
      | (?:gh[pousr]|github_pat|hf|gsk|npm)_\w{20,} | (?:xox[abprs]|glpat)-[\w-]{10,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* )""",
    re.VERBOSE | re.ASCII,
)
_NAMED_KEYS = re.compile(
    rf"""(?:(?:{_SECRET_NAME}|token|密钥|密码)["']?\s*(?:[:=]|is|是|为)\s*["']?|bearer\s+)(?P<part>(?=[\w./+=-]*\d)[\w./+=-]{{12,}})""",
    re.IGNORECASE | re.ASCII,
)
_KEY_HINT = re.compile(r"[\w./+=-]{12}(?<![a-z]{12})|-----", re.ASCII)
_EMAIL = re.compile(
    r"(?<![\w.%+-])[\w.%+'-]{1,64}(?:@|%40)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}", re.ASCII
)
_NUMBER_HINT = re.compile(r"\d(?:[ ().-]{0,2}\d){6}")
_BORN = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_RESIDENT_ID = re.compile(
    rf"(?<!\d)[1-9]\d{{5}}(?:[ -]?(?:19|20)\d\d{_BORN}[ -]?\d{{3}}[\dXx]|\d\d{_BORN}\d{{3}})(?!\d)"
)
_CARD = re.compile(
    r"(?<!\d)(?<!\d\.)[2-6]\d{3}(?:\d{10,15}|([ -])\d{6}\1\d{4,5}|([ -])\d{4}\2\d{4}\2\d{4}(?:\2\d{3})?)(?!\d)"
)
_PHONE = re.compile(
    r"""(?<!\d)(?<!\d\.)(?:
        (?:(?:\+|00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}
      | \+\d{1,3}(?:[ .-]?\(?\d\)?){7,12}
      | (?:1[ .-])?(?:\([2-9]\d\d\)[ ]?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}
      | (?:\(0\d{2,3}\)[ ]?|0\d{2,4}[ -])\d{3,4}[ -]?\d{3,4}
      | 0\d(?:[ .]\d\d){4}
    )(?!\d)
    | (?:phone|tel|mobile|call|cell|电话|手机)\D{0,12}?(?P<part>\d{7,11})(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_SECRET_FIELD = re.compile(rf"(?:.*[._-])?(?:{_SECRET_NAME})", re.IGNORECASE)
# Long numbers are usual here, and masking one would break the joins.
_ID_FIELD = re.compile(r"id|(?:relevant_)?(?:doc|document|chunk|trace)_ids?|rank.*|score|latency_ms|cost")
PLACEHOLDER = re.compile("<(?:API KEY|EMAIL|RESIDENT ID|CARD|PHONE)>")


def is_masked(text: str | None) -> bool:
    return bool(text and "<" in text and PLACEHOLDER.search(text))


def _is_card(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return luhn % 10 == 0 or not number.isdigit() or (number.startswith("62") and len(number) >= 16)


def mask(text: str, counts: Counter[str], numbers: bool = True) -> str:
    narrow = text if text.isascii() else text.translate(_NARROW)
    rules = [("API KEY", _KEYS), ("API KEY", _NAMED_KEYS)] if _KEY_HINT.search(narrow) else []
    rules += [("EMAIL", _EMAIL)] if "@" in narrow or "%40" in narrow else []
    if numbers and _NUMBER_HINT.search(narrow):
        rules += [("RESIDENT ID", _RESIDENT_ID), ("CARD", _CARD), ("PHONE", _PHONE)]
    for name, pattern in rules:
        for found in reversed(list(pattern.finditer(narrow))):
            if name != "CARD" or _is_card(found[0]):
                start, end = found.span("part" if found.groupdict().get("part") else 0)
                text, narrow = (f"{each[:start]}<{name}>{each[end:]}" for each in (text, narrow))
                counts[name] += 1
    return text


def masked(value: Any, counts: Counter[str], field: str = "") -> Any:
    """A record with every text in it masked, however deep."""
    if isinstance(value, dict):
        if field == "retrieved" and isinstance(own := value.get("before_corpus"), dict) and "text" in own:
            return value  # A corpus is never masked, nor is its text in an exported run.
        return {mask(name, counts, False): masked(member, counts, name) for name, member in value.items()}
    if isinstance(value, list):
        return [masked(member, counts, field) for member in value]
    if isinstance(value, str):
        if value and _SECRET_FIELD.fullmatch(field) and value != "<API KEY>":
            counts["API KEY"] += 1
            return "<API KEY>"
        return mask(value, counts, numbers=not _ID_FIELD.fullmatch(field))
    if isinstance(value, int | float) and 1e9 < value < 1e20 and not _ID_FIELD.fullmatch(field):
        hidden = mask(digits := f"{int(value)}", counts)
        return value if hidden == digits else hidden
    return value

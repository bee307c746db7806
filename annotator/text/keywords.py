"""Whether an answer holds a keyword: from the start of a word, and a number whole.

"backup" is in "backups", but 35 is not in 350, 18°C is not in -18°C, and 五天 is not in 十五天.
"""

import re
from collections.abc import Iterable
from unicodedata import normalize

from annotator.text.numerals import HAN_DIGIT, HAN_SCALE

_THOUSANDS_MARK = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_NUMERAL = f"(?:{HAN_DIGIT}|{HAN_SCALE})"
_NO_DIGIT_BEFORE = r"(?<!\d)(?<!\d[.,])"
# The dashes of ISO-9001, 10-18 and 5天-18天 are no minus signs.
_NO_MINUS_BEFORE = r"(?<!(?<![0-9a-z])(?<![0-9].)[-−])"
# How a keyword begins or ends, and what may not stand beside it there. The first that fits applies.
_STARTS = {
    "[a-z]": "(?<![a-z])",
    "[0-9]": _NO_DIGIT_BEFORE + _NO_MINUS_BEFORE,
    "[!-~]": _NO_DIGIT_BEFORE,
    _NUMERAL: f"(?<!{_NUMERAL})",
}
# A lone numeral may be part of a word, as in 统一.
_ENDS = {r"\d$": r"(?![.,]?\d)", f"{_NUMERAL}{{2}}$": f"(?!{_NUMERAL})"}


def are_present(keywords: Iterable[str], answer: str) -> list[bool]:
    answer = _loose(answer)
    return [bool(re.search(_pattern(_loose(keyword)), answer)) for keyword in keywords]


def _loose(text: str) -> str:
    return _THOUSANDS_MARK.sub("", normalize("NFKC", text).casefold().strip())


def _pattern(keyword: str) -> str:
    start = next((guard for first, guard in _STARTS.items() if re.match(first, keyword)), "")
    end = next((guard for last, guard in _ENDS.items() if re.search(last, keyword)), "")
    return start + r"\s*".join(map(re.escape, "".join(keyword.split()))) + end

"""What a figure states, and the value of one written in English words or Chinese numerals."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

# A number, a code, or a date as year, month and day with 0 for a part that is not given.
Fact = Decimal | int | str | tuple[int, int, int]


class Figure(NamedTuple):
    # It is backed when the texts hold every fact of one reading. With no reading it is never underlined.
    readings: list[set[Fact]]
    # What else it backs, as a date backs its year.
    implies: Sequence[Fact] = ()


_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL = {word: value for value, word in enumerate(_SMALL.split())}
TENS = {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_WORDS = SMALL | TENS | ORDINALS

HAN_DIGITS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
HAN_DIGIT, HAN_SCALE = f"[{''.join(HAN_DIGITS)}]", f"[{''.join(HAN_SCALES)}]"
_AS_DIGITS = str.maketrans({"点": ".", ",": "", " ": ""} | {han: str(n) for han, n in HAN_DIGITS.items()})
_HAN_PART = re.compile(r"\d*\.?\d+|[^\d.]")


def english_value(words: str) -> Decimal:
    """Of lower-case words such as "two hundred and thirty-five" or "a million"."""
    total = group = 0
    for word in re.findall("[a-z]+", words):
        if word in ("dozen", "hundred"):
            group = (group or 1) * SCALES[word]
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return Decimal(total + group)


def chinese_value(numeral: str) -> Decimal:
    """Of 三十五, 二〇二四, 三点五, 1.2万 or 3亿5000万."""
    whole, point, fraction = numeral.partition("点")
    if point and fraction[-1] in HAN_DIGITS:
        return chinese_value(whole) + Decimal("0." + fraction.translate(_AS_DIGITS))
    terms: list[Decimal] = []
    digits, scale = "", 1
    for part in _HAN_PART.findall(numeral.translate(_AS_DIGITS)):
        if part not in HAN_SCALES:
            digits = part
            continue
        scale, amount = HAN_SCALES[part], Decimal(digits or 0)
        # A scale multiplies all the smaller terms before it: 三千五百万.
        while terms and terms[-1] < scale:
            amount += terms.pop()
        terms.append((amount or Decimal(1)) * scale)
        digits = ""
    # A last lone digit takes the next scale down: 一万五 is 15,000, and 一万零五 is 10,005.
    return sum(terms) + Decimal(digits or 0) * (scale // 10 if terms and len(digits) == 1 else 1)

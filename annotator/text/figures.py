"""Numbers, dates and codes in a claim that no text holds.

A false underline costs trust, so texts are read generously and a doubtful figure in a claim is let pass.
"""

import re
from collections.abc import Sequence
from decimal import Decimal

from annotator.text.dates import DATE, TO, read_date
from annotator.text.forms import FULL_WIDTH
from annotator.text.memo import TextMemo
from annotator.text.numerals import (
    HAN_DIGIT,
    HAN_DIGITS,
    HAN_SCALE,
    HAN_SCALES,
    ORDINALS,
    SCALES,
    SMALL,
    TENS,
    Fact,
    Figure,
    chinese_value,
    english_value,
)

# One character for one, so that offsets hold.
_NARROW = {wide: narrow for wide, narrow in FULL_WIDTH.items() if chr(wide) not in "，；"}
_NARROW |= dict.fromkeys(map(ord, "‐‑–−"), ord("-")) | dict.fromkeys(map(ord, "\xa0\u2009\u202f"), ord(" "))
_WIDE = re.compile(f"[{''.join(map(chr, _NARROW))}]")

_NOT_STATED = re.compile(
    r"""\[[^\[\]\n]{1,200}\](?!\() | 【[^【】\n]{1,200}】 | \]\([^()\s]{1,500}\) | https?://[!-~]+
    | \[\d{1,3}(?=\]\() | (?:\b(?:source|doc|document|chunk|passage|step)|来源|文档|资料|片段|步骤)[ :#]{0,2}1?\d(?!\d)
    # List markers: opening a line, in brackets, after a stop, and left over from the next item.
    | ^[ \t>#*]{0,12}\d{1,3}(?:\.(?!\d)|[)、])(?=\s*\S) | [(（]\d\d?[)）]
    | (?<=[:：;；。])\ ?\d\d?(?:\.(?=\ ?[^\d\s])|[)、]) | (?<=[:：])\ ?\n\s{0,4}1(?=\[|\.?$)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)

_HAN = f"[{''.join(HAN_DIGITS | HAN_SCALES)}]"
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,8}(?!\d)|\d{1,40})(?:\.\d{1,40})?"
_BIG = "(?:" + "|".join(SCALES) + ")"
_ONES = "|".join([*list(SMALL)[1:10], *list(ORDINALS)[:9]])
_TO_99 = rf"(?:(?:{'|'.join(TENS)})(?:[-\ ](?:{_ONES}))?|{'|'.join(SMALL | ORDINALS)})(?![a-z])"
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "w": 10**4}
_IMPLIED = {"half": 50, "半": 50, "once": 1, "single": 1, "twice": 2, "both": 2, "double": 2, "decade": 10}

_FIGURE = re.compile(
    rf"""(?:(?<![a-z])(?=[a-z])|(?=\d|{_HAN}|半))(?:
      (?P<date>{DATE})
    | (?P<time>[012]?\d(?::[0-5]\d){{1,2}}(?!\d))
    | (?P<code>(?!usd|rmb|cny|eur|gbp)(?:[a-z]{{1,20}}|(?-i:[A-Z]{{1,20}}(?:[-_][A-Z]{{1,20}}){{0,3}})[-_])
        \d[a-z\d]{{0,60}}(?:[-_.](?-i:[A-Z]){{0,8}}\d[a-z\d]{{0,60}}){{0,8}} | \d{{1,9}}(?:\.\d{{1,9}}){{2,8}})
    | (?P<mixed>(?:{_NUMBER}\ ?(?!百分|千[克米瓦卡]){HAN_SCALE}{{1,3}}){{1,4}}(?:\d{{1,4}}(?![\d.,]))?)
    | (?P<number>{_NUMBER})(?:[-\ ]?(?P<scale>{_BIG}|bn|mn|[kmbw])(?![a-z]))?
    | (?P<words>(?:{_TO_99}|{_BIG}(?![a-z]))(?:[-\ ]{_BIG}(?![a-z])(?:\ (?:and\ )?{_TO_99})?){{0,6}})
    | (?P<percent>百分之)?(?P<han>{_HAN}(?:(?!千[克米瓦卡]){_HAN}){{0,24}}
        (?:点{HAN_DIGIT}{{1,8}}(?![十刻]){HAN_SCALE}{{0,2}})?)
    | (?P<implied>半|(?:{"|".join(_IMPLIED)})(?![a-z]))
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_RANGE_SCALE = re.compile(rf"{TO}\$?{_NUMBER} ?({_BIG}|{HAN_SCALE})", re.IGNORECASE)
_PERCENT = re.compile(r" ?(?:%|per ?cent)", re.IGNORECASE)
_AFTERNOON = re.compile(r" ?(?:p\.?m\b|点)", re.IGNORECASE)
_YEAR_BEFORE = re.compile(r"(\d\d)\d\d[-/]")
# A small number in words is mostly the writer's own count ("two reasons") or an idiom, unless it measures.
_MEASURE = re.compile(
    r"[- ](?:(?:business|working|calendar) )?(?:minute|hour|day|week|month|year|dollar|percent|mile|time)s?\b"
    r"|个?(?:月|小时|工作日|星期)|分钟|公[里斤]|美元|[天周年秒元岁倍米吨]",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"[多余]?[个人名位次件台条家项种张份页章届层座所只本日克度]")
_IDIOM = re.compile(
    r"四周(?![内后前])|三天两|三年五载|十年如|十万八千里|三百六十[行度]|八九不|(?<=[周期拜])[二三四五六]"
)
_WELL_FORMED = re.compile(
    rf"(?:十|{HAN_DIGIT}{HAN_SCALE})(?:[零〇]?{HAN_DIGIT}?{HAN_SCALE})*[零〇]?{HAN_DIGIT}?|{HAN_DIGIT}|{HAN_DIGIT}{{4}}|.+点.+"
)
_MAYBE = re.compile(rf"\d|{_HAN}|\b(?:{'|'.join(SMALL | TENS | SCALES)})\b")


def without_references(claim: str) -> str:
    """With citations, addresses and list markers blanked, and every offset kept."""
    return _NOT_STATED.sub(lambda found: " " * len(found[0]), claim)


def unbacked_figures(claim: str, texts: Sequence[str]) -> list[tuple[int, int]]:
    """Spans of the claim, in code points."""
    if not _MAYBE.search(claim.lower()):
        return []
    return [
        found.span()
        for found in _FIGURE.finditer(without_references(_narrow(claim)))
        if (figure := _read(found)).readings and not _backed(found, figure, texts)
    ]


def _narrow(text: str) -> str:
    return text if text.isascii() else _WIDE.sub(lambda found: chr(_NARROW[ord(found[0])]), text)


def _backed(found: re.Match[str], figure: Figure, texts: Sequence[str]) -> bool:
    missing = [set(reading) for reading in figure.readings]
    # Most figures are copied as they stand, and then only one text has to be read.
    for text in sorted(texts, key=lambda text: found[0] not in text):
        facts = _facts(text)
        missing = [reading - facts for reading in missing]
        if not all(missing):
            return True
    if not found["code"]:
        return False
    # A code may be spaced out, or be the start of a longer one: "E 1042", "sku-88-blue".
    parts = re.findall(r"[a-z]+|\d+(?:\.\d+)*", found["code"].lower())
    spelled = re.compile(r"(?<![a-z\d])" + r"[-_ .#]{0,2}".join(map(re.escape, parts)) + r"(?![a-z\d]|\.\d)")
    return any(spelled.search(lower) for text in texts if parts[-1] in (lower := _narrow(text).lower()))


@TextMemo
def _facts(text: str) -> frozenset[Fact]:
    facts: set[Fact] = set()
    for found in _FIGURE.finditer(_narrow(text)):
        figure = _read(found)
        facts.update(figure.implies, *figure.readings[:1])
    return frozenset(facts)


def _read(found: re.Match[str]) -> Figure:
    written = found[0].lower()
    if found["date"]:
        return read_date(found.string, found.start())
    if found["time"]:
        hour, minute = map(int, written.split(":")[:2])
        hours = [hour, hour % 12 or 12, hour % 12 + 12]
        return Figure([{one, minute or one} for one in hours], hours[:2])
    if found["code"]:
        return _code(written)
    if found["number"]:
        return _number(found)
    if found["implied"]:
        return Figure([], [_IMPLIED[written]])
    if found["mixed"]:
        return Figure([{chinese_value(written)}])
    return _spelled(found)


def _code(written: str) -> Figure:
    numbers = [Decimal(number) for number in re.findall(r"(?<![\d.])\d+(?:\.\d+)?(?!\.?\d)", written)]
    # A hyphen between digits tells A1-23 from A12-3. Any other is a matter of style.
    code = re.sub(r"^v(?=\d)|(?<=[a-z])[-_]|[-_](?=[a-z])", "", written)
    is_number = re.fullmatch(r"v\d+(\.\d+)?|q[1-4]|h[12]", written)
    return Figure([{code}, {*numbers}] if is_number else [{code}], numbers)


def _number(found: re.Match[str]) -> Figure:
    value, text, end = Decimal(found["number"].replace(",", "")), found.string, found.end()
    scale = (found["scale"] or "").lower()
    if scale in SCALES:
        return Figure([{value * SCALES[scale]}])
    values = [value]
    if scale:
        # 5m may be metres or millions.
        values.append(value * _SHORT_SCALES[scale])
    elif shared := _RANGE_SCALE.match(text, end):
        values.append(value * (SCALES | HAN_SCALES).get(shared[1].lower(), 1))
    elif _PERCENT.match(text, end):
        values.append(value / 100)
    elif _AFTERNOON.match(text, end):
        values.append(value + 12)
    elif len(found[0]) == 2 and (
        century := _YEAR_BEFORE.match(text, max(0, found.start() - 5), found.start())
    ):
        values.append(int(century[1]) * 100 + value)
    return Figure([{one} for one in values], values)


def _spelled(found: re.Match[str]) -> Figure:
    text, (start, end) = found.string, found.span()
    measures = _MEASURE.match(text, end)
    if words := (found["words"] or "").lower():
        value = english_value(words)
        is_vague = words in SCALES or words in ORDINALS
        is_figure = not is_vague and (value > 10 or (value > 1 and measures))
    else:
        numeral = found["han"]
        value = chinese_value(numeral)
        if not _WELL_FORMED.fullmatch(numeral):
            # 三五天 is a range, and 万一 no number at all.
            return Figure([], [value, *(HAN_DIGITS[one] for one in numeral if one in HAN_DIGITS)])
        is_rough = text[start - 1 : start] in ("几", "数", "上") and numeral[0] in HAN_SCALES
        is_vague = is_rough or bool(_IDIOM.match(text, start))
        is_large = value > 10 and (
            _COUNTED.match(text, end) or (len(numeral) > 2 and numeral[1] in HAN_SCALES)
        )
        is_figure = not is_vague and (bool(found["percent"]) or is_large or (value > 1 and measures))
    return Figure([{value}] if is_figure else [], [value])

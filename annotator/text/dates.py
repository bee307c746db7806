"""Dates as English and Chinese write them."""

import re

from annotator.text.numerals import HAN_DIGIT, Fact, Figure, chinese_value

_ANY_YEAR = -1

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?![a-z])"
)
_DAY, _NTH = r"(?:3[01]|[12]\d|0?[1-9])(?!\d|[.,:]\d\d?\d?(?!\d))", "(?:st|nd|rd|th)?"
_YEAR, TO = r"[12]\d{3}(?!\d)", r"\ ?(?:-|~|to|and|至|到)\ ?"
_PART = r"(?:\d\d?|[一二三四五六七八九十]{1,3})"

_DATES = [
    rf"(?P<y>{_YEAR})[-/.](?P<m>1[0-2]|0?[1-9])[-/.](?P<d>{_DAY})",
    rf"(?P<y>{_YEAR})[-/](?P<m>1[0-2]|0[1-9])(?![\d])(?P<season>)",
    rf"(?P<d>{_DAY}|\d\d?(?=\.))[-/.](?P<m>[0-3]?\d)[-/.](?P<y>{_YEAR})(?P<swaps>)",
    rf"(?P<d>{_DAY})/(?P<m>[0-3]?\d)/(?P<y>\d\d)(?![\d/])(?P<swaps>)",
    rf"(?:(?P<y>{_YEAR}|{HAN_DIGIT}{{4}})\ ?年\ ?)?(?P<m>{_PART})\ ?月"
    rf"(?:\ ?(?P<d>{_PART})\ ?(?:[日号]|(?={TO}))(?:{TO}(?P<last>{_PART})\ ?[日号])?)?",
    rf"(?P<d>{_DAY}){_NTH}(?:{TO}(?P<last>{_DAY}){_NTH})?[-\ ](?:of\ )?(?P<m>{_MONTH})"
    rf"(?:\.?,?[-\ ](?P<y>{_YEAR}))?",
    rf"(?P<m>{_MONTH})\.?\ (?P<d>{_DAY}){_NTH}(?:{TO}(?P<last>{_DAY}){_NTH}(?!\ {_MONTH}))?"
    rf"(?:\ ?,?\ ?(?P<y>{_YEAR}))?",
    rf"(?P<m>{_MONTH})(?:\.?,?\ (?:of\ )?(?P<y>{_YEAR}))?",
]
_DATE_FORMS = [re.compile(form, re.IGNORECASE | re.ASCII) for form in _DATES]
# All forms in one verbose pattern, without their groups.
DATE = "|".join(re.sub(r"\(\?P<\w+>", "(?:", form) for form in _DATES)


def read_date(text: str, start: int) -> Figure:
    """Of the date that `DATE` found there."""
    parts = next(found for form in _DATE_FORMS if (found := form.match(text, start))).groupdict()
    year, day, last = (int(chinese_value(parts.get(part) or "0")) for part in ("y", "d", "last"))
    if len(parts.get("y") or "") == 2:
        year += 2000
    name = parts["m"][:3].lower()
    is_named = name in _MONTHS
    month = _MONTHS.index(name) + 1 if is_named else int(chinese_value(parts["m"]))
    if not year and not day:
        # "May" and 一月 alone are too often something else.
        return Figure(
            [{month}] if parts["m"].isdecimal() else [], [(0, month, 0), *([] if is_named else [month])]
        )
    # 03/01/2024 is read both ways, and a range by both its ends.
    days = [(month, day), *([(day, month)] if "swaps" in parts else []), *([(month, last)] if last else [])]
    readings: list[set[Fact]] = []
    implies: list[Fact] = [part for part in (year, month, day, last) if part]
    for month, day in days:
        if year:
            # A text often gives the year once, and later dates without it.
            readings += [{(year, month, day)}, {year, (0, month, day)}]
        else:
            readings.append({(_ANY_YEAR, month, day)})
        implies += [(year, month, day), (year, month, 0), (_ANY_YEAR, month, day)]
    if "season" in parts:
        # 2010-11 may be two years.
        readings.append({year, year // 100 * 100 + month})
        implies.append(year // 100 * 100 + month)
    return Figure(readings, implies)

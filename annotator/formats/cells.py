"""Lists, numbers and yes-or-no, as people type them into cells."""

import re
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

from annotator.formats.literals import parse_literal
from annotator.model.messages import AnnotatorError, quoted
from annotator.text.forms import plain

_LITERAL_START = re.compile(r"""(?:array\()?[\[(]\s*(?:[ub]?['"{\[]|[A-Za-z_][\w.]*\(|[\])]$)|\{\s*['"}]""")
_BARE_LIST = re.compile(r"\[([^\[\]'\"{}]*)\]")
_FILE_ENDING = re.compile(r"\.(?:pdf|docx?|md|txt|html?|xlsx?|pptx?)\b", re.IGNORECASE)
_NOTHING = ("无", "暂无", "-", "--", "—", "/", "N/A", "n/a")
_NUMBERED = re.compile(
    r"(?:^|(?<=\s)|(?<=[；;。]))(?:(\d{1,2})(?:[.)]\s|[.、）)](?!\d))|[(（\[【](\d{1,2})[)）\]】])\s*"
)
_BULLET = re.compile(r"^\s*[-*•·]\s+")
_QUOTED_LINES = re.compile(r'(?<=["”」])\s*\n\s*(?=["“「])')
_NUMBER = re.compile(r"([-+]?[\d.,]*\d(?:[eE][-+]?\d+)?)(%|ms|毫秒)?")
_SECONDS = re.compile(r"(?<![a-z毫])(s|secs?|seconds|秒)\W*$", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.]\d{3})+")
_DECIMAL_COMMA = re.compile(r"0,\d+|[\d.]+,(?:\d\d?|\d{4,})")
_YES = {"true", "yes", "y", "1", "是", "可", "可以", "能", "可回答", "answerable", "真", "wahr", "vrai"}
_NO = {
    "false",
    "no",
    "n",
    "0",
    "否",
    "不可",
    "不能",
    "不可回答",
    "无法回答",
    "unanswerable",
    "假",
    "falsch",
    "faux",
}
_UP = {
    "thumbsup",
    "thumbup",
    "up",
    "upvote",
    "like",
    "liked",
    "positive",
    "good",
    "true",
    "1",
    "赞",
    "点赞",
    "满意",
    "好评",
    "👍",
}
_DOWN = {
    "thumbsdown",
    "thumbdown",
    "down",
    "downvote",
    "dislike",
    "disliked",
    "negative",
    "bad",
    "false",
    "0",
    "-1",
}
_DOWN |= {"踩", "点踩", "不满意", "差评", "👎"}


def literal(cell: str, lenient: bool = False) -> Any:
    """The list or object printed in a cell, or None where it holds plain text."""
    cell = cell.strip()
    if not _LITERAL_START.match(cell):
        return None
    try:
        return parse_literal(cell)
    except ValueError as error:
        if lenient or not cell.startswith(("['", '["', "[{", "[\n")):
            return None
        if re.search(r"(?:\.\.\.|…)\]?$|['\"][\s,]*\.\.\.[\s,]*['\"]", cell):
            raise cut_off() from error
        raise AnnotatorError("the list is damaged or cut short: {cell}.", cell=quoted(cell)) from error


def cut_off() -> AnnotatorError:
    return AnnotatorError(
        'the cells end in "...", as when pandas cuts them off for display. Save the data again with to_csv or '
        "to_json, or name the column with --map to take it as it is."
    )


def names_in(cell: str) -> list[str]:
    """Ids or keywords. They stay text, so 007 and 1e5 stay as they are."""
    cell = cell.strip()
    if cell in (*_NOTHING, "None", "none", "null"):
        return []
    bare = _BARE_LIST.fullmatch(cell)
    inside = bare[1] if bare else cell
    separator = r"\n" if "\n" in inside and not bare else r"[;，；、|\n]|,(?!\d{3} \D)"
    if len(_FILE_ENDING.findall(inside)) == 1 and _FILE_ENDING.search(
        inside[-5:]
    ):  # One file, as in "Terms, Conditions.pdf"
        separator = r"[;；|\n]"
    is_numpy = bare and re.fullmatch(r"[\d\s.eE+-]+", inside)
    return [name for part in re.split(r"\s+" if is_numpy else separator, inside) if (name := part.strip())]


def points_in(cell: str) -> list[str]:
    if cell.strip() in _NOTHING:
        return []
    parts = _numbered(cell) or (cell.splitlines() if "\n" in cell else re.split(r"[;；]", cell))
    return [point for part in parts if (point := _BULLET.sub("", part).strip().rstrip(";；"))]


def passages_in(cell: str) -> list[str]:
    """Numbered, or parted by blank lines, or one a line. A table's lines stay together."""
    if cell.strip() in _NOTHING:
        return []
    parts = _numbered(cell, at_line_start=True) or re.split(r"\n\s*\n", cell)
    if len(parts) == 1:
        parts = re.split(r"(?<!\|)\n|\n(?!\|)", cell)
    return [passage for part in parts if (passage := part.strip())]


def quotes_in(cell: str) -> list[str]:
    """Quotation marks, where they are used, keep a wrapped quote together."""
    cell = cell.strip()
    if cell[:1] in '"“「' and cell[-1:] in '"”」':
        return [quote for part in _QUOTED_LINES.split(cell) if (quote := part[1:-1].strip())]
    return passages_in(cell)


def _numbered(cell: str, at_line_start: bool = False) -> list[str]:
    marks: list[re.Match[str]] = []
    for mark in _NUMBERED.finditer(cell):
        is_placed = not at_line_start or mark.start() == 0 or cell[mark.start() - 1] == "\n"
        if is_placed and int(mark[1] or mark[2]) == len(marks) + 1:
            marks.append(mark)
    if not marks or marks[0].start():
        return []
    ends = [*(mark.start() for mark in marks[1:]), len(cell)]
    return [cell[mark.end() : end] for mark, end in zip(marks, ends, strict=True)]


def number(cell: Any, grouping: str = "") -> Any:
    """`grouping` is the mark that means thousands where it could, as in 1,234. A spreadsheet's error is a gap."""
    if not isinstance(cell, str) or len(cell) > 40:
        return cell
    if plain(cell) in ("nan", "na", "none", "null", "inf", "", "div0", "value"):
        return None
    found = _NUMBER.fullmatch(re.sub(r"[\s'’$¥€£]", "", normalize("NFKC", cell)).replace("−", "-"))
    if not found:
        return cell
    digits = found[1]
    if "," in digits and "." in digits:
        digits = digits.replace("," if digits.rindex(",") < digits.rindex(".") else ".", "")
    elif _THOUSANDS.fullmatch(digits) and (digits[-4] == grouping or len(digits) > 7):
        digits = re.sub(r"[.,]", "", digits)
    try:
        return float(digits.replace(",", ".")) / (100 if found[2] == "%" else 1)
    except ValueError:
        return cell


def milliseconds(cell: Any, column: str, grouping: str) -> Any:
    """A unit in the cell goes before one in the column's name."""
    has_unit = isinstance(cell, str) and cell.rstrip()[-1:].isalpha()
    if not _SECONDS.search(cell if has_unit else column):
        return number(cell, grouping)
    seconds = number(_SECONDS.sub("", cell) if has_unit else cell)
    return round(seconds * 1000, 3) if type(seconds) in (int, float) else seconds


def grouping_in(cells: Iterable[Any]) -> str:
    """A table that has decimal commas anywhere groups its thousands with points."""
    return "." if any(isinstance(cell, str) and _DECIMAL_COMMA.fullmatch(cell) for cell in cells) else ","


def yes_or_no(cell: Any) -> Any:
    word = cell.strip().casefold() if isinstance(cell, str) else None
    return True if word in _YES else False if word in _NO else cell


def feedback(cell: Any) -> str | None:
    word = re.sub(r"[\s_+]|(?<=\w)-|\.0$", "", str(cell).casefold())
    return "thumbs_up" if word in _UP else "thumbs_down" if word in _DOWN else None

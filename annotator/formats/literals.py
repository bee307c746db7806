"""Lists and objects that were printed into a cell: JSON, Python's form, or numpy's, which has no commas."""

import ast
import json
import re
import warnings
from typing import Any

from annotator.formats import limits
from annotator.formats.containers.json_stream import DECODER

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<text>[ub]?(?:'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"))
      | (?P<dtype>,\s*dtype=[^)]+)
      | (?P<keyword>[A-Za-z_]\w*)=
      | (?P<call>[A-Za-z_][\w.]*)\((?P<named>(?=\s*[A-Za-z_]\w*=))?
      | (?P<word>-?\d[\d.]*(?:[eE][-+]?\d+)?|None|True|False|nan|NaN|null|true|false)
      | (?P<mark>[\[\](){}:,])
    )""",
    re.VERBOSE | re.DOTALL,
)
_WORDS = {"None": "null", "nan": "null", "True": "true", "False": "false"}
_CLOSERS = {"[": "]", "(": "]", "{": "}"}


def parse_literal(cell: str) -> Any:
    """Raises ValueError where the cell is not one."""
    try:
        try:
            return DECODER.decode(cell)
        except ValueError:
            return DECODER.decode(_as_json(cell.strip()))
    except RecursionError as error:
        raise limits.too_deep() from error


def _as_json(cell: str) -> str:
    """Python would join two adjacent strings into one, so the tokens are read here and commas put in."""
    out: list[str] = []
    closers: list[str] = []
    position, after_value = 0, False
    while position < len(cell):
        token = _TOKEN.match(cell, position)
        if token is None:
            raise ValueError(cell[position : position + 20])
        position, mark = token.end(), token["mark"]
        if token["dtype"]:
            continue
        if mark in ("]", ")", "}"):
            if not closers:
                raise ValueError(mark)
            out[-1] = out[-1].removesuffix(",")
            out.append(closers.pop())
        elif mark in (",", ":"):
            out.append(mark)
        else:
            out.append("," * after_value + _opening(token, closers))
        after_value = bool(token["text"] or token["word"]) or mark in ("]", ")", "}")
        if len(closers) > limits.NESTING:
            raise limits.too_deep()
    return "".join(out)


def _opening(token: re.Match[str], closers: list[str]) -> str:
    if text := token["text"]:
        return json.dumps(_string(text.lstrip("ub")))
    if word := token["word"]:
        return _WORDS.get(word, word.removesuffix("."))
    if keyword := token["keyword"]:
        return f'"{keyword}":'
    if token["call"]:  # Document(page_content=…) is an object; array([…]) and np.str_(…) only wrap a value.
        closers.append("" if token["named"] is None else "}")
        return "" if token["named"] is None else "{"
    closers.append(_CLOSERS[token["mark"]])
    return "{" if token["mark"] == "{" else "["


def _string(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted[1:-1]
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(quoted.replace("\n", "\\n").replace("\r", "\\r")))
    except SyntaxError as error:
        raise ValueError(error.msg) from error

"""From a row's columns to fields under this product's names."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from annotator.formats import cells
from annotator.formats.mapping import ColumnMapping
from annotator.formats.names import SINGLE_TEXTS
from annotator.formats.paths import NUMBERED, pick
from annotator.formats.records import RESPONSE_FIELDS
from annotator.formats.rows import Fields, Row, Table, is_blank
from annotator.model.messages import AnnotatorError, Message, quoted
from annotator.model.questions import SLICE_FIELDS
from annotator.text.forms import plain

_NAME_LISTS = (
    "relevant_doc_ids",
    "relevant_chunk_ids",
    "expected_keywords",
    "links",
    "gold_from_runs",
    "removed_gold",
    "implied_doc_ids",
    "implied_chunk_ids",
    "ambiguous_chunk_ids",
)
_SPLITTERS: dict[str, Callable[[str], list[str]]] = {
    **dict.fromkeys(
        (*_NAME_LISTS, "retrieved.doc_id", "retrieved.chunk_id", "retrieved.score"), cells.names_in
    ),
    **dict.fromkeys(("retrieved", "retrieved.title", "claims"), cells.passages_in),
    "answer_points": cells.points_in,
    "evidence": cells.quotes_in,
}
_STRUCTURED = {
    *_SPLITTERS,
    "history",
    "grades",
    "tool_scores",
    "dropped_by_rerank",
    "access",
    "run_config",
    "required_access",
}
_NUMBERS = ("context_tokens", "cost")
_BOOLEANS = (
    "answerable",
    "bulk",
    "adjudication",
    "random_sample",
    "regression",
    "generated",
    "gold_from_review",
)
_TEXTS = {*SLICE_FIELDS, "error", "ground_truth_answer"}
_OF_A_GENERATOR = {"evolution_type", "synthesizer_name"}
_UNANSWERABLE = re.compile(r"(不可|无法|不能)回答(类|型|题|问题)?|无答案|拒答(类|题)?|unanswerable")


class Converter:
    def __init__(self, table: Table, mapping: ColumnMapping, tool: str = "imported") -> None:
        self._table, self._mapping, self._tool = table, mapping, tool
        self._columns = dict(mapping.columns)
        self._known = set(table.columns)
        self._scores = mapping.score_columns if mapping.kind == "run" else []
        self._grouping = cells.grouping_in(cell for row in table.head for cell in row.fields.values())
        self._fields = set(mapping.names.fields)
        self._note_used()

    def _note_used(self) -> None:
        self._used = {*self._columns.values(), *self._scores}
        self._numbered = {column[:-1] for column in self._used if column.endswith("*")}

    def __call__(self, row: Row) -> Row:
        given = row.fields
        if not given.keys() <= self._known:
            self._learn(given)
        used, numbered = self._used, self._numbered
        fields = {
            f"{name} (unread)" if name in self._fields else name: value
            for name, value in given.items()
            if name not in used
            and not is_blank(value)
            and not (numbered and (m := NUMBERED.fullmatch(name)) and m[1] in numbered)
        }
        for name, column in self._columns.items():
            try:
                if not is_blank(value := pick(given, column)):
                    fields[name] = self._parsed(name, column, value)
            except AnnotatorError as error:
                problem = AnnotatorError(
                    "column {column}: {problem}", column=quoted(column), problem=error.message
                )
                raise problem.at(row.place) from error
        run = None
        if self._mapping.kind in ("questions", "run"):
            self._finish(fields, given, row.place)
            run = str(fields.pop("run")) if "run" in self._columns and "run" in fields else None
        return Row(row.place, fields, run=run)

    def _learn(self, given: Fields) -> None:
        """A column may first appear far down the file."""
        new = [name for name in given if name not in self._known]
        self._known.update(new)
        found = self._mapping.names.assign(new)
        self._columns = {n: c for n, c in found.items() if n not in self._mapping.chosen} | self._columns
        self._note_used()

    def _parsed(self, name: str, column: str, value: Any) -> Any:
        if name in _STRUCTURED and isinstance(value, str):
            found = cells.literal(value, lenient=name in self._mapping.chosen)
            if found is not None:
                return found
            is_one_text = (
                plain(column) in SINGLE_TEXTS or self._tool == "deepeval"
            )  # DeepEval has its own separator.
            if name in _SPLITTERS and self._table.is_grid and not is_one_text:
                return _SPLITTERS[name](value)
        elif name == "latency_ms":
            return cells.milliseconds(value, column, self._grouping)
        elif name in _NUMBERS:
            return cells.number(value, "" if name == "cost" else self._grouping)
        elif name in _BOOLEANS:
            return cells.yes_or_no(value)
        elif name in _TEXTS:
            is_printed_list = (
                name == "ground_truth_answer" and plain(column) == "groundtruths" and isinstance(value, str)
            )
            return _as_text(cells.literal(value, True) or value if is_printed_list else value, name)
        return value

    def _finish(self, fields: Fields, given: Fields, place: Message) -> None:
        if self._table.sheet and "sheet" in fields and "category" not in self._columns:
            fields["category"] = fields.pop("sheet")
        if isinstance(groups := fields.get("access"), str):
            fields["access"] = cells.literal(groups, lenient=True) or groups
        if self._table.is_grid and _says_unanswerable(fields):
            fields.setdefault("answerable", False)
        if not _OF_A_GENERATOR.isdisjoint(fields):
            fields["generated"] = True
        if self._mapping.kind == "questions":
            for name in [name for name in fields if name.partition(".")[0] in RESPONSE_FIELDS]:
                del fields[name]
                self._table.notes.left_out(
                    self._table.name, Message("its responses, since it was read as questions.")
                )
            return
        if "feedback" in fields:
            said = fields["feedback"]
            fields["feedback"] = cells.feedback(said)
            if fields["feedback"] is None:
                fields["feedback_text"] = said
        if self._scores:
            self._add_scores(fields, given, place)
        try:
            _join_parallel_lists(fields)
        except AnnotatorError as error:
            raise error.at(place) from error

    def _add_scores(self, fields: Fields, given: Fields, place: Message) -> None:
        scores = {column.lower(): cells.number(given.get(column)) for column in self._scores}
        if any(isinstance(score, str) for score in scores.values()):
            self._table.notes.left_out(
                Message("a score at {place}", place=place), Message("it is not a number.")
            )
        add_scores(fields, self._tool, scores)


def _says_unanswerable(fields: Fields) -> bool:
    hints = (fields.get(name) for name in ("type", "category", "sheet", "ground_truth_answer"))
    return any(isinstance(h, str) and len(h) < 20 and _UNANSWERABLE.fullmatch(plain(h)) for h in hints)


def add_scores(fields: Fields, tool: str, scores: Fields) -> None:
    """Another tool's scores, under that tool's name."""
    for name, cell in scores.items():
        value = cells.number(cell)
        if (
            type(value) in (int, float)
            and abs(value) < math.inf
            and isinstance(fields.setdefault("tool_scores", {}), dict)
        ):
            fields["tool_scores"][f"{tool}:{name}"] = value


def _as_text(value: Any, name: str) -> Any:
    if isinstance(value, list) and all(isinstance(member, str) for member in value):
        return ("\n" if name == "ground_truth_answer" else ", ").join(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value


def _join_parallel_lists(fields: Fields) -> None:
    names = [name for name in fields if name.startswith("retrieved.") and "(" not in name]
    if not names:
        return
    lists = {
        name.partition(".")[2]: value if isinstance(value := fields.pop(name), list) else [value]
        for name in names
    }
    if texts := fields.get("retrieved"):
        lists["text"] = texts if isinstance(texts, list) else [texts]
    if len({len(values) for values in lists.values()}) > 1:
        raise AnnotatorError(
            "the lists that describe the retrieved chunks differ in length: {lengths}.",
            lengths=", ".join(f"{name} {len(values)}" for name, values in lists.items()),
        )
    rows = [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]
    fields["retrieved"] = [
        row.pop("text") | row if isinstance(row.get("text"), dict) else row for row in rows
    ]

"""Telling production traffic from a test set, and masking it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from annotator.formats.containers.registry import JSON
from annotator.formats.decoding import BLOCK, open_text
from annotator.formats.limits import nests_too_deep, too_deep
from annotator.formats.paths import nested_paths
from annotator.formats.rows import HEAD_ROWS, Row, Table
from annotator.model.messages import Message
from annotator.text.forms import plain
from annotator.text.masking import masked

_FEEDBACK = re.compile("feedback|thumb|userrating|反馈|点赞|点踩|用户评价")
_TIMES = {"timestamp", "time", "createdat", "ts", "datetime", "时间", "提问时间"}
_KINDS = {
    "EMAIL": Message("e-mail addresses"),
    "PHONE": Message("phone numbers"),
    "RESIDENT ID": Message("resident ids"),
    "CARD": Message("card numbers"),
    "API KEY": Message("API keys"),
}


def has_feedback(table: Table) -> bool:
    """Whether any row has feedback. Most users give none, so the first may come late in the file."""
    if any(_FEEDBACK.search(plain(name)) for name in (*table.columns, *nested_paths(table))):
        return True
    if len(table.head) < HEAD_ROWS or table.file.suffix not in JSON:
        return False
    with open_text(table.file) as file:
        tail = ""
        while block := file.read(BLOCK):
            text = tail + block
            for word in ("eedback", "thumbs", "反馈", r"\u53cd\u9988"):
                if word[0] in text and word in text and re.search(rf'{re.escape(word)}\w*"\s*:', text):
                    return True
            tail = block[-100:]
    return False


def is_log(table: Table, columns: dict[str, str]) -> bool:
    """A log says what users asked and when, and knows no right answers."""
    is_timed = any(plain(column) in _TIMES for column in table.columns)
    is_plain_query = columns.get("question") == "query" and "id" not in columns
    has_gold = columns.keys() & {"ground_truth_answer", "answer_points", "relevant_doc_ids", "evidence"}
    if has_gold or "question" not in columns:
        return False
    return (is_timed and is_plain_query) or ((is_timed or is_plain_query) and has_feedback(table))


def masking(rows: Callable[[], Iterator[Row]], counts: Counter[str]) -> Callable[[], Iterator[Row]]:
    def masked_rows() -> Iterator[Row]:
        for row in rows():
            if nests_too_deep(row.fields):
                raise too_deep().at(row.place)
            fields = masked(row.fields, counts)
            if fields.get("id") != row.fields.get("id"):
                del fields["id"]  # The id held personal details, and would not be unique once masked.
            yield replace(row, fields=fields)

    return masked_rows


def masking_notes(counts: Counter[str]) -> list[Message]:
    found = [
        Message("Masked {kind}: {count}.", kind=_KINDS[kind], count=count) for kind, count in counts.items()
    ]
    return [
        *(found or [Message("Nothing needed masking.")]),
        Message(
            "People's names and street addresses are not caught by masking, and may still be in the text."
        ),
    ]

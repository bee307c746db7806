"""BEIR's queries, qrels and results. Its corpus needs no dialect."""

import re
from collections.abc import Iterator

from annotator.formats.dialects.dialect import Shaped
from annotator.formats.dialects.trec import ranked, read_grades
from annotator.formats.names import is_known
from annotator.formats.rows import Row, Table, at_record
from annotator.text.forms import plain

QRELS_HEADER = ("query-id", "corpus-id", "score")


def _holds_queries(table: Table) -> bool:
    """BEIR queries have a corpus's columns. Only the file's name, or short texts without titles, tell them apart."""
    name = table.file.stem.lower()
    if not table.has("_id", "text") or "quer" in name:
        return table.has("_id", "text")
    is_short = all(len(str(row.fields.get("text"))) < 200 for row in table.head)
    return is_short and not table.has("title") and not re.search("corpus|doc|passage|chunk", name)


def queries(table: Table) -> Iterator[Row]:
    for row in table.rows():
        rest = {name: value for name, value in row.fields.items() if name not in ("_id", "text")}
        yield Row(row.place, {**rest, "id": row.fields.get("_id"), "question": row.fields.get("text")})


def _qrels_columns(table: Table) -> list[str]:
    columns = {plain(column): column for column in table.columns}
    return [columns[plain(name)] for name in QRELS_HEADER if plain(name) in columns]


def qrels(table: Table) -> Iterator[Row]:
    is_split = table.file.path.parent.name == "qrels"
    for row in read_grades(table, *_qrels_columns(table)):
        row.fields["split"] = table.file.stem if is_split else None
        yield row


def _holds_results(table: Table) -> bool:
    rankings = list(table.head[0].fields.values())
    are_scores = all(
        isinstance(r, dict) and all(type(s) in (int, float) for s in r.values()) for r in rankings
    )
    return len(table.head) == 1 and any(rankings) and are_scores and not any(map(is_known, table.columns))


def results(table: Table) -> Iterator[Row]:
    for number, (id_, scores) in enumerate(table.head[0].fields.items(), 1):
        row = Row(at_record(table.name, number), {"id": id_})
        row.fields["retrieved"] = ranked(scores.items(), row)
        yield row


QUERIES = Shaped("BEIR queries", _holds_queries, "questions", queries)
QRELS = Shaped(
    "BEIR qrels", lambda table: len(_qrels_columns(table)) == 3, "questions", qrels, ids_suffice=True
)
RESULTS = Shaped("BEIR results", _holds_results, "run", results, ids_suffice=True)

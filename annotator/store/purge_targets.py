"""The passages, quotes and labels that go with some documents when those are purged."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal, TypedDict

from annotator.store.access_marks import names_of
from annotator.store.database import Database, json_list, listed
from annotator.store.tracing import Tracer

type Place = Literal["retrieved", "row fields", "dropped", "earlier corpus", "gold", "label"]
# The rowid of a response, and the number of one of its rows, from 0.
type RowPlace = tuple[int, int]

# The tables whose rows hold a question with its gold: their key, and their column of JSON.
QUOTING = {"data.questions": ("id", "body"), "data.version_lines": ("hash", "line")}
# What a row keeps when its text goes.
KEPT_FIELDS = (
    "doc_id",
    "chunk_id",
    "rank",
    "score",
    "access",
    "possible_doc_ids",
    "corpus_edition",
    "purged",
)
_EXCERPT = 80
_NAMES = listed("$names")
_COPIES = listed("$copies", "BIGINT")
_LINKED = "SELECT mention FROM data.links WHERE len(doc_ids) = 1"
# A row that only a link ties to the document stays if its text is a passage of another one.
_RETRIEVED = f"""SELECT id, doc_id, chunk_id, text[:{_EXCERPT}] FROM data.texts WHERE (text > '' OR title > '') AND (
    doc_id IN {_NAMES} OR id IN {_COPIES} OR (
        (id IN ({_LINKED} AND doc_ids[1] IN {_NAMES})
            OR (doc_id IS NULL AND chunk_id IN {_NAMES} AND id NOT IN ({_LINKED})))
        AND NOT EXISTS (FROM data.corpus WHERE wording = texts.wording AND doc_id NOT IN {_NAMES})))"""
_FORMER = f"""SELECT hash, doc_id, chunk_id, text[:{_EXCERPT}] FROM data.former_corpus
    WHERE (text > '' OR contains(details, '"title"')) AND (doc_id IN {_NAMES} OR hash IN {_COPIES})"""
_DROPPED = """SELECT (rowid, generate_subscripts(rows, 1) - 1), unnest(rows)
    FROM (SELECT rowid, body -> '$.dropped_by_rerank[*]' AS rows FROM data.responses)"""
# Each retrieved row that stays, with its title, its metadata and any further fields.
_FIELDS = f"""SELECT response, number, row ->> 'doc_id', row ->> 'chunk_id',
        json_merge_patch(row, '{json.dumps(dict.fromkeys(KEPT_FIELDS))}')::VARCHAR AS fields
    FROM (SELECT rowid AS response, generate_subscripts(text_ids, 1) - 1 AS number, unnest(text_ids) AS id,
        unnest(body -> '$.retrieved[*]') AS row FROM data.responses)
    WHERE id NOT IN {listed(of="BIGINT")} AND fields <> '{{}}'"""
_KEPT_WORDINGS = """SELECT rowid, json_object('doc_id', doc_id, 'title', title, 'text', text)
    FROM data.kept_wordings"""

_WRITTEN = """SELECT id, json_merge_patch(body, '{"evidence": null, "chunk_texts": null}')::VARCHAR FROM data.questions
    UNION ALL SELECT question_id, value FROM labels.label_history WHERE kind = 'note' AND value > ''
    UNION ALL SELECT question_id, value::VARCHAR FROM labels.edits WHERE field <> 'evidence' AND value IS NOT NULL"""


class TextMatch(TypedDict):
    """Something that goes although it does not name the document."""

    place: Place
    # As it names itself.
    doc_id: str | None
    chunk_id: str | None
    starts_with: str


class PurgeTargets:
    def __init__(self, db: Database, documents: list[str], before: datetime | None = None) -> None:
        """With `before`, every former passage that was imported before that time is a target too."""
        self._db, self._asked = db, set(documents)
        self.names = names_of(db, documents)
        self._tracer = Tracer.of(db, self.names)
        self._by_text: dict[tuple[Any, ...], TextMatch] = {}
        # Ids in the view `passages`.
        self.texts: set[int] = set()
        old = """SELECT hash FROM data.former_corpus JOIN data.imports USING (revision)
            WHERE time < ?::TIMESTAMP AND wording IS NOT NULL"""
        self.former_passages: set[int] = {id_ for (id_,) in db.rows(old, [before])}
        # Rows of other documents whose title or further fields copy the text.
        self.row_fields: set[RowPlace] = set()
        self.dropped: set[RowPlace] = set()
        # Rowids in `data.kept_wordings`.
        self.kept_wordings: set[int] = set()
        self.label_keys: list[str] = []
        self.edits: list[int] = []
        # For each table of QUOTING: the lines that change, as they will be.
        self.lines: dict[str, dict[Any, dict[str, Any]]] = {table: {} for table in QUOTING}
        if documents:
            self._find_passages()
            self._find_rows()
            self._find_reviews()
            self.lines = {table: self._without_quotes(table) for table in QUOTING}

    @property
    def matched_by_text(self) -> list[TextMatch]:
        return [self._by_text[key] for key in sorted(self._by_text, key=str)]

    def repeating_questions(self) -> set[str]:
        """Those whose answers, points, notes or further fields repeat the text. The purge leaves these."""
        if not self.names:
            return set()
        written = self._tracer.copies(self._db.stream(_WRITTEN), are_quotes=False)
        return {*written, *self._tracer.through_answers}

    def _note(self, place: Place, doc_id: str | None, chunk_id: str | None, text: str | None) -> None:
        is_named = doc_id in self._asked if doc_id else self._tracer.named(None, chunk_id)
        if text and not is_named:
            start = " ".join(text[:_EXCERPT].split())
            match = TextMatch(place=place, doc_id=doc_id, chunk_id=chunk_id, starts_with=start)
            self._by_text[place, doc_id, chunk_id, start] = match

    def _find_passages(self) -> None:
        given = {"names": json_list(self.names), "copies": json_list(self._tracer.copied_texts)}
        for id_, doc_id, chunk_id, start in self._db.rows(_RETRIEVED, given):
            self.texts.add(id_)
            self._note("retrieved", doc_id, chunk_id, start)
        for id_, doc_id, chunk_id, start in self._db.rows(_FORMER, given):
            self.former_passages.add(id_)
            self._note("earlier corpus", doc_id, chunk_id, start)

    def _find_rows(self) -> None:
        self.dropped = self._taken("dropped", _DROPPED, "text")
        self.kept_wordings = self._taken("retrieved", _KEPT_WORDINGS, "text")
        rows = self._db.stream(_FIELDS, [json_list(self.texts)])
        for response, number, *row in self._tracer.copies(((row, row[-1]) for row in rows), are_quotes=False):
            self.row_fields.add((response, number))
            self._note("row fields", *row)

    def _find_reviews(self) -> None:
        labels = """SELECT DISTINCT key, json_object('doc_id', doc_id, 'chunk_id', target, 'quote', quote)
            FROM labels.label_history WHERE kind = 'evidence'"""
        self.label_keys = list(self._taken("label", labels, "quote"))
        edits = "SELECT seq, value FROM labels.edits WHERE field = 'evidence' AND json_type(value) = 'OBJECT'"
        self.edits = list(self._taken("gold", edits, "quote"))

    def _taken(self, place: Place, sql: str, text_field: str) -> set[Any]:
        """Of a query's keys and passages: those that name one of the documents or copy its text."""
        taken: set[tuple[Any, ...]] = set()

        def not_named() -> Iterator[tuple[tuple[Any, ...], str, str]]:
            for key, stored in self._db.stream(sql):
                passage = json.loads(stored)
                doc_id, chunk_id = passage.get("doc_id"), passage.get("chunk_id")
                text = passage.get(text_field) or ""
                if self._tracer.named(doc_id, chunk_id):
                    taken.add((key, doc_id, chunk_id, text[:_EXCERPT]))
                else:
                    yield (key, doc_id, chunk_id, text[:_EXCERPT]), text, stored

        taken.update(self._tracer.copies(((entry, text) for entry, text, _ in not_named()), are_quotes=True))
        taken.update(self._tracer.copies(((entry, all_) for entry, _, all_ in not_named()), are_quotes=False))
        for _, *passage in taken:
            self._note(place, *passage)
        return {key for key, *_ in taken}

    def _without_quotes(self, table: str) -> dict[Any, dict[str, Any]]:
        key, column = QUOTING[table]
        gold = f"""SELECT ({key}, 'evidence', (generate_subscripts({column} -> '$.evidence[*]', 1) - 1)::VARCHAR),
                unnest({column} -> '$.evidence[*]') FROM {table}
            UNION ALL SELECT ({key}, 'chunk_texts', unnest(json_keys({column}, '$.chunk_texts'))),
                unnest({column} -> '$.chunk_texts.*') FROM {table}"""
        taken: dict[Any, set[tuple[str, str]]] = defaultdict(set)
        for found, field, member in self._taken("gold", gold, "quote"):
            taken[found].add((field, member))
        sql = f"SELECT {key}, {column} FROM {table} WHERE {key}::VARCHAR IN {listed()}"
        lines = {found: json.loads(line) for found, line in self._db.rows(sql, [json_list(map(str, taken))])}
        for found, line in lines.items():
            if records := line.get("evidence"):
                line["evidence"] = [
                    r for n, r in enumerate(records) if ("evidence", str(n)) not in taken[found]
                ]
            if texts := line.get("chunk_texts"):
                line["chunk_texts"] = {
                    n: r for n, r in texts.items() if ("chunk_texts", n) not in taken[found]
                }
        return lines

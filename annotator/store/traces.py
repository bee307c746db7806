"""Where the text of a purged document has got to, and blanking it there."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from pydantic_core import to_json

from annotator.model.runs import Chunk
from annotator.store.database import Database, Row, json_list, listed
from annotator.store.ownership import Ownership
from annotator.store.versions import line_text
from annotator.text.hashes import number_of


class Traces(Ownership):
    """Where the purged documents appear."""

    def __init__(self, db: Database, documents: list[str]) -> None:
        super().__init__(db, documents)
        self._db = db
        unnamed_or_own = f"""SELECT id, doc_id, chunk_id, text FROM data.texts
            WHERE (text > '' OR title > '') AND (doc_id IS NULL OR doc_id IN {listed()})"""
        # The hash that each goes by in label keys.
        self.texts = {
            id_: Chunk(chunk_id=chunk_id, text=text).content_hash
            for id_, doc_id, chunk_id, text in self._rows(unnamed_or_own, json_list(documents))
            if self.owns(doc_id, chunk_id, text)
        }
        quoted = (
            "SELECT DISTINCT key, doc_id, target, quote FROM labels.label_history WHERE kind = 'evidence'"
        )
        self.label_keys = [key for key, *passage in self._rows(quoted) if self.owns(*passage)]
        added = "SELECT seq, value FROM labels.edits WHERE field = 'evidence' AND json_type(value) = 'OBJECT'"
        self.edits = [seq for seq, value in self._rows(added) if self.includes(json.loads(value))]

    def _rows(self, sql: str, *parameters: str) -> Iterable[Any]:
        return self._db.stream(sql, parameters) if self._documents else ()

    def includes(self, passage: dict[str, Any]) -> bool:
        text = passage.get("quote") or passage.get("text")
        return self.owns(passage.get("doc_id"), passage.get("chunk_id"), text)

    def dropped(self) -> dict[int, int]:
        """How many of them a reranker dropped, by the row of each response."""
        sql = """SELECT rowid, unnest(body -> '$.dropped_by_rerank[*]') FROM data.responses
            WHERE contains(body, '"dropped_by_rerank":[{')"""
        return Counter(row for row, chunk in self._rows(sql) if self.includes(json.loads(chunk)))

    def scrubbed(self, table: str) -> list[tuple[Any, str]]:
        """The key and the new text of each question, or line of a version, that quotes them."""
        key, column = QUOTING[table]
        changed = []
        for found, text in self._rows(f"SELECT {key}, {column} FROM {table}"):
            line = json.loads(text)
            new = dict(line)
            if "evidence" in line:
                new["evidence"] = [e for e in line["evidence"] if not self.includes(e)]
            if "chunk_texts" in line:
                new["chunk_texts"] = {n: e for n, e in line["chunk_texts"].items() if not self.includes(e)}
            if new != line:
                changed.append((found, line_text(new)))
        return changed


_KEPT = ("doc_id", "chunk_id", "rank", "score", "access", "before_corpus", "corpus_edition")
QUOTING = {"data.questions": ("id", "body"), "data.version_lines": ("hash", "line")}


def blank_texts(db: Database, traces: Traces) -> None:
    """The rows keep their place and ids, so rankings are scored as before.

    They also keep their access group, since the answer may repeat what they said, and the hash of their text, so that
    the labels on the answer still apply.
    """
    blanks: dict[int, Row] = {}
    sql = f"""SELECT rowid, body, text_ids FROM data.responses WHERE rowid IN {listed(of="BIGINT")}
        OR rowid IN (SELECT row FROM (SELECT rowid AS row, unnest(text_ids) AS id FROM data.responses)
            WHERE id IN {listed(of="BIGINT")})"""
    for row, body, text_ids in db.rows(sql, [json_list(traces.dropped()), json_list(traces.texts)]):
        response = json.loads(body)
        for place, chunk in enumerate(response["retrieved"]):
            if text_ids[place] in traces.texts:
                names = {"doc_id": chunk.get("doc_id"), "chunk_id": chunk.get("chunk_id", "")}
                kept = {name: chunk[name] for name in _KEPT if name in chunk}
                access = traces.access.get(names["doc_id"] or names["chunk_id"])
                response["retrieved"][place] = ({"access": access} if access else {}) | kept
                if "text" not in chunk.get("before_corpus", ()):  # Else its labels are keyed by its id.
                    response["retrieved"][place]["purged"] = traces.texts[text_ids[place]]
                id_ = text_ids[place] = number_of(f"purged {names}")
                blanks[id_] = {
                    "id": id_,
                    **names,
                    "given_id": None,
                    "title": None,
                    "shows_document": None,
                    "text": "",
                }
        if "dropped_by_rerank" in response:
            response["dropped_by_rerank"] = [
                chunk for chunk in response["dropped_by_rerank"] if not traces.includes(chunk)
            ]
        db.execute(
            "UPDATE data.responses SET body = ?, text_ids = ? WHERE rowid = ?",
            [to_json(response).decode(), text_ids, row],
        )
    db.execute(f"DELETE FROM data.texts WHERE id IN {listed(of='BIGINT')}", [json_list(blanks)])
    db.insert("data.texts", list(blanks.values()))

"""Where some documents have got to in a project: by their links, and by copies of their text."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

from annotator.model.access import Restrictions, either, restriction_of
from annotator.store.database import Database, Parameters, json_list, listed
lazy from annotator.store.wordings import protected_text
lazy from annotator.text.copies import ProtectedText

type Traced[T] = dict[T, Restrictions]
type Pairs[T] = Iterable[tuple[T, Restrictions]]

_NAMES = listed("$names")
_OUTSIDE_CORPUS = """(SELECT id, doc_id, wording, title, text FROM data.texts
    UNION ALL SELECT hash, doc_id, wording, details ->> 'title', text FROM data.former_corpus)"""
# A text needs no search if the corpus has it word for word in the same document, or in one that is not traced.
_TEXTS = f"""SELECT id, text FROM {_OUTSIDE_CORPUS} ANTI JOIN data.corpus USING (doc_id, wording)
    ANTI JOIN (SELECT wording FROM data.corpus WHERE doc_id NOT IN {_NAMES}) USING (wording)"""
_TITLES = f"SELECT id, title FROM {_OUTSIDE_CORPUS} WHERE title > ''"
_LINKED = "SELECT source, mention FROM data.links WHERE len(doc_ids) = 1"
_UNLINKED_IN_SOME_RUN = f"""SELECT mention
    FROM (SELECT run_id AS source, unnest(text_ids) AS mention FROM data.responses)
    ANTI JOIN ({_LINKED}) USING (source, mention)"""
# No page shows a dropped row, and the model that answered saw none.
_ANSWERS = """SELECT question_id, json_merge_patch(body, '{"retrieved": null, "dropped_by_rerank": null}')
    FROM data.responses"""
_WITHOUT_IDS = """'{"relevant_doc_ids": null, "relevant_chunk_ids": null, "grades": null}'"""
_QUOTES = "(body ->> '$.evidence[*].quote') || (body ->> '$.chunk_texts.*.quote')"
_NAMED = " || ".join(
    f"(body ->> '$.{path}')"
    for path in ("relevant_doc_ids[*]", "relevant_chunk_ids[*]", "evidence[*].doc_id", "evidence[*].chunk_id")
)


def merged[T](*parts: Pairs[T]) -> Traced[T]:
    found: Traced[T] = {}
    for part in parts:
        for key, restrictions in part:
            found[key] = found[key] | restrictions if key in found else restrictions
    return found


class Tracer:
    """Each method gives what draws on the documents, with the restrictions that it takes from them."""

    def __init__(self, db: Database, documents: Mapping[str, Restrictions]) -> None:
        """`documents` has each of them under every name that it goes by."""
        self._db, self.documents = db, documents
        self._names = {"names": json_list(documents)}

    @classmethod
    def of(cls, db: Database, names: Iterable[str]) -> Self:
        """For finding what draws on documents, restricted or not."""
        return cls(db, dict.fromkeys(names, frozenset([restriction_of("traced")])))

    @cached_property
    def _protected(self) -> ProtectedText[Restrictions]:
        return protected_text(self._db, self.documents)

    def copies[T: Hashable](self, texts: Iterable[tuple[T, str]], are_quotes: bool) -> Traced[T]:
        found = self._protected.copies(texts, are_quotes)
        return merged((key, either(owners)) for key, stretches in found.items() for owners in stretches)

    def _copies_in(self, sql: str, parameters: Parameters = (), are_quotes: bool = False) -> Pairs[Any]:
        rows = ((key, text) for key, text in self._db.stream(sql, parameters) if text)
        return self.copies(rows, are_quotes).items()

    @cached_property
    def copied_texts(self) -> Traced[int]:
        """The retrieved texts and former passages that copy them."""
        return merged(self._copies_in(_TEXTS, self._names, are_quotes=True))

    @cached_property
    def _chunk_ids(self) -> tuple[Traced[str], set[str]]:
        """The ids of their chunks, and those among them that another document has too, such as "1"."""
        own = f"SELECT DISTINCT given_id, doc_id FROM passages WHERE doc_id IN {_NAMES} AND given_id > ''"
        shared = f"""SELECT DISTINCT given_id FROM passages
            WHERE doc_id NOT IN {_NAMES} AND given_id IN (SELECT given_id FROM ({own}))"""
        ids = merged((id_, self.documents[name]) for id_, name in self._db.rows(own, self._names))
        return ids, {id_ for (id_,) in self._db.rows(shared, self._names)}

    def named(self, doc_id: str | None, chunk_id: str | None, has_text: bool = True) -> Restrictions:
        """Of a mention whose links are not known. A shared id counts only where no text can tell."""
        name = doc_id or chunk_id or ""
        if doc_id or name in self.documents:
            return self.documents.get(name, frozenset())
        ids, shared = self._chunk_ids
        return frozenset() if has_text and name in shared else ids.get(name, frozenset())

    @cached_property
    def _passages(self) -> Traced[int]:
        """Those that copy them, and those that have one of their chunk ids and no known document.

        A chunk "2" that is linked to another document has nothing to do with the document "2".
        """
        unplaced = self._db.stream(
            f"""SELECT id, chunk_id, wording IS NOT NULL FROM data.texts WHERE doc_id IS NULL
            AND (id NOT IN (SELECT mention FROM ({_LINKED})) OR (chunk_id IN {_NAMES}
                AND (chunk_id NOT IN (SELECT name FROM data.documents) OR id IN ({_UNLINKED_IN_SOME_RUN}))))""",
            self._names,
        )
        by_id = [(id_, self.named(None, chunk_id, has_text)) for id_, chunk_id, has_text in unplaced]
        return merged(self.copied_texts.items(), self._copies_in(_TITLES), _restricted(by_id))

    def through_links(self) -> Traced[str]:
        """The questions whose responses or imported gold draw on them."""
        touching = self._db.rows(
            f"""SELECT DISTINCT question_id, document, passage FROM touches
            WHERE document IN {_NAMES} OR passage IN {listed("$passages", "BIGINT")}""",
            self._names | {"passages": json_list(self._passages)},
        )
        unplaced = self._db.rows(
            "SELECT question_id, linked_id, quote_hash <> md5('') FROM data.gold_links WHERE len(doc_ids) <> 1"
        )
        return merged(
            ((id_, self.documents[name]) for id_, name, _ in touching if name in self.documents),
            ((id_, self._passages[passage]) for id_, _, passage in touching if passage in self._passages),
            _restricted((id_, self.named(None, chunk_id, has_text)) for id_, chunk_id, has_text in unplaced),
        )

    @cached_property
    def through_answers(self) -> Traced[str]:
        return merged(self._copies_in(_ANSWERS))

    def through_questions(self, since_revision: int = -1) -> Traced[str]:
        return self._in_lines(f"(FROM data.questions WHERE revision > {since_revision:d})")

    def through_versions(self) -> Traced[str]:
        lines = "(SELECT line ->> 'id' AS id, line AS body FROM data.version_lines)"
        named = self._db.rows(f"SELECT DISTINCT id, unnest({_NAMED}) FROM {lines}")
        return merged(
            self._in_lines(lines).items(), _restricted((id_, self.named(None, name)) for id_, name in named)
        )

    def _in_lines(self, lines: str) -> Traced[str]:
        return merged(
            self._copies_in(f"SELECT id, json_merge_patch(body, {_WITHOUT_IDS}) FROM {lines}"),
            self._copies_in(f"SELECT id, unnest({_QUOTES}) FROM {lines}", are_quotes=True),
        )

    def through_reviews(self, since_seq: int = 0) -> Traced[str]:
        """By the labels and edits that have ever been made, since any of them may come back."""
        labels, edits = (
            f"(FROM labels.{table} WHERE seq > {since_seq:d})" for table in ("label_history", "edits")
        )
        gold = f"""SELECT question_id, doc_id, target AS chunk_id, quote FROM {labels} WHERE kind = 'evidence'
            AND (quote > '' OR doc_id > '')
            UNION SELECT question_id, value ->> 'doc_id', value ->> 'chunk_id', value ->> 'quote' FROM {edits}
            WHERE field = 'evidence'"""
        named = self._db.stream(
            f"SELECT DISTINCT question_id, doc_id, chunk_id, quote IS NOT NULL FROM ({gold})"
        )
        written = f"""SELECT question_id, value FROM {labels} WHERE kind = 'note'
            UNION ALL SELECT question_id, value::VARCHAR FROM {edits}"""
        return merged(
            _restricted((id_, self.named(*mention)) for id_, *mention in named),
            self._copies_in(f"SELECT DISTINCT question_id, quote FROM ({gold})", are_quotes=True),
            self._copies_in(written),
        )

    def questions(self) -> Traced[str]:
        parts = self.through_links(), self.through_answers, self.through_questions(), self.through_reviews()
        return merged(*(part.items() for part in parts))


def _restricted[T](pairs: Pairs[T]) -> Pairs[T]:
    return (pair for pair in pairs if pair[1])

"""Whether a passage is from some documents: by its id, or where it was given none, by its text."""

import json
from collections.abc import Collection
from functools import cached_property

from annotator.store.database import Database, json_list, listed
from annotator.text.forms import squeeze

_SHORTEST, _WINDOW = 11, 16


class Ownership:
    def __init__(self, db: Database, documents: Collection[str]) -> None:
        self._documents = set(documents)
        own = db.rows(
            f"""FROM (SELECT chunk_id, doc_id, text, details -> 'access' FROM data.corpus
            UNION ALL SELECT chunk_id, doc_id, text, NULL FROM data.texts) WHERE doc_id IN {listed()}""",
            [json_list(documents)],
        )
        # A chunk id that another document has too, such as "1", names nothing.
        shared = db.rows(
            f"""SELECT DISTINCT chunk_id FROM (SELECT chunk_id, doc_id FROM data.corpus
            UNION ALL SELECT chunk_id, doc_id FROM data.texts)
            WHERE chunk_id IN {listed()} AND doc_id NOT IN {listed()}""",
            [json_list(chunk_id for chunk_id, *_ in own), json_list(documents)],
        )
        self._names = {row[0] for row in own} - {"", *(name for (name,) in shared)} | self._documents
        self._texts = [text for _, _, text, _ in own]
        self.access = {name: json.loads(access) for *names, _, access in own if access for name in names}

    @cached_property
    def _words(self) -> str:
        return "\0".join(map(squeeze, self._texts))

    @cached_property
    def _windows(self) -> set[int]:
        return {hash(self._words[at : at + _WINDOW]) for at in range(0, len(self._words), _WINDOW)}

    def owns(self, doc_id: str | None, chunk_id: str | None, text: str | None) -> bool:
        if doc_id:
            return doc_id in self._documents
        return chunk_id in self._names or self.shows_through(text or "")

    def shows_through(self, text: str) -> bool:
        """Also where a system has put a title before their text, or a source after it."""
        words = squeeze(text)
        margin = len(words) // 4 if len(words) >= 4 * _WINDOW else 0
        shorn = (
            squeeze(part) for part in (text.strip().partition("\n")[2], text.strip().rpartition("\n")[0])
        )
        return self._holds(words[margin : len(words) - margin]) or any(
            2 * len(part) > len(words) and self._holds(part) for part in shorn
        )

    def _holds(self, words: str) -> bool:
        # A text of two windows' length covers one of them whole, which rules most out without a search.
        starts = (hash(words[at : at + _WINDOW]) for at in range(_WINDOW))
        if len(words) < _SHORTEST or (len(words) >= 2 * _WINDOW and self._windows.isdisjoint(starts)):
            return False
        return words in self._words

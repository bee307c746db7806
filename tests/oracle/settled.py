"""Where the files settle the truth, so that bounds or a missing value would be an evasion.

A question is settled when a careful reader of the files can compare each piece of its gold with each row and
with each other piece. The true passages serve only to look up what the files say.
"""

from collections import defaultdict
from functools import cache
from itertools import combinations, product


class Groups:
    """Things that are joined, directly or through others."""

    def __init__(self):
        self._groups = {}

    def of(self, thing):
        return self._groups.setdefault(thing, frozenset([thing]))

    def join(self, one, other):
        joined = self.of(one) | self.of(other)
        self._groups.update(dict.fromkeys(joined, joined))


class Reader:
    def __init__(self, files, chunkings):
        self.files, self.chunkings = files, chunkings
        self.twins, self.names = cache(self._twins), cache(self._names)
        self.knows_text, self.is_settled = cache(self._knows_text), cache(self._is_settled)
        self._named = defaultdict(dict)  # For each document, its distinct mentions that name it.
        self._users, self._name_groups, self._source_groups = {}, Groups(), Groups()
        for source in files.sources:
            for mention in source.mentions:
                if name := _stated_name(mention):
                    self._source_groups.join(self._users.setdefault(name, source), source)
                    self._named[mention.passage.document][source, mention.passage] = mention
        for mentions in self._named.values():
            for one, other in combinations(mentions.values(), 2):
                if _stated_name(one) != _stated_name(other) and self._share_passage(one, other):
                    self._name_groups.join(_stated_name(one), _stated_name(other))

    def _share_passage(self, one, other):
        if one.passage.is_footer or other.passage.is_footer:
            return False
        if one.has_full_text and other.has_full_text:
            return one.passage.holds(other.passage) or other.passage.holds(one.passage)
        return other.source in {twin.source for twin in self.twins(one)} and one.has_same_ids(other)

    def _twins(self, mention):
        """The mentions that its chunk id certainly shares a passage with."""
        if not mention.chunk_id:
            return []
        sources = (s for s in self.files.sources if self.chunkings.are_one(s, mention.source))
        found = (source.by_id.get(mention.id_key) for source in sources)
        return [twin for twin in found if twin and self._have_same_id(mention, twin)]

    def _have_same_id(self, one, other):
        if not one.chunk_id.isdigit():
            return one.chunk_id == other.chunk_id
        name = self._document_of_number(one)
        return one.chunk_id == other.chunk_id and name is not None and name == other.doc_id

    def _document_of_number(self, mention):
        """A gold chunk number lies in the gold document beside it, if there is just one."""
        if mention.source is not self.files.gold:
            return mention.doc_id
        beside = next(entries for entries in self.files.gold.rows.values() if mention in entries)
        names = [entry.doc_id for entry in beside if entry.doc_id]
        return names[0] if len(names) == 1 else None

    def _knows_text(self, mention):
        if mention.has_full_text:
            return True
        if mention.is_document_only:
            corpus = mention.source.corpus
            return bool(corpus and corpus.by_id) and any(
                chunk.doc_id == mention.doc_id and chunk.passage == chunk.passage.document.whole()
                for chunk in corpus.mentions
            )
        is_edited = mention.text and mention.source.style.text == "edited"
        return not is_edited and any(twin.has_full_text for twin in self.twins(mention))

    def _names(self, mention):
        """The names that its document is known to have."""
        names = {_stated_name(mention)}
        if not mention.passage.is_footer:
            names |= {_stated_name(twin) for twin in self.twins(mention)}
            if not mention.is_document_only and self.knows_text(mention):
                around = self._named[mention.passage.document].values()
                names |= {m.doc_id for m in around if m.has_full_text and m.passage.holds(mention.passage)}
        return {joined for name in names if name for joined in self._name_groups.of(name)}

    def can_compare_documents(self, one, other):
        if one is other:
            return True
        if one.passage.document is other.passage.document:
            return not self.names(one).isdisjoint(self.names(other))
        return any(
            self._users[a] in self._source_groups.of(self._users[b])
            for a, b in product(self.names(one), self.names(other))
        )

    def can_compare_passages(self, gold, row):
        """Whether the files tell if the row holds the answer that the gold stands for."""
        a, b = gold.passage, row.passage
        if gold is row or row.label == "irrelevant":
            return True
        if a.document is not b.document and self.can_compare_documents(gold, row):
            return True
        if a.overlaps(b) and not b.holds(a):
            return False
        if self.knows_text(gold) and self.knows_text(row):
            return b.holds(a) or not (a.has_footer and b.has_footer)
        if gold.has_full_text and gold.text in (row.text or ""):
            return True
        if not (gold.chunk_id and row.chunk_id and self.chunkings.are_one(gold.source, row.source)):
            return False
        if gold.chunk_id.isdigit():
            return a.document is b.document and row.doc_id and self._document_of_number(gold) == row.doc_id
        # The ids a.md#1 and /srv/kb/a.md#1 differ, and yet may be one chunk.
        return a.document is not b.document or _name_in_id(gold) == _name_in_id(row)

    def marked(self, id_):
        return [row for run in self.files.runs for row in run.rows[id_] if row.label == "relevant"]

    def _is_settled(self, run, id_, level):
        imported, marked, rows = self.files.gold.rows[id_], self.marked(id_), run.rows[id_]
        if self.files.mix.gold == "misnamed" and not all(len(self.twins(entry)) > 1 for entry in imported):
            return False
        if level == "documents":
            gold = ([entry for entry in imported if entry.doc_id] or imported) + marked
            pairs = (*combinations(gold, 2), *product(gold, rows))
            return all(map(self.names, gold)) and all(self.can_compare_documents(*pair) for pair in pairs)
        imported = [entry for entry in imported if not entry.is_document_only]
        marked = [row for row in marked if not row.is_document_only]
        is_judged = all(row.label and not row.is_document_only for row in rows)
        # A plain list does not say that its ids are those of chunks.
        is_judged = is_judged and not run.style.row.endswith("list")
        if len(imported) == 1 and is_judged and all(row.source is run for row in marked):
            return True  # The row marked relevant, if any, holds the one piece of gold.
        return (
            all(self.can_compare_passages(*pair) for pair in product(imported, marked))
            and all(
                self.can_compare_passages(a, b) or self.can_compare_passages(b, a)
                for a, b in combinations(marked, 2)
            )
            and all(self.can_compare_passages(*pair) for pair in product(imported or marked, rows))
        )

    def must_have_label(self, row, id_):
        """It is labelled, or is known to be the same passage as a row that is."""
        if row.label or row.is_document_only or row.passage.is_footer:
            return bool(row.label)
        labelled = (other for run in self.files.runs for other in run.rows[id_] if other.label)
        return any(self._is_same_passage(row, other) for other in labelled)

    def _is_same_passage(self, one, other):
        if one.passage != other.passage or other.is_document_only:
            return False
        if {one.source.style.text, other.source.style.text} != {"full"} and (one.text or other.text):
            return False  # A label belongs to the text that it judged.
        if self.knows_text(one) and self.knows_text(other):
            return self.can_compare_documents(one, other)
        return one.has_same_ids(other) and self.chunkings.are_one(one.source, other.source)


def _name_in_id(mention):
    return mention.chunk_id.rpartition("#")[0] if mention.chunk_id else ""


def _stated_name(mention):
    return mention.doc_id or _name_in_id(mention) or None

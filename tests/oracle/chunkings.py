"""What the files tell about whose chunk ids are whose, and the mixes in which they mislead any reader."""

from functools import cache
from itertools import combinations, permutations

_WITHOUT_DOCUMENTS = ("chunk-list", "chunk", "chunk+text")


class Chunkings:
    def __init__(self, files):
        self.files = files
        self.witnesses, self.is_clear = cache(self._witnesses), cache(self._is_clear)
        self.are_one = cache(self._are_one)
        named = [
            s
            for s in files.sources
            if s.has_text and s.meets(files.gold) and s.chunking == files.gold.chunking
        ]
        # The run or corpus that the owner names as the gold's chunking.
        self.named_by_owner = named[-1] if files.mix.set_chunking and named else None

    def rivals(self, source):
        """The sources that use some of its ids for another chunking."""
        return [s for s in self.files.sources if s.chunking != source.chunking and s.meets(source)]

    def _witnesses(self, source):
        """The sources whose text a reader takes its ids to mean. Several may disagree."""
        files = self.files
        met = [other for other in files.sources if other.has_text and other.meets(source)]
        if source is files.gold:
            if self.named_by_owner:
                return [self.named_by_owner]
            return self.witnesses(files.runs[0]) if files.mix.gold_in_run and files.runs[0].by_id else met
        if source.has_text:
            return [source]
        same_index = [s for s in met if files.mix.index_version and s.style and s.chunking == source.chunking]
        return same_index or [other for other in met if other is source.corpus] or met

    def _is_clear(self, source):
        """Its ids can mean only their own chunking."""
        if not self.rivals(source):
            return True
        return {witness.chunking for witness in self.witnesses(source)} == {source.chunking}

    def _are_one(self, one, other):
        """The files show that both use the ids of one chunking."""
        if one.chunking != other.chunking or not (self.is_clear(one) and self.is_clear(other)):
            return False
        between = (s for s in self.files.sources if s.chunking == one.chunking and self.is_clear(s))
        return one is other or one.meets(other) or any(s.meets(one) and s.meets(other) for s in between)

    def why_misleading(self):
        """Why the files are just as true of a world with other numbers, if they are."""
        files = self.files
        if self._ids_matter():
            for source in files.sources:
                witnessed = {witness.chunking for witness in self.witnesses(source)}
                if self.rivals(source) and source.chunking not in witnessed:
                    return "ids are shared with another chunking, and no text shows their own"
            for one, other in combinations(files.sources, 2):
                if other not in self.rivals(one):
                    continue
                if one.has_text and other.has_text and not _contradict(one, other):
                    return "two chunkings share ids, and their texts never contradict"
                if _share_labels_blindly(one, other):
                    return "labelled runs of ids reuse them, with no corpus of their own"
        if files.mix.gold == "misnamed":
            met = [source for source in files.sources if source.meets(files.gold)]
            if met and all(source.style and source.style.row in _WITHOUT_DOCUMENTS for source in met):
                return "chunk ids pass for document ids in every file"
        if self._footer_passes_for_one_document():
            return "a shared footer seems to belong to one document"
        return None

    def _ids_matter(self):
        files = self.files
        if files.gold.by_id or files.has_labels or files.mix.ids == "reused-global":
            return True
        # Otherwise ids only look up text, which a hash gets right, and which gold documents do not need.
        return files.mix.ids != "hash" and files.mix.gold != "documents"

    def _footer_passes_for_one_document(self):
        mentions = [m for source in self.files.sources[1:] for m in source.mentions if m.passage.has_footer]
        for footer in {m.passage.text for m in mentions if m.passage.is_footer}:
            alone = [m for m in mentions if m.passage.text == footer and not m.is_document_only]
            shown = [m for m in mentions if m.doc_id and (m in alone or footer in (m.text or ""))]
            if any(a.source is b.source and a.doc_id != b.doc_id for a, b in combinations(shown, 2)):
                continue
            for row in alone:
                others = [m for m in shown if m.passage.document is not row.passage.document]
                if any(not row.doc_id or ("/" in row.doc_id) != ("/" in m.doc_id) for m in others):
                    return True
        return False


def _contradict(one, other):
    """One id has two texts that start differently, or a chunk of one lies inside another of the other."""
    for key in one.by_id.keys() & other.by_id.keys():
        a, b = one.by_id[key], other.by_id[key]
        if a.has_same_ids(b) and a.passage.sentences[0] != b.passage.sentences[0]:
            return True
    return any(
        inner.has_full_text and outer.chunk_id != inner.chunk_id and inner.text in outer.text
        for small, large in permutations((one, other))
        for inner in small.by_id.values()
        for outer in large.by_id.values()
        if outer.passage.holds(inner.passage) and outer.passage != inner.passage
    )


def _share_labels_blindly(one, other):
    if not (one.style and other.style) or one.has_text or other.has_text:
        return False
    has_own_corpora = one.corpus is not other.corpus and all(run.meets(run.corpus) for run in (one, other))
    return not has_own_corpora and {one.style.review, other.style.review} != {"none"}

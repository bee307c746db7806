"""Gold that is gone from its document."""

from annotator.model.catalog import Catalog
from annotator.review.gold_entries import GoldEntry
from annotator.text.masking import PLACEHOLDER
from annotator.text.quotes import Quote
from annotator.text.wordings import hold_the_words, uncut


def is_stale(entry: GoldEntry, catalog: Catalog, taken_from: str | None) -> bool:
    """For an entry whose document is in the corpus. It was `taken_from` that version of the corpus, if from any.

    A run may add a title to its chunks, or tidy them. So a whole chunk is stale only if a corpus once held it.
    """
    name = entry.doc_id or ""
    if _stands_in(entry, catalog.texts[name]):
        return False
    if entry.is_quote:
        is_of_this_corpus = bool(taken_from) and taken_from == catalog.corpus_version
        return not (is_of_this_corpus or hold_the_words(catalog.texts[name], entry.text))
    is_of_unknown_corpus = taken_from is not None and taken_from not in catalog.known_versions
    return is_of_unknown_corpus or _stands_in(entry, catalog.former_texts.get(name, []))


def _stands_in(entry: GoldEntry, chunks: list[str]) -> bool:
    parts = PLACEHOLDER.split(uncut(entry.text))
    if len(parts) == 1:
        return Quote(parts[0], entry.record.before, entry.record.after).stands_in(chunks)
    return all(Quote(part).stands_in(chunks) for part in parts if part.strip())

"""Which documents hold a text, going by every passage and quote whose document is known."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import batched

lazy from ahocorasick_rs import AhoCorasick

from annotator.store.database import Database, json_list, listed
from annotator.store.spool import Spool
from annotator.text.forms import squeeze
from annotator.text.quotes import TELLING_LENGTH, Quote
from annotator.text.wordings import uncut

# Characters. Three such pieces of a text lead to the documents that may hold all of it.
_PROBE = 16
# A piece that more documents hold, such as a footer, leads nowhere.
_MOST_DOCUMENTS = 200
# Texts at a time, which bounds the memory.
_BATCH = 30_000
# A text this long that equals a chunk is that chunk, so it needs no search.
_LONG = 200

_NAMED = "(SELECT DISTINCT doc, wording FROM mention WHERE doc IS NOT NULL AND wording IS NOT NULL)"


def _texts(wordings: str) -> str:
    return f"""SELECT wording, text FROM passages WHERE wording IN ({wordings})
        UNION ALL SELECT wording, quote FROM mention WHERE quote > '' AND wording IN ({wordings})"""


def find_holders(db: Database, where: str) -> None:
    """Fills `data.text_holders` for these mentions. Its rows are kept until new text of a known document comes."""
    db.execute(
        f"CREATE OR REPLACE TEMP TABLE sought AS SELECT DISTINCT wording FROM mention WHERE wording > 0 AND ({where})"
    )
    if not db.value("SELECT count(*) FROM sought"):
        return
    searched = db.value(f"SELECT bit_xor(hash(doc, wording)) FROM {_NAMED}")
    db.execute("DELETE FROM data.text_holders WHERE searched IS DISTINCT FROM ?", [searched])
    if searched is None:
        return
    db.execute(
        f"""DELETE FROM sought WHERE wording IN (SELECT wording FROM data.text_holders);
        INSERT INTO data.text_holders
        SELECT wording, list(DISTINCT doc), {searched} FROM {_NAMED} WHERE wording IN
            (SELECT wording FROM ({_texts("FROM sought")}) WHERE length(text) >= {_LONG})
            AND wording IN (SELECT wording FROM mention WHERE doc IS NULL) GROUP BY wording;
        DELETE FROM sought WHERE wording IN (SELECT wording FROM data.text_holders)"""
    )
    spool = Spool(db, "data.text_holders")
    for wordings in batched((wording for (wording,) in db.rows("FROM sought")), _BATCH, strict=False):
        rows = db.rows(_texts(f"FROM {listed('$1', 'UBIGINT')}"), [json_list(wordings)])
        for wording, doc_ids in _search(db, {wording: squeeze(uncut(text)) for wording, text in rows}):
            spool.add({"wording": wording, "doc_ids": doc_ids, "searched": searched})
    spool.load()


def _named_texts(db: Database, doc_ids: list[str] | None = None) -> Iterator[tuple[str, str]]:
    among = "doc IS NOT NULL" if doc_ids is None else f"doc IN {listed('$1')}"
    sql = f"""SELECT doc, text FROM passages
        JOIN (SELECT DISTINCT doc, passage AS id FROM mention WHERE {among} AND wording > 0) USING (id)
        UNION ALL SELECT doc, quote FROM mention WHERE {among} AND quote > ''"""
    return (
        (doc_id, squeeze(text))
        for doc_id, text in db.each_row(sql, [] if doc_ids is None else [json_list(doc_ids)])
    )


def _probes(text: str) -> set[str]:
    last = max(0, len(text) - _PROBE)
    return (
        {text[start : start + _PROBE] for start in (0, last // 2, last)}
        if len(text) >= TELLING_LENGTH
        else set()
    )


def _search(db: Database, texts: dict[int, str]) -> Iterator[tuple[int, list[str]]]:
    """A text may lie across several chunks of its document."""
    holding = _documents_holding(db, list({probe for text in texts.values() for probe in _probes(text)}))
    for part in batched(texts.items(), 2000, strict=False):
        candidates = {
            wording: min(filter(None, map(holding.get, _probes(text))), key=len, default=set())
            for wording, text in part
        }
        candidates = {
            wording: found for wording, found in candidates.items() if len(found) <= _MOST_DOCUMENTS
        }
        chunks: dict[str, list[str]] = defaultdict(list)
        for doc_id, chunk in _named_texts(db, list(set().union(*candidates.values()))):
            chunks[doc_id].append(chunk)
        for wording, text in part:
            quote = Quote(text)
            yield (
                wording,
                [doc_id for doc_id in candidates.get(wording, ()) if quote.stands_in(chunks[doc_id])],
            )


def _documents_holding(db: Database, probes: list[str]) -> dict[str, set[str]]:
    holding: dict[str, set[str]] = defaultdict(set)
    automaton = AhoCorasick(probes, store_patterns=False)
    for doc_id, text in _named_texts(db):
        for index, _, _ in automaton.find_matches_as_indexes(text, overlapping=True):
            if len(found := holding[probes[index]]) <= _MOST_DOCUMENTS:
                found.add(doc_id)
    return holding

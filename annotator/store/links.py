"""Reading what `store.linking` has worked out."""

from collections.abc import Collection, Iterable
from functools import cache

from annotator.model.catalog import Catalog, Source
from annotator.model.passages import GOLD, Chunking, Document, Link
from annotator.model.runs import Chunk
from annotator.store.corpus import stored_passage
from annotator.store.database import Database, json_list, listed


def sources(db: Database) -> dict[int, Source]:
    return {
        id_: Source(
            naming, None if chunking is None else Chunking(chunking, ids_repeat, is_ambiguous), has_gaps
        )
        for id_, naming, chunking, ids_repeat, is_ambiguous, has_gaps in db.rows("FROM data.sources")
    }


def _passages(db: Database, ids: Iterable[int | None]) -> dict[int | None, Chunk]:
    wanted = set(ids) - {None}
    rows = db.rows("SELECT id, details, text FROM passages_with(?)", [json_list(wanted)]) if wanted else []
    return {id_: stored_passage(details, text) for id_, details, text in rows}


def row_links(db: Database, run_id: int, mentions: Collection[int]) -> dict[int, Link]:
    rows = db.rows(
        f"""SELECT mention, doc_ids, chunk_id, passages, nearest, is_certain, whole_document FROM data.links
        WHERE source = ? AND mention IN {listed(of="BIGINT")}""",
        [run_id, json_list(mentions)],
    )
    known = _passages(db, (id_ for _, _, _, ids, _, _, whole in rows for id_ in (*ids, whole)))
    return {
        mention: Link(doc_ids, chunk_id, [known[id_] for id_ in ids], nearest, is_certain, known.get(whole))
        for mention, doc_ids, chunk_id, ids, nearest, is_certain, whole in rows
    }


def add_gold_links(db: Database, catalog: Catalog, question_ids: Collection[str]) -> set[str]:
    """Returns the questions that have any."""
    rows = db.rows(
        f"""SELECT (question_id, doc_id, chunk_id, quote_hash), source,
            doc_ids, linked_id, passages, nearest, is_certain
        FROM data.gold_links WHERE question_id IN {listed()}""",
        [json_list(question_ids)],
    )
    known = _passages(db, (id_ for row in rows for id_ in row[4]))
    for mention, source, doc_ids, chunk_id, ids, nearest, is_certain in rows:
        link = Link(doc_ids, chunk_id, [known[id_] for id_ in ids], nearest, is_certain)
        catalog.gold_links[mention] = link, catalog.chunking_of(source)
    return {mention[0] for mention, *_ in rows}


def add_documents(db: Database, catalog: Catalog, names: Collection[str | None]) -> None:
    @cache
    def known_to(ids: tuple[int, ...]) -> tuple[frozenset[int], frozenset[int]]:
        namings = (catalog.sources[id_].naming for id_ in ids)
        return frozenset(ids) - {GOLD}, frozenset(naming for naming in namings if naming is not None)

    sql = f"SELECT name, document, sources FROM data.documents WHERE name IN {listed()}"
    for name, document, ids in db.rows(sql, [json_list(names)]) if names else ():
        catalog.documents[name] = catalog.documents[document] = Document(document, *known_to(tuple(ids)))
    namings = {id_: source.naming for id_, source in catalog.sources.items() if source.naming is not None}
    usual = frozenset(naming for id_, naming in namings.items() if id_ != GOLD) or frozenset(namings.values())
    if len(usual) == 1:
        catalog.unlisted = Document("", frozenset([GOLD] if catalog.has_plain_names else []), usual)

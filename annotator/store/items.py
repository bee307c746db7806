"""Loading items: questions with their edits, responses with their texts."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence

from annotator.model.catalog import Catalog, Source
from annotator.model.edits import Edit, edited
from annotator.model.items import NO_RUN, Item
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.questions import Question
from annotator.model.runs import Response, Run
from annotator.store.corpus import chunk_access
from annotator.store.database import Database, json_list, listed
from annotator.store.links import row_links, sources
from annotator.store.settings import cause_book

_NO_CATALOG, _NO_RESPONSE = Catalog(), Response()


def load_items(
    db: Database,
    run: Run,
    ids: Sequence[str],
    needs_text: Callable[[Item], bool] = lambda _: True,
    shows_edit: Callable[[Edit], bool] = lambda _: True,
    catalog: Catalog | None = None,
) -> list[Item]:
    """In the order of `ids`, without those that the run did not answer. NO_RUN gives the questions alone.

    This is enough to show and label them. `review.loading` adds what their gold needs.
    """
    wanted = json_list(ids)
    items = {
        id_: Item(
            Question.model_validate_json(body),
            key,
            _NO_CATALOG,
            NO_RUN,
            _NO_RESPONSE,
            "candidate" if batch else "accepted",
        )
        for id_, key, body, batch in db.rows(
            f"SELECT id, key, body, batch FROM data.questions WHERE id IN {listed()} AND is_visible(id)",
            [wanted],
        )
    }
    for id_, edits in edits_of(db, ids).items():
        if id_ in items:
            items[id_] = edited(items[id_], filter(shows_edit, edits))
    catalog = catalog or new_catalog(db)
    for item in items.values():
        item.catalog = catalog
    if run is not NO_RUN:
        _add_responses(db, run, items, catalog, needs_text)
        rows = (row for item in items.values() if item.question.access_groups for row in item.chunks)
        if catalog.corpus_version and (doc_ids := {row.doc_id for row in rows if row.doc_id}):
            catalog.access |= chunk_access(db, doc_ids)
    return [items[id_] for id_ in ids if id_ in items and items[id_].run is run]


def edits_of(db: Database, ids: Sequence[str]) -> dict[str, list[Edit]]:
    edits: dict[str, list[Edit]] = defaultdict(list)
    sql = f"SELECT {', '.join(Edit._fields)} FROM labels.edits WHERE question_id IN {listed()} ORDER BY seq"
    for edit in map(Edit._make, db.rows(sql, [json_list(ids)])):
        edits[edit.question_id].append(edit._replace(value=json.loads(edit.value or "null")))
    return edits


def _add_responses(
    db: Database, run: Run, items: dict[str, Item], catalog: Catalog, needs_text: Callable[[Item], bool]
) -> None:
    answered: list[tuple[Item, list[int]]] = []
    for id_, body, text_ids in db.rows(
        f"""SELECT question_id, body, text_ids FROM data.responses WHERE rowid IN
        (SELECT rowid FROM data.responses WHERE run_id = ? AND question_id IN {listed()})""",
        [run.id, json_list(items)],
    ):
        item = items[id_]
        item.run, item.response = run, Response.model_validate_json(body)
        answered.append((item, text_ids))
    if catalog.sources.get(run.id, Source()).has_gaps:
        links = row_links(db, run.id, {id_ for _, text_ids in answered for id_ in text_ids})
        for item, text_ids in answered:
            item.links = {row: links[id_] for row, id_ in enumerate(text_ids) if id_ in links}
    to_fill = [(item.response, text_ids) for item, text_ids in answered if needs_text(item)]
    if not to_fill:
        return
    sql = f"""SELECT id, text FROM data.texts WHERE rowid IN
        (SELECT rowid FROM data.texts WHERE id IN {listed(of="BIGINT")})"""
    texts = dict(db.rows(sql, [json_list({id_ for _, text_ids in to_fill for id_ in text_ids})]))
    for response, text_ids in to_fill:
        for chunk, text_id in zip(response.retrieved, text_ids, strict=True):
            chunk.__dict__["text"] = texts[text_id]  # pydantic's own assignment is ten times slower


def new_catalog(db: Database) -> Catalog:
    [(version, former, is_plain)] = db.rows(
        "SELECT corpus_version, former_versions, has_plain_names FROM data.project"
    )
    catalog = Catalog(version, {version, *former}, sources(db), bool(is_plain), causes=cause_book(db))
    for key, name, id_, fingerprint in db.rows(
        "SELECT key, run_names.name, id, runs.fingerprint FROM run_names LEFT JOIN data.runs USING (key)"
    ):
        catalog.run_names[key] = name
        if id_:
            catalog.run_ids[key], catalog.run_fingerprints[key] = id_, fingerprint
    return catalog


def unknown_question(question_id: str) -> AnnotatorError:
    return AnnotatorError("There is no question {id}.", id=quoted(question_id))

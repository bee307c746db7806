"""Loading items: questions with their edits, responses with their texts."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence

from annotator.model.catalog import Catalog
from annotator.model.edits import Edit, edited
from annotator.model.items import NO_RUN, Item
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.questions import Question
from annotator.model.runs import Response, Run
from annotator.store.corpus import corpus_version, look_up
from annotator.store.database import Database, json_list, listed
from annotator.store.settings import cause_book

_NO_CATALOG, _NO_RESPONSE = Catalog(), Response()


def load_items(
    db: Database,
    run: Run,
    ids: Sequence[str],
    needs_text: Callable[[Item], bool] = lambda _: True,
    shows_edit: Callable[[Edit], bool] = lambda _: True,
) -> list[Item]:
    """In the order of `ids`, without those that the run did not answer. NO_RUN gives the questions alone."""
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
    if run is not NO_RUN:
        _add_responses(db, run, items, wanted, needs_text)
    found = [items[id_] for id_ in ids if id_ in items and items[id_].run is run]
    _add_catalog(db, found)
    return found


def edits_of(db: Database, ids: Sequence[str]) -> dict[str, list[Edit]]:
    edits: dict[str, list[Edit]] = defaultdict(list)
    sql = f"SELECT {', '.join(Edit._fields)} FROM labels.edits WHERE question_id IN {listed()} ORDER BY seq"
    for edit in map(Edit._make, db.rows(sql, [json_list(ids)])):
        edits[edit.question_id].append(edit._replace(value=json.loads(edit.value or "null")))
    return edits


def _add_responses(
    db: Database, run: Run, items: dict[str, Item], wanted: str, needs_text: Callable[[Item], bool]
) -> None:
    to_fill: list[tuple[Response, list[int]]] = []
    for id_, body, text_ids in db.rows(
        f"""SELECT question_id, body, text_ids FROM data.responses WHERE rowid IN
        (SELECT rowid FROM data.responses WHERE run_id = ? AND question_id IN {listed()})""",
        [run.id, wanted],
    ):
        if item := items.get(id_):
            item.run, item.response = run, Response.model_validate_json(body)
            if needs_text(item):
                to_fill.append((item.response, text_ids))
    if not to_fill:
        return
    sql = f"""SELECT id, text FROM data.texts WHERE rowid IN
        (SELECT rowid FROM data.texts WHERE id IN {listed(of="BIGINT")})"""
    texts = dict(db.rows(sql, [json_list({id_ for _, text_ids in to_fill for id_ in text_ids})]))
    for response, text_ids in to_fill:
        for chunk, text_id in zip(response.retrieved, text_ids, strict=True):
            chunk.__dict__["text"] = texts[text_id]  # pydantic's own assignment is ten times slower


def _add_catalog(db: Database, items: list[Item]) -> None:
    version = corpus_version(db)
    names: set[str] = set()
    gold_chunks: set[str] = set()
    for item in items:
        question = item.question
        gold_chunks.update(question.relevant_chunk_ids)
        gold_chunks.update(e.chunk_id for e in question.evidence if e.chunk_id and not e.doc_id)
        if version:
            names.update(question.relevant_doc_ids, question.grades)
            names.update(e.doc_id for e in question.evidence if e.doc_id)
            for row in item.response.retrieved:
                if not (row.doc_id and row.text) or question.access_groups:
                    names.update((row.chunk_id, row.document))
    catalog = look_up(db, version, names | gold_chunks, gold_chunks)
    catalog.causes = cause_book(db)
    runs = db.rows("SELECT key, name, fingerprint FROM run_names")
    catalog.run_names = {key: name for key, name, _ in runs}
    catalog.run_fingerprints = {key: fingerprint for key, _, fingerprint in runs if fingerprint}
    for item in items:
        item.catalog = catalog


def unknown_question(question_id: str) -> AnnotatorError:
    return AnnotatorError("There is no question {id}.", id=quoted(question_id))

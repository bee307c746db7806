"""Every wording that the project has of some documents, past or present, ready to be looked for in other texts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from operator import itemgetter

from annotator.model.access import Restrictions
from annotator.store.database import Database, json_list, listed
from annotator.text.copies import ProtectedText, Wording

_NAMES = listed("$names")
# Each query gives a document's name, a number for one of its wordings, a title or a quote, and a passage.
_CURRENT = (
    """SELECT doc_id, 0, details ->> 'title', text FROM data.corpus WHERE {where} ORDER BY doc_id, number"""
)
_FORMER = f"""SELECT doc_id, edition, details ->> 'title', text FROM data.former_corpus
    WHERE doc_id IN {_NAMES} ORDER BY doc_id, edition, number"""
# A retrieved text is from the document that it names, or else from the one that it is linked to.
_TEXTS = """(SELECT texts.* REPLACE (coalesce(doc_id, linked) AS doc_id) FROM data.texts LEFT JOIN (
    SELECT mention AS id, min(doc_ids[1]) AS linked FROM data.links WHERE len(doc_ids) = 1
    GROUP BY mention HAVING min(doc_ids[1]) = max(doc_ids[1])) USING (id))"""
_RETRIEVED = f"""SELECT coalesce(doc_id, chunk_id) AS name, id, title, text FROM {_TEXTS}
    ANTI JOIN data.corpus USING (doc_id, wording) WHERE name IN {_NAMES} AND (text > '' OR title > '')"""
_DROPPED = f"""SELECT name, row_number() OVER (), title, text FROM (
    SELECT DISTINCT coalesce(row ->> 'doc_id', row ->> 'chunk_id') AS name, row ->> 'title' AS title,
        row ->> 'text' AS text
    FROM (SELECT unnest(body -> '$.dropped_by_rerank[*]') AS row FROM data.responses
        WHERE contains(body, '"dropped_by_rerank":[{{'))
    WHERE name IN {_NAMES})"""
_KEPT = f"""SELECT doc_id, row_number() OVER (), title, text
    FROM (SELECT DISTINCT doc_id, title, text FROM data.kept_wordings WHERE doc_id IN {_NAMES})"""
_QUOTED = f"""SELECT doc_id, row_number() OVER (), quote, NULL FROM (
    SELECT doc_id, quote FROM gold_mentions UNION SELECT doc_id, quote FROM labels.label_history
    UNION SELECT value ->> 'doc_id', value ->> 'quote' FROM labels.edits WHERE field = 'evidence')
    WHERE doc_id IN {_NAMES} AND quote > ''"""
_OF_OTHER_DOCUMENTS = f"""SELECT coalesce(document, doc_id) AS own, 0, NULL, text FROM (
        SELECT doc_id, wording, text, id FROM {_TEXTS}
        UNION ALL SELECT doc_id, wording, text, number FROM data.former_corpus
    ) ANTI JOIN data.corpus USING (wording) LEFT JOIN data.documents ON name = doc_id
    WHERE doc_id NOT IN {_NAMES} AND text > '' ORDER BY own, id"""


def keep_wordings(db: Database, run_id: int, documents: Collection[str]) -> None:
    """Call it before the run is deleted. Each wording is kept under every name of its document."""
    db.execute(
        f"""INSERT INTO data.kept_wordings
        WITH own AS (FROM data.responses WHERE run_id = $run), rows AS (
            SELECT question_id, coalesce(doc_id, chunk_id) AS name, title, text
            FROM (SELECT question_id, unnest(text_ids) AS id FROM own) JOIN {_TEXTS} USING (id)
            ANTI JOIN data.corpus USING (doc_id, wording)
            UNION SELECT question_id, coalesce(row ->> 'doc_id', row ->> 'chunk_id'), row ->> 'title', row ->> 'text'
            FROM (SELECT question_id, unnest(body -> '$.dropped_by_rerank[*]') AS row FROM own))
        SELECT DISTINCT coalesce(alias.name, rows.name), title, text, runs.key, question_id, runs.time
        FROM rows LEFT JOIN data.documents AS given ON given.name = rows.name
        LEFT JOIN data.documents AS alias ON alias.document = given.document JOIN data.runs ON runs.id = $run
        WHERE rows.name IN {_NAMES} AND (text > '' OR title > '')""",
        {"run": run_id, "names": json_list(documents)},
    )


def protected_text(db: Database, documents: Mapping[str, Restrictions]) -> ProtectedText[Restrictions]:
    """What the rest of the corpus holds is not protected."""
    given = {"names": json_list(documents)}

    def read(sql: str, is_current: bool = False) -> Iterator[tuple[str, Wording]]:
        for (name, _), rows in groupby(db.stream(sql, given), itemgetter(0, 1)):
            _, _, titles, texts = zip(*rows, strict=True)
            excerpts = [title for title in dict.fromkeys(titles) if title]
            yield name, Wording([text for text in texts if text], excerpts, is_current)

    def public() -> Iterator[Wording]:
        return (wording for _, wording in read(_CURRENT.format(where=f"doc_id NOT IN {_NAMES}")))

    def others() -> Iterator[Wording]:
        if earlier:  # Only the corpus can show its own text to be public.
            yield from (wording for _, wording in read(_OF_OTHER_DOCUMENTS))

    current = read(_CURRENT.format(where=f"doc_id IN {_NAMES}"), is_current=True)
    earlier = [pair for sql in (_FORMER, _RETRIEVED, _DROPPED, _KEPT, _QUOTED) for pair in read(sql)]
    wordings: dict[Restrictions, list[Wording]] = defaultdict(list)
    for name, wording in (*current, *earlier):
        wordings[documents[name]].append(wording)
    return ProtectedText(wordings, public, others)

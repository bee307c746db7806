"""What each chunk id stands for, within its chunking."""

from collections.abc import Iterator

from annotator.model.chunkings import Placement, place_sources
from annotator.model.passages import CORPUS, Chunking
from annotator.model.runs import Run
from annotator.store.database import Database, json_list
from annotator.store.linking.mentions import ID_IS_NUMBER, find_repeating
from annotator.store.linking.testimony import meant_by_gold, testimony
from annotator.store.runs import list_runs

# A gold id such as 3, beside one gold document, is that document's chunk.
_WITHIN_LISTED = f"""
    UPDATE mention SET doc = document FROM new_documents
    WHERE doc IS NULL AND id > '' AND len(listed_docs) = 1 AND name = listed_docs[1]
        AND ({ID_IS_NUMBER} OR id IN (SELECT id FROM mention WHERE source IN (FROM repeating)))"""

# Each mention that lacks something, or whose id has other wordings, with what its chunking has under that id.
# A purged passage of the corpus has no wording, and is still what the id stands for.
_WITNESSED = f"""
    CREATE OR REPLACE TEMP TABLE witnessed AS
    WITH asking AS (
        FROM mention WHERE id > '' AND name_source IS DISTINCT FROM {CORPUS} AND (wording IS NULL OR doc_id IS NULL
            OR (doc, id) IN (SELECT (doc, id) FROM mention GROUP BY doc, id HAVING min(wording) < max(wording)))
    ), found AS (
        SELECT m.number, candidate, must_agree, nearness, other, w.doc, w.wording,
            if(w.wording > 0 OR w.name_source = {CORPUS}, w.passage, NULL) AS passage,
            m.wording IS NULL OR m.wording <> w.wording OR (m.doc_id IS NULL AND other < 0) AS adds_wording
        FROM asking m JOIN witness USING (source)
        JOIN (SELECT *, unnest([doc, '']) AS scope FROM mention WHERE id IN (SELECT id FROM asking)) w
            ON w.source = other AND w.id = m.id AND w.scope = if(repeats, m.doc, '')
        WHERE coalesce(m.doc = w.doc, true)
    ), ranked AS (
        SELECT *, passage IS NOT NULL AND adds_wording AND row_number() OVER
                (PARTITION BY number, wording, passage IS NULL ORDER BY nearness, other, passage) = 1 AS is_wording,
            nearness = min(nearness) FILTER (passage IS NOT NULL) OVER (PARTITION BY number) AS is_nearest
        FROM found
    )
    SELECT number, if(min(doc) = max(doc), min(doc), NULL) AS found_doc,
        count(DISTINCT candidate) FILTER (passage IS NOT NULL) >= max(must_agree) AS is_certain,
        list(passage ORDER BY nearness, other, passage) FILTER (is_wording) AS passages,
        count(*) FILTER (is_wording AND is_nearest) AS nearest
    FROM ranked GROUP BY number"""

_LINKED = """
    SELECT *, CASE WHEN doc > '' THEN [doc] WHEN found_doc > '' AND is_certain THEN [found_doc]
        ELSE coalesce(possible_docs, []) END AS doc_ids
    FROM mention LEFT JOIN witnessed USING (number)"""

# A row of only a document's id is the one chunk of that document, if a corpus of chunks has just one.
_LINKS = f"""
    CREATE OR REPLACE TEMP TABLE new_links AS
    SELECT m.source, m.passage AS mention, doc_ids, m.id AS chunk_id,
        CASE WHEN m.id IS NULL AND sole.id <> sole.doc THEN [sole.passage] ELSE coalesce(passages, []) END AS passages,
        coalesce(nearest, 1) AS nearest, coalesce(is_certain, true) AS is_certain,
        if(m.id IS NULL AND sole.id <> sole.doc, NULL, sole.passage) AS whole_document
    FROM ({_LINKED}) m JOIN data.runs ON runs.id = m.source
    LEFT JOIN (FROM mention WHERE is_sole) sole ON sole.source = -greatest(corpus_edition, 1)
        AND sole.doc = if(m.wording IS NULL AND passages IS NULL AND len(doc_ids) = 1, doc_ids[1], NULL)
    WHERE m.doc_id IS DISTINCT FROM doc_ids[1] OR m.id IS DISTINCT FROM m.given_id OR passages IS NOT NULL
        OR sole.passage IS NOT NULL;

    CREATE OR REPLACE TEMP TABLE new_gold_links AS
    SELECT DISTINCT question_id, doc_id, chunk_id, md5(coalesce(quote, '')) AS quote_hash,
        source, doc_ids, id AS linked_id,
        coalesce(passages, []) AS passages, coalesce(nearest, 0) AS nearest, coalesce(is_certain, true) AS is_certain
    FROM ({_LINKED}) WHERE question_id IS NOT NULL AND (id > '' OR doc_id IS DISTINCT FROM doc_ids[1])"""


def identify(db: Database, namings: dict[int, int]) -> dict[int, Chunking]:
    """Fills the new links, and returns the chunking of each source that has chunk ids."""
    find_repeating(db)
    if db.value(_WITHIN_LISTED):
        find_repeating(db)
    repeating, runs = {source for (source,) in db.rows("FROM repeating")}, list_runs(db)
    placements = place_sources(testimony(db, runs, namings, repeating))
    # A chunking's ids repeat if those of any source in it do.
    repeats = {
        source: not repeating.isdisjoint(placement.members.union(*placement.candidates))
        for source, placement in placements.items()
    }
    db.execute(
        """CREATE OR REPLACE TEMP TABLE witness AS SELECT unnest(from_json(?, '[{
            "source": "INTEGER", "other": "INTEGER", "candidate": "INTEGER", "must_agree": "INTEGER",
            "nearness": "INTEGER", "repeats": "BOOLEAN"}]'), max_depth := 2)""",
        [json_list(row | {"repeats": repeats[row["source"]]} for row in _witnesses(db, runs, placements))],
    )
    db.execute(_WITNESSED)
    db.execute(_LINKS)
    return {
        # A chunking is named after a run or the corpus where it can be, since the gold's numbers are not stable.
        source: Chunking(min(sorted(placement.members), key=abs), repeats[source], bool(placement.candidates))
        for source, placement in placements.items()
    }


def _witnesses(db: Database, runs: list[Run], placements: dict[int, Placement]) -> Iterator[dict[str, int]]:
    """For each source, those that can say what its ids stand for: itself, its corpus, its index_version, the rest."""
    by_id, meant = {run.id: run for run in runs}, meant_by_gold(db)

    def nearness(source: int, other: int) -> int:
        if other == (source := meant.get(source, source)):
            return 0
        if (run := by_id.get(source)) and other == -max(run.corpus_edition, 1):
            return 1
        return (
            2
            if run
            and run.index_version
            and other in by_id
            and by_id[other].index_version == run.index_version
            else 3
        )

    for source, placement in placements.items():
        candidates = placement.candidates or (placement.members,)
        must_agree = len(candidates) if placement.may_reuse_ids else 0
        for candidate, members in enumerate(candidates):
            for other in members:
                near = 0 if placement.candidates else nearness(source, other)
                yield {
                    "source": source,
                    "other": other,
                    "candidate": candidate,
                    "must_agree": must_agree,
                    "nearness": near,
                }

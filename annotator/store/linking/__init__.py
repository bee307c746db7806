"""Links each mention of a passage, in a run or in the gold, to what the other files know of it.

The links follow from the files alone, so they are worked out afresh after each import, and its order decides nothing.
The steps fill in one temporary table, `mention`, which `mentions.py` describes.
"""

from annotator.model.passages import CORPUS, GOLD, Chunking
from annotator.store.database import Database
from annotator.store.linking import chunk_ids, documents, mentions

# Stored links are rebuilt when a project was linked under another number.
RULES = 1

_TABLES = ("sources", "documents", "links", "gold_links")
# Temporary tables go with the cursor of their transaction.
_START = "".join(
    f"CREATE OR REPLACE TEMP TABLE new_{table} AS FROM data.{table} LIMIT 0;" for table in _TABLES
) + (
    """CREATE OR REPLACE TEMP TABLE given_gold AS FROM gold_mentions;
    CREATE OR REPLACE TEMP TABLE incomplete (source INTEGER)"""
)


def link_if_outdated(db: Database) -> None:
    """For a project that was just migrated, or that an earlier release linked."""
    if db.value("SELECT link_rules FROM data.project") != RULES:
        with db.transaction():
            if db.value("SELECT count(*) FROM data.imports"):
                relink(db)
            db.execute("UPDATE data.project SET link_rules = ?", [RULES])


def relink(db: Database) -> bool:
    """Call it inside a transaction on the data file. Returns whether it changed any link of the earlier files."""
    db.execute(_START)
    names = documents.list_names(db, mentions.NAMES_AS_GIVEN)
    if names.are_doubtful or mentions.lack_anything(db):
        mentions.gather(db)
        mentions.read_bare_ids(db)
        names = documents.identify(db)
        chunkings = chunk_ids.identify(db, names.namings)
    else:  # Every row says what it is, so there is nothing to link.
        chunkings = {}
    _describe_sources(db, names.namings, chunkings)
    db.execute("UPDATE data.project SET has_plain_names = ?", [names.are_plain])
    before, after = (db.value(_CHECKSUM.format(prefix=prefix)) for prefix in ("data.", "new_"))
    for table in _TABLES:
        db.execute(f"DELETE FROM data.{table}; INSERT INTO data.{table} BY NAME FROM new_{table}")
    return bool(before != after)


def _describe_sources(db: Database, namings: dict[int, int], chunkings: dict[int, Chunking]) -> None:
    with_gaps = dict(
        db.rows(
            """SELECT id, id IN (SELECT source FROM new_links) OR id IN (FROM incomplete)
                OR id IN (SELECT run_id FROM data.responses
                    WHERE contains(body, '"before_corpus"') OR contains(body, '"full_text"')) FROM data.runs"""
        )
    )
    rows = []
    for source in {GOLD, CORPUS, *chunkings, *with_gaps}:
        id_, ids_repeat, is_ambiguous = chunkings.get(source, (None, False, False))
        chunking = {"chunking": id_, "ids_repeat": ids_repeat, "is_ambiguous": is_ambiguous}
        rows.append(
            {
                "id": source,
                "naming": namings.get(source),
                **chunking,
                "has_gaps": with_gaps.get(source, False),
            }
        )
    db.insert("new_sources", rows)


# Of what the derived scores rest on, but for the links of gold chunks, whose scores every import drops.
_CHECKSUM = """SELECT bit_xor(part) FROM (
    SELECT hash(l) AS part FROM {prefix}links l WHERE source IN (SELECT id FROM data.sources)
    UNION ALL SELECT hash(s) FROM {prefix}sources s WHERE id > 0 AND id IN (SELECT id FROM data.sources)
    UNION ALL SELECT hash(name, document) FROM {prefix}documents WHERE name <> document
    UNION ALL SELECT hash(question_id, doc_id) FROM {prefix}gold_links WHERE chunk_id IS NULL AND linked_id > '')"""

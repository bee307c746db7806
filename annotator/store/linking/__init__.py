"""Links each mention of a passage, in a run or in the gold, to what the other files know of it.

The links follow from the files alone, so they are worked out afresh after each import, and its order decides nothing.
The steps fill in one temporary table, `mention`, which `mentions.py` describes.
"""

from annotator.store.database import Database
from annotator.store.linking import chunk_ids, documents, mentions

# Stored links are rebuilt when a project was linked under another number.
RULES = 1


def link_if_outdated(db: Database) -> None:
    """For a project that was just migrated, or that an earlier release linked."""
    if db.value("SELECT link_rules FROM data.project") != RULES:
        with db.transaction():
            if db.value("SELECT count(*) FROM data.imports"):
                relink(db)
            db.execute("UPDATE data.project SET link_rules = ?", [RULES])


def relink(db: Database) -> bool:
    """Call it inside a transaction on the data file. Returns whether it changed any link of the earlier files."""
    mentions.gather(db)
    mentions.read_bare_ids(db)
    namings = documents.identify(db)
    chunk_ids.identify(db, namings)
    before, after = (db.value(_CHECKSUM.format(prefix=prefix)) for prefix in ("data.", "new_"))
    for table in ("sources", "documents", "links", "gold_links"):
        db.execute(f"DELETE FROM data.{table}; INSERT INTO data.{table} BY NAME FROM new_{table}")
    for (table,) in db.rows("SELECT table_name FROM duckdb_tables() WHERE temporary"):
        db.execute(f"DROP TABLE temp.{table}")
    return bool(before != after)


# Of what the derived scores rest on, but for the links of gold chunks, whose scores every import drops.
_CHECKSUM = """SELECT bit_xor(part) FROM (
    SELECT hash(l) AS part FROM {prefix}links l WHERE source IN (SELECT id FROM data.sources)
    UNION ALL SELECT hash(s) FROM {prefix}sources s WHERE id > 0 AND id IN (SELECT id FROM data.sources)
    UNION ALL SELECT hash(name, document) FROM {prefix}documents WHERE name <> document
    UNION ALL SELECT hash(question_id, doc_id) FROM {prefix}gold_links WHERE chunk_id IS NULL AND linked_id > '')"""

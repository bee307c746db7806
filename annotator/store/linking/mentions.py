"""Gathers every mention of a passage into the temporary table `mention`.

| Column | Holds |
|---|---|
| `source` | A run's id, minus the edition of the corpus, or a number from `_GOLD_SOURCES` down |
| `name_source` | The same, but one number for all the gold and one for the corpus. NULL for gold that reviewers added |
| `passage` | Its row of the view `passages`. Gold has `question_id`, `chunk_id` and `quote` in its place |
| `doc_id` | The document as given |
| `doc`, `id` | Its document and chunk id as far as they are known. Each step fills in more |
| `wording` | A hash of its text, or NULL without one |
| `is_chunk` | Its text is the whole of the chunk that has its id, and not a quote from it |
"""

from itertools import chain

from annotator.model.passages import CORPUS, GOLD
from annotator.store.database import Database, json_list
from annotator.text.wordings import are_wordings_of_one_chunk

_GOLD_SOURCES = -1_000_000
UNDECIDED_GOLD = _GOLD_SOURCES - 1

_OF_RUNS = """
    SELECT run_id AS source, run_id AS name_source, id AS passage, doc_id, given_id, wording, true AS is_chunk,
        if(given_id IS NULL, chunk_id, NULL) AS own_name
    FROM (SELECT DISTINCT run_id, unnest(text_ids) AS id FROM data.responses) JOIN data.texts USING (id)"""

# A document's wording stands in every edition since its last change. A whole document is a chunk under its own name.
_OF_THE_CORPUS = f"""
    WITH kept AS (
        SELECT doc_id, chunk_id, given_id, hash, wording, edition FROM data.former_corpus
        UNION ALL SELECT doc_id, chunk_id, given_id, hash, wording, (SELECT corpus_edition FROM data.project)
        FROM data.corpus
    ), spans AS (
        SELECT doc_id, edition, count(*) = 1 AS is_sole,
            coalesce(lag(edition) OVER (PARTITION BY doc_id ORDER BY edition), 0) + 1 AS first
        FROM kept GROUP BY doc_id, edition
    )
    SELECT -unnest(range(first, edition + 1))::INTEGER AS source, {CORPUS} AS name_source, hash AS passage, doc_id,
        coalesce(given_id, if(is_sole, doc_id, NULL)) AS given_id, wording, true AS is_chunk, is_sole,
        if(given_id IS NULL, chunk_id, NULL) AS own_name
    FROM kept JOIN spans USING (doc_id, edition)"""

# Questions whose ids have the same provenance form one source: those said to mean the same runs or corpus, those
# of an import that brought the chunks' texts, those that were ambiguous when exported, and all the others.
_OF_THE_GOLD = f"""
    WITH said AS (
        SELECT question_id, list(DISTINCT source ORDER BY source) AS means
        FROM (FROM data.gold_chunkings QUALIFY is_chosen = max(is_chosen) OVER (PARTITION BY question_id)) GROUP BY ALL
    ), grouped AS (
        SELECT *, if(means IS NULL AND revision IN (SELECT revision FROM given_gold WHERE is_chunk), revision, 0)
            AS batch
        FROM given_gold LEFT JOIN said USING (question_id)
    )
    SELECT if(was_ambiguous AND means IS NULL, {UNDECIDED_GOLD},
            {UNDECIDED_GOLD} - dense_rank() OVER (ORDER BY means, batch))::INTEGER AS source,
        if(is_imported, {GOLD}, NULL) AS name_source, means, question_id, doc_id, chunk_id, quote, listed_docs,
        if(is_imported OR quote IS NULL, chunk_id, NULL) AS given_id, if(quote > '', hash(quote), NULL) AS wording,
        is_chunk, lists_chunks
    FROM grouped"""


NAMES_AS_GIVEN = f"""
    SELECT doc_id AS doc, run_id AS name_source
    FROM (SELECT run_id, unnest(text_ids) AS id FROM data.responses) JOIN data.texts USING (id)
    UNION ALL SELECT doc_id, {CORPUS} FROM data.corpus
    UNION ALL SELECT doc_id, {GOLD} FROM given_gold WHERE is_imported"""

_LACKS_A_PART = """
    SELECT EXISTS (FROM data.texts WHERE doc_id IS NULL OR wording IS NULL)
        OR EXISTS (FROM given_gold WHERE doc_id IS NULL OR (chunk_id IS NOT NULL AND (quote IS NULL OR is_chunk)))
        OR EXISTS (FROM new_documents WHERE contains(name, '#')
            OR name IN (SELECT given_id FROM passages WHERE given_id <> doc_id))"""

# A sample of the ids that have several texts. Logs that shorten their text do so throughout.
_WITH_TWO_TEXTS = """
    SELECT arg_min(id, wording), arg_max(id, wording) FROM passages WHERE given_id IS NOT NULL
    GROUP BY doc_id, given_id HAVING min(wording) < max(wording) ORDER BY hash(doc_id, given_id) LIMIT 200"""


def lack_anything(db: Database) -> bool:
    """Whether some row or gold lacks its document or its text, may be misnamed, or may be another's wording."""
    if db.value(_LACKS_A_PART):
        return True
    pairs = db.rows(_WITH_TWO_TEXTS)
    texts = (
        dict(db.rows("SELECT id, text FROM passages_with(?)", [json_list(chain(*pairs))])) if pairs else {}
    )
    return any(are_wordings_of_one_chunk(texts[one], texts[other]) for one, other in pairs)


def is_gold(source: int) -> bool:
    return source <= _GOLD_SOURCES


def gather(db: Database) -> None:
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE mention AS
        SELECT row_number() OVER () AS number, *, doc_id AS doc, given_id AS id, NULL::VARCHAR[] AS possible_docs
        FROM (({_OF_RUNS}) UNION ALL BY NAME ({_OF_THE_CORPUS}) UNION ALL BY NAME ({_OF_THE_GOLD}));
        INSERT INTO incomplete SELECT DISTINCT source FROM mention WHERE doc_id IS NULL OR wording IS NULL;
        -- Gold may list the id that an export gave to a chunk that had none.
        UPDATE mention SET id = own_name
        WHERE id IS NULL AND own_name IN (SELECT id FROM mention WHERE name_source = {GOLD})"""
    )


_IS_NUMBER = "regexp_full_match(name, '[0-9]+')"

# A name that stands alone may be in the wrong field. Each is what other files know it to be. One that they do not
# know, or a number, which may be both by chance, follows the other names of its source. Gold chunk numbers are
# often those of documents too, and stay chunk ids.
_READING = f"""
    CREATE OR REPLACE TEMP TABLE misread AS
    WITH alone AS (
        SELECT DISTINCT name_source, doc IS NULL AS is_given_as_id, coalesce(doc, id) AS name FROM mention
        WHERE {{who}} AND (doc IS NULL) <> (id IS NULL) AND quote IS NULL
    ), paired AS (
        SELECT doc, id FROM mention WHERE doc <> id OR name_source = {CORPUS}
        UNION ALL SELECT doc, id FROM mention WHERE {{also}}
    ), voted AS (
        SELECT *, name IN (SELECT unnest([doc, parse_filename(doc)]) FROM paired WHERE doc IS NOT NULL) AS is_doc,
            name IN (SELECT id FROM paired WHERE id IS DISTINCT FROM doc AND id IS NOT NULL
                GROUP BY id HAVING min(doc) IS NOT DISTINCT FROM max(doc))
                OR regexp_extract(name, '^(.+)#', 1) IN (SELECT doc FROM paired WHERE doc IS NOT NULL) AS is_id
        FROM alone
    ), leaning AS (
        SELECT *, if(is_given_as_id, is_id, is_doc) AS is_right, if(is_given_as_id, is_doc, is_id) AS is_other
        FROM voted
    )
    SELECT name_source, is_given_as_id, name FROM leaning
    QUALIFY NOT is_right AND ((is_other AND NOT {_IS_NUMBER}) OR (NOT (is_given_as_id AND name_source = {GOLD}) AND
        sum(if(is_right, -1, is_other::INT)) OVER (PARTITION BY name_source, is_given_as_id) > 0));

    UPDATE mention SET doc = if(is_given_as_id, name, NULL), id = name FROM misread
    WHERE misread.name_source = mention.name_source AND name = coalesce(doc, id) AND is_given_as_id = (doc IS NULL)
        AND (doc IS NULL) <> (id IS NULL) AND quote IS NULL"""

# `ops-12#3` lies in `ops-12`, if that is a document, or if all chunks are named this way.
_PREFIX = "regexp_extract(id, '^(.+)#', 1)"
_BY_PREFIX = f"""
    UPDATE mention SET doc = {_PREFIX} WHERE doc IS NULL AND {_PREFIX} > '' AND (
        {_PREFIX} IN (SELECT doc FROM mention WHERE doc IS NOT NULL)
        OR (SELECT bool_and(starts_with(id, coalesce(doc, {_PREFIX}) || '#')) AND min({_PREFIX}) < max({_PREFIX})
            FROM mention WHERE id IS DISTINCT FROM doc AND id > ''))"""


def read_bare_ids(db: Database) -> None:
    """Teams list chunk ids under the name of document ids, and the other way round."""
    [(gold_has_any, runs_have_any)] = db.rows(
        f"""SELECT bool_or(name_source = {GOLD}), bool_or(name_source > 0) FROM mention
        WHERE (doc IS NULL) <> (id IS NULL) AND quote IS NULL"""
    )
    for has_any, who, also in (
        (gold_has_any, f"name_source = {GOLD}", f"name_source = {GOLD} AND lists_chunks AND id IS NULL"),
        (runs_have_any, "name_source > 0", f"name_source = {GOLD}"),
    ):
        if has_any:
            db.execute(_READING.format(who=who, also=also))
    if db.value("SELECT EXISTS (FROM mention WHERE doc IS NULL AND contains(id, '#'))"):
        db.execute(_BY_PREFIX)


ID_IS_NUMBER = "regexp_full_match(id, '[0-9]+')"

# Sources whose ids are unique only within a document. Without documents, a number with two texts shows that.
# A few other ids under two documents are hashes of a shared footer.
_REPEATING = f"""
    CREATE OR REPLACE TEMP TABLE repeating AS
    SELECT source FROM (
        SELECT source, id, min(doc) < max(doc) AS has_two_documents,
            min(wording) FILTER (is_chunk AND doc IS NULL) < max(wording) AS has_two_texts
        FROM mention WHERE id > '' GROUP BY source, id
    ) GROUP BY source HAVING count_if(has_two_documents) > 0.1 * count(*)
        OR bool_or(if(has_two_documents OR has_two_texts, {ID_IS_NUMBER}, false))"""


def find_repeating(db: Database) -> None:
    db.execute(_REPEATING)

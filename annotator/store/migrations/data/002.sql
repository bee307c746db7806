-- labels.duckdb refers to a run by a key that never changes, so renaming a run is one write.
-- Until now it referred to runs by name, so the name becomes the key.
CREATE TABLE keyed_runs (
    id INTEGER NOT NULL,
    key VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL,
    fingerprint VARCHAR NOT NULL,
    git_commit VARCHAR,
    -- A hash of the questions that the set held when the run came in.
    asked VARCHAR NOT NULL,
    config VARCHAR NOT NULL,
    -- The edition of the corpus when the run came in, or 0 if there was no corpus yet.
    corpus_edition INTEGER NOT NULL
);
INSERT INTO keyed_runs BY NAME
SELECT *, name AS key, (SELECT count(corpus_version) FROM project) AS corpus_edition FROM runs;
DROP TABLE runs;
ALTER TABLE keyed_runs RENAME TO runs;

-- A deleted run's labels stay, and are shown under its last name.
CREATE TABLE deleted_runs (key VARCHAR NOT NULL, name VARCHAR NOT NULL, time TIMESTAMP NOT NULL);

-- An import that changes documents of the corpus makes its next edition. `store.linking` sets the last two columns.
CREATE TABLE linked_project (
    id VARCHAR NOT NULL,
    corpus_version VARCHAR,
    -- The earlier ones whose passages are in `former_corpus`.
    former_versions VARCHAR[] NOT NULL,
    corpus_edition INTEGER NOT NULL,
    link_rules INTEGER,
    has_plain_names BOOLEAN
);
INSERT INTO linked_project BY NAME
SELECT *, [] AS former_versions, (corpus_version IS NOT NULL)::INTEGER AS corpus_edition FROM project;
DROP TABLE project;
ALTER TABLE linked_project RENAME TO project;

-- `given_id` is NULL where the file gave no id, and `chunk_id` was made up for labels to name the chunk by.
-- `wording` is a hash of the chunk's own text, and NULL without one. It only spares comparing equal texts.
CREATE TABLE new_texts (
    id BIGINT NOT NULL,
    doc_id VARCHAR,
    chunk_id VARCHAR NOT NULL,
    given_id VARCHAR,
    title VARCHAR,
    -- The text is the chunk's whole document.
    shows_document BOOLEAN,
    text VARCHAR NOT NULL USING COMPRESSION uncompressed,
    wording UBIGINT DEFAULT NULL
);
INSERT INTO new_texts BY NAME
SELECT *, if(regexp_matches(chunk_id, '#[0-9a-f]{10}$'), NULL, chunk_id) AS given_id,
    if(text NOT IN ('', chunk_id) AND shows_document IS NULL, hash(text), NULL) AS wording FROM texts;
DROP TABLE texts;
ALTER TABLE new_texts RENAME TO texts;

CREATE TABLE new_corpus (
    doc_id VARCHAR NOT NULL,
    chunk_id VARCHAR NOT NULL,
    given_id VARCHAR,
    number BIGINT NOT NULL,
    revision INTEGER NOT NULL,
    hash BIGINT NOT NULL,
    details VARCHAR NOT NULL,
    text VARCHAR NOT NULL USING COMPRESSION uncompressed,
    wording UBIGINT DEFAULT NULL
);
INSERT INTO new_corpus BY NAME
SELECT *, if(regexp_matches(chunk_id, '#[0-9a-f]{10}$'), NULL, chunk_id) AS given_id,
    if(text > '', hash(text), NULL) AS wording FROM corpus;
DROP TABLE corpus;
ALTER TABLE new_corpus RENAME TO corpus;

-- When a document was replaced, its old text was copied into the runs' rows. That is no sign of another chunking.
UPDATE texts SET given_id = NULL FROM corpus
WHERE texts.doc_id = corpus.doc_id AND texts.chunk_id = corpus.chunk_id AND texts.wording <> corpus.wording
    AND texts.id IN (
        SELECT id FROM (SELECT unnest(text_ids) AS id, unnest(body -> '$.retrieved[*]') AS row
            FROM responses WHERE contains(body, '"before_corpus"'))
        WHERE (row ->> '$.before_corpus.text') = '');

-- Passages that were replaced, with the last edition that had them.
CREATE TABLE former_corpus AS SELECT *, 0 AS edition FROM corpus LIMIT 0;

-- The run, or minus the edition of the corpus, whose chunk ids a question's gold means. An owner has chosen it, or
-- the gold came in that run's lines.
CREATE TABLE gold_chunkings (question_id VARCHAR NOT NULL, source INTEGER NOT NULL, is_chosen BOOLEAN NOT NULL);

-- `store.linking` derives the tables below from all the others.
CREATE TABLE sources (
    id INTEGER NOT NULL,
    naming INTEGER,
    chunking INTEGER,
    ids_repeat BOOLEAN NOT NULL,
    is_ambiguous BOOLEAN NOT NULL,
    has_gaps BOOLEAN NOT NULL
);

-- Each name of a document, the name that the project uses for it, and the sources that have it under any name.
CREATE TABLE documents (name VARCHAR NOT NULL, document VARCHAR NOT NULL, sources INTEGER[] NOT NULL);

-- For the rows of a run that other files say more of. `model.passages.Link` describes the columns.
CREATE TABLE links (
    source INTEGER NOT NULL,
    mention BIGINT NOT NULL,
    doc_ids VARCHAR[] NOT NULL,
    chunk_id VARCHAR,
    passages BIGINT[] NOT NULL,
    nearest INTEGER NOT NULL,
    is_certain BOOLEAN NOT NULL,
    whole_document BIGINT
);

-- The same for gold. The first four columns are what was given.
CREATE TABLE gold_links (
    question_id VARCHAR NOT NULL,
    doc_id VARCHAR,
    chunk_id VARCHAR,
    quote_hash VARCHAR NOT NULL,
    source INTEGER NOT NULL,
    doc_ids VARCHAR[] NOT NULL,
    linked_id VARCHAR,
    passages BIGINT[] NOT NULL,
    nearest INTEGER NOT NULL,
    is_certain BOOLEAN NOT NULL
);

-- The documents in which a text was found. `searched` is a hash of all the text that was searched.
CREATE TABLE text_holders (wording UBIGINT NOT NULL, doc_ids VARCHAR[] NOT NULL, searched UBIGINT NOT NULL);

-- Access and purge.
-- A restriction whose marks were deleted with a run or purged, and the questions that drew on its documents then.
CREATE TABLE kept_restrictions (
    access VARCHAR NOT NULL,
    documents VARCHAR[] NOT NULL,
    questions VARCHAR[] NOT NULL,
    time TIMESTAMP NOT NULL
);

-- What the rows of a deleted run held of a restricted document, so that later copies are still recognised.
-- `run`, `question_id` and `time`, which is the run's, let a purge find it.
CREATE TABLE kept_wordings (
    doc_id VARCHAR NOT NULL,
    title VARCHAR,
    text VARCHAR,
    run VARCHAR NOT NULL,
    question_id VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL
);

-- The names of one purged document. The text that showed them to be one is gone.
CREATE TABLE joined_names (names VARCHAR[] NOT NULL);

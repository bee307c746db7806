CREATE TABLE project (id VARCHAR NOT NULL, corpus_version VARCHAR);
INSERT INTO project VALUES (replace(uuid()::VARCHAR, '-', ''), NULL);

-- An import is complete once its row is here.
CREATE TABLE imports (
    revision INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL,
    files VARCHAR[] NOT NULL,
    -- It changed something that every score may rest on, such as the corpus.
    affects_all BOOLEAN NOT NULL
);

CREATE TABLE questions (
    id VARCHAR NOT NULL,
    key VARCHAR NOT NULL,
    number BIGINT NOT NULL,
    revision INTEGER NOT NULL,
    origin VARCHAR NOT NULL,
    -- A question with a batch came in as a candidate.
    batch VARCHAR,
    is_logged BOOLEAN NOT NULL,
    disliked BOOLEAN NOT NULL,
    twin_of VARCHAR,
    body VARCHAR NOT NULL
);

CREATE TABLE runs (
    id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL,
    fingerprint VARCHAR NOT NULL,
    git_commit VARCHAR,
    -- A hash of the questions that the set held when the run came in.
    asked VARCHAR NOT NULL,
    config VARCHAR NOT NULL
);

-- The body leaves out the chunks' texts, which responses share through `texts`.
CREATE TABLE responses (
    run_id INTEGER NOT NULL,
    question_id VARCHAR NOT NULL,
    position BIGINT NOT NULL,
    body VARCHAR NOT NULL USING COMPRESSION uncompressed,
    extra VARCHAR,
    text_ids BIGINT[] NOT NULL
);

-- Each distinct retrieved passage, once. Uncompressed text is written faster, and read without its neighbours.
CREATE TABLE texts (
    id BIGINT NOT NULL,
    doc_id VARCHAR,
    chunk_id VARCHAR NOT NULL,
    title VARCHAR,
    -- The text is the chunk's whole document.
    shows_document BOOLEAN,
    text VARCHAR NOT NULL USING COMPRESSION uncompressed
);

CREATE TABLE corpus (
    doc_id VARCHAR NOT NULL,
    chunk_id VARCHAR NOT NULL,
    number BIGINT NOT NULL,
    revision INTEGER NOT NULL,
    hash BIGINT NOT NULL,
    details VARCHAR NOT NULL,
    text VARCHAR NOT NULL USING COMPRESSION uncompressed
);

-- Hashes of each name whose passage was replaced, a chunk's id or a whole document's, and of its first passage.
CREATE TABLE reused_names (name UBIGINT NOT NULL, hash BIGINT NOT NULL);

CREATE TABLE versions (
    name VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    asked VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL,
    members BIGINT[] NOT NULL
);

CREATE TABLE version_lines (hash BIGINT NOT NULL, line VARCHAR NOT NULL);

-- Append-only: a source's last row on a key stands.
CREATE TABLE suggestions (
    source VARCHAR NOT NULL,
    version VARCHAR NOT NULL,
    question_id VARCHAR NOT NULL,
    question_key VARCHAR NOT NULL,
    key VARCHAR NOT NULL,
    value VARCHAR,
    score DOUBLE NOT NULL,
    evidence VARCHAR[] NOT NULL,
    time TIMESTAMP NOT NULL
);

-- One row for each response that a suggester has been through.
CREATE TABLE predictions (
    run_id INTEGER NOT NULL,
    source VARCHAR NOT NULL,
    question_id VARCHAR NOT NULL,
    scores MAP(VARCHAR, DOUBLE) NOT NULL,
    disagreements INTEGER NOT NULL
);

CREATE SEQUENCE events;

CREATE TABLE label_history (
    seq BIGINT NOT NULL DEFAULT nextval('events'),
    question_key VARCHAR NOT NULL,
    key VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    value VARCHAR,
    reviewer VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL,
    run VARCHAR,
    question_id VARCHAR NOT NULL,
    target VARCHAR,
    occurrence INTEGER NOT NULL,
    links VARCHAR[],
    bulk BOOLEAN NOT NULL,
    adjudication BOOLEAN NOT NULL,
    labelled_by VARCHAR NOT NULL,
    random_sample BOOLEAN NOT NULL,
    doc_id VARCHAR,
    quote VARCHAR,
    corpus_version VARCHAR,
    index_version VARCHAR,
    import_id VARCHAR,
    guideline INTEGER NOT NULL,
    suggestion_shown BOOLEAN NOT NULL
);

CREATE TABLE edits (
    seq BIGINT NOT NULL DEFAULT nextval('events'),
    question_id VARCHAR NOT NULL,
    field VARCHAR NOT NULL,
    target VARCHAR,
    value JSON,
    author VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL,
    same_meaning BOOLEAN NOT NULL,
    question_key VARCHAR
);

CREATE TABLE settings (name VARCHAR NOT NULL, value VARCHAR NOT NULL);

-- The items of each queue, and how many people are to see each.
CREATE TABLE assignments (
    queue VARCHAR NOT NULL,
    question_id VARCHAR NOT NULL,
    quota INTEGER NOT NULL,
    is_check BOOLEAN NOT NULL
);

CREATE TABLE audit (time TIMESTAMP NOT NULL, who VARCHAR NOT NULL, action VARCHAR NOT NULL, detail VARCHAR NOT NULL);

-- action: open, spend (with seconds), flag or unflag.
CREATE TABLE activity (
    seq BIGINT NOT NULL DEFAULT nextval('events'),
    reviewer VARCHAR NOT NULL,
    run VARCHAR NOT NULL,
    question_id VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    seconds DOUBLE,
    time TIMESTAMP NOT NULL
);

-- The last event stored from each browser tab, so that a retry stores nothing twice.
CREATE TABLE receipts (
    reviewer VARCHAR NOT NULL,
    client VARCHAR NOT NULL,
    sequence BIGINT NOT NULL,
    time TIMESTAMP NOT NULL
);

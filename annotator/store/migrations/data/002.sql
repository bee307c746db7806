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
    config VARCHAR NOT NULL
);
INSERT INTO keyed_runs BY NAME SELECT *, name AS key FROM runs;
DROP TABLE runs;
ALTER TABLE keyed_runs RENAME TO runs;

-- A deleted run's labels stay, and are shown under its last name.
CREATE TABLE deleted_runs (key VARCHAR NOT NULL, name VARCHAR NOT NULL, time TIMESTAMP NOT NULL);

-- Views across the attached files. They live in memory, so they can change without a migration.

-- The one definition of a current label: a reviewer's last on a key, by when it was made and not by when it arrived.
-- An adjudication stands beside its reviewer's own label. A cleared label is current too, with no value.
-- It takes a JSON list of question keys.
CREATE MACRO labels_on(question_keys, only_blind := false) AS TABLE
SELECT * FROM labels.label_history
WHERE question_key IN (SELECT unnest(from_json(question_keys, '["VARCHAR"]')))
    AND NOT (only_blind AND suggestion_shown)
QUALIFY row_number() OVER (PARTITION BY question_key, key, reviewer, adjudication ORDER BY time DESC, seq DESC) = 1;

-- Deleted runs are here too, with no fingerprint.
CREATE VIEW run_names AS
SELECT key, name, fingerprint FROM data.runs UNION ALL SELECT key, name, NULL FROM data.deleted_runs;

CREATE VIEW mentioned_runs AS
SELECT run AS key FROM labels.label_history WHERE run IS NOT NULL
UNION SELECT target FROM labels.label_history WHERE kind = 'preference'
UNION SELECT run FROM labels.activity;

-- `hidden` is set on the cursor of a person who is outside some access group.
CREATE MACRO is_visible(id) AS id NOT IN (SELECT unnest(coalesce(getvariable('hidden'), []::VARCHAR[])));

-- For lists and slices. Points and gold are edited member by member, which `model.edits` does.
CREATE VIEW all_questions AS
WITH fields AS (
    SELECT question_id, field, arg_max_null(value, seq) AS value FROM labels.edits
    WHERE field NOT IN ('answer_points', 'evidence', '@status', '@drafts') GROUP BY ALL
), patches AS (
    SELECT question_id AS id, json_group_object(field, value) AS patch FROM fields GROUP BY ALL
), states AS (
    SELECT question_id AS id, arg_max(question_key, seq) AS key,
        arg_max(value ->> '$', seq) FILTER (field = '@status') AS status
    FROM labels.edits WHERE field = '@status' OR question_key IS NOT NULL GROUP BY ALL
)
SELECT q.* REPLACE (
        coalesce(states.key, q.key) AS key,
        CASE WHEN patch IS NULL THEN body ELSE json_merge_patch(body, patch)::VARCHAR END AS body
    ),
    coalesce(status, if(batch IS NULL, 'accepted', 'candidate')) AS status
FROM data.questions q LEFT JOIN patches USING (id) LEFT JOIN states USING (id)
WHERE is_visible(q.id);

CREATE VIEW current_questions AS
SELECT * FROM all_questions WHERE status = 'accepted';

CREATE VIEW current_responses AS
SELECT r.*, q.key AS question_key, q.number, q.body AS question
FROM data.responses r JOIN current_questions q ON q.id = r.question_id;

CREATE VIEW flags AS
SELECT reviewer, run, question_id FROM labels.activity
WHERE action IN ('flag', 'unflag') GROUP BY ALL HAVING arg_max(action, (time, seq)) = 'flag';

CREATE VIEW time_spent AS
SELECT reviewer, run, question_id, sum(seconds) AS seconds FROM labels.activity
WHERE action = 'spend' GROUP BY ALL;

CREATE MACRO pointer(field) AS '/' || replace(replace(field, '~', '~0'), '/', '~1');

-- A response's own field wins over its question's.
CREATE MACRO slice_value(question, extra, field) AS
coalesce(json_extract_string(extra, pointer(field)), json_extract_string(question, pointer(field)));

-- Where a file brought a split, questions added without one are worked on with dev.
CREATE MACRO in_split(question, name) AS
name IS NULL OR coalesce(question ->> 'split', 'dev') = name;

-- Every passage that the corpus holds or has held, and that a run retrieved.
CREATE VIEW passages AS
SELECT hash AS id, doc_id, chunk_id, given_id, text, wording, details FROM data.corpus
UNION ALL SELECT hash, doc_id, chunk_id, given_id, text, wording, details FROM data.former_corpus
UNION ALL SELECT id, doc_id, chunk_id, given_id, text, wording,
    json_object('doc_id', doc_id, 'chunk_id', chunk_id, 'title', title)::VARCHAR FROM data.texts;

-- For a JSON list of ids, the corpus's last. Going by rowid reads no other passage's text.
CREATE MACRO passages_with(ids) AS TABLE
WITH wanted AS (SELECT unnest(from_json(ids, '["BIGINT"]')) AS id)
SELECT id, text, json_object('doc_id', doc_id, 'chunk_id', chunk_id, 'title', title)::VARCHAR AS details
FROM data.texts WHERE rowid IN (SELECT rowid FROM data.texts WHERE id IN (FROM wanted))
UNION ALL SELECT hash, text, details
FROM data.former_corpus WHERE rowid IN (SELECT rowid FROM data.former_corpus WHERE hash IN (FROM wanted))
UNION ALL SELECT hash, text, details
FROM data.corpus WHERE rowid IN (SELECT rowid FROM data.corpus WHERE hash IN (FROM wanted));

-- Each document, chunk id and quote that the gold gives, as `review.gold_codec` reads them. Of what reviewers added,
-- only that which lacks its document or its text.
CREATE VIEW gold_mentions AS
WITH given AS MATERIALIZED (
    SELECT id AS question_id, revision, unnest(json_transform(body, '{
        "relevant_doc_ids": ["VARCHAR"], "relevant_chunk_ids": ["VARCHAR"], "grades": "MAP(VARCHAR, INTEGER)",
        "ambiguous_chunk_ids": ["VARCHAR"], "chunk_texts": "MAP(VARCHAR, STRUCT(doc_id VARCHAR, quote VARCHAR))",
        "evidence": ["JSON"], "gold_from_review": "BOOLEAN"}'))
    FROM data.questions
), listed AS (
    SELECT *, chunk_texts[name] AS kept, coalesce(list_contains(ambiguous_chunk_ids, name), false) AS was_ambiguous
    FROM (SELECT *, unnest(list_distinct(list_concat(relevant_doc_ids, relevant_chunk_ids, map_keys(grades)))) AS name FROM given)
), records AS (
    SELECT question_id, revision, relevant_doc_ids, ambiguous_chunk_ids, unnest(evidence) AS record,
        gold_from_review IS NULL AS is_given
    FROM given
    UNION ALL SELECT question_id, revision, relevant_doc_ids, ambiguous_chunk_ids, value, false
    FROM labels.edits JOIN given USING (question_id)
    WHERE field = 'evidence' AND json_type(value) = 'OBJECT' AND ((value ->> 'doc_id') IS NULL OR (value ->> 'quote') IS NULL)
)
SELECT question_id, revision, name AS doc_id, NULL AS chunk_id, NULL AS quote, NULL AS listed_docs, false AS is_chunk,
    true AS is_imported, false AS was_ambiguous, NOT list_contains(relevant_chunk_ids, name) AS lists_chunks
FROM listed WHERE kept IS NULL AND (list_contains(relevant_doc_ids, name) OR list_contains(relevant_chunk_ids, name) IS NOT TRUE)
UNION ALL SELECT question_id, revision, kept.doc_id, name, kept.quote, relevant_doc_ids, kept.quote IS NOT NULL,
    true, was_ambiguous, false
FROM listed WHERE kept IS NOT NULL OR list_contains(relevant_chunk_ids, name)
UNION ALL SELECT question_id, revision, record ->> 'doc_id', record ->> 'chunk_id', record ->> 'quote', relevant_doc_ids,
    is_given AND (record ->> 'from_run') IS NULL AND (record ->> 'whole_chunk') IS NOT NULL AND (record ->> 'quote') IS NOT NULL,
    is_given AND (record ->> 'from_run') IS NULL,
    coalesce(list_contains(ambiguous_chunk_ids, record ->> 'chunk_id'), false), false
FROM records;

-- Every document and passage that a question's gold or a response to it draws on, or may draw on. Gold that
-- reviewers marked or found is in the labels and the edits.
CREATE VIEW touches AS
WITH retrieved AS (SELECT question_id, run_id AS source, unnest(text_ids) AS mention FROM data.responses),
linked AS (
    SELECT question_id, doc_ids, list_append(passages, whole_document) AS passages
    FROM retrieved JOIN data.links USING (source, mention)
    UNION ALL SELECT question_id, doc_ids, passages FROM data.gold_links
), drawn AS (
    SELECT question_id, doc_id AS name, id AS passage FROM retrieved JOIN data.texts ON id = mention
    UNION ALL SELECT question_id, doc_id, NULL FROM gold_mentions
    -- Text that several documents hold, such as a footer, draws on none of them in particular.
    UNION ALL SELECT question_id, doc_ids[1], NULL FROM linked WHERE len(doc_ids) = 1
    UNION ALL SELECT question_id, doc_id, id FROM (SELECT question_id, unnest(passages) AS id FROM linked) JOIN passages USING (id)
)
SELECT question_id, coalesce(document, name) AS document, passage FROM drawn LEFT JOIN data.documents USING (name)
WHERE name IS NOT NULL OR passage IS NOT NULL;

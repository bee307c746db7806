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

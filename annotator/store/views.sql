-- Views across the attached files. They live in memory, so they can change without a migration.

-- Each reviewer's last label on each key, for a JSON list of question keys.
CREATE MACRO labels_on(question_keys) AS TABLE
SELECT * FROM labels.label_history
WHERE question_key IN (SELECT unnest(from_json(question_keys, '["VARCHAR"]')))
QUALIFY row_number() OVER (PARTITION BY question_key, key, reviewer, adjudication ORDER BY time DESC, seq DESC) = 1;

CREATE VIEW current_questions AS
SELECT * FROM data.questions;

CREATE VIEW current_responses AS
SELECT r.*, q.key AS question_key, q.number, q.body AS question
FROM data.responses r JOIN current_questions q ON q.id = r.question_id;

CREATE VIEW flags AS
SELECT reviewer, run, question_id FROM labels.activity
WHERE action IN ('flag', 'unflag') GROUP BY ALL HAVING arg_max(action, seq) = 'flag';

CREATE VIEW time_spent AS
SELECT reviewer, run, question_id, sum(seconds) AS seconds FROM labels.activity
WHERE action = 'spend' GROUP BY ALL;

CREATE MACRO pointer(field) AS '/' || replace(replace(field, '~', '~0'), '/', '~1');

-- A response's own field wins over its question's.
CREATE MACRO slice_value(question, extra, field) AS
coalesce(json_extract_string(extra, pointer(field)), json_extract_string(question, pointer(field)));

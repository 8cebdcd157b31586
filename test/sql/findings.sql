\set VERBOSITY terse
CREATE TABLE bank AS
SELECT irt_bank('q' || i, irt_2pl(1.6, (i - 8) * 0.2)) AS model FROM generate_series(1, 15) i;
CREATE TABLE answers AS SELECT person, item, substr(item, 2)::int AS i, response, theta FROM bank, irt_simulate(model, 2000);
CREATE TABLE sound AS
SELECT data, irt_fit(data) AS model FROM (SELECT irt_responses(person, item, response) AS data FROM answers) d;

-- No rows means that every check ran and found nothing. So a missing model or missing data is a row.
SELECT f.* FROM sound, irt_findings(model, data) f;
SELECT severity, kind, message FROM sound, irt_findings(model);
SELECT severity, kind, message FROM irt_findings(NULL);

-- Planted faults, worst first.
CREATE TABLE faulty AS
SELECT data, irt_fit(data) AS model
FROM (SELECT irt_responses(person, item, response, 1, CASE person % 2 WHEN 0 THEN 'A' ELSE 'B' END) AS data
      FROM (SELECT person, item, response FROM answers WHERE i <= 12
            UNION ALL SELECT person, 'miskeyed', 1 - response FROM answers WHERE i = 13
            UNION ALL SELECT person, 'unfair', response * (person % 4 <> 1)::int FROM answers WHERE i = 14
            UNION ALL SELECT person, 'hollow', (abs(theta) > 0.8)::int FROM answers WHERE i = 15
            UNION ALL SELECT person, 'echo', CASE WHEN person % 3 = 0 THEN person / 6 % 2 ELSE response END FROM answers WHERE i = 8
            UNION ALL SELECT person, 'easy', 1 FROM answers WHERE i = 1) a) d;
CREATE TABLE found AS SELECT f.* FROM faulty, irt_findings(model, data) f;
SELECT severity, kind, item, other_item, group_id, statistic FROM found
WHERE kind NOT IN ('misfit', 'noisy', 'poor_fit') OR (kind, item) = ('misfit', 'hollow') ORDER BY rank;
SELECT regexp_replace(message, '\d\.\d+\)', 'x)') AS message FROM found WHERE rank = 1;

-- The values are those of the checks themselves.
SELECT (SELECT bool_and(value = rmsea) FROM found JOIN irt_item_fit(model, data) USING (item) WHERE kind = 'misfit') AS misfit,
       (SELECT bool_and(value = ets_delta) FROM found JOIN irt_dif_mh(data) USING (item) WHERE kind = 'dif') AS dif
FROM faulty;

-- Within a kind the largest comes first, and equals come as people sort them.
SELECT string_agg(item, ' ' ORDER BY rank) AS items
FROM irt_findings((SELECT irt_bank(key, irt_2pl(CASE key WHEN 'z' THEN -2 ELSE -1 END, 0))
                   FROM unnest('{q10, q2, q1b, q1, q02, q1a10, q1a9, 10, 9, z}'::text[]) key))
WHERE kind = 'negative_slope';

SET client_min_messages = error;
SELECT severity, kind FROM sound, irt_findings(irt_fit(data, max_iterations => 1), data) WHERE rank = 1;
RESET client_min_messages;

-- A check that would cost too much says so.
SELECT severity, kind, message
FROM (SELECT irt_responses(person, item, response, 1, person % 31) AS data FROM answers) d, irt_findings(irt_fit(data), data)
WHERE kind = 'model_fit';

-- A code for "missing" next to the scale is named, at either end and on reversed items, and a sound scale has none.
CREATE TABLE graded AS
SELECT person, item::int, response + 1 AS response, hashint4(person * 10 + item::int) & 15 = 0 AS skipped
FROM (SELECT irt_bank(i, irt_grm(CASE WHEN i > 4 THEN -1.5 ELSE 1.5 END, (CASE WHEN i > 4 THEN '{1.5, 0.5, -0.5, -1.5}' ELSE '{-1.5, -0.5, 0.5, 1.5}' END)::float8[])) AS model
      FROM generate_series(1, 6) i) b, irt_simulate(model, 2000);
SELECT code, last_item, (SELECT array_agg(item || ':' || substring(message FROM 'option "(\d)"') ORDER BY item)
                         FROM irt_findings(irt_fit(data, 'grm'), data) WHERE kind = 'missing_code') AS named
FROM (VALUES (NULL, 6), (0, 6), (6, 6), (6, 1)) v (code, last_item),
     LATERAL (SELECT irt_responses(person, item, CASE WHEN skipped AND item <= last_item THEN code ELSE response END) AS data FROM graded) d;

-- Collecting answers: the same answers give the same value, however they are held or read.
\pset format unaligned
\set SHOW_CONTEXT never
CREATE TABLE answers AS
SELECT person, item, (person * item * 7919 % 1009 % 3) AS response
FROM generate_series(1::bigint, 3000) person, generate_series(1, 12) item WHERE (person + item) % 5 > 0;
CREATE TABLE shuffled AS SELECT * FROM answers ORDER BY md5(person || ' ' || item);
CREATE TABLE kept AS SELECT irt_responses(person, item, response) AS data,
    irt_responses(person, item, response, person % 3, person % 2, ARRAY[person % 7]) AS described FROM answers;
CREATE TABLE patterns AS SELECT person, irt_pattern(item, response) AS pattern FROM answers GROUP BY 1;

-- The counts and the patterns agree with plain SQL. Persons of weight 0 are left out.
CREATE TABLE objects AS SELECT person, jsonb_object_agg(item, response) AS object FROM answers GROUP BY 1;
SELECT s.*, (SELECT count(DISTINCT object) FROM objects) AS distinct_objects FROM kept, irt_data_summary(data) s;
SELECT n_persons, n_groups, n_covariates, total_weight FROM kept, irt_data_summary(described);
SELECT bool_and(pattern::jsonb = object AND pattern = object::irt_pattern) FROM patterns JOIN objects USING (person);

-- Row order and types change no byte.
CREATE DOMAIN code AS varchar(9);
SELECT irt_responses(person, item, response) = d AS shuffled,
    irt_responses(person::text, item::char(5), ' ' || response || '.0 ') = d AS texts,
    irt_responses(person::numeric(9, 2), item::code, response::float8) = d AS numbers,
    irt_responses(person::text::name, item::smallint, response::numeric) = d AS others
FROM shuffled, (SELECT data AS d FROM kept) k GROUP BY d;
SELECT irt_responses(md5(person::text)::uuid, item, response > 0)
    = irt_responses(md5(person::text)::uuid::text, item, sign(response)) AS uuids FROM shuffled;
CREATE TYPE choice AS ENUM ('A', 'B');
SELECT irt_pattern('q1', 'B'::choice), irt_pattern(9223372036854775807, '+01'), irt_pattern(-10000::numeric, 100000000::numeric);

-- Nor does the plan.
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2; SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT irt_responses(person, item, response) FROM shuffled;
CREATE TABLE in_parallel AS SELECT irt_responses(person, item, response) AS data,
    irt_responses(person, item, response, person % 3, person % 2, ARRAY[person % 7]) AS described FROM shuffled;
CREATE TABLE collected AS SELECT irt_collect(pattern, person % 3, person % 2) AS data FROM patterns;
RESET max_parallel_workers_per_gather; RESET parallel_leader_participation;
SELECT k.data = p.data AND k.described = p.described AS same FROM kept k, in_parallel p;
SELECT irt_collect(pattern, person % 3, person % 2 ORDER BY person DESC) = (TABLE collected) AS same FROM patterns;
EXPLAIN (COSTS OFF) SELECT irt_pattern(person * 100 + item, response) FROM shuffled;
SELECT irt_pattern(person * 100 + item, response)::jsonb
    = (SELECT jsonb_object_agg(person * 100 + item, response) FROM answers) AS same FROM shuffled;
RESET ALL;
SET work_mem = '64kB'; SET enable_sort = off;
SELECT count(*) AS same_after_spilling FROM (SELECT person, irt_pattern(item, response) AS pattern FROM shuffled GROUP BY 1) s
JOIN patterns USING (person, pattern);
RESET ALL;

-- Many persons with uuids, in no order; and tests just short and long enough for each form of state.
CREATE TABLE scattered AS SELECT md5(person::text)::uuid AS person, 'q' || item AS item, (person + item) % 2 AS response
FROM generate_series(1, 6000) person, generate_series(1, 4) item ORDER BY md5(person || ' ' || item);
SELECT irt_responses(person, item, response) = irt_responses(person::text, item, response ORDER BY person::text) AS same
FROM scattered;
SELECT irt_responses(person, item, response) FROM (TABLE scattered UNION ALL SELECT md5('1')::uuid, NULL, 1) s;
SELECT irt_pattern(i, i % 15) FILTER (WHERE i <= 96)::jsonb = jsonb_object_agg(i, i % 15) FILTER (WHERE i <= 96)
    AND irt_pattern(i, i % 15) FILTER (WHERE i <= 224)::jsonb = jsonb_object_agg(i, i % 15) FILTER (WHERE i <= 224)
    AND irt_pattern(i, i % 15)::jsonb = jsonb_object_agg(i, i % 15)
    AND irt_pattern(i, i % 16)::jsonb = jsonb_object_agg(i, i % 16) AS same
FROM generate_series(1, 225) i;
-- Persons side by side, whose states change form as more items and higher values come in.
SET enable_sort = off;
SELECT count(*) AS cases, bool_and(same) AS same
FROM unnest(ARRAY[32, 33, 64, 65, 192, 193, 224, 225, 448, 449]) n_items, unnest(ARRAY[2, 3, 14, 15]) highest, unnest(ARRAY[1, 0]) by_item,
    LATERAL (SELECT irt_pattern(item, response)::jsonb = jsonb_object_agg(item, response) AS same
             FROM (SELECT person, item, CASE WHEN person = 2 AND item = n_items - 9 THEN highest ELSE (person + item) % 3 END AS response
                   FROM generate_series(1, 3) person, generate_series(1, n_items) item ORDER BY item * by_item, person, item) a
             GROUP BY person) p;
RESET enable_sort;

-- Over a window, each row sees the answers so far.
SELECT irt_pattern(item, response) OVER w, irt_data_summary(irt_responses(1, item, response) OVER w)
FROM (VALUES (3, 1), (1, 0), (2, 9)) v(item, response) WINDOW w AS (ROWS UNBOUNDED PRECEDING);

-- NULL, blank and absent all mean "not given".
SELECT irt_pattern(item, response), irt_data_summary(irt_responses(1, item, response))
FROM (VALUES (1, '1'), (1, NULL), (1, ' '), (2, ''), (NULL, NULL)) v(item, response);
SELECT irt_pattern(1, 1), irt_responses(1, 1, 1) IS NULL AS no_data WHERE false;

-- Wide tables: columns match by name.
CREATE TABLE wide (id text, q2 boolean, gone int, q1 numeric, q3 text);
ALTER TABLE wide DROP gone;
INSERT INTO wide VALUES ('a', true, 0, 'say "B"'), ('b', NULL, 1, '');
SELECT irt_to_pattern(w, '{id}') AS pattern,
    irt_to_pattern(w, '{id}') = (SELECT irt_to_pattern(r) FROM (SELECT q3, q1, q2) r) AS reordered,
    irt_to_pattern(w, '{id}') = irt_to_pattern(to_jsonb(w) - 'id') AS from_jsonb FROM wide w;
SELECT irt_to_pattern(ARRAY['b', 'a', 'c'], ARRAY[1, 0, NULL]), irt_to_pattern('{"7": true}');

-- COPY keeps both types whole, as text and as binary.
CREATE TABLE sent AS SELECT described, pattern FROM kept, (SELECT irt_to_pattern(w, '{id}') AS pattern FROM wide w) p;
CREATE TABLE received (LIKE sent);
\copy sent TO 'results/collect.copy'
\copy received FROM 'results/collect.copy'
\copy sent TO 'results/collect.copy' (FORMAT binary)
\copy received FROM 'results/collect.copy' (FORMAT binary)
SELECT count(*) FROM sent JOIN received USING (described, pattern);

-- Errors.
SELECT irt_responses('ann', 'q1', r) FROM (VALUES (0), (1)) v(r);
SELECT irt_responses('ann', 'q1', 1) FROM (VALUES (0), (1)) v(r);
SELECT irt_pattern('q1', r) FROM (VALUES (0), (1)) v(r);
SELECT irt_responses(NULL::int, 1, 1);
SELECT irt_responses('ann', NULL::int, 1);
SELECT irt_pattern(NULL::int, 1);
SELECT irt_responses('ann', i, 1, i) FROM generate_series(0, 1) i;
SELECT irt_responses('ann', i, 1, 1, i) FROM generate_series(0, 1) i;
SELECT irt_responses('ann', i, 1, 1, 1, ARRAY[i]) FROM generate_series(0, 1) i;
SELECT irt_responses(i, 1, 1, 1, 1, array_fill(0, ARRAY[i])) FROM generate_series(1, 2) i;
SELECT irt_responses('ann', 1, 1, -1);
SELECT irt_responses('ann', 1, 1, 'NaN');
SELECT irt_responses(person, 1, 1, weight) FROM (VALUES ('bob', 1), ('ann', NULL)) v (person, weight);
SELECT irt_responses(person, 1, 1, 1, g) FROM (VALUES ('ann', NULL), ('bob', 1)) v (person, g);
SELECT irt_responses('ann', 1, 1, 1, 1, '{1,NULL}');
SELECT irt_collect('{"q1": 1}', 1, 1, '{17,NULL,3}');
SELECT irt_responses(1.5, 1, 1);
SELECT irt_responses('ann', 1, 1, 1, 1, '{Infinity}');
SELECT irt_responses('ann', 1, 1, 1, 1, '{{1}}');
SELECT irt_responses('ann', 1, 0.3);
SELECT irt_responses('ann', 1, 'NaN'::float8);
SELECT irt_responses(current_date, 1, 1);
SELECT irt_responses(repeat('x', 1001), 1, 1);
SELECT irt_responses(i, 'time', i) FROM generate_series(1, 101) i;
SELECT irt_responses(1, i, 1) FROM generate_series(1, 100001) i;
SELECT irt_pattern(i, 1) FROM generate_series(1, 100001) i;
SELECT irt_responses(i, 1, 1, 1, i) FROM generate_series(1, 501) i;
SELECT irt_to_pattern(w, '{ID}') FROM wide w;
SELECT irt_to_pattern(r) FROM (SELECT 1 AS q1, now() AS taken) r;
SELECT irt_to_pattern(r) FROM (SELECT 1 AS q1, 0 AS q1) r;
SELECT irt_to_pattern(ARRAY[1, 2], ARRAY[1]);
SELECT irt_to_pattern('[1]'::jsonb);
SELECT irt_to_pattern('{"q1": [1]}'::jsonb);
SELECT left(data::text, 51)::irt_data FROM kept;
SELECT 'junk'::text::irt_data;
SET irt.max_memory = '1MB';
SELECT irt_responses(i, 1, 1) FROM generate_series(1, 100000) i;
-- A subnormal weight cannot be rescaled, however it arrives.
SELECT irt_responses(1, 1, 1, 5e-324);
SELECT 'irt_data:1:AQEGBgYECAwQFBgBBAEEAQQBCAEIAQABBWcwAQHBXAKJ7C0KkQYBAQEAAAAAAAAAAgAAAAAAAAAAAAAAAAAA4L8AAQEBAQE='::irt_data;

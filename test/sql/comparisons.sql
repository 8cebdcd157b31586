-- Every stored type has equality, an order and a hash; what is NULL for everybody is not used; citext is a key.
\pset format unaligned

CREATE TABLE things AS
SELECT n, irt_rasch(n % 2) AS item, model, irt_to_pattern(jsonb_build_object(n % 2, 1)) AS pattern, data, irt_stats(model, data) AS stats
FROM generate_series(1, 4) n,
     LATERAL (SELECT irt_bank(i, irt_rasch(n % 2)) AS model FROM generate_series(1, 300) i) m,
     LATERAL (SELECT irt_simulate_data(model, 20) AS data) d;

SELECT count(DISTINCT item) AS items, count(DISTINCT model) AS models, count(DISTINCT pattern) AS patterns,
       count(DISTINCT data) AS data, count(DISTINCT stats) AS stats
FROM things;
SET enable_sort = off;
SELECT count(*) AS hashed FROM (SELECT DISTINCT item, model, pattern, data, stats FROM things) d;
RESET enable_sort;
SELECT count(*) FILTER (WHERE a.model = b.model) AS equal, count(*) FILTER (WHERE a.model < b.model) AS before,
       bool_and(a.model = a.model::text::irt_model AND a.item = a.item::text::irt_item) AS read_back
FROM things a, things b;
SELECT count(*) AS classes, bool_and(amvalidate(oid)) AS valid FROM pg_opclass WHERE opcname LIKE 'irt\_%' AND opcdefault;

-- A NULL before covariates, in a window, and as a parameter past the switch to a generic plan.
CREATE TABLE answers AS SELECT p AS person, i AS item, (p * i) % 3 % 2 AS response, p / 10.0::float8 AS x
FROM generate_series(1, 2000) p, generate_series(1, 3) i;
CREATE TABLE expected AS SELECT irt_responses(person, item, response, 1, NULL, ARRAY[x]) AS data FROM answers;
SELECT irt_responses(person, item, response, 1, NULL, ARRAY[x]) OVER () = data AS in_window FROM answers, expected LIMIT 1;
SET plan_cache_mode = force_generic_plan;
PREPARE collect(float8, text) AS
SELECT irt_responses(person, item, response, $1, $2, ARRAY[x]) = (SELECT data FROM expected) AS prepared FROM answers;
EXECUTE collect(NULL, NULL);
SELECT irt_responses(person, item, response, NULL, NULL, NULL) = irt_responses(person, item, response) AS all_unused FROM answers;

-- NULL for some is an error that names one of them, whoever comes first.
\set VERBOSITY terse
SELECT irt_responses(person, item, response, 1, nullif(person % 5, 1)) FROM answers;
SELECT irt_responses(person, item, response, nullif(person, 7)) FROM answers;
-- Each partition is collected apart here, and agrees with itself.
CREATE TABLE parted (LIKE answers) PARTITION BY RANGE (person);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (1000);
CREATE TABLE parted_high PARTITION OF parted FOR VALUES FROM (1000) TO (3000);
INSERT INTO parted SELECT * FROM answers;
SET enable_partitionwise_aggregate = on;
SELECT irt_responses(person, item, response, 1, CASE WHEN person < 1000 THEN 'a' END) FROM parted;
SELECT irt_responses(person, item, response, 1, NULL, ARRAY[x]) = (SELECT data FROM expected) AS in_parts FROM parted;

-- Spellings that citext holds equal are one key.
CREATE EXTENSION citext;
SELECT irt_responses((CASE item WHEN 1 THEN 'P' ELSE 'p' END || person)::citext, ('Q' || item)::citext, response)
       = irt_responses('p' || person, 'q' || item, response) AS caseless
FROM answers;

-- From PostgreSQL 16 on, bad text is a soft error with the message of the hard one.
DO $$
DECLARE
    bad record;
    soft text;
BEGIN
    FOR bad IN
        SELECT * FROM (VALUES ('irt_pattern', '{"q1": 0.3}'), ('irt_pattern', '{'), ('irt_pattern', '[1]'), ('irt_item', '{"family": "7pl"}'),
                              ('irt_item', ''), ('irt_model', '{"version": 1}'), ('irt_data', 'irt_data:1:AAAA'), ('irt_stats', 'x')) v (type, value)
        WHERE current_setting('server_version_num')::int >= 160000
    LOOP
        EXECUTE 'SELECT message FROM pg_input_error_info($1, $2)' INTO soft USING bad.value, bad.type;
        BEGIN
            EXECUTE format('SELECT %L::%s', bad.value, bad.type);
            ASSERT false;
        EXCEPTION WHEN OTHERS THEN
            ASSERT soft = SQLERRM;
        END;
        ASSERT (SELECT pg_input_is_valid(model::text, 'irt_model') AND pg_input_is_valid(data::text, 'irt_data') FROM things LIMIT 1);
    END LOOP;
END $$;

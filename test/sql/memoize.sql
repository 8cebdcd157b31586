-- A costly function runs once for each set of arguments, however many rows it is joined to.
\set ECHO none
\i test/sql/lib/calls.sql
SELECT format('CREATE FUNCTION n_computed() RETURNS bigint AS %L, ''irt_n_computed'' LANGUAGE C', probin)
FROM pg_proc WHERE proname = 'irt_rotate' \gexec
\set ECHO all
SET client_min_messages = error;
SET jit = off;
SET max_parallel_workers_per_gather = 0;

CREATE FUNCTION run(query text, OUT computed bigint, OUT result text) LANGUAGE plpgsql AS $$
BEGIN
    computed := n_computed();
    EXECUTE query INTO result;
    computed := n_computed() - computed;
EXCEPTION WHEN data_exception OR feature_not_supported OR object_not_in_prerequisite_state THEN
    computed := NULL;
END $$;

INSERT INTO scenes (scene, model, data, group_id)
SELECT 'groups', irt_fit(data), data, '1' FROM (SELECT irt_responses(person, item, response, 1, cohort) AS data FROM answers) d;
INSERT INTO scenes (scene, model, data, thetas)
SELECT 'exploratory', irt_accept(irt_fit(data, exploratory => 2)), data, '{0, 0}' FROM scenes WHERE scene = 'plain';
INSERT INTO scenes (scene, model, data, thetas)
SELECT 'bifactor', irt_accept(irt_fit(data, factors => '{"g": [1, 2, 3, 4, 5, 6], "a": [1, 2, 3], "b": [4, 5, 6]}')), data, '{0, 0, 0}'
FROM scenes WHERE scene = 'plain';
INSERT INTO scenes (scene, model, data) SELECT 'held', irt_fit(data, fixed => model), data FROM scenes WHERE scene = 'plain';
UPDATE arguments SET value = '2' WHERE proname = 'irt_assemble' AND name = 'length';

-- Every function that is declared costly, on three equal rows. All three must get the rows of the first.
CREATE TABLE thrice AS SELECT * FROM scenes, generate_series(1, 3) copy;
CREATE TABLE counted AS
SELECT proname, r.*
FROM pg_proc p LEFT JOIN LATERAL (
    SELECT r.* FROM scenes s, run(format(
        $$SELECT count(DISTINCT rows) = 1 AND count(*) = 3
          FROM (SELECT array_agg(r::text) AS rows FROM (SELECT copy, %s AS r FROM thrice WHERE scene = %L OFFSET 0) t GROUP BY copy) t$$,
        call_of(p.oid), scene)) r
    WHERE computed IS NOT NULL LIMIT 1) r ON true
WHERE p.oid IN (SELECT function FROM arguments) AND procost >= 1000;
SELECT count(*) > 40 AS many FROM counted WHERE computed = 1 AND result::boolean;

-- The others read tables, are called once for each chunk, or take a person's score.
SELECT proname FROM counted WHERE (computed = 1 AND result::boolean) IS NOT TRUE ORDER BY 1;

-- Under scoring, with two models whose rows alternate.
CREATE TABLE patterns AS SELECT person, irt_pattern(item, response) AS pattern FROM answers GROUP BY 1;
CREATE TABLE models AS SELECT shift, irt_rescale(model, 1, shift) AS model FROM scenes, generate_series(0, 1) shift WHERE scene = 'plain';
SELECT * FROM run($$SELECT bool_and(s.theta = (SELECT theta FROM irt_score(model, pattern)))
                    FROM patterns JOIN models ON shift = person % 2, irt_score(irt_accept(model), pattern) s$$);
SELECT * FROM run($$SELECT count(*) FROM patterns, scenes, irt_score(irt_rotate(model), patterns.pattern) WHERE scene = 'exploratory'$$);

-- Each set of arguments has its own rows.
SELECT * FROM run($$SELECT bool_and(abs(intercept - person % 5) < 1e-4)
                    FROM patterns, models m, irt_link(irt_rescale(m.model, 1, person % 5), m.model) WHERE shift = 0$$);

-- A nested loop asks for the ranks again for each row. Here they also outgrow work_mem.
SET work_mem = '64kB';
CREATE TABLE ranked AS SELECT array_agg(i) AS persons, array_agg(-i::float8) AS thetas, array_agg(0::float8) AS ses FROM generate_series(1, 1000) i;
SELECT * FROM run($$SELECT sum((SELECT rank FROM irt_ranks(persons, thetas, ses) r WHERE r.person = i::text))
                    FROM ranked, generate_series(991, 1000) i$$);

-- A variable's expression lasts for a transaction, in which an enum's labels may change.
CREATE TYPE label AS ENUM ('1', 'other');
DO $$
DECLARE
    model irt_model := (SELECT model FROM scenes WHERE scene = 'plain');
    items label[] := '{1}';
    form irt_model;
BEGIN
    FOR i IN 1..2 LOOP
        form := irt_form(model, items);
        ASSERT (SELECT item FROM irt_items(form)) = i::text;
        EXECUTE format('ALTER TYPE label RENAME VALUE %L TO %L', i, i + 1);
    END LOOP;
END $$;

-- Builds a call of every function of the extension from the catalog, so a new one is tested unasked.

-- A scene is a model with data and other arguments that suit it. Items are named 1, 2, ...
CREATE TABLE scenes (scene text PRIMARY KEY, model irt_model, data irt_data, pattern irt_pattern DEFAULT '{"1": 1, "2": 0}',
                     thetas float8[] DEFAULT '{0.5}', group_id text, covariates float8[]);

CREATE TABLE answers AS
SELECT person, item::int, response, person % 2 AS cohort, (person % 5)::float8 AS age
FROM (SELECT irt_bank(i, irt_2pl(1.5, (i - 3.5) / 3)) AS model FROM generate_series(1, 6) i) bank, irt_simulate(model, 200);

INSERT INTO scenes (scene, model, data)
SELECT 'plain', irt_fit(data), data FROM (SELECT irt_responses(person, item, response) AS data FROM answers) d;

-- The value of an argument that is not under test. The first rule that matches all three patterns counts.
CREATE TABLE ordinary (rank serial, function text, name text, type text, value text);
INSERT INTO ordinary (function, name, type, value) VALUES
    ('irt_to_pattern', '%', 'text', $$'{"1": 1}'::text$$),
    ('irt_scoring_sql', 'table_name', '%', $$'answers'::text$$),
    ('irt_assemble', 'length', '%', '1'),
    ('irt_stats_answer', 'request', '%', $$'\x00'::bytea$$),
    ('irt_nrm', 'slopes|intercepts', '%', $$'{0, 1}'::float8[]$$),
    ('irt_distractors|irt_plot_options', 'key', '%', $$'{"1": 1, "2": 1, "3": 1, "4": 1, "5": 1, "6": 1}'::jsonb$$),
    ('irt_effects|irt_facets|irt_effect_bias', 'model', '%', '(SELECT model FROM public.designed)'),
    ('irt_effect_bias', 'facet', '%', $$'half'::text$$),
    ('irt_effect_bias', 'by_facet', '%', $$'third'::text$$),
    ('irt_published', 'convention', '%', $$'naep'::text$$),
    ('irt_ranks', 'persons', '%', $$'{a}'::text[]$$),
    ('irt_with_density', 'thetas|weights', '%', $$'{1, 2, 3}'::float8[]$$),
    ('irt_covariates', 'model', '%', '(SELECT model FROM public.conditioned)'),
    ('irt_covariates', 'covariates', '%', $$'{"age": 1}'::jsonb$$),
    ('irt_evaluate', 'probability', '%', '0.5::float8'),
    ('%', '%', 'irt_attempts', '(SELECT attempts FROM public.trackers)'),
    ('%', '%', 'irt_tracker', '(SELECT tracker FROM public.trackers)'),
    ('%', '%', 'irt_learner', '(SELECT irt_learn(tracker, NULL, 1, 1, 0) FROM public.trackers)'),
    ('%', 'c', '%', '0.2::float8'),
    ('%', 'd', '%', '0.9::float8'),
    ('irt_with_latent', 'covariance', '%',
     'ARRAY(SELECT ARRAY(SELECT (i = j)::int::float8 FROM generate_subscripts(thetas, 1) j) FROM generate_subscripts(thetas, 1) i)'),
    ('%', 'theta|means', 'double precision\[\]', 'thetas'),
    ('%', 'covariates', '%', 'covariates'),
    ('%', 'group_id', '%', 'group_id'),
    ('%', 'n_persons', '%', '5'),
    ('%', '%', 'irt_model', 'model'),
    ('%', '%', 'irt_data', 'data'),
    ('%', '%', 'irt_pattern', 'pattern'),
    ('%', '%', 'irt_item', 'irt_item(model, 1, group_id)'),
    ('%', '%', 'irt_stats', 'irt_stats(model, data)'),
    ('%', '%', 'double precision', '1::float8'),
    ('%', '%', 'double precision\[\]', $$'{1}'::float8[]$$),
    ('%', '%', 'integer|"any"|anyelement|anycompatible|irt_key', '1'),
    ('%', '%', 'anyarray|anycompatiblearray', $$'{1, 2}'::int[]$$),
    ('%', '%', 'record', 'ROW(1, 0)'),
    ('%', '%', 'regclass', $$'chunks'::regclass$$),
    ('irt_item_from_jsonb', '%', 'jsonb', 'irt_item(model, 1, group_id)::jsonb'),
    ('irt_model_from_jsonb', '%', 'jsonb', 'model::jsonb'),
    ('%', '%', 'jsonb', 'pattern::jsonb');

CREATE TABLE designed AS
SELECT irt_fit(data, item_design => (SELECT jsonb_object_agg(i, jsonb_build_object('half', (i % 2)::text, 'third', (i % 3)::text))
                                     FROM generate_series(1, 6) i)) AS model
FROM scenes;

CREATE TABLE trackers AS
SELECT attempts, irt_fit_tracker(attempts) AS tracker
FROM (SELECT irt_attempts(1, item, response, person, item % 2) AS attempts FROM answers WHERE person <= 5) a;

CREATE TABLE conditioned AS
SELECT irt_fit(irt_responses(person, item, response, 1, NULL, jsonb_build_object('age', age))) AS model FROM answers;

CREATE TABLE chunks AS SELECT irt_responses(person, item, response) AS data FROM answers GROUP BY cohort;

-- Every argument of every function that SQL can call. The overloads on irt_untyped are copies of others.
CREATE TABLE arguments AS
SELECT p.oid::regprocedure AS function, p.proname::text, a.position, coalesce(p.proargnames[a.position], '') AS name,
       format_type(a.type, NULL) AS type, a.position <= p.pronargs - p.pronargdefaults AS required, NULL::text AS value
FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'irt'
JOIN pg_proc p ON d.classid = 'pg_proc'::regclass AND p.oid = d.objid,
     unnest(p.proargtypes::oid[]) WITH ORDINALITY a (type, position)
WHERE NOT p.proargtypes::oid[] && ARRAY['internal', 'cstring', 'irt_untyped']::regtype[]::oid[];

UPDATE arguments a
SET value = (SELECT value FROM ordinary o
             WHERE a.proname SIMILAR TO o.function AND a.name SIMILAR TO o.name AND a.type SIMILAR TO o.type
             ORDER BY rank LIMIT 1)
WHERE required OR name IN ('group_id', 'covariates', 'data', 'pattern', 'by_facet');
CREATE INDEX ON arguments (function);
ANALYZE arguments;

-- A call with ordinary arguments, but for the one at this position.
CREATE FUNCTION call_of(regprocedure, odd_position bigint DEFAULT 0, odd_value text DEFAULT NULL) RETURNS text
BEGIN ATOMIC
    SELECT format('%s(%s)', min(proname),
                  string_agg(CASE WHEN required THEN '' ELSE quote_ident(name) || ' => ' END
                             || CASE position WHEN odd_position THEN odd_value ELSE value END, ', ' ORDER BY position))
           || CASE (SELECT prokind FROM pg_proc WHERE oid = $1) WHEN 'w' THEN ' OVER ()' ELSE '' END
    FROM arguments WHERE function = $1;
END;

\ir nulls.sql

-- What a call gives in a scene: its first rows as text, or an error. A NULL without an explanation is the error XXNUL.
CREATE FUNCTION attempt(call text, scene text, OUT state text, OUT result text) LANGUAGE plpgsql
SET client_min_messages = error SET jit = off AS $$
DECLARE
    rows jsonb;
    unexplained text;
BEGIN
    EXECUTE format($q$SELECT jsonb_agg(CASE WHEN jsonb_typeof(j) = 'object' AND type <> 'jsonb'::regtype THEN j
                                            ELSE jsonb_build_object('result', j) END)
                      FROM (SELECT to_jsonb(r) AS j, pg_typeof(r) AS type
                            FROM (SELECT %s AS r FROM scenes WHERE scene = %L LIMIT 300) s OFFSET 0) s$q$, call, scene)
    INTO rows;
    result := rows;
    unexplained := CASE WHEN result ~ 'null' THEN unexplained_null(rows, call, scene) END;
    IF unexplained IS NOT NULL THEN
        RAISE 'no explanation for the NULL %', unexplained USING ERRCODE = 'XXNUL';
    END IF;
    state := '00000';
EXCEPTION WHEN OTHERS THEN
    state := SQLSTATE;
    result := SQLERRM;
END $$;

-- A result without NaN or an unexplained NULL, or an error of a kind that tells users about their input.
CREATE FUNCTION acceptable(state text, result text) RETURNS boolean
RETURN CASE state WHEN '00000' THEN coalesce(result !~ '\m(NaN|nan|inf)\M', true)
                  ELSE state ~ '^(22...|21000|42704|42804|42809|42703|42P01|54000|55000|0A000|53400)$' END;

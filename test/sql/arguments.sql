-- The rules that hold for every function: NULL arguments, lists of keys, and volatility.
\pset format unaligned
\set ECHO none
\i test/sql/lib/calls.sql
\set ECHO all
SET client_min_messages = error;

UPDATE scenes SET (model, data, group_id) =
    (SELECT irt_fit(data), data, '1' FROM (SELECT irt_responses(person, item, response, 1, cohort) AS data FROM answers) d);
INSERT INTO scenes (scene, model, data, thetas)
SELECT 'two factors', irt_fit(data, exploratory => 2, se => 'none'), data, '{0.5, 0}'
FROM (SELECT irt_responses(person, item, response) AS data FROM answers) d;
TRUNCATE chunks;
INSERT INTO chunks SELECT irt_responses(person, item, response, 1, cohort) FROM answers GROUP BY person % 3;

-- A call's result as text, 'nothing' for NULL or no rows, or its error.
CREATE FUNCTION outcome(call text, scene text DEFAULT 'plain', OUT result text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT coalesce(string_agg(r::text, '' ''), ''nothing'') FROM (SELECT %s AS r FROM scenes WHERE scene = %L) s',
                   call, scene) INTO result;
EXCEPTION WHEN OTHERS THEN
    result := 'ERROR: ' || SQLERRM;
END $$;

-- A NULL input gives nothing, and a NULL option is the same as none. Only these differ.
CREATE TABLE nulls AS
SELECT arguments.proname, name, outcome(call_of(function, position, 'NULL::' || held_as)) AS result,
       CASE WHEN required OR name IN ('scaling', 'factor_slopes', 'theta_mean', 'theta_sd') THEN 'nothing'
            ELSE outcome(call_of(function, position, NULL)) END AS expected
FROM arguments JOIN pg_proc p ON p.oid = function AND prokind = 'f',
     LATERAL (SELECT CASE WHEN type ~ 'any.*array' THEN 'text[]' WHEN name = 'at' THEN 'integer' WHEN type ~ 'any' THEN 'text'
                          WHEN type = 'record' THEN 'answers' ELSE type END AS held_as) t;
SELECT DISTINCT proname COLLATE "C", name COLLATE "C", left(regexp_replace(result, '-?\d+\.\d+(e-\d+)?|(?<=:1:).*', '#', 'g'), 60) AS result
FROM nulls WHERE result <> expected ORDER BY 1, 2;
SELECT count(*) FILTER (WHERE expected = 'nothing') > 200 AS inputs, count(*) FILTER (WHERE expected !~ '^(ERROR|nothing)') > 200 AS options
FROM nulls;

-- A subject without answers has no model. Its persons stay in a scoring view, and the others are scored.
SELECT subject, s.status, s.theta IS NULL AS no_theta, (SELECT count(*) FROM irt_sum_scores(model)) AS sums
FROM (SELECT subject, irt_fit(irt_responses(person, item, response) FILTER (WHERE subject = 'maths')) AS model
      FROM answers, unnest('{art, maths}'::text[]) subject GROUP BY 1) c, irt_score(model, '{"1": 1}') s ORDER BY 1;

-- weights says what kind the data's weights are, and cannot switch them off.
SELECT DISTINCT outcome(call_of(function, position, $$'none'$$)) FROM arguments WHERE name = 'weights' AND type = 'text';

-- Every list of keys is read alike from a literal and from an array of any key type. Only names of columns are text[].
SELECT proname, name AS text_array FROM arguments WHERE type = 'text[]';
CREATE DOMAIN item_number AS integer;
CREATE TABLE lists AS
SELECT proname, name, scene, outcome(call_of(function, position, list), scene) AS result
FROM arguments, LATERAL (SELECT CASE WHEN name = 'factors' OR proname ~ 'contour|surface' THEN 'two factors' ELSE 'plain' END AS scene) s,
     unnest(ARRAY[$$'{1, 2}'$$, 'ARRAY[1, 2]', 'ARRAY[1.0, 2.0]'] ||
            ARRAY(SELECT format($$'{1, 2}'::%s[]$$, t) FROM unnest('{int2, int8, float8, text, varchar, char(3), item_number}'::text[]) t)) list
WHERE type IN ('irt_key[]', 'anycompatiblearray') AND name NOT IN ('categories', 'responses') AND NOT (proname = 'irt_assemble' AND name = 'required');
SELECT proname, name, count(DISTINCT result) AS results, bool_or(result ~ '^ERROR') AS refused
FROM lists GROUP BY 1, 2 ORDER BY proname COLLATE "C", name COLLATE "C";

-- Lists and a group of three types in one call, uuids, and a driver's parameters without types.
SELECT item FROM scenes, irt_next_item(model, excluded => ARRAY[1, 2], eligible => '{2, 5}', group_id => 1::bigint) WHERE scene = 'plain';
SELECT items FROM scenes, irt_assemble(model, 2, required => ARRAY[6, 1], group_id => '0') WHERE scene = 'plain';
SELECT item FROM (SELECT irt_bank(md5(i::text)::uuid, irt_rasch(i)) AS model FROM generate_series(1, 3) i) b,
                 irt_predict(model, NULL, ARRAY[md5('2')::uuid]);
PREPARE next AS SELECT item FROM scenes, irt_next_item(model, eligible => $1, group_id => $2) WHERE scene = 'plain';
EXECUTE next('{4}', '1');
SELECT outcome('irt_predict(model, pattern, ARRAY[1.5], group_id)');

-- Any one argument may be a parameter without a type. These are the others:
-- a number or an array; one of two types of the extension, which its name settles; and an aggregate's column.
CREATE FUNCTION resolves(call text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('PREPARE untyped AS SELECT %s FROM scenes', call);
    DEALLOCATE untyped;
    RETURN true;
EXCEPTION WHEN ambiguous_function OR indeterminate_datatype OR datatype_mismatch THEN
    RETURN false;
END $$;
SELECT name, string_agg(DISTINCT proname COLLATE "C", ' ') AS functions
FROM arguments WHERE name <> '' AND NOT resolves(call_of(function, position, '$1')) GROUP BY 1 ORDER BY name COLLATE "C";

-- Typed keys do not go through text: citext still ignores case. true and false count as 1 and 0 only for an item with those codes.
CREATE EXTENSION citext;
SELECT irt_add_answer(NULL, 'Q1'::citext, 'B') AS folded, irt_add_answer(NULL, 'Q1', 'B'::citext) AS response_folded;
SELECT item, (irt_score(model, jsonb_build_object(item, 'true'), on_invalid => 'null')).theta
             = (irt_score(model, jsonb_build_object(item, 1), on_invalid => 'null')).theta AS as_one
FROM (VALUES ('binary', irt_2pl(1, 0)), ('from 1', irt_2pl(1, 0, categories => '{1, 2}')), ('graded', irt_grm(1, '{0, 1}'))) v (item, parameters),
     LATERAL (SELECT irt_bank(k, p) AS model FROM (SELECT item, parameters) one (k, p)) b;

-- A person is any key: 7 and '7' are one, and different names get different answers.
SELECT outcome($$irt_simulate_at(model, 0, 7, 1, 1)$$) = outcome($$irt_simulate_at(model, 0, '7'::text, 1, 1)$$) AS same,
       (SELECT count(DISTINCT outcome(format('irt_simulate_at(model, 0, %L::uuid, 1, 1)', md5(i::text)))) > 10
        FROM generate_series(1, 30) i) AS varied;

-- An enum's labels can be renamed, so no function that may be given one as a key is IMMUTABLE.
SELECT function AS immutable FROM arguments JOIN pg_proc p ON p.oid = function
WHERE prokind = 'f' AND provolatile = 'i' AND type ~ 'any|record' AND NOT (name = 'categories' AND p.proname <> 'irt_nrm')
  AND p.proname <> 'irt_key_cast' AND NOT (proretset AND proargnames && '{pattern, person}');
-- But for those that give rows about a person, which Citus needs to be, and which no index or generated column can hold.
SELECT DISTINCT function AS mutable FROM arguments JOIN pg_proc p ON p.oid = function
WHERE proretset AND name IN ('pattern', 'person') AND provolatile <> 'i';
-- The ordered families and the cast to a key refuse one instead, so that a generated column can hold an item.
CREATE TYPE mark AS ENUM ('0', '1');
SELECT irt_2pl(1, 0, categories => enum_range(NULL::mark));
SELECT irt_key_cast('0'::mark);
CREATE TEMP TABLE published (a float8, b float8, parameters irt_item GENERATED ALWAYS AS (irt_2pl(a, b)) STORED);
INSERT INTO published VALUES (2, 1) RETURNING irt_icc(parameters, 1) AS half;

-- A function that builds a model, data or a page runs once in a WITH query, and not for each row joined to it.
SELECT DISTINCT function AS not_volatile FROM arguments JOIN pg_proc p ON p.oid = function
WHERE prokind = 'f' AND provolatile <> 'v' AND name <> ''
  AND (prorettype IN ('irt_model'::regtype, 'irt_data'::regtype) OR prorettype = 'text'::regtype AND procost >= 10000);
SET track_functions = 'all';
BEGIN;
WITH moved AS (SELECT irt_rescale(model, 2, 1) AS model FROM scenes WHERE scene = 'plain')
SELECT count(irt_expected(model, person / 100.0, 1)) FROM moved, answers;
SELECT pg_stat_get_xact_function_calls('irt_rescale'::regproc) AS calls;
COMMIT;

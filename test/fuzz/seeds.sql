-- Real values of every type, small enough to mutate well, for the fuzzer to start from.
CREATE SCHEMA fuzz;
SET search_path = fuzz, public;
SET client_min_messages = error;
\set written `cat test/data/model.json`

CREATE TABLE items (id serial, item irt_item);
INSERT INTO items (item) VALUES
    (irt_rasch(0.2)), (irt_2pl(1.2, -0.5, link => 'probit')), (irt_3pl(1.5, 0.3, 0.2)),
    (irt_4pl(1.1, -1, 0.1, 0.9)), (irt_grm(1.3, '{-1, 0, 1}')),
    (irt_gpcm(0.8, '{-0.5, 0.5}', categories => ARRAY[1, 2, 3])), (irt_pcm('{0.4, -0.4}')),
    (irt_binomial(1.2, 0.3, 4)), (irt_continuous(1.5, -0.2, 2, 6)),
    (irt_rsm(0.1, '{-1, 1}')), (irt_nrm('{0, 1, 2}', '{0, 0.5, -0.5}', categories => ARRAY['A', 'B', 'é'])),
    (irt_2pl(ARRAY[1, 0.5], 0.3)), (irt_grm(ARRAY[1, 0, 2], ARRAY[1, -1]));
-- And the edges of what is valid.
INSERT INTO items (item) VALUES
    (irt_rsm(ARRAY[-1e-160], ARRAY[0.9, -0.2])), (irt_2pl(ARRAY[1e-300], 0.5)), (irt_2pl(ARRAY[0], 0.5)),
    (irt_2pl(ARRAY[1e6], 0, link => 'probit')), (irt_3pl(ARRAY[1], -1e6, 1e-300)), (irt_grm(ARRAY[1], ARRAY[2e-12, 0])),
    (irt_nrm('{0, 1e6, -1e6}', '{0, 1e6, 0}')),
    ('{"version": 1, "family": "grm", "slopes": [1], "intercepts": [1, -1], "categories": [0, 0.5, 1]}'),
    ('{"version": 1, "family": "gpcm", "slopes": [1], "intercepts": [6, -1, 5], "unseen": [true, false, true, false]}');

CREATE TABLE models (name text, model irt_model);
INSERT INTO models SELECT 'binary', irt_bank(i, irt_2pl(1 + i / 10.0, i / 3.0 - 1)) FROM generate_series(1, 6) i;
INSERT INTO models SELECT 'graded', irt_bank(i, irt_grm(1.5, ARRAY[i / 5.0 - 1, i / 5.0])) FROM generate_series(1, 6) i;
INSERT INTO models SELECT 'two', irt_bank(i, irt_2pl(ARRAY[1.5 * (i <= 3)::int, 1.5 * (i > 3)::int], i / 3.0 - 1))
FROM generate_series(1, 6) i;
INSERT INTO models SELECT 'bifactor', irt_bank(i, irt_2pl(ARRAY[1.5, (i <= 3)::int, (i > 3)::int], 0.2)) FROM generate_series(1, 6) i;
INSERT INTO models SELECT 'dense', irt_bank(i, irt_2pl(ARRAY[1, i % 2 + 0.1, i % 3 + 0.1, i / 4.0, 1.0 / i], 0.2)) FROM generate_series(1, 6) i;
INSERT INTO models SELECT 'mixed', irt_bank(id, item) FROM items WHERE id <= 11;
INSERT INTO models SELECT 'single', irt_bank('q' || id, item) FROM items WHERE id <= 11 GROUP BY id;
INSERT INTO models SELECT 'edge', irt_with_latent(model, mean, variance)
FROM models, (VALUES (1e6, 1), (0, 1e6), (1, 1e-12)) latent (mean, variance) WHERE name = 'graded';
INSERT INTO models SELECT 'shaped', irt_with_density(model, '{-1, 0, 1, 2}', '{5, 0, 2, 1}') FROM models WHERE name = 'graded';
INSERT INTO models SELECT 'halves', irt_bank(i, item) FROM items, generate_series(1, 3) i WHERE item::jsonb -> 'categories' @> '0.5';
INSERT INTO models VALUES ('written', :'written'), ('accepted', irt_accept(:'written'));

CREATE TABLE answers AS
SELECT name, person, item, response FROM models, irt_simulate(model, 120)
WHERE name IN ('binary', 'graded', 'two');

CREATE TABLE samples (name text, data irt_data);
INSERT INTO samples SELECT name, irt_responses(person, item, response) FROM answers GROUP BY name;
INSERT INTO samples
SELECT 'groups', irt_responses(person, item, response, 1, person % 2) FROM answers WHERE name = 'binary'
UNION ALL
SELECT 'covariates', irt_responses(person, item, response, 1 + person % 3 / 2.0, 'all'::text, ARRAY[person % 2])
FROM answers WHERE name = 'binary' AND person <= 60;
INSERT INTO samples
SELECT 'survey', irt_responses(person, item, response, 1, NULL, jsonb_build_object('a', nullif(person % 3, 0), 'b', chr(65 + person % 2)),
                               person % 6, person % 2)
FROM answers WHERE name = 'binary' AND person <= 60;
INSERT INTO samples
SELECT 'edge', irt_responses(person, item, response, weight::float8 ^ (person % 3), person % 2, ARRAY[covariate * (person % 5)])
FROM answers, (VALUES (3e7, 1), (1e-150, 1), (1, 1e300), (1, 1e-300)) edges (weight, covariate)
WHERE name = 'binary' AND person <= 40 GROUP BY weight, covariate;
-- Patterns are stored in the order of their hashes, which a mutation keeps only if they are few.
INSERT INTO samples
SELECT 'few', unnest(ARRAY[
    irt_responses(person, item, response), irt_responses(person, 'q' || item, chr(65 + response)),
    irt_responses(person, item, (response + person % 2) / 2.0),
    irt_responses(person, item, response, person / 2.0), irt_responses(person, item, response, 50, person % 2),
    irt_responses(person, item, response, 1.5, 'g' || person % 2, ARRAY[person, -0.5])])
FROM answers, unnest('{1, 3, 8}'::int[]) n WHERE person <= n AND name <> 'two' GROUP BY name, n;

CREATE FUNCTION sample(text) RETURNS irt_data STABLE RETURN (SELECT data FROM samples WHERE name = $1 LIMIT 1);
CREATE FUNCTION model(text) RETURNS irt_model STABLE RETURN (SELECT model FROM models WHERE name = $1 LIMIT 1);

-- The fits run by chunks, through a stand-in that keeps their requests.
CREATE TABLE requests (request bytea, stats irt_stats);
ALTER FUNCTION irt_stats_answer RENAME TO real_answer;
CREATE FUNCTION public.irt_stats_answer(data irt_data, request bytea) RETURNS irt_stats LANGUAGE plpgsql
AS 'BEGIN INSERT INTO requests VALUES (request, real_answer(data, request)); RETURN real_answer(data, request); END';
SELECT format('CREATE VIEW %I AS SELECT data FROM samples WHERE name = %L', name || '_chunks', name)
FROM samples WHERE name NOT IN ('few', 'edge') \gexec
INSERT INTO models SELECT 'fitted', irt_accept(model) FROM unnest(ARRAY[
    irt_fit_chunks('binary_chunks'), irt_fit_chunks('binary_chunks', '3pl', max_iterations => 2),
    irt_fit_chunks('graded_chunks', 'grm'), irt_fit_chunks('graded_chunks', 'rsm'),
    irt_fit_chunks('graded_chunks', 'nrm', max_iterations => 2),
    irt_fit_chunks('binary_chunks', fixed => irt_form(irt_fit_chunks('binary_chunks'), '{1, 2, 3}')),
    irt_fit_chunks('two_chunks', factors => '{"a": [1, 2, 3], "b": [4, 5, 6]}'),
    irt_fit_chunks('survey_chunks', 'rasch'),
    irt_fit_chunks('groups_chunks', latent => 'smooth', max_iterations => 2),
    irt_fit_chunks('groups_chunks', free_items => '{2}'),
    irt_fit_chunks('two_chunks', 'rasch', factors => '{"a": [1, 2, 3], "b": [4, 5, 6]}', constraints => '[{"rule": "equal", "items": [1, 4]},
        {"rule": "free", "factors": ["b"], "parameter": "mean"}, {"rule": "fix", "items": [2], "parameter": "slope", "value": 0.5}]'),
    irt_fit_chunks('graded_chunks', steps_by => 'a', item_design => (
        SELECT jsonb_object_agg(i, jsonb_build_object('a', (i % 2)::text, 'x', i)) FROM generate_series(1, 7) i)),
    irt_fit_chunks('covariates_chunks', 'rasch', weights => 'sampling'),
    irt_fit_chunks('two_chunks', factors => '{"a": [1, 2, 3], "b": [4, 5, 6]}', max_iterations => 2),
    irt_fit_chunks('two_chunks', exploratory => 2, max_iterations => 1, se => 'none'),
    irt_fit_chunks('two_chunks', fixed => model('bifactor'), max_iterations => 1, se => 'none'),
    irt_fit_chunks('two_chunks', fixed => model('dense'), max_iterations => 1, se => 'none')]) model;
DROP FUNCTION irt_stats_answer;
ALTER FUNCTION real_answer RENAME TO irt_stats_answer;
-- A bank with the degrees of freedom of a clustered fit, and items that keep the error of their link.
INSERT INTO models SELECT 'merged', irt_merge(base, irt_fit(sample('binary'), fixed => base))
FROM irt_form(irt_fit(sample('survey'), 'rasch'), '{1, 2, 3}') base;
-- One for each question and size.
DELETE FROM requests WHERE ctid NOT IN (SELECT min(ctid) FROM requests GROUP BY get_byte(request, 1), length(request));

CREATE TABLE patterns (pattern irt_pattern);
INSERT INTO patterns VALUES ('{}'), ('{"1": 0.5, "2": -1.25, "3": 1}'), ('{"1": 1, "2": 0, "3": true, "4": null, "5": "1", "6": 0.0}'),
    ('{"1": 0, "5": 3, "6": 2, "9": "é"}'), ('{"7": 1, "essay": 4, "free": 0, "pick \"one\"": "A", "easy": 1}');

CREATE TABLE statistics AS
SELECT irt_stats_census(data) AS stats FROM samples
UNION ALL SELECT irt_stats(model, sample(name)) FROM models WHERE name IN ('binary', 'two')
UNION ALL SELECT stats FROM requests WHERE length(irt_stats_send(stats)) < 4000;

CREATE TABLE logs AS
SELECT attempts, tracker, irt_learn(tracker, irt_learn(tracker, NULL, 'q1', true, 1, 0), 'new', false, 3) AS learner
FROM (SELECT irt_attempts(i % n, 'q' || i % 4, sin(i * i) > 0, i / 2, nullif(i % 4 % 3, 2)) AS attempts
      FROM unnest('{1, 9}'::int[]) n, generate_series(1, 30) i GROUP BY n) a, irt_fit_tracker(attempts) tracker;

CREATE VIEW seeds (harness, bytes) AS
WITH forms (type, printed, sent) AS (
    SELECT 'item', item::text, irt_item_send(item) FROM items
    UNION ALL SELECT 'model', model::text, irt_model_send(model) FROM models
    UNION ALL SELECT 'model', failed::text, irt_model_send(failed) FROM CAST('{"failed": "why", "hint": "é"}' AS irt_model) failed
    UNION ALL SELECT 'pattern', pattern::text, irt_pattern_send(pattern) FROM patterns
    UNION ALL SELECT 'data', data::text, irt_data_send(data) FROM samples
    UNION ALL SELECT 'stats', stats::text, irt_stats_send(stats) FROM statistics
    UNION ALL SELECT 'attempts', attempts::text, irt_attempts_send(attempts) FROM logs
    UNION ALL SELECT 'tracker', tracker::text, irt_tracker_send(tracker) FROM logs
    UNION ALL SELECT 'learner', learner::text, irt_learner_send(learner) FROM logs)
SELECT type || '_text', convert_to(printed, 'UTF8') FROM forms
UNION ALL SELECT type || '_text', sent FROM forms WHERE type NOT IN ('item', 'model', 'pattern')
UNION ALL SELECT type || '_binary', sent FROM forms
UNION ALL SELECT 'request', request FROM requests;

-- Times every function on a small input, and on one with ten times the persons, items, groups,
-- categories or factors. sweep.R fills `times` by measure(), and reads `growth`.
\ir ../../test/sql/lib/calls.sql
SET client_min_messages = error;
SET jit = off;

CREATE TABLE sizes (scene text, direction text, small text, n_persons int, n_items int, n_groups int, n_categories int, n_factors int);
INSERT INTO sizes VALUES
    ('base', NULL, NULL, 1500, 40, 2, 2, 1),
    ('persons', 'persons', 'base', 15000, 40, 2, 2, 1),
    ('items', 'items', 'base', 1500, 400, 2, 2, 1),
    ('few groups', NULL, NULL, 6000, 16, 20, 2, 1),
    ('groups', 'groups', 'few groups', 6000, 16, 200, 2, 1),
    ('few categories', NULL, NULL, 2000, 12, 2, 3, 1),
    ('categories', 'categories', 'few categories', 2000, 12, 2, 30, 1),
    ('few factors', NULL, NULL, 500, 60, 2, 2, 2),
    ('factors', 'factors', 'few factors', 500, 60, 2, 2, 20);

DELETE FROM scenes;
ALTER TABLE scenes ADD n_items int, ADD new irt_model, ADD held irt_model, ADD designed irt_model, ADD key jsonb, ADD begun irt_pattern,
                   ADD family text, ADD half irt_data, ADD other_half irt_data, ADD history irt_attempts,
                   ADD attempts irt_attempts, ADD tracker irt_tracker, ADD persons int[], ADD scores float8[];

-- Item i measures factor i mod n_factors.
CREATE TABLE long AS
SELECT scene, person, item::int, response, person % n_groups AS cohort, theta
FROM sizes,
     LATERAL (SELECT irt_bank(i, irt_grm(ARRAY(SELECT (f = i % n_factors)::int * (1.4 + 0.4 * cos(i)) FROM generate_series(0, n_factors - 1) f),
                                         ARRAY(SELECT sin(i) + 3 - 6.0 * k / n_categories FROM generate_series(1, n_categories - 1) k))) AS bank
              FROM generate_series(1, n_items) i) b,
     irt_simulate(bank, n_persons);
CREATE INDEX ON long (scene);
ANALYZE long;

INSERT INTO scenes (scene, n_items, data, model, new, held, designed, key, pattern, begun, thetas, group_id, attempts, tracker, persons, scores,
                    family, half, other_half, history)
SELECT scene, n_items, data, model,
       CASE n_factors WHEN 1 THEN irt_fit(half, family) ELSE model END,
       CASE n_factors WHEN 1 THEN irt_fit(half, family, fixed => irt_fit(other_half, family)) END,
       CASE n_factors WHEN 1 THEN irt_fit(data, 'rsm', item_design => design) END,
       key, pattern, begun, array_fill(0.5, ARRAY[n_factors]), '1', attempts, irt_fit_tracker(attempts), persons, scores,
       family, half, other_half, history
FROM sizes s,
     LATERAL (SELECT irt_responses(person, item, response, 1, cohort) AS data,
                     irt_responses(person, item, response) FILTER (WHERE person % 4 < 2) AS half,
                     irt_responses(person, item, response) FILTER (WHERE person % 4 >= 2) AS other_half,
                     irt_pattern(item, response) FILTER (WHERE person = 1) AS pattern,
                     irt_pattern(item, response) FILTER (WHERE person = 1 AND item % 2 = 0) AS begun,
                     irt_attempts(person, item, response > 0, item, item % n_groups) FILTER (WHERE person % 10 = 0) AS attempts,
                     irt_attempts(person, item, response > 0, item, item % n_groups) FILTER (WHERE person = 1) AS history,
                     array_agg(person) FILTER (WHERE item = 1 AND person % 10 = 0) AS persons,
                     array_agg(theta) FILTER (WHERE item = 1 AND person % 10 = 0) AS scores
              FROM long WHERE scene = s.scene) d,
     LATERAL (SELECT CASE n_categories WHEN 2 THEN '2pl' ELSE 'grm' END AS family, jsonb_object_agg(i, 1) AS key,
                     jsonb_object_agg(i, jsonb_build_object('half', (i % 4)::text, 'third', (i / 4)::text)) AS design
              FROM generate_series(1, n_items) i) i,
     LATERAL (SELECT jsonb_object_agg(f, ARRAY(SELECT generate_series(f, n_items, n_factors))) FILTER (WHERE n_factors > 1) AS factors
              FROM generate_series(1, n_factors) f) f,
     irt_accept(irt_fit(data, family, factors => factors, se => CASE n_factors WHEN 1 THEN 'auto' ELSE 'none' END,
                        max_iterations => CASE n_factors WHEN 1 THEN 1000 ELSE 3 END)) model;

-- Models of other structures. Their few iterations are enough for timing what is made of them.
ALTER TABLE scenes ADD explored irt_model, ADD occasions irt_model, ADD bifactor irt_model;
UPDATE scenes
SET explored = irt_accept(irt_fit(half, family, exploratory => greatest(n_factors, 2), se => 'none', max_iterations => 1)),
    occasions = irt_accept(irt_fit(half, family, se => 'none', max_iterations => 1,
                                   factors => (SELECT jsonb_object_agg(f, ARRAY(SELECT generate_series(f, s.n_items, 2))) FROM generate_series(1, 2) f),
                                   constraints => '[{"rule": "equal", "items": [1, 2]}, {"rule": "free", "factors": [2], "parameter": "mean"}]')),
    bifactor = (SELECT irt_bank(i, irt_2pl(1 + cos(i) / 2 || ARRAY(SELECT (f = i % (n_factors + 1))::int::float8 FROM generate_series(0, n_factors) f), sin(i)))
                FROM generate_series(1, s.n_items) i)
FROM sizes s WHERE s.scene = scenes.scene;

-- Arguments that grow with the scene.
UPDATE arguments SET value = replace(value, 'public.', '');
UPDATE arguments a SET value = v.value
FROM (VALUES ('irt_fit_tracker', 'attempts', 'attempts'), ('%', 'tracker', 'tracker'), ('%', 'new', 'new'),
             ('irt_distractors|irt_plot_options|irt_recode', 'key', 'key'), ('irt_effects|irt_facets|irt_effect_bias', 'model', 'designed'),
             ('irt_ranks', 'persons', 'persons'), ('irt_ranks', 'thetas', 'scores'),
             ('irt_ranks', 'ses', 'array_fill(0.3, ARRAY[cardinality(scores)])'),
             ('irt_next_item|irt_predict', 'pattern', 'begun'), ('irt_add_answer', 'item', $$'more'::text$$),
             ('irt_assemble', 'length', '10'), ('irt_simulate%', 'n_persons', 'cardinality(persons)'),
             ('irt_drift', 'model', 'held'), ('irt_invariance', 'model', 'family'), ('irt_plot_progress', 'attempts', 'history'),
             ('irt_stats_add', 'a', 'irt_stats(new, half)'), ('irt_stats_add', 'b', 'irt_stats(new, other_half)'),
             ('irt_equate|irt_merge', 'check_scale', 'false'),
             ('irt_change|irt_mean_change', 'model', 'occasions'), ('irt_change', 'group_id', NULL),
             ('irt_rotate|irt_loadings', 'model', 'explored'), ('irt_bifactor', 'model', 'bifactor'),
             ('irt_equate', 'group_id', NULL), ('irt_%', 'covariates', NULL)) v (function, name, value)
WHERE a.proname SIMILAR TO v.function AND a.name = v.name AND NOT (v.value IS NULL AND required);

-- `rows` is what the call is joined to. A function of one person is too quick to time alone.
CREATE TABLE calls AS
SELECT call, CASE WHEN procost < 1000 AND (NOT proretset OR call ~ 'pattern|begun') THEN 'generate_series(1, 50)' ELSE '(SELECT)' END AS rows
FROM pg_proc p, call_of(p.oid) call
WHERE p.oid IN (SELECT function FROM arguments) AND proargnames IS NOT NULL AND prokind = 'f'
  AND proname !~ '^irt_(fit|update|.*chunks|stats_answer)$' AND call ~ '\m(model|data|pattern|tracker|attempts|persons|held|designed|new|explored|occasions|bifactor)\M';

INSERT INTO calls
SELECT call, 'generate_series(1, 50)'
FROM unnest(ARRAY[$$irt_score(model, pattern, 'ml')$$, $$irt_score(model, pattern, 'wle')$$, $$irt_score(model, pattern, 'map', group_id)$$,
                  $$irt_next_item(model, begun, 'variance', group_id => group_id)$$,
                  $$irt_next_item(model, begun, max_items => 10 + n_items / 2, max_exposure => 0.9, seed => 1, group_id => group_id)$$,
                  'pattern::text::irt_pattern']) call
UNION ALL
SELECT call, '(SELECT)'
FROM unnest(ARRAY['model::text::irt_model', 'data::text::irt_data', 'tracker::text::irt_tracker',
                  $$irt_equate(model, new, 'observed_score', check_scale => false)$$, $$irt_classification(model, '{0}', 'theta', group_id)$$,
                  $$irt_link(model, new, 'haebara')$$, 'irt_classical(data, true)', 'irt_reliability(model, data, true)',
                  'irt_item_fit(model, data, by_group => true)', 'irt_model_fit(model, data, by_group => true)',
                  'irt_local_dependence(model, data, true)', $$irt_dif_irt(model, data, 'wald')$$,
                  'irt_findings(model, data, true)', 'irt_sum_scores(bifactor, factor => 1)']) call
UNION ALL
SELECT call, '(SELECT * FROM long WHERE long.scene = scenes.scene)'
FROM unnest(ARRAY['irt_responses(person, item, response, 1, cohort)', 'irt_attempts(person, item, response > 0, item, cohort)',
                  'irt_evaluate(0.5 + atan(theta) / 4, response > 0)', 'irt_pool(theta, 1) FILTER (WHERE item = 1)',
                  'irt_track(tracker, item, response > 0, item) OVER (PARTITION BY person ORDER BY item)',
                  'irt_pattern(item, response) OVER (PARTITION BY person ORDER BY item)']) call;

-- The time that this backend has had a processor. The kernel brings it up to date at a sleep.
CREATE FUNCTION cpu_seconds() RETURNS float8 LANGUAGE sql AS $$
    SELECT pg_sleep(1e-4);
    SELECT split_part(pg_read_file('/proc/self/schedstat'), ' ', 1)::float8 / 1e9 $$;

-- The better of two runs, unless the first is long. A call that does not apply has an error instead.
CREATE FUNCTION measure(call text, rows text, scene text, OUT seconds float8, OUT bytes bigint, OUT error text) LANGUAGE plpgsql
SET client_min_messages = error SET jit = off SET enable_seqscan = off AS $$
DECLARE
    start float8;
BEGIN
    FOR run IN 1..2 LOOP
        start := cpu_seconds();
        EXECUTE format('SELECT sum(pg_column_size(r)) FROM (SELECT %s AS r FROM scenes, LATERAL %s rows WHERE scenes.scene = %L OFFSET 0) r',
                       call, rows, scene) INTO bytes;
        seconds := least(seconds, cpu_seconds() - start);
        EXIT WHEN seconds > 0.2;
    END LOOP;
EXCEPTION
    WHEN query_canceled THEN
        seconds := cpu_seconds() - start;
        error := 'stopped';
    WHEN OTHERS THEN
        seconds := NULL;
        error := SQLERRM;
END $$;

CREATE TABLE times (call text, scene text, seconds float8, bytes bigint, error text);

-- The target is 12 times, and more in proportion where the output grows more than tenfold.
CREATE VIEW growth AS
SELECT large.call, direction, small.seconds AS small, large.seconds AS large, large.seconds / small.seconds AS ratio,
       12 * greatest(1, 0.1 * large.bytes / small.bytes) AS target, large.error IS NOT NULL AS stopped
FROM times large JOIN sizes USING (scene) JOIN times small ON small.scene = sizes.small AND small.call = large.call
WHERE small.error IS NULL AND large.seconds IS NOT NULL;

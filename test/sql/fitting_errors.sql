-- Standard errors of large models, under frequency weights, beside estimated anchors, and with several factors.
SET max_parallel_workers_per_gather = 0;
SET client_min_messages = error;
\pset format unaligned

CREATE FUNCTION errors(model irt_model) RETURNS TABLE (name text, se float8) LANGUAGE sql AS $$
    SELECT concat_ws(' ', item, group_id, parameter, factor, category), se FROM irt_parameters(model) WHERE se > 0
    UNION ALL SELECT row(l.group_id, l.parameter, l.factor, l.term)::text, se FROM irt_latent(model) l WHERE se > 0 $$;
-- The largest relative difference; NULL if an error is missing.
CREATE FUNCTION gap(a irt_model, b irt_model) RETURNS float8 LANGUAGE sql AS $$
    SELECT CASE WHEN count(*) = count(x.se / y.se) THEN max(abs(x.se / y.se - 1)) END
    FROM errors(a) x FULL JOIN errors(b) y USING (name) $$;
CREATE FUNCTION method(model irt_model) RETURNS text RETURN (SELECT se_method FROM irt_summary(model));
CREATE FUNCTION form(first int, last int) RETURNS irt_model
RETURN (SELECT irt_bank(i, irt_2pl(1.2 + 0.4 * sin(7 * i), 1.5 * sin(i * i))) FROM generate_series(first, last) i);

-- Past 3,000 parameters, `auto` carries the error that builds up along a chain of forms.
CREATE TABLE chain AS
SELECT irt_responses(person, item, response, 1, g) AS data
FROM generate_series(0, 14) g, irt_simulate(form(g * 102 + 1, g * 102 + 110), 300, first_person => g * 300 + 1);
CREATE TABLE chained AS SELECT irt_fit(data) AS auto, irt_fit(data, se => 'observed') AS whole FROM chain;
SELECT method(auto), method(whole), gap(auto, whole) < 0.03 AS agree FROM chained;

-- So it does with several factors past 1,000, with sampling weights and a covariate, and in chunks.
CREATE TABLE domains AS
SELECT person, item, response, g
FROM generate_series(0, 5) g,
     irt_simulate((SELECT irt_with_latent(irt_bank(i, irt_2pl(ARRAY[i % 2, 1 - i % 2] ::float8[], sin(i * i))), '{0,0}'::float8[], '{{1,.5},{.5,1}}')
                   FROM generate_series(g * 90 + 1, g * 90 + 102) i), 250, first_person => g * 250 + 1);
SELECT jsonb_build_object('odd', jsonb_agg(i) FILTER (WHERE i % 2 = 1), 'even', jsonb_agg(i) FILTER (WHERE i % 2 = 0)) AS factors
FROM generate_series(1, 552) i \gset
CREATE TABLE parts AS
SELECT irt_responses(person, item, response, exp(sin(7 * person) / 2), g, ARRAY[3 + sin(person)]) AS data FROM domains GROUP BY person % 2;
CREATE TABLE weighted AS
SELECT irt_fit(data, factors => :'factors', weights => 'sampling') AS auto,
       irt_fit(data, factors => :'factors', weights => 'sampling', se => 'observed') AS whole
FROM (SELECT irt_responses(person, item, response, exp(sin(7 * person) / 2), g, ARRAY[3 + sin(person)]) AS data FROM domains) d;
SELECT gap(irt_fit(data, factors => :'factors'), irt_fit(data, factors => :'factors', se => 'observed')) < 0.05 AS unweighted
FROM (SELECT irt_responses(person, item, response, 1, g) AS data FROM domains) d;
-- The whole sandwich also has the chance correlations of the items' scores, which matter with only 250 persons a form.
SELECT method(auto), method(whole), gap(auto, whole) < 0.12 AS agree,
       gap(auto, irt_fit_chunks('parts', factors => :'factors', weights => 'sampling', start => auto)) < 0.005 AS in_chunks
FROM weighted;

-- A correlation has an error also where its variances are free: about (1 - r^2) / root(n), and a little more for the items.
SELECT count(*), bool_and(se * sqrt(250) / (1 - estimate ^ 2) BETWEEN 1 AND 1.8) AS plausible
FROM weighted, irt_latent(auto) WHERE parameter = 'correlation';

-- Frequency weights give the errors of repeated rows, also beside a rare item and one pattern that outweighs all others.
CREATE TABLE table_of_patterns AS
SELECT person, item, response, CASE person::int WHEN 7 THEN 500 ELSE 1 + person::int % 2 END AS n
FROM irt_simulate(form(1, 30), 3000) WHERE item <> '30' OR person::int % 50 = 0;
SELECT jsonb_build_object('a', jsonb_agg(i) FILTER (WHERE i <= 15), 'b', jsonb_agg(i) FILTER (WHERE i > 15)) AS halves
FROM generate_series(1, 30) i \gset
SELECT gap(irt_fit(weighted, weights => 'frequency'), irt_fit(repeated)) < 1e-6 AS one_factor,
       gap(irt_fit(weighted, weights => 'frequency', factors => :'halves', correlated => false),
           irt_fit(repeated, factors => :'halves', correlated => false)) < 1e-6 AS two_factors
FROM (SELECT irt_responses(person, item, response, n) AS weighted FROM table_of_patterns) w,
     (SELECT irt_responses(person || ' ' || copy, item, response) AS repeated FROM table_of_patterns, generate_series(1, n) copy) r;

-- A sample of 400 sets the origin to 1 / root(400), and the unit to 1 / root(800).
CREATE TABLE years AS
SELECT person, item, response, year
FROM (VALUES (1, 400), (2, 8000), (3, 8000)) v (year, n),
     irt_simulate(form(10 * year - 9, 10 * year + 10), n, first_person => 10000 * year);
CREATE FUNCTION year(int) RETURNS irt_data RETURN (SELECT irt_responses(person, item, response) FROM years WHERE year = $1);
CREATE TABLE base AS SELECT irt_fit(year(1)) AS first;
SELECT (error -> 0 -> 0)::float8 * 400 BETWEEN 0.9 AND 1.1 AS shift, (error -> 1 -> 1)::float8 * 800 BETWEEN 0.85 AND 1.15 AS stretch
FROM base, LATERAL (SELECT first::text::jsonb -> 'scale_error' AS error) e;

-- Fits on those anchors, and on theirs, have about the errors of one fit of all years. Anchors without errors are exact.
CREATE FUNCTION mean_se(model irt_model, year text = NULL) RETURNS float8
RETURN (SELECT se FROM irt_latent(model) WHERE parameter = 'mean' AND group_id IS NOT DISTINCT FROM year);
CREATE TABLE anchored AS
SELECT first, second, irt_fit(year(3), fixed => second) AS third,
       (SELECT irt_fit(irt_responses(person, item, response, 1, year)) FROM years) AS joint
FROM base, irt_fit(year(2), fixed => first) second;
SELECT mean_se(second) / mean_se(joint, '2') BETWEEN 0.95 AND 1.25 AS second_year,
       mean_se(third) / mean_se(joint, '3') BETWEEN 0.95 AND 1.25 AS third_year,
       mean_se(irt_fit(year(2), fixed => (SELECT irt_bank(item, parameters) FROM irt_items(first)))) * sqrt(8000) BETWEEN 1 AND 1.3 AS exact,
       mean_se(irt_fit(year(2), fixed => (first::text::jsonb - 'scale_error')::text::irt_model)) / mean_se(second)
           BETWEEN 0.98 AND 1.02 AS without_a_stored_scale_error
FROM anchored;
SELECT bool_and(s.difficulty_se / j.difficulty_se BETWEEN 0.9 AND 1.35) AS new_items, count(s.difficulty_se)
FROM anchored, irt_items(second) s JOIN irt_items(joint) j USING (item);

-- Anchors from the far end of a chain pass on all the error that built up there: about that of the last group's mean.
SELECT mean_se(irt_fit(data, fixed => auto)) / mean_se(auto, '14') BETWEEN 0.85 AND 1.15 AS end_of_chain
FROM chained, (SELECT irt_responses(person, item, response) AS data FROM irt_simulate(form(1519, 1548), 3000, first_person => 10000)) d;

-- The new fields survive both stored forms, and are checked.
SELECT irt_model_send(auto::text::irt_model) = irt_model_send(auto) AS same FROM weighted;
SELECT jsonb_set(first::text::jsonb, '{scale_error, 0, 0}', '-1')::text::irt_model FROM base;

-- With eight factors each sampled point is a term of the information. Uncorrelated ones have the errors of separate fits.
CREATE TABLE eight AS
SELECT f, person, item, response, ARRAY[sin(person)] AS x
FROM generate_series(0, 7) f, irt_simulate(form(6 * f + 1, 6 * f + 6), 500, f + 1);
WITH joint AS (
    SELECT irt_fit(irt_responses(person, item, response, 1, NULL, x), correlated => false, priors => '{}',
                   factors => (SELECT jsonb_object_agg(f, ARRAY(SELECT generate_series(6 * f + 1, 6 * f + 6))) FROM generate_series(0, 7) f)) AS model
    FROM eight),
apart AS (SELECT f, irt_fit(irt_responses(person, item, response, 1, NULL, x), priors => '{}') AS model FROM eight GROUP BY f),
ratios AS (
    SELECT j.se / a.se AS ratio FROM joint, apart, irt_parameters(joint.model) j JOIN irt_parameters(apart.model) a USING (item, parameter)
    WHERE parameter = 'intercept'
    UNION ALL
    SELECT j.se / a.se FROM joint, apart, irt_latent(joint.model) j JOIN irt_latent(apart.model) a USING (parameter)
    WHERE parameter = 'weight' AND j.factor = f::text)
SELECT count(ratio), max(abs(ratio - 1)) < 0.01 AS same FROM ratios;

-- In a small group one factor may be nearly a sum of the others, which takes more points.
WITH banks AS (
    SELECT g, irt_with_latent(irt_bank(i, irt_2pl(ARRAY[(i % 3 = 0)::int, (i % 3 = 1)::int, (i % 3 = 2)::int]::float8[], sin(i))),
                              '{0, 0, 0}', ARRAY[[1, r, r], [r, 1, r], [r, r, 1]]) AS bank
    FROM generate_series(1, 18) i, (VALUES (0, 0.4::float8), (1, 0.75), (2, 0.75)) v (g, r) GROUP BY g, r),
fits AS (
    SELECT irt_fit(irt_responses(person, item, response, 1, g),
                   factors => '{"a": [3, 6, 9, 12, 15, 18], "b": [1, 4, 7, 10, 13, 16], "c": [2, 5, 8, 11, 14, 17]}') AS model
    FROM generate_series(1, 6) seed, banks, irt_simulate(bank, 200, seed, first_person => 1000 * g) GROUP BY seed)
SELECT se_method, count(*) FROM fits, irt_summary(model) GROUP BY 1;

-- Sampled errors hold where the data hardly determine something. One group of thirty sets the units here.
-- Uncorrelated factors have the errors of separate fits, which sample nothing.
CREATE TABLE thirty AS
SELECT f, person, item, response
FROM generate_series(0, 1) f, irt_simulate(form(10 * f + 1, 10 * f + 10), 3000, f + 1);
WITH joint AS (
    SELECT irt_fit(irt_responses(person, item, response, 1, person % 30), correlated => false, priors => '{}',
                   factors => (SELECT jsonb_object_agg(f, ARRAY(SELECT generate_series(10 * f + 1, 10 * f + 10))) FROM generate_series(0, 1) f)) AS model
    FROM thirty),
apart AS (SELECT f, irt_fit(irt_responses(person, item, response, 1, person % 30), priors => '{}') AS model FROM thirty GROUP BY f),
ratios AS (
    SELECT j.se / a.se AS ratio FROM joint, apart, irt_parameters(joint.model) j JOIN irt_parameters(apart.model) a USING (item, parameter)
    WHERE parameter = 'intercept' OR parameter = 'slope' AND j.factor = f::text
    UNION ALL
    SELECT j.se / a.se FROM joint, apart, irt_latent(joint.model) j JOIN irt_latent(apart.model) a USING (group_id, parameter)
    WHERE j.factor = f::text AND a.se > 0)
SELECT count(ratio), max(abs(ratio - 1)) < 0.005 AS same FROM ratios;

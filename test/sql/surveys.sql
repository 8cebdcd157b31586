-- Clusters, strata, named covariates and pooling. The values marked "R" are from test/peers/surveys.R.
\set VERBOSITY terse
SET jit = off;

CREATE TABLE answers AS
SELECT person, school, school / 4 AS stratum, 1 + school % 3 AS weight, person / 24 % 2 AS girl, item,
       (u < 1 / (1 + exp((item - 4.5) / 3 - theta - 0.5 * sin(school * item))))::int AS response
FROM generate_series(1, 720) person, mod(person, 24) school, generate_series(1, 8) item,
     LATERAL (SELECT 0.7 * sin(school * 5) + 1.3 * sin(person * 1.7) AS theta,
                     (hashint4(hashint4(person) # item) & 65535) / 65536.0 AS u) v;

CREATE TABLE pupils AS
SELECT person, school, stratum, weight, girl, irt_pattern(item, response) AS pattern, sum(response)::float8 AS total,
       CASE WHEN person % 11 > 0 THEN 15 + person % 7 * 0.1 END AS age,
       (ARRAY['north', 'east', 'west'])[1 + person / 5 % 3] AS region
FROM answers GROUP BY 1, 2, 3, 4, 5;
CREATE TYPE background AS (age numeric, girl boolean, region text);
ALTER TABLE pupils ADD background background;
UPDATE pupils SET background = (age, girl = 1, region);

-- The same value from a row and an object, any order and any plan, and after text and recoding.
CREATE TABLE collected AS SELECT irt_collect(pattern, weight, NULL, background, school, stratum) AS data FROM pupils;
CREATE TABLE long AS SELECT a.*, background FROM answers a JOIN pupils USING (person) ORDER BY md5(person || ' ' || item);
CREATE TABLE serial AS SELECT irt_responses(person, item, response, weight, NULL, background, school, stratum ORDER BY person) AS data FROM long;
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
SELECT irt_responses(person, item, response, weight, NULL, background, school, stratum) = (TABLE serial) AS in_parallel FROM long;
RESET parallel_setup_cost; RESET parallel_tuple_cost; RESET min_parallel_table_scan_size;
SELECT irt_collect(pattern, weight, NULL, to_jsonb(background), school::text, stratum) = (TABLE collected) AS from_jsonb,
       irt_collect(pattern, 1, NULL, NULL, NULL, NULL) = irt_collect(pattern) AS unused,
       irt_collect(pattern, 1, NULL, '{1, 2}') = irt_collect(pattern, 1, NULL, ARRAY[1, 2]) AS arrays
FROM pupils;
SELECT data::text::irt_data = data AS text, irt_recode(irt_recode(data, reverse => '{1}'), reverse => '{1}') = data AS recoded FROM collected;

-- Clusters change no estimate. With a cluster for each person, errors are the sandwich's times sqrt(n / (n - 1)).
SELECT bool_and(a.estimate = b.estimate) AS same_estimates, max(abs(a.se / b.se - sqrt(720 / 719.0))) < 1e-6 AS same_errors
FROM irt_parameters((SELECT irt_fit(irt_collect(pattern, weight, NULL, NULL, person), weights => 'sampling', priors => '{}') FROM pupils)) a
JOIN irt_parameters((SELECT irt_fit(irt_collect(pattern, weight), weights => 'sampling', priors => '{}') FROM pupils)) b USING (item, parameter);

-- Names label the terms. The first level is the reference, and limits are Student's, with 24 - 6 degrees of freedom: 2.1009.
CREATE TABLE fitted AS SELECT irt_fit(data, weights => 'sampling') AS model FROM collected;
SELECT term, fixed, round(((upper - estimate) / se)::numeric, 4) AS t FROM fitted, irt_latent(model) WHERE parameter = 'weight';
SELECT se_method, aic, n_parameters, n_covariates, model::text::irt_model = model AS text FROM fitted, irt_summary(model) s (name);
SELECT irt_covariates(model, p) AS from_row, irt_covariates(model, to_jsonb(p) - 'pattern') AS from_jsonb
FROM fitted, pupils p WHERE person IN (10, 11) ORDER BY person;

-- The same as coding them by hand, and as chunks that each lack a level and share every school.
CREATE TABLE chunks AS SELECT irt_collect(pattern, weight, NULL, background, school, stratum) AS data FROM pupils GROUP BY region;
SELECT how, max(abs(a.estimate - b.estimate)) < 2e-3 AS estimates, max(abs(a.se / b.se - 1)) < 2e-3 AS errors
FROM (SELECT 'by hand', irt_fit(irt_collect(pattern, weight, NULL, ARRAY[coalesce(age, 0), (age IS NULL)::int, girl, (region = 'north')::int,
                                                                          (region = 'west')::int], school, stratum), weights => 'sampling') FROM pupils
      UNION ALL SELECT 'chunks', irt_fit_chunks('chunks', weights => 'sampling')
      UNION ALL SELECT 'all components', irt_fit(data, weights => 'sampling', components => 1) FROM collected) other (how, model),
     LATERAL (SELECT row_number() OVER () AS n, * FROM irt_latent(other.model) WHERE NOT fixed) a
JOIN (SELECT row_number() OVER () AS n, l.* FROM fitted, irt_latent(model) l WHERE NOT fixed) b USING (n)
GROUP BY 1 ORDER BY 1;

-- Two nearly equal covariates of three make one component, so they share their effect. Redundant ones are listed.
SELECT n_parameters, abs(max(estimate) FILTER (WHERE term = '1') / max(estimate) FILTER (WHERE term = '2') - 1) < 0.01 AS shared
FROM (SELECT irt_fit(irt_collect(pattern, 1, NULL, ARRAY[sin(school * 5), sin(school * 5) + 0.02 * cos(person), girl]), components => 0.9) AS m FROM pupils) f,
     irt_summary(m), irt_latent(m) GROUP BY 1;
SELECT term, fixed FROM irt_latent((SELECT irt_fit(irt_collect(pattern, 1, girl, jsonb_build_object('a', school, 'b', 2 * school, 'girl', girl, 'one', 1))) FROM pupils))
WHERE parameter = 'weight';

-- A rule finds a term by its name, and a check reads data that lacks a level.
SELECT term, estimate FROM collected,
     irt_latent(irt_fit(data, weights => 'sampling', constraints => '[{"rule": "fix", "parameter": "weight", "terms": ["region=west"], "value": 0.25}]'))
WHERE fixed AND term IS NOT NULL;
SELECT term, tied_to FROM collected,
     irt_latent(irt_fit(data, weights => 'sampling', constraints => '[{"rule": "equal", "parameter": "weight", "terms": ["region=north", "region=west"]}]'))
WHERE tied_to IS NOT NULL;
SELECT count(infit) AS infit, count(p) AS p, min(reason) AS reason
FROM fitted, irt_item_fit(model, (SELECT irt_collect(pattern, weight, NULL, background, school) FROM pupils WHERE region = 'west'));
SELECT abs(mean_theta - (SELECT avg(theta) FROM pupils p, irt_score(model, pattern, covariates => irt_covariates(model, background))
                         WHERE region = 'west' AND pattern::jsonb -> '1' = '1')) < 1e-4 AS as_scored
FROM fitted, irt_distractors((SELECT irt_collect(pattern, 1, NULL, background) FROM pupils WHERE region = 'west'),
                             (SELECT jsonb_object_agg(item, 1) FROM generate_series(1, 8) item), placed_by => model)
WHERE (item, option) = ('1', '1');

-- DIF on the sum score, with variances between clusters. R.
SELECT item, round(chi2::numeric, 4) AS chi2
FROM irt_dif_mh((SELECT irt_collect(pattern, weight, school % 2, NULL, school, stratum) FROM pupils), matching => 'sum_score', purify => false, weights => 'sampling')
WHERE item IN ('1', '2');
SELECT item, round(uniform_chi2::numeric, 4) AS chi2
FROM irt_dif_logistic((SELECT irt_collect(pattern, weight, school % 2, NULL, school, stratum) FROM pupils), matching => 'sum_score', purify => false, weights => 'sampling')
WHERE item IN ('1', '2');

-- Tests that take persons as independent.
CREATE TABLE plain AS SELECT data, irt_fit(data) AS model FROM (SELECT irt_collect(pattern, 1, girl, NULL, school) AS data FROM pupils) d;
SELECT p, reason FROM plain, irt_model_fit(model, data);
SELECT p, reason FROM plain, irt_compare(irt_fit(data, '1pl'), model);
SELECT count(*) FROM plain, irt_dif_irt(model, data);
SELECT count(p), min(method) FROM plain, irt_dif_irt(model, data, 'wald');

-- Whatever takes a clustered fit's errors keeps Student's limits: 2.1009 on 24 schools less 6 strata.
SELECT name, min((upper - estimate) / se)::numeric(5, 4), max((upper - estimate) / se)::numeric(5, 4)
FROM (SELECT irt_fit(irt_collect(pattern, 1, NULL, NULL, school, stratum)) AS model, irt_collect(pattern) AS data, irt_fit(irt_collect(pattern)) AS simple
      FROM pupils OFFSET 0) f,
     LATERAL (VALUES ('form', irt_form(model, '{1, 2}')), ('rescale', irt_rescale(model, 2, 1)), ('latent', irt_with_latent(model, 1, 2)),
                     ('density', irt_with_density(model, '{0, 1, 2}', '{3, 2, 1}')), ('merge', irt_merge(irt_form(simple, '{1}'), model)),
                     ('anchored', irt_fit(data, fixed => irt_form(model, '{1, 2, 3}'))), ('update', irt_update(irt_form(model, '{1, 2, 3}'), data)),
                     ('text', irt_form(model, '{1, 2}')::text::irt_model)) v (name, derived),
     irt_parameters(derived)
WHERE parameter = 'slope' GROUP BY name ORDER BY name;

-- An adaptive test's error does not depend on where the covariates have their 0.
SELECT family, max(se) / min(se) < 1.01 AS same_se, max(pass_probability) - min(pass_probability) < 0.01 AS same_probability
FROM unnest('{2pl, rasch}'::text[]) family, unnest('{0, 2020}'::int[]) origin,
     LATERAL (SELECT irt_fit(irt_collect(pattern, 1, NULL, ARRAY[origin + person % 3 - 1]::float8[]), family) AS model FROM pupils) f,
     LATERAL (SELECT estimate AS cut FROM irt_parameters(model) WHERE item = '4' AND parameter = 'difficulty') c,
     irt_next_item(model, '{"1": 1, "4": 0, "5": 1}', covariates => ARRAY[origin]::float8[], cut => cut)
GROUP BY family ORDER BY family;

-- Rubin's rules by hand: within 0.05, between (1 + 1/3) * 0.04, so df = 2 * (1 + 0.9375)^2.
SELECT round(estimate::numeric, 6) AS estimate, round((se ^ 2)::numeric, 6) AS variance, round(df::numeric, 4) AS df
FROM (SELECT (irt_pool(e, v)).* FROM (VALUES (1.0, 0.04), (1.2, 0.05), (1.4, 0.06)) t (e, v)) p;
SELECT irt_pool(1, 0.25) AS one_draw;

-- Replicate weights, as the manual writes them, for the mean sum score. Schools are paired in 12 zones. R.
CREATE VIEW zones AS SELECT *, school / 2 + 1 AS zone, school % 2 AS half FROM pupils;
SELECT round(sqrt(sum((mean - whole) ^ 2))::numeric, 6) AS jackknife
FROM (SELECT sum(w * total) / sum(w) AS mean, sum(weight * total) / sum(weight) AS whole
      FROM zones, generate_series(1, 12) r, LATERAL (SELECT weight * CASE WHEN zone = r THEN 2 * half ELSE 1 END AS w) v GROUP BY r) m;
SELECT round(sqrt(avg((mean - whole) ^ 2) / (1 - 0.5) ^ 2)::numeric, 6) AS fay
FROM (SELECT sum(w * total) / sum(w) AS mean, sum(weight * total) / sum(weight) AS whole
      FROM zones, generate_series(0, 15) r,
           LATERAL (SELECT weight * CASE WHEN bit_count((zone & r)::bit(16)) % 2 = half THEN 2 - 0.5 ELSE 0.5 END AS w) v GROUP BY r) m;

-- Mistakes
\set VERBOSITY default
SELECT irt_fit(irt_collect(pattern, 1, NULL, NULL, school, least(school, 23) / 23)) FROM pupils;
SELECT irt_fit(irt_collect(pattern, 1, school = 3, NULL, school)) FROM pupils;
\set VERBOSITY terse
SELECT irt_fit(irt_collect(pattern, 1, NULL, NULL, 'all')) FROM pupils;
SELECT irt_collect(pattern, 1, NULL, NULL, NULL, stratum) FROM pupils;
SELECT irt_responses(person, item, response, 1, NULL, NULL, nullif(school, 3) ORDER BY person, item) FROM answers;
SELECT irt_responses(person, item, response, 1, NULL, NULL, item ORDER BY person, item) FROM answers;
SELECT irt_collect(pattern, 1, NULL, jsonb_strip_nulls(to_jsonb(background)) ORDER BY person) FROM pupils;
SELECT irt_collect(pattern, 1, NULL, jsonb_build_object('key', person::text)) FROM pupils;
SELECT irt_collect(pattern, 1, NULL, ROW(date '2020-01-01')) FROM pupils;
SELECT irt_collect(pattern, 1, NULL, girl) FROM pupils;
SELECT irt_covariates(model, '{"age": 15, "girl": true, "region": "south"}'::jsonb) FROM fitted;
SELECT irt_covariates(model, '{"age": 15, "girl": true}'::jsonb) FROM fitted;
SELECT irt_fit(data, components => 0.9) FROM plain;
SELECT irt_fit(data, components => 90) FROM plain;
SELECT irt_pool(1, -1);
INSERT INTO chunks SELECT irt_collect(pattern, 1, NULL, background) FROM pupils;
SELECT irt_fit_chunks('chunks', weights => 'sampling');

-- Hints on named covariates: one that has changed its type, and a person who comes without any.
\set VERBOSITY default
SELECT irt_covariates(model, '{"age": "15", "girl": true, "region": "north"}'::jsonb) FROM fitted;
SELECT irt_covariates(model, '{"age": 15, "girl": true, "region": 1}'::jsonb) FROM fitted;
SELECT s.theta FROM fitted, pupils, irt_score(model, pattern) s WHERE person = 1;

-- Every use of a trait that is not normal, against sums in plain SQL. The density has a floor, and a long upper tail.
\set VERBOSITY terse
\pset null NULL
SET jit = off;

CREATE TABLE histogram AS
SELECT k, t, w / sum(w) OVER () AS w
FROM generate_series(0, 40) k, LATERAL (SELECT (k * 0.2 - 2)::float8 AS t) t,
     LATERAL (SELECT CASE WHEN k = 1 THEN 1.5 WHEN k > 7 THEN (k - 7) * exp((7 - k) / 3.0) * 0.4 ELSE 0 END::float8 AS w) w;
CREATE TABLE items AS SELECT i AS item, (1 + i % 3 * 0.5)::float8 AS a, (i / 3.0 - 1.5)::float8 AS b FROM generate_series(1, 8) i;
CREATE TABLE models AS
SELECT irt_with_density(bank, thetas, weights) AS model, bank
FROM (SELECT irt_bank(item, irt_2pl(a, b)) AS bank FROM items) b,
     (SELECT array_agg(t ORDER BY k % 7, k) AS thetas, array_agg(w ORDER BY k % 7, k) AS weights FROM histogram) h;

-- A normal curve on each point, 0.75 of a gap wide, shrunk to the histogram's variance; and a normal share of 1 in 100,000.
CREATE TABLE moments AS
SELECT mean, sqrt(v) AS sd, sqrt(v / (v + 0.15 ^ 2)) AS shrink
FROM (SELECT sum(w * t) AS mean, sum(w * t * t) - sum(w * t) ^ 2 AS v FROM histogram) s;
CREATE FUNCTION bell(x float8, mean float8, sd float8) RETURNS float8
RETURN exp(-least(((x - mean) / sd) ^ 2 / 2, 300)) / sd / sqrt(2 * pi());
CREATE FUNCTION density(x float8) RETURNS float8
RETURN (SELECT (1 - 1e-5) * sum(w * bell(x, mean + shrink * (t - mean), 0.15 * shrink)) + 1e-5 * bell(x, min(mean), min(sd))
        FROM histogram, moments);
CREATE TABLE nodes AS SELECT theta, density(theta) * 0.01 AS weight FROM (SELECT (q + 0.5)::float8 / 100 AS theta FROM generate_series(-800, 900) q) t;

SELECT max(abs(density / density(theta) - 1)) < 1e-9 AS density, abs(sum(weight) - 1) < 1e-6 AS weights,
       abs(sum(weight * theta) - (SELECT mean FROM moments)) < 1e-6 AS mean,
       abs(sum(weight * theta ^ 2) - (SELECT mean ^ 2 + sd ^ 2 FROM moments)) < 1e-6 AS variance
FROM models, irt_density(model);
SELECT max(abs(density - bell(theta, 0, 1))) < 1e-12 AS normal, count(*) FROM models, irt_density(bank);
SELECT max(abs(irt_percentile_rank(model, x) - 100 * (SELECT sum(weight) FROM nodes WHERE theta < x))) < 0.01 AS ranks
FROM models, unnest('{-3, -1.8, -1, 0, 2, 5}'::float8[]) x;

-- All 256 patterns.
CREATE TABLE answers AS SELECT person, item, person >> (item - 1) & 1 AS response FROM generate_series(0, 255) person, items;
CREATE TABLE patterns AS SELECT person, irt_pattern(item, response) AS pattern, sum(response) AS total FROM answers GROUP BY person;
CREATE TABLE joint AS
SELECT person, total, theta, weight * exp(sum_a * theta - sum_ab - normalizer) AS mass
FROM (SELECT person, sum(response) AS total, sum(a * response) AS sum_a, sum(a * b * response) AS sum_ab FROM answers JOIN items USING (item) GROUP BY 1) p,
     (SELECT theta, weight, sum(ln(1 + exp(a * (theta - b)))) AS normalizer FROM nodes, items GROUP BY 1, 2) n;
CREATE TABLE wanted AS
SELECT person, sum(mass * theta) / sum(mass) AS eap, sqrt(sum(mass * theta ^ 2) / sum(mass) - (sum(mass * theta) / sum(mass)) ^ 2) AS sd,
       (max(ARRAY[mass, theta]))[2] AS mode, sum(mass) FILTER (WHERE theta < -1) / sum(mass) AS at_floor, sum(mass) AS probability
FROM joint GROUP BY person;

SELECT max(abs(e.theta - eap)) < 1e-5 AS eap, max(abs(e.se - sd)) < 1e-5 AS se, max(abs(m.theta - mode)) < 0.0051 AS map,
       bool_and(e.status = 'ok' AND m.status = 'ok' AND m.se BETWEEN 0.1 AND 1) AS ok,
       count(*) FILTER (WHERE at_floor BETWEEN 0.1 AND 0.9) AS two_peaks, max(abs(n.theta - eap)) > 0.3 AS unlike_normal
FROM models, patterns JOIN wanted USING (person), irt_score(model, pattern) e, irt_score(model, pattern, 'map') m, irt_score(bank, pattern) n;
SELECT max(abs(l.probability - at_floor)) < 1e-4 AS levels
FROM models, patterns JOIN wanted USING (person), irt_levels(model, pattern, '{-1}') l WHERE l.upper = -1;
SELECT abs(avg((theta < -1)::int) - at_floor) < 0.02 AND abs(avg(theta) - eap) < 0.03 AS plausible_values
FROM models, (SELECT * FROM patterns JOIN wanted USING (person) ORDER BY abs(at_floor - 0.5), person LIMIT 1) p,
     generate_series(1, 100) seed, irt_plausible_values(model, pattern, person, 100, seed) GROUP BY at_floor, eap;
SELECT max(abs(s.theta - w.theta)) < 1e-5 AS sum_scores, max(abs(s.probability - w.probability)) < 1e-6 AS probabilities
FROM models, irt_sum_scores(model) s,
     (SELECT total, sum(mass * theta) / sum(mass) AS theta, sum(mass) AS probability FROM joint GROUP BY total) w WHERE total = sum_score;
SELECT abs(accuracy - (SELECT sum(mass) FROM joint WHERE (theta > 0) = (total >= sum_score))) < 1e-4 AS classification
FROM models, irt_classification(model, '{0}') WHERE cut = 0;
SELECT 'CREATE TABLE exported AS ' || irt_scoring_sql(model, 'answers') AS statement FROM models \gset
\set ECHO none
:statement;
\set ECHO all
SELECT max(abs(theta - eap)) < 1e-5 AND max(abs(se - sd)) < 1e-5 AS scoring_sql, count(*) FROM exported JOIN wanted USING (person);
SELECT max(abs(share - (SELECT sum(weight) FROM nodes WHERE abs(theta - w.theta) < w.step / 2))) < 0.01 AS wright_map, count(*) > 10 AS bins
FROM (SELECT theta, share, theta - lag(theta) OVER (ORDER BY theta) AS step
      FROM models, irt_wright_map(model, theta_min => -4, theta_max => 6) WHERE share IS NOT NULL) w;

-- A long test overrules a density that has next to nobody there.
SELECT round(theta::numeric, 1) AS theta, status
FROM (SELECT irt_with_density(irt_bank(i, irt_2pl(2, -4)), '{0, 1, 2}', '{3, 2, 1}') AS model, irt_pattern(i, i % 2) AS pattern
      FROM generate_series(1, 2000) i) s, unnest('{eap, map}'::text[]) method, irt_score(model, pattern, method);

-- An adaptive test asks what leaves the least posterior variance.
WITH after AS (SELECT item, sum(mass) AS p, sum(mass * theta) AS first
               FROM joint JOIN answers USING (person) WHERE person & 1 = 1 AND item > 1 GROUP BY item, response)
SELECT (SELECT item::text FROM after GROUP BY item ORDER BY sum(first ^ 2 / p) DESC LIMIT 1) = item AS next_item,
       abs(theta - (SELECT sum(first) / sum(p) FROM after)) < 1e-5 AS theta
FROM models, irt_next_item(model, '{"1": 1}', criterion => 'variance');

-- Simulation, and the checks of the true model.
SELECT max(abs(simulated - (SELECT sum(weight) FROM nodes WHERE theta < x))) < 0.015 AS simulation
FROM (SELECT x, avg((theta < x)::int) AS simulated FROM models, irt_simulate(irt_form(model, '{1}'), 10000), unnest('{-1.8, -1, 0, 2}'::float8[]) x GROUP BY x) s;
CREATE TABLE sample AS SELECT irt_responses(person, item, response, probability * 1e5) AS data FROM answers JOIN wanted USING (person);
SELECT name, (SELECT rmsea < 0.001 FROM irt_model_fit(m, data, weights => 'frequency')) AS model_fits
FROM models, sample, LATERAL (VALUES ('shaped', model), ('normal', bank)) v (name, m);
SELECT abs(marginal - (SELECT 1 - sum(probability * sd ^ 2) / (SELECT sd ^ 2 FROM moments) FROM wanted)) < 0.005 AS reliability
FROM models, irt_reliability(model);

-- Rescaling carries the shape, and turns it round with the scale. irt_with_latent gives a normal trait again.
SELECT slope, max(abs(theta - (slope * eap + 500))) < 1e-3 AS rescaled
FROM unnest('{100, -100}'::float8[]) slope, LATERAL (SELECT irt_rescale(model, slope, 500) AS model FROM models OFFSET 0) m,
     patterns JOIN wanted USING (person), irt_score(model, pattern) GROUP BY slope ORDER BY slope;
SELECT round(slope::numeric, 4) AS slope, round(intercept::numeric, 4) AS intercept FROM models, irt_link(model, irt_rescale(model, 0.5, -1));
SELECT irt_with_latent(model, 0, 1) = bank AS normal_again, model::text::irt_model = model AS read_back,
       jsonb_array_length(model::text::jsonb -> 'shapes' -> 0) AS knots FROM models;

-- A fit to the patterns' exact shares finds the items and the floor, where a normal fit does not.
CREATE TABLE fits AS
SELECT irt_fit(data, weights => 'frequency', priors => '{}', latent => 'smooth') AS smooth,
       irt_fit(data, weights => 'frequency', priors => '{}') AS normal FROM sample;
SELECT name, status, round(max(abs(discrimination / (a * sd) - 1))::numeric, 1) AS slope_error,
       bool_and(abs(discrimination - a * sd) < 2 * discrimination_se) AS covered
FROM fits, LATERAL (VALUES ('smooth', smooth), ('normal', normal)) v (name, model), moments, irt_items(model) i JOIN items ON items.item::text = i.item
GROUP BY 1, 2 ORDER BY 1;
SELECT parameter, estimate, fixed FROM fits, irt_latent(smooth);
SELECT p < 1e-10 AS rejected, df BETWEEN 2 AND 15 AS df, reason FROM fits, irt_compare(normal, smooth);
SELECT name, kind, statistic, value > 5 AS large
FROM fits, sample, LATERAL (VALUES ('smooth', smooth), ('normal', normal)) v (name, model), irt_findings(model, data) WHERE kind = 'not_normal';

-- With the items held, the fit finds the density itself.
SELECT max(abs(irt_percentile_rank(fitted, x) - irt_percentile_rank(model, x))) < 2 AS ranks
FROM models, sample, irt_fit(data, weights => 'frequency', fixed => bank, latent => 'smooth') fitted, unnest('{-1, 0.5, 2}'::float8[]) x;

-- Each group has its own shape, and chunks give the same fit.
CREATE TABLE grouped AS
SELECT person, item, response, 'a' AS g FROM models, irt_simulate(model, 3000)
UNION ALL SELECT person, item, response, 'b' FROM models, irt_simulate(bank, 3000, first_person => 5001);
CREATE TABLE chunks AS SELECT irt_responses(person, item, response, 1, g) AS data FROM grouped GROUP BY person % 3;
CREATE TABLE by_group AS
SELECT irt_fit(irt_responses(person, item, response, 1, g), latent => 'smooth') AS whole, irt_fit_chunks('chunks', latent => 'smooth') AS parts FROM grouped;
SELECT max(abs(a.estimate - b.estimate) / a.se) < 0.01 AS estimates, max(abs(a.se / b.se - 1)) < 0.01 AS errors
FROM by_group, irt_parameters(whole) a JOIN irt_parameters(parts) b USING (item, parameter);
SELECT group_id, max(abs(below - irt_percentile_rank(bank, (theta - mean) / sd) / 100)) > 0.05 AS far_from_normal
FROM models, (SELECT *, sqrt(sum(weight * (theta - mean) ^ 2) OVER (PARTITION BY group_id)) AS sd
              FROM (SELECT d.*, sum(weight * theta) OVER (PARTITION BY group_id) AS mean FROM by_group, irt_density(whole) d) d) d
GROUP BY 1 ORDER BY 1;

-- A floor, which the first group has, gets closer knots.
SELECT jsonb_array_length(parts::text::jsonb -> 'shapes' -> 0) AS floor,
       (SELECT jsonb_array_length(irt_fit(irt_simulate_data(bank, 3000), latent => 'smooth')::text::jsonb -> 'shapes' -> 0) FROM models) AS normal
FROM by_group;

-- Where it cannot apply.
SELECT irt_fit(data, latent => 'bumpy') FROM chunks;
SELECT irt_fit(data, latent => 'smooth', factors => '{"x": [1, 2, 3, 4], "y": [5, 6, 7, 8]}') FROM chunks;
SELECT irt_fit(irt_responses(person, item, response, 1, g, ARRAY[person % 2]::float8[]), latent => 'smooth') FROM grouped;
SELECT severity, message
FROM (SELECT irt_responses(person, item, response, 1, NULL, ARRAY[person % 2]::float8[]) AS data FROM grouped) d, irt_findings(irt_fit(data), data)
WHERE kind = 'normality';
SELECT irt_fit(irt_responses(person, item, response, 1, person % 51), latent => 'smooth') FROM grouped;
SELECT irt_with_density(bank, '{0, 1}', '{1}') FROM models;
SELECT irt_with_density(bank, '{0, 1}', '{1, -1}') FROM models;
SELECT irt_with_density(bank, '{0, 1}', '{1, 0}') FROM models;
SELECT irt_with_density(whole, '{0, 1}', '{1, 1}') FROM by_group;
SELECT jsonb_set(model::text::jsonb, '{shapes, 0}', '[0, 0]')::text::irt_model FROM models;

-- A worked example from end to end, whose simulated truth must be recovered.
\set ECHO none
\o /dev/null
SELECT setseed(0.5);

CREATE TABLE pupils AS
SELECT school * 100 + seat AS pupil, country, school, school / 2 % 15 + 1 AS zone, school % 2 AS half, 10.0 + school % 7 AS weight,
       seat % 2 = 0 AS girl, CASE WHEN seat > 1 THEN books END AS books,
       level + (books = 'many')::int * 0.5 + sqrt(-1.2 * ln(random())) * cos(2 * pi() * random()) AS theta
FROM (SELECT school, (ARRAY['AUT', 'CHL', 'KOR'])[school / 30 + 1] AS country, (ARRAY[0, -0.6, 0.5])[school / 30 + 1] + 1.5 * (random() - 0.5) AS level
      FROM generate_series(0, 89) school) schools,
     generate_series(1, 20) seat, LATERAL (SELECT (ARRAY['few', 'many', 'some'])[(seat + school) / 2 % 3 + 1] AS books) home;

CREATE TABLE patterns AS
SELECT pupil, irt_pattern(item, response) AS pattern
FROM pupils, irt_simulate_at((SELECT irt_bank(i, irt_2pl(1.3, i / 8.0 - 1.5)) FROM generate_series(1, 24) i), theta, pupil)
WHERE item::int % 3 <> pupil % 3 GROUP BY pupil;

CREATE TABLE survey AS
SELECT irt_fit(irt_collect(pattern, weight, country, background, school, country || zone), weights => 'sampling') AS model
FROM patterns JOIN pupils USING (pupil), LATERAL (SELECT girl, books) background;

SELECT group_id, parameter, term, estimate, se, lower, upper FROM survey, irt_latent(model) WHERE parameter <> 'variance';

CREATE TABLE draws AS
SELECT pupil, draw, v.theta
FROM survey, patterns JOIN pupils p USING (pupil),
     irt_plausible_values(model, pattern, pupil, n_draws => 10, group_id => country, covariates => irt_covariates(model, p)) v;

CREATE TABLE country_means AS
WITH replicates AS (
    SELECT country, draw, sum(weight * d.theta) / sum(weight) AS whole, sum(w * d.theta) / sum(w) AS mean
    FROM draws d JOIN pupils USING (pupil), generate_series(1, 15) r,
         LATERAL (SELECT weight * CASE WHEN zone = r THEN 2 * half ELSE 1 END AS w) v
    GROUP BY country, draw, r),
analyses AS (SELECT country, min(whole) AS estimate, sum((mean - whole) ^ 2) AS variance FROM replicates GROUP BY country, draw)
SELECT country, (irt_pool(estimate, variance)).* FROM analyses GROUP BY country;

TABLE country_means;

CREATE TABLE by_brr AS
SELECT country, sqrt(avg((mean - whole) ^ 2) / (1 - 0.5) ^ 2) AS se
FROM (SELECT country, sum(weight * d.theta) / sum(weight) AS whole, sum(w * d.theta) / sum(w) AS mean
      FROM draws d JOIN pupils USING (pupil), generate_series(0, 15) r,
           LATERAL (SELECT weight * CASE WHEN bit_count((zone & r)::bit(16)) % 2 = half THEN 2 - 0.5 ELSE 0.5 END AS w) v
      WHERE draw = 1 GROUP BY country, r) replicates
GROUP BY country;

DO $$ BEGIN
    ASSERT (SELECT se_method = 'clustered' FROM survey, irt_summary(survey.model));

    -- The scale is that of the residual in AUT, whose true SD is near 0.9.
    ASSERT (SELECT count(*) = 3 AND bool_and(abs(estimate - truth) < 0.2 AND m.se BETWEEN 0.05 AND 0.15 AND abs(b.se / m.se - 1) < 0.3)
            FROM country_means m JOIN by_brr b USING (country)
            JOIN (SELECT country, (sum(weight * theta) / sum(weight)
                                   - (SELECT avg(theta) - 0.5 / 3 FROM pupils WHERE country = 'AUT')) / 0.9 AS truth
                  FROM pupils GROUP BY 1) t USING (country)), 'country means';
END $$;
\o
\echo Every assertion holds.

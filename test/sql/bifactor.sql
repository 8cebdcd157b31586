-- Bifactor and testlet models after the fit: indices, and sum scores and links on the general factor.
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- Two testlets, an item on neither, a reversed item, guessing and a graded item.
CREATE TABLE items (item, general, a, b, intercepts, c) AS
VALUES (1, 1.2, 0.9, 0, '{0.5}'::float8[], 0), (2, 0.8, 1.4, 0, '{-0.4}', 0.2), (3, 1.5, 0.6, 0, '{1, -1}', 0),
       (4, 1.1, 0, 1.2, '{0}', 0), (5, -0.7, 0, -0.8, '{0.3}', 0), (6, 1.3, 0, 0, '{-1}', 0);
CREATE FUNCTION bank(means float8[], covariance float8[]) RETURNS irt_model
RETURN (SELECT irt_with_latent(irt_bank(item, CASE WHEN c > 0 THEN irt_3pl(ARRAY[a, b, general]::float8[], intercepts[1], c)
                                                   ELSE irt_grm(ARRAY[a, b, general]::float8[], intercepts) END),
                               means, covariance, factors => '{a, b, g}') FROM items);
CREATE TABLE banks AS SELECT bank('{0.2, 0, 0.5}', '{{0.64, 0, 0}, {0, 1, 0}, {0, 0, 1.44}}') AS model;

-- A direct enumeration: every pattern at every point of a grid in three dimensions. The cut at 0.5 lies between nodes.
CREATE TABLE nodes AS SELECT (i + 0.5) / 2 AS z, exp(-0.5 * ((i + 0.5) / 2) ^ 2) / sqrt(2 * pi()) / 2 AS w FROM generate_series(-13, 12) i;
CREATE TABLE points AS
SELECT 0.5 + 1.2 * g.z AS theta, g.w * a.w * b.w AS w,
       ARRAY(SELECT irt_probabilities(irt_item(model, i), ARRAY[0.2 + 0.8 * a.z, b.z, 0.5 + 1.2 * g.z]::float8[]) || '{0}'::float8[]
             FROM generate_series(1, 2) i) AS first,
       irt_probabilities(irt_item(model, 3), ARRAY[0.2 + 0.8 * a.z, b.z, 0.5 + 1.2 * g.z]::float8[]) AS third,
       ARRAY(SELECT irt_probabilities(irt_item(model, i), ARRAY[0.2 + 0.8 * a.z, b.z, 0.5 + 1.2 * g.z]::float8[])
             FROM generate_series(4, 6) i) AS last
FROM banks, nodes g, nodes a, nodes b WHERE g.w * a.w * b.w > 1e-10;
CREATE TABLE joint AS
SELECT theta, x1 + x2 + x3 + x4 + x5 + x6 - 6 AS sum_score,
       sum(w * first[1][x1] * first[2][x2] * third[x3] * last[1][x4] * last[2][x5] * last[3][x6]) AS p
FROM points, (SELECT * FROM generate_series(1, 2) x1, generate_series(1, 2) x2, generate_series(1, 3) x3, generate_series(1, 2) x4,
                            generate_series(1, 2) x5, generate_series(1, 2) x6 OFFSET 0) patterns
GROUP BY 1, 2;

SELECT count(*), max(abs(t.probability - e.p)) < 1e-7, max(abs(t.theta - e.mean)) < 1e-5, max(abs(t.se - sqrt(e.square - e.mean ^ 2))) < 1e-5
FROM banks, irt_sum_scores(model, factor => 'g') t
JOIN (SELECT sum_score, sum(p) AS p, sum(p * theta) / sum(p) AS mean, sum(p * theta ^ 2) / sum(p) AS square FROM joint GROUP BY 1) e USING (sum_score);

-- The expected sum at a node leads back to it. Consistency is smooth in theta; accuracy has a kink, which the grid gets only roughly.
SELECT max(abs(irt_inverse_expected(model, expected, factor => 'g') - theta)) < 1e-5
FROM banks, (SELECT theta, sum(p * sum_score) / sum(p) AS expected FROM joint WHERE abs(theta) < 2 GROUP BY 1) e;
SELECT c.sum_score, abs(c.consistency - e.consistency) < 1e-5, abs(c.accuracy - e.accuracy) < 0.005
FROM banks, irt_classification(model, '{0.5}', factor => 'g') c,
     LATERAL (SELECT sum(w * (pass ^ 2 + (1 - pass) ^ 2)) AS consistency, sum(w * CASE WHEN theta > 0.5 THEN pass ELSE 1 - pass END) AS accuracy
              FROM (SELECT theta, sum(p) AS w, sum(p) FILTER (WHERE j.sum_score >= c.sum_score) / sum(p) AS pass FROM joint j GROUP BY 1) r) e
WHERE cut IS NOT NULL;

-- Another factor may be correlated with the chosen one: here a score on one test, from the sum on two.
CREATE TABLE pair AS
SELECT irt_with_latent(irt_bank(i, irt_2pl(ARRAY[2 - i, i - 1]::float8[], 0.3)), '{0.4, -0.2}'::float8[], '{{1, 0.6}, {0.6, 2}}') AS model
FROM generate_series(1, 2) i;
SELECT abs(t.theta - s.theta) < 1e-4, abs(t.se - s.se) < 1e-4
FROM pair, irt_sum_scores(model, factor => 2) t, irt_score(model, '{"1": 1, "2": 1}') s WHERE sum_score = 2 AND factor = '2';

-- A change of the general factor's scale is found and undone, and changes no probability.
CREATE TABLE moved AS SELECT model AS base, irt_rescale(model, 1 / 1.3, -0.4 / 1.3, factor => 'g') AS new FROM banks;
SELECT method, round(slope::numeric, 6), round(intercept::numeric, 6)
FROM moved, unnest('{mean_mean, haebara, stocking_lord}'::text[]) method, irt_link(base, new, method, factor => 'g');
SELECT max(abs(a.probability - b.probability)) < 1e-9, max(abs(a.theta - 1.3 * b.theta - 0.4)) < 1e-6
FROM moved, irt_sum_scores(base, factor => 'g') a JOIN irt_sum_scores(new, factor => 'g') b USING (sum_score);
SELECT count(*) FROM moved, irt_drift(base, new, factor => 'g') WHERE drift < 1e-6;
SELECT * FROM moved, irt_equate(base, new, factor => 'g');
SELECT * FROM moved, irt_link(base, new, factor => 'a');

-- All the error of these items is their testlet's, with a variance of 0.01. So a link has that of two
-- testlets in two models, 2 * 0.01 / 2, however many items they have.
SELECT n, round(intercept_se::numeric, 3), round(slope_se::numeric, 3)
FROM unnest('{4, 20}'::int[]) n,
     LATERAL (SELECT irt_with_latent(irt_bank(i, irt_grm(ARRAY[1, i % 2, 1 - i % 2]::float8[], '{0}')), '{0, 0, 0}'::float8[],
                                     '{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}', factors => '{g, a, b}')::jsonb AS bank
              FROM generate_series(1, n) i) b,
     LATERAL (SELECT (bank || jsonb_build_object(
                  'scale_error', '[[0], [0, 0], [0, 0, 0.01], [0, 0, 0, 0], [0, 0, 0, 0, 0.01], [0, 0, 0, 0, 0, 0]]'::jsonb,
                  'items', jsonb_agg(item || '{"covariance": [[0.01], [0, 0], [0, 0, 0], [0, 0, 0, 0.01]]}')))::text::irt_model AS model
              FROM jsonb_array_elements(bank->'items') item) m,
     irt_link(model, model, factor => 'g');

-- Equating the test to its part: a true score is the part's expected sum at the same theta.
SELECT count(*), max(abs(irt_inverse_expected(part, equated, factor => 'g') - theta)) < 1e-8
FROM banks, irt_form(model, '{1, 2, 3}'::int[]) part, irt_equate(part, model, factor => 'g') WHERE abs(theta) < 5;
SELECT max(abs(equated - sum_score)) < 1e-8 FROM banks, irt_equate(model, model, 'observed_score', factor => 'g');

-- The indices, from the correlation matrix that the loadings imply.
CREATE TABLE loadings AS
SELECT item, factor, loading * CASE item WHEN '5' THEN -1 ELSE 1 END AS loading FROM banks, irt_loadings(model);
CREATE TABLE implied AS
SELECT x.item, y.item AS other, sum(x.loading * y.loading) AS common, sum(x.loading * y.loading) FILTER (WHERE factor = 'g') AS general
FROM loadings x JOIN loadings y USING (factor) GROUP BY 1, 2;
SELECT factor, is_general, n_items, round(puc::numeric, 4), abs(omega - common / total) < 1e-12,
       abs(omega_hierarchical - CASE WHEN is_general THEN general ELSE common - general END / total) < 1e-12,
       abs(ecv - CASE WHEN is_general THEN share ELSE 1 - share END) < 1e-12
FROM banks, irt_bifactor(model) b,
     LATERAL (SELECT array_agg(item) AS own FROM loadings l WHERE l.factor = b.factor AND loading <> 0) o,
     LATERAL (SELECT sum(common) AS common, sum(general) AS general, sum(CASE item WHEN other THEN 1 ELSE common END) AS total,
                     sum(general) FILTER (WHERE item = other) / sum(common) FILTER (WHERE item = other) AS share
              FROM implied WHERE item = ANY (own) AND other = ANY (own)) s;

-- psych::omega gives 0.908, 0.745 and 0.606: see test/peers/bifactor.R.
SELECT round(omega::numeric, 3), round(omega_hierarchical::numeric, 3), round(ecv::numeric, 3)
FROM irt_bifactor((SELECT irt_bank(i, irt_2pl(ARRAY[a, a * 0.5 * (t = 0)::int, a * 0.8 * (t = 1)::int, a * 1.1 * (t = 2)::int]::float8[], 0))
                   FROM generate_series(1, 12) i, LATERAL (SELECT 1 + i % 4 * 0.3 AS a, (i - 1) / 4 AS t) p))
WHERE is_general;

-- What cannot be done.
SELECT * FROM banks, irt_sum_scores(model);
SELECT * FROM banks, irt_sum_scores(model, factor => 'h');
SELECT * FROM banks, irt_sum_scores(model, factor => 'a');
SELECT * FROM banks, irt_classification(model, '{0}', 'theta', factor => 'g');
SELECT * FROM irt_sum_scores(bank('{0, 0, 0}', '{{1, 0.3, 0}, {0.3, 1, 0}, {0, 0, 1}}'), factor => 'g');
SELECT * FROM irt_bifactor(bank('{0, 0, 0}', '{{1, 0.3, 0}, {0.3, 1, 0}, {0, 0, 1}}'));
SELECT * FROM pair, irt_bifactor(model);

-- irt_update. Bias and coverage are in test/calibration/update.sql, and a real log in test/reference/static.sql.
CREATE FUNCTION draw(person int, item int) RETURNS float8 IMMUTABLE
RETURN ((hashint4extended(hashint4(item), hashint4extended(person, 1)) & 4294967295) + 0.5) / 4294967296;
CREATE TABLE answers AS
SELECT person, person % 3 AS night, item, (y > 0)::int AS correct, width_bucket(y, '{-1.5, 0, 1.5}'::float8[]) AS grade
FROM generate_series(1, 1800) person, generate_series(1, 10) item,
     LATERAL (SELECT sqrt(-2 * ln(draw(person, -1))) * cos(2 * pi() * draw(person, -2)) AS theta) p,
     LATERAL (SELECT (0.8 + item / 10.0) * theta + (item - 5.5) / 4 + ln(1 / draw(person, item) - 1) AS y) l;
CREATE TABLE nights AS
SELECT night, irt_responses(person, item, correct) AS binary_data, irt_responses(person, item, grade) AS graded_data
FROM answers GROUP BY ROLLUP (night);
CREATE FUNCTION night(n int, family text DEFAULT '2pl') RETURNS irt_data
RETURN (SELECT CASE WHEN family ~ 'pl|rasch' THEN binary_data ELSE graded_data END FROM nights WHERE night IS NOT DISTINCT FROM n);

-- In every family three nights end within the errors of one fit, with errors between that fit's and the first night's.
SELECT family, (irt_summary(updated)).status, (irt_summary(updated)).n_persons, bool_and(abs(u.estimate - f.estimate) < 2 * u.se) AS near,
       avg(u.se / f.se) > 0.95 AND avg(u.se / one.se) < 0.9 AS errors_between
FROM unnest('{rasch, 1pl, 2pl, 3pl, 3pl_common, 4pl, grm, gpcm, pcm, pcm_common, rsm, rsm_common, nrm}'::text[]) family,
     irt_fit(night(0, family), family) first, irt_update(irt_update(first, night(1, family)), night(2, family)) updated,
     LATERAL (SELECT * FROM irt_parameters(updated) WHERE parameter = 'intercept') u
     JOIN irt_parameters(irt_fit(night(NULL, family), family)) f USING (item, parameter, category)
     JOIN irt_parameters(first) one USING (item, parameter, category)
GROUP BY family, updated ORDER BY family COLLATE "C";

-- New items join, those that nobody answered stay as they were, and n adds up.
CREATE TABLE models AS
SELECT base, irt_update(base, (SELECT irt_responses(person, item, correct) FROM answers WHERE night = 1 AND item > 2)) AS updated
FROM irt_fit((SELECT irt_responses(person, item, correct) FROM answers WHERE night = 0 AND item <= 8)) base;
SELECT item, new.n, new.parameters::text = old.parameters::text AS unchanged, new.difficulty_se < old.difficulty_se AS surer, new.status
FROM models, irt_items(updated) new LEFT JOIN irt_items(base) old USING (item) ORDER BY item::int;

-- An item from two answers moves far. Under `fixed` it stays, and says what it rests on.
CREATE TABLE thin AS
SELECT irt_fit(irt_responses(person, item, correct)) AS model FROM answers WHERE night = 0 AND (item < 10 OR person <= 6);
SELECT way, n, status, abs(difficulty + 1.125 / 1.8) < 0.2 AS near_truth
FROM thin, LATERAL (VALUES ('fixed', irt_fit(night(1), fixed => irt_fit(night(2), fixed => model))),
                           ('update', irt_update(model, night(1)))) v (way, later), irt_items(later)
WHERE item = '10';

-- A quiet night: no answers, or three persons who pass everything, of which one item is new.
SELECT irt_digest(irt_update(base, NULL)) = irt_digest(base) AS kept FROM models;
SELECT s.status, n_persons, n_items, abs(estimate) < 0.02 AS mean_stays
FROM models, irt_update(base, (SELECT irt_responses(p, i, 1) FROM generate_series(1, 3) p, generate_series(6, 9) i)) quiet,
     irt_summary(quiet) s, irt_latent(quiet) WHERE parameter = 'mean';

-- The scale is kept, whatever it is.
SELECT max(abs(a.difficulty - (500 - 100 * b.difficulty))) < 0.1 AS same
FROM models, irt_items(irt_update(irt_rescale(base, -100, 500), night(1))) a JOIN irt_items(irt_update(base, night(1))) b USING (item);

-- A graded category that nobody had chosen gets its estimate, and one that nobody chooses now keeps its own.
SELECT s.status, i.status, bool_and(abs(t - (k - 2) * 1.5 / 0.9 - 1.125 / 0.9) < 0.6) AS near_truth
FROM (VALUES (0), (1)) v (skipping),
     LATERAL (SELECT array_agg(data ORDER BY night) AS data
              FROM (SELECT night, irt_responses(person, item, grade) AS data FROM answers
                    WHERE item > 1 OR grade < 3 OR night <> skipping GROUP BY night) n) d,
     irt_update(irt_update(irt_fit(data[1], 'grm', categories => '[0, 1, 2, 3]'), data[2]), data[3]) later, irt_summary(later) s, irt_items(later) i,
     unnest(thresholds) WITH ORDINALITY u (t, k)
WHERE item = '1' GROUP BY skipping, 1, 2 ORDER BY skipping;

-- Groups join too. Chunks give the same model.
SELECT model::jsonb->'groups' AS groups, model::jsonb->'group_n' AS n FROM irt_update(
    (SELECT irt_fit(irt_responses(person, item, correct, 1, person % 2)) FROM answers WHERE night = 0),
    (SELECT irt_responses(person, item, correct, 1, person % 2 + 1) FROM answers WHERE night = 1)) model;
CREATE TABLE chunks AS SELECT irt_responses(person, item, correct) AS data FROM answers WHERE night = 1 GROUP BY person % 4;
SELECT max(abs(a.difficulty - b.difficulty) + abs(a.difficulty_se - b.difficulty_se)) < 1e-4 AS same
FROM models, irt_items(irt_update_chunks(base, 'chunks')) a JOIN irt_items(irt_update(base, night(1))) b USING (item);

-- Several factors; and a bank, whose items are exact.
SELECT status, n_factors, n_items FROM irt_summary(irt_update(
    (SELECT irt_fit(irt_responses(person, item, correct), factors => '{"a": [1, 3, 5, 7], "b": [2, 4, 6, 8]}', correlated => false)
     FROM answers WHERE night = 0 AND item <= 8), night(1), factors => '{"a": [9], "b": [10]}'));
SELECT item, n, difficulty = 1 AS unchanged FROM irt_items(irt_update(
    (SELECT irt_bank(i, irt_2pl(1, 1)) FROM generate_series(1, 9) i), night(1))) WHERE item IN ('9', '10') ORDER BY item::int;

-- The same answers twice, and what cannot be updated.
SELECT irt_update(irt_update(base, night(1)), night(1)) IS NOT NULL FROM models;
SELECT irt_update(irt_fit(night(0), se => 'none'), night(1));
SELECT irt_update(base, (SELECT irt_responses(person, -item, correct) FROM answers)) FROM models;
SELECT irt_update(base, (SELECT irt_responses(person, item, correct, 1, night) FROM answers)) FROM models;
SELECT irt_update(base, (SELECT irt_responses(person, item, correct, 1, NULL, ARRAY[night::float8]) FROM answers)) FROM models;
SELECT irt_update(base, night(1, 'grm')) FROM models;

-- Rotation drops the errors that an update needs, and the hint says so.
SELECT irt_update(irt_rotate(irt_fit(night(0, 'grm'), 'grm', exploratory => 2)), night(1, 'grm'));

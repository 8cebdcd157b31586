-- Bias and the coverage of 95% limits under default options, where each item has so few answers that the prior decides much.
\ir lib/begin.sql

INSERT INTO conditions (condition, family, design, n_items, n_persons, length, quick_replications, full_replications, n_categories)
SELECT *, CASE WHEN column1 ~ 'six' THEN 6 ELSE 4 END FROM (
VALUES ('nrm, 100 items and 40 persons', 'nrm', 'complete', 100, 40, NULL, 0, 100),
       ('nrm, 400 items and 40 persons', 'nrm', 'complete', 400, 40, NULL, 0, 30),
       ('nrm, 100 items and 20 persons', 'nrm', 'complete', 100, 20, NULL, 10, 100),
       ('2pl, 3 answers an item', '2pl', 'sparse', 1600, 480, 10, 8, 30),
       ('2pl, 3 answers an item, steep', '2pl', 'sparse', 1600, 480, 10, 0, 30),
       ('2pl, 3 answers an item and 5 a person', '2pl', 'sparse', 1600, 960, 5, 0, 30),
       ('2pl, 10 answers an item', '2pl', 'sparse', 1600, 1600, 10, 0, 20),
       ('grm, 3 answers an item', 'grm', 'sparse', 800, 240, 10, 0, 20),
       ('grm of six categories, 3 answers an item', 'grm', 'sparse', 1600, 480, 10, 0, 20),
       ('grm of six categories, 6 answers an item', 'grm', 'sparse', 800, 240, 20, 0, 20),
       ('grm of six categories, 12 answers an item', 'grm', 'sparse', 400, 320, 15, 0, 20),
       ('3pl, 25 answers an item', '3pl', 'sparse', 240, 600, 10, 0, 30),
       ('3pl, 50 answers an item', '3pl', 'sparse', 200, 1000, 10, 0, 30),
       ('2pl, 12 adaptive answers an item, steep', '2pl', 'adaptive', 1600, 1600, 12, 0, 20),
       ('2pl, 1 answer an item', '2pl', 'sparse', 4000, 400, 10, 0, 0),
       ('2pl, 3 answers an item and a person', '2pl', 'sparse', 1600, 1600, 3, 0, 0),
       ('3pl, 20 answers an item', '3pl', 'sparse', 300, 600, 10, 0, 0),
       ('3pl, 10 answers an item', '3pl', 'sparse', 400, 400, 10, 0, 0),
       ('2pl, 10 answers an item, some reversed', '2pl', 'sparse', 400, 400, 10, 0, 0),
       ('2pl, 12 answers an item, weak, some reversed', '2pl', 'sparse', 400, 480, 10, 0, 0),   -- no direction is clear
       ('2pl, 3 answers an item, some reversed', '2pl', 'sparse', 400, 120, 10, 0, 0),
       ('grm, 6 answers an item, weak, some reversed', 'grm', 'sparse', 400, 240, 10, 0, 0)) v;
UPDATE items SET reversed = item % 5 = 0 WHERE condition ~ 'reversed';

-- The limits of such items are nearly the prior's, which would cover all of the generator's evenly spread parameters.
UPDATE items SET slope = CASE WHEN condition ~ 'steep' THEN 1.9 WHEN condition ~ 'weak' THEN 0.7 ELSE 1.3 END * exp(0.3 * normal(1, 2 * item)),
                 difficulties = ARRAY(SELECT d - location(items) + normal(2, 2 * item) FROM unnest(difficulties) d),
                 guessing = sign(guessing) * (0.06 + 0.18 * (spread(item, 7) + spread(item, 11)))   -- as in coverage_guessing.sql
WHERE family <> 'nrm';

-- Under Zipf's law a few well-answered items would hold the scale, so here all are drawn equally often.
CREATE FUNCTION data(c conditions, seed int) RETURNS irt_data LANGUAGE sql AS $$
    SELECT irt_responses(person, item, coded(i, keyed_answer(i, theta, false, stream)))
    FROM persons(c, seed),
         LATERAL (SELECT DISTINCT 1 + floor(c.n_items * uniform(stream, -1 - draw))::int AS item FROM generate_series(1, c.length) draw) drawn
    JOIN items i USING (item)
    WHERE i.condition = c.condition AND c.design = 'sparse' HAVING c.design = 'sparse'
    UNION ALL
    SELECT sample(c.condition, seed) WHERE c.design <> 'sparse'
$$;

DO $$ BEGIN
    -- With yet fewer answers the size of the slopes rests on the prior, and so it does where thin items' directions are unknown.
    ASSERT (SELECT bool_and(status ~ 'regularized|flat')
            FROM conditions c, generate_series(1, 3) seed, irt_summary(irt_fit(data(c, seed), family)) WHERE full_replications = 0);
    -- Nor may the spread of guessing run off, and the slopes with it.
    ASSERT (SELECT bool_and(converged) FROM conditions c, generate_series(1, 3) seed, irt_summary(irt_fit(data(c, seed), family, se => 'none'))
            WHERE condition = '3pl, 20 answers an item');
END $$;

SELECT bound('coverage of %', 0.92, 0.98), bound('ratio of slopes', 0.95, 1.05), bound('ok', 1, 1);

-- A few persons' SD moves all slopes, so these are judged on the scale of the sample.
CREATE TABLE fits AS
SELECT condition, seed, irt_fit(data(c, seed), c.family) AS model, (SELECT stddev_samp(theta) FROM persons(c, seed)) AS sd
FROM replications JOIN conditions c USING (condition);
CREATE TABLE fitted AS SELECT condition, seed, sd, e.* FROM fits, estimates(condition, model) e;

SELECT observe(condition, seed, 'ok', status = 'ok') FROM fits, irt_summary(model);
SELECT observe(condition, seed, 'coverage of ' || parameter, covers) FROM fitted;
SELECT observe(condition, seed, 'ratio of slopes', sum(estimate) / sum(value * sd)) FROM fitted WHERE parameter = 'slope' GROUP BY condition, seed;

\ir lib/end.sql

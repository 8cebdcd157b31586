-- Banks that are calibrated from the answers to adaptive tests alone, under default options.
\ir lib/begin.sql

INSERT INTO conditions (condition, family, design, n_items, n_persons, length, quick_replications, full_replications)
VALUES ('2pl, 300 answers an item', '2pl', 'adaptive', 100, 1500, 20, 0, 20),
       ('2pl, 100 answers an item', '2pl', 'adaptive', 300, 1500, 20, 0, 20),
       ('2pl, 33 answers an item', '2pl', 'adaptive', 600, 1000, 20, 6, 20),
       ('2pl, 7 answers an item', '2pl', 'adaptive', 1500, 500, 20, 0, 10),
       ('2pl, most informative items', '2pl', 'adaptive', 400, 600, 25, 0, 20),
       ('3pl, 600 answers an item', '3pl', 'adaptive', 100, 3000, 20, 0, 10),
       ('3pl, 100 answers an item', '3pl', 'adaptive', 300, 1500, 20, 0, 10),
       ('2pl, long tests', '2pl', 'adaptive', 500, 200, 60, 0, 0),
       ('2pl, 3 answers an item', '2pl', 'adaptive', 600, 100, 20, 0, 0);

DO $$ BEGIN
    -- Too few answers for the level of guessing, or for the size of the slopes, show in the status.
    ASSERT (SELECT bool_and(status ~ 'regularized') FROM conditions, irt_summary(irt_fit(sample(condition, 1), family, se => 'none'))
            WHERE condition IN ('3pl, 100 answers an item', '2pl, 3 answers an item'));
    -- No sample of the thinnest bank may collapse, at any scale of this study.
    ASSERT (SELECT bool_and(abs(slope - 1.35) < 1.35 / 4)
            FROM generate_series(1, 6) seed, irt_fit(sample('2pl, 7 answers an item', seed), se => 'none') model,
                 LATERAL (SELECT avg(estimate) AS slope FROM irt_parameters(model) WHERE parameter = 'slope') mean);
    -- The tight prior of many items leaves a few persons little to hold the scale with.
    ASSERT (SELECT se_method = 'observed' FROM irt_summary(irt_fit(sample('2pl, long tests', 1))));
END $$;

-- Each step takes the most informative of 15 items at the running estimate, so steep items are given far more often than flat ones.
UPDATE items SET slope = 1.4 * exp(0.3 * normal(1, 2 * item)), difficulties = ARRAY[normal(2, 2 * item)] WHERE condition ~ 'informative';
CREATE FUNCTION most_informative(c conditions, seed int) RETURNS irt_data LANGUAGE sql AS $$
    WITH RECURSIVE bank AS MATERIALIZED (SELECT array_agg(slope ORDER BY item) AS a, array_agg(difficulties[1] ORDER BY item) AS b
                                         FROM items WHERE condition = c.condition),
    steps AS (
        SELECT person, theta, stream, 0 AS step, 0 AS item, 0 AS response, 0::float8 AS estimate, 1::float8 AS information FROM persons(c, seed)
        UNION ALL
        SELECT person, theta, stream, step + 1, j, y, estimate + a[j] * (y - p) / (information + gain), information + gain
        FROM steps, bank,
             LATERAL (SELECT j, p, a[j] * a[j] * p * (1 - p) AS gain
                      FROM generate_series(1, 15) draw,
                           LATERAL (SELECT 1 + step + c.length * floor(uniform(stream, -1 - 15 * step - draw) * c.n_items / c.length)::int AS j OFFSET 0) j,
                           LATERAL (SELECT 1 / (1 + exp(a[j] * (b[j] - estimate))) AS p OFFSET 0) p
                      ORDER BY gain DESC LIMIT 1) best,
             LATERAL (SELECT (uniform(stream, j) < 1 / (1 + exp(a[j] * (b[j] - theta))))::int AS y) y
        WHERE step < c.length)
    SELECT irt_responses(person, item, response) FROM steps WHERE step > 0
$$;

SELECT bound('coverage of %', 0.92, 0.98), bound('bias of slope', -0.1, 0.1), bound('slopes a quarter off', 0, 0, slack => 0);

CREATE TABLE estimates AS
SELECT condition, seed, parameter, estimate - value AS error, value BETWEEN lower AND upper AS covers
FROM (SELECT condition, seed, item, parameter, estimate, lower, upper
      FROM replications JOIN conditions c USING (condition),
           irt_parameters(irt_fit(CASE WHEN condition ~ 'informative' THEN most_informative(c, seed) ELSE sample(condition, seed) END, c.family))
      WHERE parameter IN ('slope', 'intercept') OFFSET 0) fitted
JOIN truth USING (condition, item, parameter);

SELECT observe(condition, seed, 'coverage of ' || parameter, covers) FROM estimates;
SELECT observe(condition, seed, 'bias of slope', error) FROM estimates WHERE parameter = 'slope';
-- A mean bias could hide a few samples whose scale collapses.
SELECT observe(condition, seed, 'slopes a quarter off', abs(avg(error)) > 1.35 / 4) FROM estimates WHERE parameter = 'slope' GROUP BY condition, seed;

\ir lib/end.sql

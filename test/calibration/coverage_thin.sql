-- Bias and the coverage of 95% limits under default options, where each item has so few answers that the prior decides much.
\ir lib/begin.sql

INSERT INTO conditions (condition, family, design, n_items, n_persons, length, quick_replications, full_replications)
VALUES ('nrm, 100 items and 40 persons', 'nrm', 'complete', 100, 40, NULL, 0, 100),
       ('nrm, 400 items and 40 persons', 'nrm', 'complete', 400, 40, NULL, 0, 60),
       ('nrm, 100 items and 20 persons', 'nrm', 'complete', 100, 20, NULL, 10, 100);

-- A few persons' SD moves all slopes, so these are judged on the scale of the sample.
SELECT bound('coverage of %', 0.92, 0.98), bound('ratio of slopes', 0.95, 1.05), bound('ok', 1, 1);

CREATE TABLE fits AS
SELECT condition, seed, irt_fit(sample(condition, seed), c.family) AS model, (SELECT stddev_samp(theta) FROM persons(c, seed)) AS sd
FROM replications JOIN conditions c USING (condition);
CREATE TABLE fitted AS SELECT condition, seed, sd, e.* FROM fits, estimates(condition, model) e;

SELECT observe(condition, seed, 'ok', status = 'ok') FROM fits, irt_summary(model);
SELECT observe(condition, seed, 'coverage of ' || parameter, covers) FROM fitted;
SELECT observe(condition, seed, 'ratio of slopes', sum(estimate) / sum(value * sd)) FROM fitted WHERE parameter = 'slope' GROUP BY condition, seed;

\ir lib/end.sql

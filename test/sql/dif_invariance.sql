-- The ladder of invariance. test/calibration/invariance.sql has its error rates.
\set VERBOSITY terse
-- In French, item 2 is flatter and item 5 harder.
CREATE TABLE answers AS
SELECT person, item, response, language
FROM (VALUES (1, 'en', 0), (2, 'fr', 1)) g (seed, language, fr),
     LATERAL (SELECT irt_bank(i, irt_2pl(1.6 - 1.2 * fr * (i = 2)::int, sin(i) + 0.8 * fr * (i = 5)::int)) AS bank
              FROM generate_series(1, 8) i) b,
     irt_simulate(irt_with_latent(bank, -0.5 * fr, 1), 2000, seed, first_person => 2000 * seed);
CREATE TABLE d AS SELECT irt_responses(person, item, response, 1, language) AS data FROM answers;
CREATE TABLE steps AS SELECT i.* FROM d, irt_invariance(data, '2pl') i;
SELECT step, n_parameters, df, p < 0.001 AS rejected, items, partial_p > 0.05 AS partial_holds, reason FROM steps;
SELECT partial_constraints FROM steps WHERE step = 'scalar';

-- Each step is the fit that its rules give.
SELECT step, abs(s.loglik - steps.loglik) < 0.001 AS same_loglik
FROM d, steps JOIN (VALUES ('configural', '[{"rule": "free"}]'::jsonb), ('metric', '[{"rule": "free", "parameter": "intercept"}]'),
                           ('scalar', NULL)) v (step, rules) USING (step),
     irt_summary(irt_fit(data, constraints => rules)) s;

-- What is free already breaks nothing.
SELECT step, p > 0.05 AS holds, items
FROM d, irt_invariance(data, constraints => (SELECT partial_constraints FROM steps WHERE step = 'scalar'));
SELECT step, df, reason FROM d, irt_invariance(data, 'rasch') WHERE step = 'metric';

-- With few persons for each parameter, fair items would fail by the chi-square. No test says so, and no item is named.
CREATE TABLE few AS
SELECT irt_responses(person, item, response, 1, person % 60) AS data
FROM generate_series(1, 6) seed, irt_simulate((SELECT irt_bank(i, irt_rasch(sin(i) / 2)) FROM generate_series(1, 20) i), 600, seed)
GROUP BY seed;
SELECT bool_or(chi2 > df + 2 * sqrt(2 * df)) AS large, bool_or(p < 0.05 IS TRUE) AS fails, bool_or(items <> '{}') AS named,
       min(reason) FILTER (WHERE p IS NULL) AS reason
FROM few, irt_invariance(data, 'rasch') WHERE step = 'scalar';
SELECT bool_or(chi2 > df + 2 * sqrt(2 * df)) AS large, bool_or(p < 0.05 IS TRUE) AS fails, min(reason) FILTER (WHERE p IS NULL) AS reason
FROM (SELECT irt_responses(person, item, response, 1, person % 60) AS data
      FROM generate_series(1, 6) seed, irt_simulate((SELECT irt_bank(i, irt_2pl(0.7, 0)) FROM generate_series(1, 30) i), 1500, seed)
      GROUP BY seed) d,
     irt_compare(irt_fit(data, 'rasch', priors => '{}', se => 'none', constraints => '[{"rule": "equal", "parameter": "variance"}]'),
                 irt_fit(data, 'rasch', priors => '{}', se => 'none', constraints => '[{"rule": "equal", "parameter": "variance"}, {"rule": "free", "parameter": "intercept"}]'));

SELECT irt_invariance(irt_responses(person, item, response)) FROM answers;
SELECT irt_invariance(data, weights => 'sampling') FROM d;

-- A worked example from end to end, whose simulated truth must be recovered.
\set ECHO none
\o /dev/null
CREATE TABLE answers AS
SELECT class, person, item::int, response
FROM (VALUES (1, 'day', 0, 0), (2, 'evening', -0.3, 0.7)) classes (n, class, mean, unfair),
     LATERAL (SELECT irt_bank(i, irt_3pl(1.4 + sin(i) / 2, (i - 8) / 5.0 + unfair * (i = 7)::int, 0.2)) AS truth
              FROM generate_series(1, 15) i) bank,
     irt_simulate(irt_with_latent(truth, mean, 1), 2000, seed => n, first_person => 10000 * n);

CREATE TABLE collected AS SELECT irt_responses(person, item, response) AS data FROM answers;

CREATE TABLE models AS
SELECT name, irt_fit(data, name) AS model FROM collected, unnest('{rasch, 2pl, 3pl}'::text[]) name;

SELECT name, n_parameters, loglik, aic, bic, converged FROM models m, irt_summary(m.model) ORDER BY aic;

SELECT chi2, df, p FROM models a, models b, irt_compare(a.model, b.model) WHERE (a.name, b.name) = ('rasch', '2pl');

CREATE TABLE calibration AS SELECT model FROM models WHERE name = '3pl';

SELECT item, discrimination, difficulty, difficulty_se, guessing, status FROM calibration, irt_items(model);
SELECT item, s_x2, df, p_adjusted FROM calibration, collected, irt_item_fit(model, data) ORDER BY p LIMIT 3;

SELECT theta, irt_icc(irt_item(model, 8), theta) AS item_8, irt_expected(model, theta) AS sum_score, irt_sem(model, theta) AS sem
FROM calibration, unnest('{-2, -1, 0, 1, 2}'::float8[]) theta;

CREATE VIEW scores AS
SELECT person, s.theta, s.se, irt_scale_score(s.theta, 500, 100, step => 10) AS reported
FROM (SELECT person, irt_pattern(item, response) AS pattern FROM answers GROUP BY person) p,
     calibration, irt_score(model, pattern) s;

SELECT * FROM scores ORDER BY person LIMIT 3;

CREATE TABLE by_class AS
SELECT data, irt_fit(data, '3pl') AS model
FROM (SELECT irt_responses(person, item, response, 1, class) AS data FROM answers) collected;

SELECT group_id, parameter, estimate, se FROM by_class, irt_latent(model);

SELECT item, ets_delta, ets_class FROM by_class, irt_dif_mh(data, purify => true) WHERE ets_class <> 'A';
SELECT item, chi2, signed_difference FROM by_class, irt_dif_irt(model, data, purify => true) WHERE p_adjusted < 0.05;

SELECT item, group_id, difficulty FROM by_class, irt_items(irt_fit(data, '3pl', free_items => '{7}')) WHERE item = '7';

DO $$ BEGIN
    ASSERT (SELECT array_agg(name ORDER BY aic) = '{3pl, 2pl, rasch}' FROM models m, irt_summary(m.model)),
        'the true model has the lowest AIC';
    ASSERT (SELECT p < 0.001 FROM models a, models b, irt_compare(a.model, b.model) WHERE (a.name, b.name) = ('rasch', '2pl')),
        'nested models without priors have a test';
    ASSERT (SELECT count(*) = 4000 AND bool_and(abs(reported - 500 - 100 * theta) <= 5) FROM scores), 'everybody has a score';
    ASSERT (SELECT estimate < -3 * se FROM by_class, irt_latent(model) WHERE (group_id, parameter) = ('evening', 'mean')),
        'the evening class is weaker';
    ASSERT (SELECT array_agg(item) = '{7}' AND max(ets_delta) < 0 FROM by_class, irt_dif_mh(data, purify => true) WHERE ets_class <> 'A'),
        'Mantel-Haenszel finds item 7, and no other';
    ASSERT (SELECT array_agg(item) = '{7}' AND max(signed_difference) < 0
            FROM by_class, irt_dif_irt(model, data, purify => true) WHERE p_adjusted < 0.05),
        'the likelihood ratio finds item 7, and no other';

    -- Once item 7 is free, the simulation's gap of 0.3 and its unfairness of 0.7 are recovered within three standard errors.
    CREATE TEMP TABLE freed AS SELECT irt_fit(data, '3pl', free_items => '{7}') AS model FROM by_class;
    ASSERT (SELECT abs(estimate + 0.3) < 3 * se FROM freed, irt_latent(model) WHERE (group_id, parameter) = ('evening', 'mean')),
        'item 7 no longer counts against the evening class';
    ASSERT (SELECT abs(sum(difficulty * CASE group_id WHEN 'day' THEN -1 ELSE 1 END) - 0.7) < 3 * sqrt(sum(difficulty_se ^ 2))
            FROM freed, irt_items(model) WHERE item = '7'),
        'item 7 is harder for them';
END $$;
\o
\echo Every assertion holds.

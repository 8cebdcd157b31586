-- A worked example from end to end, whose simulated truth must be recovered.
\set ECHO none
\o /dev/null
-- In French, item 2 is flatter and item 5 harder.
CREATE TABLE answers AS
SELECT person, item, response, language
FROM (VALUES (1, 'en', 0), (2, 'fr', 1)) g (seed, language, fr),
     LATERAL (SELECT irt_bank(i, irt_2pl(1.6 - 1.2 * fr * (i = 2)::int, sin(i) + 0.8 * fr * (i = 5)::int)) AS bank
              FROM generate_series(1, 8) i) b,
     irt_simulate(irt_with_latent(bank, -0.5 * fr, 1), 2000, seed, first_person => 2000 * seed);

CREATE TABLE fits AS
SELECT irt_fit(data) AS plain, irt_fit(data, constraints => '[
           {"rule": "fix", "items": [1], "parameter": "slope", "value": 1.5},
           {"rule": "equal", "items": [3, 4], "parameter": "slope"}]') AS held
FROM (SELECT irt_responses(person, item, response) AS data FROM answers WHERE language = 'en') d;

SELECT item, estimate, se, fixed, tied_to FROM fits, irt_parameters(held) WHERE parameter = 'slope';
SELECT chi2, df, p FROM fits, irt_compare(held, plain);

CREATE TABLE collected AS SELECT irt_responses(person, item, response, 1, language) AS data FROM answers;
CREATE TABLE steps AS SELECT i.* FROM collected, irt_invariance(data, '2pl') i;

SELECT step, n_parameters, chi2, df, p, items, partial_p FROM steps;

-- Compare the groups on the items that hold.
SELECT group_id, estimate, se
FROM collected, steps, irt_latent(irt_fit(data, '2pl', constraints => partial_constraints))
WHERE step = 'scalar' AND parameter = 'mean';

-- Items 1 to 10 are asked twice. Persons gain 0.5 on average, and some more than others.
CREATE TABLE retest AS
SELECT person, occasion || item AS item, occasion, response
FROM generate_series(1, 500) person, (VALUES ('before', 0), ('after', 1)) o (occasion, t),
     (SELECT irt_bank(i, irt_2pl(1.5, sin(i))) AS bank FROM generate_series(1, 10) i) b,
     irt_simulate_at(bank, 1.4 * sin(person) + t * (0.5 + sin(7 * person)), person, seed => t + 1);

CREATE TABLE growth AS
SELECT irt_fit(irt_responses(person, item, response), '2pl',
    factors => (SELECT jsonb_object_agg(occasion, items)
                FROM (SELECT occasion, jsonb_agg(DISTINCT item) AS items FROM retest GROUP BY occasion) f),
    constraints => (SELECT jsonb_agg(jsonb_build_object('rule', 'equal', 'items', ARRAY['before' || i, 'after' || i]))
                    FROM generate_series(1, 10) i)
        || '[{"rule": "free", "factors": ["after"], "parameter": "mean"},
             {"rule": "free", "factors": ["after"], "parameter": "variance"}]') AS model
FROM retest;

SELECT change, se, lower, upper, sd FROM growth, irt_mean_change(model);

SELECT person, change, se, lower > 0 AS surely_gained
FROM growth, (SELECT person, irt_pattern(item, response) AS pattern FROM retest GROUP BY person) p, irt_change(model, pattern)
ORDER BY person LIMIT 5;

DO $$ BEGIN
    ASSERT (SELECT array_agg(item ORDER BY item) FILTER (WHERE tied_to = '3') = '{3, 4}' AND bool_and(fixed = (item = '1'))
            FROM fits, irt_parameters(held) WHERE parameter = 'slope');
    ASSERT (SELECT df = 2 AND p > 0.01 FROM fits, irt_compare(held, plain));
    ASSERT (SELECT array_agg(items[1] ORDER BY step) = '{2, 5}' AND min(partial_p) > 0.05 FROM steps WHERE step <> 'configural');
    ASSERT (SELECT abs(estimate + 0.5) < 0.1 FROM collected, steps, irt_latent(irt_fit(data, constraints => partial_constraints))
            WHERE step = 'scalar' AND parameter = 'mean' AND group_id = 'fr');
    ASSERT (SELECT 0.5 BETWEEN lower AND upper FROM growth, irt_mean_change(model));
END $$;
\o
\echo Every assertion holds.

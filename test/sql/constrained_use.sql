-- A constrained model in use, against the same model written with options.
\pset format unaligned
CREATE TABLE answers AS
SELECT person, item, response, g
FROM generate_series(0, 1) g,
     LATERAL (SELECT irt_bank(i, irt_2pl(1.3, sin(i) + 0.8 * g * (i = 5)::int)) AS bank FROM generate_series(1, 8) i) b,
     irt_simulate(irt_with_latent(bank, -0.5 * g, 1), 1000, g + 1, first_person => 1 + 1000 * g);
CREATE TABLE chunks AS SELECT irt_responses(person, item, response, 1, g) AS data FROM answers GROUP BY person % 3;
CREATE TABLE fits AS
SELECT data, irt_fit(data, constraints => rules) AS ruled, irt_fit(data, free_items => '{5}') AS plain,
       irt_fit_chunks('chunks', constraints => rules) AS chunked
FROM (SELECT irt_responses(person, item, response, 1, g) AS data, '[{"rule": "free", "items": [5]}]'::jsonb AS rules FROM answers) d;
CREATE TABLE patterns AS SELECT person, g, irt_pattern(item, response) AS pattern FROM answers WHERE person % 20 = 0 GROUP BY 1, 2;

SELECT abs(a.loglik - b.loglik) < 1e-4 AND a.n_parameters = b.n_parameters AS chunks
FROM fits, irt_summary(chunked) a, irt_summary(plain) b;
SELECT max(abs(a.theta - b.theta)) < 1e-3 AS scores
FROM fits, patterns, irt_score(ruled, pattern, group_id => g) a, irt_score(plain, pattern, group_id => g) b;
SELECT count(*) AS draws, max(abs(a.theta - b.theta)) < 1e-3 AS plausible_values
FROM fits, patterns, irt_plausible_values(ruled, pattern, person, group_id => g) a,
     irt_plausible_values(plain, pattern, person, group_id => g) b
WHERE a.draw = b.draw;
SELECT avg((a.response = b.response)::int) > 0.999 AS simulation
FROM fits, irt_simulate(ruled, 500, group_id => 1) a, irt_simulate(plain, 500, group_id => 1) b
WHERE (a.person, a.item) = (b.person, b.item);
SELECT bool_and(abs(a.p - b.p) < 1e-3) AS item_fit
FROM fits, irt_item_fit(ruled, data) a, irt_item_fit(plain, data) b
WHERE a.item = b.item AND a.group_id IS NOT DISTINCT FROM b.group_id;

-- A difficulty that is fixed to set the origin does not hide that item's DIF.
SELECT c.family, fixed.df = plain.df AND abs(fixed.chi2 / plain.chi2 - 1) < 0.01 AS same_test, fixed.effect_class
FROM (SELECT irt_responses(person, item, response, 1, g) AS data
      FROM generate_series(0, 1) g, LATERAL (SELECT irt_bank(i, irt_rasch(sin(i) + g * (i = 3)::int)) AS bank FROM generate_series(1, 8) i) b,
           irt_simulate(bank, 600, g + 1, first_person => 1000 * (g + 1))) d,
     unnest('{rasch, 2pl}'::text[]) c (family), irt_dif_irt(irt_fit(data, family), data, widen => false) plain,
     irt_dif_irt(irt_fit(data, family, constraints => '[{"rule": "fix", "items": [3], "parameter": "difficulty", "value": 0},
                                                        {"rule": "free", "parameter": "mean"}]'), data, widen => false) fixed
WHERE plain.item = '3' AND fixed.item = '3';

-- Counts, bounded scores and ranks. Bias and coverage are in test/calibration/benchmarks.sql.

-- The curves, against their formulas.
SELECT irt_binomial(1.5, 0.2, 4), irt_continuous(1.5, 0.2, 2, 4, 'probit');
SELECT abs(irt_likelihood(irt_bank(1, irt_binomial(1.5, 0.2, 4)), '{"1": 3}', 1) - 4 * p ^ 3 * (1 - p)) < 1e-12 AS binomial,
       abs(irt_likelihood(irt_bank(1, irt_continuous(1.5, 0.2, 2, 4)), '{"1": 3}', 1)
           - (1 / (1 + exp(2 * ln(0.625 / 0.375) - 1.2)) - 1 / (1 + exp(2 * ln(0.875 / 0.125) - 1.2)))) < 1e-12 AS continuous
FROM (SELECT 1 / (1 + exp(-1.2::float8)) AS p) trial GROUP BY p;
-- A threshold is where two neighbouring counts are equally likely, or where half the scores lie above a cut.
SELECT thresholds::numeric(6, 4)[], CASE item WHEN '1' THEN 0.2 - ln(3) / 1.5 ELSE 0.2 - 2 * ln(5) / 1.5 END::numeric(6, 4) AS first
FROM irt_items((SELECT irt_bank(i, CASE i WHEN 1 THEN irt_binomial(1.5, 0.2, 3) ELSE irt_continuous(1.5, 0.2, 2, 3) END) FROM generate_series(1, 2) i));
SELECT irt_continuous(1, 0, 0);
SELECT irt_binomial(1, 0, 100);

-- Three trials score a person as three copies of the 2PL item do.
SELECT abs(a.theta - b.theta) + abs(a.se - b.se) < 1e-6 AS same
FROM irt_score((SELECT irt_bank(1, irt_binomial(1.5, 0.2, 3))), '{"1": 2}') a,
     irt_score((SELECT irt_bank(i, irt_2pl(1.5, 0.2)) FROM generate_series(1, 3) i), '{"1": 1, "2": 1, "3": 0}') b;

CREATE TABLE banks AS
SELECT family, irt_bank(i, CASE family WHEN 'binomial' THEN irt_binomial(1 + i / 8.0, i / 2.0 - 2, 8)
                                       ELSE irt_continuous(1 + i / 8.0, i / 2.0 - 2, 2) END) AS bank
FROM unnest('{binomial, continuous}'::text[]) family, generate_series(1, 8) i GROUP BY family;
CREATE TABLE answers AS SELECT family, person, item::int, response::int FROM banks, irt_simulate(bank, 800, seed => 1);
CREATE TABLE fits AS
SELECT family, data, irt_fit(data, family) AS fit
FROM (SELECT family, irt_responses(person, item, response) AS data FROM answers GROUP BY family) d;
SELECT family, s.status, n_parameters, bool_and(abs(difficulty - (item::int / 2.0 - 2)) < 3.5 * difficulty_se) AS recovered,
       min(cardinality(categories)) AS n_categories, irt_digest(fit::text::irt_model) = irt_digest(fit) AS reads_back
FROM fits JOIN LATERAL (SELECT item, difficulty, difficulty_se, categories FROM irt_items(fit)) i ON true, irt_summary(fit) s
GROUP BY family, fit, 2, 3 ORDER BY 1;

-- The checks find nothing wrong with a true model, and an update takes both families.
SELECT family, min(p) > 0.001 AS items_fit, max(abs(infit - 1)) < 0.2 AS infit_near_1 FROM fits, irt_item_fit(fit, data) GROUP BY 1 ORDER BY 1;
SELECT family, (irt_summary(updated)).status, bool_and(abs(difficulty - (item::int / 2.0 - 2)) < 3.5 * difficulty_se) AS recovered
FROM (SELECT family, irt_update(irt_fit(irt_responses(person, item, response) FILTER (WHERE person <= 400 AND item < 8), family),
                                irt_responses(person, item, response) FILTER (WHERE person > 400)) AS updated FROM answers GROUP BY 1) n,
     LATERAL (SELECT item, difficulty, difficulty_se FROM irt_items(updated)) u GROUP BY family, updated ORDER BY 1;

-- Every method of linking undoes a change of scale.
SELECT family, bool_and(abs(slope - 2) + abs(intercept - 1) < 1e-4) AS linked
FROM banks, unnest('{mean_sigma, mean_mean, haebara, stocking_lord}'::text[]) way, irt_link(irt_rescale(bank, 2, 1), bank, method => way)
GROUP BY 1 ORDER BY 1;

-- A continuous item whose scores all lie on the bounds; and codes that cannot be answers.
SELECT status FROM irt_summary((SELECT irt_fit(irt_responses(person, item, CASE item WHEN 4 THEN 99 * (response / 50) ELSE response END), 'continuous')
                                FROM answers WHERE family = 'continuous'));
CREATE VIEW counts AS SELECT * FROM answers WHERE family = 'binomial';
SELECT irt_fit(irt_responses(person, item, CASE person WHEN 1 THEN 99 ELSE response END), 'binomial') FROM counts;
SELECT irt_fit(irt_responses(person, item, response - 1), 'binomial') FROM counts;
SELECT irt_fit(irt_responses(person, item, response), 'binomial', categories => '[0, 1, 2, 3, 4, 5, 6, 7, 8, 10]') FROM counts;

SELECT irt_code(0), irt_code(0.5), irt_code(1), irt_code(1.5, 0, 2, 4) AS half_points, irt_code(NULL);
SELECT irt_code(7);
SELECT irt_code(1, 2, 0);

-- Ranks. Without errors they are certain; c is over two standard errors of a difference from d; and the order given does not matter.
SELECT * FROM irt_ranks('{a, b, c, d, e}', '{3, 1, 1, 0, -0.1}', '{0, 0.2, 0.2, 0.2, 0.2}');
SELECT * FROM irt_ranks('{e, c, a, d, b}', '{-0.1, 1, 3, 0, 1}', '{0.2, 0.2, 0, 0.2, 0.2}') ORDER BY person;
SELECT * FROM irt_ranks('{a, b}', '{1}', '{1, 1}');
SELECT * FROM irt_ranks('{a}', '{1}', '{-1}');
SELECT * FROM irt_ranks('{a}', '{1}', '{1}', 95);

-- With far more items than persons, theta's origin and unit are as uncertain as the persons' mean and SD.
SELECT family, se_method, abs(sqrt((fit::jsonb -> 'scale_error' -> 0 ->> 0)::float8 * n) - 1) < 0.1 AS origin,
       abs(sqrt((fit::jsonb -> 'scale_error' -> 1 ->> 1)::float8 * 2 * n) - 1) < 0.15 AS unit
FROM (VALUES ('2pl', 30, 400), ('binomial', 20, 150), ('grm', 20, 150)) v (family, n, n_items),
     LATERAL (SELECT irt_bank(i, CASE family WHEN '2pl' THEN irt_2pl(a, b) WHEN 'grm' THEN irt_grm(a, ARRAY[b - 0.5, b + 0.5]) ELSE irt_binomial(a, b, 3) END) AS bank
              FROM generate_series(1, n_items) i, LATERAL (SELECT 1.3 + 0.5 * sin(7 * i), 1.5 * sin(i * i)) p (a, b)) b,
     irt_fit(irt_simulate_data(bank, n), family) fit, irt_summary(fit);

-- Items of 3, 5 and 10 trials, and scores out of 10 and 99, keep their own ranges; a hard item is not taken for a short one.
SELECT b.family, s.status, bool_and(f.categories = t.categories) AS ranges, bool_and(abs(f.difficulty - t.difficulty) < 3.5 * f.difficulty_se) AS recovered
FROM (SELECT 'binomial' AS family, irt_bank(i, irt_binomial(1.2, CASE i WHEN 2 THEN 3 ELSE sin(i) END, (ARRAY[3, 5, 10])[i % 3 + 1])) AS bank FROM generate_series(1, 12) i
      UNION ALL
      SELECT 'continuous', irt_bank(i, irt_continuous(1.2, sin(i), 1.5, (ARRAY[10, 99])[i % 2 + 1])) FROM generate_series(1, 8) i) b,
     irt_fit(irt_simulate_data(bank, 800), b.family) fit, irt_summary(fit) s, irt_items(fit) f, irt_items(bank) t
WHERE f.item = t.item GROUP BY 1, 2 ORDER BY 1;

-- Percentages, signed scores and shares are other scales, not codes for "missing".
SELECT irt_fit(irt_responses(person, item, round(response * 12.5)), 'continuous') FROM counts;
SELECT irt_fit(irt_responses(person, item, response - 4), 'continuous') FROM counts;
SELECT irt_fit(irt_responses(person, item, response / 2 / 4.0), 'continuous') FROM counts;

-- Each family is a special case of one with a parameter for each step.
SELECT family, wider, df, chi2 = 2 * (loglik_b - loglik_a) AS likelihood_ratio, reason
FROM (VALUES ('binomial', 'gpcm'), ('binomial', 'nrm'), ('binomial', 'grm'), ('continuous', 'grm')) v (family, wider),
     (SELECT irt_responses(person, item, response / 2) AS data FROM counts WHERE item BETWEEN 3 AND 6) d,
     irt_compare(irt_fit(data, family, priors => '{}'), irt_fit(data, wider));

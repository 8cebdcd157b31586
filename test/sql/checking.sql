-- Reliability and fit, against the same quantities worked out in plain SQL. Where numbers are printed instead, those of
-- reliability, S-X2, M2, C2 and their indices are what test/peers/checking.R gets without irt.
SET jit = off;
CREATE FUNCTION r(x float8) RETURNS numeric RETURN round(x::numeric, 3);
CREATE FUNCTION near(a float8, b float8) RETURNS bool RETURN coalesce(abs(a - b) < 1e-5 * (1 + abs(b)), false);

-- Six binary items, and two graded ones coded 1 to 3. Group b is 0.8 higher.
CREATE TABLE answers AS
SELECT grp, person, item, response
FROM (SELECT irt_bank('q' || i, CASE WHEN i <= 6 THEN irt_2pl(0.8 + i / 8.0, i / 3.0 - 1)
                                     ELSE irt_grm(1.5, '{-0.5, 1}', categories => ARRAY[1, 2, 3]) END) AS bank
      FROM generate_series(1, 8) i) banks,
     (VALUES ('a', 0, 1), ('b', 0.8, 501)) groups (grp, mean, first),
     irt_simulate(irt_with_latent(bank, mean, 1), 500, first_person => first);
CREATE FUNCTION fit(data irt_data, weights text DEFAULT NULL) RETURNS irt_model
RETURN irt_fit(data, item_models => '{"q7": "grm", "q8": "grm"}', weights => weights);
SELECT irt_responses(person, item, response) AS data, irt_responses(person, item, response, 1, grp) AS grouped FROM answers \gset
SELECT fit(:'data') AS model, fit(:'grouped') AS by_groups \gset

-- Classical analysis.
CREATE VIEW totals AS SELECT *, sum(response) OVER (PARTITION BY person) AS total FROM answers;
WITH items AS (SELECT item, avg(response) AS mean, variance(response) AS v, corr(response, total - response) AS rest,
                      variance(total - response) AS v_rest, variance(total) AS v_total, sum(variance(response)) OVER () AS v_sum
               FROM totals GROUP BY 1)
SELECT item, n, categories, r(shares[1]) AS lowest, r(item_rest) AS item_rest, method,
       near(c.mean, i.mean) AND near(sd * sd, v) AND near(item_rest, rest) AND
       near(alpha_without, 7 / 6.0 * (1 - (v_sum - v) / v_rest)) AND near(alpha, 8 / 7.0 * (1 - v_sum / v_total)) AS agrees
FROM irt_classical(:'data') c JOIN items i USING (item) ORDER BY 1;

-- Labels, a constant item, and a test too short for alpha without an item.
SELECT item, r(mean) AS mean, categories, shares, r(item_rest) AS item_rest, alpha_without, reason
FROM irt_classical((SELECT irt_responses(person, item, response)
                    FROM (VALUES (1, 'A11'), (2, 'B10'), (3, 'A10'), (4, 'A11')) v (person, text),
                         string_to_table(text, NULL) WITH ORDINALITY c (response, item)));

-- Reliability: pooled, by group, and of the whole test with no data.
SELECT r(marginal) AS marginal, r(empirical) AS empirical, r(alpha) AS alpha, n, group_id, method, reason
FROM (SELECT * FROM irt_reliability(:'model', :'data', errors => 'information')
      UNION ALL SELECT * FROM irt_reliability(:'model', errors => 'information')
      UNION ALL SELECT * FROM irt_reliability(:'by_groups', :'grouped', errors => 'information')
      UNION ALL SELECT * FROM irt_reliability(:'by_groups', :'grouped', by_group => true, errors => 'information')) rows;

-- By default the errors are the posterior variances: those of the persons, or with no data of persons whom the model implies.
SELECT near(marginal, expected) AS with_data, abs((SELECT marginal FROM irt_reliability(:'model')) - expected) < 0.005 AS without
FROM irt_reliability(:'model', :'data'),
     (SELECT 1 - avg(se ^ 2) AS expected FROM (SELECT irt_pattern(item, response) AS pattern FROM answers GROUP BY person) p, irt_score(:'model', pattern)) e;

-- RMSD and the observed curves, from each person's posterior on a grid.
CREATE TABLE curves AS
SELECT item, theta::float8, k + (item > 'q6')::int - 1 AS response, p
FROM irt_items(:'model'), generate_series(-6, 6, 0.25) theta,
     unnest(irt_probabilities(parameters, theta::float8)) WITH ORDINALITY c (p, k);
CREATE TABLE posteriors AS
SELECT person, theta, density / sum(density) OVER (PARTITION BY person) AS weight
FROM (SELECT person, theta, exp(sum(ln(p)) - theta * theta / 2) AS density
      FROM answers JOIN curves USING (item, response) GROUP BY 1, 2) d;
WITH counts AS (SELECT item, theta, response, sum(weight) AS n, sum(sum(weight)) OVER (PARTITION BY item, theta) AS total
                FROM answers JOIN posteriors USING (person) GROUP BY 1, 2, 3),
deviations AS (SELECT item, sqrt(sum(total * (n / total - p) ^ 2) / sum(total)) AS expected
               FROM counts JOIN curves USING (item, theta, response) GROUP BY 1)
SELECT item, round(s_x2::numeric, 1) AS s_x2, df, round(p::numeric, 2) AS p, round(p_adjusted::numeric, 2) AS p_adjusted, r(rmsd) AS rmsd, near(rmsd, expected) AS agrees, method
FROM irt_item_fit(:'model', :'data', 'sum_score') JOIN deviations USING (item) ORDER BY 1;

-- Mean squares and the mean deviation, over the same posteriors, for group b under the pooled model.
WITH means AS (SELECT item, theta, sum(p * response) AS mean, sum(p * response ^ 2) - sum(p * response) ^ 2 AS v, count(*) - 1 AS range FROM curves GROUP BY 1, 2),
expected AS (SELECT item, sum(weight * (response - mean) ^ 2) / sum(weight * v) AS weighted,
                    1 + sum(weight * ((response - mean) ^ 2 - v) / greatest(v, sqrt(1e-5))) / 500 AS unweighted, sum(weight * (response - mean) / range) / 500 AS deviation
             FROM answers JOIN posteriors USING (person) JOIN means USING (item, theta) WHERE grp = 'b' GROUP BY 1)
SELECT count(*), bool_and(near(infit, weighted)) AS infit, bool_and(near(outfit, unweighted)) AS outfit, bool_and(near(md, deviation)) AS md
FROM irt_item_fit(:'model', :'grouped', by_group => true) JOIN expected USING (item) WHERE group_id = 'b';

-- Under a partial credit model they are those of TAM's msq.itemfit, whose outfit has no floor under a variance.
SELECT count(*), max(abs(infit - tam_infit)) < 0.0006 AS infit, max(abs(outfit - tam_outfit)) < 0.002 AS outfit
FROM unnest('{1.080, 1.031, 0.996, 0.975, 0.949, 0.951, 1.041, 0.994}'::float8[], '{1.206, 1.060, 0.983, 0.958, 0.916, 0.879, 1.040, 0.983}'::float8[])
     WITH ORDINALITY tam (tam_infit, tam_outfit, i) JOIN irt_item_fit(irt_fit(:'data', 'pcm'), :'data') ON item = 'q' || i;

WITH others AS (SELECT sum(weight / given.p * top.p) / sum(weight / given.p) AS p, sum(weight / given.p * theta) / sum(weight / given.p) AS theta
                FROM answers JOIN curves given USING (item, response) JOIN posteriors USING (person, theta)
                JOIN curves top USING (item, theta) WHERE item = 'q7' AND top.response = 3 GROUP BY person)
SELECT near(expected, (SELECT avg(p) FROM others)) AS expected, near(theta, (SELECT avg(theta) FROM others)) AS theta,
       near(se, (SELECT sqrt(sum(p * (1 - p))) / 1000 FROM others)) AS se,
       near(observed, (SELECT avg((response = 3)::int) FROM answers WHERE item = 'q7')) AS observed
FROM irt_observed_curves(:'model', :'data', 1) WHERE item = 'q7' AND category = '3';
SELECT bin, r(theta) AS theta, n, r(observed) AS observed, r(expected) AS expected, r(se) AS se
FROM irt_observed_curves(:'model', :'data', n_bins => 4) WHERE item = 'q3' AND category = '1';

-- Each statistic of model fit: 36, 38 and 53 moments, less 18 parameters. Two groups double the moments.
SELECT statistic, df, round(m2::numeric, 1) AS m2, r(rmsea) AS rmsea, r(rmsea_upper) AS upper, r(srmsr) AS srmsr, r(cfi) AS cfi, method
FROM (SELECT f.* FROM unnest('{auto, C2, m2}'::text[]) choice, irt_model_fit(:'model', :'data', choice) f
      UNION ALL SELECT * FROM irt_model_fit(:'by_groups', :'grouped')) rows;

-- Every check at once, as numbers in a fixed order.
CREATE FUNCTION everything(model irt_model, data irt_data, weights text DEFAULT NULL) RETURNS float8[]
RETURN ARRAY(SELECT unnest(ARRAY[n, mean, sd, item_rest, alpha_without]) FROM irt_classical(data, weights => weights))
    || ARRAY(SELECT unnest(ARRAY[marginal, empirical, alpha]) FROM irt_reliability(model, data, weights => weights))
    || ARRAY(SELECT unnest(ARRAY[s_x2, df, infit, outfit_z, rmsd]) FROM irt_item_fit(model, data, weights => weights))
    || ARRAY(SELECT unnest(ARRAY[theta, observed, expected, se]) FROM irt_observed_curves(model, data, 3, weights => weights))
    || ARRAY(SELECT unnest(ARRAY[m2, df, rmsea, srmsr, tli]) FROM irt_model_fit(model, data, weights => weights))
    || ARRAY(SELECT unnest(ARRAY[q3, n]) FROM irt_local_dependence(model, data, weights => weights));

-- Frequency weights are repeated rows, zero among them; and the scale of sampling weights is nothing.
CREATE VIEW gappy AS SELECT * FROM answers WHERE item <> 'q' || 1 + person % 8 AND item <> 'q' || 1 + person % 31;
CREATE VIEW designs AS SELECT 'complete' AS design, * FROM answers UNION ALL SELECT 'gappy', * FROM gappy;
SELECT design, bool_and(near(x, y)) AS repeated, bool_and(near(u, v)) AS scaled
FROM (SELECT design, irt_responses(person, item, response, person % 3) AS weighted,
             irt_responses(person, item, response, person % 3 * 100) AS heavy FROM designs GROUP BY 1) w
JOIN (SELECT design, irt_responses(person * 10 + copy, item, response) AS copied
      FROM designs, generate_series(1, person % 3) copy GROUP BY 1) c USING (design),
     unnest(everything(fit(weighted, 'frequency'), weighted, 'frequency'), everything(fit(copied), copied),
            everything(:'model', weighted, 'sampling'), everything(:'model', heavy, 'sampling')) n (x, y, u, v)
GROUP BY 1 ORDER BY 1;

-- A test must know the kind of weights, and says what sampling weights rule out.
SELECT irt_responses(person, item, response, 1 + person % 3) AS weighted FROM answers \gset
SELECT * FROM irt_item_fit(:'model', :'weighted');
SELECT DISTINCT choice, method, p IS NOT NULL AS tested, reason
FROM unnest('{auto, sum_score}'::text[]) choice, irt_item_fit(:'model', :'weighted', choice, weights => 'sampling') ORDER BY 1;
SELECT p, rmsea IS NOT NULL AS has_rmsea, reason FROM irt_model_fit(fit(:'weighted', 'sampling'), :'weighted');

-- Every person misses some item: everything still answers, and names its method.
CREATE TABLE incomplete AS
SELECT design, data, fit(data) AS model
FROM (SELECT 'scattered' AS design, irt_responses(person, item, response) AS data FROM gappy
      UNION ALL SELECT 'two forms', irt_responses(person, item, response) FROM answers
      WHERE item <> CASE grp WHEN 'a' THEN 'q1' ELSE 'q2' END) d;
SELECT design, (SELECT count(item_rest) || ' ' || min(method) FROM irt_classical(data)) AS classical,
       (SELECT count(p) || ' ' || min(method) FROM irt_item_fit(model, data)) AS item_fit,
       (SELECT count(p) || ' ' || min(method) FROM irt_model_fit(model, data)) AS model_fit,
       (SELECT count(q3) || ' ' || min(method) FROM irt_local_dependence(model, data)) AS q3,
       (SELECT r(marginal) || ' < ' || (SELECT r(marginal) FROM irt_reliability(model)) FROM irt_reliability(model, data)) AS as_taken
FROM incomplete ORDER BY 1;
SELECT item1, item2, q3, n, reason FROM incomplete, irt_local_dependence(model, data) WHERE q3 IS NULL;

-- Q3 over the persons who took both items.
WITH residuals AS (
    SELECT person, item, response - irt_expected(irt_item(:'model', item), theta) AS residual
    FROM gappy JOIN (SELECT person, irt_pattern(item, response) AS pattern FROM gappy GROUP BY 1) p USING (person),
         irt_score(:'model', pattern))
SELECT count(*), bool_and(near(q3, expected) AND n = n_both) AS agrees
FROM irt_local_dependence(:'model', (SELECT data FROM incomplete WHERE design = 'scattered'))
JOIN (SELECT a.item AS item1, b.item AS item2, corr(a.residual, b.residual) AS expected, count(*) AS n_both
      FROM residuals a JOIN residuals b USING (person) GROUP BY 1, 2) pairs USING (item1, item2);

-- An item that is harder in one group shows in that group's row.
SELECT irt_responses(person, item, CASE WHEN (item, grp, person % 2) = ('q2', 'b', 0) THEN 0 ELSE response END, 1, grp) AS biased
FROM answers \gset
SELECT item, group_id, n FROM irt_item_fit(:'by_groups', :'biased', by_group => true) WHERE rmsd > 0.1 AND p_adjusted < 0.001;

-- A constant item, an item that nobody took, a category that nobody chose, and one person alone.
SELECT irt_responses(person, item, CASE WHEN item = 'q1' THEN 1 WHEN item = 'q8' AND response = 2 THEN 3 ELSE response END) AS odd
FROM answers \gset
SELECT irt_responses(person, item, response) AS lone FROM answers WHERE person = 1 AND item < 'q8' \gset
SELECT item, p > 0.001 AS fits, reason FROM irt_item_fit(fit(:'odd'), :'odd') WHERE item IN ('q1', 'q8');
SELECT df, p > 0.001 AS fits FROM irt_model_fit(fit(:'odd'), :'odd', 'c2');
SELECT reason, count(*) FROM (SELECT reason FROM irt_item_fit(:'model', :'lone')
                              UNION ALL SELECT reason FROM irt_model_fit(:'model', :'lone')
                              UNION ALL SELECT reason FROM irt_reliability(:'model', :'lone')
                              UNION ALL SELECT reason FROM irt_local_dependence(:'model', :'lone')) rows
GROUP BY 1 ORDER BY reason COLLATE "C";

-- Persons: right on the easy items and wrong on the hard ones fits; the reverse does not.
SELECT irt_bank(i, irt_rasch(i - 3.5)) AS bank FROM generate_series(1, 6) i \gset
SELECT text, r(zh) AS zh, r(infit) AS infit, r(outfit) AS outfit, r(p) AS p, n_items, reason
FROM unnest('{111000, 000111, 1....., ......, 11100x}'::text[]) text,
     irt_person_fit(:'bank', (SELECT irt_pattern(i, nullif(substr(text, i, 1), '.')) FROM generate_series(1, 6) i), on_invalid => 'null', mean_squares => 'eap');
-- The same from the definitions. In a Rasch item the log-likelihood's excess is the residual times the logit, and Snijders'
-- correction takes the logits' weighted mean out of them.
WITH given AS (SELECT text, i - 3.5 AS b, substr(text, i, 1)::int AS y FROM unnest('{111000, 000111, 101010}'::text[]) text, generate_series(1, 6) i),
grid AS (SELECT text, t, exp(sum(y * (t - b) - ln(1 + exp(t - b))) - t * t / 2) AS density
         FROM given, generate_series(-60, 60) k, float8(k / 10.0) t GROUP BY 1, 2),
terms AS (SELECT text, logit, y - p AS residual, p * (1 - p) AS v,
                 logit - sum(logit * p * (1 - p)) OVER person / sum(p * (1 - p)) OVER person AS centered
          FROM given JOIN (SELECT text, sum(t * density) / sum(density) AS eap FROM grid GROUP BY 1) e USING (text),
               float8(eap - b) logit, float8(1 / (1 + exp(-logit))) p WINDOW person AS (PARTITION BY text)),
expected AS (SELECT text, sum(residual * logit) / sqrt(sum(v * logit ^ 2)) AS z, sum(residual * centered) / sqrt(sum(v * centered ^ 2)) AS corrected,
                    sum(residual ^ 2) / sum(v) AS weighted, avg(residual ^ 2 / v) AS unweighted FROM terms GROUP BY 1)
SELECT text, near(zh, z) AND near(zh_corrected, corrected) AND near(infit, weighted) AND near(outfit, unweighted) AS statistics,
       near(p, (SELECT sum(exp((corrected - (k - 0.5) / 1000) ^ 2 / -2)) / 1000 / sqrt(2 * pi()) FROM generate_series(1, 8000) k)) AS p
FROM expected, irt_person_fit(:'bank', (SELECT irt_pattern(i, substr(text, i, 1)) FROM generate_series(1, 6) i), mean_squares => 'eap') ORDER BY 1;
-- By default mean squares are averaged over the posterior, to within 2%.
WITH grid AS (SELECT text, t, exp(sum(y * (t - b) - ln(1 + exp(t - b))) - t * t / 2) AS density,
                     sum((y - p) ^ 2) / sum(p * (1 - p)) AS weighted, avg((y - p) ^ 2 / (p * (1 - p))) AS unweighted
              FROM (SELECT text, i - 3.5 AS b, substr(text, i, 1)::int AS y FROM unnest('{111000, 000111, 111111}'::text[]) text, generate_series(1, 6) i) given,
                   generate_series(-60, 60) k, float8(k / 10.0) t, float8(1 / (1 + exp(b - t))) p GROUP BY 1, 2)
SELECT text, abs(sum(density * weighted / infit) / sum(density) - 1) < 0.02 AS infit, abs(sum(density * unweighted / outfit) / sum(density) - 1) < 0.02 AS outfit
FROM grid, irt_person_fit(:'bank', (SELECT irt_pattern(i, substr(text, i, 1)) FROM generate_series(1, 6) i)) GROUP BY 1 ORDER BY 1;

-- Two factors: a row of reliability for each, and tests that pass where one factor fails.
SELECT irt_responses(person, item, response) AS two
FROM irt_simulate(irt_with_latent((SELECT irt_bank(i, irt_2pl(ARRAY[i % 2 * 1.5, (1 - i % 2) * 1.5], i / 5.0 - 1)) FROM generate_series(1, 10) i),
                                  '{0, 0}'::float8[], '{{1, 0.4}, {0.4, 1}}'::float8[]), 1000) \gset
CREATE TABLE fits AS
SELECT 'one' AS name, irt_fit(:'two') AS model
UNION ALL SELECT 'correlated', irt_fit(:'two', factors => '{"odd": [1, 3, 5, 7, 9], "even": [2, 4, 6, 8, 10]}')
UNION ALL SELECT 'independent', irt_fit(:'two', factors => '{"odd": [1, 3, 5, 7, 9], "even": [2, 4, 6, 8, 10]}', correlated => false)
UNION ALL SELECT 'exploratory', irt_fit(:'two', exploratory => 2);
SELECT name, df, p > 0.01 AS fits, (SELECT count(*) FROM irt_reliability(model, :'two')) AS factors
FROM fits, irt_model_fit(model, :'two') ORDER BY 1;
SELECT method, count(*) FILTER (WHERE p_adjusted > 0.05) AS fit, reason
FROM fits, unnest('{auto, sum_score}'::text[]) choice, irt_item_fit(model, :'two', choice) WHERE name = 'correlated' GROUP BY 1, 3 ORDER BY 1;

-- Comparing models.
INSERT INTO fits SELECT family, irt_fit(:'two', family) FROM unnest('{rasch, 1pl, 3pl}'::text[]) family;
INSERT INTO fits VALUES ('probit', irt_fit(:'two', link => 'probit')), ('unfinished', irt_fit(:'two', max_iterations => 1)),
    ('pooled', :'model'), ('groups', :'by_groups'),
    ('q2 free', irt_fit(:'grouped', item_models => '{"q7": "grm", "q8": "grm"}', free_items => '{q2}')),
    ('gpcm', irt_fit(:'data', 'gpcm')), ('pcm', irt_fit(:'data', 'pcm')), ('nrm', irt_fit(:'data', 'nrm')),
    ('sampled pcm', irt_fit(:'weighted', 'pcm', weights => 'sampling')), ('sampled gpcm', irt_fit(:'weighted', 'gpcm', weights => 'sampling'));
SELECT first, second, df, near(chi2, 2 * abs(loglik_a - loglik_b)) AS tested, p IS NOT NULL AS has_p, boundary, near(aic_a, 2 * n_parameters_a - 2 * loglik_a)
       AND near(bic_b, n_parameters_b * ln(1000) - 2 * loglik_b) AS criteria, reason
FROM (VALUES (1, 'rasch', 'one'), (2, 'one', '1pl'), (3, 'rasch', '1pl'), (4, 'rasch', 'probit'), (5, 'one', '3pl'),
             (6, 'rasch', 'unfinished'), (7, 'one', 'correlated'), (8, 'independent', 'correlated'), (9, 'rasch', 'independent'),
             (10, 'one', 'exploratory'), (11, 'correlated', 'exploratory'), (12, 'pooled', 'groups'), (13, 'groups', 'q2 free'),
             (14, 'pcm', 'gpcm'), (15, 'gpcm', 'nrm'), (16, 'pcm', 'pooled'), (17, 'sampled pcm', 'sampled gpcm')) v (place, first, second)
JOIN fits a ON a.name = first JOIN fits b ON b.name = second, irt_compare(a.model, b.model) ORDER BY place;
SELECT * FROM irt_compare(:'model', fit(:'odd'));
SELECT * FROM irt_compare(:'model', :'bank');

-- Limits: 1,000 items are handled, but for M2; past 2,000 no pairs are formed.
SELECT irt_bank(i, irt_2pl(1, i / 500.0 - 1)) FILTER (WHERE i <= 1000) AS long, irt_bank(i, irt_2pl(1, 0)) AS longer
FROM generate_series(1, 2001) i \gset
SELECT irt_responses(person, item, response) AS wide FROM irt_simulate(:'long', 100) \gset
SELECT count(p) FROM irt_item_fit(:'long', :'wide');
SELECT m2, round(srmsr::numeric, 1) AS srmsr, reason FROM irt_model_fit(:'long', :'wide');
SELECT * FROM irt_local_dependence(:'longer', :'wide');

-- Mistakes.
SELECT * FROM irt_item_fit(:'model', :'data', 'x2');
SELECT * FROM irt_item_fit(:'model', :'data', by_group => true);
SELECT * FROM irt_item_fit(:'by_groups', :'data');
SELECT * FROM irt_model_fit(:'model', :'two');
SELECT * FROM irt_observed_curves(:'model', :'data', 0);
SELECT r.* FROM fits, irt_reliability(model) r WHERE name = 'unfinished';

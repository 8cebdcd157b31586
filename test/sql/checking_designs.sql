-- Checks on data and models to which the textbook statistics do not apply. Each is then right, or NULL with a reason.
SET jit = off;
CREATE FUNCTION chance(person int, item int) RETURNS float8 RETURN (hashint8extended(person * 1000 + item, 1) & 1048575) / 1048576.0::float8;
CREATE FUNCTION bank(n int) RETURNS irt_model RETURN (SELECT irt_bank(i, irt_2pl(1 + i % 3 * 0.4, 3.0 * i / n - 1.5)) FROM generate_series(1, n) i);
CREATE TABLE answers AS SELECT person, theta, item::int, response::int FROM irt_simulate(bank(18), 2000);

-- The model is true throughout. Every third item routes, or a test stops after three wrong answers in a row. Unequal
-- forms go by ability and chance, and overlap on the routing items. Weak persons omit three times as often as able ones.
CREATE TABLE designs AS
WITH runs AS (SELECT *, sum(response) FILTER (WHERE item % 3 = 0) OVER (PARTITION BY person) > 2 AS passed,
                     sum(1 - response) OVER (PARTITION BY person ORDER BY item ROWS 2 PRECEDING) = 3 AS failed FROM answers),
stops AS (SELECT *, min(item) FILTER (WHERE failed) OVER (PARTITION BY person) AS stop FROM runs),
collected AS (
    SELECT design, irt_responses(person, item, response) AS data
    FROM stops, LATERAL (VALUES ('booklets', item % 3 <> person % 3), ('routed', item % 3 = 0 OR passed = (item > 9)),
                                ('discontinued', item <= coalesce(stop, 18)), ('one missing', (person, item) <> (1, 1)),
                                ('omissions', chance(person, item) > CASE WHEN theta < 0 THEN 0.03 ELSE 0.01 END),
                                ('unequal forms', item % 3 = 0 OR (chance(person, 0) < 1 / (1 + exp(-1.2 * theta))) = (item > 9))) d (design, given)
    WHERE given GROUP BY 1)
SELECT design, data FROM collected;

-- An adaptive test of eight items.
INSERT INTO designs
WITH RECURSIVE step (person, would_answer, pattern, n) AS (
    SELECT person, jsonb_object_agg(item, response), NULL::irt_pattern, 0 FROM answers GROUP BY 1
    UNION ALL
    SELECT person, would_answer, irt_add_answer(pattern, x.item, would_answer ->> x.item), n + 1
    FROM step, (SELECT bank(18) AS model OFFSET 0) b, irt_next_item(model, pattern, top => 2, seed => person) x WHERE n < 8)
SELECT 'adaptive', irt_collect(pattern) FROM step WHERE n = 8;

SELECT design, rmsea < 0.02 AS fits, srmsr IS NOT NULL AS srmsr, left(f.reason, 48) AS reason, alpha > 0.5 AS alpha, abs(marginal - empirical) < 0.015 AS marginal,
       (SELECT count(item_rest) FROM irt_classical(data)) AS item_rests,
       (SELECT min(method) || ' ' || count(*) FILTER (WHERE p_adjusted < 0.01) FROM irt_item_fit(bank(18), data)) AS items_rejected,
       (SELECT min(method) || ' ' || (max(abs(observed - expected) / se) < 4) FROM irt_observed_curves(bank(18), data, 4) WHERE n >= 30) AS curves
FROM designs, irt_model_fit(bank(18), data) f, irt_reliability(bank(18), data) WHERE design <> 'unequal forms' ORDER BY 1;
SELECT p < 0.001 AS rejected, reason FROM designs, irt_model_fit(bank(18), data) WHERE design = 'unequal forms';
SELECT DISTINCT p, reason FROM designs, irt_item_fit(bank(18), data, 'sum_score') WHERE design = 'routed';
SELECT marginal, reason FROM designs, irt_reliability(bank(18), data, errors => 'information') WHERE design = 'routed';

-- In a large bank with a loose choice of items, no one pair of them shows the design.
WITH RECURSIVE step (person, truth, pattern, n) AS (
    SELECT person, theta, NULL::irt_pattern, 0 FROM answers WHERE item = 1 AND person <= 500
    UNION ALL
    SELECT person, truth, irt_add_answer(pattern, x.item, (chance(person, x.item::int) < 1 / (1 + exp(1.3 * (x.item::int / 75.0 - 2 - truth))))::int), n + 1
    FROM step, (SELECT irt_bank(i, irt_2pl(1.3, i / 75.0 - 2)) AS model FROM generate_series(1, 300) i) b,
         irt_next_item(model, pattern, top => 40, seed => person) x WHERE n < 20)
SELECT DISTINCT method, alpha FROM irt_classical((SELECT irt_collect(pattern) FROM step WHERE n = 20));

-- Reversed codes change neither alpha nor adjusted Q3, and only the sign of the item's own correlation. Half is the hardest share.
SELECT irt_responses(person, item, response) AS keyed, irt_responses(person, item, abs(item % 2 - response)) AS half,
       irt_responses(person, item, abs((item IN (2, 5))::int - response)) AS two FROM answers \gset
SELECT name, bool_and(abs(c.alpha - k.alpha) + abs(c.alpha_without - k.alpha_without) + abs(abs(c.item_rest) - k.item_rest) < 1e-9) AS same,
       count(*) FILTER (WHERE c.item_rest < 0) AS negative, count(c.reason) AS named,
       (SELECT min(alpha) FROM irt_classical(data, reverse => false)) < min(k.alpha) - 0.1 AS lower_as_coded
FROM (VALUES ('half', :'half'::irt_data), ('two', :'two')) v (name, data), irt_classical(data) c JOIN irt_classical(:'keyed') k USING (item)
GROUP BY name, data ORDER BY 1;
SELECT abs(alpha - (SELECT min(alpha) FROM irt_classical(:'keyed'))) < 1e-9 AS same, reason FROM irt_reliability(irt_fit(:'two'), :'two');
SELECT max(abs(a.q3_adjusted - b.q3_adjusted)) < 1e-4 AS same
FROM irt_local_dependence(irt_fit(:'two'), :'two') a JOIN irt_local_dependence(irt_fit(:'keyed'), :'keyed') b USING (item1, item2);

-- Weights of no stated kind never add persons, and sampling weights have no AIC or BIC.
SELECT irt_responses(person, item, response, 100 + person % 3 * 50) AS weighted FROM answers \gset
SELECT DISTINCT kind, round(n) AS n FROM unnest('{NULL, sampling, frequency}'::text[]) kind, irt_classical(:'weighted', weights => kind) ORDER BY 1;
SELECT kind, aic IS NOT NULL AS aic, bic IS NOT NULL AS bic FROM unnest('{sampling, frequency}'::text[]) kind, irt_summary(irt_fit(:'weighted', weights => kind));

-- On a scale with a floor, marginal reliability is the squared correlation of scores with thetas, with data or without.
SELECT irt_bank(i, irt_2pl(3 + i / 3.0, 0.9 + i / 10.0)) AS clinical FROM generate_series(1, 7) i \gset
CREATE TABLE patients AS SELECT min(theta) AS truth, irt_pattern(item, response) AS pattern FROM irt_simulate(:'clinical', 20000) GROUP BY person;
SELECT abs(marginal - r2) < 0.015 AS with_data, abs((SELECT marginal FROM irt_reliability(:'clinical')) - r2) < 0.015 AS without,
       (SELECT marginal FROM irt_reliability(:'clinical', errors => 'information')) < r2 - 0.05 AS information_falls_short
FROM (SELECT corr(truth, theta) ^ 2 AS r2, irt_collect(pattern) AS data FROM patients, irt_score(:'clinical', pattern)) s, irt_reliability(:'clinical', data);

-- Sound items pass: five Rasch items in a large sample, whose mean squares are 1, and items of 100 categories.
SELECT count(p) AS tested, min(p_adjusted) > 0.01 AS pass, max(abs(infit - 1)) < 0.015 AS infit, max(abs(outfit - 1)) < 0.03 AS outfit, max(abs(infit_z)) < 3 AS z
FROM irt_simulate_data((SELECT irt_bank(i, irt_rasch(i / 2.0 - 1.5)) FROM generate_series(1, 5) i), 50000) data, irt_item_fit(irt_fit(data, 'rasch'), data);
SELECT count(p) AS tested, min(p_adjusted) > 0.01 AS pass
FROM irt_simulate_data((SELECT irt_bank(i, irt_grm(1.5, ARRAY(SELECT ln(c / (100.0 - c)) + 0.2 * sin(i) FROM generate_series(1, 99) c)::float8[]))
                        FROM generate_series(1, 6) i), 2000) data, irt_item_fit(irt_fit(data, 'grm', se => 'none'), data);

-- A cohort that has gained is no misfit, but an item that has become easier is, and its deviation is positive.
SELECT irt_responses(person, item, CASE WHEN item = '9' AND person % 4 = 0 THEN 1 ELSE response::int END) AS later
FROM irt_simulate(irt_with_latent(bank(18), 0.5, 1), 3000, 2) \gset
SELECT item, md > 0.05 AS easier FROM irt_item_fit(irt_fit(:'keyed'), :'later') WHERE p_adjusted < 0.01;

-- M2 with many groups: each adds its 21 moments and, but for the reference, a mean and a variance.
SELECT irt_responses(person, item, response, 1, person % 500) AS many
FROM irt_simulate((SELECT irt_bank(i, irt_2pl(1.2, i / 5.0 - 0.7)) FROM generate_series(1, 6) i), 50000) \gset
SELECT df = 500 * 21 - 499 * 2 - 12 AS df, p > 0.001 AS fits FROM irt_model_fit(irt_fit(:'many', se => 'none'), :'many');

-- Reversing items leaves the adjusted Q3 as it is, also across factors and for nominal items; and so does a rotation.
CREATE TABLE two_traits AS
SELECT irt_responses(person, item, response) AS data, irt_responses(person, item, CASE item::int % 3 WHEN 0 THEN 2 - response ELSE response END) AS reversed
FROM irt_simulate((SELECT irt_with_latent(irt_bank(i, irt_grm(ARRAY[1.6 * (i % 2), 1.6 * (1 - i % 2)], ARRAY[1 + sin(i), sin(i) - 1])), ARRAY[0, 0], ARRAY[[1, 0.5], [0.5, 1]])
                   FROM generate_series(1, 8) i), 500);
SELECT name, max(abs(a.q3_adjusted - b.q3_adjusted)) < 0.005 AS same
FROM two_traits, jsonb_build_object('odd', '[1, 3, 5, 7]'::jsonb, 'even', '[2, 4, 6, 8]'::jsonb) halves, irt_fit(data, 'grm', exploratory => 2) explored,
     LATERAL (VALUES ('factors', irt_fit(data, 'grm', factors => halves), irt_fit(reversed, 'grm', factors => halves), reversed),
                     ('nominal', irt_fit(data, 'nrm'), irt_fit(reversed, 'nrm'), reversed),
                     ('rotated', explored, irt_rotate(explored), data)) v (name, model, other, other_data),
     irt_local_dependence(model, data) a JOIN irt_local_dependence(other, other_data) b USING (item1, item2)
GROUP BY 1 ORDER BY 1;

\set VERBOSITY terse
\pset null NULL
CREATE FUNCTION r(x float8) RETURNS numeric RETURN round(x::numeric, 4);

-- One item of each kind, a reversed one among them. "new" has the same items on another scale,
-- written out by hand: base theta = 1.25 * new theta + 0.5.
CREATE FUNCTION bank(s float8, i float8) RETURNS irt_model RETURN (
    SELECT irt_bank(key, item) FROM (VALUES
        ('2pl', irt_2pl(1.1 * s, (-1 - i) / s)), ('3pl', irt_3pl(1.4 * s, (0.6 - i) / s, 0.2)),
        ('probit', irt_2pl(0.7 * s, (0.2 - i) / s, link => 'probit')),
        ('reversed', irt_grm(-1.2 * s, ARRAY[(1 - i) / s, (-1 - i) / s])),
        ('grm', irt_grm(1.2 * s, ARRAY[(-1 - i) / s, (1 - i) / s])),
        ('gpcm', irt_gpcm(0.8 * s, ARRAY[(0.4 - i) / s, (-0.3 - i) / s, (1.5 - i) / s])),
        ('nrm', irt_nrm(ARRAY[0, s, -s], ARRAY[0, 0.5 + i, 0.2 - i]))) AS v (key, item));
CREATE TABLE two AS SELECT bank(1, 0) AS base, bank(1.25, 0.5) AS new;

SELECT method, r(slope), r(intercept), anchors_dropped
FROM two, unnest('{mean_mean,mean_sigma,haebara,Stocking_Lord}'::text[]) method,
     irt_link(base, new, method, anchors => '{2pl,3pl,probit,reversed,grm,gpcm}');
SELECT r(slope), r(intercept), anchors_used FROM two, irt_link(base, new);
SELECT r(slope), r(intercept) FROM two, irt_link(base, new, anchors => '{nrm}');
SELECT r(slope), r(intercept) FROM two, irt_link(base, new, anchors => '{grm,reversed}');

-- irt_rescale takes the constants as irt_link gives them. Probabilities stay, and scores follow.
SELECT max(abs(irt_expected(linked, t) - irt_expected(base, t))) < 1e-7 AS same_curve
FROM two, irt_link(base, new) l, irt_rescale(new, l.slope, l.intercept) linked, generate_series(-3, 3) t;
SELECT r(b.theta - (1.25 * a.theta + 0.5)), r(b.se / a.se)
FROM two, irt_score(new, '{"2pl": 1, "nrm": 2}') a, irt_score(irt_rescale(new, 1.25, 0.5), '{"2pl": 1, "nrm": 2}') b;

-- A base in reporting units, and a new scale that runs backwards.
SELECT r(slope), r(intercept) FROM two, irt_link(irt_rescale(base, 100, 500), new);
SELECT r(slope), r(intercept) FROM two, irt_link(base, irt_rescale(new, -1, 0));

-- One of eight anchors has drifted by 0.7: it is dropped and listed. The new cohort is N(0.5, 1.2^2).
CREATE TABLE truth AS
SELECT year, irt_with_latent(irt_bank(i, irt_2pl(0.9 + 0.1 * (i % 7), (i % 9 - 4) / 3.0 + CASE WHEN (year, i) = (2, 15) THEN 0.7 ELSE 0 END)),
                             0.5 * (year - 1), 1.44 ^ (year - 1)) AS model
FROM generate_series(1, 2) year, generate_series(12 * year - 11, 12 * year + 8) i GROUP BY year;
CREATE TABLE fits AS
SELECT year, irt_fit(irt_responses(person, item, response)) AS model
FROM truth, irt_simulate(model, 4000, seed => year) GROUP BY year;
CREATE TABLE years AS SELECT a.model AS base, b.model AS new FROM fits a, fits b WHERE (a.year, b.year) = (1, 2);
SELECT abs(slope - 1.2) < 0.06 AS slope, abs(intercept - 0.5) < 0.06 AS intercept, '15' = ANY (anchors_dropped) AS dropped
FROM years, irt_link(base, new);
SELECT item, drift > 0.1 AS large, dropped FROM years, irt_drift(base, new) WHERE drift > 0.05;
SELECT anchors_dropped FROM years, irt_link(base, new, screen => false);

-- A tolerance alone decides, but a majority stays.
SELECT tolerance, cardinality(anchors_dropped) AS n_dropped FROM years, unnest('{0.5, 0.1, 0.0001}'::float8[]) tolerance, irt_link(base, new, tolerance => tolerance);

-- A fit that holds the anchors lists their drift too.
CREATE TABLE anchored AS
SELECT data, irt_fit(data, fixed => base) AS model FROM years, truth, irt_simulate_data(model, 4000, seed => year) data WHERE year = 2;
SELECT count(*) AS anchors, array_agg(item) FILTER (WHERE dropped AND p < 0.001) AS drifted FROM anchored, irt_drift(model, data);
SELECT severity, item FROM anchored, irt_findings(model, data) WHERE kind = 'drift' AND value > 0.05;

-- A moderate drift, of 0.25 in three of ten anchors, is caught with or without standard errors.
SELECT se, anchors_dropped @> '{2, 5, 8}' AS caught
FROM unnest('{auto, none}'::text[]) se,
     LATERAL (SELECT array_agg(irt_fit(irt_simulate_data(bank, 6000, year), se => se) ORDER BY year) AS fit
              FROM (SELECT year, irt_bank(i, irt_2pl(1.3, i / 5.0 - 1 + 0.25 * (year = 2 AND i % 3 = 2)::int)) AS bank
                    FROM generate_series(1, 2) year, generate_series(1, 10) i GROUP BY year) b) f, irt_link(fit[1], fit[2]);

-- Without errors in the models, the intercept's is that of a mean: here 0.1 * sd(1, ..., 5) / sqrt(5) = 0.0707,
-- widened by about t(4) / z = 1.42. One such anchor shows no error.
SELECT cardinality(anchors_used) AS anchors, slope_se, round(intercept_se::numeric, 2) AS intercept_se
FROM (SELECT irt_bank(i, irt_rasch(0)) AS base, irt_bank(i, irt_rasch((i - 3) / 10.0)) AS new FROM generate_series(1, 5) i) m,
     (VALUES ('{1, 2, 3, 4, 5}'::int[]), ('{1}')) v (anchors), irt_link(base, new, 'mean_mean', anchors, screen => false);
-- With them it is above that of two samples of 4,000 persons, in every method. The linked model's mean and variance take it on.
SELECT method, intercept_se / sqrt((1 + slope ^ 2) / 4000) BETWEEN 1 AND 2.5 AS intercept_se,
       r(m.se / intercept_se) AS of_mean, r(v.se / (2 * slope * slope_se)) AS of_variance
FROM years, unnest('{mean_mean,mean_sigma,haebara,stocking_lord}'::text[]) method, irt_link(base, new, method),
     irt_rescale(new, slope, intercept, slope_se, intercept_se, correlation) linked, irt_latent(linked) m, irt_latent(linked) v
WHERE (m.parameter, v.parameter) = ('mean', 'variance') ORDER BY 1;
-- An error of 0.5 in the intercept takes the place of the sample's own, 1 / sqrt(4000), in every difficulty.
SELECT DISTINCT round(sqrt(b.difficulty_se ^ 2 - a.difficulty_se ^ 2 + 2 / 4000.0)::numeric, 2) AS added
FROM years, irt_items(new) a JOIN irt_items(irt_rescale(new, 1, 0, intercept_se => 0.5)) b USING (item);
-- Equated scores have errors, but a form is exactly its own equivalent.
SELECT bool_and(e.se BETWEEN 0.02 AND 0.4) AS linked, r(max(same.se)) AS itself
FROM years, irt_link(base, new), irt_equate(base, irt_rescale(new, slope, intercept, slope_se, intercept_se, correlation)) e
JOIN irt_equate(base, base) same USING (sum_score) WHERE sum_score BETWEEN 3 AND 17;

-- Errors are carried: a difficulty's grows by the slope, and a slope's shrinks by it.
SELECT parameter, r(min(b.se / a.se)), r(max(b.se / a.se))
FROM years, irt_parameters(new) a JOIN irt_parameters(irt_rescale(new, 2, 3)) b USING (item, parameter)
WHERE parameter <> 'intercept' GROUP BY 1 ORDER BY 1;
CREATE TABLE grouped AS
SELECT irt_fit(irt_responses(person, item, response, 1, year), 'nrm', free_items => '{15}') AS model
FROM truth, irt_simulate(model, 500, seed => year, first_person => 1000 * year);
SELECT group_id, parameter, r(b.estimate - CASE parameter WHEN 'mean' THEN -2 * a.estimate + 3 ELSE 4 * a.estimate END), r(b.se / a.se)
FROM grouped, irt_latent(model) a JOIN irt_latent(irt_rescale(model, -2, 3)) b USING (group_id, parameter) ORDER BY 1, 2;
SELECT r(min(b.se / a.se)), r(max(b.se / a.se))
FROM grouped, irt_parameters(model) a JOIN irt_parameters(irt_rescale(model, -2, 3)) b USING (item, parameter)
WHERE parameter = 'difficulty' AND item <> '15';

-- Rasch scales have one unit, so only the intercept is estimated.
SELECT method, slope, r(intercept)
FROM (SELECT irt_bank(i, irt_rasch(i - 2)) AS base, irt_bank(i, irt_rasch(1.1 * (i - 2) - 0.4)) AS new
      FROM generate_series(1, 3) i) m, unnest('{mean_mean,mean_sigma}'::text[]) method, irt_link(base, new, method);

-- A bank keeps the base's parameters for common items, but for those to be replaced.
CREATE TABLE merged AS
SELECT base, linked, anchors_dropped, irt_merge(base, linked, replace => anchors_dropped) AS bank
FROM years, irt_link(base, new) l, irt_rescale(new, l.slope, l.intercept) linked;
SELECT parameters::text = irt_item(CASE WHEN item::int > 20 OR item = ANY (anchors_dropped) THEN linked ELSE base END, item)::text AS as_expected,
       count(*), count(difficulty_se) AS with_errors
FROM merged, irt_items(bank) GROUP BY 1;
SELECT item FROM merged, irt_items(irt_form(bank, ARRAY[30, 2, 15, 2]));
SELECT item, group_id FROM grouped, irt_items(irt_form(model, '{14,15}'));
SELECT irt_merge(base, new) FROM years;
SELECT n_items FROM years, irt_summary(irt_merge(base, new, check_scale => false));

-- Small samples hide neither a gap of 0.5, nor that another method has closed it.
CREATE FUNCTION merges(base irt_model, new irt_model) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
    RETURN irt_merge(base, new) IS NOT NULL;
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN false;
END $$;
SELECT count(*) FILTER (WHERE merges(base, new)) <= 1 AS unlinked_refused, bool_and(merges(base, irt_rescale(new, slope, intercept))) AS linked_taken
FROM (SELECT irt_bank(i, irt_grm(1.4 + 0.5 * sin(7 * i), ARRAY[sin(i) - 0.8, sin(i), sin(i) + 0.8])) AS bank FROM generate_series(1, 8) i) b,
     generate_series(1, 20) seed, irt_fit(irt_simulate_data(bank, 200, seed), 'grm') base,
     irt_fit(irt_simulate_data(irt_with_latent(bank, 0.5, 1), 200, seed + 100), 'grm') new, irt_link(base, new, 'mean_sigma', screen => false);

-- Scales that lie 1 apart are refused though one common item, or every one, has another category; and with two factors.
CREATE FUNCTION graded(shift float8, n_longer int) RETURNS irt_model
RETURN (SELECT irt_bank(i, irt_grm(1.5, ARRAY[shift - 1, shift] || CASE WHEN i <= n_longer THEN ARRAY[shift + 1] END)) FROM generate_series(1, 10) i);
SELECT irt_merge(graded(0, 0), graded(1, 1));
SELECT irt_merge(graded(0, 0), graded(1, 10));
SELECT n_items FROM irt_summary(irt_merge(graded(0, 0), graded(0, 1)));
CREATE FUNCTION planar(shift float8) RETURNS irt_model
RETURN (SELECT irt_bank(i, irt_2pl(ARRAY[i % 2, 1 - i % 2]::float8[], i / 10.0 + shift * (1 - i % 2))) FROM generate_series(1, 10) i);
SELECT irt_merge(planar(0), planar(1));
SELECT n_items FROM irt_summary(irt_merge(planar(0), planar(0.01)));

-- A covariate whose 0 lies far from the persons makes the origin uncertain, but no anchor's drift, and not the slope.
CREATE TABLE dated AS
SELECT origin, bank, irt_fit(irt_responses(person, item, response, 1, NULL, ARRAY[origin + (theta + 2 * sin(person) > 0)::int])) AS model
FROM (SELECT irt_bank(i, irt_2pl(1.5, sin(i))) AS bank, irt_bank(i, irt_2pl(1.5, sin(i) + 0.5 * (i = 3)::int)) AS drifted
      FROM generate_series(1, 10) i) b, irt_simulate(drifted, 1500), unnest('{0, 10, 2000}'::int[]) origin
GROUP BY origin, bank;
SELECT origin, '3' = ANY (anchors_dropped) AS drift_found, slope_se / min(slope_se) OVER () < 1.2 AS same_slope_se,
       se / min(se) OVER () < 1.2 AS same_equating_se
FROM dated, irt_link(bank, model), irt_equate(irt_form(model, '{1, 2, 4, 5}'), irt_form(model, '{6, 7, 8, 9}'))
WHERE sum_score = 2 ORDER BY origin;

-- Equating. A form is its own equivalent, also below chance.
SELECT method, r(max(abs(equated - sum_score)))
FROM (SELECT irt_bank(i, irt_3pl(1, i / 5.0 - 2, 0.25)) AS form FROM generate_series(1, 20) i) f,
     unnest('{true_score,observed_score}'::text[]) method, irt_equate(form, form, method) GROUP BY 1 ORDER BY 1;

-- Four Rasch items of difficulty 1 against four of 0: theta = 1 + ln(x / (4 - x)), and 4 / (1 + exp(-theta)).
CREATE TABLE forms AS
SELECT irt_bank(i, irt_rasch(0)) AS easy, irt_bank(i + 4, irt_rasch(1)) AS hard, irt_bank(i + 8, irt_3pl(1, 0, 0.3)) AS guessed
FROM generate_series(1, 4) i;
SELECT sum_score, r(equated), r(theta) FROM forms, irt_equate(easy, hard);
-- Below the chance score of 1.2, the line to 0 on a form without guessing; and back.
SELECT sum_score, r(equated), r(theta) FROM forms, irt_equate(easy, guessed) WHERE sum_score < 3;
SELECT sum_score, r(equated) FROM forms, irt_equate(guessed, easy) WHERE sum_score < 3;
-- An observed-score equivalent has the same percentile rank, each sum being spread over +-0.5.
SELECT sum_score, r(h.percentile_rank - (SELECT 100 * sum(b.probability * greatest(0, least(1, equated - b.sum_score + 0.5)))
                                         FROM irt_sum_scores(easy) b)) AS gap
FROM forms, irt_equate(easy, hard, 'observed_score') JOIN irt_sum_scores(hard) h USING (sum_score);
-- Sums that nobody reaches have no rank to match.
SELECT sum_score, r(equated) FROM forms, irt_equate(easy, (SELECT irt_bank(9, irt_rasch(900))), 'observed_score');

-- Refusals.
SELECT l.* FROM forms, irt_link(easy, hard) l;
SELECT l.* FROM forms, irt_link(easy, easy, anchors => '{}') l;
SELECT l.* FROM forms, irt_link(easy, hard, anchors => '{1}') l;
SELECT l.* FROM forms, irt_link(guessed, guessed, 'mean_sigma') l;
SELECT l.* FROM forms, irt_link(easy, easy, tolerance => 0) l;
SELECT l.* FROM two, irt_link(base, new, 'mean_mean') l;
SELECT l.* FROM grouped, irt_link(model, model, anchors => '{15}') l;
SELECT * FROM irt_link((SELECT irt_bank(1, irt_grm(1, '{0,1}'))), (SELECT irt_bank(1, irt_grm(1, '{0,1,2}'))));
SELECT * FROM irt_link((SELECT irt_bank(1, irt_2pl(ARRAY[0], 1))), (SELECT irt_bank(1, irt_2pl(1, 0))));
SELECT irt_rescale(irt_bank(1, irt_2pl(ARRAY[1, 1], 0)), 1, 0);
SELECT irt_rescale(easy, 0, 1) FROM forms;
SELECT irt_rescale(easy, 1, 0, -0.1) FROM forms;
SELECT d.* FROM years, anchored, irt_drift(new, data) d;
SELECT irt_rescale(easy, 1e-300, 1) FROM forms;
SELECT irt_form(easy, '{1,9}') FROM forms;
SELECT irt_form(easy, '{}') FROM forms;
SELECT irt_merge(easy, model) FROM forms, grouped;
SELECT e.* FROM years, irt_equate(base, new) e;

-- A small second year's items keep the error of their link once they are merged, and the first year's items gain none.
CREATE TABLE grown AS
SELECT first, second, irt_merge(first, second)::jsonb::irt_model AS bank, irt_simulate_data(irt_with_latent(truth, 1, 1), 1000, 3) AS third
FROM (SELECT irt_bank(i, irt_rasch(sin(i))) AS truth FROM generate_series(1, 20) i) t,
     irt_fit(irt_simulate_data(irt_form(truth, '{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}'), 2000, 1), 'rasch') first,
     irt_fit(irt_simulate_data(irt_form(truth, ARRAY(SELECT generate_series(8, 20))), 200, 2), fixed => first) second;
SELECT year, (SELECT abs(a.se / b.se - 1) < 0.01
              FROM irt_latent(irt_fit(third, fixed => irt_form(bank, anchors))) a JOIN irt_latent(irt_fit(third, fixed => irt_form(own, anchors))) b USING (parameter)
              WHERE parameter = 'mean') AS fixed_as_on_own_fit,
       abs((irt_link(bank, alone, anchors => anchors)).intercept_se / (irt_link(own, alone, anchors => anchors)).intercept_se - 1) < 0.05 AS linked_as_to_own_fit
FROM grown, irt_fit(third, 'rasch') alone,
     LATERAL (VALUES (1, first, ARRAY[1, 2, 3, 4, 5, 6]), (2, second, ARRAY[11, 12, 13, 14, 15, 16, 17, 18])) v (year, own, anchors);

-- Answers to merged items alone tell nothing of their link, and new items beside them share its error. Answers that
-- also reach the first year's items shrink it. Another population leaves the size of the link's shift as it was.
CREATE FUNCTION link_shift(model irt_model, item int) RETURNS float8
RETURN (SELECT coalesce((i #>> '{link_se, 0}')::float8, 0) FROM jsonb_array_elements(model::jsonb -> 'items') i WHERE i ->> 'item' = item::text);
SELECT first_item, item, round((link_shift(updated, item) / link_shift(bank, 15))::numeric, 1) AS share_of_link_error
FROM grown, unnest('{11, 1}'::int[]) first_item,
     LATERAL (SELECT irt_bank(i, irt_rasch(sin(i))) AS truth FROM generate_series(first_item, 21) i) t,
     irt_update(bank, irt_simulate_data(truth, 600, 4)) updated, unnest('{1, 15, 21}'::int[]) item;
SELECT abs(link_shift(irt_with_latent(bank, 0, 1), 15) / link_shift(irt_with_latent(bank, 0, 9), 15) - 3) < 1e-12 AS in_sds FROM grown;

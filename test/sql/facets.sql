-- Item designs: raters, criteria and predictors.
\pset format unaligned
SET jit = off;

-- 400 essays, each marked on three criteria by two of five raters. Rater r5 never marks k3.
CREATE TABLE pairings AS
SELECT format('k%s:r%s', k, r) AS item, k, r, (k - 2) / 2.0 + (r - 3) / 4.0 AS difficulty
FROM generate_series(1, 3) k, generate_series(1, 5) r;
CREATE TABLE ratings AS
SELECT person, item, k, r, response, person % 2 AS cohort, (person % 7)::float8 AS age
FROM (SELECT irt_bank(item, irt_rsm(difficulty, '{-1, 0, 1}')) AS bank FROM pairings) b,
     irt_simulate(bank, 400) JOIN pairings USING (item)
WHERE r - 1 IN (person % 5, (person + 1) % 5) AND item <> 'k3:r5';
CREATE TABLE study AS
SELECT data, design, irt_fit(data, item_design => design) AS model
FROM (SELECT irt_responses(person, item, response) AS data FROM ratings) d,
     (SELECT jsonb_object_agg(item, jsonb_build_object('criterion', 'k' || k, 'rater', 'r' || r))
             || '{"k1:r9": {"criterion": "k1", "rater": "r9"}}' AS design FROM pairings) p;

-- A constant, 2 + 4 effects, 2 steps and a variance. A rater who marked nothing is left out.
SELECT s.model, n_items, n_parameters, converged, status FROM study t, irt_summary(t.model) s;
SELECT facet, level, n, abs(estimate - CASE facet WHEN 'rater' THEN (right(level, 1)::int - 3) / 4.0
                                                  ELSE (right(level, 1)::int - 2) / 2.0 END) < 3 * se AS near_truth,
       abs(infit - 1) < 0.15 AND abs(outfit - 1) < 0.15 AS fits, reason
FROM study, irt_effects(model, data);
SELECT facet, abs(sum(estimate)) < 1e-12 AS adds_to_0, min(reason) AS reason FROM study, irt_effects(model) GROUP BY 1 ORDER BY 1;

-- The report's table has the same values; past max_rows it keeps a facet's worst levels, and says so.
CREATE FUNCTION tabled(report text) RETURNS TABLE (level text, estimate numeric, se numeric, infit numeric) LANGUAGE sql AS $$
    SELECT cells[2], replace(cells[3], '&#8722;', '-')::numeric, btrim(cells[4], '()')::numeric, cells[7]::numeric
    FROM regexp_matches(substring(report FROM 'id="effects".*?</section>'), '<tr><td.*?</tr>', 'g') line,
         regexp_split_to_array(btrim(regexp_replace(line[1], '<[^>]*>', ' ', 'g')), ' +') cells
$$;
SELECT count(*), bool_and((t.estimate, t.se, t.infit) = (e.estimate::numeric(5, 2), e.se::numeric(5, 2), e.infit::numeric(5, 2))) AS same
FROM study, tabled(irt_report(model, data)) t JOIN irt_effects(model, data) e USING (level);
SELECT array_agg(level) AS largest, report LIKE '%Some rows of the 5 levels of%' AS said
FROM study, irt_report(model, max_rows => 2) report, tabled(report) GROUP BY report;

-- Every item's location is a constant plus its effects, the one that nobody answered too, which has an error and scores.
CREATE VIEW explained AS
SELECT item, i.n, i.difficulty - c.estimate - r.estimate AS constant, difficulty_se
FROM study, irt_items(model) i, irt_effects(model) c, irt_effects(model) r WHERE item = c.level || ':' || r.level;
SELECT count(*), max(constant) - min(constant) < 1e-9 AS additive, bool_and(difficulty_se BETWEEN 0.05 AND 0.12) AS errors FROM explained;
SELECT item, n FROM explained WHERE n = 0;
SELECT n_items, status FROM study, irt_score(model, '{"k3:r5": 2, "k1:r5": 1}');
SELECT status FROM study, irt_score(model, '{"k1:r9": 2}');

-- The fair average is the expected mark, at the mean theta of 0, of an item that has the level's effect alone.
SELECT max(abs(fair_average - (SELECT sum((c - 1) * p) FROM unnest(irt_probabilities(irt_rsm(constant + e.estimate, steps), 0))
                                                            WITH ORDINALITY AS u (p, c)))) < 1e-9 AS fair
FROM study, irt_effects(model) e, (SELECT avg(constant) AS constant FROM explained) c,
     LATERAL (SELECT array_agg(t - difficulty ORDER BY c) AS steps
              FROM irt_items(model), unnest(thresholds) WITH ORDINALITY AS u (t, c) WHERE item = 'k1:r1') s;

-- A level's outfit is the mean of its items'.
SELECT max(abs(e.outfit - (SELECT sum(f.n * f.outfit) / sum(f.n) FROM irt_item_fit(model, data) f WHERE f.n > 0 AND item ~ level))) < 1e-9 AS pooled
FROM study, irt_effects(model, data) e;

SELECT facet, n_levels, abs(f.sd - e.sd) < 1e-9 AS sd, abs(reliability - separation ^ 2 / (1 + separation ^ 2)) < 1e-9 AS reliability,
       reliability > 0.9 AS differ
FROM study, irt_facets(model) f, LATERAL (SELECT stddev(estimate) AS sd FROM irt_effects(model) e WHERE e.facet = f.facet) e;

-- A facet with a level for each item is the plain model, and a design is nested in that.
SELECT abs(loglik_a - loglik_b) < 1e-3 AS same, n_parameters_a, n_parameters_b
FROM study, irt_compare(irt_fit(data, item_design => (SELECT jsonb_object_agg(item, jsonb_build_object('item', item)) FROM pairings)),
                        irt_fit(data, 'rsm', priors => '{}'));
SELECT df, p > 0.01 AS holds, reason FROM study, irt_compare(model, irt_fit(data, 'rsm', priors => '{}'));
SELECT df, p > 0.01 AS holds, reason FROM study, irt_compare(model, irt_fit(data, item_design => design, steps_by => 'criterion'));

-- A predictor's weight is in its own unit, whatever its origin.
SELECT unit, level, abs(estimate * unit - 0.5) < 3 * se * unit AS near_truth, round((estimate / se)::numeric) = min(round((estimate / se)::numeric)) OVER () AS same_z
FROM study, unnest('{1, 1e6}'::float8[]) unit,
     irt_effects(irt_fit(data, item_design => (SELECT jsonb_object_agg(item, jsonb_build_object('length', (2000 + k) * unit, 'rater', r::text)) FROM pairings)))
WHERE facet = 'length';

-- Storage, rescaling, chunks, simulation and plausible values.
SELECT model::text::irt_model = model AS text, model::jsonb::irt_model = model AS json FROM study;
SELECT max(abs(b.estimate - 10 * a.estimate) + abs(b.se - 10 * a.se) + abs(b.fair_average - a.fair_average)) < 1e-9 AS rescaled
FROM study, irt_effects(model) a, irt_effects(irt_rescale(model, 10, 50)) b WHERE a.level = b.level;
-- A level that a form lacks has no answers, and so no extreme ones.
SELECT n, reason FROM study, irt_effects(irt_form(model, '{k1:r1, k2:r1}')) WHERE level = 'r2';
CREATE TABLE chunks AS SELECT irt_responses(person, item, response) AS data FROM ratings GROUP BY person % 5;
SELECT max(abs(b.estimate - a.estimate) + abs(b.se - a.se)) < 1e-4 AS chunks
FROM study, irt_effects(model) a, irt_effects(irt_fit_chunks('chunks', item_design => design)) b WHERE a.level = b.level;
SELECT count(DISTINCT item) AS simulated FROM study, irt_simulate(model, 5);
SELECT count(*) AS drawn FROM study, irt_plausible_values(model, '{"k3:r5": 2}', 1);
SELECT jsonb_set(model::jsonb, '{item_design, terms, 1, values, 0}', '5')::irt_model FROM study;

-- Groups, covariates and rules. Two raters who are held equal have one effect.
SELECT max(abs(b.estimate - a.estimate)) < 0.02 AS regression
FROM study, irt_effects(model) a,
     irt_effects(irt_fit((SELECT irt_responses(person, item, response, 1, cohort, ARRAY[age]) FROM ratings), item_design => design)) b
WHERE a.level = b.level;
SELECT count(DISTINCT round(estimate::numeric, 9)) AS severities, min(se) > 0 AS errors
FROM study, irt_effects(irt_fit(data, item_design => design, constraints => '[{"rule": "equal", "items": ["k1:r1", "k1:r2"]}]'))
WHERE facet = 'rater';

-- Bias: r2 is made severe on k1, and r4 lenient towards one cohort. The estimate is close to that of the refit that frees the item.
CREATE TABLE biased AS
SELECT data, design, irt_fit(data, item_design => design) AS model
FROM (SELECT design FROM study) s,
     (SELECT irt_responses(person, item, CASE WHEN item = 'k1:r2' AND person % 3 > 0 THEN greatest(response - 1, 0)
                                              WHEN r = 4 AND cohort = 1 AND person % 3 > 0 THEN least(response + 1, 3)
                                              ELSE response END, 1, cohort) AS data FROM ratings) d;
SELECT level, by_level, n, estimate > 0 AS harder, p_adjusted < 0.001 AS clear, observed < expected AS lower,
       abs((estimate / se) ^ 2 / chi2 - 1) < 0.15 AS like_refit
FROM biased, irt_effect_bias(model, data, 'rater', 'criterion'),
     LATERAL (SELECT chi2 FROM irt_compare(model, irt_fit(data, item_design => (
                  SELECT jsonb_object_agg(key, value || jsonb_build_object('pairing', key = 'k1:r2')) FROM jsonb_each(design))))) c
ORDER BY p LIMIT 1;
SELECT level, by_level, estimate > 0 AS harder, p < 0.001 AS clear FROM biased, irt_effect_bias(model, data, 'rater') WHERE level = 'r4';
-- Means are in the marks' own unit.
SELECT step, max(abs(b.observed - step * a.observed) + abs(b.expected - step * a.expected) + abs(b.estimate - a.estimate)) < 1e-4 AS same
FROM study, unnest('{0.5, 2}'::float8[]) step, LATERAL (SELECT irt_responses(person, item, step * response) AS marks FROM ratings) m,
     irt_effect_bias(model, data, 'rater', 'criterion') a
     JOIN LATERAL irt_effect_bias(irt_fit(marks, item_design => design), marks, 'rater', 'criterion') b USING (level, by_level)
GROUP BY step ORDER BY step;
SELECT count(*) FROM study, irt_effect_bias(model, data, 'rater');
SELECT count(*) FROM study, irt_effect_bias(model, data, 'rater', 'rater');
SELECT count(*) FROM study, irt_effect_bias(model, data, 'Rater', 'criterion');

-- Thin raters. r6 marked one essay, with constant items and none of the outer marks; r7 gave only top marks, so a weak prior holds it.
CREATE TABLE thin AS
SELECT irt_fit(irt_responses(person, format('k%s:r%s', k, r), response),
               item_design => jsonb_object_agg(format('k%s:r%s', k, r), jsonb_build_object('criterion', 'k' || k, 'rater', 'r' || r))) AS model
FROM (SELECT person, k, r, response FROM ratings
      UNION ALL SELECT r, k, r, CASE r WHEN 6 THEN 1 + k % 2 ELSE 3 END FROM generate_series(1, 3) k, generate_series(6, 7) r) r;
SELECT level, n, abs(estimate) < 5 AND se > 0.4 AS uncertain, reason FROM thin, irt_effects(model) WHERE level > 'r5';
SELECT item, cardinality(thresholds) AS steps, status FROM thin, irt_items(model) WHERE item IN ('k1:r1', 'k1:r6', 'k1:r7');

-- A criterion with a shorter scale, and a mark that nobody gave on another.
SELECT item, i.categories, status, difficulty_se < 0.2 AS measured
FROM study, irt_items(irt_fit((SELECT irt_responses(person, item, CASE WHEN k = 1 THEN least(response, 2) WHEN k = 3 AND response = 1 THEN 2 ELSE response END) FROM ratings),
                              item_design => design, steps_by => 'criterion')) i
WHERE item ~ 'r5';

-- Bad designs.
SELECT irt_fit(data, item_design => design - 'k2:r3') FROM study;
SELECT irt_fit(data, item_design => design, steps_by => 'task') FROM study;
SELECT irt_fit(data, 'rsm', steps_by => 'criterion') FROM study;
SELECT irt_fit(data, 'gpcm', item_design => design) FROM study;
SELECT irt_fit(data, item_design => design, fixed => model) FROM study;
SELECT irt_fit(data, item_design => design || '{"k2:r3": {"criterion": "k2", "Rater": "r3"}}') FROM study;
SELECT irt_fit(data, item_design => design || '{"k2:r3": {"criterion": "k2", "rater": 3}}') FROM study;
SELECT irt_fit(data, item_design => '{}') FROM study;
SELECT irt_fit(data, item_design => (SELECT jsonb_object_agg(item, jsonb_build_object('a', k, 'b', r, 'c', 0.1 * k - 3 * r, 'd', k * r)) FROM pairings)) FROM study;
SELECT irt_fit(data, item_design => (SELECT jsonb_object_agg(item, jsonb_build_object('rater', r::text, 'team', (r < 3)::text, 'k', k)) FROM pairings)) FROM study;
SELECT irt_fit(data, item_design => (SELECT jsonb_object_agg(item, jsonb_build_object('rater', r::text, 'year', 2020)) FROM pairings)) FROM study;
SELECT count(*) FROM study, irt_effects(irt_fit(data, 'rsm'));

-- Raters whom no essay links, unless the essays were dealt at random. Forms without a common item may be linked by the design.
CREATE TABLE apart AS SELECT irt_responses(person, item, response) AS data FROM ratings WHERE person % 5 IN (0, 2, 3);
SELECT irt_fit(a.data, item_design => design) FROM apart a, study;
SELECT converged FROM apart a, study, irt_summary(irt_fit(a.data, item_design => design, equivalent_groups => true));
SELECT converged
FROM (SELECT irt_responses(person, item, response, 1, person % 5) AS data FROM ratings WHERE person % 5 IN (0, 2)) a,
     irt_summary(irt_fit(a.data, item_design => (SELECT jsonb_object_agg(item, jsonb_build_object('criterion', k::text, 'rater', r)) FROM pairings)));

-- The Wright map has a column for each facet.
SELECT levels, svg ~ '>rater<' AND svg ~ '>r5<' AS named
FROM study, irt_plot_wright(model, data => data) svg, LATERAL (SELECT count(*) AS levels FROM regexp_matches(svg, 'class="level"', 'g')) m;

-- A criterion with a shorter scale is not fitted as if nobody had earned the top mark, unless the user says that it is so.
CREATE TABLE shorter AS SELECT irt_responses(person, item, least(response, CASE k WHEN 2 THEN 2 END)) AS marks FROM ratings;
SELECT irt_fit(marks, item_design => design) FROM study, shorter;
SELECT converged FROM study, shorter, irt_summary(irt_fit(marks, item_design => design, categories => '{0, 1, 2, 3}'));

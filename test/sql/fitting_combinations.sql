-- Options of a fit where they meet. Each is tested alone in its own file.
CREATE FUNCTION draw(person int, item int) RETURNS float8 IMMUTABLE
RETURN ((hashint4extended(hashint4(item), hashint4extended(person, 1)) & 4294967295) + 0.5) / 4294967296;
CREATE FUNCTION normal(person int, which int) RETURNS float8 IMMUTABLE
RETURN sqrt(-2 * ln(draw(person, -2 * which))) * cos(2 * pi() * draw(person, -2 * which - 1));
CREATE TABLE answers AS
SELECT person, item, x, w, theta, (draw(person, item) < p)::int AS correct, (draw(person, item) < 0.15 + 0.8 * p)::int AS noisy
FROM generate_series(1, 1000) person, generate_series(1, 12) item, normal(person, 1) x, normal(person, 2) w,
     LATERAL (SELECT 0.6 * x + normal(person, 3) AS theta) t, LATERAL (SELECT 1 / (1 + exp((item - 6.5) / 3 - 1.5 * theta)) AS p) l;

-- Plausible values carry the error of the regression. For a person without answers they spread as the residuals do, and
-- little more, also if one wild value keeps the fit from centring a covariate on its mean.
CREATE FUNCTION spread(model irt_model, covariates float8[]) RETURNS numeric
RETURN (SELECT round((var_samp(theta) / (SELECT estimate FROM irt_latent(model) WHERE parameter = 'variance'))::numeric, 1)
        FROM irt_plausible_values(model, (SELECT irt_pattern(item, NULL::int) FROM answers WHERE person = 1), 1, 10000,
                                  covariates => covariates));
SELECT spread(irt_fit(alone), '{0}') AS alone, spread(irt_fit(with_constant), '{1, 0}') AS with_constant,
       spread(irt_fit(alone, components => 1), '{0}') AS components
FROM (SELECT irt_responses(person, item, response, 1, NULL, ARRAY[wild]) AS alone,
             irt_responses(person, item, response, 1, NULL, ARRAY[1, wild]) AS with_constant
      FROM answers, LATERAL (SELECT CASE person WHEN 1 THEN 1 ELSE correct END AS response,
                                    CASE person WHEN 1 THEN 999999 ELSE x END AS wild) first) data;

-- With a fixed intercept the fit does not centre at all. The mean is then fixed where the covariate is 0, and has no error there.
SELECT jsonb_path_query_array(irt_fit(irt_responses(person, item, correct, 1, NULL, ARRAY[1 + x]), 'rasch', constraints =>
           '[{"rule": "fix", "items": ["6"], "parameter": "intercept", "value": 0}, {"rule": "fix", "parameter": "mean", "value": 0}]')::text::jsonb,
       'strict $.**.regression_error[0 to 1] ? (@ != 0)') AS errors_of_mean
FROM answers;

-- A weight has the error of the anchors' unit, whether the covariates are fitted as they are, in part, or as components.
SELECT covariates, round(se::numeric, 4) AS se
FROM irt_fit((SELECT irt_responses(person, item, correct) FROM answers WHERE person <= 200)) base,
     (SELECT irt_responses(person, item, correct, 1, NULL, ARRAY[x, w]) AS plain,
             irt_responses(person, item, correct, 1, NULL, ARRAY[x, w, 2 * x]) AS collinear FROM answers WHERE person > 200) data,
     LATERAL (VALUES ('as they are', irt_fit(plain, fixed => base)), ('one left out', irt_fit(collinear, fixed => base)),
                     ('components', irt_fit(plain, fixed => base, components => 1))) fits (covariates, model), irt_latent(model)
WHERE term = '1';

-- A smooth trait takes no covariates, even those that would be left out.
SELECT irt_fit(irt_responses(person, item, correct, 1, NULL, ARRAY[1::float8]), latent => 'smooth') FROM answers;

-- A rater who passes everybody has the same weak prior under a smooth trait.
SELECT latent, round(estimate::numeric) AS estimate, round(se::numeric, 1) AS se, (irt_summary(model)).status
FROM (SELECT irt_responses(person, item, CASE WHEN item % 3 = 0 THEN 1 ELSE correct END) AS data FROM answers) d,
     (SELECT jsonb_object_agg(item, jsonb_build_object('rater', 'r' || item % 3, 'task', 't' || (item - 1) / 3)) AS design
      FROM generate_series(1, 12) item) i,
     unnest('{normal, smooth}'::text[]) latent, irt_fit(data, 'rasch', item_design => design, latent => latent) model, irt_effects(model)
WHERE level = 'r0';

-- The limits of an updated model go by all its persons: a few more neither take its clusters away, nor bring their own.
CREATE FUNCTION sample(first int, last int, n_clusters int) RETURNS irt_data
RETURN (SELECT irt_responses(person, item, correct, 1, NULL, NULL::float8[], person % n_clusters)
        FROM answers WHERE person BETWEEN first AND last);
SELECT before, added, round(((upper - estimate) / se)::numeric, 2) AS errors_to_limit
FROM (VALUES (5, NULL), (NULL, 2), (5, 2), (NULL, NULL)) clusters (before, added),
     irt_parameters(irt_update(irt_fit(sample(1, 980, before)), sample(981, 1000, added)))
WHERE item = '6' AND parameter = 'intercept';

-- An item's estimates hold its prior already, so an update by two persons must not apply it again.
SELECT max(abs(u.discrimination - b.discrimination)) < 0.02 AS slopes_stay, min(u.discrimination_se / b.discrimination_se) > 0.98 AS errors_stay
FROM irt_fit(sample(1, 800, NULL), priors => '{"slope": {"normal": [0.5, 0.2]}}') base,
     irt_items(base) b JOIN irt_items(irt_update(base, sample(801, 802, NULL))) u USING (item);

-- Tied parameters have their pooled prior once, which leaves the other items with only some of its terms.
SELECT (irt_summary(model)).converged, max(abs(estimate - (6.5 - item::int) / 3) / se) < 3 AS intercepts_recovered
FROM irt_fit((SELECT irt_responses(person, item, noisy, 1, person % 2) FROM answers), '4pl',
             constraints => '[{"rule": "free", "parameter": "intercept"}]') model, irt_parameters(model)
WHERE parameter = 'intercept' GROUP BY model;
SELECT (irt_summary(irt_fit(irt_responses(person, item, correct + (draw(person, item + 100) < 1 / (1 + exp(-theta - (item <= 6)::int * w)))::int), 'grm',
           factors => '{"a": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], "b": [1, 2, 3, 4, 5, 6]}',
           constraints => '[{"rule": "equal", "items": ["1", "2"], "factors": ["a"], "parameter": "slope"}]'))).converged
FROM answers WHERE person <= 90;

-- Half of these items are thin, so the fit pools all of them. An adaptive test must not draw the slopes of the others in again:
-- its error is the same as if they were thin too.
SELECT abs(as_fitted.se / all_thin.se - 1) < 1e-9 AS drawn_in_once
FROM irt_fit((SELECT irt_responses(person, item, correct) FROM answers WHERE person <= 150 AND (item % 2 = 0 OR person <= 50))) model,
     (SELECT irt_pattern(item, correct) AS pattern FROM answers WHERE person = 500 AND item <= 10) p,
     irt_next_item(model, pattern) as_fitted,
     irt_next_item(regexp_replace(model::text, '"n": ?150', '"n": 50', 'g')::irt_model, pattern) all_thin;

-- A start on another scale changes nothing, and so neither does a model's scale change the checks that fit it anew.
CREATE TABLE two_groups AS SELECT irt_responses(person, item, noisy, 1, person % 2) AS data FROM answers WHERE person <= 400 AND item <= 8;
SELECT family, bool_and(started.status = plain.status AND abs(started.loglik - plain.loglik) < 1e-3) AS same
FROM two_groups, unnest('{rasch, 2pl, 3pl}'::text[]) family, irt_fit(data, family) base, irt_summary(base) plain,
     (VALUES (100, 500), (0.01, 0), (1, 50)) v (slope, intercept),
     irt_summary(irt_fit(data, family, start => irt_rescale(base, slope, intercept))) started
GROUP BY family ORDER BY family;
SELECT max(abs(a.chi2 - b.chi2)) < 0.2 AS same
FROM two_groups, irt_fit(data, '3pl') model,
     irt_dif_irt(model, data) a JOIN LATERAL irt_dif_irt(irt_rescale(model, 100, 500), data) b USING (item);

-- Such a start is moved onto the scale that the population, unit slopes, anchors or rules give, so it saves as much time.
CREATE FUNCTION restarts(options text) RETURNS TABLE (at_once bool, same bool) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format($q$
        SELECT bool_and(started.iterations <= 1), bool_and(started.status = 'ok' AND abs(started.loglik - plain.loglik) < 1e-3)
        FROM two_groups, irt_fit(data, %1$s) base, irt_summary(base) plain, (VALUES (100, 500), (1.5, 0), (-2, 1)) v (slope, intercept),
             irt_summary(irt_fit(data, %1$s, start => irt_rescale(base, slope, intercept))) started$q$, options);
END $$;
SELECT name, at_once, same FROM (VALUES
    ('2pl', $$'2pl'$$), ('rasch', $$'rasch'$$), ('nrm', $$'nrm'$$),
    ('anchors', $$fixed => irt_form(irt_fit(data), '{1, 4, 7}'::text[])$$),
    ('nominal anchors', $$fixed => irt_form(irt_fit(data, 'nrm'), '{1, 4, 7}'::text[])$$),
    ('rules', $$constraints => '[{"rule": "fix", "items": [4], "parameter": "slope", "value": 1}, {"rule": "free", "parameter": "variance"}]'$$))
    v (name, options), restarts(options);

-- Nominal anchors alone may be on any scale too.
SELECT bool_and(moved.status = plain.status AND abs(moved.loglik - plain.loglik) < 1e-3) AS same, min(plain.status) AS status
FROM (SELECT irt_responses(person, item, correct + (draw(person, item + 12) < 1 / (1 + exp(-theta)))::int) AS data FROM answers WHERE person <= 400) d,
     irt_form(irt_fit(data, 'nrm'), '{4, 6, 8}'::text[]) anchors, irt_summary(irt_fit(data, fixed => anchors)) plain,
     (VALUES (100, 500), (0.01, 3), (-1, 50)) v (slope, intercept),
     irt_summary(irt_fit(data, fixed => irt_rescale(anchors, slope, intercept))) moved;

-- New Rasch items join anchors on such a scale as they do in logits.
SELECT bool_and(b.status = a.status) AS same_status, max(abs(a.difficulty - (b.difficulty - 500) / 100)) < 1e-4 AS same
FROM two_groups, irt_form(irt_fit(data, 'rasch'), '{1, 4, 7}'::text[]) anchors, irt_items(irt_fit(data, fixed => anchors)) a
     JOIN LATERAL irt_items(irt_fit(data, fixed => irt_rescale(anchors, 100, 500))) b USING (item);

-- An update may have no item of some factor. That factor's items stay, and its mean follows the other's.
CREATE TABLE halves AS
SELECT person, item, (draw(person, item) < 1 / (1 + exp((item % 6 - 2.5) / 2 - 1.5 * trait)))::int AS correct
FROM answers, LATERAL (SELECT CASE WHEN item <= 6 THEN x ELSE 0.7 * x + 0.7 * w END + (person > 500)::int * 0.5 AS trait) t WHERE person <= 500 OR item <= 6;
CREATE TABLE one_sided AS
SELECT old, irt_update(old, tonight) AS new, whole, irt_update(bifactor, tonight) AS new_bifactor, tonight
FROM (SELECT irt_responses(person, item, correct) FILTER (WHERE person <= 500) AS earlier,
             irt_responses(person, item, correct) FILTER (WHERE person > 500) AS tonight, irt_responses(person, item, correct) AS together FROM halves) d,
     CAST('{"a": [1, 2, 3, 4, 5, 6], "b": [7, 8, 9, 10, 11, 12]}' AS jsonb) two, irt_fit(earlier, factors => two) old,
     irt_fit(together, factors => two, equivalent_groups => true) whole,
     irt_fit(earlier, 'rasch', factors => two || '{"general": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}') bifactor;
SELECT item::int <= 6 AS answered, bool_and(n.discrimination = o.discrimination) AS kept, bool_and(n.discrimination_se < o.discrimination_se) AS surer,
       bool_and(abs(n.discrimination - w.discrimination) < 0.5 * w.discrimination_se) AS as_in_one_fit
FROM one_sided, irt_items(old) o JOIN LATERAL irt_items(new) n USING (item) JOIN LATERAL irt_items(whole) w USING (item) GROUP BY 1 ORDER BY 1;
SELECT abs(b.estimate / a.estimate - r.estimate) < 1e-6 AS follows, abs(a.estimate - 0.25) < 2 * a.se AS moved, b.se > a.se AS less_sure
FROM one_sided, irt_latent(new) a, irt_latent(new) b, irt_latent(old) r
WHERE (a.parameter, a.factor, b.parameter, b.factor, r.parameter) = ('mean', 'a', 'mean', 'b', 'correlation');
SELECT bool_and(fixed AND estimate = 0) AS still_uncorrelated FROM one_sided, irt_latent(new_bifactor) WHERE parameter = 'correlation';
-- It names only the factors that get new items.
SELECT n_items, status FROM one_sided,
     irt_summary(irt_update(old, (SELECT irt_responses(person, item + 20 * (item / 6), correct) FROM halves WHERE person > 500), factors => '{"a": [26]}'));
-- A fit with fixed items has no prior for such a factor.
SELECT irt_fit(tonight, fixed => old) FROM one_sided;

-- New counts have the codes that the fixed ones were declared with.
CREATE TABLE counts AS
SELECT person, item, sum((draw(person, 100 * item + trial) < 1 / (1 + exp(1.5 - 0.5 * x)))::int) AS n
FROM answers, generate_series(1, 10) trial WHERE person <= 200 AND item <= 6 GROUP BY 1, 2;
CREATE TABLE recoded_counts AS
SELECT first, step, irt_fit(data, fixed => irt_fit(earlier, 'binomial', categories => codes)) AS model
FROM (VALUES (0, 1.0), (1, 1), (0, 5), (0, 0.5)) v (first, step),
     LATERAL (SELECT jsonb_agg(first + step * k) AS codes FROM generate_series(0, 10) k) c,
     LATERAL (SELECT irt_responses(person, item, first + step * n) AS data,
                     irt_responses(person, item, first + step * n) FILTER (WHERE item <= 4) AS earlier FROM counts) d;
SELECT first, step, parameters::text::jsonb -> 'categories' AS categories, abs(difficulty - first_value(difficulty) OVER (ORDER BY first, step)) < 1e-6 AS same
FROM recoded_counts, irt_items(model) WHERE item = '6' ORDER BY 1, 2;

-- The public names: each is described in the catalog and listed in the reference, and the calls
-- that users have already written keep working.
\pset format unaligned

CREATE VIEW members AS
SELECT classid, objid FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'irt');

-- Every function, aggregate, operator and type has a comment.
SELECT pg_describe_object(classid, objid, 0) AS without_comment
FROM members
WHERE classid IN ('pg_proc'::regclass, 'pg_operator'::regclass, 'pg_type'::regclass)
  AND objid NOT IN (SELECT typarray FROM pg_type)
  AND obj_description(objid, classid::regclass::name) IS NULL;

-- A function is public if it names its arguments. The two that irt_fit_chunks sends to shards are not.
CREATE VIEW functions AS
SELECT proname::text AS name, proargnames AS names, proargtypes::oid[] AS types, pronargs
FROM members JOIN pg_proc p ON classid = 'pg_proc'::regclass AND p.oid = objid
WHERE proname NOT IN ('irt_stats_census', 'irt_stats_answer');

SELECT DISTINCT name AS neither_public_nor_support FROM functions
WHERE names IS NULL AND name !~ '_(in|out|recv|send|eq|ne|lt|le|gt|ge|cmp|hash|jsonb|step|combine|final|serialize|deserialize|support|cast)$';

-- A model is always the first argument, but where it names the family to fit.
SELECT name AS model_not_first FROM functions WHERE 'model' = ANY (names[2:pronargs]) AND name !~ '^irt_(fit|invariance)';

-- The reference lists each public function and no other.
\set page `cat docs/reference.md`
CREATE TABLE entries AS
SELECT call[1] AS name, call[2] AS arguments, line, section
FROM regexp_split_to_table(:'page', E'\n## ') section, string_to_table(section, E'\n') line,
     regexp_matches(line, '`(irt_\w+)\(([^`]*)\)`', 'g') call
WHERE line LIKE '- `irt%';

SELECT name, f.name IS NOT NULL AS in_extension, e.name IS NOT NULL AS in_reference
FROM (SELECT DISTINCT name FROM functions WHERE names IS NOT NULL) f FULL JOIN entries e USING (name)
WHERE f.name IS NULL OR e.name IS NULL;

-- An entry gives the arguments in their order, up to its "...".
SELECT name, arguments AS out_of_order FROM entries e
WHERE NOT EXISTS (SELECT FROM functions f
                  WHERE f.name = e.name AND starts_with(array_to_string(names[:pronargs], ' ') || ' ',
                      trim(regexp_replace(arguments, '(=> (''[^'']*''|[-\w.]+)|\W)+', ' ', 'g')) || ' '));

-- Its section names every argument and column. A function on chunks has the options of its twin.
SELECT DISTINCT name, word AS not_in_reference
FROM functions f, unnest(names) word
WHERE name IN (SELECT name FROM entries)
  AND NOT EXISTS (SELECT FROM entries e WHERE e.name IN (f.name, replace(f.name, '_chunks', '')) AND section ~ ('`([^`]*[( ])?' || word || '\M'));

-- These functions begin with these arguments, and return at least these columns.
SELECT name AS changed FROM (VALUES
    ('irt_responses', 'person item response weight group_id covariates', ''),
    ('irt_pattern', 'item response', ''),
    ('irt_collect', 'pattern weight group_id covariates', ''),
    ('irt_fit', 'data model item_models link factors correlated exploratory categories priors fixed start '
                'free_items reference_group weights equivalent_groups se tolerance max_iterations', ''),
    ('irt_fit_chunks', 'chunks model item_models link factors correlated exploratory categories priors fixed start '
                       'free_items reference_group weights equivalent_groups se tolerance max_iterations', ''),
    ('irt_summary', 'model', 'model n_persons n_items n_parameters loglik aic bic converged iterations'),
    ('irt_items', 'model', 'item group_id family n discrimination discrimination_se difficulty difficulty_se '
                           'guessing guessing_se status parameters'),
    ('irt_parameters', 'model', 'item group_id parameter factor category estimate se lower upper fixed'),
    ('irt_loadings', 'model rotation', ''),
    ('irt_item', 'model key', ''),
    ('irt_3pl', 'a b c scaling link categories', ''),
    ('irt_nrm', 'slopes intercepts', ''),
    ('irt_likelihood', 'model pattern theta', ''),
    ('irt_score', 'model pattern method group_id covariates on_invalid', 'factor theta se n_items n_skipped status'),
    ('irt_compare', 'a b', 'chi2 df p aic_a aic_b bic_a bic_b'),
    ('irt_classical', 'data', ''),
    ('irt_reliability', 'model data', 'marginal empirical alpha'),
    ('irt_item_fit', 'model data', 'item s_x2 df p infit outfit rmsd'),
    ('irt_person_fit', 'model pattern', 'zh infit outfit'),
    ('irt_model_fit', 'model data', 'm2 df p rmsea srmsr cfi tli'),
    ('irt_local_dependence', 'model data', 'item1 item2 q3'),
    ('irt_dif_mh', 'data anchors purify', 'item chi2 p p_adjusted odds_ratio lower upper ets_delta ets_class'),
    ('irt_dif_logistic', 'data anchors purify', 'item uniform_chi2 uniform_p nonuniform_chi2 nonuniform_p'),
    ('irt_dif_irt', 'model data method anchors purify', 'item chi2 df p p_adjusted'),
    ('irt_link', 'base new method anchors screen', 'slope intercept anchors_used anchors_dropped'),
    ('irt_rescale', 'model slope intercept', ''),
    ('irt_sum_scores', 'model', 'sum_score theta se'),
    ('irt_plot_icc', 'model items', ''),
    ('irt_report', 'model data', '')) released (name, arguments, columns)
WHERE NOT EXISTS (SELECT FROM functions f
                  WHERE f.name = released.name
                    AND starts_with(array_to_string(names[:pronargs], ' ') || ' ', arguments || ' ')
                    AND names[pronargs + 1:] @> string_to_array(columns, ' '));

-- The shortest calls resolve without casts.
CREATE TABLE vendor_parameters AS SELECT i AS item, 0.8 AS a, (i - 3) / 2.0 AS b, 0.1 AS c FROM generate_series(1, 5) i;
CREATE TABLE answers AS
SELECT subject, person, item, response
FROM (VALUES ('maths', 1), ('reading', 2)) s (subject, seed),
     irt_simulate((SELECT irt_bank(item, irt_3pl(a, b, c, scaling => 1.702)) FROM vendor_parameters), 500, seed);
CREATE TABLE calibrations AS
SELECT subject, irt_fit(irt_responses(person, item, response), '2pl') AS model FROM answers GROUP BY subject;
SELECT count(*) AS items FROM (SELECT i.* FROM calibrations, irt_items(model) i) i;

CREATE VIEW scores AS
SELECT subject, person, s.theta, s.se
FROM (SELECT subject, person, irt_pattern(item, response) AS pattern FROM answers GROUP BY 1, 2) p
JOIN calibrations USING (subject), irt_score(model, pattern) s;
SELECT count(theta) AS scores FROM scores;

-- 1 / (1 + exp(0.75)), and the sum over categories of (dP / dtheta)^2 / P.
SELECT round(irt_icc(irt_2pl(1.5, 0.5), 0)::numeric, 4) AS icc,
       round(irt_information(irt_grm(1.2, '{-1,0,1}'), 0.3)::numeric, 4) AS information;
SELECT irt_icc(irt_2pl(ARRAY[1.5], -0.75), 0) = irt_icc(irt_2pl(1.5, 0.5), 0) AS slope_intercept_form;
SELECT irt_to_pattern(v, skip => '{a, b, c}') AS from_row, irt_to_pattern('{"item": 1}'::jsonb) AS from_jsonb,
       irt_to_pattern(ARRAY['item'], ARRAY[1]) AS from_arrays
FROM vendor_parameters v WHERE item = 1;

-- What is done with each accepted value, $1. driver.c says what counts as a fault.
SET search_path = fuzz, public;

CREATE FUNCTION fuzz(type regtype, is_binary boolean, uses_per_input integer, cpu_seconds integer, command text[])
RETURNS integer AS '$libdir/irt', 'irt_fuzz' LANGUAGE C STRICT;

-- Arguments that suit a model, whatever it has become.
CREATE FUNCTION group_of(m irt_model) RETURNS text STABLE RETURN (SELECT max(group_id) FROM irt_latent(m));
CREATE FUNCTION covariates_of(m irt_model) RETURNS float8[] STABLE
RETURN (SELECT array_fill(0.5::float8, ARRAY[n_covariates]) FROM irt_summary(m) WHERE n_covariates > 0);
CREATE FUNCTION theta_of(m irt_model) RETURNS float8[] STABLE
RETURN (SELECT array_fill(0.5::float8, ARRAY[n_factors]) FROM irt_summary(m));
CREATE FUNCTION data_of(m irt_model) RETURNS irt_data STABLE
RETURN irt_simulate_data(m, 40, 1, group_of(m), covariates_of(m));
CREATE FUNCTION pattern_of(m irt_model) RETURNS irt_pattern STABLE
RETURN (SELECT irt_pattern(item, categories[1 + abs(hashtext(item) % cardinality(categories))])
        FROM irt_items(m) WHERE group_id IS NULL);

-- A column that must never be NULL, as NaN becomes on the way out, is tested by "holds".
CREATE TABLE model_uses AS SELECT unnest(ARRAY[
    'SELECT * FROM irt_summary(<m>)', 'SELECT * FROM irt_items(<m>)', 'SELECT * FROM irt_parameters(<m>)',
    'SELECT * FROM irt_latent(<m>)', 'SELECT * FROM irt_loadings(<m>)', 'SELECT irt_rotate(<m>)',
    'SELECT irt_digest(<m>::jsonb::irt_model) IS NOT NULL AS holds',
    'SELECT * FROM irt_curves(<m>, step => 4, group_id => <g>, direction => <t>)',
    'SELECT * FROM irt_test_curves(<m>, thetas => ''{-40, 0, 3}'', group_id => <g>, direction => <t>)',
    'SELECT irt_expected(<m>, <t>, <g>), irt_information_matrix(<m>, <t>, <g>), irt_sem(<m>, <t>, <g>, <t>)',
    'SELECT irt_log_likelihood(<m>, <p>, <t>, <g>) <= 1e-9 AS holds',
    'SELECT * FROM irt_person_fit(<m>, <p>, <g>, <x>)', 'SELECT * FROM irt_sum_scores(<m>, <g>)',
    'SELECT * FROM irt_levels(<m>, <p>, ''{-1, 1}'', <g>, <x>)', 'SELECT * FROM irt_predict(<m>, <p>, NULL, <g>, <x>)',
    'SELECT * FROM irt_plausible_values(<m>, <p>, 1, 2, 1, <g>, <x>)',
    'SELECT * FROM irt_classification(<m>, ''{0}'', group_id => <g>)',
    'SELECT irt_inverse_expected(<m>, 0.7, <g>), irt_percentile_rank(<m>, 0.5, <g>)',
    'SELECT * FROM irt_next_item(<m>, group_id => <g>, covariates => <x>)',
    'SELECT * FROM irt_assemble(<m>, 1, group_id => <g>)',
    'SELECT irt_rescale(<m>, 2, 1)', 'SELECT * FROM irt_link(model(''binary''), <m>)',
    'SELECT * FROM irt_equate(<m>, <m>, group_id => <g>)', 'SELECT irt_merge(model(''binary''), <m>, ARRAY[1], false)',
    'SELECT irt_scoring_sql(<m>, ''answers'', group_id => <g>)',
    'SELECT irt_plot_icc(<m>, group_id => <g>)', 'SELECT irt_plot_information(<m>, group_id => <g>)',
    'SELECT irt_plot_tcc(<m>, group_id => <g>)', 'SELECT irt_plot_wright(<m>, group_id => <g>)',
    'SELECT irt_plot_contour(<m>, group_id => <g>)', 'SELECT irt_report(<m>, max_plots => 1)',
    'SELECT * FROM irt_effects(<m>, <d>)', 'SELECT * FROM irt_facets(<m>)',
    'SELECT * FROM irt_reliability(<m>)', 'SELECT * FROM irt_compare(<m>, model(''fitted''))',
    'SELECT * FROM irt_item_fit(<m>, <d>)', 'SELECT * FROM irt_model_fit(<m>, <d>)',
    'SELECT * FROM irt_local_dependence(<m>, <d>)', 'SELECT <d>, irt_stats(<m>, <d>)',
    'SELECT irt_fit(<d>, fixed => <m>, max_iterations => 1)', 'SELECT irt_fit(sample(''binary''), start => <m>, max_iterations => 2)'
    ]) AS query
UNION ALL
SELECT format('SELECT *, status NOT IN (''ok'', ''imprecise'') OR (theta > ''-inf'' AND theta < ''inf'' AND se >= 0) AS holds '
              'FROM irt_score(<m>, <p>, %L, <g>, <x>)', method)
FROM unnest('{eap, map, ml, wle}'::text[]) method;

CREATE FUNCTION with_model(query text, model text) RETURNS text
RETURN replace(replace(replace(replace(replace(replace(query, '<g>', 'group_of(<m>)'), '<x>', 'covariates_of(<m>)'),
    '<t>', 'theta_of(<m>)'), '<d>', 'data_of(<m>)'), '<p>', 'pattern_of(<m>)'), '<m>', model);
CREATE FUNCTION bank_of(item irt_item) RETURNS irt_model STABLE
RETURN (SELECT irt_bank(i, item) FROM generate_series(1, 6) i);

CREATE TABLE uses (id serial, type regtype, query text);

INSERT INTO uses (type, query)
SELECT 'irt_model'::regtype, with_model(query, 'irt_accept($1)') FROM model_uses
UNION ALL
SELECT 'irt_item', with_model(query, 'bank_of($1)') FROM model_uses WHERE query !~ 'irt_(compare|rotate|effects|facets)'
UNION ALL
SELECT 'irt_item', unnest(ARRAY[
    'SELECT irt_icc($1, t), irt_cumulative($1, t), irt_expected($1, t), irt_information($1, t) >= 0 AS holds
     FROM unnest(''{-1e6, -3, 0, 40}''::float8[]) t',
    'SELECT abs(sum(p) - 1) < 1e-9 AND min(p) >= 0 AS holds FROM unnest(irt_probabilities($1, theta_of(bank_of($1)))) p'])
UNION ALL
SELECT 'irt_pattern', with_model(replace(replace(query, '<p>', '$1'), '<x>)', '<x>, ''skip'')'), format('model(%L)', name))
FROM model_uses, unnest('{mixed, accepted}'::text[]) name WHERE query ~ '<p>.*<x>' AND (name = 'mixed' OR query ~ 'eap|map|ml')
UNION ALL
SELECT 'irt_pattern', unnest(ARRAY[
    'SELECT $1::jsonb::irt_pattern = $1 AS holds', 'SELECT irt_add_answer($1, 8, 1)',
    'SELECT irt_collect($1) FROM generate_series(1, 2)', 'SELECT irt_log_likelihood(model(''mixed''), $1, 0)',
    'SELECT * FROM irt_next_item(model(''mixed''), $1)'])
UNION ALL
SELECT 'irt_data', format('SELECT irt_fit($1, %L, max_iterations => 3, weights => %L)', family, weights)
FROM (VALUES ('rasch', 'sampling'), ('2pl', 'frequency'), ('3pl', 'sampling'), ('grm', 'sampling'), ('gpcm', 'frequency'),
             ('rsm', 'frequency'), ('nrm', 'sampling')) fits (family, weights)
UNION ALL
SELECT 'irt_data', unnest(ARRAY[
    'SELECT * FROM irt_data_summary($1)', 'SELECT irt_stats_census($1)', 'SELECT irt_stats(model(''graded''), $1)',
    'SELECT * FROM irt_classical($1, true, ''sampling'')', 'SELECT * FROM irt_dif_mh($1, weights => ''frequency'')',
    'SELECT * FROM irt_dif_logistic($1, weights => ''sampling'')',
    'SELECT * FROM irt_item_fit(model(''binary''), $1, weights => ''frequency'')',
    'SELECT * FROM irt_model_fit(model(''binary''), $1, weights => ''frequency'')',
    'SELECT * FROM irt_observed_curves(model(''graded''), $1, weights => ''sampling'')',
    'SELECT * FROM irt_local_dependence(model(''graded''), $1, weights => ''sampling'')',
    'SELECT * FROM irt_reliability(model(''graded''), $1, weights => ''sampling'')',
    'SELECT irt_report(model(''graded''), $1, max_plots => 1, weights => ''sampling'')'])
UNION ALL
SELECT 'irt_stats', unnest(ARRAY[
    'SELECT * FROM irt_stats_summary($1)', 'SELECT irt_stats_add($1, $1)',
    'SELECT irt_stats_add($1, irt_stats_census(irt_simulate_data(model(''binary''), 5, first_person => 1000)))',
    'SELECT irt_stats_add(irt_stats_census(irt_simulate_data(model(''graded''), 5, first_person => 1000)), $1)',
    'SELECT * FROM irt_stats_latent(model(''binary''), $1)', 'SELECT * FROM irt_stats_latent(model(''two''), $1)'])
UNION ALL
SELECT 'irt_attempts', unnest(ARRAY[
    'SELECT * FROM irt_dynamics(irt_fit_tracker($1))', 'SELECT irt_plot_progress(tracker, $1) FROM logs'])
UNION ALL
SELECT 'irt_tracker', unnest(ARRAY[
    'SELECT * FROM irt_tracker_summary($1)', 'SELECT * FROM irt_tracker_items($1)', 'SELECT * FROM irt_tracker_skills($1)',
    'SELECT * FROM irt_learning_curves($1)', 'SELECT * FROM irt_dynamics($1)',
    'SELECT irt_plot_progress($1, irt_attempts(1, ''q'' || i % 5, i % 3 = 0, i)) FROM generate_series(1, 20) i',
    'SELECT (irt_track($1, ''q'' || i % 5, i % 3 = 0, i * i / 9, i % 5) OVER (ORDER BY i * i / 9)).* FROM generate_series(1, 20) i'])
UNION ALL
SELECT 'irt_learner', unnest(ARRAY[
    'SELECT f.* FROM logs, irt_forecast(tracker, $1, ''q1'', 1e9) f',
    'SELECT f.* FROM logs, irt_forecast(tracker, irt_learn(tracker, $1, ''q1'', true, 5, 0), ''new'', 6, 0) f'])
UNION ALL
SELECT 'bytea', format('SELECT irt_stats_answer(sample(%L), $1)', name) FROM samples WHERE name NOT IN ('few', 'edge', 'two');

-- Each limit of docs/operations.md, just past it. The cap on memory shows that the refusal comes before the work.
\pset format unaligned
\pset tuples_only on
SET irt.max_memory = '128MB';
SET client_min_messages = error;

CREATE FUNCTION refusal(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'SELECT ' || query;
    RETURN 'accepted';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
CREATE FUNCTION bank(n_items int, slope float8 DEFAULT 1) RETURNS irt_model
RETURN (SELECT irt_bank(i, irt_2pl(slope, 0)) FROM generate_series(1, n_items) i);
CREATE FUNCTION steps(n int) RETURNS float8[] RETURN ARRAY(SELECT i::float8 / n FROM generate_series(1, n) i);
CREATE FUNCTION answers(n_items int, n_persons int, n_groups int DEFAULT 2) RETURNS irt_data
RETURN (SELECT irt_responses(person, item, response, 1, person % n_groups) FROM irt_simulate(bank(n_items, 0.3), n_persons));

-- At the limit, and one past it.
SELECT what, refusal(format(query, most)) AS at_limit, refusal(format(query, most + 1)) AS past
FROM (VALUES
    ('items of data', 100000, 'irt_responses(1, i, 1) FROM generate_series(1, %s) i'),
    ('items of a pattern', 100000, 'irt_pattern(i, 1) FROM generate_series(1, %s) i'),
    ('items of a bank', 100000, 'bank(%s)'),
    ('responses to an item', 100, 'irt_responses(i, 1, i) FROM generate_series(1, %s) i'),
    ('categories', 100, 'irt_pcm(steps(%s - 1))'),
    ('groups', 500, 'irt_responses(i, 1, 1, 1, i) FROM generate_series(1, %s) i'),
    ('covariates', 500, 'irt_responses(1, 1, 1, 1, NULL, steps(%s))'),
    ('factors of an item', 32, 'irt_2pl(steps(%s), 0)'),
    ('bytes of a key', 1000, 'irt_pattern(repeat(''k'', %s), 1)'),
    ('weight', 1000000000000000, 'irt_responses(1, 1, 1, %s)'),
    ('parameter', 1000000, 'irt_2pl(%s, 0)'),
    ('points of a curve', 100000, 'irt_test_curves(bank(1), thetas => steps(%s))'),
    ('points of a grid', 100000, 'irt_test_curves(bank(1), 1, %s, 1)'),
    ('cuts', 100, 'irt_levels(bank(1), ''{}'', steps(%s))'),
    ('draws', 100000, 'irt_plausible_values(bank(1), ''{}'', 1, %s)'),
    ('shortlist', 100, 'irt_next_item(bank(1), top => %s, seed => 1)'),
    ('forms', 200, 'irt_assemble(bank(201), 1, n_forms => %s)'),
    ('points of a target', 100, 'irt_assemble(bank(2), 1, steps(%s))'),
    ('bins', 30, 'irt_observed_curves(bank(3), irt_simulate_data(bank(3), 100), %s)'),
    ('pixels', 10000, 'irt_plot_tcc(bank(1), width => %s)'),
    ('marks', 100, 'irt_plot_tcc(bank(1), thetas => steps(%s))'),
    ('plotted items', 2000, 'irt_plot_icc(bank(%s))'),
    ('plotted groups', 35, 'irt_plot_icc(bank(3), data => answers(3, 1000, %s), by_group => true)'),
    ('iterations', 1000000, 'irt_fit(answers(5, 300), max_iterations => %s)')) v (what, most, query);

-- Here a call at the limit is much work.
SELECT what, refusal(query)
FROM (VALUES
    ('responses', 'irt_simulate_data(bank(17), 5882353)'),
    ('factors of a fit', 'irt_fit(answers(66, 30), factors => (SELECT jsonb_object_agg(f, ARRAY[f, f + 33]) FROM generate_series(1, 33) f))'),
    ('exploratory factors', 'irt_fit(answers(66, 30), exploratory => 33)'),
    ('observed information', 'irt_fit(irt_simulate_data(bank(6001, 0.3), 40), se => ''observed'')'),
    ('text of a model', 'irt_bank(repeat(chr(1), 990) || i, irt_rasch(0)) FROM generate_series(1, 45000) i'),
    ('pairs', 'irt_local_dependence(bank(2001), irt_simulate_data(bank(2001), 3))'),
    ('pairs of model fit', 'irt_model_fit(bank(2001), irt_simulate_data(bank(2001), 3))'),
    ('S-X2', 'irt_item_fit(bank(4500), irt_simulate_data(bank(4500), 3), ''sum_score'')'),
    ('refits by lr', 'irt_dif_irt(bank(1001), answers(1001, 80))'),
    ('refits by wald', 'irt_dif_irt(bank(301), answers(301, 80), ''wald'')'),
    ('matching score', 'irt_dif_mh(answers(10001, 40), matching => ''sum_score'')'),
    ('sum scores', 'irt_sum_scores(bank(100000))'),
    ('work for sum scores', 'irt_sum_scores(bank(20000))'),
    ('thetas for sum scores', 'irt_sum_scores(bank(1, 1e6))'),
    ('thetas of a query', 'irt_scoring_sql(bank(1, 200), ''answers'')'),
    ('numbers of a query', 'irt_scoring_sql(bank(100000), ''answers'')'),
    ('assembly', 'irt_assemble(bank(50001), 100, n_forms => 200)')) v (what, query);

-- Past its limit M2 is left out, with a reason.
SELECT m2, srmsr IS NOT NULL, reason FROM irt_model_fit(bank(110), irt_simulate_data(bank(110), 50));

-- The limits hold over all chunks together.
CREATE TABLE many_items AS SELECT irt_responses(i % 2, i, 1) AS data FROM generate_series(1, 100001) i GROUP BY i % 2;
CREATE TABLE many_values AS SELECT irt_responses(i, 1, i) AS data FROM generate_series(1, 101) i GROUP BY i % 2;
CREATE TABLE many_groups AS SELECT irt_responses(i, 1, 1, 1, i) AS data FROM generate_series(1, 501) i GROUP BY i % 2;
CREATE TABLE many_sums AS SELECT irt_simulate_data(bank(3610, 0.3), 40) AS data;
SELECT refusal(format('irt_fit_chunks(%L, se => ''observed'')', name))
FROM unnest('{many_items, many_values, many_groups, many_sums}'::text[]) name;

-- The cap itself, which only a superuser may change.
SET irt.max_memory = '1MB';
SELECT refusal('irt_fit(irt_simulate_data(bank(1000), 100))');
SELECT refusal('irt_responses(i, 1, 1) FROM generate_series(1, 1000000) i');
SELECT name, context FROM pg_settings WHERE name LIKE 'irt.%' ORDER BY 1;

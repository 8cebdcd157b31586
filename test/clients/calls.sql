-- Makes the table "calls", which each driver's test runs with bound parameters.
--
-- A call is written with typed values, and that form gives the expected result. A value in <<...>> is what a driver binds.
-- A cast after it is kept only for a driver that sends numbers without a type, and only where an array would fit as well.
SET client_min_messages = error;

CREATE TABLE answers AS
SELECT person, item, response, (ARRAY['north', 'south'])[1 + person % 2] AS region, person % 5 AS age,
       chr(65 + (1 - response) * (1 + person % 3)) AS letter
FROM irt_simulate((SELECT irt_bank('q' || i, irt_2pl(1.5, i / 3.0 - 1.2)) FROM generate_series(1, 6) i), 400);

CREATE TABLE collected AS
SELECT irt_responses(person, item, response) AS data, irt_responses(person, item, response, 1, region) AS by_region,
       irt_responses(person, item, letter) AS letters, irt_responses(person, substr(item, 2)::int, response, 1, person % 2) AS numbered,
       irt_responses(person, item, response, 1, NULL::text, jsonb_build_object('age', age)) AS by_age
FROM answers;

CREATE TABLE fits AS
SELECT *, irt_fit(data) AS model, irt_fit(by_region) AS grouped, irt_fit(numbered) AS by_number, irt_fit(by_age) AS conditioned,
       irt_fit(data, exploratory => 2, se => 'none') AS explored, irt_grm(1.2, '{-1, 1}', categories => '{1, 2, 3}') AS graded,
       irt_fit(data, 'rasch', item_design => (SELECT jsonb_object_agg('q' || i, jsonb_build_object('rater', 'r' || i % 2, 'task', 't' || i % 3))
                                              FROM generate_series(1, 6) i)) AS designed,
       irt_fit(data, 'rasch', factors => '{"before": ["q1", "q2", "q3"], "after": ["q4", "q5", "q6"]}', constraints => '[
           {"rule": "equal", "items": ["q3", "q4"]}, {"rule": "free", "factors": ["after"], "parameter": "mean"}]') AS growth,
       '{"q1": 1, "q2": 0}'::irt_pattern AS pattern
FROM collected;

CREATE TABLE chunks AS SELECT irt_responses(person, item, response) AS data FROM answers GROUP BY person % 2;

CREATE TABLE log AS
SELECT person % 20 AS student, item, response = 1 AS correct, person AS step, 's' || substr(item, 2)::int % 2 AS skill,
       timestamptz '2026-09-01 09:00Z' + person * interval '1 hour' AS at
FROM answers WHERE person <= 60;

CREATE TABLE trackers AS
SELECT irt_fit_tracker(irt_attempts(student, item, correct, at, skill)) AS tracker,
       irt_fit_tracker(irt_attempts(student, substr(item, 2)::int, correct, step)) AS by_step
FROM log;

CREATE TABLE calls (id serial, written text, statement text, parameters jsonb DEFAULT '[]', expected text);
INSERT INTO calls (written) SELECT regexp_split_to_table(btrim($calls$
SELECT s.* FROM fits, irt_score(model, <<'{"q1": 1, "q2": 0, "q3": null}'::jsonb::irt_pattern>>) s;
SELECT s.* FROM fits, irt_score(model, <<'{"q1": true, "q2": false}'::jsonb>>, <<'map'::text>>) s;
SELECT s.* FROM irt_score(<<(SELECT model FROM fits)>>, <<'{"q1": 1, "q9": 1}'::jsonb>>, on_invalid => <<'skip'::text>>) s;
SELECT s.* FROM fits, irt_score(grouped, <<'{"q1": 1}'::jsonb>>, group_id => <<'south'::text>>) s;
SELECT s.* FROM fits, irt_score(by_number, <<'{"1": 1}'::jsonb>>, <<'eap'::text>>, <<1>>, <<NULL::float8[]>>, <<'null'::text>>) s;
SELECT s.* FROM fits, irt_score(model, <<NULL::irt_pattern>>, group_id => <<NULL::text>>) s;
SELECT s.* FROM fits, irt_score(conditioned, pattern, covariates => <<ARRAY[2]>>) s;
SELECT s.* FROM fits, irt_score(conditioned, pattern, covariates => irt_covariates(conditioned, <<'{"age": 2}'::jsonb>>)) s;
SELECT s.* FROM fits, irt_score(model, irt_recode(<<'{"q1": "A", "q2": "C"}'::jsonb>>, <<'{"q1": "A", "q2": "A"}'::jsonb>>)) s;
SELECT s.* FROM fits, irt_score(model, irt_add_answer(irt_add_answer(pattern, <<'q3'::text>>, <<true>>), <<'q4'::text>>, <<false>>)) s;
SELECT s.* FROM fits, irt_rescore(model, <<'{"q3": 1}'::jsonb>>, theta => <<0.4>>, se => <<0.8>>) s;
SELECT irt_likelihood(model, <<'{"q1": 1}'::jsonb>>, <<0.5>>::float8), irt_log_likelihood(explored, pattern, <<ARRAY[0.5, 1.5]>>::float8[]) FROM fits;
SELECT s.* FROM fits, irt_person_fit(grouped, <<'{"q1": 0, "q2": 0, "q5": 1, "q6": 1}'::jsonb>>, <<'north'::text>>) s;
SELECT s.* FROM fits, irt_levels(model, <<'{"q1": 1}'::jsonb>>, <<ARRAY[-1.5, 0.5]>>) s;
SELECT s.* FROM fits, irt_predict(model, <<'{"q1": 1}'::jsonb>>, <<ARRAY['q3', 'q4']>>) s;
SELECT s.* FROM fits, irt_predict(by_number, <<'{"1": 1}'::jsonb>>, <<ARRAY[3, 4]>>, <<0>>) s;
SELECT s.* FROM fits, irt_plausible_values(grouped, <<'{"q1": 1}'::jsonb>>, <<'ann'::text>>, <<3>>, <<9>>, <<'north'::text>>) s;
SELECT s.* FROM fits, irt_plausible_values(by_number, <<'{"1": 1}'::jsonb>>, <<md5('ann')::uuid>>, group_id => <<1>>) s;
SELECT s.* FROM fits, irt_plausible_values(model, pattern, <<5000000000>>) s;
SELECT s.* FROM fits, irt_change(growth, <<'{"q1": 1, "q6": 0}'::jsonb>>, <<'before'::text>>, <<'after'::text>>) s;

SELECT irt_to_pattern(<<'{"q1": 1, "q2": "B"}'::jsonb>>);
SELECT irt_to_pattern(<<ARRAY['q1', 'q2', 'q3']>>, <<ARRAY[1, 0, NULL]>>);
SELECT irt_to_pattern(<<ARRAY['a "b"', 'é,']>>, <<ARRAY['A', 'B']>>);
SELECT irt_to_pattern(<<ARRAY[1, 2]>>, <<ARRAY['A', 'B']>>);
SELECT irt_to_pattern(a, skip => <<ARRAY['region', 'item']>>) FROM answers a WHERE person = <<7>>;
SELECT irt_add_answer(<<NULL::irt_pattern>>, <<'q1'::text>>, <<1>>);
SELECT irt_add_answer(<<'{"1": 1}'::jsonb>>, <<2>>, <<'B'::text>>);
SELECT irt_add_answer(pattern, <<'q3'::text>>, <<'B'::text>>), irt_add_answer(pattern, <<'q3'::text>>, <<NULL::int>>) FROM fits;
SELECT irt_responses(person, item, response, <<2>>, <<'wave 1'::text>>) FROM answers;
SELECT irt_responses(person, item, response, <<1>>, <<NULL::text>>, ARRAY[age]) FROM answers;
SELECT irt_responses(person, item, response, <<1.5>>, <<2026>>, NULL, person / 10, region) FROM answers;
SELECT irt_collect(<<'{"q1": 1}'::jsonb>>, <<3>>, <<'north'::text>>);
SELECT irt_recode(letters, <<(SELECT jsonb_object_agg('q' || i, 'A') FROM generate_series(1, 6) i)>>) FROM fits;
SELECT irt_recode(data => <<(SELECT data FROM fits)>>, reverse => <<ARRAY['q2']>>);
SELECT irt_recode(pattern, omitted => <<'wrong'::text>>, item_order => <<ARRAY['q3', 'q1', 'q2', 'q4']>>) FROM fits;
SELECT s.* FROM fits, irt_distractors(letters, <<(SELECT jsonb_object_agg('q' || i, 'A') FROM generate_series(1, 6) i)>>) s;
SELECT irt_code(<<0.5>>, <<0>>, <<2>>, <<10>>);

SELECT irt_fit(<<(SELECT data FROM fits)>>, <<'rasch'::text>>, se => <<'none'::text>>, tolerance => <<0.001>>, max_iterations => <<50>>);
SELECT irt_fit(data, <<'grm'::text>>, categories => <<ARRAY[0, 1]>>, item_models => <<'{"q1": "2pl"}'::jsonb>>) FROM fits;
SELECT irt_fit(letters, <<'nrm'::text>>, categories => <<ARRAY['A', 'B', 'C', 'D']>>, se => 'none') FROM fits;
SELECT irt_fit(data, categories => <<'{"q1": [0, 1]}'::jsonb>>, priors => <<'{}'::jsonb>>, start => <<(SELECT model FROM fits)>>) FROM fits;
SELECT irt_fit(by_region, reference_group => <<'south'::text>>, free_items => <<ARRAY['q3']>>, weights => <<NULL::text>>) FROM fits;
SELECT irt_fit(numbered, categories => <<ARRAY[0, 1]>>, reference_group => <<1>>, free_items => <<ARRAY[3]>>) FROM fits;
SELECT irt_fit(data, constraints => <<'[{"rule": "equal", "items": ["q3", "q4"], "parameter": "slope"}]'::jsonb>>) FROM fits;
SELECT irt_fit(data, factors => <<'{"a": ["q1", "q2", "q3"], "b": ["q4", "q5", "q6"]}'::jsonb>>, correlated => <<false>>, se => 'none') FROM fits;
SELECT irt_fit_chunks(<<'chunks'::regclass>>, <<'rasch'::text>>, categories => <<ARRAY[0, 1]>>);
SELECT irt_update(model, data, categories => <<ARRAY[0, 1]>>, on_error => <<'status'::text>>) FROM fits;
SELECT irt_update_chunks(model, <<'chunks'::regclass>>) FROM fits;

SELECT irt_item(model, <<'q2'::text>>), irt_item(grouped, <<'q2'::text>>, <<'south'::text>>), irt_item(by_number, <<2>>, <<1>>) FROM fits;
SELECT s.* FROM irt_items(<<(SELECT model FROM fits)>>) s;
SELECT s.* FROM fits, irt_loadings(explored, <<'varimax'::text>>) s;
SELECT irt_2pl(<<1.5>>::float8, <<0>>), irt_2pl(<<ARRAY[1.2, 0.4]>>::float8[], <<-0.5>>), irt_rasch(<<1>>::float8);
SELECT irt_3pl(a => <<1.5>>, b => <<0>>, c => <<0.2>>, scaling => <<1.702>>, link => <<'logit'::text>>);
SELECT irt_grm(<<1.2>>::float8, <<ARRAY[-1, 1]>>, categories => <<ARRAY[1, 2, 3]>>), irt_pcm(<<ARRAY[-0.5, 0.5]>>);
SELECT irt_nrm(<<ARRAY[0.0, 1.1, -0.4]>>, <<ARRAY[0, 1, -1]>>, categories => <<ARRAY['A', 'B', 'C']>>);
SELECT irt_published(<<'naep'::text>>, <<0.6>>, <<0.7>>, <<NULL::float8>>, <<ARRAY[0.3, -0.3]>>), irt_binomial(<<1>>, <<0.5>>, <<8>>);
SELECT irt_bank(<<'q9'::text>>, <<irt_2pl(1, 0)>>);
SELECT irt_with_latent(grouped, <<0.5>>::float8, <<1.44>>, <<'south'::text>>), irt_with_latent(model, mean => <<0.5>>, variance => <<2>>) FROM fits;
SELECT irt_with_latent(explored, <<ARRAY[0, 1]>>::float8[], <<ARRAY[[1.0, 0.5], [0.5, 1.0]]>>) FROM fits;
SELECT irt_with_density(model, <<ARRAY[-2, -1, 0, 1, 2]>>, <<ARRAY[1, 4, 6, 3, 1]>>) FROM fits;

SELECT irt_icc(irt_item(model, <<'q1'::text>>), <<0.5>>::float8), irt_icc(graded, <<0>>::float8, <<'2'::text>>) FROM fits;
SELECT irt_icc(<<irt_2pl(1, 0)>>, <<1>>::float8, <<0>>), irt_cumulative(graded, <<0>>::float8, <<3>>) FROM fits;
SELECT irt_probabilities(graded, <<0.3>>::float8), irt_expected(grouped, <<0.3>>::float8, <<'south'::text>>), irt_sem(model, <<1>>::float8) FROM fits;
SELECT irt_expected(model => <<(SELECT model FROM fits)>>, theta => <<0.3>>::float8), irt_information(item => <<irt_2pl(1, 0)>>, theta => <<0>>::float8);
SELECT irt_information(explored, <<ARRAY[0, 0]>>, direction => <<ARRAY[1, 1]>>), irt_information_matrix(explored, <<ARRAY[0, 1]>>) FROM fits;
SELECT s.* FROM fits, irt_curves(model, thetas => <<ARRAY[-1, 0, 1]>>) s;
SELECT s.* FROM fits, irt_test_curves(model, <<-3>>, <<3>>, step => <<0.5>>) s;

SELECT s.* FROM fits, irt_item_fit(grouped, by_region, by_group => <<true>>) s;
SELECT s.* FROM fits, irt_observed_curves(model, data, n_bins => <<3>>) s;
SELECT s.* FROM fits, irt_model_fit(model, data, <<'auto'::text>>) s;
SELECT s.* FROM fits, irt_findings(irt_rescale(model, <<1>>, <<2>>), irt_recode(data, reverse => <<ARRAY['q2']>>), thorough => <<false>>) s;
SELECT s.* FROM fits, irt_dif_mh(by_region, <<ARRAY['q1', 'q2', 'q3']>>, <<false>>, <<'south'::text>>) s;
SELECT s.* FROM fits, irt_dif_logistic(numbered, anchors => <<ARRAY[1, 2, 3]>>, reference_group => <<1>>) s;
SELECT s.* FROM fits, irt_dif_irt(grouped, by_region, <<'wald'::text>>, <<ARRAY['q1', 'q2', 'q3']>>) s;
SELECT s.* FROM fits, irt_invariance(by_region, <<'2pl'::text>>, categories => <<ARRAY[0, 1]>>, reference_group => <<'south'::text>>) s;
SELECT s.* FROM fits, irt_effect_bias(designed, data, <<'rater'::text>>, <<'task'::text>>) s;

SELECT s.* FROM fits, irt_link(model, irt_rescale(model, <<2>>, <<0.5>>), <<'mean_sigma'::text>>, <<ARRAY['q1', 'q2', 'q6']>>, <<false>>) s;
SELECT s.* FROM fits, irt_drift(model, new => <<(SELECT model FROM fits)>>, anchors => <<ARRAY['q1', 'q2', 'q3', 'q6']>>) s;
SELECT irt_merge(irt_form(model, <<ARRAY['q1', 'q2']>>), model, replace => <<ARRAY['q1']>>), irt_form(by_number, <<ARRAY[1, 2]>>) FROM fits;
SELECT s.* FROM fits, irt_equate(model, irt_form(model, <<ARRAY['q1', 'q2', 'q3']>>), <<'true_score'::text>>) s;
SELECT s.* FROM fits, irt_sum_scores(grouped, <<'south'::text>>) s;
SELECT s.* FROM fits, irt_classification(model, <<ARRAY[-0.5, 0.5]>>) s;
SELECT irt_scale_score(<<0.3>>, <<500>>, <<100>>, step => <<10>>), irt_percentile_rank(model, <<0.3>>), irt_inverse_expected(model, <<3>>) FROM fits;
SELECT s.* FROM irt_ranks(<<ARRAY['a', 'b']>>, <<ARRAY[0.5, -0.5]>>, <<ARRAY[0.1, 0.1]>>, <<0.9>>) s;
SELECT irt_scoring_sql(model, <<'answers'::text>>, schema_name => <<'public'::text>>) FROM fits;

SELECT s.* FROM fits, irt_simulate(grouped, <<3>>, seed => <<7>>, group_id => <<'south'::text>>) s;
SELECT s.* FROM fits, irt_simulate_at(model, <<1.5>>::float8, <<'ann'::text>>, <<2>>) s;
SELECT s.* FROM fits, irt_assemble(model, <<3>>, thetas => <<ARRAY[0.5]>>, required => <<ARRAY['q1']>>, enemies => <<'[["q4", "q5"]]'::jsonb>>) s;
SELECT s.* FROM fits, irt_assemble(model, lengths => <<ARRAY[2, 3]>>, excluded => <<'{}'::text[]>>) s;
SELECT s.* FROM fits, irt_next_item(model, <<'{"q1": 1}'::jsonb>>, target_se => <<0.3>>, excluded => <<ARRAY['q4']>>, top => <<2>>, seed => <<5>>) s;
SELECT s.* FROM fits, irt_next_item(by_number, <<NULL::irt_pattern>>, eligible => <<ARRAY[2, 5]>>, group_id => <<1>>) s;

SELECT irt_learn(tracker, <<NULL::irt_learner>>, <<'q5'::text>>, <<true>>, <<timestamptz '2026-10-01 12:00:00.5+02'>>, <<'s1'::text>>) FROM trackers;
SELECT irt_learn(by_step, NULL, <<5>>, <<false>>, <<100>>), irt_learn(by_step, NULL, <<5>>, <<1>>, <<100.5>>, <<NULL::text>>) FROM trackers;
SELECT irt_learn(tracker, NULL, item, <<0>>, at, skill) FROM trackers, log WHERE step = <<1>>;
SELECT f.* FROM trackers, irt_forecast(tracker, <<(SELECT irt_learn(tracker, NULL, 'q5'::text, 1, timestamptz '2026-10-01 00:00Z') FROM trackers)>>,
                                       <<'q1'::text>>, <<timestamptz '2026-10-02 00:00Z'>>, <<'s1'::text>>) f;
SELECT irt_track(<<(SELECT tracker FROM trackers)>>, item, correct, at, <<NULL::text>>) OVER (ORDER BY at, item) FROM log WHERE student = <<7>>;
SELECT s.* FROM trackers, irt_learning_curves(tracker, <<3>>) s;

SELECT irt_plot_icc(grouped, <<ARRAY['q2', 'q3']>>, group_id => <<'south'::text>>, title => <<'Größe'::text>>, width => <<500>>) FROM fits;
SELECT irt_plot_tcc(model, thetas => <<ARRAY[-1.96, 1.96]>>, sum_scores => <<ARRAY[3]>>) FROM fits;
SELECT irt_plot_contour(explored, factors => <<ARRAY[2, 1]>>, surface => <<'information'::text>>) FROM fits;
SELECT irt_report(model, title => <<'Year 1'::text>>, max_plots => <<1>>) FROM fits;
$calls$, E'\n;'), ';\n+');

DO $$
DECLARE
    call calls;
    value text;
    parameter jsonb;
BEGIN
    FOR call IN TABLE calls LOOP
        call.statement := format('SELECT string_agg(r::text, '' '') FROM (%s) r', call.written);
        EXECUTE regexp_replace(call.statement, '<<|>>', '', 'g') INTO call.expected;
        ASSERT call.expected ~ '\w', 'no result from ' || call.written;
        FOR value IN SELECT (regexp_matches(call.written, '<<(.*?)>>', 'g'))[1] LOOP
            EXECUTE format('SELECT jsonb_build_object(''type'', pg_typeof(v), ''value'', v) FROM (SELECT %s) t (v)', value) INTO parameter;
            call.parameters := call.parameters || parameter;
            call.statement := regexp_replace(call.statement, '<<.*?>>', '$' || jsonb_array_length(call.parameters));
        END LOOP;
        UPDATE calls SET (statement, parameters, expected) = (call.statement, call.parameters, call.expected) WHERE id = call.id;
    END LOOP;
END $$;

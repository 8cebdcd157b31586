-- Scores in half and quarter points give what the same scores give as whole numbers.
CREATE TABLE answers AS
SELECT person, item, response AS whole, response / 2.0 AS half
FROM irt_simulate((SELECT irt_bank(i, irt_gpcm(0.6 + i / 10.0, CASE WHEN i <= 4 THEN ARRAY[-0.5, 0.5] ELSE ARRAY[-1.5, -1, -0.3, 0.3, 1, 1.5] END))
                   FROM generate_series(1, 7) i), 500);
CREATE TABLE collected AS
SELECT irt_responses(person, item, whole) AS wholes, irt_responses(person, item, half) AS halves,
       irt_responses(person, item, whole, 1, person % 2) AS grouped_wholes, irt_responses(person, item, half, 1, person % 2) AS grouped_halves
FROM answers;

-- Any numeric type will do, and the stored forms come back whole.
SELECT halves = (SELECT irt_responses(person, item, half::float4) FROM answers) AS as_float,
       halves::text::irt_data = halves AS data, '{"a": 0.50, "b": -1.25, "c": "0.5", "d": 2.0}'::irt_pattern AS pattern
FROM collected;

SELECT family, max(abs(a.estimate - b.estimate) + abs(a.se - b.se)) < 1e-5 AS same, bool_and(of_halves::text::irt_model = of_halves) AS stored
FROM collected, unnest('{grm, gpcm, rsm, nrm}'::text[]) family, irt_fit(halves, family) of_halves, irt_parameters(of_halves) a
     JOIN LATERAL irt_parameters(irt_fit(wholes, family)) b
       ON (a.item, a.parameter, coalesce(2 * a.category::numeric, -1)) = (b.item, b.parameter, coalesce(b.category::numeric, -1))
GROUP BY family ORDER BY family;

CREATE TABLE models AS SELECT irt_fit(wholes, 'gpcm') AS of_wholes, irt_fit(halves, 'gpcm') AS of_halves FROM collected;
SELECT item, categories, status FROM models, irt_items(of_halves) WHERE item IN ('1', '7');

-- Scoring also takes them as text, and so does the query that scores without the extension.
SELECT irt_scoring_sql(of_halves, 'answers', response_column => 'half') AS query FROM models \gset
SELECT max(abs(a.theta - b.theta) + abs(a.se - b.se)) < 1e-5 AS same, bool_and(a.theta = c.theta) AS as_text, max(abs(a.theta - d.theta)) < 1e-3 AS in_sql
FROM (SELECT person, irt_pattern(item, half) AS halves, irt_pattern(item, whole) AS wholes, irt_pattern(item, half::text) AS texts
      FROM answers GROUP BY person) p JOIN (:query) d USING (person),
     models, irt_score(of_halves, halves) a, irt_score(of_wholes, wholes) b, irt_score(of_halves, texts) c;

-- Points stay in the user's unit.
SELECT abs(irt_inverse_expected(of_halves, 6.5) - irt_inverse_expected(of_wholes, 13)) < 1e-5 AS same FROM models;
SELECT max(abs(2 * a.mean - b.mean) + abs(2 * a.sd - b.sd)) < 1e-12 AS classical
FROM collected, irt_classical(halves) a JOIN LATERAL irt_classical(wholes) b USING (item);
SELECT max(abs(a.p - b.p)) < 1e-4 AS item_fit
FROM collected, models, irt_item_fit(of_halves, halves) a JOIN LATERAL irt_item_fit(of_wholes, wholes) b USING (item);
SELECT max(abs(a.p - b.p)) < 1e-9 AS dif
FROM collected, irt_dif_mh(grouped_halves) a JOIN LATERAL irt_dif_mh(grouped_wholes) b USING (item);
SELECT irt_recode('{"a": 0.5, "b": 0.5, "c": 0.25}'::irt_pattern, key => '{"a": null, "b": 0.5, "c": "0.5"}', reverse => '{a}', scale => '{0, 3}');

-- Categories may be declared in any of the usual ways, and updates and chunks know them.
SELECT irt_grm(1, '{-1, 1}', categories => '{0, 0.5, 1}')::jsonb->'categories' AS constructed,
       irt_fit(data, 'nrm', categories => ARRAY[0, 0.5, 1]) = irt_fit(data, 'nrm', categories => '[0, 0.5, 1]') AS declared
FROM (SELECT irt_responses(person, item, half) AS data FROM answers WHERE item::int <= 4) short;
CREATE TABLE chunks AS SELECT irt_responses(person, item, half) AS data FROM answers GROUP BY person % 3;
SELECT abs((irt_summary(irt_fit_chunks('chunks', 'gpcm'))).loglik - (irt_summary(of_halves)).loglik) < 1e-6 AS chunks,
       (irt_summary(irt_update(of_halves, irt_simulate_data(of_halves, 100)))).n_persons
FROM models;
SELECT DISTINCT response, label FROM models, irt_simulate(of_halves, 100) WHERE item = '1' ORDER BY 1;

SELECT irt_responses(1, 1, 0.3);
SELECT irt_responses(1, 0.5, 1);
SELECT irt_fit(halves) FROM collected;
SELECT irt_fit(halves, 'binomial') FROM collected;
SELECT irt_fit(irt_responses(person, item, half::text), 'grm') FROM answers;
SELECT irt_fit(irt_responses(person, item, CASE WHEN person = 1 THEN 1.5 ELSE whole END), 'grm') FROM answers;
SELECT irt_score(of_halves, '{"1": 0.25}') FROM models;
SELECT irt_sum_scores(of_halves) FROM models;

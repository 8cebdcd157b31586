-- Two grades, one SD apart, take forms of 12 items with 4 in common.
SELECT irt_bank(i, irt_2pl(1 + i % 3 * 0.3, (i - 10) / 8.0 + 0.5)) AS bank FROM generate_series(1, 20) i \gset
CREATE TABLE complete AS
SELECT grade, person + 1000 * grade AS person, item::int, response
FROM generate_series(0, 1) grade, irt_simulate(irt_with_latent(:'bank', grade, 1), 1000, seed => grade + 1);
CREATE VIEW answers AS SELECT * FROM complete WHERE CASE grade WHEN 0 THEN item <= 12 ELSE item > 8 END;
CREATE FUNCTION status(model irt_model) RETURNS text RETURN (SELECT s.status FROM irt_summary(model) s);

-- One population would shrink the growth, so that fit is not ok, and stays so when it is stored.
SELECT irt_fit(irt_responses(person, item, response)) AS pooled FROM answers \gset
SELECT status(:'pooled'), (SELECT count(*) FROM irt_findings(:'pooled') f WHERE f::text LIKE '%unequal_forms%') AS findings;
SET client_min_messages = error;
CREATE TABLE chunks AS SELECT irt_responses(person, item, response) AS data FROM answers GROUP BY grade;
SELECT status(irt_fit_chunks('chunks')) AS a_chunk_for_each_grade;
SELECT status(irt_fit(irt_responses(person, item, response, 1 + person % 3), weights => kind)) AS weighted
FROM answers, unnest('{frequency, sampling}'::text[]) kind GROUP BY kind;
SELECT status(irt_fit(irt_responses(person, item, response), fixed => irt_form(:'bank', '{9, 10, 11, 12}'))) AS new_items_beside_anchors
FROM answers;
SELECT status(irt_fit(irt_responses(person, item, response))) AS each_has_half_of_the_form FROM answers WHERE hashint4(100 * person + item) % 2 = 0;
RESET client_min_messages;

-- An update that brings both forms is misled in the same way, unless it takes them in turn or knows their items.
SELECT irt_fit(irt_simulate_data(irt_form(:'bank', '{9, 10, 11, 12}'), 2000, 3)) AS common, irt_fit(irt_simulate_data(:'bank', 2000, 3)) AS known \gset
SELECT status(irt_update(:'common', irt_responses(person, item, response))) AS at_once,
       status(irt_update(irt_update(:'common', irt_responses(person, item, response) FILTER (WHERE grade = 0)),
                         irt_responses(person, item, response) FILTER (WHERE grade = 1))) AS in_turn,
       status(irt_update(:'known', irt_responses(person, item, response))) AS known
FROM answers;

-- With the grades as groups the growth is right.
SELECT status(m), abs(estimate - 1) < 2 * se AS growth_1
FROM (SELECT irt_fit(irt_responses(person, item, response, 1, grade)) AS m FROM answers) f, irt_latent(m)
WHERE (group_id, parameter) = ('1', 'mean');

-- A gap that the groups explain is measured in their own SD, however wide the reference group is.
SELECT status(irt_fit(irt_responses(person, item, response, 1, form))) AS wide_reference
FROM (VALUES (1, 0, 9), (2, 0, 1), (3, 0.8, 1)) f (form, mean, variance),
     LATERAL (SELECT irt_bank(i, irt_2pl(1.2, sin(i))) AS bank FROM generate_series(8 * form, 8 * form + 15) i) b,
     irt_simulate(irt_with_latent(bank, mean, variance), 2000, form, first_person => 10000 * form);

-- One population is right if no item is estimated, if forms are dealt at random, or if the common items choose them.
SELECT status(irt_fit(irt_responses(person, item, response), fixed => :'bank')) AS all_fixed,
       status(irt_fit(irt_responses(person, item, response), equivalent_groups => true)) AS vouched_for
FROM answers;
SELECT status(irt_fit(irt_responses(person, item, response) FILTER (WHERE CASE person % 2 WHEN 0 THEN item <= 12 ELSE item > 8 END))) AS dealt,
       status(irt_fit(irt_responses(person, item, response) FILTER (WHERE CASE WHEN common < 3 THEN item <= 12 ELSE item > 8 END))) AS routed
FROM (SELECT *, sum(response) FILTER (WHERE item BETWEEN 9 AND 12) OVER (PARTITION BY person) AS common FROM complete) scored;

-- Routes as groups would bias the slopes of the common items.
SELECT irt_fit(irt_responses(person, item, response, 1, common < 3) FILTER (WHERE CASE WHEN common < 3 THEN item <= 12 ELSE item > 8 END),
               'rasch') IS NOT NULL AS fitted
FROM (SELECT *, sum(response) FILTER (WHERE item BETWEEN 9 AND 12) OVER (PARTITION BY person) AS common FROM complete) scored;

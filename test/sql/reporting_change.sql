-- Change between occasions. test/calibration/change.sql checks its limits, and test/reference/constraints.sql its values.
\set VERBOSITY terse
CREATE TABLE answers AS
SELECT person, chr(97 + t) || j AS item, person % 2 AS arm,
       (('x' || substr(md5(concat(person, ':', t, j)), 1, 4))::bit(16)::int / 65536.0
        < 1 / (1 + exp(j % 3 - 1 - 2 * sin(person) - t * (0.3 + 0.4 * (person % 2)) - sin(person * (t + 2)))))::int AS response
FROM generate_series(1, 400) person, generate_series(0, 2) t, generate_series(1, 6) j;
CREATE FUNCTION fit(n int, more jsonb) RETURNS irt_model
RETURN (SELECT irt_fit(irt_responses(person, item, response, 1, arm), 'rasch',
            factors => (SELECT jsonb_object_agg('t' || t, ARRAY(SELECT chr(96 + t) || j FROM generate_series(1, 6) j))
                        FROM generate_series(1, n) t),
            constraints => more || (SELECT jsonb_agg(jsonb_build_object('rule', 'equal', 'items',
                                                         ARRAY(SELECT chr(96 + t) || j FROM generate_series(1, n) t)))
                                    FROM generate_series(1, 6) j))
        FROM answers WHERE item < chr(97 + n));
CREATE TABLE models AS
SELECT fit(2, '[{"rule": "free", "parameter": "mean", "factors": ["t2"]}]') AS two,
       fit(3, '[{"rule": "free", "parameter": "mean", "factors": ["t2", "t3"]}]') AS three,
       fit(3, '[{"rule": "fix", "parameter": "mean", "factors": ["t2"], "groups": [0], "value": 0},
                {"rule": "free", "parameter": "mean", "factors": ["t1", "t3"]}]') AS from_second;

-- The error of a change between two free means is that of the later one in a model that fixes the earlier.
SELECT abs(change - estimate) < 0.005 AS same_change, abs(c.se / l.se - 1) < 0.01 AS same_se
FROM models, irt_mean_change(three, 't2', 't3') c JOIN irt_latent(from_second) l USING (group_id)
WHERE group_id = '0' AND parameter = 'mean' AND factor = 't3';
SELECT group_id, first_factor, second_factor, round(change::numeric, 1) AS change, two::text::irt_model = two AS stored
FROM models, irt_mean_change(two);

-- It follows a rescaling of both factors, and has no meaning after that of one.
SELECT bool_and(abs(b.change / a.change - 15) + abs(b.se / a.se - 15) + abs(b.sd / a.sd - 15) < 1e-9) AS rescaled
FROM models, irt_mean_change(two) a
JOIN irt_mean_change(irt_rescale(irt_rescale(two, 15, 100, factor => 't1'), 15, 100, factor => 't2')) b USING (group_id);
SELECT irt_mean_change(irt_rescale(two, 15, 100, factor => 't1')) FROM models;

-- A person's change is the difference of the scores, with their covariance in its error. That of an EAP has the group's too.
SELECT method, abs(c.change - (b.theta - a.theta)) < 1e-12 AS difference,
       round((c.se / sqrt(a.se ^ 2 + b.se ^ 2 - 2 * a.covariance[2]))::numeric, 2) AS error_ratio, c.status
FROM models, irt_to_pattern('{"a1": 1, "a2": 0, "a3": 0, "b1": 1, "b2": 0, "b3": 1}'::jsonb) p, unnest(ARRAY['eap', 'ml']) method,
     irt_change(two, p, method => method, group_id => 1) c, irt_score(two, p, method, 1) a, irt_score(two, p, method, 1) b
WHERE a.factor = 't1' AND b.factor = 't2';
-- That is Prasad and Rao's mean squared error.
SELECT abs(c.se / sqrt(posterior + share ^ 2 * (m.se ^ 2 + 2 * (two::jsonb -> 'change_se' ->> 6)::float8 ^ 4 * (1 - share) / m.sd ^ 2)) - 1) < 0.001 AS by_formula
FROM models, irt_to_pattern('{"a1": 1, "a2": 0, "a3": 0, "b1": 1, "b2": 0, "b3": 1}'::jsonb) p, irt_change(two, p, group_id => 1) c,
     irt_mean_change(two) m, irt_score(two, p, 'eap', 1) a, irt_score(two, p, 'eap', 1) b,
     LATERAL (SELECT a.se ^ 2 + b.se ^ 2 - 2 * a.covariance[2]) v (posterior), LATERAL (SELECT posterior / m.sd ^ 2) s (share)
WHERE a.factor = 't1' AND b.factor = 't2' AND m.group_id = '1';
SELECT c.* FROM models, irt_change(two, irt_to_pattern('{"a1": 1, "b1": 1}'::jsonb), method => 'ml') c;
SELECT c.* FROM models, irt_change(two, NULL, group_id => 0) c;
SELECT * FROM irt_change(NULL, NULL);
SELECT * FROM irt_change('{"failed": "too few persons"}', '{"a1": 1}', on_invalid => 'null');
SELECT * FROM irt_change('{"failed": "too few persons"}', '{"a1": 1}');

-- With 10 clusters the limits of a mean change are Student's, on 9 degrees of freedom: 2.2622.
SELECT round(((upper - change) / se)::numeric, 4) AS t
FROM irt_mean_change((SELECT irt_fit(irt_responses(person, item, response, 1, NULL, NULL, person % 10), 'rasch',
        factors => '{"t1": ["a1", "a2", "a3"], "t2": ["b1", "b2", "b3"]}',
        constraints => '[{"rule": "equal", "items": ["a1", "b1"]}, {"rule": "free", "parameter": "mean", "factors": ["t2"]}]')
    FROM answers WHERE item ~ '[ab][123]'));

-- The covariates are sampled too. So a copy of each person within the cluster adds nothing, and weighted persons are clusters of one.
CREATE TABLE regressed AS
SELECT name, irt_fit(irt_responses(person + 1000 * copy, item, response, 1 + person % 7 * (person % 3), NULL, ARRAY[sin(person * 2) - sin(person * 3)], cluster),
                     'rasch', weights => 'sampling', factors => '{"t1": ["a1", "a2", "a3", "a4"], "t2": ["b1", "b2", "b3", "b4"]}',
                     constraints => '[{"rule": "equal", "items": ["a1", "b1"]}, {"rule": "equal", "items": ["a2", "b2"]},
                                      {"rule": "free", "parameter": "mean", "factors": ["t2"]}]') AS model
FROM answers, LATERAL (VALUES ('weighted', 0, NULL), ('clustered', 0, person), ('copied', 0, person), ('copied', 1, person)) v (name, copy, cluster)
WHERE item ~ '[ab][1-4]' GROUP BY name;
SELECT name, abs(se / min(se) FILTER (WHERE name = 'clustered') OVER () - 1) < 0.003 AS same_se FROM regressed, irt_mean_change(model) ORDER BY name;

SELECT irt_mean_change(three) FROM models;
SELECT irt_mean_change(three, 't1', 't4') FROM models;
SELECT irt_mean_change(two, 't1', 't1') FROM models;
SELECT irt_mean_change(fit(2, '[]'));
SELECT irt_mean_change(irt_fit(irt_responses(person, item, response))) FROM answers;

-- on_error => 'status': a fit that fails gives a model that says why.
CREATE TABLE answers AS
SELECT skill, person, item, CASE WHEN skill = 'constant' THEN 1 WHEN skill = 'stray' AND person = 1 THEN 9 ELSE response::int END AS response
FROM unnest('{fine, constant, stray}'::text[]) skill,
     irt_simulate((SELECT irt_bank(i, irt_2pl(1.5, i / 3.0 - 1)) FROM generate_series(1, 5) i), 300, seed => 1);
CREATE TABLE models AS SELECT skill, irt_fit(irt_responses(person, item, response), on_error => 'status') AS model FROM answers GROUP BY 1;
SELECT skill, status, converged, message FROM models, irt_summary(model) ORDER BY 1;

-- Scores are invalid where the call allows it, as they are under a model that did not converge.
SELECT skill, theta IS NULL AS no_theta, n_skipped, status FROM models, irt_score(model, '{"1": 1, "2": 0}', on_invalid => 'null') ORDER BY 1;
SELECT theta, status FROM irt_score((SELECT irt_fit(irt_responses(person, item, response), max_iterations => 1) FROM answers WHERE skill = 'fine'),
                                    '{"1": 1}', on_invalid => 'null');
CREATE VIEW failed AS SELECT model FROM models WHERE skill = 'stray';
SELECT p.* FROM failed, irt_predict(model, '{"1": 1}', '{2}', on_invalid => 'null') p;
SELECT l.* FROM failed, irt_levels(model, '{"1": 1}', '{0}', on_invalid => 'null') l;
SELECT v.* FROM failed, irt_plausible_values(model, '{"1": 1}', 1, 1, on_invalid => 'null') v;
-- A failure is a finding, so it does not end a query over every model.
SELECT severity, kind, message FROM failed, irt_findings(model);
SELECT irt_score(model, '{"1": 1}') FROM failed;
SELECT irt_items(model) FROM failed;
SELECT irt_rescale(model, 2, 0) FROM failed;

-- It is stored as any model is.
SELECT model, model::text::irt_model = model AND model::jsonb::irt_model = model AS reads_back
FROM failed;
SELECT '{"failed": ""}'::irt_model;
SELECT '{"failed": "why", "items": []}'::irt_model;

-- What builds on it fails likewise, but a start is not needed.
SELECT way, status
FROM failed, (SELECT irt_responses(person, item, response) AS data FROM answers WHERE skill = 'fine') d,
     LATERAL (VALUES ('update', irt_update(model, data, on_error => 'status')), ('fixed', irt_fit(data, fixed => model, on_error => 'status')),
                     ('start', irt_fit(data, start => model))) v (way, later), irt_summary(later);
CREATE TABLE chunks AS SELECT irt_responses(person, item, response) AS data FROM answers WHERE skill = 'constant' GROUP BY person % 2;
SELECT status, message FROM irt_summary(irt_fit_chunks('chunks', on_error => 'status'));

-- A misspelt option, a lack of memory and a cancel are still errors.
SELECT irt_fit(data, '2lp', on_error => 'status') FROM chunks;
SELECT irt_fit(data, on_error => 'ignore') FROM chunks;
CREATE TABLE large AS SELECT irt_simulate_data(irt_bank(i, irt_2pl(1, 0)), 2000, seed => 1) AS data FROM generate_series(1, 1000) i;
SET irt.max_memory = '1MB';
SELECT irt_fit(data, on_error => 'status') FROM large;
RESET irt.max_memory;
SET statement_timeout = '20ms';
SELECT irt_fit(data, '3pl', on_error => 'status') FROM large;

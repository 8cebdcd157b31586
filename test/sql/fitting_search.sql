-- Designs and covariates on which a search may stop short, or on a low peak.
SET jit = off;
CREATE FUNCTION r(x float8, digits int DEFAULT 3) RETURNS numeric RETURN round(x::numeric, digits);
CREATE FUNCTION loglik(model irt_model) RETURNS float8 RETURN (SELECT loglik FROM irt_summary(model) WHERE converged);

-- Ten booklets in a ring, whose later half is reversed. The fit from chunks finds the same maximum.
CREATE TABLE ring AS
SELECT person, item::int, response, CASE WHEN item::int >= 20 THEN 1 - response ELSE response END AS recoded
FROM irt_simulate((SELECT irt_bank(i, irt_2pl(1.5, sin(i))) FROM generate_series(0, 39) i), 4000)
WHERE (item::int / 4 - person % 10 + 10) % 10 < 2;
CREATE TABLE ring_chunks AS SELECT irt_responses(person, item, recoded) AS data FROM ring GROUP BY person % 10;
SELECT r(loglik(irt_fit(irt_responses(person, item, response))), 2) AS plain,
       r(loglik(irt_fit(irt_responses(person, item, recoded))), 2) AS reversed,
       r(loglik(irt_fit_chunks('ring_chunks')), 2) AS from_chunks FROM ring;
-- Fixed items say which way the trait points, even against most of the others.
SELECT count(*) FILTER (WHERE discrimination < 0) AS negative
FROM irt_items((SELECT irt_fit(irt_responses(person, item, CASE WHEN item > 3 THEN 1 - response ELSE response END),
                               fixed => (SELECT irt_bank(i, irt_2pl(1.5, sin(i))) FROM generate_series(0, 3) i)) FROM ring));
-- Two factors.
SELECT abs(loglik(irt_fit(irt_responses(person, item, response), factors => factors, se => 'none'))
           - loglik(irt_fit(irt_responses(person, item, recoded), factors => factors, se => 'none'))) < 0.05 AS same
FROM ring, (SELECT jsonb_object_agg('f' || f, ARRAY(SELECT generate_series(f, 39, 2))) AS factors FROM generate_series(0, 1) f) f
GROUP BY factors;

-- Under any letters, a nominal trait points the way of the most-chosen options, or of the ordered items if there are any.
CREATE TABLE options AS
SELECT person, item::int, theta, CASE response WHEN 1 THEN 0 ELSE 1 + abs(hashint4(person * 20 + item::int)) % 3 END AS choice
FROM irt_simulate((SELECT irt_bank(i, irt_2pl(1.5, sin(i) / 2)) FROM generate_series(1, 12) i), 1000);
CREATE FUNCTION agreement(shuffle int, item_models jsonb) RETURNS numeric
BEGIN ATOMIC
    WITH coded AS (SELECT person, item, theta, CASE WHEN item_models ? item::text THEN sign(choice)::text
                                                    ELSE left(md5(concat(shuffle, item, choice)), 3) END AS code FROM options)
    SELECT sign(corr(s.theta, p.theta))::numeric
    FROM (SELECT irt_fit(irt_responses(person, item, code), 'nrm', item_models, se => 'none') AS model FROM coded) f,
         (SELECT theta, irt_pattern(item, code) AS pattern FROM coded GROUP BY person, theta) p, irt_score(model, pattern) s;
END;
SELECT array_agg(agreement(shuffle, NULL)) AS by_commonest, array_agg(agreement(shuffle, '{"1": "2pl"}')) AS by_item_counting_errors
FROM generate_series(1, 4) shuffle;

-- Chains of 48 forms with a group for each: level, and rising by 12 SDs from the first to the last.
SELECT step, status, iterations <= 40 AS quickly
FROM unnest('{0,0.25}'::float8[]) step,
     irt_summary((SELECT irt_fit(irt_responses(person, item, response, 1, g), se => 'none')
                  FROM generate_series(0, 47) g,
                       LATERAL (SELECT irt_bank(i, irt_2pl(1.2 + 0.4 * sin(7 * i), 1.5 * sin(i * i) + step * i / 15)) AS form
                                FROM generate_series(g * 15 + 1, g * 15 + 20) i) f,
                       irt_simulate(irt_with_latent(form, step * g, 1), 300, first_person => g * 300 + 1)));

-- Fifty groups of three: a fit that starts from the result stays there.
SELECT abs(loglik(irt_fit(data, start => model)) - loglik(model)) < 0.001 AS stays
FROM (SELECT data, irt_fit(data) AS model
      FROM (SELECT irt_responses(person, item, response, 1, person % 50) AS data
            FROM irt_simulate((SELECT irt_bank(i, irt_2pl(1.2, sin(i))) FROM generate_series(1, 12) i), 150)) d OFFSET 0) f;

-- A wild covariate value of a person who got everything right says nothing, so the fit is that of the others.
CREATE TABLE persons AS SELECT person, sqrt(2) * sin(person * person) AS x FROM generate_series(1, 1000) person;
CREATE TABLE answers AS
SELECT person, x, item, response, sum(response) OVER (PARTITION BY person) AS score
FROM persons, irt_simulate_at((SELECT irt_bank(i, irt_2pl(1.2, 1.5 * sin(i * i))) FROM generate_series(1, 12) i),
                              0.5 * x + 1.4 * sin(person), person);
CREATE FUNCTION weight(model irt_model, OUT estimate float8, OUT se float8)
BEGIN ATOMIC SELECT estimate, se FROM irt_latent(model) WHERE parameter = 'weight'; END;
SELECT min(person) FILTER (WHERE score = 12) AS best, min(person) FILTER (WHERE score = 6) AS middling FROM answers \gset
SELECT irt_fit(irt_responses(person, item, response, 1, NULL, ARRAY[x])) AS others FROM answers WHERE person <> :best \gset
SELECT code, s.status, abs(s.loglik - loglik(:'others')) < 0.001 AS same_loglik,
       abs(w.estimate - o.estimate) < 1e-4 AS same_weight, abs(w.se / o.se - 1) < 0.001 AS same_se
FROM (SELECT code, irt_fit(irt_responses(person, item, response, 1, NULL, ARRAY[CASE person WHEN :best THEN code ELSE x END])) AS model
      FROM answers, unnest('{99,9999,999999}'::float8[]) code GROUP BY code) f, irt_summary(f.model) s, weight(f.model) w, weight(:'others') o
ORDER BY 1;
CREATE TABLE wild_chunks AS
SELECT irt_responses(person, item, response, 1, NULL, ARRAY[CASE person WHEN :best THEN 999999 ELSE x END]) AS data FROM answers GROUP BY person % 3;
SELECT abs(w.estimate - o.estimate) < 1e-4 AS same_from_chunks FROM weight(irt_fit_chunks('wild_chunks')) w, weight(:'others') o;
-- On a middling person it forces the weight to about 0: the fit is that of no covariate, with one person's mean free.
SELECT converged, abs(w.estimate * 999999) < 1 AS near_the_mean,
       s.loglik - (SELECT loglik(irt_fit(irt_responses(person, item, response))) FROM answers) BETWEEN 0 AND 1 AS as_without
FROM (SELECT irt_fit(irt_responses(person, item, response, 1, NULL, ARRAY[CASE person WHEN :middling THEN 999999 ELSE x END])) AS model
      FROM answers) f, irt_summary(f.model) s, weight(f.model) w;

-- An income. Past 60 everybody gets everything right, so capping it there changes nothing.
SELECT count(*) FILTER (WHERE converged) AS converged, max(estimate) - min(estimate) < 1e-4 AS same, abs(avg(estimate) - 0.2) < 3 * max(se) AS recovered
FROM (SELECT irt_fit(irt_responses(person, item, response, 1, NULL, ARRAY[least(income, cap)])) AS model
      FROM (SELECT person, 500.0 / person AS income FROM generate_series(1, 1000) person) p, unnest('{60,Infinity}'::float8[]) cap,
           irt_simulate_at((SELECT irt_bank(i, irt_2pl(1.2, 1.5 * sin(i * i))) FROM generate_series(1, 12) i), 0.2 * income + sqrt(2) * sin(person), person)
      GROUP BY cap) f, irt_summary(f.model), weight(f.model);

-- A model remembers why its fit did not converge, and the hint names that cause.
SELECT irt_fit(irt_responses(person, item, response), max_iterations => 1) AS early FROM answers \gset
SELECT :'early'::irt_model::text::jsonb #>> '{fit,stopped_by}' AS stopped_by, :'others'::jsonb -> 'fit' ? 'stopped_by' AS if_converged;
SELECT irt_score(jsonb_set(:'early', '{fit,stopped_by}', '"stall"')::text::irt_model, '{"1": 1}');
SELECT irt_score(jsonb_set(:'early', '{fit,stopped_by}', '"integration_error"')::text::irt_model, '{"1": 1}');

-- Long tests of uneven lengths are read side by side. That is so in one chunk here, and not in the whole with its short tests.
CREATE TABLE uneven AS
SELECT person, item, response, 1 + person % 3 AS weight
FROM irt_simulate((SELECT irt_bank(i, irt_2pl(1.2 + 0.4 * sin(7 * i), sin(i * i))) FROM generate_series(1, 1500) i), 250)
WHERE (item::int + 37 * person) % 1500 < CASE WHEN person > 150 THEN 30 WHEN person % 50 = 0 THEN 3 ELSE 1500 - 4 * person END;
CREATE TABLE uneven_chunks AS SELECT irt_responses(person, item, response, weight) AS data FROM uneven GROUP BY person > 150;
SELECT count(*), max(abs(a.estimate - b.estimate)) < 1e-6 AS same
FROM irt_parameters(irt_fit_chunks('uneven_chunks', weights => 'frequency', se => 'none')) a
JOIN irt_parameters((SELECT irt_fit(irt_responses(person, item, response, weight), weights => 'frequency', se => 'none') FROM uneven)) b
USING (item, parameter)
WHERE parameter IN ('slope', 'intercept');

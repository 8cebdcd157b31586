-- Scores from known parameters.
CREATE FUNCTION r(x float8) RETURNS numeric RETURN round(x::numeric, 4);
-- '1.0' is q1 right, no answer to q2, and q3 wrong.
CREATE FUNCTION pattern(answers text) RETURNS irt_pattern
RETURN (SELECT irt_pattern('q' || i, nullif(substr(answers, i, 1), '.')) FROM generate_series(1, length(answers)) i);
CREATE FUNCTION bank(VARIADIC items irt_item[]) RETURNS irt_model
RETURN (SELECT irt_bank('q' || i, items[i]) FROM generate_subscripts(items, 1) i);
CREATE TABLE methods AS SELECT unnest('{eap, map, ml, wle}'::text[]) AS method;
SELECT bank(irt_2pl(1, -1), irt_2pl(1, 0), irt_2pl(1, 1)) AS bank \gset

-- Every method. EAP is 0.315435 with SD 0.795630.
SELECT answers, method, factor, r(theta) AS theta, r(se) AS se, n_items, n_skipped, status, r(covariance[1]) AS variance
FROM unnest('{110, 111, 0.., ...}'::text[]) answers, methods, irt_score(:'bank', pattern(answers), method)
ORDER BY 1, 2;
SELECT theta, n_items, status FROM irt_score(:'bank', NULL, 'WLE');

-- More wrong answers to hard items always score lower: -0.1371, -0.2121, -0.2549.
SELECT answers, r(eap.theta) AS eap, ml.theta AS ml, ml.status
FROM unnest('{0.., 00., 000}'::text[]) answers, bank(irt_2pl(1, 2), irt_2pl(1, 2.5), irt_2pl(1, 3)) model,
     irt_score(model, pattern(answers)) eap, irt_score(model, pattern(answers), 'ml') ml;

-- 5,000 equal items, half right: no underflow, and an SD of 0.0283.
SELECT method, r(theta) AS theta, r(se) AS se, n_items
FROM (SELECT irt_bank(i, irt_2pl(1, 0)) AS model, irt_pattern(i, i % 2) AS pattern FROM generate_series(1, 5000) i) t,
     methods, irt_score(model, pattern, method);

-- Far from the prior, a right answer tilts N(0, 1) by its slope, and Warm's estimate is b + log(3) / a.
SELECT a, b, method, r(theta) AS theta, status
FROM (VALUES (50, 100), (-2, -1000), (0, 0)) v (a, b), methods, irt_score(bank(irt_2pl(a, b)), pattern('1'), method)
ORDER BY 1, 3;
SELECT r(theta) AS theta, r(se) AS se FROM irt_score(irt_with_latent(:'bank', 500, 4), pattern('100'));

-- Between steep items far apart the likelihood is level, and ML lies in the middle.
SELECT method, r(theta) AS theta, status
FROM methods, irt_score(bank(irt_2pl(50, -19), irt_2pl(50, 21)), pattern('10'), method) WHERE method <> 'wle';

-- A very steep item cuts the prior in half: the mean is 0.79788 and the SD 0.60281.
SELECT a, round(theta::numeric, 3) AS theta, round(se::numeric, 3) AS se, status
FROM unnest('{500, 1e6}'::float8[]) a, irt_score(bank(irt_2pl(a, 0)), pattern('1'));

-- A higher answer never scores lower, whatever the codes; labels score too.
SELECT code, r(theta) AS theta
FROM unnest('{10, 20, 40, 50}'::int[]) code,
     irt_score(bank(irt_grm(1.5, '{-1, 0, 1}', categories => ARRAY[10, 20, 40, 50])), jsonb_build_object('q1', code)::irt_pattern);
SELECT label, r(theta) AS theta
FROM unnest('{A, B, C}'::text[]) label,
     irt_score(bank(irt_nrm('{0, 1, -1}', '{0, 0, 0}', categories => '{A, B, C}')), pattern(label));

-- The same bits alone, in a batch, and from shuffled rows.
CREATE TABLE form AS
SELECT irt_bank(i, irt_3pl(0.5 + i % 4 * 0.5, i / 10.0 - 2, 0.2)) AS model FROM generate_series(1, 40) i;
CREATE TABLE answers AS
SELECT person, item, (abs(hashint4(person * 100 + item)) % 300 < person)::int AS response
FROM generate_series(1, 300) person, generate_series(1, 40) item WHERE (person + item) % 7 > 0;
CREATE TABLE alone AS
SELECT method, s.* FROM form, methods,
     irt_score(model, (SELECT irt_pattern(item, response) FROM answers WHERE person = 200), method) s;
SELECT method, (s.theta, s.se) = (alone.theta, alone.se) AS same
FROM (SELECT person, method, s.*
      FROM (SELECT person, irt_pattern(item::text, response ORDER BY hashint4(item)) AS pattern FROM answers GROUP BY 1) p,
           form, methods, irt_score(model, pattern, method) s OFFSET 0) s
JOIN alone USING (method) WHERE person = 200 ORDER BY 1;

-- A wide table's column order does not matter.
SELECT r(theta) AS theta FROM (SELECT 0 AS q3, 1 AS q1, 1 AS q2) wide, irt_score(:'bank', irt_to_pattern(wide));

-- Invalid answers.
SELECT * FROM irt_score(:'bank', pattern('1101'));
SELECT * FROM irt_score(:'bank', pattern('190'));
SELECT answers, on_invalid, r(theta) AS theta, n_items, n_skipped, status
FROM unnest('{1101, 99., 110}'::text[]) answers, unnest(ARRAY['skip', 'null']) on_invalid,
     irt_score(:'bank', pattern(answers), on_invalid => on_invalid)
ORDER BY 1, 2;

-- An item that the fit set aside is skipped and counted.
SELECT r(theta) AS theta, n_items, n_skipped, status
FROM irt_score((:'bank'::jsonb || '{"constant": [{"item": "q4", "family": "2pl", "n": 9}]}')::irt_model, pattern('1101'));

-- Groups: the second has a mean of 1, and finds q2 easier. Only group 1 took q3.
SELECT '{"version": 1, "groups": [1, 2], "reference_group": 1, "latent": {"means": [[0], [1]], "covariances": [[[1]], [[1]]]},
         "items": [{"item": "q1", "family": "2pl", "slopes": [1], "intercepts": [0]},
                   {"item": "q2", "group": 1, "family": "2pl", "slopes": [1], "intercepts": [0]},
                   {"item": "q2", "group": 2, "family": "2pl", "slopes": [1], "intercepts": [2]},
                   {"item": "q3", "group": 1, "family": "2pl", "slopes": [1], "intercepts": [0]}]}' AS grouped \gset
SELECT g, method, r(theta) AS theta
FROM generate_series(1, 2) g, methods, irt_score(:'grouped', pattern('10'), method, group_id => g) ORDER BY 1, 2;
SELECT r(theta) AS theta FROM irt_score(:'grouped', pattern('10'), 'ml', group_id => '2');
SELECT r(theta) AS theta FROM irt_score(:'grouped', pattern('1'), 'wle');
SELECT * FROM irt_score(:'grouped', pattern('1'));
SELECT * FROM irt_score(:'grouped', pattern('10'), 'wle');
SELECT * FROM irt_score(:'grouped', pattern('10'), group_id => 3);
SELECT * FROM irt_score(:'grouped', pattern('101'), group_id => 2);
SELECT g, n_items, n_skipped, status
FROM unnest('{2, 3, NULL}'::int[]) g, irt_score(:'grouped', pattern('101'), group_id => g, on_invalid => 'skip');

-- Covariates move the prior mean: here to 0.5 * 2 - 1 * 1 = 0.
SELECT :'bank'::jsonb || '{"latent": {"means": [[0]], "covariances": [[[1]]], "weights": [[0.5, -1]]},
                           "population": {"means": [[0]], "covariances": [[[2]]]}}' AS regression \gset
SELECT r(theta) AS theta FROM irt_score(:'regression', pattern('110'), covariates => '{2, 1}');
SELECT r(theta) AS theta FROM irt_score(:'regression', pattern('110'), 'ml');
SELECT status FROM irt_score(:'regression', pattern('110'), covariates => '{2, NULL}', on_invalid => 'null');
SELECT * FROM irt_score(:'regression', pattern('110'));
SELECT * FROM irt_score(:'regression', pattern('110'), covariates => '{2}');
SELECT * FROM irt_score(:'regression', pattern('110'), covariates => '{2, NaN}');
SELECT * FROM irt_score(:'regression', pattern('110'), covariates => '{1e300, 0}');

-- A fit that did not converge must be accepted first.
SELECT :'bank'::jsonb || '{"fit": {"converged": false, "iterations": 2, "n_persons": 9, "n_responses": 27, "n_parameters": 6,
    "loglik": -15, "log_prior": 0, "weights": "none", "priors": {}, "se_method": "none", "integration": "grid",
    "n_nodes": 32, "integration_error": 0, "data_digest": "0000000000000000"}}' AS unfinished \gset
SELECT status FROM irt_score(:'unfinished', pattern('110'));
SELECT status FROM irt_score(irt_accept(:'unfinished'), pattern('110'));

-- Bad options.
SELECT * FROM irt_score(:'bank', pattern('110'), 'mode');
SELECT * FROM irt_score(:'bank', pattern('110'), on_invalid => 'ignore');
SELECT * FROM irt_score(NULL, pattern('110'));

-- Likelihoods: 0.3879017 and 0.5091; then 0.00156352 twice.
SELECT theta, round(irt_likelihood(model, pattern('110'), theta)::numeric, 7) AS likelihood,
       r(irt_log_likelihood(model, pattern('110'), ARRAY[theta])) AS log
FROM bank(irt_rasch(-2), irt_rasch(0), irt_rasch(2)) model, unnest('{0, 1, Infinity}'::float8[]) theta;
SELECT answers, round(irt_likelihood(model, pattern(answers), 2)::numeric, 8) AS likelihood
FROM bank(irt_2pl(0.5, 0), irt_2pl(1, 0), irt_2pl(2, 0), irt_2pl(3, 0)) model, unnest('{1001, 1110}'::text[]) answers;
SELECT r(irt_likelihood(bank(irt_3pl(1, 0, 0.2)), pattern('1'), '-Infinity'::float8)) AS guessing,
       irt_likelihood(:'bank', pattern('1'), NULL::float8) AS of_null,
       r(irt_likelihood(:'grouped', pattern('.1'), -2, group_id => 2)) AS of_group;
SELECT irt_likelihood(:'bank', pattern('110'), 'NaN'::float8);
SELECT irt_likelihood(:'bank', pattern('110'), ARRAY[0, 1]);

-- Two independent factors, and one answer on the first: the second keeps mean 0 and SD 1.
SELECT bank(irt_2pl(ARRAY[1, 0], 0), irt_2pl(ARRAY[1, 0], 0), irt_2pl(ARRAY[0, 1], 0), irt_2pl(ARRAY[0, 1], 0),
            irt_2pl(ARRAY[1, 1], 0), irt_2pl(ARRAY[1, 1], 0)) AS two \gset
SELECT factor, r(theta) AS theta, r(se) AS se, status FROM irt_score(:'two', pattern('1'), 'map');
-- With a correlation of 0.5, it gets half the first one's score.
SELECT factor, r(theta) AS theta, r(covariance[1]) AS with_1, r(covariance[2]) AS with_2
FROM irt_score(irt_with_latent(:'two', ARRAY[0, 0], ARRAY[[1, 0.5], [0.5, 1]]), pattern('1'), 'map');
-- ML gives each factor its own status.
SELECT answers, factor, r(theta) AS theta, r(se) AS se, status
FROM unnest('{1010.., 1000.., 10...., 101010, 10..10, 10..11, 11..10, ....10}'::text[]) answers,
     irt_score(:'two', pattern(answers), 'ml');
SELECT * FROM irt_score(:'two', pattern('1'), 'wle');
-- Items too steep to integrate over still give a standard error, and say that it is imprecise.
SELECT factor, se >= 0 AS has_se, status
FROM irt_score((SELECT irt_bank(i, irt_grm(ARRAY[1, 0, -1e6], ARRAY[1e6, -1])) FROM generate_series(1, 6) i),
               irt_to_pattern(ARRAY[1, 2, 3, 4, 5, 6], ARRAY[2, 1, 1, 1, 0, 1]));

-- Keys of every stored length, some of which begin like others, and codes on both sides of one byte.
CREATE TABLE keyed AS
SELECT key, i, irt_2pl(1 + i / 20.0, sin(i)) AS item
FROM unnest('{-3,0,31,32,5000,900000000000,900000000000000,a,ab,abc,abcdef,abcdefg,abcdefgh,b,c,d,e,f}'::text[]) WITH ORDINALITY k (key, i);
SELECT count(*) AS cases, max(abs(named.theta - numbered.theta)) < 1e-12 AS same
FROM unnest(ARRAY[0, 31, -1]) low, generate_series(0, 18) left_out,
     LATERAL (SELECT irt_bank(key, irt_2pl(1 + i / 20.0, sin(i), categories => ARRAY[low, low + 1])) AS model,
                     irt_pattern(key, low + i % 3 % 2) FILTER (WHERE i <> left_out) AS pattern,
                     irt_bank(i, item) AS plain_model, irt_pattern(i, i % 3 % 2) FILTER (WHERE i <> left_out) AS plain_pattern FROM keyed) p,
     irt_score(model, pattern) named, irt_score(plain_model, plain_pattern) numbered;

-- A key that differs from the model's only in case is pointed out.
SELECT irt_score(irt_bank('Q1'::text, irt_rasch(0)), '{"q1": 1}');

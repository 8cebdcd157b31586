-- The default priors come from the data, and no estimate that the data do not support is ok.
SET max_parallel_workers_per_gather = 0;
SET jit = off;
CREATE FUNCTION bank(n int, guessing float8 DEFAULT 0) RETURNS irt_model
RETURN (SELECT irt_bank(i, CASE guessing WHEN 0 THEN irt_2pl(1.3 + 0.5 * sin(7 * i), 1.5 * sin(i::float8 * i))
                                         ELSE irt_3pl(1.3 + 0.5 * sin(7 * i), 1.5 * sin(i::float8 * i), guessing) END)
        FROM generate_series(1, n) i);

-- A well-answered test has no prior.
SELECT irt_simulate_data(bank(10), 100) AS hundred \gset
SELECT array_agg(d.estimate) = array_agg(p.estimate) AS maximum_likelihood
FROM irt_parameters(irt_fit(:'hundred')) d JOIN irt_parameters(irt_fit(:'hundred', priors => '{}')) p USING (item, parameter);

-- New items beside it are pooled, one that three persons all passed too, and the others keep their values.
CREATE TABLE dense AS SELECT person, item, response FROM irt_simulate(bank(20), 1000);
SELECT irt_fit(irt_responses(person, item, response)) AS old FROM dense \gset
SELECT irt_fit(irt_responses(person, item, response)) AS joined
FROM (TABLE dense UNION ALL VALUES (1, 'new', 1), (2, 'new', 1), (3, 'new', 1)) a \gset
SELECT status, discrimination BETWEEN 1 AND 1.6 AS like_the_bank, difficulty BETWEEN -3 AND -0.3 AS easy,
       difficulty_se BETWEEN 0.5 AND 1.5 AS uncertain
FROM irt_items(:'joined') WHERE item = 'new';
SELECT max(abs(j.estimate - o.estimate) / o.se) < 0.05 AS unmoved
FROM irt_parameters(:'joined') j JOIN irt_parameters(:'old') o USING (item, parameter);

-- Guessing is centred on the test's own level, and the model shows its prior.
SELECT level, abs(avg(guessing) - level) < 0.05 AS guessing, abs(avg(difficulty - 1.5 * sin(item::float8 ^ 2))) < 0.2 AS difficulty,
       abs(min(((shapes ->> 0)::float8 - 1) / ((shapes ->> 0)::float8 + (shapes ->> 1)::float8 - 2)) - level) < 0.05 AS prior
FROM unnest('{0, 0.2, 0.5}'::float8[]) level, irt_fit(irt_simulate_data(bank(30, level), 3000), '3pl') m, irt_items(m),
     jsonb_extract_path(m::jsonb, 'fit', 'priors', 'guessing', 'beta') shapes
GROUP BY 1 ORDER BY 1;

-- Guessing near 0 has an error that the data could support. Without priors it may lie on the bound, and is then not ok.
SELECT priors, min(guessing) < 0.02 AS near_zero, min(guessing_se) > 0.001 AS honest, count(*) FILTER (WHERE status = 'ok') AS ok,
       bool_and((status = 'at_bound') = (guessing < 1e-6)) AS flagged
FROM unnest(ARRAY[NULL, '{}']::jsonb[]) priors, irt_items(irt_fit(irt_simulate_data(bank(12), 3000), '3pl', priors => priors))
GROUP BY 1 ORDER BY 1;

-- Many items do not stretch the scale of a few persons.
CREATE TABLE few AS SELECT person, irt_pattern(item, response) AS pattern FROM irt_simulate(bank(2000), 30) GROUP BY 1;
SELECT abs(stddev_pop(theta) - 1) < 0.03 AS unit_sd FROM few, irt_score((SELECT irt_fit(irt_collect(pattern)) FROM few), pattern);

-- In a bank with skewed exposure every item has parameters and honest errors, and the model is fit for a job.
CREATE TABLE sparse AS
SELECT person, item, response FROM irt_simulate(bank(400), 1500) WHERE abs(hashtext(person || ' ' || item)) % item::int < 4;
SELECT irt_fit(irt_responses(person, item, response)) AS pooled FROM sparse \gset
SELECT status, n_flagged > 100 AS many_are_thin FROM irt_summary(:'pooled');
SELECT count(difficulty_se) AS items, avg((abs(difficulty - 1.5 * sin(item::float8 ^ 2)) < 1.96 * difficulty_se)::int) > 0.9 AS covered,
       sqrt(avg((discrimination - 1.3 - 0.5 * sin(7 * item::int)) ^ 2)) < 0.35 AS slopes_beat_their_mean
FROM irt_items(:'pooled');

-- A person whose only item nobody else met does not split that bank.
SELECT n_items FROM irt_summary((SELECT irt_fit(irt_responses(person, item, response)) FROM (TABLE sparse UNION ALL VALUES (0, 'lone', 1)) a));

-- Neither names, nor reversing the whole bank, nor weights for repeated rows change it.
CREATE FUNCTION gap(a irt_model, b irt_model, prefix text DEFAULT '', turn int DEFAULT 1) RETURNS float8
RETURN (SELECT max(abs(x.discrimination - y.discrimination) + abs(x.difficulty - turn * y.difficulty))
        FROM irt_items(a) x JOIN irt_items(b) y ON y.item = prefix || x.item);
SELECT gap(:'pooled', irt_fit(irt_responses(person, 'q' || item, response)), 'q') < 0.01 AS renamed,
       gap(:'pooled', irt_fit(irt_responses(person, item, 1 - response)), turn => -1) < 0.01 AS reversed,
       gap(irt_fit(irt_responses(person, item, response, 2), weights => 'frequency'),
           (SELECT irt_fit(irt_responses(person * sign, item, response)) FROM sparse, unnest('{1, -1}'::int[]) sign)) < 0.01 AS weighted
FROM sparse;

-- With 30 answers or more to each item, reversing some of them only turns their slopes.
SELECT name, max(abs(abs(x.discrimination) - abs(y.discrimination))) < 0.01 AS same_slopes,
       bool_and((y.discrimination < 0) = (item::int % 4 = 0)) AS turned
FROM unnest('{grm, gpcm}'::text[]) name,
     LATERAL (SELECT irt_fit(irt_responses(person, item, response), name) AS plain,
                     irt_fit(irt_responses(person, item, CASE item::int % 4 WHEN 0 THEN 5 - response ELSE response END), name) AS reversed
              FROM irt_simulate((SELECT irt_bank(i, irt_grm(1.6 + 0.4 * sin(i), ARRAY[-1, 0.3 * cos(i), 1])) FROM generate_series(1, 12) i), 60)) f,
     irt_items(plain) x JOIN irt_items(reversed) y USING (item)
GROUP BY 1 ORDER BY 1;

-- A cohort that passes every fixed item is flagged whatever its size, and its mean stays finite.
SELECT n, s.status, estimate BETWEEN 2 AND 10 AS held
FROM unnest('{3, 40}'::int[]) n,
     LATERAL (SELECT irt_fit(irt_responses(p, i, 1), 'rasch', fixed => (SELECT irt_bank(i, irt_rasch(i / 5.0 - 1)) FROM generate_series(1, 10) i)) AS m
              FROM generate_series(1, n) p, generate_series(1, 10) i) f, irt_summary(m) s, irt_latent(m)
WHERE parameter = 'mean';

-- So are a group and a rare dummy, however it is coded, whose persons all pass.
CREATE VIEW gifted AS SELECT person, item, greatest(response, (person <= 12)::int) AS response, (person <= 12)::int AS gifted FROM dense;
SELECT status FROM irt_summary((SELECT irt_fit(irt_responses(person, item, response, 1, gifted)) FROM gifted));
SELECT low, status, abs(estimate) < 10 AS held
FROM unnest('{0, 1}'::int[]) low,
     LATERAL (SELECT irt_fit(irt_responses(person, item, response, 1, NULL, ARRAY[low + gifted::float8])) AS m FROM gifted) f,
     irt_summary(m), irt_latent(m)
WHERE parameter = 'weight';

-- A variance of hundreds of squared logits is no estimate.
SELECT status ~ 'latent_regularized' AS flagged
FROM irt_summary((SELECT irt_fit(irt_responses(p, i, (p % 2 = 0) <> (p = i)), 'rasch') FROM generate_series(1, 200) p, generate_series(1, 4) i));

-- A slope within its error of 0 is flat, whatever its sign; only a clear one is negative, and reaches the model's status.
SELECT irt_fit(irt_responses(person, item, response)) AS faulty
FROM (SELECT person, item, CASE item WHEN '1' THEN 1 - response ELSE response END AS response FROM dense
      UNION ALL SELECT person, name, (person + shift) % 2 FROM generate_series(1, 1000) person, (VALUES ('coin', 0), ('other side', 1)) v (name, shift)
      WHERE person / 500 % 2 = shift) a \gset
SELECT item, status FROM irt_items(:'faulty') WHERE status <> 'ok' UNION ALL SELECT NULL, status FROM irt_summary(:'faulty');

-- A rating scale with a declared code that nobody chose keeps its other steps, and has errors.
CREATE TABLE ratings AS SELECT irt_simulate_data((SELECT irt_bank(i, irt_gpcm(1, '{-1, 0, 1}')) FROM generate_series(1, 8) i), 500) AS data;
SELECT codes, s.status, max(abs(d.estimate - p.estimate)) < 0.01 AS same_steps, max(abs(d.se / p.se - 1)) < 0.01 AS same_errors
FROM ratings, unnest('{"[0, 1, 2, 3, 4]", "[-1, 0, 1, 2, 3]"}'::jsonb[]) codes, irt_fit(data, 'rsm', categories => codes) declared,
     irt_summary(declared) s, irt_parameters(declared) d, irt_parameters(irt_fit(data, 'rsm')) p
WHERE (d.item, d.parameter, d.category) = (p.item, 'difficulty', p.category) AND p.parameter = 'difficulty' GROUP BY 1, 2 ORDER BY 1;

-- The skew of many thin items does not add up in what they share. The truth is a guessing of 0.2 and slopes about 1.3.
SELECT name, abs(avg(guessing) - 0.2) < 0.03 AS guessing_found, abs(avg(discrimination) - 1.3) < 0.1 AS slopes_found
FROM unnest('{3pl, 3pl_common}'::text[]) name,
     (SELECT irt_responses(person, item, response) AS data FROM irt_simulate(bank(400, 0.2), 3000)
      WHERE (hashint4(person * 1000 + item::int) & 1023) < 1024.0 * 6 / item::int) thinned, irt_items(irt_fit(data, name, se => 'none'))
GROUP BY 1 ORDER BY 1;

-- Nor does it flatten the slopes of a bank with three answers an item, whose truth is 1.3.
\set ECHO none
\i test/calibration/lib/generator.sql
\set ECHO all
SET client_min_messages = error;
INSERT INTO conditions (condition, family, design, n_items, n_persons, length) VALUES
    ('thin 1pl', '1pl', 'sparse', 1500, 500, 10), ('thin grm', 'grm', 'sparse', 600, 400, 8), ('nominal', 'nrm', 'sparse', 300, 600, 25),
    ('long grm', 'grm', 'complete', 600, 30, NULL);
SELECT condition, abs(avg(discrimination) - 1.3) < 0.1 AS slopes_found
FROM conditions, generate_series(1, 12) seed, irt_items(irt_fit(sample(condition, seed), family, se => 'none'))
WHERE condition ~ 'thin' GROUP BY 1 ORDER BY 1;

-- Thin nominal items do not shrink the unit, and many graded ones do not stretch it.
SELECT condition, abs(avg(theta ^ 2 + se ^ 2) - 1) < 0.15 AS unit_variance
FROM conditions, irt_fit(sample(condition, 1), family, se => 'none') model,
     LATERAL (SELECT irt_pattern(item, response) AS pattern FROM answers(condition, 1) GROUP BY person) p, irt_score(model, pattern)
WHERE condition !~ 'thin' GROUP BY 1 ORDER BY 1;

-- A common guessing has limits on its bound too, whatever the likelihood's curvature there.
INSERT INTO conditions (condition, family, n_items, guessing) VALUES ('no guessing', '3pl_common', 30, 0);
SELECT count(*) AS on_bound, bool_and((guessing_se BETWEEN 0.001 AND 0.02) IS TRUE) AS honest
FROM generate_series(7, 8) seed, irt_items(irt_fit(sample('no guessing', seed), '3pl_common')) WHERE item = '1' AND guessing < 1e-6;

-- With two answers a person, slopes have no clear direction. The bank's difficulty must not run off by taking them all to 0.
INSERT INTO conditions (condition, design, n_items, n_persons, length, mean) VALUES ('two answers each', 'sparse', 40, 100, 2, 1.5);
SELECT bool_and(converged) AS converged, max((fit::jsonb #>> '{fit, priors, intercept, normal, 1}')::float8) < 1e4 AS bounded
FROM generate_series(1, 30) seed, irt_fit(sample('two answers each', seed), equivalent_groups => true) fit, irt_summary(fit);

-- A fit's estimates tell its priors, so a restart need not learn them by searching again.
INSERT INTO conditions (condition, family, design, n_items, n_persons) VALUES
    ('restarted 3pl', '3pl', 'complete', 20, 1000), ('restarted 4pl', '4pl', 'booklet', 24, 1000), ('restarted 2pl', '2pl', 'sparse', 60, 150);
SELECT condition, 2 * sum(again.iterations) < sum(first.iterations) AS quicker,
       max((SELECT max(abs(a.estimate - b.estimate) / a.se) FROM irt_parameters(cold) a JOIN irt_parameters(warm) b USING (item, parameter)
            WHERE parameter <> 'difficulty')) < 0.1 AS same
FROM conditions, generate_series(1, 4) seed, sample(condition, seed) data, irt_fit(data, family) cold, irt_fit(data, family, start => cold) warm,
     irt_summary(cold) first, irt_summary(warm) again
WHERE condition ~ 'restarted' GROUP BY 1 ORDER BY 1;

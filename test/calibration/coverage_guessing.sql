-- Under default priors, whatever the test's level of guessing: none, five options, or true and false.
\ir lib/begin.sql

INSERT INTO conditions (condition, family, n_items, guessing, n_persons, quick_replications, full_replications)
SELECT format('%s, guessing %s, %s persons', family, guessing, n_persons), family, 30, guessing, n_persons,
       CASE WHEN (family, n_persons) = ('3pl', 1000) THEN 10 ELSE 0 END,
       -- A common guessing is one value in a replication.
       replications * CASE family WHEN '3pl_common' THEN 10 ELSE 1 END
FROM unnest('{3pl, 3pl_common, 4pl}'::text[]) family, unnest('{0, 0.2, 0.5}'::float8[]) guessing,
     (VALUES (200, 20), (1000, 20), (10000, 5)) v (n_persons, replications);

-- The generator's items differ by an SD of 0.02 in their guessing. Those of a real test differ more, as these do.
INSERT INTO conditions (condition, family, n_items, n_persons, full_replications)
SELECT format('3pl, guessing 0.1 to 0.3, %s persons', n_persons), '3pl', 30, n_persons, 30 FROM unnest('{200, 1000}'::int[]) n_persons;
UPDATE items SET guessing = 0.1 + 0.2 * spread(item, 7) WHERE condition ~ ' to ';

-- As in the median NAEP assessment: an SD of 0.074 about 0.24.
INSERT INTO conditions (condition, family, n_items, n_persons, quick_replications, full_replications)
SELECT format('3pl, guessing as published, %s persons', n_persons), '3pl', 30, n_persons, quick, replications
FROM (VALUES (200, 20, 40), (1000, 0, 40), (5000, 0, 10)) v (n_persons, quick, replications);
UPDATE items SET guessing = 0.06 + 0.18 * (spread(item, 7) + spread(item, 11)) WHERE condition ~ 'published';

SELECT bound('coverage of %', 0.92, 0.98), bound('bias of %', -0.15, 0.15), bound('bias of guessing', -0.04, 0.04),
       -- Limits stop at 0, so a guessing of 0 can be missed on one side only.
       bound('coverage of guessing', 0.92, 1, '% guessing 0,%');

SELECT observe(condition, seed, 'coverage of ' || parameter, value BETWEEN lower AND upper),
       observe(condition, seed, 'bias of ' || parameter, estimate - value)
FROM (SELECT condition, seed, item, parameter, coalesce(category, '') AS category, estimate, lower, upper
      FROM replications, irt_parameters(irt_fit(sample(condition, seed), family)) WHERE parameter <> 'intercept' OFFSET 0) estimates
JOIN truth USING (condition, item, parameter, category);

\ir lib/end.sql

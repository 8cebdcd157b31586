-- Change between two occasions: the groups' mean changes and each person's own, with their 95% limits.
\ir lib/begin.sql

-- Each item is given on both occasions, but for the first and last sixth. Persons gain 0.5 + 0.3 a group + 0.2 x, with an SD of 0.6.
-- In a sample of 30 schools, x is the school's and adds three times as much.
INSERT INTO conditions (condition, family, n_items, n_persons, n_groups, reversed_share, quick_replications, full_replications)
VALUES ('rasch',                        'rasch', 12,  300, 1, 0,  40, 200),
       ('rasch, small',                 'rasch', 12,   80, 1, 0,   0, 150),
       ('2pl, groups, reversed',        '2pl',   12,  600, 2, 0.3, 0, 120),
       ('2pl, covariate',               '2pl',   12,  500, 1, 0,  15, 120),
       ('rasch, covariate of schools',  'rasch', 12,  900, 1, 0,   0, 150),
       ('rasch, dropouts and booklets', 'rasch', 18,  500, 1, 0,   0, 100),
       ('2pl, large',                   '2pl',   12, 4000, 1, 0,   0,  20);

SELECT bound('mean change: bias', -0.03, 0.03, slack => 0.2), bound('mean change: coverage', 0.93, 0.97, slack => 0.4),
       bound('person: coverage', 0.93, 0.97), bound('person: bias', -0.03, 0.03, slack => 0.2);

CREATE FUNCTION study(c conditions, seed int) RETURNS TABLE (measure text, value float8) LANGUAGE sql AS $$
    WITH people AS MATERIALIZED (
        SELECT person, school, stream, theta, x, CASE WHEN c.n_groups > 1 THEN group_id END AS group_id,
               CASE WHEN c.condition ~ 'covariate' THEN ARRAY[1990 + 10 * x] END AS covariates,
               0.5 + 0.3 * group_id + CASE WHEN school IS NULL THEN 0.2 ELSE 0.6 END * x + 0.6 * normal(stream, -1002) AS gain
        FROM persons(c, seed), LATERAL (SELECT CASE WHEN c.condition ~ 'schools' THEN person % 30 END AS school) s,
             normal(coalesce(hashint4extended(school, hashint4extended(-seed, 0)), stream), -1000) x),
    given AS MATERIALIZED (
        SELECT person, school, group_id, covariates, gain, item || '_' || t AS item,
               ((uniform(stream, item + 100 * t) < 1 / (1 + exp(slope * (difficulties[1] - theta - t * gain)))) <> reversed)::int AS response
        FROM people, items, generate_series(0, 1) t
        WHERE items.condition = c.condition AND CASE t WHEN 0 THEN item <= c.n_items * 5 / 6 ELSE item > c.n_items / 6 END
          AND (c.condition !~ 'dropouts' OR ((item + person) % 3 <> 0 AND (t = 0 OR uniform(stream, -1004) > 0.3)))),
    fitted AS MATERIALIZED (
        SELECT irt_fit(irt_responses(person, item, response, 1, group_id, covariates, school), c.family,
                       factors => (SELECT jsonb_object_agg(t, keys)
                                   FROM (SELECT 't' || right(item, 1) AS t, jsonb_agg(DISTINCT item) AS keys FROM given GROUP BY 1) k),
                       constraints => '[{"rule": "free", "factors": ["t1"], "parameter": "mean"},
                                        {"rule": "free", "factors": ["t1"], "parameter": "variance"}]'::jsonb
                           || (SELECT jsonb_agg(jsonb_build_object('rule', 'equal', 'items', ARRAY[j || '_0', j || '_1']))
                               FROM generate_series(c.n_items / 6 + 1, c.n_items * 5 / 6) j)) AS model
        FROM given)
    SELECT m.* FROM fitted, irt_mean_change(model), LATERAL (SELECT 0.5 + 0.3 * coalesce(group_id::int, 0) AS truth) t,
        LATERAL (VALUES ('mean change: bias', change - truth), ('mean change: coverage', (truth BETWEEN lower AND upper)::int)) m
    UNION ALL
    SELECT m.* FROM fitted,
        (SELECT gain, group_id, covariates, irt_pattern(item, response) AS pattern FROM given WHERE person <= 80 GROUP BY person, 1, 2, 3) p,
        irt_change(model, pattern, group_id => group_id, covariates => covariates),
        LATERAL (VALUES ('person: bias', change - gain), ('person: coverage', (gain BETWEEN lower AND upper)::int)) m
$$;

SELECT CASE WHEN measure ~ 'coverage' THEN observe(c.condition, seed, measure, value = 1)
            ELSE observe(c.condition, seed, measure, value) END
FROM replications r JOIN conditions c USING (condition), study(c, seed);

\ir lib/end.sql

-- DIF under default options, on data that misleads the textbook tests. The truth is known by construction.
CREATE FUNCTION answers(n int, n_items int, gap float8, biased int[] DEFAULT '{}', guessing float8 DEFAULT 0,
                        n_groups int DEFAULT 2, shift float8 DEFAULT 0.6)
RETURNS TABLE (person int, item int, response int, g int)
BEGIN ATOMIC
    -- Only the last group meets the bias. Slopes run from 0.5 to 2.2.
    SELECT person, item::int, response, g
    FROM generate_series(0, n_groups - 1) g,
         LATERAL (SELECT irt_bank(i, CASE guessing WHEN 0 THEN irt_2pl(a, b) ELSE irt_3pl(a, b, guessing) END) AS bank
                  FROM generate_series(1, n_items) i, float8(0.5 + 1.7 * (i * 0.618 % 1)) a,
                       float8(3 * (i - 0.5) / n_items - 1.5 + shift * (g = n_groups - 1 AND i = ANY (biased))::int) b) items,
         irt_simulate(irt_with_latent(bank, -gap * least(g, 1), 1), n, 1 + g, first_person => 1 + g * n);
END;

CREATE FUNCTION tests(data irt_data, model irt_model DEFAULT NULL)
RETURNS TABLE (test text, item int, group_id text, p float8, p_adjusted float8, class text, joint float8, purification text, reason text)
BEGIN ATOMIC
    SELECT 'mh', item::int, group_id, p, p_adjusted, ets_class, joint_p_adjusted, purification, reason FROM irt_dif_mh(data)
    UNION ALL
    SELECT 'logistic', item::int, group_id, both_p, p_adjusted, effect_class, joint_p_adjusted, purification, reason
    FROM irt_dif_logistic(data)
    UNION ALL
    SELECT 'irt', item::int, group_id, p, p_adjusted, effect_class, joint_p_adjusted, purification, reason
    FROM irt_dif_irt(coalesce(model, irt_fit(data, se => 'none')), data);
END;

CREATE TABLE cases (name text, data irt_data);
INSERT INTO cases SELECT 'fair: half reverse-keyed', irt_responses(person, item, abs(item % 2 - response), 1, g) FROM answers(1000, 20, 0.5);
INSERT INTO cases SELECT 'fair: six items, a wide gap', irt_responses(person, item, response, 1, g) FROM answers(15000, 6, 1);
INSERT INTO cases SELECT 'fair: guessing', irt_responses(person, item, response, 1, g) FROM answers(10000, 12, 1, guessing => 0.2);
INSERT INTO cases SELECT 'fair: one group mostly takes a short form', irt_responses(person, item, response, 1, g)
FROM answers(10000, 15, 1) WHERE item % 3 = 0 OR (person % 5 = 0) = (g = 0);
INSERT INTO cases SELECT '2 and 6 of eight', irt_responses(person, item, response, 1, g) FROM answers(5000, 8, 0.5, '{2, 6}');
INSERT INTO cases SELECT '30% of twenty', irt_responses(person, item, response, 1, g) FROM answers(5000, 20, 0.5, '{2, 5, 8, 12, 15, 18}');
INSERT INTO cases SELECT '6 and 9, which route', irt_responses(person, item, response, 1, g)
FROM (SELECT *, sum(response) FILTER (WHERE item % 3 = 0) OVER (PARTITION BY person) AS first_stage
      FROM answers(5000, 15, 1, '{6, 9}')) a
WHERE item % 3 = 0 OR (item > 7) = (first_stage > 1);

SELECT name, test, count(p) AS tested, array_agg(item ORDER BY item) FILTER (WHERE p_adjusted < 0.005) AS flagged, min(purification)
FROM cases, tests(data) GROUP BY 1, 2 ORDER BY name COLLATE "C", 2;

-- The textbook tests do accuse fair items of these, so the cases above are not idle.
SELECT name, (SELECT bool_or(p_adjusted < 0.005) FROM irt_dif_mh(data, purify => false, matching => 'sum_score')) AS by_sum_score
FROM cases WHERE name IN ('fair: half reverse-keyed', 'fair: six items, a wide gap') ORDER BY 1;
SELECT family, widen, matching, bool_or(p_adjusted < 0.005) AS any_flagged
FROM cases, unnest('{rasch, 2pl}'::text[]) family, unnest('{f, t}'::bool[]) widen,
     irt_dif_irt(irt_fit(data, family, se => 'none'), data, widen => widen)
WHERE name = 'fair: guessing' GROUP BY 1, 2, 3 ORDER BY 1, 2;

-- The test's bias, against the integral of the true curves. Reversing a biased item's codes does not change it.
WITH truth AS (
    SELECT sum((irt_expected(irt_2pl(a, b + 0.6), z - 0.5) - irt_expected(irt_2pl(a, b), z - 0.5)) * exp(-z * z / 2)) / sqrt(2 * pi()) / 10 AS bias
    FROM unnest('{2, 5, 8, 12, 15, 18}'::int[]) i, float8(0.5 + 1.7 * (i * 0.618 % 1)) a, float8(3 * (i - 0.5) / 20 - 1.5) b,
         generate_series(-6, 6, 0.1) z)
SELECT DISTINCT reversed, round(bias::numeric, 2) AS truth, abs(test_signed_difference - bias) < 0.1 AS close
FROM truth, unnest('{0, 8}'::int[]) reversed,
     LATERAL (SELECT irt_responses(person, item, abs((item = reversed)::int - response), 1, g) AS data
              FROM answers(5000, 20, 0.5, '{2, 5, 8, 12, 15, 18}')) a,
     irt_dif_irt(irt_fit(data, se => 'none'), data)
ORDER BY 1;

-- Item 6 has a slope of 1.7, so these shifts are deltas of 0.6, 1.25 and 3.2: classes A, B and C, in a focal group of any size.
SELECT shift, one_in, array_agg(class ORDER BY test) AS classes
FROM (VALUES (0.15, 1), (0.31, 1), (0.8, 1), (0.8, 9)) v (shift, one_in),
     LATERAL (SELECT irt_responses(person, item, response, 1, g) AS data
              FROM answers(8000, 10, 0, '{6}', shift => shift) WHERE g = 0 OR person % one_in = 0) a,
     tests(data)
WHERE item = 6 GROUP BY 1, 2 ORDER BY 1, 2;

-- Four groups, of which the last meets a bias. The joint p is Simes': the least of p x groups / rank.
CREATE TABLE four AS SELECT irt_responses(person, item, response, 1, g) AS data FROM answers(1000, 10, 0.5, '{6}', n_groups => 4);
SELECT test, array_agg(DISTINCT item) FILTER (WHERE joint < 0.005) AS flagged FROM four, tests(data) GROUP BY 1 ORDER BY 1;
SELECT bool_and(abs(joint_p / simes - 1) < 1e-12) AS simes
FROM (SELECT min(joint_p) AS joint_p, min(3 * p / rank) AS simes
      FROM (SELECT *, rank() OVER (PARTITION BY item ORDER BY p) FROM four, irt_dif_mh(data)) r GROUP BY item) s;

-- If half the items are shifted, nothing says which half.
SELECT DISTINCT test, purification
FROM (SELECT irt_responses(person, item, response, 1, g) AS data FROM answers(3000, 12, 0, '{1, 3, 5, 7, 9, 11}', shift => 0.8)) a,
     tests(data) ORDER BY 1;

-- Two factors: the groups are level on items 1 to 8, and 0.8 SD apart on 9 to 14. Only item 3 is biased.
-- One score cannot match them, and the tests of 9 to 14 are withheld. With the factors given, all are tested.
CREATE TABLE two_traits AS
SELECT irt_responses(person, item, response, 1, g) AS data
FROM generate_series(0, 1) g,
     LATERAL (SELECT irt_bank(i, irt_2pl(CASE WHEN i <= 8 THEN '{1.5, 0}' ELSE '{0.9, 1.2}' END::float8[],
                                         sin(i) + g * ((i = 3)::int - 1.2 * (i > 8)::int))) AS bank
              FROM generate_series(1, 14) i) b,
     irt_simulate(bank, 2000, 1 + g, first_person => 2000 * g + 1);
SELECT test, array_agg(item ORDER BY item) FILTER (WHERE p_adjusted < 0.005) AS flagged,
       bool_and(p IS NULL AND class IS NULL) FILTER (WHERE item > 8) AS withheld, max(reason) AS reason
FROM two_traits, tests(data) GROUP BY 1 ORDER BY 1;
SELECT count(p) AS tested, array_agg(item) FILTER (WHERE p_adjusted < 0.005) AS flagged
FROM two_traits, irt_fit(data, factors => '{"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [9, 10, 11, 12, 13, 14]}', se => 'none') model,
     irt_dif_irt(model, data);

-- Labels have no order, and their anchors are found all the same.
SELECT array_agg(item ORDER BY item) FILTER (WHERE p_adjusted < 0.005) AS flagged
FROM (SELECT irt_responses(person, item, (ARRAY['a', 'b'])[1 + abs(item % 2 - response)], 1, g) AS data FROM answers(3000, 8, 0.5, '{2, 6}')) a,
     irt_dif_irt(irt_fit(data, 'nrm', se => 'none'), data);

-- Each factor's anchors are sought among a small share of a long test's items.
SELECT count(p) AS tested, count(*) FILTER (WHERE p_adjusted < 0.005) AS flagged
FROM (SELECT irt_responses(person, item, response, 1, person % 2) AS data
      FROM irt_simulate((SELECT irt_bank(i, irt_2pl(ARRAY[1.5 * (i <= 4)::int, 1.5 * (i > 4)::int], sin(i))) FROM generate_series(1, 40) i), 400)) a,
     irt_fit(data, factors => jsonb_build_object('x', '[1, 2, 3, 4]'::jsonb, 'y', ARRAY(SELECT generate_series(5, 40))), se => 'none') model,
     irt_dif_irt(model, data, widen => false);

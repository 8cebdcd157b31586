-- How often a fit says that its forms were taken by persons of unequal ability: where they were, and where one population is right.
\ir lib/begin.sql

INSERT INTO conditions (condition, design, family, n_items, n_persons, n_forms, form_gap, reversed_share, n_groups, gap, quick_replications, full_replications)
VALUES ('equal: booklets',                   'booklet',      '2pl',   24,  600, 4, 0,   0,   1, 0, 5, 100),
       ('equal: booklets, reversed, groups', 'booklet',      'grm',   24,  600, 6, 0,   0.3, 2, 1, 0, 40),
       ('equal: booklets, large',            'booklet',      'rasch', 24, 8000, 4, 0,   0,   1, 0, 0, 10),
       ('equal: chain',                      'chained',      '2pl',   35,  900, 6, 0,   0,   1, 0, 0, 60),
       ('equal: sparse',                     'sparse',       'rasch', 60,  600, 1, 0,   0,   1, 0, 0, 20),
       ('equal: routed',                     'routed',       '2pl',   30,  800, 1, 0,   0,   1, 0, 5, 50),
       ('equal: routed, short',              'routed',       'rasch', 12,  300, 1, 0,   0,   1, 0, 0, 50),
       ('equal: routed, graded, reversed',   'routed',       'grm',   18,  800, 1, 0,   0.3, 1, 0, 0, 30),
       ('equal: discontinued',               'discontinued', '2pl',   24,  800, 1, 0,   0,   1, 0, 5, 30),
       ('equal: discontinued, long',         'discontinued', 'rasch', 50, 1500, 1, 0,   0,   1, 0, 0, 10),
       ('equal: adaptive',                   'adaptive',     'rasch', 36,  800, 1, 0,   0,   1, 0, 5, 30),
       ('equal: adaptive, large',            'adaptive',     '2pl',   120, 2000, 1, 0,  0,   1, 0, 0, 6),
       ('unequal: 1 SD, 100 a form',         'chained',      '2pl',   24,  200, 2, 1,   0,   1, 0, 5, 50),
       ('unequal: 0.5 SD, 500 a form',       'chained',      '2pl',   24, 1000, 2, 0.5, 0,   1, 0, 5, 50),
       ('unequal: 2 SD',                     'chained',      '2pl',   24,  600, 2, 2,   0,   1, 0, 0, 30),
       ('unequal: reversed, other groups',   'chained',      'grm',   18,  800, 2, 0.6, 0.3, 2, 1, 0, 30),
       ('unequal: six grades 0.5 SD apart',  'chained',      'rasch', 42, 2400, 6, 0.5, 0,   1, 0, 0, 20),
       ('unequal: three long forms',         'chained',      'rasch', 80, 1200, 3, 0.7, 0,   1, 0, 0, 10),
       ('unequal: booklets',                 'booklet',      '2pl',   24, 1200, 4, 0.3, 0,   1, 0, 0, 30);

SELECT bound('noticed%', NULL, 0.01, 'equal%'), bound('noticed%', 0.9, NULL, 'unequal%', 0.15),
       bound('noticed with the form as %', NULL, 0.01);

CREATE FUNCTION noticed(data irt_data, family text) RETURNS bool
RETURN (SELECT status LIKE '%unequal_forms%' FROM irt_summary(irt_fit(data, family, se => 'none')));

SELECT observe(condition, seed, measure, noticed(data, family))
FROM replications,
     LATERAL (SELECT irt_responses(person, item, response, 1, group_id) AS whole,
                     irt_responses(person, item, response, 1, group_id) FILTER (WHERE hashint4(person * 1000 + item) % 10 <> 0) AS holed,
                     irt_responses(person, item, response, 1, form) FILTER (WHERE form_gap > 0) AS by_form,
                     irt_responses(person, item, response, 1, group_id, ARRAY[form]) FILTER (WHERE form_gap > 0) AS on_form
              FROM answers(condition, seed)) collected,
     LATERAL (VALUES ('noticed', whole), ('noticed with a tenth omitted', holed),
                     ('noticed with the form as group', by_form), ('noticed with the form as covariate', on_form)) v (measure, data)
WHERE data IS NOT NULL;

-- Each person gets a sample of their form's items. A route or an adaptive test with holes is still one population.
SELECT observe(condition, seed, 'noticed with three fifths left out', noticed(data, family))
FROM replications,
     LATERAL (SELECT irt_responses(person, item, response, 1, group_id) AS data FROM answers(condition, seed) WHERE abs(hashint4(person * 1000 + item)) % 5 < 2) sampled
WHERE condition IN ('equal: chain', 'equal: booklets, large', 'equal: adaptive, large', 'equal: discontinued, long', 'unequal: 2 SD', 'unequal: three long forms')
  AND seed <= 20;

-- Designs that the generator lacks, cut from its complete answers. An item's `place` is its rank by difficulty.
INSERT INTO conditions (condition, n_items, n_persons, quick_replications, full_replications)
VALUES ('equal: three stages', 42, 1000, 0, 15), ('equal: up and down', 42, 600, 0, 8), ('equal: not reached', 24, 1500, 0, 20),
       ('unequal: short and long form', 24, 1500, 0, 20);

CREATE FUNCTION designed(condition text, seed int) RETURNS irt_data LANGUAGE sql AS $$
    WITH RECURSIVE complete AS MATERIALIZED (
        SELECT person, theta, array_agg(response ORDER BY place) AS y, array_agg(item ORDER BY place) AS items
        FROM answers(condition, seed) JOIN (SELECT item, rank() OVER (ORDER BY location(i)) AS place FROM items i WHERE i.condition = $1) p USING (item)
        GROUP BY 1, 2),
    -- Each answer leads to the nearest harder or easier item that is left, starting with long strides.
    stairs AS (
        SELECT person, y, ARRAY[21] AS places FROM complete WHERE condition = 'equal: up and down'
        UNION ALL
        SELECT person, y, (SELECT p FROM generate_series(1, 42) p WHERE p <> ALL (places)
                           ORDER BY abs(p - places[1] - (2 * y[places[1]] - 1) * (1.1 + 8 / cardinality(places))) LIMIT 1) || places
        FROM stairs WHERE cardinality(places) < 14),
    given AS (
        SELECT person, unnest(places) AS place FROM stairs WHERE cardinality(places) = 14
        UNION ALL
        SELECT person, place
        FROM complete,
             LATERAL (SELECT least(2, sum(y[p]) * 3 / 8) AS second, sum(y[p]) AS routing FROM generate_series(3, 42, 6) p) s,
             LATERAL (SELECT least(2, (routing + sum(y[p]) + 2 * (second - 1)) / 5) AS third
                      FROM generate_series(2, 42, 2) p WHERE (p - 1) / 14 = second) t,
             generate_series(1, cardinality(y)) place
        WHERE CASE condition
              WHEN 'equal: three stages' THEN place % 6 = 3 OR (place - 1) / 14 = CASE place % 2 WHEN 0 THEN second ELSE third END
              WHEN 'equal: not reached' THEN items[place] <= 25 + 2 * theta + 5 * normal(person, -1000)
              WHEN 'unequal: short and long form' THEN items[place] <= 14 OR theta + 1.5 * normal(person, -1000) > 0 END)
    SELECT irt_responses(person, items[place], y[place]) FROM given JOIN complete USING (person)
$$;

SELECT observe(condition, seed, 'noticed', noticed(designed(condition, seed), family)) FROM replications WHERE design = 'complete';

\ir lib/end.sql

-- Test assembly.
CREATE FUNCTION r(x float8[]) RETURNS numeric[] RETURN (SELECT array_agg(round(v::numeric, 3)) FROM unnest(x) v);
CREATE FUNCTION bank(n int) RETURNS irt_model
RETURN (SELECT irt_bank('q' || i, irt_2pl(1 + i / 10.0, 0)) FROM generate_series(1, n) i);

-- An item of slope a has information a^2 / 4 at its difficulty: 0.7225 + 0.64 for the two steepest.
SELECT form, items, r(information), r(bound), target, deviation, ratio, status FROM irt_assemble(bank(7), 2, '{0}');
-- q1 and q5 give 0.3025 + 0.5625, and no other pair does.
SELECT items, r(information), round(deviation::numeric, 9) AS deviation, status FROM irt_assemble(bank(7), 2, '{0}', '{0.865}');

-- 7 items make two forms of 4 with q1 in both and the others used once. 6 items cannot.
SELECT count(*) FILTER (WHERE item = 'q1') AS q1, count(DISTINCT item) AS items, count(*) AS places, max(overlap) AS overlap
FROM irt_assemble(bank(7), 4, n_forms => 2, required => '{q1}'), unnest(items) item;
SELECT * FROM irt_assemble(bank(6), 4, n_forms => 2, required => '{q1}');
SELECT form, cardinality(items), overlap FROM irt_assemble(bank(6), 4, n_forms => 2, required => '{q1}', max_uses => 2, max_overlap => 1);

-- Required, excluded and enemy items. A name given twice counts once.
SELECT items FROM irt_assemble(bank(7), 3, '{0}', required => '{q1, q1}', excluded => '{q7}', enemies => '[["q5", "q6", "q6"]]');
SELECT form, items FROM irt_assemble(bank(2), 2, n_forms => 2, required => '{q1, q2}');

-- A target that is missed is reported, and is out of reach if that is proven.
SELECT wanted, rivals, goal, items, r(information), r(bound), round(ratio::numeric, 3) AS ratio, status
FROM (VALUES (5, NULL, 'match'), (0.1, NULL, 'match'), (0.1, NULL, 'MAXIMIZE'), (1.35, '[["q7", "q6", "q5"]]', 'match')) t (wanted, rivals, goal),
     irt_assemble(bank(7), 2, '{0}', ARRAY[wanted], goal, enemies => rivals::jsonb);

-- A hybrid bank with integer keys, two crossed classifications, and three parallel forms.
CREATE TABLE items AS
SELECT i AS item, (ARRAY['algebra', 'geometry', 'data'])[1 + i % 3] AS topic, CASE WHEN i % 5 < 3 THEN 'choice' ELSE 'open' END AS format,
       CASE i % 5 WHEN 3 THEN irt_grm(a, ARRAY[b - 1, b, b + 1]) WHEN 4 THEN irt_gpcm(a, ARRAY[b - 0.5, b + 0.5])
                  ELSE irt_3pl(a, b, 0.2) END AS parameters
FROM generate_series(1, 5000) i, LATERAL (SELECT 1.2 + 0.6 * sin(7 * i) AS a, 2.5 * sin(i * i) AS b) p;
CREATE VIEW forms AS
SELECT f.* FROM irt_assemble((SELECT irt_bank(item, parameters) FROM items WHERE item <= 300), 20, '{-2, -1, 0, 1, 2}', '{2.5, 5, 6, 5, 2.5}', n_forms => 3,
    content => (SELECT jsonb_object_agg(item, ARRAY[topic, format]) FROM items WHERE item <= 300),
    counts => '{"algebra": 8, "geometry": [7, 7], "data": [2, null], "open": [null, 5]}',
    enemies => (SELECT jsonb_agg(ARRAY[i, i + 1, i + 2]) FROM generate_series(1, 298) i)) f;
SELECT form, status, deviation < 0.1 AS close, count(*) FILTER (WHERE topic = 'algebra') AS algebra,
       count(*) FILTER (WHERE topic = 'geometry') AS geometry, count(*) FILTER (WHERE format = 'open') <= 5 AS few_open,
       bool_or((item + 1)::text = ANY (items) OR (item + 2)::text = ANY (items)) AS enemies,
       abs(sum(irt_information(parameters, 1)) - information[4]) < 1e-9 AS adds_up, overlap
FROM forms JOIN items ON item::text = ANY (items) GROUP BY form, status, deviation, information, overlap ORDER BY 1;
SELECT count(*) AS differ FROM (TABLE forms EXCEPT TABLE forms) d;

-- Too large for exhaustive search, but within 1% of the bound from a linear programme (solved by HiGHS).
SELECT n, forms, min(ratio) BETWEEN 0.99 * relaxed AND relaxed AS near_the_bound
FROM (VALUES (300, 20, 3, 0.913177), (5000, 60, 4, 3.694100)) t (n, length, forms, relaxed),
     irt_assemble((SELECT irt_bank(item, parameters) FROM items WHERE item <= n), length, target => '{3, 6, 8, 6, 3}', goal => 'maximize', n_forms => forms,
         content => (SELECT jsonb_object_agg(item, ARRAY[topic, format]) FROM items WHERE item <= n),
         counts => jsonb_build_object('algebra', length * 2 / 5, 'geometry', length * 7 / 20, 'open', ARRAY[0, length / 4]),
         enemies => (SELECT jsonb_agg(ARRAY[i, i + 1, i + 2]) FROM generate_series(1, n - 2) i))
GROUP BY n, forms, relaxed ORDER BY 1;

-- The best items are q7, q6 and so on. All-or-none sets, a passage of which a form takes two, and a count of passages.
SELECT items, gap < 1e-6 AS proven FROM irt_assemble(bank(7), 3, '{0}', sets => '[["q7", "q1"], ["q6", "q2", "q3"]]');
SELECT items FROM irt_assemble(bank(7), 3, '{0}', sets => '{"whales": {"items": ["q5", "q6", "q7"], "count": 2}}');
SELECT items FROM irt_assemble(bank(7), 3, '{0}', counts => '{"poem": 1}',
                               sets => '{"a": {"items": ["q1", "q2", "q3"], "count": [2, 3], "content": "poem"}}');

-- Item i takes i minutes. Of three items in 12 minutes, 1, 4 and 7 have the most information.
SELECT items FROM irt_assemble(bank(7), 3, '{0}', totals => jsonb_build_object('minutes', jsonb_build_object(
    'values', (SELECT jsonb_object_agg('q' || i, i) FROM generate_series(1, 7) i), 'range', '[null, 12]'::jsonb)));

-- Forms that may share items still differ, unless max_overlap lets them be the same.
SELECT max_overlap, count(DISTINCT items) AS different
FROM unnest('{NULL, 3}'::int[]) max_overlap, irt_assemble(bank(7), 3, '{0}', n_forms => 2, max_uses => 2, max_overlap => max_overlap) GROUP BY 1 ORDER BY 1;

-- A short easy form and a long hard one, each with its own counts, points and test curve.
SELECT form, count(*) AS length, status, count(*) FILTER (WHERE topic = 'algebra') AS algebra,
       sum(CASE item % 5 WHEN 3 THEN 3 WHEN 4 THEN 2 ELSE 1 END) AS points,
       abs(sum(irt_expected(parameters, 0)) - expected[2]) < 1e-9 AS adds_up, abs(expected[2] - (ARRAY[14, 15])[form]) <= 0.5 AS on_curve
FROM irt_assemble((SELECT irt_bank(item, parameters) FROM items WHERE item <= 600), lengths => '{15, 25}', thetas => '{-1, 0, 1}',
         target => '{{5, 4.5, 3}, {5, 7, 8}}', expected => '{{9.5, 14, 17.5}, {9.5, 15, 22}}',
         content => (SELECT jsonb_object_agg(item, topic) FROM items WHERE item <= 600), counts => '{"algebra": [[5, 5], [9, 9]]}',
         totals => '{"points": [[22, 22], [36, 36]]}') f
JOIN items ON item::text = ANY (items) GROUP BY form, status, expected ORDER BY 1;

-- Under the exact counts of four crossed facets, GLPK proves 17.0847 to be the most.
WITH crossed AS (
    SELECT i, irt_2pl(0.6 + 1.2 * (i * 37 % 101) / 100.0, -2.5 + 5 * (i * 53 % 97) / 96.0) AS parameters,
           ARRAY['g' || 1 + (i * i + i / 7) % 3, 'o' || 1 + (i * 7 + i / 11 + i / 37) % 10,
                 't' || 1 + floor(7 * (((i * i * 13 + i * 5) % 89) / 89.0) ^ 2), 'd' || 1 + (i / 3 + i * i / 5) % 3] AS labels
    FROM generate_series(1, 400) i)
SELECT information[1] BETWEEN 0.995 * 17.0847 AND 17.0848 AS near, information[1] * (1 + gap) >= 17.0846 AS bounded, gap < 0.005 AS tight
FROM (SELECT irt_bank(i, parameters) AS model, jsonb_object_agg(i, labels) AS content FROM crossed) bank,
     irt_assemble(model, 30, '{1.5}', content => content,
                  counts => '{"g1": 10, "g2": 10, "o1": 3, "o2": 3, "o3": 3, "o4": 3, "o5": 3, "o6": 3, "o7": 3, "o8": 3, "o9": 3,
                              "t1": 12, "t2": 5, "t3": 4, "t4": 3, "t5": 2, "t6": 2, "d1": 8, "d2": 14}');

-- Many like items serve the one end or the other. The best form is proven, though the relaxation takes a fraction of each kind.
-- One end has only 2 of the 5, each with information a^2 / 4, which is 1 to 1.006; the other 3 add 0.004.
WITH ends AS (SELECT i, irt_2pl(2 + i / 1e5, CASE WHEN i % 2 = 0 THEN 2 ELSE -2 END) AS parameters FROM generate_series(1, 600) i)
SELECT least(information[1], information[2]) BETWEEN 2.004 AND 2.017 AS two_of_a_kind, gap < 0.005 AS tight
FROM irt_assemble((SELECT irt_bank(i, parameters) FROM ends), 5, '{-2, 2}');

-- Several factors take a direction.
SELECT direction, items FROM (VALUES ('{1, 0}'::float8[]), ('{0, 1}')) d (direction),
     irt_assemble((SELECT irt_bank(i, irt_2pl(ARRAY[i, 4 - i], 0)) FROM generate_series(1, 3) i), 1, '{0}', direction => direction);

-- Requests that cannot be met.
\set content '''{"q1": "a", "q2": "a", "q3": "a", "q4": "b", "q5": "b", "q6": "b", "q7": null}'''
SELECT * FROM irt_assemble(bank(7), 7, excluded => '{q1}');
SELECT * FROM irt_assemble(bank(7), 1, required => '{q1, q2}');
SELECT * FROM irt_assemble(bank(7), 2, required => '{q1}', excluded => '{q1}');
SELECT * FROM irt_assemble(bank(7), 3, required => '{q1, q2}', enemies => '[["q1", "q2"]]');
SELECT * FROM irt_assemble(bank(7), 3, n_forms => 2, content => :content, counts => '{"a": 2}');
SELECT * FROM irt_assemble(bank(7), 3, content => :content, counts => '{"a": 2, "b": 2}');
SELECT * FROM irt_assemble(bank(7), 4, content => :content, counts => '{"a": 1}', enemies => '[["q4", "q5", "q6"]]');
SELECT * FROM irt_assemble(bank(7), 6, n_forms => 2, max_uses => 2, max_overlap => 4);
\echo :LAST_ERROR_SQLSTATE
-- Halves of three mutual enemies would do, so only branching proves this. The rules that play no part are not named.
SELECT * FROM irt_assemble(bank(6), 3, content => '{"q1": "a", "q2": "a"}', counts => '{"a": [null, 2]}', required => '{q4}',
                           enemies => '[["q1", "q2"], ["q2", "q3"], ["q3", "q1"], ["q4", "q5"], ["q4", "q6"], ["q5", "q6"]]');
SELECT * FROM irt_assemble(bank(2000), 31, sets => (SELECT jsonb_agg(ARRAY['q' || i, 'q' || i + 1]) FROM generate_series(1, 2000, 2) i));
SELECT * FROM irt_assemble(bank(4), 2, required => '{q1}', sets => '{"whales": {"items": ["q1", "q2", "q3"], "count": 3}}');
SELECT * FROM irt_assemble(bank(7), 4, totals => '{"points": [5, null]}');
SELECT * FROM irt_assemble(bank(7), 4, '{0, 1}', expected => '{2, 2}');
SELECT * FROM irt_assemble(bank(3), 3, n_forms => 2, max_uses => 2);
SELECT * FROM irt_assemble(bank(7), 2, required => '{q1}', excluded => '{q2}', sets => '[["q1", "q2"]]');

-- Bad arguments.
SELECT * FROM irt_assemble(bank(7), 0);
SELECT * FROM irt_assemble(bank(7), 2, '{}');
SELECT * FROM irt_assemble(bank(7), 2, '{NaN}');
SELECT * FROM irt_assemble(bank(7), 2, target => '{1, 2}');
SELECT * FROM irt_assemble(bank(7), 2, '{0}', '{}');
SELECT * FROM irt_assemble(bank(7), 2, '{0}', '{-1}');
SELECT * FROM irt_assemble(bank(7), 2, goal => 'match');
SELECT * FROM irt_assemble(bank(7), 2, n_forms => 201);
SELECT * FROM irt_assemble(bank(7), 2, excluded => '{Q1}');
SELECT * FROM irt_assemble(bank(7), 2, required => '{q1, NULL}');
SELECT * FROM irt_assemble(bank(7), 2, enemies => '["q1", "q2"]');
SELECT * FROM irt_assemble(bank(7), 2, enemies => '[["q1", "q9"]]');
SELECT * FROM irt_assemble(bank(7), 2, counts => '{"a": 1}');
SELECT * FROM irt_assemble(bank(7), 2, content => :content, counts => '{"A": 1}');
SELECT * FROM irt_assemble(bank(7), 2, content => :content, counts => '{"a": [2, 1]}');
SELECT * FROM irt_assemble(bank(7), 2, content => '[]', counts => '{"a": 1}');
SELECT * FROM irt_assemble(bank(7), 2, lengths => '{2, 3}');
SELECT * FROM irt_assemble(bank(7), lengths => '{2, 3}', n_forms => 3);
SELECT * FROM irt_assemble(bank(7), lengths => '{2, 0}');
SELECT * FROM irt_assemble(bank(7), 2, '{0}', '{{1}, {2}}', n_forms => 3);
SELECT * FROM irt_assemble(bank(7), 2, expected => '{1}');
SELECT * FROM irt_assemble(bank(7), 2, sets => '["q1", "q2"]');
SELECT * FROM irt_assemble(bank(7), 2, sets => '[{"items": ["q1", "q2"], "counts": 1}]');
SELECT * FROM irt_assemble(bank(7), 2, sets => '[{"items": ["q1", "q2"], "count": 1}, {"items": ["q2", "q3"], "count": 1}]');
SELECT * FROM irt_assemble(bank(7), 2, totals => '{"minutes": [1, 2]}');
SELECT * FROM irt_assemble(bank(7), 2, totals => '{"minutes": {"values": {"q1": 1}, "range": [1, 2]}}');
SELECT * FROM irt_assemble(bank(7), 2, totals => '{"points": [[1, 2], [1, 2]]}');
SELECT * FROM irt_assemble((SELECT irt_bank(i, irt_2pl(1, 0)) FROM generate_series(1, 40000) i), 200, n_forms => 200);

-- False alarms and power of the DIF tests under default options. Biased items are 0.6 SD harder outside group 0.
-- irt_dif_irt is given the default fit, which is of the wrong family wherever there is guessing.
\ir lib/begin.sql

INSERT INTO conditions (condition, design, family, n_items, n_persons, n_groups, gap, dif_share, reversed_share,
                        quick_replications, full_replications)
SELECT format('%s %s, %s x %s, %sgap %s, %s%% biased%s', design, family, n_persons, n_items,
              CASE WHEN n_groups > 2 THEN n_groups || ' groups, ' END, gap, (100 * biased)::int,
              CASE WHEN reversed > 0 THEN ', reversed' END), *
FROM (VALUES ('complete', '2pl',  6,   500, 2, 1,   0,    0,   40, 150),
             ('complete', '2pl',  6,   500, 2, 0.5, 0.17, 0,    0, 150),
             ('complete', '2pl',  6,   500, 2, 1,   0.33, 0,    0, 150),
             ('complete', '2pl', 20,   500, 2, 1,   0,    0.5,  0,  40),
             ('complete', '2pl', 20,   500, 2, 0.5, 0.3,  0,    0,  50),
             ('complete', '2pl', 60,   500, 2, 1,   0.3,  0,    0,   8),
             ('complete', '2pl', 40,  1000, 2, 0.5, 0.2,  0.3,  5,  20),
             ('complete', '3pl', 40,  2000, 2, 1,   0.2,  0,    0,  12),
             ('complete', '2pl', 10,  2000, 2, 0,   0.3,  0.5, 20,  60),
             ('complete', '2pl', 20,  2000, 2, 1,   0.3,  0,    0,  30),
             ('complete', '2pl', 10,  2000, 4, 0.5, 0,    0,    0,  25),
             ('complete', 'grm',  8,  2000, 2, 1,   0.25, 0,    0,  40),
             ('complete', '3pl', 10,  5000, 2, 1,   0.3,  0,    8,  25),
             ('complete', '3pl',  6, 50000, 2, 1,   0,    0,    0,  10),
             ('complete', '2pl', 10, 50000, 2, 1,   0.3,  0,    0,   8),
             ('booklet',  '2pl', 20,  4000, 2, 1,   0.3,  0,    0,  25),
             ('routed',   '2pl', 18,  4000, 2, 1,   0.3,  0,    6,  25),
             ('routed',   '2pl', 12, 50000, 2, 1,   0.25, 0,    0,   6),
             ('booklet',  'grm', 60,  1600, 2, 0.5, 0.2,  0,    0,  10),
             ('sparse',   '2pl', 75,  2000, 2, 0.5, 0.1,  0,    0,  10),
             ('adaptive', '2pl', 30,  5000, 2, 1,   0.3,  0,    0,  12)) v
     (design, family, n_items, n_persons, n_groups, gap, biased, reversed, quick, "full");

SELECT bound('false alarms%', NULL, 0.07), bound('power%', -0.05, NULL);

-- With anchors, the textbook tests. The sum score needs complete answers that are keyed one way, and at a wide gap its
-- false alarms would count as power; elsewhere the true anchors give a latent score.
CREATE FUNCTION tests(data irt_data, model irt_model, anchors text[], matching text)
RETURNS TABLE (test text, item text, group_id text, p float8, joint_p float8)
BEGIN ATOMIC
    SELECT 'mh', item, group_id, p, joint_p FROM irt_dif_mh(data, anchors, matching => matching)
    UNION ALL SELECT 'logistic', item, group_id, both_p, joint_p FROM irt_dif_logistic(data, anchors, matching => matching)
    UNION ALL SELECT 'irt', item, group_id, p, joint_p FROM irt_dif_irt(model, data, anchors => anchors);
END;

CREATE TABLE results AS
SELECT condition, seed, n_groups, item = ANY (fair) AS fair, t.*
FROM (SELECT *, sample(condition, seed) AS data,
             ARRAY(SELECT item::text FROM items i WHERE i.condition = r.condition AND i.dif = 0) AS fair,
             CASE WHEN design = 'complete' AND reversed_share = 0 AND gap < 1 THEN 'sum_score' END AS matching
      FROM replications r OFFSET 0) s,
     irt_fit(data, CASE family WHEN 'grm' THEN 'grm' ELSE '2pl' END, se => 'none') model,
     LATERAL (SELECT own.*, textbook.p AS textbook_p
              FROM tests(data, model, NULL, NULL) own
              LEFT JOIN (SELECT * FROM tests(data, model, fair, matching) WHERE dif_share > 0) textbook USING (test, item, group_id)) t;

SELECT observe(condition, seed, 'false alarms, ' || test, p < 0.05) FROM results WHERE fair;
SELECT observe(condition, seed, 'false alarms, joint ' || test, joint_p < 0.05) FROM results WHERE fair AND n_groups > 2 AND group_id = '1';

-- A test that is withheld has found nothing.
SELECT observe(condition, seed, 'power less the textbook''s, ' || test, (p < 0.05 IS TRUE)::int - (textbook_p < 0.05)::int)
FROM results WHERE NOT fair;

\ir lib/end.sql

-- The steps of irt_invariance: false alarms where every item is fair, and the items that it names where some are not.
\ir lib/begin.sql

INSERT INTO conditions (condition, family, design, n_items, n_persons, n_groups, gap, reversed_share, dif_share, quick_replications, full_replications)
VALUES ('fair: 2pl',                     '2pl',   'complete', 10,  1000, 2, 0.5, 0,   0,   40, 300),
       ('fair: 2pl, small',              '2pl',   'complete', 10,   300, 2, 0.5, 0,   0,   0,  300),
       ('fair: 2pl, large',              '2pl',   'complete',  8, 10000, 2, 1,   0,   0,   0,   30),
       ('fair: rasch, five groups',      'rasch', 'complete', 10,  1000, 5, 0.5, 0,   0,   0,  150),
       ('fair: graded, reversed',        'grm',   'complete',  8,   900, 3, 0.5, 0.3, 0,   10, 150),
       ('fair: booklets',                '2pl',   'booklet',  16,  1600, 2, 0.5, 0,   0,   0,  120),
       ('fair: routed',                  'rasch', 'routed',   18,  1200, 2, 0.5, 0,   0,   0,   80),
       ('few: 200 groups of 30',         '2pl',   'complete', 10,  6000, 200, 0.5, 0, 0,   0,   20),
       ('few: 20 groups of 30, graded',  'grm',   'complete',  8,   600, 20, 0.5, 0,  0,   10,  60),
       ('few: 60 groups of 10, rasch',   'rasch', 'complete', 10,   600, 60, 0.5, 0,  0,   0,   60),
       ('few: 20 groups of 100, short',  '2pl',   'complete',  4,  2000, 20, 0.5, 0,  0,   0,   60),
       ('few: 20 groups of 400',         '2pl',   'complete', 10,  8000, 20, 0.5, 0,  0,   0,   60),
       ('harder: 1 of 10, 12 groups of 80', 'grm', 'complete', 10,  960, 12, 0.5, 0,  0.1, 0,   10),
       ('harder: 2 of 10',               '2pl',   'complete', 10,  3000, 2, 0.5, 0,   0.2, 5,   30),
       ('harder: 3 of 10, graded',       'grm',   'complete', 10,  1500, 2, 0.5, 0.3, 0.3, 0,   20),
       ('flatter: 2 of 10',              'grm',   'complete', 10,  2000, 2, 0.5, 0,   0,   0,   20);
UPDATE items SET dif = 4 * dif WHERE condition ~ '^harder.*groups';
UPDATE items SET slope_dif = -0.6 * slope WHERE condition ~ '^flatter' AND item IN (2, 7);

SELECT bound('% rejected', 0.03, 0.07, slack => 0.15), bound('an item is named', NULL, 0.05, slack => 0.15),
       bound('% fails', NULL, 0.07, slack => 0.15), bound('% has p or a reason', 1, NULL),
       bound('fair item named', NULL, 0.02), bound('biased item named%', 0.85, NULL, slack => 0.15);

CREATE TABLE steps AS
SELECT condition, seed, step, p, i.items, reason
FROM replications, irt_invariance(sample(condition, seed), family) i WHERE step <> 'configural';

SELECT observe(condition, seed, step || ' rejected', p < 0.05)
FROM steps WHERE (condition ~ '^fair' OR (condition ~ '^harder: [23]' AND step = 'metric')) AND NOT (step = 'metric' AND condition ~ 'rasch|routed');
-- With few persons for each parameter, a verdict may be withheld.
SELECT observe(condition, seed, step || ' fails', p < 0.05 IS TRUE), observe(condition, seed, step || ' has p or a reason', p IS NOT NULL OR reason ~ 'too few persons')
FROM steps WHERE condition ~ '^few' AND NOT (step = 'metric' AND condition ~ 'rasch');
SELECT observe(condition, seed, 'an item is named', bool_or(cardinality(items) > 0)) FROM steps WHERE condition ~ '^(fair|few)' GROUP BY condition, seed;
SELECT CASE WHEN dif = 0 AND slope_dif = 0 THEN observe(condition, seed, 'fair item named', bool_or(item::text = ANY (s.items)))
            ELSE observe(condition, seed, 'biased item named in its step',
                         bool_or(item::text = ANY (s.items) AND (step = 'metric') = (slope_dif <> 0))) END
FROM steps s JOIN items USING (condition) WHERE condition !~ '^(fair|few)' GROUP BY condition, seed, item, dif, slope_dif;

\ir lib/end.sql

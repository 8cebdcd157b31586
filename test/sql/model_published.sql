-- Items in other programs' conventions, against each one's formula.
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- The largest gap from the probabilities that are in proportion to exp(z), lowest category first.
CREATE FUNCTION gap(item irt_item, theta float8, VARIADIC z float8[]) RETURNS float8
RETURN (SELECT max(abs(coalesce(p - exp(x) / (SELECT sum(exp(y)) FROM unnest(z) y), 1))) FROM unnest(irt_probabilities(item, theta), z) u (p, x));

SELECT convention, item::jsonb->>'family', max(gap(item, t, VARIADIC z)) < 1e-12
FROM unnest('{-2, 0.3, 1.5}'::float8[]) t, LATERAL (VALUES
         -- Category k has the sum over v <= k of 1.7 a (theta - b + d[v]). The first row is NAEP's M043501 of 2003.
         (1, 'naep', 0.32, 1.1, '{1.02, 0, -0.05, -0.98, NULL}',
          ARRAY[0, 0.544 * (t - 1.1 + 1.02), 0.544 * (2 * (t - 1.1) + 1.02), 0.544 * (3 * (t - 1.1) + 0.97), 0.544 * (4 * (t - 1.1) - 0.01)]),
         (2, 'naep', 0.5, 1.1, '{NULL, NULL}', ARRAY[0, 0.85 * (t - 1.1)]),
         (3, 'TIMSS', 0.5, 1.1, '{-0.4, 0.4}', ARRAY[0, 0.85 * (t - 1.1 - 0.4), 0.85 * 2 * (t - 1.1)]),
         -- flexMIRT fits k a theta + c[k], and prints b = -c[2] / (2 a) and d[k] = (c[k] - c[k - 1]) / a + b.
         (4, 'flexmirt', 2, 1.1, '{0, 0.4, -0.4}', ARRAY[0, 2 * t - 1.4, 4 * t - 4.4]),
         -- TAM's item_irt divides its intercepts by alpha, and ConQuest's deltas and taus are the intercepts themselves.
         (5, 'tam', 2, 1.1, '{-0.4, 0.4}', ARRAY[0, 2 * (t - 1.1 + 0.4), 2 * 2 * (t - 1.1)]),
         (6, 'conquest', 2, 1.1, '{-0.4, 0.4}', ARRAY[0, 2 * t - (1.1 - 0.4), 2 * 2 * t - 2 * 1.1]),
         (7, 'conquest', 2, 1.1, NULL, ARRAY[0, 2 * t - 1.1]),
         (8, 'conquest', NULL, 1.1, '{-0.4, 0.4}', ARRAY[0, t - (1.1 - 0.4), 2 * t - 2 * 1.1]),
         -- The SFILE of Winsteps: a rating scale, a right or wrong item, and a scale whose fifth category nobody chose.
         (9, 'winsteps', NULL, 1.1, '{0, -0.86, 0.86}', ARRAY[0, t - 1.1 + 0.86, 2 * (t - 1.1)]),
         (10, 'winsteps', NULL, 1.1, '{0, 0}', ARRAY[0, t - 1.1]),
         (11, 'winsteps', NULL, 0, '{0, -3.94, -0.92, 3.65, 40.74, -39.52}',
          ARRAY[0, t + 3.94, 2 * t + 4.86, 3 * t + 1.21, 4 * t - 39.53, 5 * t - 0.01])) v (n, convention, a, b, steps, z),
     irt_published(convention, a, b, steps => steps::float8[]) item
GROUP BY n, 1, 2 ORDER BY n;

SELECT abs((irt_probabilities(irt_published('naep', 1.1, 0.84, 0.22), 0.3))[2] - (0.22 + 0.78 / (1 + exp(-1.7 * 1.1 * (0.3 - 0.84))))) < 1e-12,
       irt_published('naep', 1.1, 0.84, 0)::jsonb->>'family',
       irt_published('naep', 1, 0, steps => '{1, -1}', categories => '{1, 2, 3}')::jsonb->'categories';

-- A row of flexMIRT's 3PL table has a 1.84, c -0.56, b 0.31, logit-g -1.09 and g 0.25. Its two forms agree within their rounding.
SELECT abs((irt_probabilities(irt_published('flexmirt', 1.84, 0.31, 0.25), 1))[2] - (g + (1 - g) / (1 + exp(0.56 - 1.84)))) < 0.005
FROM (SELECT 1 / (1 + exp(1.09))) v (g);
SELECT irt_published('flexmirt', 1.84, 0.31, -0.56);

SELECT irt_published('winsteps', 1.2, 0);
SELECT irt_published('winsteps', NULL, 0, 0.1);
SELECT irt_published('flexmirt', 1, 0, steps => '{0.4, -0.4}');
SELECT irt_published('conquest', NULL, 0, steps => '{-0.4}');
SELECT irt_published('naep', 1, 0, steps => '{1, NULL, -1}');
SELECT irt_published('naep', 1, 0, 0.2, '{1, -1}');
SELECT irt_published('naep', NULL, 0);
SELECT irt_published('bilog', 1, 0);

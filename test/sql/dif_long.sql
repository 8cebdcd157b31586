-- On a long test irt_dif_irt refits each item with the others held. Its ratios must be those of whole fits.
CREATE TABLE cases AS
SELECT name, family, factors, irt_responses(seed * 10000 + person, item, response, 1, seed) FILTER (WHERE NOT booklets OR (person + item::int / 12) % 4 < 2) AS data
FROM (VALUES ('binary', '2pl', 1, false), ('graded, in booklets', 'grm', 1, true), ('rating scale', 'rsm', 1, false), ('two factors', '2pl', 2, false))
         v (name, family, n_factors, booklets),
     generate_series(1, 2) seed,
     LATERAL (SELECT irt_bank(i, irt_grm(ARRAY(SELECT (f % n_factors = i % n_factors)::int * CASE WHEN i % 7 = 0 AND family <> 'rsm' THEN -1 ELSE 1 END * (1.3 + 0.3 * cos(i))
                                               FROM generate_series(1, n_factors) f),
                                         ARRAY(SELECT sin(i) / 2 + (seed - 1) * (0.3 + (i % 10 = 3)::int) + 1.5 - k FROM generate_series(1, CASE family WHEN '2pl' THEN 1 ELSE 2 END) k))) AS bank
              FROM generate_series(1, 48) i) b,
     LATERAL (SELECT jsonb_object_agg(f, ARRAY(SELECT generate_series(f, 48, 2))) FILTER (WHERE n_factors > 1) AS factors FROM generate_series(1, 2) f) f,
     irt_simulate(bank, 300, seed)
GROUP BY 1, 2, 3;

CREATE TABLE tests AS
SELECT name, d.* FROM cases, irt_dif_irt(irt_fit(data, family, factors => factors, se => 'none'), data, widen => false) d;

-- The whole fits have the item free and equal, and the other items as the search left them.
SELECT name, count(*) AS items, count(DISTINCT anchor) AS roles, bool_and(abs(chi2 - whole) < 0.03 * greatest(whole, 4)) AS same
FROM cases JOIN tests t USING (name),
     LATERAL (SELECT ARRAY(SELECT item FROM tests o WHERE o.name = t.name AND NOT o.anchor AND o.item <> t.item) AS others) o,
     irt_summary(irt_fit(data, family, factors => factors, se => 'none', tolerance => 1e-5, free_items => others)) equal,
     irt_summary(irt_fit(data, family, factors => factors, se => 'none', tolerance => 1e-5, free_items => others || item)) free,
     LATERAL (SELECT 2 * (free.loglik - equal.loglik) AS whole) w
WHERE item::int IN (1, 3, 7, 14, 23, 48)
GROUP BY 1 ORDER BY 1;

-- A backend keeps models decoded. No call may be served from the wrong one.
\pset format unaligned

-- Model m has items of difficulty m / 100. The long ones are stored out of line.
CREATE TABLE calibrations AS
SELECT m, n_items, irt_bank(i, irt_rasch(m / 100.0)) AS model
FROM generate_series(1, 500) m, LATERAL (SELECT CASE m % 2 WHEN 0 THEN 150 ELSE 3 END) s (n_items),
     generate_series(1, n_items) i
GROUP BY m, n_items;

CREATE VIEW errors AS
SELECT count(*) AS calls,
       count(*) FILTER (WHERE abs(irt_expected(model, 0) - n_items / (1 + exp(m / 100.0))) > 1e-9) AS wrong
FROM (SELECT c.* FROM calibrations c, generate_series(1, 4) round ORDER BY round, m OFFSET 0) interleaved;

SELECT * FROM errors;

-- Each was decoded once, and is still there for the next query.
SELECT count(*) AS cached FROM pg_backend_memory_contexts WHERE name = 'irt model';

-- A model updated in place is seen at once, even by one call site within one transaction.
DO $$
DECLARE
    stored irt_model;
BEGIN
    FOR b IN 1..20 LOOP
        UPDATE calibrations SET model = (SELECT irt_bank(i, irt_rasch(b)) FROM generate_series(1, 150) i)
        WHERE m = 2;
        SELECT model INTO stored FROM calibrations WHERE m = 2;
        ASSERT abs(irt_expected(stored, b) - 75) < 1e-9;
        ASSERT abs((SELECT irt_expected(model, b) FROM calibrations WHERE m = 2) - 75) < 1e-9;
    END LOOP;
END $$;

-- So the four calls on model 2, and only those, now differ from the formula.
SELECT * FROM errors;

-- A column that the user chose to compress works too.
CREATE TABLE compressed (model irt_model);
ALTER TABLE compressed ALTER model SET STORAGE main;
INSERT INTO compressed SELECT irt_bank(i, irt_rasch(0)) FROM generate_series(1, 400) i;
SELECT pg_column_compression(model) IS NOT NULL AS compressed, round(irt_expected(model, 0)) AS expected
FROM compressed;

-- Between transactions the cache holds at most 64 MB.
SELECT count(irt_expected(model, 0)) AS models
FROM (SELECT irt_bank(1, irt_rasch(m / 1000.0)) AS model FROM generate_series(1, 20000) m GROUP BY m) s;
SELECT sum(total_bytes) BETWEEN 32e6 AND 64 * 1024 ^ 2 AS bounded
FROM pg_backend_memory_contexts WHERE name = 'irt model';

-- That is real memory too, after a transaction that held far more.
\c
CREATE VIEW resident AS SELECT substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')::int / 1024 AS megabytes;
SELECT megabytes AS before FROM resident \gset
SELECT count(*) AS scored
FROM calibrations, generate_series(1, 4000) i, irt_score(irt_with_latent(model, i / 4000.0, 1), '{"1": 1}') WHERE m = 1;
SELECT megabytes - :before < 72 OR pg_read_file('/proc/self/maps') ~ 'asan' AS given_back FROM resident;

-- Large banks that a connection keeps returning to stay, even if together they pass the budget.
\c
CREATE TABLE banks AS
SELECT b, irt_bank(i, irt_rasch(sin(i + b))) AS model FROM generate_series(0, 2) b, generate_series(1, 20000) i GROUP BY b;
DO $$ BEGIN
    FOR k IN 1..9 LOOP
        PERFORM FROM banks, irt_next_item(model, '{"1": 1}', 'variance') WHERE b = k % 3;
        COMMIT;
    END LOOP;
END $$;
SELECT count(*) AS kept, sum(total_bytes) > 64 * 1024 ^ 2 AS past_budget FROM pg_backend_memory_contexts WHERE name = 'irt model';

-- A function that makes a model runs once for each set of arguments. Here its results take the room of six models, not 600.
-- The sanitized build pads each of their small parts to 8 kB.
SELECT count(*) AS calls,
       count(*) FILTER (WHERE abs(irt_percentile_rank(irt_with_latent(model, i % 2, 1), i % 2) - irt_percentile_rank(model, 0)) > 1e-9) AS wrong,
       max(CASE WHEN i = 200 THEN (SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE name = 'irt results' AND i > 0) END)
           / max(pg_column_size(model)) BETWEEN 5.9 AND CASE WHEN pg_read_file('/proc/self/maps') ~ 'asan' THEN 8 ELSE 6.5 END AS six
FROM generate_series(1, 200) i, banks;

-- Bias and the coverage of 95% limits after several nights of irt_update.
\ir lib/begin.sql

INSERT INTO conditions (condition, family, design, n_items, n_persons, reversed_share, quick_replications, full_replications) VALUES
    ('2pl', '2pl', 'complete', 12, 2000, 0, 30, 150),
    ('2pl, booklets with reversed items', '2pl', 'booklet', 24, 2000, 0.2, 0, 100),
    ('2pl, sparse bank', '2pl', 'sparse', 200, 1500, 0, 0, 30),
    ('2pl, later cohorts one SD up', '2pl', 'complete', 12, 2000, 0, 0, 100),
    ('rasch', 'rasch', 'complete', 12, 2000, 0, 0, 100),
    ('1pl', '1pl', 'complete', 12, 2000, 0, 0, 100),
    ('3pl', '3pl', 'complete', 16, 5000, 0, 10, 30),
    ('grm', 'grm', 'complete', 8, 2000, 0, 0, 100),
    ('gpcm', 'gpcm', 'complete', 8, 2000, 0, 0, 50),
    ('rsm', 'rsm', 'complete', 8, 2000, 0, 0, 50),
    ('nrm', 'nrm', 'complete', 8, 2000, 0, 0, 50);
UPDATE conditions SET n_groups = 5, gap = -1 WHERE condition LIKE '%cohorts%';

SELECT bound('coverage of %', 0.92, 0.985), bound('bias of %', -0.05, 0.05), bound('answers counted', 1, 1);

-- Five nights. The first night's persons are the population that sets the scale.
CREATE FUNCTION nightly(condition text, family text, seed int, OUT model irt_model, OUT n_answers bigint) LANGUAGE plpgsql AS $$
DECLARE
    night record;
BEGIN
    n_answers := 0;
    FOR night IN SELECT irt_responses(person, item, response) AS data, count(*) FROM answers(condition, seed)
                 GROUP BY person % 5 ORDER BY person % 5 LOOP
        model := CASE WHEN model IS NULL THEN irt_fit(night.data, family) ELSE irt_update(model, night.data) END;
        n_answers := n_answers + night.count;
    END LOOP;
END $$;
CREATE TABLE fits AS SELECT condition, seed, model, n_answers FROM replications, nightly(condition, family, seed);

SELECT observe(condition, seed, 'answers counted', n_answers = (SELECT sum(n) FROM irt_items(model))) FROM fits;
SELECT observe(condition, seed, 'coverage of ' || parameter, value BETWEEN lower AND upper),
       observe(condition, seed, 'bias of ' || parameter, estimate - value)
FROM (SELECT condition, seed, item, parameter, coalesce(category, '') AS category, estimate, lower, upper
      FROM fits, irt_parameters(model) WHERE NOT fixed AND parameter <> 'difficulty' OFFSET 0) estimates
JOIN truth USING (condition, item, parameter, category);

\ir lib/end.sql

-- Bias and the coverage of 95% limits under default options: every family, on every design that does not depend on ability.
\ir lib/begin.sql

INSERT INTO conditions (condition, family, design, n_items, n_persons, length, reversed_share, quick_replications, full_replications)
SELECT concat_ws(', ', family, design), family, design, n_items, n_persons, length,
       -- A reversed item with guessing or a shared slope is no longer of its family.
       CASE WHEN family IN ('2pl', '4pl', 'grm', 'gpcm') AND design <> 'complete' THEN 0.2 ELSE 0 END,
       CASE WHEN (family, design) IN (('2pl', 'sparse'), ('rasch', 'sparse'), ('grm', 'sparse'), ('gpcm', 'booklet')) THEN 8 ELSE 0 END,
       -- 60 persons' mean moves every intercept, and a shared parameter is one value in a replication.
       CASE WHEN design = 'complete' THEN 100 WHEN family ~ '1pl|common' THEN 150 ELSE 16 END
FROM unnest('{rasch, 1pl, 2pl, 3pl, 3pl_common, 4pl, grm, pcm, pcm_common, gpcm, rsm, rsm_common, nrm}'::text[]) family,
     (VALUES ('complete', 20, 60, NULL), ('booklet', 24, 1000, NULL), ('chained', 30, 1000, NULL), ('sparse', 300, 600, 25))
         v (design, n_items, n_persons, length);

SELECT bound('coverage of %', 0.92, 0.98), bound('bias of %', -0.1, 0.1), bound('converged', 1, 1);

CREATE TABLE fits AS SELECT condition, seed, irt_fit(sample(condition, seed), family) AS model FROM replications;

SELECT observe(condition, seed, 'converged', converged) FROM fits, irt_summary(model);

SELECT observe(condition, seed, 'coverage of ' || parameter, covers), observe(condition, seed, 'bias of ' || parameter, estimate - value)
FROM fits, estimates(condition, model);

\ir lib/end.sql

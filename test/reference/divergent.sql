-- Slopes that run to infinity: there is nothing to match, but those items alone must be flagged.
\ir lib/load.sql

INSERT INTO reference.comparison
SELECT name, flag, item, (i.status ~ flag)::int,
       -- Item 32 has a finite maximum, 0.08 above the reference's infinite solution, so it keeps its estimate.
       (item = ANY (reference.list(name, 'weak_items')) AND (flag = 'weak') = ((name, item) = ('sat12.3pl_divergent', 'item32')))::int, 0
FROM reference.cases c, irt_items(reference.fit(name)) i, unnest('{regularized, weak}'::text[]) flag
WHERE c.status = 'divergent' AND NOT (flag = 'weak' AND i.status ~ 'regularized');

\ir lib/report.sql

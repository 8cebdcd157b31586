-- Slopes that run to infinity: there is nothing to match, but those items alone must be flagged.
\ir lib/load.sql

INSERT INTO reference.comparison
SELECT name, flag, item, (i.status ~ flag)::int,
       -- Item 32 has a finite maximum (see below), so it keeps its estimate.
       (item = ANY (reference.list(name, 'weak_items')) AND (flag = 'weak') = ((name, item) = ('sat12.3pl_divergent', 'item32')))::int, 0
FROM reference.cases c, irt_items(reference.fit(name)) i, unnest('{regularized, weak}'::text[]) flag
WHERE c.status = 'divergent' AND NOT (flag = 'weak' AND i.status ~ 'regularized');

-- The objective falls on both sides of that item's slope of 3.4, but by too little to bound it from above.
INSERT INTO reference.comparison
SELECT 'sat12.3pl_divergent', 'lower at a fixed slope', slope,
       (best.loglik + best.log_prior - held.loglik - held.log_prior BETWEEN 0.05 AND 1.92)::int, 1, 0
FROM irt_summary(reference.fit('sat12.3pl_divergent')) best, unnest('{2, 6, 12}'::float8[]) slope,
     LATERAL (SELECT jsonb_build_array(jsonb_build_object('rule', 'fix', 'items', '["item32"]'::jsonb, 'parameter', 'slope', 'value', slope)) AS rules) r,
     irt_fit(reference.data('sat12.3pl_divergent'), '3pl', priors => '{"guessing": {"logit_normal": [-1.4, 1]}}', constraints => rules) fit,
     irt_summary(fit) held;

\ir lib/report.sql

-- Traits that are not normal, under latent => 'smooth': the slopes' limits, item fit, the means and variances of further
-- groups, which are normal, and the two tests of normality. The clinical scale has steep items that ask of the upper half only.
\ir lib/begin.sql

INSERT INTO conditions (condition, trait, family, n_items, n_persons, quick_replications, full_replications)
SELECT format('%s, %s, %s', trait, test, n), trait, family, n_items, n, quick * (test = 'clinical' OR trait = 'skew')::int, "full"
FROM unnest('{normal, skew, floor}'::text[]) trait, (VALUES ('clinical', 'grm', 10), ('ability', '2pl', 20)) t (test, family, n_items),
     (VALUES (200, 0, 60), (1000, 15, 60), (20000, 0, 12)) v (n, quick, "full");
INSERT INTO conditions (condition, trait, family, n_items, n_persons, n_groups, gap, design, reversed_share, full_replications) VALUES
    ('floor, clinical, 2 groups',      'floor',     'grm', 10, 2000,  2, -1, 'complete', 0,   150),
    ('skew, clinical, 10 groups',      'skew',      'grm', 10, 2000, 10,  0, 'complete', 0,    60),
    ('normal, clinical, 2 far groups', 'normal',    'grm', 10, 2000,  2,  3, 'complete', 0,   150),
    ('skew, ability, 2 far groups',    'skew',      '2pl', 20, 2000,  2,  3, 'complete', 0,    60),
    ('two peaks, clinical',            'two peaks', 'grm', 10, 2000,  1,  0, 'complete', 0,    40),
    ('skew, ability, booklets',        'skew',      '2pl', 32, 2000,  1,  0, 'booklet',  0.2,  40);
UPDATE items SET slope = 1.5 + 1.5 * spread(item, 2), difficulties = ARRAY(SELECT 0.2 + 1.2 * spread(item, 3) + 0.7 * k FROM generate_series(-1, 1) k)
WHERE condition ~ 'clinical';

SELECT bound('coverage of %', 0.92, 0.98), bound('relative bias of slope', -0.05, 0.05), bound('converged', 1, 1),
       bound('items flagged', 0, 0.075), bound('irt_compare rejects', 0, 0.06, 'normal%'), bound('found not normal', 0, 0.02, 'normal%'),
       bound('irt_compare rejects', 0.9, 1, 'skew%'), bound('irt_compare rejects', 0.9, 1, 'floor%'),
       bound('found not normal', 0.9, 1, 'skew%'), bound('found not normal', 0.9, 1, 'floor%');

CREATE TABLE fits AS
SELECT condition, seed, c.trait, c.family, c.n_persons, c.gap, data, irt_fit(data, c.family, latent => 'smooth') AS model
FROM replications JOIN conditions c USING (condition), sample(condition, seed) data;

SELECT observe(condition, seed, 'coverage of slope', value BETWEEN lower AND upper),
       observe(condition, seed, 'relative bias of slope', estimate / value - 1)
FROM (SELECT condition, seed, item, parameter, estimate, lower, upper FROM fits, irt_parameters(model) WHERE parameter = 'slope' OFFSET 0) estimates
JOIN truth USING (condition, item, parameter);

SELECT observe(condition, seed, 'converged', (irt_summary(model)).converged) FROM fits;
SELECT observe(condition, seed, 'items flagged', p < 0.05) FROM fits, irt_item_fit(model, data) WHERE n_persons >= 1000 AND p IS NOT NULL;
SELECT observe(condition, seed, 'coverage of the gap', -gap BETWEEN lower AND upper)
FROM fits, irt_latent(model) WHERE group_id <> '0' AND parameter = 'mean';
SELECT observe(condition, seed, 'coverage of the variance', 1 BETWEEN lower AND upper)
FROM fits, irt_latent(model) WHERE group_id <> '0' AND parameter = 'variance';

-- Power is asked for from 1,000 persons on.
SELECT observe(condition, seed, 'irt_compare rejects', (irt_compare(irt_fit(data, family, priors => '{}', se => 'none'),
                                                        irt_fit(data, family, priors => '{}', se => 'none', latent => 'smooth'))).p < 0.05),
       observe(condition, seed, 'found not normal',
               EXISTS (SELECT FROM irt_findings(irt_fit(data, family, se => 'none'), data) WHERE kind = 'not_normal'))
FROM fits WHERE n_persons = 1000;

\ir lib/end.sql

-- The statements of citus.sh, on the coordinator.
SELECT citus_set_coordinator_host(:'host', :port);
SELECT citus_add_node(:'host', :port + i) FROM generate_series(1, 2) i;
CREATE EXTENSION irt;
CREATE EXTENSION pg_stat_statements;
SET citus.shard_count = 4;
SET client_min_messages = error;

-- own_answers stays on the coordinator, for the results of a single server.
CREATE TABLE own_answers AS
SELECT person, item::int, response, (ARRAY['north', 'south'])[1 + person % 2] AS region
FROM irt_simulate((SELECT irt_bank(i, irt_2pl(1 + i % 3 * 0.3, i / 4.0 - 1.5)) FROM generate_series(1, 10) i), 2000);
CREATE TABLE answers (LIKE own_answers);
SELECT create_distributed_table('answers', 'person');
INSERT INTO answers TABLE own_answers;

-- The workers' own counts, since the last call, of the statements that read a table's shards and returned rows.
CREATE FUNCTION sent(from_table text, OUT statements bigint, OUT rows bigint) LANGUAGE plpgsql AS $$
BEGIN
    SELECT sum((result::bigint[])[1]), sum((result::bigint[])[2]) INTO statements, rows
    FROM run_command_on_workers(format($count$
        SELECT ARRAY[coalesce(sum(calls), 0), coalesce(sum(rows), 0)] FROM pg_stat_statements
        WHERE query ~ '\m%s_\d+' AND query !~ '^\s*INSERT' $count$, from_table));
END $$;
CREATE FUNCTION start_counting() RETURNS boolean
RETURN (SELECT bool_and(success) FROM run_command_on_workers('SELECT pg_stat_statements_reset()'));

-- The counts do notice answers that travel, as they do for an aggregate over all persons.
SELECT start_counting();
CREATE TABLE whole AS SELECT irt_responses(person, item, response, 1, region) AS data FROM answers;
DO $$ BEGIN
    ASSERT (sent('answers')).rows = 20000, sent('answers');
    ASSERT (TABLE whole) = (SELECT irt_responses(person, item, response, 1, region) FROM own_answers);
END $$;

-- ---- The recipe

SELECT start_counting();

CREATE TABLE chunks (person int, data irt_data);
SELECT create_distributed_table('chunks', 'person', colocate_with => 'answers');
DO $$
DECLARE
    failure text := min(result) FILTER (WHERE NOT success) FROM run_command_on_colocated_placements('chunks', 'answers',
        'INSERT INTO %s SELECT min(person), irt_responses(person, item, response, 1, region) FROM %s GROUP BY hashtext(person::text) & 3');
BEGIN
    IF failure IS NOT NULL THEN RAISE '%', failure; END IF;
END $$;

CREATE TABLE calibration AS SELECT irt_fit_chunks('chunks', '2pl', free_items => ARRAY[2]) AS model;
SELECT create_reference_table('calibration');

CREATE VIEW scores AS
SELECT person, s.theta, s.se
FROM (SELECT person, region, irt_pattern(item, response) AS pattern FROM answers GROUP BY person, region) p,
     calibration, irt_score(model, pattern, group_id => region) s;

CREATE TABLE stored_scores (person int, theta float8, se float8);
SELECT create_distributed_table('stored_scores', 'person', colocate_with => 'answers');
INSERT INTO stored_scores TABLE scores;

-- ---- What left the workers: no answer, and from each shard's four chunks one sum in each pass

DO $$ BEGIN
    ASSERT (sent('answers')).rows = 0, sent('answers');
    ASSERT (SELECT statements = rows AND statements >= 4 * 5 FROM sent('chunks')), sent('chunks');
    ASSERT (SELECT bool_and(result = 't') FROM run_command_on_workers($q$
        SELECT bool_and(query ~ '^SELECT worker_partial_agg\(') FROM pg_stat_statements WHERE query ~ '^SELECT.*\mchunks_\d+' $q$));
    ASSERT (SELECT count(*) FROM chunks) = 16;
    ASSERT EXISTS (SELECT FROM irt_explain_chunks('chunks') WHERE plan ~ 'worker_partial_agg.*irt_stats_answer');
END $$;

-- One person's score is read from one shard, and everybody's mean is a row from each.
SELECT start_counting();
SELECT * FROM scores WHERE person = 7;
SELECT avg(theta) FROM scores;
DO $$ BEGIN ASSERT sent('answers') = (5::bigint, 5::bigint), sent('answers'); END $$;

-- ---- The results of a single server

CREATE TABLE own_chunks AS SELECT data FROM chunks;
CREATE TABLE own AS
SELECT irt_fit_chunks('own_chunks', '2pl', free_items => ARRAY[2]) AS model, irt_fit(data, '2pl', free_items => ARRAY[2]) AS at_once FROM whole;
CREATE TABLE own_patterns AS SELECT person, region, irt_pattern(item, response) AS pattern FROM own_answers GROUP BY 1, 2;

DO $$ BEGIN
    ASSERT (SELECT model FROM own) = (TABLE calibration), 'the same chunks give the same bits';
    ASSERT (SELECT abs(a.loglik / b.loglik - 1) < 1e-9 AND a.status = 'ok' AND a.n_persons = 2000
            FROM own, irt_summary(own.model) a, irt_summary(at_once) b);
    ASSERT (SELECT max(abs(a.estimate - b.estimate)) < 1e-5 AND max(abs(a.se / nullif(b.se, 0) - 1)) < 1e-3
            FROM own, irt_parameters(model) WITH ORDINALITY a, irt_parameters(at_once) WITH ORDINALITY b WHERE a.ordinality = b.ordinality);
    ASSERT (SELECT count(*) FROM stored_scores JOIN (SELECT person, theta, se FROM own_patterns, own, irt_score(model, pattern, group_id => region)) o
            USING (person, theta, se)) = 2000;
END $$;

-- Each function about a person runs on the workers, in a subquery too, with keys of each kind, and gives what it gives here.
DO $$
DECLARE
    call text;
    query CONSTANT text := 'SELECT count(*), sum(hashtext(result)) FROM (SELECT person, r::text AS result FROM %s p, %s c, %s r) s';
    distributed record;
    single record;
BEGIN
    FOREACH call IN ARRAY ARRAY[
        $c$irt_score(model, irt_recode(pattern, reverse => '{1, 2}', scale => '{0, 1}'), 'wle', 'south')$c$,
        $c$irt_rescore(model, pattern, 0.5, 1, group_id => region)$c$,
        $c$irt_person_fit(model, pattern, region)$c$,
        $c$irt_levels(model, pattern, '{0}', region)$c$,
        $c$irt_plausible_values(model, pattern, person, 2, group_id => region)$c$,
        $c$irt_plausible_values(model, pattern, 'ann', 1, group_id => region)$c$,
        $c$irt_predict(model, pattern, ARRAY[3, 4], region)$c$,
        $c$irt_next_item(model, pattern, excluded => '{5}', group_id => region)$c$,
        $c$irt_simulate_at(model, 0, person, group_id => region)$c$]
    LOOP
        PERFORM start_counting();
        EXECUTE format(query, '(SELECT person, region, irt_pattern(item, response) AS pattern FROM answers WHERE item < 8 GROUP BY 1, 2)',
                       'calibration', call) INTO distributed;
        ASSERT (sent('answers')).rows = 4, call || sent('answers');
        EXECUTE format(query, '(SELECT person, region, irt_pattern(item, response) AS pattern FROM own_answers WHERE item < 8 GROUP BY 1, 2)',
                       'own', call) INTO single;
        ASSERT distributed = single AND single.count >= 2000, call;
    END LOOP;
END $$;

-- ---- A later fit replaces the model on every node, and persons in two chunks are noticed across workers

CREATE TEMP TABLE refitted AS SELECT irt_fit_chunks('chunks', '2pl') AS model;
BEGIN;
DELETE FROM calibration;
INSERT INTO calibration TABLE refitted;
COMMIT;
DO $$ BEGIN
    ASSERT (SELECT model FROM refitted) = (SELECT irt_fit_chunks('own_chunks', '2pl'));
    ASSERT irt_update_chunks((TABLE refitted), 'chunks') = irt_update_chunks((TABLE refitted), 'own_chunks');
    ASSERT (SELECT bool_and(result = (SELECT irt_digest(model) FROM refitted))
            FROM run_command_on_placements('calibration', 'SELECT irt_digest(model) FROM %s'));
    INSERT INTO chunks SELECT 1, data FROM whole;
    PERFORM irt_fit_chunks('chunks');
    ASSERT false, 'persons were counted twice';
EXCEPTION WHEN OTHERS THEN
    ASSERT SQLERRM LIKE 'a person is in more than one chunk%', SQLERRM;
END $$;

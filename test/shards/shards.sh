#!/bin/bash
# A coordinator and three shards, set up by the recipe in docs/operations.md.
# Run it through `scripts/with-server -n 4`.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit

shards=(1 2 3)
failures=0

# Runs statements on a shard, or on the coordinator (0), with the recipe's variables for a shard.
sql_for() {
	local server=$1 shard=$2
	psql -X -q -At -v ON_ERROR_STOP=1 -p $((PGPORT + server)) -v shard="$shard" \
		-v host="$PGHOST" -v port=$((PGPORT + shard)) -v dbname="$PGDATABASE" \
		-v server="shard$shard" -v chunks="chunks$shard" -v models="models$shard" \
		-v scores="scores$shard" <<<"$3" 2>&1
}

coordinator() { sql_for 0 0 "$1"; }
shard() { sql_for "$1" "$1" "$2"; }

must() {
	local output
	output=$("$@") || { echo "$output" && exit 1; }
}

on_shards() { for s in "${shards[@]}"; do must shard "$s" "$1"; done; }
for_shards() { for s in "${shards[@]}"; do must sql_for 0 "$s" "$1"; done; }

# expect WHAT PATTERN OUTPUT
expect() {
	# shellcheck disable=SC2053 # the right side is a pattern
	if [[ $3 == $2 ]]; then
		echo "ok: $1"
	else
		printf 'FAILED: %s\n  expected: %s\n  got: %s\n' "$1" "$2" "$3"
		failures=$((failures + 1))
	fi
}

# ---- The recipe

answers="SELECT person, item, response, person % 2 AS sex FROM irt_simulate((
	SELECT irt_bank(i, irt_2pl(1 + i % 3 * 0.3, i / 4.0 - 2)) FROM generate_series(1, 14) i), 6000)"
must coordinator "CREATE TABLE answers AS $answers"
on_shards "CREATE TABLE answers AS $answers WHERE person % 3 + 1 = :shard"

# shellcheck disable=SC2016 # the backquotes are Markdown's
while IFS= read -r -d '' block; do
	case $block in
		'-- On each shard'*) on_shards "$block" ;;
		'-- On the coordinator, for each shard'*) for_shards "$block" ;;
		*) must coordinator "$block" ;;
	esac
done < <(perl -0777 -ne 'print "$1\0" while /^```pgsql\n(.*?)^```/gms' docs/operations.md)

pushed_down() {
	coordinator "SELECT count(*) FILTER (WHERE plan ~ 'Async Foreign Scan'),
		count(*) FILTER (WHERE plan ~ 'Remote SQL: SELECT .*irt_stats_sum\(public.irt_stats_answer\('),
		count(*) FILTER (WHERE plan ~ 'Remote SQL') FROM irt_explain_chunks('$1')"
}
is_calibration() { echo "SELECT irt_fit_chunks('$1')::text = model::text FROM calibration"; }

expect "the plan adds up on all shards at once" "3|3|3" "$(pushed_down chunks)"
expect "scores from the shards are the coordinator's own" "6000|6000" "$(coordinator "
	SELECT count(*), count(*) FILTER (WHERE (scores.theta, scores.se) = (s.theta, s.se))
	FROM (SELECT person, irt_pattern(item, response) AS pattern FROM answers GROUP BY 1) p
	JOIN scores USING (person), calibration, irt_score(model, pattern) s")"

# ---- The same models as from one value

# Gives the shards a table or view, and the coordinator the partitioned table over them.
spread() {
	local name=$1
	on_shards "CREATE $2 $name AS $3"
	must coordinator "CREATE TABLE $name (shard int, data irt_data) PARTITION BY LIST (shard)"
	for_shards "SELECT '$name' || :shard AS part \\gset
		CREATE FOREIGN TABLE :part PARTITION OF $name FOR VALUES IN (:shard)
		SERVER :server OPTIONS (table_name '$name')"
}

# same_fit NAME ARGUMENTS_OF_IRT_RESPONSES OPTIONS [ROWS]
same_fit() {
	local rows=${4:-answers}
	spread "$1" TABLE "SELECT :shard AS shard, irt_responses($2) AS data FROM $rows GROUP BY person % 4"
	expect "$1: log-likelihood, estimates and errors" "t|t|t" "$(coordinator "
		CREATE TEMP TABLE fits AS
		SELECT irt_fit(irt_responses($2), $3) AS whole, irt_fit_chunks('$1', $3) AS sharded FROM $rows;
		SELECT bool_and(abs(y.loglik / x.loglik - 1) < 1e-9 AND y.converged),
		       max(abs(a.estimate - b.estimate)) < 1e-5, max(abs(b.se / nullif(a.se, 0) - 1)) < 1e-3
		FROM fits, irt_summary(whole) x, irt_summary(sharded) y,
		     irt_parameters(whole) WITH ORDINALITY a, irt_parameters(sharded) WITH ORDINALITY b
		WHERE a.ordinality = b.ordinality")"
}

two_traits="CREATE TABLE two_traits AS SELECT person, item, response FROM irt_simulate((
	SELECT irt_bank(i, irt_2pl(ARRAY[1.3, 0.9 * (i > 6)::int], i / 4.0 - 1.5))
	FROM generate_series(1, 12) i), 3000)"
must coordinator "$two_traits"
on_shards "$two_traits WHERE person % 3 + 1 = :shard"

same_fit binary_items "person, item, response" "'2pl'"
same_fit hybrid "person, item, response" "'2pl', item_models => '{\"0\": \"grm\", \"1\": \"gpcm\"}'" \
	"(SELECT person, CASE WHEN item::int <= 6 THEN item::int % 2 ELSE item::int END AS item,
	         sum(response) AS response FROM answers GROUP BY 1, 2) parcels"
same_fit two_groups "person, item, response, 1, sex" "'2pl', free_items => '{2}'"
same_fit two_factors "person, item, response" \
	"'2pl', factors => '{\"a\": [1,2,3,4,5,6], \"b\": [7,8,9,10,11,12]}'" two_traits

# The sizes of a fit's requests and answers after its census, without repeats.
traffic() {
	coordinator "SET client_min_messages = debug1; SELECT irt_fit_chunks('$1') IS NULL" |
		grep -o 'a request of [1-9].*' | sort -u
}
spread twentyfold TABLE "SELECT :shard AS shard,
	irt_simulate_data(irt_fit(irt_responses(person, item, response)), 5000, seed => 10 * :shard + c) AS data
	FROM answers, generate_series(1, 8) c GROUP BY c"
small=$(traffic binary_items)
expect "twenty times the persons move the same bytes in a pass" "${small:-some}" "$(traffic twentyfold)"

# ---- Other layouts give the same bits

expect "the same chunks on one server" t "$(coordinator "
	CREATE TABLE gathered AS SELECT * FROM chunks; $(is_calibration gathered)")"
expect "local partitions beside foreign ones, and partitions of partitions" t "$(coordinator "
	CREATE TABLE mixed (shard int, data irt_data) PARTITION BY LIST ((shard % 2));
	CREATE TABLE mixed_even PARTITION OF mixed FOR VALUES IN (0);
	INSERT INTO mixed SELECT * FROM chunks2;
	CREATE TABLE mixed_odd PARTITION OF mixed FOR VALUES IN (1) PARTITION BY RANGE (shard);
	CREATE FOREIGN TABLE mixed1 PARTITION OF mixed_odd FOR VALUES FROM (1) TO (2)
		SERVER shard1 OPTIONS (table_name 'chunks');
	CREATE FOREIGN TABLE mixed3 PARTITION OF mixed_odd FOR VALUES FROM (3) TO (4)
		SERVER shard3 OPTIONS (table_name 'chunks');
	$(is_calibration mixed)")"
expect "their plan" "2|2|2" "$(pushed_down mixed)"
expect "analysed tables, and planner settings that are in the way" t "$(coordinator "
	ANALYZE chunks; SET enable_hashagg = off; SET enable_async_append = off; $(is_calibration chunks)")"
for mode in force_custom_plan force_generic_plan; do
	must shard 1 "ALTER SYSTEM SET log_statement = 'all'; SELECT pg_reload_conf()"
	lines=$(wc -l <"$PGHOST/$((PGPORT + 1)).log")
	expect "$mode gives the same model" t "$(coordinator "SET plan_cache_mode = $mode; $(is_calibration chunks)")"
	expect "and every query on a shard adds up there" "irt_stats_sum" "$(tail -n +$((lines + 1)) \
		"$PGHOST/$((PGPORT + 1)).log" | grep 'FROM public.chunks' | sed 's/.*\(irt_stats_sum\).*/\1/' | sort -u)"
	must shard 1 "ALTER SYSTEM RESET log_statement; SELECT pg_reload_conf()"
done
on_shards "CREATE VIEW regions AS SELECT shard::text AS region, data FROM chunks"
# regions COLUMN KEY
regions() {
	must coordinator "DROP TABLE IF EXISTS regions; CREATE TABLE regions ($1, data irt_data) PARTITION BY LIST ($2)"
	for_shards "SELECT 'regions' || :shard AS part \\gset
		CREATE FOREIGN TABLE :part PARTITION OF regions FOR VALUES IN (:'shard') SERVER :server OPTIONS (table_name 'regions')"
	coordinator "$(is_calibration regions)"
}
expect "a collation in the partition key" "*HINT:  Put the COLLATE clause on the column*" "$(regions 'region text' 'region COLLATE "C"')"
expect "a collation on its column" t "$(regions 'region text COLLATE "C"' region)"
expect "one foreign table" 2000 \
	"$(coordinator "SELECT n_persons FROM irt_summary(irt_fit_chunks('chunks2'))")"
expect "a view of some chunks" 4000 "$(coordinator "
	CREATE VIEW two_shards AS SELECT * FROM chunks WHERE shard <> 2;
	SELECT n_persons FROM irt_summary(irt_fit_chunks('two_shards'))")"

# ---- Privileges are those on the table that is named

must coordinator "CREATE ROLE analyst"
for_shards "CREATE USER MAPPING FOR analyst SERVER :server
	OPTIONS (user '$PGUSER', password_required 'false')"
as_analyst="SET ROLE analyst; SELECT n_persons FROM irt_summary(irt_fit_chunks('chunks'))"
expect "no privilege" "*permission denied for table chunks*" "$(coordinator "$as_analyst")"
expect "a policy" 4000 "$(coordinator "GRANT SELECT ON chunks TO analyst;
	ALTER TABLE chunks ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON chunks USING (shard > 1);
	$as_analyst")"
expect "a policy that cannot be sent" "*ERROR:  every pass would fetch*row-level security policy*" \
	"$(coordinator "ALTER POLICY few ON chunks USING (shard < length(current_user)); $as_analyst")"

# ---- Refusals

expect "a missing extensions option" \
	"*ERROR:  every pass would fetch*ALTER SERVER shard2 OPTIONS (ADD extensions 'irt')*" \
	"$(coordinator "BEGIN; ALTER SERVER shard2 OPTIONS (DROP extensions); $(is_calibration chunks)")"
expect "a missing async_capable option" \
	"*WARNING:*ALTER SERVER shard3 OPTIONS (ADD async_capable 'true').?t" \
	"$(coordinator "BEGIN; ALTER SERVER shard3 OPTIONS (DROP async_capable); $(is_calibration chunks)")"
expect "async_capable turned off on a table" \
	"*WARNING:*ALTER FOREIGN TABLE chunks3 OPTIONS (SET async_capable 'true').?t" \
	"$(coordinator "BEGIN; ALTER FOREIGN TABLE chunks3 OPTIONS (ADD async_capable 'false'); $(is_calibration chunks)")"
expect "a view without the partition key" "*ERROR:  every pass would fetch*partition key*" \
	"$(coordinator "CREATE VIEW keyless AS SELECT data FROM chunks; $(is_calibration keyless)")"
spread overlapping VIEW "SELECT :shard AS shard, irt_responses(person / 3, item, response) AS data FROM answers"
expect "persons on two shards" "*ERROR:  a person is in more than one chunk*" \
	"$(coordinator "SELECT irt_fit_chunks('overlapping')")"

# ---- In the middle of a fit: each shard holds its fourth pass until a test lets it go

on_shards "CREATE SEQUENCE passes;
	CREATE FUNCTION gate() RETURNS boolean LANGUAGE plpgsql AS \$\$
	BEGIN
		IF nextval('public.passes') = 4 THEN
			WHILE pg_sequence_last_value('public.passes') = 4 LOOP PERFORM pg_sleep(0.02); END LOOP;
		END IF;
		RETURN true;
	END \$\$"
spread gated VIEW "SELECT * FROM chunks WHERE (SELECT gate())"
fit_gated="CREATE TABLE gated_fit AS SELECT irt_fit_chunks('gated') AS model;"
same_as_before="SELECT g.model::text = c.model::text FROM gated_fit g, calibration c; DROP TABLE gated_fit;"

# How many of the coordinator's queries are in this condition, on all shards together.
count_remote() {
	local total=0
	for s in "${shards[@]}"; do
		total=$((total + $(shard "$s" "SELECT count(*) FROM pg_stat_activity
			WHERE application_name = 'postgres_fdw' AND $1")))
	done
	echo $total
}

# Runs statements in one connection, past errors, and returns once all shards hold their pass.
start_fit() {
	on_shards "ALTER SEQUENCE passes RESTART"
	coordinator "\\set ON_ERROR_STOP off
		SET statement_timeout = '60s'; $1" >"$PGHOST/fit.out" &
	for ((try = 0; try < 300; try++)); do
		[[ $(count_remote "wait_event = 'PgSleep'") == 3 ]] && return
		sleep 0.1
	done
	echo "FAILED: the three shards never worked at the same time" && exit 1
}

# Returns once the fit's connection has gone on to its pg_sleep().
await_lingering() {
	for ((try = 0; try < 300; try++)); do
		[[ $(coordinator "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == 1 ]] && return
		sleep 0.1
	done
	echo "FAILED: the fit never ended" && exit 1
}

start_fit "$fit_gated $same_as_before"
must shard 2 "CREATE TABLE aside AS SELECT * FROM chunks; DELETE FROM chunks"
on_shards "SELECT nextval('passes')"
wait
expect "chunks that are deleted meanwhile are still read" t "$(<"$PGHOST/fit.out")"
must shard 2 "INSERT INTO chunks SELECT * FROM aside"

# The connection stays open after the cancel, so only a cancel can have stopped the shards.
start_fit "$fit_gated SELECT pg_sleep(60) AS lingering; $fit_gated $same_as_before"
cancel="SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND query ~"
must coordinator "$cancel 'gated_fit'"
await_lingering
expect "a cancel leaves every shard idle" 3 "$(count_remote "state = 'idle'")"
must coordinator "$cancel 'lingering'"
wait
expect "and the next fit succeeds" "*canceling statement*canceling statement*?t" "$(<"$PGHOST/fit.out")"

start_fit "$fit_gated SELECT 'stored: ' || count(*) FROM pg_class WHERE relname = 'gated_fit';
	SELECT pg_sleep(60) AS lingering; $fit_gated $same_as_before"
must as_owner pg_ctl restart --mode=immediate -D "$PGHOST/data$((PGPORT + 2))" \
	--log="$PGHOST/$((PGPORT + 2)).log"
must shard 2 "SELECT setval('passes', 100)"
await_lingering
expect "the other shards stop when one does" 0 "$(count_remote "state = 'active'")"
must coordinator "$cancel 'lingering'"
wait
expect "a shard that stops gives an error and no model, and the next fit succeeds" \
	"*ERROR:  *server closed the connection*reading the chunks of public.gated*stored: 0*?t" \
	"$(<"$PGHOST/fit.out")"

((failures == 0))

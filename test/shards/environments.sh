#!/bin/bash
# Every function gives the same results in another schema, for an ordinary role, in databases that are
# not UTF-8, and on a standby. Run it through `scripts/with-server -n 2`, or more.
set -euo pipefail
cd "$(dirname "$0")/../.."

export PGCLIENTENCODING=UTF8
standby_port=$((PGPORT + 1))
calls=$PGHOST/calls.sql

sql() { psql -X -q -At -v ON_ERROR_STOP=1 "$@"; }

# The signs § and ° exist in all the encodings below, each with other bytes.
prepare() {
	sql -c "CREATE DATABASE $1 ENCODING '$1' TEMPLATE template0"
	sql -d "$1" -c 'CREATE EXTENSION irt' -f test/sql/lib/calls.sql -f - <<-'SQL'
		CREATE TABLE keyed AS
		SELECT person, CASE WHEN item > 2 THEN '§' ELSE '' END || item AS item, '°' || cohort AS cohort,
		       CASE item WHEN 6 THEN '§°' ELSE '' END || response AS response
		FROM answers;
		INSERT INTO scenes (scene, model, data, pattern, group_id)
		SELECT 'keyed', irt_fit(data, item_models => '{"§6": "nrm"}', factors => '{"°": [1, 2, "§3", "§4", "§5", "§6"]}',
		                        free_items => '{§3}', reference_group => '°1'),
		       data, '{"§3": 1, "§6": "§°0"}', '°0'
		FROM (SELECT irt_responses(person, item, response, 1, cohort) AS data FROM keyed) d;
		INSERT INTO scenes (scene, model, data, pattern) SELECT 'unknown', model, data, '{"§9": 1}' FROM scenes WHERE scene = 'plain';
		INSERT INTO scenes (scene, model, data, thetas)
		SELECT 'factors', irt_fit(data, factors => '{"§": [1, 2, 3], "°": [4, 5, 6]}'), data, '{0, 1}' FROM scenes WHERE scene = 'plain';
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC;
	SQL
}

# results SCHEMA PSQL_ARGUMENT...: every call's result or error, with the extension in that schema.
results() {
	local schema=$1
	shift
	sed -E "s/\b(irt_\w+)\(/$schema.\1(/g" "$calls" | psql -X -q -At -v VERBOSITY=terse "$@" -f - 2>&1
}

same() {
	local what=$1
	shift
	results "$@" | diff - "$PGHOST/expected" >"$PGHOST/differences" || { echo "FAILED: $what" && head -c 2000 "$PGHOST/differences" && exit 1; }
	echo "ok: $what"
}

prepare utf8
sql -d utf8 >"$calls" <<-'SQL'
	SELECT format('SELECT %s FROM public.scenes WHERE scene = %L;', replace(call_of(function), '''chunks', '''public.chunks'), scene)
	FROM scenes, (SELECT DISTINCT function FROM arguments WHERE proname <> 'irt_explain_chunks') f ORDER BY 1
SQL
results public -d utf8 >"$PGHOST/expected"
grep -q 'item "§9" is not in the model' "$PGHOST/expected"
grep -q '^(°,' "$PGHOST/expected"
if grep 'does not exist\|permission denied' "$PGHOST/expected"; then exit 1; fi

for encoding in latin1 sql_ascii euc_jp; do
	prepare $encoding
	same "encoding $encoding" public -d $encoding
done

sql -c 'CREATE ROLE ordinary LOGIN'
same "an ordinary role" public -d utf8 -U ordinary

sql -d utf8 -c 'CREATE SCHEMA "Other place"' -c 'ALTER EXTENSION irt SET SCHEMA "Other place"' \
	-c 'GRANT USAGE ON SCHEMA "Other place" TO ordinary'
PGOPTIONS='-c search_path=' same "another schema, and no search_path" '"Other place"' -d utf8 -U ordinary

# The second server makes way for a standby of the first.
standby=$PGHOST/data$standby_port
start_command=$(cut -d' ' -f1 "$standby/postmaster.opts")
as_owner pg_ctl stop --silent -D "$standby"
rm -r "$standby"
as_owner pg_basebackup -D "$standby" --write-recovery-conf --checkpoint=fast --no-sync
as_owner pg_ctl start --silent -D "$standby" -p "$start_command" -o "-p $standby_port" --log="$PGHOST/$standby_port.log" </dev/null
[[ $(sql -p $standby_port -c 'SELECT pg_is_in_recovery()') == t ]]
same "a standby" '"Other place"' -d utf8 -U ordinary -p $standby_port

# Text that an encoding cannot hold is an error, never another key.
[[ $(sql -d sql_ascii -c "SELECT irt_pattern(E'\\xff'::text, 1)" 2>&1 || true) == *'invalid byte sequence'* ]]
snowman=$(sql -d utf8 -c "SELECT \"Other place\".irt_responses(1, '☃'::text, 1)")
[[ $(sql -d latin1 -c "SELECT * FROM irt_classical('$snowman')" 2>&1 || true) == *'has no equivalent in encoding "LATIN1"'* ]]
echo "ok: text outside the encoding"

[[ $(sql -d latin1 -c "SELECT irt_fit(irt_responses(1, 1, '§'::text))" 2>&1 || true) == *"NULLIF(response, '§')"* ]]
echo "ok: a hint in the database's encoding"

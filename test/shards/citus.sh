#!/bin/bash
# A Citus coordinator and two workers pack, fit and score a table that is distributed by person.
# Run it through `scripts/with-server -n 3`, with a PG_CONFIG whose installation has Citus.
set -euo pipefail

# Each node is told to reach itself by its socket, and to reach nothing but the other nodes.
for port in $PGPORT $((PGPORT + 1)) $((PGPORT + 2)); do
	printf '%s\n' "shared_preload_libraries = 'citus, pg_stat_statements'" "pg_stat_statements.track = all" \
		"citus.local_hostname = '$PGHOST'" "citus.node_conninfo = 'sslmode=disable'" \
		"citus.enable_statistics_collection = off" >>"$PGHOST/data$port/postgresql.conf"
	as_owner pg_ctl restart --silent -D "$PGHOST/data$port" --log="$PGHOST/$port.log" </dev/null
	psql -X -q -v ON_ERROR_STOP=1 -p "$port" -c 'DROP EXTENSION irt' -c 'CREATE EXTENSION citus'
done

psql -X -q -v ON_ERROR_STOP=1 -v host="$PGHOST" -v port="$PGPORT" -o /dev/null -f "$(dirname "$0")/citus.sql"

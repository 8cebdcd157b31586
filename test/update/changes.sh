#!/bin/bash
# Each kind of change that a version may bring, between two small made-up versions of the extension.
# Run it through scripts/with-server.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=/dev/null
source test/update/common.bash

files=test/update/changes
extension=$PGHOST/install$("${PG_CONFIG:-pg_config}" --sharedir)/extension
cp $files/old.sql "$extension/irt--old.sql"
cp $files/new.sql "$extension/irt--new.sql"
scripts/update-script sql/update/from_0.1.0.sql $files/new.sql >"$extension/irt--old--new.sql"
chmod a+r "$extension"/irt--{old,new}*

for database in fresh bare used; do
	createdb $database
	sql -d $database -c 'CREATE SCHEMA "Odd ""(s.x"'
done
sql -d fresh -c 'CREATE EXTENSION irt VERSION new SCHEMA "Odd ""(s.x"'
sql -d bare -c 'CREATE EXTENSION irt VERSION old SCHEMA "Odd ""(s.x"' \
	-c 'CREATE PUBLICATION everything FOR ALL TABLES' -c 'ALTER SYSTEM SET max_prepared_transactions = 1'
as_owner pg_ctl restart --silent -D "$PGHOST/data$PGPORT" --log="$PGHOST/$PGPORT.log" </dev/null

# Citus updates its nodes in prepared transactions.
sql -d bare -c "BEGIN; ALTER EXTENSION irt UPDATE TO new; PREPARE TRANSACTION 'update'" -c "COMMIT PREPARED 'update'" \
	-c 'DROP PUBLICATION everything'
expect_same_catalog fresh bare

export PGDATABASE=used
sql -c 'CREATE EXTENSION irt VERSION old SCHEMA "Odd ""(s.x"' -f $files/objects.sql -f $files/obstacles.sql

# A refusal names every obstacle, and changes nothing.
before=$(catalog)
refusal=$(sql -c 'ALTER EXTENSION irt UPDATE TO new' 2>&1) && exit 1
diff <(sed -n 's/^-- > //p' $files/obstacles.sql) <(sed '/^CONTEXT/,$d' <<<"$refusal")
diff <(echo "$before") <(catalog)

# The update reads and writes views' text, whatever the session's settings.
sql -c 'DROP SCHEMA obstacles CASCADE' -c 'SET search_path = traps, pg_catalog; SET extra_float_digits = -10' \
	-c "SET DateStyle = 'SQL, DMY'; SET quote_all_identifiers = on" -c 'ALTER EXTENSION irt UPDATE TO new'
expect_no_rows -f $files/after.sql

# A dump holds the users' own privileges on a function that was replaced.
[[ $(pg_dump | grep -cE '^(GRANT|REVOKE) .*irt_rows') == 3 ]]

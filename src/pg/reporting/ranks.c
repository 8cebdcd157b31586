/* irt_ranks() */
#include "pg/entry.h"

#include "core/reporting/ranks.h"
#include "pg/arguments.h"
#include "pg/keys.h"
#include "pg/rows.h"

PG_MEMOIZED_ENTRY(irt_ranks, 3)
{
	int n;
	const IrtKey *persons = pg_arg_keys(fcinfo, 0, "persons", &n);
	const PgDoubles thetas = pg_arg_doubles(fcinfo, 1, "thetas"),
					ses = pg_arg_doubles(fcinfo, 2, "ses");
	PgRows rows;

	if (thetas.n != n || ses.n != n)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("there are %d persons, %d thetas and %d ses", n, thetas.n, ses.n),
						errhint("Make the three arrays with array_agg in one query.")));

	const IrtRank *ranks =
		irt_rank_scores(host, thetas.values, ses.values, n, pg_arg_double(fcinfo, 3, "level"));

	pg_host_check(host, ranks != NULL);
	pg_rows_begin(&rows, fcinfo);
	for (const IrtRank *row = ranks; row < ranks + n; row++)
	{
		pg_rows_key(&rows, persons[row->place]);
		pg_rows_double(&rows, thetas.values[row->place]);
		pg_rows_double(&rows, ses.values[row->place]);
		pg_rows_int(&rows, row->rank);
		pg_rows_int(&rows, row->best);
		pg_rows_int(&rows, row->worst);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

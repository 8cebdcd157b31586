/* irt_findings() */
#include "pg/model/model.h"

#include <math.h>

#include "core/findings/findings.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/loading/data.h"
#include "pg/marking/answer_key.h"
#include "pg/rows.h"

enum
{
	ARG_MODEL,
	ARG_DATA,
	ARG_THOROUGH,
	ARG_WEIGHTS,
	ARG_KEY,
	ARG_BLANK
};

static void
put_finding(PgRows *rows, int rank, const char *severity, const char *kind,
			const IrtFinding *finding, const char *message)
{
	const IrtKey *keys[] = {finding->item, finding->other_item, finding->group, finding->factor};

	pg_rows_int(rows, rank);
	pg_rows_text(rows, severity);
	pg_rows_text(rows, kind);
	for (size_t k = 0; k < lengthof(keys); k++)
		pg_rows_key_at(rows, keys[k], keys[k] ? 0 : -1);
	pg_rows_text(rows, finding->statistic);
	pg_rows_double(rows, finding->value);
	pg_rows_text(rows, message);
	pg_rows_end_row(rows);
}

PG_MEMOIZED_ENTRY(irt_findings, 0)
{
	const IrtFinding nothing = {.value = NAN};
	IrtFindings findings;
	PgRows rows;

	/* No rows would tell a job that all is well. */
	pg_rows_begin(&rows, fcinfo);
	if (PG_ARGISNULL(ARG_MODEL))
	{
		put_finding(&rows, 1, "serious", "no_model", &nothing,
					"The model is NULL, so nothing was checked.");
		PG_RETURN_VOID();
	}

	const PgCachedModel *cached = pg_cached_model_or_failure(fcinfo, ARG_MODEL);
	const IrtFailure *failure = pg_cached_failure(cached);

	if (failure)
	{
		put_finding(&rows, 1, "serious", "failed", &nothing,
					irt_format(host, "The fit failed: %s.", failure->message));
		PG_RETURN_VOID();
	}

	const IrtModel *model = cached->model;
	const IrtData *data =
		PG_ARGISNULL(ARG_DATA) ? NULL : pg_get_data(host, PG_GETARG_DATUM(ARG_DATA));
	const IrtRecoding marking = pg_arg_marking(host, fcinfo, ARG_KEY, ARG_BLANK);

	pg_host_check(
		host, irt_gather_findings(host, model, data, &marking, pg_arg_weights(fcinfo, ARG_WEIGHTS),
								  pg_arg_bool(fcinfo, ARG_THOROUGH, "thorough"), &findings));
	for (int r = 0; r < findings.n_rows; r++)
	{
		const IrtMark mark = irt_mark(host);
		const IrtFinding *finding = &findings.rows[r];
		const IrtFindingWords *words = &irt_finding_words[finding->kind];

		put_finding(&rows, r + 1, words->severity, words->name, finding,
					irt_finding_message(host, finding));
		irt_release(host, mark);
	}
	for (int i = 0; i < findings.n_omissions; i++)
	{
		const IrtOmission *omission = &findings.omissions[i];

		put_finding(&rows, findings.n_rows + i + 1, "not_checked", omission->check, &nothing,
					irt_format(host, "%s: %s", omission->what, omission->why));
	}
	PG_RETURN_VOID();
}

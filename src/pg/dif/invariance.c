/* irt_invariance() */
#include "pg/fitting/options.h"

#include "utils/builtins.h"

#include "core/dif/invariance.h"
#include "core/fitting/local_source.h"
#include "core/model/estimates.h"
#include "pg/entry.h"
#include "pg/loading/data.h"
#include "pg/model/json_form.h"
#include "pg/rows.h"

static Datum
rules_datum(const IrtRules *rules)
{
	StringInfoData text;

	initStringInfo(&text);
	pg_json_put_rules(&text, NULL, rules);
	return DirectFunctionCall1(jsonb_in,
							   CStringGetDatum(rules->n > 0 ? pg_json_finish(&text) : "[]"));
}

PG_MEMOIZED_ENTRY(irt_invariance, 1)
{
	const IrtFitOptions options = pg_model_options(host, fcinfo);
	const IrtData *data = pg_get_data(host, PG_GETARG_DATUM(0));
	IrtSource *source = irt_local_source(host, data, irt_margins(host, data));
	IrtInvarianceStep steps[IRT_N_INVARIANCE_STEPS];
	PgRows rows;

	pg_host_check(host, irt_invariance_steps(host, source, &options, steps));
	pg_rows_begin(&rows, fcinfo);
	for (const IrtInvarianceStep *step = steps; step < steps + IRT_N_INVARIANCE_STEPS; step++)
	{
		pg_rows_text(&rows, step->name);
		pg_rows_int(&rows, step->fit.n_parameters);
		pg_rows_double(&rows, step->fit.loglik);
		pg_rows_double(&rows, irt_fit_aic(&step->fit));
		pg_rows_double(&rows, irt_fit_bic(&step->fit));
		pg_rows_double(&rows, step->chi2);
		pg_rows_whole(&rows, step->df);
		pg_rows_double(&rows, step->p);
		pg_rows_keys(&rows, step->items, step->n_items);
		pg_rows_double(&rows, step->partial_p);
		pg_rows_datum(&rows, rules_datum(&step->rules));
		pg_rows_text(&rows, step->reason);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

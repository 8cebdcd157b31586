/* Checks of whole models: irt_reliability(), irt_model_fit() and irt_compare(). */
#include "pg/checking/request.h"

#include <math.h>

#include "core/checking/compare.h"
#include "core/checking/model_fit/model_fit.h"
#include "core/checking/reliability.h"
#include "core/model/estimates.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/model/model.h"

static void
put_reliability(PgCheck *check)
{
	static const char *const forms[] = {"posterior", "information", NULL};

	check->options.by_information = pg_arg_choice(check->fcinfo, 4, "errors", forms) == 1;

	const IrtReliability *results =
		irt_check_reliability(check->host, check->model, check->data, &check->options);
	PgRows *rows = &check->rows;

	pg_host_check(check->host, results != NULL);
	for (int f = 0; f < check->model->n_factors; f++)
	{
		pg_rows_double(rows, results[f].marginal);
		pg_rows_double(rows, results[f].empirical);
		pg_rows_double(rows, results[f].alpha);
		pg_rows_key(rows, check->model->factors[f]);
		pg_rows_double(rows, results[f].n);
		pg_check_put_group(check);
		pg_rows_text(rows, results[f].method);
		pg_rows_text(rows, results[f].reason);
		pg_rows_end_row(rows);
	}
}

PG_MEMOIZED_ENTRY(irt_reliability, 1)
{
	static const PgCheckArguments arguments = {.model = 0, .data = 1, .by_group = 2, .weights = 3};

	return pg_run_check(fcinfo, host, &arguments, put_reliability);
}

static void
put_model_fit(PgCheck *check)
{
	const IrtModelFitMethod method =
		pg_arg_choice(check->fcinfo, 2, "statistic", irt_model_fit_method_names);
	PgRows *rows = &check->rows;
	IrtModelFit fit;

	pg_host_check(check->host, irt_check_model_fit(check->host, check->model, check->data,
												   &check->options, method, &fit));
	pg_rows_double(rows, fit.m2);
	pg_rows_whole(rows, fit.df);
	pg_rows_double(rows, fit.p);
	pg_rows_double(rows, fit.rmsea);
	pg_rows_double(rows, fit.srmsr);
	pg_rows_double(rows, fit.cfi);
	pg_rows_double(rows, fit.tli);
	pg_rows_double(rows, fit.rmsea_lower);
	pg_rows_double(rows, fit.rmsea_upper);
	pg_rows_double(rows, fit.n);
	pg_check_put_group(check);
	pg_rows_text(rows, fit.statistic);
	pg_rows_text(rows, fit.method);
	pg_rows_text(rows, fit.reason);
	pg_rows_end_row(rows);
}

PG_MEMOIZED_ENTRY(irt_model_fit, 2)
{
	return pg_run_check(fcinfo, host,
						&(PgCheckArguments){.model = 0, .data = 1, .by_group = 3, .weights = 4},
						put_model_fit);
}

PG_MEMOIZED_ENTRY(irt_compare, 2)
{
	IrtComparison result;
	PgRows rows;
	const IrtModel *a = pg_get_model(host, PG_GETARG_DATUM(0));
	const IrtModel *b = pg_get_model(host, PG_GETARG_DATUM(1));

	pg_host_check(host, irt_check_compare(host, a, b, &result));
	pg_rows_begin(&rows, fcinfo);
	pg_rows_double(&rows, result.chi2);
	pg_rows_whole(&rows, result.df);
	pg_rows_double(&rows, result.p);
	pg_rows_double(&rows, irt_fit_aic(a->fit));
	pg_rows_double(&rows, irt_fit_aic(b->fit));
	pg_rows_double(&rows, irt_fit_bic(a->fit));
	pg_rows_double(&rows, irt_fit_bic(b->fit));
	pg_rows_double(&rows, a->fit->loglik);
	pg_rows_double(&rows, b->fit->loglik);
	pg_rows_int(&rows, a->fit->n_parameters);
	pg_rows_int(&rows, b->fit->n_parameters);
	pg_rows_bool(&rows, result.boundary);
	pg_rows_text(&rows, isnan(result.p) ? NULL : "likelihood_ratio");
	pg_rows_text(&rows, result.reason);
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

/* What follows from one person's posterior: levels, plausible values and predictions. */
#include "pg/scoring/person.h"

#include "core/reporting/classify.h"
#include "core/reporting/posterior.h"
#include "core/reporting/predict.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/rows.h"

#define MAX_DRAWS 100000

typedef struct Call
{
	PgCachedModel *cached;
	const IrtModel *model;
	IrtScorer *scorer;
	IrtPerson person;
	bool invalid; /* so every result is NULL */
} Call;

/* covariates and on_invalid follow group_id. */
static Call
read_call(FunctionCallInfo fcinfo, IrtHost *host, int group_id, bool for_population)
{
	const PgPersonArguments arguments = {group_id,
										 group_id + 1,
										 group_id + 2,
										 .needs_prior = true,
										 .always_placed = true,
										 .for_population = for_population};
	IrtScorer *scorer;
	PgCachedModel *cached = pg_scoring_model(fcinfo, &arguments, &scorer);
	const PgPerson read = pg_person(fcinfo, host, cached, &arguments);

	return (Call){cached, cached->model, scorer, read.person, read.invalid};
}

PG_ENTRY(irt_levels, 1)
{
	if (PG_ARGISNULL(2))
		return pg_no_result(fcinfo);

	const PgDoubles cuts = pg_arg_doubles(fcinfo, 2, "cuts");
	double probabilities[IRT_MAX_CUTS + 1];
	PgRows rows;
	const Call call = read_call(fcinfo, host, 3, false);
	const bool known = !call.invalid && call.person.n_answers > 0;

	pg_host_check(host, irt_model_require_one_factor(host, call.model, "irt_levels") &&
							irt_require_cuts(host, cuts.values, cuts.n) &&
							(!known || irt_posterior_levels(host, call.scorer, &call.person,
															cuts.values, cuts.n, probabilities)));
	pg_rows_begin(&rows, fcinfo);
	for (int level = 0; level <= cuts.n; level++)
	{
		pg_rows_int(&rows, level);
		pg_rows_double(&rows, level > 0 ? cuts.values[level - 1] : -INFINITY);
		pg_rows_double(&rows, level < cuts.n ? cuts.values[level] : INFINITY);
		pg_rows_double(&rows, known ? probabilities[level] : NAN);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

static void *
prepare_labels(IrtHost *host, const IrtModel *model)
{
	return irt_plausible_labels(host, model);
}

PG_ENTRY(irt_plausible_values, 1)
{
	const int n_draws = pg_arg_int(fcinfo, 3, "n_draws", 1, MAX_DRAWS);
	PgRows rows;
	const Call call = read_call(fcinfo, host, 5, true);
	const int64 seed = DatumGetInt64(pg_arg_value(fcinfo, 4, "seed"));
	const IrtKey key = pg_arg_key(fcinfo, 2, "person");
	const int n = call.model->n_factors;
	double *thetas = IRT_NEW_RAW(host, double, (size_t) n_draws *n);

	pg_host_check(
		host, call.invalid ||
				  (irt_posterior_draws(
					   host, call.scorer, call.model, &call.person,
					   irt_plausible_stream(
						   seed, key, pg_model_prepared(call.cached, prepare_labels), &call.person),
					   n_draws, thetas) &&
				   irt_draws_add_regression_error(host, call.scorer, call.model, &call.person, seed,
												  n_draws, thetas)));
	pg_rows_begin(&rows, fcinfo);
	for (int d = 0; d < n_draws; d++)
		for (int f = 0; f < n; f++)
		{
			pg_rows_int(&rows, d + 1);
			pg_rows_key(&rows, call.model->factors[f]);
			pg_rows_double(&rows, call.invalid ? NAN : thetas[d * n + f]);
			pg_rows_int(&rows, call.person.n_answers);
			pg_rows_end_row(&rows);
		}
	PG_RETURN_VOID();
}

static void *
prepare_sample(IrtHost *host, const IrtModel *model)
{
	return irt_item_sample(host, model);
}

PG_ENTRY(irt_predict, 1)
{
	const Call call = read_call(fcinfo, host, 3, false);
	int n;
	const IrtKey *keys = pg_arg_keys(fcinfo, 2, "items", &n);
	const IrtPrediction *predictions =
		irt_predict_items(host, call.scorer, call.model, &call.person, !call.invalid,
						  keys ? pg_model_prepared(call.cached, prepare_sample) : NULL, keys, &n);
	PgRows rows;

	pg_host_check(host, predictions != NULL);
	pg_rows_begin(&rows, fcinfo);
	for (const IrtPrediction *row = predictions; row < predictions + n; row++)
	{
		const int n_categories = row->n_items > 0 ? row->items->n_categories : 0;

		pg_rows_key(&rows, row->key);
		pg_rows_double(&rows, row->probabilities ? row->probabilities[n_categories - 1] : NAN);
		pg_rows_double(&rows, row->expected);
		if (row->n_items > 0)
			pg_rows_keys(&rows, row->items->categories, n_categories);
		else
			pg_rows_null(&rows);
		pg_rows_doubles(&rows, row->probabilities, n_categories);
		pg_rows_text(&rows, call.invalid ? "invalid" : row->unseen ? "unseen" : "ok");
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

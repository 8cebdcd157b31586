/* Linking, banks and equating: what is done with two calibrations. */
#include "pg/model/model.h"

#include "core/linking/anchored.h"
#include "core/linking/equate.h"
#include "core/linking/link_error.h"
#include "core/linking/linking.h"
#include "core/linking/merge.h"
#include "core/linking/one_scale.h"
#include "core/model/along.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/keys.h"
#include "pg/loading/data.h"
#include "pg/rows.h"

/* The two models are the first two arguments. theta_weights is followed by tolerance and factor. */
static IrtAnchors
read_anchors(IrtHost *host, FunctionCallInfo fcinfo, int anchors_argument, int weights_argument)
{
	static const char *const weight_names[] = {"normal", "uniform", NULL};
	const bool normal = pg_arg_choice(fcinfo, weights_argument, "theta_weights", weight_names) == 0;
	const IrtModel *base = pg_get_model(host, PG_GETARG_DATUM(0));
	const IrtModel *fresh = pg_get_model(host, PG_GETARG_DATUM(1));
	const IrtKey *factor = pg_arg_factor(fcinfo, weights_argument + 2);
	int n_keys;
	const IrtKey *keys = pg_arg_keys(fcinfo, anchors_argument, "anchors", &n_keys);
	IrtAnchors anchors;

	pg_host_check(host,
				  irt_anchors_on_factor(host, base, fresh, factor, keys, n_keys, normal, &anchors));
	return anchors;
}

static void
put_anchors(PgRows *rows, const IrtAnchors *anchors, bool used)
{
	IrtKey *keys = palloc(anchors->n * sizeof(IrtKey));
	int n = 0;

	for (int i = 0; i < anchors->n; i++)
		if ((anchors->list[i].weight > 0) == used)
			keys[n++] = anchors->list[i].key;
	pg_rows_keys(rows, keys, n);
}

PG_MEMOIZED_ENTRY(irt_link, 2)
{
	const IrtLinkMethod method = pg_arg_choice(fcinfo, 2, "method", irt_link_method_names);
	const bool screen = pg_arg_bool(fcinfo, 4, "screen");
	const double tolerance = pg_arg_double_or(fcinfo, 6, "tolerance", NAN);
	IrtLinking linking = {0};
	PgRows rows;
	IrtAnchors anchors = read_anchors(host, fcinfo, 3, 5);

	pg_host_check(host, (!screen || irt_link_screen(host, &anchors, tolerance)) &&
							irt_link_estimate(host, &anchors, method, &linking));

	const IrtConstantErrors errors = irt_constant_errors(
		irt_link_error(host, &anchors, method, linking), linking.slope, linking.intercept);

	pg_rows_begin(&rows, fcinfo);
	pg_rows_double(&rows, linking.slope);
	pg_rows_double(&rows, linking.intercept);
	put_anchors(&rows, &anchors, true);
	put_anchors(&rows, &anchors, false);
	pg_rows_double(&rows, errors.slope_se);
	pg_rows_double(&rows, errors.intercept_se);
	pg_rows_double(&rows, errors.correlation);
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

static Datum
drift_rows(FunctionCallInfo fcinfo, const IrtAnchors *anchors)
{
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (const IrtAnchor *anchor = anchors->list; anchor < anchors->list + anchors->n; anchor++)
	{
		pg_rows_key(&rows, anchor->key);
		pg_rows_double(&rows, anchor->drift);
		pg_rows_bool(&rows, anchor->weight == 0);
		pg_rows_double(&rows, anchor->p);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

PG_MEMOIZED_ENTRY(irt_drift, 2)
{
	IrtAnchors anchors = read_anchors(host, fcinfo, 2, 3);

	pg_host_check(host,
				  irt_link_screen(host, &anchors, pg_arg_double_or(fcinfo, 4, "tolerance", NAN)));
	return drift_rows(fcinfo, &anchors);
}

PG_MEMOIZED_ENTRY(irt_held_drift, 2)
{
	IrtAnchors anchors;

	pg_host_check(host, irt_screen_held_items(
							host, pg_get_model(host, PG_GETARG_DATUM(0)),
							pg_get_data(host, PG_GETARG_DATUM(1)), pg_arg_weights(fcinfo, 3),
							pg_arg_double_or(fcinfo, 2, "tolerance", NAN), &anchors));
	return drift_rows(fcinfo, &anchors);
}

/* 0 for NULL. */
static double
read_between(FunctionCallInfo fcinfo, int argument, const char *name, double low, double high)
{
	const double value = pg_arg_double_or(fcinfo, argument, name, 0);

	if (value < low || value > high)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s must be from %g to %g, but is %g", name, low, high, value),
						errhint("Pass the column of irt_link that has this name.")));
	return value;
}

PG_MEMOIZED_ENTRY(irt_rescale, 3)
{
	const double slope = pg_arg_double(fcinfo, 1, "slope");
	const double intercept = pg_arg_double(fcinfo, 2, "intercept");
	const IrtConstantErrors errors = {read_between(fcinfo, 3, "slope_se", 0, IRT_MAX_PARAMETER),
									  read_between(fcinfo, 4, "intercept_se", 0, IRT_MAX_PARAMETER),
									  read_between(fcinfo, 5, "correlation", -1, 1)};
	IrtModel *model = irt_model_copy(host, pg_get_model(host, PG_GETARG_DATUM(0)));
	const int factor = irt_factor_named(host, model, pg_arg_factor(fcinfo, 6), "rescaling");

	pg_host_check(host, factor >= 0 && irt_model_rescale(host, model, factor, slope, intercept));
	if (errors.slope_se > 0 || errors.intercept_se > 0)
		irt_model_add_link_error(host, model, factor, slope, intercept, errors);
	return pg_model_datum(host, model);
}

PG_MEMOIZED_ENTRY(irt_merge, 2)
{
	int n_replaced;
	const IrtModel *base = pg_get_model(host, PG_GETARG_DATUM(0));
	const IrtModel *fresh = pg_get_model(host, PG_GETARG_DATUM(1));
	const IrtKey *replaced = pg_arg_keys(fcinfo, 2, "replace", &n_replaced);
	const IrtModel *bank = irt_model_merge(host, base, fresh, replaced, n_replaced);

	pg_host_check(host, bank && (!pg_arg_bool(fcinfo, 3, "check_scale") ||
								 irt_require_one_scale(host, base, fresh)));
	return pg_model_datum(host, bank);
}

PG_MEMOIZED_ENTRY(irt_form, 2)
{
	int n_keys;
	const IrtKey *keys = pg_arg_keys(fcinfo, 1, "items", &n_keys);
	const IrtModel *form =
		irt_model_subset(host, pg_get_model(host, PG_GETARG_DATUM(0)), keys, n_keys);

	pg_host_check(host, form != NULL);
	return pg_model_datum(host, form);
}

PG_MEMOIZED_ENTRY(irt_equate, 2)
{
	static const char *const methods[] = {"true_score", "observed_score", NULL};
	const IrtModel *base = pg_get_model(host, PG_GETARG_DATUM(0));
	const IrtModel *fresh = pg_get_model(host, PG_GETARG_DATUM(1));
	const bool observed = pg_arg_choice(fcinfo, 2, "method", methods) == 1;
	const IrtEquating how = {.observed_scores = observed,
							 .base_group = pg_arg_group(fcinfo, 3, base),
							 .fresh_group = observed ? pg_arg_population(fcinfo, 3, fresh)
													 : pg_arg_group(fcinfo, 3, fresh),
							 .factor = pg_arg_factor(fcinfo, 5),
							 .check_scale = pg_arg_bool(fcinfo, 4, "check_scale")};
	int n_rows = 0;
	const IrtEquated *table = irt_equate_models(host, base, fresh, &how, &n_rows);
	PgRows rows;

	pg_host_check(host, table != NULL);
	pg_rows_begin(&rows, fcinfo);
	for (int s = 0; s < n_rows; s++)
	{
		pg_rows_sum_score(&rows, table[s].sum);
		pg_rows_double(&rows, table[s].equated);
		pg_rows_double(&rows, table[s].theta);
		pg_rows_double(&rows, table[s].se);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

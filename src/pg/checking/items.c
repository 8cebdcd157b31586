/* Checks with rows for items: irt_classical(), irt_item_fit(), irt_observed_curves() and
 * irt_local_dependence(). */
#include "pg/checking/request.h"

#include <math.h>

#include "miscadmin.h"

#include "core/checking/classical.h"
#include "core/checking/dependence.h"
#include "core/checking/item_fit/item_fit.h"
#include "core/checking/observed.h"
#include "core/data/margins.h"
#include "pg/arguments.h"
#include "pg/entry.h"

/* The first argument of its own that a function has, after the model and the data. */
#define ARG_OPTION 2

#define ARG_REVERSE 3      /* of irt_classical() */
#define ARG_MEAN_SQUARES 5 /* of irt_item_fit() */

static const PgCheckArguments with_option = {.model = 0, .data = 1, .by_group = 3, .weights = 4};

static void
put_classical(PgCheck *check)
{
	const IrtData *data = check->data;
	PgRows *rows = &check->rows;
	IrtClassical result;

	check->options.as_coded = !pg_arg_bool(check->fcinfo, ARG_REVERSE, "reverse");
	irt_check_classical(check->host, data, &check->options, NULL, &result);
	for (int i = 0; i < data->n_items; i++)
	{
		const IrtClassicalItem *item = &result.items[i];
		const int first = data->first_cell[i], n_cells = data->first_cell[i + 1] - first;

		pg_rows_key(rows, data->items[i]);
		pg_rows_double(rows, item->n);
		pg_rows_double(rows, item->mean);
		pg_rows_double(rows, item->sd);
		pg_rows_keys(rows, data->values + first, n_cells);
		pg_rows_doubles(rows, item->n > 0 ? result.shares + first : NULL, n_cells);
		pg_rows_double(rows, item->item_rest);
		pg_rows_double(rows, item->alpha_without);
		pg_rows_double(rows, result.alpha);
		pg_check_put_group(check);
		pg_rows_text(rows, result.method);
		pg_rows_text(rows, item->reason);
		pg_rows_end_row(rows);
	}
}

PG_MEMOIZED_ENTRY(irt_classical, 1)
{
	return pg_run_check(fcinfo, host,
						&(PgCheckArguments){.model = -1, .data = 0, .by_group = 1, .weights = 2},
						put_classical);
}

static void
put_item_fit_row(PgCheck *check, IrtKey key, const IrtItemFit *fit)
{
	PgRows *rows = &check->rows;

	pg_rows_key(rows, key);
	pg_rows_double(rows, fit->s_x2);
	pg_rows_whole(rows, fit->df);
	pg_rows_double(rows, fit->p);
	pg_rows_double(rows, fit->infit);
	pg_rows_double(rows, fit->outfit);
	pg_rows_double(rows, fit->rmsd);
	pg_rows_double(rows, fit->p_adjusted);
	pg_rows_double(rows, fit->rmsea);
	pg_rows_double(rows, fit->infit_z);
	pg_rows_double(rows, fit->outfit_z);
	pg_rows_double(rows, fit->n);
	pg_check_put_group(check);
	pg_rows_text(rows, fit->method);
	pg_rows_text(rows, fit->reason);
	pg_rows_double(rows, fit->md);
	pg_rows_end_row(rows);
}

static void
put_item_fit(PgCheck *check)
{
	static const char *const methods[] = {"auto", "sum_score", "latent", NULL};
	static const IrtItemFit set_aside = {NAN,
										 NAN,
										 NAN,
										 NAN,
										 NAN,
										 NAN,
										 NAN,
										 NAN,
										 NAN,
										 NAN,
										 NAN,
										 NAN,
										 .reason = "the fit set it aside as constant"};
	const IrtModel *model = check->model;

	check->options.at_eap = pg_arg_at_eap(check->fcinfo, ARG_MEAN_SQUARES);
	if (check->options.group == 0)
		check->options.digest = irt_margins(check->host, check->data)->digest;

	const IrtItemFit *fits =
		irt_check_item_fit(check->host, model, check->data, &check->options,
						   pg_arg_choice(check->fcinfo, ARG_OPTION, "method", methods));

	pg_host_check(check->host, fits != NULL);
	for (int i = 0; i < model->n_items; i++)
		put_item_fit_row(check, model->keys[i], &fits[i]);
	for (int i = 0; i < model->n_constant; i++)
		put_item_fit_row(check, model->constant[i].key, &set_aside);
}

PG_MEMOIZED_ENTRY(irt_item_fit, 2)
{
	return pg_run_check(fcinfo, host, &with_option, put_item_fit);
}

static void
put_curve(PgCheck *check, const IrtGroupItem *group_item, const IrtObservedCurve *curve)
{
	PgRows *rows = &check->rows;

	for (int b = 0; b < curve->n_bins; b++)
		for (int k = 0; k < group_item->item.n_categories; k++)
		{
			pg_rows_key(rows, check->model->keys[group_item->key]);
			pg_rows_int(rows, b + 1);
			pg_rows_double(rows, curve->bins[b].theta);
			pg_rows_double(rows, curve->bins[b].n);
			pg_rows_key(rows, group_item->item.categories[k]);
			pg_rows_double(rows, curve->bins[b].observed[k]);
			pg_rows_double(rows, curve->bins[b].expected[k]);
			pg_rows_double(rows, curve->bins[b].se[k]);
			if (group_item->group == IRT_ALL_GROUPS)
				pg_check_put_group(check);
			else
				pg_rows_key(rows, check->model->groups[group_item->group]);
			pg_rows_text(rows, curve->method);
			pg_rows_end_row(rows);
		}
}

static void
put_observed(PgCheck *check)
{
	const IrtObservedCurve *curves = irt_check_observed(
		check->host, check->model, check->data, &check->options,
		pg_arg_int(check->fcinfo, ARG_OPTION, "n_bins", 1, IRT_MAX_OBSERVED_BINS));

	pg_host_check(check->host, curves != NULL);
	for (int e = 0; e < check->model->n_group_items; e++)
	{
		CHECK_FOR_INTERRUPTS();
		put_curve(check, &check->model->group_items[e], &curves[e]);
	}
}

PG_MEMOIZED_ENTRY(irt_observed_curves, 2)
{
	return pg_run_check(fcinfo, host, &with_option, put_observed);
}

static void
put_dependence(PgCheck *check)
{
	const size_t n = (size_t) check->model->n_items;
	PgRows *rows = &check->rows;
	IrtDependence result;

	pg_host_check(check->host, irt_check_dependence(check->host, check->model, check->data,
													&check->options, &result));
	for (size_t i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		for (size_t j = i + 1; j < n; j++)
		{
			const double q3 = result.q3[i * n + j], n_both = result.n[i * n + j];

			pg_rows_key(rows, check->model->keys[i]);
			pg_rows_key(rows, check->model->keys[j]);
			pg_rows_double(rows, q3);
			pg_rows_double(rows, result.adjusted[i * n + j]);
			pg_rows_double(rows, n_both);
			pg_check_put_group(check);
			pg_rows_text(rows, result.method);
			pg_rows_text(rows, irt_dependence_reason(q3, n_both));
			pg_rows_end_row(rows);
		}
	}
}

PG_MEMOIZED_ENTRY(irt_local_dependence, 2)
{
	return pg_run_check(fcinfo, host,
						&(PgCheckArguments){.model = 0, .data = 1, .by_group = 2, .weights = 3},
						put_dependence);
}

/* irt_loadings(), irt_rotate() and irt_bifactor() */
#include "pg/model/model.h"

#include "core/model/bifactor.h"
#include "core/model/loadings.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/rows.h"

static IrtRotation
rotation_argument(FunctionCallInfo fcinfo)
{
	static const char *const names[] = {"none", "varimax", "oblimin", "unrotated", NULL};
	const int choice = pg_arg_choice(fcinfo, 1, "rotation", names);

	return choice > IRT_OBLIMIN ? IRT_UNROTATED : (IrtRotation) choice;
}

PG_MEMOIZED_ENTRY(irt_rotate, 1)
{
	IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));

	pg_host_check(host, irt_model_rotate(host, model, rotation_argument(fcinfo)));
	return pg_model_datum(host, model);
}

static void
put_group_item(PgRows *rows, const IrtModel *model, const IrtGroupItem *group_item)
{
	const int n = model->n_factors;
	double loadings[IRT_MAX_FACTORS], correlations[IRT_MAX_FACTORS];
	const double communality = irt_standard_loadings(model, group_item, loadings);

	for (int f = 0; f < n; f++)
	{
		irt_factor_correlations(model, irt_group_item_group(model, group_item), f, correlations);
		pg_rows_key(rows, model->keys[group_item->key]);
		pg_rows_key_at(rows, model->groups, group_item->group);
		pg_rows_key(rows, model->factors[f]);
		pg_rows_double(rows, loadings[f]);
		pg_rows_double(rows, communality);
		pg_rows_doubles(rows, correlations, n);
		pg_rows_end_row(rows);
	}
}

PG_MEMOIZED_ENTRY(irt_loadings, 1)
{
	const IrtRotation rotation = rotation_argument(fcinfo);
	PgRows rows;
	IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));

	pg_host_check(host, !model->exploratory || irt_model_rotate(host, model, rotation));
	pg_rows_begin(&rows, fcinfo);
	for (int e = 0; e < model->n_group_items; e++)
		put_group_item(&rows, model, &model->group_items[e]);
	PG_RETURN_VOID();
}

PG_MEMOIZED_ENTRY(irt_bifactor, 1)
{
	const IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));
	const int general = irt_general_factor(host, model, pg_arg_factor(fcinfo, 1));
	IrtFactorIndices indices[IRT_MAX_FACTORS];
	PgRows rows;

	pg_host_check(host, general >= 0);
	pg_rows_begin(&rows, fcinfo);
	for (int g = 0; g < model->n_groups; g++)
	{
		host->poll(host);
		pg_host_check(host, irt_bifactor_indices(host, model, general, g, indices));
		for (int row = 0; row < model->n_factors; row++)
		{
			const int f = row == 0 ? general : row - (row <= general);

			if (indices[f].n_items == 0)
				continue;
			pg_rows_key(&rows, model->factors[f]);
			pg_rows_bool(&rows, f == general);
			pg_rows_int(&rows, indices[f].n_items);
			pg_rows_double(&rows, indices[f].omega);
			pg_rows_double(&rows, indices[f].omega_hierarchical);
			pg_rows_double(&rows, indices[f].ecv);
			pg_rows_double(&rows, indices[f].puc);
			pg_rows_double(&rows, indices[f].h);
			pg_rows_key_at(&rows, model->groups, model->grouped ? g : -1);
			pg_rows_end_row(&rows);
		}
	}
	PG_RETURN_VOID();
}

/* irt_effects(), irt_facets() and irt_effect_bias() */
#include "pg/checking/request.h"

#include "core/facets/bias.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/model/model.h"

static void
put_effects(PgCheck *check)
{
	const IrtItemDesign *design = check->model->design;
	IrtEffect **effects =
		irt_design_effects(check->host, check->model, check->data, &check->options);
	PgRows *rows = &check->rows;

	pg_host_check(check->host, effects != NULL);
	for (int t = 0; t < design->n_terms; t++)
		for (int level = 0; level < design->terms[t].n_effects; level++)
		{
			const IrtEffect *effect = &effects[t][level];

			pg_rows_key(rows, design->terms[t].name);
			pg_rows_key_at(rows, design->terms[t].levels, design->terms[t].is_facet ? level : -1);
			pg_rows_double(rows, effect->estimate);
			pg_rows_double(rows, effect->se);
			pg_rows_double(rows, effect->n);
			pg_rows_double(rows, effect->fair_average);
			pg_rows_double(rows, effect->infit);
			pg_rows_double(rows, effect->outfit);
			pg_rows_text(rows, effect->reason);
			pg_rows_end_row(rows);
		}
}

PG_MEMOIZED_ENTRY(irt_effects, 1)
{
	return pg_run_check(fcinfo, host,
						&(PgCheckArguments){.model = 0, .data = 1, .weights = 2, .by_group = -1},
						put_effects);
}

PG_MEMOIZED_ENTRY(irt_facets, 1)
{
	const IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));
	const IrtItemDesign *design = irt_model_require_design(host, model);
	PgRows rows;

	pg_host_check(host, design != NULL);
	pg_rows_begin(&rows, fcinfo);
	for (const IrtDesignTerm *term = design->terms; term < design->terms + design->n_terms; term++)
		if (term->is_facet)
		{
			const IrtSeparation result = irt_facet_separation(model, term);

			pg_rows_key(&rows, term->name);
			pg_rows_int(&rows, term->n_effects);
			pg_rows_double(&rows, result.sd);
			pg_rows_double(&rows, result.rmse);
			pg_rows_double(&rows, result.true_sd);
			pg_rows_double(&rows, result.separation);
			pg_rows_double(&rows, result.strata);
			pg_rows_double(&rows, result.reliability);
			pg_rows_text(&rows, result.reason);
			pg_rows_end_row(&rows);
		}
	PG_RETURN_VOID();
}

static void
put_bias(PgCheck *check)
{
	FunctionCallInfo fcinfo = check->fcinfo;
	const IrtKey facet = pg_arg_key(fcinfo, 2, "facet");
	const IrtKey by = PG_ARGISNULL(3) ? facet : pg_arg_key(fcinfo, 3, "by_facet");
	PgRows *rows = &check->rows;
	IrtBiasTable table;

	pg_host_check(check->host,
				  irt_test_bias(check->host, check->model, check->data, &check->options, facet,
								PG_ARGISNULL(3) ? NULL : &by, &table));
	for (int c = 0; c < table.levels.n * table.others.n; c++)
	{
		const IrtBias *bias = &table.cells[c];

		if (bias->n == 0)
			continue;
		pg_rows_key(rows, table.levels.keys[c / table.others.n]);
		pg_rows_key(rows, table.others.keys[c % table.others.n]);
		pg_rows_double(rows, bias->n);
		pg_rows_double(rows, bias->observed);
		pg_rows_double(rows, bias->expected);
		pg_rows_double(rows, bias->estimate);
		pg_rows_double(rows, bias->se);
		pg_rows_double(rows, bias->p);
		pg_rows_double(rows, bias->p_adjusted);
		pg_rows_text(rows, bias->reason);
		pg_rows_end_row(rows);
	}
}

PG_MEMOIZED_ENTRY(irt_effect_bias, 3)
{
	return pg_run_check(fcinfo, host,
						&(PgCheckArguments){.model = 0, .data = 1, .weights = 4, .by_group = -1},
						put_bias);
}

#include "pg/chunks/stats.h"

#include "core/chunks/chunk.h"
#include "pg/loading/data.h"
#include "pg/model/model.h"
#include "pg/opaque.h"
#include "pg/rows.h"
#include "pg/entry.h"

static const PgOpaqueType stats_type = {
	.name = "irt_stats",
	.prefix = "irt_stats:" CppAsString2(IRT_TOTALS_VERSION) ":",
	.hint = "Make irt_stats with irt_stats(model, data).",
	.validate = irt_totals_validate,
};

IrtTotals
pg_get_totals(IrtHost *host, Datum datum)
{
	const struct varlena *stored = PG_DETOAST_DATUM_PACKED(datum);
	IrtTotals totals;

	pg_host_check(host,
				  irt_totals_read(host, VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored), &totals));
	return totals;
}

static Datum
totals_datum(IrtHost *host, const IrtTotals *totals)
{
	IrtWriter head = {.host = host};

	irt_totals_write_head(&head, totals);
	return pg_opaque_datum(&head, totals->sums, totals->n_sums * sizeof(IrtSum));
}

PG_OPAQUE_IO(irt_stats, stats_type)

PG_MEMOIZED_ENTRY(irt_stats_under_model, 2)
{
	IrtTotals totals;
	const IrtData *data = pg_get_data(host, PG_GETARG_DATUM(1));
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;

	pg_host_check(host, irt_model_require_usable(host, model) &&
							irt_chunk_under_model(host, data, model, &totals));
	return totals_datum(host, &totals);
}

PG_ENTRY(irt_stats_census, 1)
{
	IrtTotals totals;

	pg_host_check(host, irt_chunk_margins(host, pg_get_data(host, PG_GETARG_DATUM(0)), &totals));
	return totals_datum(host, &totals);
}

PG_ENTRY(irt_stats_answer, 2)
{
	const bytea *request = PG_GETARG_BYTEA_PP(1);
	IrtTotals totals;

	pg_host_check(host,
				  irt_chunk_answer(host, pg_get_data(host, PG_GETARG_DATUM(0)),
								   VARDATA_ANY(request), VARSIZE_ANY_EXHDR(request), &totals));
	return totals_datum(host, &totals);
}

PG_ENTRY(irt_stats_add_two, 2)
{
	IrtTotals total;
	const IrtTotals a = pg_get_totals(host, PG_GETARG_DATUM(0));
	const IrtTotals b = pg_get_totals(host, PG_GETARG_DATUM(1));

	pg_host_check(host, irt_totals_add(host, &a, &b, &total));
	return totals_datum(host, &total);
}

PG_ENTRY(irt_stats_summary, 1)
{
	PgRows rows;
	const IrtTotals totals = pg_get_totals(host, PG_GETARG_DATUM(0));

	pg_rows_begin(&rows, fcinfo);
	pg_rows_int(&rows, totals.n_chunks);
	pg_rows_int(&rows, totals.margins.n_persons);
	pg_rows_int(&rows, totals.margins.n_responses);
	pg_rows_double(&rows, irt_sum_value(&totals.weight));
	pg_rows_double(&rows, irt_sum_value(&totals.loglik));
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

PG_ENTRY(irt_stats_latent, 2)
{
	IrtStats stats;
	PgRows rows;
	const IrtTotals totals = pg_get_totals(host, PG_GETARG_DATUM(1));
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;

	pg_host_check(host, irt_totals_under_model(host, &totals, model, &stats));
	pg_rows_begin(&rows, fcinfo);
	for (int g = 0; g < model->n_groups; g++)
		for (int f = 0; f < model->n_factors; f++)
		{
			double mean, variance;

			if (!irt_pooled_posterior(model, &stats, g, f, &mean, &variance))
				continue;
			pg_rows_key_at(&rows, model->groups, model->grouped ? g : -1);
			pg_rows_key(&rows, model->factors[f]);
			pg_rows_double(&rows, mean);
			pg_rows_double(&rows, variance);
			pg_rows_end_row(&rows);
		}
	PG_RETURN_VOID();
}

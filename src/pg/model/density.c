/* The density of a model's trait as rows, and a histogram as a model's trait. */
#include "pg/model/model.h"

#include "core/latent/trait.h"
#include "core/model/bank.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/keys.h"
#include "pg/rows.h"

/* Rows reach as far as this many SDs of a normal trait do. */
#define RADIUS 6.0
#define ROWS_PER_SD 20

static void
put_group(PgRows *rows, const IrtModel *model, int group)
{
	const IrtTrait trait = irt_trait_population(model, group, 0);
	const double step = fmin(trait.sd / ROWS_PER_SD, 1 / sqrt(trait.precision));
	const int n = (int) lround(irt_trait_radius(&trait, RADIUS) * trait.sd / step);

	for (int q = -n; q <= n; q++)
	{
		const double theta = trait.mean + q * step, density = irt_trait_density(&trait, theta);

		pg_rows_key_at(rows, model->groups, model->grouped ? group : -1);
		pg_rows_double(rows, theta);
		pg_rows_double(rows, density);
		pg_rows_double(rows, density * step);
		pg_rows_double(rows, irt_trait_cdf(&trait, theta));
		pg_rows_end_row(rows);
	}
}

PG_ENTRY(irt_density, 1)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	PgRows rows;

	pg_host_check(host, irt_model_require_one_factor(host, model, "irt_density"));
	pg_rows_begin(&rows, fcinfo);
	for (int g = 0; g < model->n_groups; g++)
	{
		host->poll(host);
		put_group(&rows, model, g);
	}
	PG_RETURN_VOID();
}

PG_MEMOIZED_ENTRY(irt_with_density, 3)
{
	IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));
	const PgDoubles thetas = pg_arg_doubles(fcinfo, 1, "thetas");
	const PgDoubles weights = pg_arg_doubles(fcinfo, 2, "weights");

	if (thetas.n != weights.n)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("thetas has length %d, but weights has length %d", thetas.n, weights.n),
				 errhint("Give a weight for each theta.")));
	pg_host_check(host, irt_model_set_density(host, model, pg_arg_population(fcinfo, 3, model),
											  thetas.values, weights.values, thetas.n));
	return pg_model_datum(host, model);
}

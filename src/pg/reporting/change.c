/* irt_change() and irt_mean_change() */
#include "pg/scoring/person.h"

#include <math.h>

#include "core/reporting/change.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/rows.h"

enum
{
	ARG_MODEL,
	ARG_PATTERN,
	ARG_FROM_FACTOR,
	ARG_TO_FACTOR,
	ARG_METHOD,
	ARG_GROUP_ID,
	ARG_COVARIATES,
	ARG_ON_INVALID
};

#define N_COLUMNS_BEFORE_STATUS 6

/* From the arguments from_factor and to_factor, which start at `first`. */
static IrtOccasions
read_occasions(IrtHost *host, FunctionCallInfo fcinfo, int first, const IrtModel *model)
{
	IrtKey keys[2];
	const IrtKey *names[2] = {NULL, NULL};
	IrtOccasions occasions;

	for (int i = 0; i < 2; i++)
		if (!PG_ARGISNULL(first + i))
		{
			keys[i] = pg_arg_key(fcinfo, first + i, i == 0 ? "from_factor" : "to_factor");
			names[i] = &keys[i];
		}
	pg_host_check(host, irt_find_occasions(host, model, names[0], names[1], &occasions));
	return occasions;
}

static void
put_change(PgRows *rows, IrtEstimate change)
{
	pg_rows_double(rows, change.value);
	pg_rows_double(rows, change.se);
	pg_rows_double(rows, change.lower);
	pg_rows_double(rows, change.upper);
}

PG_ENTRY(irt_mean_change, 1)
{
	const IrtModel *model = pg_cached_model(fcinfo, ARG_MODEL)->model;
	const IrtOccasions occasions = read_occasions(host, fcinfo, 1, model);
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (int g = 0; g < model->n_groups; g++)
	{
		double sd;
		const IrtEstimate change = irt_group_change(model, g, occasions, &sd);

		pg_rows_key_at(&rows, model->groups, model->grouped ? g : -1);
		pg_rows_key(&rows, model->factors[occasions.from]);
		pg_rows_key(&rows, model->factors[occasions.to]);
		put_change(&rows, change);
		pg_rows_double(&rows, sd);
		pg_rows_text(&rows, isnan(change.se) ? "the model has no standard errors" : NULL);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

/* As in irt_score, a job whose model is missing or cannot be used keeps its persons. */
static Datum
without_change(FunctionCallInfo fcinfo, const char *status)
{
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	pg_rows_nulls(&rows, N_COLUMNS_BEFORE_STATUS);
	pg_rows_text(&rows, status);
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

PG_ENTRY(irt_change, 0)
{
	if (PG_ARGISNULL(ARG_MODEL))
		return without_change(fcinfo, "no_model");

	const IrtScoreMethod method =
		pg_arg_choice(fcinfo, ARG_METHOD, "method", irt_score_method_names);
	const PgPersonArguments arguments = {ARG_GROUP_ID, ARG_COVARIATES, ARG_ON_INVALID,
										 .needs_prior = irt_method_uses_prior(method)};
	IrtScorer *scorer;
	PgCachedModel *cached = pg_scoring_model(fcinfo, &arguments, &scorer);

	if (!scorer)
		return without_change(fcinfo, irt_score_status_name(IRT_SCORE_INVALID));

	const IrtModel *model = cached->model;
	const IrtOccasions occasions = read_occasions(host, fcinfo, ARG_FROM_FACTOR, model);
	IrtScore score;
	PgRows rows;

	pg_host_check(host, irt_score_require_method(host, model, method));

	const PgPerson read = pg_person(fcinfo, host, cached, &arguments);

	if (read.invalid || PG_ARGISNULL(ARG_PATTERN))
		irt_score_clear(&score, model->n_factors,
						read.invalid ? IRT_SCORE_INVALID : IRT_SCORE_NO_RESPONSES);
	else
		pg_host_check(host, irt_score_person(host, scorer, &read.person, method, &score));

	const IrtScoreStatus first = score.status[occasions.from];

	pg_rows_begin(&rows, fcinfo);
	put_change(&rows, irt_person_change(model, read.person.group, &score, arguments.needs_prior,
										occasions));
	pg_rows_double(&rows, score.theta[occasions.from]);
	pg_rows_double(&rows, score.theta[occasions.to]);
	pg_rows_text(&rows,
				 irt_score_status_name(first != IRT_SCORE_OK ? first : score.status[occasions.to]));
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

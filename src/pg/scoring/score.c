/* irt_score() and irt_rescore() */
#include "pg/scoring/person.h"

#include <math.h>

#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/rows.h"

enum
{
	ARG_MODEL,
	ARG_PATTERN,
	ARG_METHOD,
	ARG_GROUP_ID,
	ARG_COVARIATES,
	ARG_ON_INVALID
};

/* irt_rescore() has two more after the pattern, which move the others along. */
enum
{
	RESCORE_THETA = ARG_PATTERN + 1,
	RESCORE_SE,
	RESCORE_MOVED = 2
};

#define N_COLUMNS_BEFORE_STATUS 5

static void
put_rows(FunctionCallInfo fcinfo, const IrtModel *model, const PgPerson *read,
		 const IrtScore *score)
{
	const int n = model->n_factors;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (int f = 0; f < n; f++)
	{
		const double *covariance = score->covariance + (size_t) f * n;

		pg_rows_key(&rows, model->factors[f]);
		pg_rows_double(&rows, score->theta[f]);
		pg_rows_double(&rows, sqrt(covariance[f]));
		pg_rows_int(&rows, read->person.n_answers);
		pg_rows_int(&rows, read->n_skipped);
		pg_rows_text(&rows, irt_score_status_name(score->status[f]));
		pg_rows_doubles(&rows, isnan(score->theta[f]) ? NULL : covariance, n);
		pg_rows_end_row(&rows);
	}
}

/* A row and not none, so that a job whose model is missing does not lose its persons unseen. */
static Datum
without_model(FunctionCallInfo fcinfo)
{
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	pg_rows_nulls(&rows, N_COLUMNS_BEFORE_STATUS);
	pg_rows_text(&rows, "no_model");
	pg_rows_null(&rows);
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

static Datum
score_person(FunctionCallInfo fcinfo, IrtHost *host, int moved, IrtScoreMethod method,
			 bool own_prior)
{
	const PgPersonArguments arguments = {
		ARG_GROUP_ID + moved, ARG_COVARIATES + moved, ARG_ON_INVALID + moved,
		.needs_prior = irt_method_uses_prior(method) && !own_prior};
	IrtScorer *scorer;
	PgCachedModel *cached = pg_scoring_model(fcinfo, &arguments, &scorer);
	const IrtModel *model = cached->model;
	IrtScore score;

	pg_host_check(host, irt_score_require_method(host, model, method));

	const PgPerson read = pg_person(fcinfo, host, cached, &arguments);

	if (read.invalid || (PG_ARGISNULL(ARG_PATTERN) && !own_prior))
		irt_score_clear(&score, model->n_factors,
						read.invalid ? IRT_SCORE_INVALID : IRT_SCORE_NO_RESPONSES);
	else if (own_prior)
		pg_host_check(host, irt_score_from(host, scorer, &read.person, method,
										   pg_arg_double(fcinfo, RESCORE_THETA, "theta"),
										   pg_arg_positive(fcinfo, RESCORE_SE, "se"), &score));
	else
		pg_host_check(host, irt_score_person(host, scorer, &read.person, method, &score));
	put_rows(fcinfo, model, &read, &score);
	PG_RETURN_VOID();
}

PG_ENTRY(irt_score, 0)
{
	if (PG_ARGISNULL(ARG_MODEL))
		return without_model(fcinfo);
	return score_person(fcinfo, host, 0,
						pg_arg_choice(fcinfo, ARG_METHOD, "method", irt_score_method_names), false);
}

/* A person who has no score yet starts from the population. */
PG_ENTRY(irt_rescore, 0)
{
	static const char *const methods[] = {[IRT_EAP] = "eap", [IRT_MAP] = "map", NULL};

	if (PG_ARGISNULL(ARG_MODEL))
		return without_model(fcinfo);
	if (PG_ARGISNULL(RESCORE_THETA) != PG_ARGISNULL(RESCORE_SE))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				 errmsg("%s is null, but %s is not", PG_ARGISNULL(RESCORE_SE) ? "se" : "theta",
						PG_ARGISNULL(RESCORE_SE) ? "theta" : "se"),
				 errhint("Pass both, or neither for a person who has no score yet.")));
	return score_person(fcinfo, host, RESCORE_MOVED,
						pg_arg_choice(fcinfo, ARG_METHOD + RESCORE_MOVED, "method", methods),
						!PG_ARGISNULL(RESCORE_THETA));
}

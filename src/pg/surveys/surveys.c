/* irt_covariates() and the aggregate irt_pool() */
#include "pg/loading/covariates.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "utils/array.h"

#include "core/data/covariates.h"
#include "core/reporting/pool.h"
#include "pg/entry.h"
#include "pg/loading/aggregate.h"
#include "pg/model/model.h"
#include "pg/rows.h"

#define MOST_ANALYSES 100000

PG_ENTRY(irt_covariates, 2)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	const Oid type = pg_covariates_type(fcinfo, 1);
	const int n = model->n_covariates;

	if (!model->terms)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the model has no named covariates"),
						errhint("Collect them as a row or a jsonb object. A model that was fitted "
								"to arrays takes those as they are.")));
	if (type != RECORDOID && type != JSONBOID)
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("covariates must be a row or a jsonb object")));

	const IrtKeyList variables = irt_terms_variables(host, model->terms, n);
	const PgCovariates given = pg_covariates(type, PG_GETARG_DATUM(1), &variables);
	const int *places = irt_terms_place(host, given.terms, given.n, model->terms, n);
	Datum *values = palloc(n * sizeof(Datum));

	pg_host_check(host, places != NULL);
	for (int c = 0; c < n; c++)
		values[c] = Float8GetDatum(0);
	for (int t = 0; t < given.n; t++)
		values[places[t]] = Float8GetDatum(given.values[t]);
	PG_RETURN_ARRAYTYPE_P(
		construct_array(values, n, FLOAT8OID, sizeof(double), FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

static double
read_number(FunctionCallInfo fcinfo, int argument, const char *name, double least)
{
	if (PG_ARGISNULL(argument))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s must not be NULL", name),
				 errhint("Leaving out an analysis that failed would bias the others.")));

	const double value = PG_GETARG_FLOAT8(argument);

	if (!(isfinite(value) && value >= least))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s cannot be %g", name, value)));
	return value;
}

/* The state is a string of IrtAnalysis. */
PG_FUNCTION_INFO_V1(irt_pool_step);
Datum
irt_pool_step(PG_FUNCTION_ARGS)
{
	StringInfo state = PG_ARGISNULL(0) ? NULL : (StringInfo) PG_GETARG_POINTER(0);
	const IrtAnalysis analysis = {read_number(fcinfo, 1, "estimate", -INFINITY),
								  read_number(fcinfo, 2, "variance", 0)};

	if (!state)
	{
		MemoryContext caller = MemoryContextSwitchTo(pg_aggregate_context(fcinfo));

		state = makeStringInfo();
		MemoryContextSwitchTo(caller);
	}
	if (state->len == MOST_ANALYSES * sizeof analysis)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("irt_pool takes at most %d analyses", MOST_ANALYSES),
						errhint("Pass a row for each draw, not for each person.")));
	appendBinaryStringInfo(state, (const char *) &analysis, sizeof analysis);
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(irt_pool_final);
Datum
irt_pool_final(PG_FUNCTION_ARGS)
{
	StringInfo state = (StringInfo) PG_GETARG_POINTER(0);
	const IrtPooled pooled =
		irt_pool_analyses((IrtAnalysis *) state->data, state->len / (int) sizeof(IrtAnalysis));
	const double numbers[] = {pooled.estimate, pooled.se, pooled.df, pooled.lower, pooled.upper};
	Datum values[lengthof(numbers)];
	bool nulls[lengthof(numbers)];

	for (size_t i = 0; i < lengthof(numbers); i++)
	{
		values[i] = Float8GetDatum(numbers[i]);
		nulls[i] = isnan(numbers[i]);
	}
	return pg_row_datum(pg_result_description(fcinfo), values, nulls, lengthof(values));
}

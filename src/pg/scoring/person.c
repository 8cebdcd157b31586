#include "pg/scoring/person.h"

#include "access/xact.h"

#include "pg/arguments.h"
#include "pg/loading/pattern.h"

#define ARG_PATTERN 1
#define UNKNOWN_GROUP (-2)

static void *
prepare_scorer(IrtHost *host, const IrtModel *model)
{
	return irt_scorer_among_many(host, model);
}

static void *
prepare_lookup(IrtHost *host, const IrtModel *model)
{
	return irt_lookup_new(host, model);
}

IrtScorer *
pg_scorer(PgCachedModel *cached)
{
	IrtScorer *scorer = pg_model_prepared(cached, prepare_scorer);

	irt_scorer_grow(&cached->host, scorer);
	return scorer;
}

static IrtOnInvalid
read_on_invalid(FunctionCallInfo fcinfo, const PgPersonArguments *arguments)
{
	return arguments->on_invalid
			   ? pg_arg_choice(fcinfo, arguments->on_invalid, "on_invalid", irt_on_invalid_names)
			   : IRT_INVALID_IS_ERROR;
}

static bool
is_usable(PgCachedModel *cached)
{
	return !pg_cached_failure(cached) && irt_model_require_usable(&cached->host, cached->model);
}

PgCachedModel *
pg_scoring_model(FunctionCallInfo fcinfo, const PgPersonArguments *arguments, IrtScorer **scorer)
{
	PgCachedModel *cached = pg_cached_model_or_failure(fcinfo, 0);

	if (is_usable(cached))
		*scorer = pg_scorer(cached);
	else if (read_on_invalid(fcinfo, arguments) == IRT_INVALID_IS_ERROR)
		*scorer = pg_scorer(pg_cached_model(fcinfo, 0));
	else
		*scorer = NULL;
	return cached;
}

static const char *
way_round(const PgPersonArguments *arguments)
{
	return arguments->always_placed ? "" : " Methods ml and wle need no prior.";
}

static int
read_group(FunctionCallInfo fcinfo, const IrtModel *model, const PgPersonArguments *arguments,
		   bool lenient)
{
	if (!model->grouped)
		return 0;
	if (PG_ARGISNULL(arguments->group_id))
	{
		if (model->n_groups == 1)
			return 0;
		if (!arguments->needs_prior)
			return IRT_ALL_GROUPS;
		if (lenient)
			return UNKNOWN_GROUP;
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("the model has a prior for each of %d groups, but group_id is null",
							   model->n_groups),
						errhint("Pass the person's group_id.%s", way_round(arguments))));
	}

	const IrtKey key = pg_arg_key(fcinfo, arguments->group_id, "group_id");

	if (lenient && irt_key_find(model->groups, model->n_groups, key) < 0)
		return UNKNOWN_GROUP;
	return pg_group_named(model, key);
}

/* NULL if, leniently, some are missing. */
static const double *
read_covariates(FunctionCallInfo fcinfo, const IrtModel *model, const PgPersonArguments *arguments,
				bool lenient)
{
	const int argument = arguments->covariates;

	if (lenient &&
		(PG_ARGISNULL(argument) || array_contains_nulls(PG_GETARG_ARRAYTYPE_P(argument))))
		return NULL;

	const PgDoubles covariates = pg_arg_doubles(fcinfo, argument, "covariates");

	if (covariates.n != model->n_covariates)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the model's prior depends on %d covariates, but %d were given",
							   model->n_covariates, covariates.n),
						errhint("Pass the person's covariates %s.%s",
								model->terms ? "through irt_covariates(model, row)"
											 : "in the order of the fit",
								way_round(arguments))));
	return covariates.values;
}

/*
 * A group or covariates that the model lacks leave the prior the same for everybody. One person's
 * result is still right under that prior, so it is only said, once a statement.
 */
static void
report_unused(FunctionCallInfo fcinfo, const IrtModel *model, const PgPersonArguments *arguments)
{
	static TimestampTz warned;
	const char *unused = NULL;

	if (!model->grouped && !PG_ARGISNULL(arguments->group_id))
		unused = "group_id";
	else if (model->n_covariates == 0 && !PG_ARGISNULL(arguments->covariates) &&
			 ARR_NDIM(PG_GETARG_ARRAYTYPE_P(arguments->covariates)) > 0)
		unused = "covariates";
	if (!unused || (!arguments->for_population && warned == GetCurrentStatementStartTimestamp()))
		return;
	warned = GetCurrentStatementStartTimestamp();
	ereport(
		arguments->for_population ? ERROR : WARNING,
		(errcode(arguments->for_population ? ERRCODE_INVALID_PARAMETER_VALUE : ERRCODE_WARNING),
		 errmsg("the model was not fitted with %s, so its prior cannot use that argument", unused),
		 errdetail("Differences between such persons would be shrunk towards 0."),
		 errhint("Fit the model to data that has %s, or leave the argument out.", unused)));
}

PgPerson
pg_person(FunctionCallInfo fcinfo, IrtHost *host, PgCachedModel *cached,
		  const PgPersonArguments *arguments)
{
	const IrtModel *model = cached->model;
	const IrtOnInvalid on_invalid = read_on_invalid(fcinfo, arguments);

	if (on_invalid != IRT_INVALID_IS_ERROR && !is_usable(cached))
		return (PgPerson){.n_skipped = PG_ARGISNULL(ARG_PATTERN)
										   ? 0
										   : pg_get_pattern(PG_GETARG_DATUM(ARG_PATTERN)).n_answers,
						  .invalid = true};

	const bool absent = PG_ARGISNULL(ARG_PATTERN), excused = absent && !arguments->always_placed;
	const bool lenient = on_invalid != IRT_INVALID_IS_ERROR || excused;
	const int group = read_group(fcinfo, model, arguments, lenient);
	const bool regressed = arguments->needs_prior && model->n_covariates > 0;
	const double *covariates =
		regressed ? read_covariates(fcinfo, model, arguments, lenient) : NULL;
	const bool placed = group != UNKNOWN_GROUP && (covariates || !regressed);
	const IrtPattern pattern =
		absent ? (IrtPattern){0} : pg_get_pattern(PG_GETARG_DATUM(ARG_PATTERN));
	IrtReading reading = {.n_invalid = pattern.n_answers};

	if (arguments->needs_prior)
		report_unused(fcinfo, model, arguments);
	if (placed && !absent)
		pg_host_check(host, irt_lookup_pattern(host, pg_model_prepared(cached, prepare_lookup),
											   pattern, group, lenient, &reading));
	return (PgPerson){{reading.answers, reading.n_answers, Max(group, 0), covariates},
					  reading.n_constant + reading.n_invalid,
					  !excused && irt_withholds_result(on_invalid, placed, &reading)};
}

/* irt_fit() and irt_update() */
#include "pg/fitting/options.h"

#include <math.h>

#include "core/fitting/local_source.h"
#include "core/fitting/update.h"
#include "core/model/validate.h"
#include "pg/arguments.h"
#include "pg/keys.h"
#include "pg/loading/data.h"
#include "pg/model/model.h"
#include "pg/entry.h"

typedef struct Job
{
	IrtSource *source;
	const PgFitCall *call;
	IrtFit fit;
	const IrtFailure *failure;
} Job;

static bool
run_fit(IrtHost *host, void *argument)
{
	Job *job = argument;
	const PgFitCall *call = job->call;
	const bool fitted = call->earlier ? irt_update_model(host, job->source, call->earlier,
														 &call->options, &job->fit)
									  : irt_estimate(host, job->source, &call->options, &job->fit);

	if (!call->return_failure)
		return fitted;
	return (fitted && irt_model_validate(host, job->fit.model)) ||
		   (job->failure = irt_failure_of(host));
}

static void
warn_of_covariates(IrtKeyList left_out)
{
	StringInfoData names;

	initStringInfo(&names);
	for (int c = 0; c < left_out.n; c++)
		appendStringInfo(&names, "%s\"%s\"", c > 0 ? ", " : "",
						 pg_key_to_cstring(left_out.keys[c]));
	ereport(WARNING,
			(errmsg("some covariates are left out, with a weight of 0: %s", names.data),
			 errdetail(
				 "Each is constant, or a combination of the groups and the covariates before it."),
			 errhint("If one only varies little beside its size, centre it.")));
}

static void
warn_of_forms(IrtFormGap forms, bool updating)
{
	ereport(
		WARNING,
		(errmsg("forms were taken by persons of unequal ability, which biases the estimates"),
		 errdetail("Those who were given item \"%s\" score %.1f SD %s the others on the items "
				   "that they share.",
				   pg_key_to_cstring(forms.item), fabs(forms.gap),
				   forms.gap > 0 ? "above" : "below"),
		 errhint(
			 "%s",
			 updating
				 ? "Go back to the model from before, and update it with each grade's or cohort's "
				   "answers in turn."
				 : "Pass the grade, cohort or form as group_id when collecting the data. If forms "
				   "were dealt at random or chosen by these answers, pass equivalent_groups => "
				   "true.")));
}

Datum
pg_fit(IrtHost *host, IrtSource *source, const PgFitCall *call)
{
	Job job = {.source = source, .call = call};

	if (call->failure)
		return pg_failure_datum(host, call->failure);
	pg_host_run_with_progress(host, run_fit, &job);
	if (job.failure)
		return pg_failure_datum(host, job.failure);
	if (call->earlier && irt_update_repeats(call->earlier, source->margins))
		ereport(WARNING,
				(errmsg("the model was last given these same answers, which now count twice"),
				 errhint("If the job ran twice, go back to the model from before.")));

	const IrtFitSummary *summary = job.fit.model->fit;

	if (!summary->converged)
		ereport(WARNING, (errmsg("the fit did not converge in %d iterations", summary->iterations),
						  errhint("%s", irt_stop_hint(summary->stopped_by))));
	else if (job.fit.no_errors)
		ereport(WARNING, (errmsg("the model has no standard errors: %s", job.fit.no_errors)));
	if (job.fit.left_out.n > 0)
		warn_of_covariates(job.fit.left_out);
	if (job.fit.forms.gap != 0)
		warn_of_forms(job.fit.forms, call->earlier != NULL);
	if (job.fit.forms.routed_groups)
		ereport(
			WARNING,
			(errmsg("the groups hardly overlap on their common items, as if those had routed them"),
			 errhint("If answers chose the forms, collect without group_id: routes as groups bias "
					 "the slopes.")));
	return pg_model_datum(host, job.fit.model);
}

static Datum
fit_data(IrtHost *host, Datum value, const PgFitCall *call)
{
	const IrtData *data = pg_get_data(host, value);

	return pg_fit(host, irt_local_source(host, data, irt_margins(host, data)), call);
}

PG_MEMOIZED_ENTRY(irt_fit, 1)
{
	const PgFitCall call = pg_fit_call(host, fcinfo);

	return fit_data(host, PG_GETARG_DATUM(0), &call);
}

/* A night without answers gives NULL data, which must not lose the model. */
PG_MEMOIZED_ENTRY(irt_update, 1)
{
	const PgFitCall call = pg_update_call(host, fcinfo);

	return PG_ARGISNULL(1) ? PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(0)))
						   : fit_data(host, PG_GETARG_DATUM(1), &call);
}

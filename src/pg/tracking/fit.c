/* The aggregate irt_attempts, and irt_fit_tracker() */
#include "pg/tracking/tracking.h"

#include "core/tracking/collect.h"
#include "pg/loading/aggregate.h"

typedef struct Collection
{
	PgKeyType student;
	PgAttemptArguments arguments;
	IrtAttemptCollector collector;
	IrtHost host;
} Collection;

static Collection *
new_collection(FunctionCallInfo fcinfo)
{
	MemoryContext context = pg_aggregate_context(fcinfo);
	Collection *collection = MemoryContextAllocZero(context, sizeof(Collection));

	pg_host_init(&collection->host);
	collection->host.context = context;
	collection->student = pg_key_argument_type(fcinfo, 1, "student");
	collection->arguments = pg_attempt_arguments(fcinfo, 2, true, NULL);
	collection->collector.host = &collection->host;
	collection->collector.time_kind = collection->arguments.time_kind;
	return collection;
}

PG_FUNCTION_INFO_V1(irt_attempts_step);
Datum
irt_attempts_step(PG_FUNCTION_ARGS)
{
	Collection *collection =
		PG_ARGISNULL(0) ? new_collection(fcinfo) : (Collection *) PG_GETARG_POINTER(0);
	const int response = pg_right_or_wrong(&collection->arguments.response_type, fcinfo->args[3]);
	IrtKey skill;

	/* A row without a response is as good as absent, whatever else it holds. */
	if (response < 0)
		PG_RETURN_POINTER(collection);
	if (unlikely(PG_ARGISNULL(1)))
		pg_null_key("student");

	const IrtQuestionAsked asked = pg_attempt_question(fcinfo, &collection->arguments, &skill);

	pg_host_check(&collection->host,
				  irt_collect_attempt(&collection->collector,
									  pg_key(&collection->student, PG_GETARG_DATUM(1)), asked.item,
									  response, asked.at, asked.skill));
	PG_RETURN_POINTER(collection);
}

PG_ENTRY(irt_attempts_final, 1)
{
	const Collection *collection = (const Collection *) PG_GETARG_POINTER(0);
	IrtAttempts attempts;

	if (collection->collector.n_attempts == 0)
		PG_RETURN_NULL();
	pg_host_check(host, irt_collected_attempts(host, &collection->collector, &attempts));
	return pg_attempts_datum(host, &attempts);
}

PG_MEMOIZED_ENTRY(irt_fit_tracker, 1)
{
	const IrtAttempts attempts = pg_get_attempts(host, PG_GETARG_DATUM(0));
	IrtTracker tracker;

	irt_tracker_fit(host, &attempts, &tracker);
	if (!tracker.converged)
		ereport(
			WARNING,
			(errcode(ERRCODE_WARNING),
			 errmsg("the tracker's settings were still moving after %d iterations",
					tracker.iterations),
			 errhint("irt_tracker_summary gives its log loss on students that it had not seen.")));
	return pg_tracker_datum(host, &tracker);
}

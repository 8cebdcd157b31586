/* The window function irt_track(), and irt_learn() and irt_forecast() */
#include "pg/rows.h"
#include "pg/tracking/tracking.h"

#include "access/htup_details.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"
#include "windowapi.h"

#include "core/tracking/ties.h"

static Datum
tracked_datum(TupleDesc description, const IrtEncounter *encounter)
{
	const bool no_skill = isnan(encounter->skill_theta);
	Datum values[] = {Float8GetDatum(encounter->probability), Float8GetDatum(encounter->theta),
					  Float8GetDatum(encounter->se), Float8GetDatum(encounter->skill_theta),
					  Float8GetDatum(encounter->skill_se)};
	bool nulls[] = {false, false, false, no_skill, no_skill};

	return pg_row_datum(description, values, nulls, lengthof(values));
}

/* A call's state for one partition, in whose memory it lives. */
typedef struct Partition
{
	bool begun;
	const struct Partition *leader; /* whose results this call repeats; or NULL */
	const WindowFunc *call;
	const IrtIndexedTracker *tracker; /* of the latest row: only to be compared */
	Datum result;
	Datum rows[2]; /* with a skill, and without */
	MemoryContextCallback forget;

	PgAttemptArguments arguments;
	TupleDesc description;
	IrtTrack track;
	IrtHost host;
} Partition;

/*
 * The server turns (irt_track((SELECT tracker ...), ...) OVER w).* into a call for each column, and
 * cannot tell that their subqueries are the same. So a call looks whether the one before it is
 * doing its work already. A Param has one value for all of a window's rows.
 */
static const Partition *latest_leader;

static void
forget_leader(void *partition)
{
	if (latest_leader == partition)
		latest_leader = NULL;
}

static bool
repeats(const Partition *partition, const Partition *leader)
{
	const List *own = partition->call->args, *other = leader->call->args;

	return GetMemoryChunkContext((void *) partition) == GetMemoryChunkContext((void *) leader) &&
		   partition->tracker == leader->tracker && IsA(linitial(own), Param) &&
		   IsA(linitial(other), Param) && equal(list_copy_tail(own, 1), list_copy_tail(other, 1)) &&
		   !contain_volatile_functions((Node *) own);
}

static void
begin_partition(FunctionCallInfo fcinfo, Partition *partition)
{
	MemoryContext context = GetMemoryChunkContext(partition);

	partition->begun = true;
	partition->call = castNode(WindowFunc, fcinfo->flinfo->fn_expr);
	if (latest_leader && repeats(partition, latest_leader))
	{
		partition->leader = latest_leader;
		return;
	}

	MemoryContext caller = MemoryContextSwitchTo(context);

	partition->description = pg_result_description(fcinfo);
	pg_host_init(&partition->host);
	MemoryContextSwitchTo(caller);
	partition->arguments = pg_attempt_arguments(fcinfo, 1, true, NULL);
	partition->track = (IrtTrack){.learner = {.host = &partition->host}, .at = -INFINITY};
	partition->forget = (MemoryContextCallback){forget_leader, partition};
	MemoryContextRegisterResetCallback(context, &partition->forget);
	latest_leader = partition;
}

/* The server is done with a row's result before it asks for the next, so one tuple serves. */
static Datum
put_result(Partition *partition, const IrtEncounter *encounter)
{
	const float8 values[] = {encounter->probability, encounter->theta, encounter->se,
							 encounter->skill_theta, encounter->skill_se};
	const bool no_skill = isnan(encounter->skill_theta);
	HeapTupleHeader row = (HeapTupleHeader) DatumGetPointer(partition->rows[no_skill]);

	if (row)
		memcpy((char *) row + row->t_hoff, values, sizeof values - no_skill * 2 * sizeof(float8));
	else
	{
		MemoryContext caller = MemoryContextSwitchTo(partition->host.context);

		partition->rows[no_skill] = tracked_datum(partition->description, encounter);
		MemoryContextSwitchTo(caller);
	}
	return partition->result = partition->rows[no_skill];
}

PG_FUNCTION_INFO_V1(irt_track);
Datum
irt_track(PG_FUNCTION_ARGS)
{
	WindowObject window = PG_WINDOW_OBJECT();
	Partition *partition = WinGetPartitionLocalMemory(window, sizeof(Partition));

	if (partition->leader)
		return partition->leader->result;
	for (int a = 0; a < PG_NARGS(); a++)
		fcinfo->args[a].value = WinGetFuncArgCurrent(window, a, &fcinfo->args[a].isnull);
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	partition->tracker = pg_cached_tracker(fcinfo);
	if (!partition->begun)
		begin_partition(fcinfo, partition);
	if (partition->leader)
		return partition->leader->result;

	IrtKey skill;
	IrtEncounter encounter;
	const int64 row = WinGetCurrentPosition(window);
	const IrtQuestionAsked asked = pg_attempt_question(fcinfo, &partition->arguments, &skill);
	const bool tied = asked.at == partition->track.at && WinRowsArePeers(window, row - 1, row);

	pg_host_check(
		&partition->host,
		irt_track_next(partition->tracker, &partition->track, &asked,
					   pg_right_or_wrong(&partition->arguments.response_type, fcinfo->args[2]),
					   tied, &encounter));
	/* Lets the server drop the rows before this one. */
	WinSetMarkPosition(window, row);
	return put_result(partition, &encounter);
}

/* The arguments are the tracker, the learner, and then those of the attempt. */
static IrtEncounter
read_encounter(FunctionCallInfo fcinfo, const PgAttemptArguments *arguments, IrtLearner *learner)
{
	IrtKey skill;
	IrtEncounter encounter;
	const IrtQuestionAsked asked = pg_attempt_question(fcinfo, arguments, &skill);

	pg_host_check(learner->host,
				  irt_encounter(pg_cached_tracker(fcinfo), learner, &asked, &encounter));
	return encounter;
}

PG_ENTRY(irt_forecast, 1)
{
	const PgAttemptArguments arguments =
		pg_attempt_arguments(fcinfo, 2, false, pg_cached_tracker(fcinfo));
	IrtLearner learner = pg_get_learner(host, fcinfo->args[1]);
	const IrtEncounter encounter = read_encounter(fcinfo, &arguments, &learner);

	return tracked_datum(pg_result_description(fcinfo), &encounter);
}

PG_ENTRY(irt_learn, 0)
{
	/* A NULL result would overwrite the stored learner. */
	if (PG_ARGISNULL(0))
		ereport(
			ERROR,
			(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("tracker must not be NULL"),
			 errhint("Without one the answer cannot be learned. Fit one with irt_fit_tracker.")));

	const PgAttemptArguments arguments =
		pg_attempt_arguments(fcinfo, 2, true, pg_cached_tracker(fcinfo));
	const int response = pg_right_or_wrong(&arguments.response_type, fcinfo->args[3]);

	if (response < 0)
	{
		fcinfo->isnull = PG_ARGISNULL(1);
		return PG_GETARG_DATUM(1);
	}

	IrtLearner learner = pg_get_learner(host, fcinfo->args[1]);
	IrtEncounter encounter = read_encounter(fcinfo, &arguments, &learner);

	irt_encounter_answer(pg_cached_tracker(fcinfo), &encounter, response);
	irt_learner_keep(&learner, &encounter);
	return pg_learner_datum(host, &learner);
}

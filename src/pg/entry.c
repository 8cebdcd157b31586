/* Soft errors in the text input of a type. */
#include "pg/entry.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"

/* A cancel, a lack of memory or a fault of ours says nothing about the value. */
static bool
is_about_value(int sqlstate)
{
	const int category = ERRCODE_TO_CATEGORY(sqlstate);

	return category == ERRCODE_DATA_EXCEPTION || category == ERRCODE_CARDINALITY_VIOLATION ||
		   category == ERRCODE_PROGRAM_LIMIT_EXCEEDED || sqlstate == ERRCODE_UNDEFINED_OBJECT ||
		   sqlstate == ERRCODE_FEATURE_NOT_SUPPORTED;
}

static Datum
enter_softly(FunctionCallInfo fcinfo, int n_inputs, PgBody body)
{
	MemoryContext caller = CurrentMemoryContext;
	volatile Datum result = 0;

	PG_TRY();
	{
		result = pg_enter(fcinfo, n_inputs, body);
	}
	PG_CATCH();
	{
		if (!is_about_value(geterrcode()))
			PG_RE_THROW();
		MemoryContextSwitchTo(caller);

		const ErrorData *error = CopyErrorData();

		FlushErrorState();
		errsave(fcinfo->context, errcode(error->sqlerrcode), errmsg_internal("%s", error->message),
				error->detail ? errdetail_internal("%s", error->detail) : 0,
				error->hint ? errhint("%s", error->hint) : 0);
	}
	PG_END_TRY();
	return result;
}
#endif

Datum
pg_enter_input(FunctionCallInfo fcinfo, int n_inputs, PgBody body)
{
#if PG_VERSION_NUM >= 160000
	if (fcinfo->context && IsA(fcinfo->context, ErrorSaveContext))
		return enter_softly(fcinfo, n_inputs, body);
#endif
	return pg_enter(fcinfo, n_inputs, body);
}

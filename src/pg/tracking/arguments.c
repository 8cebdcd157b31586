/* Reads the question, the response, the time and the skill of one attempt. */
#include "pg/tracking/tracking.h"

#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "core/data/spelling.h"

PgAttemptArguments
pg_attempt_arguments(FunctionCallInfo fcinfo, int first, bool has_response,
					 const IrtIndexedTracker *for_text)
{
	const int at = first + 1 + has_response;
	const Oid declared = get_fn_expr_argtype(fcinfo->flinfo, at);
	PgAttemptArguments arguments = {.item = first,
									.at = at,
									.skill = at + 1 < PG_NARGS() ? at + 1 : -1,
									.item_type = pg_key_argument_type(fcinfo, first, "question"),
									.at_type =
										OidIsValid(declared) ? getBaseType(declared) : InvalidOid};

	if (has_response)
		arguments.response_type = pg_key_argument_type(fcinfo, first + 1, "response");
	if (arguments.skill >= 0)
		arguments.skill_type = pg_key_argument_type(fcinfo, arguments.skill, "skill");
	if (for_text && arguments.at_type == TEXTOID)
	{
		arguments.time_kind = for_text->tracker->outline.time_kind;
		return arguments;
	}
	switch (arguments.at_type)
	{
		case TIMESTAMPTZOID:
		case TIMESTAMPOID:
		case DATEOID:
			arguments.time_kind = IRT_TIME_CLOCK;
			return arguments;
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
			arguments.time_kind = IRT_TIME_NUMBER;
			return arguments;
		default:
			ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
							errmsg("at cannot be of type %s", format_type_be(arguments.at_type)),
							errhint("Cast it to a timestamp, a date or a number.")));
	}
}

int
pg_right_or_wrong(const PgKeyType *type, NullableDatum response)
{
	IrtKey value;

	if (response.isnull || !pg_response(type, response.value, &value))
		return -1;
	if (unlikely(value.text))
		value = irt_boolean_as_code(value);
	if (unlikely(value.text || (uint64) value.number > 1))
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("an attempt has the response %s, but must be right or wrong",
							   pg_key_to_cstring(value)),
						errhint("Pass 0 and 1, or a condition such as response = answer_key or "
								"points = full_marks.")));
	return (int) value.number;
}

/* In seconds, or the number itself. */
static double
time_of(Oid type, Datum at)
{
	switch (type)
	{
		case DATEOID:
			return DATE_NOT_FINITE(DatumGetDateADT(at))
					   ? INFINITY
					   : (double) DatumGetDateADT(at) * SECS_PER_DAY;
		case INT2OID:
			return DatumGetInt16(at);
		case INT4OID:
			return DatumGetInt32(at);
		case INT8OID:
			return (double) DatumGetInt64(at);
		case FLOAT4OID:
			return DatumGetFloat4(at);
		case FLOAT8OID:
			return DatumGetFloat8(at);
		case NUMERICOID:
			return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, at));
		default:
			return TIMESTAMP_NOT_FINITE(DatumGetTimestamp(at))
					   ? INFINITY
					   : (double) DatumGetTimestamp(at) / USECS_PER_SEC;
	}
}

static double
time_of_text(IrtTimeKind kind, Datum at)
{
	const bool clock = kind == IRT_TIME_CLOCK;

	return time_of(clock ? TIMESTAMPTZOID : FLOAT8OID,
				   OidInputFunctionCall(clock ? F_TIMESTAMPTZ_IN : F_FLOAT8IN,
										TextDatumGetCString(at), InvalidOid, -1));
}

IrtQuestionAsked
pg_attempt_question(FunctionCallInfo fcinfo, const PgAttemptArguments *arguments, IrtKey *skill)
{
	if (unlikely(PG_ARGISNULL(arguments->item)))
		pg_null_key("question");

	IrtQuestionAsked asked = {.item =
								  pg_key(&arguments->item_type, PG_GETARG_DATUM(arguments->item)),
							  .time_kind = arguments->time_kind};

	if (unlikely(PG_ARGISNULL(arguments->at)))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("at is NULL for an attempt at question \"%s\"",
							   pg_key_to_cstring(asked.item)),
						errhint("An attempt needs its place in time. Leave such rows out with "
								"WHERE at IS NOT NULL.")));
	asked.at = arguments->at_type == TEXTOID
				   ? time_of_text(arguments->time_kind, PG_GETARG_DATUM(arguments->at))
				   : time_of(arguments->at_type, PG_GETARG_DATUM(arguments->at));
	if (unlikely(!(fabs(asked.at) <= IRT_MAX_TIME)))
		ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
						errmsg("at is not a finite time for an attempt at question \"%s\"",
							   pg_key_to_cstring(asked.item)),
						errhint("A number must be within %g of 0.", IRT_MAX_TIME)));
	if (arguments->skill >= 0 && !PG_ARGISNULL(arguments->skill))
	{
		*skill = pg_key(&arguments->skill_type, PG_GETARG_DATUM(arguments->skill));
		asked.skill = skill;
	}
	return asked;
}

/*
 * Defines the C function behind an SQL function, which sees `fcinfo` and a fresh `host`:
 *
 *     PG_ENTRY(irt_rotate, 1)
 *     {
 *         IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));
 *         ...
 *
 * The number says how many of the first arguments are inputs. If one of those is NULL, the body
 * does not run, and the result is NULL or no rows. The host's memory is released afterwards, so a
 * result must be palloc'ed.
 */
#ifndef IRT_PG_ENTRY_H
#define IRT_PG_ENTRY_H

#include "pg/host.h"

#include "nodes/execnodes.h"

/* A stored model starts with a cryptographic digest of the rest, which input recomputes. */
#define PG_MODEL_DIGEST_SIZE 16

/* NULL, or no rows from a function that returns a set. */
static inline Datum
pg_no_result(FunctionCallInfo fcinfo)
{
	if (fcinfo->resultinfo && IsA(fcinfo->resultinfo, ReturnSetInfo))
		((ReturnSetInfo *) fcinfo->resultinfo)->isDone = ExprEndResult;
	PG_RETURN_NULL();
}

static inline bool
pg_any_null(FunctionCallInfo fcinfo, int n_arguments)
{
	for (int a = 0; a < n_arguments; a++)
		if (PG_ARGISNULL(a))
			return true;
	return false;
}

typedef Datum (*PgBody)(FunctionCallInfo fcinfo, IrtHost *host);

static inline Datum
pg_enter(FunctionCallInfo fcinfo, int n_inputs, PgBody body)
{
	IrtHost host;

	if (pg_any_null(fcinfo, n_inputs))
		return pg_no_result(fcinfo);
	pg_host_init(&host);

	const Datum result = body(fcinfo, &host);

	irt_release(&host, NULL);
	return result;
}

Datum pg_enter_input(FunctionCallInfo fcinfo, int n_inputs, PgBody body);
Datum pg_enter_memoized(FunctionCallInfo fcinfo, int n_inputs, PgBody body);

#define PG_ENTRY_THROUGH(enter, name, n_inputs)                                                    \
	static Datum name##_body(FunctionCallInfo fcinfo, IrtHost *host);                              \
	PG_FUNCTION_INFO_V1(name);                                                                     \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		return enter(fcinfo, n_inputs, name##_body);                                               \
	}                                                                                              \
	static Datum name##_body(FunctionCallInfo fcinfo, IrtHost *host)

#define PG_ENTRY(name, n_inputs) PG_ENTRY_THROUGH(pg_enter, name, n_inputs)

/*
 * A type's text input, whose errors pg_input_is_valid() and COPY's ON_ERROR can take as soft ones.
 * The body must hold nothing but memory when it throws.
 */
#define PG_INPUT_ENTRY(name) PG_ENTRY_THROUGH(pg_enter_input, name, 1)

/*
 * A costly function of its arguments alone, none of which is a person's. It runs once for each set
 * of arguments, however many rows a query joins it to. It returns a varlena, or rows by rows.h.
 */
#define PG_MEMOIZED_ENTRY(name, n_inputs) PG_ENTRY_THROUGH(pg_enter_memoized, name, n_inputs)

#endif

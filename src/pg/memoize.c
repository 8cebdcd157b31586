/*
 * Keeps the results of a call site by their arguments, for PG_MEMOIZED_ENTRY.
 *
 * The server calls a function of a joined model again for each row of the join, and its own Memoize
 * node applies neither to an expression nor to every plan.
 */
#include "pg/entry.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "core/base/key.h"
#include "pg/rows.h"

/* Larger arguments or rows are not kept. Past this much in all, a call site starts again. */
#define MOST_KEPT ((size_t) 64 << 20)

/* Bytes that tell a value from others of its type. */
typedef struct Identity
{
	const char *bytes;
	size_t size;
	char kind; /* [n]ull, TOAST [p]ointer, [c]ompressed or [v]alue */
} Identity;

typedef struct Call
{
	uint64 hash;
	Identity *arguments;
	char *result; /* a varlena, or minimal tuples end to end; NULL for NULL */
	size_t size;
} Call;

typedef struct ArgumentType
{
	int16 length;
	bool by_value;
	bool has_digest;
} ArgumentType;

typedef struct CallSite
{
	FmgrInfo function;     /* the body's, so that it has a fn_extra of its own */
	MemoryContext context; /* of the table and all in it */
	HTAB *calls;
	const Call *latest;
	CommandId command; /* a later one may have renamed the labels of an enum */
	ArgumentType types[FLEXIBLE_ARRAY_MEMBER];
} CallSite;

static int64 n_computed;

/* How often this backend has run the body of a memoized function. Only tests declare it. */
PG_FUNCTION_INFO_V1(irt_n_computed);
Datum
irt_n_computed(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(n_computed);
}

/* ---- Arguments */

/* The types of the extension are those in the function's own schema. */
static bool
has_digest(Oid type, Oid function)
{
	const Datum schema = ObjectIdGetDatum(get_func_namespace(function));

	return type == GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("irt_model"),
								   schema) ||
		   type == GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("irt_tracker"),
								   schema);
}

static CallSite *
new_call_site(FunctionCallInfo fcinfo)
{
	FmgrInfo *function = fcinfo->flinfo;
	CallSite *site = MemoryContextAllocZero(function->fn_mcxt,
											sizeof(CallSite) + PG_NARGS() * sizeof(ArgumentType));

	fmgr_info_copy(&site->function, function, function->fn_mcxt);
	for (int a = 0; a < PG_NARGS(); a++)
	{
		const Oid type = get_fn_expr_argtype(function, a);

		get_typlenbyval(type, &site->types[a].length, &site->types[a].by_value);
		site->types[a].has_digest = has_digest(getBaseType(type), function->fn_oid);
	}
	return site;
}

static Identity
identity_of(ArgumentType type, const NullableDatum *argument)
{
	if (argument->isnull)
		return (Identity){"", 0, 'n'};
	if (type.by_value)
		return (Identity){(const char *) &argument->value, sizeof(Datum), 'v'};

	const char *bytes = DatumGetPointer(argument->value);

	if (type.length != -1)
		return (Identity){bytes, type.length > 0 ? (size_t) type.length : strlen(bytes), 'v'};
	if (VARATT_IS_EXTERNAL_ONDISK(bytes))
		return (Identity){bytes, VARSIZE_EXTERNAL(bytes), 'p'};
	if (VARATT_IS_COMPRESSED(bytes))
		return (Identity){bytes, VARSIZE(bytes), 'c'};

	const struct varlena *whole = PG_DETOAST_DATUM_PACKED(argument->value);
	const size_t size = VARSIZE_ANY_EXHDR(whole);

	return (Identity){VARDATA_ANY(whole), type.has_digest ? Min(size, PG_MODEL_DIGEST_SIZE) : size,
					  'v'};
}

static bool
has_arguments(const Call *call, const Identity *arguments, int n)
{
	for (int a = 0; call && a < n; a++)
		if (call->arguments[a].kind != arguments[a].kind ||
			call->arguments[a].size != arguments[a].size ||
			memcmp(call->arguments[a].bytes, arguments[a].bytes, arguments[a].size) != 0)
			return false;
	return call != NULL;
}

static uint64
hash_arguments(const Identity *arguments, int n)
{
	uint64 hash = 0;

	for (int a = 0; a < n; a++)
		hash = irt_mix(hash ^ irt_hash_bytes(arguments[a].bytes, arguments[a].size));
	return hash;
}

/* ---- Results */

/* False if the rows are too many. */
static bool
copy_rows(const ReturnSetInfo *set, Call *call)
{
	TupleTableSlot *slot = MakeSingleTupleTableSlot(set->expectedDesc, &TTSOpsMinimalTuple);
	StringInfoData rows;

	initStringInfo(&rows);
	while (rows.len <= (int) MOST_KEPT &&
		   tuplestore_gettupleslot(set->setResult, true, false, slot))
	{
		bool is_copy;
		const MinimalTupleData *row = ExecFetchSlotMinimalTuple(slot, &is_copy);

		appendBinaryStringInfo(&rows, (const char *) row, (int) row->t_len);
		appendStringInfoSpaces(&rows, (int) (MAXALIGN(row->t_len) - row->t_len));
		CHECK_FOR_INTERRUPTS();
	}
	ExecDropSingleTupleTableSlot(slot);
	tuplestore_rescan(set->setResult);
	call->result = rows.data;
	call->size = (size_t) rows.len;
	return call->size <= MOST_KEPT;
}

static Datum
recall(FunctionCallInfo fcinfo, const Call *call)
{
	if (!call->result)
		return pg_no_result(fcinfo);
	if (!fcinfo->flinfo->fn_retset)
		return PointerGetDatum(call->result);

	PgRows rows;

	pg_rows_begin(&rows, fcinfo);

	TupleTableSlot *slot = MakeSingleTupleTableSlot(rows.description, &TTSOpsMinimalTuple);

	for (size_t at = 0; at < call->size;)
	{
		MinimalTuple row = (MinimalTuple) (call->result + at);

		tuplestore_puttupleslot(rows.store, ExecStoreMinimalTuple(row, slot, false));
		at += MAXALIGN(row->t_len);
		CHECK_FOR_INTERRUPTS();
	}
	ExecDropSingleTupleTableSlot(slot);
	PG_RETURN_VOID();
}

static void
forget(CallSite *site)
{
	/* The row in hand may still use an earlier result, so they go when that row's memory does. */
	if (site->context)
		MemoryContextSetParent(site->context, CurrentMemoryContext);
	site->context = NULL;
	site->calls = NULL;
	site->latest = NULL;
}

static void *
copy_into(const CallSite *site, const void *bytes, size_t size)
{
	return bytes ? memcpy(MemoryContextAlloc(site->context, size), bytes, size) : NULL;
}

static void
keep(CallSite *site, Call call, int n_arguments)
{
	if (!site->calls || MemoryContextMemAllocated(site->context, true) > MOST_KEPT)
	{
		forget(site);
		site->context = AllocSetContextCreate(site->function.fn_mcxt, "irt results",
											  ALLOCSET_START_SMALL_SIZES);

		HASHCTL options = {
			.keysize = sizeof call.hash, .entrysize = sizeof call, .hcxt = site->context};

		site->calls =
			hash_create("irt results", 8, &options, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	}
	call.arguments = copy_into(site, call.arguments, n_arguments * sizeof(Identity));
	for (int a = 0; a < n_arguments; a++)
		call.arguments[a].bytes = copy_into(site, call.arguments[a].bytes, call.arguments[a].size);
	call.result = copy_into(site, call.result, call.size);

	Call *kept = hash_search(site->calls, &call.hash, HASH_ENTER, NULL);

	*kept = call;
	site->latest = kept;
}

static Datum
compute(FunctionCallInfo fcinfo, CallSite *site, int n_inputs, PgBody body)
{
	const size_t size = SizeForFunctionCallInfo(PG_NARGS());
	FunctionCallInfo own = memcpy(palloc(size), fcinfo, size);

	own->flinfo = &site->function;
	n_computed++;

	const Datum result = pg_enter(own, n_inputs, body);

	fcinfo->isnull = own->isnull;
	return result;
}

Datum
pg_enter_memoized(FunctionCallInfo fcinfo, int n_inputs, PgBody body)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (!function || !function->fn_expr || pg_any_null(fcinfo, n_inputs))
		return pg_enter(fcinfo, n_inputs, body);
	if (!function->fn_extra)
		function->fn_extra = new_call_site(fcinfo);

	CallSite *site = function->fn_extra;
	const CommandId command = ActiveSnapshotSet() ? GetActiveSnapshot()->curcid : FirstCommandId;
	const int n = PG_NARGS();
	Call call = {.arguments = palloc(n * sizeof(Identity))};
	size_t size = 0;

	if (command != site->command)
		forget(site);
	site->command = command;
	for (int a = 0; a < n; a++)
	{
		call.arguments[a] = identity_of(site->types[a], &fcinfo->args[a]);
		size += call.arguments[a].size;
	}
	if (size > MOST_KEPT)
		return compute(fcinfo, site, n_inputs, body);
	if (has_arguments(site->latest, call.arguments, n))
		return recall(fcinfo, site->latest);
	call.hash = hash_arguments(call.arguments, n);
	site->latest = site->calls ? hash_search(site->calls, &call.hash, HASH_FIND, NULL) : NULL;
	if (has_arguments(site->latest, call.arguments, n))
		return recall(fcinfo, site->latest);

	const Datum result = compute(fcinfo, site, n_inputs, body);

	if (!fcinfo->isnull && !function->fn_retset)
	{
		call.result = DatumGetPointer(result);
		call.size = VARSIZE_ANY(call.result);
	}
	if (fcinfo->isnull || !function->fn_retset ||
		copy_rows((const ReturnSetInfo *) fcinfo->resultinfo, &call))
		keep(site, call, n);
	return result;
}

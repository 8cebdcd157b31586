/* irt_fit_chunks(): each pass is one query, which adds up the chunks' statistics where they are. */
#include "pg/chunks/stats.h"

#include "access/relation.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "core/chunks/source.h"
#include "pg/chunks/pushdown.h"
#include "pg/fitting/options.h"
#include "pg/rows.h"
#include "pg/entry.h"

typedef struct Chunks
{
	Oid relation;
	Oid data_type;
	const char *schema; /* the extension's; these three are quoted */
	const char *name;
	const char *column;
	const char *grouping;
	bool warned;

	/* The pass in hand. */
	const bytea *request; /* NULL asks for the margins */
	Portal cursor;
} Chunks;

/* The irt_data column named "data", or else the only one. */
static const char *
find_column(Relation relation, Oid data_type)
{
	const char *found = NULL;
	int n_found = 0;

	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
	{
		const FormData_pg_attribute *column = TupleDescAttr(RelationGetDescr(relation), i);

		if (column->attisdropped || getBaseType(column->atttypid) != data_type)
			continue;
		found = pstrdup(NameStr(column->attname));
		if (strcmp(found, "data") == 0)
			return found;
		n_found++;
	}
	if (n_found != 1)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("\"%s\" has no column \"data\" of type irt_data",
							   RelationGetRelationName(relation)),
						errhint("Make chunks with SELECT irt_responses(person, item, response) AS "
								"data FROM answers GROUP BY a function of the person.")));
	return found;
}

/* Every name is qualified, and $1 is the request. */
static char *
total_query(const Chunks *chunks, bool margins)
{
	const char *schema = chunks->schema;

	return psprintf(
		"SELECT %s.irt_stats_sum(part), pg_catalog.sum(pg_catalog.pg_column_size(part)) "
		"FROM (SELECT %s.irt_stats_sum(%s.%s(%s%s)) FROM %s AS chunks%s) AS parts (part)",
		schema, schema, schema, margins ? "irt_stats_census" : "irt_stats_answer", chunks->column,
		margins ? "" : ", $1", chunks->name, chunks->grouping);
}

/*
 * Plans the pass in hand and opens it as a cursor, so the plan that is returned is the one that
 * runs. The request is bound as a constant, as Citus requires in a subquery. The plan has no
 * workers: a chunk has threads.
 */
static const PlannedStmt *
open_pass(Chunks *chunks)
{
	SPIParseOpenOptions options = {
		.params = makeParamList(1), .cursorOptions = CURSOR_OPT_NO_SCROLL, .read_only = true};

	options.params->params[0] = (ParamExternData){.value = PointerGetDatum(chunks->request),
												  .isnull = !chunks->request,
												  .pflags = PARAM_FLAG_CONST,
												  .ptype = BYTEAOID};
	chunks->cursor = SPI_cursor_parse_open(NULL, total_query(chunks, !chunks->request), &options);
	return linitial_node(PlannedStmt, chunks->cursor->stmts);
}

static void
find_grouping(void *argument)
{
	Chunks *chunks = argument;

	chunks->grouping = "";
	chunks->grouping = pg_pushdown_grouping(open_pass(chunks), chunks->relation);
	SPI_cursor_close(chunks->cursor);
}

static void
open_checked_pass(void *argument)
{
	Chunks *chunks = argument;
	const PlannedStmt *statement = open_pass(chunks);

	pg_pushdown_require(statement, chunks->data_type);
	if (!chunks->warned)
		pg_pushdown_warn(statement);
	chunks->warned = true;
}

/* The result is in the current memory context. */
static Chunks
open_chunks(FunctionCallInfo fcinfo, int argument)
{
	const Oid schema = get_func_namespace(fcinfo->flinfo->fn_oid);
	Relation relation = try_relation_open(PG_GETARG_OID(argument), AccessShareLock);

	if (!relation)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("there is no relation with OID %u", PG_GETARG_OID(argument))));

	Chunks chunks = {
		.relation = RelationGetRelid(relation),
		.data_type = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("irt_data"),
									 ObjectIdGetDatum(schema)),
		.schema = quote_identifier(get_namespace_name(schema)),
		.name = quote_qualified_identifier(get_namespace_name(RelationGetNamespace(relation)),
										   RelationGetRelationName(relation))};

	/* The cast is for a domain, which another function of the same name could otherwise claim. */
	chunks.column =
		psprintf("%s::%s.irt_data", quote_identifier(find_column(relation, chunks.data_type)),
				 chunks.schema);
	relation_close(relation, NoLock);

	MemoryContext outer = CurrentMemoryContext;

	SPI_connect();
	pg_pushdown_plan(chunks.data_type, find_grouping, &chunks);
	chunks.grouping = MemoryContextStrdup(outer, chunks.grouping);
	SPI_finish();
	return chunks;
}

static void
name_chunks(void *argument)
{
	errcontext("reading the chunks of %s", ((const Chunks *) argument)->name);
}

/* Its own connection frees all that a pass used. Read-only, it sees the caller's snapshot. */
static bool
ask_chunks(void *argument, IrtHost *host, const void *request, size_t size, IrtTotals *total)
{
	Chunks *chunks = argument;
	ErrorContextCallback context = {error_context_stack, name_chunks, chunks};
	bool null;

	error_context_stack = &context;
	SPI_connect();
	chunks->request = request ? cstring_to_text_with_len(request, (int) size) : NULL;
	pg_pushdown_plan(chunks->data_type, open_checked_pass, chunks);
	SPI_cursor_fetch(chunks->cursor, true, FETCH_ALL);
	SPI_cursor_close(chunks->cursor);

	const Datum result = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &null);

	if (null)
		ereport(ERROR,
				(errcode(ERRCODE_DATA_EXCEPTION), errmsg("%s has no chunks to fit", chunks->name),
				 errhint("It is empty, its data is NULL, or row-level security hides its "
						 "rows.")));

	ereport(DEBUG1, (errmsg("a request of %zu bytes brought statistics of %s bytes", size,
							SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 2))));

	const struct varlena *stored = PG_DETOAST_DATUM(result);

	*total = pg_get_totals(host, PointerGetDatum(irt_copy(host, stored, VARSIZE(stored), 1)));
	SPI_finish();
	error_context_stack = context.previous;
	return true;
}

static Datum
fit_chunks(IrtHost *host, Chunks chunks, const PgFitCall *call)
{
	IrtSource *source = irt_chunks_source(host, ask_chunks, &chunks, &call->options);

	pg_host_check(host, source != NULL);
	return pg_fit(host, source, call);
}

PG_ENTRY(irt_fit_chunks, 1)
{
	const PgFitCall call = pg_fit_call(host, fcinfo);

	return fit_chunks(host, open_chunks(fcinfo, 0), &call);
}

PG_ENTRY(irt_update_chunks, 2)
{
	const PgFitCall call = pg_update_call(host, fcinfo);

	return fit_chunks(host, open_chunks(fcinfo, 1), &call);
}

static void
explain(void *argument)
{
	const Chunks *chunks = argument;
	Oid type = BYTEAOID;
	Datum request = CStringGetTextDatum("");

	if (SPI_execute_with_args(
			psprintf("EXPLAIN (VERBOSE, COSTS OFF) %s", total_query(chunks, false)), 1, &type,
			&request, NULL, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not explain the query over %s", chunks->name);
}

PG_FUNCTION_INFO_V1(irt_explain_chunks);
Datum
irt_explain_chunks(PG_FUNCTION_ARGS)
{
	Chunks chunks = open_chunks(fcinfo, 0);
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	SPI_connect();
	pg_pushdown_plan(chunks.data_type, explain, &chunks);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		pg_rows_datum(&rows, CStringGetTextDatum(
								 SPI_getvalue(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1)));
		pg_rows_end_row(&rows);
	}
	SPI_finish();
	PG_RETURN_VOID();
}

#include "pg/rows.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "pg/keys.h"

void
pg_rows_begin(PgRows *rows, FunctionCallInfo fcinfo)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	if (!result || !IsA(result, ReturnSetInfo) || !(result->allowedModes & SFRM_Materialize) ||
		!result->expectedDesc)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("set-valued function called in context that cannot accept a set")));
	if (result->expectedDesc->natts > PG_ROWS_MAX_COLUMNS)
		elog(ERROR, "too many result columns");

	MemoryContext caller = MemoryContextSwitchTo(result->econtext->ecxt_per_query_memory);

	/* Using the executor's own description saves a catalog lookup in every call. */
	rows->description = result->expectedDesc;
	rows->store =
		tuplestore_begin_heap(result->allowedModes & SFRM_Materialize_Random, false, work_mem);
	rows->column = 0;
	result->returnMode = SFRM_Materialize;
	result->setResult = rows->store;
	MemoryContextSwitchTo(caller);
}

void
pg_rows_end_row(PgRows *rows)
{
	if (rows->column != rows->description->natts)
		elog(ERROR, "a row has %d of its %d columns", rows->column, rows->description->natts);
	tuplestore_putvalues(rows->store, rows->description, rows->values, rows->nulls);
	for (int c = 0; c < rows->column; c++)
		if (!rows->nulls[c] && !TupleDescAttr(rows->description, c)->attbyval)
			pfree(DatumGetPointer(rows->values[c]));
	rows->column = 0;
	CHECK_FOR_INTERRUPTS();
}

static Oid
next_type(const PgRows *rows)
{
	if (rows->column >= rows->description->natts)
		elog(ERROR, "a row has more than its %d columns", rows->description->natts);
	return TupleDescAttr(rows->description, rows->column)->atttypid;
}

static void
append(PgRows *rows, Oid type, Datum value, bool is_null)
{
	if (type != next_type(rows))
		elog(ERROR, "result column %d is not of type %s", rows->column + 1, format_type_be(type));
	rows->values[rows->column] = value;
	rows->nulls[rows->column++] = is_null;
}

void
pg_rows_null(PgRows *rows)
{
	append(rows, next_type(rows), 0, true);
}

void
pg_rows_nulls(PgRows *rows, int n)
{
	while (n-- > 0)
		pg_rows_null(rows);
}

void
pg_rows_datum(PgRows *rows, Datum value)
{
	append(rows, next_type(rows), value, false);
}

void
pg_rows_bool(PgRows *rows, bool value)
{
	append(rows, BOOLOID, BoolGetDatum(value), false);
}

void
pg_rows_int(PgRows *rows, int64 value)
{
	if (next_type(rows) == INT4OID && value == (int32) value)
		append(rows, INT4OID, Int32GetDatum((int32) value), false);
	else
		append(rows, INT8OID, Int64GetDatum(value), false);
}

void
pg_rows_double(PgRows *rows, double value)
{
	/* Adding zero turns -0 into 0. */
	append(rows, FLOAT8OID, Float8GetDatum(value + 0.0), isnan(value));
}

void
pg_rows_whole(PgRows *rows, double value)
{
	if (isnan(value))
		pg_rows_null(rows);
	else
		pg_rows_int(rows, (int64) value);
}

void
pg_rows_sum_score(PgRows *rows, double value)
{
	if (value > floor(value))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("the sum score %.9g does not fit the integer column sum_score", value),
				 errhint("Fit the scores as whole numbers, such as 2 * score. irt_inverse_expected "
						 "takes any sum.")));
	pg_rows_whole(rows, value);
}

void
pg_rows_text(PgRows *rows, const char *value)
{
	append(rows, TEXTOID, value ? pg_utf8_datum(value, strlen(value)) : 0, !value);
}

void
pg_rows_key(PgRows *rows, IrtKey key)
{
	append(rows, TEXTOID, pg_key_to_text(key), false);
}

void
pg_rows_key_at(PgRows *rows, const IrtKey *keys, int index)
{
	append(rows, TEXTOID, index < 0 ? 0 : pg_key_to_text(keys[index]), index < 0);
}

static Datum
float_array(const double *values, int n_dimensions, int *dimensions)
{
	const int n = ArrayGetNItems(n_dimensions, dimensions);
	Datum *elements = palloc(n * (sizeof(Datum) + sizeof(bool)));
	bool *nulls = (bool *) (elements + n);
	int lower_bounds[] = {1, 1};

	for (int i = 0; i < n; i++)
	{
		elements[i] = Float8GetDatum(values[i] + 0.0);
		nulls[i] = isnan(values[i]);
	}

	ArrayType *array = construct_md_array(elements, nulls, n_dimensions, dimensions, lower_bounds,
										  FLOAT8OID, sizeof(float8), FLOAT8PASSBYVAL, 'd');

	pfree(elements);
	return PointerGetDatum(array);
}

Datum
pg_doubles_datum(const double *values, int n)
{
	return float_array(values, 1, &n);
}

Datum
pg_matrix_datum(const double *values, int n_rows, int n_columns)
{
	return float_array(values, 2, (int[]){n_rows, n_columns});
}

void
pg_rows_doubles(PgRows *rows, const double *values, int n)
{
	append(rows, FLOAT8ARRAYOID, values ? pg_doubles_datum(values, n) : 0, !values);
}

void
pg_rows_keys(PgRows *rows, const IrtKey *keys, int n)
{
	if (!keys)
	{
		pg_rows_null(rows);
		return;
	}

	Datum *elements = palloc(n * sizeof(Datum));

	for (int i = 0; i < n; i++)
		elements[i] = pg_key_to_text(keys[i]);
	append(rows, TEXTARRAYOID,
		   PointerGetDatum(construct_array(elements, n, TEXTOID, -1, false, 'i')), false);
	for (int i = 0; i < n; i++)
		pfree(DatumGetPointer(elements[i]));
	pfree(elements);
}

TupleDesc
pg_result_description(FunctionCallInfo fcinfo)
{
	return TypeGetTupleDesc(get_fn_expr_rettype(fcinfo->flinfo), NIL);
}

Datum
pg_row_datum(TupleDesc description, Datum *values, bool *nulls, int n)
{
	if (description->natts != n)
		elog(ERROR, "a composite type of the extension has been altered");
	return PointerGetDatum(heap_form_tuple(description, values, nulls)->t_data);
}

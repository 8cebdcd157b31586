/*
 * Returns rows from a function declared RETURNS TABLE or RETURNS SETOF:
 *
 *     PgRows rows;
 *
 *     pg_rows_begin(&rows, fcinfo);
 *     for (...)
 *     {
 *         pg_rows_key(&rows, key);
 *         pg_rows_double(&rows, estimate);
 *         pg_rows_end_row(&rows);
 *     }
 *     PG_RETURN_VOID();
 *
 * Columns are appended in their declared order, and a value of the wrong type is an error.
 * fn_extra is left to the caller.
 */
#ifndef IRT_PG_ROWS_H
#define IRT_PG_ROWS_H

#include "postgres.h"

#include "fmgr.h"
#include "utils/tuplestore.h"

#include "core/base/key.h"

#define PG_ROWS_MAX_COLUMNS 48

typedef struct PgRows
{
	Tuplestorestate *store;
	TupleDesc description;
	int column;
	Datum values[PG_ROWS_MAX_COLUMNS];
	bool nulls[PG_ROWS_MAX_COLUMNS];
} PgRows;

void pg_rows_begin(PgRows *rows, FunctionCallInfo fcinfo);
void pg_rows_end_row(PgRows *rows);

void pg_rows_null(PgRows *rows);
void pg_rows_nulls(PgRows *rows, int n);
void pg_rows_bool(PgRows *rows, bool value);
/* Into an integer or a bigint column. */
void pg_rows_int(PgRows *rows, int64 value);
/* In these NaN becomes NULL. The second is for an integer or a bigint column. */
void pg_rows_double(PgRows *rows, double value);
void pg_rows_whole(PgRows *rows, double value);
/* The same, but refuses a fraction. */
void pg_rows_sum_score(PgRows *rows, double value);
/* UTF-8, or NULL. */
void pg_rows_text(PgRows *rows, const char *value);
/* Into a text column. */
void pg_rows_key(PgRows *rows, IrtKey key);
/* keys[index], or NULL for a negative index. */
void pg_rows_key_at(PgRows *rows, const IrtKey *keys, int index);
/* A float8[] and a text[]; NULL for a NULL pointer. */
void pg_rows_doubles(PgRows *rows, const double *values, int n);
void pg_rows_keys(PgRows *rows, const IrtKey *keys, int n);
/* A value of the column's type. One passed by reference is pfree'd when its row ends. */
void pg_rows_datum(PgRows *rows, Datum value);

/* The composite type that a function returns, and a value of it. */
TupleDesc pg_result_description(FunctionCallInfo fcinfo);
Datum pg_row_datum(TupleDesc description, Datum *values, bool *nulls, int n);

/* A float8[] and a float8[][], in which NaN becomes NULL. */
Datum pg_doubles_datum(const double *values, int n);
Datum pg_matrix_datum(const double *values, int n_rows, int n_columns);

#endif

/* irt_to_pattern for wide tables: a row with a column per item, or an array of responses. */
#include "pg/loading/pattern.h"

#include "access/htup_details.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "core/base/limits.h"
#include "core/base/sort.h"
#include "pg/keys.h"

typedef struct Column
{
	IrtKey item;
	PgKeyType type;
	int position;
} Column;

/* How to read rows of one type with one list of columns to skip; kept in fn_extra. */
typedef struct Layout
{
	MemoryContext context;
	uint64 row_type; /* changes whenever the type does; 0 until the layout is complete */
	ArrayType *skip;
	TupleDesc description;
	Column *columns; /* in order of item */
	int n_columns;
	Datum *values;
	bool *nulls;
	IrtResponse *responses;
} Layout;

static Column
read_column(Form_pg_attribute attribute, IrtKey item, int position)
{
	const char *name = NameStr(attribute->attname);
	const Oid base = pg_key_base_type(attribute->atttypid);

	if (!OidIsValid(base))
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("column \"%s\" is of type %s, which cannot be a response", name,
							   format_type_be(attribute->atttypid)),
						errhint("If it is not an item, name it in skip.")));
	return (Column){item, {base, psprintf("in column \"%s\", the response", name)}, position};
}

static void
choose_columns(Layout *layout)
{
	int n_skip;
	IrtKey *skip = pg_keys_from_array(layout->skip, "skip", &n_skip);

	n_skip = irt_keys_sort_unique(skip, n_skip);

	bool *found = palloc0(n_skip * sizeof(bool));

	layout->n_columns = 0;
	for (int i = 0; i < layout->description->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(layout->description, i);

		if (attribute->attisdropped)
			continue;

		const char *name = NameStr(attribute->attname);
		const IrtKey item = pg_key_from_string(name, strlen(name));
		const int skipped = irt_key_find(skip, n_skip, item);

		if (skipped >= 0)
			found[skipped] = true;
		else
			layout->columns[layout->n_columns++] = read_column(attribute, item, i);
	}
	for (int i = 0; i < n_skip; i++)
		if (!found[i])
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
							errmsg("skip names \"%s\", but the row has no such column",
								   pg_key_to_cstring(skip[i])),
							errhint("Names match exactly. A column that was created without quotes "
									"is in lower case.")));
	qsort(layout->columns, (size_t) layout->n_columns, sizeof(Column), irt_by_first_key);
	for (int i = 1; i < layout->n_columns; i++)
		if (irt_by_first_key(&layout->columns[i - 1], &layout->columns[i]) == 0)
			ereport(ERROR, (errcode(ERRCODE_AMBIGUOUS_COLUMN),
							errmsg("the row has two columns named \"%s\"",
								   pg_key_to_cstring(layout->columns[i].item)),
							errhint("Rename one, or name them in skip.")));
}

static const Layout *
get_layout(FmgrInfo *flinfo, HeapTupleHeader row, ArrayType *skip)
{
	const Oid type = HeapTupleHeaderGetTypeId(row);
	const int32 typmod = HeapTupleHeaderGetTypMod(row);
	const uint64 row_type = assign_record_type_identifier(type, typmod);
	Layout *layout = flinfo->fn_extra;

	if (!layout)
	{
		layout = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(Layout));
		/* NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): the server's sizes
		 */
		layout->context = AllocSetContextCreate(flinfo->fn_mcxt, "irt row", ALLOCSET_SMALL_SIZES);
		flinfo->fn_extra = layout;
	}
	if (layout->row_type == row_type &&
		datumIsEqual(PointerGetDatum(skip), PointerGetDatum(layout->skip), false, -1))
		return layout;
	layout->row_type = 0;
	MemoryContextReset(layout->context);

	MemoryContext caller = MemoryContextSwitchTo(layout->context);

	layout->skip = DatumGetArrayTypePCopy(PointerGetDatum(skip));
	layout->description = lookup_rowtype_tupdesc_copy(type, typmod);

	const int n = layout->description->natts;

	layout->columns = palloc(n * sizeof(Column));
	layout->values = palloc(n * sizeof(Datum));
	layout->nulls = palloc(n * sizeof(bool));
	layout->responses = palloc(n * sizeof(IrtResponse));
	choose_columns(layout);
	layout->row_type = row_type;
	MemoryContextSwitchTo(caller);
	return layout;
}

PG_FUNCTION_INFO_V1(irt_pattern_from_record);
Datum
irt_pattern_from_record(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	HeapTupleHeader row = PG_GETARG_HEAPTUPLEHEADER(0);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(row), .t_data = row};
	const Layout *layout =
		get_layout(fcinfo->flinfo, row,
				   PG_ARGISNULL(1) ? construct_empty_array(TEXTOID) : PG_GETARG_ARRAYTYPE_P(1));
	IrtResponse *response = layout->responses;

	heap_deform_tuple(&tuple, layout->description, layout->values, layout->nulls);
	for (const Column *column = layout->columns; column < layout->columns + layout->n_columns;
		 column++)
		if (!layout->nulls[column->position] &&
			pg_response(&column->type, layout->values[column->position], &response->value))
			(response++)->item = column->item;
	return pg_pattern_datum(layout->responses, (int) (response - layout->responses));
}

/* An argument that is no array is an irt_untyped, which holds the text of one. */
static ArrayType *
array_argument(FunctionCallInfo fcinfo, int argument)
{
	const Datum value = PG_GETARG_DATUM(argument);

	if (type_is_array_domain(get_fn_expr_argtype(fcinfo->flinfo, argument)))
		return DatumGetArrayTypeP(value);
	return DatumGetArrayTypeP(
		OidInputFunctionCall(F_ARRAY_IN, TextDatumGetCString(value), TEXTOID, -1));
}

PG_FUNCTION_INFO_V1(irt_pattern_from_arrays);
Datum
irt_pattern_from_arrays(PG_FUNCTION_ARGS)
{
	int n_items, n = 0;
	const IrtKey *items = pg_keys_from_array(array_argument(fcinfo, 0), "items", &n_items);
	ArrayType *array = array_argument(fcinfo, 1);
	const PgKeyType type = pg_key_type(ARR_ELEMTYPE(array), "response");
	const int n_given = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));

	if (ARR_NDIM(array) > 1)
		ereport(ERROR, (errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
						errmsg("responses must be an array of one dimension")));
	if (n_given != n_items)
		ereport(ERROR, (errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
						errmsg("there are %d items but %d responses", n_items, n_given),
						errhint("Write NULL for an item that was not given.")));

	/* One response past the limit is enough to refuse them all. */
	const int most = Min(n_items, IRT_MAX_ITEMS + 1);
	IrtResponse *responses = palloc(most * sizeof(IrtResponse));
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Datum datum;
	bool is_null;

	for (int i = 0; n < most && array_iterate(iterator, &datum, &is_null); i++)
		if (!is_null && pg_response(&type, datum, &responses[n].value))
			responses[n++].item = items[i];
	return pg_sort_into_pattern(responses, n);
}

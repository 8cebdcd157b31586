/* Models with no fit: the aggregate irt_bank, and a latent distribution of the user's choice. */
#include "pg/loading/aggregate.h"
#include "pg/model/model.h"

#include "core/curves/curves.h"
#include "core/model/bank.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/keys.h"

#define FIRST_CAPACITY 16

typedef struct BankRow
{
	IrtKey key;
	Datum item;
} BankRow;

typedef struct BankState
{
	PgKeyType key_type;
	int n_rows;
	int capacity;
	BankRow *rows;
} BankState;

static BankState *
new_state(FunctionCallInfo fcinfo, MemoryContext context)
{
	BankState *state = MemoryContextAlloc(context, sizeof(BankState));

	*state = (BankState){.key_type = pg_key_argument_type(fcinfo, 1, "key"),
						 .capacity = FIRST_CAPACITY,
						 .rows = MemoryContextAlloc(context, FIRST_CAPACITY * sizeof(BankRow))};
	return state;
}

PG_FUNCTION_INFO_V1(irt_bank_step);
Datum
irt_bank_step(PG_FUNCTION_ARGS)
{
	MemoryContext context = pg_aggregate_context(fcinfo);
	BankState *state =
		PG_ARGISNULL(0) ? new_state(fcinfo, context) : (BankState *) PG_GETARG_POINTER(0);

	if (PG_ARGISNULL(1))
		pg_null_key("key");

	IrtKey key = pg_key(&state->key_type, PG_GETARG_DATUM(1));

	if (PG_ARGISNULL(2))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				 errmsg("the parameters of item \"%s\" are NULL", pg_key_to_cstring(key)),
				 errhint("Fill in what is missing with coalesce(), or leave the item out.")));
	if (state->n_rows == IRT_MAX_ITEMS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("the bank has more than the limit of %d items", IRT_MAX_ITEMS),
						errhint("Split it into several banks.")));
	if (state->n_rows == state->capacity)
	{
		state->capacity *= 2;
		state->rows = repalloc(state->rows, state->capacity * sizeof(BankRow));
	}

	MemoryContext caller = MemoryContextSwitchTo(context);

	if (key.text)
		key.text = pnstrdup(key.text, key.number);
	state->rows[state->n_rows++] =
		(BankRow){key, PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(2)))};
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(state);
}

PG_ENTRY(irt_bank_final, 1)
{
	const BankState *state = (BankState *) PG_GETARG_POINTER(0);
	IrtKeyedGroupItem *group_items = IRT_NEW_RAW(host, IrtKeyedGroupItem, state->n_rows);

	for (int i = 0; i < state->n_rows; i++)
		group_items[i] = (IrtKeyedGroupItem){
			state->rows[i].key,
			{.group = IRT_ALL_GROUPS, .item = pg_get_item(host, state->rows[i].item)}};

	const IrtModel *model = irt_bank(host, group_items, state->n_rows, 1, 0);

	pg_host_check(host, model != NULL);
	return pg_model_datum(host, model);
}

PG_MEMOIZED_ENTRY(irt_with_latent, 3)
{
	const double mean = pg_arg_double(fcinfo, 1, "mean");
	const double variance = pg_arg_double(fcinfo, 2, "variance");

	IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));

	pg_host_check(host, irt_require_factor_length(host, "mean", 1, model->n_factors) &&
							irt_model_set_latent(host, model, pg_arg_population(fcinfo, 3, model),
												 &mean, &variance));
	return pg_model_datum(host, model);
}

PG_MEMOIZED_ENTRY(irt_with_latent_matrix, 3)
{
	IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(0));
	const int n = model->n_factors;
	const PgDoubles means = pg_arg_doubles(fcinfo, 1, "means");

	pg_host_check(host, irt_require_factor_length(host, "means", means.n, n));
	pg_host_check(host,
				  irt_model_set_latent(host, model, pg_arg_population(fcinfo, 3, model),
									   means.values, pg_arg_matrix(fcinfo, 2, "covariance", n, n)));
	if (pg_arg_given(fcinfo, 4))
	{
		int n_names;

		model->factors = pg_arg_keys(fcinfo, 4, "factors", &n_names);
		if (n_names != n)
			ereport(ERROR,
					(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					 errmsg("factors has length %d, but the number of factors is %d", n_names, n)));
	}
	return pg_model_datum(host, model);
}

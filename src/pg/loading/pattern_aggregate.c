/* The aggregate irt_pattern. Its serial state is a finished pattern. */
#include "pg/loading/aggregate.h"

#include "port/pg_bitutils.h"
#include "utils/builtins.h"

#include "core/loading/partial_pattern.h"
#include "pg/loading/pattern.h"
#include "pg/keys.h"

#define SMALLEST_STATE 32
#define LARGEST_TABLE (128 - sizeof(State))

/* What the states of one aggregate in one query share; kept in fn_extra. */
typedef struct Shared
{
	PgKeyType item;
	PgKeyType response;
	IrtVocabulary vocabulary;
	IrtPartialForm form; /* that new states start in: the last that one had to change to */
	IrtHost host;
} Shared;

typedef struct State
{
	/* NULL if the bytes are a finished pattern, which needs no work to pass on. */
	Shared *shared;
	uint32_t expected;
	uint32_t size : 29;
	uint32_t form : 3;
	uint8_t bytes[];
} State;

static Shared *
new_shared(FmgrInfo *flinfo)
{
	Shared *shared = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(Shared));

	pg_host_init(&shared->host);
	shared->host.context = flinfo->fn_mcxt;
	shared->vocabulary.host = &shared->host;
	shared->form = IRT_PARTIAL_NARROW;
	return shared;
}

/* The bytes allocated for a partial pattern: a power of two, as the server's chunks are. */
static inline size_t
state_room(uint32_t size)
{
	return (size_t) 2 << pg_leftmost_one_pos32((sizeof(State) + size - 1) | (SMALLEST_STATE - 1));
}

/* Of a table for the items so far, or 0 for steps. */
static uint32_t
starting_size(const Shared *shared)
{
	const size_t needed = Min((shared->vocabulary.items.n * shared->form + 7) / 8, LARGEST_TABLE);

	return shared->form == IRT_PARTIAL_STEPS ? 0 : state_room(needed) - sizeof(State);
}

static State *
new_partial(FunctionCallInfo fcinfo, Shared *shared)
{
	const uint32_t size = starting_size(shared);
	State *state = MemoryContextAllocZero(pg_aggregate_context(fcinfo), state_room(size));

	*state = (State){.shared = shared, .form = shared->form, .size = size};
	return state;
}

static const IrtResponse *
sorted_responses(const State *state, int *n)
{
	const IrtResponse *responses = irt_partial_responses(&state->shared->vocabulary, state->bytes,
														 state->size, state->form, n);

	pg_host_check(&state->shared->host, responses != NULL);
	return responses;
}

static pg_noinline State *
add_near_the_end(State *state, uint32_t number, IrtKey value)
{
	uint8_t answer[IRT_PARTIAL_ANSWER_BYTES];
	const uint32_t size =
		(uint32_t) (irt_partial_put(&state->expected, answer, number, value) - answer);

	if (state_room(state->size + size) > state_room(state->size))
	{
		int n;

		/* A missing GROUP BY is refused now, not after the whole table is in memory. */
		if (state->size > IRT_MAX_ITEMS)
			sorted_responses(state, &n);
		state = repalloc(state, state_room(state->size + size));
	}
	memcpy(state->bytes + state->size, answer, size);
	state->size += size;
	return state;
}

/* False for steps. Each form has its own call, so that it shifts by constants. */
static inline bool
put_in_table(State *state, uint32_t number, IrtKey value)
{
	if (state->form == IRT_PARTIAL_STEPS)
		return false;
	state->expected = number + 1;
	return state->form == IRT_PARTIAL_NARROW
			   ? irt_partial_table_put(state->bytes, state->size, IRT_PARTIAL_NARROW, number, value)
			   : irt_partial_table_put(state->bytes, state->size, IRT_PARTIAL_WIDE, number, value);
}

/* Lengthens or widens a table for an answer that does not fit, or else turns it into steps. */
static pg_noinline State *
add_beyond_table(State *state, uint32_t number, IrtKey value)
{
	Shared *shared = state->shared;
	const IrtPartialForm old_form = state->form;
	const uint32_t n_old = 8U * state->size / old_form;
	uint8_t old[LARGEST_TABLE];

	memcpy(old, state->bytes, state->size);
	if (shared->form == IRT_PARTIAL_NARROW && !irt_partial_table_holds(shared->form, value))
		shared->form = IRT_PARTIAL_WIDE;
	if (!irt_partial_table_holds(shared->form, value) ||
		shared->vocabulary.items.n * (size_t) shared->form > 8 * LARGEST_TABLE ||
		(number < n_old && irt_partial_table_get(old, old_form, number)))
		shared->form = IRT_PARTIAL_STEPS;

	const uint32_t size = starting_size(shared);

	state = memset(repalloc(state, state_room(size)), 0, state_room(size));
	*state = (State){.shared = shared, .form = shared->form, .size = size};
	for (uint32_t i = 0; i < n_old; i++)
	{
		const IrtKey kept = irt_key_integer((int64_t) irt_partial_table_get(old, old_form, i) - 1);

		if (kept.number >= 0 && !put_in_table(state, i, kept))
			state = add_near_the_end(state, i, kept);
	}
	return put_in_table(state, number, value) ? state : add_near_the_end(state, number, value);
}

static pg_attribute_always_inline State *
add_answer(State *state, IrtKey item, IrtKey value)
{
	const uint32_t number = irt_key_table_number(
		&state->shared->host, &state->shared->vocabulary.items, item, state->expected);

	if (state->form != IRT_PARTIAL_STEPS)
		return put_in_table(state, number, value) ? state : add_beyond_table(state, number, value);
	if (sizeof(State) + state->size + irt_partial_room(value) > state_room(state->size))
		return add_near_the_end(state, number, value);

	const uint8_t *end =
		irt_partial_put(&state->expected, state->bytes + state->size, number, value);

	state->size = (uint32_t) (end - state->bytes);
	return state;
}

static pg_noinline Datum
add_any_row(FunctionCallInfo fcinfo)
{
	Shared *shared = fcinfo->flinfo->fn_extra;
	IrtKey value;

	if (unlikely(!shared))
	{
		shared = new_shared(fcinfo->flinfo);
		shared->item = pg_key_argument_type(fcinfo, 1, "item");
		shared->response = pg_key_argument_type(fcinfo, 2, "response");
		fcinfo->flinfo->fn_extra = shared;
	}

	State *state = PG_ARGISNULL(0) ? new_partial(fcinfo, shared) : (State *) PG_GETARG_POINTER(0);

	if (PG_ARGISNULL(2) || !pg_response(&shared->response, PG_GETARG_DATUM(2), &value))
		PG_RETURN_POINTER(state);
	if (unlikely(PG_ARGISNULL(1)))
		pg_null_key("item");
	PG_RETURN_POINTER(add_answer(state, pg_key(&shared->item, PG_GETARG_DATUM(1)), value));
}

/* The usual row, of two small integers, takes no call and so no stack frame. */
PG_FUNCTION_INFO_V1(irt_pattern_step);
Datum
irt_pattern_step(PG_FUNCTION_ARGS)
{
	const Shared *shared = fcinfo->flinfo->fn_extra;
	State *state = (State *) PG_GETARG_POINTER(0);

	if (!shared || PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2) ||
		shared->item.base != INT4OID || shared->response.base != INT4OID)
		return add_any_row(fcinfo);

	const IrtKeyTable *items = &shared->vocabulary.items;
	const uint64_t place = (uint64_t) PG_GETARG_INT32(1) - items->direct_first;
	const uint32_t number = place < items->direct_size ? items->direct[place] - 1 : UINT32_MAX;

	if (put_in_table(state, number, irt_key_integer(PG_GETARG_INT32(2))))
		PG_RETURN_POINTER(state);
	return add_any_row(fcinfo);
}

static State *
add_pattern(State *state, IrtPattern pattern)
{
	for (IrtKey item, value; irt_pattern_next(&pattern, &item, &value);)
		state = add_answer(state, item, value);
	return state;
}

PG_FUNCTION_INFO_V1(irt_pattern_combine);
Datum
irt_pattern_combine(PG_FUNCTION_ARGS)
{
	State *state = PG_ARGISNULL(0) ? NULL : (State *) PG_GETARG_POINTER(0);

	if (PG_ARGISNULL(1))
	{
		fcinfo->isnull = !state;
		PG_RETURN_POINTER(state);
	}

	const bytea *other = (const bytea *) PG_GETARG_POINTER(1);

	if (!state)
	{
		const uint32_t size = VARSIZE(other) - VARHDRSZ;

		state = MemoryContextAlloc(pg_aggregate_context(fcinfo), sizeof(State) + size);
		*state = (State){.size = size};
		memcpy(state->bytes, VARDATA(other), size);
		PG_RETURN_POINTER(state);
	}
	if (!state->shared)
	{
		State *finished = state;

		if (!fcinfo->flinfo->fn_extra)
			fcinfo->flinfo->fn_extra = new_shared(fcinfo->flinfo);
		state = add_pattern(new_partial(fcinfo, fcinfo->flinfo->fn_extra),
							irt_pattern_open(finished->bytes));
		pfree(finished);
	}
	PG_RETURN_POINTER(add_pattern(state, irt_pattern_open(VARDATA(other))));
}

PG_FUNCTION_INFO_V1(irt_pattern_final);
Datum
irt_pattern_final(PG_FUNCTION_ARGS)
{
	/* No rows are no answers, just as rows of NULLs are. */
	if (PG_ARGISNULL(0))
		return pg_pattern_datum(NULL, 0);

	const State *state = (const State *) PG_GETARG_POINTER(0);

	if (!state->shared)
		PG_RETURN_POINTER(cstring_to_text_with_len((const char *) state->bytes, (int) state->size));

	IrtVocabulary *vocabulary = &state->shared->vocabulary;

	if (irt_partial_table_is_ready(vocabulary, state->size, state->form))
	{
		uint8_t *stored = palloc(VARHDRSZ + vocabulary->pattern_room);
		const uint8_t *end =
			irt_partial_table_store(vocabulary, state->bytes, state->form, stored + VARHDRSZ);

		SET_VARSIZE(stored, end - stored);
		PG_RETURN_POINTER(stored);
	}

	int n;
	const IrtResponse *responses =
		state->form == IRT_PARTIAL_STEPS && AggCheckCallContext(fcinfo, NULL) == AGG_CONTEXT_WINDOW
			? irt_partial_grown(vocabulary, state->bytes, state->size, state->expected, &n)
			: sorted_responses(state, &n);

	pg_host_check(vocabulary->host, responses != NULL);
	return pg_pattern_datum(responses, n);
}

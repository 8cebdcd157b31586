#include "core/loading/partial_pattern.h"

/* Sorting costs about as much as this many insertions. */
#define MOST_INSERTIONS 64

/* Ranks the items afresh, once sorting without the ranks has cost about as much as that will. */
static bool
have_ranks(IrtVocabulary *vocabulary, uint32_t n_answers)
{
	IrtHost *host = vocabulary->host;
	const IrtKeyTable *items = &vocabulary->items;

	if (vocabulary->n_ranked == items->n)
		return true;
	vocabulary->n_compared += n_answers;
	if (vocabulary->n_compared <= items->n)
		return false;
	if (vocabulary->ranks_room < items->capacity)
	{
		vocabulary->ranks = IRT_NEW_RAW(host, uint32_t, items->capacity);
		vocabulary->order = IRT_NEW_RAW(host, uint32_t, items->capacity);
		vocabulary->by_rank = IRT_NEW_RAW(host, IrtResponse, items->capacity);
		vocabulary->sorter = irt_sorter(host, items->capacity);
		vocabulary->ranks_room = items->capacity;
	}

	const IrtMark mark = irt_mark(host);

	memcpy(vocabulary->order, irt_key_table_order(host, items), items->n * sizeof(uint32_t));
	irt_release(host, mark);
	vocabulary->pattern_room = 2;
	for (uint32_t rank = 0; rank < items->n; rank++)
	{
		vocabulary->ranks[vocabulary->order[rank]] = rank;
		vocabulary->pattern_room += irt_key_room(items->keys[rank]) + 1;
	}
	vocabulary->n_ranked = items->n;
	vocabulary->n_compared = 0;
	return true;
}

/* False, with the responses as they were, if an item is repeated. */
static bool
sort_by_rank(IrtVocabulary *vocabulary, uint32_t n)
{
	uint32_t *const numbers = vocabulary->numbers;
	bool ascending = true;

	for (uint32_t i = 0; i < n; i++)
	{
		numbers[i] = vocabulary->ranks[numbers[i]];
		ascending &= i == 0 || numbers[i - 1] < numbers[i];
	}
	if (ascending)
		return true;
	for (uint32_t i = 0; i < n; i++)
		vocabulary->by_rank[numbers[i]] = vocabulary->responses[i];
	if (irt_sort_distinct(&vocabulary->sorter, numbers, n) >= 0)
		return false;
	for (uint32_t i = 0; i < n; i++)
		vocabulary->responses[i] = vocabulary->by_rank[numbers[i]];
	return true;
}

/* Fills the vocabulary's responses and returns how many there are. `order` may be NULL. */
static uint32_t
read_table(IrtVocabulary *vocabulary, const uint8_t *table, IrtPartialForm form, uint32_t n_items,
		   const uint32_t *order)
{
	const IrtKey *const items = vocabulary->items.keys;
	IrtResponse *next = vocabulary->responses;

	for (uint32_t i = 0; i < n_items; i++)
	{
		const uint32_t number = order ? order[i] : i,
					   code = irt_partial_table_get(table, form, number);

		*next = (IrtResponse){items[number], irt_key_integer((int64_t) code - 1)};
		next += code > 0;
	}
	return (uint32_t) (next - vocabulary->responses);
}

uint8_t *
irt_partial_table_store(const IrtVocabulary *vocabulary, const uint8_t *table, IrtPartialForm form,
						uint8_t *pattern)
{
	const IrtKey *const items = vocabulary->items.keys;
	const uint32_t *const end = vocabulary->order + vocabulary->items.n;
	uint8_t *next = pattern + 2, n = 0;

	for (const uint32_t *number = vocabulary->order; number < end; number++)
	{
		const uint32_t code = irt_partial_table_get(table, form, *number);

		if (code == 0)
			continue;
		next = irt_put_key(irt_put_key(next, items[*number]), irt_key_integer(code - 1));
		n++;
	}
	pattern[0] = IRT_PATTERN_VERSION;
	pattern[1] = n;
	return next;
}

/* Decodes an answer. `number` is the expected item's on entry, and then its own. */
static inline IrtResponse
take_step(const IrtKey *items, const uint8_t **next, uint32_t *number)
{
	const uint64_t code = irt_take_varint(next);
	const uint32_t value = code & IRT_PARTIAL_KEY_FOLLOWS;

	*number += (uint32_t) irt_unzigzag(code >> IRT_PARTIAL_VALUE_BITS);
	return (IrtResponse){items[*number], value == IRT_PARTIAL_KEY_FOLLOWS ? irt_take_key(next)
																		  : irt_key_integer(value)};
}

/* The same as read_table() for steps. It fills the numbers too. */
static uint32_t
read_steps(IrtVocabulary *vocabulary, const uint8_t *partial, size_t size, size_t most)
{
	IrtResponse *const responses = vocabulary->responses;
	uint32_t *const numbers = vocabulary->numbers;
	const IrtKey *const items = vocabulary->items.keys;
	uint32_t n = 0, number = 0;

	for (const uint8_t *const end = partial + size; partial < end && n < most; n++, number++)
	{
		responses[n] = take_step(items, &partial, &number);
		numbers[n] = number;
	}
	return n;
}

const IrtResponse *
irt_partial_responses(IrtVocabulary *vocabulary, const uint8_t *partial, size_t size,
					  IrtPartialForm form, int *n_responses)
{
	/* One answer past the limit is enough to refuse them all. */
	const size_t most =
		IRT_MIN(form == IRT_PARTIAL_STEPS ? size : 8 * size / form, IRT_MAX_ITEMS) + 1;

	vocabulary->kept_size = 0;
	if (vocabulary->room < most)
	{
		vocabulary->responses = IRT_NEW_RAW(vocabulary->host, IrtResponse, 2 * most);
		vocabulary->numbers = IRT_NEW_RAW(vocabulary->host, uint32_t, 2 * most);
		vocabulary->room = 2 * most;
	}

	IrtResponse *const responses = vocabulary->responses;
	bool sorted;

	if (form != IRT_PARTIAL_STEPS)
	{
		const uint32_t n_items = (uint32_t) IRT_MIN(8 * size / form, vocabulary->items.n);

		sorted = n_items == vocabulary->items.n && have_ranks(vocabulary, n_items);
		*n_responses =
			(int) read_table(vocabulary, partial, form, n_items, sorted ? vocabulary->order : NULL);
	}
	else
	{
		const uint32_t n = read_steps(vocabulary, partial, size, most);

		sorted = n <= IRT_MAX_ITEMS && have_ranks(vocabulary, n) && sort_by_rank(vocabulary, n);
		*n_responses = (int) n;
	}
	return sorted || irt_responses_sort(vocabulary->host, responses, *n_responses) ? responses
																				   : NULL;
}

/* False if there is no room, or the item is there already. */
static bool
insert(IrtVocabulary *vocabulary, IrtResponse response)
{
	IrtResponse *const responses = vocabulary->responses;
	uint32_t low = 0, high = vocabulary->n_kept;

	if (high >= IRT_MIN(vocabulary->room, IRT_MAX_ITEMS))
		return false;
	while (low < high)
	{
		const uint32_t middle = (low + high) / 2;
		const int order = irt_key_compare(responses[middle].item, response.item);

		if (order == 0)
			return false;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	memmove(responses + low + 1, responses + low, (vocabulary->n_kept++ - low) * sizeof response);
	responses[low] = response;
	return true;
}

/* Whether the kept responses could be brought up to date. They borrow text from the kept copy. */
static bool
extend_kept(IrtVocabulary *vocabulary, const uint8_t *partial, size_t size)
{
	const size_t done = vocabulary->kept_size;

	if (done == 0 || size < done || size > vocabulary->kept_room ||
		memcmp(vocabulary->kept, partial, done) != 0)
		return false;

	const uint8_t *next = memcpy(vocabulary->kept + done, partial + done, size - done);

	for (uint32_t n = 0, number = vocabulary->kept_expected; next < vocabulary->kept + size;
		 n++, number++)
		if (n == MOST_INSERTIONS ||
			!insert(vocabulary, take_step(vocabulary->items.keys, &next, &number)))
			return false;
	return true;
}

const IrtResponse *
irt_partial_grown(IrtVocabulary *vocabulary, const uint8_t *partial, size_t size, uint32_t expected,
				  int *n_responses)
{
	if (!extend_kept(vocabulary, partial, size))
	{
		if (vocabulary->kept_room <= size)
			vocabulary->kept =
				IRT_NEW_RAW(vocabulary->host, uint8_t, vocabulary->kept_room = 2 * size + 1);
		if (!irt_partial_responses(vocabulary, memcpy(vocabulary->kept, partial, size), size,
								   IRT_PARTIAL_STEPS, n_responses))
			return NULL;
		vocabulary->n_kept = (uint32_t) *n_responses;
	}
	vocabulary->kept_size = size;
	vocabulary->kept_expected = expected;
	*n_responses = (int) vocabulary->n_kept;
	return vocabulary->responses;
}

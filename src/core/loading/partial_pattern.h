/*
 * Partial patterns, for a query that collects many persons' answers side by side.
 *
 * A partial pattern must be small, or the server spills the rows of the persons it has no room for.
 * So the partial patterns of one query share a vocabulary that numbers the items, and an answer is
 * one varint: the step from the partial pattern's previous item, and a small value or a sign that
 * the value's key follows. That is one byte when persons answer in much the same order, whatever
 * the item keys are.
 *
 * With few items and small values, a partial pattern is a table instead: two or four bits for each
 * item, which hold the value + 1. That stays small in any order of rows.
 */
#ifndef IRT_LOADING_PARTIAL_PATTERN_H
#define IRT_LOADING_PARTIAL_PATTERN_H

#include "core/base/limits.h"
#include "core/data/key_table.h"
#include "core/data/pattern.h"
#include "core/loading/sorter.h"

#define IRT_PARTIAL_VALUE_BITS 3
#define IRT_PARTIAL_KEY_FOLLOWS ((1U << IRT_PARTIAL_VALUE_BITS) - 1)
/* The most bytes of an answer's varint, and of a whole answer. */
#define IRT_PARTIAL_STEP_BYTES 6
#define IRT_PARTIAL_ANSWER_BYTES (IRT_PARTIAL_STEP_BYTES + IRT_VARINT_BYTES + IRT_MAX_KEY_BYTES)

/* The bits that a table has for each item. */
typedef enum IrtPartialForm
{
	IRT_PARTIAL_STEPS = 0,
	IRT_PARTIAL_NARROW = 2,
	IRT_PARTIAL_WIDE = 4
} IrtPartialForm;

/* Start from `{.host = host}`. Its memory belongs to the host, which takes its errors. */
typedef struct IrtVocabulary
{
	IrtHost *host;
	IrtKeyTable items;

	/* Working space for one partial pattern. */
	IrtResponse *responses;
	uint32_t *numbers;
	size_t room;

	/* The order of the items, which lets a partial pattern be sorted without comparing keys. */
	uint32_t n_ranked;
	uint32_t ranks_room;
	uint64_t n_compared; /* answers sorted the slow way since the ranks went out of date */
	uint32_t *ranks;
	uint32_t *order; /* numbers by rank */
	IrtResponse *by_rank;
	IrtSorter sorter;
	size_t pattern_room; /* for small answers to all the ranked items */

	/* A copy of the partial pattern that irt_partial_grown() last left in the working space. */
	uint8_t *kept;
	size_t kept_size; /* 0 if that has been used since */
	size_t kept_room;
	uint32_t kept_expected;
	uint32_t n_kept;
} IrtVocabulary;

static inline bool
irt_partial_holds_inline(IrtKey value)
{
	return !value.text && (uint64_t) value.number < IRT_PARTIAL_KEY_FOLLOWS;
}

/* The most bytes that an answer with this value takes. */
static inline size_t
irt_partial_room(IrtKey value)
{
	return IRT_PARTIAL_STEP_BYTES + (irt_partial_holds_inline(value) ? 0 : irt_key_room(value));
}

/* Encodes an answer to the item of this number, and returns its end. `expected` starts at 0. */
static inline __attribute__((always_inline)) uint8_t *
irt_partial_put(uint32_t *expected, uint8_t *next, uint32_t number, IrtKey value)
{
	const uint64_t step = irt_zigzag((int64_t) number - *expected) << IRT_PARTIAL_VALUE_BITS;

	*expected = number + 1;
	if (irt_partial_holds_inline(value))
		return irt_put_varint(next, step | (uint64_t) value.number);
	return irt_put_key(irt_put_varint(next, step | IRT_PARTIAL_KEY_FOLLOWS), value);
}

/* The value + 1, or 0. */
static inline uint32_t
irt_partial_table_get(const uint8_t *table, IrtPartialForm form, uint32_t number)
{
	return table[number * form / 8] >> number * form % 8 & ((1U << form) - 1);
}

static inline bool
irt_partial_table_holds(IrtPartialForm form, IrtKey value)
{
	return !value.text && (uint64_t) value.number < (1U << form) - 1;
}

/* False if a table of this size has no place for the answer, or the item has one already. */
static inline bool
irt_partial_table_put(uint8_t *table, size_t size, IrtPartialForm form, uint32_t number,
					  IrtKey value)
{
	if ((uint64_t) number * form >= 8 * size || !irt_partial_table_holds(form, value) ||
		irt_partial_table_get(table, form, number))
		return false;
	table[number * form / 8] |= (uint8_t) ((value.number + 1) << number * form % 8);
	return true;
}

/*
 * A partial pattern's responses in order of item, valid until the next call; NULL if
 * irt_responses_sort() refuses them.
 */
const IrtResponse *irt_partial_responses(IrtVocabulary *vocabulary, const uint8_t *partial,
										 size_t size, IrtPartialForm form, int *n_responses);

/* Whether a table of this size can go straight to a stored pattern, in `pattern_room` bytes. */
static inline bool
irt_partial_table_is_ready(const IrtVocabulary *vocabulary, size_t size, IrtPartialForm form)
{
	const uint32_t n = vocabulary->items.n;

	/* The count of answers then takes one byte. */
	return n > 0 && n == vocabulary->n_ranked && form != IRT_PARTIAL_STEPS &&
		   n * form <= 8 * size && n < 0x80;
}

/* Writes that pattern, and returns its end. */
uint8_t *irt_partial_table_store(const IrtVocabulary *vocabulary, const uint8_t *table,
								 IrtPartialForm form, uint8_t *pattern);

/*
 * The same as irt_partial_responses() for steps, with the `expected` that they end on. If they only
 * add a few answers to those of the last call, as in a growing window, nothing is sorted again.
 */
const IrtResponse *irt_partial_grown(IrtVocabulary *vocabulary, const uint8_t *partial, size_t size,
									 uint32_t expected, int *n_responses);

#endif

#include "core/chunks/sum.h"

#include <math.h>
#include <string.h>

#include "core/base/byte_order.h"

#define BIN_BITS 32
#define BIN_MASK ((UINT64_C(1) << BIN_BITS) - 1)
#define FRACTION_BITS 52
#define LOWEST_PLACE (-1074) /* of bin 0: the smallest double's */
#define HIGHEST_BIN 65

enum
{
	PLUS_INFINITY = HIGHEST_BIN + 1,
	MINUS_INFINITY,
	NOT_A_NUMBER
};

static int64_t
total_at(const IrtSum *sum, int depth)
{
	uint64_t little = 0;

	if (depth >= 0)
		memcpy(&little, sum->totals[depth], sizeof little);
	return (int64_t) irt_little_endian(little);
}

static void
set_total(IrtSum *sum, int depth, int64_t total)
{
	const uint64_t little = irt_little_endian((uint64_t) total);

	memcpy(sum->totals[depth], &little, sizeof little);
}

IrtSum
irt_sum_of(double term)
{
	if (!isfinite(term))
		return (IrtSum){.top = isnan(term) ? NOT_A_NUMBER
							   : term > 0  ? PLUS_INFINITY
										   : MINUS_INFINITY};

	const double size = fabs(term);
	uint64_t bits;

	memcpy(&bits, &size, sizeof bits);

	/* The term is a whole number of 53 bits, `place` places above the lowest. */
	const int exponent = (int) (bits >> FRACTION_BITS), place = exponent > 0 ? exponent - 1 : 0;
	const uint64_t whole = bits - ((uint64_t) place << FRACTION_BITS);
	IrtSum sum = {.top = (uint8_t) (whole ? (place + FRACTION_BITS) / BIN_BITS : 0)};

	for (int depth = 0; depth < IRT_SUM_BINS; depth++)
	{
		const int shift = (sum.top - depth) * BIN_BITS - place;
		const int64_t digit = (int64_t) ((shift >= 0          ? whole >> shift
										  : shift > -BIN_BITS ? whole << -shift
															  : 0) &
										 BIN_MASK);

		set_total(&sum, depth, term < 0 ? -digit : digit);
	}
	return sum;
}

IrtSum
irt_sum_plus(const IrtSum *a, const IrtSum *b)
{
	IrtSum sum = {.top = a->top > b->top ? a->top : b->top};

	if (a->top > HIGHEST_BIN && b->top > HIGHEST_BIN && a->top != b->top)
		sum.top = NOT_A_NUMBER;
	for (int depth = 0; sum.top <= HIGHEST_BIN && depth < IRT_SUM_BINS; depth++)
		set_total(&sum, depth,
				  total_at(a, depth - (sum.top - a->top)) +
					  total_at(b, depth - (sum.top - b->top)));
	return sum;
}

double
irt_sum_value(const IrtSum *sum)
{
	__int128 whole = 0;

	if (sum->top > HIGHEST_BIN)
		return sum->top == NOT_A_NUMBER ? NAN : sum->top == PLUS_INFINITY ? INFINITY : -INFINITY;
	for (int depth = 0; depth < IRT_SUM_BINS; depth++)
		whole = whole * ((__int128) 1 << BIN_BITS) + total_at(sum, depth);
	return ldexp((double) whole, (sum->top - (IRT_SUM_BINS - 1)) * BIN_BITS + LOWEST_PLACE);
}

bool
irt_sum_is_valid(const IrtSum *sum, int64_t n_terms)
{
	const int64_t most = sum->top > HIGHEST_BIN ? 0 : n_terms * (int64_t) BIN_MASK;

	for (int depth = 0; depth < IRT_SUM_BINS; depth++)
		if (total_at(sum, depth) > most || total_at(sum, depth) < -most)
			return false;
	return sum->top <= NOT_A_NUMBER;
}

#include "core/base/key.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/byte_order.h"
#include "core/base/sort.h"

#define MAX_DIGITS 18

IrtKey
irt_key_from_text(const char *text, size_t length)
{
	const IrtKey as_text = {.text = text, .number = (int64_t) length};
	const size_t sign = length > 0 && text[0] == '-';
	int64_t number = 0;

	if (length == sign || length - sign > MAX_DIGITS || (text[sign] == '0' && length > 1))
		return as_text;
	for (size_t i = sign; i < length; i++)
	{
		if (text[i] < '0' || text[i] > '9')
			return as_text;
		number = number * 10 + (text[i] - '0');
	}
	return irt_key_integer(sign ? -number : number);
}

double
irt_key_distance(IrtKey from, IrtKey to)
{
	return irt_key_is_fraction(from) || irt_key_is_fraction(to)
			   ? irt_key_value(to) - irt_key_value(from)
			   : (double) (to.number - from.number);
}

bool
irt_key_from_number(double number, IrtKey *key)
{
	const double quarters = number * IRT_QUARTERS;

	if (fabs(number) < (double) IRT_KEY_INTEGER_LIMIT && number == (double) (int64_t) number)
		*key = irt_key_integer((int64_t) number);
	else if (fabs(quarters) < IRT_MOST_QUARTERS && quarters == (double) (int64_t) quarters)
		*key = (IrtKey){.number = IRT_FRACTION_ZERO + (int64_t) quarters};
	else
		return false;
	return true;
}

IrtKey
irt_key_as_fraction(IrtKey key)
{
	static const char *const decimals[IRT_QUARTERS] = {NULL, ".25", ".5", ".75"};
	const char *point = key.text ? memchr(key.text, '.', (size_t) key.number) : NULL;

	if (!point)
		return key;

	const bool negative = key.text[0] == '-';
	const size_t n_whole = (size_t) (point - key.text) - negative;
	const IrtKey whole =
		n_whole > 0 ? irt_key_from_text(point - n_whole, n_whole) : irt_key_integer(0);
	IrtKey rest = {point, key.text + key.number - point};

	while (point[rest.number - 1] == '0')
		rest.number--;
	if (whole.text || whole.number < 0 || whole.number >= IRT_MOST_QUARTERS / IRT_QUARTERS)
		return key;
	for (int q = 1; q < IRT_QUARTERS; q++)
		if (irt_key_equal(rest, (IrtKey){decimals[q], (int64_t) strlen(decimals[q])}))
			return (IrtKey){.number = IRT_FRACTION_ZERO +
									  (negative ? -1 : 1) * (whole.number * IRT_QUARTERS + q)};
	return key;
}

/* Eight hexadecimal digits at once: each half byte is spread to a byte of its own. */
static inline void
put_hexadecimal(const uint8_t bytes[4], char digits[8])
{
	const uint64_t ones = UINT64_C(0x0101010101010101);
	uint64_t x = bytes[0] | (uint64_t) bytes[1] << 16 | (uint64_t) bytes[2] << 32 |
				 (uint64_t) bytes[3] << 48;

	x = (x >> 4 | x << 8) & 15 * ones;
	x = irt_little_endian(x + '0' * ones + ('a' - '0' - 10) * ((x + 6 * ones) >> 4 & ones));
	memcpy(digits, &x, sizeof x);
}

IrtKey
irt_key_from_uuid(const uint8_t bytes[IRT_UUID_BYTES], char text[IRT_UUID_LENGTH])
{
	char middle[16];

	put_hexadecimal(bytes, text);
	put_hexadecimal(bytes + 4, middle);
	put_hexadecimal(bytes + 8, middle + 8);
	put_hexadecimal(bytes + 12, text + 28);
	for (size_t i = 0; i < 4; i++)
	{
		text[8 + 5 * i] = '-';
		memcpy(text + 9 + 5 * i, middle + 4 * i, 4);
	}
	return (IrtKey){.text = text, .number = IRT_UUID_LENGTH};
}

int
irt_key_find(const IrtKey *sorted, int n, IrtKey key)
{
	const IrtKey *found =
		n > 0 ? bsearch(&key, sorted, (size_t) n, sizeof(IrtKey), irt_by_first_key) : NULL;

	return found ? (int) (found - sorted) : -1;
}

int
irt_keys_sort_unique(IrtKey *keys, int n)
{
	int kept = 0;

	qsort(keys, (size_t) n, sizeof(IrtKey), irt_by_first_key);
	for (int i = 0; i < n; i++)
		if (kept == 0 || irt_key_compare(keys[kept - 1], keys[i]) != 0)
			keys[kept++] = keys[i];
	return kept;
}

int
irt_key_spell(IrtKey key, char digits[IRT_NUMBER_BYTES])
{
	return irt_key_is_fraction(key) ? snprintf(digits, IRT_NUMBER_BYTES, "%.9g", irt_key_value(key))
									: snprintf(digits, IRT_NUMBER_BYTES, "%" PRId64, key.number);
}

const char *
irt_key_text(IrtHost *host, IrtKey key)
{
	char digits[IRT_NUMBER_BYTES];

	if (!key.text)
		key = (IrtKey){digits, irt_key_spell(key, digits)};
	return irt_format(host, "%.*s", (int) key.number, key.text);
}

uint64_t
irt_hash_bytes(const void *bytes, size_t length)
{
	const uint8_t *next = bytes;
	uint64_t hash = irt_mix(length);
	uint64_t word = 0;

	for (; length >= sizeof word; length -= sizeof word, next += sizeof word)
	{
		memcpy(&word, next, sizeof word);
		hash = irt_mix(hash ^ irt_little_endian(word));
	}
	for (word = 0; length > 0; length--)
		word = word << 8 | next[length - 1];
	return irt_mix(hash ^ word);
}

/*
 * A key names an item, a group, a factor or a response category: an integer or UTF-8 text.
 *
 * Text that spells an integer the way the integer prints ("7", but not "07") is that integer, so
 * item 7 and item '7' are one key. Integers sort first, by value; text follows, by its bytes.
 * A response may also be a fraction, in half or quarter points, which sorts among the integers.
 * A key borrows its text.
 */
#ifndef IRT_BASE_KEY_H
#define IRT_BASE_KEY_H

#include <string.h>

#include "core/base/host.h"

/* Integers of up to 18 digits are held as integers; longer ones as text. */
#define IRT_KEY_INTEGER_LIMIT INT64_C(1000000000000000000)

typedef struct IrtKey
{
	const char *text; /* not terminated; NULL for a number */
	int64_t number;   /* the integer, the fraction's mark, or the length of the text */
} IrtKey;

typedef struct IrtKeyList
{
	int n;
	const IrtKey *keys;
} IrtKeyList;

/* The integer must be inside IRT_KEY_INTEGER_LIMIT. */
static inline IrtKey
irt_key_integer(int64_t number)
{
	return (IrtKey){.number = number};
}

/*
 * A fraction is marked by this plus its number of quarters, which lies beyond every integer.
 * Quarters are exact in floating point, and so are their sums.
 */
#define IRT_FRACTION_ZERO (2 * IRT_KEY_INTEGER_LIMIT)
#define IRT_QUARTERS 4
#define IRT_MOST_QUARTERS INT64_C(4000000)

static inline bool
irt_key_is_fraction(IrtKey key)
{
	return key.number > IRT_FRACTION_ZERO - IRT_MOST_QUARTERS &&
		   key.number < IRT_FRACTION_ZERO + IRT_MOST_QUARTERS;
}

/* Of a key that is not text. */
static inline double
irt_key_value(IrtKey key)
{
	return irt_key_is_fraction(key) ? (double) (key.number - IRT_FRACTION_ZERO) / IRT_QUARTERS
									: (double) key.number;
}

/* How far one such key lies above another. It is exact for neighbours, however large they are. */
double irt_key_distance(IrtKey from, IrtKey to);

/* An integer or a fraction. False for any other number. */
bool irt_key_from_number(double number, IrtKey *key);

/* The fraction that a label such as "0.50" spells, or else the key itself. */
IrtKey irt_key_as_fraction(IrtKey key);

IrtKey irt_key_from_text(const char *text, size_t length);

#define IRT_UUID_BYTES 16
#define IRT_UUID_LENGTH 36

/* A uuid is the same key as its usual text, which this writes and borrows. */
IrtKey irt_key_from_uuid(const uint8_t bytes[IRT_UUID_BYTES], char text[IRT_UUID_LENGTH]);

static inline uint64_t
irt_load(const char *bytes, size_t size)
{
	uint64_t word = 0;

	memcpy(&word, bytes, size);
	return word;
}

/* Most keys are short enough for two loads that overlap, which cost less than a call. */
static inline __attribute__((always_inline)) bool
irt_key_equal(IrtKey a, IrtKey b)
{
	if (a.number != b.number || !a.text || !b.text)
		return a.number == b.number && a.text == b.text;

	const char *x = a.text, *y = b.text;
	const size_t n = (size_t) a.number;

	if (n > 16)
		return memcmp(x, y, n) == 0;
	if (n >= 8)
		return !((irt_load(x, 8) ^ irt_load(y, 8)) |
				 (irt_load(x + n - 8, 8) ^ irt_load(y + n - 8, 8)));
	if (n >= 4)
		return !((irt_load(x, 4) ^ irt_load(y, 4)) |
				 (irt_load(x + n - 4, 4) ^ irt_load(y + n - 4, 4)));
	return n == 0 || !((x[0] ^ y[0]) | (x[n / 2] ^ y[n / 2]) | (x[n - 1] ^ y[n - 1]));
}

static inline int
irt_key_compare(IrtKey a, IrtKey b)
{
	if (!a.text != !b.text)
		return a.text ? 1 : -1;
	if (irt_key_is_fraction(a) != irt_key_is_fraction(b))
		return irt_key_value(a) < irt_key_value(b) ? -1 : 1;

	const int order =
		a.text && b.text ? memcmp(a.text, b.text, (size_t) IRT_MIN(a.number, b.number)) : 0;

	return order ? order : (a.number > b.number) - (a.number < b.number);
}

/* The position of a key in a sorted array, or -1. */
int irt_key_find(const IrtKey *sorted, int n, IrtKey key);

/* Sorts keys, drops repeats, and returns how many are left. */
int irt_keys_sort_unique(IrtKey *keys, int n);

/* Spells a key that is not text, and returns the length. */
#define IRT_NUMBER_BYTES 24
int irt_key_spell(IrtKey key, char digits[IRT_NUMBER_BYTES]);

/* The key as a terminated string in host memory. */
const char *irt_key_text(IrtHost *host, IrtKey key);

/* Scrambles 64 bits. Stored values depend on this and on irt_key_hash(): neither may change. */
static inline uint64_t
irt_mix(uint64_t x)
{
	/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
	x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
	return x ^ (x >> 31);
}

uint64_t irt_hash_bytes(const void *bytes, size_t length);

static inline uint64_t
irt_key_hash(IrtKey key)
{
	return key.text ? irt_hash_bytes(key.text, (size_t) key.number)
					: irt_mix((uint64_t) key.number + UINT64_C(0x9e3779b97f4a7c15));
}

/* A quicker hash for tables in memory. It is never stored. */
static inline uint64_t
irt_key_quick_hash(IrtKey key)
{
	const char *x = key.text;
	const size_t n = (size_t) key.number;
	uint64_t hash = n;

	if (!x || n == 0)
		return irt_mix(hash);
	if (n < 4)
		return irt_mix(irt_load(x, 1) | irt_load(x + n / 2, 1) << 8 | irt_load(x + n - 1, 1) << 16);
	if (n < 8)
		return irt_mix(hash + (irt_load(x, 4) | irt_load(x + n - 4, 4) << 32));
	for (size_t i = 0; i + 8 < n; i += 8)
	{
		hash = (hash ^ irt_load(x + i, 8)) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return irt_mix(hash ^ irt_load(x + n - 8, 8));
}

#endif

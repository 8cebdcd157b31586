/* Stored numbers are little-endian on every machine. */
#ifndef IRT_BASE_BYTE_ORDER_H
#define IRT_BASE_BYTE_ORDER_H

#include <stdint.h>

/* From the machine's order to the stored one, or back. */
static inline uint64_t
irt_little_endian(uint64_t word)
{
	return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

#endif

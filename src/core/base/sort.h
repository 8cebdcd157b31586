/* The orders that many arrays are sorted in. */
#ifndef IRT_BASE_SORT_H
#define IRT_BASE_SORT_H

#include <stdlib.h>

#include "core/base/key.h"

/* For qsort() and bsearch(): compares two keys, or structures whose first member is a key. */
static inline int
irt_by_first_key(const void *a, const void *b)
{
	return irt_key_compare(*(const IrtKey *) a, *(const IrtKey *) b);
}

static inline int
irt_ascending_doubles(const void *a, const void *b)
{
	const double x = *(const double *) a, y = *(const double *) b;

	return (x > y) - (x < y);
}

#endif

/*
 * The products of some rows with each other, added to the lower triangle of a matrix. BLAS has this
 * as syrk, but may not be called on threads, first copies the rows, and takes narrow vectors on a
 * processor that is newer than itself. Nothing here allocates.
 */
#ifndef IRT_BASE_GRAM_H
#define IRT_BASE_GRAM_H

#include <stdbool.h>
#include <stddef.h>

/* So many rows past the last are read, and must be finite. */
#define IRT_GRAM_SPARE_ROWS 5

typedef struct IrtGramRows
{
	int n;
	const void *values; /* aligned */
	const void *others; /* the same; or other rows, if the products with those are symmetric */
	bool single;        /* whether they are floats, and not doubles */
	size_t length;      /* of a row, in bytes: a multiple of the widest vector, as is the next */
	size_t stride;
	const double *units; /* by row: what its values are to be multiplied by. Or NULL */
} IrtGramRows;

void irt_add_gram(double *matrix, double scale, const IrtGramRows *rows);

#endif

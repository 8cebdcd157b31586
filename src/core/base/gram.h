/*
 * The products of some rows with each other, added to the lower triangle of a matrix. BLAS has this
 * as syrk, but may not be called on threads, and first copies the rows. Nothing here allocates.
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
	const void *values;  /* aligned */
	bool single;         /* whether they are floats, and not doubles */
	size_t length;       /* of a row, in bytes: a multiple of the widest vector */
	size_t stride;       /* the same */
	const double *units; /* by row: what its values are to be multiplied by */
} IrtGramRows;

void irt_add_gram(double *matrix, double scale, const IrtGramRows *rows);

#endif

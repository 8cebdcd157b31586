/*
 * Adds up the outer products of persons' vectors into the lower triangle of a matrix. Nearly full
 * vectors wait to go in together; sparse ones go in value by value. It belongs to the host, and
 * only making it needs the main thread.
 */
#ifndef IRT_INFORMATION_OUTER_SUM_H
#define IRT_INFORMATION_OUTER_SUM_H

#include "core/base/vector.h"
#include "core/model/parameter_map.h"

/* Up to IRT_LANES sparse vectors over the free parameters, with the same indexes. */
typedef struct IrtSparseLanes
{
	int n;
	int *indexes;
	IrtLanes *values;
	int *places; /* by free parameter: its place above + 1, or 0 */
} IrtSparseLanes;

IrtSparseLanes irt_sparse_lanes_new(IrtHost *host, int n_free);
void irt_sparse_lanes_clear(IrtSparseLanes *vectors);

/* Adds values for a full parameter, by the chain rule. */
IRT_INLINE void
irt_sparse_lanes_add(IrtSparseLanes *vectors, const IrtMapRow *row, const IrtLanes *values)
{
	const IrtMapRow terms = *row;

	for (int t = 0; t < terms.n; t++)
	{
		const int index = terms.free[t], place = vectors->places[index];
		const IrtLanes weighted = *values * terms.weight[t];

		if (place)
			vectors->values[place - 1] += weighted;
		else
		{
			vectors->indexes[vectors->n] = index;
			vectors->values[vectors->n] = weighted;
			vectors->places[index] = ++vectors->n;
		}
	}
}

typedef struct IrtOuterSum
{
	double *matrix;
	int size;
	double sign;
	bool single; /* whether the waiting vectors are multiplied in single precision */
	int most_waiting;
	int n_waiting;
	double *waiting; /* a row for each index, with its value in each vector; else 0 */
	size_t most_sparse;
	size_t n_sparse;
	double *sparse;  /* the sparse vectors that wait */
	double *scratch; /* as is the next */
	int *order;
} IrtOuterSum;

/* A `rough` sum need be good to only seven digits. */
IrtOuterSum irt_outer_sum_new(IrtHost *host, double *matrix, int size, double sign, bool rough);

/* About how many nanoseconds one vector with n values takes. */
double irt_outer_sum_cost(int size, double n);

/* Adds sign * weight * v v' for the vectors v in lanes `first` (0 or 1) up to `end`. */
void irt_outer_sum_add(IrtOuterSum *sum, const IrtSparseLanes *vectors, int first, int end,
					   double weight);

void irt_outer_sum_flush(IrtOuterSum *sum);

#endif

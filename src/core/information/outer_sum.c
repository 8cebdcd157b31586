#include "core/information/outer_sum.h"

#include <float.h>
#include <math.h>

#include "core/base/linalg.h"

#define ROWS_PER_UPDATE 256

/*
 * A rough sum of such a size is updated in single precision, which is twice as quick. Its rounding,
 * 1e-7, is far less than what a posterior's terms leave out at that size. Above the
 * range, memory is dearer than time.
 */
#define LEAST_FLOAT_SIZE 64
#define MOST_FLOAT_SIZE 4096

/* How many multiplications BLAS does in the time of one scattered update. */
#define BLAS_ADVANTAGE 25

/* A large matrix is not in the cache, so a scattered update asks for later rows early. */
#define ROWS_AHEAD 2

IrtSparseLanes
irt_sparse_lanes_new(IrtHost *host, int n_free)
{
	return (IrtSparseLanes){.indexes = IRT_NEW_RAW(host, int, n_free),
							.values = IRT_NEW_RAW(host, IrtLanes, n_free),
							.places = IRT_NEW(host, int, n_free)};
}

void
irt_sparse_lanes_clear(IrtSparseLanes *vectors)
{
	for (int i = vectors->n; i-- > 0;)
		vectors->places[vectors->indexes[i]] = 0;
	vectors->n = 0;
}

IrtOuterSum
irt_outer_sum_new(IrtHost *host, double *matrix, int size, double sign, bool rough)
{
	const size_t n = matrix ? (size_t) size : 0;
	IrtOuterSum sum = {.matrix = matrix,
					   .size = size,
					   .sign = sign,
					   .scratch = IRT_NEW_RAW(host, IrtLanes, 2 * irt_pad((int) n)),
					   .rows = IRT_NEW(host, double, n *ROWS_PER_UPDATE)};

	if (rough && n >= LEAST_FLOAT_SIZE && n <= MOST_FLOAT_SIZE)
		sum.floats = IRT_NEW(host, float, n *(n + ROWS_PER_UPDATE));
	return sum;
}

/* Each column is taken in units of its largest value, so that floats have the range for it. */
IRT_VECTORIZED static void
update_in_floats(const IrtOuterSum *sum)
{
	const size_t n = (size_t) sum->size, n_rows = (size_t) sum->n_rows;
	const double *rows = sum->rows;
	double *units = memset(sum->scratch, 0, n * sizeof(double)), *scales = units + n;
	float *products = sum->floats, *scaled = products + n * n;

	for (size_t r = 0; r < n_rows; r++)
	{
		IRT_SIMD
		for (size_t j = 0; j < n; j++)
			units[j] = IRT_MAX(units[j], fabs(rows[r * n + j]));
	}
	for (size_t j = 0; j < n; j++)
		scales[j] = 1 / IRT_MAX(units[j], DBL_MIN);
	for (size_t r = 0; r < n_rows; r++)
	{
		IRT_SIMD
		for (size_t j = 0; j < n; j++)
			scaled[r * n + j] = (float) (rows[r * n + j] * scales[j]);
	}
	irt_add_float_outer_products(products, sum->size, scaled, sum->n_rows);
	for (size_t i = 0; i < n; i++)
	{
		const double unit = sum->sign * units[i];
		double *row = sum->matrix + i * n;

		IRT_SIMD
		for (size_t j = 0; j <= i; j++)
		{
			row[j] += unit * units[j] * products[i * n + j];
			products[i * n + j] = 0;
		}
	}
}

void
irt_outer_sum_flush(IrtOuterSum *sum)
{
	if (sum->n_rows == 0)
		return;
	if (sum->floats)
		update_in_floats(sum);
	else
		irt_add_outer_products(sum->matrix, sum->size, sum->sign, sum->rows, sum->n_rows);
	memset(sum->rows, 0, sizeof(double) * sum->n_rows * sum->size);
	sum->n_rows = 0;
}

/* Lays a lane out as a row, so that one vector's products with all the others are vectors too. */
IRT_VECTORIZED static void
scatter(IrtOuterSum *sum, const IrtSparseLanes *vectors, int first, int end, double weight)
{
	const size_t n = (size_t) vectors->n, n_tiles = (size_t) irt_pad(vectors->n) / IRT_LANES;
	const size_t size = (size_t) sum->size;
	const int *indexes = vectors->indexes;
	IrtLanes *products = sum->scratch + IRT_LANES * n_tiles;
	int highest = -1;

	for (int lane = first; lane < end; lane++)
		for (size_t j = 0; j < n_tiles * IRT_LANES; j++)
			((double *) (sum->scratch + lane * n_tiles))[j] = j < n ? vectors->values[j][lane] : 0;
	for (size_t i = 0; i < n; i++)
	{
		const IrtLanes left = vectors->values[i] * (sum->sign * weight);
		const size_t a = (size_t) indexes[i];

		for (size_t t = 0; t <= i / IRT_LANES; t++)
		{
			IrtLanes total = {0};

			for (int lane = first; lane < end; lane++)
				total += left[lane] * sum->scratch[lane * n_tiles + t];
			products[t] = total;
		}
		/* Indexes mostly ascend, and then these all lie in one row of the lower triangle. */
		if (indexes[i] > highest)
		{
			double *row = sum->matrix + a * size;
			const double *ahead = sum->matrix + indexes[IRT_MIN(i + ROWS_AHEAD, n - 1)] * size;

			for (size_t j = 0; j <= i; j++)
			{
				const int column = indexes[j];

				__builtin_prefetch(ahead + column);
				row[column] += ((const double *) products)[j];
			}
		}
		else
			for (size_t j = 0; j <= i; j++)
				sum->matrix[IRT_MAX(a, (size_t) indexes[j]) * size +
							IRT_MIN(a, (size_t) indexes[j])] += ((const double *) products)[j];
		highest = IRT_MAX(highest, indexes[i]);
	}
}

void
irt_outer_sum_add(IrtOuterSum *sum, const IrtSparseLanes *vectors, int first, int end,
				  double weight)
{
	const double root = sqrt(weight);
	const int n = vectors->n, *indexes = vectors->indexes;
	const IrtLanes *values = vectors->values;

	if ((double) BLAS_ADVANTAGE * n * n < (double) sum->size * sum->size * (end - first))
	{
		scatter(sum, vectors, first, end, weight);
		return;
	}
	for (int lane = first; lane < end; lane++)
	{
		double *row = sum->rows + (size_t) sum->n_rows * sum->size;

#pragma GCC unroll 4
		for (int i = 0; i < n; i++)
			row[indexes[i]] = root * values[i][lane];
		if (++sum->n_rows == ROWS_PER_UPDATE)
			irt_outer_sum_flush(sum);
	}
}

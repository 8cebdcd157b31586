#include "core/information/outer_sum.h"

#include <float.h>
#include <math.h>

#include "core/base/gram.h"

/*
 * From this size a rough sum is made in single precision, which is twice as quick. Its rounding,
 * 1e-7, is far less than what a posterior's terms leave out at that size.
 */
#define LEAST_FLOAT_SIZE 64

/* Of each index's waiting values, as they are multiplied. */
#define WAITING_BYTES 2048

/* Nanoseconds for each pair of values: in a waiting vector, and in up to IRT_LANES sparse ones. */
#define WAITING_COST 0.015
#define SCATTERED_COST 0.8

/* Half the lanes are stored at once. */
#define HALF (IRT_LANES / 2)
typedef double Half __attribute__((vector_size(HALF * sizeof(double)), aligned(8), may_alias));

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

/* The extra lanes take a store that passes the end, and keep rows in different sets of the cache.
 */
static size_t
stride_of(const IrtOuterSum *sum)
{
	return (size_t) sum->most_waiting + IRT_LANES;
}

IrtOuterSum
irt_outer_sum_new(IrtHost *host, double *matrix, int size, double sign, bool rough)
{
	IrtOuterSum sum = {
		.matrix = matrix, .size = size, .sign = sign, .single = rough && size >= LEAST_FLOAT_SIZE};

	if (!matrix)
		return sum;
	sum.most_waiting = WAITING_BYTES / (int) (sum.single ? sizeof(float) : sizeof(double));
	sum.waiting = IRT_NEW(host, double, ((size_t) size + IRT_GRAM_SPARE_ROWS) * stride_of(&sum));
	sum.scratch = IRT_NEW_RAW(host, IrtLanes, 2 * irt_pad(size));
	return sum;
}

double
irt_outer_sum_cost(int size, double n)
{
	return fmin(WAITING_COST * size * size / 2 + size / 4.0, SCATTERED_COST * n * n / IRT_LANES) +
		   n / 4;
}

/* In place, and in units of the largest value, so that floats have the range. Returns the unit. */
IRT_INLINE double
to_floats(double *row, size_t n)
{
	typedef float Floats __attribute__((vector_size(IRT_LANES * sizeof(float)), may_alias));
	const size_t n_tiles = n / IRT_LANES;
	double unit = DBL_MIN;

#pragma omp simd reduction(max : unit) simdlen(8)
	for (size_t m = 0; m < n; m++)
		unit = IRT_MAX(unit, fabs(row[m]));

	const double scale = 1 / unit;

	for (size_t t = 0; t < n_tiles; t++)
		((Floats *) row)[t] = __builtin_convertvector(((IrtLanes *) row)[t] * scale, Floats);
	return unit;
}

IRT_VECTORIZED void
irt_outer_sum_flush(IrtOuterSum *sum)
{
	const size_t n = (size_t) irt_pad((sum->n_waiting + 1) / 2) * 2, stride = stride_of(sum);
	double *units = (double *) sum->scratch;

	if (n == 0)
		return;
	for (size_t i = 0; i < (size_t) sum->size; i++)
		units[i] = sum->single ? to_floats(sum->waiting + i * stride, n) : 1;
	irt_add_gram(sum->matrix, sum->sign,
				 &(IrtGramRows){.n = sum->size,
								.values = sum->waiting,
								.single = sum->single,
								.length = n * (sum->single ? sizeof(float) : sizeof(double)),
								.stride = stride * sizeof(double),
								.units = units});
	for (size_t i = 0; i < (size_t) sum->size; i++)
		memset(sum->waiting + i * stride, 0, n * sizeof(double));
	sum->n_waiting = 0;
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

IRT_VECTORIZED void
irt_outer_sum_add(IrtOuterSum *sum, const IrtSparseLanes *vectors, int first, int end,
				  double weight)
{
	const double root = sqrt(weight);
	const size_t stride = stride_of(sum);
	const int n = vectors->n, *indexes = vectors->indexes;

	if (SCATTERED_COST * n * n < WAITING_COST * sum->size * sum->size * (end - first))
	{
		scatter(sum, vectors, first, end, weight);
		return;
	}
	if (sum->n_waiting + end - first > sum->most_waiting)
		irt_outer_sum_flush(sum);
	for (int lane = first; lane < end; lane += HALF)
	{
		const int from = IRT_MIN(lane, HALF); /* a lane may be stored twice */
		const double *values = (const double *) vectors->values + from;
		const Half roots = {root, from + 1 < end ? root : 0, from + 2 < end ? root : 0,
							from + 3 < end ? root : 0};
		double *out = sum->waiting + sum->n_waiting + (from - first);

#pragma GCC unroll 4
		for (size_t i = 0; i < (size_t) n; i++)
			*(Half *) (out + indexes[i] * stride) =
				roots * *(const Half *) (values + i * IRT_LANES);
	}
	sum->n_waiting += end - first;
}

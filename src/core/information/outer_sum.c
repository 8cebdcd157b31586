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

typedef double Pair __attribute__((vector_size(2 * sizeof(double)), aligned(8), may_alias));

/*
 * A large matrix is not in the cache. So sparse vectors wait too, up to so many bytes of them, and
 * then go in for one band of its rows at a time.
 */
#define MOST_SPARSE_BYTES 4e6
#define BAND_BYTES 4e5
#define MOST_BANDS 16

/*
 * Sparse vectors with the same indexes. An item's parameters are neighbours, so indexes are taken
 * in pairs, with values of 0 where one has no next. The first index of each pair follows this, and
 * then each pair's values in all the vectors.
 */
typedef struct Sparse
{
	_Alignas(sizeof(Pair)) int n_pairs;
	int n_vectors; /* 2, 4 or IRT_LANES */
	int next;      /* the first pair whose rows of the matrix are still to do */
} Sparse;

/* In pairs of doubles, all told. */
IRT_INLINE size_t
sparse_size(int n_pairs, int n_vectors)
{
	return 1 + ((size_t) n_pairs + 3) / 4 + (size_t) n_vectors * n_pairs;
}

static double
triangle_bytes(int size)
{
	return sizeof(double) * (size / 2.0) * size;
}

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
	sum.most_sparse = sparse_size(size, IRT_LANES) +
					  (size_t) fmin(triangle_bytes(size), MOST_SPARSE_BYTES) / sizeof(Pair);
	sum.sparse = IRT_NEW_RAW(host, double, 2 * sum.most_sparse);
	sum.scratch = IRT_NEW(host, double, size + 1);
	sum.order = IRT_NEW_RAW(host, int, size);
	return sum;
}

double
irt_outer_sum_cost(int size, double n)
{
	return fmin(WAITING_COST * size * size / 2 + size / 4.0, SCATTERED_COST * n * n / IRT_LANES) +
		   n / 4;
}

/* In place, and in units of the total magnitude, so that floats have the range. Returns the unit.
 */
IRT_INLINE double
to_floats(double *row, size_t n)
{
	typedef int64_t Bits __attribute__((vector_size(sizeof(IrtLanes)), may_alias));
	typedef float Floats __attribute__((vector_size(IRT_LANES * sizeof(float)), may_alias));
	const size_t n_tiles = n / IRT_LANES;
	const Bits *bits = (const Bits *) row;
	IrtLanes sums = {0};

	for (size_t t = 0; t < n_tiles; t += 2)
		sums += (IrtLanes) (bits[t] & INT64_MAX) + (IrtLanes) (bits[t + 1] & INT64_MAX);

	const double unit = irt_lanes_sum(&sums) + DBL_MIN;
	const double scale = 1 / unit;

	for (size_t t = 0; t < n_tiles; t++)
		((Floats *) row)[t] = __builtin_convertvector(((IrtLanes *) row)[t] * scale, Floats);
	return unit;
}

IRT_VECTORIZED static void
flush_waiting(IrtOuterSum *sum)
{
	const size_t n = (size_t) irt_pad((sum->n_waiting + 1) / 2) * 2, stride = stride_of(sum);
	double *units = sum->scratch;

	if (n == 0)
		return;
	for (size_t i = 0; sum->single && i < (size_t) sum->size; i++)
		units[i] = to_floats(sum->waiting + i * stride, n);
	irt_add_gram(sum->matrix, sum->sign,
				 &(IrtGramRows){.n = sum->size,
								.values = sum->waiting,
								.others = sum->waiting,
								.single = sum->single,
								.length = n * (sum->single ? sizeof(float) : sizeof(double)),
								.stride = stride * sizeof(double),
								.units = sum->single ? units : NULL});
	for (size_t i = 0; i < (size_t) sum->size; i++)
		memset(sum->waiting + i * stride, 0, n * sizeof(double));
	sum->n_waiting = 0;
}

/* Adds the products that belong to the matrix's rows before `end`, two rows by two columns at once.
 */
IRT_INLINE void
scatter(const IrtOuterSum *sum, Sparse *sparse, int end, const int n_vectors)
{
	const size_t size = (size_t) sum->size;
	const int n_pairs = sparse->n_pairs, *indexes = (const int *) (sparse + 1);
	const Pair *values = (const Pair *) sparse + sparse_size(n_pairs, 0);
	const double sign = sum->sign;
	int i = sparse->next;

	for (; i < n_pairs && indexes[i] < end; i++)
	{
		const size_t a = (size_t) indexes[i];
		double *upper = sum->matrix + a * size, *lower;
		const Pair *right = values;
		Half left[IRT_LANES], block;
		bool both = false;

#pragma GCC unroll 8
		for (int v = 0; v < n_vectors; v++)
		{
			const Pair own = values[i * n_vectors + v];

			left[v] = sign * (Half){own[0], own[0], own[1], own[1]};
			both |= own[1] != 0;
		}
		lower = both ? upper + size : sum->scratch;
		for (int j = 0;; j++, right += n_vectors)
		{
			block = left[0] * (Half){right[0][0], right[0][1], right[0][0], right[0][1]};
#pragma GCC unroll 8
			for (int v = 1; v < n_vectors; v++)
				block += left[v] * (Half){right[v][0], right[v][1], right[v][0], right[v][1]};
			*(Pair *) (lower + indexes[j]) += (Pair){block[2], block[3]};
			if (j == i)
				break;
			*(Pair *) (upper + indexes[j]) += (Pair){block[0], block[1]};
		}
		upper[a] += block[0];
	}
	sparse->next = i;
}

IRT_VECTORIZED static void
flush_sparse(IrtOuterSum *sum)
{
	const int n_bands = (int) fmin(ceil(triangle_bytes(sum->size) / BAND_BYTES), MOST_BANDS);

	for (int band = 1; band <= n_bands; band++)
	{
		const int end = (int) (sum->size * sqrt((double) band / n_bands));

		for (size_t at = 0; at < sum->n_sparse;)
		{
			Sparse *sparse = (Sparse *) ((Pair *) sum->sparse + at);

			const size_t size = sparse_size(sparse->n_pairs, sparse->n_vectors);

			at += size;
			/* Later ones are about as large, and as far along. */
			for (size_t k = 0; k < sparse_size(sparse->next + 2, sparse->n_vectors) + 4; k += 4)
				__builtin_prefetch((Pair *) sum->sparse +
								   IRT_MIN(at + 2 * size + k, sum->n_sparse));
			if (sparse->n_vectors == 2)
				scatter(sum, sparse, end, 2);
			else if (sparse->n_vectors == 4)
				scatter(sum, sparse, end, 4);
			else
				scatter(sum, sparse, end, IRT_LANES);
		}
	}
	sum->n_sparse = 0;
}

void
irt_outer_sum_flush(IrtOuterSum *sum)
{
	flush_waiting(sum);
	flush_sparse(sum);
}

IRT_INLINE void
add_sparse(IrtOuterSum *sum, const IrtSparseLanes *vectors, int first, int end, double root)
{
	static const IrtLanes nothing;
	const int n = vectors->n, *given = vectors->indexes;
	const int n_vectors = end - first <= 2 ? 2 : end - first <= 4 ? 4 : IRT_LANES;

	if (sum->n_sparse + sparse_size(n, n_vectors) > sum->most_sparse)
		flush_sparse(sum);

	Sparse *sparse = (Sparse *) ((Pair *) sum->sparse + sum->n_sparse);
	int *indexes = (int *) (sparse + 1), *order = sum->order, n_pairs = 0;

	/* Indexes mostly ascend already. */
	for (int i = 0, j; i < n; order[j] = i++)
		for (j = i; j > 0 && given[order[j - 1]] > given[i]; j--)
			order[j] = order[j - 1];
	for (int i = 0; i < n; i++)
		if (n_pairs == 0 || given[order[i]] > indexes[n_pairs - 1] + 1)
			indexes[n_pairs++] = given[order[i]];
	*sparse = (Sparse){n_pairs, n_vectors};

	Pair *values = (Pair *) sparse + sparse_size(n_pairs, 0);

	for (int k = 0, i = 0; k < n_pairs; k++, values += n_vectors)
	{
		const IrtLanes *one = &vectors->values[order[i++]];
		const IrtLanes *other =
			i < n && given[order[i]] == indexes[k] + 1 ? &vectors->values[order[i++]] : &nothing;

		for (int v = 0; v < end - first; v++)
			values[v] = root * (Pair){(*one)[first + v], (*other)[first + v]};
		for (int v = end - first; v < n_vectors; v++)
			values[v] = (Pair){0};
	}
	sum->n_sparse += sparse_size(n_pairs, n_vectors);
}

IRT_VECTORIZED void
irt_outer_sum_add(IrtOuterSum *sum, const IrtSparseLanes *vectors, int first, int end,
				  double weight)
{
	const double root = sqrt(weight);
	const size_t stride = stride_of(sum);
	const int n = vectors->n, *indexes = vectors->indexes;

	if (first == end)
		return;
	if (SCATTERED_COST * n * n < WAITING_COST * sum->size * sum->size * (end - first))
	{
		add_sparse(sum, vectors, first, end, root);
		return;
	}
	if (sum->n_waiting + end - first > sum->most_waiting)
		flush_waiting(sum);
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

/* From expected counts at nodes to an item's gradient and information. */
#include "core/base/vector.h"
#include "core/likelihood/pass.h"

#define STRETCH 64

/* From here on, the information is quicker by differences between categories. */
#define MANY_CATEGORIES 8

/* Rows of STRETCH values. */
typedef struct Scratch
{
	double *totals;
	double *weighted;
	double *slopes; /* by factor */
	IrtItemValues values;
} Scratch;

static size_t
scratch_rows(const IrtItem *item)
{
	return 2 + item->n_factors + (size_t) item->n_categories * (2 + irt_item_n_shape(item));
}

double *
irt_counts_scratch(IrtHost *host, const IrtModel *model)
{
	size_t n_rows = 0;

	for (int e = 0; e < model->n_group_items; e++)
		n_rows = IRT_MAX(n_rows, scratch_rows(&model->group_items[e].item));
	return IRT_NEW_RAW(host, double, n_rows *STRETCH);
}

static Scratch
divide_scratch(const IrtItem *item, double *memory)
{
	const size_t row = STRETCH;
	double *log_p = memory + (2 + item->n_factors) * row, *first = log_p + item->n_categories * row;

	return (Scratch){.totals = memory,
					 .weighted = memory + row,
					 .slopes = memory + 2 * row,
					 .values = {.stride = row,
								.log_p = log_p,
								.first = first,
								.shape = first + item->n_categories * row}};
}

IRT_INLINE double
dot(const double *x, const double *y, int n_tiles)
{
	IrtLanes sum = {0};

	for (int t = 0; t < n_tiles; t++)
		sum += ((const IrtLanes *) x)[t] * ((const IrtLanes *) y)[t];
	return irt_lanes_sum(&sum);
}

IRT_INLINE void
multiply(double *product, const double *x, const double *y, int n_tiles)
{
	for (int t = 0; t < n_tiles; t++)
		((IrtLanes *) product)[t] = ((const IrtLanes *) x)[t] * ((const IrtLanes *) y)[t];
}

/* Takes one row off another, unless they are equal. */
IRT_INLINE bool
subtract_if_different(double *row, const double *other, int n)
{
	if (memcmp(row, other, n * sizeof(double)) == 0)
		return false;
	for (int t = 0; t < n / IRT_LANES; t++)
		((IrtLanes *) row)[t] -= ((const IrtLanes *) other)[t];
	return true;
}

IRT_INLINE bool
is_zero(const double *row, int n)
{
	int q = 0;

	while (q < n && row[q] == 0)
		q++;
	return q == n;
}

/*
 * Lists a category's rows of scores or, if `relative`, their differences from the lowest
 * category's. It leaves out those that are zero by the family's structure.
 */
IRT_INLINE int
list_scores(const IrtItem *item, const IrtCounts *counts, int start, int n, int category,
			bool relative, const Scratch *scratch, const double **scores, int *parameters)
{
	const int n_shape = irt_item_n_shape(item);
	double *first = scratch->values.first + (size_t) category * STRETCH;
	int n_scores = 0;

	for (int t = 0; relative && t < n / IRT_LANES; t++)
		((IrtLanes *) first)[t] -= ((const IrtLanes *) scratch->values.first)[t];
	for (int f = 0; f < item->n_factors; f++)
		if (counts->theta[f])
		{
			double *score = scratch->slopes + (size_t) f * STRETCH;

			multiply(score, first, counts->theta[f] + start, n / IRT_LANES);
			scores[n_scores] = score;
			parameters[n_scores++] = f;
		}
	for (int s = 0; s < n_shape; s++)
	{
		double *score = scratch->values.shape + (size_t) (category * n_shape + s) * STRETCH;

		scores[n_scores] = score;
		parameters[n_scores] = item->n_factors + s;
		n_scores +=
			relative ? subtract_if_different(score, scratch->values.shape + (size_t) s * STRETCH, n)
					 : !is_zero(score, n);
	}
	return n_scores;
}

/* Adds the products of some scores, under a row of weights. */
IRT_INLINE void
add_information(const double *weights, const double *const *scores, const int *parameters,
				int n_scores, int n_tiles, double *weighted, int size, double *information)
{
	for (int i = 0; i < n_scores; i++)
	{
		multiply(weighted, weights, scores[i], n_tiles);
		for (int j = 0; j <= i; j++)
		{
			const double sum = dot(weighted, scores[j], n_tiles);

			information[parameters[i] * size + parameters[j]] += sum;
			if (j < i)
				information[parameters[j] * size + parameters[i]] += sum;
		}
	}
}

/*
 * Scores have a mean of 0, so the information is also the mean square of their differences from the
 * lowest category's, less the square of that one's. Such differences are 0 in all but a few
 * parameters, which saves a factor of the number of categories.
 */
IRT_VECTORIZED static double
derive_stretch(const IrtItem *item, const IrtCounts *counts, int start, int n,
			   const Scratch *scratch, double *gradient, double *information)
{
	const int n_tiles = n / IRT_LANES, size = irt_item_n_parameters(item);
	const bool by_differences = item->n_categories >= MANY_CATEGORIES;
	const double *scores[IRT_MAX_ITEM_PARAMETERS];
	int parameters[IRT_MAX_ITEM_PARAMETERS];
	IrtLanes *totals = memset(scratch->totals, 0, n * sizeof(double));
	double about_eta = 0;

	for (int k = 0; k < item->n_categories; k++)
		for (int t = 0; t < n_tiles; t++)
			totals[t] += ((const IrtLanes *) (counts->counts + k * counts->stride + start))[t];
	if (dot(scratch->totals, scratch->totals, n_tiles) == 0)
		return 0;
	irt_item_evaluate(item, counts->eta + start, n, &scratch->values);
	for (int k = 0; k < item->n_categories; k++)
	{
		const double *first = scratch->values.first + (size_t) k * STRETCH;
		double *expected = scratch->values.log_p + (size_t) k * STRETCH;
		const bool is_base = by_differences && k == 0;
		const double *chosen =
			is_base ? scratch->totals : counts->counts + k * counts->stride + start;

		if (information)
		{
			irt_exp(expected, (size_t) n);
			multiply(expected, expected, scratch->totals, n_tiles);
			multiply(scratch->weighted, expected, first, n_tiles);
			about_eta += dot(scratch->weighted, first, n_tiles);
		}

		const int n_scores = list_scores(item, counts, start, n, k, by_differences && k > 0,
										 scratch, scores, parameters);

		for (int i = 0; i < n_scores; i++)
			gradient[parameters[i]] += dot(chosen, scores[i], n_tiles);
		for (int t = 0; is_base && t < n_tiles; t++)
			((IrtLanes *) expected)[t] = -totals[t];
		if (information)
			add_information(expected, scores, parameters, n_scores, n_tiles, scratch->weighted,
							size, information);
	}
	return about_eta;
}

double
irt_counts_derive(const IrtItem *item, const IrtCounts *counts, double *scratch, double *gradient,
				  double *information)
{
	const Scratch rows = divide_scratch(item, scratch);
	double about_eta = 0;

	for (int start = 0; start < counts->n; start += STRETCH)
		about_eta += derive_stretch(item, counts, start, IRT_MIN(STRETCH, counts->n - start), &rows,
									gradient, information);
	return about_eta;
}

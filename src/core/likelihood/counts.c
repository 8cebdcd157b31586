/* From expected counts at nodes to an item's gradient and information. */
#include "core/base/gram.h"
#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/likelihood/pass.h"

#define STRETCH 64
#define TILES (STRETCH / IRT_LANES)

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
	const int n_shape_rows = irt_family_is_loglinear(item->family)
								 ? 2 * irt_item_n_parameters(item) + IRT_GRAM_SPARE_ROWS
								 : item->n_categories * irt_item_n_shape(item);

	return (size_t) 2 + item->n_factors + 2 * item->n_categories + n_shape_rows;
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

IRT_INLINE bool
is_zero(const double *row, int n)
{
	static const double zeros[STRETCH];

	return row[0] == 0 && memcmp(row, zeros, n * sizeof(double)) == 0;
}

/* Lists a category's rows of scores, without those that are zero by the family's structure. */
IRT_INLINE int
list_scores(const IrtItem *item, const IrtCounts *counts, int start, int n, int category,
			const Scratch *scratch, const double **scores, int *parameters)
{
	const int n_shape = irt_item_n_shape(item);
	const double *first = scratch->values.first + (size_t) category * STRETCH;
	int n_scores = 0;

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
		scores[n_scores] = scratch->values.shape + (size_t) (category * n_shape + s) * STRETCH;
		parameters[n_scores] = item->n_factors + s;
		n_scores += !is_zero(scores[n_scores], n);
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
 * A loglinear item's score in a parameter of category j is ([k = j] - p_j) x, where x is 1 for the
 * intercept and eta for the scoring. So its sums over the categories k need no row for each:
 * `means` has p_j x by parameter, and `expected` that times the totals.
 */
IRT_VECTORIZED static double
derive_loglinear(const IrtItem *item, const IrtCounts *counts, int start, int n,
				 const Scratch *scratch, double *gradient, double *information)
{
	const int n_tiles = n / IRT_LANES, size = irt_item_n_parameters(item);
	IrtLanes ones[TILES], residuals[TILES], about_eta[TILES] = {0}, along_eta[TILES] = {0};
	const double *const x[] = {(const double *) ones, counts->eta + start},
						*scores[IRT_MAX_FACTORS];
	double *means = scratch->values.shape, *expected = means + (size_t) size * STRETCH;
	int parameters[IRT_MAX_FACTORS], n_slopes = 0;
	IrtItemValues values = scratch->values;

	for (int f = 0; f < item->n_factors; f++)
		if (counts->theta[f])
		{
			scores[n_slopes] = counts->theta[f] + start;
			parameters[n_slopes++] = f;
		}
	for (int t = 0; t < n_tiles; t++)
		ones[t] = 1 + (IrtLanes){0};
	values.shape = NULL;
	irt_item_evaluate(item, counts->eta + start, n, &values);
	memset(means, 0, sizeof(double) * (2 * size + IRT_GRAM_SPARE_ROWS) * STRETCH);
	for (int k = 0; k < item->n_categories; k++)
	{
		const IrtLanes *chosen = (const IrtLanes *) (counts->counts + k * counts->stride + start);
		const IrtLanes *first = (const IrtLanes *) (values.first + (size_t) k * STRETCH);
		double *p = values.log_p + (size_t) k * STRETCH;
		const int own[] = {irt_item_find(item, IRT_INTERCEPT, k),
						   irt_item_find(item, IRT_SCORING, k)};

		irt_exp(p, (size_t) n);
		for (int t = 0; t < n_tiles; t++)
		{
			const IrtLanes count =
				((const IrtLanes *) scratch->totals)[t] * ((const IrtLanes *) p)[t];

			residuals[t] = chosen[t] - count;
			along_eta[t] += chosen[t] * first[t];
			about_eta[t] += count * first[t] * first[t];
		}
		for (int role = 0; role < 2 && own[role] >= 0; role++)
		{
			const int i = own[role];
			double *mean = means + (size_t) i * STRETCH, *row = expected + (size_t) i * STRETCH;

			gradient[i] += dot((const double *) residuals, x[role], n_tiles);
			if (!information)
				continue;
			multiply(mean, p, x[role], n_tiles);
			multiply(row, mean, scratch->totals, n_tiles);
			for (int other = 0; other <= role; other++)
				information[i * size + own[other]] += dot(row, x[other], n_tiles);
			multiply(scratch->weighted, row, (const double *) first, n_tiles);
			for (int s = 0; s < n_slopes; s++)
				information[i * size + parameters[s]] += dot(scratch->weighted, scores[s], n_tiles);
		}
	}
	for (int s = 0; s < n_slopes; s++)
		gradient[parameters[s]] += dot((const double *) along_eta, scores[s], n_tiles);
	if (!information)
		return 0;
	add_information((const double *) about_eta, scores, parameters, n_slopes, n_tiles,
					scratch->weighted, size, information);
	irt_add_gram(information, -1,
				 &(IrtGramRows){size, expected, means, .length = n * sizeof(double),
								.stride = STRETCH * sizeof(double)});
	irt_symmetrize(information, size);
	return irt_sum((const double *) about_eta, (size_t) n);
}

IRT_VECTORIZED static double
derive_stretch(const IrtItem *item, const IrtCounts *counts, int start, int n,
			   const Scratch *scratch, double *gradient, double *information)
{
	const int n_tiles = n / IRT_LANES, size = irt_item_n_parameters(item);
	const double *scores[IRT_MAX_ITEM_PARAMETERS];
	int parameters[IRT_MAX_ITEM_PARAMETERS];
	IrtLanes *totals = memset(scratch->totals, 0, n * sizeof(double));
	double about_eta = 0;

	for (int k = 0; k < item->n_categories; k++)
		for (int t = 0; t < n_tiles; t++)
			totals[t] += ((const IrtLanes *) (counts->counts + k * counts->stride + start))[t];
	if (dot(scratch->totals, scratch->totals, n_tiles) == 0)
		return 0;
	if (irt_family_is_loglinear(item->family))
		return derive_loglinear(item, counts, start, n, scratch, gradient, information);
	(information ? irt_item_evaluate_unlogged : irt_item_evaluate)(item, counts->eta + start, n,
																   &scratch->values);
	for (int k = 0; k < item->n_categories; k++)
	{
		const double *first = scratch->values.first + (size_t) k * STRETCH;
		double *expected = scratch->values.log_p + (size_t) k * STRETCH;
		const double *chosen = counts->counts + k * counts->stride + start;

		if (information)
		{
			multiply(expected, expected, scratch->totals, n_tiles);
			multiply(scratch->weighted, expected, first, n_tiles);
			about_eta += dot(scratch->weighted, first, n_tiles);
		}

		const int n_scores = list_scores(item, counts, start, n, k, scratch, scores, parameters);

		for (int i = 0; i < n_scores; i++)
			gradient[parameters[i]] += dot(chosen, scores[i], n_tiles);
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

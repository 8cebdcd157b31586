#include "core/information/points.h"

/*
 * The share of a row's variance that may be left out, times the number of points: about as much as
 * the points themselves miss.
 */
#define TOLERANCE 0.13

/* Leaves each row as deviations from its mean, times the roots of the weights. */
IRT_INLINE void
centre_rows(const IrtPointScores *scores, int n_rows, IrtLanes *values, double *variances)
{
	const int n_tiles = scores->n_points / IRT_LANES;
	const IrtLanes *weights = (const IrtLanes *) scores->weights;
	const IrtLanes *roots = (const IrtLanes *) scores->scratch;
	IrtLanes *row = (IrtLanes *) scores->rows;

	IRT_SIMD
	for (int m = 0; m < scores->n_points; m++)
		scores->scratch[m] = sqrt(scores->weights[m]);
	for (int r = 0; r < n_rows; r++, row += n_tiles)
	{
		IrtLanes sum = {0}, squares = {0};

		for (int t = 0; t < n_tiles; t++)
			sum += weights[t] * row[t];

		const double mean = irt_lanes_sum(&sum);

		for (int t = 0; t < n_tiles; t++)
		{
			row[t] = (row[t] - mean) * roots[t];
			squares += row[t] * row[t];
		}
		values[r] = (IrtLanes){mean};
		variances[r] = irt_lanes_sum(&squares);
	}
}

/* An item that hardly varies here need be no more exact than a typical one. */
static void
set_limits(const IrtScoreTerms *terms, int n_points, const double *variances, double *limits)
{
	const double typical =
		irt_sum(variances, (size_t) terms->n_item_rows) / IRT_MAX(terms->n_item_rows, 1);

	for (int r = 0; r < terms->n_rows; r++)
		limits[r] =
			TOLERANCE / n_points * IRT_MAX(variances[r], r < terms->n_item_rows ? typical : 0);
}

/* The means go first. After them, the row that is furthest past its limit, or -1 for none. */
static int
choose_pivot(const IrtPointScores *scores, const IrtScoreTerms *terms, const double *residuals,
			 const double *limits)
{
	double worst = 1;
	int pivot = -1;

	for (int r = terms->n_item_rows; r < terms->n_item_rows + scores->n_factors; r++)
		if (residuals[r] > 0)
			return r;
	for (int r = 0; r < terms->n_rows; r++)
		if (residuals[r] > worst * limits[r])
		{
			worst = residuals[r] / limits[r];
			pivot = r;
		}
	return pivot;
}

/* Each row's covariance with the pivot, less what the earlier terms explain. */
IRT_INLINE void
add_term(const IrtPointScores *scores, size_t n_rows, int term, int pivot, IrtLanes *values,
		 double *residuals)
{
	const size_t n_tiles = (size_t) scores->n_points / IRT_LANES, last = term / IRT_LANES;
	const IrtLanes *rows = (const IrtLanes *) scores->rows, *own = rows + pivot * n_tiles;
	const double root = sqrt(residuals[pivot]), scale = 1 / root;
	IrtLanes first = values[pivot], *out = values + last * n_rows;

	first[0] = 0; /* the mean */
	residuals[pivot] = 0;
	for (size_t r = 0; r < n_rows; r++)
	{
		if (residuals[r] == 0)
			continue;

		const IrtLanes *row = rows + r * n_tiles;
		IrtLanes sum = -first * values[r], other = {0};

		for (size_t t = 0; t < n_tiles; t += 2)
		{
			sum += row[t] * own[t];
			other += row[t + 1] * own[t + 1];
		}
		for (size_t later = n_rows; later <= last * n_rows; later += n_rows)
			other -= values[later + pivot] * values[later + r];
		sum += other;

		const double value = irt_lanes_sum(&sum) * scale;

		((double *) &out[r])[term % IRT_LANES] = value;
		residuals[r] = IRT_MAX(residuals[r] - value * value, 0);
	}
	out[pivot][term % IRT_LANES] = root;
}

/* The first point goes last, as the means have its lane. */
IRT_INLINE int
copy_points(const IrtPointScores *scores, size_t n_rows, IrtLanes *values)
{
	const size_t n_tiles = (size_t) scores->n_points / IRT_LANES;
	const IrtLanes *row = (const IrtLanes *) scores->rows;

	for (size_t r = 0; r < n_rows; r++, row += n_tiles)
	{
		const double mean = values[r][0];

		for (size_t t = 0; t < n_tiles; t++)
			values[t * n_rows + r] = row[t];
		values[n_tiles * n_rows + r] = (IrtLanes){row[0][0]};
		values[r][0] = mean;
	}
	return 1 + scores->n_points;
}

IRT_VECTORIZED int
irt_points_factorize(const IrtPointScores *scores, const IrtScoreTerms *terms, IrtLanes *values)
{
	const size_t n_rows = (size_t) terms->n_rows;
	double *residuals = scores->scratch + scores->n_points, *limits = residuals + n_rows;
	int n_terms = 1;

	centre_rows(scores, terms->n_rows, values, residuals);
	if (irt_points_are_terms(scores->n_factors, scores->n_points))
		return copy_points(scores, n_rows, values);
	set_limits(terms, scores->n_points, residuals, limits);
	for (; n_terms < scores->n_points; n_terms++)
	{
		const int pivot = choose_pivot(scores, terms, residuals, limits);

		if (pivot < 0)
			break;
		if (n_terms % IRT_LANES == 0)
			memset(values + n_terms / IRT_LANES * n_rows, 0, n_rows * sizeof(IrtLanes));
		add_term(scores, n_rows, n_terms, pivot, values, residuals);
	}
	return n_terms;
}

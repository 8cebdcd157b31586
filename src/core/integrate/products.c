#include "core/integrate/products.h"

/* Twelve floors multiply to 1e-300. Beside the least total, one is an error of 1e-13. */
#define LOG_FLOOR (-57.5)
#define LEAST_TOTAL 1e-12

IRT_VECTORIZED void
irt_products_fill(const IrtGrid *grid, const double *prior, const double *table, size_t n_rows,
				  const IrtProbabilityTable *products)
{
	const size_t width = grid->width;

	for (size_t r = 0; r <= n_rows; r++)
	{
		const double *logs = r == 0 ? prior : table + (r - 1) * width;
		const double peak = products->log_peaks[r] = irt_max(logs, width);
		double *row = products->rows + r * width;

		IRT_SIMD
		for (size_t q = 0; q < width; q++)
			row[q] = IRT_MAX(logs[q] - peak, LOG_FLOOR);
	}
	irt_exp(products->rows, (n_rows + 1) * width);
}

/*
 * One person's product, and its sum. The number of tiles is a constant in each copy, so that the
 * product stays in registers.
 */
IRT_INLINE double
multiply(const IrtProbabilityTable *products, const uint32_t *rows, const uint32_t *starts,
		 IrtLanes *product, double *log_scale, const int n_tiles)
{
	const IrtLanes *prior = (const IrtLanes *) products->rows, *table = prior + n_tiles;
	double log_peak = products->log_peaks[0];

#pragma GCC unroll 10
	for (int t = 0; t < n_tiles; t++)
		product[t] = prior[t];
	for (uint32_t r = starts[0]; r < starts[1]; r++)
	{
		const IrtLanes *row = table + (size_t) rows[r] * n_tiles;

		log_peak += products->log_peaks[(size_t) rows[r] + 1];
#pragma GCC unroll 10
		for (int t = 0; t < n_tiles; t++)
			product[t] *= row[t];
	}

	IrtLanes total = product[0];

#pragma GCC unroll 10
	for (int t = 1; t < n_tiles; t++)
		total += product[t];
	*log_scale = log_peak;
	return irt_lanes_sum(&total);
}

IRT_INLINE void
find_posteriors(const IrtProbabilityTable *products, const uint32_t *rows, const uint32_t *starts,
				IrtPosteriorTiles *posteriors, int n, const int n_tiles)
{
	for (int p = 0; p < n; p++)
	{
		IrtLanes product[IRT_FEW_TILES];

		posteriors[p].total =
			multiply(products, rows, starts + p, product, &posteriors[p].log_likelihood, n_tiles);
#pragma GCC unroll 10
		for (int t = 0; t < n_tiles; t++)
		{
			((IrtLanes *) posteriors[p].weights)[t] = product[t];
			posteriors[p].tiles[t] = t;
		}
		posteriors[p].n = n_tiles;
	}
}

IRT_VECTORIZED bool
irt_products_posteriors(const IrtGrid *grid, const IrtProbabilityTable *products,
						const uint32_t *rows, const uint32_t *starts, IrtPosteriorTiles *posteriors,
						int n)
{
	double totals[IRT_LANES] = {1, 1, 1, 1, 1, 1, 1, 1};
	bool clear = true;

#pragma GCC unroll 10
	for (int n_tiles = 1; n_tiles <= IRT_FEW_TILES; n_tiles++)
		if (n_tiles == grid->n_tiles)
			find_posteriors(products, rows, starts, posteriors, n, n_tiles);
	for (int p = 0; p < n; p++)
	{
		totals[p] = posteriors[p].total;
		clear &= totals[p] >= LEAST_TOTAL;
	}
	irt_log(totals, IRT_LANES);
	for (int p = 0; p < n; p++)
		posteriors[p].log_likelihood += totals[p];
	return clear;
}

IRT_INLINE int
count(const IrtProbabilityTable *table, const uint32_t *rows, const uint32_t *starts,
	  const double *weights, int n, const IrtProductSums *sums, double *totals, double *log_scales,
	  const int n_tiles)
{
	const IrtProbabilityTable products = *table;
	IrtLanes *const counts = (IrtLanes *) sums->counts, *const all = (IrtLanes *) sums->total;
	IrtLanes product[IRT_FEW_TILES], sum[IRT_FEW_TILES] = {0};
	int p = 0;

	for (; p < n; p++)
	{
		const double total = totals[p] =
			multiply(&products, rows, starts + p, product, &log_scales[p], n_tiles);

		if (!(total >= LEAST_TOTAL))
			break;
		if (!counts)
			continue;
#pragma GCC unroll 10
		for (int t = 0; t < n_tiles; t++)
			sum[t] += product[t] *= weights[p] / total;
		for (uint32_t r = starts[p], end = starts[p + 1]; r < end; r++)
		{
			IrtLanes *row = counts + (size_t) rows[r] * n_tiles;

#pragma GCC unroll 10
			for (int t = 0; t < n_tiles; t++)
				row[t] += product[t];
		}
	}
#pragma GCC unroll 10
	for (int t = 0; counts && t < n_tiles; t++)
		all[t] += sum[t];
	return p;
}

IRT_VECTORIZED int
irt_products_count(const IrtGrid *grid, const IrtProbabilityTable *products, const uint32_t *rows,
				   const uint32_t *starts, const double *weights, int n, const IrtProductSums *sums)
{
	double totals[IRT_PRODUCTS_AT_ONCE], log_scales[IRT_PRODUCTS_AT_ONCE];
	int done = 0;

#pragma GCC unroll 10
	for (int n_tiles = 1; n_tiles <= IRT_FEW_TILES; n_tiles++)
		if (n_tiles == grid->n_tiles)
			done = count(products, rows, starts, weights, n, sums, totals, log_scales, n_tiles);
	irt_log(totals, (size_t) done);
	irt_add_scaled(totals, 1, log_scales, (size_t) done);
	*sums->loglik += irt_dot(weights, totals, (size_t) done);
	return done;
}

#include "core/curves/sum_score.h"

#include <math.h>

#include "core/base/vector.h"

/* Denormal numbers would slow every later step. */
#define NEGLIGIBLE 1e-290

static double
common_divisor(double a, double b)
{
	while (b > 0)
	{
		const double rest = fmod(a, b);

		a = b;
		b = rest;
	}
	return a;
}

bool
irt_sum_scale(IrtHost *host, const IrtItem *const *items, int n_items, IrtSumScale *scale)
{
	double lowest = 0, range = 0, step = 0;

	for (int i = 0; i < n_items; i++)
	{
		const double base = irt_item_points(items[i], 0);

		lowest += base;
		range += irt_item_points(items[i], items[i]->n_categories - 1) - base;
		for (int k = 1; k < items[i]->n_categories; k++)
			step = common_divisor(irt_item_points(items[i], k) - base, step);
	}
	step = step > 0 ? step : 1;
	if (range / step >= IRT_MAX_SUM_SCORES)
		return IRT_FAIL(host, IRT_TOO_LARGE, "Use fewer items, or codes that lie closer together.",
						"the items have %.0f possible sum scores, beyond the limit of %d",
						range / step + 1, IRT_MAX_SUM_SCORES);
	*scale = (IrtSumScale){.lowest = lowest, .step = step, .n_scores = (int) (range / step) + 1};
	return true;
}

/* Outcome k, from 0 to `top`, moves a sum up by offsets[k] rows. */
IRT_VECTORIZED static int
add_outcomes(const int *offsets, int top, const double *p, double *table, int n_rows, int n_points)
{
	const size_t width = (size_t) n_points;

	/* From the highest sum down: each row is spread over those above it, and then scaled. */
	memset(table + n_rows * width, 0, offsets[top] * width * sizeof(double));
	for (int s = n_rows - 1; s >= 0; s--)
	{
		double *row = table + s * width;

		for (int k = top; k > 0; k--)
		{
			double *above = row + offsets[k] * width;
			const double *category = p + k * width;

			IRT_SIMD
			for (size_t q = 0; q < width; q++)
				above[q] += (row[q] < NEGLIGIBLE ? 0 : row[q]) * category[q];
		}
		IRT_SIMD
		for (size_t q = 0; q < width; q++)
			row[q] = (row[q] < NEGLIGIBLE ? 0 : row[q]) * p[q];
	}
	return n_rows + offsets[top];
}

int
irt_sum_score_add(const IrtSumScale *scale, const IrtItem *item, const double *p, double *table,
				  int n_rows, int n_points)
{
	int offsets[IRT_MAX_CATEGORIES] = {0};

	for (int k = 1; k < item->n_categories; k++)
		offsets[k] = (int) ((irt_item_points(item, k) - irt_item_points(item, 0)) / scale->step);
	return add_outcomes(offsets, item->n_categories - 1, p, table, n_rows, n_points);
}

int
irt_sum_score_add_sum(IrtHost *host, const double *p, int n_sums, double *table, int n_rows,
					  int n_points)
{
	int *offsets = IRT_NEW_RAW(host, int, n_sums);

	for (int s = 0; s < n_sums; s++)
		offsets[s] = s;
	host->poll(host);
	return add_outcomes(offsets, n_sums - 1, p, table, n_rows, n_points);
}

static bool
is_negligible(const double *row, int n_points)
{
	return irt_max(row, (size_t) n_points) < NEGLIGIBLE;
}

/* On a long test only a band of sums is possible at nearby thetas. Other rows are left at 0. */
double *
irt_sum_score_table(IrtHost *host, const IrtItem *const *items, int n_items,
					const IrtSumScale *scale, const double *thetas, int n_points)
{
	double *table = IRT_NEW(host, double, (size_t) scale->n_scores *n_points);
	const IrtMark mark = irt_mark(host);
	double *etas = IRT_NEW_RAW(host, double, n_points);
	double *p = IRT_NEW_RAW(host, double, (size_t) IRT_MAX_CATEGORIES *n_points);
	const size_t width = (size_t) n_points;
	double *band = table;
	int n_rows = 1;

	for (int q = 0; q < n_points; q++)
		table[q] = 1;
	for (int i = 0; i < n_items; i++)
	{
		host->poll(host);
		for (int q = 0; q < n_points; q++)
			etas[q] = irt_item_eta(items[i], thetas + (size_t) q * items[i]->n_factors);
		irt_item_probabilities(items[i], etas, n_points, p, (size_t) n_points);
		for (; n_rows > 1 && is_negligible(band, n_points); n_rows--, band += width)
			memset(band, 0, width * sizeof(double));
		for (; n_rows > 1 && is_negligible(band + (n_rows - 1) * width, n_points); n_rows--)
			memset(band + (n_rows - 1) * width, 0, width * sizeof(double));
		n_rows = irt_sum_score_add(scale, items[i], p, band, n_rows, n_points);
	}
	irt_release(host, mark);
	return table;
}

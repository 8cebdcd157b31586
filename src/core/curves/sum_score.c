#include "core/curves/sum_score.h"

#include <math.h>

#include "core/base/vector.h"

/* Denormal numbers would slow every later step. */
#define NEGLIGIBLE 1e-290

/* Items are first summed in parts of about so many sums, so that the long table takes few steps. */
#define SUMS_PER_PART 24

/* Points that are summed together, in registers. */
#define RUN (2 * IRT_LANES)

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

/* Replaces n values of a row by what some outcomes bring them from the rows below. */
IRT_INLINE void
gather(const int *offsets, int first, int last, const double *p, size_t width, double *row,
	   const int n)
{
	double sums[RUN] = {0};

	for (int k = first; k <= last; k++)
	{
		const double *below = row - offsets[k] * width, *outcome = p + k * width;

		IRT_SIMD
		for (int q = 0; q < n; q++)
			sums[q] += below[q] * outcome[q];
	}
	IRT_SIMD
	for (int q = 0; q < n; q++)
		row[q] = sums[q] < NEGLIGIBLE ? 0 : sums[q];
}

/* Outcome k, from 0 to `top`, moves a sum up by offsets[k] rows. */
IRT_VECTORIZED static int
add_outcomes(const int *offsets, int top, const double *p, double *table, int n_rows, int n_points)
{
	const size_t width = (size_t) n_points;

	/* From the highest sum down: each row is gathered from itself and those below it. */
	for (int s = n_rows + offsets[top] - 1, first = top, last = top; s >= 0; s--)
	{
		double *row = table + s * width;
		size_t q = 0;

		while (first > 0 && s - offsets[first - 1] < n_rows)
			first--;
		while (offsets[last] > s)
			last--;
		for (; q + RUN <= width; q += RUN)
			gather(offsets, first, last, p + q, width, row + q, RUN);
		for (; q < width; q++)
			gather(offsets, first, last, p + q, width, row + q, 1);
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

/* Adds items from *next on to a table of none, until it has enough rows. Returns their number. */
static int
sum_part(IrtHost *host, const IrtItem *const *items, int n_items, int *next,
		 const IrtSumScale *scale, const double *thetas, int n_points, double *part)
{
	double *etas = IRT_NEW_RAW(host, double, n_points);
	double *p = IRT_NEW_RAW(host, double, (size_t) IRT_MAX_CATEGORIES *n_points);
	int n_rows = 1;

	for (int q = 0; q < n_points; q++)
		part[q] = 1;
	while (*next < n_items && n_rows < SUMS_PER_PART)
	{
		const IrtItem *item = items[(*next)++];

		for (int q = 0; q < n_points; q++)
			etas[q] = irt_item_eta(item, thetas + (size_t) q * item->n_factors);
		irt_item_probabilities(item, etas, n_points, p, (size_t) n_points);
		n_rows = irt_sum_score_add(scale, item, p, part, n_rows, n_points);
	}
	return n_rows;
}

/* On a long test only a band of sums is possible at nearby thetas. Other rows are left at 0. */
double *
irt_sum_score_table(IrtHost *host, const IrtItem *const *items, int n_items,
					const IrtSumScale *scale, const double *thetas, int n_points)
{
	const size_t width = (size_t) n_points;
	double *table = IRT_NEW(host, double, scale->n_scores *width), *band = table;
	const IrtMark start = irt_mark(host);
	double *part = IRT_NEW_RAW(host, double, scale->n_scores *width);
	const IrtMark mark = irt_mark(host);
	int next = 0, n_rows = sum_part(host, items, n_items, &next, scale, thetas, n_points, table);

	while (next < n_items)
	{
		const int n_sums = sum_part(host, items, n_items, &next, scale, thetas, n_points, part);

		for (; n_rows > 1 && is_negligible(band, n_points); n_rows--)
			band += width;
		while (n_rows > 1 && is_negligible(band + (n_rows - 1) * width, n_points))
			n_rows--;
		n_rows = irt_sum_score_add_sum(host, part, n_sums, band, n_rows, n_points);
		irt_release(host, mark);
	}
	irt_release(host, start);
	return table;
}

/* Samejima (1969): P(k) = F(eta + d_k) - F(eta + d_k+1). */
#include "core/items/graded.h"

#include <math.h>

#include "core/items/link.h"

/* One category: log P, and its derivatives in the thresholds that lead into and out of it. */
typedef struct Band
{
	double *log_p;
	double into[IRT_KERNEL_BATCH];
	double out_of[IRT_KERNEL_BATCH];
} Band;

/* The logistic difference factors as F(z_k) S(z_k+1) (1 - exp(-gap)), with nothing to cancel. */
IRT_VECTORIZED static void
logistic_band(const IrtLinkValues *low, const IrtLinkValues *high, double gap, int n, Band *band)
{
	const double log_width = log(-expm1(-gap)), width_score = 1 / expm1(gap);

	IRT_SIMD
	for (int q = 0; q < n; q++)
	{
		band->log_p[q] = low->log_cdf[q] + high->log_survival[q] + log_width;
		band->into[q] = low->reversed_hazard[q] + width_score;
		band->out_of[q] = -high->hazard[q] - width_score;
	}
}

/* The difference is taken in whichever tail is the smaller. */
static void
normal_band(const IrtLinkValues *low, const IrtLinkValues *high, int n, Band *band)
{
	for (int q = 0; q < n; q++)
	{
		const bool left = low->log_cdf[q] < high->log_survival[q];
		const double outer = left ? low->log_cdf[q] : high->log_survival[q];
		const double inner = left ? high->log_cdf[q] : low->log_survival[q];
		const double kept = fmax(-expm1(inner - outer), 1e-16);

		band->log_p[q] = outer + log(kept);
		band->into[q] = (left ? low->reversed_hazard[q] : low->hazard[q] * (1 - kept)) / kept;
		band->out_of[q] = -(left ? high->reversed_hazard[q] * (1 - kept) : high->hazard[q]) / kept;
	}
}

IRT_VECTORIZED static void
end_band(const double *log_p, const double *ratio, bool top, int n, Band *band)
{
	IRT_SIMD
	for (int q = 0; q < n; q++)
	{
		band->log_p[q] = log_p[q];
		band->into[q] = top ? ratio[q] : 0;
		band->out_of[q] = top ? 0 : -ratio[q];
	}
}

IRT_VECTORIZED static void
store_derivatives(const Band *band, const IrtLinkValues *low, const IrtLinkValues *high,
				  int category, int n_shape, int n, const IrtItemValues *out)
{
	const size_t row = category * out->stride, size = (size_t) n * sizeof(double);
	double *first = out->first + row;

	IRT_SIMD
	for (int q = 0; q < n; q++)
		first[q] = band->into[q] + band->out_of[q];
	if (out->second)
	{
		IRT_SIMD
		for (int q = 0; q < n; q++)
			out->second[row + q] = band->into[q] * low->density_score[q] +
								   band->out_of[q] * high->density_score[q] - first[q] * first[q];
	}
	for (int s = 0; out->shape && s < n_shape; s++)
	{
		double *shape = out->shape + row * n_shape + s * out->stride;

		if (s == category - 1 || s == category)
			memcpy(shape, s == category ? band->out_of : band->into, size);
		else
			memset(shape, 0, size);
	}
}

/* The derivatives in a parameter that moves all intercepts alike, and in one that has their rates.
 */
IRT_VECTORIZED static void
store_line_derivatives(const Band *band, double into, double out_of, int category, int n,
					   const IrtItemValues *out)
{
	double *shape = out->shape + 2 * out->stride * category;

	IRT_SIMD
	for (int q = 0; q < n; q++)
	{
		shape[q] = band->into[q] + band->out_of[q];
		shape[out->stride + q] = into * band->into[q] + out_of * band->out_of[q];
	}
}

void
irt_graded_evaluate(const IrtItem *item, const double *intercepts, const double *rates,
					const double *eta, int n, const IrtItemValues *out)
{
	const int top = item->n_categories - 1;
	IrtLinkValues links[2];
	const IrtLinkValues *high = &links[0];
	Band band;

	irt_link_evaluate(item->link, eta, intercepts[0], n, &links[0]);
	for (int k = 0; k <= top; k++)
	{
		const IrtLinkValues *low = high;

		if (k > 0 && k < top)
		{
			irt_link_evaluate(item->link, eta, intercepts[k], n, &links[k % 2]);
			high = &links[k % 2];
		}
		band.log_p = out->log_p + k * out->stride;
		if (k == 0)
			end_band(high->log_survival, high->hazard, false, n, &band);
		else if (k == top)
			end_band(low->log_cdf, low->reversed_hazard, true, n, &band);
		else if (item->link == IRT_LOGIT)
			logistic_band(low, high, intercepts[k - 1] - intercepts[k], n, &band);
		else
			normal_band(low, high, n, &band);
		if (out->first)
			store_derivatives(&band, low, high, k, rates ? 0 : top, n, out);
		if (rates && out->shape)
			store_line_derivatives(&band, k > 0 ? rates[k - 1] : 0, k < top ? rates[k] : 0, k, n,
								   out);
	}
}

static void
evaluate(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	irt_graded_evaluate(item, irt_item_shape(item), NULL, eta, n, out);
}

static const char *
why_inadmissible(const IrtItem *item)
{
	const double *intercepts = irt_item_shape(item);

	for (int k = 1; k < item->n_categories - 1; k++)
		if (!(intercepts[k - 1] - intercepts[k] > 1e-12))
			return "thresholds must be in order: intercepts fall, and difficulties rise under a "
				   "positive slope";
	return NULL;
}

static void
start(IrtItem *item, const double *counts, double eta_variance)
{
	const int n = item->n_categories;
	const double total = irt_sum(counts, (size_t) n) + 0.5 * n;
	double above = 0;

	for (int k = n - 1; k > 0; k--)
	{
		above += counts[k] + 0.5;
		irt_item_shape(item)[k - 1] = irt_link_intercept(item->link, above / total, eta_variance);
	}
}

/* At an end, a category starts beyond the last threshold; inside, it takes from the one below. */
static void
place_unseen(IrtItem *item, const bool *unseen, const double *distance)
{
	double *into = irt_item_shape(item) - 1; /* by the category that a threshold leads into */
	int lowest = 0, highest = item->n_categories - 1;

	while (unseen[lowest])
		lowest++;
	while (unseen[highest])
		highest--;
	for (int k = highest - 1; k > lowest; k--)
	{
		int below = k - 1;

		while (unseen[below])
			below--;
		if (unseen[k])
		{
			const double room = below > lowest ? (into[below] - into[k + 1]) / 2 : 1;

			into[k] = into[k + 1] + room / (1 + exp(distance[k]));
		}
	}
	for (int k = highest + 1; k < item->n_categories; k++)
		into[k] = into[k - 1] - 0.1 - log1p(exp(distance[k]));
	for (int k = lowest; k > 0; k--)
		into[k] = into[k + 1] + 0.1 + log1p(exp(distance[k - 1]));
}

const IrtKernel irt_graded_kernel = {.by_category = {1, {IRT_INTERCEPT}},
									 .evaluate = evaluate,
									 .scoring = irt_unit_scoring,
									 .start = start,
									 .has_link = true,
									 .concave = true,
									 .monotone = true,
									 .special_case = &irt_continuous_kernel,
									 .dichotomous = &irt_binary_kernel,
									 .why_inadmissible = why_inadmissible,
									 .place_unseen = place_unseen};

/*
 * P(k) proportional to exp(w_k eta + d_k). The weights w are the ranks in the partial credit
 * models (Masters, 1982; Muraki, 1992) and parameters in the nominal one (Bock, 1972).
 */
#include <math.h>

#include "core/items/kernel.h"

static bool
is_nominal(const IrtItem *item)
{
	return item->family->kernel->unordered;
}

static double
scoring(const IrtItem *item, int category)
{
	return category > 0 && is_nominal(item)
			   ? irt_item_shape(item)[item->n_categories - 2 + category]
			   : category;
}

static double
intercept(const IrtItem *item, int category)
{
	return category > 0 ? irt_item_shape(item)[category - 1] : 0;
}

IRT_VECTORIZED static void
log_probabilities(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	double largest[IRT_KERNEL_BATCH] = {0}, total[IRT_KERNEL_BATCH] = {0}, term[IRT_KERNEL_BATCH];

	for (int k = 0; k < item->n_categories; k++)
	{
		const double weight = scoring(item, k), offset = intercept(item, k);
		double *z = out->log_p + k * out->stride;

		IRT_SIMD
		for (int q = 0; q < n; q++)
		{
			z[q] = weight * eta[q] + offset;
			largest[q] = IRT_MAX(largest[q], z[q]);
		}
	}
	for (int k = 0; k < item->n_categories; k++)
	{
		double *z = out->log_p + k * out->stride;

		IRT_SIMD
		for (int q = 0; q < n; q++)
			term[q] = z[q] -= largest[q];
		irt_exp(term, (size_t) n);
		irt_add_scaled(total, 1, term, (size_t) n);
	}
	irt_log(total, (size_t) n);
	for (int k = 0; k < item->n_categories; k++)
		irt_add_scaled(out->log_p + k * out->stride, -1, total, (size_t) n);
}

/* Every category's derivatives in the parameters of one, whose probability is p. */
IRT_VECTORIZED static void
shape_scores(const IrtItem *item, int category, const double *p, const double *eta, int n,
			 const IrtItemValues *out)
{
	const size_t n_shape = (size_t) irt_item_n_shape(item);

	for (int k = 0; k < item->n_categories; k++)
	{
		double *score = out->shape + (k * n_shape + category - 1) * out->stride;
		const double chosen = k == category;

		IRT_SIMD
		for (int q = 0; q < n; q++)
			score[q] = chosen - p[q];
		if (is_nominal(item))
		{
			double *slope_score = score + (item->n_categories - 1) * out->stride;

			IRT_SIMD
			for (int q = 0; q < n; q++)
				slope_score[q] = score[q] * eta[q];
		}
	}
}

IRT_VECTORIZED static void
derivatives(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	const size_t size = (size_t) n * sizeof(double);
	double centre[IRT_KERNEL_BATCH] = {0}, excess[IRT_KERNEL_BATCH] = {0},
		   variance[IRT_KERNEL_BATCH] = {0};

	/* `first` holds the probabilities until the moments of the weights are known. */
	for (int k = 0; k < item->n_categories; k++)
	{
		const double weight = scoring(item, k);
		double *p = memcpy(out->first + k * out->stride, out->log_p + k * out->stride, size);

		irt_exp(p, (size_t) n);
		/* Moments about a near-certain category's weight keep their precision in the tails. */
		IRT_SIMD
		for (int q = 0; q < n; q++)
			centre[q] = p[q] > 0.5 ? weight : centre[q];
		if (out->shape && k > 0)
			shape_scores(item, k, p, eta, n, out);
	}
	for (int k = 0; k < item->n_categories; k++)
	{
		const double weight = scoring(item, k);
		const double *p = out->first + k * out->stride;

		IRT_SIMD
		for (int q = 0; q < n; q++)
			excess[q] += p[q] * (weight - centre[q]);
	}
	for (int k = 0; k < item->n_categories; k++)
	{
		const double weight = scoring(item, k);
		double *first = out->first + k * out->stride;

		IRT_SIMD
		for (int q = 0; q < n; q++)
		{
			const double deviation = (weight - centre[q]) - excess[q];

			variance[q] -= first[q] * deviation * deviation;
			first[q] = deviation;
		}
	}
	for (int k = 0; out->second && k < item->n_categories; k++)
		memcpy(out->second + k * out->stride, variance, size);
}

static void
evaluate(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	log_probabilities(item, eta, n, out);
	if (out->first)
		derivatives(item, eta, n, out);
}

static void
start(IrtItem *item, const double *counts, double eta_variance)
{
	const int top = item->n_categories - 1;
	double *shape = irt_item_shape(item);
	double total = 0, mean = 0, variance = 0;

	for (int k = 1; is_nominal(item) && k <= top; k++)
		shape[top + k - 1] = (double) k / top;
	for (int k = 0; k <= top; k++)
	{
		total += counts[k] + 0.5;
		mean += (counts[k] + 0.5) * scoring(item, k);
	}
	mean /= total;
	for (int k = 0; k <= top; k++)
		variance += (counts[k] + 0.5) / total * pow(scoring(item, k) - mean, 2);

	/* Spread in eta inflates the outer categories; take that back out of the observed shares. */
	const double inflation = eta_variance / (1 + eta_variance * variance) / 2;

	for (int k = 1; k <= top; k++)
		shape[k - 1] = log((counts[k] + 0.5) / (counts[0] + 0.5)) -
					   inflation * (pow(scoring(item, k) - mean, 2) - mean * mean);
}

/* An unseen category follows its nearest seen neighbour, at a distance. */
static void
place_unseen(IrtItem *item, const bool *unseen, const double *distance)
{
	const int top = item->n_categories - 1;
	double *shape = irt_item_shape(item);
	double base = 0;
	int neighbour = 0;

	while (unseen[neighbour])
		neighbour++;
	for (int k = 0; k <= top; k++)
	{
		if (!unseen[k])
			neighbour = k;
		else if (k == 0)
			base = -distance[0];
		else
		{
			shape[k - 1] = intercept(item, neighbour) - distance[k];
			if (is_nominal(item))
				shape[top + k - 1] = scoring(item, neighbour);
		}
	}
	for (int k = 1; k <= top; k++)
		shape[k - 1] -= base;
}

/* A category that is never the likeliest does not part its neighbours: they meet directly. */
static double
step_steepness(const IrtItem *item)
{
	const int top = item->n_categories - 1;
	int widest = 1;

	for (int from = 0, to = 1; from < top; from = to)
	{
		const double base = intercept(item, from);

		to = from + 1;
		for (int k = to + 1; k <= top; k++)
			if ((intercept(item, k) - base) / (k - from) >
				(intercept(item, to) - base) / (to - from))
				to = k;
		widest = IRT_MAX(widest, to - from);
	}
	/* Even a likeliest category leaves the curve somewhat steeper than a binary item's. */
	return top == 1 ? 1 : fmax(widest, 1.5);
}

#define MULTINOMIAL                                                                                \
	.evaluate = evaluate, .start = start, .concave = true, .dichotomous = &irt_binary_kernel,      \
	.place_unseen = place_unseen, .loglinear = true

const IrtKernel irt_partial_credit_kernel = {MULTINOMIAL,
											 .by_category = {1, {IRT_INTERCEPT}},
											 .scoring = irt_rank_scoring,
											 .adjacent = true,
											 .monotone = true,
											 .special_case = &irt_binomial_kernel,
											 .step_steepness = step_steepness};

const IrtKernel irt_nominal_kernel = {MULTINOMIAL, .by_category = {2, {IRT_INTERCEPT, IRT_SCORING}},
									  .scoring = scoring, .unordered = true,
									  .special_case = &irt_partial_credit_kernel};

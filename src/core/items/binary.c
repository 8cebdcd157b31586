/* Birnbaum (1968), Barton and Lord (1981): P(1) = guessing + (upper - guessing) F(eta + d). */
#include <math.h>

#include "core/items/link.h"

#define START_GUESSING 0.2
#define START_UPPER 0.95

/* exp() of this is finite, with room to multiply. */
#define LARGEST_EXPONENT 300.0

static int
n_asymptotes(const IrtItem *item)
{
	return item->family->kernel->by_item.n;
}

static double
guessing(const IrtItem *item)
{
	return n_asymptotes(item) >= 1 ? irt_item_shape(item)[1] : 0;
}

static double
upper(const IrtItem *item)
{
	return n_asymptotes(item) >= 2 ? irt_item_shape(item)[2] : 1;
}

/*
 * One category, whose probability is floor + span * G. G is F for the upper category and S for
 * the lower; `own` is log G and `ratio` is f / G.
 */
typedef struct Side
{
	int category;
	double sign;
	double floor;
	double span;
	const double *own;
	const double *ratio;
} Side;

/* d log P / d asymptote is sign * S / P for guessing and sign * F / P for the upper one. */
IRT_INLINE void
asymptote_score(const double *log_weight, const double *log_p, double sign, int n, double *score)
{
	IRT_SIMD
	for (int q = 0; q < n; q++)
		score[q] = IRT_MIN(log_weight[q] - log_p[q], LARGEST_EXPONENT);
	irt_exp(score, (size_t) n);
	IRT_SIMD
	for (int q = 0; q < n; q++)
		score[q] *= sign;
}

IRT_VECTORIZED static void
evaluate_side(const IrtItem *item, const Side *side, const IrtLinkValues *link, int n,
			  const IrtItemValues *out)
{
	const size_t row = side->category * out->stride, size = (size_t) n * sizeof(double);
	const double sign = side->sign;
	double *log_p = out->log_p + row;
	double share[IRT_KERNEL_BATCH]; /* span * G / P */

	if (side->floor > 0)
	{
		memcpy(share, side->own, size);
		irt_exp(share, (size_t) n);
		IRT_SIMD
		for (int q = 0; q < n; q++)
		{
			log_p[q] = side->floor + side->span * share[q];
			share[q] *= side->span / log_p[q];
		}
		irt_log(log_p, (size_t) n);
	}
	else
	{
		const double log_span = side->span < 1 ? log(side->span) : 0;

		IRT_SIMD
		for (int q = 0; q < n; q++)
		{
			log_p[q] = log_span + side->own[q];
			share[q] = 1;
		}
	}
	if (!out->first)
		return;

	double *first = out->first + row;

	IRT_SIMD
	for (int q = 0; q < n; q++)
		first[q] = sign * share[q] * side->ratio[q];
	if (out->second)
	{
		IRT_SIMD
		for (int q = 0; q < n; q++)
			out->second[row + q] = first[q] * (link->density_score[q] - first[q]);
	}
	if (out->shape)
	{
		double *shape = out->shape + row * (1 + n_asymptotes(item));

		memcpy(shape, first, size);
		if (n_asymptotes(item) >= 1)
			asymptote_score(link->log_survival, log_p, sign, n, shape + out->stride);
		if (n_asymptotes(item) >= 2)
			asymptote_score(link->log_cdf, log_p, sign, n, shape + 2 * out->stride);
	}
}

static void
evaluate(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	const double low = guessing(item), high = upper(item);
	IrtLinkValues link;

	irt_link_evaluate(item->link, eta, irt_item_shape(item)[0], n, &link);
	evaluate_side(item, &(Side){0, -1, 1 - high, high - low, link.log_survival, link.hazard}, &link,
				  n, out);
	evaluate_side(item, &(Side){1, 1, low, high - low, link.log_cdf, link.reversed_hazard}, &link,
				  n, out);
}

/* A logistic curve takes one exp and no log. */
IRT_VECTORIZED static void
evaluate_unlogged(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	const double intercept = item->parameters[item->n_factors];
	double *const wrong = out->log_p, *const right = wrong + out->stride;
	double *const derivatives[] = {out->first, out->shape};

	IRT_SIMD
	for (int q = 0; q < n; q++)
		right[q] = -fabs(eta[q] + intercept);
	irt_exp(right, (size_t) n);
	IRT_SIMD
	for (int q = 0; q < n; q++)
	{
		const double larger = 1 / (1 + right[q]), smaller = right[q] * larger;
		const bool is_low = eta[q] + intercept < 0;

		wrong[q] = is_low ? larger : smaller;
		right[q] = is_low ? smaller : larger;
	}
	for (int d = 0; d < 2 && derivatives[d]; d++)
	{
		double *const of_wrong = derivatives[d], *const of_right = of_wrong + out->stride;

		IRT_SIMD
		for (int q = 0; q < n; q++)
		{
			of_wrong[q] = -right[q];
			of_right[q] = wrong[q];
		}
	}
}

_Static_assert(IRT_ANSWER_BATCH <= IRT_KERNEL_BATCH, "the link takes all of a batch's answers");

/* One point would fill one lane of a vector, so items that are only their link share the lanes. */
static void
evaluate_answers(IrtAnswerBatch *batch, const int *places, int n)
{
	double z[IRT_ANSWER_BATCH] = {0};
	IrtLinkValues link;

	for (int q = 0; q < n; q++)
		z[q] = batch->eta[places[q]] + irt_item_shape(batch->items[places[q]])[0];
	irt_link_evaluate(IRT_LOGIT, z, 0, irt_pad(n), &link);
	for (int q = 0; q < n; q++)
	{
		const int i = places[q], k = batch->categories[i];
		const double log_p[] = {link.log_survival[q], link.log_cdf[q]};
		const double first[] = {-link.hazard[q], link.reversed_hazard[q]};

		batch->log_p[i] = log_p[k];
		batch->first[i] = first[k];
		batch->second[i] = first[k] * (link.density_score[q] - first[k]);
	}
}

/* A curve levels off only once the link has fallen below its floor: late, if that is low. */
static double
tail_logits(const IrtItem *item)
{
	const double floors[] = {guessing(item), 1 - upper(item)};
	double logits = 0;

	for (int side = 0; side < 2; side++)
		if (floors[side] > 0 && floors[side] < 0.01)
			logits = fmax(logits, -log(floors[side]));
	return logits;
}

static const char *
why_inadmissible(const IrtItem *item)
{
	if (guessing(item) < 0 || guessing(item) >= 1)
		return "guessing must be at least 0 and below 1";
	if (upper(item) <= guessing(item) || upper(item) > 1)
		return "the upper asymptote must be above guessing and at most 1";
	return NULL;
}

static void
start(IrtItem *item, const double *counts, double eta_variance)
{
	const double p = (counts[1] + 0.5) / (counts[0] + counts[1] + 1);
	double *shape = irt_item_shape(item);

	if (n_asymptotes(item) >= 1)
		shape[1] = fmin(START_GUESSING, p / 2);
	if (n_asymptotes(item) >= 2)
		shape[2] = fmax(START_UPPER, (1 + p) / 2);
	shape[0] = irt_link_intercept(item->link, (p - guessing(item)) / (upper(item) - guessing(item)),
								  eta_variance);
}

#define BINARY                                                                                     \
	.by_category = {1, {IRT_INTERCEPT}}, .evaluate = evaluate, .scoring = irt_unit_scoring,        \
	.start = start, .binary = true, .has_link = true, .monotone = true
#define WITH_ASYMPTOTES BINARY, .why_inadmissible = why_inadmissible, .tail_logits = tail_logits

const IrtKernel irt_binary_kernel = {BINARY, .concave = true,
									 .evaluate_unlogged = evaluate_unlogged,
									 .evaluate_answers = evaluate_answers};

const IrtKernel irt_three_parameter_kernel = {WITH_ASYMPTOTES, .by_item = {1, {IRT_GUESSING}},
											  .special_case = &irt_binary_kernel};

const IrtKernel irt_four_parameter_kernel = {WITH_ASYMPTOTES,
											 .by_item = {2, {IRT_GUESSING, IRT_UPPER}},
											 .special_case = &irt_three_parameter_kernel};

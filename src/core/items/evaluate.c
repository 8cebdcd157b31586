/* An item's probabilities and moments along eta, a batch of points at a time. */
#include "core/items/kernel.h"

static double *
advance(double *row, int by)
{
	return row ? row + by : NULL;
}

void
irt_item_evaluate(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	for (int q = 0; q < n; q += IRT_KERNEL_BATCH)
	{
		const IrtItemValues batch = {.stride = out->stride,
									 .log_p = out->log_p + q,
									 .first = advance(out->first, q),
									 .second = advance(out->second, q),
									 .shape = advance(out->shape, q)};

		item->family->kernel->evaluate(item, eta + q, IRT_MIN(IRT_KERNEL_BATCH, n - q), &batch);
	}
}

static void
evaluate_answer(IrtAnswerBatch *batch, int i)
{
	double log_p[IRT_MAX_CATEGORIES], first[IRT_MAX_CATEGORIES], second[IRT_MAX_CATEGORIES];
	const int k = batch->categories[i];

	irt_item_evaluate(
		batch->items[i], &batch->eta[i], 1,
		&(IrtItemValues){.stride = 1, .log_p = log_p, .first = first, .second = second});
	batch->log_p[i] = log_p[k];
	batch->first[i] = first[k];
	batch->second[i] = second[k];
}

/* The first kernel that can evaluate several items at once gets all of its own. */
void
irt_answers_evaluate(IrtAnswerBatch *batch)
{
	const IrtKernel *together = NULL;
	int places[IRT_ANSWER_BATCH], n = 0;

	for (int i = 0; i < batch->n; i++)
	{
		const IrtKernel *kernel = batch->items[i]->family->kernel;

		if (!together && kernel->evaluate_answers)
			together = kernel;
		if (kernel == together && batch->items[i]->link == IRT_LOGIT)
			places[n++] = i;
		else
			evaluate_answer(batch, i);
	}
	if (n > 0)
		together->evaluate_answers(batch, places, n);
}

void
irt_item_evaluate_unlogged(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	if (item->family->kernel->evaluate_unlogged && item->link == IRT_LOGIT)
	{
		item->family->kernel->evaluate_unlogged(item, eta, n, out);
		return;
	}
	irt_item_evaluate(item, eta, n, out);
	if (out->stride == (size_t) n)
		irt_exp(out->log_p, out->stride * item->n_categories);
	else
		for (int k = 0; k < item->n_categories; k++)
			irt_exp(out->log_p + k * out->stride, (size_t) n);
}

void
irt_item_probabilities(const IrtItem *item, const double *eta, int n, double *p, size_t stride)
{
	irt_item_evaluate_unlogged(item, eta, n, &(IrtItemValues){.stride = stride, .log_p = p});
}

#define MOMENT_BATCH 32

IRT_VECTORIZED static void
batch_moments(const IrtItem *item, const double *eta, int n, IrtItemMoments *out)
{
	double p[IRT_MAX_CATEGORIES * MOMENT_BATCH], first[IRT_MAX_CATEGORIES * MOMENT_BATCH];
	double expected[MOMENT_BATCH] = {0}, variance[MOMENT_BATCH] = {0};
	double derivative[MOMENT_BATCH] = {0}, information[MOMENT_BATCH] = {0};
	const size_t stride = (size_t) n;

	irt_item_evaluate_unlogged(item, eta, n,
							   &(IrtItemValues){.stride = stride, .log_p = p, .first = first});
	for (int k = 0; k < item->n_categories; k++)
		irt_add_scaled(expected, irt_item_points(item, k), p + k * stride, stride);
	for (int k = 0; k < item->n_categories; k++)
	{
		const double points = irt_item_points(item, k);

		IRT_SIMD
		for (int q = 0; q < n; q++)
		{
			const double probability = p[k * stride + q], score = first[k * stride + q];
			const double deviation = points - expected[q];

			variance[q] += probability * deviation * deviation;
			derivative[q] += probability * score * deviation;
			information[q] += probability * score * score;
		}
	}
	for (int q = 0; q < n; q++)
		out[q] = (IrtItemMoments){.expected = expected[q],
								  .variance = variance[q],
								  .derivative = derivative[q],
								  .information = information[q]};
}

void
irt_item_moments(const IrtItem *item, const double *eta, int n, IrtItemMoments *out)
{
	for (int q = 0; q < n; q += MOMENT_BATCH)
		batch_moments(item, eta + q, IRT_MIN(MOMENT_BATCH, n - q), out + q);
}

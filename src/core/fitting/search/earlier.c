#include "core/fitting/search/earlier.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/search/pooling_terms.h"
#include "core/information/complete.h"

/*
 * New answers that skip a graded item's inner category would close its gap, which a normal prior
 * allows. So the gap also gets half an answer's log, without the terms of first and second order at
 * the earlier gap: the normal prior has those already. `information` may be NULL.
 */
static double
keep_gaps(const IrtItem *item, const double *before, double *gradient, double *information)
{
	const int n = irt_item_n_parameters(item);
	double log_prior = 0;

	for (int k = 2; irt_thresholds_are_ordered(item) && k < item->n_categories; k++)
	{
		const int i = irt_item_find(item, IRT_INTERCEPT, k - 1);
		const int j = irt_item_find(item, IRT_INTERCEPT, k);
		const double gap = before[i] - before[j];
		const double share = fmin((item->parameters[i] - item->parameters[j]) / gap, 1);
		const double first = IRT_GAP_ANSWERS * (1 / share + share - 2) / gap;
		const double second = IRT_GAP_ANSWERS * (1 / (share * share) - 1) / (gap * gap);

		log_prior += IRT_GAP_ANSWERS * (log(share) + (1 - share) * (3 - share) / 2);
		gradient[i] += first;
		gradient[j] -= first;
		if (!information)
			continue;
		information[i * n + i] += second;
		information[j * n + j] += second;
		information[i * n + j] -= second;
		information[j * n + i] -= second;
	}
	return log_prior;
}

static void
find_etas(const IrtEarlier *earlier, const IrtItem *item, double *etas)
{
	memset(etas, 0, IRT_EARLIER_POINTS * sizeof(double));
	for (size_t f = 0; f < (size_t) item->n_factors; f++)
		irt_add_scaled(etas, item->parameters[f], earlier->thetas + f * IRT_EARLIER_POINTS,
					   IRT_EARLIER_POINTS);
}

double *
irt_earlier_counts(IrtHost *host, const IrtEarlier *earlier, const IrtItem *item, double n)
{
	double *counts = IRT_NEW_RAW(host, double, item->n_categories *IRT_EARLIER_POINTS);
	_Alignas(IrtLanes) double etas[IRT_EARLIER_POINTS];

	find_etas(earlier, item, etas);
	irt_item_probabilities(item, etas, IRT_EARLIER_POINTS, counts, IRT_EARLIER_POINTS);
	for (int i = 0; i < item->n_categories * IRT_EARLIER_POINTS; i++)
		counts[i] *= n / IRT_EARLIER_POINTS;
	return counts;
}

static IrtCounts
counts_at_points(const IrtEarlier *earlier, const IrtItem *item, const double *counts)
{
	IrtCounts rows = {IRT_EARLIER_POINTS, .counts = counts, .stride = IRT_EARLIER_POINTS};

	for (size_t f = 0; f < (size_t) item->n_factors; f++)
		rows.theta[f] = item->parameters[f] != 0 ? earlier->thetas + f * IRT_EARLIER_POINTS : NULL;
	return rows;
}

double
irt_earlier_answers(const IrtEarlier *earlier, const IrtItem *item, const double *counts,
					double *gradient, double *information)
{
	_Alignas(IrtLanes) double etas[IRT_EARLIER_POINTS];
	IrtCounts rows = counts_at_points(earlier, item, counts);

	find_etas(earlier, item, etas);
	rows.eta = etas;
	irt_counts_derive(item, &rows, earlier->scratch, gradient, information);
	irt_item_evaluate(item, etas, IRT_EARLIER_POINTS,
					  &(IrtItemValues){IRT_EARLIER_POINTS, earlier->scratch});
	return irt_dot(counts, earlier->scratch, (size_t) item->n_categories * IRT_EARLIER_POINTS);
}

double
irt_earlier_log_prior(const IrtEarlier *earlier, const IrtModel *model, const IrtParameterMap *map,
					  double *gradient)
{
	double log_prior = 0, distance[IRT_MAX_ITEM_PARAMETERS], pull[IRT_MAX_ITEM_PARAMETERS];

	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtEarlierItem *prior = &earlier->items[e];
		const IrtItem *item = &model->group_items[e].item;
		const size_t n = (size_t) irt_item_n_parameters(item);

		if (!prior->precision)
			continue;
		for (size_t i = 0; i < n; i++)
			distance[i] = prior->parameters[i] - item->parameters[i];
		for (size_t i = 0; i < n; i++)
			pull[i] = irt_dot(prior->precision + i * n, distance, n);
		log_prior -= irt_dot(pull, distance, n) / 2;
		log_prior += irt_earlier_answers(earlier, item, prior->counts, pull, NULL) - prior->peak;
		log_prior += keep_gaps(item, prior->parameters, pull, NULL);
		irt_rows_add_gradient(map->rows + map->first_full[e], (int) n, pull, gradient);
	}
	return log_prior;
}

double *
irt_earlier_information(IrtHost *host, const IrtEarlier *earlier, const IrtModel *model, int e,
						const double *matrix)
{
	const IrtItem *item = &model->group_items[e].item;
	const size_t n = (size_t) irt_item_n_parameters(item), n_pairs = n * n;
	double *sum = matrix ? IRT_COPY(host, double, matrix, n_pairs) : IRT_NEW(host, double, n_pairs);

	if (earlier && earlier->items[e].precision)
	{
		double unwanted[IRT_MAX_ITEM_PARAMETERS] = {0};

		irt_add_scaled(sum, 1, earlier->items[e].precision, n_pairs);
		irt_earlier_answers(earlier, item, earlier->items[e].counts, unwanted, sum);
		keep_gaps(item, earlier->items[e].parameters, unwanted, sum);
	}
	return sum;
}

/*
 * The new answers pull an item away from its earlier ones, so both have residuals, which cancel.
 * The Fisher information would leave those of the earlier ones out, and the sum need not be
 * definite.
 */
static const double *
observed_information(IrtHost *host, const IrtEarlier *earlier, const IrtModel *model, int e)
{
	const IrtGroupItem *group_item = &model->group_items[e];
	const int n = irt_item_n_parameters(&group_item->item);
	double *sum = IRT_NEW_RAW(host, double, (size_t) n *n), unwanted[IRT_MAX_ITEM_PARAMETERS] = {0};
	const IrtCounts counts = counts_at_points(earlier, &group_item->item, earlier->items[e].counts);

	irt_counts_curvature(host, group_item, n, &counts, earlier->scratch, sum);
	irt_add_scaled(sum, 1, earlier->items[e].precision, (size_t) n * n);
	keep_gaps(&group_item->item, earlier->items[e].parameters, unwanted, sum);
	return sum;
}

void
irt_earlier_add_information(IrtHost *host, const IrtEarlier *earlier, const IrtModel *model,
							const IrtParameterMap *map, double *matrix)
{
	for (int e = 0; matrix && e < model->n_group_items; e++)
	{
		const IrtMark mark = irt_mark(host);

		if (earlier->items[e].precision)
			irt_rows_add_matrix(map->rows + map->first_full[e],
								map->first_full[e + 1] - map->first_full[e],
								observed_information(host, earlier, model, e), matrix, map->n_free);
		irt_release(host, mark);
	}
}

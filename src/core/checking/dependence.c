#include "core/checking/dependence.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/checking/persons/pairs.h"
#include "core/checking/persons/residuals.h"

static void
add_residuals(IrtHost *host, const IrtCohort *cohort, IrtPairs *pairs)
{
	const IrtModel *model = cohort->model;
	int *columns = IRT_NEW_RAW(host, int, model->n_items);
	double *values = IRT_NEW_RAW(host, double, model->n_items);

	for (IrtResiduals *block = irt_residuals_new(host, cohort); irt_residuals_next(host, block);)
		for (int i = 0; i < block->n_patterns; i++)
		{
			const int first = block->first_answer[i], n = block->first_answer[i + 1] - first;

			for (int a = 0; a < n; a++)
			{
				columns[a] = model->group_items[block->answers[first + a].group_item].key;
				values[a] = block->residuals[first + a].value;
			}
			irt_pairs_add(pairs, columns, values, n,
						  irt_cohort_weight(cohort, block->first_pattern + i));
		}
	irt_pairs_finish(pairs);
}

/*
 * A row for each item: how its code rises along each factor. A nominal item's code may rise or fall
 * with its scoring.
 */
static double *
find_rises(IrtHost *host, const IrtModel *model)
{
	const size_t n = (size_t) model->n_factors;
	double *rises = IRT_NEW(host, double, model->n_items *n);

	for (int i = 0; i < model->n_items; i++)
	{
		const IrtItem *item = &model->group_items[model->first_group_item[i]].item;
		double trend = irt_family_is_ordered(item->family);

		for (int k = 0; !irt_family_is_ordered(item->family) && k < item->n_categories; k++)
			trend += (k - (item->n_categories - 1) / 2.0) * irt_item_scoring(item, k);
		irt_add_scaled(rises + i * n, copysign(1, trend), item->parameters, n);
	}
	return rises;
}

/* -1 if the traits make two items go against each other; otherwise 1. */
static double
direction(const IrtModel *model, const double *rises, size_t i, size_t j)
{
	const size_t n = (size_t) model->n_factors;
	const double *covariance = irt_population(model, model->reference_group) + n;
	const double *a = rises + i * n, *b = rises + j * n;
	double sum = 0;

	for (size_t f = 0; f < n; f++)
		sum += a[f] == 0 ? 0 : a[f] * irt_dot(covariance + f * n, b, n);
	return (sum != 0 ? sum : irt_sum(a, n) * irt_sum(b, n)) < 0 ? -1 : 1;
}

bool
irt_check_dependence(IrtHost *host, const IrtModel *model, const IrtData *data,
					 const IrtCheckOptions *options, IrtDependence *result)
{
	const size_t n = (size_t) model->n_items;
	IrtCohort cohort;

	if (!irt_pairs_require_size(host, model->n_items, "Q3"))
		return false;
	*result = (IrtDependence){.q3 = IRT_NEW_RAW(host, double, n *n),
							  .adjusted = IRT_NEW_RAW(host, double, n *n),
							  .n = IRT_NEW_RAW(host, double, n *n)};

	const IrtMark mark = irt_mark(host);
	IrtPairs pairs = irt_pairs_new(host, model->n_items);

	if (!irt_cohort_open(host, model, data, options, false, &cohort) ||
		!irt_cohort_score(host, &cohort))
		return false;

	const double *rises = find_rises(host, model);
	double sum = 0, n_pairs = 0;

	add_residuals(host, &cohort, &pairs);
	for (int i = 0; i < model->n_items; i++)
		for (int j = 0; j <= i; j++)
		{
			const double weight = irt_pairs_weight(&pairs, i, j);
			const double q3 = i != j && weight >= IRT_LEAST_PAIRED_PERSONS
								  ? irt_pairs_correlation(&pairs, i, j)
								  : NAN;

			result->n[i * n + j] = result->n[j * n + i] = weight;
			result->q3[i * n + j] = result->q3[j * n + i] = q3;
			result->adjusted[i * n + j] = result->adjusted[j * n + i] =
				q3 * direction(model, rises, i, j);
			sum += isnan(q3) ? 0 : result->adjusted[i * n + j];
			n_pairs += !isnan(q3);
		}
	for (size_t pair = 0; pair < n * n; pair++)
		result->adjusted[pair] -= sum / n_pairs;
	result->method = pairs.complete ? "complete" : "pairwise";
	irt_release(host, mark);
	return true;
}

const char *
irt_dependence_reason(double q3, double n)
{
	if (!isnan(q3))
		return NULL;
	if (n == 0)
		return "nobody answered both items";
	return n < IRT_LEAST_PAIRED_PERSONS ? "too few persons answered both items"
										: "an item's residuals do not vary";
}

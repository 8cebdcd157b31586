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

/* -1 if one of two items rises with the trait and the other falls; otherwise 1. */
static double
direction(const IrtModel *model, int i, int j)
{
	const IrtItem *a = &model->group_items[model->first_group_item[i]].item,
				  *b = &model->group_items[model->first_group_item[j]].item;

	return irt_dot(a->parameters, b->parameters, (size_t) model->n_factors) < 0 ? -1 : 1;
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
			result->adjusted[i * n + j] = result->adjusted[j * n + i] = q3 * direction(model, i, j);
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

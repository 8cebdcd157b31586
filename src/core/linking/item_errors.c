#include "core/linking/item_errors.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/latent/trait.h"
#include "core/model/scale_error.h"

#define NODES 33
#define NODE_STEP 0.25 /* in SDs */
#define STEP 1e-6      /* of a forward difference, in standard errors */
#define RIDGE 1e-8

/* What it costs in variance that the persons' thetas are not known. Chosen by the study `drift`. */
#define UNKNOWN_THETA_COST 1.3

/* An anchor was estimated in an earlier fit, of which only its errors tell. */
static bool
was_fixed(const IrtGroupItem *group_item, int parameter)
{
	const int n = irt_item_n_parameters(&group_item->item);

	return irt_group_item_estimated(group_item) || !group_item->covariance
			   ? irt_parameter_fixed(group_item, parameter)
			   : group_item->covariance[parameter * n + parameter] == 0;
}

/* From the information that the item's answers would give if the thetas were known. Or NULL. */
static const double *
rough_covariance(IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item)
{
	if (group_item->n == 0 || model->n_factors > 1)
		return NULL;

	const IrtItem *item = &group_item->item;
	const int n = irt_item_n_parameters(item), n_cells = item->n_categories * NODES;
	const IrtTrait population =
		irt_trait_population(model, irt_group_item_group(model, group_item), 0);
	const IrtItemValues at = {NODES, IRT_NEW_RAW(host, double, n_cells),
							  IRT_NEW_RAW(host, double, n_cells),
							  .shape = IRT_NEW_RAW(host, double, (size_t) n_cells *(n - 1))};
	double *scores = IRT_NEW_RAW(host, double, (size_t) n_cells *n);
	double *matrix = IRT_NEW(host, double, (size_t) n *n);
	double thetas[NODES], weights[NODES], etas[NODES];

	irt_trait_grid(&population, NODE_STEP, NODES, thetas, weights);
	for (int q = 0; q < NODES; q++)
		etas[q] = item->parameters[0] * thetas[q];
	irt_item_evaluate(item, etas, NODES, &at);
	for (int cell = 0; cell < n_cells; cell++)
	{
		const int k = cell / NODES, q = cell % NODES;
		const double root = sqrt(weights[q] * exp(at.log_p[cell]));

		for (int i = 0; i < n; i++)
			scores[cell * n + i] =
				was_fixed(group_item, i)
					? 0
					: root * (i == 0 ? at.first[cell] * thetas[q]
									 : at.shape[(k * (n - 1) + i - 1) * NODES + q]);
	}
	irt_add_outer_products(matrix, n, group_item->n / UNKNOWN_THETA_COST, scores, n_cells);
	irt_symmetrize(matrix, n);
	for (int i = 0; i < n; i++)
		matrix[i * n + i] = matrix[i * n + i] > 0 ? matrix[i * n + i] * (1 + RIDGE) : 1;
	if (!irt_invert(matrix, n))
		return NULL;
	for (int i = 0; i < n; i++)
		matrix[i * n + i] *= !was_fixed(group_item, i);
	return matrix;
}

static double
total_variance(IrtItemErrors errors, const double *covariance, int n_values)
{
	double sum = 0;

	errors.covariance = covariance;
	for (int v = 0; v < n_values; v++)
		sum += irt_errors_between(&errors, v, v);
	return sum;
}

/*
 * Where nearly all of an item's error is the scale's, as when a covariate's 0 lies far from the
 * persons, the item's own part is lost in the difference of the two. The rough one then serves.
 */
static void
recover_own_error(IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item,
				  int n_values, IrtItemErrors *errors)
{
	const double total = total_variance(*errors, errors->covariance, n_values);
	double *shared = IRT_NEW(host, double, (size_t) errors->n_parameters * errors->n_parameters);

	irt_scale_error_add_to_item(host, &group_item->item, irt_scale_error(host, model), shared);
	if (total - total_variance(*errors, shared, n_values) >= IRT_LEAST_OWN_SHARE * total)
		return;

	const double *rough = rough_covariance(host, model, group_item);

	if (rough && total_variance(*errors, rough, n_values) < IRT_LEAST_OWN_SHARE * total)
	{
		errors->covariance = rough;
		errors->with_scale = false;
	}
}

IrtItemErrors
irt_item_errors(IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item,
				IrtItemFunction *function, void *context, int n_values)
{
	const int n = irt_item_n_parameters(&group_item->item);
	IrtItemErrors errors = {n, group_item->covariance, group_item->covariance != NULL,
							IRT_NEW_RAW(host, double, n_values),
							IRT_NEW(host, double, (size_t) n_values *n)};
	IrtItem moved = irt_item_copy(host, &group_item->item);
	double *values = IRT_NEW_RAW(host, double, n_values);

	if (!errors.covariance && irt_group_item_estimated(group_item))
		errors.covariance = rough_covariance(host, model, group_item);
	function(context, &moved, errors.values);
	for (int i = 0; errors.covariance && i < n; i++)
	{
		/* An upper asymptote steps down, since it may be at 1. */
		const double step = (irt_item_role(&moved, i) == IRT_UPPER ? -STEP : STEP) *
							fmin(sqrt(errors.covariance[i * n + i]), 1);

		if (step == 0)
			continue;
		host->poll(host);
		moved.parameters[i] += step;
		function(context, &moved, values);
		moved.parameters[i] = group_item->item.parameters[i];
		for (int v = 0; v < n_values; v++)
			errors.gradients[(size_t) v * n + i] = (values[v] - errors.values[v]) / step;
	}
	if (errors.with_scale && model->n_factors == 1)
		recover_own_error(host, model, group_item, n_values, &errors);
	return errors;
}

double
irt_errors_between(const IrtItemErrors *errors, int first, int second)
{
	const size_t n = (size_t) errors->n_parameters;
	double sum = 0;

	for (size_t i = 0; errors->covariance && i < n; i++)
		sum += errors->gradients[first * n + i] *
			   irt_dot(errors->covariance + i * n, errors->gradients + second * n, n);
	return sum;
}

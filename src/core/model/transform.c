#include "core/model/transform.h"

#include "core/base/linalg.h"
#include "core/model/shape.h"
#include "core/model/regression_error.h"

/* Multiplies an n x n_columns matrix by the inverse, from the left. */
static void
premultiply(const double *inverse, int n, double *values, int n_columns, double *scratch)
{
	memcpy(scratch, values, sizeof(double) * n * n_columns);
	irt_multiply(n, n_columns, n, 1, inverse, false, scratch, false, 0, values);
}

static void
change_distribution(const double *inverse, int n, double *mean, double *scratch)
{
	double *covariance = mean + n;

	premultiply(inverse, n, mean, 1, scratch);
	irt_multiply(n, n, n, 1, inverse, false, covariance, false, 0, scratch);
	irt_multiply(n, n, n, 1, scratch, false, inverse, true, 0, covariance);
	irt_symmetrize(covariance, n);
}

void
irt_model_change_axes(IrtHost *host, IrtModel *model, const double *matrix, const double *inverse)
{
	const IrtMark mark = irt_mark(host);
	const int n = model->n_factors;
	const double no_shift[IRT_MAX_FACTORS] = {0};
	double *scratch = IRT_NEW_RAW(host, double, (size_t) n *IRT_MAX(n, model->n_covariates));

	for (int e = 0; e < model->n_group_items; e++)
	{
		irt_item_transform(&model->group_items[e].item, matrix, no_shift);
		model->group_items[e].covariance = NULL;
	}
	for (int g = 0; g < model->n_groups; g++)
	{
		change_distribution(inverse, n, irt_latent_mean(model, g), scratch);
		if (model->population)
			change_distribution(inverse, n, model->population + (size_t) g * irt_group_size(model),
								scratch);
	}
	premultiply(inverse, n, irt_latent_weights(model), model->n_covariates, scratch);
	if (model->regression_error)
		premultiply(inverse, n, model->regression_error, irt_regression_error_size(model) / n,
					IRT_NEW_RAW(host, double, irt_regression_error_size(model)));
	if (*matrix < 0)
		irt_model_mirror_shapes(model);
	model->latent_se = model->scale_error = model->correlation_se = model->change_se = NULL;
	irt_release(host, mark);
}

void
irt_model_move_origin(IrtModel *model, int factor, double move)
{
	for (int e = 0; e < model->n_group_items; e++)
		irt_item_shift(&model->group_items[e].item,
					   -model->group_items[e].item.parameters[factor] * move);
	for (int g = 0; g < model->n_groups; g++)
	{
		irt_latent_mean(model, g)[factor] += move;
		if (model->population)
			model->population[g * irt_group_size(model) + factor] += move;
	}
}

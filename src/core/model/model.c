#include "core/model/model.h"

#include "core/base/sort.h"
#include "core/base/vector.h"
#include "core/model/shape.h"
#include "core/model/regression_error.h"

void
irt_population_along(const IrtModel *model, int group, const double *direction, double *mean,
					 double *variance)
{
	const size_t n = (size_t) model->n_factors;
	const double *population = irt_population(model, group);

	*mean = irt_dot(direction, population, n);
	*variance = irt_quadratic_form(population + n, direction, n);
}

int
irt_model_group_item(const IrtModel *model, int item, int group)
{
	for (int e = model->first_group_item[item]; e < model->first_group_item[item + 1]; e++)
		if (model->group_items[e].group == group || model->group_items[e].group == IRT_ALL_GROUPS)
			return e;
	return -1;
}

int
irt_model_constant(const IrtModel *model, IrtKey key)
{
	if (model->n_constant == 0)
		return -1;

	const IrtConstantItem *found = bsearch(&key, model->constant, (size_t) model->n_constant,
										   sizeof(IrtConstantItem), irt_by_first_key);

	return found ? (int) (found - model->constant) : -1;
}

IrtModel *
irt_model_new(IrtHost *host, int n_items, int n_group_items, int n_factors, int n_groups,
			  int n_covariates)
{
	IrtModel *model = IRT_NEW(host, IrtModel, 1);

	model->name = "bank";
	model->n_items = n_items;
	model->keys = IRT_NEW(host, IrtKey, n_items);
	model->first_group_item = IRT_NEW(host, int, n_items + 1);
	model->n_group_items = n_group_items;
	model->group_items = IRT_NEW(host, IrtGroupItem, n_group_items);
	model->n_factors = n_factors;
	model->factors = IRT_NEW(host, IrtKey, n_factors);
	model->n_groups = n_groups;
	model->groups = IRT_NEW(host, IrtKey, n_groups);
	model->group_n = IRT_NEW(host, double, n_groups);
	model->n_covariates = n_covariates;
	model->latent = IRT_NEW(host, double, irt_latent_size(model));
	for (int f = 0; f < n_factors; f++)
	{
		model->factors[f] =
			n_factors == 1 ? irt_key_from_text("theta", strlen("theta")) : irt_key_integer(f + 1);
		for (int g = 0; g < n_groups; g++)
			irt_latent_covariance(model, g)[f * n_factors + f] = 1;
	}
	return model;
}

void
irt_model_index(IrtModel *model)
{
	model->first_group_item[model->n_items] = model->n_group_items;
	for (int e = model->n_group_items - 1; e >= 0; e--)
		model->first_group_item[model->group_items[e].key] = e;
}

IrtModel *
irt_model_copy(IrtHost *host, const IrtModel *model)
{
	IrtModel *copy = IRT_COPY(host, IrtModel, model, 1);
	const size_t n_latent = (size_t) irt_latent_size(model);
	const size_t n_population = (size_t) model->n_groups * irt_group_size(model);

	copy->group_items = IRT_COPY(host, IrtGroupItem, model->group_items, model->n_group_items);
	for (int e = 0; e < model->n_group_items; e++)
	{
		IrtGroupItem *group_item = &copy->group_items[e];
		const size_t n = (size_t) irt_item_n_parameters(&group_item->item), n_pairs = n * n;

		group_item->item = irt_item_copy(host, &group_item->item);
		group_item->fixed = IRT_COPY(host, bool, group_item->fixed, n);
		group_item->covariance = IRT_COPY(host, double, group_item->covariance, n_pairs);
	}
	copy->latent = IRT_COPY(host, double, model->latent, n_latent);
	copy->latent_fixed = IRT_COPY(host, bool, model->latent_fixed, n_latent);
	copy->latent_se = IRT_COPY(host, double, model->latent_se, n_latent);
	copy->population = IRT_COPY(host, double, model->population, n_population);
	copy->regression_error =
		IRT_COPY(host, double, model->regression_error, irt_regression_error_size(model));
	copy->scale_error = IRT_COPY(host, double, model->scale_error,
								 (size_t) irt_scale_size(model) * irt_scale_size(model));
	copy->change_se = IRT_COPY(host, double, model->change_se, irt_correlations_size(model));
	copy->correlation_se =
		IRT_COPY(host, double, model->correlation_se, irt_correlations_size(model));
	copy->shapes = IRT_COPY(host, IrtShape, model->shapes, model->n_groups);
	for (int g = 0; model->shapes && g < model->n_groups; g++)
		copy->shapes[g].weights =
			IRT_COPY(host, double, model->shapes[g].weights, model->shapes[g].n);
	copy->fit = IRT_COPY(host, IrtFitSummary, model->fit, 1);
	return copy;
}

static int
fewer_df(int a, int b)
{
	return a > 0 && b > 0 ? IRT_MIN(a, b) : IRT_MAX(a, b);
}

int
irt_model_df(const IrtModel *model)
{
	return fewer_df(model->inherited_df, model->fit ? model->fit->design_df : 0);
}

void
irt_model_inherit_df(IrtModel *model, const IrtModel *earlier)
{
	model->inherited_df = fewer_df(model->inherited_df, irt_model_df(earlier));
}

bool
irt_model_has_constraints(const IrtModel *model)
{
	for (int e = 0; e < model->n_group_items; e++)
		if (model->group_items[e].constraints)
			return true;
	return model->latent_constraints != NULL;
}

void
irt_model_drop_constraints(IrtModel *model)
{
	for (int e = 0; e < model->n_group_items; e++)
		model->group_items[e].constraints = NULL;
	model->latent_constraints = NULL;
}

const char *
irt_stop_hint(IrtStopCause stop)
{
	static const char *const hints[] = {
		[IRT_CAUSE_UNKNOWN] = "Fit it again, or use irt_accept(model) to take it as it is.",
		[IRT_CAUSE_ITERATIONS] =
			"Refit with a larger max_iterations, or use irt_accept(model) to take it as it is.",
		[IRT_CAUSE_STALLED] =
			"No step raised the likelihood, so more iterations will not help. Fit a simpler model "
			"or give priors, or use irt_accept(model) to take it as it is.",
		[IRT_CAUSE_INTEGRATION] = "The integration_error of irt_summary is too large, so more "
								  "iterations will not help. Fit fewer factors or leave out very "
								  "steep items, or use irt_accept(model) to take it as it is."};

	return hints[stop];
}

bool
irt_model_require_usable(IrtHost *host, const IrtModel *model)
{
	if (model->fit && !model->fit->converged && !model->fit->accepted)
		return IRT_FAIL(host, IRT_NOT_READY, irt_stop_hint(model->fit->stopped_by),
						"the model did not converge in %d iterations", model->fit->iterations);
	return true;
}

bool
irt_model_require_group(IrtHost *host, const IrtModel *model, int *group)
{
	if (*group == IRT_ALL_GROUPS && model->n_groups > 1)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass group_id.",
						"the model has a latent distribution for each of %d groups",
						model->n_groups);
	*group = IRT_MAX(*group, 0);
	return true;
}

bool
irt_model_require_one_factor(IrtHost *host, const IrtModel *model, const char *what)
{
	if (model->n_factors > 1)
		return IRT_FAIL(host, IRT_UNSUPPORTED, "Fit each factor's items on their own.",
						"%s needs a model with one factor, but this one has %d", what,
						model->n_factors);
	return true;
}

bool
irt_model_require_item(IrtHost *host, const IrtModel *model, IrtKey key, const char *whose)
{
	return irt_key_find(model->keys, model->n_items, key) >= 0 ||
		   irt_model_constant(model, key) >= 0 ||
		   IRT_FAIL(host, IRT_UNKNOWN, "irt_items(model) lists a model's items.",
					"item \"%s\" is not in %s", irt_key_text(host, key), whose);
}

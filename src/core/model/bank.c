#include "core/model/bank.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/vector.h"
#include "core/model/shape.h"
#include "core/model/validate.h"

static int
compare_group_items(const void *left, const void *right)
{
	const IrtKeyedGroupItem *a = left, *b = right;
	const int order = irt_key_compare(a->key, b->key);

	return order ? order : a->group_item.group - b->group_item.group;
}

static bool
may_follow(IrtHost *host, const IrtKeyedGroupItem *before, const IrtKeyedGroupItem *group_item)
{
	if (compare_group_items(before, group_item) == 0)
		return IRT_FAIL(host, IRT_DUPLICATE,
						"Keep one row for each item, for example with DISTINCT ON.",
						"item \"%s\" is given twice", irt_key_text(host, group_item->key));
	if (before->group_item.item.n_factors != group_item->group_item.item.n_factors)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"Give every item a slope for each factor, with 0 where it has none.",
						"items \"%s\" and \"%s\" have different numbers of factors, %d and %d",
						irt_key_text(host, before->key), irt_key_text(host, group_item->key),
						before->group_item.item.n_factors, group_item->group_item.item.n_factors);
	return true;
}

IrtModel *
irt_bank(IrtHost *host, IrtKeyedGroupItem *group_items, int n_group_items, int n_groups,
		 int n_covariates)
{
	int n_items = n_group_items > 0;

	qsort(group_items, (size_t) n_group_items, sizeof *group_items, compare_group_items);
	for (int e = 1; e < n_group_items; e++)
	{
		if (!may_follow(host, &group_items[e - 1], &group_items[e]))
			return NULL;
		n_items += irt_key_compare(group_items[e - 1].key, group_items[e].key) != 0;
	}

	const int n_factors = n_group_items > 0 ? group_items[0].group_item.item.n_factors : 0;

	if (!irt_model_validate_counts(host, n_items, n_factors, n_groups, n_covariates))
		return NULL;

	IrtModel *model =
		irt_model_new(host, n_items, n_group_items, n_factors, n_groups, n_covariates);

	for (int e = 0, item = -1; e < n_group_items; e++)
	{
		if (e == 0 || irt_key_compare(group_items[e - 1].key, group_items[e].key) != 0)
			model->keys[++item] = group_items[e].key;
		model->group_items[e] = group_items[e].group_item;
		model->group_items[e].key = item;
	}
	irt_model_index(model);
	return model;
}

bool
irt_model_set_latent(IrtHost *host, IrtModel *model, int group, const double *means,
					 const double *covariance)
{
	const size_t n = (size_t) model->n_factors;

	if (!irt_model_require_usable(host, model))
		return false;
	if (model->n_covariates > 0)
		return IRT_FAIL(host, IRT_UNSUPPORTED,
						"Make a bank of its items first: irt_bank(item, parameters) over "
						"irt_items(model).",
						"the latent distribution of this model depends on covariates");
	if (!irt_model_require_group(host, model, &group))
		return false;
	/* The shift of a link is kept in this population's SDs. */
	for (int e = 0; group == model->reference_group && e < model->n_group_items; e++)
		if (model->group_items[e].link_se[0] > 0)
			model->group_items[e].link_se[0] =
				fmin(model->group_items[e].link_se[0] *
						 sqrt(irt_population(model, group)[n] / covariance[0]),
					 IRT_MAX_PARAMETER);
	memcpy(irt_latent_mean(model, group), means, n * sizeof(double));
	memcpy(irt_latent_covariance(model, group), covariance, n * n * sizeof(double));
	irt_model_set_shape(host, model, group, NULL, 0);
	model->name = "bank";
	irt_model_inherit_df(model, model);
	model->fit = NULL;
	model->latent_fixed = NULL;
	model->latent_constraints = NULL;
	model->latent_se = model->correlation_se = model->change_se = NULL;
	model->population = NULL;
	return true;
}

/* Uneven points share their weights between the two nearest of as many even ones. */
static double *
bin_evenly(IrtHost *host, const double *thetas, const double *weights, int n)
{
	double *bins = IRT_NEW(host, double, n), low = INFINITY, high = -INFINITY;
	const double total = irt_sum(weights, (size_t) n);

	for (int i = 0; i < n; i++)
	{
		low = fmin(low, thetas[i]);
		high = fmax(high, thetas[i]);
	}
	for (int i = 0; i < n; i++)
	{
		const double place = (thetas[i] - low) / (high - low) * (n - 1);
		const int k = IRT_MIN((int) place, n - 2);

		bins[k] += weights[i] / total * (k + 1 - place);
		bins[k + 1] += weights[i] / total * (place - k);
	}
	return bins;
}

static bool
histogram_moments(IrtHost *host, const double *thetas, const double *weights, int n, double *mean,
				  double *variance)
{
	const double total = irt_sum(weights, (size_t) n);
	bool varies = false;

	for (int i = 0, first = -1; i < n; i++)
	{
		if (!(weights[i] >= 0) || !(fabs(thetas[i]) <= IRT_MAX_PARAMETER))
			return IRT_FAIL(host, IRT_BAD_ARGUMENT,
							"Weights are 0 or more, and thetas are on the items' scale.",
							"the density has the weight %g at theta %g", weights[i], thetas[i]);
		first = first < 0 && weights[i] > 0 ? i : first;
		varies |= weights[i] > 0 && thetas[i] != thetas[first];
	}
	if (!varies || !isfinite(total))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Give weights that add up to 1.",
						"the density needs a finite weight above 0 at two thetas or more");
	*mean = *variance = 0;
	for (int i = 0; i < n; i++)
		*mean += weights[i] / total * thetas[i];
	for (int i = 0; i < n; i++)
		*variance += weights[i] / total * pow(thetas[i] - *mean, 2);
	return true;
}

bool
irt_model_set_density(IrtHost *host, IrtModel *model, int group, const double *thetas,
					  const double *weights, int n)
{
	double mean, variance;

	if (n > IRT_MAX_KNOTS)
		return IRT_FAIL(host, IRT_TOO_LARGE, "Add up the weights of neighbouring thetas.",
						"the density has %d points; the limit is %d", n, IRT_MAX_KNOTS);
	if (!irt_model_require_one_factor(host, model, "a latent density") ||
		!histogram_moments(host, thetas, weights, n, &mean, &variance) ||
		!irt_model_set_latent(host, model, group, &mean, &variance))
		return false;
	irt_model_set_shape(host, model, IRT_MAX(group, 0), bin_evenly(host, thetas, weights, n), n);
	return true;
}

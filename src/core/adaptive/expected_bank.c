#include "core/adaptive/expected_bank.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/setup/centre.h"
#include "core/fitting/setup/pooled.h"
#include "core/model/regression_error.h"
#include "core/model/scale_error.h"

/* A mean and a spread use up three items, as in the James-Stein estimate, and fewer than this leave
 * too little. */
#define FEWEST_SLOPES 5
#define SPREAD_ROUNDS 30

/* An item's error is averaged over persons from -3 to 3 SDs. */
#define N_NODES 13
#define NODE_STEP 0.5

/* The distribution of the true sizes of one factor's slopes. */
typedef struct SlopeSizes
{
	double mean, variance;
} SlopeSizes;

/* The error variance of a slope that is to be drawn in; 0 for one that its fit has pooled already.
 */
static double
slope_error(const bool *pooled, const IrtGroupItem *group_item, int factor)
{
	const size_t n = (size_t) irt_item_n_parameters(&group_item->item);

	if (!group_item->covariance || pooled[group_item->key])
		return 0;
	return group_item->covariance[factor * (n + 1)];
}

/* By moments, with each slope weighted by its precision. False if there are too few slopes. */
static bool
estimate_sizes(IrtHost *host, const IrtModel *model, const bool *pooled, int factor,
			   SlopeSizes *sizes)
{
	double *slopes = IRT_NEW_RAW(host, double, model->n_group_items);
	double *errors = IRT_NEW_RAW(host, double, model->n_group_items);
	int n = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		slopes[n] = fabs(model->group_items[e].item.parameters[factor]);
		errors[n] = slope_error(pooled, &model->group_items[e], factor);
		n += errors[n] > 0;
	}
	*sizes = (SlopeSizes){0, 1};
	for (int round = 0; n >= FEWEST_SLOPES && round < SPREAD_ROUNDS; round++)
	{
		double weights = 0, sum = 0, squared_weights = 0, excess = 0;

		for (int i = 0; i < n; i++)
		{
			weights += 1 / (sizes->variance + errors[i]);
			sum += slopes[i] / (sizes->variance + errors[i]);
		}
		sizes->mean = sum / weights;
		for (int i = 0; i < n; i++)
		{
			const double weight = 1 / (sizes->variance + errors[i]), gap = slopes[i] - sizes->mean;

			squared_weights += weight * weight;
			excess += weight * weight * (gap * gap * n / (n - 3) - errors[i]);
		}
		sizes->variance = fmax(excess / squared_weights, 0);
		host->poll(host);
	}
	return n >= FEWEST_SLOPES && isfinite(sizes->mean + sizes->variance);
}

/*
 * The posterior of a slope that is as likely to be reversed as not. The other parameters follow it
 * by their regression on it.
 */
static void
draw_in(IrtGroupItem *group_item, int factor, SlopeSizes sizes)
{
	const size_t n = (size_t) irt_item_n_parameters(&group_item->item);
	double *parameters = group_item->item.parameters, *covariance = group_item->covariance;
	const double slope = parameters[factor], error = covariance[factor * (n + 1)];
	const double total = sizes.variance + error;
	const double centre = sizes.mean * tanh(sizes.mean * slope / total);
	double with_slope[IRT_MAX_ITEM_PARAMETERS];

	memcpy(with_slope, covariance + factor * n, n * sizeof(double));
	irt_add_scaled(parameters, (centre - slope) / total, with_slope, n);
	for (size_t i = 0; i < n; i++)
		irt_add_scaled(covariance + i * n, -with_slope[i] / total, with_slope, n);
}

/*
 * The variance of the shift in eta that an item's errors amount to, for the persons whom it
 * measures. These lie along its slopes, in its group's population.
 */
static double
eta_error(IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item)
{
	const IrtItem *item = &group_item->item;
	const size_t n_factors = (size_t) item->n_factors, n_shape = (size_t) irt_item_n_shape(item);
	const size_t size = (size_t) item->n_categories * N_NODES;
	const double *mean = irt_population(model, irt_group_item_group(model, group_item));
	const double *covariance = mean + n_factors;
	const double sd = sqrt(irt_quadratic_form(covariance, item->parameters, n_factors));
	double *log_p = IRT_NEW_RAW(host, double, (2 + n_shape) * size);
	const IrtItemValues values = {N_NODES, log_p, log_p + size, NULL, log_p + 2 * size};
	double z[N_NODES], etas[N_NODES], errors = 0, weights = 0;

	for (int q = 0; q < N_NODES; q++)
	{
		z[q] = (q - (N_NODES - 1) / 2.0) * NODE_STEP;
		etas[q] = irt_item_eta(item, mean) + z[q] * sd;
	}
	irt_item_evaluate(item, etas, N_NODES, &values);
	for (size_t q = 0; sd > 0 && q < N_NODES; q++)
	{
		/* The information that eta shares with each parameter, and its own. */
		double shared[IRT_MAX_ITEM_PARAMETERS], information = 0;

		memset(shared + n_factors, 0, n_shape * sizeof(double));
		for (size_t k = 0; k < (size_t) item->n_categories; k++)
		{
			const double first = values.first[k * N_NODES + q], p = exp(log_p[k * N_NODES + q]);

			information += p * first * first;
			for (size_t s = 0; s < n_shape; s++)
				shared[n_factors + s] += p * first * values.shape[(k * n_shape + s) * N_NODES + q];
		}
		for (size_t f = 0; f < n_factors; f++)
			shared[f] = information * (mean[f] + z[q] / sd *
													 irt_dot(covariance + f * n_factors,
															 item->parameters, n_factors));
		errors += exp(-z[q] * z[q] / 2) *
				  irt_quadratic_form(group_item->covariance, shared, n_factors + n_shape);
		weights += exp(-z[q] * z[q] / 2) * information * information;
	}
	return errors > 0 && weights > 0 ? errors / weights : 0;
}

/* The mean of an ogive over a normal shift is a flatter ogive. */
static void
flatten(IrtHost *host, const IrtModel *model, IrtGroupItem *group_item)
{
	const IrtMark mark = irt_mark(host);
	const double unit = group_item->item.link == IRT_PROBIT ? 1 : IRT_OGIVE_SCALING;

	irt_item_apply_scaling(&group_item->item,
						   1 / sqrt(1 + eta_error(host, model, group_item) / (unit * unit)));
	irt_release(host, mark);
	host->poll(host);
}

static void
remove_scale_error(IrtHost *host, IrtModel *bank)
{
	double *error = irt_scale_error(host, bank);

	for (int i = 0; i < irt_scale_size(bank) * irt_scale_size(bank); i++)
		error[i] = -error[i];
	irt_scale_error_add(host, bank, error);
}

/* Where a step has put an item's thresholds out of order, it goes back to its estimates. */
static void
keep_admissible(IrtItem *item, const IrtItem *estimated)
{
	if (!irt_item_admissible(item))
		memcpy(item->parameters, estimated->parameters,
			   (size_t) irt_item_n_parameters(item) * sizeof(double));
}

const IrtModel *
irt_expected_bank(IrtHost *host, const IrtModel *model)
{
	bool exact = true;

	for (int e = 0; e < model->n_group_items; e++)
		exact &= !model->group_items[e].covariance;
	if (exact)
		return model;

	IrtModel *bank = irt_model_copy(host, model);
	const IrtMark mark = irt_mark(host);
	const bool *pooled = irt_pooled_items(host, model);

	remove_scale_error(host, bank);
	bank->scale_error = NULL;
	/* The slopes of exploratory factors have no common size. */
	for (int f = 0; !bank->exploratory && f < bank->n_factors; f++)
	{
		SlopeSizes sizes;

		if (!estimate_sizes(host, bank, pooled, f, &sizes))
			continue;
		for (int e = 0; e < bank->n_group_items; e++)
			if (slope_error(pooled, &bank->group_items[e], f) > 0)
				draw_in(&bank->group_items[e], f, sizes);
	}
	for (int e = 0; e < bank->n_group_items; e++)
	{
		IrtGroupItem *group_item = &bank->group_items[e];

		if (!group_item->covariance)
			continue;
		keep_admissible(&group_item->item, &model->group_items[e].item);
		flatten(host, bank, group_item);
		keep_admissible(&group_item->item, &model->group_items[e].item);
	}
	irt_release(host, mark);
	return bank;
}

/* The variance of a factor's regression, from the mean of the covariates to where they are 0. */
static double
variance_to_origin(const IrtModel *model, size_t factor)
{
	const size_t n = (size_t) irt_regression_sources(model);
	const double *row = model->regression_error +
						n * (factor * irt_regression_rows(model) + model->reference_group);

	return irt_dot(row, row, n);
}

/*
 * Where that variance is the larger part, and no linking has undone it, the shift at the
 * population's mean becomes that of a sample's mean, with whatever design effect the stretch shows.
 */
double *
irt_scale_error_in_population(IrtHost *host, const IrtModel *model)
{
	const int group = model->reference_group;
	const size_t size = (size_t) irt_scale_size(model), n = (size_t) model->n_factors;
	double *error = irt_scale_error(host, model);

	if (!model->population || !model->regression_error || !model->latent_fixed)
		return error;

	const IrtOrigins origins = irt_origins(model);

	for (size_t f = 0; f < n; f++)
	{
		double *shift = error + 2 * f * size;
		const double *stretch = shift + size, mean = irt_population(model, group)[f];
		const double at_mean =
			shift[2 * f] + mean * (2 * shift[2 * f + 1] + mean * stretch[2 * f + 1]);
		const double of_sample = irt_latent_covariance(model, group)[f * n + f] *
								 fmax(2 * stretch[2 * f + 1], 1 / model->group_n[group]);
		const double to_origin =
			origins.follows[f] < 0 ? 0 : variance_to_origin(model, origins.follows[f]);

		if (!(fmin(at_mean, to_origin) > of_sample && at_mean > to_origin / 2))
			continue;
		for (size_t i = 0; i < size; i++)
			if (i != 2 * f)
				shift[i] = error[i * size + 2 * f] = -mean * stretch[i];
		shift[2 * f] = of_sample + mean * mean * stretch[2 * f + 1];
	}
	return error;
}

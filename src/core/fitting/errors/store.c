#include "core/fitting/errors/store.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/setup/centre.h"
#include "core/model/regression_error.h"
#include "core/model/scale_error.h"

/* The shifts of a general factor and of its specific ones move the items alike. */
#define SCALE_RIDGE 1e-6

typedef struct Errors
{
	const IrtMaximum *maximum;
	const IrtParameterMap *map; /* of the joint parameters */
	const double *covariance;
	const double *prediction_meat; /* or NULL */
} Errors;

static double
covariance_of(const Errors *errors, const IrtMapRow *a, const IrtMapRow *b)
{
	double sum = 0;

	for (int s = 0; s < a->n; s++)
		for (int t = 0; t < b->n; t++)
			sum += a->weight[s] * b->weight[t] *
				   errors->covariance[(size_t) a->free[s] * errors->map->n_free + b->free[t]];
	return a == b ? fmax(sum, 0) : sum;
}

static void
store_group_item(const Errors *errors, int e)
{
	const IrtMapRow *rows = errors->map->rows + errors->map->first_full[e];
	const int n = irt_maximum_size(errors->maximum, e);
	double *matrix = IRT_NEW_RAW(errors->maximum->host, double, (size_t) n *n);

	for (int i = 0; i < n; i++)
		for (int j = 0; j <= i; j++)
			matrix[i * n + j] = matrix[j * n + i] = covariance_of(errors, &rows[i], &rows[j]);
	errors->maximum->model->group_items[e].covariance = matrix;
}

/*
 * Under sampling weights, the item's own persons' scores go through the sandwich. What the
 * cluster's other items give it grows by the same design effect.
 */
static double *
weigh_own_error(const IrtMaximum *maximum, int e, const IrtStats *observed, const double *own,
				double *rest)
{
	const int n = irt_maximum_size(maximum, e);
	const size_t first = maximum->map->first_pair[e], n_pairs = (size_t) n * n;
	const double *information = irt_own_with_priors(maximum, e, observed->information + first);
	const double *meat = irt_own_with_priors(maximum, e, observed->item_meat + first);
	const double n_own = maximum->map->first_free[e + 1] - maximum->map->first_free[e];
	const double effect = irt_dot(own, meat, n_pairs) / fmax(n_own, 1);
	double *weighed = IRT_NEW(maximum->host, double, n_pairs);

	irt_add_scaled(weighed, effect, rest, n_pairs);
	irt_add_transformed(maximum->host, weighed, -effect, rest, n, n, information);
	irt_add_transformed(maximum->host, weighed, 1, rest, n, n, meat);
	return weighed;
}

/* Adds each item's own error, less the part of it that lies along the cluster's modes. */
static void
add_own_errors(const IrtMaximum *maximum, const IrtClusterModes *cluster, const IrtStats *observed)
{
	IrtHost *host = maximum->host;
	const IrtMark mark = irt_mark(host);
	const int m = cluster->n_modes;
	const double *of_modes = irt_modes_covariance(maximum, cluster, observed->information);

	for (int i = 0; i < cluster->items.n_members; i++)
	{
		const IrtMark inner = irt_mark(host);
		const int e = cluster->items.members[i], n = irt_maximum_size(maximum, e);
		const double *responses = irt_mode_responses(maximum, cluster, e);
		const double *own =
			irt_own_covariance(maximum, e, observed->information + maximum->map->first_pair[e]);
		double *half = IRT_NEW_RAW(host, double, (size_t) m *n);
		double *covariance = maximum->model->group_items[e].covariance;

		host->poll(host);
		own = own ? own : irt_own_fisher_covariance(maximum, e);

		double *rest = IRT_COPY(host, double, own, (size_t) n *n);

		irt_multiply(m, n, m, 1, of_modes, false, responses, false, 0, half);
		irt_multiply(n, n, m, -1, responses, true, half, false, 1, rest);
		if (observed->item_meat)
			rest = weigh_own_error(maximum, e, observed, own, rest);
		irt_covariance_repair(rest, n);
		irt_add_scaled(covariance, 1, rest, (size_t) n * n);
		irt_release(host, inner);
	}
	irt_release(host, mark);
}

/* The delta method for a function of two factors' covariance and their two variances, in that
 * order. */
static double
pair_se(const Errors *errors, int group, int f, int g, const double gradient[3])
{
	const IrtModel *model = errors->maximum->model;
	const int n = model->n_factors, places[] = {f * n + g, f * n + f, g * n + g};
	const IrtMapRow *rows =
		irt_latent_rows(errors->map, model) + (irt_latent_covariance(model, group) - model->latent);
	double sum = 0;

	for (int i = 0; i < 3; i++)
		for (int j = 0; j < 3; j++)
			sum += gradient[i] * gradient[j] *
				   covariance_of(errors, &rows[places[i]], &rows[places[j]]);
	return sqrt(fmax(sum, 0));
}

static double
correlation_se(const Errors *errors, int group, int f, int g)
{
	const int n = errors->maximum->model->n_factors;
	const double *matrix = irt_latent_covariance(errors->maximum->model, group);
	const double both = matrix[f * n + g], first = matrix[f * n + f], second = matrix[g * n + g];

	return pair_se(errors, group, f, g, (double[]){1, -both / first / 2, -both / second / 2}) /
		   sqrt(first * second);
}

/* The sampling variance of the mean change that a group's covariates predict. */
static double
predicted_change_variance(const Errors *errors, int group, int f, int g)
{
	const IrtModel *model = errors->maximum->model;
	const int n = model->n_factors;
	const double persons = model->group_n[group];
	double change[IRT_MAX_FACTORS] = {0};

	change[f] = -1;
	change[g] = 1;
	if (errors->prediction_meat)
		return irt_quadratic_form(errors->prediction_meat + (size_t) group * n * n, change, n) /
			   (persons * persons);
	return (irt_quadratic_form(irt_population(model, group) + n, change, n) -
			irt_quadratic_form(irt_latent_covariance(model, group), change, n)) /
		   persons;
}

/* Of the difference of two factors' means over a group's persons. */
static double
change_se(const Errors *errors, int group, int f, int g)
{
	IrtHost *host = errors->maximum->host;
	const IrtModel *model = errors->maximum->model;
	const IrtMark mark = irt_mark(host);
	const size_t n_covariates = (size_t) model->n_covariates, width = 1 + n_covariates;
	const double *sums = irt_margins_products(errors->maximum->objective->centred, group);
	const double *weights = irt_latent_weights(model);
	const IrtMapRow *latent = irt_latent_rows(errors->map, model),
					*rows[2 * (1 + IRT_MAX_COVARIATES)];
	double *gradient = IRT_NEW_RAW(host, double, 2 * width);
	double variance = predicted_change_variance(errors, group, f, g);

	for (size_t i = 0; i < 2 * width; i++)
	{
		const size_t c = i / 2, factor = (size_t) (i % 2 ? g : f);
		const double *value = c == 0 ? irt_latent_mean(model, group) + factor
									 : weights + factor * n_covariates + c - 1;

		rows[i] = latent + (value - model->latent);
		gradient[i] = (i % 2 ? 1 : -1) * sums[c * width] / sums[0];
	}
	for (size_t i = 0; i < 2 * width; i++)
		for (size_t j = 0; j < 2 * width; j++)
			variance += gradient[i] * gradient[j] * covariance_of(errors, rows[i], rows[j]);
	irt_release(host, mark);
	return sqrt(fmax(variance, 0));
}

/* Only factors that share their origin, through fixed or tied items, have a change between them. */
static void
store_changes(const Errors *errors)
{
	IrtModel *model = errors->maximum->model;
	const IrtOrigins origins = irt_origins(model);
	const int n = model->n_factors;

	for (int i = 0; i < irt_correlations_size(model); i++)
	{
		const int group = i / (n * n), f = i / n % n, g = i % n;

		if (f >= g || origins.follows[f] != origins.follows[g])
			continue;
		errors->maximum->host->poll(errors->maximum->host);
		if (!model->change_se)
			model->change_se = IRT_NEW(errors->maximum->host, double, irt_correlations_size(model));
		model->change_se[i] = change_se(errors, group, f, g);
		model->change_se[(group * n + g) * n + f] =
			sqrt(pair_se(errors, group, f, g, (double[]){-2, 1, 1}));
	}
}

static void
store_latent(const Errors *errors)
{
	IrtModel *model = errors->maximum->model;
	const IrtMapRow *rows = irt_latent_rows(errors->map, model);
	const int n = model->n_factors;

	model->latent_se = IRT_NEW(errors->maximum->host, double, irt_latent_size(model));
	for (int i = 0; i < irt_latent_size(model); i++)
		model->latent_se[i] = sqrt(covariance_of(errors, &rows[i], &rows[i]));
	if (n == 1)
		return;
	model->correlation_se = IRT_NEW(errors->maximum->host, double, irt_correlations_size(model));
	for (int i = 0; i < irt_correlations_size(model); i++)
		if (i / n % n != i % n)
			model->correlation_se[i] = correlation_se(errors, i / (n * n), i / n % n, i % n);
}

/* ---- The scale error */

/* Sums over items, for the least-squares shifts and stretches of their errors. */
typedef struct ScaleSums
{
	double *information;
	double *own;       /* the covariance that the items' own errors give the gradients */
	double *gradients; /* a row over the joint parameters for each shift and stretch */
} ScaleSums;

static void
add_to_scale(const Errors *errors, int e, const ScaleSums *sums)
{
	const IrtMaximum *maximum = errors->maximum;
	IrtHost *host = maximum->host;
	const IrtMark mark = irt_mark(host);
	const int n = irt_maximum_size(maximum, e), size = irt_scale_size(maximum->model);
	double *directions = IRT_NEW_RAW(host, double, 2 * (size_t) size * n);
	double *weights = directions + (size_t) size * n;

	irt_scale_directions(&maximum->model->group_items[e].item, directions);
	/* A fixed slope cannot stretch. */
	for (int f = 0; f < maximum->model->n_factors; f++)
		if (irt_parameter_fixed(&maximum->model->group_items[e], f))
			directions[(2 * f + 1) * n + f] = 0;
	irt_multiply(size, n, n, 1, directions, false, irt_fisher_information(maximum, e), false, 0,
				 weights);
	irt_multiply(size, size, n, 1, weights, false, directions, true, 1, sums->information);
	irt_add_transformed(host, sums->own, 1, weights, size, n,
						irt_own_fisher_covariance(maximum, e));
	for (size_t a = 0; a < (size_t) size; a++)
		irt_rows_add_gradient(errors->map->rows + errors->map->first_full[e], n, weights + a * n,
							  sums->gradients + a * errors->map->n_free);
	irt_release(host, mark);
}

/*
 * Without centring theta is larger by the regression weights times the centre. That adds its error
 * to the shift, which is also measured at another origin.
 */
static void
uncentre_shifts(const Errors *errors, double *gradients, double *own)
{
	const IrtModel *model = errors->maximum->model;
	const double *centre = errors->maximum->objective->centre;
	const size_t n = (size_t) errors->map->n_free, size = (size_t) irt_scale_size(model);
	const IrtOrigins origins = irt_origins(model);

	for (size_t f = 0; f < (size_t) model->n_factors; f++)
	{
		const int followed = origins.follows[f];

		if (followed < 0)
			continue;

		const double move =
			irt_dot(irt_latent_weights(model) + (size_t) followed * model->n_covariates, centre,
					(size_t) model->n_covariates);
		double *shift = gradients + 2 * f * n;

		irt_add_scaled(shift, -move, shift + n, n);
		irt_centre_gradient(model, errors->map, centre, followed, shift);
		irt_add_scaled(own + 2 * f * size, -move, own + (2 * f + 1) * size, size);
		for (double *row = own; row < own + size * size; row += size)
			row[2 * f] -= move * row[2 * f + 1];
	}
}

/*
 * Sets the rows over the joint parameters that give those shifts and stretches, and takes off
 * `error` what independent errors would give them. False, with nothing done, if they have none.
 */
static bool
fit_scale(const Errors *errors, double *gradients, double *error)
{
	IrtHost *host = errors->maximum->host;
	const IrtModel *model = errors->maximum->model;
	const int size = irt_scale_size(model), n = errors->map->n_free;
	const size_t n_pairs = (size_t) size * size;
	const ScaleSums sums = {IRT_NEW(host, double, n_pairs), IRT_NEW(host, double, n_pairs),
							IRT_NEW(host, double, (size_t) size *n)};

	for (int e = 0; e < model->n_group_items; e++)
		if (irt_group_item_estimated(&model->group_items[e]))
			add_to_scale(errors, e, &sums);
	for (int a = 0; a < size; a++)
		sums.information[a * size + a] +=
			SCALE_RIDGE * (sums.information[a * size + a] + SCALE_RIDGE);
	if (!irt_invert(sums.information, size))
		return false;
	irt_multiply(size, n, size, 1, sums.information, false, sums.gradients, false, 0, gradients);
	irt_add_transformed(host, error, -1, sums.information, size, size, sums.own);
	return true;
}

static double *
scale_error(const Errors *errors)
{
	IrtHost *host = errors->maximum->host;
	const int size = irt_scale_size(errors->maximum->model), n = errors->map->n_free;
	double *error = IRT_NEW(host, double, (size_t) size *size);
	const IrtMark mark = irt_mark(host);
	double *gradients = IRT_NEW_RAW(host, double, (size_t) size *n);

	if (fit_scale(errors, gradients, error))
	{
		if (errors->maximum->model->n_covariates > 0)
			uncentre_shifts(errors, gradients, error);
		irt_add_transformed(host, error, 1, gradients, size, n, errors->covariance);
		irt_covariance_repair(error, size);
	}
	irt_release(host, mark);
	return error;
}

void
irt_errors_store(const IrtMaximum *maximum, const IrtJoint *joint, const double *covariance,
				 const IrtStats *observed)
{
	const Errors errors = {maximum, joint->map, covariance, observed->prediction_meat};

	for (int e = 0; e < maximum->model->n_group_items; e++)
		if (irt_group_item_estimated(&maximum->model->group_items[e]))
			store_group_item(&errors, e);
	for (int c = 0; c < joint->n_clusters; c++)
		if (!joint->clusters[c].anchors)
			add_own_errors(maximum, &joint->clusters[c], observed);
	store_latent(&errors);
	store_changes(&errors);
	maximum->model->scale_error = scale_error(&errors);
}

double *
irt_errors_of_regression(const IrtMaximum *maximum, const IrtJoint *joint, const double *covariance)
{
	const Errors errors = {maximum, joint->map, covariance};
	const IrtModel *model = maximum->model;
	const int n_rows = irt_regression_rows(model), n = model->n_factors * n_rows;
	const IrtMapRow *latent = irt_latent_rows(joint->map, model);
	double *matrix = IRT_NEW_RAW(maximum->host, double, (size_t) n *n), *next = matrix;

	for (int i = 0; i < n; i++)
	{
		const IrtMapRow *row = latent + irt_regression_place(model, i / n_rows, i % n_rows);

		maximum->host->poll(maximum->host);
		for (int j = 0; j < n; j++)
			*next++ = covariance_of(&errors, row,
									latent + irt_regression_place(model, j / n_rows, j % n_rows));
	}
	return matrix;
}

void
irt_errors_uncentre(const IrtMaximum *maximum, const IrtJoint *joint, const double *covariance,
					IrtModel *copy)
{
	const double *centre = maximum->objective->centre;
	const int n = joint->map->n_free;
	const size_t size = (size_t) copy->n_factors * n;
	double *gradients = IRT_NEW(maximum->host, double, 2 * size), *columns = gradients + size;

	for (int f = 0; f < copy->n_factors; f++)
		irt_centre_gradient(copy, joint->map, centre, f, gradients + (size_t) f * n);
	irt_multiply(copy->n_factors, n, n, 1, gradients, false, covariance, false, 0, columns);

	const int n_scale = irt_scale_size(copy);
	double *scale = IRT_NEW(maximum->host, double, (size_t) n_scale *n);
	double *with_scale = IRT_NEW(maximum->host, double, (size_t) n_scale *n_scale);

	fit_scale(&(Errors){maximum, joint->map, covariance}, scale, with_scale);
	irt_multiply(copy->n_factors, n_scale, n, 1, columns, false, scale, true, 0, with_scale);
	irt_centre_carry_errors(maximum->host, copy, joint->map, centre, columns, with_scale);
}

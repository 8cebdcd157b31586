#include "core/fitting/search/objective.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/search/pooling_lifts.h"

/*
 * An asymptote with a prior is searched as a logit. One without may well be best at 0 or 1, which a
 * logit never reaches, so it is searched as an angle: there the bound is an ordinary maximum.
 */
typedef enum Scale
{
	PLAIN,
	LOGIT,
	ANGLE
} Scale;

#define ANGLE_UNIT 4          /* gives steps of about a logit's size */
#define AT_BOUND 5e-4         /* the slope of that scale at a probability of 1e-6 */
#define OFF_BOUND 0.04        /* an angle that gives a probability of 1e-4 */
#define LEAST_CONVEXITY 0.002 /* a bound with less than this is not worth leaving */

/* A parameter's value at x, and its first two derivatives. */
typedef struct Scaled
{
	double value;
	double first;
	double second;
} Scaled;

static Scale
scale_of(const IrtObjective *objective, int parameter)
{
	const IrtRole role = objective->map->roles[parameter];

	if (role != IRT_GUESSING && role != IRT_UPPER)
		return PLAIN;
	return objective->penalty.priors[parameter].kind == IRT_PRIOR_NONE ? ANGLE : LOGIT;
}

static double
logistic(double x)
{
	return 1 / (1 + exp(-x));
}

static Scaled
scaled(const IrtObjective *objective, int parameter, double x)
{
	const Scale scale = scale_of(objective, parameter);

	if (scale == PLAIN)
		return (Scaled){x, 1, 0};
	if (scale == ANGLE)
		return (Scaled){pow(sin(x / ANGLE_UNIT), 2), sin(2 * x / ANGLE_UNIT) / ANGLE_UNIT,
						2 * cos(2 * x / ANGLE_UNIT) / (ANGLE_UNIT * ANGLE_UNIT)};

	const double p = logistic(x), q = logistic(-x);

	return (Scaled){p, p * q, p * q * (q - p)};
}

IrtPoint
irt_point_new(const IrtObjective *objective)
{
	const size_t n = (size_t) objective->map->n_free;
	const IrtRequest request = irt_objective_request(objective, IRT_ASK_GRADIENT);
	double *values = IRT_NEW(objective->host, double, 4 * n);
	const struct IrtPointDetails details = {.prior_curvature = values + 2 * n,
											.transform_curvature = values + 3 * n,
											.stats = irt_stats_new(objective->host, &request)};

	return (IrtPoint){.x = values,
					  .gradient = values + n,
					  .details = IRT_COPY(objective->host, struct IrtPointDetails, &details, 1)};
}

void
irt_objective_begin(IrtObjective *objective)
{
	IrtHost *host = objective->host;
	const IrtParameterMap *map = objective->map = irt_map_new(host, objective->model);

	objective->penalty.priors = IRT_NEW(host, IrtPrior, map->n_free);
	objective->penalty.weak = IRT_NEW(host, IrtPrior, map->n_free);
	objective->penalty.latent_weak = IRT_NEW(host, double, objective->model->n_groups);
	objective->values = IRT_NEW(host, double, map->n_free);
	objective->quadrature.method = IRT_NO_QUADRATURE;
	objective->last = (IrtLastPass){0};
}

void
irt_objective_read(const IrtObjective *objective, double *x)
{
	irt_map_read(objective->host, objective->map, objective->model, x);
	for (int i = 0; i < objective->map->n_free; i++)
		if (scale_of(objective, i) != PLAIN)
			x[i] = scale_of(objective, i) == LOGIT ? log(x[i] / (1 - x[i]))
												   : ANGLE_UNIT * asin(sqrt(x[i]));
}

/* Over a group's persons the mean is mu + B mean(x), and the covariance gains B cov(x) B'. */
static void
update_population(const IrtObjective *objective, int group)
{
	const IrtModel *model = objective->model;
	const int n = model->n_factors, n_covariates = model->n_covariates;
	const double *sums = irt_margins_products(objective->centred, group);
	const double *weights = irt_latent_weights(model);
	double *mean = model->population + (size_t) group * irt_group_size(model),
		   *covariance = mean + n;

	memcpy(mean, irt_latent_mean(model, group), irt_group_size(model) * sizeof(double));
	for (int f = 0; f < n; f++)
		for (int c = 0; c < n_covariates; c++)
		{
			const double *row = sums + (size_t) (c + 1) * (n_covariates + 1);
			const double weight = weights[f * n_covariates + c] / sums[0];

			mean[f] += weight * row[0];
			for (int g = 0; g <= f; g++)
				for (int d = 0; d < n_covariates; d++)
					covariance[f * n + g] += weight *
											 (row[d + 1] - row[0] * sums[d + 1] / sums[0]) *
											 weights[g * n_covariates + d];
		}
	irt_symmetrize(covariance, n);
}

void
irt_objective_write(IrtObjective *objective, const double *x)
{
	for (int i = 0; i < objective->map->n_free; i++)
		objective->values[i] = scaled(objective, i, x[i]).value;
	irt_map_write(objective->map, objective->values, objective->model);
	for (int g = 0; objective->model->population && g < objective->model->n_groups; g++)
		update_population(objective, g);
}

double
irt_objective_jacobian(const IrtObjective *objective, const double *x, int parameter)
{
	return scaled(objective, parameter, x[parameter]).first;
}

bool
irt_objective_leave_bounds(const IrtObjective *objective, IrtPoint *at)
{
	bool moved = false;

	for (int i = 0; i < objective->map->n_free; i++)
		if (scale_of(objective, i) == ANGLE &&
			fabs(irt_objective_jacobian(objective, at->x, i)) < AT_BOUND &&
			at->details->transform_curvature[i] < -LEAST_CONVEXITY)
		{
			at->x[i] += OFF_BOUND;
			moved = true;
		}
	return moved;
}

IrtRequest
irt_objective_request(const IrtObjective *objective, IrtQuestion question)
{
	return (IrtRequest){.question = question,
						.model = objective->model,
						.map = objective->map,
						.quadrature = objective->quadrature,
						.centre = objective->centre,
						.limits = objective->limits,
						.fraction = objective->fraction};
}

static bool
ask_source(const IrtObjective *objective, const IrtRequest *request, IrtStats *stats)
{
	if (!objective->source->answer(objective->source, objective->host, request, stats))
		return false;
	irt_stats_scale(stats, objective->weight_scale);
	for (size_t i = 0; request->fraction < 1 && i < stats->n_values; i++)
		stats->values[i] /= request->fraction;
	return true;
}

/* The statistics of a gradient at the point, without priors. */
static bool
ask_unless_known(IrtObjective *objective, const IrtRequest *request, const IrtPoint *point)
{
	IrtLastPass *last = &objective->last;
	IrtStats *stats = &point->details->stats;
	const size_t x_size = (size_t) objective->map->n_free * sizeof(double);

	if (!last->values)
		return ask_source(objective, request, stats);
	if (last->fraction == request->fraction && !point->redefined &&
		memcmp(last->x, point->x, x_size) == 0)
	{
		memcpy(stats->values, last->values, stats->n_values * sizeof(double));
		return true;
	}
	if (!ask_source(objective, request, stats))
		return false;
	memcpy(last->x, point->x, x_size);
	memcpy(last->values, stats->values, stats->n_values * sizeof(double));
	last->fraction = request->fraction;
	return true;
}

bool
irt_objective_ask(const IrtObjective *objective, IrtRequest request, IrtStats *stats)
{
	if (!ask_source(objective, &request, stats))
		return false;
	if (objective->pooling)
		irt_pooling_add(objective->pooling, request.map, stats);
	/* Errors by clusters have another map, and add the priors item by item. */
	if (objective->earlier && request.map == objective->map)
	{
		irt_earlier_add_information(objective->host, objective->earlier, objective->model,
									request.map, stats->observed);
		irt_earlier_add_information(objective->host, objective->earlier, objective->model,
									request.map, stats->meat);
	}
	return true;
}

/* What the integration does not resolve. A lattice errs by a few / n_points for each person. */
static double
noise_of(const IrtObjective *objective)
{
	const IrtQuadrature *quadrature = &objective->quadrature;
	const double n = irt_sum(objective->model->group_n, (size_t) objective->model->n_groups);

	return objective->error_limit +
		   (quadrature->method == IRT_SAMPLING ? 5 * sqrt(n) / quadrature->n_points : 0);
}

static void
add_prior(const IrtPrior *prior, IrtPoint *point, int i)
{
	const double x = point->x[i], a = prior->arguments[0], b = prior->arguments[1];

	if (prior->kind == IRT_PRIOR_BETA)
	{
		const double p = logistic(x), q = logistic(-x);
		int sign;

		point->details->log_prior += (a - 1) * log(p) + (b - 1) * log(q) + lgamma_r(a + b, &sign) -
									 lgamma_r(a, &sign) - lgamma_r(b, &sign);
		point->gradient[i] += (a - 1) * q - (b - 1) * p;
		point->details->prior_curvature[i] += (a + b - 2) * p * q;
	}
	else if (prior->kind == IRT_PRIOR_LOGNORMAL)
	{
		const double z = (log(x) - a) / b;

		point->details->log_prior -= x > 0 ? z * z / 2 + log(x * b * sqrt(2 * M_PI)) : INFINITY;
		point->gradient[i] -= (z / b + 1) / x;
		point->details->prior_curvature[i] += (1 / (b * b) - z / b - 1) / (x * x);
	}
	else if (prior->kind != IRT_PRIOR_NONE)
	{
		const double z = (x - a) / b;

		point->details->log_prior -= z * z / 2 + log(b * sqrt(2 * M_PI));
		point->gradient[i] -= z / b;
		point->details->prior_curvature[i] += 1 / (b * b);
	}
}

/* A Wishart prior, which keeps a covariance off its boundary (Chung and others, 2015). */
static void
add_latent_prior(const IrtObjective *objective, int group, IrtPoint *point)
{
	const IrtModel *model = objective->model;
	const int n = model->n_factors;
	const double strength = objective->penalty.latent_weak[group],
				 *covariance = irt_latent_covariance(model, group);
	IrtPrecision precision;

	irt_precision(model, group, NULL, n, &precision);
	point->details->log_prior -= strength * (2 * precision.log_constant + n * log(2 * M_PI));
	for (int i = 0; i < n * n; i++)
	{
		const double trace = i % (n + 1) == 0 ? 1 / objective->penalty.latent_modes[i / n] : 0;

		point->details->log_prior -= strength * trace * covariance[i];
		precision.matrix[i] = strength * (precision.matrix[i] - trace);
	}
	irt_rows_add_gradient(irt_latent_rows(objective->map, model) + (covariance - model->latent),
						  n * n, precision.matrix, point->gradient);
}

bool
irt_objective_evaluate(IrtObjective *objective, IrtPoint *point)
{
	irt_objective_write(objective, point->x);
	point->redefined = irt_quadrature_update(objective->host, objective->model,
											 &objective->accuracy, &objective->quadrature);

	IrtRequest request = irt_objective_request(objective, IRT_ASK_GRADIENT);

	request.shape_information =
		objective->shapes && irt_shapes_moved(objective->model, objective->shapes);
	if (!ask_unless_known(objective, &request, point))
		return false;
	if (objective->pooling)
		irt_pooling_add(objective->pooling, objective->map, &point->details->stats);
	if (request.shape_information)
		irt_shapes_keep(objective->host, objective->model, &point->details->stats,
						objective->shapes);
	irt_stats_gradient(objective->host, &request, &point->details->stats, point->gradient);
	point->details->loglik = *point->details->stats.loglik;
	point->details->log_prior =
		objective->pooling ? irt_pooling_log_prior(objective->pooling) +
								 irt_pooling_lift_latent(objective->pooling, point->gradient)
						   : 0;
	if (objective->earlier)
		point->details->log_prior += irt_earlier_log_prior(objective->earlier, objective->model,
														   objective->map, point->gradient);
	if (objective->shapes)
		point->details->log_prior += irt_add_unit_priors(objective->model, objective->map,
														 objective->shapes, point->gradient);
	for (int i = 0; i < objective->map->n_free; i++)
	{
		const Scaled scale = scaled(objective, i, point->x[i]);

		point->details->prior_curvature[i] = 0;
		point->details->transform_curvature[i] = -point->gradient[i] * scale.second;
		point->gradient[i] *= scale.first;
		add_prior(&objective->penalty.priors[i], point, i);
		add_prior(&objective->penalty.weak[i], point, i);
	}
	for (int g = 0; g < objective->model->n_groups; g++)
		if (objective->penalty.latent_weak[g] > 0)
			add_latent_prior(objective, g, point);
	point->value = point->details->loglik + point->details->log_prior;
	point->noise = noise_of(objective);
	return true;
}

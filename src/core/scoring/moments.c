#include "core/scoring/moments.h"

#include <math.h>

#include "core/integrate/grid.h"
#include "core/scoring/expansion.h"

/* A posterior must end this many of its SDs inside the nodes. */
#define CLEARANCE 3.8

/* Beyond this many table values, sampling is quicker than reading a grid from memory. */
#define MOST_GRID_VALUES 4e6

/*
 * What the manual promises of a mean. The expansion is taken alone if its corrections are within
 * TRUSTED_EXPANSION: against the exact sums of test/sql/scoring_many_factors.sql, its error was at
 * most about seven times their size.
 */
#define TOLERANCE 0.002
#define TRUSTED_EXPANSION 0.0002
#define MOST_ERROR (TOLERANCE / 2) /* the standard error of the lattices' mean */
#define FEWEST_LATTICES 4
#define MOST_LATTICES 64

static const IrtAccuracy accuracy = {.exponent = 11, .radius = 6.3, .n_points = 2048};

struct IrtIntegrator
{
	const IrtModel *model;
	IrtQuadrature quadrature;

	const IrtSampler *sampler;
	IrtSample sample;

	const IrtGrid *grid;
	IrtPosteriorTiles tiles;
	uint32_t *rows;
	double *prior; /* for the group and mean below */
	int prior_group;
	double prior_mean[IRT_MAX_FACTORS];
	double *base;
	double *marginal;
	double *conditional;
	double *specific_means; /* by specific factor, a row: of its factor given the primary ones */
	double *specific_squares;
	double *weighted;
};

static IrtIntegrator *
new_integrator(IrtHost *host, const IrtModel *model, const IrtQuadrature *quadrature)
{
	IrtIntegrator *self = IRT_NEW(host, IrtIntegrator, 1);

	self->model = model;
	self->quadrature = *quadrature;
	if (quadrature->method == IRT_SAMPLING)
	{
		self->sampler = irt_sampler_new(host, model, quadrature);
		self->sample = irt_sample_new(host, self->sampler);
		return self;
	}

	const IrtGrid *grid = self->grid = irt_grid_new(host, model, quadrature);

	self->tiles = irt_posterior_tiles_new(host, grid);
	self->rows = IRT_NEW_RAW(host, uint32_t, model->n_items);
	self->prior = IRT_NEW_RAW(host, double, grid->width);
	self->prior_group = -1;
	self->base = IRT_NEW_RAW(host, double, grid->width);
	self->marginal = IRT_NEW_RAW(host, double, grid->width);
	self->conditional = IRT_NEW_RAW(host, double, (grid->most_depth + 1) * grid->width);
	self->specific_means = IRT_NEW_RAW(host, double, grid->n_specifics * grid->width);
	self->specific_squares = IRT_NEW_RAW(host, double, grid->n_specifics * grid->width);
	self->weighted = IRT_NEW_RAW(host, double, grid->width);
	return self;
}

IrtIntegrator *
irt_integrator_new(IrtHost *host, const IrtModel *model)
{
	IrtQuadrature quadrature = {IRT_NO_QUADRATURE};
	double n_categories = 0;

	irt_quadrature_update(host, model, &accuracy, &quadrature);
	for (int e = 0; e < model->n_group_items; e++)
		n_categories += model->group_items[e].item.n_categories;
	if (n_categories * irt_quadrature_size(model, &quadrature) > MOST_GRID_VALUES)
		quadrature.method = IRT_SAMPLING;
	return new_integrator(host, model, &quadrature);
}

/* The rows of a person's answers in one specific factor, or in none for -1. */
static int
list_rows(const IrtIntegrator *self, const IrtPerson *person, int specific)
{
	int n = 0;

	for (int i = 0; i < person->n_answers; i++)
		if (self->grid->specific_of[person->answers[i].group_item] == specific)
			self->rows[n++] = irt_grid_row(self->grid, person->answers[i].group_item,
										   person->answers[i].category);
	return n;
}

static void
integrate_specific(const IrtIntegrator *self, const IrtPerson *person, int t,
				   const double *prior_mean)
{
	const IrtSpecificFactor *specific = &self->grid->specifics[t];
	const size_t width = self->grid->width, f = (size_t) specific->factor;
	double *means = memset(self->specific_means + t * width, 0, width * sizeof(double));
	double *squares = memset(self->specific_squares + t * width, 0, width * sizeof(double));

	irt_specific_integrate(
		self->grid, specific, prior_mean[f],
		irt_latent_covariance(self->model, person->group)[f * (self->model->n_factors + 1)],
		self->rows, list_rows(self, person, t), self->marginal, self->conditional);
	irt_add_scaled(self->base, 1, self->marginal, width);
	for (int s = 0; s < specific->n_nodes; s++)
	{
		irt_add_scaled(means, specific->nodes[s], self->conditional + s * width, width);
		irt_add_scaled(squares, pow(specific->nodes[s], 2), self->conditional + s * width, width);
	}
}

static void
update_prior(IrtIntegrator *self, int group, const double *mean)
{
	const size_t size = self->model->n_factors * sizeof(double);
	IrtPrecision precision;

	if (group == self->prior_group && memcmp(mean, self->prior_mean, size) == 0)
		return;
	irt_precision(self->model, group, self->grid->factors, self->grid->n_primary, &precision);
	irt_grid_prior(self->grid, &precision, mean, self->prior);
	self->prior_group = group;
	memcpy(self->prior_mean, mean, size);
}

/* The posterior times a row's distance from its mean. */
IRT_VECTORIZED static void
weigh(const IrtPosteriorTiles *tiles, const double *row, double mean, double *weighted)
{
	for (int i = 0; i < tiles->n; i++)
		((IrtLanes *) weighted)[i] = ((const IrtLanes *) tiles->weights)[i] *
									 (((const IrtLanes *) row)[tiles->tiles[i]] - mean);
}

/* Specific factors are independent given the primary ones, so their conditional means suffice. */
static void
on_grid(IrtIntegrator *self, const IrtPerson *person, const double *prior_mean, IrtScore *score)
{
	const IrtGrid *grid = self->grid;
	const int n = self->model->n_factors, *factors = self->quadrature.factors;
	const double *rows[IRT_MAX_FACTORS];

	update_prior(self, person->group, prior_mean);
	if (grid->n_specifics > 0)
		memcpy(self->base, self->prior, grid->width * sizeof(double));
	for (int t = 0; t < grid->n_specifics; t++)
		integrate_specific(self, person, t, prior_mean);
	irt_grid_posterior(grid, grid->n_specifics > 0 ? self->base : self->prior, grid->log_p,
					   self->rows, list_rows(self, person, -1), &self->tiles);

	IrtPosteriorTiles weighted = self->tiles;

	weighted.weights = self->weighted;
	for (int i = 0; i < n; i++)
	{
		const int f = factors[i], t = i - grid->n_primary;

		rows[i] = t < 0 ? grid->theta[i] : self->specific_means + t * grid->width;
		score->theta[f] = irt_posterior_mean(&self->tiles, rows[i]);
		weigh(&self->tiles, rows[i], score->theta[f], self->weighted);
		for (int j = 0; j <= i; j++)
			score->covariance[f * n + factors[j]] = score->covariance[factors[j] * n + f] =
				irt_posterior_mean(&weighted, rows[j]);
		if (t >= 0)
			score->covariance[f * n + f] =
				irt_posterior_mean(&self->tiles, self->specific_squares + t * grid->width) -
				pow(score->theta[f], 2);
	}
}

/* Raw moments about the prior mean, summed over lattices whose errors are independent. */
typedef struct Lattices
{
	int n;
	double first[IRT_MAX_FACTORS];
	double first_squared[IRT_MAX_FACTORS];
	double second[IRT_MAX_FACTORS * IRT_MAX_FACTORS];
} Lattices;

/* Returns the largest standard error of the means so far. */
static double
add_lattice(IrtIntegrator *self, const IrtPerson *person, const double *prior_mean, Lattices *sum)
{
	const size_t n = (size_t) self->model->n_factors;
	double first[IRT_MAX_FACTORS], second[IRT_MAX_FACTORS * IRT_MAX_FACTORS], squares = 0;

	self->sample.variant = sum->n++;
	irt_sample_posterior(self->sampler, person->group, prior_mean, person->answers,
						 person->n_answers, &self->sample);
	irt_sample_moments(self->sampler, &self->sample, prior_mean, first, second);
	irt_add_scaled(sum->second, 1, second, n * n);
	for (size_t f = 0; f < n; f++)
	{
		sum->first[f] += first[f];
		sum->first_squared[f] += first[f] * first[f];
		squares = fmax(squares, sum->first_squared[f] - sum->first[f] * sum->first[f] / sum->n);
	}
	return sum->n == 1 ? INFINITY : sqrt(squares / (sum->n * (sum->n - 1.0)));
}

static bool
bears_out(const Lattices *sum, int n, const double *prior_mean, const double *theta, double within)
{
	for (int f = 0; f < n; f++)
		if (!(fabs(prior_mean[f] + sum->first[f] / sum->n - theta[f]) <= within))
			return false;
	return true;
}

/*
 * The expansion serves if its corrections are small, or if a lattice bears it out. Otherwise
 * lattices are added until they agree with each other. False if they cannot.
 */
static bool
by_sampling(IrtHost *host, IrtIntegrator *self, const IrtPerson *person, const double *prior_mean,
			IrtScore *score)
{
	const int n = self->model->n_factors;

	irt_sample_normal(self->sampler, person->group, prior_mean, person->answers, person->n_answers,
					  &self->sample);

	if (irt_expand_moments(host, n, &self->sample, score) <= TRUSTED_EXPANSION)
		return true;

	Lattices sum = {0};
	double error = INFINITY;

	/* Stop early where even the most lattices would leave too much. */
	while (sum.n < FEWEST_LATTICES ||
		   (sum.n < MOST_LATTICES && error > MOST_ERROR &&
			error * sqrt((double) sum.n / MOST_LATTICES) < 2 * MOST_ERROR))
	{
		host->poll(host);
		error = add_lattice(self, person, prior_mean, &sum);
		if (bears_out(&sum, n, prior_mean, score->theta, TOLERANCE / 2))
			return true;
	}

	/* Noisy lattices that do not contradict the expansion are the worse of the two. */
	if (error > MOST_ERROR && bears_out(&sum, n, prior_mean, score->theta, 3 * error))
		return false;
	for (int f = 0; f < n; f++)
	{
		score->theta[f] = prior_mean[f] + sum.first[f] / sum.n;
		for (int g = 0; g < n; g++)
			score->covariance[f * n + g] =
				(sum.second[f * n + g] - sum.first[f] * sum.first[g] / sum.n) / sum.n;
	}
	return error <= MOST_ERROR;
}

/* The primary factors' nodes fill a ball; a specific factor's, or a sampler's, a line. */
static bool
is_covered(const IrtIntegrator *self, const IrtScore *score)
{
	const IrtQuadrature *quadrature = &self->quadrature;
	const size_t n = (size_t) self->model->n_factors,
				 n_ball = self->grid ? IRT_MIN((size_t) quadrature->n_primary, n) : 0;
	double offset[IRT_MAX_FACTORS], u[IRT_MAX_FACTORS];

	for (size_t f = 0; f < n; f++)
		offset[f] = score->theta[f] - quadrature->centre[f];
	for (size_t i = 0; i < n; i++)
		u[i] = irt_dot(quadrature->duals[i], offset, n);
	for (size_t i = 0; i < n; i++)
	{
		const double reach =
			fabs(u[i]) +
			CLEARANCE * sqrt(irt_quadratic_form(score->covariance, quadrature->duals[i], n));
		const double aside = i < n_ball ? irt_dot(u, u, n_ball) - u[i] * u[i] : 0;

		if (!(reach * reach + aside <= quadrature->radius * quadrature->radius))
			return false;
	}
	return true;
}

IrtIntegral
irt_integrator_moments(IrtHost *host, IrtIntegrator *integrator, const IrtPerson *person,
					   const double *prior_mean, IrtScore *score)
{
	bool precise = true;

	if (integrator->grid)
		on_grid(integrator, person, prior_mean, score);
	else
		precise = by_sampling(host, integrator, person, prior_mean, score);
	return !is_covered(integrator, score) ? IRT_INTEGRAL_CUT_OFF
		   : precise                      ? IRT_INTEGRAL_PRECISE
										  : IRT_INTEGRAL_NOISY;
}

IrtIntegral
irt_integrator_moments_around(IrtHost *host, const IrtIntegrator *integrator,
							  const IrtPerson *person, const double *prior_mean, IrtScore *score)
{
	const IrtMark mark = irt_mark(host);
	IrtAnswer *answers = IRT_COPY(host, IrtAnswer, person->answers, person->n_answers);
	IrtModel taken = *integrator->model;
	IrtPerson same = *person;
	IrtQuadrature quadrature = integrator->quadrature;

	/* Only the items that were answered need tables. */
	taken.n_group_items = person->n_answers;
	taken.group_items = IRT_NEW_RAW(host, IrtGroupItem, person->n_answers);
	for (int i = 0; i < person->n_answers; i++)
	{
		taken.group_items[i] = integrator->model->group_items[answers[i].group_item];
		answers[i].group_item = i;
	}
	same.answers = answers;
	memcpy(quadrature.centre, score->theta, taken.n_factors * sizeof(double));

	const IrtIntegral integral = irt_integrator_moments(
		host, new_integrator(host, &taken, &quadrature), &same, prior_mean, score);

	irt_release(host, mark);
	return integral;
}

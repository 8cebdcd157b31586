#include "core/fitting/smooth.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/accuracy.h"
#include "core/fitting/orient.h"
#include "core/fitting/setup/design.h"

#define N ((size_t) IRT_SHAPE_TERMS)

/*
 * The SD of the greatest marginal likelihood is sought among doublings of the least. It suits the
 * density, but shrinks tails and floors so much that the unit of theta is off by more than its
 * error. So the prior takes each doubling twice, up to the most. test/calibration/shapes.sql chose
 * these constants, and those of a spike.
 */
#define LEAST_SD 0.25
#define MOST_SD 4.0

/* A spike, such as a floor, is a knot of this weight whose neighbours average this share of it. */
#define SPIKE_WEIGHT 0.05
#define SPIKE_SIDES 0.8

/* A spike's SD grows from the most above, by the cube root of the persons between these numbers. */
#define LEAST_SPIKE_PERSONS 500
#define MOST_SPIKE_PERSONS 20000

/*
 * The answers bound a trait's spread from below, but say little of how far persons lie beyond the
 * items. So a flexible shape comes out too wide, and slopes too steep, the more so the more of its
 * terms the data decide. Heavy tails do not, since the prior thins them. A prior on the unit pulls
 * its log down by this much for each such term, over the kurtosis. The same study chose it.
 */
#define UNIT_PULL 4.5

/* A stage gets this near its maximum, in log-likelihood, or stops after so many iterations. */
#define NORMAL_TOLERANCE 1
#define ROUGH_TOLERANCE 0.02
#define SETTLED_TOLERANCE 1e-3
#define LAST_TOLERANCE 1e-5
#define NORMAL_ITERATIONS 10
#define STAGE_ITERATIONS 50

static int
free_index(const IrtModel *model, const IrtParameterMap *map, int group, size_t term)
{
	return irt_latent_rows(map, model)[irt_shape_place(model, group, 2 + (int) term)].free[0];
}

static IrtPrior *
prior_of(const IrtObjective *objective, int group, size_t term)
{
	return &objective->penalty.priors[free_index(objective->model, objective->map, group, term)];
}

static void
set_prior(const IrtObjective *objective, int group, double sd)
{
	for (size_t j = 0; j < N; j++)
		*prior_of(objective, group, j) = (IrtPrior){IRT_PRIOR_NORMAL, {0, sd}};
}

/*
 * A group's log-likelihood as a quadratic in the coefficients, along its principal axes. The mean
 * and variance are at their best, since the items follow them wherever they are held.
 */
typedef struct Axes
{
	double information[N];
	double gradient[N]; /* at a normal trait */
} Axes;

static Axes
axes_of(const IrtSearch *search, int group)
{
	const IrtModel *model = search->objective.model;
	const IrtMoments moments = irt_moments(model, search->at.details->stats.moments, group);
	const double *terms = irt_shape_terms(model, group);
	double information[N + 2][N + 2], gradient[N + 2], vectors[N * N];
	Axes axes;

	memcpy(information, search->objective.shapes[group].information, sizeof information);
	for (size_t i = 0; i < N + 2; i++)
		gradient[i] = irt_dot(information[i] + 2, terms, N);
	irt_add_scaled(gradient, 1, moments.shaped, N + 2);
	for (size_t pivot = 0; pivot < 2; pivot++)
		for (size_t i = pivot + 1; information[pivot][pivot] > 0 && i < N + 2; i++)
		{
			const double slope = information[i][pivot] / information[pivot][pivot];

			irt_add_scaled(information[i], -slope, information[pivot], N + 2);
			gradient[i] -= slope * gradient[pivot];
		}
	for (size_t i = 0; i < N; i++)
		memcpy(vectors + i * N, information[2 + i] + 2, N * sizeof(double));
	if (!irt_eigen(search->objective.host, vectors, N, axes.information))
		return (Axes){0};
	for (size_t a = 0; a < N; a++)
	{
		axes.information[a] = fmax(axes.information[a], 0);
		axes.gradient[a] = irt_dot(vectors + a * N, gradient + 2, N);
	}
	return axes;
}

/* Integrates the shape out of that quadratic. */
static double
best_sd(const IrtSearch *search, int group)
{
	const Axes axes = axes_of(search, group);
	double best = LEAST_SD, highest = -INFINITY;

	for (int step = 0; ldexp(LEAST_SD, step) <= MOST_SD; step++)
	{
		const double sd = ldexp(LEAST_SD, step);
		double marginal = 0;

		for (size_t a = 0; a < N; a++)
			marginal += pow(axes.gradient[a], 2) / (axes.information[a] + 1 / (sd * sd)) -
						log1p(axes.information[a] * sd * sd);
		if (marginal > highest)
		{
			highest = marginal;
			best = sd;
		}
	}
	return fmin(best * best / LEAST_SD, MOST_SD);
}

/* Priors only ever widen, so that the search cannot go round in circles. False if none did. */
static bool
widen_priors(const IrtSearch *search)
{
	bool any = false;

	for (int g = 0; g < search->objective.model->n_groups; g++)
	{
		const double sd = best_sd(search, g);

		if (sd > prior_of(&search->objective, g, 0)->arguments[1])
		{
			set_prior(&search->objective, g, sd);
			irt_lbfgs_forget(search->lbfgs);
			any = true;
		}
	}
	return any;
}

static double
kurtosis(const IrtShape *shape)
{
	double sum = 0;

	for (int k = 0; k < shape->n; k++)
		sum += shape->weights[k] * pow((k - shape->mean) / shape->sd, 4);
	return fmax(sum / shape->total, 1);
}

/* About the log of a group's variance, with its mean and shape unknown; or 0 if there is none. */
static double
unit_information(const IrtObjective *objective, int group)
{
	const double sd = prior_of(objective, group, 0)->arguments[1];
	double matrix[N + 2][N + 2];

	memcpy(matrix, objective->shapes[group].information, sizeof matrix);
	for (size_t j = 2; j < N + 2; j++)
		matrix[j][j] += 1 / (sd * sd);
	return irt_invert(matrix[0], N + 2) ? pow(objective->shapes[group].variance, 2) / matrix[1][1]
										: 0;
}

/*
 * Groups share one pull, by their information. It then moves all their units alike, where a whole
 * pull each would shrink a small group, or one beyond the items, against the others.
 */
static void
set_unit_priors(const IrtSearch *search)
{
	const IrtObjective *objective = &search->objective;
	double total = 0;

	for (int g = 0; g < objective->model->n_groups; g++)
		total += unit_information(objective, g);
	for (int g = 0; g < objective->model->n_groups; g++)
	{
		const Axes axes = axes_of(search, g);
		const double sd = prior_of(objective, g, 0)->arguments[1];
		const double square = irt_squared_unit(objective->model, g);
		double size = 0;

		for (size_t a = 0; a < N; a++)
			size += 1 - 1 / (1 + axes.information[a] * sd * sd);

		const double pull = UNIT_PULL * size / kurtosis(&objective->model->shapes[g]);

		objective->shapes[g].unit_precision =
			square > 0 && total > 0 ? pull * (unit_information(objective, g) / total) / square : 0;
	}
}

static bool
approach(IrtSearch *search, double tolerance, int max_iterations)
{
	return irt_search_maximize(search, tolerance,
							   IRT_MIN(max_iterations, search->iterations + STAGE_ITERATIONS),
							   false) != IRT_FAILED;
}

/* A shape's mirror image is as good a start as any other, so the direction is settled first. */
static bool
begin(IrtSearch *search, const IrtSetup *setup, int max_iterations)
{
	IrtObjective *objective = &search->objective;
	IrtModel *model = objective->model;

	/* A free variance that has not settled would be taken for a shape that is far from normal. */
	const bool settle = model->n_groups > 1 || setup->options->fixed;
	const int n_iterations = settle ? STAGE_ITERATIONS : NORMAL_ITERATIONS;

	irt_accuracy_set(objective, true);
	if (irt_search_maximize(search, settle ? SETTLED_TOLERANCE : NORMAL_TOLERANCE,
							IRT_MIN(max_iterations, search->iterations + n_iterations),
							true) == IRT_FAILED)
		return false;
	irt_orient_factors(objective->host, model);
	irt_model_free_shapes(objective->host, model);
	objective->shapes = IRT_NEW(objective->host, IrtShapeState, model->n_groups);
	irt_search_begin(search, &setup->options->priors);
	irt_design_regularize(setup, objective->map, objective->penalty.weak);
	irt_accuracy_set(objective, true);

	const IrtRequest request = irt_objective_request(objective, IRT_ASK_GRADIENT);

	if (!objective->source->prepare(objective->source, objective->host, &request) ||
		!irt_objective_evaluate(objective, &search->at))
		return false;
	widen_priors(search);
	return irt_search_learn_priors(search, max_iterations);
}

static bool
has_spike(const IrtShape *shape)
{
	for (int k = 1; k < shape->n - 1; k++)
		if (shape->weights[k] > SPIKE_WEIGHT &&
			shape->weights[k - 1] + shape->weights[k + 1] < 2 * SPIKE_SIDES * shape->weights[k])
			return true;
	return false;
}

/* The knots and the prior would keep a spike wider than the answers show. False if there is none.
 */
static bool
sharpen_spikes(IrtSearch *search)
{
	const IrtObjective *objective = &search->objective;
	IrtModel *model = objective->model;
	const double *before = model->shape_basis;
	bool any = false;

	for (int g = 0; model->shapes[0].n == IRT_FITTED_KNOTS && g < model->n_groups; g++)
		if (has_spike(&model->shapes[g]))
		{
			set_prior(objective, g,
					  MOST_SD * cbrt(fmax(fmin(model->group_n[g], MOST_SPIKE_PERSONS) /
											  LEAST_SPIKE_PERSONS,
										  1)));
			any = true;
		}
	if (!any)
		return false;
	irt_model_set_knots(objective->host, model, IRT_MOST_FITTED_KNOTS);
	/* The shapes stay as they were. The first row of a basis has each cosine's size. */
	for (int g = 0; g < model->n_groups; g++)
		for (size_t j = 0; j < N; j++)
			irt_shape_terms(model, g)[j] *= before[j] / model->shape_basis[j];
	irt_search_restart(search);
	return true;
}

bool
irt_smooth_search(IrtSearch *search, const IrtSetup *setup, int max_iterations)
{
	if (!begin(search, setup, max_iterations))
		return false;
	do
	{
		if (!approach(search, ROUGH_TOLERANCE, max_iterations))
			return false;
		set_unit_priors(search);
	} while (widen_priors(search) || sharpen_spikes(search));
	/* The rough nodes cost half as much, and their maximum is a step or two from the true one. */
	return approach(search, fmax(setup->options->tolerance, LAST_TOLERANCE), max_iterations);
}

/*
 * The prior shrinks an axis to a share s of its estimate. By chance alone twice the log-likelihood
 * then gains 2 s - s^2, as it gains 1 from a parameter without a prior (Wood, 2017, 6.1.2).
 */
void
irt_smooth_summarize(const IrtSearch *search, IrtFitSummary *summary)
{
	const IrtObjective *objective = &search->objective;
	const IrtModel *model = objective->model;
	double size = 0, log_prior = 0;

	for (int g = 0; g < model->n_groups; g++)
	{
		const Axes axes = axes_of(search, g);
		const double sd = prior_of(objective, g, 0)->arguments[1];

		log_prior -= objective->shapes[g].unit_precision * irt_squared_unit(model, g) / 2;
		for (size_t a = 0; a < N; a++)
		{
			size += 1 - pow(1 + axes.information[a] * sd * sd, -2);
			log_prior -= pow(irt_shape_terms(model, g)[a] / sd, 2) / 2 + log(sd * sqrt(2 * M_PI));
		}
	}
	summary->n_parameters += (int) fmax(ceil(size), 1) - model->n_groups * IRT_SHAPE_TERMS;
	summary->log_prior -= log_prior;
	if (fabs(summary->log_prior) < 1e-12 * (1 + fabs(log_prior)) * N)
		summary->log_prior = 0;
}

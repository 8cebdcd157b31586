#include "core/fitting/accuracy.h"

#include <math.h>

#include "core/base/vector.h"

/*
 * The error that a grid may leave in the whole log-likelihood. Estimates that lose d of it are
 * sqrt(2 d) standard errors off: 0.03 and 0.14 here at worst, and a grid is planned for much less.
 * On huge data the limit grows with the responses, as rounding does.
 */
#define ONE_FACTOR_LIMIT 5e-4
#define SEVERAL_FACTORS_LIMIT 0.01
#define RELATIVE_LIMIT 1e-10

/* A rough search may err this many times the limit. A result that errs more has not converged. */
#define ROUGH_FACTOR 100

/* One factor is cheap, and the estimates are more sensitive to a coarse grid than their loglik. */
#define LEAST_EXPONENT 5.5
#define LEAST_ONE_FACTOR_EXPONENT 16

/* Refining ends here, far past what doubles resolve in a normal population. */
#define MOST_EXPONENT 60
#define MOST_RADIUS 60

/* The check reaches this many SDs further, so that it sees what the edge cut off. */
#define WIDER 1.0

/*
 * Sampling errs like noise, so its limit is for one person. A large model's log-likelihood varies
 * by sqrt(parameters / 2) between samples of persons, so that may have a limit by the parameter.
 */
#define SAMPLING_LIMIT 7e-4
#define SAMPLING_LIMIT_BY_PARAMETER 2e-4

/*
 * With 32 factors the sampled maximum lies about 0.2 parameters / points below the true one, as
 * fits with 64 and 2,048 points show. A search need only get within a twentieth of that. A lattice
 * in fewer dimensions is much more exact.
 */
#define SAMPLED_GAIN 0.01
#define MOST_POINTS 8192
#define REPLICATES 4

/* A sample for a rough search needs this many persons in all, and for each item and group. */
#define LEAST_SAMPLE 4000
#define LEAST_ITEM_SAMPLE 500

static double
total_weight(const IrtObjective *objective)
{
	return irt_sum(objective->model->group_n, (size_t) objective->model->n_groups);
}

static double
limit_for(const IrtObjective *objective)
{
	return fmax(objective->model->n_factors == 1 ? ONE_FACTOR_LIMIT : SEVERAL_FACTORS_LIMIT,
				RELATIVE_LIMIT * (double) objective->source->margins->n_responses);
}

static double
sampling_limit(const IrtObjective *objective)
{
	return fmax(SAMPLING_LIMIT * sqrt(total_weight(objective)),
				SAMPLING_LIMIT_BY_PARAMETER * objective->map->n_free);
}

/* Each group item's share in a test as long as the longest that anybody took. */
static double *
find_exposure(const IrtObjective *objective)
{
	const IrtModel *model = objective->model;
	double *exposure = IRT_NEW(objective->host, double, model->n_group_items), total = 0;

	for (int e = 0; e < model->n_group_items; e++)
		total += model->group_items[e].n;
	for (int e = 0; e < model->n_group_items; e++)
		exposure[e] =
			fmin(1, model->group_items[e].n / total * objective->source->margins->longest);
	return exposure;
}

void
irt_accuracy_set(IrtObjective *objective, bool rough)
{
	const int n_factors = objective->model->n_factors;
	const double n = fmax(total_weight(objective), 100);
	const double limit = limit_for(objective) * (rough ? ROUGH_FACTOR : 1);
	IrtAccuracy *accuracy = &objective->accuracy;

	/* The rule's errors cancel between persons, like noise. What lies past the radius adds up. */
	accuracy->exponent =
		fmax(log(6 * n_factors * sqrt(n) / limit),
			 n_factors == 1 && !rough ? LEAST_ONE_FACTOR_EXPONENT : LEAST_EXPONENT);
	accuracy->radius = sqrt(2 * (log(n / limit) + 0.6 * IRT_MIN(n_factors, IRT_MAX_GRID_FACTORS)));
	accuracy->radius = fmax(accuracy->radius, 4.2); /* leaves out 3e-5 of one factor */
	accuracy->n_points = rough ? 64 : (n_factors > 6 ? 1024 : 512) * (n < 1500 ? 2 : 1);
	accuracy->exposure = accuracy->exposure ? accuracy->exposure : find_exposure(objective);
	irt_quadrature_update(objective->host, objective->model, accuracy, &objective->quadrature);
	objective->error_limit = limit;
	objective->last.fraction = 0;
}

/* A standard error shrinks with the root of n, so this keeps the error in the estimates level. */
double
irt_accuracy_tolerance(const IrtObjective *objective)
{
	const int n_factors = objective->model->n_factors;
	const double exact =
		fmin(fmax(total_weight(objective), 1000), 1e6) * (n_factors == 1 ? 1e-11 : 1e-9);

	if (objective->quadrature.method != IRT_SAMPLING)
		return exact;
	return fmax(exact, SAMPLED_GAIN * pow(n_factors / 32.0, 2) * objective->map->n_free /
						   objective->accuracy.n_points);
}

double
irt_accuracy_sample(const IrtObjective *objective)
{
	const IrtModel *model = objective->model;
	const IrtMargins *margins = objective->source->margins;
	double smallest = INFINITY;

	for (int e = 0; e < model->n_group_items; e++)
		smallest = fmin(smallest, model->group_items[e].n);
	for (int g = 0; g < model->n_groups; g++)
		smallest = fmin(smallest, model->group_n[g]);

	const double n = (double) margins->n_patterns;
	const double fraction = fmax(
		fmax(LEAST_SAMPLE, LEAST_ITEM_SAMPLE * total_weight(objective) / smallest) / n, 1.0 / 16);

	/* Where a few patterns stand for many persons, a sample of patterns is not one of persons. */
	return model->n_factors == 1 && fraction <= 0.2 && 2 * n > (double) margins->n_persons
			   ? fraction
			   : 1;
}

/* The log-likelihood on a variant of the quadrature that reaches further and samples more. */
static bool
integrate_again(const IrtObjective *objective, int variant, double *loglik)
{
	const IrtMark mark = irt_mark(objective->host);
	IrtRequest request = irt_objective_request(objective, IRT_ASK_LOGLIK);
	IrtStats stats = irt_stats_new(objective->host, &request);

	request.quadrature.radius += WIDER;
	request.quadrature.n_points *= 2;
	request.quadrature.variant = variant;
	if (!irt_objective_ask(objective, request, &stats))
		return false;
	*loglik = *stats.loglik;
	irt_release(objective->host, mark);
	return true;
}

bool
irt_accuracy_measure(const IrtObjective *objective, const IrtPoint *at, double *loglik,
					 double *error)
{
	/* Half a step over, the trapezoid rule errs the other way: one more grid bounds its error. */
	const int n = objective->quadrature.method == IRT_GRID ? 1 : REPLICATES;
	double values[REPLICATES], squares = 0;

	for (int i = 0; i < n; i++)
		if (!integrate_again(objective, i + 1, &values[i]))
			return false;
	*loglik = n == 1 ? at->details->loglik : irt_sum(values, REPLICATES) / REPLICATES;
	for (int i = 0; i < n; i++)
		squares += pow(values[i] - *loglik, 2);
	*error = sqrt(n == 1 ? squares : squares / (n - 1) / n);
	return isfinite(*error) ||
		   IRT_FAIL(
			   objective->host, IRT_BAD_DATA,
			   "Look for extreme values among the covariates, and in the fixed and start models.",
			   "the log-likelihood cannot be computed at the estimates that the fit reached");
}

bool
irt_accuracy_refine(IrtObjective *objective, const IrtPoint *at, double error, bool *refined)
{
	const double limit = limit_for(objective);
	IrtAccuracy accuracy = objective->accuracy;
	IrtQuadrature quadrature = objective->quadrature;
	double wider;

	*refined = quadrature.method == IRT_SAMPLING && accuracy.n_points < MOST_POINTS &&
			   error > sampling_limit(objective);
	if (*refined)
		objective->accuracy.n_points = IRT_MIN(4 * accuracy.n_points, MOST_POINTS);
	if (error <= limit || quadrature.method != IRT_GRID || accuracy.exponent > MOST_EXPONENT ||
		accuracy.radius > MOST_RADIUS)
		return true;
	if (!integrate_again(objective, 0, &wider))
		return false;

	/* The same nodes, reaching further, show how much of the error lay past the edge. */
	const double cut_off = fabs(wider - at->details->loglik);

	if (cut_off > limit / 2)
		accuracy.radius *= cut_off > ROUGH_FACTOR * limit ? 1.4 : 1.15;
	if (cut_off <= limit / 2 || fabs(error - cut_off) > limit / 2)
		accuracy.exponent += fmax(log(error / limit), 0) + accuracy.exponent / 6;
	irt_quadrature_update(objective->host, objective->model, &accuracy, &quadrature);
	*refined = quadrature.method == IRT_GRID;
	if (*refined)
	{
		objective->accuracy = accuracy;
		objective->quadrature = quadrature;
		objective->last.fraction = 0;
	}
	return true;
}

bool
irt_accuracy_suffices(const IrtObjective *objective, double error)
{
	return error <= ROUGH_FACTOR * (objective->quadrature.method == IRT_GRID
										? limit_for(objective)
										: sampling_limit(objective));
}

#include "core/fitting/search/search.h"

#include <math.h>
#include <stdio.h>

#include "core/base/vector.h"
#include "core/fitting/search/bend.h"
#include "core/fitting/search/policy.h"
#include "core/fitting/search/pooling_options.h"
#include "core/fitting/search/targeting.h"
#include "core/model/flags.h"

/* A step must stay this many times its length clear of a boundary, where the curvature explodes. */
#define CLEARANCE 1.25

/* In one step, a population may move this many of its SDs, and its SD grow by this factor. */
#define POPULATION_STEP 10.0

/*
 * An estimate that diverges gains almost nothing by each step, yet its steps stay long. So the
 * search has not converged while any step is above this relative size.
 */
#define NEGLIGIBLE_STEP 0.003

/*
 * Priors are learnt until their SDs change by less than this share, from estimates that are within
 * as much of a standard error of their maximum. Each earlier round gets within a part of the last
 * change, since the next one will move the maximum anyway. A model of few parameters can afford
 * more rounds, and goes on to a share that grows with the root of their number.
 */
#define SETTLED_PRIORS 0.01
#define SETTLED_FOR_ONE 2e-4
#define FIRST_CHANGE 0.5
#define SHARE_OF_CHANGE 0.3
#define MOST_ROUNDS 20
#define ROUND_ITERATIONS 20

/* A targeted bank can stretch against its takers, a move that the expected gain all but misses. */
#define TARGETED_TOLERANCE 1e-3

/* The least share of its curvature that a level of asymptotes keeps when its centre is freed. */
#define LEAST_LEFT 1e-3

/* The longest step of some item parameters, as a share of the most that they may take at once. */
static double
relative_size(const IrtSearch *search, const double *step, int first, int end)
{
	double most = 0;

	for (int i = first; i < end; i++)
		if (search->objective.map->roles[i] != IRT_LATENT_ROLE)
			most = fmax(most, fabs(step[i]) / (1 + fabs(search->at.x[i]) / 2));
	return most;
}

static void
shorten(double *step, int first, int end, double share)
{
	for (int i = first; i < end; i++)
		step[i] *= share;
}

/* Puts the model where a multiple of the step leads. */
static void
try_step(IrtSearch *search, const double *step, double length)
{
	const size_t n = (size_t) search->objective.map->n_free;

	memcpy(search->trial.x, search->at.x, n * sizeof(double));
	irt_add_scaled(search->trial.x, length, step, n);
	irt_objective_write(&search->objective, search->trial.x);
}

/* Shortens a step until it is modest and admissible: in each block alone, or in all alike. */
static void
limit_blocks(IrtSearch *search, double *step, bool alike)
{
	const IrtParameterMap *map = search->objective.map;
	const int *first = map->first_free;
	bool admissible = false;

	for (int b = 0; !alike && b < map->n_blocks; b++)
		shorten(step, first[b], first[b + 1],
				1 / fmax(1, relative_size(search, step, first[b], first[b + 1])));
	for (int i = first[map->n_blocks]; !alike && i < map->n_free; i++)
		shorten(step, i, i + 1, 1 / fmax(1, relative_size(search, step, i, i + 1)));
	shorten(step, 0, map->n_free, 1 / fmax(1, relative_size(search, step, 0, map->n_free)));
	for (int round = 0; !admissible && round < 100; round++)
	{
		try_step(search, step, CLEARANCE);
		admissible = true;
		for (int b = 0; b < map->n_blocks && (admissible || !alike); b++)
			if (!irt_block_admissible(search->objective.model, b))
			{
				admissible = false;
				shorten(step, alike ? 0 : first[b], alike ? map->n_free : first[b + 1], 0.5);
			}
		alike |= round > 40;
	}
}

/* By group and factor: the population's mean, its SD, and its SD given the covariates. */
typedef struct Spread
{
	double mean;
	double sd;
	double residual_sd;
	const double *weights; /* of a shape that is estimated; or NULL */
} Spread;

static Spread
spread_of(const IrtModel *model, int index)
{
	const int n = model->n_factors, group = index / n, f = index % n, diagonal = f * (n + 1);
	const double *population = irt_population(model, group);

	return (Spread){population[f], sqrt(population[n + diagonal]),
					sqrt(irt_latent_covariance(model, group)[diagonal])};
}

static bool
is_near(Spread from, const IrtModel *model, int index)
{
	const Spread to = spread_of(model, index);

	return fabs(to.mean - from.mean) <= POPULATION_STEP * from.sd + fabs(from.mean) &&
		   to.sd <= POPULATION_STEP * from.sd &&
		   to.residual_sd <= POPULATION_STEP * from.residual_sd &&
		   (!from.weights || irt_shape_within_step(from.weights, &model->shapes[index]));
}

/* Where the objective is flat a population could leap to where no grid resolves the items. */
static void
limit_populations(IrtSearch *search, double *step)
{
	const IrtMark mark = irt_mark(search->objective.host);
	const IrtModel *model = search->objective.model;
	const int n = model->n_groups * model->n_factors;
	Spread *before = IRT_NEW_RAW(search->objective.host, Spread, n);

	try_step(search, step, 0);
	for (int i = 0; i < n; i++)
	{
		before[i] = spread_of(model, i);
		if (search->objective.shapes)
			before[i].weights = IRT_COPY(search->objective.host, double, model->shapes[i].weights,
										 model->shapes[i].n);
	}
	try_step(search, step, 1);
	for (int i = 0, round = 0; i < n; i++)
		while (!is_near(before[i], model, i) && round++ < 1000)
		{
			shorten(step, 0, search->objective.map->n_free, search->objective.shapes ? 0.7 : 0.5);
			try_step(search, step, 1);
		}
	irt_release(search->objective.host, mark);
}

/*
 * The step is shortened block by block, so that one wild item does not hold back a thousand others.
 * That turns it, so if next to no ascent is left it is shortened as a whole instead.
 */
static void
limit_step(void *context, double *step)
{
	IrtSearch *search = context;
	const size_t n = (size_t) search->objective.map->n_free;
	const IrtMark mark = irt_mark(search->objective.host);
	const double *whole = IRT_COPY(search->objective.host, double, step, n);

	limit_blocks(search, step, false);
	if (!(irt_dot(search->at.gradient, step, n) > 5e-7 * irt_dot(search->at.gradient, whole, n)))
		limit_blocks(search, memcpy(step, whole, n * sizeof(double)), true);
	limit_populations(search, step);
	irt_release(search->objective.host, mark);
}

static bool
bend_step(void *context, double *step)
{
	IrtSearch *search = context;

	return irt_bend_step(&search->objective, irt_curvature_sets(search->curvature), &search->at,
						 step);
}

static bool
is_negligible(void *context, const double *step)
{
	const IrtSearch *search = context;

	return relative_size(search, step, 0, search->objective.map->n_free) < NEGLIGIBLE_STEP;
}

static bool
evaluate(void *context, IrtPoint *point)
{
	return irt_objective_evaluate(&((IrtSearch *) context)->objective, point);
}

/*
 * The curvature holds each asymptote to its centre, which in truth follows them. This takes that
 * out of a solved vector, one level after the other, by the formula of Sherman and Morrison.
 */
static void
free_levels(const IrtSearch *search, double *vector)
{
	const IrtObjective *objective = &search->objective;
	const size_t n = (size_t) objective->map->n_free;
	const IrtMark mark = irt_mark(objective->host);
	double *coupling = IRT_NEW_RAW(objective->host, double, (IRT_POOLED_LEVELS + 1) * n);
	double *const first = coupling + n, *solved = first;

	for (int level = 0; level < IRT_POOLED_LEVELS &&
						irt_pooling_level_coupling(objective->pooling, level, coupling);
		 level++, solved += n)
	{
		for (size_t i = 0; i < n; i++)
			solved[i] = coupling[i] *= irt_objective_jacobian(objective, search->at.x, (int) i);
		irt_curvature_solve(search->curvature, solved);
		for (const double *earlier = first; earlier < solved; earlier += n)
			irt_add_scaled(solved, irt_dot(earlier, coupling, n), earlier, n);

		const double scale = 1 / sqrt(fmax(1 - irt_dot(coupling, solved, n), LEAST_LEFT));

		for (size_t i = 0; i < n; i++)
			solved[i] *= scale;
		irt_add_scaled(vector, scale * irt_dot(coupling, vector, n), solved, n);
	}
	irt_release(objective->host, mark);
}

static void
precondition(void *context, double *vector)
{
	const IrtSearch *search = context;

	irt_curvature_update(search->curvature, search->at.details->stats.information);
	irt_curvature_solve(search->curvature, vector);
	if (search->objective.pooling)
		free_levels(search, vector);
}

/* Brings the model back from a rejected trial, and reports progress. */
static void
begin_iteration(IrtSearch *search)
{
	IrtHost *host = search->objective.host;
	char state[64];

	irt_objective_write(&search->objective, search->at.x);
	if (search->observe)
		search->observe(search, search->observer);
	if (!host->progress)
		return;
	(void) snprintf(state, sizeof state, "irt_fit: iteration %d, loglik %.3f", search->iterations,
					search->at.details->loglik);
	host->progress(host, state);
}

static IrtInspection
halt_at_divergence(void *context)
{
	IrtSearch *search = context;

	begin_iteration(search);
	return irt_find_divergence(&search->objective, &search->at, false) ? IRT_HALT : IRT_PROCEED;
}

static IrtInspection
regularize_divergence(void *context)
{
	IrtSearch *search = context;

	begin_iteration(search);
	return irt_find_divergence(&search->objective, &search->at, true) ||
				   irt_objective_leave_bounds(&search->objective, &search->at)
			   ? IRT_RESTART
			   : IRT_PROCEED;
}

IrtOutcome
irt_search_maximize(IrtSearch *search, double tolerance, int max_iterations, bool rough)
{
	const IrtProblem problem = {.context = search,
								.evaluate = evaluate,
								.inspect = rough ? halt_at_divergence : regularize_divergence,
								.precondition = precondition,
								.bend_step = bend_step,
								.limit_step = limit_step,
								.is_negligible = rough ? NULL : is_negligible,
								.tolerance = tolerance,
								.stalled_tolerance = search->objective.error_limit / 10,
								.max_iterations = max_iterations};

	/* Without lifts a search would take guessing towards 0, from where it returns slowly. */
	if (search->objective.pooling && irt_pooling_needs_lifts(search->objective.pooling))
	{
		if (!irt_objective_evaluate(&search->objective, &search->at))
			return IRT_FAILED;
		irt_pooling_start_lifts(search->objective.pooling, &search->at.details->stats);
	}

	const IrtOutcome outcome = irt_lbfgs_maximize(search->lbfgs, &problem, &search->iterations);

	irt_objective_write(&search->objective, search->at.x);
	return rough || outcome == IRT_FAILED ||
				   irt_options_loglik(&search->objective, &search->at.details->loglik)
			   ? outcome
			   : IRT_FAILED;
}

bool
irt_search_learn_priors(IrtSearch *search, int max_iterations)
{
	const IrtObjective *objective = &search->objective;
	IrtTargeting targeting = {IRT_NEW(objective->host, IrtAim, objective->model->n_group_items)};
	double settled = fmin(SETTLED_FOR_ONE * sqrt(objective->map->n_free), SETTLED_PRIORS);
	double change = search->warm ? settled : FIRST_CHANGE, distance = INFINITY;

	if (objective->pooling && search->warm)
	{
		if (!irt_objective_evaluate(&search->objective, &search->at) ||
			!irt_targeting_update(objective, &targeting))
			return false;
		irt_pooling_settle(objective->pooling, &search->at.details->stats,
						   targeting.found ? targeting.aims : NULL);
	}
	for (int round = 0;
		 objective->pooling && fmax(change, distance) > settled && round < MOST_ROUNDS; round++)
	{
		distance =
			targeting.found ? 0 : SHARE_OF_CHANGE * fmin(fmax(change, settled), FIRST_CHANGE);
		if (irt_search_maximize(search,
								targeting.found ? TARGETED_TOLERANCE
												: objective->map->n_free * distance * distance / 2,
								IRT_MIN(max_iterations, search->iterations + ROUND_ITERATIONS),
								true) == IRT_FAILED)
			return false;
		if (((round == 0 && !search->warm) || targeting.found) &&
			!irt_targeting_update(objective, &targeting))
			return false;
		change = fmax(irt_pooling_learn(objective->pooling, &search->at.details->stats,
										targeting.found ? targeting.aims : NULL),
					  targeting.change);
		settled = targeting.found ? SETTLED_PRIORS : settled;
	}
	if (objective->pooling && irt_pooling_misdirected(objective->pooling))
		for (int e = 0; e < objective->model->n_group_items; e++)
			objective->model->group_items[e].regularized |=
				objective->pooled[e] && objective->model->group_items[e].n < IRT_FEW_ANSWERS;
	return true;
}

void
irt_search_begin(IrtSearch *search, const IrtPriors *priors)
{
	IrtObjective *objective = &search->objective;

	irt_objective_begin(objective);
	irt_choose_priors(objective, priors);
	search->at = irt_point_new(objective);
	search->trial = irt_point_new(objective);
	if (objective->pooling && !objective->shapes && !irt_options_narrow(objective))
		objective->last =
			(IrtLastPass){IRT_NEW(objective->host, double, objective->map->n_free),
						  IRT_NEW_RAW(objective->host, double, search->at.details->stats.n_values)};
	search->curvature = irt_curvature_new(objective, &search->at);
	search->lbfgs =
		irt_lbfgs_new(objective->host, objective->map->n_free, &search->at, &search->trial);
	irt_objective_read(objective, search->at.x);
	for (int i = 0; i < objective->map->n_free; i++)
		if (objective->penalty.priors[i].kind == IRT_PRIOR_LOGNORMAL && search->at.x[i] <= 0)
			search->at.x[i] = exp(objective->penalty.priors[i].arguments[0]);
	irt_objective_write(objective, search->at.x);
	irt_regularize_underdetermined(objective, priors);
}

void
irt_search_restart(IrtSearch *search)
{
	irt_objective_read(&search->objective, search->at.x);
	if (search->objective.pooling)
		irt_pooling_restart(search->objective.pooling);
	irt_lbfgs_forget(search->lbfgs);
	/* No accuracy is met by an exponent of 0, so the next evaluation makes a new quadrature. */
	search->objective.quadrature.exponent = 0;
}

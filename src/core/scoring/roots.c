/*
 * MAP, ML and Warm's estimate along one factor. Each is a point where an estimating function falls
 * through zero. All such crossings in the window that can hold the answer are bracketed on nodes,
 * each is solved on a polynomial through the eight nodes around it, and the best is kept.
 */
#include <math.h>

#include "core/scoring/one_factor.h"
#include "core/base/solve.h"

/* Nodes to a logit of the steepest item: to see every crossing, and to interpolate. */
#define SCAN_STEPS_PER_LOGIT 1.0
#define SOLVE_STEPS_PER_LOGIT 2.5
#define MAX_EVEN_NODES 160
/* A bracket is split in at most 2^3 at a time, and in all at most 2^12 more finely than planned. */
#define LEVELS_PER_SPLIT 3
#define EXTRA_LEVELS 12
/* Of the last two terms of a polynomial, in steps or relative; the true error is a tenth of it. */
#define INTERPOLATION_TOLERANCE 2e-5

/* Rounding may hide the highest node among others this close to it. */
#define MODE_DROP 1e-6
/* Warm's weight never makes up for a likelihood this far down. */
#define WEIGHTED_DROP 12.0
/* With a likelihood this near its limit, Warm's function no longer changes sign. */
#define WEIGHTED_NEAR_LIMIT 0.01

#define POINTS 8
#define POINTS_BEFORE 3
#define MAX_SAMPLES ((1 << LEVELS_PER_SPLIT) + POINTS - 1)

typedef struct Problem
{
	IrtWindowRequest request;
	bool weighted;
	bool weighted_criterion;
} Problem;

/* A shape's log density bends as sharply as that of an item with this slope. */
static double
prior_steepness(const IrtTrait *prior)
{
	return prior->shape ? 2 * sqrt(prior->precision) : 0;
}

/*
 * The estimating function at up to a page's worth of nodes: NaN where Warm's has no information
 * to divide by. For his, the information is written too.
 */
static void
sample(const Problem *problem, int level, int64_t first, int n, double *values, double *information)
{
	const IrtLikelihood *likelihood = problem->request.likelihood;
	const double step = irt_level_step(level);
	double warm_j[IRT_PAGE_NODES];

	if (!problem->weighted)
	{
		irt_likelihood_sum(likelihood, IRT_TERM_SCORE, level, first, n, values);
		for (int q = 0; q < n; q++)
			values[q] += irt_trait_at(&problem->request.prior, (double) (first + q) * step).first;
		return;
	}

	/* Warm (1989): the weighted likelihood estimate solves score + J / (2 I) = 0. */
	irt_likelihood_warm_sums(likelihood, level, first, n, values, information, warm_j);
	for (int q = 0; q < n; q++)
		values[q] = information[q] > 0 ? values[q] + warm_j[q] / (2 * information[q]) : NAN;
}

/* ---- Gauss's forward formula through eight values at -3 to 4, for x between 0 and 1. */

typedef struct Polynomial
{
	double terms[POINTS];
} Polynomial;

static const double abscissas[POINTS] = {0, 1, -1, 2, -2, 3, -3, 4};

static Polynomial
interpolate(const double *values)
{
	static const double inverse_factorials[POINTS] = {1,        1,         1.0 / 2,   1.0 / 6,
													  1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040};
	double differences[POINTS];
	Polynomial polynomial;

	memcpy(differences, values, sizeof differences);
#pragma GCC unroll 8
	for (int order = 0; order < POINTS; order++)
	{
		polynomial.terms[order] =
			differences[POINTS_BEFORE - order / 2] * inverse_factorials[order];
#pragma GCC unroll 8
		for (int q = 0; q + order + 1 < POINTS; q++)
			differences[q] = differences[q + 1] - differences[q];
	}
	return polynomial;
}

static double
value_at(const Polynomial *polynomial, double x, double *derivative)
{
	double value = polynomial->terms[POINTS - 1], slope = 0;

#pragma GCC unroll 8
	for (int order = POINTS - 2; order >= 0; order--)
	{
		slope = slope * (x - abscissas[order]) + value;
		value = value * (x - abscissas[order]) + polynomial->terms[order];
	}
	if (derivative)
		*derivative = slope;
	return value;
}

/* The most that the last two terms add. */
static double
error_bound(const Polynomial *polynomial)
{
	return 3.6 * fabs(polynomial->terms[6]) + 12.4 * fabs(polynomial->terms[7]);
}

/* The estimating function falls through its root, and the root finder takes one that rises. */
static double
negated(void *polynomial, double x, double *derivative)
{
	const double value = value_at(polynomial, x, derivative);

	*derivative = -*derivative;
	return -value;
}

/* ---- One crossing */

typedef struct Root
{
	int level;
	int64_t node;
	double fraction; /* of the way to the next node */
	double information;
} Root;

static double
root_theta(const Root *root)
{
	return ((double) root->node + root->fraction) * irt_level_step(root->level);
}

/* Solves between the middle two of eight nodes. False if they are too far apart to trust. */
static bool
solve_between(const Problem *problem, const double *values, double *information, Root *root)
{
	Polynomial function = interpolate(values);

	if (!problem->weighted)
		irt_likelihood_sum(problem->request.likelihood, IRT_TERM_CURVATURE, root->level,
						   root->node - POINTS_BEFORE, POINTS, information);

	const Polynomial curvature = interpolate(information);

	root->fraction =
		irt_find_root(negated, &function, 0, 1, -function.terms[0] / function.terms[1], 1e-5);
	root->information = value_at(&curvature, root->fraction, NULL) -
						irt_trait_at(&problem->request.prior, root_theta(root)).second;
	return error_bound(&function) <= INTERPOLATION_TOLERANCE * -function.terms[1] &&
		   error_bound(&curvature) <= INTERPOLATION_TOLERANCE * root->information;
}

/* The function is positive at this node and not at the next. */
static Root
solve(const Problem *problem, int level, int64_t node)
{
	const double steepness = IRT_MAX(problem->request.likelihood->roughness.steepness,
									 prior_steepness(&problem->request.prior));
	const int finest = irt_finest_level(level, node);
	const int planned = IRT_MIN(irt_level_for(SOLVE_STEPS_PER_LOGIT * steepness), finest);
	const int last = IRT_MIN(IRT_MAX(planned, level) + EXTRA_LEVELS, finest);
	Root root = {.level = level, .node = node};

	for (int levels = IRT_MAX(planned - level, 0);; levels = IRT_MAX(planned - root.level, 1))
	{
		const int split = IRT_MIN(levels, LEVELS_PER_SPLIT), parts = 1 << split;
		double values[MAX_SAMPLES], information[MAX_SAMPLES];
		int part = 0;

		root.level += split;
		root.node *= parts;
		sample(problem, root.level, root.node - POINTS_BEFORE, parts + POINTS - 1, values,
			   information);
		while (part + 1 < parts && values[POINTS_BEFORE + part + 1] > 0)
			part++;
		root.node += part;
		if (root.level >= planned &&
			(solve_between(problem, values + part, information + part, &root) ||
			 root.level >= last))
			return root;
	}
}

/*
 * What decides between crossings: the log density. Warm's estimate takes the bias out of ML, so its
 * root is the likeliest one too. Without a finite ML that would be the outermost, however little
 * information lies there, so then the likelihood is weighted by the root of the information.
 */
static double
criterion(const Problem *problem, const Root *root)
{
	double values[POINTS];

	irt_likelihood_sum(problem->request.likelihood, IRT_TERM_LOG_P, root->level,
					   root->node - POINTS_BEFORE, POINTS, values);

	const Polynomial log_likelihood = interpolate(values);

	return value_at(&log_likelihood, root->fraction, NULL) +
		   (problem->weighted_criterion
				? log(root->information) / 2
				: irt_trait_log_kernel(&problem->request.prior, root_theta(root)));
}

/* ---- All crossings */

typedef struct Scan
{
	const Problem *problem;
	bool positive; /* the last value that had a sign */
	Root last_positive;
	int n_unsigned; /* nodes since then */
	bool found;
	Root best;
} Scan;

static void
add_crossing(Scan *scan, int level, int64_t negative_node)
{
	const Problem *problem = scan->problem;
	Root root = {.level = level};

	if (scan->n_unsigned <= 1)
		root = solve(problem, scan->last_positive.level, scan->last_positive.node);
	else
	{
		/* Between steep items far apart the function can be 0 for a stretch: take its middle. */
		const double middle =
			(root_theta(&scan->last_positive) / irt_level_step(level) + (double) negative_node) / 2;

		root.node = (int64_t) floor(middle);
		root.fraction = middle - floor(middle);
	}
	if (!scan->found ||
		criterion(problem, &root) > criterion(problem, &scan->best) + IRT_LEVEL_TOLERANCE)
		scan->best = root;
	scan->found = true;
}

/* A stretch starts at the theta where the one before it ended. */
static void
scan_nodes(Scan *scan, int level, int64_t first, int64_t last)
{
	for (int64_t node = first; node <= last;)
	{
		const int n =
			(int) (IRT_MIN(irt_page_start(level, node) + IRT_PAGE_NODES, last + 1) - node);
		double values[IRT_PAGE_NODES], information[IRT_PAGE_NODES];

		sample(scan->problem, level, node, n, values, information);
		for (int q = 0; q < n; q++, node++)
			if (values[q] > 0)
			{
				scan->positive = true;
				scan->last_positive = (Root){.level = level, .node = node};
				scan->n_unsigned = 0;
			}
			else if (values[q] < 0 && scan->positive)
			{
				add_crossing(scan, level, node);
				scan->positive = false;
			}
			else
				scan->n_unsigned += node > first;
	}
}

/* Scans each part of a wide window only as finely as the items that are active there need. */
static void
scan_unevenly(Scan *scan, int level, int64_t first, int64_t last) /* NOLINT(misc-no-recursion) */
{
	const double step = irt_level_step(level);
	const double steepness = irt_likelihood_steepness_between(
		scan->problem->request.likelihood, (double) first * step, (double) last * step);

	if (level >=
			irt_level_for(SCAN_STEPS_PER_LOGIT *
						  IRT_MAX(steepness, prior_steepness(&scan->problem->request.prior))) ||
		level >= irt_finest_level(level, first))
		scan_nodes(scan, level, first, last);
	else if (last - first <= IRT_PAGE_NODES)
		scan_unevenly(scan, level + 1, 2 * first, 2 * last);
	else
	{
		const int64_t middle = first + (last - first) / 2;

		scan_unevenly(scan, level, first, middle);
		scan_unevenly(scan, level, middle, last);
	}
}

static bool
best_root(const Problem *problem, const IrtWindow *window, Root *best)
{
	const int64_t last = window->first + window->n - 1;
	Scan scan = {.problem = problem};

	if (window->level >= problem->request.level)
		scan_nodes(&scan, window->level, window->first, last);
	else
		scan_unevenly(&scan, window->level, window->first, last);
	*best = scan.best;
	return scan.found;
}

static const IrtPointScore undetermined = {NAN, NAN, IRT_SCORE_UNDETERMINED};

static IrtPointScore
unbounded(const double limits[2])
{
	if (limits[0] == limits[1])
		return undetermined;
	return (IrtPointScore){limits[0] > limits[1] ? -INFINITY : INFINITY, INFINITY,
						   IRT_SCORE_UNBOUNDED};
}

static IrtPointScore
estimate_at(const Root *root)
{
	return (IrtPointScore){root_theta(root),
						   root->information > 0 ? 1 / root->information : INFINITY, IRT_SCORE_OK};
}

static int
scan_level(const IrtLikelihood *likelihood, const IrtTrait *prior)
{
	return irt_level_for(SCAN_STEPS_PER_LOGIT *
						 IRT_MAX(likelihood->roughness.steepness, prior_steepness(prior)));
}

IrtPointScore
irt_estimate_mode(const IrtLikelihood *likelihood, IrtTrait prior, double *buffer)
{
	const bool has_prior = prior.precision > 0;
	Problem problem = {.request = {.likelihood = likelihood,
								   .prior = prior,
								   .drop = MODE_DROP,
								   .level = scan_level(likelihood, &prior),
								   .max_nodes = MAX_EVEN_NODES,
								   .near_limit = IRT_LEVEL_TOLERANCE}};
	const double *limits = problem.request.limits;

	if (likelihood->roughness.steepness == 0 && !prior.shape)
		return has_prior ? (IrtPointScore){prior.mean, 1 / prior.precision, IRT_SCORE_OK}
						 : undetermined;
	if (!has_prior)
		irt_likelihood_limits(likelihood, problem.request.limits);

	/* One peak is bracketed on any level. */
	if (irt_window_concave(&problem.request))
		problem.request.level = IRT_MIN(problem.request.level, 1);

	const IrtWindow window = irt_window_find(&problem.request, buffer);
	const double limit = IRT_MAX(limits[0], limits[1]);
	const double tolerance = IRT_LEVEL_TOLERANCE + 1e-12 * fabs(window.highest);
	Root root;

	if (!best_root(&problem, &window, &root))
		return has_prior ? undetermined : unbounded(limits);
	if (!has_prior && limit >= window.highest - tolerance &&
		limit >= criterion(&problem, &root) - tolerance)
		return unbounded(limits);
	return estimate_at(&root);
}

IrtPointScore
irt_estimate_weighted(const IrtLikelihood *likelihood, double *buffer)
{
	Problem problem = {.request = {.likelihood = likelihood,
								   .drop = WEIGHTED_DROP,
								   .level = scan_level(likelihood, &(IrtTrait){0}),
								   .max_nodes = MAX_EVEN_NODES,
								   .near_limit = WEIGHTED_NEAR_LIMIT},
					   .weighted = true};
	Root root;

	if (likelihood->roughness.steepness == 0)
		return undetermined;
	irt_likelihood_limits(likelihood, problem.request.limits);

	const IrtWindow window = irt_window_find(&problem.request, buffer);

	problem.weighted_criterion = IRT_MAX(problem.request.limits[0], problem.request.limits[1]) >=
								 window.highest - IRT_LEVEL_TOLERANCE;
	if (!best_root(&problem, &window, &root))
		return undetermined;
	return estimate_at(&root);
}

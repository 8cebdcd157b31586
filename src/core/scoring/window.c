#include "core/scoring/window.h"

#include <math.h>

#include "core/base/vector.h"

/* The first nodes cover this many prior SDs each way, two or more to an SD. */
#define START_REACH 4
/* Extending a window past this many nodes starts again on a level with an eighth of them. */
#define MAX_COARSE_NODES 256
#define COARSENING 3
#define COARSEST_LEVEL (-100)
/* A refinement aims at this many nodes. */
#define REFINED_NODES 64
#define NODE_BITS 50
/* The relative error of a log density. */
#define ROUNDING 1e-13

int
irt_finest_level(int level, int64_t node)
{
	const uint64_t size = (uint64_t) (node < 0 ? -node : node) + IRT_PAGE_NODES;

	return level + NODE_BITS - (64 - __builtin_clzll(size));
}

static double
add_shaped_prior(const IrtTrait *prior, double start, double step, int n, double *values)
{
	double thetas[IRT_PAGE_NODES];

	for (int page = 0; page < n; page += IRT_PAGE_NODES)
	{
		for (int q = 0; q < IRT_PAGE_NODES; q++)
			thetas[q] = start + (page + q) * step;
		irt_trait_add_log_kernel(prior, thetas, IRT_PAGE_NODES, values + page);
	}
	return irt_max(values, (size_t) n);
}

/* Writes the log density at whole pages of nodes, and returns the highest. */
IRT_VECTORIZED static double
evaluate(const IrtWindowRequest *request, int level, int64_t first, int n, double *values)
{
	const double step = irt_level_step(level), start = (double) first * step;
	const IrtTrait prior = request->prior;
	double highest = -INFINITY;

	irt_likelihood_sum(request->likelihood, IRT_TERM_LOG_P, level, first, n, values);
	if (prior.shape)
		return add_shaped_prior(&request->prior, start, step, n, values);
#pragma omp simd reduction(max : highest)
	for (int q = 0; q < n; q++)
	{
		values[q] += irt_trait_normal_kernel(&prior, start + q * step);
		highest = IRT_MAX(highest, values[q]);
	}
	return highest;
}

/* The whole pages that hold two nodes and all between. */
static IrtWindow
cover(const IrtWindowRequest *request, int level, int64_t first, int64_t last, double *values)
{
	IrtWindow window = {.level = level, .first = irt_page_start(level, first), .values = values};

	window.n = (int) (irt_page_start(level, last) - window.first) + IRT_PAGE_NODES;
	window.highest = evaluate(request, level, window.first, window.n, values);
	return window;
}

static double
lowest_wanted(const IrtWindowRequest *request, const IrtWindow *window)
{
	return window->highest - request->drop - ROUNDING * fabs(window->highest);
}

/*
 * A bound on the log-likelihood beyond an end. No likelihood exceeds 1, and a concave one that has
 * begun to fall goes on falling.
 */
static double
likelihood_bound(const IrtWindowRequest *request, const IrtWindow *window, int end, int inner)
{
	const double step = irt_level_step(window->level);

	if (!request->likelihood->roughness.concave)
		return 0;

	const double at_end =
		window->values[end] -
		irt_trait_log_kernel(&request->prior, (double) (window->first + end) * step);
	const double inside =
		window->values[inner] -
		irt_trait_log_kernel(&request->prior, (double) (window->first + inner) * step);

	return at_end <= inside ? at_end : 0;
}

/* Whether nothing that matters can lie beyond one end: 0 is the low one, and 1 the high. */
static bool
closed(const IrtWindowRequest *request, const IrtWindow *window, int side)
{
	const int end = side ? window->n - 1 : 0, inner = side ? end - 1 : 1;
	const double value = window->values[end], threshold = lowest_wanted(request, window);

	if (request->prior.precision > 0 && !irt_window_concave(request))
	{
		const double theta = (double) (window->first + end) * irt_level_step(window->level);

		return likelihood_bound(request, window, end, inner) +
				   irt_trait_log_bound(&request->prior, theta, side ? 1 : -1) <
			   threshold;
	}

	/* The function is concave from here on, so once it falls it falls for good. */
	if (value < threshold && value <= window->values[inner])
		return true;
	return request->prior.precision == 0 &&
		   fabs(value - request->limits[side]) <= request->near_limit + ROUNDING * fabs(value);
}

/* Adds pages at the ends until both are closed. False if that takes too many. */
static bool
extend(const IrtWindowRequest *request, IrtWindow *window)
{
	while (window->n <= MAX_COARSE_NODES)
	{
		const bool low_open = !closed(request, window, 0), high_open = !closed(request, window, 1);

		if (!low_open && !high_open)
			return true;

		const bool downwards =
			low_open && (!high_open || window->values[0] > window->values[window->n - 1]);

		if (downwards)
		{
			window->first -= IRT_PAGE_NODES;
			window->values -= IRT_PAGE_NODES;
		}

		const int at = downwards ? 0 : window->n;
		const double highest = evaluate(request, window->level, window->first + at, IRT_PAGE_NODES,
										window->values + at);

		window->n += IRT_PAGE_NODES;
		window->highest = IRT_MAX(window->highest, highest);
	}
	return false;
}

static IrtWindow
locate(const IrtWindowRequest *request, double *buffer)
{
	const IrtRoughness *roughness = &request->likelihood->roughness;
	double low, high;
	int level;

	if (request->prior.precision > 0)
	{
		const double sd = request->prior.sd;

		low = request->prior.mean - START_REACH * sd;
		high = request->prior.mean + START_REACH * sd;
		level = irt_level_for(1.5 / sd);
		/* One level more costs less than a second round would. */
		if (request->level == level + 1)
			level++;
	}
	else if (roughness->concave)
	{
		level = IRT_MIN(request->level, 2);
		high = IRT_PAGE_NODES * irt_level_step(level);
		low = -high;
	}
	else
	{
		irt_likelihood_nonconcave_range(request->likelihood, &low, &high);
		level = irt_level_for(REFINED_NODES / 2.0 / (high - low));
		low -= irt_level_step(level);
		high += 2 * irt_level_step(level);
	}
	level = IRT_MIN(level, NODE_BITS - 1 - irt_level_for(IRT_MAX(-low, high)));

	for (;; level -= COARSENING)
	{
		const double density = irt_level_step(-level);
		const int64_t first = (int64_t) floor(low * density);
		const int64_t last = (int64_t) ceil(high * density) - 1;
		IrtWindow window =
			cover(request, level, first, IRT_MAX(first, last), buffer + MAX_COARSE_NODES);

		if (extend(request, &window) || level < COARSEST_LEVEL)
			return window;
	}
}

/* Drops the nodes at both ends that have nothing within the drop between them and the rest. */
static void
trim(const IrtWindowRequest *request, IrtWindow *window)
{
	const IrtRoughness *roughness = &request->likelihood->roughness;
	const double step = irt_level_step(window->level);
	/* A peak between two nodes rises at most this far above the higher of them. */
	const double hidden = irt_window_concave(request)
							  ? 0
							  : (roughness->curvature + request->prior.precision) * step * step / 8;
	const double threshold = lowest_wanted(request, window) - hidden;
	const double *values = window->values;
	int first = 0, last = window->n - 1;

	while (first + 1 < last && IRT_MAX(values[first], values[first + 1]) < threshold)
		first++;
	while (last - 1 > first && IRT_MAX(values[last], values[last - 1]) < threshold)
		last--;
	window->first += first;
	window->values += first;
	window->n = last - first + 1;
}

IrtWindow
irt_window_find(const IrtWindowRequest *request, double *buffer)
{
	IrtWindow window = locate(request, buffer);

	for (;;)
	{
		trim(request, &window);

		const int64_t span = window.n - 1, last = window.first + span;
		const int finest = irt_finest_level(window.level, IRT_MAX(-window.first, last));
		const int levels_left = IRT_MIN(request->level, finest) - window.level;
		int levels = 1;

		if (levels_left <= 0 || 2 * span > request->max_nodes - 2 * IRT_PAGE_NODES)
			return window;
		while (levels < levels_left && span * (2 << levels) <= REFINED_NODES)
			levels++;
		window = cover(request, window.level + levels, window.first * (1 << levels),
					   last * (1 << levels), buffer);
	}
}

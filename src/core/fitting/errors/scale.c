#include "core/fitting/errors/scale.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/model/axes.h"

/* A larger reference group outweighs the others' errors. */
#define MOST_REFERENCE_SHARE 0.25

/* The change of an origin, and the relative one of a unit. */
#define STEP 1e-4

typedef struct ScaleSource
{
	IrtSource source;
	IrtSource *sampled;
	int n_steps;
	double *steps;    /* a row of joint parameters for each origin and unit */
	double *products; /* the information times each step */
	double *duals;    /* the steps' parts in the items, scaled to a product of 1 with their own */
} ScaleSource;

static bool
ask_gradient(const IrtMaximum *maximum, const IrtJoint *joint, const IrtModel *model,
			 double *gradient)
{
	IrtSource *source = maximum->objective->source;
	IrtRequest request = irt_objective_request(maximum->objective, IRT_ASK_GRADIENT);

	request.model = model;
	request.map = joint->map;

	IrtStats stats = irt_stats_new(maximum->host, &request);

	if (!source->answer(source, maximum->host, &request, &stats))
		return false;
	irt_stats_gradient(maximum->host, &request, &stats, gradient);
	return true;
}

/* Finds the step that comes nearest to a little of an expansion, and returns the model after it. */
static const IrtModel *
expand(IrtHost *host, const IrtJoint *joint, IrtExpansion expansion, double *step)
{
	const IrtModel *model = joint->model;
	const IrtParameterMap *map = joint->map;
	IrtModel *moved = irt_model_copy(host, model);
	double *changes = IRT_NEW(host, double, map->n_full);

	for (int b = 0; b < map->n_blocks; b++)
	{
		double *change = IRT_NEW_RAW(host, double, irt_block_size(model, b));

		irt_block_expansion(model, b, expansion, change);
		for (int i = 0; i < irt_block_size(model, b); i++)
			changes[irt_block_place(model, map, b, i)] = STEP * change[i];
	}

	double *left = IRT_COPY(host, double, changes, map->n_full);

	irt_map_least_squares(host, map, left, step);
	irt_add_scaled(changes, -1, left, (size_t) map->n_full);
	for (int e = 0; e <= model->n_group_items; e++)
		irt_add_scaled(irt_full_values(moved, e), 1, changes + map->first_full[e],
					   (size_t) irt_full_size(map, model, e));
	return moved;
}

/* False if no item follows the step, as when fixed slopes set the unit. */
static bool
find_dual(const IrtParameterMap *map, const double *step, double *dual)
{
	const size_t n = (size_t) map->n_free;

	for (size_t i = 0; i < n; i++)
		dual[i] = map->roles[i] == IRT_LATENT_ROLE ? 0 : step[i];

	const double squares = irt_dot(dual, dual, n);

	for (size_t i = 0; squares > 0 && i < n; i++)
		dual[i] /= squares;
	return squares > 0;
}

/*
 * For one step after the other, adds the symmetric matrix of rank two that makes its product right.
 * That leaves the product of a step in other item parameters as it is.
 */
static void
correct(IrtHost *host, const ScaleSource *scale, size_t n, double *matrix)
{
	double *gap = IRT_NEW_RAW(host, double, n);

	irt_symmetrize(matrix, (int) n);
	for (size_t u = 0; u < (size_t) scale->n_steps; u++)
	{
		const double *step = scale->steps + u * n, *dual = scale->duals + u * n;

		for (size_t i = 0; i < n; i++)
			gap[i] = scale->products[u * n + i] - irt_dot(matrix + i * n, step, n);
		irt_add_scaled(gap, -irt_dot(gap, step, n) / 2, dual, n);
		for (size_t i = 0; i < n; i++)
		{
			irt_add_scaled(matrix + i * n, gap[i], dual, n);
			irt_add_scaled(matrix + i * n, dual[i], gap, n);
		}
	}
}

static bool
answer(IrtSource *source, IrtHost *host, const IrtRequest *request, IrtStats *stats)
{
	const ScaleSource *scale = (const ScaleSource *) source;
	const IrtMark mark = irt_mark(host);

	if (!scale->sampled->answer(scale->sampled, host, request, stats))
		return false;
	correct(host, scale, (size_t) request->map->n_free, stats->observed);
	irt_release(host, mark);
	return true;
}

IrtSource *
irt_exact_scale_source(const IrtMaximum *maximum, const IrtJoint *joint)
{
	IrtHost *host = maximum->host;
	IrtSource *sampled = maximum->objective->source;
	const IrtModel *model = joint->model;
	const size_t n = (size_t) joint->map->n_free, size = 2 * n * model->n_factors;

	if (model->group_n[model->reference_group] >
		MOST_REFERENCE_SHARE * irt_sum(model->group_n, (size_t) model->n_groups))
		return sampled;

	ScaleSource *scale = IRT_NEW(host, ScaleSource, 1);
	double *gradient = IRT_NEW_RAW(host, double, n);

	*scale = (ScaleSource){.source = {.margins = sampled->margins, .answer = answer},
						   .sampled = sampled,
						   .steps = IRT_NEW_RAW(host, double, size),
						   .products = IRT_NEW_RAW(host, double, size),
						   .duals = IRT_NEW_RAW(host, double, size)};
	for (int m = 0; m < 2 * model->n_factors; m++)
	{
		const IrtMark mark = irt_mark(host);
		const size_t at = scale->n_steps * n;
		const IrtModel *moved =
			expand(host, joint, (IrtExpansion){m / 2, m % 2 ? m / 2 : -1}, scale->steps + at);

		if (find_dual(joint->map, scale->steps + at, scale->duals + at))
		{
			if ((scale->n_steps++ == 0 && !ask_gradient(maximum, joint, model, gradient)) ||
				!ask_gradient(maximum, joint, moved, scale->products + at))
				return NULL;
			for (size_t i = 0; i < n; i++)
				scale->products[at + i] = gradient[i] - scale->products[at + i];
		}
		irt_release(host, mark);
	}
	return &scale->source;
}

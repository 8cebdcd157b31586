#include "core/fitting/search/curvature.h"

#include <float.h>
#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/search/bordered.h"
#include "core/fitting/search/expansion.h"

/* Added to a diagonal, in proportion, so that a direction without information still inverts. */
#define RIDGE 1e-10
#define BLOCKS_PER_POLL 256

/* A shared matrix of fewer rows is inverted whole. */
#define MANY_SHARED 64

/* Added to the expansions' diagonal likewise, since the model may leave one of them free. */
#define EXPANSION_RIDGE 1e-7

/* A block's places are its own parameters, the shared ones that it uses, and its sets' expansions.
 */
typedef struct Block
{
	int first; /* of its own parameters */
	int n_own;
	int n_free;     /* places before the expansions */
	int n_shared;   /* places after the own parameters */
	int *shared;    /* their rows in the shared matrix */
	double *factor; /* Cholesky's, of the own part */
	double *solved; /* n_shared x n_own: the shared part's rows times the own part's inverse */
} Block;

struct IrtCurvature
{
	const IrtObjective *objective;
	const IrtPoint *at;
	Block *blocks;
	int n_expansions;
	IrtExpansion *expansions;
	IrtGroupSets sets;

	/* The shared matrix has the shared parameters, and then each set's expansions. */
	int first_shared;
	int first_expansion;
	int n_shared;
	IrtBordered shared; /* their information, given all the blocks' own parameters */

	int most_size; /* of any block: its full parameters, its places, and its rows' terms */
	int most_places;
	int most_terms;
	double *scratch;
};

/* Room for one block's work. */
typedef struct Workspace
{
	IrtMapRow *rows;
	int *places;     /* of the terms' free parameters */
	double *weights; /* their weights on the search's scale */
	double *full;
	double *local; /* over the block's places */
	double *changes;
	double *weighted_change;
} Workspace;

static int
place_in_block(const IrtCurvature *curvature, const Block *block, int parameter)
{
	int place = 0;

	if (parameter < curvature->first_shared)
		return parameter - block->first;
	while (place < block->n_shared && block->shared[place] != parameter - curvature->first_shared)
		place++;
	return block->n_own + place;
}

static void
new_block(IrtCurvature *curvature, int b, IrtMapRow *rows)
{
	const IrtObjective *objective = curvature->objective;
	const int size = irt_block_size(objective->model, b), *first = objective->map->first_free + b;
	Block *block = &curvature->blocks[b];
	const int *first_share = curvature->sets.first_share + b;
	int n_terms = 0;

	*block = (Block){.first = first[0], .n_own = first[1] - first[0]};
	irt_block_rows(objective, b, rows);
	for (int i = 0; i < size; i++)
		n_terms += rows[i].n;
	block->shared =
		IRT_NEW_RAW(objective->host, int,
					n_terms + (first_share[1] - first_share[0]) * curvature->n_expansions);
	for (int i = 0; i < size; i++)
		for (int t = 0; t < rows[i].n; t++)
			if (place_in_block(curvature, block, rows[i].free[t]) == block->n_own + block->n_shared)
				block->shared[block->n_shared++] = rows[i].free[t] - curvature->first_shared;
	block->n_free = block->n_own + block->n_shared;
	for (int s = first_share[0]; s < first_share[1]; s++)
		for (int m = 0; m < curvature->n_expansions; m++)
			if (irt_block_expands(objective->model, b, curvature->expansions[m]))
				block->shared[block->n_shared++] =
					curvature->first_expansion +
					curvature->sets.shares[s].set * curvature->n_expansions + m;
	block->factor = IRT_NEW_RAW(objective->host, double,
								(size_t) block->n_own *(block->n_own + block->n_shared));
	block->solved = block->factor + (size_t) block->n_own * block->n_own;
	curvature->most_places = IRT_MAX(curvature->most_places, block->n_own + block->n_shared);
	curvature->most_terms = IRT_MAX(curvature->most_terms, n_terms);
}

/* A shared parameter is lone if, in each block that uses it, no other is used by fewer blocks. */
static bool *
find_lone(const IrtCurvature *curvature)
{
	IrtHost *host = curvature->objective->host;
	const Block *end = curvature->blocks + curvature->objective->map->n_blocks;
	bool *lone = IRT_NEW(host, bool, curvature->n_shared);

	if (curvature->first_expansion < MANY_SHARED)
		return lone;

	int *n_uses = IRT_NEW(host, int, curvature->n_shared);

	memset(lone, true, (size_t) curvature->first_expansion);
	for (const Block *block = curvature->blocks; block < end; block++)
		for (int s = 0; s < block->n_shared; s++)
			n_uses[block->shared[s]]++;
	for (const Block *block = curvature->blocks; block < end; block++)
		for (int s = 1, rarest = 0; s < block->n_free - block->n_own; s++)
		{
			const bool rarer = n_uses[block->shared[s]] < n_uses[block->shared[rarest]];

			lone[block->shared[rarer ? rarest : s]] = false;
			rarest = rarer ? s : rarest;
		}
	return lone;
}

IrtCurvature *
irt_curvature_new(const IrtObjective *objective, const IrtPoint *at)
{
	IrtHost *host = objective->host;
	const IrtParameterMap *map = objective->map;
	IrtCurvature *curvature = IRT_NEW(host, IrtCurvature, 1);

	curvature->objective = objective;
	curvature->at = at;
	curvature->blocks = IRT_NEW(host, Block, map->n_blocks);
	curvature->first_shared = map->first_free[map->n_blocks];
	curvature->first_expansion = map->n_free - curvature->first_shared;
	curvature->expansions = irt_expansions(host, objective->model, &curvature->n_expansions);
	curvature->sets =
		irt_group_sets(host, objective->model, objective->source->margins, curvature->n_expansions);
	curvature->n_shared =
		curvature->first_expansion + curvature->sets.n_sets * curvature->n_expansions;

	for (int b = 0; b < map->n_blocks; b++)
		curvature->most_size = IRT_MAX(curvature->most_size, irt_block_size(objective->model, b));
	curvature->scratch = IRT_NEW(host, double, curvature->n_shared);

	IrtMapRow *rows = IRT_NEW_RAW(host, IrtMapRow, curvature->most_size);

	for (int b = 0; b < map->n_blocks; b++)
		new_block(curvature, b, rows);
	curvature->shared = irt_bordered_new(host, curvature->n_shared, find_lone(curvature));
	return curvature;
}

const IrtGroupSets *
irt_curvature_sets(const IrtCurvature *curvature)
{
	return &curvature->sets;
}

/*
 * Factors or inverts a matrix that should be positive definite, with as much of a ridge as it
 * needs. If none will do, it is taken to be so large that nothing moves.
 */
static void
apply_damped(bool (*apply)(double *, int), const double *matrix, size_t stride, int n,
			 double *result)
{
	for (double ridge = RIDGE; ridge < 1e12; ridge *= 100)
	{
		for (int i = 0; i < n; i++)
		{
			for (int j = 0; j <= i; j++)
				result[i * n + j] = matrix[i * stride + j];
			result[i * n + i] += ridge * (fabs(matrix[i * stride + i]) + RIDGE);
		}
		if (apply(result, n))
			return;
	}
	for (int i = 0; i < n * n; i++)
		result[i] = i % (n + 1) == 0 ? DBL_MAX : 0;
	apply(result, n);
}

static double
own_curvature(const IrtPoint *at, int parameter)
{
	return fmax(at->details->prior_curvature[parameter], 0) +
		   fabs(at->details->transform_curvature[parameter]);
}

/* Fills in the expansions' rows of a block's local matrix. Each set has its share of the block. */
static void
add_expansions(const IrtCurvature *curvature, int b, const double *information,
			   const Workspace *work)
{
	const IrtModel *model = curvature->objective->model;
	const Block *block = &curvature->blocks[b];
	const size_t size = (size_t) irt_block_size(model, b);
	const int n = block->n_own + block->n_shared;
	const int *first_share = curvature->sets.first_share + b;
	const int n_each = (n - block->n_free) / (first_share[1] - first_share[0]);

	for (int place = block->n_free; place < n; place++)
	{
		const int m = (block->shared[place - block->n_own] - curvature->first_expansion) %
					  curvature->n_expansions;
		const int first = place - (place - block->n_free) % n_each; /* of this set's places */
		const double share =
			curvature->sets.shares[first_share[0] + (place - block->n_free) / n_each].share;
		double *change = work->changes + (place - first) * size;
		double *row = work->local + (size_t) place * n;

		irt_block_expansion(model, b, curvature->expansions[m], change);
		memset(work->weighted_change, 0, size * sizeof(double));
		for (size_t i = 0; i < size; i++)
			if (change[i] != 0)
				irt_add_scaled(work->weighted_change, share * change[i], information + i * size,
							   size);
		irt_rows_add_gradient(work->rows, (int) size, work->weighted_change, row);
		for (int other = first; other <= place; other++)
			row[other] =
				irt_dot(work->weighted_change, work->changes + (other - first) * size, size);
		row[place] *= 1 + EXPANSION_RIDGE;
	}
}

/* Factors a block's own part, and adds what is left of its shared part to the shared matrix. */
static void
add_block(IrtCurvature *curvature, int b, const double *information, const Workspace *work)
{
	const IrtObjective *objective = curvature->objective;
	const Block *block = &curvature->blocks[b];
	const int size = irt_block_size(objective->model, b);
	const size_t n_own = (size_t) block->n_own, n = n_own + block->n_shared;

	irt_block_rows(objective, b, work->rows);
	for (int i = 0, used = 0; i < size; used += work->rows[i++].n)
	{
		IrtMapRow *row = &work->rows[i];

		for (int t = 0; t < row->n; t++)
		{
			work->places[used + t] = place_in_block(curvature, block, row->free[t]);
			work->weights[used + t] =
				row->weight[t] * irt_objective_jacobian(objective, curvature->at->x, row->free[t]);
		}
		row->free = work->places + used;
		row->weight = work->weights + used;
	}
	memset(work->local, 0, n * n * sizeof(double));
	irt_rows_add_matrix(work->rows, size, information, work->local, (int) n);
	add_expansions(curvature, b, information, work);
	/* An earlier fit's prior stays where it is under an expansion. */
	if (objective->earlier && b < objective->model->n_group_items)
		irt_rows_add_matrix(
			work->rows, size,
			irt_earlier_information(objective->host, objective->earlier, objective->model, b, NULL),
			work->local, (int) n);
	for (size_t i = 0; i < n_own; i++)
		work->local[i * n + i] += own_curvature(curvature->at, block->first + (int) i);
	apply_damped(irt_cholesky, work->local, n, block->n_own, block->factor);
	for (int s = 0; s < block->n_shared; s++)
		memcpy(block->solved + s * n_own, work->local + (n_own + s) * n, n_own * sizeof(double));
	irt_cholesky_solve(block->factor, block->n_own, block->solved, block->n_shared);
	for (int s = 0; s < block->n_shared; s++)
	{
		const double *row = work->local + (n_own + s) * n;

		for (int t = 0; t <= s; t++)
			irt_bordered_add(&curvature->shared, block->shared[s], block->shared[t],
							 row[n_own + t] - irt_dot(row, block->solved + t * n_own, n_own));
	}
}

void
irt_curvature_update(IrtCurvature *curvature, const double *information)
{
	const IrtObjective *objective = curvature->objective;
	const IrtModel *model = objective->model;
	IrtHost *host = objective->host;
	const IrtMark mark = irt_mark(host);
	const size_t size = (size_t) curvature->most_size;
	const size_t most_places = (size_t) curvature->most_places;
	const IrtBordered *shared = &curvature->shared;
	const Workspace work = {.rows = IRT_NEW_RAW(host, IrtMapRow, size),
							.places = IRT_NEW_RAW(host, int, curvature->most_terms),
							.weights = IRT_NEW_RAW(host, double, curvature->most_terms),
							.full = IRT_NEW_RAW(host, double, size *size),
							.local = IRT_NEW_RAW(host, double, most_places *most_places),
							.changes = IRT_NEW_RAW(host, double, curvature->n_expansions *size),
							.weighted_change = IRT_NEW_RAW(host, double, size)};

	irt_bordered_clear(shared);
	for (int e = 0; e < model->n_group_items; e++)
	{
		if (e % BLOCKS_PER_POLL == 0)
			host->poll(host);
		add_block(curvature, e, information + objective->map->first_pair[e], &work);
	}
	for (int g = 0; g < model->n_groups; g++)
	{
		host->poll(host);
		irt_group_information(objective, g, 1,
							  model->group_n[g] / 2 + objective->penalty.latent_weak[g],
							  &curvature->at->details->stats, work.full);
		add_block(curvature, model->n_group_items + g, work.full, &work);
	}
	for (int s = 0; s < curvature->first_expansion; s++)
		irt_bordered_add(shared, s, s, own_curvature(curvature->at, curvature->first_shared + s));
	irt_bordered_reduce(host, shared, RIDGE);
	apply_damped(irt_invert, shared->values, shared->n_dense, (int) shared->n_dense,
				 shared->inverse);
	irt_release(host, mark);
}

void
irt_curvature_solve(const IrtCurvature *curvature, double *vector)
{
	const size_t n_shared = (size_t) curvature->n_shared;
	const size_t shared_bytes = curvature->first_expansion * sizeof(double);
	const Block *end = curvature->blocks + curvature->objective->map->n_blocks;
	double *shared = curvature->scratch;

	/* The objective has no gradient along an expansion. */
	memset(shared, 0, n_shared * sizeof(double));
	memcpy(shared, vector + curvature->first_shared, shared_bytes);
	for (const Block *block = curvature->blocks; block < end; block++)
		for (int s = 0; s < block->n_shared; s++)
			for (int i = 0; i < block->n_own; i++)
				shared[block->shared[s]] -=
					block->solved[s * block->n_own + i] * vector[block->first + i];
	irt_bordered_solve(&curvature->shared, shared);
	memcpy(vector + curvature->first_shared, shared, shared_bytes);
	for (const Block *block = curvature->blocks; block < end; block++)
	{
		const int n = block->n_own;
		double *own = vector + block->first;

		irt_cholesky_solve(block->factor, n, own, 1);
		for (int s = 0; s < block->n_shared; s++)
			for (int i = 0; i < n; i++)
				own[i] -= block->solved[s * n + i] * shared[block->shared[s]];
	}
}

void
irt_add_latent_prior_curvature(const IrtObjective *objective, double *matrix)
{
	const IrtModel *model = objective->model;
	const size_t size = (size_t) irt_block_size(model, model->n_group_items);

	for (int g = 0; g < model->n_groups; g++)
	{
		if (objective->penalty.latent_weak[g] == 0)
			continue;

		const IrtMark mark = irt_mark(objective->host);
		IrtMapRow *rows = IRT_NEW_RAW(objective->host, IrtMapRow, size);
		double *information = IRT_NEW_RAW(objective->host, double, size *size);

		irt_block_rows(objective, model->n_group_items + g, rows);
		irt_group_information(objective, g, 0, objective->penalty.latent_weak[g], NULL,
							  information);
		irt_rows_add_matrix(rows, (int) size, information, matrix, objective->map->n_free);
		irt_release(objective->host, mark);
	}
}

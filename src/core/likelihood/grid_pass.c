/* One pass over the data on a grid: the E step of Bock and Aitkin (1981), through item blocks. */
#include "core/base/parallel.h"
#include "core/integrate/products.h"
#include "core/likelihood/pass.h"
#include "core/likelihood/shape_scores.h"

/*
 * With so many answers each, persons read a table that is too large for the cache. Up to
 * MOST_TOGETHER of them then go through it side by side.
 */
#define LONG_TEST 1000
#define MOST_TOGETHER 128

/* Of a posterior, for a shape's information, which only guides the search. */
#define NEGLIGIBLE_TILE 0.01

typedef struct Slot
{
	double *table;                /* the block's rows of log-probabilities */
	const IrtItemBlocks *built;   /* whose rows it holds, or NULL */
	double *counts;               /* the posteriors gathered in those rows */
	double *item_counts;          /* laid out as the grid's log_p; zero between blocks */
	IrtProbabilityTable products; /* the same table, if the block may use it so */
	double *prior;
	double *total;
	double *conditional;
	uint32_t *item_rows;
	IrtPosteriorTiles posteriors[MOST_TOGETHER];
	double *moments;
	IrtShapeScores *shape_products; /* the rows of a shape's information; zero between blocks */
	double loglik;
	char padding[64]; /* keeps the slots' changing fields on separate cache lines */
} Slot;

typedef struct GridPass
{
	const IrtPass *pass;
	const IrtModel *model;
	const IrtGrid *grid;
	bool counting;
	bool together;
	IrtPrecision *precisions;            /* by group, over the primary factors */
	const IrtShapeScores **shape_scores; /* by group and node, while a fit estimates shapes */
	int *blocks;                         /* those that the request reads */
	Slot *slots;
	double *item_counts;
} GridPass;

/* A block, as one slot works on it. */
typedef struct Work
{
	const GridPass *job;
	const IrtGrid *grid;
	const IrtPatternBlock *block;
	const IrtItemBlocks *item_blocks;
	Slot *slot;
	double *item_counts; /* the slot's, but the first block counts straight into the sum */
	int group;           /* of the model */
	int end;             /* of the patterns */
} Work;

static Work
work_on(const GridPass *job, int index, int slot)
{
	const IrtPass *pass = job->pass;
	const IrtPatternBlock *block = &pass->blocked->blocks[job->blocks[index]];

	return (Work){
		.job = job,
		.grid = job->grid,
		.block = block,
		.item_blocks = &pass->blocked->groups[block->group],
		.slot = &job->slots[slot],
		.item_counts = index == 0 ? job->item_counts : job->slots[slot].item_counts,
		.group = pass->binding->groups[block->group],
		.end = IRT_MIN(block->first_pattern + block->n_patterns, irt_pass_end(pass, block->group))};
}

static bool
has_table(const Work *work)
{
	return work->item_blocks->n_rows > 0 || work->grid->n_specifics > 0;
}

static bool
has_products(const Work *work)
{
	return work->slot->products.rows && has_table(work) &&
		   work->item_blocks->n_item_blocks <= IRT_MOST_FACTORS_IN_PRODUCT;
}

/* Each member multiplies its item block's rows by its number of digits. */
IRT_VECTORIZED static void
build_item_blocks(const Work *work)
{
	const IrtGrid *grid = work->grid;
	const size_t width = grid->width / IRT_LANES;

	for (int m = 0; m < work->item_blocks->n_members; m++)
	{
		const IrtMember *member = &work->item_blocks->members[m];
		IrtLanes *rows = (IrtLanes *) work->slot->table + member->first * width;

		if (member->stride == 1)
			memset(rows, 0, width * sizeof(IrtLanes));
		for (int k = grid->model->group_items[member->group_item].item.n_categories - 1; k >= 0;
			 k--)
		{
			const IrtLanes *own =
				(const IrtLanes *) grid->log_p + irt_grid_row(grid, member->group_item, k) * width;
			IrtLanes *out = rows + (size_t) (k + member->skips) * member->stride * width;

			for (size_t r = 0; r < member->stride; r++)
				for (size_t t = 0; t < width; t++)
					out[r * width + t] = rows[r * width + t] + own[t];
		}
	}
}

/* The reverse: sums the last digit out of the counts, and then the one before. */
IRT_VECTORIZED static void
distribute_item_blocks(const Work *work)
{
	const IrtGrid *grid = work->grid;
	const size_t width = grid->width / IRT_LANES, n_tiles = (size_t) grid->n_tiles;

	for (int m = work->item_blocks->n_members - 1; m >= 0; m--)
	{
		const IrtMember *member = &work->item_blocks->members[m];
		IrtLanes *rows = (IrtLanes *) work->slot->counts + member->first * width;

		for (int k = 0; k < grid->model->group_items[member->group_item].item.n_categories; k++)
		{
			IrtLanes *own =
				(IrtLanes *) work->item_counts + irt_grid_row(grid, member->group_item, k) * width;
			const IrtLanes *in = rows + (size_t) (k + member->skips) * member->stride * width;

			for (size_t r = 0; r < member->stride; r++)
				for (size_t t = 0; t < n_tiles; t++)
				{
					own[t] += in[r * width + t];
					if (in != rows)
						rows[r * width + t] += in[r * width + t];
				}
		}
	}
}

/* Puts a subpattern's marginal in its row, and leaves its conditional posterior in the slot. */
static void
integrate_subpattern(const Work *work, int index)
{
	const IrtModel *model = work->job->model;
	const IrtSubpattern *subpattern = &work->block->subpatterns[index];
	const IrtSpecificFactor *specific = &work->grid->specifics[subpattern->specific];
	Slot *slot = work->slot;
	double mean[IRT_MAX_FACTORS];

	irt_prior_mean(model, work->group, irt_pass_covariates(work->job->pass, subpattern->pattern),
				   mean);
	for (int i = 0; i < subpattern->n_answers; i++)
		slot->item_rows[i] = irt_grid_row(work->grid, subpattern->answers[i].group_item,
										  subpattern->answers[i].category);
	irt_specific_integrate(
		work->grid, specific, mean[specific->factor],
		irt_latent_covariance(model,
							  work->group)[(size_t) specific->factor * (model->n_factors + 1)],
		slot->item_rows, subpattern->n_answers,
		slot->table + (work->item_blocks->n_rows + index) * work->grid->width, slot->conditional);
}

/*
 * Spreads a subpattern's counts over its specific factor. The moments of that factor are taken as
 * departures from the prior, which is what persons who took none of the specific factor contribute.
 */
IRT_VECTORIZED static void
distribute_subpattern(const Work *work, int index, IrtMoments moments)
{
	const IrtModel *model = work->job->model;
	const IrtSubpattern *subpattern = &work->block->subpatterns[index];
	const IrtSpecificFactor *specific = &work->grid->specifics[subpattern->specific];
	const size_t width = work->grid->width, n = (size_t) model->n_factors,
				 f = (size_t) specific->factor;
	const Slot *slot = work->slot;
	const double *counts = slot->counts + (work->item_blocks->n_rows + index) * width;
	const double *covariates = irt_pass_covariates(work->job->pass, subpattern->pattern);
	const double variance = irt_latent_covariance(model, work->group)[f * n + f];
	double mean[IRT_MAX_FACTORS], first = 0;

	irt_prior_mean(model, work->group, covariates, mean);
	integrate_subpattern(work, index);
	for (int s = 0; s < specific->n_nodes; s++)
	{
		double *joint = slot->conditional + s * width;
		const double residual = specific->nodes[s] - mean[f];

		IRT_SIMD
		for (size_t q = 0; q < width; q++)
			joint[q] *= counts[q];

		const double mass = irt_sum(joint, width);

		first += mass * residual;
		moments.second[f * n + f] += mass * (residual * residual - variance);
	}
	moments.first[f] += first;
	for (int c = 0; c < model->n_covariates; c++)
		moments.covariates[f * model->n_covariates + c] += first * covariates[c];
	for (int i = 0; i < subpattern->n_answers; i++)
		irt_add_scaled(work->item_counts + slot->item_rows[i] * width, 1, slot->conditional,
					   specific->n_nodes * width);
}

static void
add_person_covariates(const Work *work, int pattern, const IrtPosteriorTiles *tiles,
					  IrtMoments moments)
{
	const IrtPass *pass = work->job->pass;
	const double *group_mean = irt_latent_mean(work->job->model, work->group);
	double prior_mean[IRT_MAX_FACTORS], prior[IRT_MAX_FACTORS], posterior[IRT_MAX_FACTORS];

	irt_prior_mean(work->job->model, work->group, irt_pass_covariates(pass, pattern), prior_mean);
	for (int f = 0; f < work->job->model->n_factors; f++)
		prior[f] = posterior[f] = 0;
	for (int j = 0; j < work->grid->n_primary; j++)
	{
		const int f = work->grid->factors[j];

		prior[f] = prior_mean[f] - group_mean[f];
		posterior[f] = irt_posterior_mean(tiles, work->grid->theta[j]) - group_mean[f];
	}
	irt_moments_add_covariates(work->job->model, moments,
							   irt_data_weight(pass->binding->data, pattern), prior, posterior,
							   irt_pass_covariates(pass, pattern));
}

static void
set_prior(const Work *work, int pattern)
{
	double mean[IRT_MAX_FACTORS];

	irt_prior_mean(work->job->model, work->group, irt_pass_covariates(work->job->pass, pattern),
				   mean);
	irt_grid_prior(work->grid, &work->job->precisions[work->group], mean, work->slot->prior);
}

static void
sum_logs(const Work *work, int first, const uint32_t *starts, int n)
{
	Slot *slot = work->slot;
	const IrtGrid *grid = work->grid;
	const double *table = has_table(work) ? slot->table : grid->log_p;
	const uint32_t *rows = work->block->rows;
	/* Where a grid has centres, a person reads only a part of each row. */
	const bool prefetches = grid->n_centre_tiles == 0 && grid->n_specifics == 0 &&
							work->item_blocks->n_members * grid->width > IRT_CACHED_VALUES / 2;

	for (int i = 0; i < n; i++)
	{
		if (prefetches && first + i + 2 < work->end)
			irt_prefetch_rows(table, grid->width, rows + starts[i + 2],
							  starts[i + 3] - starts[i + 2]);
		if (prefetches && work->job->counting)
			irt_prefetch_rows(has_table(work) ? slot->counts : work->item_counts, grid->width,
							  rows + starts[i], starts[i + 1] - starts[i]);
		if (work->job->model->n_covariates > 0)
			set_prior(work, first + i);
		irt_grid_posterior_begin(grid, slot->prior, table, rows + starts[i],
								 (int) (starts[i + 1] - starts[i]), &slot->posteriors[i]);
	}
	irt_grid_posteriors_finish(grid, slot->posteriors, n);
}

/* Adds the outer products of the patterns' scores to the lower triangle. */
IRT_VECTORIZED static void
add_shape_products(const Work *work, int first, int n)
{
	IrtShapeScores persons[IRT_LANES];
	IrtShapeScores *products = work->slot->shape_products;
	double weights[IRT_LANES] = {0};

	for (int p = 0; p < n; p++)
	{
		irt_person_shape_scores(&work->slot->posteriors[p], work->job->shape_scores[work->group],
								NEGLIGIBLE_TILE, &persons[p]);
		weights[p] = irt_data_weight(work->job->pass->binding->data, first + p);
	}
	memset(persons + n, 0, (IRT_LANES - n) * sizeof(IrtShapeScores));
	for (int v = 0; v < IRT_SHAPE_VECTORS; v++)
	{
		IrtLanes weighted[IRT_LANES];

#pragma GCC unroll 8
		for (int p = 0; p < IRT_LANES; p++)
			weighted[p] = weights[p] * persons[p].vectors[v];
		for (int i = v * IRT_LANES; i < IRT_SHAPE_SCORES; i++)
		{
			IrtLanes sum = products[i].vectors[v];

#pragma GCC unroll 8
			for (int p = 0; p < IRT_LANES; p++)
				sum += persons[p].values[i] * weighted[p];
			products[i].vectors[v] = sum;
		}
	}
}

/* Up to IRT_LANES patterns. */
static void
visit_patterns(const Work *work, int first, int n, IrtMoments moments)
{
	const IrtPass *pass = work->job->pass;
	const uint32_t *starts = work->block->starts + (first - work->block->first_pattern),
				   *rows = work->block->rows;
	const bool regressed = work->job->model->n_covariates > 0;
	Slot *slot = work->slot;
	double *counts = has_table(work) ? slot->counts : work->item_counts;

	if (!has_products(work) ||
		!irt_products_posteriors(work->grid, &slot->products, rows, starts, slot->posteriors, n))
		sum_logs(work, first, starts, n);
	for (int i = 0; i < n; i++)
	{
		IrtPosteriorTiles *posterior = &slot->posteriors[i];
		const double weight = irt_data_weight(pass->binding->data, first + i);

		slot->loglik += weight * posterior->log_likelihood;
		if (!work->job->counting)
			continue;
		irt_grid_add_counts(work->grid, posterior, weight, slot->total, counts, rows + starts[i],
							(int) (starts[i + 1] - starts[i]));
		if (regressed)
			add_person_covariates(work, first + i, posterior, moments);
	}
	if (work->job->shape_scores && pass->request->shape_information)
		add_shape_products(work, first, n);
}

/*
 * A weight is the exponential of the coefficients, which adds curvature wherever the persons are
 * fewer than the density says.
 */
IRT_VECTORIZED static void
add_shape_moments(const Work *work, IrtMoments moments)
{
	const Slot *slot = work->slot;
	const IrtShapeScores *scores = work->job->shape_scores[work->group];

	for (int q = 0; q < work->grid->n_tiles * IRT_LANES; q++)
	{
		const double lack = *moments.n * exp(slot->prior[q]) - slot->total[q];

		irt_add_scaled(moments.shaped, slot->total[q], scores[q].values, IRT_SHAPE_SCORES);
		for (int i = 0; work->job->pass->request->shape_information && i < IRT_SHAPE_SCORES; i++)
			irt_add_shape_scores(&slot->shape_products[i], lack * scores[q].values[i], &scores[q]);
	}
	for (size_t i = 0; i < IRT_SHAPE_SCORES; i++)
		memcpy(moments.information + i * IRT_SHAPE_SCORES, slot->shape_products[i].values,
			   (i + 1) * sizeof(double));
	memset(slot->shape_products, 0, IRT_SHAPE_SCORES * sizeof(IrtShapeScores));
}

/* Up to MOST_TOGETHER patterns, with one prior. */
static void
visit_together(const Work *work, int first, int n, IrtMoments moments)
{
	const uint32_t *starts = work->block->starts + (first - work->block->first_pattern);
	Slot *slot = work->slot;
	double weights[MOST_TOGETHER];

	irt_grid_posteriors_begin(work->grid, slot->prior,
							  has_table(work) ? slot->table : work->grid->log_p, work->block->rows,
							  starts, slot->posteriors, n);
	for (int i = 0; i < n; i++)
	{
		irt_grid_posteriors_finish(work->grid, &slot->posteriors[i], 1);
		weights[i] = irt_data_weight(work->job->pass->binding->data, first + i);
		slot->loglik += weights[i] * slot->posteriors[i].log_likelihood;
	}
	if (work->job->counting)
		irt_grid_add_counts_together(work->grid, slot->posteriors, weights, n, slot->total,
									 has_table(work) ? slot->counts : work->item_counts,
									 work->block->rows, starts);
}

/* Adds patterns as long as nothing needs their posteriors. Returns the first that is left. */
static int
count_products(const Work *work, int first)
{
	Slot *slot = work->slot;
	const IrtProductSums sums = {&slot->loglik, work->job->counting ? slot->counts : NULL,
								 slot->total};
	double weights[IRT_PRODUCTS_AT_ONCE];
	bool clear = has_products(work) && !work->job->pass->request->shape_information;

	while (clear && first < work->end)
	{
		const int n = IRT_MIN(work->end - first, IRT_PRODUCTS_AT_ONCE);

		for (int i = 0; i < n; i++)
			weights[i] = irt_data_weight(work->job->pass->binding->data, first + i);

		const int done = irt_products_count(
			work->grid, &slot->products, work->block->rows,
			work->block->starts + (first - work->block->first_pattern), weights, n, &sums);

		first += done;
		clear = done == n;
	}
	return first;
}

static int
patterns_at_once(const GridPass *job)
{
	return job->together ? MOST_TOGETHER : IRT_LANES;
}

static void
add_total_moments(const Work *work, IrtMoments moments)
{
	const IrtGrid *grid = work->grid;
	const int n = grid->model->n_factors;
	const double *mean = irt_latent_mean(grid->model, work->group), *total = work->slot->total;
	double *weighted = work->slot->prior;

	*moments.n = irt_sum(total, grid->width);
	if (moments.shaped)
		add_shape_moments(work, moments);
	for (int i = 0; i < grid->n_primary; i++)
	{
		const int f = grid->factors[i];

		for (size_t q = 0; q < grid->width; q++)
			weighted[q] = total[q] * (grid->theta[i][q] - mean[f]);

		const double first = irt_sum(weighted, grid->width);

		moments.first[f] += first;
		for (int j = 0; j < grid->n_primary; j++)
			moments.second[f * n + grid->factors[j]] +=
				irt_dot(weighted, grid->theta[j], grid->width) - first * mean[grid->factors[j]];
	}
	for (int t = 0; t < grid->n_specifics; t++)
	{
		const int diagonal = grid->specifics[t].factor * (n + 1);

		moments.second[diagonal] +=
			*moments.n * irt_latent_covariance(grid->model, work->group)[diagonal];
	}
}

static void
run_block(void *argument, int index, int slot_index)
{
	const Work work = work_on(argument, index, slot_index);
	const IrtModel *model = work.job->model;
	const size_t row_size = work.grid->width * sizeof(double);
	Slot *slot = work.slot;
	const IrtMoments moments = irt_moments(model, slot->moments, 0);

	if (has_table(&work) && slot->built != work.item_blocks)
		build_item_blocks(&work);
	slot->built = work.item_blocks;
	for (int s = 0; s < work.block->n_subpatterns; s++)
		integrate_subpattern(&work, s);
	if (work.job->counting)
	{
		memset(slot->counts, 0, (work.item_blocks->n_rows + work.block->n_subpatterns) * row_size);
		memset(slot->total, 0, row_size);
		memset(slot->moments, 0, irt_moments_size(model) * sizeof(double));
	}
	slot->loglik = 0;
	set_prior(&work, work.block->first_pattern);
	if (has_products(&work))
		irt_products_fill(work.grid, slot->prior, slot->table, work.item_blocks->n_rows,
						  &slot->products);
	for (int p = count_products(&work, work.block->first_pattern), n = patterns_at_once(work.job);
		 p < work.end; p = count_products(&work, p + n))
		(work.job->together ? visit_together : visit_patterns)(&work, p, IRT_MIN(n, work.end - p),
															   moments);
	if (!work.job->counting)
		return;
	add_total_moments(&work, moments);
	if (has_table(&work))
		distribute_item_blocks(&work);
	for (int s = 0; s < work.block->n_subpatterns; s++)
		distribute_subpattern(&work, s, moments);
}

static void
move_counts(const Work *work, int group_item)
{
	const IrtGrid *grid = work->grid;
	const size_t start = grid->first_row[group_item] * grid->width;
	const size_t n = grid->first_row[group_item + 1] * grid->width - start;

	irt_add_scaled(work->job->item_counts + start, 1, work->item_counts + start, n);
	memset(work->item_counts + start, 0, n * sizeof(double));
}

static void
reduce_block(void *argument, int index, int slot)
{
	const Work work = work_on(argument, index, slot);
	const IrtModel *model = work.job->model;
	IrtStats *stats = work.job->pass->stats;

	*stats->loglik += work.slot->loglik;
	if (!work.job->counting)
		return;
	irt_add_scaled(irt_moments(model, stats->moments, work.group).n, 1, work.slot->moments,
				   irt_moments_size(model));
	if (work.item_counts == work.job->item_counts)
		return;
	for (int m = 0; m < work.item_blocks->n_members; m++)
		move_counts(&work, work.item_blocks->members[m].group_item);
	for (int e = 0; work.grid->n_specifics > 0 && e < model->n_group_items; e++)
		if (work.grid->specific_of[e] >= 0)
			move_counts(&work, e);
}

static Slot
new_slot(const GridPass *job, bool first_only)
{
	IrtHost *host = job->pass->host;
	const IrtGrid *grid = job->grid;
	const size_t width = grid->width, n_table = job->pass->blocked->most_rows * width;
	const size_t n_counts = job->counting ? grid->first_row[job->model->n_group_items] * width : 0;

	Slot slot = {.table = IRT_NEW_RAW(host, double, n_table),
				 .counts = IRT_NEW_RAW(host, double, job->counting ? n_table : 0),
				 .item_counts = IRT_NEW(host, double, first_only ? 0 : n_counts),
				 .prior = IRT_NEW_RAW(host, double, width),
				 .total = IRT_NEW_RAW(host, double, width),
				 .conditional = IRT_NEW_RAW(host, double, (grid->most_depth + 1) * width),
				 .item_rows = IRT_NEW_RAW(host, uint32_t, job->model->n_items),
				 .moments = IRT_NEW_RAW(host, double, irt_moments_size(job->model)),
				 .shape_products =
					 IRT_NEW(host, IrtShapeScores, job->shape_scores ? IRT_SHAPE_SCORES : 0)};

	if (irt_grid_suits_products(grid) && job->model->n_covariates == 0)
		slot.products =
			(IrtProbabilityTable){IRT_NEW_RAW(host, double, n_table + width),
								  IRT_NEW_RAW(host, double, job->pass->blocked->most_rows + 1)};
	for (int i = 0; i < patterns_at_once(job); i++)
		slot.posteriors[i] = irt_posterior_tiles_new(host, grid);
	return slot;
}

void
irt_pass_on_grid(const IrtPass *pass)
{
	IrtHost *host = pass->host;
	const IrtModel *model = pass->request->model;
	const IrtGrid *grid = irt_grid_new(host, model, &pass->request->quadrature);
	const IrtData *data = pass->binding->data;
	GridPass job = {.pass = pass,
					.model = model,
					.grid = grid,
					.counting = pass->stats->gradient != NULL,
					.together = model->n_covariates == 0 && !model->shape_basis &&
								data->n_responses >= LONG_TEST * data->n_persons,
					.precisions = IRT_NEW_RAW(host, IrtPrecision, model->n_groups),
					.blocks = IRT_NEW_RAW(host, int, pass->blocked->n_blocks)};
	int n_blocks = 0;

	for (int g = 0; g < model->n_groups; g++)
		irt_precision(model, g, grid->factors, grid->n_primary, &job.precisions[g]);
	if (job.counting && model->shape_basis)
		job.shape_scores = IRT_NEW_RAW(host, const IrtShapeScores *, model->n_groups);
	for (int g = 0; job.shape_scores && g < model->n_groups; g++)
		job.shape_scores[g] = irt_shape_scores(host, model, g, grid->theta[0], grid->width);
	for (int b = 0; b < pass->blocked->n_blocks; b++)
	{
		const IrtPatternBlock *block = &pass->blocked->blocks[b];

		if (block->first_pattern < irt_pass_end(pass, block->group))
			job.blocks[n_blocks++] = b;
	}
	if (job.counting)
		job.item_counts =
			IRT_NEW(host, double, grid->first_row[model->n_group_items] * grid->width);

	const int n_slots = irt_parallel_slots(host, n_blocks);

	job.slots = IRT_NEW(host, Slot, n_slots);
	for (int s = 0; s < n_slots; s++)
		job.slots[s] = new_slot(&job, s == 0 && n_blocks == n_slots);
	irt_parallel(host, n_blocks, run_block, reduce_block, &job);
	if (job.counting)
		irt_pass_derive_on_grid(pass, grid, job.item_counts);
}

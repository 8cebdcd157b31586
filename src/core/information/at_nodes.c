/*
 * Terms with several factors, from the scores at the nodes of the fit's own grid. Those are looked
 * up, where a sample (by_sampling.c) must interpolate each item that has several loadings.
 */
#include "core/information/complete.h"
#include "core/information/nodes.h"

/*
 * By the number of primary factors: a node below this share of a posterior, over the square of the
 * points that a sample would have, is left to chance. Errors are then more exact than from that
 * sample. At 128 points, a typical pattern keeps so many nodes.
 */
static const double light_node[] = {0, 1.2, 4, 16};
static const double typical_points[] = {0, 10, 35, 90};

#define MOST_POINTS 2048

/* 256 MB. Untouched rows of zeros are counted too. */
#define MOST_TABLE_VALUES 3.2e7

#define POINT_COST 1.5 /* nanoseconds, for one row */

/* With one loading each, a sample looks up a factor's items together, and is as quick. */
bool
irt_terms_suit_nodes(const IrtRequest *request)
{
	const IrtModel *model = request->model;
	const IrtQuadrature *quadrature = &request->quadrature;
	bool needed = quadrature->n_primary < model->n_factors;
	double n_rows = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtGroupItem *group_item = &model->group_items[e];
		int n_loadings = 0, n_specific = 0;

		for (int i = 0; i < model->n_factors; i++)
		{
			n_loadings += irt_group_item_loads(group_item, quadrature->factors[i]);
			n_specific += i >= quadrature->n_primary &&
						  irt_group_item_loads(group_item, quadrature->factors[i]);
		}
		/* An anchor's errors may free a slope that the quadrature took to be 0. */
		if (n_specific > 1)
			return false;
		needed |= n_loadings > 1;
		n_rows += group_item->item.n_categories * (4 + irt_item_n_shape(&group_item->item));
	}
	return quadrature->method == IRT_GRID && needed &&
		   n_rows * irt_quadrature_size(model, quadrature) <= MOST_TABLE_VALUES;
}

/*
 * The rule's errors cancel between persons, but not along an axis where every posterior is nearly
 * the prior. The information there is a small difference of fourth moments, which steps of one SD
 * get right to 1e-5.
 */
static IrtQuadrature
quadrature_for(const IrtRequest *request, const double *least)
{
	const IrtModel *model = request->model;
	IrtQuadrature quadrature = request->quadrature;
	IrtPrecision precision;

	quadrature.exponent = 0;
	for (int g = 0; g < model->n_groups; g++)
	{
		/* So the tiles that a posterior drops are a thousand times lighter than a light node. */
		quadrature.exponent = fmax(quadrature.exponent, 2 - log(least[g]));
		irt_precision(model, g, NULL, model->n_factors, &precision);
		for (int i = 0; i < model->n_factors; i++)
			quadrature.steps[i] =
				fmin(quadrature.steps[i],
					 1 / sqrt(irt_quadratic_form(precision.matrix, quadrature.axes[i],
												 (size_t) model->n_factors)));
	}
	return quadrature;
}

IRT_VECTORIZED double
irt_nodes_take(const IrtNodeTerms *job, IrtNodeSlot *slot, int n)
{
	const IrtGrid *grid = job->grid;
	const size_t stride = irt_points_stride(n);
	const double total = irt_sum(slot->weights, (size_t) n);
	double *weights = slot->weights;

	slot->scores.n_points = n;
	slot->scores.terms.n_rows = 0;
	for (size_t m = (size_t) n; m < stride; m++)
	{
		slot->nodes[m] = slot->nodes[0];
		weights[m] = 0;
	}
	IRT_SIMD
	for (size_t m = 0; m < stride; m++)
		weights[m] /= total;
	for (int j = 0; j < grid->n_primary; j++)
		irt_nodes_gather(grid->theta[j], slot->nodes, stride,
						 slot->theta + grid->factors[j] * stride);
	return total;
}

IRT_VECTORIZED void
irt_nodes_add_answer(const IrtNodeTerms *job, IrtNodeSlot *slot, IrtAnswer answer,
					 const int *places)
{
	const int e = answer.group_item;
	const IrtGroupItem *group_item = &job->grid->model->group_items[e];
	const IrtGradientRows *rows = &job->tables[e][answer.category];
	const size_t n = irt_points_stride(slot->scores.n_points);
	double *first = slot->scores.scratch;

	if (rows->n == 0)
		return;
	irt_nodes_gather(rows->values[0], places, n, first);
	for (int f = 0; f < group_item->item.n_factors; f++)
		if (!irt_parameter_fixed(group_item, f))
		{
			const double *theta = slot->theta + f * n;
			double *row =
				irt_points_add_row(&slot->scores, job->pass->request->map->first_full[e] + f);

			IRT_SIMD
			for (size_t m = 0; m < n; m++)
				row[m] = first[m] * theta[m];
		}
	for (int i = 0; i < rows->n; i++)
		if (rows->parameters[i] >= 0)
			irt_nodes_gather(rows->values[i], places, n,
							 irt_points_add_row(&slot->scores, rows->parameters[i]));
}

/*
 * Most nodes are light. Of those, a systematic sample is kept, at the weight `least` each, which
 * leaves every sum unbiased (Fearnhead and Clifford, 2003). `start` is uniform. Returns how many
 * nodes there are.
 */
static int
choose_nodes(IrtNodeSlot *slot, double least, double start)
{
	const IrtPosteriorTiles *posterior = &slot->posterior;
	const double scale = 1 / (least * posterior->total);
	double sum = start;
	int n = 0, whole = 0;

	for (int i = 0; i < posterior->n * IRT_LANES; i++)
	{
		const double weight = posterior->weights[i] * scale;
		const int before = whole;

		sum += IRT_MIN(weight, 1);
		whole = (int) sum;
		slot->nodes[n] = posterior->tiles[i / IRT_LANES] * IRT_LANES + i % IRT_LANES;
		slot->weights[n] = IRT_MAX(weight, 1);
		n += whole > before;
	}
	return n;
}

/* Sets the slot's posterior, adds it to the counts, and returns a hash of the answers. */
static uint64_t
find_posterior(const IrtNodeTerms *job, int slot_index, int n_answers, const double *mean,
			   const int *subpatterns)
{
	const IrtGrid *grid = job->grid;
	IrtNodeSlot *slot = &job->slots[slot_index];
	const IrtScoreTerms *terms = &slot->scores.terms;
	const IrtAnswer *answers = slot->reader.answers;
	double *counts = job->blocks.sums[slot_index];
	uint64_t hash = 0;
	int n = 0;

	for (int a = 0; a < n_answers; a++)
	{
		slot->grid_rows[n] = irt_grid_row(grid, answers[a].group_item, answers[a].category);
		hash += irt_answer_hash(answers[a]);
		n += grid->specific_of[answers[a].group_item] < 0;
	}
	irt_grid_prior(grid, &job->precisions[terms->group], mean, slot->prior);
	for (int t = 0; t < grid->n_specifics; t++)
		irt_add_scaled(slot->prior, 1, job->subpatterns.list[subpatterns[t]].marginal, grid->width);
	irt_grid_posterior(grid, slot->prior, grid->log_p, slot->grid_rows, n, &slot->posterior);
	for (int t = 0; t < grid->n_specifics; t++)
		slot->grid_rows[n++] = (uint32_t) (job->n_counts / grid->width) + subpatterns[t];
	irt_grid_add_counts(grid, &slot->posterior, terms->weight, NULL, counts, slot->grid_rows, n);
	return irt_mix(hash);
}

IRT_VECTORIZED static int
visit_pattern(const void *argument, int slot_index, int pattern, int end)
{
	const IrtNodeTerms *job = argument;
	const IrtGrid *grid = job->grid;
	IrtNodeSlot *slot = &job->slots[slot_index];
	IrtPointScores *scores = &slot->scores;
	const int n_answers = irt_read_pattern(&slot->reader, pattern, &scores->terms);
	const int group = scores->terms.group;
	const int *subpatterns =
		job->subpatterns.of_pattern +
		(size_t) (pattern - job->subpatterns.first_pattern) * grid->n_specifics;
	double mean[IRT_MAX_FACTORS];

	irt_prior_mean(grid->model, group, irt_pass_covariates(job->pass, pattern), mean);

	const uint64_t hash = find_posterior(job, slot_index, n_answers, mean, subpatterns);
	double least = job->least[group];
	int n_points;

	while ((n_points = choose_nodes(slot, least, (double) (hash >> 40) * 0x1p-24)) >
		   job->most_points)
		least *= 4;
	irt_nodes_take(job, slot, n_points);

	const size_t n = irt_points_stride(scores->n_points);

	for (int a = 0; a < n_answers; a++)
		if (grid->specific_of[slot->reader.answers[a].group_item] < 0)
			irt_nodes_add_answer(job, slot, slot->reader.answers[a], slot->nodes);
	for (int t = 0; t < grid->n_specifics; t++)
	{
		const IrtScoredSubpattern *own = &job->subpatterns.list[subpatterns[t]];

		for (int r = 0; r < own->terms.n_rows; r++)
			irt_nodes_gather(own->means + r * grid->width, slot->nodes, n,
							 irt_points_add_row(scores, own->parameters[r]));
	}
	irt_points_add_latent(scores, &job->precisions[group], grid->factors, mean);
	for (int t = 0; t < grid->n_specifics; t++)
	{
		const IrtScoredSubpattern *own = &job->subpatterns.list[subpatterns[t]];
		const double *means = own->means + own->terms.n_rows * grid->width;
		double *of_variance;

		irt_nodes_gather(means, slot->nodes, n,
						 irt_specific_rows(scores, grid->specifics[t].factor, &of_variance));
		if (of_variance)
			irt_nodes_gather(means + grid->width, slot->nodes, n, of_variance);
	}
	irt_points_visit(scores, grid->n_primary, job->least[group], job->blocks.visitor, slot_index);
	return 1;
}

static void
make_slots(IrtNodeTerms *job)
{
	IrtHost *host = job->pass->host;
	const IrtGrid *grid = job->grid;
	const int most_rows = irt_points_most_rows(job->pass);
	const size_t n_nodes = grid->width * grid->most_depth, n = irt_points_stride((int) n_nodes + 1);

	job->most_points = IRT_MAX((int) IRT_MIN(n_nodes, MOST_POINTS), grid->most_depth);
	job->slots = IRT_NEW(host, IrtNodeSlot, job->blocks.n_slots);
	for (IrtNodeSlot *slot = job->slots; slot < job->slots + job->blocks.n_slots; slot++)
	{
		*slot = (IrtNodeSlot){
			.scores = irt_points_new(job->pass, job->most_points, most_rows),
			.nodes = IRT_NEW_RAW(host, int, n),
			.layers = IRT_NEW_RAW(host, int, n),
			.weights = IRT_NEW_RAW(host, double, n),
			.theta = IRT_NEW_RAW(host, double,
								 irt_points_stride(job->most_points) * grid->model->n_factors),
			.reader = irt_pattern_reader_new(job->pass),
			.grid_rows =
				IRT_NEW_RAW(host, uint32_t, job->pass->binding->data->n_items + grid->n_specifics),
			.prior = IRT_NEW_RAW(host, double, grid->width),
			.posterior = irt_posterior_tiles_new(host, grid),
			.conditional = IRT_NEW_RAW(host, double, (grid->most_depth + 1) * grid->width)};
		slot->scores.weights = slot->weights;
		slot->scores.theta = slot->theta;
	}
}

static void
tabulate(IrtNodeTerms *job)
{
	IrtHost *host = job->pass->host;
	const IrtGrid *grid = job->grid;
	const IrtModel *model = grid->model;
	double *eta = IRT_NEW_RAW(host, double, grid->width * grid->most_depth);

	job->tables = IRT_NEW_RAW(host, IrtGradientRows *, model->n_group_items);
	job->precisions = IRT_NEW_RAW(host, IrtPrecision, model->n_groups);
	for (int e = 0; e < model->n_group_items; e++)
	{
		irt_grid_eta(grid, e, eta);
		job->tables[e] =
			irt_gradient_table(job->pass, e, -1, eta, grid->width * irt_grid_depth(grid, e));
	}
	for (int g = 0; g < model->n_groups; g++)
		irt_precision(model, g, grid->factors, grid->n_primary, &job->precisions[g]);
}

void
irt_terms_at_nodes(const IrtPass *pass, IrtTermsVisitor *visitor, double *curvatures)
{
	const IrtModel *model = pass->request->model;
	const IrtData *data = pass->binding->data;
	double *least = IRT_NEW_RAW(pass->host, double, model->n_groups);

	for (int g = 0; g < model->n_groups; g++)
		least[g] =
			light_node[pass->request->quadrature.n_primary] /
			pow(fmax(irt_points_wanted(pass->request, g), pass->request->quadrature.n_points), 2);

	const IrtQuadrature quadrature = quadrature_for(pass->request, least);
	const IrtGrid *grid = irt_grid_new(pass->host, model, &quadrature);
	const double n_points = typical_points[grid->n_primary];
	const int all = data->first_pattern[data->n_groups];
	IrtNodeTerms job = {.pass = pass,
						.grid = grid,
						.least = least,
						.n_counts = grid->first_row[model->n_group_items] * grid->width,
						.subpatterns = irt_subpatterns_new(pass, grid)};

	tabulate(&job);
	job.blocks =
		irt_terms_blocks(pass, visitor,
						 (IrtPatternCost){POINT_COST * n_points, n_points,
										  job.subpatterns.most * irt_subpattern_cost(&job)},
						 job.n_counts + job.subpatterns.most * grid->width);
	make_slots(&job);
	for (int first = data->first_pattern[0], end; first < all; first = end)
	{
		end = irt_subpatterns_begin(&job, first, all);
		irt_terms_run_patterns(&job.blocks, first, end, visit_pattern, &job);
		irt_subpatterns_finish(&job);
	}
	irt_curvatures_on_grid(pass, grid, job.tables, job.blocks.total, curvatures);
}

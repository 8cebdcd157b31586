/*
 * Terms with several factors, from each pattern's scores at a sample of points from its posterior.
 * A grid would have thousands of nodes where a lattice needs a hundred or so, since its errors
 * cancel between patterns.
 */
#include "core/information/blocks.h"
#include "core/information/complete.h"
#include "core/information/matching.h"

/*
 * The share of a row's variance that may be left out, times the number of points: about as much as
 * the points themselves miss.
 */
#define TOLERANCE 0.13

/* Matched points do the work of several, so a group that wants no more than these is ordinary. */
#define ORDINARY_POINTS 512

/* Of a typical pattern: its terms, and the nanoseconds that a row takes at each point. */
#define TYPICAL_TERMS 40
#define POINT_COST 2

/* The pattern in hand. */
typedef struct Slot
{
	_Alignas(IrtLanes) IrtPointScores scores;
	IrtPatternReader reader;
	IrtSample sample;
	IrtMatching matching;
	IrtAxisPoints *axes; /* one for each factor, and one for the eta of the answer in hand */
	double *marginals;   /* each factor's posterior, at its axis's nodes */
	double *spare;       /* three rows of points */
	double *sums;
} Slot;

typedef struct SampledTerms
{
	const IrtPass *pass;
	const IrtModel *model;
	const IrtSampler *sampler;
	IrtGradientRows **tables;
	bool matches; /* whether any latent parameter is free: items alone gain nothing by it */

	/*
	 * A group item's sums are the counts of irt_item_curvature(). Along eta, the curvature in each
	 * pair of the factors that it loads on follows them.
	 */
	size_t *first_sum; /* n_group_items + 1 */
	IrtTermsBlocks blocks;
	Slot *slots;
} SampledTerms;

static const IrtSamplerAxis *
axis_of(const SampledTerms *job, int e)
{
	return &job->sampler->axes[job->sampler->axis_of[e]];
}

static int
list_loadings(const IrtGroupItem *group_item, int *factors)
{
	int n = 0;

	for (int f = 0; f < group_item->item.n_factors; f++)
		if (irt_group_item_loads(group_item, f))
			factors[n++] = f;
	return n;
}

IRT_INLINE void
multiply(double *product, const double *x, const double *y, size_t n)
{
	IRT_SIMD
	for (size_t m = 0; m < n; m++)
		product[m] = x[m] * y[m];
}

/* For an item with several loadings: the slopes' rows, and all of its sums. */
IRT_INLINE void
add_slopes(const SampledTerms *job, Slot *slot, IrtAnswer answer, double weight)
{
	const int e = answer.group_item;
	const IrtGroupItem *group_item = &job->model->group_items[e];
	const IrtAxisPoints *points = &slot->axes[job->model->n_factors];
	const size_t n = (size_t) points->n, width = axis_of(job, e)->width;
	const size_t layer = group_item->item.n_categories * width;
	const double *const *table = job->tables[e][answer.category].values;
	int factors[IRT_MAX_FACTORS];
	const int n_loadings = list_loadings(group_item, factors);
	double *first = slot->spare, *second = first + n, *weighted = second + n;
	double *counts = slot->sums + job->first_sum[e] + answer.category * width;
	double *pairs = slot->sums + job->first_sum[e] + (1 + n_loadings) * layer;

	irt_axis_interpolate(points, table[0], first);
	irt_axis_interpolate(points, table[1], second);
	irt_axis_spread(points, slot->sample.weights, weight, counts);
	for (int i = 0; i < n_loadings; i++)
	{
		const double *theta = slot->sample.theta + factors[i] * n;

		if (!irt_parameter_fixed(group_item, factors[i]))
			multiply(irt_points_add_row(&slot->scores,
										job->pass->request->map->first_full[e] + factors[i]),
					 first, theta, n);
		multiply(weighted, slot->sample.weights, theta, n);
		irt_axis_spread(points, weighted, weight, counts + (1 + i) * layer);
		multiply(weighted, weighted, second, n);
		for (int j = 0; j <= i; j++)
			pairs[i * n_loadings + j] -=
				weight * irt_dot(weighted, slot->sample.theta + factors[j] * n, n);
	}
}

IRT_VECTORIZED static void
add_items(const SampledTerms *job, Slot *slot, int n_answers)
{
	const IrtSampler *sampler = job->sampler;
	const double weight = slot->scores.terms.weight;
	bool located[IRT_MAX_FACTORS] = {0};

	for (const IrtAnswer *answer = slot->reader.answers; answer < slot->reader.answers + n_answers;
		 answer++)
	{
		const int e = answer->group_item, f = axis_of(job, e)->factor;
		const IrtGradientRows *rows = &job->tables[e][answer->category];
		const size_t width = axis_of(job, e)->width;
		IrtAxisPoints *points = &slot->axes[f < 0 ? job->model->n_factors : f];

		if (!irt_group_item_estimated(&job->model->group_items[e]))
			continue;
		if (f < 0 || !located[f])
			irt_sample_locate(sampler, axis_of(job, e), &slot->sample, points);
		if (f < 0)
			add_slopes(job, slot, *answer, weight);
		else
		{
			double *marginal = slot->marginals + f * sampler->most_width;

			if (!located[f])
				irt_axis_spread(points, slot->sample.weights, weight,
								memset(marginal, 0, width * sizeof(double)));
			located[f] = true;
			irt_add_scaled(slot->sums + job->first_sum[e] + answer->category * width, 1, marginal,
						   width);
		}
		for (int i = 0; i < rows->n; i++)
			if (rows->parameters[i] >= 0)
				irt_axis_interpolate(points, rows->values[i],
									 irt_points_add_row(&slot->scores, rows->parameters[i]));
	}
}

static int
visit_pattern(const void *argument, int slot_index, int pattern, int end)
{
	const SampledTerms *job = argument;
	Slot *slot = &job->slots[slot_index];
	IrtPointScores *scores = &slot->scores;
	const int n = irt_read_pattern(&slot->reader, pattern, &scores->terms);
	const int group = scores->terms.group;
	double mean[IRT_MAX_FACTORS];

	irt_prior_mean(job->model, group, irt_pass_covariates(job->pass, pattern), mean);
	irt_sample_posterior(job->sampler, group, mean, slot->reader.answers, n, &slot->sample);

	const bool matched =
		job->matches && irt_match_points(&slot->matching, group, mean, &slot->sample);

	add_items(job, slot, n);
	irt_points_add_latent(scores, &job->sampler->precisions[group], NULL, mean);
	scores->terms.correction = matched ? irt_match_scores(&slot->matching, scores) : NULL;
	irt_points_visit(scores, job->model->n_factors, TOLERANCE / scores->n_points,
					 job->blocks.visitor, slot_index);
	return 1;
}

/* Makes the tables, and lays out the sums. */
static void
lay_out(SampledTerms *job)
{
	IrtHost *host = job->pass->host;
	const IrtModel *model = job->model;
	int factors[IRT_MAX_FACTORS];

	job->tables = IRT_NEW_RAW(host, IrtGradientRows *, model->n_group_items);
	job->first_sum = IRT_NEW(host, size_t, model->n_group_items + 1);
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtItem *item = &model->group_items[e].item;
		const IrtSamplerAxis *axis = axis_of(job, e);
		const int n_loadings = list_loadings(&model->group_items[e], factors);
		const int n_weighted = axis->factor < 0 ? n_loadings : 0;

		job->tables[e] = irt_gradient_table(job->pass, e, axis->factor, axis->nodes, axis->width);
		job->first_sum[e + 1] = job->first_sum[e] + irt_pad(n_weighted * n_weighted) +
								axis->width * item->n_categories * (1 + n_weighted);
	}
}

static void
make_slots(SampledTerms *job, int most_rows)
{
	IrtHost *host = job->pass->host;
	const IrtSampler *sampler = job->sampler;
	const int n_factors = job->model->n_factors;

	job->slots = IRT_NEW(host, Slot, job->blocks.n_slots);
	for (int s = 0; s < job->blocks.n_slots; s++)
	{
		Slot *slot = &job->slots[s];

		*slot = (Slot){.scores = irt_points_new(job->pass, sampler->n_points, most_rows),
					   .reader = irt_pattern_reader_new(job->pass),
					   .sample = irt_sample_new(host, sampler),
					   .matching = irt_matching_new(host, sampler),
					   .axes = IRT_NEW_RAW(host, IrtAxisPoints, n_factors + 1),
					   .marginals = IRT_NEW_RAW(host, double, n_factors * sampler->most_width),
					   .spare = IRT_NEW_RAW(host, double, 3 * (size_t) sampler->n_points),
					   .sums = job->blocks.sums[s]};
		slot->scores.n_points = sampler->n_points;
		slot->scores.weights = slot->sample.weights;
		slot->scores.theta = slot->sample.theta;
		for (int f = 0; f <= n_factors; f++)
			slot->axes[f] = irt_axis_points_new(host, sampler);
	}
}

static void
find_curvature(const SampledTerms *job, int e, double *scratch, double *curvatures)
{
	double *curvature = curvatures + job->pass->request->map->first_pair[e];
	const IrtGroupItem *group_item = &job->model->group_items[e];
	const IrtSamplerAxis *axis = axis_of(job, e);
	IrtCounts counts = {.n = (int) axis->width,
						.counts = job->blocks.total + job->first_sum[e],
						.stride = axis->width};
	int factors[IRT_MAX_FACTORS];
	const int n = irt_item_n_parameters(&group_item->item);
	const int n_weighted = axis->factor < 0 ? list_loadings(group_item, factors) : 0;
	const double *pairs =
		job->blocks.total + job->first_sum[e + 1] - irt_pad(n_weighted * n_weighted);

	*(axis->factor < 0 ? &counts.eta : &counts.theta[axis->factor]) = axis->nodes;
	irt_item_curvature(job->pass, e, job->tables[e], &counts, scratch, curvatures);
	for (int i = 0; i < n_weighted; i++)
		for (int j = 0; j <= i; j++)
			curvature[factors[i] * n + factors[j]] = curvature[factors[j] * n + factors[i]] =
				pairs[i * n_weighted + j];
}

/* In proportion to the request's, so that a larger request tests every group's error. */
static int
points_for(const IrtPass *pass, int data_group)
{
	const int wanted = irt_points_wanted(pass->request, pass->binding->groups[data_group]);
	const int n = IRT_MAX(pass->request->quadrature.n_points, 2 * IRT_LANES);

	return IRT_MAX(n, IRT_MIN(wanted / ORDINARY_POINTS * n, IRT_MOST_POINTS));
}

/* Visits the data's groups from `first` on that want as many points as it, and returns the next. */
static int
visit_groups(SampledTerms job, int first, int most_rows)
{
	const IrtPass *pass = job.pass;
	const IrtData *data = pass->binding->data;
	const IrtMark mark = irt_mark(pass->host);
	IrtQuadrature quadrature = pass->request->quadrature;
	int end = first + 1;

	quadrature.n_points = points_for(pass, first);
	while (end < data->n_groups && (data->first_pattern[end] == data->first_pattern[end + 1] ||
									points_for(pass, end) == quadrature.n_points))
		end++;
	if (quadrature.n_points != job.sampler->n_points)
		job.sampler = irt_sampler_new(pass->host, job.model, &quadrature);
	job.blocks.cost.per_row = POINT_COST * quadrature.n_points;
	make_slots(&job, most_rows);
	irt_terms_run_patterns(&job.blocks, data->first_pattern[first], data->first_pattern[end],
						   visit_pattern, &job);
	irt_release(pass->host, mark);
	return end;
}

void
irt_terms_by_sampling(const IrtPass *pass, IrtTermsVisitor *visitor, double *curvatures)
{
	const IrtModel *model = pass->request->model;
	const IrtParameterMap *map = pass->request->map;
	SampledTerms job = {.pass = pass,
						.model = model,
						.sampler = irt_sampler_new(pass->host, model, &pass->request->quadrature)};
	const IrtPatternCost cost = {POINT_COST * job.sampler->n_points, TYPICAL_TERMS};
	const int most_rows = irt_points_most_rows(pass);
	double *scratch = irt_counts_scratch(pass->host, model);

	for (int i = map->first_full[model->n_group_items]; i < map->n_full; i++)
		job.matches |= map->rows[i].n > 0;
	lay_out(&job);
	job.blocks = irt_terms_blocks(pass, visitor, cost, job.first_sum[model->n_group_items]);
	for (int g = 0; g < pass->binding->data->n_groups;)
		g = visit_groups(job, g, most_rows);
	for (int e = 0; e < model->n_group_items; e++)
		find_curvature(&job, e, scratch, curvatures);
}

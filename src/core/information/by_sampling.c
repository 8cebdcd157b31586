/*
 * Terms with several factors, from each pattern's scores at a sample of points from its posterior.
 * A grid would have thousands of nodes where a lattice needs a hundred or so, since its errors
 * cancel between patterns. Threads find the terms, and the main thread visits them.
 */
#include "core/base/parallel.h"
#include "core/information/complete.h"
#include "core/information/points.h"
#include "core/integrate/sampler.h"

/* Rows times points in a block, at most: about ten milliseconds' worth. */
#define BLOCK_WORK 1e6

/*
 * See points_for(). This many keep the information definite in the small groups of
 * test/sql/fitting_errors.sql. A pattern, and a group's persons together, have limits.
 */
#define POINTS_PER_RATIO 400
#define MOST_POINTS 16384
#define MOST_GROUP_POINTS 4e6

/* What a step of a typical item tells, at a slope of 1. */
#define STEP_INFORMATION 0.2

typedef struct Slot
{
	/* The pattern in hand. */
	IrtSample sample;
	int *cells;
	IrtAnswer *answers;
	IrtAxisPoints *axes; /* one for each factor, and one for the eta of the answer in hand */
	double *marginals;   /* each factor's posterior, at its axis's nodes */
	double *spare;       /* three rows of points */
	IrtPointScores scores;

	/* The block's results. Here the terms' n_lanes counts all of them. */
	int n_patterns;
	IrtScoreTerms *terms;
	int *parameters;
	IrtLanes *values;
	bool *answered; /* by group item */
	double *sums;   /* zero between blocks */
} Slot;

typedef struct SampledTerms
{
	const IrtPass *pass;
	const IrtModel *model;
	const IrtSampler *sampler;
	IrtGradientRows **tables;
	IrtTermsVisitor *visit;
	void *context;

	/*
	 * A group item's sums are the counts of IrtAxisCounts. Along eta, the curvature in each pair of
	 * the factors that it loads on follows them.
	 */
	size_t *first_sum; /* n_group_items + 1 */
	double *sums;

	int data_group;
	int per_block;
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

/* Room for the scores of one more parameter. */
IRT_INLINE double *
add_row(const Slot *slot, IrtScoreTerms *terms, int parameter)
{
	slot->parameters[terms->parameters - slot->parameters + terms->n_rows] = parameter;
	return slot->scores.rows + (size_t) terms->n_rows++ * slot->scores.n_points;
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
add_slopes(const SampledTerms *job, Slot *slot, IrtScoreTerms *terms, IrtAnswer answer,
		   double weight)
{
	const int e = answer.group_item;
	const IrtGroupItem *group_item = &job->model->group_items[e];
	const IrtAxisPoints *points = &slot->axes[job->model->n_factors];
	const size_t n = (size_t) points->n, width = axis_of(job, e)->width;
	const size_t layer = group_item->item.n_categories * width;
	const double *table = job->tables[e][answer.category].values;
	int factors[IRT_MAX_FACTORS];
	const int n_loadings = list_loadings(group_item, factors);
	double *first = slot->spare, *second = first + n, *weighted = second + n;
	double *counts = slot->sums + job->first_sum[e] + answer.category * width;
	double *pairs = slot->sums + job->first_sum[e] + (1 + n_loadings) * layer;

	irt_axis_interpolate(points, table, first);
	irt_axis_interpolate(points, table + width, second);
	irt_axis_spread(points, slot->sample.weights, weight, counts);
	for (int i = 0; i < n_loadings; i++)
	{
		const double *theta = slot->sample.theta + factors[i] * n;

		if (!irt_parameter_fixed(group_item, factors[i]))
			multiply(add_row(slot, terms, job->pass->request->map->first_full[e] + factors[i]),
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
add_items(const SampledTerms *job, Slot *slot, IrtScoreTerms *terms, int n_answers)
{
	const IrtSampler *sampler = job->sampler;
	const double weight = irt_data_weight(job->pass->binding->data, terms->pattern);
	bool located[IRT_MAX_FACTORS] = {0};

	for (const IrtAnswer *answer = slot->answers; answer < slot->answers + n_answers; answer++)
	{
		const int e = answer->group_item, f = axis_of(job, e)->factor;
		const IrtGradientRows *rows = &job->tables[e][answer->category];
		const size_t width = axis_of(job, e)->width;
		IrtAxisPoints *points = &slot->axes[f < 0 ? job->model->n_factors : f];

		if (!irt_group_item_estimated(&job->model->group_items[e]))
			continue;
		slot->answered[e] = true;
		if (f < 0 || !located[f])
			irt_sample_locate(sampler, axis_of(job, e), &slot->sample, points);
		if (f < 0)
			add_slopes(job, slot, terms, *answer, weight);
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
				irt_axis_interpolate(points, rows->values + i * width,
									 add_row(slot, terms, rows->parameters[i]));
	}
	terms->n_item_rows = terms->n_rows;
}

/* With P the precision, the means' scores are u = P (theta - mean), and the others (u u' - P) / 2.
 */
IRT_VECTORIZED static void
add_latent(const SampledTerms *job, const Slot *slot, IrtScoreTerms *terms, const double *mean)
{
	const IrtParameterMap *map = job->pass->request->map;
	const int n_factors = job->model->n_factors;
	const size_t n = (size_t) slot->scores.n_points;
	const int first =
		map->first_full[job->model->n_group_items] + terms->group * irt_group_size(job->model);
	const double *precision = job->sampler->precisions[terms->group].matrix;
	const double *of_means = slot->scores.rows + terms->n_item_rows * n;

	for (int f = 0; f < n_factors; f++)
	{
		double *row = memset(add_row(slot, terms, first + f), 0, n * sizeof(double));

		for (int g = 0; g < n_factors; g++)
		{
			IRT_SIMD
			for (size_t m = 0; m < n; m++)
				row[m] += precision[f * n_factors + g] * (slot->sample.theta[g * n + m] - mean[g]);
		}
	}
	for (int f = 0; f < n_factors; f++)
		for (int g = f; g < n_factors; g++)
		{
			const int pair = f * n_factors + g;

			if (map->rows[first + n_factors + pair].n == 0)
				continue;

			/* An element above the diagonal stands for the one below it too. */
			double *row = add_row(slot, terms, first + n_factors + pair);
			const double share = f == g ? 0.5 : 1;

			IRT_SIMD
			for (size_t m = 0; m < n; m++)
				row[m] = share * (of_means[f * n + m] * of_means[g * n + m] - precision[pair]);
		}
}

static void
run_block(void *argument, int block, int slot_index)
{
	const SampledTerms *job = argument;
	const IrtPass *pass = job->pass;
	const int *bounds = pass->binding->data->first_pattern + job->data_group;
	const int first = bounds[0] + block * job->per_block;
	const int group = pass->binding->groups[job->data_group];
	Slot *slot = &job->slots[slot_index];
	const int *parameters = slot->parameters;
	IrtLanes *values = slot->values;
	double mean[IRT_MAX_FACTORS];

	slot->n_patterns = IRT_MIN(job->per_block, bounds[1] - first);
	for (int p = first; p < first + slot->n_patterns; p++)
	{
		IrtScoreTerms *terms = &slot->terms[p - first];
		const int n =
			irt_binding_answers(pass->binding, job->data_group, p, slot->cells, slot->answers);

		*terms = (IrtScoreTerms){
			.pattern = p, .group = group, .parameters = parameters, .values = values};
		irt_prior_mean(job->model, group, irt_pass_covariates(pass, p), mean);
		irt_sample_posterior(job->sampler, group, mean, slot->answers, n, &slot->sample);
		add_items(job, slot, terms, n);
		add_latent(job, slot, terms, mean);
		terms->n_lanes = irt_points_factorize(&slot->scores, terms, values);
		parameters += terms->n_rows;
		values += (size_t) terms->n_rows * (irt_pad(terms->n_lanes) / IRT_LANES);
	}
}

static void
reduce_block(void *argument, int block, int slot_index)
{
	const SampledTerms *job = argument;
	const Slot *slot = &job->slots[slot_index];

	for (const IrtScoreTerms *all = slot->terms; all < slot->terms + slot->n_patterns; all++)
		for (IrtScoreTerms some = *all; some.first < all->n_lanes; some.first += IRT_LANES)
		{
			some.n_lanes = IRT_MIN(IRT_LANES, all->n_lanes - some.first);
			job->visit(job->context, &some);
			some.values += some.n_rows;
		}
	for (int e = 0; e < job->model->n_group_items; e++)
	{
		const size_t first = job->first_sum[e], n = job->first_sum[e + 1] - first;

		if (!slot->answered[e])
			continue;
		irt_add_scaled(job->sums + first, 1, slot->sums + first, n);
		memset(slot->sums + first, 0, n * sizeof(double));
		slot->answered[e] = false;
	}
}

/* Makes the tables, lays out the sums, and returns the most rows that a pattern can have. */
static int
lay_out(SampledTerms *job)
{
	IrtHost *host = job->pass->host;
	const IrtModel *model = job->model;
	const IrtData *data = job->pass->binding->data;
	int factors[IRT_MAX_FACTORS], most = 0, all = 0;
	uint32_t longest = 0; /* in bytes, of which an answer takes at least one */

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
		most = IRT_MAX(most, n_loadings + irt_item_n_shape(item));
		all += n_loadings + irt_item_n_shape(item);
	}
	job->sums = IRT_NEW(host, double, job->first_sum[model->n_group_items]);
	for (int p = data->first_pattern[0]; p < data->first_pattern[data->n_groups]; p++)
		longest = IRT_MAX(longest, data->offsets[p + 1] - data->offsets[p]);
	return (int) fmin(all, (double) most * longest) + model->n_factors * (model->n_factors + 3) / 2;
}

static Slot
new_slot(const SampledTerms *job, int most_rows)
{
	IrtHost *host = job->pass->host;
	const IrtModel *model = job->model;
	const size_t n = (size_t) job->sampler->n_points, n_patterns = (size_t) job->per_block;
	Slot slot = {
		.sample = irt_sample_new(host, job->sampler),
		.cells = IRT_NEW_RAW(host, int, job->pass->binding->data->n_items),
		.answers = IRT_NEW_RAW(host, IrtAnswer, job->pass->binding->data->n_items),
		.axes = IRT_NEW_RAW(host, IrtAxisPoints, model->n_factors + 1),
		.marginals = IRT_NEW_RAW(host, double, model->n_factors * job->sampler->most_width),
		.spare = IRT_NEW_RAW(host, double, 3 * n),
		.terms = IRT_NEW_RAW(host, IrtScoreTerms, n_patterns),
		.parameters = IRT_NEW_RAW(host, int, n_patterns *most_rows),
		.values = IRT_NEW_RAW(host, IrtLanes,
							  n_patterns * irt_points_room(most_rows, (int) n, model->n_factors)),
		.answered = IRT_NEW(host, bool, model->n_group_items),
		.sums = IRT_NEW(host, double, job->first_sum[model->n_group_items])};

	for (int f = 0; f <= model->n_factors; f++)
		slot.axes[f] = irt_axis_points_new(host, job->sampler);
	slot.scores =
		(IrtPointScores){.n_points = (int) n,
						 .n_factors = model->n_factors,
						 .weights = slot.sample.weights,
						 .rows = IRT_NEW_RAW(host, double, most_rows *n),
						 .scratch = IRT_NEW_RAW(host, double, n + 2 * (size_t) most_rows)};
	return slot;
}

static void
find_curvature(const SampledTerms *job, int e, double *scratch, double *curvature)
{
	const IrtGroupItem *group_item = &job->model->group_items[e];
	const IrtSamplerAxis *axis = axis_of(job, e);
	const IrtAxisCounts counts = {axis->factor, (int) axis->width, axis->nodes, axis->width,
								  job->sums + job->first_sum[e]};
	int factors[IRT_MAX_FACTORS];
	const int n = irt_item_n_parameters(&group_item->item);
	const int n_weighted = axis->factor < 0 ? list_loadings(group_item, factors) : 0;
	const double *pairs = job->sums + job->first_sum[e + 1] - irt_pad(n_weighted * n_weighted);

	irt_item_curvature(job->pass->host, group_item, &counts, scratch, curvature);
	for (int i = 0; i < n_weighted; i++)
		for (int j = 0; j <= i; j++)
			curvature[factors[i] * n + factors[j]] = curvature[factors[j] * n + factors[i]] =
				pairs[i * n_weighted + j];
}

/*
 * Where a factor is nearly a sum of the others, its prior is many times as precise as the answers.
 * The information about the covariance is then a small difference of large sums. Its error grows
 * with the square of that ratio, and falls with the points to the power 4/3, and with the persons.
 */
static int
points_for(const SampledTerms *job, int group, int least)
{
	const IrtModel *model = job->model;
	const size_t n = (size_t) model->n_factors;
	const IrtMapRow *rows = irt_latent_rows(job->pass->request->map, model) +
							(irt_latent_covariance(model, group) - model->latent);
	const double n_persons = irt_sum(model->group_n, (size_t) model->n_groups);
	double information[IRT_MAX_FACTORS] = {0}, ratio = 0;
	int n_points = least;

	for (const IrtGroupItem *given = model->group_items;
		 given < model->group_items + model->n_group_items; given++)
		for (size_t f = 0; f < n; f++)
			information[f] += STEP_INFORMATION * given->n / n_persons *
							  pow(given->item.parameters[f], 2) * irt_item_steepness(&given->item) *
							  irt_item_total_steepness(&given->item);
	for (size_t i = 0; i < n * n; i++)
		if (rows[i].n > 0)
			ratio = fmax(ratio, job->sampler->precisions[group].matrix[i / n * (n + 1)] /
									information[i / n]);

	const double wanted = POINTS_PER_RATIO * pow(ratio, 1.5) / pow(model->group_n[group], 0.25);

	while (n_points < fmin(wanted, MOST_POINTS) &&
		   2 * n_points * model->group_n[group] <= MOST_GROUP_POINTS)
		n_points *= 2;
	return n_points;
}

static void
make_slots(SampledTerms *job, int most_rows)
{
	IrtHost *host = job->pass->host;

	job->per_block = (int) ceil(BLOCK_WORK / most_rows / job->sampler->n_points);

	const int n_slots =
		irt_parallel_slots(host, job->pass->binding->data->n_patterns / job->per_block + 1);

	job->slots = IRT_NEW_RAW(host, Slot, n_slots);
	for (int s = 0; s < n_slots; s++)
		job->slots[s] = new_slot(job, most_rows);
}

void
irt_terms_by_sampling(const IrtPass *pass, IrtTermsVisitor *visit, void *context,
					  double *curvatures)
{
	IrtHost *host = pass->host;
	const IrtData *data = pass->binding->data;
	IrtQuadrature quadrature = pass->request->quadrature;

	quadrature.n_points = IRT_MAX(quadrature.n_points, 2 * IRT_LANES);

	SampledTerms job = {.pass = pass,
						.model = pass->request->model,
						.sampler = irt_sampler_new(host, pass->request->model, &quadrature),
						.visit = visit,
						.context = context};
	const int most_rows = lay_out(&job);
	double *scratch = irt_counts_scratch(host, job.model);

	make_slots(&job, most_rows);
	for (job.data_group = 0; job.data_group < data->n_groups; job.data_group++)
	{
		const int n = data->first_pattern[job.data_group + 1] - data->first_pattern[job.data_group];
		const IrtMark mark = irt_mark(host);
		SampledTerms own = job;
		IrtQuadrature finer = quadrature;

		if (curvatures && n > 0)
			finer.n_points =
				points_for(&job, pass->binding->groups[job.data_group], quadrature.n_points);
		if (finer.n_points > quadrature.n_points)
		{
			own.sampler = irt_sampler_new(host, job.model, &finer);
			make_slots(&own, most_rows);
		}
		irt_parallel(host, (n + own.per_block - 1) / own.per_block, run_block, reduce_block, &own);
		if (own.sampler != job.sampler)
			irt_release(host, mark);
	}
	for (int e = 0; curvatures && e < job.model->n_group_items; e++)
		find_curvature(&job, e, scratch, curvatures + pass->request->map->first_pair[e]);
}

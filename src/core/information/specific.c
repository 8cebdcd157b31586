/* The scores of subpatterns: their means at each primary node, and the terms of what is left. */
#include "core/information/nodes.h"

/* A stretch of patterns ends at either. */
#define MOST_VALUES 2e6
#define MOST_PATTERNS 32768

/*
 * These are nearly exact, so it does not matter who shares a subpattern: the share of a posterior
 * below which a node is left out, and of a row's variance that its terms may leave.
 */
#define NEGLIGIBLE 1e-9
#define TOLERANCE 1e-6

#define PATTERNS_PER_POLL 1024

#define NODE_COST 0.8 /* nanoseconds, for one row; a quarter of that for its means */

IrtSubpatterns
irt_subpatterns_new(const IrtPass *pass, const IrtGrid *grid)
{
	IrtHost *host = pass->host;
	const IrtModel *model = grid->model;
	const int n_patterns = IRT_MIN(pass->binding->data->n_patterns, MOST_PATTERNS);
	int n_rows[IRT_MAX_FACTORS] = {0}, n_answers[IRT_MAX_FACTORS] = {0};
	IrtSubpatterns all = {.reader = irt_pattern_reader_new(pass),
						  .of_pattern =
							  IRT_NEW_RAW(host, int, (size_t) n_patterns * grid->n_specifics)};

	for (int e = 0; e < model->n_group_items; e++)
	{
		const int t = grid->specific_of[e];

		if (t < 0)
			continue;
		n_rows[t] += grid->n_primary + 1 + irt_item_n_shape(&model->group_items[e].item);
		n_answers[t]++;
		all.most_rows = IRT_MAX(all.most_rows, n_rows[t]);
		all.most_answers = IRT_MAX(all.most_answers, n_answers[t]);
	}
	all.most_rows = IRT_MIN(all.most_rows, irt_points_most_rows(pass)) + 2;
	all.most = (int) fmin(MOST_VALUES / (double) grid->width / all.most_rows + grid->n_specifics,
						  n_patterns * grid->n_specifics);
	while (all.mask < 2 * (size_t) all.most)
		all.mask = 2 * all.mask + 1;
	all.places = IRT_NEW_RAW(host, int, all.mask + 1);
	all.sorted = IRT_NEW_RAW(host, IrtAnswer, (size_t) all.most_answers * grid->n_specifics);
	all.list = IRT_NEW(host, IrtScoredSubpattern, all.most);
	return all;
}

/* The place of a subpattern, which is added if it is new. */
static int
find_subpattern(IrtNodeTerms *job, const IrtScoreTerms *terms, int specific,
				const IrtAnswer *answers, int n, uint64_t hash)
{
	IrtSubpatterns *all = &job->subpatterns;
	IrtScoredSubpattern *own = &all->list[all->n];
	IrtHost *host = job->pass->host;
	const size_t width = job->grid->width, size = n * sizeof(IrtAnswer);

	/* With covariates, each pattern has its own prior. */
	for (size_t at = irt_mix(hash + (uint64_t) terms->group * IRT_MAX_FACTORS + specific);
		 job->grid->model->n_covariates == 0; at++)
	{
		int *place = &all->places[at & all->mask];

		if (*place == 0)
		{
			*place = all->n + 1;
			break;
		}

		const IrtScoredSubpattern *known = &all->list[*place - 1];

		if (known->specific == specific && known->terms.group == terms->group &&
			known->n_answers == n && memcmp(known->answers, answers, size) == 0)
			return *place - 1;
	}
	if (!own->answers)
	{
		own->answers = IRT_NEW_RAW(host, IrtAnswer, all->most_answers);
		own->parameters = IRT_NEW_RAW(host, int, all->most_rows);
		own->marginal = IRT_NEW_RAW(host, double, (1 + all->most_rows) * width);
		own->means = own->marginal + width;
	}
	memcpy(own->answers, answers, size);
	own->terms = *terms;
	own->specific = specific;
	own->n_answers = n;
	return all->n++;
}

/* Sets a place for each specific factor. */
static void
find_subpatterns(IrtNodeTerms *job, int pattern, int *places)
{
	IrtSubpatterns *all = &job->subpatterns;
	IrtScoreTerms terms = {0};
	const int n_answers = irt_read_pattern(&all->reader, pattern, &terms);
	const size_t room = (size_t) all->most_answers;
	uint64_t hashes[IRT_MAX_FACTORS] = {0};
	int sizes[IRT_MAX_FACTORS] = {0};

	for (int a = 0; a < n_answers; a++)
	{
		const IrtAnswer answer = all->reader.answers[a];
		const int t = job->grid->specific_of[answer.group_item];

		if (t < 0)
			continue;
		all->sorted[t * room + sizes[t]++] = answer;
		hashes[t] += irt_answer_hash(answer);
	}
	for (int t = 0; t < job->grid->n_specifics; t++)
		places[t] = find_subpattern(job, &terms, t, all->sorted + t * room, sizes[t], hashes[t]);
}

double *
irt_specific_rows(IrtPointScores *scores, int factor, double **of_variance)
{
	const int n_factors = scores->request->model->n_factors;
	const int variance = irt_points_first_latent(scores) + (1 + factor) * n_factors + factor;

	*of_variance =
		scores->request->map->rows[variance].n > 0 ? irt_points_add_row(scores, variance) : NULL;
	return scores->rows +
		   (scores->terms.n_item_rows + factor) * irt_points_stride(scores->n_points);
}

/* Leaves the specific factor's posterior at each primary node in the slot, and returns its prior.
 */
static IrtTrait
integrate(const IrtNodeTerms *job, IrtNodeSlot *slot, const IrtScoredSubpattern *own)
{
	const IrtGrid *grid = job->grid;
	const IrtSpecificFactor *specific = &grid->specifics[own->specific];
	const size_t f = (size_t) specific->factor;
	const double variance =
		irt_latent_covariance(grid->model, own->terms.group)[f * (grid->model->n_factors + 1)];
	double mean[IRT_MAX_FACTORS];

	irt_prior_mean(grid->model, own->terms.group,
				   irt_pass_covariates(job->pass, own->terms.pattern), mean);
	for (int a = 0; a < own->n_answers; a++)
		slot->grid_rows[a] =
			irt_grid_row(grid, own->answers[a].group_item, own->answers[a].category);
	irt_specific_integrate(grid, specific, mean[f], variance, slot->grid_rows, own->n_answers,
						   own->marginal, slot->conditional);
	return irt_trait(mean[f], variance);
}

static double
mean_score(const IrtTrait *prior, double theta)
{
	return (theta - prior->mean) * prior->precision;
}

static double
variance_score(const IrtTrait *prior, double theta)
{
	return (mean_score(prior, theta) * mean_score(prior, theta) - prior->precision) / 2;
}

/* The mean at each primary node of a row for each specific node, times that node if there are any.
 */
IRT_INLINE void
average(const double *conditional, const double *rows, const double *nodes, int depth, size_t width,
		double *means)
{
	for (size_t q = 0; q < width; q += IRT_LANES)
	{
		IrtLanes sum = {0};

		for (size_t s = 0; s < (size_t) depth; s++)
			sum += *(const IrtLanes *) (conditional + s * width + q) * (nodes ? nodes[s] : 1) *
				   *(const IrtLanes *) (rows + s * width + q);
		*(IrtLanes *) (means + q) = sum;
	}
}

/* Its rows come in the order of irt_nodes_add_answer(). */
IRT_INLINE void
add_answer_means(const IrtNodeTerms *job, const IrtNodeSlot *slot, IrtAnswer answer,
				 IrtScoredSubpattern *own)
{
	const IrtGrid *grid = job->grid;
	const IrtSpecificFactor *specific = &grid->specifics[own->specific];
	const IrtGroupItem *group_item = &grid->model->group_items[answer.group_item];
	const IrtGradientRows *rows = &job->tables[answer.group_item][answer.category];
	const size_t width = grid->width;
	const int depth = specific->n_nodes;

	for (int f = 0; f < grid->model->n_factors; f++)
	{
		double *means = own->means + own->terms.n_rows * width;

		if (irt_parameter_fixed(group_item, f))
			continue;
		own->parameters[own->terms.n_rows++] =
			job->pass->request->map->first_full[answer.group_item] + f;
		average(slot->conditional, rows->values[0], f == specific->factor ? specific->nodes : NULL,
				depth, width, means);
		for (int j = 0; j < grid->n_primary; j++)
			for (size_t q = 0; grid->factors[j] == f && q < width; q += IRT_LANES)
				*(IrtLanes *) (means + q) *= *(const IrtLanes *) (grid->theta[j] + q);
	}
	for (int i = 0; i < rows->n; i++)
		if (rows->parameters[i] >= 0)
		{
			average(slot->conditional, rows->values[i], NULL, depth, width,
					own->means + own->terms.n_rows * width);
			own->parameters[own->terms.n_rows++] = rows->parameters[i];
		}
}

IRT_VECTORIZED static int
find_means(const void *argument, int slot_index, int index, int end)
{
	const IrtNodeTerms *job = argument;
	IrtNodeSlot *slot = &job->slots[slot_index];
	IrtScoredSubpattern *own = &job->subpatterns.list[index];
	const IrtSpecificFactor *specific = &job->grid->specifics[own->specific];
	const IrtTrait prior = integrate(job, slot, own);
	const size_t width = job->grid->width, n_tiles = width / IRT_LANES;
	const IrtLanes *conditional = (const IrtLanes *) slot->conditional;

	for (int a = 0; a < own->n_answers; a++)
		add_answer_means(job, slot, own->answers[a], own);

	IrtLanes *latent =
		memset(own->means + own->terms.n_rows * width, 0, 2 * width * sizeof(double));

	for (int s = 0; s < specific->n_nodes; s++)
		for (size_t t = 0; t < n_tiles; t++, conditional++)
		{
			latent[t] += *conditional * mean_score(&prior, specific->nodes[s]);
			latent[n_tiles + t] += *conditional * variance_score(&prior, specific->nodes[s]);
		}
	return 1;
}

/* The terms of the scores less their means, at the slot's first n nodes. */
IRT_INLINE void
visit_deviations(const IrtNodeTerms *job, int slot_index, const IrtScoredSubpattern *own,
				 const IrtTrait *prior, int n)
{
	static const IrtPrecision no_factors;
	IrtNodeSlot *slot = &job->slots[slot_index];
	IrtPointScores *scores = &slot->scores;
	const IrtSpecificFactor *specific = &job->grid->specifics[own->specific];
	const int factor = specific->factor, n_rows = own->terms.n_rows;
	const size_t stride = irt_points_stride(n), width = job->grid->width;
	double *theta = slot->theta + factor * stride, *of_variance;

	scores->terms = own->terms;
	scores->terms.weight = irt_nodes_take(job, slot, n);
	for (size_t m = 0; m < stride; m++)
	{
		const int layer = m < (size_t) n ? slot->layers[m] : 0;

		theta[m] = specific->nodes[layer];
		slot->layers[m] = layer * (int) width + slot->nodes[m];
	}
	for (int a = 0; a < own->n_answers; a++)
		irt_nodes_add_answer(job, slot, own->answers[a], slot->layers);
	scores->terms.first = IRT_LANES;
	irt_points_add_latent(scores, &no_factors, NULL, NULL);

	double *of_mean = irt_specific_rows(scores, factor, &of_variance);

	for (size_t m = 0; m < stride; m++)
	{
		const double *means = own->means + n_rows * width + slot->nodes[m];

		of_mean[m] = mean_score(prior, theta[m]) - means[0];
		if (of_variance)
			of_variance[m] = variance_score(prior, theta[m]) - means[width];
	}
	for (int r = 0; r < n_rows; r++)
	{
		irt_nodes_gather(own->means + r * width, slot->nodes, stride, scores->scratch);
		irt_add_scaled(scores->rows + r * stride, -1, scores->scratch, stride);
	}
	irt_points_visit(scores, job->grid->n_primary + 1, TOLERANCE, job->blocks.visitor, slot_index);
}

IRT_VECTORIZED static int
visit_subpattern(const void *argument, int slot_index, int index, int end)
{
	const IrtNodeTerms *job = argument;
	IrtNodeSlot *slot = &job->slots[slot_index];
	const IrtScoredSubpattern *own = &job->subpatterns.list[index];
	const int width = (int) job->grid->width, depth = job->grid->specifics[own->specific].n_nodes;
	const double *counts = job->blocks.total + job->n_counts + (size_t) index * width;
	const double total = irt_sum(counts, (size_t) width);
	const IrtTrait prior = integrate(job, slot, own);
	double *joint = slot->conditional;
	int n = 0;

	for (int s = 0; s < depth; s++)
	{
		IRT_SIMD
		for (int q = 0; q < width; q++)
			joint[s * width + q] *= counts[q];
	}
	for (int a = 0; a < own->n_answers; a++)
		irt_add_scaled(job->blocks.sums[slot_index] + slot->grid_rows[a] * (size_t) width, 1, joint,
					   (size_t) depth * width);
	for (int q = 0; q < width; q++)
	{
		for (int s = 0; counts[q] > NEGLIGIBLE * total && s < depth; s++)
		{
			slot->nodes[n] = q;
			slot->layers[n] = s;
			slot->weights[n] = joint[s * width + q];
			n += joint[s * width + q] > NEGLIGIBLE * total;
		}
		if (n > 0 && (q == width - 1 || n + depth > job->most_points))
		{
			visit_deviations(job, slot_index, own, &prior, n);
			n = 0;
		}
	}
	return 1;
}

double
irt_subpattern_cost(const IrtNodeTerms *job)
{
	return NODE_COST * job->subpatterns.most_rows * (double) job->grid->width *
		   job->grid->most_depth;
}

int
irt_subpatterns_begin(IrtNodeTerms *job, int first, int end)
{
	IrtSubpatterns *all = &job->subpatterns;
	const int n_specifics = job->grid->n_specifics;
	int pattern = all->first_pattern = first;

	if (n_specifics == 0)
		return end;
	all->n = 0;
	memset(all->places, 0, (all->mask + 1) * sizeof(int));
	for (; pattern < end && pattern - first < MOST_PATTERNS && all->n + n_specifics <= all->most;
		 pattern++)
	{
		if (pattern % PATTERNS_PER_POLL == 0)
			job->pass->host->poll(job->pass->host);
		find_subpatterns(job, pattern, all->of_pattern + (size_t) (pattern - first) * n_specifics);
	}
	irt_terms_run(&job->blocks, all->n, irt_subpattern_cost(job) / 4, find_means, job);
	return pattern;
}

void
irt_subpatterns_finish(IrtNodeTerms *job)
{
	irt_terms_run(&job->blocks, job->subpatterns.n, irt_subpattern_cost(job), visit_subpattern,
				  job);
	memset(job->blocks.total + job->n_counts, 0,
		   job->subpatterns.n * job->grid->width * sizeof(double));
}

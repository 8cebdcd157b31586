#include "core/reporting/posterior.h"

#include "core/base/solve.h"

/*
 * How many times finer the nodes are than the mean and variance need. The distribution function is
 * then right to 1e-5 and 1e-4.
 */
#define LEVEL_REFINEMENT 8
#define DRAW_REFINEMENT 4

#define QUANTILE_TOLERANCE 1e-6 /* of the last Newton step, as a share of the gap between nodes */
#define LABEL_STEPS 16          /* in one unit of a slope or an intercept */

/* A distribution function, cubic between nodes: its values and slopes there. */
typedef struct Cumulative
{
	IrtPosterior posterior;
	double *below;
} Cumulative;

static bool
cumulate(IrtHost *host, IrtScorer *scorer, const IrtPerson *person, int refinement,
		 Cumulative *cumulative)
{
	IrtPosterior *posterior = &cumulative->posterior;

	if (!irt_posterior(host, scorer, person, refinement, INFINITY, posterior))
		return false;

	const int n = posterior->n_nodes;
	const double *w = posterior->weights;
	double *below = cumulative->below = IRT_NEW_RAW(host, double, n), sum = w[0];

	below[0] = 0;
	for (int q = 1; q < n - 1; q++)
	{
		/* The trapezoid rule with the first correction of Euler and Maclaurin. */
		below[q] = sum + w[q] / 2 - (w[q + 1] - w[q - 1]) / 24;
		sum += w[q];
	}
	below[n - 1] = 1;
	return true;
}

/* Hermite's cubic at the fraction t of the way from node q to the next, and its slope. */
static double
between(const Cumulative *cumulative, int q, double t, double *slope)
{
	const double *w = cumulative->posterior.weights + q;
	const double gain = cumulative->below[q + 1] - cumulative->below[q];
	const double square = 3 * gain - 2 * w[0] - w[1], cube = w[0] + w[1] - 2 * gain;

	*slope = w[0] + t * (2 * square + 3 * t * cube);
	return cumulative->below[q] + t * (w[0] + t * (square + t * cube));
}

static double
probability_below(const Cumulative *cumulative, double theta)
{
	const double position = (theta - cumulative->posterior.first) / cumulative->posterior.step;
	double slope;

	if (position <= 0 || position >= cumulative->posterior.n_nodes - 1)
		return position > 0;
	return between(cumulative, (int) position, position - floor(position), &slope);
}

typedef struct Quantile
{
	const Cumulative *cumulative;
	int node;
	double p;
} Quantile;

static double
excess_below(void *context, double t, double *slope)
{
	const Quantile *wanted = context;

	return between(wanted->cumulative, wanted->node, t, slope) - wanted->p;
}

static double
quantile(const Cumulative *cumulative, double p)
{
	int q = 0, end = cumulative->posterior.n_nodes - 1;

	while (end - q > 1)
	{
		const int middle = (q + end) / 2;

		if (cumulative->below[middle] <= p)
			q = middle;
		else
			end = middle;
	}

	const double start =
		(p - cumulative->below[q]) / (cumulative->below[end] - cumulative->below[q]);
	const double t =
		irt_find_root(excess_below, &(Quantile){cumulative, q, p}, 0, 1, start, QUANTILE_TOLERANCE);

	return cumulative->posterior.first + (q + t) * cumulative->posterior.step;
}

bool
irt_posterior_levels(IrtHost *host, IrtScorer *scorer, const IrtPerson *person, const double *cuts,
					 int n_cuts, double *probabilities)
{
	Cumulative cumulative;
	double before = 0;

	if (!cumulate(host, scorer, person, LEVEL_REFINEMENT, &cumulative))
		return false;
	for (int level = 0; level <= n_cuts; level++)
	{
		const double below = level < n_cuts ? probability_below(&cumulative, cuts[level]) : 1;

		probabilities[level] = fmax(fmin(below, 1) - before, 0);
		before += probabilities[level];
	}
	return true;
}

/* Parameters are rounded, so that the last bits of a fit do not change the draws. */
uint64_t *
irt_plausible_labels(IrtHost *host, const IrtModel *model)
{
	uint64_t *labels = IRT_NEW_RAW(host, uint64_t, model->n_group_items);

	for (int e = 0; e < model->n_group_items; e++)
	{
		const double *parameters = model->group_items[e].item.parameters;

		labels[e] = irt_key_hash(model->keys[model->group_items[e].key]);
		for (int i = 0; i <= model->n_factors; i++)
			labels[e] = irt_mix(
				labels[e] + (uint64_t) (int64_t) floor(parameters[i] * LABEL_STEPS + M_SQRT1_2));
	}
	return labels;
}

IrtRandom
irt_plausible_stream(uint64_t seed, IrtKey key, const uint64_t *labels, const IrtPerson *person)
{
	uint64_t answers = person->n_answers > 0 ? 0 : labels[0];

	for (int i = 0; i < person->n_answers; i++)
		answers += irt_mix(labels[person->answers[i].group_item] + person->answers[i].category);

	/* The first branch keeps these apart from simulated thetas. */
	return irt_random_branch(
		irt_random_branch(irt_random_branch(irt_random_seed(seed), UINT64_MAX), irt_key_hash(key)),
		answers);
}

bool
irt_posterior_draws(IrtHost *host, IrtScorer *scorer, const IrtModel *model,
					const IrtPerson *person, IrtRandom random, int n_draws, double *thetas)
{
	Cumulative cumulative;

	if (model->n_factors > 1)
		return irt_chain_draws(host, scorer, model, person, random, n_draws, thetas);
	if (!cumulate(host, scorer, person, DRAW_REFINEMENT, &cumulative))
		return false;
	for (int d = 0; d < n_draws; d++)
		thetas[d] = quantile(&cumulative, irt_random_uniform(&random));
	return true;
}

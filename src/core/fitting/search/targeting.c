/*
 * An item is either aimed, and its takers are normal about its level, or given blindly, as a
 * pretest item is, and its takers are like all. The shares of the two kinds are fitted by EM.
 */
#include "core/fitting/search/targeting.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/likelihood/associations.h"
#include "core/model/flags.h"

/*
 * Items differ in their takers if that explains this share of the variance of the takers'
 * estimates, and lies so many SDs above chance. A false alarm costs the prior one degree of
 * freedom.
 */
#define LEAST_EXPLAINED 0.01
#define CLEAR_Z 4.0

#define MIXTURE_STEPS 20

/*
 * Past this share, items are compared only with their neighbours. With fewer answers each, the size
 * of the bank's slopes then rests on the prior, and can be a third off.
 */
#define MUCH_EXPLAINED 0.15
#define ANSWERS_FOR_SCALE 5

/*
 * In any design, only an item's other answers tell an answer's noise from the item's difficulty.
 * The size of the slopes takes this many on average, or ANSWERS_FOR_SCALE if persons have fewer
 * than that too. Under guessing an answer counts for less (test/calibration/coverage_thin.sql).
 */
#define LEAST_OTHERS 1.75

/*
 * Takers who are all near an item's level see little of its lower end. Where they have under this
 * share of the population's variance, the bank's guessing takes so many answers an item. With fewer
 * it runs off, and the slopes with it (test/calibration/coverage_adaptive.sql).
 */
#define NARROW_SPREAD 0.65
#define ANSWERS_FOR_GUESSING 550

/* It is then held near a blind choice among five options, as if by so many answers an item. */
#define HELD_GUESSING 0.2
#define HOLDING_ANSWERS 100.0

/* The takers of one item. */
typedef struct Takers
{
	double n;
	double mean;    /* of their estimates, from that of all takers */
	double squares; /* of their estimates about that mean */
	double unknown; /* the mean of their posterior variances */
	double aimed;   /* the probability that the item is */
} Takers;

/* Of the trait, over all answers: `between` the levels, and `within` the takers of an aimed item.
 */
typedef struct Variances
{
	double between;
	double within;
} Variances;

/* Each answer's log-likelihood, as a normal one about where its item's takers were last found. */
static const double *
linearize(IrtHost *host, const IrtModel *model, const int *first, const int *factors,
		  const IrtAim *aims)
{
	double *scores = IRT_NEW(host, double, (size_t) first[model->n_group_items] * IRT_LANES);
	const double *mean = irt_population(model, model->reference_group);
	double log_p[IRT_MAX_CATEGORIES], derivatives[IRT_MAX_CATEGORIES];

	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtItem *item = &model->group_items[e].item;
		const double slope = item->parameters[factors[e]] *
							 sqrt(mean[model->n_factors + factors[e] * (model->n_factors + 1)]);
		const double eta = irt_item_eta(item, mean) + slope * aims[e].takers;
		double precision = 0;

		irt_item_evaluate(item, &eta, 1, &(IrtItemValues){1, log_p, derivatives});
		for (int k = 0; k < item->n_categories; k++)
			precision += exp(log_p[k]) * pow(slope * derivatives[k], 2);
		for (int k = 0; k < item->n_categories; k++)
		{
			double *own = scores + (size_t) (first[e] + k) * IRT_LANES;

			own[IRT_LEVEL_LINEAR] = precision * aims[e].takers + slope * derivatives[k];
			own[IRT_LEVEL_PRECISION] = precision;
		}
	}
	return scores;
}

/* Also notes each item's takers in its aim. */
static Takers *
summarize(IrtHost *host, int n_items, const int *first, const int *factors, const IrtStats *stats,
		  IrtAim *aims)
{
	Takers *takers = IRT_NEW(host, Takers, n_items);
	double sums[IRT_MAX_FACTORS] = {0}, answers[IRT_MAX_FACTORS] = {0};

	for (int e = 0; e < n_items; e++)
	{
		Takers *own = &takers[e];

		own->n = irt_sum(stats->choices + first[e], (size_t) (first[e + 1] - first[e]));
		for (int k = first[e]; own->n > 0 && k < first[e + 1]; k++)
		{
			own->mean += stats->totals[(size_t) k * IRT_LANES + IRT_LEVEL_MEAN] / own->n;
			own->unknown += stats->totals[(size_t) k * IRT_LANES + IRT_LEVEL_VARIANCE] / own->n;
			own->squares += stats->squares[k];
		}
		own->squares -= own->n * own->mean * own->mean;
		aims[e].takers = own->mean;
		sums[factors[e]] += own->n * own->mean;
		answers[factors[e]] += own->n;
	}
	for (int e = 0; e < n_items; e++)
		if (takers[e].n > 0)
			takers[e].mean -= sums[factors[e]] / answers[factors[e]];
	return takers;
}

/* By a one-way analysis of variance; 0 unless it is clearly above chance. */
static double
explained_by_items(const Takers *takers, int n_items)
{
	double between = 0, total = 0, answers = 0;

	for (const Takers *own = takers; own < takers + n_items; own++)
	{
		between += own->n * own->mean * own->mean;
		total += own->n * own->mean * own->mean + own->squares;
		answers += own->n;
	}

	const double chance = total * n_items / answers;

	return between - chance > CLEAR_Z * sqrt(2.0 / n_items) * chance
			   ? (between - chance) / (total - chance)
			   : 0;
}

static double
squares_within(const Takers *takers)
{
	return takers->squares + fmax(takers->n - 1, 0) * takers->unknown;
}

static double
squares_between(const Takers *takers)
{
	return takers->n * takers->mean * takers->mean + fmin(takers->n, 1) * takers->unknown;
}

/* The log likelihood ratio of aimed to blind. */
static double
evidence_of_aim(const Takers *takers, Variances variances)
{
	const double all = variances.between + variances.within;
	const double of_mean = variances.within + takers->n * variances.between;

	return (fmax(takers->n - 1, 0) * log(all / variances.within) + log(all / of_mean) +
			squares_within(takers) * (1 / all - 1 / variances.within) +
			squares_between(takers) * (1 / all - 1 / of_mean)) /
		   2;
}

/* New items may all be blind beside anchors that are all aimed, so each kind has its own share. */
static Variances
fit_mixture(IrtHost *host, Takers *takers, int n_items, const bool *pooled)
{
	double total = 0, answers = 0;
	Variances variances = {0};

	for (Takers *own = takers; own < takers + n_items; own++)
	{
		total += squares_within(own) + squares_between(own);
		answers += own->n;
		own->aimed = 0.5;
	}
	total /= answers;
	for (int step = 0; step < MIXTURE_STEPS; step++)
	{
		double squares = total, df = 1, aimed[2] = {0.5, 0.5}, blind[2] = {0.5, 0.5};

		for (int e = 0; e < n_items; e++)
		{
			squares += takers[e].aimed * squares_within(&takers[e]);
			df += takers[e].aimed * fmax(takers[e].n - 1, 0);
			aimed[pooled[e]] += takers[e].aimed;
			blind[pooled[e]] += 1 - takers[e].aimed;
		}
		variances.within = fmin(squares / df, total);
		variances.between = total - variances.within;
		for (int e = 0; e < n_items; e++)
			takers[e].aimed = 1 / (1 + blind[pooled[e]] / aimed[pooled[e]] *
										   exp(-evidence_of_aim(&takers[e], variances)));
		host->poll(host);
	}
	return variances;
}

/*
 * Levels are not shrunk, since thin items would then seem easier or harder than their neighbours.
 * Returns their relative change.
 */
static double
take_aims(const Takers *takers, int n_items, Variances variances, IrtAim *aims)
{
	double changes = 0, squares = 0, usual = 0;

	for (int e = 0; e < n_items; e++)
		usual += takers[e].n / n_items;
	for (int e = 0; e < n_items; e++)
	{
		const double aimed = takers[e].aimed, signal = takers[e].n * variances.between;
		const double known = signal / (signal + variances.within);

		changes += pow(takers[e].mean - aims[e].level, 2);
		aims[e].level = takers[e].mean;
		aims[e].variance = aimed * (1 - known) * variances.between;
		aims[e].blind = 1 - aimed;
		aims[e].spread = variances.within + (1 - aimed) * variances.between;
		aims[e].exposure = (takers[e].n - usual) / (takers[e].n + usual);
		squares += aims[e].level * aims[e].level;
	}
	return squares > 0 ? sqrt(changes / squares) : 0;
}

/* A fixed item with guessing tells its level. */
static bool
guessing_is_unknown(const IrtObjective *objective, const IrtAim *aims)
{
	const IrtModel *model = objective->model;
	double n = 0, answers = 0, spread = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		if (!irt_family_has(model->group_items[e].item.family, IRT_GUESSING))
			continue;
		if (!irt_group_item_estimated(&model->group_items[e]))
			return false;
		n++;
		answers += model->group_items[e].n;
		spread += model->group_items[e].n * aims[e].spread;
	}
	return !objective->earlier && answers < ANSWERS_FOR_GUESSING * n &&
		   spread < NARROW_SPREAD * answers;
}

static void
hold_guessing(const IrtObjective *objective)
{
	const IrtParameterMap *map = objective->map;
	IrtModel *model = objective->model;

	for (int i = 0; i < map->n_free; i++)
		if (map->roles[i] == IRT_GUESSING && objective->penalty.priors[i].kind == IRT_PRIOR_BETA)
		{
			const bool shared = i >= map->first_free[model->n_group_items];
			const double answers = HOLDING_ANSWERS * (shared ? model->n_items : 1);

			objective->penalty.weak[i] = (IrtPrior){
				IRT_PRIOR_BETA, {1 + answers * HELD_GUESSING, 1 + answers * (1 - HELD_GUESSING)}};
			model->group_items[map->users[i]].regularized = true;
		}
}

/* Fixed items, earlier estimates and an item design hold the scale. */
static void
mark_if_too_thin(const IrtObjective *objective, bool targeted)
{
	IrtModel *model = objective->model;
	const IrtMargins *margins = objective->source->margins;
	double answers = 0, pairs = 0, worth = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		if (!objective->pooled[e])
			return;
		answers += model->group_items[e].n;
		pairs += model->group_items[e].n * (model->group_items[e].n - 1);
		worth += model->group_items[e].n *
				 (irt_family_has(model->group_items[e].item.family, IRT_GUESSING)
					  ? IRT_WORTH_UNDER_GUESSING
					  : 1);
	}
	worth /= answers;

	const double length = worth * (double) margins->n_responses / (double) margins->n_persons;
	const double others = round(length) < ANSWERS_FOR_SCALE ? ANSWERS_FOR_SCALE : LEAST_OTHERS;
	const bool too_thin = (targeted && answers < ANSWERS_FOR_SCALE * model->n_group_items) ||
						  (!model->design && worth * pairs < others * answers);

	for (int e = 0; too_thin && e < model->n_group_items; e++)
		model->group_items[e].regularized = true;
}

bool
irt_targeting_update(const IrtObjective *objective, IrtTargeting *targeting)
{
	if (irt_margins_complete(objective->source->margins))
		return true;

	IrtHost *host = objective->host;
	const IrtModel *model = objective->model;
	const IrtMark mark = irt_mark(host);
	const int n = model->n_group_items;
	const int *first = irt_first_categories(host, model), *factors = irt_main_factors(host, model);
	const IrtRequest request = {.question = IRT_ASK_LEVELS,
								.model = model,
								.map = objective->map,
								.fraction = 1,
								.scores = linearize(host, model, first, factors, targeting->aims),
								.n_scores = IRT_LANES};
	IrtStats stats = irt_stats_new(host, &request);

	if (!objective->source->answer(objective->source, host, &request, &stats))
		return false;
	irt_stats_scale(&stats, objective->weight_scale);

	Takers *takers = summarize(host, n, first, factors, &stats, targeting->aims);

	const double explained = explained_by_items(takers, n);

	targeting->found |= explained > LEAST_EXPLAINED;
	if (targeting->found)
		targeting->change =
			take_aims(takers, n, fit_mixture(host, takers, n, objective->pooled), targeting->aims);
	if (targeting->found && guessing_is_unknown(objective, targeting->aims))
		hold_guessing(objective);
	mark_if_too_thin(objective, explained > MUCH_EXPLAINED);
	irt_release(host, mark);
	return true;
}

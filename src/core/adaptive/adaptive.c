#include "core/adaptive/adaptive.h"

#include "core/adaptive/expected_bank.h"
#include "core/adaptive/factors.h"
#include "core/adaptive/ranking.h"
#include "core/adaptive/variance.h"
#include "core/base/distributions.h"
#include "core/base/random.h"
#include "core/base/vector.h"
#include "core/curves/curves.h"

/* 2^32 times the fractional part of the square root of 2. */
#define ITEM_TURN UINT32_C(0x6a09e667)

/* Nodes this close put the share of a posterior above a cut within about 0.001. */
#define CUT_STEPS_PER_SD 8

struct IrtSelector
{
	const IrtModel *model;
	const IrtModel *expected;   /* the model itself, if it has no errors */
	IrtScorer *expected_scorer; /* NULL then */
	const double *scale_error;
	bool differs_by_group;
	bool *closed;          /* scratch, by group item */
	IrtRankings *rankings; /* one of these, by its criterion and its factors */
	IrtScreen *screen;
	IrtFactorSearch *factor_search;
};

const char *
irt_stop_name(IrtStop stop)
{
	static const char *const names[] = {
		[IRT_CONTINUE] = "continue",        [IRT_STOP_TARGET_SE] = "target_se",
		[IRT_STOP_MAX_ITEMS] = "max_items", [IRT_STOP_EXHAUSTED] = "exhausted",
		[IRT_STOP_DECIDED] = "decided",     [IRT_STOP_CONTENT_UNMET] = "content_unmet",
	};

	return names[stop];
}

const char *
irt_decision_name(const IrtAdaptiveStep *step)
{
	if (isnan(step->pass_probability))
		return NULL;
	return step->pass_probability >= 0.5 ? "pass" : "fail";
}

IrtSelector *
irt_selector_new(IrtHost *host, const IrtModel *model, IrtCriterion criterion)
{
	IrtSelector *selector = IRT_NEW(host, IrtSelector, 1);

	selector->model = model;
	selector->expected = irt_expected_bank(host, model);
	if (selector->expected != model)
	{
		selector->expected_scorer = irt_scorer_among_many(host, selector->expected);
		if (!selector->expected_scorer)
			return NULL;
	}
	selector->scale_error = irt_scale_error_in_population(host, model);
	selector->differs_by_group = irt_items_differ_by_group(model);
	selector->closed = IRT_NEW_RAW(host, bool, model->n_group_items);
	if (model->n_factors > 1)
		selector->factor_search = irt_factor_search_new(host, selector->expected);
	else if (criterion == IRT_BY_VARIANCE)
		selector->screen = irt_screen_new(host, selector->expected);
	else
		selector->rankings = irt_rankings_new(host, selector->expected);
	return selector;
}

void
irt_selector_grow(IrtHost *host, IrtSelector *selector)
{
	if (selector->expected_scorer)
		irt_scorer_grow(host, selector->expected_scorer);
}

/* One call's arguments, and what it has found so far. */
typedef struct Sitting
{
	IrtHost *host;
	IrtSelector *selector;
	IrtScorer *scorer; /* of the expected bank */
	const IrtPerson *person;
	const IrtAdaptiveRules *rules;
	IrtScore expected; /* the score under that bank */
} Sitting;

/* ---- The score and its error */

/* The variance that the error of the scale gives to direction . theta. */
static double
scale_variance(const IrtSelector *selector, const double *direction, const double *theta)
{
	const size_t n = (size_t) selector->model->n_factors;
	double moves[2 * IRT_MAX_FACTORS];

	for (size_t f = 0; f < n; f++)
	{
		moves[2 * f] = direction[f];
		moves[2 * f + 1] = direction[f] == 0 ? 0 : direction[f] * theta[f];
	}
	return fmax(irt_quadratic_form(selector->scale_error, moves, 2 * n), 0);
}

/* A factor that the direction ignores may have no finite score. */
static void
score_along(const IrtScore *score, int n, const double *direction, double *theta, double *variance)
{
	*theta = *variance = 0;
	for (int f = 0; f < n; f++)
	{
		if (direction[f] == 0)
			continue;
		*theta += direction[f] * score->theta[f];
		for (int g = 0; g < n; g++)
			if (direction[g] != 0)
				*variance += direction[f] * direction[g] * score->covariance[f * n + g];
	}
}

/*
 * The score takes the estimates as exact, as every other score of this model does. Its error is
 * its root mean square distance from where the expected bank puts the person.
 */
static void
report_along(const Sitting *sitting, const IrtScore *score, const double *direction, double *theta,
			 double *se)
{
	const IrtSelector *selector = sitting->selector;
	double variance, centre, spread;

	score_along(score, selector->model->n_factors, direction, theta, &variance);
	score_along(&sitting->expected, selector->model->n_factors, direction, &centre, &spread);
	if (isfinite(*theta + variance + centre + spread))
		variance =
			spread + pow(centre - *theta, 2) + scale_variance(selector, direction, score->theta);
	*se = sqrt(variance);
}

static bool
report_score(Sitting *sitting, IrtScorer *scorer, IrtAdaptiveStep *step)
{
	const IrtAdaptiveRules *rules = sitting->rules;
	const int n = sitting->selector->model->n_factors;
	IrtScore own, *score = sitting->scorer == scorer ? &sitting->expected : &own;
	double unit[IRT_MAX_FACTORS] = {0};

	if (!irt_score_person(sitting->host, scorer, sitting->person, rules->scoring, score) ||
		(score == &own && !irt_score_person(sitting->host, sitting->scorer, sitting->person,
											rules->scoring, &sitting->expected)))
		return false;
	for (int f = 0; f < n; f++)
	{
		unit[f] = 1;
		report_along(sitting, score, unit, &step->thetas[f], &step->ses[f]);
		unit[f] = 0;
		if (f == 0 || isnan(step->ses[f]) || step->ses[f] > step->se)
			step->se = step->ses[f];
		if (step->score_status == IRT_SCORE_OK && (!rules->direction || rules->direction[f] != 0))
			step->score_status = score->status[f];
	}
	step->theta = n == 1 ? step->thetas[0] : NAN;
	if (rules->direction)
		report_along(sitting, score, rules->direction, &step->theta, &step->se);
	return true;
}

/* Makes the expected score a posterior's centre and covariance, which always exist. */
static bool
summarize_posterior(Sitting *sitting)
{
	const IrtModel *model = sitting->selector->model;
	const IrtPerson *person = sitting->person;

	if (person->n_answers > 0)
		return irt_method_uses_prior(sitting->rules->scoring) ||
			   irt_score_person(sitting->host, sitting->scorer, person, IRT_MAP,
								&sitting->expected);
	irt_prior_mean(model, person->group, person->covariates, sitting->expected.theta);
	memcpy(sitting->expected.covariance, irt_latent_covariance(model, person->group),
		   (size_t) model->n_factors * model->n_factors * sizeof(double));
	return true;
}

/*
 * This comes from the posterior under any method, since a posterior probability keeps its meaning
 * however often it is looked at. With several factors the posterior is taken as normal.
 */
static bool
find_pass_probability(const Sitting *sitting, double *probability)
{
	const IrtSelector *selector = sitting->selector;
	const IrtAdaptiveRules *rules = sitting->rules;
	const double *direction = rules->direction ? rules->direction : &(const double){1};
	IrtPosterior posterior;

	if (selector->model->n_factors > 1)
	{
		double mean, variance;

		score_along(&sitting->expected, selector->model->n_factors, direction, &mean, &variance);
		variance += scale_variance(selector, direction, sitting->expected.theta);
		*probability = irt_normal_cdf((mean - rules->cut) / sqrt(variance));
		return true;
	}
	if (!irt_posterior(sitting->host, sitting->scorer, sitting->person, 1, INFINITY, &posterior) ||
		!irt_posterior(sitting->host, sitting->scorer, sitting->person, 1,
					   sqrt(posterior.variance) / CUT_STEPS_PER_SD, &posterior))
		return false;

	/* The scale's error blurs the cut. So does half a step, which makes the sum smooth. */
	const double blur = sqrt(
		fmax(scale_variance(selector, direction, &posterior.mean), pow(posterior.step / 2, 2)));
	double above = 0;

	for (int q = 0; q < posterior.n_nodes; q++)
	{
		const double theta = direction[0] * (posterior.first + q * posterior.step);

		above += posterior.weights[q] * irt_normal_cdf((theta - rules->cut) / blur);
	}
	*probability = fmin(above, 1);
	return true;
}

/* ---- The items that may come next */

static void
set_closed(IrtSelector *selector, const int *items, int n_items, bool closed)
{
	const int *first_group_item = selector->model->first_group_item;

	for (int i = 0; i < n_items; i++)
		for (int e = first_group_item[items[i]]; e < first_group_item[items[i] + 1]; e++)
			selector->closed[e] = closed;
}

/*
 * Items and seeds are points on a circle, and a seed opens the arc that starts at its point. So an
 * item is open for max_exposure of all seeds, whoever takes the test. Both go round by irrational
 * turns, so that consecutive seeds, and runs of items, spread more evenly than by chance.
 */
static void
close_for_exposure(IrtSelector *selector, const IrtAdaptiveRules *rules)
{
	const IrtModel *model = selector->model;
	const uint32_t start = (uint32_t) (rules->seed * IRT_RANDOM_STEP >> 32);
	const uint32_t arc = (uint32_t) (rules->max_exposure * UINT32_MAX);
	const uint32_t n = (uint32_t) model->n_group_items;
	bool *restrict closed = selector->closed;

	if (model->n_items < model->n_group_items)
	{
		for (uint32_t e = 0; e < n; e++)
			closed[e] |= (uint32_t) model->group_items[e].key * ITEM_TURN - start > arc;
		return;
	}
	IRT_SIMD
	for (uint32_t e = 0; e < n; e++)
		closed[e] |= e * ITEM_TURN - start > arc;
}

static void
close_group_items(IrtSelector *selector, const IrtPerson *person, const IrtAdaptiveRules *rules)
{
	const IrtModel *model = selector->model;

	memset(selector->closed, rules->eligible != NULL, (size_t) model->n_group_items * sizeof(bool));
	if (rules->eligible)
		set_closed(selector, rules->eligible, rules->n_eligible, false);
	set_closed(selector, rules->excluded, rules->n_excluded, true);
	for (int i = 0; i < person->n_answers; i++)
		selector->closed[person->answers[i].group_item] = true;
	for (int e = 0; selector->differs_by_group && e < model->n_group_items; e++)
		selector->closed[e] |= !irt_group_item_serves(&model->group_items[e], person->group);
	if (rules->max_exposure > 0)
		close_for_exposure(selector, rules);
}

/* ---- The choice */

/* The draw depends on the seed and the items answered, so a repeated call repeats its choice. */
static int
draw_group_item(const IrtShortlist *list, const IrtPerson *person, uint64_t seed)
{
	IrtRandom random = irt_random_seed(seed);

	for (int i = 0; list->n > 1 && i < person->n_answers; i++)
		random = irt_random_branch(random, (uint64_t) person->answers[i].group_item);
	return list->group_items[irt_random_bits(&random) % (uint64_t) list->n];
}

/* Also gives the theta at which the items were compared. */
static bool
shortlist_on_one_factor(const Sitting *sitting, double *theta, IrtShortlist *list)
{
	IrtHost *host = sitting->host;
	IrtSelector *selector = sitting->selector;
	const IrtPerson *person = sitting->person;
	IrtPosterior posterior = {0};

	if ((selector->screen || !isfinite(*theta)) &&
		!irt_posterior(host, sitting->scorer, person, 1,
					   selector->screen ? irt_screen_step(selector->screen) : INFINITY, &posterior))
		return false;

	/* Before the first answer, and while ML is unbounded, there is no score to aim at. */
	if (person->n_answers == 0)
		irt_prior_mean(selector->model, person->group, person->covariates, theta);
	else if (!isfinite(*theta))
		*theta = posterior.mean;
	if (selector->screen)
		irt_shortlist_by_variance(host, selector->screen, &posterior, selector->closed, list);
	else
		irt_shortlist_by_information(host, selector->rankings, *theta, selector->closed, list);
	return true;
}

/* Aims along the direction; or else at the factors that are short of target_se, or at all. */
static void
shortlist_on_factors(const Sitting *sitting, const IrtAdaptiveStep *step, IrtShortlist *list)
{
	const IrtAdaptiveRules *rules = sitting->rules;
	const IrtSelector *selector = sitting->selector;
	const int n = selector->model->n_factors;
	double units[IRT_MAX_FACTORS * IRT_MAX_FACTORS] = {0};

	for (int f = 0; f < n; f++)
		units[f * n + f] = step->se <= rules->target_se || !(step->ses[f] <= rules->target_se);
	irt_shortlist_by_factors(sitting->host, selector->factor_search, &sitting->expected,
							 rules->direction ? rules->direction : units, rules->direction ? 1 : n,
							 selector->closed, list);
}

static bool
pick_item(const Sitting *sitting, IrtAdaptiveStep *step)
{
	const IrtModel *model = sitting->selector->model;
	const IrtAdaptiveRules *rules = sitting->rules;
	IrtShortlist list = {.room = rules->top};
	double theta = step->thetas[0];

	if (model->n_factors > 1)
		shortlist_on_factors(sitting, step, &list);
	else if (!shortlist_on_one_factor(sitting, &theta, &list))
		return false;
	if (list.n == 0)
	{
		step->stop = IRT_STOP_EXHAUSTED;
		return true;
	}

	const IrtGroupItem *group_item =
		&model->group_items[draw_group_item(&list, sitting->person, rules->seed)];
	const IrtItem *item = &group_item->item;

	step->item = group_item->key;
	step->information =
		irt_information_weight(item, rules->direction) *
		irt_eta_information(item, model->n_factors > 1 ? sitting->expected.theta : &theta);
	return true;
}

static IrtStop
reason_to_stop(const Sitting *sitting, IrtContentState content, const IrtAdaptiveStep *step)
{
	const IrtAdaptiveRules *rules = sitting->rules;
	const int n_answers = sitting->person->n_answers;
	const bool long_enough = n_answers >= rules->min_items && content != IRT_CONTENT_DUE;

	if (long_enough && rules->target_se > 0 && step->se <= rules->target_se)
		return IRT_STOP_TARGET_SE;
	if (long_enough && fabs(step->pass_probability - 0.5) >= rules->confidence - 0.5)
		return IRT_STOP_DECIDED;
	return n_answers >= rules->max_items ? IRT_STOP_MAX_ITEMS : IRT_CONTINUE;
}

bool
irt_adaptive_step(IrtHost *host, IrtSelector *selector, IrtScorer *scorer, const IrtPerson *person,
				  const IrtAdaptiveRules *rules, IrtAdaptiveStep *step)
{
	const IrtModel *model = selector->model;
	IrtContentState content = IRT_CONTENT_MET;
	Sitting sitting = {host, selector,
					   selector->expected_scorer ? selector->expected_scorer : scorer, person,
					   rules};

	*step = (IrtAdaptiveStep){.item = -1, .information = NAN, .pass_probability = NAN};
	if (!report_score(&sitting, scorer, step) ||
		(model->n_factors > 1 && !summarize_posterior(&sitting)) ||
		(rules->confidence > 0 && person->n_answers > 0 &&
		 !find_pass_probability(&sitting, &step->pass_probability)))
		return false;
	close_group_items(selector, person, rules);
	if (rules->content.n_labels > 0)
		content = irt_content_close(host, model, &rules->content, person, selector->closed);
	step->stop = reason_to_stop(&sitting, content, step);
	if (step->stop == IRT_CONTINUE && !pick_item(&sitting, step))
		return false;
	if (step->stop != IRT_CONTINUE && content != IRT_CONTENT_MET)
		step->stop = IRT_STOP_CONTENT_UNMET;
	return true;
}

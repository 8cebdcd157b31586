/*
 * Estimates that do not exist: a slope that grows without end, an item that nobody passes but by
 * guessing. Each gets a weak prior, and is flagged. Pooled items have a prior already, so this is
 * mostly for plain maximum likelihood.
 *
 * The limits are judgements, set far outside what real tests show, so that an estimate which exists
 * is left alone. No study has tuned them. The manual states them, in methods.md.
 */
#include <math.h>

#include "core/fitting/search/policy.h"

/*
 * In logits per SD of the trait. At 20 an item goes from 5% to 95% within 0.3 SD; real slopes
 * seldom pass 4. Guessing makes a slope diverge sooner, and its prior slows it.
 */
#define STEEPEST 20.0
#define STEEPEST_WITH_GUESSING 10.0

/* Few answers cannot support so steep a slope, unless the rest of the bank does. */
#define STEEPEST_PER_ANSWER 0.1
#define STEEPEST_WITH_FEW 5.0

/*
 * The middle of an item's curve may lie this many logits, and SDs, from the population's. Each is a
 * chance of less than one in a million.
 */
#define FURTHEST_LOGITS 14.0
#define FURTHEST_SDS 5.0

/* Past this multiple of a limit an item counts as diverging, even if its gradient points back. */
#define OVERSHOOT 1.5

/*
 * The weak priors. A slope's SD is at most SLOPE_SD_OF_ONE / sqrt(answers): the likelihood's gain
 * from a steeper slope grows with the answers, and the prior must keep up with it.
 */
#define WEAK_INTERCEPT_SD 10.0
#define WEAK_SLOPE_SD 3.0
#define SLOPE_SD_OF_ONE 50.0

/* A diverged item goes on from this share of its values, as the likelihood is flat where it was. */
#define RETREAT 0.3

/* The logits from an intercept's place to a mean eta, or to a nearer group's if that is too far. */
static double
distance_of(const IrtModel *model, const IrtGroupItem *group_item, int intercept, double mean,
			double limit)
{
	const IrtItem *item = &group_item->item;
	double distance = irt_item_logits_from(item, intercept, mean);

	for (int g = 0; distance > limit && g < model->n_groups; g++)
		if (irt_group_item_serves(group_item, g))
			distance =
				fmin(distance, irt_item_logits_from(item, intercept,
													irt_item_eta(item, irt_population(model, g))));
	return distance;
}

static bool
has_free_slope(const IrtGroupItem *group_item)
{
	for (int i = 0; i < irt_item_n_parameters(&group_item->item); i++)
	{
		const IrtRole role = irt_item_role(&group_item->item, i);

		if ((role == IRT_SLOPE || role == IRT_SCORING) && !irt_parameter_fixed(group_item, i))
			return true;
	}
	return false;
}

/* How far a group item has gone, as a share of the limit. */
static double
share_of_limit(const IrtObjective *objective, int e)
{
	const IrtModel *model = objective->model;
	const IrtGroupItem *group_item = &model->group_items[e];
	const IrtItem *item = &group_item->item;
	double mean, variance, most = 0;

	irt_population_along(model, irt_group_item_group(model, group_item), item->parameters, &mean,
						 &variance);

	const double spread = sqrt(variance) * irt_item_steepness(item);
	const double furthest = FURTHEST_LOGITS + FURTHEST_SDS * spread;
	const double supported = objective->pooled[e]
								 ? STEEPEST
								 : fmax(STEEPEST_WITH_FEW, STEEPEST_PER_ANSWER * group_item->n);

	if (has_free_slope(group_item))
		most = spread /
			   fmin(irt_family_has(item->family, IRT_GUESSING) ? STEEPEST_WITH_GUESSING : STEEPEST,
					supported);
	for (int i = item->n_factors; i < irt_item_n_parameters(item); i++)
		if (irt_item_role(item, i) == IRT_INTERCEPT &&
			objective->map->rows[objective->map->first_full[e] + i].n > 0)
			most = fmax(most, distance_of(model, group_item, i, mean, furthest) / furthest);
	return most;
}

/* A step may overshoot a distant maximum, but then the gradient points back. */
static bool
is_moving_outward(const IrtObjective *objective, const IrtPoint *at, int e)
{
	const IrtParameterMap *map = objective->map;
	double outward = 0;

	for (int i = map->first_full[e]; i < map->first_full[e + 1]; i++)
		for (int t = 0; t < map->rows[i].n; t++)
		{
			const int free = map->rows[i].free[t];

			if (map->roles[free] != IRT_GUESSING && map->roles[free] != IRT_UPPER)
				outward += at->x[free] * at->gradient[free];
		}
	return outward >= 0;
}

/* Gives a group item's parameters the weak priors, and moves back the point where it diverged. */
static void
add_weak_priors(IrtObjective *objective, int e, const double *units, IrtPoint *diverged)
{
	const IrtModel *model = objective->model;
	const IrtParameterMap *map = objective->map;
	const int n = model->n_factors;
	const double slope_sd = fmin(WEAK_SLOPE_SD, SLOPE_SD_OF_ONE / sqrt(model->group_items[e].n));

	model->group_items[e].regularized = true;
	for (int i = 0; i < map->first_full[e + 1] - map->first_full[e]; i++)
	{
		const IrtMapRow *row = &map->rows[map->first_full[e] + i];

		for (int t = 0; t < row->n; t++)
		{
			const int free = row->free[t];
			const IrtRole role = map->roles[free];

			if (role == IRT_GUESSING || role == IRT_UPPER ||
				objective->penalty.weak[free].kind != IRT_PRIOR_NONE)
				continue;
			objective->penalty.weak[free] = (IrtPrior){IRT_PRIOR_NORMAL, {0, WEAK_INTERCEPT_SD}};
			if (role != IRT_INTERCEPT)
				objective->penalty.weak[free].arguments[1] = slope_sd / units[i < n ? i : 0];
			if (diverged)
				diverged->x[free] *= RETREAT;
		}
	}
}

/* Too few items give fewer pattern frequencies than parameters. Only a prior can then decide. */
static bool
is_underdetermined(const IrtObjective *objective)
{
	const IrtModel *model = objective->model;
	double n_patterns = 1;
	int n_unknown = 0;

	for (int i = 0; i < model->n_items && n_patterns <= objective->map->n_free; i++)
		n_patterns *= model->group_items[model->first_group_item[i]].item.n_categories;
	for (int i = 0; i < objective->map->first_free[objective->map->n_blocks]; i++)
		n_unknown += objective->penalty.priors[i].kind == IRT_PRIOR_NONE;
	return n_unknown + (model->n_items == 1) > (n_patterns - 1) * model->n_groups;
}

static bool
is_on_scale(const IrtItem *item, const IrtItem *of_scale)
{
	return item->family == of_scale->family && irt_item_same_categories(item, of_scale);
}

/* The step into a code that nobody chose on any item of a rating scale lies at infinity. */
static void
regularize_unchosen_steps(IrtObjective *objective, const double *units)
{
	const IrtModel *model = objective->model;
	const IrtMark mark = irt_mark(objective->host);
	bool *done = IRT_NEW(objective->host, bool, model->n_group_items);

	for (int first = 0; first < model->n_group_items; first++)
	{
		const IrtItem *of_scale = &model->group_items[first].item;
		bool chosen[IRT_MAX_CATEGORIES] = {0};

		if (done[first] ||
			irt_family_restriction(of_scale->family, IRT_INTERCEPT) != IRT_SHARED_STEPS)
			continue;
		for (int e = first; e < model->n_group_items; e++)
		{
			const IrtGroupItem *group_item = &model->group_items[e];

			if (!is_on_scale(&group_item->item, of_scale))
				continue;
			done[e] = true;
			for (int k = 0; k < of_scale->n_categories; k++)
				chosen[k] |= !irt_group_item_estimated(group_item) || !group_item->item.unseen ||
							 !group_item->item.unseen[k];
		}
		if (!memchr(chosen, false, (size_t) of_scale->n_categories))
			continue;
		for (int e = first; e < model->n_group_items; e++)
			if (is_on_scale(&model->group_items[e].item, of_scale))
				add_weak_priors(objective, e, units, NULL);
	}
	irt_release(objective->host, mark);
}

void
irt_regularize_underdetermined(IrtObjective *objective, const IrtPriors *priors)
{
	double units[IRT_MAX_FACTORS];

	if (objective->earlier)
		return;
	if (!priors->given)
		irt_regularize_small_groups(objective);
	irt_slope_units(objective->model, units);
	regularize_unchosen_steps(objective, units);
	if (is_underdetermined(objective))
		for (int e = 0; e < objective->model->n_group_items; e++)
			if (irt_group_item_estimated(&objective->model->group_items[e]))
				add_weak_priors(objective, e, units, NULL);
}

/* An item that is regularized only in its guessing (targeting.h) may still diverge. */
static bool
has_weak_priors(const IrtObjective *objective, int e)
{
	const IrtParameterMap *map = objective->map;

	for (int i = map->first_full[e];
		 objective->model->group_items[e].regularized && i < map->first_full[e + 1]; i++)
		for (int k = 0; k < map->rows[i].n; k++)
			if (map->roles[map->rows[i].free[k]] != IRT_GUESSING &&
				objective->penalty.weak[map->rows[i].free[k]].kind != IRT_PRIOR_NONE)
				return true;
	return false;
}

bool
irt_find_divergence(IrtObjective *objective, IrtPoint *at, bool regularizing)
{
	double units[IRT_MAX_FACTORS];
	bool found = false;

	for (int e = 0; e < objective->model->n_group_items; e++)
	{
		const IrtGroupItem *group_item = &objective->model->group_items[e];

		if (!irt_group_item_estimated(group_item) || has_weak_priors(objective, e) ||
			(objective->earlier && objective->earlier->items[e].precision))
			continue;

		const double share = share_of_limit(objective, e);

		if (share > OVERSHOOT || (share > 1 && is_moving_outward(objective, at, e)))
		{
			if (!found)
				irt_slope_units(objective->model, units);
			found = true;
			if (regularizing)
				add_weak_priors(objective, e, units, at);
		}
	}
	return irt_find_latent_divergence(objective, regularizing) || found;
}

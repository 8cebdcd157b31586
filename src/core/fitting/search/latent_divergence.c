/*
 * Populations that the data do not bound: a variance that falls to zero or grows without end, and a
 * group, or a value of a covariate, whose persons pass everything. Each gets a weak prior, and the
 * model is flagged. The limits are judgements, as in divergence.c.
 */
#include <math.h>

#include "core/fitting/search/policy.h"

/*
 * A factor's variance, in squared logits of a typical item, or as a multiple of the reference
 * group's: SDs from 0.07 to 7. And the share of it that the other factors must leave unexplained: a
 * multiple correlation of 0.995.
 */
#define LEAST_VARIANCE 0.005
#define MOST_VARIANCE 50.0
#define LEAST_UNIQUE_SHARE 0.01

/* A mean may lie this many logits, and SDs, from its origin: a chance of one in a million. */
#define FURTHEST_LOGITS 14.0
#define FURTHEST_SDS 5.0

/* Groups this many SDs apart, or less, carry the origin's reach along a vertical scale. */
#define NEIGHBOUR_SDS 2.0

/* The weak prior on a group's mean, and on the effect of one unit of a covariate, in latent SDs. */
#define WEAK_LOCATION_SD 2.0

/* The prior on a covariance gains one unit of strength for so many persons, to keep up with them.
 */
#define PERSONS_PER_STRENGTH 2000

/* So few persons often give a variance of 0. Which groups do would depend on the search's path. */
#define FEW_PERSONS 9.5

/* What a factor's populations are measured against. */
typedef struct Yardstick
{
	double origin;       /* the reference group's mean; or the middle of the fixed items */
	double sd;           /* its SD; or a logit, if the items set the unit */
	double step_square;  /* the mean square of the logits that a step gains in a unit of theta */
	double range_square; /* the same between one step and the whole item, for long scales */
	bool anchored;       /* fixed items set the origin */
	bool has_unit;       /* the items set the unit */
} Yardstick;

static double
middle_of_fixed_items(const IrtModel *model, int factor)
{
	double products = 0, squares = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtGroupItem *group_item = &model->group_items[e];
		const IrtItem *item = &group_item->item;

		if (irt_group_item_estimated(group_item) && !model->latent_constraints)
			continue;
		for (int i = item->n_factors; i < irt_item_n_parameters(item); i++)
		{
			/* Rules set the origin by the intercepts that they fix or tie. */
			if (!irt_parameter_fixed(group_item, i) &&
				!(group_item->constraints && group_item->constraints[i].n > 0))
				continue;

			const double rate = irt_item_shift_rate(item, i) * item->parameters[factor];

			products -= rate * item->parameters[i];
			squares += rate * rate;
		}
	}
	return squares > 0 ? products / squares : 0;
}

/* Free slopes would grow as a variance falls, and hide it. */
static bool
sets_unit(const IrtGroupItem *group_item, int factor)
{
	return irt_parameter_fixed(group_item, factor) &&
		   (!irt_group_item_estimated(group_item) ||
			irt_family_is_ordered(group_item->item.family));
}

static Yardstick
yardstick_of(const IrtModel *model, int f)
{
	const double *mean = irt_latent_mean(model, model->reference_group) + f;
	const double *variance =
		irt_latent_covariance(model, model->reference_group) + (size_t) f * (model->n_factors + 1);
	Yardstick yardstick = {.anchored = !model->latent_fixed[mean - model->latent],
						   .has_unit = !model->latent_fixed[variance - model->latent]};

	for (int e = 0, n = 0; e < model->n_group_items; e++)
		if (irt_group_item_loads(&model->group_items[e], f) &&
			(!yardstick.has_unit || sets_unit(&model->group_items[e], f)))
		{
			const IrtItem *item = &model->group_items[e].item;
			const double slope = item->parameters[f], step = slope * irt_item_steepness(item);

			n++;
			yardstick.step_square += (step * step - yardstick.step_square) / n;
			yardstick.range_square +=
				(step * slope * irt_item_total_steepness(item) - yardstick.range_square) / n;
		}
	yardstick.origin = yardstick.anchored ? middle_of_fixed_items(model, f) : *mean;
	yardstick.sd = sqrt(yardstick.has_unit && yardstick.step_square > 0 ? 1 / yardstick.step_square
																		: *variance);
	return yardstick;
}

static bool
is_degenerate(const IrtModel *model, int group, const Yardstick *yardsticks)
{
	const int n = model->n_factors;
	const double *covariance = irt_latent_covariance(model, group);
	IrtPrecision precision;

	irt_precision(model, group, NULL, n, &precision);
	for (int f = 0; f < n; f++)
	{
		const int diagonal = f * (n + 1);

		if (!model->latent_fixed[covariance + diagonal - model->latent] &&
			((yardsticks[f].range_square > 0 &&
			  covariance[diagonal] * yardsticks[f].range_square < LEAST_VARIANCE) ||
			 covariance[diagonal] > MOST_VARIANCE * pow(yardsticks[f].sd, 2)))
			return true;
		if (covariance[diagonal] * precision.matrix[diagonal] > 1 / LEAST_UNIQUE_SHARE)
			return true;
	}
	return false;
}

static void
regularize_covariance(IrtObjective *objective, int group, const Yardstick *yardsticks)
{
	objective->penalty.latent_weak[group] =
		fmax(1, objective->model->group_n[group] / PERSONS_PER_STRENGTH);
	for (int f = 0; f < objective->model->n_factors; f++)
		if (objective->penalty.latent_modes[f] == 0)
			objective->penalty.latent_modes[f] = pow(yardsticks[f].sd, 2);
}

/* Whether this free latent value still lacked the weak prior. */
static bool
regularize_location(IrtObjective *objective, const double *value, double centre, double sd,
					bool regularizing)
{
	const IrtMapRow *row =
		irt_latent_rows(objective->map, objective->model) + (value - objective->model->latent);
	const int free = row->n > 0 ? row->free[0] : -1;

	if (free < 0 || objective->penalty.weak[free].kind != IRT_PRIOR_NONE)
		return false;
	if (regularizing)
	{
		objective->penalty.weak[free] =
			(IrtPrior){IRT_PRIOR_NORMAL, {centre, WEAK_LOCATION_SD * sd}};
		objective->penalty.weak_locations = true;
	}
	return true;
}

/*
 * The SD of a covariate within groups; but the gap between the two values of a dummy, however rare
 * one of them is. Only two neighbouring integers, or -1 and 1, have these exact variances.
 */
static double
covariate_unit(const IrtObjective *objective, int covariate)
{
	const size_t i = (size_t) covariate + 1, width = (size_t) objective->model->n_covariates + 1;
	double within = 0, squares = 0, sum = 0, n = 0;

	for (int g = 0; g < objective->model->n_groups; g++)
	{
		const double *sums = irt_margins_products(objective->centred, g);

		within += sums[i * width + i] - sums[i * width] * sums[i * width] / sums[0];
		squares += sums[i * width + i];
		sum += sums[i * width];
		n += sums[0];
	}

	const double variance = squares / n - pow(sum / n, 2);
	const double mean = objective->centre[covariate] + sum / n, share = mean - floor(mean);

	if (fabs(share * (1 - share) / variance - 1) < 1e-6)
		return 1;
	return fabs((1 - mean * mean) / variance - 1) < 1e-6 ? 2 : sqrt(within / n);
}

static bool
is_too_far(const Yardstick *yardstick, double distance)
{
	return fabs(distance) * fmax(sqrt(yardstick->range_square), 1 / yardstick->sd) >
			   FURTHEST_LOGITS &&
		   fabs(distance) > FURTHEST_SDS * yardstick->sd;
}

/* How far the groups' means go from the origin in one direction, with no wide gap between them. */
static double
end_of_neighbours(const IrtModel *model, int f, double origin, double gap)
{
	double end = origin;

	for (bool moved = true; moved;)
	{
		moved = false;
		for (int g = 0; g < model->n_groups; g++)
		{
			const double share = (irt_population(model, g)[f] - end) / gap;

			if (share > 0 && share <= 1)
			{
				end = irt_population(model, g)[f];
				moved = true;
			}
		}
	}
	return end;
}

static bool
location_divergence(IrtObjective *objective, int f, const Yardstick *yardstick, bool regularizing)
{
	const IrtModel *model = objective->model;
	const double *weights = irt_latent_weights(model) + (size_t) f * model->n_covariates;
	const double origin =
		yardstick->anchored ? yardstick->origin : irt_population(model, model->reference_group)[f];
	const double low = end_of_neighbours(model, f, origin, -NEIGHBOUR_SDS * yardstick->sd);
	const double high = end_of_neighbours(model, f, origin, NEIGHBOUR_SDS * yardstick->sd);
	bool found = false;

	for (int g = 0; g < model->n_groups; g++)
	{
		const double mean = irt_population(model, g)[f];

		/* Fixed items do not reach along with the groups. */
		if (is_too_far(yardstick,
					   mean - (yardstick->anchored ? origin : fmin(fmax(mean, low), high))))
			found |= regularize_location(objective, irt_latent_mean(model, g) + f,
										 yardstick->origin, yardstick->sd, regularizing);
	}
	for (int c = 0; c < model->n_covariates; c++)
	{
		const double unit = covariate_unit(objective, c);

		if (is_too_far(yardstick, weights[c] * unit))
			found |=
				regularize_location(objective, weights + c, 0, yardstick->sd / unit, regularizing);
	}
	return found;
}

static void
find_yardsticks(const IrtModel *model, Yardstick *yardsticks)
{
	for (int f = 0; f < model->n_factors; f++)
		yardsticks[f] = yardstick_of(model, f);
}

void
irt_slope_units(const IrtModel *model, double *units)
{
	const int n = model->n_factors;
	const double *covariance = irt_population(model, model->reference_group) + n;

	for (int f = 0; f < n; f++)
	{
		const Yardstick yardstick = yardstick_of(model, f);

		units[f] = yardstick.has_unit && yardstick.step_square > 0
					   ? yardstick.sd
					   : sqrt(covariance[(size_t) f * (n + 1)]);
	}
}

bool
irt_find_latent_divergence(IrtObjective *objective, bool regularizing)
{
	const IrtModel *model = objective->model;
	Yardstick yardsticks[IRT_MAX_FACTORS] = {0};
	bool found = false;

	find_yardsticks(model, yardsticks);
	for (int g = 0; g < model->n_groups; g++)
		if (objective->penalty.latent_weak[g] == 0 && is_degenerate(model, g, yardsticks))
		{
			found = true;
			if (regularizing)
				regularize_covariance(objective, g, yardsticks);
		}
	for (int f = 0; f < model->n_factors; f++)
		found |= location_divergence(objective, f, &yardsticks[f], regularizing);
	return found;
}

void
irt_regularize_small_groups(IrtObjective *objective)
{
	const IrtModel *model = objective->model;
	Yardstick yardsticks[IRT_MAX_FACTORS] = {0};

	find_yardsticks(model, yardsticks);
	for (int g = 0; g < model->n_groups; g++)
	{
		if (model->group_n[g] >= FEW_PERSONS)
			continue;
		if (memchr(model->latent_fixed + (irt_latent_covariance(model, g) - model->latent), false,
				   (size_t) model->n_factors * model->n_factors))
			regularize_covariance(objective, g, yardsticks);
		for (int f = 0; f < model->n_factors; f++)
			regularize_location(objective, irt_latent_mean(model, g) + f, yardsticks[f].origin,
								yardsticks[f].sd, true);
	}
}

/* Starting values: from an earlier model where it has them, otherwise from the category counts. */
#include <math.h>

#include "core/base/linalg.h"
#include "core/base/random.h"
#include "core/base/vector.h"
#include "core/fitting/setup/setup.h"
#include "core/model/axes.h"
#include "core/model/transform.h"

/* Keeps a start clear of the bounds of a probability. */
#define ASYMPTOTE_MARGIN 1e-4

/* The shifts of a general factor and of its specific ones move the items alike. */
#define RIDGE 1e-9

static int
find_factor(const IrtModel *model, const IrtModel *other, int factor)
{
	for (int f = 0; f < other->n_factors; f++)
		if (irt_key_compare(other->factors[f], model->factors[factor]) == 0)
			return f;
	return model->n_factors == 1 && other->n_factors == 1 ? 0 : -1;
}

static bool
same_factors(const IrtModel *model, const IrtModel *other)
{
	for (int f = 0; f < model->n_factors; f++)
		if (find_factor(model, other, f) != f)
			return false;
	return model->n_factors == other->n_factors && model->exploratory == other->exploratory;
}

/* Another model's group with the same key, or else its reference. */
static int
find_group(const IrtModel *model, const IrtModel *other, int group)
{
	const int found = group >= 0 && model->grouped && other->grouped
						  ? irt_key_find(other->groups, other->n_groups, model->groups[group])
						  : -1;

	return found >= 0 ? found : other->reference_group;
}

/* Where a fixed item's counts put the mean of its eta, if that has about unit variance. */
static double
apparent_eta(const IrtSetup *setup, int i)
{
	const IrtItem *anchor = &setup->items[i].anchor->item;
	double parameters[IRT_MAX_ITEM_PARAMETERS], counts[IRT_MAX_CATEGORIES], gap = 0, weight = 0;
	IrtItem seen = *anchor;

	seen.parameters = parameters;
	irt_setup_count(setup, i, setup->totals, counts);
	irt_item_start(&seen, counts, 1);
	for (int p = anchor->n_factors; p < irt_item_n_parameters(anchor); p++)
		if (irt_item_role(anchor, p) == IRT_INTERCEPT)
		{
			gap += seen.parameters[p] - anchor->parameters[p];
			weight += irt_item_shift_rate(anchor, p);
		}
	return gap / weight;
}

/*
 * The same for a nominal item, by a regression of its log counts on its scoring coefficients.
 * Returns the logits that it gains in a unit of eta: twice their SD, which is 1 for an even pair.
 */
static double
regress_counts(const IrtSetup *setup, int i, double *eta)
{
	const IrtItem *anchor = &setup->items[i].anchor->item;
	const double n = irt_setup_answers(setup, i, NULL);
	double counts[IRT_MAX_CATEGORIES], mean = 0, squares = 0, products = 0;

	irt_setup_count(setup, i, setup->totals, counts);
	for (int k = 0; k < anchor->n_categories; k++)
		mean += counts[k] / n * irt_item_scoring(anchor, k);
	for (int k = 0; k < anchor->n_categories; k++)
		if (counts[k] > 0)
		{
			const IrtLogOdds line = irt_item_log_odds(anchor, 0, k);

			squares += counts[k] * pow(line.rate - mean, 2);
			products += counts[k] * (line.rate - mean) * (log(counts[k]) - line.offset);
		}
	*eta = squares > 0 ? products / squares : 0;
	return 2 * sqrt(squares / n);
}

/* Fixed items may be on any scale, such as 500 +- 100: their slopes give its unit, and their counts
 * its origin. */
static void
start_from_anchors(const IrtSetup *setup, int f)
{
	IrtModel *model = setup->reduced;
	double squares = 0, products = 0, n = 0;

	for (int i = 0; i < setup->margins->n_items; i++)
	{
		const IrtItemSetup *item = &setup->items[i];
		double rate = 0, eta = 0;

		if (!item->anchor || !(item->loads >> f & 1))
			continue;
		if (irt_family_has(item->family, IRT_SCORING))
			rate = regress_counts(setup, i, &eta);
		else if (irt_family_is_monotone(item->family))
		{
			rate = 1;
			eta = apparent_eta(setup, i);
		}

		const double slope = rate * item->anchor->item.parameters[setup->anchor_factors[f]];

		n += rate > 0;
		squares += slope * slope;
		products += slope * rate * eta / __builtin_popcount(item->loads);
	}
	/* Slopes of next to nothing tell no unit, and its square would overflow. */
	if (squares * IRT_MAX_PARAMETER * IRT_MAX_PARAMETER <= n)
		return;
	for (int g = 0; g < model->n_groups; g++)
	{
		irt_latent_mean(model, g)[f] = products / squares;
		irt_latent_covariance(model, g)[(size_t) f * (model->n_factors + 1)] = n / squares;
	}
}

static bool
same_regression(const IrtModel *model, const IrtModel *earlier)
{
	return model->n_covariates > 0 && model->n_covariates == earlier->n_covariates;
}

static const double *
earlier_latent(const IrtModel *model, const IrtModel *earlier, int g)
{
	const int group = find_group(model, earlier, g);

	return same_regression(model, earlier) ? irt_latent_mean(earlier, group)
										   : irt_population(earlier, group);
}

/* The start's version of an item whose slopes the fit holds, or NULL. */
static const IrtItem *
held_in_start(const IrtSetup *setup, const IrtModel *start, int i)
{
	const IrtItemSetup *own = &setup->items[i];
	const bool held = setup->options->fixed
						  ? own->anchor != NULL
						  : irt_family_restriction(own->family, IRT_SLOPE) == IRT_UNIT;
	const int found =
		held ? irt_key_find(start->keys, start->n_items, setup->margins->items[i]) : -1;
	const IrtItem *item =
		found < 0 ? NULL : &start->group_items[start->first_group_item[found]].item;

	return item && irt_families_comparable(item->family, own->family) &&
				   (!own->anchor || irt_item_same_categories(item, &own->anchor->item))
			   ? item
			   : NULL;
}

/* How fast a category's log odds rise with a factor, in an item whose slopes the fit holds. */
static double
held_rate(const IrtSetup *setup, int i, int k, int f)
{
	const IrtItemSetup *own = &setup->items[i];

	if (!(own->loads >> f & 1))
		return 0;
	return irt_item_scoring(&own->anchor->item, k) *
		   own->anchor->item.parameters[setup->anchor_factors[f]];
}

/* How many of the fit's units make one of the start's, by the slopes that it holds; or 0. */
static double
unit_of_items(const IrtSetup *setup, const IrtModel *start, int f)
{
	double own = 0, other = 0, products = 0;

	for (int i = 0; i < setup->margins->n_items; i++)
	{
		const IrtItem *item =
			setup->items[i].loads >> f & 1 ? held_in_start(setup, start, i) : NULL;

		for (int k = 1; item && k < item->n_categories; k++)
		{
			const double scoring = irt_item_scoring(item, k);
			const double held = setup->items[i].anchor ? held_rate(setup, i, k, f) : scoring;

			own += held * held;
			other += pow(scoring * item->parameters[f], 2);
			products += held * scoring * item->parameters[f];
		}
	}
	return isnormal(other / own) ? copysign(sqrt(other / own), products) : 0;
}

/* A factor points so that its ordered items' slopes sum positive, unless rules say otherwise. */
static double
direction_of(const IrtSetup *setup, const IrtModel *start, int f)
{
	double sum = 0;

	for (int e = 0; setup->options->rules.n == 0 && e < start->n_group_items; e++)
		if (irt_family_is_monotone(start->group_items[e].item.family))
			sum += start->group_items[e].item.parameters[f];
	return sum < 0 ? -1 : 1;
}

/*
 * Moves the reference group's means to where the fixed items have the log odds that they have at
 * its means in the start, by least squares.
 */
static void
match_anchors(const IrtSetup *setup, const IrtModel *start, const double *other, double *means)
{
	const int n = start->n_factors;
	double squares[IRT_MAX_FACTORS * IRT_MAX_FACTORS] = {0}, moves[IRT_MAX_FACTORS] = {0};
	double rates[IRT_MAX_FACTORS];

	for (int i = 0; i < setup->margins->n_items; i++)
	{
		const IrtItem *item = held_in_start(setup, start, i);

		for (int k = 1; item && k < item->n_categories; k++)
		{
			const IrtLogOdds line = irt_item_log_odds(item, 0, k);

			for (int f = 0; f < n; f++)
				rates[f] = held_rate(setup, i, k, f);
			irt_add_scaled(moves,
						   line.rate * irt_item_eta(item, other) + line.offset -
							   irt_dot(rates, means, (size_t) n) -
							   irt_item_log_odds(&setup->items[i].anchor->item, 0, k).offset,
						   rates, (size_t) n);
			for (int f = 0; f < n; f++)
				irt_add_scaled(squares + (size_t) f * n, rates[f], rates, (size_t) n);
		}
	}
	for (int i = 0; i < n * n; i += n + 1)
		squares[i] = squares[i] > 0 ? squares[i] * (1 + RIDGE) : 1;
	if (!irt_cholesky_small(squares, n))
		return;
	irt_cholesky_solve(squares, n, moves, 1);
	irt_add_scaled(means, 1, moves, (size_t) n);
}

/*
 * A copy of the start on the fit's scale, with this data's centred covariates. The items that the
 * fit holds give that scale, or else its reference group does. Rules may then move it on.
 */
static const IrtModel *
moved_start(const IrtSetup *setup)
{
	const IrtModel *model = setup->reduced;
	IrtModel *start = irt_model_copy(setup->host, setup->options->start);
	const IrtOrigins origins =
		irt_origins(start->latent_constraints && start->latent_fixed ? start : model);
	const size_t n = (size_t) model->n_factors;
	const double *own = irt_latent_mean(model, model->reference_group);
	const double *other = earlier_latent(model, start, model->reference_group);
	double *matrix = IRT_NEW(setup->host, double, 2 * n * n), *inverse = matrix + n * n;
	double units[IRT_MAX_FACTORS], means[IRT_MAX_FACTORS], shifts[IRT_MAX_FACTORS];

	if (same_regression(model, start))
		irt_centre_move(start, setup->centre, -1, origins);
	memcpy(means, own, n * sizeof(double));
	if (setup->options->fixed)
		match_anchors(setup, start, other, means);
	for (size_t f = 0; f < n; f++)
	{
		units[f] = unit_of_items(setup, start, (int) f);
		if (units[f] == 0)
			units[f] = direction_of(setup, start, (int) f) *
					   sqrt(own[n + f * (n + 1)] / other[n + f * (n + 1)]);
		shifts[f] = means[f] - units[f] * other[f];
	}
	/* Factors whose items are tied, as on two occasions, move together. */
	for (size_t f = 0; f < n; f++)
	{
		const bool follows = origins.follows[f] >= 0 && !setup->options->fixed &&
							 !model->latent_fixed[own + f - model->latent];

		inverse[f * (n + 1)] = units[follows ? (size_t) origins.follows[f] : f];
		matrix[f * (n + 1)] = 1 / inverse[f * (n + 1)];
		means[f] = shifts[follows ? (size_t) origins.follows[f] : f];
	}
	irt_model_change_axes(setup->host, start, matrix, inverse);
	for (size_t f = 0; f < n; f++)
		irt_model_move_origin(start, (int) f, means[f]);
	return start;
}

void
irt_setup_start_latent(IrtSetup *setup)
{
	IrtModel *model = setup->reduced;
	const int size = irt_group_size(model);

	for (int f = 0; setup->options->fixed && f < model->n_factors; f++)
		start_from_anchors(setup, f);
	if (!setup->options->start || !same_factors(model, setup->options->start))
		return;

	const IrtModel *earlier = setup->start = moved_start(setup);

	for (int g = 0; g < model->n_groups; g++)
	{
		const double *values = earlier_latent(model, earlier, g);
		double *own = irt_latent_mean(model, g), before[IRT_MAX_FACTORS * (IRT_MAX_FACTORS + 1)];

		memcpy(before, own, size * sizeof(double));
		for (int i = 0; i < size; i++)
			own[i] = model->latent_fixed[g * size + i] ? own[i] : values[i];
		if (!irt_block_admissible(model, model->n_group_items + g))
			memcpy(own, before, size * sizeof(double));
	}
	if (same_regression(model, earlier))
		memcpy(irt_latent_weights(model), irt_latent_weights(earlier),
			   sizeof(double) * model->n_factors * model->n_covariates);
}

/* Distinct slopes break an exploratory model's symmetry. They depend on the item alone. */
static double
scattered(IrtKey key, int factor)
{
	IrtRandom random = irt_random_branch(irt_random_seed(irt_key_hash(key)), (uint64_t) factor);

	return irt_random_uniform(&random) - 0.5;
}

/* A Rasch item takes the slope of its family's fixed items, which is not 1 on another scale. */
static double
unit_slope(const IrtSetup *setup, const IrtFamily *family, int f)
{
	for (int i = 0; setup->anchor_factors[f] >= 0 && i < setup->margins->n_items; i++)
	{
		const IrtItemSetup *item = &setup->items[i];

		if (item->anchor && item->family == family && item->loads >> f & 1)
			return item->anchor->item.parameters[setup->anchor_factors[f]];
	}
	return 1;
}

static void
start_slopes(const IrtSetup *setup, IrtGroupItem *group_item)
{
	const IrtModel *model = setup->reduced;
	IrtItem *item = &group_item->item;
	const IrtRestriction rule = irt_family_restriction(item->family, IRT_SLOPE);
	const double *covariance = irt_latent_covariance(model, model->reference_group);
	const double typical = irt_item_typical_slope(item);
	bool first = true;
	int n_loadings = 0;

	for (int f = 0; f < item->n_factors; f++)
		n_loadings += !group_item->fixed[f];
	for (int f = 0; f < item->n_factors; f++)
	{
		double *slope = &item->parameters[f];

		if (group_item->fixed[f])
			continue;
		if (rule == IRT_UNIT || (rule == IRT_FIRST_UNIT && first))
		{
			*slope = rule == IRT_UNIT ? unit_slope(setup, item->family, f) : 1;
			group_item->fixed[f] = true;
		}
		else if (model->exploratory)
			*slope = typical * (f == 0 ? 0.8 : scattered(model->keys[group_item->key], f));
		else
			*slope = typical / sqrt(n_loadings * covariance[(size_t) f * (item->n_factors + 1)]);
		first = false;
	}
}

static void
start_from_counts(const IrtModel *model, IrtGroupItem *group_item, const double *counts)
{
	IrtItem *item = &group_item->item;
	const int n = irt_item_n_parameters(item);
	const double *mean = irt_latent_mean(model, model->reference_group);
	double before[IRT_MAX_ITEM_PARAMETERS];

	memcpy(before, item->parameters, n * sizeof(double));
	irt_item_start(
		item, counts,
		irt_quadratic_form(mean + item->n_factors, item->parameters, (size_t) item->n_factors));
	irt_item_shift(item, -irt_item_eta(item, mean));
	for (int i = item->n_factors; i < n; i++)
		item->parameters[i] = group_item->fixed[i] ? before[i] : item->parameters[i];
}

/* What the earlier model estimated of the same item, if its parameters mean the same. */
static const IrtItem *
earlier_item(const IrtSetup *setup, const IrtGroupItem *group_item)
{
	const IrtModel *model = setup->reduced, *start = setup->start;
	const int item = irt_key_find(start->keys, start->n_items, model->keys[group_item->key]);

	if (item < 0)
		return NULL;

	const int found =
		irt_model_group_item(start, item, find_group(model, start, group_item->group));
	const IrtGroupItem *earlier =
		&start->group_items[found >= 0 ? found : start->first_group_item[item]];
	const bool *absent = irt_item_absent(setup->host, &earlier->item);
	const IrtItem estimated =
		absent ? irt_item_without(setup->host, &earlier->item, absent) : earlier->item;

	if (earlier->regularized || earlier->item.link != group_item->item.link ||
		!irt_families_comparable(earlier->item.family, group_item->item.family) ||
		estimated.n_categories != group_item->item.n_categories)
		return NULL;
	return IRT_COPY(setup->host, IrtItem, &estimated, 1);
}

bool
irt_setup_start_group_item(const IrtSetup *setup, int e, const double *counts)
{
	const IrtModel *model = setup->reduced;
	IrtGroupItem *group_item = &model->group_items[e];
	IrtItem *item = &group_item->item;

	start_slopes(setup, group_item);
	start_from_counts(model, group_item, counts);

	const IrtItem *earlier = setup->start ? earlier_item(setup, group_item) : NULL;

	if (!earlier)
		return false;

	const bool *absent = irt_item_absent(setup->host, earlier);
	const int n = irt_item_n_parameters(item), pinned = irt_pinned_slope(group_item);
	double cold[IRT_MAX_ITEM_PARAMETERS];

	memcpy(cold, item->parameters, n * sizeof(double));
	for (int i = 0; i < n; i++)
	{
		const IrtParameterKind kind = irt_item_parameter(item, i);
		const int from =
			kind.role == IRT_SLOPE ? i : irt_item_find(earlier, kind.role, kind.category);

		if (from < 0 || (absent && kind.category > 0 && absent[kind.category]))
			continue;

		const double value = earlier->parameters[from];

		if (kind.role == IRT_GUESSING || kind.role == IRT_UPPER)
			item->parameters[i] = fmin(fmax(value, ASYMPTOTE_MARGIN), 1 - ASYMPTOTE_MARGIN);
		else if (!group_item->fixed[i] || (i == pinned && value != 0))
			item->parameters[i] = value;
	}
	/* A nominal item's fixed slope only sets the unit of its scoring coefficients. */
	if (pinned >= 0)
		irt_move_into_scoring(item, item->parameters[pinned] / cold[pinned], item->parameters);
	if (!irt_item_admissible(item))
		memcpy(item->parameters, cold, n * sizeof(double));
	return true;
}

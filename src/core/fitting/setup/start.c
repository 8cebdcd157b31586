/* Starting values: from an earlier model where it has them, otherwise from the category counts. */
#include <math.h>

#include "core/base/random.h"
#include "core/base/vector.h"
#include "core/fitting/setup/setup.h"

/* Keeps a start clear of the bounds of a probability. */
#define ASYMPTOTE_MARGIN 1e-4

/* A start is on another scale if its SD differs by this factor, or its mean by this many SDs. */
#define OTHER_SCALE 2.5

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

/* The earlier model, moved to this data's centred covariates, or else to its own mean. */
static const IrtModel *
centred_start(const IrtSetup *setup)
{
	const IrtModel *model = setup->reduced, *given = setup->options->start;

	if (!given || given->n_covariates == 0 || !same_factors(model, given))
		return given;

	IrtModel *start = irt_model_copy(setup->host, given);
	const IrtOrigins origins =
		irt_origins(given->latent_constraints && given->latent_fixed ? given : model);
	const int n = model->n_factors;

	if (start->n_covariates == model->n_covariates)
	{
		irt_centre_move(start, setup->centre, -1, origins);
		return start;
	}

	double identity[IRT_MAX_FACTORS * IRT_MAX_FACTORS], mean[IRT_MAX_FACTORS];

	for (int i = 0; i < n * n; i++)
		identity[i] = i % (n + 1) == 0;
	for (int f = 0; f < n; f++)
		mean[f] = origins.follows[f] < 0 ? 0 : irt_population(given, given->reference_group)[f];
	for (int e = 0; e < start->n_group_items; e++)
		irt_item_transform(&start->group_items[e].item, identity, mean);
	for (int g = 0; start->population && g < start->n_groups; g++)
		irt_add_scaled(start->population + (size_t) g * irt_group_size(start), -1, mean,
					   (size_t) n);
	return start;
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

		if (!item->anchor || !(item->loads >> f & 1) || !irt_family_is_monotone(item->family))
			continue;

		const double slope = item->anchor->item.parameters[setup->anchor_factors[f]];

		n++;
		squares += slope * slope;
		products += slope * apparent_eta(setup, i) / __builtin_popcount(item->loads);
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

static bool
has_unit_slope(const IrtModel *model, size_t factor)
{
	for (int e = 0; e < model->n_group_items; e++)
		if (model->group_items[e].item.parameters[factor] == 1)
			return true;
	return false;
}

/* From a model that was rescaled, as to 500 +- 100, estimates would seem not to exist. */
static bool
on_other_scale(const IrtModel *model, const IrtModel *earlier)
{
	const size_t n = (size_t) model->n_factors;
	const double *own = irt_latent_mean(model, model->reference_group);
	const bool *held = model->latent_fixed + (own - model->latent);
	const double *other = earlier_latent(model, earlier, model->reference_group);

	for (size_t f = 0; f < n; f++)
	{
		const size_t variance = n + f * (n + 1);
		const double sd = sqrt(own[variance]), ratio = sqrt(other[variance]) / sd;
		const bool in_logits = !held[variance] && has_unit_slope(earlier, f);

		if ((!in_logits && fmax(ratio, 1 / ratio) > OTHER_SCALE) ||
			fabs(other[f] - own[f]) > OTHER_SCALE * sd)
			return true;
	}
	return false;
}

void
irt_setup_start_latent(IrtSetup *setup)
{
	IrtModel *model = setup->reduced;
	const IrtModel *earlier = setup->start = centred_start(setup);
	const int size = irt_group_size(model);

	for (int f = 0; setup->options->fixed && f < model->n_factors; f++)
		start_from_anchors(setup, f);
	if (!earlier || !same_factors(model, earlier))
		return;
	if (setup->options->start != setup->options->fixed && on_other_scale(model, earlier))
	{
		setup->start = NULL;
		return;
	}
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

	if (item < 0 || !same_factors(model, start))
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

	for (int i = 0; i < irt_item_n_parameters(item); i++)
	{
		const IrtParameterKind kind = irt_item_parameter(item, i);
		const int from =
			kind.role == IRT_SLOPE ? i : irt_item_find(earlier, kind.role, kind.category);

		if (from < 0 || (absent && kind.category > 0 && absent[kind.category]))
			continue;

		const double value = earlier->parameters[from];

		if (kind.role == IRT_GUESSING || kind.role == IRT_UPPER)
			item->parameters[i] = fmin(fmax(value, ASYMPTOTE_MARGIN), 1 - ASYMPTOTE_MARGIN);
		/* A nominal item's fixed slope only sets the unit of its scoring coefficients. */
		else if (!group_item->fixed[i] ||
				 (irt_family_restriction(item->family, IRT_SLOPE) == IRT_FIRST_UNIT && value != 0 &&
				  item->parameters[i] != 0))
			item->parameters[i] = value;
	}
	if (!irt_item_admissible(item))
		start_from_counts(model, group_item, counts);
	return true;
}

#include "core/checking/nesting.h"

#include <math.h>

#include "core/model/axes.h"

/* Newton's method for the origins and units: its most steps, and a step or gap that counts as 0. */
#define MOST_STEPS 50
#define NEGLIGIBLE 1e-7

/* The smaller model in the terms of the larger. */
typedef struct Embedding
{
	const IrtModel *small;
	const IrtModel *large;
	const IrtParameterMap *map;   /* the larger's */
	int sources[IRT_MAX_FACTORS]; /* for each of its factors, the smaller's; or -1 */
	IrtModel *at;                 /* a copy of it, which takes one group's values at a time */
	/* By its group and factor: the smaller's theta is unit * the larger's + origin. */
	double *units;
	double *origins;
} Embedding;

static bool
same_keys(const IrtKey *a, int n_a, const IrtKey *b, int n_b)
{
	for (int i = 0; n_a == n_b && i < n_a; i++)
		if (irt_key_compare(a[i], b[i]) != 0)
			return false;
	return n_a == n_b;
}

static int
count_seen(const IrtGroupItem *group_item)
{
	int n = group_item->item.n_categories;

	for (int k = 0; group_item->item.unseen && k < group_item->item.n_categories; k++)
		n -= group_item->item.unseen[k];
	return n;
}

/* Whether every item that loads on a factor of one model loads on a factor of another. */
static bool
factor_within(const IrtModel *inner, int f, const IrtModel *outer, int g, int *n_outer)
{
	*n_outer = 0;
	for (int i = 0; i < inner->n_items; i++)
	{
		const bool loads = irt_group_item_loads(&outer->group_items[outer->first_group_item[i]], g);

		if (!loads && irt_group_item_loads(&inner->group_items[inner->first_group_item[i]], f))
			return false;
		*n_outer += loads;
	}
	return true;
}

/* The smaller model has fewer loadings or correlations: each of its factors is one of the larger's.
 */
static bool
keep_factors(const IrtModel *small, const IrtModel *large, int *sources)
{
	for (int g = 0; g < large->n_factors; g++)
		sources[g] = -1;
	for (int f = 0; f < small->n_factors && !large->exploratory; f++)
	{
		int fewest = large->n_items + 1, match = -1, n;

		for (int g = 0; g < large->n_factors; g++)
			if (sources[g] < 0 && factor_within(small, f, large, g, &n) && n < fewest)
			{
				fewest = n;
				match = g;
			}
		if (match < 0)
			return false;
		sources[match] = f;
	}
	return true;
}

/* The smaller model merges factors: it is the larger with some correlations at 1. */
static bool
merge_factors(const IrtModel *small, const IrtModel *large, int *sources)
{
	for (int g = 0, n; g < large->n_factors; g++)
	{
		sources[g] = 0;
		while (sources[g] < small->n_factors && !factor_within(large, g, small, sources[g], &n))
			sources[g]++;
		if (sources[g] == small->n_factors)
			return false;
	}
	for (int i = 0; i < small->n_items; i++)
		for (int f = 0; f < small->n_factors; f++)
		{
			bool covered =
				!irt_group_item_loads(&small->group_items[small->first_group_item[i]], f);

			for (int g = 0; g < large->n_factors; g++)
				covered |= sources[g] == f &&
						   irt_group_item_loads(&large->group_items[large->first_group_item[i]], g);
			if (!covered)
				return false;
		}
	return true;
}

/* A slope that is spread over several merged factors could be spread in any way, so it is NaN. */
static double
embedded_slope(const Embedding *job, const IrtGroupItem *inner, const IrtGroupItem *outer, int g)
{
	const int f = job->sources[g];

	for (int h = 0; f >= 0 && h < job->large->n_factors; h++)
		if (h != g && job->sources[h] == f && irt_group_item_loads(outer, h))
			return irt_group_item_loads(outer, g) ? NAN : 0;
	return f < 0 ? NAN : inner->item.parameters[f];
}

/* What a category's own intercept would be in an item that has one for all. */
static double
spelled_out_intercept(const IrtItem *item, int category)
{
	const int n_steps = (int) irt_item_scoring(item, category);
	double sum = 0;

	for (int k = category - n_steps + 1; k <= category; k++)
		sum +=
			item->parameters[irt_item_find(item, IRT_INTERCEPT, k)] + irt_item_step_offset(item, k);
	return sum;
}

/* NaN for what is not to be compared: categories that either model only placed. */
static double
embedded_shape(IrtHost *host, const IrtItem *inner, const IrtItem *outer, int i)
{
	const IrtParameterKind kind = irt_item_parameter(outer, i);
	const int from = irt_item_find(inner, kind.role, kind.category);

	if (kind.category > 0 &&
		(inner->n_categories != outer->n_categories ||
		 irt_item_placement(outer, irt_item_absent(host, outer), i) != IRT_ESTIMATED ||
		 (from >= 0 &&
		  irt_item_placement(inner, irt_item_absent(host, inner), from) != IRT_ESTIMATED)))
		return NAN;
	if (kind.role == IRT_SCORING)
		return irt_item_scoring(inner, kind.category);
	if (kind.role == IRT_INTERCEPT && kind.category > 0 &&
		irt_family_has_one_intercept(inner->family))
		return spelled_out_intercept(inner, kind.category);
	return from >= 0 ? inner->parameters[from] : kind.role == IRT_UPPER;
}

/* Moves the product of slopes and scoring coefficients to whichever the larger model has free. */
static void
share_out_slopes(const IrtItem *inner, const IrtGroupItem *outer, double *values)
{
	const IrtItem *item = &outer->item;
	const int pinned = irt_pinned_slope(outer);
	double ratio = 1;

	if (pinned >= 0 && !isnan(values[pinned]))
		ratio = values[pinned] / item->parameters[pinned];
	else if (irt_family_has(inner->family, IRT_SCORING) &&
			 !irt_family_has(item->family, IRT_SCORING))
		ratio = 1 / irt_item_scoring(inner, inner->n_categories - 1);
	irt_move_into_scoring(item, ratio, values);
}

static void
embed_item(IrtHost *host, const Embedding *job, const IrtGroupItem *inner, int e, int group,
		   double *values)
{
	const IrtGroupItem *outer = &job->large->group_items[e];
	const int n = job->large->n_factors;
	double shift = 0;

	for (int g = 0; g < n; g++)
	{
		values[g] = embedded_slope(job, inner, outer, g);
		shift += isnan(values[g]) ? 0 : values[g] * job->origins[group * n + g];
		values[g] *= job->units[group * n + g];
	}
	for (int i = n; i < irt_item_n_parameters(&outer->item); i++)
	{
		const IrtParameterKind kind = irt_item_parameter(&outer->item, i);

		values[i] = embedded_shape(host, &inner->item, &outer->item, i);
		if (kind.role == IRT_INTERCEPT && !isnan(values[i]))
			values[i] +=
				shift * (kind.category < 0 ? 1 : irt_item_scoring(&inner->item, kind.category));
	}
	share_out_slopes(&inner->item, outer, values);
}

/* A group's means and covariance, and then the weights. Covariates that it lacks have none. */
static void
embed_group(const Embedding *job, int own_group, int group, double *values)
{
	const IrtModel *small = job->small;
	const int n = job->large->n_factors, n_covariates = job->large->n_covariates;
	const double *units = job->units + (size_t) group * n;

	for (int g = 0; g < n; g++)
	{
		const int f = job->sources[g];

		values[g] =
			f < 0 ? NAN
				  : (irt_latent_mean(small, own_group)[f] - job->origins[group * n + g]) / units[g];
		for (int h = 0; h < n; h++)
			values[n + g * n + h] =
				f < 0 || job->sources[h] < 0
					? NAN
					: irt_latent_covariance(small,
											own_group)[f * small->n_factors + job->sources[h]] /
						  (units[g] * units[h]);
		for (int c = 0; c < n_covariates; c++)
			values[n + n * n + g * n_covariates + c] =
				f < 0 ? NAN
				: c < small->n_covariates
					? irt_latent_weights(small)[f * small->n_covariates + c] / units[g]
					: 0;
	}
}

/* Asks that the map give a block these values, which become its gaps. Returns what it cannot close.
 */
static double
require_values(const Embedding *job, const IrtAxes *axes, int block, int group, double *values)
{
	const int e = IRT_MIN(block, job->large->n_group_items);

	for (int i = 0; i < irt_block_size(job->large, block); i++)
	{
		const int place = irt_block_place(job->large, job->map, block, i);
		const int within = place - job->map->first_full[e];
		const IrtMapRow *row = &job->map->rows[place];

		irt_full_values(job->at, e)[within] = isnan(values[i]) ? 0 : values[i];
		values[i] -= row->n > 0 ? row->offset : irt_full_values(job->large, e)[within];
	}
	return irt_axes_keep_block(axes, job->at, block, group, values);
}

/* The smaller model's counterpart of one of the larger's group items in a group, or NULL. */
static const IrtGroupItem *
counterpart(const Embedding *job, int e, int group)
{
	const IrtGroupItem *outer = &job->large->group_items[e];
	const int found = irt_model_group_item(job->small, outer->key, group % job->small->n_groups);

	return found < 0 || !irt_group_item_serves(outer, group % job->large->n_groups)
			   ? NULL
			   : &job->small->group_items[found];
}

/* Writes the equations of one step, and returns the largest gap that no step closes. */
static double
require_all(IrtHost *host, const Embedding *job, const IrtAxes *axes)
{
	const IrtModel *large = job->large;
	const int n_groups = IRT_MAX(job->small->n_groups, large->n_groups);
	double *values =
		IRT_NEW_RAW(host, double,
					IRT_MAX(IRT_MAX_ITEM_PARAMETERS, irt_block_size(large, large->n_group_items)));
	double gap = 0;

	for (int g = 0; g < n_groups; g++)
	{
		const int group = g % large->n_groups;

		embed_group(job, g % job->small->n_groups, group, values);
		gap = fmax(gap, require_values(job, axes, large->n_group_items + group, group, values));
	}
	for (int e = 0; e < large->n_group_items; e++)
		for (int g = 0; g < n_groups; g++)
			if (counterpart(job, e, g))
			{
				embed_item(host, job, counterpart(job, e, g), e, g % large->n_groups, values);
				gap = fmax(gap, require_values(job, axes, e, g % large->n_groups, values));
			}
	return gap;
}

/* Moves the origins and units by the equations' solution, and returns the largest move. */
static double
take_step(const Embedding *job, const IrtAxes *axes)
{
	double largest = 0;

	for (int group = 0; group < job->large->n_groups; group++)
		for (int m = 0; m < axes->n_expansions; m++)
		{
			const int place = group * job->large->n_factors + axes->expansions[m].factor;

			irt_form_add_variable(axes->equations, irt_axes_variable(axes, group, m), 1);

			const double move = irt_form_take(axes->equations).offset;

			/* A factor's shift comes before its stretch. */
			if (axes->expansions[m].source < 0)
				job->origins[place] += job->units[place] * move;
			else
				job->units[place] *= 1 + fmax(move, -0.75);
			largest = isfinite(move) ? fmax(largest, fabs(move)) : INFINITY;
		}
	return largest;
}

/* -1 if a factor of the larger model points the other way than in the smaller, and else 1. */
static double
direction(const Embedding *job, int factor)
{
	double agreement = 0;

	for (int i = 0; job->sources[factor] >= 0 && i < job->large->n_items; i++)
	{
		const IrtItem *inner = &job->small->group_items[job->small->first_group_item[i]].item;
		const IrtItem *outer = &job->large->group_items[job->large->first_group_item[i]].item;

		agreement += inner->parameters[job->sources[factor]] * outer->parameters[factor] *
					 irt_item_scoring(inner, inner->n_categories - 1) *
					 irt_item_scoring(outer, outer->n_categories - 1);
	}
	return agreement < 0 ? -1 : 1;
}

static bool
lies_on_map(IrtHost *host, Embedding *job)
{
	const int n_factors = job->large->n_factors, n = job->large->n_groups * n_factors;

	job->units = IRT_NEW_RAW(host, double, n);
	job->origins = IRT_NEW(host, double, n);
	for (int i = 0; i < n; i++)
		job->units[i] = i < n_factors ? direction(job, i) : job->units[i - n_factors];
	for (int step = 0; step < MOST_STEPS; step++)
	{
		const IrtMark mark = irt_mark(host);
		IrtAxes axes = irt_axes_new(host, job->large, job->map);
		int n_kept = 0;

		for (int m = 0; m < axes.n_expansions; m++)
			if (axes.expansions[m].source < 0 ||
				axes.expansions[m].source == axes.expansions[m].factor)
				axes.expansions[n_kept++] = axes.expansions[m];
		axes.n_expansions = n_kept;

		const double gap = require_all(host, job, &axes), move = take_step(job, &axes);

		irt_release(host, mark);
		if (move < NEGLIGIBLE * NEGLIGIBLE || isinf(move) ||
			(move < NEGLIGIBLE && gap < NEGLIGIBLE))
			return gap < NEGLIGIBLE && !isinf(move);
	}
	return false;
}

/* Whether the larger model's item is free to leave an asymptote's bound, and the smaller's is not.
 */
static bool
holds_at_bound(const IrtGroupItem *inner, const IrtGroupItem *outer, IrtRole role, double bound)
{
	const int own = irt_item_find(&inner->item, role, -1),
			  i = irt_item_find(&outer->item, role, -1);

	return i >= 0 && !irt_parameter_fixed(outer, i) &&
		   (own < 0 || (irt_parameter_fixed(inner, own) && inner->item.parameters[own] == bound));
}

/* Whether each item's curves are among those that it can have in the larger model. */
static bool
families_nest(IrtHost *host, const Embedding *job, bool *at_asymptote)
{
	const IrtModel *large = job->large;

	for (int e = 0; e < large->n_group_items; e++)
	{
		host->poll(host);
		for (int g = 0; g < IRT_MAX(job->small->n_groups, large->n_groups); g++)
		{
			const IrtGroupItem *inner = counterpart(job, e, g), *outer = &large->group_items[e];

			if (!inner)
				continue;
			if (!irt_item_nests(&inner->item, &outer->item, count_seen(outer)))
				return false;
			*at_asymptote |= holds_at_bound(inner, outer, IRT_GUESSING, 0) ||
							 holds_at_bound(inner, outer, IRT_UPPER, 1);
		}
	}
	return true;
}

static bool
groups_match(const IrtModel *small, const IrtModel *large)
{
	if (small->n_groups == 1 || large->n_groups == 1)
		return true;
	for (int g = 0; small->n_groups == large->n_groups && g < large->n_groups; g++)
		if (fabs(small->group_n[g] - large->group_n[g]) > 1e-9 * large->group_n[g])
			return false;
	return same_keys(small->groups, small->n_groups, large->groups, large->n_groups);
}

IrtNesting
irt_nesting(IrtHost *host, const IrtModel *small, const IrtModel *large)
{
	Embedding job = {small, large};
	IrtNesting result = {0};

	if (!same_keys(small->keys, small->n_items, large->keys, large->n_items) ||
		!groups_match(small, large) || small->n_covariates > large->n_covariates ||
		(small->shapes && !large->shapes) || small->n_factors > large->n_factors ||
		!families_nest(host, &job, &result.at_asymptote))
		return result;

	const IrtMark mark = irt_mark(host);

	job.map = irt_map_new(host, large);
	job.at = irt_model_copy(host, large);
	result.nested = small->n_factors < large->n_factors && !large->exploratory &&
					merge_factors(small, large, job.sources) && lies_on_map(host, &job);
	if (!result.nested)
	{
		result.nested = keep_factors(small, large, job.sources) && lies_on_map(host, &job);
		result.loses_factors = small->n_factors < large->n_factors;
	}
	irt_release(host, mark);
	return result;
}

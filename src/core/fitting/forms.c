/* The limits here are held by test/calibration/unequal_forms.sql. */
#include "core/fitting/forms.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/base/vector.h"

/* An item that more than this share of the persons answered is not on a form of its own. */
#define MOST_TAKERS 0.85
#define LEAST_PERSONS 15

/* Two items are in one block if each has this share of the other's takers; some are omitted. */
#define IN_BLOCK 0.7
#define SMALLEST_BLOCK 3

/*
 * A form whose takers each have less of it than this is a pool that they sample. So many of its
 * items go equally often with any one, and other forms' never. In an adaptive test that fades by
 * degrees, so that many items have only a faint share of those takers.
 */
#define GIVEN_WHOLE 0.85
#define SMALLEST_POOL 6
#define FAINT 0.25

/* Its hardest and easiest items can still look like pools, so this share of the probes must. */
#define SAMPLED_PROBES 0.4

/* A form is given whole or not at all: few of its answers are from persons who had little of it. */
#define MOST_STRAGGLERS 0.04

/* A link has this share of the takers that the best one has. */
#define GOOD_LINK 0.8

/*
 * Gaps, in SDs within the sides. A cut anywhere through a normal score leaves 2.4 or more. Groups
 * that are one SD apart in ability are about 0.8 apart in score.
 */
#define SMALLEST_GAP 0.2
#define ROUTED_GAP 2.0

#define FALSE_ALARMS 0.002

typedef struct Forms
{
	IrtHost *host;
	IrtSource *source;
	IrtRequest request;
	IrtWeighting weighting;
	const IrtEarlier *earlier;
	double weight;  /* of all persons */
	double least;   /* the weight of LEAST_PERSONS */
	double *takers; /* by group item */
	IrtSplitItem *items;
	int n_splits;
	int probes[IRT_N_SPLITS]; /* the group item that each block is found from */
	uint32_t are_forms;       /* a bit for each split that is shaped like a form */
} Forms;

/* Counts an item's takers, and makes its score rise with the trait, with mean 0 and variance 1. */
static void
standardize(Forms *forms, int e)
{
	const IrtMargins *margins = forms->source->margins;
	const IrtModel *model = forms->request.model;
	const IrtGroupItem *group_item = &model->group_items[e];
	const IrtItem *item = &group_item->item;
	const int *cells = margins->first_cell +
					   irt_key_find(margins->items, margins->n_items, model->keys[group_item->key]);
	double n = 0, sum = 0, squares = 0;

	for (int cell = cells[0]; group_item->group == IRT_ALL_GROUPS && cell < cells[1]; cell++)
	{
		const double points = irt_split_points(
			item, irt_key_find(item->categories, item->n_categories, margins->values[cell]));

		for (int g = 0; g < margins->n_groups; g++)
		{
			const double count = irt_margins_counts(margins, g)[cell];

			n += count;
			sum += count * points;
			squares += count * points * points;
		}
	}
	forms->takers[e] = n;
	if (!(squares * n - sum * sum > 1e-6 * n * n))
		return;
	forms->items[e].scale = copysign(n / sqrt(squares * n - sum * sum),
									 irt_sum(item->parameters, (size_t) item->n_factors));
	forms->items[e].offset = -forms->items[e].scale * sum / n;
}

/* Steps of the golden ratio spread evenly, and do not fall in with items that are dealt in turn. */
static void
choose_probes(Forms *forms)
{
	const IrtModel *model = forms->request.model;
	int *eligible = IRT_NEW_RAW(forms->host, int, model->n_group_items), n = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		standardize(forms, e);
		forms->items[e].share = 1;
		if (irt_group_item_estimated(&model->group_items[e]) &&
			!(forms->earlier && forms->earlier->items[e].precision) &&
			forms->takers[e] >= forms->least && forms->takers[e] <= MOST_TAKERS * forms->weight)
			eligible[n++] = e;
	}
	forms->n_splits = IRT_MIN(n, IRT_N_SPLITS);
	for (int s = 0; s < forms->n_splits; s++)
	{
		forms->probes[s] = eligible[n <= IRT_N_SPLITS ? s : (int) (n * fmod(s * 0.618034, 1))];
		forms->items[forms->probes[s]].blocks |= UINT32_C(1) << s;
	}
}

/*
 * Persons may each get a sample of their form's items. This is the share of the form's takers who
 * had a split's probe, as those of its other items show it, or 1 if forms seem to be given whole.
 * Another form must stand in its place, or a bank that everybody samples would look the same.
 */
static double
sampled_share(const Forms *forms, int split, const double *together)
{
	const int n_items = forms->request.model->n_group_items, probe = forms->probes[split];
	const double person = forms->least / LEAST_PERSONS, n = forms->takers[probe];
	double surely = 0, sum = 0, total = 0;
	int n_apart = 0, n_faint = 0, size = 0;

	for (int e = 0; e < n_items; e++)
	{
		const double both = together[(size_t) e * IRT_N_SPLITS];

		if (e != probe && both >= forms->least)
			surely = fmax(surely, (both - 2 * sqrt(both * person)) / forms->takers[e]);
	}
	for (int e = 0; surely > 0 && e < n_items; e++)
	{
		const double both = together[(size_t) e * IRT_N_SPLITS], own = forms->takers[e];

		n_apart += both == 0 && own * n / forms->weight >= forms->least / 2;
		n_faint += both > 0 && both < FAINT * surely * own;
		if (e != probe && both > surely * own)
		{
			sum += both;
			total += own;
			size++;
		}
	}
	return size >= SMALLEST_POOL && n_faint < FAINT * n_apart && sum < GIVEN_WHOLE * total
			   ? sum / total
			   : 1;
}

/*
 * Marks a split's block and links, given how many of each item's takers had its probe. The block
 * is a form if the others were given something in its place, or else stop sharply before it. Where
 * persons drop out one by one, there is no form to name as a group.
 */
static void
lay_out(Forms *forms, int split, const double *together, double share)
{
	const int n_items = forms->request.model->n_group_items;
	const uint32_t bit = UINT32_C(1) << split;
	const double n = forms->takers[forms->probes[split]];
	const double in_block = IN_BLOCK * share;
	double best = 0;
	bool replaced = false, gradual = false;
	int size = 0;

	for (int e = 0; e < n_items; e++)
	{
		const double both = together[(size_t) e * IRT_N_SPLITS], own = forms->takers[e];
		const double of_others = (own - both) / (forms->weight - n);

		if (both >= in_block * fmax(n, own))
		{
			forms->items[e].share = share < 1 ? fmin(share * own / n, 1) : 1;
			forms->items[e].blocks |= bit;
			size++;
		}
		if (both < in_block * own)
			best = fmax(best, both);
		replaced |= own >= forms->least && both < 0.1 * own * n / forms->weight;
		gradual |= of_others > 1 - IN_BLOCK && of_others < IN_BLOCK;
	}
	for (int e = 0; best > 0 && e < n_items; e++)
	{
		const double both = together[(size_t) e * IRT_N_SPLITS];

		if (both < in_block * forms->takers[e] && both >= GOOD_LINK * best)
			forms->items[e].links |= bit;
	}
	if (size >= SMALLEST_BLOCK && (replaced || !gradual))
		forms->are_forms |= bit;
}

static bool
ask(Forms *forms, IrtQuestion question, IrtStats *stats)
{
	forms->request.question = question;
	forms->request.splits = forms->items;
	forms->request.fraction = 1;
	*stats = irt_stats_new(forms->host, &forms->request);
	return forms->source->answer(forms->source, forms->host, &forms->request, stats);
}

typedef struct Gap
{
	double observed;
	double unexplained; /* the size of what is left after groups and covariates */
	double se;
} Gap;

static Gap
measure(const Forms *forms, const double *sides)
{
	double gap = 0, prior_gap = 0, squares = 0, weight = 0, variance = 0, pooled = 0;
	double prior_variance = 0;

	for (int side = 0; side < 2; side++, sides += IRT_SIDE_SUMS)
	{
		const double w = sides[IRT_SIDE_WEIGHT], sign = side ? 1 : -1;
		const double n =
			forms->weighting == IRT_SAMPLING_WEIGHTS ? w * w / sides[IRT_SIDE_SQUARED_WEIGHT] : w;

		if (!(n >= LEAST_PERSONS))
			return (Gap){0, 0, 1};
		gap += sign * sides[IRT_SIDE_SCORE] / w;
		prior_gap += sign * sides[IRT_SIDE_PRIOR] / w;

		const double own = sides[IRT_SIDE_SQUARED_SCORE] - pow(sides[IRT_SIDE_SCORE], 2) / w;

		squares += own;
		weight += w;
		prior_variance += sides[IRT_SIDE_VARIANCE];
		variance += own / w / (n - 1);
		pooled += 1 / n;
	}

	/* If neither side varies, any gap is as large as can be. */
	const double sd = sqrt(fmax(squares / weight, 1e-6));

	return (Gap){gap / sd, fabs(gap / sd) - fabs(prior_gap) / sqrt(prior_variance / weight),
				 fmax(sqrt(variance) / sd, sqrt(pooled))};
}

/* A probe in an earlier one's block would only repeat its test, so that one's split stands for it.
 */
static int
split_of(const Forms *forms, int probe)
{
	return __builtin_ctz(forms->items[forms->probes[probe]].blocks);
}

/* In an adaptive test a few blocks look like forms by chance, so most of the gaps must be in forms.
 */
static IrtFormGap
judge(const Forms *forms, const double *sides)
{
	const IrtModel *model = forms->request.model;
	const double z = -irt_normal_quantile(FALSE_ALARMS / 2 / __builtin_popcount(forms->are_forms));
	double balance = 0, surest = 0;
	bool routed_groups = false;
	IrtFormGap found = {0};

	for (int probe = 0; probe < forms->n_splits; probe++)
	{
		const int s = split_of(forms, probe), e = forms->probes[s];
		const double *own = sides + (size_t) s * 2 * IRT_SIDE_SUMS;
		const bool is_form =
			forms->are_forms >> s & 1 &&
			own[IRT_SIDE_IN_BLOCK] <= MOST_STRAGGLERS * own[IRT_SIDE_SUMS + IRT_SIDE_IN_BLOCK];
		const Gap gap = measure(forms, own);

		if (gap.unexplained >= ROUTED_GAP)
			return (IrtFormGap){0};
		routed_groups |= is_form && model->n_groups > 1 && fabs(gap.observed) >= ROUTED_GAP;
		if (gap.unexplained < fmax(SMALLEST_GAP, z * gap.se))
			continue;
		balance += is_form ? forms->takers[e] : -forms->takers[e];
		if (is_form && gap.unexplained / gap.se > surest)
		{
			surest = gap.unexplained / gap.se;
			found = (IrtFormGap){model->keys[model->group_items[e].key], gap.observed};
		}
	}
	return balance > 0 && !routed_groups ? found : (IrtFormGap){.routed_groups = routed_groups};
}

static bool
compare(Forms *forms, IrtFormGap *found)
{
	IrtStats stats;
	double shares[IRT_N_SPLITS];
	int n_sampled = 0;

	choose_probes(forms);
	if (forms->n_splits == 0)
		return true;
	if (!ask(forms, IRT_ASK_TOGETHER, &stats))
		return false;
	for (int s = 0; s < forms->n_splits; s++)
		n_sampled += (shares[s] = sampled_share(forms, s, stats.together + s)) < 1;
	for (int s = 0; s < forms->n_splits; s++)
		if (split_of(forms, s) == s)
			lay_out(forms, s, stats.together + s,
					n_sampled >= SAMPLED_PROBES * forms->n_splits ? shares[s] : 1);
	if (!forms->are_forms)
		return true;
	if (!ask(forms, IRT_ASK_SIDES, &stats))
		return false;
	*found = judge(forms, stats.sides);
	return true;
}

bool
irt_forms_compare(IrtHost *host, IrtSource *source, IrtRequest about, IrtWeighting weighting,
				  const IrtEarlier *earlier, IrtFormGap *found)
{
	const IrtMargins *margins = source->margins;
	const IrtMark mark = irt_mark(host);
	const double weight = irt_margins_weight(margins);
	Forms forms = {host,
				   source,
				   about,
				   weighting,
				   earlier,
				   weight,
				   .least = LEAST_PERSONS * (weighting == IRT_SAMPLING_WEIGHTS
												 ? weight / (double) margins->n_persons
												 : 1),
				   .takers = IRT_NEW(host, double, about.model->n_group_items),
				   .items = IRT_NEW(host, IrtSplitItem, about.model->n_group_items)};

	*found = (IrtFormGap){0};

	const bool answered = compare(&forms, found);

	irt_release(host, mark);
	return answered;
}

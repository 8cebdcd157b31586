/* Decides which items load on which factors, and refuses structures that are not identified. */
#include <stdlib.h>

#include "core/fitting/setup/rules.h"

#define BIT(factor) (UINT32_C(1) << (factor))
#define UNIDENTIFIED(setup, hint, format, ...)                                                     \
	IRT_FAIL((setup)->host, IRT_BAD_ARGUMENT, hint, "the model is not identified: " format,        \
			 __VA_ARGS__)

/* Over the items that are not constant. */
typedef struct Overlaps
{
	int n_items;
	int shared[IRT_MAX_FACTORS][IRT_MAX_FACTORS]; /* the diagonal holds each factor's size */
	uint32_t tied;                                /* factors with a fixed or shared slope */
} Overlaps;

static const char *
factor_name(const IrtSetup *setup, int factor)
{
	return irt_key_text(setup->host, setup->factors[factor]);
}

static uint32_t
all_factors(const IrtSetup *setup)
{
	return (uint32_t) ((UINT64_C(1) << setup->n_factors) - 1);
}

/* An update need name only the factors that get new items. */
static bool
names_some_of(const IrtSetup *setup, const IrtModel *model)
{
	for (int f = 0; f < setup->n_factors; f++)
		if (irt_key_find(model->factors, model->n_factors, setup->factors[f]) < 0)
			return false;
	return true;
}

static bool
name_factors(IrtSetup *setup)
{
	const IrtFitOptions *options = setup->options;
	const IrtModel *fixed = options->fixed;

	setup->n_factors = options->n_factors + options->exploratory;
	if (options->exploratory > 0 && (options->n_factors > 0 || fixed))
		return IRT_FAIL(setup->host, IRT_BAD_ARGUMENT, "An exploratory fit frees every loading.",
						"exploratory cannot be combined with %s", fixed ? "fixed" : "factors");
	if (setup->n_factors > IRT_MAX_FACTORS)
		return IRT_FAIL(setup->host, IRT_TOO_LARGE, "Fit fewer factors at a time.",
						"the model has %d factors; the limit is %d", setup->n_factors,
						IRT_MAX_FACTORS);
	for (int f = 0; f < setup->n_factors; f++)
		setup->factors[f] =
			options->exploratory ? irt_key_integer(f + 1) : options->factors[f].name;
	irt_keys_sort_unique(setup->factors, setup->n_factors);
	if (fixed && (setup->n_factors == 0 || (options->updating && names_some_of(setup, fixed))))
	{
		setup->n_factors = fixed->n_factors;
		memcpy(setup->factors, fixed->factors, fixed->n_factors * sizeof(IrtKey));
	}
	else if (options->n_factors == 0 && setup->n_factors <= 1)
	{
		setup->n_factors = 1;
		setup->factors[0] = irt_key_from_text("theta", strlen("theta"));
	}
	return true;
}

/* By name; a single factor is the same one whatever it is called. */
static bool
match_held_factors(IrtSetup *setup)
{
	const IrtModel *fixed = setup->options->fixed;

	for (int f = 0; f < setup->n_factors; f++)
		setup->anchor_factors[f] = -1;
	for (int h = 0; fixed && h < fixed->n_factors; h++)
	{
		int f = 0;

		while (f < setup->n_factors && irt_key_compare(setup->factors[f], fixed->factors[h]) != 0 &&
			   (setup->n_factors > 1 || fixed->n_factors > 1))
			f++;
		if (f == setup->n_factors)
			return IRT_FAIL(
				setup->host, IRT_UNKNOWN,
				"Use the same names in factors, or rename a bank's with irt_with_latent.",
				"the fixed model's factor \"%s\" is not one of the factors",
				irt_key_text(setup->host, fixed->factors[h]));
		setup->anchor_factors[f] = h;
	}
	return true;
}

static bool
assign_loadings(IrtSetup *setup)
{
	const IrtFitOptions *options = setup->options;

	for (int listed = 0; listed < options->n_factors; listed++)
	{
		const IrtNamedList *factor = &options->factors[listed];

		for (int i = 0; i < factor->list.n; i++)
		{
			const int item = irt_setup_find_item(setup, factor->list.keys[i], "factors");

			if (item < 0)
				return false;
			setup->items[item].loads |=
				BIT(irt_key_find(setup->factors, setup->n_factors, factor->name));
		}
	}
	for (int i = 0; i < setup->margins->n_items; i++)
	{
		IrtItemSetup *item = &setup->items[i];

		if (item->anchor)
		{
			item->loads = 0;
			for (int f = 0; f < setup->n_factors; f++)
				if (setup->anchor_factors[f] >= 0 &&
					item->anchor->item.parameters[setup->anchor_factors[f]] != 0)
					item->loads |= BIT(f);
		}
		else if (options->exploratory > 0 || (options->n_factors == 0 && setup->n_factors == 1))
			item->loads = all_factors(setup);
		else if (item->loads == 0 && !item->constant)
			return IRT_FAIL(
				setup->host, IRT_BAD_ARGUMENT, "List it in factors, or leave it out of the data.",
				"item \"%s\" is on no factor", irt_key_text(setup->host, setup->margins->items[i]));
	}
	return true;
}

static void
count_overlaps(const IrtSetup *setup, Overlaps *overlaps)
{
	for (int i = 0; i < setup->margins->n_items; i++)
	{
		const IrtItemSetup *item = &setup->items[i];
		const IrtRestriction rule = irt_family_restriction(item->family, IRT_SLOPE);

		if (item->constant)
			continue;
		overlaps->n_items++;
		if (item->anchor || rule == IRT_UNIT || rule == IRT_SHARED)
			overlaps->tied |= item->loads;
		overlaps->tied |= item->ruled;
		for (int f = 0; f < setup->n_factors; f++)
			for (int g = 0; item->loads & BIT(f) && g < setup->n_factors; g++)
				overlaps->shared[f][g] += (item->loads & BIT(g)) != 0;
	}
}

/* Ledermann (1937): the loadings may not outnumber the pairs of items. */
static bool
check_exploratory(const IrtSetup *setup, const Overlaps *overlaps)
{
	const int64_t n = overlaps->n_items, k = setup->n_factors;

	if (overlaps->tied)
		return IRT_FAIL(setup->host, IRT_BAD_ARGUMENT, "Use 2pl, 3pl, 4pl, grm, gpcm or nrm.",
						"an exploratory fit needs items whose slopes are free");
	return (n > k && (n - k) * (n - k) >= n + k) ||
		   UNIDENTIFIED(setup, "Ask for fewer factors.", "%d item%s cannot determine %d factors",
						(int) n, n == 1 ? "" : "s", (int) k);
}

/* A factor inside another can take over any part of it, unless the two are uncorrelated. */
static bool
check_nesting(IrtSetup *setup, const Overlaps *overlaps)
{
	for (int f = 0; f < setup->n_factors; f++)
		for (int g = 0; g < setup->n_factors; g++)
		{
			if (f == g || overlaps->shared[f][f] == 0 ||
				overlaps->shared[f][g] < overlaps->shared[f][f] ||
				(setup->options->fixed && overlaps->tied & BIT(f) && overlaps->tied & BIT(g) &&
				 overlaps->shared[f][f] == overlaps->shared[g][g]))
				continue;
			if (overlaps->shared[f][f] == overlaps->shared[g][g])
				return UNIDENTIFIED(setup, "To free all loadings, use exploratory.",
									"factors \"%s\" and \"%s\" have the same items",
									factor_name(setup, f), factor_name(setup, g));
			if (setup->options->correlation == IRT_CORRELATED)
				return UNIDENTIFIED(
					setup, "For a bifactor model, leave out correlated => true.",
					"factor \"%s\" lies within \"%s\", so they cannot be correlated",
					factor_name(setup, f), factor_name(setup, g));
			setup->correlated &= ~BIT(f);
		}
	return true;
}

static bool
check_confirmatory(IrtSetup *setup, const Overlaps *overlaps)
{
	for (int f = 0; f < setup->n_factors; f++)
		if (overlaps->shared[f][f] == 0 && setup->anchor_factors[f] >= 0 &&
			setup->options->updating)
			setup->correlated &= ~BIT(f);
		else if (overlaps->shared[f][f] == 0 && setup->anchor_factors[f] >= 0)
			return IRT_FAIL(setup->host, IRT_BAD_ARGUMENT,
							"Collect these answers together with some to that factor's items.",
							"the data has no item of the earlier model's factor \"%s\"",
							factor_name(setup, f));
		else if (overlaps->shared[f][f] <
				 (setup->options->fixed && overlaps->tied & BIT(f) ? 1 : 2))
			return UNIDENTIFIED(setup, "Give it more items; constant ones do not count.",
								"factor \"%s\" has %s", factor_name(setup, f),
								overlaps->shared[f][f] ? "only one item" : "no items");
	if (!check_nesting(setup, overlaps))
		return false;
	if (__builtin_popcount(setup->correlated) == 1)
		setup->correlated = 0;
	for (int f = 0; f < setup->n_factors; f++)
	{
		const int size = overlaps->shared[f][f];

		if (overlaps->tied & BIT(f))
			continue;
		if (size == 2 && !(setup->correlated & BIT(f)))
			return UNIDENTIFIED(setup, "Give it a third item, or use a model with a shared slope.",
								"factor \"%s\" has two items and is correlated with no other",
								factor_name(setup, f));
		/* Howe (1955): otherwise the factors can be rotated. */
		if (setup->correlated & BIT(f) &&
			overlaps->n_items - size < __builtin_popcount(setup->correlated) - 1)
			return UNIDENTIFIED(setup, "Take some items off it, or use exploratory.",
								"too few items are off factor \"%s\"", factor_name(setup, f));
	}
	return true;
}

bool
irt_setup_factors(IrtSetup *setup)
{
	Overlaps overlaps = {0};

	if (!name_factors(setup) || !match_held_factors(setup) || !assign_loadings(setup) ||
		!irt_rules_check_names(setup))
		return false;
	irt_rules_prepare_slopes(setup);
	count_overlaps(setup, &overlaps);
	if (overlaps.n_items == 0)
		return IRT_FAIL(setup->host, IRT_BAD_DATA, "A fit needs persons who answer differently.",
						"every item, such as \"%s\", has only one observed value",
						irt_key_text(setup->host, setup->margins->items[0]));
	if (setup->n_factors == 1)
		return true;
	setup->correlated = setup->options->correlation == IRT_UNCORRELATED ? 0 : all_factors(setup);
	return setup->options->exploratory ? check_exploratory(setup, &overlaps)
									   : check_confirmatory(setup, &overlaps);
}

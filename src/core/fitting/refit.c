#include "core/fitting/refit.h"

/* The model's first group item for an item, or NULL. */
static const IrtGroupItem *
find_group_item(const IrtModel *model, IrtKey key)
{
	const int item = irt_key_find(model->keys, model->n_items, key);

	return item < 0 ? NULL : &model->group_items[model->first_group_item[item]];
}

/* The margins' items that the fit held at known values, as a bank; NULL if there are none. */
static const IrtModel *
held_items(IrtHost *host, const IrtModel *model, const IrtMargins *margins)
{
	IrtModel *held = IRT_COPY(host, IrtModel, model, 1);
	bool any_estimated = false;
	int n = 0;

	for (int e = 0; e < model->n_group_items; e++)
		any_estimated |= irt_group_item_estimated(&model->group_items[e]);
	held->keys = IRT_NEW(host, IrtKey, margins->n_items);
	held->group_items = IRT_NEW(host, IrtGroupItem, margins->n_items);
	held->first_group_item = IRT_NEW(host, int, margins->n_items + 1);
	for (int i = 0; any_estimated && i < margins->n_items; i++)
	{
		const IrtGroupItem *group_item = find_group_item(model, margins->items[i]);

		if (!group_item || irt_group_item_estimated(group_item))
			continue;
		held->keys[n] = margins->items[i];
		held->group_items[n] = *group_item;
		held->group_items[n].key = n;
		n++;
	}
	held->n_items = held->n_group_items = n;
	held->n_constant = 0;
	irt_model_index(held);
	return n > 0 ? held : NULL;
}

static void
describe_factors(IrtHost *host, const IrtModel *model, const IrtMargins *margins,
				 IrtFitOptions *options)
{
	const int n = model->n_factors;
	IrtNamedList *factors = IRT_NEW(host, IrtNamedList, n);
	bool correlated = !model->latent_fixed;

	for (int f = 0; f < n; f++)
	{
		IrtKey *items = IRT_NEW(host, IrtKey, margins->n_items);

		factors[f] = (IrtNamedList){model->factors[f], {0, items}};
		for (int i = 0; i < margins->n_items; i++)
		{
			const IrtGroupItem *group_item = find_group_item(model, margins->items[i]);

			if (group_item && irt_group_item_loads(group_item, f))
				items[factors[f].list.n++] = margins->items[i];
		}
		for (int g = 0; model->latent_fixed && g < f; g++)
			correlated |= !model->latent_fixed[n + f * n + g];
	}
	options->n_factors = n;
	options->factors = factors;
	options->correlation = correlated ? IRT_CORRELATED_BY_STRUCTURE : IRT_UNCORRELATED;
}

bool
irt_refit_options(IrtHost *host, const IrtModel *model, const IrtMargins *margins,
				  IrtFitOptions *options)
{
	IrtItemFamily *families = IRT_NEW(host, IrtItemFamily, margins->n_items);
	IrtNamedList *categories = IRT_NEW(host, IrtNamedList, margins->n_items);

	/* A fit that exists either linked its forms or was told that they are equivalent. */
	*options = (IrtFitOptions){.family = model->group_items[0].item.family,
							   .n_item_families = margins->n_items,
							   .item_families = families,
							   .item_categories = categories,
							   .fixed = held_items(host, model, margins),
							   .start = model,
							   .smooth = model->shapes != NULL,
							   .equivalent_groups = model->fit != NULL};
	for (int i = 0; i < margins->n_items; i++)
	{
		const IrtKey key = margins->items[i];
		const IrtGroupItem *group_item = find_group_item(model, key);
		const int constant = irt_model_constant(model, key);

		if (!group_item && constant < 0)
			return IRT_FAIL(host, IRT_UNKNOWN,
							"Fit the model to this data, or leave the item out of the data.",
							"item \"%s\" is not in the model", irt_key_text(host, key));
		families[i] = (IrtItemFamily){key, group_item ? group_item->item.family
													  : model->constant[constant].family};
		if (!group_item)
			continue;
		categories[options->n_item_categories++] =
			(IrtNamedList){key, {group_item->item.n_categories, group_item->item.categories}};
		if (group_item->item.link != IRT_LOGIT &&
			(irt_group_item_estimated(group_item) || !options->fixed))
			options->link = group_item->item.link;
	}
	if (model->fit)
	{
		options->priors = model->fit->priors;
		options->weighting = model->fit->weighting;
	}
	if (model->exploratory)
		options->exploratory = model->n_factors;
	else if (model->n_factors > 1)
		describe_factors(host, model, margins, options);
	/* A bank, or a fit of format 1, only has what could be inferred above. */
	if (model->fit && model->fit->specification.family)
		options->correlation = model->fit->specification.correlation;
	return true;
}

/* Whether a rule only says how the model's groups differ, which a new fit decides for itself. */
static bool
is_about_groups(const IrtModel *model, const IrtRule *rule)
{
	if (irt_rule_is_latent(rule))
		return !irt_rule_covers(rule, IRT_RULE_GROUPS, model->groups[model->reference_group]);
	/* A loading that a rule added is among the factors' items by now. */
	return irt_rule_lists(rule, IRT_RULE_GROUPS) ||
		   (rule->kind == IRT_RULE_FREE &&
			(model->n_groups > 1 || !rule->parameter || irt_rule_lists(rule, IRT_RULE_FACTORS)));
}

/* Whether a rule fixes something of some items that moves with theta's origin, or else its unit. */
static bool
fixes_on_scale(const IrtRule *rule, IrtRole role)
{
	return rule->kind == IRT_RULE_FIX && irt_rule_lists(rule, IRT_RULE_ITEMS) &&
		   irt_rule_role(rule) == role && irt_rule_subject(rule) != IRT_ON_THRESHOLD;
}

/*
 * An item that is held in place in every group could show no DIF. One factor's scale may as well be
 * the reference group's, so all the rules that set it go.
 */
static bool
sets_scale_by_items(const IrtModel *model, IrtRules rules)
{
	for (int r = 0; model->n_factors == 1 && r < rules.n; r++)
		if (fixes_on_scale(&rules.rules[r], IRT_INTERCEPT))
			return true;
	return false;
}

/* False if none is left. */
static bool
keep_known_items(IrtHost *host, const IrtMargins *margins, IrtKeyList *items)
{
	const IrtKeyList given = *items;
	IrtKey *keys = IRT_NEW(host, IrtKey, given.n);

	*items = (IrtKeyList){0, given.n > 0 ? keys : NULL};
	for (int i = 0; i < given.n; i++)
		if (irt_key_find(margins->items, margins->n_items, given.keys[i]) >= 0)
			keys[items->n++] = given.keys[i];
	return given.n == 0 || items->n > 0;
}

IrtRules
irt_refit_rules(IrtHost *host, const IrtModel *model, const IrtMargins *margins,
				const IrtKey *reference_group)
{
	const IrtRules given = model->fit ? model->fit->specification.rules : (IrtRules){0};
	IrtRule *rules = IRT_NEW(host, IrtRule, given.n);
	const bool own_scale = sets_scale_by_items(model, given);
	int n = 0;

	for (int r = 0; r < given.n; r++)
	{
		IrtRule rule = given.rules[r];
		const bool on_weights = irt_rule_subject(&rule) == IRT_ON_WEIGHT;

		if (own_scale && (irt_rule_is_latent(&rule) || fixes_on_scale(&rule, IRT_INTERCEPT) ||
						  fixes_on_scale(&rule, IRT_SLOPE)))
			continue;
		if (is_about_groups(model, &rule) ||
			(on_weights && margins->n_covariates != model->n_covariates) ||
			!keep_known_items(host, margins, &rule.lists[IRT_RULE_ITEMS]))
			continue;
		/* What set the scale in the model's population sets it in the reference group's alone. */
		if (irt_rule_is_latent(&rule) && !on_weights)
			rule.lists[IRT_RULE_GROUPS] = (IrtKeyList){1, reference_group};
		rules[n++] = rule;
	}
	return (IrtRules){n, rules};
}

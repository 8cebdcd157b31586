/* What rules decide before there is a model: loadings, and which items differ by group. */
#include "core/fitting/setup/rules.h"

/* Enough of an answer to keep a category in the model, and to start it from. */
#define SOME_ANSWER 0.5

int
irt_rule_n_items(const IrtSetup *setup, const IrtRule *rule)
{
	if (irt_rule_is_latent(rule))
		return 0;
	return irt_rule_lists(rule, IRT_RULE_ITEMS) ? rule->lists[IRT_RULE_ITEMS].n
												: setup->margins->n_items;
}

int
irt_rule_item(const IrtSetup *setup, const IrtRule *rule, int place)
{
	return irt_rule_lists(rule, IRT_RULE_ITEMS)
			   ? irt_key_find(setup->margins->items, setup->margins->n_items,
							  rule->lists[IRT_RULE_ITEMS].keys[place])
			   : place;
}

uint32_t
irt_rule_factors(const IrtSetup *setup, const IrtRule *rule)
{
	uint32_t factors = 0;

	for (int f = 0; f < setup->n_factors; f++)
		factors |= (uint32_t) irt_rule_covers(rule, IRT_RULE_FACTORS, setup->factors[f]) << f;
	return factors;
}

static bool
any_item_has(const IrtSetup *setup, const IrtRule *rule, IrtKey code)
{
	for (int place = 0; place < irt_rule_n_items(setup, rule); place++)
	{
		const IrtItemSetup *item = &setup->items[irt_rule_item(setup, rule, place)];

		if (item->constant || irt_key_find(item->categories, item->n_categories, code) > 0)
			return true;
	}
	return false;
}

static bool
is_known(const IrtSetup *setup, const IrtRule *rule, IrtRuleList list, IrtKey name)
{
	const IrtMargins *margins = setup->margins;

	if (list == IRT_RULE_ITEMS)
		return irt_key_find(margins->items, margins->n_items, name) >= 0;
	if (list == IRT_RULE_GROUPS)
		return margins->grouped && irt_key_find(margins->groups, margins->n_groups, name) >= 0;
	if (list == IRT_RULE_TERMS)
		return margins->terms
				   ? irt_key_find(margins->terms, margins->n_covariates, name) >= 0
				   : !name.text && name.number >= 1 && name.number <= margins->n_covariates;
	if (list == IRT_RULE_CATEGORIES)
		return any_item_has(setup, rule, name);
	for (int f = 0; f < setup->n_factors; f++)
		if (irt_key_equal(setup->factors[f], name))
			return true;
	return false;
}

bool
irt_rules_check_names(const IrtSetup *setup)
{
	static const char *const words[IRT_N_RULE_LISTS][3] = {
		{"item", "in the data",
		 "Item keys are case-sensitive, and an item that nobody answered is left out."},
		{"group", "in the data", "Groups are the group_id that the data was collected with."},
		{"factor", "in the model", "Factors are named in factors; a single one is \"theta\"."},
		{"category", "one of its items'", "The lowest category has no parameters."},
		{"term", "a covariate", "Covariates are numbered from 1, as in irt_latent."}};
	const IrtRules *rules = &setup->options->rules;

	if (!irt_rules_validate(setup->host, rules, IRT_BAD_ARGUMENT))
		return false;
	if (rules->n > 0 && setup->options->exploratory > 1)
		return IRT_FAIL(setup->host, IRT_UNSUPPORTED, "Name the factors' items in factors instead.",
						"exploratory factors can be rotated, so they take no constraints");
	for (int r = 0; r < rules->n; r++)
		for (int list = 0; list < IRT_N_RULE_LISTS; list++)
		{
			const IrtKeyList *names = &rules->rules[r].lists[list];

			for (int i = 0; i < names->n; i++)
				if (!is_known(setup, &rules->rules[r], (IrtRuleList) list, names->keys[i]))
					return IRT_FAIL(setup->host, IRT_UNKNOWN, words[list][2],
									"%s names %s \"%s\", which is not %s",
									irt_rule_text(setup->host, rules, r), words[list][0],
									irt_key_text(setup->host, names->keys[i]), words[list][1]);
		}
	return true;
}

void
irt_rules_prepare_slopes(IrtSetup *setup)
{
	const IrtRules *rules = &setup->options->rules;

	for (const IrtRule *rule = rules->rules; rule && rule < rules->rules + rules->n; rule++)
	{
		const uint32_t factors = irt_rule_factors(setup, rule);
		const bool on_slopes = irt_rule_role(rule) == IRT_SLOPE;
		const bool adds =
			on_slopes && irt_rule_lists(rule, IRT_RULE_ITEMS) &&
			irt_rule_lists(rule, IRT_RULE_FACTORS) &&
			(rule->kind == IRT_RULE_FREE || (rule->kind == IRT_RULE_FIX && rule->value != 0));

		setup->host->poll(setup->host);
		for (int place = 0; place < irt_rule_n_items(setup, rule); place++)
		{
			IrtItemSetup *item = &setup->items[irt_rule_item(setup, rule, place)];

			if (adds && !item->anchor)
				item->loads |= factors;
			if (rule->kind != IRT_RULE_FREE && (on_slopes || !rule->parameter))
				item->ruled |= item->loads & factors;
		}
	}
}

/* Whether a rule is about every parameter that an item's categories have, where it lists none. */
static bool
covers_categories(const IrtRule *rule, const IrtItemSetup *item)
{
	return !rule->parameter ||
		   (irt_rule_role(rule) == IRT_INTERCEPT && irt_rule_subject(rule) != IRT_ON_LOCATION &&
			!irt_family_has(item->family, IRT_SCORING));
}

static void
split_item(const IrtSetup *setup, const IrtRule *rule, IrtItemSetup *item)
{
	const IrtMargins *margins = setup->margins;

	if (!item->free_by_group)
	{
		item->free_by_group = item->split = true;
		item->apart = IRT_NEW(setup->host, bool, margins->n_groups);
	}
	if (item->split && rule->kind == IRT_RULE_FREE && covers_categories(rule, item) &&
		!irt_rule_lists(rule, IRT_RULE_CATEGORIES))
		for (int g = 0; g < margins->n_groups; g++)
			item->apart[g] |= irt_rule_covers(rule, IRT_RULE_GROUPS, margins->groups[g]);
}

/* A category has an estimate if it is fixed, or if it was chosen on an item that is held equal. */
static void
find_estimable(const IrtSetup *setup, const IrtRule *rule)
{
	const int n = irt_rule_n_items(setup, rule);
	bool chosen[IRT_MAX_CATEGORIES] = {0};

	for (int place = 0; rule->kind == IRT_RULE_EQUAL && place < n; place++)
	{
		const int i = irt_rule_item(setup, rule, place);

		for (int k = 0; k < setup->items[i].n_categories; k++)
			chosen[k] |= irt_setup_answers(setup, i, &setup->items[i].categories[k]) > 0;
	}
	for (int place = 0; place < n; place++)
	{
		IrtItemSetup *item = &setup->items[irt_rule_item(setup, rule, place)];

		if (item->constant || !covers_categories(rule, item))
			continue;
		if (!item->estimable)
			item->estimable = IRT_NEW(setup->host, bool, item->n_categories);
		for (int k = 0; k < item->n_categories; k++)
			item->estimable[k] |= irt_rule_covers(rule, IRT_RULE_CATEGORIES, item->categories[k]) &&
								  (chosen[k] || (rule->kind == IRT_RULE_FIX && k > 0));
	}
}

void
irt_rules_prepare_items(IrtSetup *setup)
{
	const IrtRules *rules = &setup->options->rules;

	for (const IrtRule *rule = rules->rules; rule && rule < rules->rules + rules->n; rule++)
	{
		const uint32_t factors = irt_rule_factors(setup, rule);
		const bool splits = setup->margins->n_groups > 1 &&
							(rule->kind == IRT_RULE_FREE ||
							 (rule->kind == IRT_RULE_FIX && irt_rule_lists(rule, IRT_RULE_GROUPS)));

		setup->host->poll(setup->host);
		for (int place = 0; splits && place < irt_rule_n_items(setup, rule); place++)
		{
			IrtItemSetup *item = &setup->items[irt_rule_item(setup, rule, place)];

			if (!item->anchor && item->loads & factors)
				split_item(setup, rule, item);
		}
		if (rule->kind != IRT_RULE_FREE)
			find_estimable(setup, rule);
	}
}

void
irt_rules_widen_counts(const IrtSetup *setup, int i, int group, double *counts)
{
	const IrtItemSetup *item = &setup->items[i];

	if (item->split && !item->apart[group])
		irt_setup_count(setup, i, setup->totals, counts);
	for (int k = 0; item->estimable && k < item->n_categories; k++)
		if (counts[k] == 0 && item->estimable[k])
			counts[k] = SOME_ANSWER;
}

void
irt_rules_release_latent(const IrtSetup *setup, IrtModel *model)
{
	const IrtRules *rules = &setup->options->rules;
	IrtTargets targets = {0};

	for (const IrtRule *rule = rules->rules; rule && rule < rules->rules + rules->n; rule++)
		if (irt_rule_is_latent(rule) && rule->kind != IRT_RULE_EQUAL)
		{
			irt_rule_latent_targets(setup, model, 0, rule, &targets);
			for (int t = 0; t < targets.n; t++)
				model->latent_fixed[targets.targets[t].place] = false;
		}
	for (int i = 0; i < irt_latent_size(model); i++)
		model->latent_fixed[i] = model->latent_fixed[irt_latent_mirror(model, i)];
}

void
irt_rules_link(const IrtSetup *setup, int *links)
{
	const IrtModel *model = setup->reduced;
	const IrtRules *rules = &setup->options->rules;
	int fixed = -1;

	for (int e = 0; rules->n > 0 && e < model->n_group_items; e++)
		irt_links_join(links, e, model->first_group_item[model->group_items[e].key]);
	for (const IrtRule *rule = rules->rules; rule && rule < rules->rules + rules->n; rule++)
	{
		int equal = -1, *partner = rule->kind == IRT_RULE_FIX ? &fixed : &equal;

		if (rule->kind == IRT_RULE_FREE ||
			(rule->parameter && irt_rule_role(rule) != IRT_INTERCEPT))
			continue;
		for (int place = 0; place < irt_rule_n_items(setup, rule); place++)
		{
			const int key = irt_key_find(model->keys, model->n_items,
										 setup->margins->items[irt_rule_item(setup, rule, place)]);

			if (key < 0)
				continue;
			*partner = *partner < 0 ? model->first_group_item[key] : *partner;
			irt_links_join(links, model->first_group_item[key], *partner);
		}
	}
}

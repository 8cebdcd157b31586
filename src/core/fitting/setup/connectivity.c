/* Refuses designs that do not put every form and group on one scale. */
#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/setup/design.h"
#include "core/fitting/setup/rules.h"
#include "core/model/flags.h"

#define PARTS_SHOWN 4
#define NAMES_SHOWN 3

/* A part with this share of the answers is a form of its own, however thin its items are. */
#define STRAGGLERS_SHARE 0.1

bool
irt_setup_group_took(const IrtSetup *setup, int group, int e)
{
	const IrtMargins *margins = setup->margins;
	const IrtGroupItem *group_item = &setup->reduced->group_items[e];

	if (group_item->group != IRT_ALL_GROUPS || margins->n_groups == 1)
		return group_item->group == group || margins->n_groups == 1;

	const int *cells = margins->first_cell + irt_setup_item_of(setup, e);

	return irt_sum(irt_margins_counts(margins, group) + cells[0], (size_t) (cells[1] - cells[0])) >
		   0;
}

static bool
is_anchor(const IrtSetup *setup, int e)
{
	return setup->options->fixed && setup->items[irt_setup_item_of(setup, e)].anchor;
}

/* Adds a name to a list that ends in "..." once it is long. */
static const char *
append_name(IrtHost *host, const char *list, int *n_listed, IrtKey name)
{
	if (++*n_listed > NAMES_SHOWN)
		return *n_listed == NAMES_SHOWN + 1 ? irt_format(host, "%s, ...", list) : list;
	return irt_format(host, "%s%s%s", list, *n_listed > 1 ? ", " : "", irt_key_text(host, name));
}

static const char *
describe_part(const IrtSetup *setup, int *links, int root)
{
	const IrtModel *model = setup->reduced;
	const char *items = "", *groups = "";
	int n_items = 0, n_groups = 0;

	for (int e = 0, last_key = -1; e < model->n_group_items; e++)
		if (irt_links_root(links, e) == root && model->group_items[e].key != last_key)
			items = append_name(setup->host, items, &n_items,
								model->keys[last_key = model->group_items[e].key]);
	for (int g = 0; model->grouped && g < model->n_groups && n_groups <= NAMES_SHOWN; g++)
		for (int e = 0; e < model->n_group_items; e++)
			if (irt_links_root(links, e) == root && irt_setup_group_took(setup, g, e))
			{
				groups = append_name(setup->host, groups, &n_groups, model->groups[g]);
				break;
			}
	return irt_format(setup->host, "{%s}%s%s", items, n_groups > 0 ? " in group " : "", groups);
}

static bool
refuse_parts(const IrtSetup *setup, int *links, int n_parts)
{
	const char *list = "";

	for (int e = 0, shown = 0; e < setup->reduced->n_group_items && shown < PARTS_SHOWN; e++)
		if (links[e] == e)
			list = irt_format(setup->host, "%s%s%s", list, shown++ ? "; " : "",
							  describe_part(setup, links, e));
	return IRT_FAIL(
		setup->host, IRT_BAD_DATA,
		"Link them through common items or persons, or fit them apart. If their persons "
		"were drawn at random from one population, pass equivalent_groups => true.",
		"the items fall into %d parts that no person or common item links: %s%s", n_parts, list,
		n_parts > PARTS_SHOWN ? "; ..." : "");
}

/* Gives a group the reference's distribution on one factor, where that is known. */
static void
equate(IrtModel *model, int group, int factor)
{
	const int size = irt_group_size(model), n = model->n_factors;
	const int places[] = {factor, n + factor * (n + 1)};

	for (int i = 0; i < 2; i++)
		if (model->latent_fixed[model->reference_group * size + places[i]])
		{
			model->latent_fixed[group * size + places[i]] = true;
			model->latent[group * size + places[i]] =
				model->latent[model->reference_group * size + places[i]];
		}
}

/* Each factor's scale must reach each group, through items that it shares with other groups. */
static bool
link_groups(IrtSetup *setup, int factor, int *forest)
{
	IrtModel *model = setup->reduced;
	const int n_groups = model->n_groups, scale = n_groups; /* a node for the known scale */
	const bool anchored =
		!model->latent_fixed[model->reference_group * irt_group_size(model) + factor];

	irt_links_clear(forest, n_groups + 1);
	if (!anchored)
		irt_links_join(forest, scale, model->reference_group);
	for (int e = 0; e < model->n_group_items; e++)
	{
		int partner = is_anchor(setup, e) ? scale : -1;

		setup->host->poll(setup->host);
		for (int g = 0; irt_group_item_loads(&model->group_items[e], factor) && g < n_groups; g++)
			if (irt_setup_group_took(setup, g, e))
				irt_links_join(forest, g, partner = partner < 0 ? g : partner);
	}
	for (int g = 0; g < n_groups; g++)
	{
		if (!irt_links_join(forest, g, scale))
			continue;
		if (!setup->options->equivalent_groups || anchored)
			return IRT_FAIL(setup->host, IRT_BAD_DATA,
							setup->options->free_items.n > 0
								? "Each group needs common items that are not in free_items."
								: "Each group needs items in common with another, on every factor. "
								  "Fit such a group apart, or join it to another.",
							"no common item links group \"%s\" to the %s on factor \"%s\"",
							irt_key_text(setup->host, model->groups[g]),
							anchored ? "fixed items" : "reference group",
							irt_key_text(setup->host, model->factors[factor]));
		equate(model, g, factor);
	}
	return true;
}

/*
 * A sparse bank has stragglers: a person who met only items that nobody else did. Their items rest
 * on the bank's prior, so a part of thin pooled items with few of the answers needs no link.
 */
static void
join_stragglers(const IrtSetup *setup, int *links)
{
	const IrtModel *model = setup->reduced;
	double *answers = IRT_NEW(setup->host, double, model->n_group_items), total = 0;
	bool *measured = IRT_NEW(setup->host, bool, model->n_group_items);
	int largest = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		const int root = irt_links_root(links, e);

		total += model->group_items[e].n;
		answers[root] += model->group_items[e].n;
		measured[root] |= !setup->pooled[e] || model->group_items[e].n >= IRT_FEW_ANSWERS;
		largest = answers[root] > answers[largest] ? root : largest;
	}
	for (int e = 0; e < model->n_group_items; e++)
		if (answers[e] > 0 && !measured[e] && answers[e] < STRAGGLERS_SHARE * total)
			irt_links_join(links, e, largest);
}

bool
irt_setup_link(IrtSetup *setup, int *links)
{
	const IrtModel *model = setup->reduced;
	int n_parts = 0;

	/* Fixed items are on one scale already. */
	for (int e = 0, anchor = -1; e < model->n_group_items; e++)
		if (is_anchor(setup, e))
			irt_links_join(links, e, anchor = anchor < 0 ? e : anchor);
	irt_rules_link(setup, links);
	join_stragglers(setup, links);
	if (!irt_design_link(setup, links))
		return false;
	for (int e = 0; e < model->n_group_items; e++)
		n_parts += links[e] == e;
	if (n_parts > 1 && !setup->options->equivalent_groups)
		return refuse_parts(setup, links, n_parts);

	/* A design that links all parts has linked the groups that took them. */
	if (setup->design && setup->design->links_parts && model->n_factors == 1)
		return true;

	int *forest = IRT_NEW_RAW(setup->host, int, model->n_groups + 1);

	/* Rules have had their groups checked with all else that identifies them. */
	for (int f = 0; model->n_groups > 1 && setup->options->rules.n == 0 && f < model->n_factors;
		 f++)
		if (!link_groups(setup, f, forest))
			return false;
	return true;
}

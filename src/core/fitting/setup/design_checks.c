/*
 * Refuses a design whose effects the data cannot tell apart. Setting every item's difficulty to 0
 * must leave no variable unsolved; one that is left can move without changing any item.
 */
#include <math.h>

#include "core/fitting/setup/design.h"

#define NAMES_SHOWN 3
#define PARTS_SHOWN 4

/* A weight below this in a solution is rounding. */
#define NEGLIGIBLE_WEIGHT 1e-7

IrtEquations *
irt_design_equations(const IrtSetup *setup, int n_more, bool more_first)
{
	const IrtDesignSetup *state = setup->design;
	uint8_t *priorities = IRT_NEW_RAW(setup->host, uint8_t, state->n_variables + n_more);

	priorities[IRT_DESIGN_CONSTANT] = 2;
	for (int t = 0; t < state->design.n_terms; t++)
	{
		const IrtDesignTerm *term = &state->design.terms[t];

		memset(priorities + state->codings[t].first,
			   term->is_facet ? 3 + (int) log2(1 + term->n_effects) : 1, (size_t) term->n_effects);
	}
	memset(priorities + state->n_variables, more_first ? UINT8_MAX : 0, (size_t) n_more);
	return irt_equations_new(setup->host, state->n_variables + n_more, priorities);
}

void
irt_form_add_difficulty(IrtEquations *equations, const IrtDesignSetup *state, int item,
						double weight)
{
	int variables[IRT_MAX_DESIGN_TERMS + 1];
	double weights[IRT_MAX_DESIGN_TERMS + 1];
	const IrtMapRow row = irt_design_row(state, item, variables, weights);

	irt_form_add_row(equations, &row, weight);
}

static IrtMapRow
solution(IrtEquations *equations, int variable)
{
	irt_form_add_variable(equations, variable, 1);
	return irt_form_take(equations);
}

/* The first of a term's effects that is not determined, or -1. */
static int
first_open(const IrtDesignSetup *state, IrtEquations *equations, int t)
{
	for (int level = 0; level < state->design.terms[t].n_effects; level++)
	{
		if (level == state->codings[t].reference)
			continue;

		const IrtMapRow row = solution(equations, state->codings[t].first + level);

		for (int i = 0; i < row.n; i++)
			if (fabs(row.weight[i]) > NEGLIGIBLE_WEIGHT)
				return level;
	}
	return -1;
}

bool
irt_design_check_rank(const IrtSetup *setup)
{
	IrtHost *host = setup->host;
	const IrtDesignSetup *state = setup->design;
	const IrtMark mark = irt_mark(host);
	IrtEquations *equations = irt_design_equations(setup, 0, false);
	const char *names = "";
	int n_named = 0;

	for (int i = 0; i < setup->margins->n_items; i++)
	{
		irt_form_add_difficulty(equations, state, state->places[i], 1);
		irt_form_set_to_zero(equations, IRT_NO_LABEL);
	}
	for (int t = 0; t < state->design.n_terms; t++)
		if (first_open(state, equations, t) >= 0 && n_named++ <= 2 * NAMES_SHOWN)
			names = irt_format(host, "%s%s\"%s\"", names, n_named > 1 ? ", " : "",
							   irt_key_text(host, state->design.terms[t].name));
	if (n_named == 1)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Leave it out: the model has a constant already.",
						"%s in item_design does not vary over the items of the data", names);
	if (n_named > 1)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"Leave one out. Of a facet that is nested in another, such as criteria "
						"within tasks, keep the finer one.",
						"%s%s in item_design are collinear over the items of the data", names,
						n_named > 2 * NAMES_SHOWN + 1 ? ", ..." : "");
	irt_release(host, mark);
	return true;
}

/* Two levels are linked if their difference is determined. The reference is at 0. */
static bool
are_linked(IrtEquations *equations, const IrtTermCoding *coding, int a, int b)
{
	irt_form_add_variable(equations, coding->first + a, a != coding->reference);
	irt_form_add_variable(equations, coding->first + b, -(b != coding->reference));
	return irt_form_take(equations).n == 0;
}

static bool
refuse_unlinked(const IrtSetup *setup, IrtEquations *equations, int t)
{
	static const char hint[] =
		"Have some persons rated by levels from both sides. If persons were dealt to them at "
		"random, pass equivalent_groups => true.";
	IrtHost *host = setup->host;
	const IrtDesignTerm *term = &setup->design->design.terms[t];
	const char *names[PARTS_SHOWN], *list = "";
	int firsts[PARTS_SHOWN], sizes[PARTS_SHOWN] = {0}, n_parts = 0;
	bool more = false;

	if (!term->is_facet)
		return IRT_FAIL(host, IRT_BAD_DATA,
						"If persons were given their items at random, pass equivalent_groups => "
						"true.",
						"no person links the items that differ in predictor \"%s\"",
						irt_key_text(host, term->name));
	for (int level = 0; level < term->n_effects; level++)
	{
		const char *name = irt_key_text(host, term->levels[level]);
		int p = 0;

		while (p < n_parts && !are_linked(equations, &setup->design->codings[t], firsts[p], level))
			p++;
		more |= p == PARTS_SHOWN;
		if (p == PARTS_SHOWN || sizes[p]++ > NAMES_SHOWN)
			continue;
		names[p] = p == n_parts ? name
								: irt_format(host, "%s, %s", names[p],
											 sizes[p] > NAMES_SHOWN ? "..." : name);
		firsts[p] = level;
		n_parts += p == n_parts;
	}
	for (int p = 0; p < n_parts; p++)
		list = irt_format(host, "%s%s{%s}", list, p > 0 ? "; " : "", names[p]);
	return IRT_FAIL(host, IRT_BAD_DATA, hint,
					"the levels of \"%s\" fall into parts that no person links: %s%s",
					irt_key_text(host, term->name), list, more ? "; ..." : "");
}

/* The persons of each part may have a mean of their own, and the effects must not follow it. */
bool
irt_design_link(const IrtSetup *setup, int *links)
{
	IrtDesignSetup *state = setup->design;
	const int n = setup->reduced->n_group_items;
	int n_parts = 0, open = -1;

	for (int e = 0; e < n; e++)
		n_parts += links[e] == e;
	if (!state || n_parts == 1)
		return true;

	IrtEquations *equations = irt_design_equations(setup, n, true);

	for (int e = 0; e < n; e++)
	{
		irt_form_add_difficulty(equations, state, state->places[irt_setup_item_of(setup, e)], 1);
		irt_form_add_variable(equations, state->n_variables + irt_links_root(links, e), 1);
		irt_form_set_to_zero(equations, IRT_NO_LABEL);
	}
	for (int t = 0; t < state->design.n_terms; t++)
		if (first_open(state, equations, t) >= 0 &&
			(open < 0 || state->design.terms[t].n_effects > state->design.terms[open].n_effects))
			open = t;
	if (open >= 0)
		return setup->options->equivalent_groups || refuse_unlinked(setup, equations, open);
	for (int e = 1; e < n; e++)
		irt_links_join(links, e, 0);
	state->links_parts = true;
	return true;
}

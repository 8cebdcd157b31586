/* What holds for an item of any family: its names, abilities, checks and start. */
#include <math.h>
#include <strings.h>

#include "core/items/kernel.h"

const IrtFamily *
irt_family_named(IrtHost *host, const char *name)
{
	const char *choices = irt_family_at(0)->name;

	for (int i = 0; irt_family_at(i); i++)
		if (strcasecmp(name, irt_family_at(i)->name) == 0)
			return irt_family_at(i);
	for (int i = 1; irt_family_at(i); i++)
		choices = irt_format(host, "%s, %s", choices, irt_family_at(i)->name);
	irt_set_error(host, IRT_BAD_ARGUMENT, irt_format(host, "The models are %s.", choices),
				  "there is no model \"%s\"", name);
	return NULL;
}

const char *
irt_link_name(IrtLink link)
{
	return link == IRT_LOGIT ? "logit" : "probit";
}

bool
irt_link_named(IrtHost *host, const char *name, IrtLink *link)
{
	*link = strcasecmp(name, irt_link_name(IRT_PROBIT)) == 0 ? IRT_PROBIT : IRT_LOGIT;
	return strcasecmp(name, irt_link_name(*link)) == 0 ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT, "The links are logit and probit.",
					"there is no link \"%s\"", name);
}

const char *
irt_role_name(IrtRole role)
{
	static const char *const names[IRT_N_ROLES] = {"slope", "intercept", "guessing",
												   "upper", "scoring",   "spacing"};

	return names[role];
}

bool
irt_family_takes_link(const IrtFamily *family, IrtLink link)
{
	return link == IRT_LOGIT || family->kernel->has_link;
}

int
irt_family_most_categories(const IrtFamily *family)
{
	return family->kernel->binary ? 2 : IRT_MAX_CATEGORIES;
}

bool
irt_family_is_ordered(const IrtFamily *family)
{
	return !family->kernel->unordered;
}

bool
irt_family_is_monotone(const IrtFamily *family)
{
	return family->kernel->monotone;
}

bool
irt_family_is_loglinear(const IrtFamily *family)
{
	return family->kernel->loglinear;
}

bool
irt_family_is_concave(const IrtFamily *family)
{
	return family->kernel->concave;
}

bool
irt_families_comparable(const IrtFamily *a, const IrtFamily *b)
{
	return a->kernel->evaluate == b->kernel->evaluate && a->kernel->scoring == b->kernel->scoring;
}

bool
irt_item_same_categories(const IrtItem *a, const IrtItem *b)
{
	bool same = a->n_categories == b->n_categories;

	for (int k = 0; same && k < a->n_categories; k++)
		same = irt_key_equal(a->categories[k], b->categories[k]);
	return same;
}

static const IrtKernel *
kernel_on(const IrtItem *item, int n_seen)
{
	const IrtKernel *kernel = item->family->kernel;

	return n_seen == 2 && kernel->dichotomous ? kernel->dichotomous : kernel;
}

bool
irt_item_nests(const IrtItem *inner, const IrtItem *outer, int n_seen)
{
	const IrtKernel *wanted = kernel_on(inner, n_seen), *kernel = kernel_on(outer, n_seen);

	/* Steps mean the same only between the same categories. */
	if (kernel->adjacent && !irt_item_same_categories(inner, outer))
		return false;
	while (kernel && kernel != wanted)
		kernel = kernel->special_case;
	return kernel && inner->link == outer->link;
}

IrtItem
irt_item_copy(IrtHost *host, const IrtItem *item)
{
	IrtItem copy = *item;

	copy.parameters = IRT_COPY(host, double, item->parameters, irt_item_n_parameters(item));
	return copy;
}

static int
parameter_out_of_range(const IrtItem *item)
{
	for (int i = irt_item_n_parameters(item) - 1; i >= 0; i--)
		if (!(fabs(item->parameters[i]) <= IRT_MAX_PARAMETER))
			return i;
	return -1;
}

static const char *
why_inadmissible(const IrtItem *item)
{
	return item->family->kernel->why_inadmissible ? item->family->kernel->why_inadmissible(item)
												  : NULL;
}

bool
irt_item_admissible(const IrtItem *item)
{
	return parameter_out_of_range(item) < 0 && !why_inadmissible(item);
}

static bool
validate_categories(IrtHost *host, const IrtItem *item)
{
	const IrtFamily *family = item->family;

	if (item->n_categories > IRT_MAX_CATEGORIES)
		return IRT_FAIL(host, IRT_TOO_LARGE, "Merge neighbouring categories.",
						"an item has %d categories; the limit is %d", item->n_categories,
						IRT_MAX_CATEGORIES);
	if (item->n_categories < 2 || (family->kernel->binary && item->n_categories != 2))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Give one code for each possible answer.",
						"a %s item takes %s categories, not %d", family->name,
						family->kernel->binary ? "two" : "at least two", item->n_categories);
	if (item->unseen && !memchr(item->unseen, false, (size_t) item->n_categories))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "all the categories of a %s item are unseen",
						family->name);
	for (int k = 0; k < item->n_categories; k++)
	{
		const IrtKey category = item->categories[k];

		if (category.text && !family->kernel->unordered)
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Only nrm items take labels.",
							"the category \"%s\" of a %s item is not an integer",
							irt_key_text(host, category), family->name);
		if (k > 0 && irt_key_compare(item->categories[k - 1], category) >= 0)
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, "List each category once, in ascending order.",
							"the category %s comes after %s", irt_key_text(host, category),
							irt_key_text(host, item->categories[k - 1]));
	}
	return true;
}

bool
irt_item_validate(IrtHost *host, const IrtItem *item)
{
	if (item->n_factors < 1 || item->n_factors > IRT_MAX_FACTORS)
		return IRT_FAIL(host, item->n_factors < 1 ? IRT_BAD_ARGUMENT : IRT_TOO_LARGE,
						"Give one slope for each factor.",
						"an item has %d slopes, but needs from 1 to %d", item->n_factors,
						IRT_MAX_FACTORS);
	if (!irt_family_takes_link(item->family, item->link))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "The probit link is for binary and graded items.",
						"a %s item has no %s link", item->family->name, irt_link_name(item->link));
	if (!validate_categories(host, item))
		return false;

	const int wild = parameter_out_of_range(item);

	if (wild >= 0)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Parameters are finite, and at most 1e6 in size.",
						"the %s of a %s item is %g", irt_role_name(irt_item_role(item, wild)),
						item->family->name, item->parameters[wild]);
	if (why_inadmissible(item))
	{
		const char *values = irt_format(host, "%g", item->parameters[0]);

		for (int i = 1; i < irt_item_n_parameters(item); i++)
			values = irt_format(host, "%s, %g", values, item->parameters[i]);
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Check the order of the arguments.",
						"%s (a %s item with slope-intercept parameters %s)", why_inadmissible(item),
						item->family->name, values);
	}
	return true;
}

double
irt_item_typical_slope(const IrtItem *item)
{
	return (item->link == IRT_PROBIT ? 0.7 : 1.2) /
		   (item->family->kernel->adjacent && !irt_family_has_one_intercept(item->family)
				? sqrt(item->n_categories - 1)
				: 1);
}

void
irt_item_start(IrtItem *item, const double *counts, double eta_variance)
{
	item->family->kernel->start(item, counts, eta_variance);
}

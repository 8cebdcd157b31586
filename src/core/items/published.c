/* An item's parameters from the forms in which they are published. */
#include "core/items/published.h"

#include <math.h>

#include "core/base/sort.h"
#include "core/items/kernel.h"

void
irt_item_apply_scaling(IrtItem *item, double scaling)
{
	for (int i = 0; i < irt_item_n_parameters(item); i++)
		if (irt_item_role(item, i) == IRT_SLOPE || irt_item_role(item, i) == IRT_INTERCEPT)
			item->parameters[i] *= scaling;
}

void
irt_item_set_difficulties(IrtItem *item, double location, const double *offsets)
{
	double below = 0;

	for (int i = item->n_factors, n = 0; i < irt_item_n_parameters(item); i++)
		if (irt_item_role(item, i) == IRT_INTERCEPT)
		{
			const double step = 0 - item->parameters[0] * (location + offsets[n++]);

			below = item->parameters[i] =
				item->family->kernel->adjacent ? below + step : step * irt_item_shift_rate(item, i);
		}
}

void
irt_item_set_nominal(IrtHost *host, IrtItem *item, IrtNominalCategory *categories, double scaling)
{
	IrtKey *codes = IRT_NEW_RAW(host, IrtKey, item->n_categories);

	qsort(categories, (size_t) item->n_categories, sizeof *categories, irt_by_first_key);
	codes[0] = categories[0].code;
	for (int k = 1; k < item->n_categories; k++)
	{
		codes[k] = categories[k].code;
		item->parameters[irt_item_find(item, IRT_INTERCEPT, k)] =
			scaling * (categories[k].intercept - categories[0].intercept);
		item->parameters[irt_item_find(item, IRT_SCORING, k)] =
			scaling * (categories[k].slope - categories[0].slope);
	}
	item->categories = codes;
}

typedef enum SlopeRule
{
	SLOPE_NEEDED,
	SLOPE_OPTIONAL,
	SLOPE_ON_THETA, /* optional, and it does not multiply b or the steps */
	SLOPE_NONE
} SlopeRule;

typedef struct Convention
{
	double scaling;
	double sign; /* a step's difficulty is b + sign * its offset */
	SlopeRule slope;
	bool placeholder; /* the list starts with a 0 for the lowest category */
} Convention;

/* Muraki (1992) subtracts the offsets, and Andrich (1978) adds them. Surveys use 1.7 exactly. */
#define CONVENTIONS(ROW)                                                                           \
	ROW("naep", 1.7, -1, SLOPE_NEEDED)                                                             \
	ROW("timss", 1.7, -1, SLOPE_NEEDED)                                                            \
	ROW("flexmirt", 1, -1, SLOPE_NEEDED, .placeholder = true)                                      \
	ROW("conquest", 1, 1, SLOPE_ON_THETA)                                                          \
	ROW("tam", 1, 1, SLOPE_OPTIONAL)                                                               \
	ROW("winsteps", 1, 1, SLOPE_NONE, .placeholder = true)

#define NAME(name, ...) name,
#define RULES(name, ...) {__VA_ARGS__},

const char *const irt_convention_names[] = {CONVENTIONS(NAME) NULL};
static const Convention conventions[] = {CONVENTIONS(RULES)};

/* Offsets add up to 0, but each may be rounded to two decimals. */
#define ROUNDING 0.011

/* The steps' difficulties less b, and how many there are: 0 for an item without steps. */
static bool
read_offsets(IrtHost *host, const IrtPublished *published, double *offsets, int *n)
{
	const Convention *rules = &conventions[published->convention];
	const char *name = irt_convention_names[published->convention];
	const double *steps = published->steps;
	int end = published->n_steps;
	double sum = 0;

	while (end > 0 && isnan(steps[end - 1]))
		end--;
	if (rules->placeholder && end > 0 && fabs(steps[0]) > 0)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Give a step for every category, as it is printed.",
						"in %s the first step is 0, but here it is %g", name, steps[0]);
	*n = 0;
	for (int k = rules->placeholder; k < end; k++)
	{
		if (isnan(steps[k]))
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Only the last steps may be NULL.",
							"step %d is NULL", k + 1);
		sum += steps[k];
		offsets[(*n)++] = rules->sign * steps[k];
	}
	return fabs(sum) <= ROUNDING * *n ||
		   IRT_FAIL(
			   host, IRT_BAD_ARGUMENT,
			   "Give the last one too. Steps that are difficulties themselves go into irt_gpcm.",
			   "in %s an item's steps add up to 0, but these add up to %g", name, sum);
}

bool
irt_item_as_published(IrtHost *host, const IrtPublished *published, IrtItem *item)
{
	const Convention *rules = &conventions[published->convention];
	const char *name = irt_convention_names[published->convention];
	const bool sloped = !isnan(published->a), guessed = fabs(published->c) > 0;
	const double slope = rules->scaling * (sloped ? published->a : 1);
	double *offsets = IRT_NEW(host, double, published->n_steps + 1);
	int n;

	if (!read_offsets(host, published, offsets, &n))
		return false;
	if (rules->slope == SLOPE_NONE && (guessed || (sloped && published->a != 1)))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"Pass NULL. The discrimination and asymptotes that it prints describe an "
						"item's misfit, and are no part of its model.",
						"a %s item cannot have %s of %g", name, guessed ? "a c" : "an a",
						guessed ? published->c : published->a);
	if (!sloped && (rules->slope == SLOPE_NEEDED || guessed))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "this %s item needs its slope a", name);
	if (published->c < 0 || published->c >= 1)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "flexMIRT prints it as g, and the intercept as c.",
						"c is the chance of guessing right, and cannot be %g", published->c);
	if (guessed && n > 1)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "an item with steps cannot have a c of %g",
						published->c);
	*item = (IrtItem){.family = irt_family_named(host, n > 1     ? (sloped ? "gpcm" : "pcm")
													   : guessed ? "3pl"
													   : sloped  ? "2pl"
																 : "rasch"),
					  .n_factors = 1,
					  .n_categories = IRT_MAX(n, 1) + 1};
	item->parameters = IRT_NEW(host, double, irt_item_n_parameters(item));
	item->parameters[0] = rules->slope == SLOPE_ON_THETA ? 1 : slope;
	if (guessed)
		item->parameters[irt_item_find(item, IRT_GUESSING, -1)] = published->c;
	irt_item_set_difficulties(item, published->b, offsets);
	item->parameters[0] = slope;
	return true;
}

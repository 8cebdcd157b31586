/* What follows from a kernel's layout and scoring: roles, changes of scale, and steepness. */
#include <math.h>

#include "core/items/link.h"

/* With all its log odds past this, a logistic item is within 1e-13 of its limits. */
#define TRANSITION_LOGITS 30.0

static int
place_of(const IrtRoles *roles, IrtRole role)
{
	for (int i = 0; i < roles->n; i++)
		if (roles->roles[i] == role)
			return i;
	return -1;
}

bool
irt_family_has(const IrtFamily *family, IrtRole role)
{
	return role == IRT_SLOPE || place_of(&family->kernel->by_category, role) >= 0 ||
		   place_of(&family->kernel->by_item, role) >= 0;
}

bool
irt_family_has_one_intercept(const IrtFamily *family)
{
	return place_of(&family->kernel->by_item, IRT_INTERCEPT) >= 0;
}

const char *
irt_why_uneven(const IrtItem *item)
{
	const IrtKey *codes = item->categories;

	for (int k = 2; k < item->n_categories; k++)
		if (irt_key_distance(codes[k - 1], codes[k]) != irt_key_distance(codes[0], codes[1]))
			return "the categories must be evenly spaced";
	return NULL;
}

int
irt_item_n_shape(const IrtItem *item)
{
	const IrtKernel *kernel = item->family->kernel;

	return kernel->by_category.n * (item->n_categories - 1) + kernel->by_item.n;
}

IrtParameterKind
irt_item_parameter(const IrtItem *item, int parameter)
{
	const IrtKernel *kernel = item->family->kernel;
	const int top = item->n_categories - 1;
	int place = parameter - item->n_factors;

	if (place < 0)
		return (IrtParameterKind){IRT_SLOPE, -1};
	for (int run = 0; run < kernel->by_category.n; run++, place -= top)
		if (place < top)
			return (IrtParameterKind){kernel->by_category.roles[run], place + 1};
	return (IrtParameterKind){kernel->by_item.roles[place], -1};
}

int
irt_item_find(const IrtItem *item, IrtRole role, int category)
{
	const IrtKernel *kernel = item->family->kernel;
	const int top = item->n_categories - 1, run = place_of(&kernel->by_category, role);

	if (run >= 0)
		return category >= 1 && category <= top ? item->n_factors + run * top + category - 1 : -1;

	const int place = place_of(&kernel->by_item, role);

	return place < 0 ? -1 : item->n_factors + kernel->by_category.n * top + place;
}

double
irt_unit_scoring(const IrtItem *item, int category)
{
	return 1;
}

double
irt_rank_scoring(const IrtItem *item, int category)
{
	return category;
}

double
irt_item_scoring(const IrtItem *item, int category)
{
	return category > 0 ? item->family->kernel->scoring(item, category) : 0;
}

double
irt_item_step_offset(const IrtItem *item, int category)
{
	const IrtKernel *kernel = item->family->kernel;

	return kernel->step_offset ? kernel->step_offset(item, category) : NAN;
}

double
irt_item_shift_rate(const IrtItem *item, int parameter)
{
	const IrtParameterKind kind = irt_item_parameter(item, parameter);

	if (kind.role != IRT_INTERCEPT)
		return 0;
	return kind.category < 0 ? 1 : irt_item_scoring(item, kind.category);
}

void
irt_item_shift(IrtItem *item, double eta_shift)
{
	for (int i = item->n_factors, n = irt_item_n_parameters(item); i < n; i++)
		item->parameters[i] += irt_item_shift_rate(item, i) * eta_shift;
}

void
irt_item_transform(IrtItem *item, const double *matrix, const double *shift)
{
	const int n = item->n_factors;
	double slopes[IRT_MAX_FACTORS] = {0};

	irt_item_shift(item, irt_item_eta(item, shift));
	for (int f = 0; f < n; f++)
		for (int g = 0; g < n; g++)
			slopes[g] += item->parameters[f] * matrix[f * n + g];
	memcpy(item->parameters, slopes, n * sizeof(double));
}

double
irt_item_total_steepness(const IrtItem *item)
{
	double lowest = 0, highest = 0;

	for (int k = 1; k < item->n_categories; k++)
	{
		const double scoring = irt_item_scoring(item, k);

		lowest = IRT_MIN(lowest, scoring);
		highest = IRT_MAX(highest, scoring);
	}
	return (highest - lowest) * irt_link_steepness(item->link);
}

double
irt_item_steepness(const IrtItem *item)
{
	return item->family->kernel->adjacent ? 1 : irt_item_total_steepness(item);
}

double
irt_item_step_steepness(const IrtItem *item)
{
	const IrtKernel *kernel = item->family->kernel;

	return kernel->step_steepness ? kernel->step_steepness(item) : irt_item_total_steepness(item);
}

/* The offset of a category's log odds against the lowest. */
static double
offset(const IrtItem *item, int category)
{
	if (category == 0)
		return 0;

	const double intercept = item->parameters[irt_item_find(item, IRT_INTERCEPT, category)];

	return place_of(&item->family->kernel->by_category, IRT_INTERCEPT) >= 0
			   ? intercept
			   : intercept * irt_item_scoring(item, category);
}

IrtLogOdds
irt_item_log_odds(const IrtItem *item, int lower, int upper)
{
	const IrtKernel *kernel = item->family->kernel;

	return (IrtLogOdds){irt_item_scoring(item, upper) - irt_item_scoring(item, lower),
						offset(item, upper) - offset(item, lower),
						TRANSITION_LOGITS + (kernel->tail_logits ? kernel->tail_logits(item) : 0)};
}

double
irt_item_logits_from(const IrtItem *item, int parameter, double eta)
{
	const double rate = irt_item_shift_rate(item, parameter);

	return fabs(item->parameters[parameter] + rate * eta) *
		   (item->family->kernel->adjacent ? 1 / rate : irt_link_steepness(item->link));
}

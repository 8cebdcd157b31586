#include "core/linking/one_scale.h"

#include <math.h>

#include "core/curves/curves.h"
#include "core/linking/linking.h"

/* Two scales differ if the median drift is above this, and linking would at least halve it. */
#define UNLINKED_DRIFT 0.03

/*
 * Noisy items hide a gap from that rule. So they also differ if linking moves theta by this many
 * SDs, and n times the log of what it divides the n drifts' sum by is above the limit. That is a
 * likelihood ratio at about 1%, for drifts with Laplace's distribution.
 */
#define UNLINKED_GAP 0.15
#define CHANCE_GAIN 3.0

/* A method of linking that moves theta by fewer SDs than this has been applied already. */
#define LINKED_GAP 0.02

/* No line undoes a rotation of several factors, so there a median drift above this is enough. */
#define ROTATED_DRIFT 0.1

/* Fewer common items may just have been recalibrated. */
#define FEWEST_TO_JUDGE 4

#define OVERRIDE "If it is linked already, pass check_scale => false."

/* A model of one factor, which is to hold the common items as they act along this one. */
static IrtModel *
empty_view(IrtHost *host, const IrtModel *model, int factor)
{
	const IrtTrait population = irt_trait_population(model, model->reference_group, factor);
	IrtModel *view = irt_model_new(host, model->n_items, model->n_items, 1, 1, 0);

	view->n_items = view->n_group_items = 0;
	*irt_latent_mean(view, 0) = population.mean;
	*irt_latent_covariance(view, 0) = population.sd * population.sd;
	return view;
}

static void
add_item(IrtModel *view, IrtKey key, IrtItem item)
{
	const int i = view->n_items;

	view->keys[i] = key;
	view->first_group_item[i] = i;
	view->group_items[i] = (IrtGroupItem){i, IRT_ALL_GROUPS, item};
	view->first_group_item[i + 1] = view->n_items = view->n_group_items = i + 1;
}

/* The item as the reference group takes it, or else as the first group that took it does. */
static const IrtItem *
typical_item(const IrtModel *model, int item)
{
	const int e = irt_model_group_item(model, item, model->reference_group);

	return &model->group_items[e >= 0 ? e : model->first_group_item[item]].item;
}

/* The root mean square of how far a linking moves the population, in its SDs. */
static double
gap_of(const IrtAnchors *anchors, IrtLinking linking)
{
	const IrtTrait *trait = &anchors->population;

	return hypot(((linking.slope - 1) * trait->mean + linking.intercept) / trait->sd,
				 linking.slope - 1);
}

static double
total_drift(const IrtAnchors *anchors)
{
	double sum = 0;

	for (int i = 0; i < anchors->n; i++)
		sum += anchors->list[i].drift;
	return sum;
}

/* The methods disagree by chance, so the user's may not be the one that judges here. */
static bool
is_linked_already(IrtHost *host, const IrtAnchors *anchors)
{
	IrtLinking linking;

	for (int method = 0; irt_link_method_names[method]; method++)
		if (irt_link_estimate(host, anchors, method, &linking) &&
			gap_of(anchors, linking) < LINKED_GAP)
			return true;
	return false;
}

static bool
require_factor(IrtHost *host, const IrtModel *base, const IrtModel *fresh, int factor)
{
	const double *direction = irt_factor_direction(host, base, factor);
	const char *where = base->n_factors > 1 ? irt_format(host, " of factor \"%s\"",
														 irt_key_text(host, base->factors[factor]))
											: "";
	IrtModel *before = empty_view(host, base, factor), *now = empty_view(host, fresh, factor);
	IrtAnchors anchors;
	IrtLinking linking;
	int n_common = 0;

	for (int i = 0; i < base->n_items; i++)
	{
		const int j = irt_key_find(fresh->keys, fresh->n_items, base->keys[i]);
		const IrtItem *a = typical_item(base, i), *b = j < 0 ? NULL : typical_item(fresh, j);

		if (!b || (a->parameters[factor] == 0 && b->parameters[factor] == 0))
			continue;
		n_common++;
		if (!irt_item_same_categories(a, b))
			continue;
		add_item(before, base->keys[i], irt_item_along(host, a, direction));
		add_item(now, base->keys[i], irt_item_along(host, b, direction));
	}
	if (n_common < FEWEST_TO_JUDGE)
		return true;
	if (before->n_items < FEWEST_TO_JUDGE - 1)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"Fit the new model with the same categories. " OVERRIDE,
						"the scales cannot be compared: %d of the %d common items%s have other "
						"categories in the new model",
						n_common - before->n_items, n_common, where);
	if (!irt_anchors_find(host, before, now, NULL, 0, true, &anchors))
		return false;
	irt_anchors_measure(host, &anchors, (IrtLinking){1, 0});

	const double as_given = irt_median_drift(host, &anchors), total = total_drift(&anchors);

	if (as_given <= UNLINKED_DRIFT || (base->n_factors == 1 && is_linked_already(host, &anchors)))
		return true;

	const bool linked = irt_link_robustly(host, &anchors, &linking);
	const char *hint = base->n_factors > 1
						   ? "Fit the new model with fixed => base. " OVERRIDE
						   : "Pass the new model through irt_link and irt_rescale first. " OVERRIDE;

	if (linked && (as_given > 2 * irt_median_drift(host, &anchors) ||
				   (gap_of(&anchors, linking) > UNLINKED_GAP &&
					anchors.n * log(total / total_drift(&anchors)) > CHANCE_GAIN)))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, hint,
						"the two models are not on one scale: their %d common items%s give a slope "
						"of %.2f and an intercept of %.2f",
						anchors.n, where, linking.slope, linking.intercept);
	return (linked && (base->n_factors == 1 || as_given <= ROTATED_DRIFT)) ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT, hint,
					"the two models are not on one scale: their %d common items%s have a median "
					"drift of %.2f",
					anchors.n, where, as_given);
}

bool
irt_require_one_scale(IrtHost *host, const IrtModel *base, const IrtModel *fresh)
{
	for (int f = 0; f < base->n_factors; f++)
	{
		const IrtMark mark = irt_mark(host);

		if (!require_factor(host, base, fresh, f))
			return false;
		irt_release(host, mark);
	}
	return true;
}

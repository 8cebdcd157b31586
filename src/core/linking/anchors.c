#include "core/linking/anchors.h"

#include <math.h>

#include "core/base/solve.h"
#include "core/base/vector.h"
#include "core/model/along.h"
#include "core/model/placed.h"

#define NODES IRT_LINK_NODES
#define TOLERANCE 1e-9 /* in base SDs */
#define MAX_STEPS 500
#define MAX_HALVINGS 30

/* The group item that all groups use for a key, or NULL. */
static const IrtGroupItem *
shared_item(const IrtModel *model, IrtKey key)
{
	const int item = irt_key_find(model->keys, model->n_items, key);
	const IrtGroupItem *group_item =
		item < 0 ? NULL : &model->group_items[model->first_group_item[item]];

	return group_item && group_item->group == IRT_ALL_GROUPS ? group_item : NULL;
}

/*
 * An ordered item scores its codes, negated if its slope is, so that reversed items do not cancel
 * the others in a sum. A nominal item scores the ranks of its categories' slopes.
 */
static double
rising_points(const IrtItem *item, int category)
{
	const double sign = item->parameters[0] < 0 ? -1 : 1;
	int rank = 0;

	if (irt_family_is_ordered(item->family))
		return sign * (irt_item_points(item, category) - irt_item_points(item, 0));
	for (int k = 0; k < item->n_categories; k++)
		rank += irt_item_scoring(item, k) < irt_item_scoring(item, category);
	return sign * rank;
}

static bool
add_anchor(IrtHost *host, IrtAnchors *anchors, IrtKey key, const IrtGroupItem *before,
		   const IrtGroupItem *now)
{
	const IrtGroupItem *sides[] = {irt_estimated_in_both(host, before, now),
								   irt_estimated_in_both(host, now, before)};
	const IrtItem *base = &sides[0]->item, *fresh = &sides[1]->item;

	if (!irt_item_same_categories(base, fresh))
		return IRT_FAIL(host, IRT_BAD_DATA,
						"Fit both with the same categories, or leave the item out of anchors.",
						"item \"%s\" has other categories in the new model than in the base model",
						irt_key_text(host, key));

	const size_t n = (size_t) base->n_categories;
	const IrtAnchor anchor = {key,
							  base,
							  fresh,
							  {sides[0], sides[1]},
							  IRT_NEW_RAW(host, double, n *NODES),
							  IRT_NEW_RAW(host, double, n),
							  .weight = 1,
							  .p = NAN};
	double eta[NODES];

	host->poll(host);
	for (int q = 0; q < NODES; q++)
		eta[q] = base->parameters[0] * anchors->thetas[q];
	irt_item_probabilities(base, eta, NODES, anchor.base_p, NODES);
	for (int k = 0; k < base->n_categories; k++)
		anchor.points[k] = rising_points(base, k);
	anchors->unit_slopes &= irt_family_restriction(base->family, IRT_SLOPE) == IRT_UNIT &&
							irt_family_restriction(fresh->family, IRT_SLOPE) == IRT_UNIT;
	anchors->list[anchors->n++] = anchor;
	return true;
}

bool
irt_anchors_find(IrtHost *host, const IrtModel *base, const IrtModel *fresh, const IrtKey *keys,
				 int n_keys, bool normal_weights, IrtAnchors *anchors)
{
	if (!irt_model_require_usable(host, base) || !irt_model_require_usable(host, fresh) ||
		!irt_model_require_one_factor(host, base, "linking") ||
		!irt_model_require_one_factor(host, fresh, "linking"))
		return false;

	IrtKey *wanted = keys ? IRT_COPY(host, IrtKey, keys, n_keys) : base->keys;
	const int n = keys ? irt_keys_sort_unique(wanted, n_keys) : base->n_items;

	*anchors = (IrtAnchors){.models = {base, fresh},
							.wholes = {base, fresh},
							.list = IRT_NEW_RAW(host, IrtAnchor, n),
							.unit_slopes = true,
							.population = irt_trait_population(base, base->reference_group, 0)};
	irt_trait_grid(&anchors->population, IRT_LINK_NODE_STEP, NODES, anchors->thetas,
				   anchors->weights);
	for (int q = 0; !normal_weights && q < NODES; q++)
		anchors->weights[q] = 1.0 / NODES;
	for (int i = 0; i < n; i++)
	{
		const IrtGroupItem *before = shared_item(base, wanted[i]),
						   *now = shared_item(fresh, wanted[i]);

		if (before && now)
		{
			if (!add_anchor(host, anchors, wanted[i], before, now))
				return false;
		}
		else if (keys)
			return irt_model_require_item(host, base, wanted[i], "the base model") &&
				   irt_model_require_item(host, fresh, wanted[i], "the new model") &&
				   IRT_FAIL(host, IRT_BAD_ARGUMENT, "Leave the item out of anchors.",
							"item \"%s\" is constant or differs by group in the %s model",
							irt_key_text(host, wanted[i]), before ? "new" : "base");
	}
	return true;
}

bool
irt_anchors_on_factor(IrtHost *host, const IrtModel *base, const IrtModel *fresh,
					  const IrtKey *factor, const IrtKey *keys, int n_keys, bool normal_weights,
					  IrtAnchors *anchors)
{
	const IrtModel *wholes[] = {base, fresh};
	int factors[2];

	for (int side = 0; side < 2; side++)
	{
		factors[side] = irt_factor_named(host, wholes[side], factor, "linking");
		if (factors[side] < 0 || !irt_require_outer_factor(host, wholes[side], factors[side]))
			return false;
	}
	if (!irt_anchors_find(host, irt_model_along(host, base, factors[0]),
						  irt_model_along(host, fresh, factors[1]), keys, n_keys, normal_weights,
						  anchors))
		return false;
	memcpy(anchors->wholes, wholes, sizeof wholes);
	memcpy(anchors->factors, factors, sizeof factors);
	return true;
}

/*
 * A weighted sum of squared gaps, with the terms of its Gauss-Newton step. The unknowns are those
 * of new theta = stretch * node + shift, in that order.
 */
typedef struct Squares
{
	double value;
	double gradient[2];
	double curvature[3]; /* the lower triangle */
} Squares;

/* One curve's gaps, and their derivatives in the new theta. */
static void
add_squares(Squares *sum, const double *weights, double weight, const double *gap,
			const double *rise)
{
	for (int q = 0; q < NODES; q++)
	{
		const double w = weight * weights[q], z = irt_link_node(q);

		sum->value += w * gap[q] * gap[q];
		sum->gradient[0] += w * gap[q] * rise[q] * z;
		sum->gradient[1] += w * gap[q] * rise[q];
		sum->curvature[0] += w * rise[q] * rise[q] * z * z;
		sum->curvature[1] += w * rise[q] * rise[q] * z;
		sum->curvature[2] += w * rise[q] * rise[q];
	}
}

/* Fills a row of gaps and of rises for each category. */
static void
compare_curves(const IrtAnchor *anchor, double stretch, double shift, double *gap, double *rise)
{
	const double slope = anchor->fresh->parameters[0];
	const size_t n = (size_t) anchor->fresh->n_categories * NODES;
	double eta[NODES];

	for (int q = 0; q < NODES; q++)
		eta[q] = slope * (stretch * irt_link_node(q) + shift);
	irt_item_evaluate(anchor->fresh, eta, NODES,
					  &(IrtItemValues){.stride = NODES, .log_p = gap, .first = rise});
	irt_exp(gap, n);
	for (size_t i = 0; i < n; i++)
	{
		rise[i] *= slope * gap[i];
		gap[i] -= anchor->base_p[i];
	}
}

void
irt_anchor_rises(const IrtAnchors *anchors, const IrtAnchor *anchor, IrtLinking linking,
				 double *rises)
{
	double gap[IRT_MAX_CATEGORIES * NODES];

	compare_curves(anchor, anchors->population.sd / linking.slope,
				   (anchors->population.mean - linking.intercept) / linking.slope, gap, rises);
	for (int i = 0; i < anchor->fresh->n_categories * NODES; i++)
		rises[i] /= linking.slope;
}

static Squares
criterion(IrtHost *host, const IrtAnchors *anchors, bool summed, double stretch, double shift)
{
	double gap[IRT_MAX_CATEGORIES * NODES], rise[IRT_MAX_CATEGORIES * NODES];
	double total_gap[NODES] = {0}, total_rise[NODES] = {0};
	Squares sum = {0};

	for (const IrtAnchor *anchor = anchors->list; anchor < anchors->list + anchors->n; anchor++)
	{
		if (anchor->weight == 0)
			continue;
		host->poll(host);
		compare_curves(anchor, stretch, shift, gap, rise);
		for (size_t k = 0; k < (size_t) anchor->base->n_categories; k++)
			if (summed)
			{
				irt_add_scaled(total_gap, anchor->points[k], gap + k * NODES, NODES);
				irt_add_scaled(total_rise, anchor->points[k], rise + k * NODES, NODES);
			}
			else
				add_squares(&sum, anchors->weights, anchor->weight, gap + k * NODES,
							rise + k * NODES);
	}
	if (summed)
		add_squares(&sum, anchors->weights, 1, total_gap, total_rise);
	return sum;
}

void
irt_anchors_measure(IrtHost *host, IrtAnchors *anchors, IrtLinking linking)
{
	IrtAnchors one = *anchors;

	one.n = 1;
	for (int i = 0; i < anchors->n; i++)
	{
		IrtAnchor anchor = anchors->list[i];

		anchor.weight = 0.5;
		one.list = &anchor;
		anchors->list[i].drift =
			sqrt(criterion(host, &one, false, anchors->population.sd / linking.slope,
						   (anchors->population.mean - linking.intercept) / linking.slope)
					 .value);
	}
}

static void
newton_step(const Squares *at, bool hold_stretch, double *step)
{
	const double *c = at->curvature, *g = at->gradient, determinant = c[0] * c[2] - c[1] * c[1];

	step[0] = hold_stretch ? 0 : (c[1] * g[1] - c[2] * g[0]) / determinant;
	step[1] = -(g[1] + c[1] * step[0]) / c[2];
}

typedef struct Match
{
	IrtHost *host;
	const IrtAnchors *anchors;
	bool summed;
	Squares at; /* the point last tried */
} Match;

static double
closeness(void *context, const double *x)
{
	Match *match = context;

	match->at = criterion(match->host, match->anchors, match->summed, x[0], x[1]);
	return -match->at.value;
}

bool
irt_anchors_match(IrtHost *host, const IrtAnchors *anchors, bool summed, IrtLinking *linking)
{
	double x[] = {anchors->population.sd / linking->slope,
				  (anchors->population.mean - linking->intercept) / linking->slope};
	Match match = {host, anchors, summed, criterion(host, anchors, summed, x[0], x[1])};

	for (int iteration = 0; iteration < MAX_STEPS; iteration++)
	{
		const double from[] = {x[0], x[1]}, better = nextafter(-match.at.value, INFINITY);
		double step[2];

		newton_step(&match.at, anchors->unit_slopes, step);

		const double length = hypot(step[0], step[1]) / fabs(from[0]);

		if (!isfinite(length))
			return false;

		/* No step goes further than half the unit, so the slope keeps its sign. */
		const double share = fmin(1, 0.5 / length), limited[] = {share * step[0], share * step[1]};
		const int tries = (int) fmax(0, fmin(ceil(log2(length / TOLERANCE)), MAX_HALVINGS));

		if (!irt_halve_step(closeness, &match, (IrtStep){2, from, limited, better, 0, tries}, x))
		{
			if (!anchors->unit_slopes)
				linking->slope = anchors->population.sd / from[0];
			linking->intercept = anchors->population.mean - linking->slope * from[1];
			return length < 1e-5;
		}
	}
	return false;
}

#include "core/curves/nesting.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/model/along.h"
#include "core/model/bifactor.h"

#define RADIUS 7.0 /* of z */
#define MOST_NODES 2001

static int
specific_factor(const IrtNesting *nesting, const IrtItem *item)
{
	for (int f = 0; nesting && f < item->n_factors; f++)
		if (f != nesting->factor && item->parameters[f] != 0)
			return f;
	return -1;
}

typedef struct Nodes
{
	int n;
	double *z;
	double *weights;
} Nodes;

/* For no factor, one node at 0. */
static Nodes
nodes_of(IrtHost *host, const IrtNesting *nesting, int f)
{
	const double step = f < 0 ? 0 : nesting->step[f];
	const int n = f < 0 ? 1 : 2 * (int) ceil(RADIUS / step) + 1;
	const Nodes nodes = {n, IRT_NEW_RAW(host, double, n), IRT_NEW_RAW(host, double, n)};
	const IrtTrait standard = irt_trait(0, 1);

	irt_trait_grid(&standard, step, n, nodes.z, nodes.weights);
	return nodes;
}

/* The regression of each factor on the chosen one. Refuses factors in use that stay correlated. */
static bool
regress(IrtHost *host, const IrtForm *form, const bool *used, IrtNesting *nesting)
{
	const IrtModel *model = form->model;
	const int n = model->n_factors, chosen = nesting->factor;
	const double *mean = irt_population(model, form->group), *covariance = mean + n;
	const double *with_chosen = covariance + (size_t) chosen * n;

	for (int f = 0; f < n; f++)
	{
		nesting->rate[f] = with_chosen[f] / with_chosen[chosen];
		nesting->shift[f] = mean[f] - nesting->rate[f] * mean[chosen];
		nesting->sd[f] = sqrt(fmax(covariance[f * n + f] - nesting->rate[f] * with_chosen[f], 0));
		for (int other = 0; used[f] && other < f; other++)
		{
			const double left = covariance[f * n + other] - nesting->rate[f] * with_chosen[other];

			if (used[other] &&
				fabs(left) > IRT_NEGLIGIBLE_CORRELATION * nesting->sd[f] * nesting->sd[other])
				return IRT_FAIL(
					host, IRT_UNSUPPORTED,
					"Take the factor's own items with irt_form, or fit a bifactor model without "
					"covariates.",
					"factors \"%s\" and \"%s\" are correlated beyond what \"%s\" explains",
					irt_key_text(host, model->factors[other]),
					irt_key_text(host, model->factors[f]),
					irt_key_text(host, model->factors[chosen]));
		}
	}
	return true;
}

/* Each z gets the nodes that a form of its items alone would get. */
static bool
set_steps(IrtHost *host, const IrtForm *form, IrtNesting *nesting)
{
	for (int f = 0; f < form->model->n_factors; f++)
	{
		const IrtMark mark = irt_mark(host);
		double *direction = irt_factor_direction(host, form->model, f);
		IrtItem *along = IRT_NEW_RAW(host, IrtItem, form->n_items);
		IrtForm part = {.items = IRT_NEW_RAW(host, const IrtItem *, form->n_items),
						.population = irt_trait(0, 1)};

		host->poll(host);
		direction[f] = nesting->sd[f];
		for (int j = 0; j < form->n_items; j++)
			if (specific_factor(nesting, form->items[j]) == f)
			{
				along[j] = irt_item_along(host, form->items[j], direction);
				part.items[part.n_items++] = &along[j];
			}
		nesting->step[f] = irt_form_step(&part);
		irt_release(host, mark);
		if (!(2 * RADIUS / nesting->step[f] < MOST_NODES))
			return IRT_FAIL(host, IRT_TOO_LARGE, "Look for an item with a huge slope in irt_items.",
							"factor \"%s\" would need more than the limit of %d nodes",
							irt_key_text(host, form->model->factors[f]), MOST_NODES);
	}
	return true;
}

static bool
nest(IrtHost *host, int factor, IrtForm *form)
{
	IrtNesting *nesting = IRT_NEW(host, IrtNesting, 1);
	IrtItem *lines = IRT_NEW_RAW(host, IrtItem, form->n_items);
	bool used[IRT_MAX_FACTORS] = {false};

	nesting->factor = factor;
	for (int j = 0, f; j < form->n_items; j++)
	{
		if (!irt_find_specific_factor(host, form->model, form->keys[j], form->items[j], factor, &f))
			return false;
		if (f >= 0)
			used[f] = true;
	}
	if (!regress(host, form, used, nesting) || !set_steps(host, form, nesting))
		return false;
	for (int j = 0; j < form->n_items; j++)
	{
		lines[j] = irt_item_along(host, form->items[j], nesting->rate);
		irt_item_shift(&lines[j], irt_item_eta(form->items[j], nesting->shift));
		form->items[j] = &lines[j];
	}
	form->nesting = nesting;
	form->population = irt_trait_population(form->model, form->group, factor);
	return true;
}

bool
irt_form_on_factor(IrtHost *host, const IrtModel *model, int group, bool any_group,
				   const IrtKey *factor, const char *what, IrtForm *form)
{
	const int f = irt_factor_named(host, model, factor, what);

	if (f < 0)
		return false;
	if (model->n_factors == 1)
		return (any_group ? irt_form_of_items : irt_form_of)(host, model, group, what, form);

	/* The curves depend on the other factors' distribution, so the group always matters. */
	if (!irt_model_require_usable(host, model) || !irt_model_require_group(host, model, &group))
		return false;
	*form = irt_form_of_group(host, model, group);
	if (form->n_items == 0)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "the model has no items for group \"%s\"",
						irt_key_text(host, model->groups[group]));
	return nest(host, f, form);
}

void
irt_form_add_expected(IrtHost *host, const IrtForm *form, const IrtItem *item, const double *thetas,
					  int n, double *expected, double *rise)
{
	const IrtMark mark = irt_mark(host);
	const IrtNesting *nesting = form->nesting;
	const int f = specific_factor(nesting, item);
	const Nodes nodes = nodes_of(host, nesting, f);
	const double slope = nesting ? irt_item_eta(item, nesting->rate) : item->parameters[0];
	const double shift = nesting ? irt_item_eta(item, nesting->shift) : 0;
	const double spread = f < 0 ? 0 : item->parameters[f] * nesting->sd[f];
	double *etas = IRT_NEW_RAW(host, double, (size_t) n *nodes.n);
	IrtItemMoments *moments = IRT_NEW_RAW(host, IrtItemMoments, (size_t) n * nodes.n);

	host->poll(host);
	for (int q = 0; q < n; q++)
		for (int k = 0; k < nodes.n; k++)
			etas[q * nodes.n + k] = shift + slope * thetas[q] + spread * nodes.z[k];
	irt_item_moments(item, etas, n * nodes.n, moments);
	for (int q = 0; q < n; q++)
		for (int k = 0; k < nodes.n; k++, moments++)
		{
			expected[q] += nodes.weights[k] * moments->expected;
			rise[q] += nodes.weights[k] * slope * moments->derivative;
		}
	irt_release(host, mark);
}

void
irt_form_curve(IrtHost *host, const IrtForm *form, const double *thetas, int n, double *expected,
			   double *rise)
{
	/* One theta would fill one lane of a vector, so there the items share the lanes. */
	if (n == 1 && !form->nesting)
	{
		*expected = irt_test_expected(host, form->model, form->group, NULL, *thetas, rise);
		return;
	}
	memset(expected, 0, n * sizeof(double));
	memset(rise, 0, n * sizeof(double));
	for (int j = 0; j < form->n_items; j++)
		irt_form_add_expected(host, form, &irt_form_group_item(form, j)->item, thetas, n, expected,
							  rise);
}

double
irt_form_expected(IrtHost *host, const IrtForm *form, double theta, double *rise)
{
	double expected;

	irt_form_curve(host, form, &theta, 1, &expected, rise);
	return expected;
}

/* The distribution given theta of the sum of the items on one specific factor, or on none. */
static const double *
part_table(IrtHost *host, const IrtForm *form, int f, const double *thetas, int n,
		   IrtSumScale *scale)
{
	const IrtNesting *nesting = form->nesting;
	const int n_factors = form->model->n_factors;
	const IrtItem **items = IRT_NEW_RAW(host, const IrtItem *, form->n_items);
	double range = 0;
	int n_items = 0;

	for (int j = 0; j < form->n_items; j++)
	{
		const IrtItem *item = &irt_form_group_item(form, j)->item;

		if (specific_factor(nesting, item) != f)
			continue;
		items[n_items++] = item;
		range += irt_item_points(item, item->n_categories - 1) - irt_item_points(item, 0);
	}
	if (n_items == 0)
		return NULL;
	scale->n_scores = (int) (range / scale->step) + 1;

	const size_t size = (size_t) scale->n_scores * n;
	const Nodes nodes = nodes_of(host, nesting, f);
	double *table = IRT_NEW(host, double, size);
	double *points = IRT_NEW(host, double, (size_t) n *n_factors);

	for (int node = 0; node < nodes.n; node++)
	{
		const IrtMark mark = irt_mark(host);

		for (int q = 0; q < n; q++)
		{
			points[q * n_factors + nesting->factor] = thetas[q];
			if (f >= 0)
				points[q * n_factors + f] = nesting->shift[f] + nesting->rate[f] * thetas[q] +
											nesting->sd[f] * nodes.z[node];
		}
		irt_add_scaled(table, nodes.weights[node],
					   irt_sum_score_table(host, items, n_items, scale, points, n), size);
		irt_release(host, mark);
	}
	return table;
}

double *
irt_form_sum_table(IrtHost *host, const IrtForm *form, const IrtSumScale *scale,
				   const double *thetas, int n)
{
	if (!form->nesting)
		return irt_sum_score_table(host, form->items, form->n_items, scale, thetas, n);

	double *table = IRT_NEW(host, double, (size_t) scale->n_scores *n);

	for (int q = 0; q < n; q++)
		table[q] = 1;
	for (int f = -1, n_rows = 1; f < form->model->n_factors; f++)
	{
		const IrtMark mark = irt_mark(host);
		IrtSumScale part = *scale;
		const double *p = part_table(host, form, f, thetas, n, &part);

		if (p)
			n_rows = irt_sum_score_add_sum(host, p, part.n_scores, table, n_rows, n);
		irt_release(host, mark);
	}
	return table;
}

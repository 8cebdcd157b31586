#include "core/fitting/search/shapes.h"

/*
 * A weight is the exponential of the coefficients, so a Newton step overshoots in the tails. In one
 * step a weight may grow by the first factor, and information is kept until one changes by the
 * second. A change as small as the last is always allowed.
 */
#define STEP_GROWTH 4.0
#define KEPT_CHANGE 1.2
#define SMALL_WEIGHT 5e-4

static bool
has_grown(const double *from, const double *to, int n, double factor)
{
	for (int k = 0; k < n; k++)
		if (to[k] > factor * from[k] + SMALL_WEIGHT)
			return true;
	return false;
}

static bool
has_changed(double from, double to)
{
	return to > KEPT_CHANGE * from || from > KEPT_CHANGE * to;
}

bool
irt_shapes_moved(const IrtModel *model, const IrtShapeState *states)
{
	for (int g = 0; g < model->n_groups; g++)
	{
		const IrtShape *shape = &model->shapes[g];

		if (states[g].n_knots != shape->n ||
			has_changed(states[g].variance, *irt_latent_covariance(model, g)) ||
			has_changed(states[g].squared_unit, irt_squared_unit(model, g)) ||
			has_grown(states[g].weights, shape->weights, shape->n, KEPT_CHANGE) ||
			has_grown(shape->weights, states[g].weights, shape->n, KEPT_CHANGE))
			return true;
	}
	return false;
}

void
irt_shapes_keep(IrtHost *host, const IrtModel *model, const IrtStats *stats, IrtShapeState *states)
{
	for (int g = 0; g < model->n_groups; g++)
	{
		irt_shape_information(host, irt_moments(model, stats->moments, g), states[g].information);
		states[g].variance = *irt_latent_covariance(model, g);
		states[g].squared_unit = irt_squared_unit(model, g);
		states[g].n_knots = model->shapes[g].n;
		memcpy(states[g].weights, model->shapes[g].weights, states[g].n_knots * sizeof(double));
	}
}

bool
irt_shape_within_step(const double *weights, const IrtShape *shape)
{
	return !has_grown(weights, shape->weights, shape->n, STEP_GROWTH);
}

/*
 * An item's squared slope, and half its gradient, which must hold zeros. A nominal item has a slope
 * for each category, and no order: it takes their variance, scaled to agree on two categories.
 */
static double
squared_slope(const IrtItem *item, double *gradient)
{
	const double slope = item->parameters[0], share = 4.0 / item->n_categories;
	double mean = 0, squares = 0;

	gradient[0] = slope;
	if (!irt_family_has(item->family, IRT_SCORING))
		return slope * slope;
	for (int k = 1; k < item->n_categories; k++)
		mean += irt_item_scoring(item, k) / item->n_categories;
	for (int k = 0; k < item->n_categories; k++)
	{
		const double gap = irt_item_scoring(item, k) - mean;

		squares += share * gap * gap;
		if (k > 0)
			gradient[irt_item_find(item, IRT_SCORING, k)] = share * gap * slope * slope;
	}
	gradient[0] *= squares;
	return slope * slope * squares;
}

/* The sum of the squared slopes that a group meets. Adds `weight` times half its gradient. */
static double
add_squared_slopes(const IrtModel *model, int group, const IrtParameterMap *map, double weight,
				   double *gradient)
{
	double sum = 0, own[IRT_MAX_ITEM_PARAMETERS];

	for (int e = 0; e < model->n_group_items; e++)
		if (irt_group_item_serves(&model->group_items[e], group))
		{
			const int n = irt_item_n_parameters(&model->group_items[e].item);

			sum += squared_slope(&model->group_items[e].item, memset(own, 0, n * sizeof(double)));
			for (int i = 0; map && i < n; i++)
				irt_rows_add_gradient(map->rows + map->first_full[e] + i, 1,
									  &(double){weight * own[i]}, gradient);
		}
	return sum;
}

double
irt_squared_unit(const IrtModel *model, int group)
{
	return *irt_latent_covariance(model, group) * add_squared_slopes(model, group, NULL, 0, NULL);
}

double
irt_add_unit_priors(const IrtModel *model, const IrtParameterMap *map, const IrtShapeState *states,
					double *gradient)
{
	double log_prior = 0;

	for (int g = 0; g < model->n_groups; g++)
	{
		const double *variance = irt_latent_covariance(model, g);
		const double precision = states[g].unit_precision;
		const double by_variance =
			-precision / 2 * add_squared_slopes(model, g, map, -precision * *variance, gradient);

		irt_rows_add_gradient(irt_latent_rows(map, model) + (variance - model->latent), 1,
							  &by_variance, gradient);
		log_prior += by_variance * *variance;
	}
	return log_prior;
}

#include "core/integrate/quadrature.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"

#define MAX_AXIS_NODES 8192
#define MAX_GRID_NODES 30000       /* with several factors, counting a specific one */
#define MAX_GRID_VALUES 30000000.0 /* the same, times the categories of all items */

/* A new quadrature is this much finer than needed, and is kept until it is this much coarser. */
#define HEADROOM 0.95
#define SLACK 1.12

/* In SDs of a normal trait. A shape's many curves each leave out as much as that one does. */
#define SHAPE_MARGIN 0.3

/* Over this many logits, eight values give an item's curves to about 1e-5. */
#define INTERPOLATED_LOGITS 3.5
#define WIDEST_INTERPOLATED 1.2 /* in SDs */

/* What the choice of a quadrature depends on. */
typedef struct Survey
{
	const IrtModel *model;
	const IrtAccuracy *accuracy;
	int n;
	double *envelope;    /* covariance of all groups' populations together */
	double *information; /* of a long test, for a typical person */
	double *precisions;  /* of each group's prior */
	double *steepness;   /* by group item */
} Survey;

static void
survey_groups(Survey *survey, double *centre)
{
	const IrtModel *model = survey->model;
	const size_t n = (size_t) survey->n;
	const double share = 1.0 / model->n_groups;

	for (int g = 0; g < model->n_groups; g++)
		irt_add_scaled(centre, share, irt_population(model, g), n);
	for (int g = 0; g < model->n_groups; g++)
	{
		const double *mean = irt_population(model, g), *covariance = mean + n;
		IrtPrecision precision;

		for (size_t i = 0; i < n; i++)
			for (size_t j = 0; j < n; j++)
				survey->envelope[i * n + j] +=
					share * (covariance[i * n + j] + (mean[i] - centre[i]) * (mean[j] - centre[j]));
		irt_precision(model, g, NULL, survey->n, &precision);
		precision.matrix[0] *= precision.shape ? irt_mixture_precision(precision.shape) : 1;
		memcpy(survey->precisions + g * n * n, precision.matrix, n * n * sizeof(double));
	}
}

static void
survey_items(Survey *survey, const double *centre)
{
	const size_t n = (size_t) survey->n;

	for (int e = 0; e < survey->model->n_group_items; e++)
	{
		const IrtItem *item = &survey->model->group_items[e].item;
		const double middle = irt_item_eta(item, centre);
		const double spread = sqrt(irt_quadratic_form(survey->envelope, item->parameters, n)) / 2;
		const double eta[] = {middle - spread, middle, middle + spread};
		IrtItemMoments at[3];

		irt_item_moments(item, eta, 3, at);

		const double weight = (at[0].information + at[1].information + at[2].information) / 3 *
							  (survey->accuracy->exposure ? survey->accuracy->exposure[e] : 1);

		for (size_t f = 0; f < n; f++)
			for (size_t g = 0; item->parameters[f] != 0 && g < n; g++)
				survey->information[f * n + g] +=
					weight * item->parameters[f] * item->parameters[g];
		survey->steepness[e] = irt_item_step_steepness(item);
	}
}

static double
steepest_along(const Survey *survey, const double *axis)
{
	double steepest = 0;

	for (int e = 0; e < survey->model->n_group_items; e++)
	{
		const double slope = irt_item_eta(&survey->model->group_items[e].item, axis);

		steepest = IRT_MAX(steepest, fabs(slope) * survey->steepness[e]);
	}
	return steepest;
}

/* An item's error goes as the 8th power of the logits in a tile; they add up in squares. */
static double
interpolable_tiles(const Survey *survey, const IrtQuadrature *quadrature)
{
	const double tile = IRT_LANES * quadrature->steps[0]; /* in SDs of the population */
	double sum = 0;

	if (survey->n > 1 || survey->model->shapes || 2 * tile > WIDEST_INTERPOLATED)
		return 0;
	for (int e = 0; e < survey->model->n_group_items; e++)
		sum += pow(irt_item_eta(&survey->model->group_items[e].item, quadrature->axes[0]) *
					   survey->steepness[e],
				   16);
	return fmin(fmin(INTERPOLATED_LOGITS / pow(sum, 1.0 / 16), WIDEST_INTERPOLATED) / tile,
				IRT_MAX_INTERPOLATED);
}

/*
 * The trapezoid rule's error is about exp(y^2 / 2 sd^2 - 2 pi y / step) for any y within which the
 * integrand has no pole (Trefethen and Weideman, 2014). A logistic curve has one at pi / slope.
 */
static double
needed_step(const Survey *survey, const double *axis)
{
	const size_t n = (size_t) survey->n;
	const double exponent = survey->accuracy->exponent;
	double prior = 0;

	for (int g = 0; g < survey->model->n_groups; g++)
		prior = fmax(prior, irt_quadratic_form(survey->precisions + g * n * n, axis, n));

	const double precision = prior + irt_quadratic_form(survey->information, axis, n);
	const double y = fmin(sqrt(2 * exponent / precision), M_PI / steepest_along(survey, axis));

	return 2 * M_PI * y / (exponent + y * y * precision / 2);
}

/* Shapes that are being estimated follow the persons, so nodes need only span what they hold. */
static double
end_of_shapes(const Survey *survey, int side)
{
	double end = -INFINITY;

	for (int g = 0; g < survey->model->n_groups; g++)
	{
		const IrtTrait trait = irt_trait_population(survey->model, g, 0);

		end = fmax(end,
				   side * trait.mean +
					   trait.sd * irt_mixture_reach(trait.shape,
													survey->accuracy->radius + SHAPE_MARGIN, side));
	}
	return side * end;
}

static double
needed_radius(const Survey *survey, const IrtQuadrature *quadrature)
{
	double radius = 0;

	if (survey->model->shape_basis)
		return fabs(quadrature->duals[0][0]) *
			   fmax(end_of_shapes(survey, 1) - quadrature->centre[0],
					quadrature->centre[0] - end_of_shapes(survey, -1));
	for (int i = 0; i < survey->n; i++)
		for (int g = 0; g < survey->model->n_groups; g++)
		{
			const IrtTrait trait = irt_trait_population(survey->model, g, 0);
			double mean, variance;

			irt_population_along(survey->model, g, quadrature->duals[i], &mean, &variance);
			mean -= irt_dot(quadrature->duals[i], quadrature->centre, (size_t) survey->n);
			radius = fmax(radius, fabs(mean) + irt_trait_radius(&trait, survey->accuracy->radius) *
												   sqrt(variance));
		}
	return radius;
}

static bool
is_independent(const IrtModel *model, int factor)
{
	const int n = model->n_factors;

	for (int g = 0; g < model->n_groups; g++)
		for (int other = 0; other < n; other++)
		{
			const double *value = irt_latent_covariance(model, g) + (size_t) factor * n + other;

			if (other != factor && (*value != 0 || (model->latent_fixed &&
													!model->latent_fixed[value - model->latent])))
				return false;
		}
	return true;
}

static bool
share_an_item(const IrtModel *model, int factor, const bool *others)
{
	for (int e = 0; e < model->n_group_items; e++)
		for (int f = 0;
			 irt_group_item_loads(&model->group_items[e], factor) && f < model->n_factors; f++)
			if (others[f] && irt_group_item_loads(&model->group_items[e], f))
				return true;
	return false;
}

/* Takes specific factors greedily, smallest first. A single one saves nothing. */
static void
order_factors(const IrtModel *model, IrtQuadrature *quadrature)
{
	const int n = model->n_factors;
	int sizes[IRT_MAX_FACTORS] = {0}, n_specific = 0, next = 0;
	bool specific[IRT_MAX_FACTORS] = {0};

	for (int e = 0; e < model->n_group_items; e++)
		for (int f = 0; f < n; f++)
			sizes[f] += irt_group_item_loads(&model->group_items[e], f);
	for (int round = 0; round < n && n_specific < n - 1; round++)
	{
		int smallest = 0;

		for (int f = 1; f < n; f++)
			smallest = sizes[f] < sizes[smallest] ? f : smallest;
		sizes[smallest] = INT32_MAX;
		specific[smallest] =
			is_independent(model, smallest) && !share_an_item(model, smallest, specific);
		n_specific += specific[smallest];
	}
	quadrature->n_primary = n_specific >= 2 ? n - n_specific : n;
	for (int f = 0; f < n; f++)
		if (quadrature->n_primary == n || !specific[f])
			quadrature->factors[next++] = f;
	for (int f = 0; next < n; f++)
		if (specific[f])
			quadrature->factors[next++] = f;
}

/* Axes in which the population is a ball and a typical posterior is upright. */
static void
choose_axes(IrtHost *host, const Survey *survey, IrtQuadrature *quadrature)
{
	const int n = survey->n, p = quadrature->n_primary;
	const size_t size = (size_t) p * p;
	double *root = IRT_NEW(host, double, 3 * size + p), *precision = root + size;
	double *product = precision + size, *values = product + size;

	for (int i = 0; i < p; i++)
		for (int j = 0; j < p; j++)
		{
			const int at = quadrature->factors[i] * n + quadrature->factors[j];

			root[i * p + j] = survey->envelope[at];
			precision[i * p + j] = survey->information[at] + survey->precisions[at];
		}
	irt_cholesky(root, p);
	irt_multiply(p, p, p, 1, precision, false, root, false, 0, product);
	irt_multiply(p, p, p, 1, root, true, product, false, 0, precision);
	irt_eigen(host, precision, p, values);
	irt_multiply(p, p, p, 1, precision, false, root, true, 0, product);
	memcpy(precision, product, size * sizeof(double));
	irt_cholesky_solve(root, p, precision, p);
	for (int i = 0; i < p; i++)
		for (int j = 0; j < p; j++)
		{
			quadrature->axes[i][quadrature->factors[j]] = product[i * p + j];
			quadrature->duals[i][quadrature->factors[j]] = precision[i * p + j];
		}
	for (int i = p; i < n; i++)
	{
		const int f = quadrature->factors[i];

		quadrature->axes[i][f] = sqrt(survey->envelope[f * n + f]);
		quadrature->duals[i][f] = 1 / quadrature->axes[i][f];
	}
}

int
irt_quadrature_axis_size(const IrtQuadrature *quadrature, int axis)
{
	return 2 * (int) ceil(quadrature->radius / quadrature->steps[axis]);
}

static double
grid_size(const IrtModel *model, const IrtQuadrature *quadrature)
{
	static const double ball_in_cube[] = {1, 1, M_PI / 4, M_PI / 6};
	double size = ball_in_cube[IRT_MIN(quadrature->n_primary, IRT_MAX_GRID_FACTORS)];
	int specific = 1;

	for (int i = 0; i < quadrature->n_primary; i++)
		size *= irt_quadrature_axis_size(quadrature, i);
	for (int i = quadrature->n_primary; i < model->n_factors; i++)
		specific = IRT_MAX(specific, irt_quadrature_axis_size(quadrature, i));
	return size * specific;
}

static bool
grid_is_feasible(const IrtModel *model, const IrtQuadrature *quadrature)
{
	const int n_dimensions = quadrature->n_primary + (quadrature->n_primary < model->n_factors);
	double n_categories = 0;

	for (int e = 0; e < model->n_group_items; e++)
		n_categories += model->group_items[e].item.n_categories;
	return model->n_factors == 1 ||
		   (n_dimensions <= IRT_MAX_GRID_FACTORS &&
			grid_size(model, quadrature) <= MAX_GRID_NODES &&
			grid_size(model, quadrature) * n_categories <= MAX_GRID_VALUES);
}

static bool
still_serves(const Survey *survey, const IrtQuadrature *quadrature)
{
	if (quadrature->method == IRT_NO_QUADRATURE ||
		quadrature->exponent != survey->accuracy->exponent ||
		quadrature->n_points != survey->accuracy->n_points ||
		needed_radius(survey, quadrature) * HEADROOM > quadrature->radius)
		return false;
	for (int i = 0; i < survey->n; i++)
	{
		const double needed = needed_step(survey, quadrature->axes[i]);

		if (quadrature->steps[i] < needed / 2 ||
			(quadrature->steps[i] > needed * SLACK &&
			 irt_quadrature_axis_size(quadrature, i) < MAX_AXIS_NODES))
			return false;
	}
	return quadrature->interpolated == 0 ||
		   quadrature->interpolated <= interpolable_tiles(survey, quadrature) * SLACK;
}

bool
irt_quadrature_update(IrtHost *host, const IrtModel *model, const IrtAccuracy *accuracy,
					  IrtQuadrature *quadrature)
{
	const IrtMark mark = irt_mark(host);
	const size_t size = (size_t) model->n_factors * model->n_factors;
	double centre[IRT_MAX_FACTORS] = {0};
	Survey survey = {.model = model,
					 .accuracy = accuracy,
					 .n = model->n_factors,
					 .envelope = IRT_NEW(host, double, size),
					 .information = IRT_NEW(host, double, size),
					 .precisions = IRT_NEW(host, double, model->n_groups *size),
					 .steepness = IRT_NEW(host, double, model->n_group_items)};

	survey_groups(&survey, centre);
	survey_items(&survey, centre);

	const bool change = !still_serves(&survey, quadrature);

	if (change)
	{
		const bool sampled = quadrature->method == IRT_SAMPLING;

		*quadrature =
			(IrtQuadrature){.exponent = accuracy->exponent, .n_points = accuracy->n_points};
		memcpy(quadrature->centre, centre, sizeof centre);
		if (model->shape_basis)
			quadrature->centre[0] = (end_of_shapes(&survey, -1) + end_of_shapes(&survey, 1)) / 2;
		order_factors(model, quadrature);
		choose_axes(host, &survey, quadrature);
		quadrature->radius = needed_radius(&survey, quadrature);
		for (int i = 0; i < survey.n; i++)
			quadrature->steps[i] = fmax(needed_step(&survey, quadrature->axes[i]) * HEADROOM,
										2 * quadrature->radius / MAX_AXIS_NODES);
		if (interpolable_tiles(&survey, quadrature) >= 2)
			quadrature->interpolated = (int) interpolable_tiles(&survey, quadrature);
		quadrature->method =
			!sampled && grid_is_feasible(model, quadrature) ? IRT_GRID : IRT_SAMPLING;
	}
	irt_release(host, mark);
	return change;
}

int
irt_quadrature_size(const IrtModel *model, const IrtQuadrature *quadrature)
{
	return quadrature->method == IRT_GRID ? (int) grid_size(model, quadrature)
										  : quadrature->n_points;
}

const char *
irt_quadrature_name(const IrtModel *model, const IrtQuadrature *quadrature)
{
	if (quadrature->method == IRT_SAMPLING)
		return "adaptive_lattice";
	return quadrature->n_primary < model->n_factors ? "dimension_reduction" : "grid";
}

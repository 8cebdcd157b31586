#include "core/model/shape.h"

#include <math.h>

#include "core/base/vector.h"

/* A fit's knots reach this many SDs from the mean. */
#define KNOT_RADIUS 6.0

/* Newton's method for the quadratic. The ridge bounds a step where a knot or two have all the
 * weight. */
#define MOST_STEPS 1000
#define SETTLED_STEP 1e-9
#define RIDGE 1e-4
#define IN_PLACE 1e-6

/*
 * The jth cosine has j half waves over the knots, and a size of 1 / (1 + (j gap / this)^2) for
 * knots `gap` SDs apart. So closer knots also give more say to short waves.
 */
#define SMOOTH_WAVES 0.8

/* Knots further out than this many SDs would be past every quadrature. */
#define FARTHEST_KNOT 100
#define LEAST_TOTAL 1e-100
#define MOST_TOTAL 1e100

void
irt_shape_update(IrtShape *shape)
{
	double squares = 0;

	shape->total = irt_sum(shape->weights, (size_t) shape->n);
	shape->mean = 0;
	for (int k = 0; k < shape->n; k++)
		shape->mean += k * (shape->weights[k] / shape->total);
	for (int k = 0; k < shape->n; k++)
		squares += (k - shape->mean) * (k - shape->mean) * (shape->weights[k] / shape->total);
	shape->sd = sqrt(squares + IRT_KNOT_SD * IRT_KNOT_SD);
}

void
irt_model_set_shape(IrtHost *host, IrtModel *model, int group, double *weights, int n)
{
	if (!model->shapes && n == 0)
		return;
	if (!model->shapes)
		model->shapes = IRT_NEW(host, IrtShape, model->n_groups);
	model->shapes[group].n = n;
	model->shapes[group].weights = weights;
	irt_shape_update(&model->shapes[group]);
	for (int g = 0; n == 0 && g < model->n_groups; g++)
		n = model->shapes[g].n;
	model->shapes = n > 0 ? model->shapes : NULL;
}

void
irt_model_mirror_shapes(IrtModel *model)
{
	for (int g = 0; model->shapes && g < model->n_groups; g++)
	{
		IrtShape *shape = &model->shapes[g];

		for (int low = 0, high = shape->n - 1; low < high; low++, high--)
		{
			const double weight = shape->weights[low];

			shape->weights[low] = shape->weights[high];
			shape->weights[high] = weight;
		}
		irt_shape_update(shape);
		for (int j = 0; model->shape_basis && j < IRT_SHAPE_TERMS; j += 2)
			irt_shape_terms(model, g)[j] *= -1;
	}
}

static bool
validate_shape(IrtHost *host, const IrtShape *shape)
{
	for (int k = 0; k < shape->n; k++)
		if (!(shape->weights[k] >= 0))
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Weights are 0 or more.",
							"a weight of the latent density is %g", shape->weights[k]);
	if (!(shape->total >= LEAST_TOTAL && shape->total <= MOST_TOTAL))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Give weights that add up to 1.",
						"the weights of the latent density add up to %g", shape->total);

	const double farthest = fmax(shape->mean, shape->n - 1 - shape->mean) / shape->sd;

	return farthest <= FARTHEST_KNOT ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT, "Leave out the points at its ends that have no weight.",
					"the latent density reaches %.0f SDs from its mean; the limit is %d", farthest,
					FARTHEST_KNOT);
}

bool
irt_shapes_validate(IrtHost *host, const IrtModel *model)
{
	if (model->shapes && (model->n_factors > 1 || model->n_covariates > 0 || model->population))
		return IRT_FAIL(host, IRT_UNSUPPORTED, NULL,
						"only a model with one factor and no covariates can have a latent density "
						"that is not normal");
	for (int g = 0; g < model->n_groups; g++)
		if (irt_shape_of(model, g) && !validate_shape(host, irt_shape_of(model, g)))
			return false;
	return true;
}

static double
knot_gap(int n)
{
	return 2 * KNOT_RADIUS / (n - 1);
}

static const double *
new_basis(IrtHost *host, int n)
{
	double *basis = IRT_NEW_RAW(host, double, (size_t) n *IRT_SHAPE_TERMS);
	const double waves = SMOOTH_WAVES / knot_gap(n);

	for (int k = 0; k < n; k++)
		for (int j = 1; j <= IRT_SHAPE_TERMS; j++)
			basis[k * IRT_SHAPE_TERMS + j - 1] =
				cos(M_PI * j * k / (n - 1)) / (1 + pow(j / waves, 2));
	return basis;
}

void
irt_model_set_knots(IrtHost *host, IrtModel *model, int n)
{
	model->shape_basis = new_basis(host, n);
	model->shapes = IRT_NEW(host, IrtShape, model->n_groups);
	for (int g = 0; g < model->n_groups; g++)
		model->shapes[g] = (IrtShape){.n = n, .weights = IRT_NEW_RAW(host, double, n)};
	irt_model_update_shapes(model);
}

/* A copy of an array that may be NULL, with zeros after it. */
static void *
lengthen(IrtHost *host, const void *array, size_t size, size_t n, size_t longer)
{
	return array ? memcpy(IRT_NEW(host, char, longer *size), array, n * size) : NULL;
}

void
irt_model_free_shapes(IrtHost *host, IrtModel *model)
{
	const size_t n = (size_t) irt_latent_size(model);
	const size_t longer = n + (size_t) model->n_groups * IRT_SHAPE_TERMS;

	model->latent = lengthen(host, model->latent, sizeof(double), n, longer);
	model->latent_fixed = lengthen(host, model->latent_fixed, sizeof(bool), n, longer);
	model->latent_constraints =
		lengthen(host, model->latent_constraints, sizeof(IrtMapRow), n, longer);
	model->latent_se = NULL;
	irt_model_set_knots(host, model, IRT_FITTED_KNOTS);
}

/*
 * The mean and variance are two sufficient statistics of an exponential family. Its parameters
 * minimize a convex function: the log of the weights' total, once those statistics are centred on
 * their targets.
 */
void
irt_shape_from_logs(IrtShape *shape)
{
	const size_t n = (size_t) shape->n;
	const double gap = knot_gap(shape->n), variance = 1 - pow(IRT_KNOT_SD * gap, 2);
	double logs[IRT_MOST_FITTED_KNOTS], linear = 0, square = 0, share = 0, lowest = INFINITY;

	memcpy(logs, shape->weights, n * sizeof(double));
	for (int step = 0; step < MOST_STEPS; step++)
	{
		double trial[IRT_MOST_FITTED_KNOTS], m[5] = {0};

		for (int k = 0; k < shape->n; k++)
		{
			const double z = k * gap - KNOT_RADIUS;

			trial[k] = shape->weights[k] =
				logs[k] + share * (linear * z + square * (z * z - variance));
		}

		const double value = irt_normalize_logs(shape->weights, n);

		if (value > lowest + SETTLED_STEP)
		{
			share /= 2;
			continue;
		}
		if (step > 0 && fabs(linear) + fabs(square) < SETTLED_STEP)
			break;
		lowest = value;
		memcpy(logs, trial, n * sizeof(double));
		for (int k = 0; k < shape->n; k++)
		{
			double term = shape->weights[k];

			for (int power = 1; power < 5; power++)
				m[power] += term *= k * gap - KNOT_RADIUS;
		}

		const double a = m[2] - m[1] * m[1] + RIDGE, b = m[3] - m[1] * m[2],
					 c = m[4] - m[2] * m[2] + RIDGE;

		linear = (-c * m[1] - b * (variance - m[2])) / (a * c - b * b);
		square = (b * m[1] + a * (variance - m[2])) / (a * c - b * b);
		share = 1;
	}
	irt_shape_update(shape);
}

bool
irt_shape_in_place(const IrtShape *shape)
{
	const double gap = knot_gap(shape->n);

	return fabs(shape->mean * gap - KNOT_RADIUS) + fabs(shape->sd * gap - 1) < IN_PLACE;
}

void
irt_model_update_shapes(IrtModel *model)
{
	for (int g = 0; model->shape_basis && g < model->n_groups; g++)
	{
		IrtShape *shape = &model->shapes[g];

		for (size_t k = 0; k < (size_t) shape->n; k++)
			shape->weights[k] = irt_dot(model->shape_basis + k * IRT_SHAPE_TERMS,
										irt_shape_terms(model, g), IRT_SHAPE_TERMS) -
								pow((double) k * knot_gap(shape->n) - KNOT_RADIUS, 2) / 2;
		irt_shape_from_logs(shape);
	}
}

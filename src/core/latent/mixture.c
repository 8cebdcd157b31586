#include "core/latent/mixture.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/base/solve.h"
#include "core/base/vector.h"

#define NORMAL_SHARE 1e-5

/* A curve more knots away than this is below 1e-16 of its peak. */
#define REACH 7
#define KNOT_PRECISION (1 / (IRT_KNOT_SD * IRT_KNOT_SD))
#define ROOT_TWO_PI 2.5066282746310002

/* Under this, the normal share is near underflow and no curve is in reach. */
#define LEAST_DENSITY 1e-280
#define FARTHEST_QUANTILE 200

/* What the curves of the knots from `first` to `last` add to the density at one place. */
typedef struct Parts
{
	double x; /* the place, in knots */
	int first;
	int last;
	double values[2 * REACH + 1];
	double of_knots;
	double normal;
} Parts;

/* From one knot to the next a curve's height changes by a ratio, and that by a constant factor. */
static inline void
find_parts(const IrtShape *shape, double z, Parts *parts)
{
	const double x = parts->x = shape->mean + shape->sd * z;
	const double near = IRT_MIN(IRT_MAX(x, -REACH - 1), shape->n + REACH);

	parts->first = IRT_MAX((int) ceil(near) - REACH, 0);
	parts->last = IRT_MIN((int) floor(near) + REACH, shape->n - 1);
	parts->normal = NORMAL_SHARE / ROOT_TWO_PI * exp(-z * z / 2);
	parts->of_knots = 0;
	if (parts->first > parts->last)
		return;

	const double gap = x - parts->first, factor = exp(-KNOT_PRECISION);
	double ratio = exp((gap - 0.5) * KNOT_PRECISION);
	double height = exp(-gap * gap * KNOT_PRECISION / 2) * shape->sd / shape->total *
					((1 - NORMAL_SHARE) / (IRT_KNOT_SD * ROOT_TWO_PI));

	for (int k = parts->first; k <= parts->last; k++)
	{
		parts->of_knots += parts->values[k - parts->first] = shape->weights[k] * height;
		height *= ratio;
		ratio *= factor;
	}
}

static inline double
log_density(const Parts *parts, double z)
{
	const double density = parts->of_knots + parts->normal;

	return density > LEAST_DENSITY ? log(density) : log(NORMAL_SHARE / ROOT_TWO_PI) - z * z / 2;
}

IrtLogDensity
irt_mixture_at(const IrtShape *shape, double z)
{
	Parts parts;

	find_parts(shape, z, &parts);

	const double density = parts.of_knots + parts.normal;
	double first = -z * parts.normal, second = (z * z - 1) * parts.normal;

	if (!(density > LEAST_DENSITY))
		return (IrtLogDensity){log_density(&parts, z), -z, -1};
	for (int k = parts.first; k <= parts.last; k++)
	{
		const double slope = (k - parts.x) * KNOT_PRECISION * shape->sd;

		first += parts.values[k - parts.first] * slope;
		second += parts.values[k - parts.first] * (slope * slope - irt_mixture_precision(shape));
	}
	first /= density;
	return (IrtLogDensity){log(density), first, second / density - first * first};
}

void
irt_mixture_add_logs(const IrtShape *shape, double mean, double sd, double constant,
					 const double *thetas, size_t n, double *sums)
{
	for (size_t q = 0; q < n; q++)
	{
		const double z = (thetas[q] - mean) / sd;
		Parts parts;

		find_parts(shape, z, &parts);
		sums[q] += log_density(&parts, z) + constant;
	}
}

/* Curves whose knots lie behind z fall from there on, and the others never pass their peaks. */
double
irt_mixture_log_bound(const IrtShape *shape, double z, int side)
{
	double beyond = 0;
	Parts parts;

	find_parts(shape, z, &parts);
	for (int k = side > 0 ? shape->n - 1 : 0; k >= 0 && k < shape->n && side * (k - parts.x) > 0;
		 k -= side)
		beyond += shape->weights[k] / shape->total;
	parts.of_knots +=
		(beyond * shape->sd / IRT_KNOT_SD + (side * z < 0 ? NORMAL_SHARE : 0)) / ROOT_TWO_PI;
	return log_density(&parts, z);
}

double
irt_mixture_reach(const IrtShape *shape, double sds, int side)
{
	double reach = sqrt(fmax(sds * sds + 2 * log(NORMAL_SHARE), 0));

	for (int k = 0; k < shape->n; k++)
	{
		const double square = sds * sds + 2 * log(shape->weights[k] / shape->total);

		if (square > 0)
			reach =
				fmax(reach, (side * (k - shape->mean) + IRT_KNOT_SD * sqrt(square)) / shape->sd);
	}
	return reach;
}

double
irt_mixture_radius(const IrtShape *shape, double sds)
{
	return fmax(sds, fmax(irt_mixture_reach(shape, sds, -1), irt_mixture_reach(shape, sds, 1)));
}

double
irt_mixture_cdf(const IrtShape *shape, double z)
{
	const double x = shape->mean + shape->sd * z;
	double below = 0;

	for (int k = 0; k < shape->n && k < x + REACH; k++)
		below += shape->weights[k] * (k < x - REACH ? 1 : irt_normal_cdf((x - k) / IRT_KNOT_SD));
	return fmin((1 - NORMAL_SHARE) * below / shape->total + NORMAL_SHARE * irt_normal_cdf(z), 1);
}

typedef struct Quantile
{
	const IrtShape *shape;
	double share;
} Quantile;

static double
excess_below(void *context, double z, double *slope)
{
	const Quantile *wanted = context;

	*slope = exp(irt_mixture_at(wanted->shape, z).value);
	return irt_mixture_cdf(wanted->shape, z) - wanted->share;
}

double
irt_mixture_quantile(const IrtShape *shape, double share)
{
	const double start = irt_normal_quantile(share);

	return isinf(start) ? start
						: irt_find_root(excess_below, &(Quantile){shape, share}, -FARTHEST_QUANTILE,
										FARTHEST_QUANTILE, start, 1e-10);
}

double
irt_mixture_draw(const IrtShape *shape, IrtRandom *random)
{
	const double share = irt_random_uniform(random), normal = irt_random_normal(random);
	double left = (share - NORMAL_SHARE) / (1 - NORMAL_SHARE) * shape->total;
	int k = 0;

	if (left < 0)
		return normal;
	while (k < shape->n - 1 && (left -= shape->weights[k]) >= 0)
		k++;
	return (k + IRT_KNOT_SD * normal - shape->mean) / shape->sd;
}

/* The knots stay in their places, so a cosine acts less its regression on a quadratic. */
void
irt_mixture_effects(const IrtShape *shape, const double *basis, double *effects)
{
	const size_t n = (size_t) shape->n;
	double polynomials[3][IRT_MOST_FITTED_KNOTS], weighted[IRT_MOST_FITTED_KNOTS];

	memcpy(effects, basis, sizeof(double) * n * IRT_SHAPE_TERMS);
	for (int k = 0; k < shape->n; k++)
	{
		polynomials[0][k] = 1;
		polynomials[1][k] = k - shape->mean;
		polynomials[2][k] = (k - shape->mean) * (k - shape->mean);
	}
	for (int degree = 0; degree < 3; degree++)
	{
		const double *polynomial = polynomials[degree];
		double slopes[IRT_SHAPE_TERMS] = {0};

		for (int k = 0; k < shape->n; k++)
			weighted[k] = shape->weights[k] * polynomial[k];

		const double square = irt_dot(weighted, polynomial, n) + LEAST_DENSITY;

		for (int higher = degree + 1; higher < 3; higher++)
			irt_add_scaled(polynomials[higher], -irt_dot(weighted, polynomials[higher], n) / square,
						   polynomial, n);
		for (size_t k = 0; k < n; k++)
			irt_add_scaled(slopes, weighted[k] / square, basis + k * IRT_SHAPE_TERMS,
						   IRT_SHAPE_TERMS);
		for (size_t k = 0; k < n; k++)
			irt_add_scaled(effects + k * IRT_SHAPE_TERMS, -polynomial[k], slopes, IRT_SHAPE_TERMS);
	}
}

IRT_VECTORIZED void
irt_mixture_add_scores(const IrtShape *shape, const double *effects, double z, double *scores)
{
	Parts parts;

	find_parts(shape, z, &parts);

	const double density = parts.of_knots + parts.normal + LEAST_DENSITY;

	for (int k = parts.first; k <= parts.last; k++)
	{
		const double share = parts.values[k - parts.first] / density;

		IRT_SIMD
		for (int j = 0; j < IRT_SHAPE_TERMS; j++)
			scores[j] += share * effects[k * IRT_SHAPE_TERMS + j];
	}
}

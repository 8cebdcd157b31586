/* One person's posterior as weighted lattice points. */
#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/integrate/sampler.h"

typedef double Interval __attribute__((vector_size(IRT_GAUSS_NODES * sizeof(double)), may_alias));

/* The Lagrange cubics of an interval's Gauss points, by powers of the distance from its middle. */
typedef struct Cubics
{
	Interval power[IRT_GAUSS_NODES];
} Cubics;

IRT_INLINE void
lagrange_cubics(Cubics *cubics)
{
	for (int i = 0; i < IRT_GAUSS_NODES; i++)
	{
		/* The points lie in pairs about the middle: (u + own) (u^2 - other^2), scaled. */
		const double own = irt_gauss_nodes[i] - 0.5, other = irt_gauss_nodes[i ^ 1] - 0.5;
		const double scale = 1 / (2 * own * (own * own - other * other));

		cubics->power[0][i] = -own * other * other * scale;
		cubics->power[1][i] = -other * other * scale;
		cubics->power[2][i] = own * scale;
		cubics->power[3][i] = scale;
	}
}

/* Four points at a time, so that their sums across a vector share the shuffles. */
IRT_INLINE void
sum_four(const Interval *terms, double *sums)
{
	const Interval a = terms[0], b = terms[1], c = terms[2], d = terms[3];
	const Interval ab = (Interval){a[0], b[0], a[2], b[2]} + (Interval){a[1], b[1], a[3], b[3]};
	const Interval cd = (Interval){c[0], d[0], c[2], d[2]} + (Interval){c[1], d[1], c[3], d[3]};

	*(Interval *) sums =
		(Interval){ab[0], ab[1], cd[0], cd[1]} + (Interval){ab[2], ab[3], cd[2], cd[3]};
}

IrtSample
irt_sample_new(IrtHost *host, const IrtSampler *sampler)
{
	const size_t n = (size_t) sampler->n_points, n_factors = (size_t) sampler->model->n_factors;

	return (IrtSample){.variant = sampler->variant,
					   .theta = IRT_NEW_RAW(host, double, n_factors *n),
					   .weights = IRT_NEW_RAW(host, double, n),
					   .mean = IRT_NEW_RAW(host, double, n_factors),
					   .covariance = IRT_NEW_RAW(host, double, n_factors *n_factors),
					   .curves = IRT_NEW_RAW(host, IrtCurve, sampler->n_axes),
					   .factor_rows = IRT_NEW_RAW(host, double, n_factors * sampler->most_width),
					   .row = IRT_NEW_RAW(host, double, sampler->most_width),
					   .base = IRT_NEW_RAW(host, double, n),
					   .position = IRT_NEW_RAW(host, double, n),
					   .intervals = IRT_NEW_RAW(host, int, n),
					   .lanes = IRT_NEW_RAW(host, double, n *IRT_GAUSS_NODES)};
}

/* Sums the answers into curves, and returns a hash of them. */
static uint64_t
gather_curves(const IrtSampler *sampler, const IrtAnswer *answers, int n_answers, IrtSample *sample)
{
	bool begun[IRT_MAX_FACTORS] = {0};
	uint64_t hash = irt_mix((uint64_t) sample->variant + 1);

	sample->n_curves = 0;
	for (int i = 0; i < n_answers; i++)
	{
		const IrtSamplerAxis *axis = &sampler->axes[sampler->axis_of[answers[i].group_item]];
		const double *values = sampler->log_p + irt_sampler_row(sampler, answers[i]);

		hash = irt_mix(hash + (uint64_t) answers[i].group_item * IRT_MAX_CATEGORIES +
					   answers[i].category);
		if (axis->factor >= 0)
		{
			double *sum = sample->factor_rows + axis->factor * sampler->most_width;

			if (begun[axis->factor])
			{
				irt_add_scaled(sum, 1, values, axis->width);
				continue;
			}
			begun[axis->factor] = true;
			values = memcpy(sum, values, axis->width * sizeof(double));
		}
		sample->curves[sample->n_curves++] =
			(IrtCurve){.axis = axis, .values = values, .answer = answers[i]};
	}
	return hash;
}

/* Finds each point's interval on an axis, and its distance from the middle of that interval. */
IRT_INLINE void
locate(const IrtSampler *sampler, const IrtSamplerAxis *axis, IrtSample *sample)
{
	const size_t n = (size_t) sampler->n_points;
	const double scale = 1 / axis->interval_width, origin = axis->origin,
				 end = axis->n_intervals - 1e-9;
	double *position = sample->position;
	int *intervals = sample->intervals;
	const double *along = axis->factor >= 0 ? sample->theta + axis->factor * n : position;

	if (axis->factor < 0)
	{
		memset(position, 0, n * sizeof(double));
		for (int f = 0; f < sampler->model->n_factors; f++)
			if (axis->direction[f] != 0)
				irt_add_scaled(position, axis->direction[f], sample->theta + f * n, n);
	}
	IRT_SIMD
	for (size_t m = 0; m < n; m++)
	{
		const double raw = (along[m] - origin) * scale, low = raw > 0 ? raw : 0;
		const double clamped = low < end ? low : end;

		intervals[m] = (int) clamped;
		position[m] = clamped - intervals[m] - 0.5;
	}
}

/* Lays the lattice over N(mean, root root'), with log weights for the prior but no likelihood. */
IRT_INLINE void
draw_points(const IrtSampler *sampler, uint64_t hash, const double *mean, const double *root,
			const IrtPrecision *prior, const double *prior_mean, IrtSample *sample)
{
	const int n_factors = sampler->model->n_factors;
	const size_t n = (size_t) sampler->n_points;
	double *weights = sample->weights, *base = sample->base, *rows[IRT_MAX_FACTORS];

	memset(base, 0, n * sizeof(double));
	memset(weights, 0, n * sizeof(double));
	for (int f = 0; f < n_factors; f++)
	{
		rows[f] = sample->theta + f * n;
		IRT_SIMD
		for (size_t m = 0; m < n; m++)
			sample->theta[f * n + m] = mean[f];
	}
	for (int f = 0; f < n_factors; f++)
	{
		const uint64_t bits = irt_mix(hash + (uint64_t) f);
		const IrtLatticeColumn *column =
			&sampler
				 ->columns[(size_t) f * IRT_LATTICE_OFFSETS + (bits >> 32) % IRT_LATTICE_OFFSETS];
		const double *z = column->z + (bits & (n - 1));
		const double *log_weight = column->log_weight + (bits & (n - 1));

		for (int g = f; g < n_factors; g++)
			irt_add_scaled(rows[g], root[g * n_factors + f], z, n);
		IRT_SIMD
		for (size_t m = 0; m < n; m++)
		{
			base[m] += log_weight[m];
			weights[m] += log_weight[m] + z[m] * z[m] / 2;
		}
	}
	irt_add_log_kernel(prior, prior_mean, rows, n, weights);
}

uint64_t
irt_sample_normal(const IrtSampler *sampler, int group, const double *prior_mean,
				  const IrtAnswer *answers, int n_answers, IrtSample *sample)
{
	const int n = sampler->model->n_factors;
	const uint64_t hash = gather_curves(sampler, answers, n_answers, sample);

	memcpy(sample->mean, prior_mean, n * sizeof(double));
	memcpy(sample->covariance, irt_latent_covariance(sampler->model, group),
		   sizeof(double) * n * n);
	irt_propagate(n, sample, sample->mean, sample->covariance);
	return hash;
}

IRT_VECTORIZED void
irt_sample_posterior(const IrtSampler *sampler, int group, const double *prior_mean,
					 const IrtAnswer *answers, int n_answers, IrtSample *sample)
{
	const int n_factors = sampler->model->n_factors;
	const size_t n = (size_t) sampler->n_points;
	const IrtPrecision *prior = &sampler->precisions[group];
	const uint64_t hash = irt_sample_normal(sampler, group, prior_mean, answers, n_answers, sample);
	const size_t square = sizeof(double) * n_factors * n_factors;
	double root[IRT_MAX_FACTORS * IRT_MAX_FACTORS];
	Interval *sums = memset(sample->lanes, 0, n * sizeof(Interval));
	Cubics cubics;

	irt_cholesky_small(memcpy(root, sample->covariance, square), n_factors);
	draw_points(sampler, hash, sample->mean, root, prior, prior_mean, sample);
	lagrange_cubics(&cubics);
	for (int c = 0; c < sample->n_curves; c++)
	{
		const Interval *values = (const Interval *) sample->curves[c].values, *p = cubics.power;
		const double *position = sample->position;
		const int *intervals = sample->intervals;

		locate(sampler, sample->curves[c].axis, sample);
		for (size_t m = 0; m < n; m++)
		{
			const double u = position[m];

			sums[m] += (((p[3] * u + p[2]) * u + p[1]) * u + p[0]) * values[intervals[m]];
		}
	}
	for (size_t m = 0; m < n; m++)
		sample->weights[m] += (sums[m][0] + sums[m][2]) + (sums[m][1] + sums[m][3]);

	/* Dividing by the lattice's own integral of the normal cancels most of its error. */
	sample->log_likelihood =
		irt_normalize_logs(sample->weights, n) - irt_normalize_logs(sample->base, n) +
		prior->log_constant +
		(n_factors * log(2 * M_PI) + irt_cholesky_log_determinant(root, n_factors)) / 2;
}

/* The normal approximation's moments are known, so the points only estimate the difference. */
IRT_VECTORIZED void
irt_sample_moments(const IrtSampler *sampler, IrtSample *sample, const double *origin,
				   double *first, double *second)
{
	const size_t n = (size_t) sampler->n_points, n_factors = (size_t) sampler->model->n_factors;
	const double *mean = sample->mean;
	double *weighted = sample->position;

	for (size_t f = 0; f < n_factors; f++)
	{
		IRT_SIMD
		for (size_t m = 0; m < n; m++)
			weighted[m] =
				(sample->weights[m] - sample->base[m]) * (sample->theta[f * n + m] - origin[f]);

		const double difference = irt_sum(weighted, n);

		first[f] = mean[f] - origin[f] + difference;
		for (size_t g = 0; g <= f; g++)
			second[f * n_factors + g] = second[g * n_factors + f] =
				sample->covariance[f * n_factors + g] +
				(mean[f] - origin[f]) * (mean[g] - origin[g]) +
				irt_dot(weighted, sample->theta + g * n, n) - difference * origin[g];
	}
}

/* A curve's derivative at the points, which must be located, times an interval's width. */
IRT_INLINE double *
find_rises(size_t n, const IrtCurve *curve, const Cubics *cubics, IrtSample *sample)
{
	const Interval *values = (const Interval *) curve->values;
	const Interval p1 = cubics->power[1], p2 = 2 * cubics->power[2], p3 = 3 * cubics->power[3];
	const double *u = sample->position;
	const int *at = sample->intervals;
	double *rises = sample->lanes;

	for (size_t m = 0; m < n; m += 4)
	{
		Interval terms[4];

#pragma GCC unroll 4
		for (size_t i = 0; i < 4; i++)
			terms[i] = ((p3 * u[m + i] + p2) * u[m + i] + p1) * values[at[m + i]];
		sum_four(terms, rises + m);
	}
	return rises;
}

IRT_VECTORIZED void
irt_sample_gradients(const IrtSampler *sampler, IrtSample *sample, double *gradients)
{
	const size_t n = (size_t) sampler->n_points, n_factors = (size_t) sampler->model->n_factors;
	Cubics cubics;

	lagrange_cubics(&cubics);
	memset(gradients, 0, n_factors * n * sizeof(double));
	for (const IrtCurve *curve = sample->curves; curve < sample->curves + sample->n_curves; curve++)
	{
		const IrtSamplerAxis *axis = curve->axis;

		locate(sampler, axis, sample);

		const double *rises = find_rises(n, curve, &cubics, sample);

		for (size_t f = 0; f < n_factors; f++)
			if (axis->direction[f] != 0)
				irt_add_scaled(gradients + f * n, axis->direction[f] / axis->interval_width, rises,
							   n);
	}
}

/* The gradient in an item's slopes is the posterior mean of theta times the curve's derivative. */
IRT_INLINE void
add_slope_gradient(const IrtSampler *sampler, const IrtCurve *curve, const Cubics *cubics,
				   IrtSample *sample, double weight, double *gradient)
{
	const size_t n = (size_t) sampler->n_points;
	double *rises = find_rises(n, curve, cubics, sample);

	IRT_SIMD
	for (size_t m = 0; m < n; m++)
		rises[m] *= sample->weights[m];
	for (int f = 0; f < sampler->model->n_factors; f++)
		if (irt_group_item_loads(&sampler->model->group_items[curve->answer.group_item], f))
			gradient[f] +=
				weight / curve->axis->interval_width * irt_dot(rises, sample->theta + f * n, n);
}

IRT_VECTORIZED void
irt_sample_add_counts(const IrtSampler *sampler, IrtSample *sample, const IrtAnswer *answers,
					  int n_answers, double weight, double *counts, double *slope_gradients)
{
	const size_t n = (size_t) sampler->n_points, n_factors = (size_t) sampler->model->n_factors;
	const double *position = sample->position, *weights = sample->weights;
	const int *intervals = sample->intervals;
	Cubics cubics;

	lagrange_cubics(&cubics);

	const Interval p0 = cubics.power[0] * weight, p1 = cubics.power[1] * weight;
	const Interval p2 = cubics.power[2] * weight, p3 = cubics.power[3] * weight;

	for (int c = 0; c < sample->n_curves; c++)
	{
		const IrtCurve *curve = &sample->curves[c];
		const IrtSamplerAxis *axis = curve->axis;
		/* A factor's curve has been used, so its row now collects the marginal posterior. */
		Interval *row = axis->factor < 0
							? (Interval *) (counts + irt_sampler_row(sampler, curve->answer))
							: memset(sample->factor_rows + axis->factor * sampler->most_width, 0,
									 axis->width * sizeof(double));

		locate(sampler, axis, sample);
		for (size_t m = 0; m < n; m++)
		{
			const double u = position[m];

			row[intervals[m]] += (((p3 * u + p2) * u + p1) * u + p0) * weights[m];
		}
		if (axis->factor < 0)
			add_slope_gradient(sampler, curve, &cubics, sample, weight,
							   slope_gradients + curve->answer.group_item * n_factors);
	}
	for (int i = 0; i < n_answers; i++)
	{
		const IrtSamplerAxis *axis = &sampler->axes[sampler->axis_of[answers[i].group_item]];

		if (axis->factor >= 0)
			irt_add_scaled(counts + irt_sampler_row(sampler, answers[i]), 1,
						   sample->factor_rows + axis->factor * sampler->most_width, axis->width);
	}
}

IrtAxisPoints
irt_axis_points_new(IrtHost *host, const IrtSampler *sampler)
{
	const size_t n = (size_t) sampler->n_points;

	return (IrtAxisPoints){sampler->n_points, IRT_NEW_RAW(host, int, n),
						   IRT_NEW_RAW(host, double, n *IRT_GAUSS_NODES)};
}

IRT_VECTORIZED void
irt_sample_locate(const IrtSampler *sampler, const IrtSamplerAxis *axis, IrtSample *sample,
				  IrtAxisPoints *points)
{
	Cubics cubics;
	const Interval *p = cubics.power;

	lagrange_cubics(&cubics);
	locate(sampler, axis, sample);
	memcpy(points->intervals, sample->intervals, points->n * sizeof(int));
	for (int m = 0; m < points->n; m++)
	{
		const double u = sample->position[m];

		((Interval *) points->weights)[m] = ((p[3] * u + p[2]) * u + p[1]) * u + p[0];
	}
}

IRT_VECTORIZED void
irt_axis_interpolate(const IrtAxisPoints *points, const double *row, double *values)
{
	const Interval *weights = (const Interval *) points->weights, *nodes = (const Interval *) row;
	const int *at = points->intervals, n = points->n;

	for (int m = 0; m < n; m += 4)
	{
		Interval terms[4];

#pragma GCC unroll 4
		for (int i = 0; i < 4; i++)
			terms[i] = weights[m + i] * nodes[at[m + i]];
		sum_four(terms, values + m);
	}
}

IRT_VECTORIZED void
irt_axis_spread(const IrtAxisPoints *points, const double *masses, double scale, double *row)
{
	const Interval *weights = (const Interval *) points->weights;
	const int *at = points->intervals, n = points->n;

	for (int m = 0; m < n; m++)
		((Interval *) row)[at[m]] += weights[m] * (scale * masses[m]);
}

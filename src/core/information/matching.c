#include "core/information/matching.h"

#include "core/base/linalg.h"

/* A sample's spread is never off by this ratio, so beyond it the gradients are the poorer guide. */
#define MOST_STRETCH 1.5

typedef double Square[IRT_MAX_FACTORS * IRT_MAX_FACTORS];

IrtMatching
irt_matching_new(IrtHost *host, const IrtSampler *sampler)
{
	const size_t n = (size_t) sampler->n_points, k = (size_t) sampler->model->n_factors;
	const size_t n_pairs = k * (k + 1) / 2;

	return (IrtMatching){.sampler = sampler,
						 .mean = IRT_NEW_RAW(host, double, k),
						 .covariance = IRT_NEW_RAW(host, double, k *k),
						 .residuals = IRT_NEW_RAW(host, double, k *n),
						 .rows = IRT_NEW_RAW(host, double, (2 * k + 1) * n),
						 .correction = IRT_NEW_RAW(host, double, n_pairs *n_pairs)};
}

/* The weighted sums of a row's products with each of n_rows others. */
IRT_INLINE void
weighted_products(const double *weights, const double *row, const double *others, size_t n_rows,
				  size_t n, double *products)
{
	const IrtLanes *w = (const IrtLanes *) weights, *x = (const IrtLanes *) row;

	for (size_t r = 0; r < n_rows; r += 3)
	{
		const IrtLanes *y[3];
		IrtLanes sums[3] = {0};

		for (size_t i = 0; i < 3; i++)
			y[i] = (const IrtLanes *) (others + IRT_MIN(r + i, n_rows - 1) * n);
		for (size_t t = 0; t < n / IRT_LANES; t++)
		{
			const IrtLanes weighted = w[t] * x[t];

#pragma GCC unroll 3
			for (size_t i = 0; i < 3; i++)
				sums[i] += weighted * y[i][t];
		}
#pragma GCC unroll 3
		for (size_t i = 0; i < 3; i++)
			products[IRT_MIN(r + i, n_rows - 1)] = irt_lanes_sum(&sums[i]);
	}
}

/* row = constant + the sum of n_rows others, each times its coefficient. */
IRT_INLINE void
combine(double constant, const double *coefficients, const double *others, size_t n_rows, size_t n,
		double *row)
{
	for (size_t m = 0; m < n; m += 2 * (size_t) IRT_LANES)
	{
		IrtLanes sum = constant + (IrtLanes){0}, next = sum;

		for (size_t r = 0; r < n_rows; r++)
		{
			sum += coefficients[r] * ((const IrtLanes *) (others + r * n + m))[0];
			next += coefficients[r] * ((const IrtLanes *) (others + r * n + m))[1];
		}
		((IrtLanes *) (row + m))[0] = sum;
		((IrtLanes *) (row + m))[1] = next;
	}
}

/* From two Cholesky factors, the matrix that takes the given covariance to the wanted one. */
static bool
find_stretch(const double *wanted, const double *given, size_t k, double *stretch)
{
	for (size_t f = 0; f < k; f++)
	{
		double *row = stretch + f * k;

		for (size_t g = f + 1; g-- > 0;)
		{
			row[g] = wanted[f * k + g];
			for (size_t h = g + 1; h <= f; h++)
				row[g] -= row[h] * given[h * k + g];
			row[g] /= given[g * k + g];
		}
		if (!(row[f] < MOST_STRETCH && row[f] * MOST_STRETCH > 1))
			return false;
	}
	return true;
}

/*
 * The log-posterior's gradient has the mean 0, and its regression on theta is minus the inverse of
 * the covariance. The prior's part in both is known.
 */
IRT_VECTORIZED bool
irt_match_points(const IrtMatching *matching, int group, const double *prior_mean,
				 IrtSample *sample)
{
	const int n_factors = matching->sampler->model->n_factors;
	const size_t n = (size_t) matching->sampler->n_points, k = (size_t) n_factors;
	const double *prior = matching->sampler->precisions[group].matrix, *weights = sample->weights;
	double *deviations = matching->rows, *gradients = deviations + k * n,
		   *fitted = gradients + k * n;
	double mean[IRT_MAX_FACTORS], shift[IRT_MAX_FACTORS];
	Square root, slopes, precision, covariance, stretch, gain;

	for (size_t f = 0; f < k; f++)
	{
		mean[f] = irt_dot(weights, sample->theta + f * n, n);
		combine(-mean[f], &(double){1}, sample->theta + f * n, 1, n, deviations + f * n);
		weighted_products(weights, deviations + f * n, deviations, f + 1, n, root + f * k);
	}
	if (!irt_cholesky_small(root, n_factors))
		return false;
	irt_sample_gradients(matching->sampler, sample, gradients);
	for (size_t f = 0; f < k; f++)
	{
		shift[f] = irt_dot(weights, gradients + f * n, n);
		weighted_products(weights, gradients + f * n, deviations, k, n, slopes + f * k);
		irt_cholesky_solve(root, n_factors, slopes + f * k, 1);
		combine(shift[f], slopes + f * k, deviations, k, n, fitted);
		irt_add_scaled(gradients + f * n, -1, fitted, n);
	}
	for (size_t f = 0; f < k; f++)
		for (size_t g = 0; g < k; g++)
		{
			precision[f * k + g] = prior[f * k + g] - (slopes[f * k + g] + slopes[g * k + f]) / 2;
			covariance[f * k + g] = f == g;
			shift[f] -= prior[f * k + g] * (mean[g] - prior_mean[g]);
		}
	if (!irt_cholesky_small(precision, n_factors))
		return false;
	irt_cholesky_solve(precision, n_factors, covariance, n_factors);
	irt_cholesky_solve(precision, n_factors, shift, 1);
	for (size_t f = 0; f < k; f++)
		shift[f] += mean[f] - prior_mean[f];
	irt_multiply(n_factors, 1, n_factors, 1, prior, false, shift, false, 0, matching->mean);
	irt_multiply(n_factors, n_factors, n_factors, 1, prior, false, covariance, false, 0, gain);
	irt_multiply(n_factors, n_factors, n_factors, 1, gain, false, prior, false, 0,
				 matching->covariance);
	if (!irt_cholesky_small(covariance, n_factors) || !find_stretch(covariance, root, k, stretch))
		return false;
	for (size_t f = 0; f < k; f++)
	{
		combine(0, gain + f * k, gradients, k, n, matching->residuals + f * n);
		combine(prior_mean[f] + shift[f], stretch + f * k, deviations, f + 1, n,
				sample->theta + f * n);
	}
	return true;
}

/*
 * The score of an element of the covariance is u[f] u[g], up to constants. With e the residuals and
 * v = (u + its mean) / 2, the covariance of two such scores is what a normal u would give, plus
 * that of e[f] v[g] + e[g] v[f] with the other score.
 */
IRT_VECTORIZED const double *
irt_match_scores(const IrtMatching *matching, const IrtPointScores *scores)
{
	const size_t n = (size_t) scores->n_points, k = (size_t) scores->request->model->n_factors;
	const size_t first = scores->terms.n_item_rows + k, n_pairs = scores->terms.n_rows - first;
	const int first_parameter = irt_points_first_latent(scores) + (int) k;
	const double *u = scores->rows + (first - k) * n, *e = matching->residuals;
	const double *mean = matching->mean;
	double *row = matching->rows, *correction = matching->correction;
	size_t fs[IRT_MAX_FACTORS * (IRT_MAX_FACTORS + 1) / 2], gs[sizeof fs / sizeof *fs];
	Square second;

	for (size_t f = 0; f < k; f++)
		for (size_t g = 0; g < k; g++)
			second[f * k + g] = matching->covariance[f * k + g] + mean[f] * mean[g];
	for (size_t a = 0; a < n_pairs; a++)
	{
		const size_t f = fs[a] = (scores->parameters[first + a] - first_parameter) / k;
		const size_t g = gs[a] = (scores->parameters[first + a] - first_parameter) % k;
		const double mean_f = mean[f], mean_g = mean[g], product = second[f * k + g];
		const double share = f == g ? 0.5 : 1;

		IRT_SIMD
		for (size_t m = 0; m < n; m++)
			row[m] =
				share *
				(product - u[f * n + m] * u[g * n + m] +
				 (e[f * n + m] * (u[g * n + m] + mean_g) + e[g * n + m] * (u[f * n + m] + mean_f)) /
					 2);
		weighted_products(scores->weights, row, u + k * n, n_pairs, n, correction + a * n_pairs);
		for (size_t b = 0; b <= a; b++)
		{
			const size_t h = fs[b], i = gs[b];
			const double normal = second[f * k + h] * second[g * k + i] +
								  second[f * k + i] * second[g * k + h] -
								  2 * mean_f * mean_g * mean[h] * mean[i];

			correction[a * n_pairs + b] = correction[b * n_pairs + a] =
				share * (h == i ? 0.5 : 1) * normal +
				(correction[a * n_pairs + b] + correction[b * n_pairs + a]) / 2;
		}
	}
	return correction;
}

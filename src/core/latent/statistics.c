#include "core/latent/statistics.h"

#include <float.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"

/* Of a central difference: in the coefficients, and relative in the mean and variance. */
#define STEP 1e-5

void
irt_moments_add_covariates(const IrtModel *model, IrtMoments moments, double weight,
						   const double *prior, const double *posterior, const double *covariates)
{
	const int n = model->n_factors;

	for (int f = 0; f < n; f++)
	{
		const double residual = weight * (posterior[f] - prior[f]);

		moments.first[f] -= weight * prior[f];
		for (int g = 0; g < n; g++)
			moments.second[f * n + g] -= residual * prior[g] + weight * prior[f] * posterior[g];
		for (int c = 0; c < model->n_covariates; c++)
			moments.covariates[f * model->n_covariates + c] += residual * covariates[c];
	}
}

/* With P the precision: P sum(r) for the means, P (sum(r r') - n cov) P / 2, and P sum(r x'). */
void
irt_moments_add_gradient(const IrtModel *model, int group, IrtMoments moments, double *gradient)
{
	const int n = model->n_factors;
	const double *covariance = irt_latent_covariance(model, group);
	double *own = gradient + (size_t) group * irt_group_size(model);
	double excess[IRT_MAX_FACTORS * IRT_MAX_FACTORS], half[IRT_MAX_FACTORS * IRT_MAX_FACTORS];
	IrtPrecision precision;

	for (int i = 0; moments.shaped && i < IRT_SHAPE_SCORES; i++)
		gradient[irt_shape_place(model, group, i)] = moments.shaped[i];
	if (moments.shaped)
		return;
	irt_precision(model, group, NULL, n, &precision);
	for (int i = 0; i < n * n; i++)
		excess[i] = moments.second[i] - *moments.n * covariance[i];
	irt_multiply(n, 1, n, 1, precision.matrix, false, moments.first, false, 0, own);
	irt_multiply(n, n, n, 0.5, precision.matrix, false, excess, false, 0, half);
	irt_multiply(n, n, n, 1, half, false, precision.matrix, false, 0, own + n);
	irt_multiply(n, model->n_covariates, n, 1, precision.matrix, false, moments.covariates, false,
				 1, gradient + (size_t) model->n_groups * irt_group_size(model));
}

void
irt_shape_information(IrtHost *host, IrtMoments moments, double *information)
{
	const size_t n = IRT_SHAPE_SCORES;
	double vectors[IRT_SHAPE_SCORES * IRT_SHAPE_SCORES], values[IRT_SHAPE_SCORES];

	memcpy(vectors, moments.information, sizeof vectors);
	memset(information, 0, sizeof vectors);
	if (irt_eigen(host, vectors, IRT_SHAPE_SCORES, values))
		for (size_t a = 0; a < n; a++)
			for (size_t i = 0; i < n; i++)
				irt_add_scaled(information + i * n, fabs(values[a]) * vectors[a * n + i],
							   vectors + a * n, n);
}

static void
score_moments(const IrtTrait *trait, double theta, double *of_mean, double *of_variance)
{
	*of_mean = -irt_trait_at(trait, theta).first;
	*of_variance = (*of_mean * (theta - trait->mean) - 1) / (2 * trait->sd * trait->sd);
}

static IrtShapeScores *
score_shaped(IrtHost *host, IrtTrait trait, const double *basis, const double *thetas, size_t n)
{
	IrtShapeScores *scores = IRT_NEW(host, IrtShapeScores, n);
	double effects[IRT_MOST_FITTED_KNOTS * IRT_SHAPE_TERMS];

	irt_mixture_effects(trait.shape, basis, effects);
	for (size_t q = 0; q < n; q++)
	{
		double *values = scores[q].values;

		score_moments(&trait, thetas[q], values, values + 1);
		irt_mixture_add_scores(trait.shape, effects, (thetas[q] - trait.mean) / trait.sd,
							   values + 2);
	}
	return scores;
}

IrtShapeScores *
irt_shape_scores(IrtHost *host, const IrtModel *model, int group, const double *thetas, size_t n)
{
	return score_shaped(host, irt_trait_population(model, group, 0), model->shape_basis, thetas, n);
}

/* The trait after a step in its ith parameter. Its shape is put in `shape`. */
static IrtTrait
moved_trait(const IrtModel *model, int group, int i, double step, IrtShape *shape)
{
	const double *moments = irt_latent_mean(model, group);

	for (int k = 0; k < shape->n; k++)
		shape->weights[k] = log(fmax(model->shapes[group].weights[k], DBL_MIN)) +
							(i < 2 ? 0 : step * model->shape_basis[k * IRT_SHAPE_TERMS + i - 2]);
	irt_shape_from_logs(shape);
	return irt_trait_shaped(irt_trait(moments[0] + (i == 0) * step, moments[1] + (i == 1) * step),
							shape);
}

void
irt_shape_curvature(IrtHost *host, const IrtModel *model, int group, const double *thetas,
					const double *counts, size_t n, double *curvature)
{
	const double variance = *irt_latent_covariance(model, group);
	IrtShape shape = {.n = model->shapes[group].n, .weights = (double[IRT_MOST_FITTED_KNOTS]){0}};

	for (int i = 0; i < IRT_SHAPE_SCORES; i++)
	{
		const IrtMark mark = irt_mark(host);
		const double step = STEP * (i == 0 ? sqrt(variance) : i == 1 ? variance : 1);
		double *row =
			memset(curvature + (size_t) i * IRT_SHAPE_SCORES, 0, sizeof(double) * IRT_SHAPE_SCORES);

		for (int side = -1; side <= 1; side += 2)
		{
			const IrtShapeScores *scores =
				score_shaped(host, moved_trait(model, group, i, side * step, &shape),
							 model->shape_basis, thetas, n);

			for (size_t q = 0; q < n; q++)
				irt_add_scaled(row, -side * counts[q] / (2 * step), scores[q].values,
							   IRT_SHAPE_SCORES);
		}
		irt_release(host, mark);
	}
}

/* The place in the latent array of the parameter that multiplies z[i] in a factor's mean. */
static int
place_of(const IrtModel *model, int group, int factor, int i)
{
	const int n = model->n_factors, n_covariates = model->n_covariates;

	if (i > 0 && i <= n_covariates)
		return model->n_groups * irt_group_size(model) + factor * n_covariates + i - 1;
	return group * irt_group_size(model) +
		   (i == 0 ? factor : n + factor * n + i - 1 - n_covariates);
}

/*
 * With P the precision, a change of the parameters moves the means by d = (mean, weights,
 * covariance) z. The curvature along it is the sum of d' P d, less n tr((P covariance)^2) / 2.
 */
void
irt_add_latent_curvature(const IrtModel *model, const IrtParameterMap *map, int group,
						 const double *products, double *matrix)
{
	const int n = model->n_factors, size = irt_latent_products_size(model), n_known = size - n;
	const IrtMapRow *rows = irt_latent_rows(map, model);
	IrtPrecision precision;

	irt_precision(model, group, NULL, n, &precision);
	for (int a = 0; a < n * size; a++)
	{
		const int f = a / size, i = a % size;
		const IrtMapRow *left = &rows[place_of(model, group, f, i)];

		for (int g = 0; left->n > 0 && g < n; g++)
			for (int j = 0; j < size; j++)
			{
				double sum = products[IRT_MAX(i, j) * size + IRT_MIN(i, j)];

				if (i >= n_known && j >= n_known)
					sum -= products[0] / 2 * precision.matrix[(i - n_known) * n + j - n_known];
				irt_rows_add_element(left, &rows[place_of(model, group, g, j)],
									 precision.matrix[f * n + g] * sum, matrix, map->n_free);
			}
	}
}

IrtLatentScores
irt_latent_scores_new(IrtHost *host, const IrtModel *model, int group, const IrtNodes *nodes)
{
	const size_t n = (size_t) model->n_factors;
	const double *mean = irt_latent_mean(model, group);
	IrtLatentScores scores = {.of_means = IRT_NEW(host, double, nodes->n *n)};

	irt_precision(model, group, NULL, model->n_factors, &scores.precision);
	if (scores.precision.shape)
	{
		const IrtTrait trait = irt_trait_population(model, group, 0);

		scores.of_variance = IRT_NEW_RAW(host, double, nodes->n);
		for (int q = 0; q < nodes->n; q++)
			score_moments(&trait, nodes->thetas[q], &scores.of_means[q], &scores.of_variance[q]);
		return scores;
	}
	for (size_t q = 0; q < (size_t) nodes->n; q++)
		for (size_t f = 0; f < n; f++)
			irt_add_scaled(scores.of_means + q * n, nodes->thetas[q * n + f] - mean[f],
						   scores.precision.matrix + f * n, n);
	return scores;
}

/*
 * What a fit learns about the latent distribution: its sufficient statistics, and the derivatives
 * of the log-likelihood in its parameters. Those are numbered as in the model's `latent`.
 */
#ifndef IRT_LATENT_STATISTICS_H
#define IRT_LATENT_STATISTICS_H

#include "core/base/vector.h"
#include "core/latent/distribution.h"
#include "core/latent/nodes.h"
#include "core/model/parameter_map.h"

/* Posterior sums for one group, of r = theta - the person's prior mean. */
typedef struct IrtMoments
{
	double *n;
	double *first;      /* r */
	double *second;     /* r r' */
	double *covariates; /* r x' */
	/* While a fit estimates the shape: */
	double *shaped;      /* the persons' IrtShapeScores */
	double *information; /* about those parameters if the items were known, in a lower triangle */
} IrtMoments;

/* The mean, the variance, and then the coefficients. */
#define IRT_SHAPE_SCORES (2 + IRT_SHAPE_TERMS)
#define IRT_SHAPE_VECTORS ((IRT_SHAPE_SCORES + IRT_LANES - 1) / IRT_LANES)

/* The derivatives of a log density or a log-likelihood in those. */
typedef union IrtShapeScores
{
	double values[IRT_SHAPE_SCORES];
	IrtLanes vectors[IRT_SHAPE_VECTORS];
} IrtShapeScores;

static inline size_t
irt_moments_size(const IrtModel *model)
{
	return 1 + (size_t) model->n_factors * (1 + model->n_factors + model->n_covariates) +
		   (model->shape_basis ? IRT_SHAPE_SCORES * (1 + IRT_SHAPE_SCORES) : 0);
}

static inline IrtMoments
irt_moments(const IrtModel *model, double *all, int group)
{
	double *start = all + group * irt_moments_size(model),
		   *rest = start + 1 + irt_group_size(model);

	return (IrtMoments){start,
						start + 1,
						start + 1 + model->n_factors,
						rest,
						model->shape_basis ? rest : NULL,
						model->shape_basis ? rest + IRT_SHAPE_SCORES : NULL};
}

/*
 * Corrects sums that were taken about the group's mean for one person, whose prior and posterior
 * means lie `prior` and `posterior` away from it.
 */
void irt_moments_add_covariates(const IrtModel *model, IrtMoments moments, double weight,
								const double *prior, const double *posterior,
								const double *covariates);

/* Sets a group's own part of the gradient, and adds to that of the regression weights. */
void irt_moments_add_gradient(const IrtModel *model, int group, IrtMoments moments,
							  double *gradient);

/* That information as a square matrix. Away from a maximum its negative part is turned round. */
void irt_shape_information(IrtHost *host, IrtMoments moments, double *information);

/* The place in the latent array of a group's ith parameter, in the order of IRT_SHAPE_SCORES. */
static inline int
irt_shape_place(const IrtModel *model, int group, int i)
{
	return i < 2 ? 2 * group + i : (int) (irt_shape_terms(model, group) - model->latent) + i - 2;
}

/* The scores of a group's log density at n thetas, from the host. */
IrtShapeScores *irt_shape_scores(IrtHost *host, const IrtModel *model, int group,
								 const double *thetas, size_t n);

/* The curvature in them of the log density, summed with these counts: a square matrix. */
void irt_shape_curvature(IrtHost *host, const IrtModel *model, int group, const double *thetas,
						 const double *counts, size_t n, double *curvature);

/* The length of z below. */
static inline int
irt_latent_products_size(const IrtModel *model)
{
	return 1 + model->n_covariates + model->n_factors;
}

/*
 * Adds a group's expected curvature, if theta were known, to the lower triangle of a matrix over
 * the free parameters. `products` is the lower triangle of the posterior sum of z z', where z is 1,
 * the covariates, and then the precision times r.
 */
void irt_add_latent_curvature(const IrtModel *model, const IrtParameterMap *map, int group,
							  const double *products, double *matrix);

/* The derivatives of a group's log density in its parameters, at nodes. They belong to the host. */
typedef struct IrtLatentScores
{
	IrtPrecision precision;
	double *of_means;    /* nodes x n_factors */
	double *of_variance; /* by node, for a trait with a shape; or NULL */
} IrtLatentScores;

IrtLatentScores irt_latent_scores_new(IrtHost *host, const IrtModel *model, int group,
									  const IrtNodes *nodes);

static inline double
irt_latent_score(const IrtLatentScores *scores, int node, int parameter)
{
	const int n = scores->precision.n, pair = parameter - n;
	const double *of_mean = scores->of_means + (size_t) node * n;

	if (pair >= 0 && scores->of_variance)
		return scores->of_variance[node];
	return pair < 0 ? of_mean[parameter]
					: (of_mean[pair / n] * of_mean[pair % n] - scores->precision.matrix[pair]) / 2;
}

#endif

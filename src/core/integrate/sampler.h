/*
 * Integrates over many factors by importance sampling around each person's posterior.
 *
 * An item depends on the traits along one direction, its axis; all items that load only on the same
 * factor share one. A person's log-likelihood is a sum of curves, one an axis, which are tabulated
 * as cubics through four Gauss points in each interval. A sample point therefore costs one look-up
 * for each axis, not one evaluation for each item. Expectation propagation (Minka, 2001) on those
 * curves gives a normal approximation, and a rank-1 lattice is laid over it, shifted by a hash of
 * the answers: results repeat to the bit, yet errors are independent between persons.
 *
 * Everything belongs to the host. Each thread needs an IrtSample of its own.
 */
#ifndef IRT_INTEGRATE_SAMPLER_H
#define IRT_INTEGRATE_SAMPLER_H

#include "core/integrate/quadrature.h"
#include "core/model/binding.h"
#include "core/base/polynomial.h"

typedef struct IrtSamplerAxis
{
	int factor; /* or -1 for one item's own axis, along which the position is its eta */
	const double *direction;
	double origin;
	double interval_width;
	int n_intervals;
	size_t width;  /* of a row */
	double *nodes; /* a row of positions */
} IrtSamplerAxis;

/* Points for a standard normal in one dimension, in the lattice's order, written twice over. */
typedef struct IrtLatticeColumn
{
	double *z;
	double *log_weight;
} IrtLatticeColumn;

#define IRT_LATTICE_OFFSETS 8

typedef struct IrtSampler
{
	const IrtModel *model;
	int n_axes; /* the factors' come first */
	IrtSamplerAxis *axes;
	int *axis_of; /* by group item */
	size_t most_width;
	size_t *first_value; /* by group item, and one more: a group item has a row for each category */
	double *log_p;

	int n_points;
	int variant;               /* the quadrature's */
	IrtLatticeColumn *columns; /* n_factors x IRT_LATTICE_OFFSETS */
	IrtPrecision *precisions;  /* by group */
} IrtSampler;

IrtSampler *irt_sampler_new(IrtHost *host, const IrtModel *model, const IrtQuadrature *quadrature);

static inline size_t
irt_sampler_row(const IrtSampler *sampler, IrtAnswer answer)
{
	return sampler->first_value[answer.group_item] +
		   answer.category * sampler->axes[sampler->axis_of[answer.group_item]].width;
}

/* A person's log-likelihood along one axis, and the normal site that stands in for it. */
typedef struct IrtCurve
{
	const IrtSamplerAxis *axis;
	const double *values;
	IrtAnswer answer; /* on an item's own axis */
	double precision;
	double precision_mean; /* the precision times the mean */
} IrtCurve;

/* One person's posterior, as weighted points. */
typedef struct IrtSample
{
	int variant; /* a caller may change it, to get points with an independent error */

	double *theta;   /* n_factors x n_points */
	double *weights; /* sum to 1 */
	double log_likelihood;

	/* The normal approximation, and the same points' weights for it. */
	double *mean;
	double *covariance;
	double *base;

	int n_curves;
	IrtCurve *curves;
	double *factor_rows; /* scratch, as is the rest */
	double *row;
	double *position;
	int *intervals;
	double *lanes;
} IrtSample;

IrtSample irt_sample_new(IrtHost *host, const IrtSampler *sampler);

/* Fills in only the curves and the normal approximation. Returns the hash that places the points.
 */
uint64_t irt_sample_normal(const IrtSampler *sampler, int group, const double *prior_mean,
						   const IrtAnswer *answers, int n_answers, IrtSample *sample);

void irt_sample_posterior(const IrtSampler *sampler, int group, const double *prior_mean,
						  const IrtAnswer *answers, int n_answers, IrtSample *sample);

/* The means and raw second moments of theta - origin. */
void irt_sample_moments(const IrtSampler *sampler, IrtSample *sample, const double *origin,
						double *first, double *second);

/* The log-likelihood's gradient at the points: a row for each factor. */
void irt_sample_gradients(const IrtSampler *sampler, IrtSample *sample, double *gradients);

/*
 * Adds weight times the posterior to `counts`, laid out as log_p. An item on its own axis also has
 * the gradient in its slopes added to slope_gradients (n_group_items x n_factors), as counts along
 * eta do not determine that.
 */
void irt_sample_add_counts(const IrtSampler *sampler, IrtSample *sample, const IrtAnswer *answers,
						   int n_answers, double weight, double *counts, double *slope_gradients);

/* Where a sample's points lie on one axis, and the weights of the nodes around each. */
typedef struct IrtAxisPoints
{
	int n;
	int *intervals;
	double *weights; /* IRT_GAUSS_NODES for each point */
} IrtAxisPoints;

IrtAxisPoints irt_axis_points_new(IrtHost *host, const IrtSampler *sampler);

void irt_sample_locate(const IrtSampler *sampler, const IrtSamplerAxis *axis, IrtSample *sample,
					   IrtAxisPoints *points);

/* From a row of values at the axis's nodes, to one at the points. */
void irt_axis_interpolate(const IrtAxisPoints *points, const double *row, double *values);

/* The reverse: adds `scale` times a mass at each point to a row of masses at the nodes. */
void irt_axis_spread(const IrtAxisPoints *points, const double *masses, double scale, double *row);

/* The normal approximation to the posterior that the sample's curves give. */
void irt_propagate(int n_factors, IrtSample *sample, double *mean, double *covariance);

#endif

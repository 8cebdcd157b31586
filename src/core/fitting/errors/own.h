/*
 * An item's own error: that of the free parameters that only it uses, if all others were known.
 * Matrices here are square, over the item's full parameters, and belong to the host.
 */
#ifndef IRT_FITTING_ERRORS_OWN_H
#define IRT_FITTING_ERRORS_OWN_H

#include "core/fitting/search/search.h"

/* What standard errors need of a finished search. */
typedef struct IrtMaximum
{
	IrtHost *host;
	const IrtObjective *objective;
	IrtModel *model;
	const IrtParameterMap *map;
	const IrtStats *stats; /* of the gradient there */
	double *priors;        /* by free parameter: its prior's curvature, on the parameter's scale */
	double *bounds;        /* the same for what holds an asymptote at 0 or 1 */
} IrtMaximum;

IrtMaximum irt_maximum(const IrtSearch *search);

static inline int
irt_maximum_size(const IrtMaximum *maximum, int e)
{
	return maximum->map->first_full[e + 1] - maximum->map->first_full[e];
}

/* A group item's information if theta were known. */
static inline const double *
irt_fisher_information(const IrtMaximum *maximum, int e)
{
	return maximum->stats->information + maximum->map->first_pair[e];
}

/* A copy of a matrix, or else zeros, plus the curvature of the priors on the own parameters. */
double *irt_own_with_priors(const IrtMaximum *maximum, int e, const double *matrix);

/* The covariance that this information and the priors give. NULL if they are not definite. */
double *irt_own_covariance(const IrtMaximum *maximum, int e, const double *information);

/* The same for irt_fisher_information(), with zeros if there is none. */
double *irt_own_fisher_covariance(const IrtMaximum *maximum, int e);

/* The information on a shared free parameter if theta were known, but not the items' own
 * parameters. */
double irt_shared_information(const IrtMaximum *maximum, int free);

/* sum += scale * outer inner outer', where outer is m x n. */
void irt_add_transformed(IrtHost *host, double *sum, double scale, const double *outer, int m,
						 int n, const double *inner);

/*
 * For a covariance matrix that is a difference, in its lower triangle: makes it symmetric, with no
 * negative variance and no correlation past 1.
 */
void irt_covariance_repair(double *matrix, int n);

#endif

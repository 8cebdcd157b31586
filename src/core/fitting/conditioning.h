/*
 * Chooses what the traits are regressed on. Covariates that the groups and the others explain are
 * left out, and the rest may give way to their principal components. Either is a linear map, so the
 * fit sees only its columns, and the finished model has a weight for every covariate of the data.
 *
 * Everything belongs to the host.
 */
#ifndef IRT_FITTING_CONDITIONING_H
#define IRT_FITTING_CONDITIONING_H

#include "core/likelihood/source.h"

typedef struct IrtConditioning
{
	IrtSource source; /* whose covariates are the columns */
	IrtSource *data;
	IrtCovariateMap map;
	const int *columns;    /* by covariate: its column or -1. NULL for components */
	const double *inverse; /* laid out as the map's matrix: covariates that give each column */
	IrtKeyList left_out;   /* but for the first level of each variable, which always is */
} IrtConditioning;

/* `components` is the share of the covariates' variance to keep, or 0 for the covariates
 * themselves. */
IrtConditioning *irt_conditioning(IrtHost *host, IrtSource *data, double components);

/*
 * Rewrites a model of the columns in the data's covariates, with its regression error.
 * `covariance` is of its weights and of its means at the columns' `centre`, laid out as in
 * regression_error.h, or NULL. It is destroyed.
 */
void irt_conditioning_finish(IrtHost *host, const IrtConditioning *conditioning, IrtModel *model,
							 double *covariance, const double *centre);

#endif

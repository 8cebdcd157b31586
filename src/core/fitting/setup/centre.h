/*
 * A fit works on centred covariates. With a covariate such as the year, the intercepts would
 * otherwise lie hundreds of logits from 0 and follow every change in a slope or a weight: the
 * search would crawl, and standard errors would be small differences of huge terms.
 *
 * Centring moves theta by the weights times the centre. The items take that up, except on a factor
 * whose origin fixed items set: there the means do. Items that are tied to those of another factor
 * move with those, and their means take up the rest. Results belong to the host.
 */
#ifndef IRT_FITTING_SETUP_CENTRE_H
#define IRT_FITTING_SETUP_CENTRE_H

#include "core/data/margins.h"
#include "core/model/parameter_map.h"

/* The covariates' means, and the margins of the data once those are taken off. */
double *irt_centre_of(IrtHost *host, const IrtMargins *margins);
IrtMargins *irt_centre_margins(IrtHost *host, const IrtMargins *margins, const double *centre);

/* For each factor, the one whose move its items take up, or -1 if they stay. */
typedef struct IrtOrigins
{
	int follows[IRT_MAX_FACTORS];
} IrtOrigins;

IrtOrigins irt_origins(const IrtModel *model);

/* Rewrites a model in place for covariates that are `sign` times the centre larger. */
void irt_centre_move(IrtModel *model, const double *centre, double sign, IrtOrigins origins);

/*
 * Gives a centred model's standard errors the values that they will have once it is uncentred.
 * `columns` holds, for each factor, the covariance of every free parameter with theta's move, and
 * `with_scale` that of each shift and stretch (model/scale_error.h).
 */
void irt_centre_carry_errors(IrtHost *host, IrtModel *model, const IrtParameterMap *map,
							 const double *centre, const double *columns, const double *with_scale);

/* The gradient of one factor's move in the free parameters, added to `gradient`. */
void irt_centre_gradient(const IrtModel *model, const IrtParameterMap *map, const double *centre,
						 int factor, double *gradient);

#endif

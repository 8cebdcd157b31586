/* From the covariance of the joint parameters to all the errors that a model keeps. */
#ifndef IRT_FITTING_ERRORS_STORE_H
#define IRT_FITTING_ERRORS_STORE_H

#include "core/fitting/errors/joint.h"

/*
 * Fills in the errors of the maximum's model. Only the scale error is already as it will be without
 * centring. They belong to the
 * host. Under by_clusters, `observed` has the information by item.
 */
void irt_errors_store(const IrtMaximum *maximum, const IrtJoint *joint, const double *covariance,
					  const IrtStats *observed);

/* Of the means and weights, laid out as in model/regression_error.h. It belongs to the host. */
double *irt_errors_of_regression(const IrtMaximum *maximum, const IrtJoint *joint,
								 const double *covariance);

/* Gives a copy of that model the errors that it will have once it is not centred. */
void irt_errors_uncentre(const IrtMaximum *maximum, const IrtJoint *joint, const double *covariance,
						 IrtModel *copy);

#endif

/*
 * The items that a new person should expect to meet, given that their parameters are estimates.
 *
 * An adaptive test seeks out the steepest items, and so those whose slopes were overestimated. Here
 * each slope is first drawn towards the bank's, as far as its error explains its distance from them
 * (empirical Bayes). The curve is then flattened to its mean over the error that is
 * left. The error of the scale is left out, since all items share it.
 */
#ifndef IRT_ADAPTIVE_EXPECTED_BANK_H
#define IRT_ADAPTIVE_EXPECTED_BANK_H

#include "core/model/model.h"

/* A copy that belongs to the host; or the model itself, if no item has a covariance. */
const IrtModel *irt_expected_bank(IrtHost *host, const IrtModel *model);

/*
 * The scale error (model/scale_error.h) as it bears on comparing a person with the population.
 * Theta is 0 where all covariates are, which with a year among them is a far and very uncertain
 * place. That part is left out.
 */
double *irt_scale_error_in_population(IrtHost *host, const IrtModel *model);

#endif

/*
 * What integrating over a pooled item's parameters adds to the gradient of the log-likelihood.
 *
 * By Laplace's method that is half of the third derivatives, summed over the item's posterior
 * covariance (Lindley, 1980). The derivatives are expected ones, over normally spread takers whose
 * theta is known only as well as their other answers tell. So they take no pass over the data.
 */
#ifndef IRT_FITTING_SEARCH_POOLING_SKEW_H
#define IRT_FITTING_SEARCH_POOLING_SKEW_H

#include "core/fitting/search/pooling_terms.h"

/*
 * Sets `gradient`: for each of the item's parameters, where it is 0 unless they are shared, and
 * then for each move of its takers' eta. Adds to the `pulls` by centre, and notes the skew of each
 * term, and the precision of slopes and locations. `of_answers` is their part of
 * irt_answers_information(). False, with nothing done, if the method does not apply. It leaves
 * memory with the host.
 */
bool irt_item_skew(const IrtPooling *pooling, int e, double n_answers, const double *of_answers,
				   double reliability, double *gradient, double *pulls);

#endif

/*
 * The prior on the slopes of nominal options.
 *
 * Options have no order for a bank to share, so the contrasts of their slopes are normal about 0,
 * and relabelling them changes nothing. With the items at their modes, such a prior would flatten
 * every slope and stretch theta, which only the persons resist. Integrating the items out prevents
 * that, since their errors draw each theta inwards (as in variational Bayes: Bishop, 1999). So the
 * search adds a precision to every person's prior: just enough for theta to keep its unit.
 */
#ifndef IRT_FITTING_SEARCH_POOLING_OPTIONS_H
#define IRT_FITTING_SEARCH_POOLING_OPTIONS_H

#include "core/fitting/search/objective.h"

/* If the objective's pooling has such terms, wraps its source in one that adds the precision. */
void irt_options_begin(IrtObjective *objective);

/* Whether it did. */
bool irt_options_narrow(const IrtObjective *objective);

/*
 * Estimates the prior's variance and that precision anew, from the information of a gradient.
 * Returns the largest relative change.
 */
double irt_options_learn(IrtPooling *pooling, const double *information);

/* Replaces a log-likelihood at the model's values that has the precision in it, by one pass. */
bool irt_options_loglik(const IrtObjective *objective, double *loglik);

/*
 * The prior and the precision hold theta's origin and unit more firmly than the persons can. This
 * takes the excess out of the lower triangle of an information matrix over `map`.
 */
void irt_options_free_axes(const IrtPooling *pooling, const IrtParameterMap *map, double *matrix);

#endif

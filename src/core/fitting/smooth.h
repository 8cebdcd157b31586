/*
 * Estimates each group's shape (model/shape.h) together with the items.
 *
 * A shape's coefficients have a normal prior about 0, which is a normal trait. Its SD decides how
 * many of them count, and follows the marginal likelihood (MacKay, 1992). The prior is part of the
 * information, so standard errors also allow for what the data cannot tell of a shape.
 * A second, weak prior keeps a shape from spreading where the items cannot see it.
 */
#ifndef IRT_FITTING_SMOOTH_H
#define IRT_FITTING_SMOOTH_H

#include "core/fitting/search/search.h"
#include "core/fitting/setup/setup.h"

/* Goes on from a rough search under a normal trait, until the priors and the knots are chosen. */
bool irt_smooth_search(IrtSearch *search, const IrtSetup *setup, int max_iterations);

/* Counts the shapes by their effective size, and takes their priors out of the summary. */
void irt_smooth_summarize(const IrtSearch *search, IrtFitSummary *summary);

#endif

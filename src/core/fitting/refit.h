/* Fitting a model's structure anew. The options belong to the host and borrow from the model. */
#ifndef IRT_FITTING_REFIT_H
#define IRT_FITTING_REFIT_H

#include "core/fitting/fit.h"

/*
 * The families, link, categories, factors, priors, weighting and fixed items of a model, for the
 * items in some margins, with the model as the start. Every item is equal across groups. A model in
 * which nothing was estimated has no fixed items. Fails on an item that the model does not know.
 */
bool irt_refit_options(IrtHost *host, const IrtModel *model, const IrtMargins *margins,
					   IrtFitOptions *options);

/*
 * The model's rules for such a fit, but for those that only say how its own groups differ, or set
 * its scale by an item's place.
 */
IrtRules irt_refit_rules(IrtHost *host, const IrtModel *model, const IrtMargins *margins,
						 const IrtKey *reference_group);

#endif

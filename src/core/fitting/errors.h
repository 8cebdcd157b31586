/* Standard errors at the end of a search. */
#ifndef IRT_FITTING_ERRORS_H
#define IRT_FITTING_ERRORS_H

#include "core/fitting/fit.h"
#include "core/fitting/search/search.h"
#include "core/fitting/setup/setup.h"

/* Refuses at once a request for observed information that is past the limit. */
bool irt_errors_check(IrtHost *host, const IrtFitOptions *options, const IrtParameterMap *map);

/*
 * Standard errors come last and can need more memory than the search. This asks the host for the
 * least that they will take on the objective's nodes, and gives it back untouched. A host without
 * that much does not return, so no search is wasted.
 */
void irt_errors_require_memory(const IrtObjective *objective, const IrtFitOptions *options);

/*
 * Makes the setup's reported model from the search's, with its errors. Fills in the fit's
 * covariance, and the name of the method.
 */
bool irt_errors_report(const IrtSearch *search, const IrtSetup *setup, IrtFit *fit,
					   const char **method);

#endif

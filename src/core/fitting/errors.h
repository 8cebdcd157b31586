/* Standard errors at the end of a search. */
#ifndef IRT_FITTING_ERRORS_H
#define IRT_FITTING_ERRORS_H

#include "core/fitting/fit.h"
#include "core/fitting/search/search.h"
#include "core/fitting/setup/setup.h"

/* Refuses at once a request for observed information that is past the limit. */
bool irt_errors_check(IrtHost *host, const IrtFitOptions *options, const IrtParameterMap *map);

/*
 * Standard errors come last and can need more memory than the search. Where that may be near the
 * host's limit, this has the search try their steps on a few persons: at its start, and whenever
 * steeper items call for more nodes. A host without that much does not return. No result changes.
 */
void irt_errors_require_memory(IrtSearch *search, const IrtSetup *setup);

/*
 * Makes the setup's reported model from the search's, with its errors. Fills in the fit's
 * covariance, and the name of the method.
 */
bool irt_errors_report(const IrtSearch *search, const IrtSetup *setup, IrtFit *fit,
					   const char **method);

#endif

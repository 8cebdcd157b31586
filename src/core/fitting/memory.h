/* Standard errors come last and can need more memory than the search. */
#ifndef IRT_FITTING_MEMORY_H
#define IRT_FITTING_MEMORY_H

#include "core/fitting/fit.h"
#include "core/fitting/search/objective.h"

/*
 * Asks the host for the least that they will take on the objective's nodes, and gives it back
 * untouched. A host without that much does not return, so no search is wasted.
 */
void irt_errors_require_memory(const IrtObjective *objective, const IrtFitOptions *options);

#endif

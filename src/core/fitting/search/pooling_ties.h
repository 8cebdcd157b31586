/*
 * A parameter that rules tie has its prior terms in the first group item that uses it, its holder.
 * What the prior learns from it must then come from all the answers to it. Results belong to the
 * host.
 */
#ifndef IRT_FITTING_SEARCH_POOLING_TIES_H
#define IRT_FITTING_SEARCH_POOLING_TIES_H

#include "core/fitting/search/pooling_terms.h"

/* A copy in which each holder also has what the other items' answers say of its tied parameters. */
IrtStats irt_pooling_gather_ties(const IrtPooling *pooling, const IrtStats *stats);

/* The holder of which rules make a group item an exact copy, as in another group; or else itself.
 */
int irt_pooling_original(const IrtPooling *pooling, int e);

/* A group item's rows over its own free parameters and the ties it holds, as if the rest were
 * known. */
IrtMapRow *irt_pooling_own_rows(const IrtPooling *pooling, int e, int *n_places);

#endif

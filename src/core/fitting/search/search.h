/*
 * The search for the estimates. It joins the maximizer of optimize/, which knows nothing of items,
 * to the objective, to its preconditioner (curvature.h), to limits on a step, and to the policy on
 * priors. Everything belongs to the host.
 */
#ifndef IRT_FITTING_SEARCH_SEARCH_H
#define IRT_FITTING_SEARCH_SEARCH_H

#include "core/fitting/search/curvature.h"

typedef struct IrtSearch
{
	IrtObjective objective;
	IrtPoint at; /* where the objective's model stands, between calls */
	IrtPoint trial;
	IrtCurvature *curvature;
	IrtLbfgs *lbfgs;
	int iterations;
	bool warm; /* it begins at another fit's estimates, which tell that fit's pooled prior */

	/* Optional: sees the search before each iteration. */
	void (*observe)(const struct IrtSearch *search, void *observer);
	void *observer;
} IrtSearch;

/* Starts at the model's values, once the objective's inputs are set. The search must stay put. */
void irt_search_begin(IrtSearch *search, const IrtPriors *priors);

/*
 * Iterates until the predicted gain is below the tolerance. A rough search only finds a start: it
 * stops at an estimate that diverges, where a final one regularizes it.
 */
IrtOutcome irt_search_maximize(IrtSearch *search, double tolerance, int max_iterations, bool rough);

/* Searches and learns the pooled prior in turn, until that settles. False on an error. */
bool irt_search_learn_priors(IrtSearch *search, int max_iterations);

/* Goes on from the model, after its axes or its priors changed. */
void irt_search_restart(IrtSearch *search);

#endif

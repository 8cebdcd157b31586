/* The scoring methods along one factor. `buffer` is scratch with room for IRT_MAX_NODES. */
#ifndef IRT_SCORING_ONE_FACTOR_H
#define IRT_SCORING_ONE_FACTOR_H

#include "core/scoring/score.h"
#include "core/scoring/window.h"

typedef struct IrtPointScore
{
	double theta;
	double variance;
	IrtScoreStatus status;
} IrtPointScore;

/* The result's weights are in the buffer. */
IrtPosterior irt_integrate_posterior(const IrtLikelihood *likelihood, IrtTrait prior,
									 int refinement, double largest_step, double *buffer);

/* The highest point of likelihood times prior; with a precision of 0, of the likelihood. */
IrtPointScore irt_estimate_mode(const IrtLikelihood *likelihood, IrtTrait prior, double *buffer);

IrtPointScore irt_estimate_weighted(const IrtLikelihood *likelihood, double *buffer);

#endif

/*
 * Corrects the moments of a sample from a posterior, by Stein's (1981) identity.
 *
 * Where answers tell little about some direction of theta, the information on the population there
 * is a small difference between moments of the prior and of the posterior, and a sample's error in
 * the latter swamps it. Integration by parts gives that difference directly, from the gradient of
 * the log-likelihood. Its error then vanishes with the information, and also for a normal
 * posterior. Only irt_matching_new() allocates.
 */
#ifndef IRT_INFORMATION_MATCHING_H
#define IRT_INFORMATION_MATCHING_H

#include "core/information/points.h"
#include "core/integrate/sampler.h"

/* With P the prior's precision, u = P (theta - the prior's mean) are the means' scores. */
typedef struct IrtMatching
{
	const IrtSampler *sampler;
	double *mean;       /* of u */
	double *covariance; /* of u */
	double *residuals;  /* rows: the gradient less its regression on theta, in the units of u */
	double *rows;       /* scratch */
	double *correction;
} IrtMatching;

IrtMatching irt_matching_new(IrtHost *host, const IrtSampler *sampler);

/*
 * Shifts and stretches the points, to give them the better mean and covariance. False if it leaves
 * them, as a posterior that is far from normal may require.
 */
bool irt_match_points(const IrtMatching *matching, int group, const double *prior_mean,
					  IrtSample *sample);

/* Given the scores at the moved points, what their third and fourth moments lack: see terms.h. */
const double *irt_match_scores(const IrtMatching *matching, const IrtPointScores *scores);

#endif

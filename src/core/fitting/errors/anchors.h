/*
 * What the errors of fixed items add to a fit's. They have three parts. All share the error of the
 * base model's scale, which passes on whole. Each has its own error from the base's sample, and may
 * have drifted since; those two average out over the anchors. An anchor without a covariance is
 * exact. Everything belongs to the host.
 */
#ifndef IRT_FITTING_ERRORS_ANCHORS_H
#define IRT_FITTING_ERRORS_ANCHORS_H

#include "core/fitting/errors/joint.h"
#include "core/fitting/setup/setup.h"

typedef struct IrtAnchorErrors
{
	double **covariances; /* by group item, on the fit's factors; NULL if all anchors are exact */
	double *scale_error;  /* the part that they share */
	const IrtModel *base;
} IrtAnchorErrors;

IrtAnchorErrors irt_anchor_errors(const IrtMaximum *maximum, const IrtSetup *setup);

/* The variance of an anchor's drift along theta, from observed information by item. */
double irt_anchor_drift(const IrtMaximum *maximum, const IrtAnchorErrors *anchors,
						const IrtStats *observed);

/* The covariance of a cluster's modes from its anchors' own errors and drift. */
double *irt_anchor_modes_covariance(const IrtMaximum *maximum, const IrtAnchorErrors *anchors,
									const IrtClusterModes *cluster, double drift);

/* Adds the shared part to a finished model, whose anchors then get their covariances back. */
void irt_anchor_errors_pass_on(IrtHost *host, const IrtAnchorErrors *anchors, IrtModel *model);

#endif

/*
 * What an earlier fit found, as the prior of an update: a distribution about each item's estimates,
 * and a weak one that keeps new persons near the earlier ones. setup/release.h makes it.
 *
 * A steep slope has a larger error than a flat one. A normal prior would therefore give way more
 * where an estimate was too high, and slopes would sink from update to update. So as much of the
 * prior as its precision allows is a likelihood, of the answers that the estimates lead one to
 * expect. The rest is normal.
 */
#ifndef IRT_FITTING_SEARCH_EARLIER_H
#define IRT_FITTING_SEARCH_EARLIER_H

#include "core/model/parameter_map.h"

/* The persons who give the expected answers. A multiple of IRT_LANES. */
#define IRT_EARLIER_POINTS 16

typedef struct IrtEarlierItem
{
	const double *parameters;
	const double
		*precision;       /* of the normal part, over those; NULL for an item without this prior */
	const double *counts; /* of the expected answers: a row over the points for each category */
	double peak;          /* their log-likelihood at the estimates */
} IrtEarlierItem;

typedef struct IrtEarlier
{
	IrtEarlierItem *items; /* by group item */
	const double *thetas;  /* of the points: a row for each factor */
	double *scratch;       /* from irt_counts_scratch() */
	const double *latent;  /* the earlier populations, laid out as the model's latent array */
	int n_forwards;        /* items whose slope was clearly positive */
	int n_reversed;
} IrtEarlier;

/* Returns the log-likelihood of counts at the points, and adds its derivatives. `information` may
 * be NULL. */
double irt_earlier_answers(const IrtEarlier *earlier, const IrtItem *item, const double *counts,
						   double *gradient, double *information);

/* The counts that so many persons are expected to give. They belong to the host. */
double *irt_earlier_counts(IrtHost *host, const IrtEarlier *earlier, const IrtItem *item, double n);

/* The items' log prior, less its value at its peak. Adds its gradient in the free parameters. */
double irt_earlier_log_prior(const IrtEarlier *earlier, const IrtModel *model,
							 const IrtParameterMap *map, double *gradient);

/* A copy of a matrix over a group item's parameters, or else zeros, plus its prior's curvature. */
double *irt_earlier_information(IrtHost *host, const IrtEarlier *earlier, const IrtModel *model,
								int e, const double *matrix);

/* Adds all items' to the lower triangle of a matrix over the free parameters, unless it is NULL. */
void irt_earlier_add_information(IrtHost *host, const IrtEarlier *earlier, const IrtModel *model,
								 const IrtParameterMap *map, double *matrix);

#endif

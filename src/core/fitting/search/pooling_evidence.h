/*
 * What the answers say about the items, apart from the pooled prior. Near a maximum that is about
 * normal in each of an item's terms, so learning takes no pass over the data. Results belong to the
 * host.
 */
#ifndef IRT_FITTING_SEARCH_POOLING_EVIDENCE_H
#define IRT_FITTING_SEARCH_POOLING_EVIDENCE_H

#include "core/fitting/search/pooling_terms.h"

/* A log-likelihood of about linear * y - precision * y^2 / 2. For a slope, y includes its target.
 */
typedef struct IrtEvidence
{
	double precision;
	double linear;
	double undirected_precision; /* of a slope: the same two, without what presumes its direction */
	double undirected_linear;
	double forwards;   /* of a slope: the probability that it is not reversed */
	double integrated; /* how far it has the true posterior's mean and variance, from 0 to 1 */
} IrtEvidence;

/* By term. `stats` are those of a gradient, with the prior in them. */
IrtEvidence *irt_pooling_evidence(const IrtPooling *pooling, const IrtStats *stats,
								  double reliability);

/* A copy of the items' information with the prior's terms taken back out. */
double *irt_answers_information(const IrtPooling *pooling, const double *information);

/* Of a person's answers, roughly: from that information about theta, over all factors. */
double irt_mean_reliability(const IrtPooling *pooling, const double *of_answers);

/* The Cholesky factor of an item's information on its own parameters, as if the rest were known. */
typedef struct IrtOwnRoot
{
	const IrtMapRow *rows;
	int n_full;
	int n_own;
	double *factor;
	bool definite;
} IrtOwnRoot;

IrtOwnRoot irt_own_root(const IrtPooling *pooling, int e, const double *information);

/* Takes a gradient to those parameters, and divides it by the factor. */
void irt_own_whiten(const IrtOwnRoot *root, const double *full, double *own);

#endif

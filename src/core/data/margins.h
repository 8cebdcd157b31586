/*
 * What a fit must know about the data before it has a model: its items, values and groups, and how
 * often each occurs. Margins of chunks of persons add up. The arrays belong to the host or the
 * data.
 */
#ifndef IRT_DATA_MARGINS_H
#define IRT_DATA_MARGINS_H

#include "core/data/data.h"

typedef struct IrtMargins
{
	IRT_CODEBOOK;
	int n_covariates;
	const IrtKey *terms; /* their names, or NULL */
	IrtClusters clusters;
	int64_t n_persons;
	int64_t n_patterns;
	int64_t n_responses;

	double unusual_weight; /* one that is not 1; or 0 */
	int longest;           /* the most answers of any person */
	uint64_t digest;       /* a sum over persons, of their answers and weight */

	/* Sums of weights, by group: */
	double *counts; /* by cell */
	/* A square matrix of the products of (1, covariates). Its first value is the group's weight. */
	double *products;
} IrtMargins;

IrtMargins *irt_margins(IrtHost *host, const IrtData *data);

static inline double *
irt_margins_counts(const IrtMargins *margins, int group)
{
	return margins->counts + (size_t) group * margins->n_cells;
}

static inline double *
irt_margins_products(const IrtMargins *margins, int group)
{
	return margins->products +
		   (size_t) group * (1 + margins->n_covariates) * (1 + margins->n_covariates);
}

/* Whether every person answered every item. */
static inline bool
irt_margins_complete(const IrtMargins *margins)
{
	return margins->n_responses == margins->n_persons * margins->n_items;
}

/* The sum of all persons' weights. */
double irt_margins_weight(const IrtMargins *margins);

#endif

/* What the files that answer requests from data in memory share. */
#ifndef IRT_LIKELIHOOD_PASS_H
#define IRT_LIKELIHOOD_PASS_H

#include <math.h>

#include "core/integrate/grid.h"
#include "core/likelihood/item_blocks.h"
#include "core/likelihood/source.h"

typedef struct IrtPass
{
	IrtHost *host;
	const IrtBinding *binding;
	const IrtBlockedData *blocked; /* for a grid */
	const IrtRequest *request;
	IrtStats *stats; /* clear at the start */
} IrtPass;

/* The end of the patterns of a group of the data that the request reads. */
static inline int
irt_pass_end(const IrtPass *pass, int group)
{
	const int *first = pass->binding->data->first_pattern + group;

	return first[0] + (int) ceil((first[1] - first[0]) * pass->request->fraction);
}

static inline const double *
irt_pass_covariates(const IrtPass *pass, int pattern)
{
	const IrtData *data = pass->binding->data;

	return data->covariates ? data->covariates + (size_t) pattern * data->n_covariates : NULL;
}

/* Prefetches some rows of a table that is not in the cache, for the next person. */
IRT_INLINE void
irt_prefetch_rows(const double *table, size_t width, const uint32_t *rows, size_t n)
{
	for (size_t r = 0; r < n; r++)
		for (size_t q = 0; q < width; q += IRT_LANES)
			__builtin_prefetch(table + rows[r] * width + q, 0, 2);
}

/* For IRT_ASK_LOGLIK and IRT_ASK_GRADIENT: the passes of each method of quadrature. */
void irt_pass_on_grid(const IrtPass *pass);
void irt_pass_by_sampling(const IrtPass *pass);

/* Clears the statistics, runs whichever applies, and releases its memory. */
void irt_pass_run(const IrtPass *pass);

/* Fills in the gradient and information from counts laid out as the grid's log_p. */
void irt_pass_derive_on_grid(const IrtPass *pass, const IrtGrid *grid, const double *counts);

/* Expected counts of one item's categories at some nodes. */
typedef struct IrtCounts
{
	int n; /* a multiple of IRT_LANES; all rows are aligned */
	const double *eta;
	const double *theta[IRT_MAX_FACTORS]; /* NULL where the item does not load */
	const double *counts;                 /* a row for each category */
	size_t stride;
} IrtCounts;

/* Scratch that serves irt_counts_derive() for any of a model's items. */
double *irt_counts_scratch(IrtHost *host, const IrtModel *model);

/*
 * Adds the gradient of the log-likelihood that the counts would have as data, and (unless it is
 * NULL) its Fisher information. Returns the information about eta.
 */
double irt_counts_derive(const IrtItem *item, const IrtCounts *counts, double *scratch,
						 double *gradient, double *information);

#endif

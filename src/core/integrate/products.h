/*
 * A table as probabilities instead of logs, so that a posterior is a product and needs no exp().
 * That pays on a grid of few tiles with few rows a person, where nothing can underflow: each row is
 * scaled to peak at 1, and kept above a floor.
 */
#ifndef IRT_INTEGRATE_PRODUCTS_H
#define IRT_INTEGRATE_PRODUCTS_H

#include "core/integrate/grid.h"

/* Of one person, beside the prior. */
#define IRT_MOST_FACTORS_IN_PRODUCT 11

/* The caller's memory: room for the table's rows and one more, the prior. */
typedef struct IrtProbabilityTable
{
	double *rows;
	double *log_peaks;
} IrtProbabilityTable;

static inline bool
irt_grid_suits_products(const IrtGrid *grid)
{
	return grid->n_centre_tiles == 0 && grid->n_specifics == 0 && !grid->interpolation;
}

void irt_products_fill(const IrtGrid *grid, const double *prior, const double *table, size_t n_rows,
					   const IrtProbabilityTable *products);

/*
 * The posteriors of up to IRT_LANES persons, whose rows lie between neighbouring `starts`. False if
 * somebody's answers conflict so much that the floor could matter: use the logs then.
 */
bool irt_products_posteriors(const IrtGrid *grid, const IrtProbabilityTable *products,
							 const uint32_t *rows, const uint32_t *starts,
							 IrtPosteriorTiles *posteriors, int n);

#define IRT_PRODUCTS_AT_ONCE 128

/* What persons add to. `counts` has the table's rows, and `total` one; NULL if not wanted. */
typedef struct IrtProductSums
{
	double *loglik;
	double *counts;
	double *total;
} IrtProductSums;

/*
 * Adds up to IRT_PRODUCTS_AT_ONCE persons without storing their posteriors. Stops at the first for
 * whom the floor could matter, and returns how many were added.
 */
int irt_products_count(const IrtGrid *grid, const IrtProbabilityTable *products,
					   const uint32_t *rows, const uint32_t *starts, const double *weights, int n,
					   const IrtProductSums *sums);

#endif

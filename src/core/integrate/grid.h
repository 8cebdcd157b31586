/*
 * A quadrature's nodes, every item's log-probabilities at them, and one person's posterior over
 * them.
 *
 * Nodes come in tiles of IRT_LANES neighbours. A row is one value for each node of each tile and
 * then, on large grids, one for each tile's centre. The centres are summed first, to find the few
 * tiles that a posterior touches. A grid belongs to the host; reading it is thread-safe.
 */
#ifndef IRT_INTEGRATE_GRID_H
#define IRT_INTEGRATE_GRID_H

#include "core/base/vector.h"
#include "core/integrate/quadrature.h"

/* Up to this many tiles, summing them all is quicker than searching. */
#define IRT_FEW_TILES 10

/* The nodes of a specific factor. */
typedef struct IrtSpecificFactor
{
	int factor;
	int n_nodes;
	double *nodes;
	double step;
} IrtSpecificFactor;

typedef struct IrtGrid
{
	const IrtModel *model;
	int n_primary;
	int factors[IRT_MAX_GRID_FACTORS];
	double *theta[IRT_MAX_GRID_FACTORS]; /* a row for each primary factor */
	double log_volume;                   /* of the space that a node stands for */

	int n_tiles;
	int n_centre_tiles;
	int *all_tiles; /* 0, 1, 2, ... */
	size_t width;   /* of a row */
	double drop;    /* tiles this far below a posterior's peak, in logs, are left out */
	double centre_drop;

	const struct IrtInterpolation *interpolation; /* or NULL: see interpolation.h */

	int n_specifics;
	IrtSpecificFactor *specifics;
	int *specific_of; /* by group item; -1 for none */
	int most_depth;

	/* A group item has irt_grid_depth() rows for each category. */
	uint32_t *first_row; /* n_group_items + 1 */
	double *log_p;
} IrtGrid;

IrtGrid *irt_grid_new(IrtHost *host, const IrtModel *model, const IrtQuadrature *quadrature);

/* The specific factor of each group item, as a grid for this quadrature will have it. */
int *irt_grid_specific_map(IrtHost *host, const IrtModel *model, const IrtQuadrature *quadrature);

/* One row, or one for each node of the group item's specific factor. */
static inline int
irt_grid_depth(const IrtGrid *grid, int group_item)
{
	return grid->specific_of[group_item] < 0
			   ? 1
			   : grid->specifics[grid->specific_of[group_item]].n_nodes;
}

static inline uint32_t
irt_grid_row(const IrtGrid *grid, int group_item, int category)
{
	return grid->first_row[group_item] + (uint32_t) (category * irt_grid_depth(grid, group_item));
}

/* A group item's eta at each of its depth x width nodes. */
void irt_grid_eta(const IrtGrid *grid, int group_item, double *eta);

/* How many group items go in each block of irt_parallel(). */
int irt_grid_group_items_per_block(const IrtGrid *grid);

/* The row of log prior weights for a person with this mean, and the precision of the primaries. */
void irt_grid_prior(const IrtGrid *grid, const IrtPrecision *precision, const double *mean,
					double *row);

typedef struct IrtPosteriorTiles
{
	int n;
	int *tiles;
	double *weights; /* IRT_LANES for each of the tiles; they sum to `total` */
	double total;
	double log_likelihood;
	double *peaks; /* scratch */
	/* With interpolation: the posterior at the fine nodes of n_wide tiles in a row. It sums to 1.
	 */
	double *fine;
	int first_wide;
	int n_wide;
} IrtPosteriorTiles;

IrtPosteriorTiles irt_posterior_tiles_new(IrtHost *host, const IrtGrid *grid);

/* The posterior whose log is `base` plus some rows of a table. */
void irt_grid_posterior(const IrtGrid *grid, const double *base, const double *table,
						const uint32_t *rows, int n_rows, IrtPosteriorTiles *posterior);

/*
 * The same in two halves. One person's work is a long chain of dependent steps, so a pass is
 * quicker if it begins up to IRT_LANES posteriors and then finishes them together.
 */
void irt_grid_posterior_begin(const IrtGrid *grid, const double *base, const double *table,
							  const uint32_t *rows, int n_rows, IrtPosteriorTiles *posterior);
void irt_grid_posteriors_finish(const IrtGrid *grid, IrtPosteriorTiles *posteriors, int n);

/*
 * Begins the posteriors of persons with one base, whose rows lie between neighbouring `starts`. The
 * sums are the same, but a table too large for the cache is read once for all of them.
 */
void irt_grid_posteriors_begin(const IrtGrid *grid, const double *base, const double *table,
							   const uint32_t *rows, const uint32_t *starts,
							   IrtPosteriorTiles *posteriors, int n);

/* Adds weight times the posterior to `total`, and to some rows of a table. */
void irt_grid_add_counts(const IrtGrid *grid, IrtPosteriorTiles *posterior, double weight,
						 double *total, double *table, const uint32_t *rows, int n_rows);

/* The same for persons as irt_grid_posteriors_begin() takes them. */
void irt_grid_add_counts_together(const IrtGrid *grid, IrtPosteriorTiles *posteriors,
								  const double *weights, int n, double *total, double *table,
								  const uint32_t *rows, const uint32_t *starts);

/* The posterior mean of a row's values. */
double irt_posterior_mean(const IrtPosteriorTiles *posterior, const double *row);

/*
 * Integrates a specific factor, N(mean, variance), out of some answers, each given by its first
 * row. `marginal` gets their log-likelihood at each primary node, and `conditional` (depth rows,
 * and room for one more) the factor's posterior there.
 */
void irt_specific_integrate(const IrtGrid *grid, const IrtSpecificFactor *specific, double mean,
							double variance, const uint32_t *rows, int n_rows, double *marginal,
							double *conditional);

#endif

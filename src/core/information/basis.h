/*
 * Polynomials that are orthonormal under one person's posterior on a one-factor grid, and the
 * projections of functions on them. A basis belongs to the host, and serves one person after
 * another.
 */
#ifndef IRT_INFORMATION_BASIS_H
#define IRT_INFORMATION_BASIS_H

#include "core/integrate/grid.h"

#define IRT_MOST_POLYNOMIALS 128

typedef struct IrtBasis
{
	const IrtGrid *grid;

	/* The posterior, which lives on n_nodes from first_node. */
	int first_node;
	int n_nodes;
	double *posterior;
	double mean;
	double variance;

	int n_polynomials;   /* so far, the constant included */
	int n_handed;        /* of those, by irt_basis_advance() */
	double *polynomials; /* a row each */
	IrtLanes *tests;     /* by node: the posterior times the latest polynomials */
} IrtBasis;

IrtBasis irt_basis_new(IrtHost *host, const IrtGrid *grid);

/*
 * Starts up to IRT_LANES bases again, each with its own posterior. The work on one is a long chain
 * of dependent steps, so several are quicker together.
 */
void irt_bases_start(IrtBasis *bases, const IrtPosteriorTiles *posteriors, int n);

/*
 * Puts the next IRT_LANES polynomials in the lanes, and returns how many there are. Fewer means
 * that the posterior's nodes allow no more.
 */
int irt_basis_advance(IrtBasis *basis);

/* Room that `projections` needs beyond n_rows. */
#define IRT_BASIS_BATCH 8

/* Projects rows of values at the grid's nodes on the latest polynomials, and sums the squares of
 * the results. */
void irt_basis_project(const IrtBasis *basis, const double *const *rows, int n_rows,
					   IrtLanes *projections, IrtLanes *squares);

#endif

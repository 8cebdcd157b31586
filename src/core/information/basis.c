#include "core/information/basis.h"

#include <math.h>

#define NEGLIGIBLE 1e-7
#define VANISHED 1e-9 /* a polynomial's norm against the last one's, in steps of the grid */

IrtBasis
irt_basis_new(IrtHost *host, const IrtGrid *grid)
{
	return (IrtBasis){
		.grid = grid,
		.posterior = IRT_NEW_RAW(host, double, grid->width),
		.polynomials = IRT_NEW_RAW(host, double, (IRT_MOST_POLYNOMIALS + IRT_LANES) * grid->width),
		.tests = IRT_NEW_RAW(host, IrtLanes, grid->width)};
}

/* Spreads the tiles over one stretch of nodes, without its negligible ends. */
IRT_VECTORIZED void
irt_basis_take_posterior(IrtBasis *basis, const IrtPosteriorTiles *tiles)
{
	const double *theta = basis->grid->theta[0];
	int first = tiles->tiles[0] * IRT_LANES, end = (tiles->tiles[tiles->n - 1] + 1) * IRT_LANES;
	IrtLanes *posterior = (IrtLanes *) basis->posterior, squares = {0};

	basis->mean = irt_posterior_mean(tiles, theta);
	memset(basis->posterior + first, 0, (end - first) * sizeof(double));
	for (int i = 0; i < tiles->n; i++)
	{
		const int tile = tiles->tiles[i];
		const IrtLanes deviations = ((const IrtLanes *) theta)[tile] - basis->mean;

		posterior[tile] = ((const IrtLanes *) tiles->weights)[i] * (1 / tiles->total);
		squares += posterior[tile] * deviations * deviations;
	}
	basis->variance = irt_lanes_sum(&squares);
	while (first < end - 1 && basis->posterior[first] < NEGLIGIBLE)
		basis->posterior[first++] = 0;
	while (first < end - 1 && basis->posterior[end - 1] < NEGLIGIBLE)
		basis->posterior[--end] = 0;
	basis->first_node = first;
	basis->n_nodes = end - first;
	basis->n_polynomials = 0;
}

/*
 * The first IRT_LANES polynomials, by Stieltjes's three-term recurrence. They are scaled only at
 * the end, so that each waits for the last as briefly as it can.
 */
IRT_INLINE void
add_first_polynomials(IrtBasis *basis)
{
	const int first = basis->first_node / IRT_LANES, most = IRT_MIN(basis->n_nodes, IRT_LANES);
	const int end = irt_pad(basis->first_node + basis->n_nodes) / IRT_LANES;
	const size_t width = basis->grid->width / IRT_LANES;
	const IrtLanes *theta = (const IrtLanes *) basis->grid->theta[0];
	const IrtLanes *posterior = (const IrtLanes *) basis->posterior;
	IrtLanes *rows = (IrtLanes *) basis->polynomials;
	double norms[IRT_LANES], centre = 0, ratio = 0;

	for (int degree = 0; degree < most; degree++)
	{
		IrtLanes *next = rows + degree * width, squares = {0}, moments = {0};

		for (int t = first; t < end; t++)
		{
			const IrtLanes x = theta[t] - basis->mean;
			IrtLanes value = degree > 0 ? (next - width)[t] * (x - centre) : 1 + (IrtLanes){0};

			if (degree > 1)
				value -= ratio * (next - 2 * width)[t];
			next[t] = value;
			squares += posterior[t] * value * value;
			moments += posterior[t] * x * value * value;
		}
		norms[degree] = irt_lanes_sum(&squares);
		centre = irt_lanes_sum(&moments) / norms[degree];
		ratio = degree > 0 ? norms[degree] / norms[degree - 1] : 0;
		if (degree > 0 && !(ratio > pow(VANISHED * (theta[0][1] - theta[0][0]), 2)))
			break;
		basis->n_polynomials++;
	}
	for (int degree = 0; degree < basis->n_polynomials; degree++)
	{
		const double scale = 1 / sqrt(norms[degree]);

		for (int t = first; t < end; t++)
			rows[degree * width + t] *= scale;
	}
}

/* That recurrence drifts at high degrees, which take Gram-Schmidt. False if nothing is left. */
IRT_INLINE bool
add_polynomial(IrtBasis *basis)
{
	const int degree = basis->n_polynomials, first = basis->first_node / IRT_LANES;
	const int end = irt_pad(basis->first_node + basis->n_nodes) / IRT_LANES;
	const size_t width = basis->grid->width / IRT_LANES;
	const IrtLanes *theta = (const IrtLanes *) basis->grid->theta[0];
	const IrtLanes *posterior = (const IrtLanes *) basis->posterior;
	IrtLanes *next = (IrtLanes *) basis->polynomials + degree * width, squares = {0};

	for (int t = first; t < end; t++)
		next[t] = (next - width)[t] * (theta[t] - basis->mean);
	for (int lower = 0; lower < degree; lower++)
	{
		const IrtLanes *other = (const IrtLanes *) basis->polynomials + lower * width;
		IrtLanes products = {0};

		for (int t = first; t < end; t++)
			products += posterior[t] * other[t] * next[t];

		const double projection = irt_lanes_sum(&products);

		for (int t = first; t < end; t++)
			next[t] -= projection * other[t];
	}
	for (int t = first; t < end; t++)
		squares += posterior[t] * next[t] * next[t];

	const double norm = sqrt(irt_lanes_sum(&squares)), scale = 1 / norm;

	if (!(norm > VANISHED * fabs(theta[0][1] - theta[0][0])))
		return false;
	for (int t = first; t < end; t++)
		next[t] *= scale;
	basis->n_polynomials++;
	return true;
}

IRT_VECTORIZED int
irt_basis_advance(IrtBasis *basis)
{
	const int most = IRT_MIN(basis->n_nodes, IRT_MOST_POLYNOMIALS) - basis->n_polynomials;
	const size_t width = basis->grid->width;
	double *rows = basis->polynomials + basis->n_polynomials * width + basis->first_node;
	int n_lanes = 0;

	if (basis->n_polynomials == 0)
	{
		add_first_polynomials(basis);
		n_lanes = basis->n_polynomials;
	}
	else
		while (n_lanes < IRT_MIN(most, IRT_LANES) && add_polynomial(basis))
			n_lanes++;
	for (int lane = n_lanes; lane < IRT_LANES; lane++)
		memset(rows + lane * width, 0, basis->n_nodes * sizeof(double));
	for (int q = 0; q < basis->n_nodes; q++, rows++)
		basis->tests[q] =
			basis->posterior[basis->first_node + q] *
			(IrtLanes){rows[0],         rows[width],     rows[2 * width], rows[3 * width],
					   rows[4 * width], rows[5 * width], rows[6 * width], rows[7 * width]};
	return n_lanes;
}

/* Several rows at once, so that they share the loads. */
IRT_VECTORIZED void
irt_basis_project(const IrtBasis *basis, const double *const *rows, int n_rows,
				  IrtLanes *projections, IrtLanes *squares)
{
	const IrtLanes *tests = basis->tests;
	const int n_nodes = basis->n_nodes, first_node = basis->first_node;
	IrtLanes total = {0};

	for (int r = 0; r < n_rows; r += IRT_BASIS_BATCH)
	{
		const double *batch[IRT_BASIS_BATCH];
		IrtLanes sums[IRT_BASIS_BATCH] = {0};

#pragma GCC unroll 8
		for (int i = 0; i < IRT_BASIS_BATCH; i++)
			batch[i] = rows[IRT_MIN(r + i, n_rows - 1)] + first_node;
		for (int q = 0; q < n_nodes; q++)
		{
#pragma GCC unroll 8
			for (int i = 0; i < IRT_BASIS_BATCH; i++)
				sums[i] += tests[q] * batch[i][q];
		}
#pragma GCC unroll 8
		for (int i = 0; i < IRT_BASIS_BATCH; i++)
		{
			projections[r + i] = sums[i];
			if (r + i < n_rows)
				total += sums[i] * sums[i];
		}
	}
	*squares = total;
}

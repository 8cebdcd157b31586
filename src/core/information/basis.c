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
IRT_INLINE void
take_posterior(IrtBasis *basis, const IrtPosteriorTiles *tiles)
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
	basis->n_polynomials = basis->n_handed = 0;
}

/* Where Stieltjes's three-term recurrence stands. */
typedef struct Recurrence
{
	double norms[IRT_LANES];
	double centre;
	double ratio;
} Recurrence;

/* The next of the first polynomials, not yet scaled, unless nothing is left. */
IRT_INLINE void
recur(IrtBasis *basis, const int degree, Recurrence *state)
{
	const int first = basis->first_node / IRT_LANES;
	const int end = irt_pad(basis->first_node + basis->n_nodes) / IRT_LANES;
	const size_t width = basis->grid->width / IRT_LANES;
	const IrtLanes *theta = (const IrtLanes *) basis->grid->theta[0];
	const IrtLanes *posterior = (const IrtLanes *) basis->posterior;
	const double mean = basis->mean, centre = state->centre, ratio = state->ratio;
	IrtLanes *next = (IrtLanes *) basis->polynomials + degree * width, squares = {0}, moments = {0};

	for (int t = first; t < end; t++)
	{
		const IrtLanes x = theta[t] - mean;
		IrtLanes value = degree > 0 ? (next - width)[t] * (x - centre) : 1 + (IrtLanes){0};

		if (degree > 1)
			value -= ratio * (next - 2 * width)[t];
		next[t] = value;
		squares += posterior[t] * value * value;
		moments += posterior[t] * x * value * value;
	}
	state->norms[degree] = irt_lanes_sum(&squares);
	state->centre = irt_lanes_sum(&moments) / state->norms[degree];
	state->ratio = degree > 0 ? state->norms[degree] / state->norms[degree - 1] : 0;
	if (degree == 0 || state->ratio > pow(VANISHED * (theta[0][1] - theta[0][0]), 2))
		basis->n_polynomials++;
}

IRT_VECTORIZED void
irt_bases_start(IrtBasis *bases, const IrtPosteriorTiles *posteriors, int n)
{
	Recurrence states[IRT_LANES];

	for (int p = 0; p < n; p++)
	{
		take_posterior(&bases[p], &posteriors[p]);
		states[p] = (Recurrence){{1, 1, 1, 1, 1, 1, 1, 1}};
	}
#pragma GCC unroll 8
	for (int degree = 0; degree < IRT_LANES; degree++)
		for (int p = 0; p < n; p++)
			if (bases[p].n_polynomials == degree && degree < bases[p].n_nodes)
				recur(&bases[p], degree, &states[p]);
	for (int p = 0; p < n; p++)
	{
		const int first = bases[p].first_node / IRT_LANES;
		const int end = irt_pad(bases[p].first_node + bases[p].n_nodes) / IRT_LANES;
		const size_t width = bases[p].grid->width / IRT_LANES;
		IrtLanes *rows = (IrtLanes *) bases[p].polynomials;
		double scales[IRT_LANES];

		IRT_SIMD
		for (int degree = 0; degree < IRT_LANES; degree++)
			scales[degree] = 1 / sqrt(states[p].norms[degree]);
		for (int degree = 0; degree < bases[p].n_polynomials; degree++)
			for (int t = first; t < end; t++)
				rows[degree * width + t] *= scales[degree];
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
	const int most =
		IRT_MIN(IRT_MIN(basis->n_nodes, IRT_MOST_POLYNOMIALS), basis->n_handed + IRT_LANES);
	const size_t width = basis->grid->width;
	double *rows = basis->polynomials + basis->n_handed * width + basis->first_node;

	while (basis->n_handed > 0 && basis->n_polynomials < most && add_polynomial(basis))
		continue;

	const int n_lanes = basis->n_polynomials - basis->n_handed;

	basis->n_handed = basis->n_polynomials;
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

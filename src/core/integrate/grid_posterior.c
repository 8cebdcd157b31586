/* One person's posterior on a grid: the inner loop of a fit. */
#include <float.h>
#include <math.h>

#include "core/integrate/interpolation.h"

/* Tiles that are summed together, in registers. */
#define BATCH 4

/* Of each person at a time, on a long test: few enough for their tiles to stay in the cache. */
#define ROWS_PER_STRETCH 64

IrtPosteriorTiles
irt_posterior_tiles_new(IrtHost *host, const IrtGrid *grid)
{
	return (IrtPosteriorTiles){
		.tiles = IRT_NEW_RAW(host, int, grid->n_tiles + 1),
		.fine = grid->interpolation
					? IRT_NEW_RAW(host, double, grid->width * grid->interpolation->n_tiles)
					: NULL,
		.peaks = IRT_NEW_RAW(host, double, grid->n_tiles),
		.weights = IRT_NEW_RAW(host, double, grid->width)};
}

IRT_VECTORIZED void
irt_grid_prior(const IrtGrid *grid, const IrtPrecision *precision, const double *mean, double *row)
{
	const double constant = precision->log_constant + grid->log_volume;
	double primary_mean[IRT_MAX_GRID_FACTORS];

	IRT_SIMD
	for (size_t q = 0; q < grid->width; q++)
		row[q] = constant;
	for (int i = 0; i < grid->n_primary; i++)
		primary_mean[i] = mean[grid->factors[i]];
	irt_add_log_kernel(precision, primary_mean, grid->theta, grid->width, row);
}

typedef struct Rows
{
	const IrtLanes *base; /* or NULL, to go on from earlier sums */
	const IrtLanes *table;
	size_t width; /* in tiles */
	const uint32_t *rows;
	int n;
} Rows;

IRT_INLINE void
sum_batch(const Rows *rows, const int *tiles, const int n, IrtLanes *out)
{
	IrtLanes sums[BATCH];

#pragma GCC unroll 4
	for (int i = 0; i < n; i++)
		sums[i] = rows->base ? rows->base[tiles[i]] : out[i];
	for (int r = 0; r < rows->n; r++)
	{
		const IrtLanes *row = rows->table + rows->rows[r] * rows->width;

#pragma GCC unroll 4
		for (int i = 0; i < n; i++)
			sums[i] += row[tiles[i]];
	}
#pragma GCC unroll 4
	for (int i = 0; i < n; i++)
		out[i] = sums[i];
}

IRT_INLINE void
sum_rows(const Rows *rows, const int *tiles, int n, IrtLanes *out)
{
	for (; n >= BATCH; n -= BATCH, tiles += BATCH, out += BATCH)
		sum_batch(rows, tiles, BATCH, out);
	if (n == 3)
		sum_batch(rows, tiles, 3, out);
	else if (n == 2)
		sum_batch(rows, tiles, 2, out);
	else if (n == 1)
		sum_batch(rows, tiles, 1, out);
}

IRT_INLINE double
tile_peak(const double *v)
{
	const double a = IRT_MAX(v[0], v[1]), b = IRT_MAX(v[2], v[3]);
	const double c = IRT_MAX(v[4], v[5]), d = IRT_MAX(v[6], v[7]);
	const double left = IRT_MAX(a, b), right = IRT_MAX(c, d);

	return IRT_MAX(left, right);
}

/* Lists the tiles whose centres, summed in the weights, are near enough to the best one. */
IRT_INLINE int
search_tiles(const IrtGrid *grid, IrtPosteriorTiles *posterior)
{
	const double *centres = posterior->weights;
	const double floor = irt_max(centres, (size_t) grid->n_tiles) - grid->centre_drop;
	int n = 0;

	for (int tile = 0; tile < grid->n_tiles; tile++)
	{
		posterior->tiles[n] = tile;
		n += centres[tile] >= floor;
	}
	if (!grid->interpolation)
		return n;

	/* An interpolated tile is many SDs wide, so a posterior may lie far from its centre. */
	const int first = IRT_MAX(posterior->tiles[0] - 1, 0),
			  last = IRT_MIN(posterior->tiles[n - 1] + 1, grid->n_tiles - 1);

	for (n = 0; first + n <= last; n++)
		posterior->tiles[n] = first + n;
	return n;
}

IRT_VECTORIZED void
irt_grid_posterior_begin(const IrtGrid *grid, const double *base, const double *table,
						 const uint32_t *rows, int n_rows, IrtPosteriorTiles *posterior)
{
	const Rows terms = {(const IrtLanes *) base, (const IrtLanes *) table, grid->width / IRT_LANES,
						rows, n_rows};
	const bool search = grid->n_centre_tiles > 0;

	if (search)
		sum_rows(&terms, grid->all_tiles + grid->n_tiles, grid->n_centre_tiles,
				 (IrtLanes *) posterior->weights);
	posterior->n = search ? search_tiles(grid, posterior) : grid->n_tiles;
	sum_rows(&terms, search ? posterior->tiles : grid->all_tiles, posterior->n,
			 (IrtLanes *) posterior->weights);
}

/* The stretches into which persons' rows are cut, so that all read one part of the table at a time.
 */
IRT_INLINE uint64_t
count_stretches(const uint32_t *starts, int n)
{
	return 1 + (starts[n] - starts[0]) / (uint32_t) n / ROWS_PER_STRETCH;
}

IRT_INLINE void
take_stretch(const uint32_t *rows, const uint32_t *start, uint64_t stretch, uint64_t n_stretches,
			 Rows *part)
{
	const uint64_t length = start[1] - start[0], first = length * stretch / n_stretches;

	part->rows = rows + start[0] + first;
	part->n = (int) (length * (stretch + 1) / n_stretches - first);
}

/* Sums the persons' rows side by side: at the same tiles or, if those are NULL, at their own. */
IRT_INLINE void
sum_together(Rows terms, const uint32_t *starts, const int *tiles, IrtPosteriorTiles *posteriors,
			 int n)
{
	const uint32_t *rows = terms.rows;
	const uint64_t n_stretches = count_stretches(starts, n);

	for (uint64_t stretch = 0; stretch < n_stretches; stretch++, terms.base = NULL)
		for (int p = 0; p < n; p++)
		{
			take_stretch(rows, starts + p, stretch, n_stretches, &terms);
			sum_rows(&terms, tiles ? tiles : posteriors[p].tiles, posteriors[p].n,
					 (IrtLanes *) posteriors[p].weights);
		}
}

IRT_VECTORIZED void
irt_grid_posteriors_begin(const IrtGrid *grid, const double *base, const double *table,
						  const uint32_t *rows, const uint32_t *starts,
						  IrtPosteriorTiles *posteriors, int n)
{
	const Rows terms = {(const IrtLanes *) base, (const IrtLanes *) table, grid->width / IRT_LANES,
						rows, 0};
	const bool search = grid->n_centre_tiles > 0;

	for (int p = 0; p < n; p++)
		posteriors[p].n = search ? grid->n_centre_tiles : grid->n_tiles;
	sum_together(terms, starts, grid->all_tiles + (search ? grid->n_tiles : 0), posteriors, n);
	if (!search)
		return;
	for (int p = 0; p < n; p++)
		posteriors[p].n = search_tiles(grid, &posteriors[p]);
	sum_together(terms, starts, NULL, posteriors, n);
}

/* Keeps the tiles near the peak, as distances below it, and returns the peak. */
IRT_INLINE double
trim(const IrtGrid *grid, IrtPosteriorTiles *posterior)
{
	const int n = posterior->n;
	const int *tiles = grid->n_centre_tiles > 0 ? posterior->tiles : grid->all_tiles;
	IrtLanes *weights = (IrtLanes *) posterior->weights;
	double *peaks = posterior->peaks, peak = -DBL_MAX;
	int kept = 0;

	for (int i = 0; i < n; i++)
	{
		peaks[i] = tile_peak((const double *) &weights[i]);
		peak = IRT_MAX(peaks[i], peak);
	}

	const double floor = peak - grid->drop;

	for (int i = 0; i < n; i++)
	{
		posterior->tiles[kept] = tiles[i];
		weights[kept] = weights[i] - peak;
		kept += peaks[i] >= floor;
	}
	posterior->n = kept;
	return peak;
}

IRT_VECTORIZED void
irt_grid_posteriors_finish(const IrtGrid *grid, IrtPosteriorTiles *posteriors, int n)
{
	double log_totals[IRT_LANES] = {1, 1, 1, 1, 1, 1, 1, 1};

	for (int p = 0; p < n; p++)
		posteriors[p].log_likelihood = grid->interpolation
										   ? irt_interpolate_posterior(grid, &posteriors[p])
										   : trim(grid, &posteriors[p]);
	for (int p = 0; !grid->interpolation && p < n; p++)
		irt_exp(posteriors[p].weights, (size_t) posteriors[p].n * IRT_LANES);
	for (int p = 0; p < n; p++)
	{
		IrtLanes total = {0};

		for (int i = 0; i < posteriors[p].n; i++)
			total += ((const IrtLanes *) posteriors[p].weights)[i];
		log_totals[p] = posteriors[p].total = irt_lanes_sum(&total);
	}
	irt_log(log_totals, IRT_LANES);
	for (int p = 0; p < n; p++)
		posteriors[p].log_likelihood += log_totals[p];
}

void
irt_grid_posterior(const IrtGrid *grid, const double *base, const double *table,
				   const uint32_t *rows, int n_rows, IrtPosteriorTiles *posterior)
{
	irt_grid_posterior_begin(grid, base, table, rows, n_rows, posterior);
	irt_grid_posteriors_finish(grid, posterior, 1);
}

IRT_INLINE void
count_batch(const IrtLanes *weights, double scale, const int *tiles, const int n, IrtLanes *total,
			IrtLanes *table, const Rows *rows)
{
	IrtLanes scaled[BATCH];
	size_t at[BATCH];

#pragma GCC unroll 4
	for (int i = 0; i < n; i++)
	{
		at[i] = (size_t) tiles[i];
		scaled[i] = weights[i] * scale;
		if (total)
			total[at[i]] += scaled[i];
	}
	for (int r = 0; r < rows->n; r++)
	{
		IrtLanes *row = table + rows->rows[r] * rows->width;

#pragma GCC unroll 4
		for (int i = 0; i < n; i++)
			row[at[i]] += scaled[i];
	}
}

IRT_VECTORIZED void
irt_grid_add_counts(const IrtGrid *grid, IrtPosteriorTiles *posterior, double weight, double *total,
					double *table, const uint32_t *rows, int n_rows)
{
	const Rows targets = {.width = grid->width / IRT_LANES, .rows = rows, .n = n_rows};
	const IrtLanes *weights = (const IrtLanes *) posterior->weights;
	const int *tiles = posterior->tiles;
	const double scale = weight / posterior->total;
	int n = posterior->n;

	for (; n >= BATCH; n -= BATCH, tiles += BATCH, weights += BATCH)
		count_batch(weights, scale, tiles, BATCH, (IrtLanes *) total, (IrtLanes *) table, &targets);
	if (n == 3)
		count_batch(weights, scale, tiles, 3, (IrtLanes *) total, (IrtLanes *) table, &targets);
	else if (n == 2)
		count_batch(weights, scale, tiles, 2, (IrtLanes *) total, (IrtLanes *) table, &targets);
	else if (n == 1)
		count_batch(weights, scale, tiles, 1, (IrtLanes *) total, (IrtLanes *) table, &targets);
}

void
irt_grid_add_counts_together(const IrtGrid *grid, IrtPosteriorTiles *posteriors,
							 const double *weights, int n, double *total, double *table,
							 const uint32_t *rows, const uint32_t *starts)
{
	const uint64_t n_stretches = count_stretches(starts, n);
	Rows part;

	for (uint64_t stretch = 0; stretch < n_stretches; stretch++, total = NULL)
		for (int p = 0; p < n; p++)
		{
			take_stretch(rows, starts + p, stretch, n_stretches, &part);
			irt_grid_add_counts(grid, &posteriors[p], weights[p], total, table, part.rows, part.n);
		}
}

IRT_VECTORIZED double
irt_posterior_mean(const IrtPosteriorTiles *posterior, const double *row)
{
	IrtLanes sum = {0};

	for (int i = 0; i < posterior->n; i++)
		sum += ((const IrtLanes *) posterior->weights)[i] *
			   ((const IrtLanes *) row)[posterior->tiles[i]];
	return irt_lanes_sum(&sum) / posterior->total;
}

IRT_VECTORIZED void
irt_specific_integrate(const IrtGrid *grid, const IrtSpecificFactor *specific, double mean,
					   double variance, const uint32_t *rows, int n_rows, double *marginal,
					   double *conditional)
{
	const size_t width = grid->width, n_tiles = width / IRT_LANES,
				 depth = (size_t) specific->n_nodes;
	const IrtTrait trait = irt_trait(mean, variance);
	const double constant = irt_trait_log_peak(&trait) + log(specific->step);
	const Rows terms = {(const IrtLanes *) conditional, (const IrtLanes *) grid->log_p, n_tiles,
						rows, n_rows};
	double *peak = conditional + depth * width;

	for (size_t s = 0; s < depth; s++)
	{
		const double prior = constant + irt_trait_log_kernel(&trait, specific->nodes[s]);
		double *joint = conditional + s * width;
		Rows layer = terms;

		layer.base += s * n_tiles;
		layer.table += s * n_tiles;
		IRT_SIMD
		for (size_t q = 0; q < width; q++)
			joint[q] = prior;
		sum_rows(&layer, grid->all_tiles, (int) n_tiles, (IrtLanes *) joint);
		IRT_SIMD
		for (size_t q = 0; q < width; q++)
			peak[q] = s == 0 || joint[q] > peak[q] ? joint[q] : peak[q];
	}

	IrtLanes *layers = (IrtLanes *) conditional;

	for (size_t s = 0; s < depth; s++)
		for (size_t t = 0; t < n_tiles; t++)
			layers[s * n_tiles + t] -= ((const IrtLanes *) peak)[t];
	irt_exp(conditional, depth * width);
	for (size_t t = 0; t < n_tiles; t++)
	{
		IrtLanes total = {0};

		for (size_t s = 0; s < depth; s++)
			total += layers[s * n_tiles + t];
		((IrtLanes *) marginal)[t] = total;
		total = 1 / total;
		for (size_t s = 0; s < depth; s++)
			layers[s * n_tiles + t] *= total;
	}
	irt_log(marginal, width);
	irt_add_scaled(marginal, 1, peak, width);
}

#include "core/information/complete.h"

#define STEP 1e-5

typedef struct Probe
{
	const IrtGroupItem *group_item;
	const IrtCounts *given;
	IrtItem item; /* with parameters that may be moved */
	double *eta;
	double *ones;
	double *scratch;
} Probe;

static bool
admissible_after(Probe *probe, int parameter, double step)
{
	double *value = &probe->item.parameters[parameter];
	const double before = *value;

	*value += step;

	const bool admissible = irt_item_admissible(&probe->item);

	*value = before;
	return admissible;
}

/* Along eta, a slope's gradient is that of a shift of eta under the counts weighted by its factor.
 */
static void
slope_gradients(const Probe *probe, IrtCounts counts, double *gradient)
{
	double all[IRT_MAX_ITEM_PARAMETERS];

	counts.theta[0] = probe->ones;
	for (int f = 0; f < probe->item.n_factors; f++)
		if (irt_group_item_loads(probe->group_item, f))
		{
			memset(all, 0, irt_item_n_parameters(&probe->item) * sizeof(double));
			counts.counts += probe->item.n_categories * counts.stride;
			irt_counts_derive(&probe->item, &counts, probe->scratch, all, NULL);
			gradient[f] = all[0];
		}
}

static void
derive_after(Probe *probe, int parameter, double step, double *gradient, double *information)
{
	IrtCounts counts = *probe->given;
	double *value = &probe->item.parameters[parameter];
	const double before = *value;

	*value += step;
	memset(gradient, 0, irt_item_n_parameters(&probe->item) * sizeof(double));
	if (counts.eta)
		slope_gradients(probe, counts, gradient);
	else
	{
		counts.eta = memset(probe->eta, 0, counts.n * sizeof(double));
		for (int f = 0; f < probe->item.n_factors; f++)
			if (counts.theta[f])
				irt_add_scaled(probe->eta, probe->item.parameters[f], counts.theta[f],
							   (size_t) counts.n);
	}
	irt_counts_derive(&probe->item, &counts, probe->scratch, gradient, information);
	*value = before;
}

/*
 * Central differences of the analytic gradient are good to about nine digits, and spare every
 * family its second derivatives. Fixed parameters are not moved. Nor is the shape of a loglinear
 * item at nodes of theta, where each of up to 198 parameters would cost the square of that.
 */
void
irt_item_curvature(IrtHost *host, const IrtGroupItem *group_item, const IrtCounts *counts,
				   double *scratch, double *curvature)
{
	const IrtMark mark = irt_mark(host);
	const int n = irt_item_n_parameters(&group_item->item);
	const int n_slopes = group_item->item.n_factors;
	const bool slopes_only = !counts->eta && irt_family_is_loglinear(group_item->item.family);
	double above[IRT_MAX_ITEM_PARAMETERS], below[IRT_MAX_ITEM_PARAMETERS];
	Probe probe = {.group_item = group_item,
				   .given = counts,
				   .item = irt_item_copy(host, &group_item->item),
				   .eta = IRT_NEW_RAW(host, double, 2 * counts->n),
				   .scratch = scratch};

	probe.ones = probe.eta + counts->n;
	for (int q = 0; q < counts->n; q++)
		probe.ones[q] = 1;
	memset(curvature, 0, sizeof(double) * n * n);
	if (slopes_only)
		derive_after(&probe, 0, 0, above, curvature);
	for (int i = counts->eta ? n_slopes : 0; i < (slopes_only ? n_slopes : n); i++)
	{
		double step = STEP;

		if (irt_parameter_fixed(group_item, i))
			continue;
		host->poll(host);
		while (step > 1e-20 && !(admissible_after(&probe, i, 1e4 * step) &&
								 admissible_after(&probe, i, -1e4 * step)))
			step /= 10;
		derive_after(&probe, i, step, above, NULL);
		derive_after(&probe, i, -step, below, NULL);
		for (int j = 0; j < n; j++)
			curvature[i * n + j] = curvature[j * n + i] = (below[j] - above[j]) / (2 * step);
	}
	irt_release(host, mark);
}

/* The primary factors' nodes come again for each node of a specific one. */
static IrtCounts
counts_on_grid(IrtHost *host, const IrtGrid *grid, int e, const double *all)
{
	const size_t width = grid->width, n = width * irt_grid_depth(grid, e);
	const int t = grid->specific_of[e];
	IrtCounts counts = {.n = (int) n - grid->n_centre_tiles * IRT_LANES,
						.counts = all + grid->first_row[e] * width,
						.stride = n};

	for (int j = 0; j < grid->n_primary + (t >= 0); j++)
	{
		const int f = j < grid->n_primary ? grid->factors[j] : grid->specifics[t].factor;
		double *theta = IRT_NEW_RAW(host, double, n);

		for (size_t s = 0; s < n / width; s++)
			for (size_t q = 0; q < width; q++)
				theta[s * width + q] =
					j < grid->n_primary ? grid->theta[j][q] : grid->specifics[t].nodes[s];
		counts.theta[f] = irt_group_item_loads(&grid->model->group_items[e], f) ? theta : NULL;
	}
	return counts;
}

void
irt_curvatures_on_grid(const IrtPass *pass, const IrtGrid *grid, const double *counts,
					   double *curvatures)
{
	double *scratch = irt_counts_scratch(pass->host, grid->model);

	for (int e = 0; e < grid->model->n_group_items; e++)
	{
		const IrtMark mark = irt_mark(pass->host);
		const IrtCounts own = counts_on_grid(pass->host, grid, e, counts);

		irt_item_curvature(pass->host, &grid->model->group_items[e], &own, scratch,
						   curvatures + pass->request->map->first_pair[e]);
		irt_release(pass->host, mark);
	}
}

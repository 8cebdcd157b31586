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

static double
step_for(Probe *probe, int parameter)
{
	double step = STEP;

	while (step > 1e-20 && !(admissible_after(probe, parameter, 1e4 * step) &&
							 admissible_after(probe, parameter, -1e4 * step)))
		step /= 10;
	return irt_parameter_fixed(probe->group_item, parameter) ? 0 : step;
}

static void
derive(const Probe *probe, double *gradient, double *information)
{
	IrtCounts counts = *probe->given;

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
}

/*
 * Moves the parameter `first` and every `apart`th after it together. Each then answers for the
 * parameters within `reach` of it, from `lowest` on.
 */
static void
differentiate(Probe *probe, int first, int apart, int lowest, int reach, double *curvature)
{
	const int n = irt_item_n_parameters(&probe->item);
	const double *given = probe->group_item->item.parameters;
	double steps[IRT_MAX_ITEM_PARAMETERS], gradients[2][IRT_MAX_ITEM_PARAMETERS], total = 0;

	for (int i = first; i < n; i += apart)
		total += steps[i] = step_for(probe, i);
	if (total == 0)
		return;
	for (int side = 0; side < 2; side++)
	{
		for (int i = first; i < n; i += apart)
			probe->item.parameters[i] = given[i] + (side ? steps[i] : -steps[i]);
		derive(probe, gradients[side], NULL);
	}
	memcpy(probe->item.parameters, given, n * sizeof(double));
	for (int i = first; i < n; i += apart)
		for (int j = IRT_MAX(i - reach, lowest); steps[i] > 0 && j < IRT_MIN(i + reach + 1, n); j++)
			curvature[i * n + j] = curvature[j * n + i] =
				(gradients[0][j] - gradients[1][j]) / (2 * steps[i]);
}

/* How far apart two shape parameters can be, and still act on one category. */
static int
shape_reach(const IrtItem *item, const IrtGradientRows *table, int first_shape)
{
	int reach = 0;

	for (const IrtGradientRows *rows = table; rows < table + item->n_categories; rows++)
		for (int r = 0; r < rows->n; r++)
			if (rows->parameters[r] >= first_shape)
				reach = IRT_MAX(reach, rows->parameters[rows->n - 1] - rows->parameters[r]);
	return reach;
}

/*
 * Central differences of the analytic gradient are good to about nine digits, and spare every
 * family its second derivatives. Fixed parameters are not moved. Nor is the shape of a loglinear
 * item at nodes of theta, where each of up to 198 parameters would cost the square of that. A
 * graded item's intercepts act only on their neighbours, so every third moves at once.
 */
void
irt_counts_curvature(IrtHost *host, const IrtGroupItem *group_item, int reach,
					 const IrtCounts *counts, double *scratch, double *curvature)
{
	const IrtMark mark = irt_mark(host);
	const int n = irt_item_n_parameters(&group_item->item);
	const int n_slopes = group_item->item.n_factors;
	const bool slopes_only = !counts->eta && irt_family_is_loglinear(group_item->item.family);
	const int apart = 2 * reach + 1;
	double gradient[IRT_MAX_ITEM_PARAMETERS];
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
		derive(&probe, gradient, curvature);
	for (int i = counts->eta ? n_slopes : 0; i < (slopes_only ? n_slopes : n); i++)
	{
		host->poll(host);
		/* Along eta, the shape's moves must also give its part with the slopes. */
		if (i < n_slopes || counts->eta)
			differentiate(&probe, i, n, 0, n, curvature);
		else if (i < n_slopes + apart)
			differentiate(&probe, i, apart, n_slopes, reach, curvature);
	}
	irt_release(host, mark);
}

void
irt_item_curvature(const IrtPass *pass, int e, const IrtGradientRows *table,
				   const IrtCounts *counts, double *scratch, double *curvatures)
{
	const IrtParameterMap *map = pass->request->map;
	const IrtGroupItem *group_item = &pass->request->model->group_items[e];
	const int reach =
		shape_reach(&group_item->item, table, map->first_full[e] + group_item->item.n_factors);

	irt_counts_curvature(pass->host, group_item, reach, counts, scratch,
						 curvatures + map->first_pair[e]);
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
irt_curvatures_on_grid(const IrtPass *pass, const IrtGrid *grid, IrtGradientRows *const *tables,
					   const double *counts, double *curvatures)
{
	double *scratch = irt_counts_scratch(pass->host, grid->model);

	for (int e = 0; e < grid->model->n_group_items; e++)
	{
		const IrtMark mark = irt_mark(pass->host);
		const IrtCounts own = counts_on_grid(pass->host, grid, e, counts);

		irt_item_curvature(pass, e, tables[e], &own, scratch, curvatures);
		irt_release(pass->host, mark);
	}
}

#include "core/information/complete.h"

#define STEP 1e-5

typedef struct Probe
{
	const IrtGroupItem *group_item;
	const IrtAxisCounts *axis;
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
	const IrtAxisCounts *axis = probe->axis;
	IrtCounts counts = {
		.n = axis->n, .eta = probe->eta, .counts = axis->counts, .stride = axis->stride};
	double *value = &probe->item.parameters[parameter];
	const double before = *value;

	*value += step;
	for (int q = 0; q < axis->n; q++)
		probe->eta[q] =
			axis->nodes[q] * (axis->factor < 0 ? 1 : probe->item.parameters[axis->factor]);
	memset(gradient, 0, irt_item_n_parameters(&probe->item) * sizeof(double));
	if (axis->factor >= 0)
		counts.theta[axis->factor] = axis->nodes;
	else
		slope_gradients(probe, counts, gradient);
	irt_counts_derive(&probe->item, &counts, probe->scratch, gradient, information);
	*value = before;
}

/*
 * Central differences of the analytic gradient are good to about nine digits, and spare every
 * family its second derivatives. Fixed parameters are not moved. Nor is the shape of a loglinear
 * item on a factor's axis, where each of up to 198 parameters would cost the square of that.
 */
void
irt_item_curvature(IrtHost *host, const IrtGroupItem *group_item, const IrtAxisCounts *counts,
				   double *scratch, double *curvature)
{
	const IrtMark mark = irt_mark(host);
	const int n = irt_item_n_parameters(&group_item->item);
	const int n_slopes = group_item->item.n_factors;
	const bool slopes_only =
		counts->factor >= 0 && irt_family_is_loglinear(group_item->item.family);
	double above[IRT_MAX_ITEM_PARAMETERS], below[IRT_MAX_ITEM_PARAMETERS];
	Probe probe = {.group_item = group_item,
				   .axis = counts,
				   .item = irt_item_copy(host, &group_item->item),
				   .eta = IRT_NEW_RAW(host, double, 2 * counts->n),
				   .scratch = scratch};

	probe.ones = probe.eta + counts->n;
	for (int q = 0; q < counts->n; q++)
		probe.ones[q] = 1;
	memset(curvature, 0, sizeof(double) * n * n);
	if (slopes_only)
		derive_after(&probe, 0, 0, above, curvature);
	for (int i = counts->factor < 0 ? n_slopes : 0; i < (slopes_only ? n_slopes : n); i++)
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

#include "core/findings/normality.h"

#include "core/base/distributions.h"
#include "core/fitting/refit.h"
#include "core/latent/mixture.h"

/* Of the log-likelihoods, which is plenty for a test. */
#define TOLERANCE 0.02

/* Percentile ranks are compared at this many steps each way, over three SDs. */
#define STEPS 30
#define STEP 0.1

/* What unequal sampling weights multiply a likelihood ratio by (Kish, 1965). */
static double
design_effect(const IrtData *data)
{
	double n = 0, sum = 0, squares = 0;

	for (int p = 0; p < data->n_patterns; p++)
	{
		n += data->counts[p];
		sum += irt_data_weight(data, p);
		squares += pow(irt_data_weight(data, p), 2) / data->counts[p];
	}
	return n * squares / (sum * sum);
}

static void
find_rank_shift(const IrtModel *smooth, IrtNormality *result)
{
	for (int g = 0; g < smooth->n_groups; g++)
		for (int q = -STEPS; q <= STEPS; q++)
		{
			const double shift = 100 * fabs(irt_mixture_cdf(irt_shape_of(smooth, g), q * STEP) -
											irt_normal_cdf(q * STEP));

			if (shift > result->rank_shift)
			{
				result->rank_shift = shift;
				result->group = g;
			}
		}
}

bool
irt_test_normality(IrtHost *host, const IrtModel *model, const IrtData *data,
				   IrtWeighting weighting, IrtNormality *result)
{
	const IrtMark mark = irt_mark(host);
	IrtFitOptions options;
	IrtFit normal, smooth;

	if (!irt_refit_options(host, model, irt_margins(host, data), &options))
		return false;
	options.weighting = weighting;
	options.se = IRT_SE_NONE;
	options.tolerance = TOLERANCE;
	options.smooth = false;
	if (!irt_estimate_data(host, data, &options, &normal))
		return false;
	options.smooth = true;
	if (!irt_estimate_data(host, data, &options, &smooth))
		return false;

	const IrtFitSummary *small = normal.model->fit, *large = smooth.model->fit;
	const double chi2 = 2 * (large->loglik - small->loglik) /
						(weighting == IRT_SAMPLING_WEIGHTS ? design_effect(data) : 1);

	*result = (IrtNormality){
		irt_chi2_upper(fmax(chi2, 0), IRT_MAX(large->n_parameters - small->n_parameters, 1))};
	find_rank_shift(smooth.model, result);
	irt_release(host, mark);
	return true;
}

#include "core/model/estimates.h"

#include <math.h>

#include "core/base/distributions.h"

/* The root of rounding error: what is left of an error whose terms cancel, beside its value. */
#define ROUNDED_SE 1e-6

static const IrtEstimate absent = {NAN, NAN, NAN, NAN, false};

/* An estimate on the edge of its range is infinite on that scale, and its limits are the range. */
static double
limit(double value, double margin, IrtLimitScale scale)
{
	switch (scale)
	{
		case IRT_LOG:
			return value * exp(margin / value);
		case IRT_CLIPPED:
			return fmin(fmax(value + margin, 0), 1);
		case IRT_FISHER_Z:
			if (fabs(value) >= 1)
				return copysign(1, margin);
			return tanh(atanh(value) + margin / (1 - value * value));
		default:
			return value + margin;
	}
}

static IrtEstimate
estimate(double value, double se, bool fixed, IrtLimitScale scale)
{
	/* An asymptote that had to be held on its bound has an error of next to 0, which means nothing.
	 */
	const bool held = scale == IRT_CLIPPED && fmin(value, 1 - value) < IRT_AT_BOUND &&
					  se < sqrt(IRT_AT_BOUND) / 2;

	if (fixed || held || !(se > 0))
		return (IrtEstimate){value, NAN, NAN, NAN, fixed};
	return (IrtEstimate){value,
						 se,
						 limit(value, -IRT_LIMIT_SES * se, scale),
						 limit(value, IRT_LIMIT_SES * se, scale),
						 false,
						 scale};
}

IrtEstimate
irt_estimate_in(const IrtModel *model, IrtEstimate estimate)
{
	if (irt_model_df(model) > 0 && estimate.se > 0)
	{
		const double margin = irt_t_critical(0.05, irt_model_df(model)) * estimate.se;

		estimate.lower = limit(estimate.value, -margin, estimate.scale);
		estimate.upper = limit(estimate.value, margin, estimate.scale);
	}
	return estimate;
}

static bool
is_named(const char *name, const char *other)
{
	return strcmp(name, other) == 0;
}

static double
rows_product(const IrtMapRow *a, const IrtMapRow *b)
{
	double sum = 0;

	for (int s = 0, t = 0; s < a->n && t < b->n;)
		if (a->free[s] == b->free[t])
			sum += a->weight[s++] * b->weight[t++];
		else if (a->free[s] < b->free[t])
			s++;
		else
			t++;
	return sum;
}

/* With a unit variance on each free parameter, exactly the fixed quantities have no error. */
static const IrtQuantity *
probe_freedom(IrtHost *host, const IrtGroupItem *group_item)
{
	const size_t n = (size_t) irt_item_n_parameters(&group_item->item);
	double *unit = IRT_NEW(host, double, n *n);
	int n_quantities;

	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j < n && !group_item->fixed[i]; j++)
			if (!group_item->fixed[j])
				unit[i * n + j] =
					group_item->constraints && group_item->constraints[i].n > 0
						? rows_product(&group_item->constraints[i], &group_item->constraints[j])
						: i == j;
	return irt_item_describe(host, &group_item->item, unit, &n_quantities);
}

IrtItemParameter *
irt_group_item_parameters(IrtHost *host, const IrtGroupItem *group_item, int *n_parameters)
{
	const IrtQuantity *quantities =
		irt_item_describe(host, &group_item->item, group_item->covariance, n_parameters);
	const IrtQuantity *probes =
		irt_group_item_estimated(group_item) ? probe_freedom(host, group_item) : NULL;
	IrtItemParameter *parameters = IRT_NEW_RAW(host, IrtItemParameter, *n_parameters);

	for (int i = 0; i < *n_parameters; i++)
	{
		const IrtQuantity *quantity = &quantities[i];
		const bool bounded =
			is_named(quantity->name, "guessing") || is_named(quantity->name, "upper");
		const double rounding = group_item->constraints ? ROUNDED_SE * fabs(quantity->value) : 0;

		parameters[i] =
			(IrtItemParameter){quantity->name, quantity->factor, quantity->category,
							   estimate(quantity->value, quantity->se,
										!probes || probes[i].se == 0 || probes[i].se < rounding,
										bounded ? IRT_CLIPPED : IRT_LINEAR)};
	}
	return parameters;
}

IrtItemSummary
irt_group_item_summary(IrtHost *host, const IrtGroupItem *group_item)
{
	IrtItemSummary summary = {absent, absent, absent, absent,
							  IRT_NEW_RAW(host, double, group_item->item.n_categories - 1)};
	const bool ordered = irt_family_is_ordered(group_item->item.family);
	const IrtMark mark = irt_mark(host);
	int n;
	const IrtItemParameter *parameters = irt_group_item_parameters(host, group_item, &n);

	for (int k = 1; k < group_item->item.n_categories; k++)
		summary.thresholds[k - 1] = NAN;
	for (const IrtItemParameter *parameter = parameters; parameter < parameters + n; parameter++)
	{
		if (is_named(parameter->name, "difficulty"))
			summary.thresholds[parameter->category - 1] = parameter->estimate.value;
		/* A location, where there is one, comes after the difficulties. */
		if (is_named(parameter->name, "location") ||
			(ordered && is_named(parameter->name, "difficulty")))
			summary.difficulty = parameter->estimate;
		else if (is_named(parameter->name, "discrimination"))
			summary.discrimination = parameter->estimate;
		else if (is_named(parameter->name, "guessing"))
			summary.guessing = parameter->estimate;
		else if (is_named(parameter->name, "upper"))
			summary.upper = parameter->estimate;
	}
	for (int k = 1;
		 irt_family_has_one_intercept(group_item->item.family) && k < group_item->item.n_categories;
		 k++)
		summary.thresholds[k - 1] =
			summary.difficulty.value -
			irt_item_step_offset(&group_item->item, k) / summary.discrimination.value;
	irt_release(host, mark);
	return summary;
}

/* `value` points into the model's latent array. */
static IrtEstimate
latent_estimate(const IrtModel *model, const double *value, IrtLimitScale scale)
{
	const ptrdiff_t at = value - model->latent;
	const double se = model->latent_se ? model->latent_se[at] : NAN;

	/* What a fit held to fix its scale becomes an estimate once the model is linked. */
	return estimate(*value, se, !model->latent_fixed || (model->latent_fixed[at] && !(se > 0)),
					scale);
}

/* A model without errors of correlations has them only where both variances are fixed. */
static IrtEstimate
correlation(IrtEstimate covariance, IrtEstimate variance, IrtEstimate other, const double *se)
{
	const double scale = sqrt(variance.value * other.value);
	const bool scale_fixed = variance.fixed && other.fixed;
	const double derived = scale_fixed ? covariance.se / scale : NAN;

	return estimate(covariance.value / scale, se ? *se : derived,
					covariance.fixed && (scale_fixed || covariance.value == 0), IRT_FISHER_Z);
}

static IrtLatentParameter *
add_group(const IrtModel *model, int index, IrtLatentParameter *next)
{
	const int n = model->n_factors, group = model->grouped ? index : IRT_ALL_GROUPS;
	const double *means = irt_latent_mean(model, index);
	const double *matrix = irt_latent_covariance(model, index);
	IrtEstimate variances[IRT_MAX_FACTORS];

	for (int f = 0; f < n; f++)
		*next++ = (IrtLatentParameter){
			"mean", group, f, -1, -1, latent_estimate(model, &means[f], IRT_LINEAR)};
	for (int f = 0; f < n; f++)
	{
		variances[f] = latent_estimate(model, &matrix[f * n + f], IRT_LOG);
		*next++ = (IrtLatentParameter){"variance", group, f, -1, -1, variances[f]};
	}
	for (int f = 0; f < n; f++)
		for (int g = f + 1; g < n; g++)
		{
			const IrtEstimate covariance = latent_estimate(model, &matrix[g * n + f], IRT_LINEAR);
			const double *se =
				model->correlation_se ? &model->correlation_se[(index * n + f) * n + g] : NULL;

			*next++ = (IrtLatentParameter){"covariance", group, f, g, -1, covariance};
			*next++ = (IrtLatentParameter){"correlation",
										   group,
										   f,
										   g,
										   -1,
										   correlation(covariance, variances[f], variances[g], se)};
		}
	return next;
}

IrtLatentParameter *
irt_latent_parameters(IrtHost *host, const IrtModel *model, int *n_parameters)
{
	IrtLatentParameter *parameters = IRT_NEW_RAW(host, IrtLatentParameter, irt_latent_size(model));
	IrtLatentParameter *next = parameters;
	const double *weight = irt_latent_weights(model);

	for (int g = 0; g < model->n_groups; g++)
		next = add_group(model, g, next);
	for (int f = 0; f < model->n_factors; f++)
		for (int c = 0; c < model->n_covariates; c++)
			*next++ = (IrtLatentParameter){
				"weight", IRT_ALL_GROUPS, f, -1, c, latent_estimate(model, weight++, IRT_LINEAR)};
	*n_parameters = (int) (next - parameters);
	return parameters;
}

/* Under sampling weights or clusters the usual penalties are too small, since the likelihood is not
 * that of a sample. */
static double
information_criterion(const IrtFitSummary *fit, double penalty)
{
	return fit->weighting == IRT_SAMPLING_WEIGHTS || fit->n_clusters > 0
			   ? NAN
			   : penalty * fit->n_parameters - 2 * fit->loglik;
}

double
irt_fit_aic(const IrtFitSummary *fit)
{
	return information_criterion(fit, 2);
}

double
irt_fit_bic(const IrtFitSummary *fit)
{
	return information_criterion(fit, log(fit->n_persons));
}

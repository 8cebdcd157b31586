#include "core/model/along.h"
#include "core/reporting/change.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/fitting/setup/centre.h"

static bool
find_factor(IrtHost *host, const IrtModel *model, const IrtKey *name, int *factor)
{
	*factor = name ? irt_factor_named(host, model, name, NULL) : -1;
	return !name || *factor >= 0;
}

/* Of two factors, the only one whose mean is fixed in the reference group; or -1. */
static int
first_occasion(const IrtModel *model)
{
	if (!model->latent_fixed)
		return -1;

	const bool *fixed =
		model->latent_fixed + (size_t) model->reference_group * irt_group_size(model);

	return fixed[0] == fixed[1] ? -1 : fixed[1];
}

bool
irt_find_occasions(IrtHost *host, const IrtModel *model, const IrtKey *from, const IrtKey *to,
				   IrtOccasions *occasions)
{
	static const char *const how =
		"Give each occasion a factor, hold the repeated items equal by constraints, and free the "
		"later mean.";
	int f, g;

	if (model->n_factors < 2 || model->exploratory)
		return IRT_FAIL(host, IRT_UNSUPPORTED, how, "change needs a factor for each occasion");
	if (!irt_model_require_usable(host, model) || !find_factor(host, model, from, &f) ||
		!find_factor(host, model, to, &g))
		return false;

	/* A bank's factors are on whatever scale its maker gave them. */
	const IrtOrigins origins = model->latent_fixed ? irt_origins(model) : (IrtOrigins){0};
	const bool pair = model->n_factors == 2, named = f >= 0 && g >= 0;

	if ((pair || named) && origins.follows[pair ? 0 : f] != origins.follows[pair ? 1 : g])
		return IRT_FAIL(host, IRT_UNSUPPORTED, how,
						"the means of factors \"%s\" and \"%s\" are not estimated on one scale",
						irt_key_text(host, model->factors[pair ? 0 : f]),
						irt_key_text(host, model->factors[pair ? 1 : g]));
	if (pair && f < 0)
		f = g >= 0 ? 1 - g : first_occasion(model);
	if (pair && g < 0 && f >= 0)
		g = 1 - f;
	*occasions = (IrtOccasions){f, g};
	return (f >= 0 && g >= 0 && f != g) ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT, "Name two factors in from_factor and to_factor.",
					f >= 0 && f == g ? "change needs two different factors"
									 : "it is not clear between which factors change is wanted");
}

static IrtEstimate
with_limits(double value, double se)
{
	if (!isfinite(value) || !isfinite(se))
		return (IrtEstimate){value, NAN, NAN, NAN, false};
	return (IrtEstimate){value, se, value - IRT_LIMIT_SES * se, value + IRT_LIMIT_SES * se, false};
}

static double
sd_of_difference(const double *covariance, int n, IrtOccasions at)
{
	const double variance = covariance[at.from * n + at.from] + covariance[at.to * n + at.to] -
							2 * covariance[at.from * n + at.to];

	return variance < 0 ? 0 : sqrt(variance);
}

/* A model has the error of a mean change above the diagonal, and below it the root of its
 * variance's.
 */
static double
stored_error(const IrtModel *model, int group, IrtOccasions at, bool of_variance)
{
	const int n = model->n_factors, low = IRT_MIN(at.from, at.to), high = IRT_MAX(at.from, at.to);
	const double *matrix = model->change_se + (size_t) group * n * n;

	return of_variance ? pow(matrix[high * n + low], 2) : matrix[low * n + high];
}

IrtEstimate
irt_group_change(const IrtModel *model, int group, IrtOccasions at, double *sd)
{
	const int n = model->n_factors;
	const double *means = irt_population(model, group);

	*sd = sd_of_difference(means + n, n, at);
	return irt_estimate_in(
		model, with_limits(means[at.to] - means[at.from],
						   model->change_se ? stored_error(model, group, at, false) : NAN));
}

/*
 * A shrunk change errs by the prior's share of it times how far the person is from the prior's
 * mean. That mean is an estimate, and so is the variance about it, which cannot be negative:
 * its expected value is that of a normal cut at 0, and lies above a small estimate. The variance's
 * error also makes the share wrong, and the posterior too narrow by as much (Prasad and Rao, 1990).
 */
static double
variance_from_prior(const IrtModel *model, int group, IrtOccasions at, double posterior)
{
	const double prior =
		pow(sd_of_difference(irt_latent_covariance(model, group), model->n_factors, at), 2);
	const double share = prior > 0 ? fmin(posterior / prior, 1) : 1;
	const double se = stored_error(model, group, at, true);
	const double excess =
		se > 0 ? se * irt_normal_density(prior / se) / irt_normal_cdf(prior / se) : 0;
	const double of_share = prior > 0 ? 2 * se * se * (1 - share) / prior : 0;

	return share * share * (pow(stored_error(model, group, at, false), 2) + excess + of_share);
}

IrtEstimate
irt_person_change(const IrtModel *model, int group, const IrtScore *score, bool shrunk,
				  IrtOccasions at)
{
	double variance = pow(sd_of_difference(score->covariance, model->n_factors, at), 2);

	if (shrunk && model->change_se && isfinite(variance))
		variance += variance_from_prior(model, group, at, variance);
	return with_limits(score->theta[at.to] - score->theta[at.from], sqrt(variance));
}

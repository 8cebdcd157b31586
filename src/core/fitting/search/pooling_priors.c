/* The learnt prior, in the form that users give priors in. */
#include <math.h>

#include "core/fitting/search/pooling_terms.h"

/* The beta distribution with this mode, and about this variance. */
static IrtPrior
beta_prior(double mode, double variance)
{
	const double inside = fmin(fmax(mode, 0.001), 0.999);
	const double answers = inside * (1 - inside) / variance;

	return (IrtPrior){IRT_PRIOR_BETA, {1 + answers * inside, 1 + answers * (1 - inside)}};
}

IrtPriors
irt_pooling_priors(const IrtPooling *pooling)
{
	const IrtModel *model = pooling->model;
	const IrtCentre *centres = pooling->centres;
	const double *variances = pooling->variances;
	double directions = 0, n_slopes = 0, levels = 0, doubt = 0;
	bool has[IRT_N_TERMS] = {0};
	IrtPriors priors = {0};

	for (int t = 0; t < pooling->first_term[model->n_group_items]; t++)
	{
		const IrtTerm *term = &pooling->terms[t];

		has[term->kind] = true;
		if (term->centre == irt_centre_index(IRT_TERM_LOCATION, 0))
		{
			levels += term->level * term->level / model->n_group_items;
			doubt += term->doubt / model->n_group_items;
		}
		if (term->centre == irt_centre_index(IRT_TERM_SLOPE, 0))
		{
			directions += term->direction;
			n_slopes++;
		}
	}

	/* A new item is reversed as often as the bank's are. */
	const double size =
		n_slopes > 0 ? 1 / centres[IRT_TERM_SLOPE].value : model->group_items[0].item.parameters[0];
	const double direction = n_slopes > 0 ? directions / n_slopes : 1;
	const double slope_sd =
		n_slopes > 0 ? fabs(size) * sqrt(variances[IRT_TERM_SLOPE] + 1 - direction * direction) : 0;
	const double difficulty = model->exploratory ? 0 : centres[IRT_TERM_LOCATION].value;
	const double location_variance = variances[IRT_TERM_LOCATION] + doubt +
									 levels * pow(centres[IRT_TERM_LOCATION].trend * size, 2);

	if (n_slopes > 0)
		priors.by_role[IRT_SLOPE] = (IrtPrior){IRT_PRIOR_NORMAL, {direction * size, slope_sd}};
	else if (has[IRT_TERM_OPTION] || has[IRT_TERM_LOOSE_SLOPE])
		priors.by_role[IRT_SLOPE] = (IrtPrior){
			IRT_PRIOR_NORMAL,
			{0, sqrt(variances[has[IRT_TERM_OPTION] ? IRT_TERM_OPTION : IRT_TERM_LOOSE_SLOPE])}};
	priors.by_role[IRT_INTERCEPT] =
		has[IRT_TERM_LOCATION]
			? (IrtPrior){IRT_PRIOR_NORMAL,
						 {-difficulty * direction * size,
						  hypot(sqrt(location_variance), difficulty * slope_sd)}}
			: (IrtPrior){IRT_PRIOR_NORMAL, {0, sqrt(variances[IRT_TERM_LOOSE_INTERCEPT])}};
	if (has[IRT_TERM_GUESSING])
		priors.by_role[IRT_GUESSING] =
			beta_prior(centres[IRT_TERM_GUESSING].value, variances[IRT_TERM_GUESSING]);
	if (has[IRT_TERM_SLIPPING])
		priors.by_role[IRT_UPPER] =
			beta_prior(1 - centres[IRT_TERM_SLIPPING].value, variances[IRT_TERM_SLIPPING]);
	return priors;
}

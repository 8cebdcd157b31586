/* The priors on single parameters that a fit starts with. */
#include <math.h>

#include "core/fitting/search/policy.h"
#include "core/fitting/search/pooling_options.h"

/*
 * How far a cohort's mean may lie from the earlier persons', in their SDs, and the log of its
 * variance from theirs. That weighs as much as four to eight persons; test/calibration/update.sql
 * checks it on a cohort that is a whole SD off.
 */
#define COHORT_SD 0.5

/*
 * Pooling says where asymptotes lie, but not that they are probabilities. One answer, shared out
 * over the items, keeps them off their bounds in a test without any guessing or slips.
 */
static IrtPrior
default_prior(const IrtObjective *objective, int parameter)
{
	const IrtRole role = objective->map->roles[parameter];
	const int e = objective->map->users[parameter];
	const double shape = 1 + 1.0 / objective->model->n_items;

	/* Scores that all lie on the bounds would put a spacing at 0. This has its mode at 1. */
	if (role == IRT_SPACING)
		return (IrtPrior){IRT_PRIOR_LOGNORMAL, {1, 1}};
	if ((role != IRT_GUESSING && role != IRT_UPPER) || !objective->pooled[e])
		return (IrtPrior){IRT_PRIOR_NONE};
	/* A common guessing has no centre, and gets a weak prior with the same mode of 0.2. */
	if (irt_family_restriction(objective->model->group_items[e].item.family, role) == IRT_SHARED)
		return (IrtPrior){IRT_PRIOR_BETA, {1.25, 2}};
	return (IrtPrior){IRT_PRIOR_BETA,
					  {role == IRT_UPPER ? 1 : shape, role == IRT_UPPER ? shape : 1}};
}

static IrtPrior
prior_for(const IrtObjective *objective, const IrtPriors *priors, int parameter)
{
	const IrtRole role = objective->map->roles[parameter];

	/* An earlier fit's estimates have their priors in them already. */
	if (role == IRT_LATENT_ROLE ||
		(objective->earlier &&
		 objective->earlier->items[objective->map->users[parameter]].precision))
		return (IrtPrior){IRT_PRIOR_NONE};
	if (!priors->given)
		return default_prior(objective, parameter);

	const IrtPrior *slope = &priors->by_role[IRT_SLOPE];

	/* A nominal item's scoring coefficients are the slopes that users see. */
	return role == IRT_SCORING && slope->kind == IRT_PRIOR_NORMAL ? *slope : priors->by_role[role];
}

/* The new persons of an update are near the earlier ones, until their answers say otherwise. */
static void
expect_populations(IrtObjective *objective)
{
	const IrtModel *model = objective->model;
	const IrtMapRow *rows = irt_latent_rows(objective->map, model);
	const int n = model->n_factors;

	for (int g = 0; g < model->n_groups; g++)
	{
		const int first = g * irt_group_size(model);
		const double *mean = objective->earlier->latent + first, *covariance = mean + n;

		objective->penalty.latent_weak[g] = 1 / (COHORT_SD * COHORT_SD);
		for (int f = 0; f < n; f++)
		{
			const double variance = covariance[f * n + f];

			objective->penalty.latent_modes[f] += variance / model->n_groups;
			if (rows[first + f].n > 0)
				objective->penalty.weak[rows[first + f].free[0]] =
					(IrtPrior){IRT_PRIOR_NORMAL, {mean[f], COHORT_SD * sqrt(variance)}};
		}
	}
}

void
irt_choose_priors(IrtObjective *objective, const IrtPriors *priors)
{
	for (int i = 0; i < objective->map->n_free; i++)
		objective->penalty.priors[i] = prior_for(objective, priors, i);
	objective->pooling =
		irt_pooling_new(objective->host, objective->model, objective->map, objective->pooled,
						irt_margins_complete(objective->source->margins));
	irt_options_begin(objective);
	if (!objective->earlier)
		return;
	expect_populations(objective);
	if (objective->pooling)
		irt_pooling_count_votes(objective->pooling, objective->earlier->n_forwards,
								objective->earlier->n_reversed);
}

/*
 * The policy on priors: which parameters have one from the start (default_priors.c, which
 * sets up pooling.h), and which get a weak one because the data give them no finite estimate
 * (divergence.c for items, latent_divergence.c for populations).
 * They write the objective's penalty, and mark the model's items.
 */
#ifndef IRT_FITTING_SEARCH_POLICY_H
#define IRT_FITTING_SEARCH_POLICY_H

#include "core/fitting/search/objective.h"

/* Gives each free parameter the user's prior, or else sets up the pooled one. */
void irt_choose_priors(IrtObjective *objective, const IrtPriors *priors);

/*
 * Regularizes from the start what cannot have a sound estimate: every item of a test that has fewer
 * pattern frequencies than parameters and, unless the user gave the priors, a group of a few
 * persons. An update has priors on those already.
 */
void irt_regularize_underdetermined(IrtObjective *objective, const IrtPriors *priors);

/*
 * Whether an estimate diverges at the point, where the model must stand. If `regularizing`, it gets
 * a weak prior and a new x.
 */
bool irt_find_divergence(IrtObjective *objective, IrtPoint *at, bool regularizing);

/* The parts of those two that concern the populations. */
void irt_regularize_small_groups(IrtObjective *objective);
bool irt_find_latent_divergence(IrtObjective *objective, bool regularizing);

/*
 * By factor, the unit of theta that a weak prior on a slope refers to: the population's SD or,
 * where that is estimated and so depends on the search's path, a logit of the items that are fixed.
 */
void irt_slope_units(const IrtModel *model, double *units);

#endif

/*
 * What follows from one person's posterior besides a score. With no answers the posterior is the
 * prior. Results go into the caller's arrays, and scratch comes from the host.
 */
#ifndef IRT_REPORTING_POSTERIOR_H
#define IRT_REPORTING_POSTERIOR_H

#include "core/base/random.h"
#include "core/scoring/score.h"

/* With one factor: the probability of each of the n_cuts + 1 levels that ascending cuts make. */
bool irt_posterior_levels(IrtHost *host, IrtScorer *scorer, const IrtPerson *person,
						  const double *cuts, int n_cuts, double *probabilities);

/* A number for each group item, by which irt_plausible_stream() tells them apart. */
uint64_t *irt_plausible_labels(IrtHost *host, const IrtModel *model);

/*
 * A person's random numbers. They also depend on the answers and their items, so that one person's
 * draws from two tests are independent under one seed.
 */
IrtRandom irt_plausible_stream(uint64_t seed, IrtKey key, const uint64_t *labels,
							   const IrtPerson *person);

/* Independent draws, n_draws x n_factors. A draw does not depend on how many follow it. */
bool irt_posterior_draws(IrtHost *host, IrtScorer *scorer, const IrtModel *model,
						 const IrtPerson *person, IrtRandom random, int n_draws, double *thetas);

/*
 * Moves draws as if each had been made under its own draw of the means and regression weights, as
 * Rubin's rules require. All persons share those, by the seed and the draw's number.
 */
bool irt_draws_add_regression_error(IrtHost *host, IrtScorer *scorer, const IrtModel *model,
									const IrtPerson *person, uint64_t seed, int n_draws,
									double *thetas);

/* For this folder: the same with several factors. */
bool irt_chain_draws(IrtHost *host, IrtScorer *scorer, const IrtModel *model,
					 const IrtPerson *person, IrtRandom random, int n_draws, double *thetas);

#endif

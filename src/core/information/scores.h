/*
 * Each pattern's score: the gradient of its log-likelihood in the free parameters. Every standard
 * error that needs persons' scores takes them from here. Everything belongs to the host.
 */
#ifndef IRT_INFORMATION_SCORES_H
#define IRT_INFORMATION_SCORES_H

#include "core/information/outer_sum.h"
#include "core/information/terms.h"

/* Rewrites terms in the free parameters, regression weights included. */
void irt_terms_map(const IrtPass *pass, const IrtScoreTerms *terms, IrtSparseLanes *vectors);

#endif
